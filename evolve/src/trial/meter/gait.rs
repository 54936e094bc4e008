//! How a creature carries itself: its footfalls, its belly, its spin, and what does the moving.

use glam::DVec3;
use sphyl_genome::BRAIN_RATE;
use sphyl_physics::{Body, Pose, Simulation, World};

use super::anatomy::Anatomy;
use super::height::{TOUCHING, gap_under};
use crate::trial::{Measures, TrialPlan};

/// A tip that rises this many metres has been lifted, so that its next touch is a footfall.
const LIFTED: f64 = 0.005;
/// A foot falls at least this many times...
const LEAST_FOOTFALLS: u32 = 3;
/// ...and is on the ground for at least this share of the time.
const LEAST_DUTY: f64 = 0.04;
/// With no ground there is no touch to miss, so poses are read once in this many ticks.
const TICKS_PER_POSE_AFLOAT: u32 = 4;
/// A motor is active if its command sweeps this share of its range.
const ACTIVE_SWEEP: f64 = 0.1;

#[derive(Clone, Copy, Default)]
struct Track {
    /// Of its first solid, from the centre of mass.
    offset: DVec3,
    is_down: bool,
    is_lifted: bool,
    ticks_down: u32,
    footfalls: u32,
}

pub(super) struct GaitMeter {
    pub(super) anatomy: Anatomy,
    poses: Vec<Pose>,
    tracks: Vec<Track>,
    /// The least and the greatest command of each motor.
    commands: Vec<[f32; 2]>,
    /// How many times the poses have been read since the start.
    readings: u32,
    belly_down: u32,
    airborne: u32,
    belly_gaps: f64,
    uprightness: f64,
    /// The sum of the root's turns, as rotation vectors in the world.
    turn: DVec3,
    /// Σ area × |motion about the centre of mass|², of the unpaired parts and of the paired.
    strokes: [f64; 2],
}

impl GaitMeter {
    /// Whether it is this that takes the measure of that name.
    pub(super) fn takes(name: &str) -> bool {
        let first = Measures::NAMES.iter().skip_while(|&&it| it != "limbs");
        name == "kind" || { first }.any(|&it| it == name)
    }

    /// At the start of the scored time.
    pub(super) fn new(
        body: &Body,
        plan: &TrialPlan,
        simulation: &(impl Simulation + ?Sized),
    ) -> Self {
        let mut meter = Self {
            anatomy: Anatomy::of(body),
            poses: vec![Pose::IDENTITY; body.links.len()],
            tracks: vec![Track::default(); body.links.len()],
            commands: vec![[f32::INFINITY, f32::NEG_INFINITY]; body.actuators.len()],
            readings: 0,
            belly_down: 0,
            airborne: 0,
            belly_gaps: 0.0,
            uprightness: 0.0,
            turn: DVec3::ZERO,
            strokes: [0.0; 2],
        };
        meter.follow_parts(body, simulation);
        (meter.turn, meter.strokes) = Default::default();
        if plan.world.ground.is_some() {
            meter.feel_ground(body, &plan.world);
        }
        meter
    }

    /// On each tick after the start.
    pub(super) fn read(
        &mut self,
        tick: u32,
        body: &Body,
        plan: &TrialPlan,
        simulation: &(impl Simulation + ?Sized),
    ) {
        if plan.world.ground.is_none() && !tick.is_multiple_of(TICKS_PER_POSE_AFLOAT) {
            return;
        }
        self.follow_parts(body, simulation);
        self.readings += 1;
        self.uprightness += (self.poses[0].orientation * DVec3::Z).z;
        if plan.world.ground.is_none() {
            return;
        }
        let belly_gap = self.feel_ground(body, &plan.world);
        self.belly_gaps += belly_gap.max(0.0);
        self.belly_down += u32::from(belly_gap <= TOUCHING);
        self.airborne += u32::from(self.tracks.iter().all(|track| !track.is_down));
        self.tracks.iter_mut().for_each(|track| track.ticks_down += u32::from(track.is_down));
    }

    /// The commands of one tick.
    pub(super) fn note(&mut self, controls: &[f32]) {
        for ([least, greatest], &control) in self.commands.iter_mut().zip(controls) {
            (*least, *greatest) = (least.min(control), greatest.max(control));
        }
    }

    pub(super) fn is_on_ground(&self, link: usize) -> bool {
        self.tracks[link].is_down
    }

    fn follow_parts(&mut self, body: &Body, simulation: &(impl Simulation + ?Sized)) {
        let (root, centre) = (self.poses[0].orientation, simulation.centre_of_mass());
        simulation.read_link_poses(0, &mut self.poses);
        let turn = self.poses[0].orientation * root.inverse();
        self.turn += (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis();
        for (index, link) in body.links.iter().enumerate() {
            let middle = link.shapes.first().map_or(DVec3::ZERO, |shape| shape.pose.position);
            let (offset, part) = (self.poses[index] * middle - centre, self.anatomy.parts[index]);
            let last = std::mem::replace(&mut self.tracks[index].offset, offset);
            self.strokes[usize::from(part.is_paired)] += part.area * offset.distance_squared(last);
        }
    }

    /// Counts footfalls, and gives the gap under the lowest part that is no tip.
    fn feel_ground(&mut self, body: &Body, world: &World) -> f64 {
        let mut belly_gap = None::<f64>;
        for (index, (link, track)) in body.links.iter().zip(&mut self.tracks).enumerate() {
            let Some(gap) = gap_under(link, self.poses[index], world) else { continue };
            track.is_down = gap <= TOUCHING;
            track.footfalls += u32::from(track.is_down && track.is_lifted);
            track.is_lifted = gap > LIFTED || track.is_lifted && !track.is_down;
            if !self.anatomy.parts[index].is_tip {
                belly_gap = Some(belly_gap.map_or(gap, |least| least.min(gap)));
            }
        }
        belly_gap.unwrap_or(0.0)
    }

    /// How many paired tips have touched the ground.
    pub(super) fn legs(&self) -> usize {
        let parts = self.anatomy.parts.iter().zip(&self.tracks);
        parts.filter(|(part, track)| part.is_tip && part.is_paired && track.ticks_down > 0).count()
    }

    /// Each foot's link, and its share of the time on the ground.
    fn feet(&self) -> impl Iterator<Item = (usize, f64)> {
        self.tracks.iter().enumerate().filter_map(|(link, track)| {
            let duty = f64::from(track.ticks_down) / f64::from(self.readings.max(1));
            let is_foot = track.footfalls >= LEAST_FOOTFALLS && duty >= LEAST_DUTY;
            (is_foot && self.anatomy.parts[link].is_tip).then_some((link, duty))
        })
    }

    /// After `ticks` of scored time.
    pub(super) fn fill(&self, body: &Body, ticks: u32, measures: &mut Measures) {
        self.anatomy.fill(body, measures);
        let (readings, seconds) =
            (f64::from(self.readings.max(1)), f64::from(ticks.max(1)) / BRAIN_RATE);
        let (mut duties, mut footfalls) = (0.0, 0.0);
        for (link, duty) in self.feet() {
            measures.feet += 1.0;
            measures.paired_feet += f64::from(self.anatomy.parts[link].is_paired);
            duties += duty;
            footfalls += f64::from(self.tracks[link].footfalls);
        }
        measures.duty_factor = duties / measures.feet.max(1.0);
        measures.step_rate = footfalls / measures.feet.max(1.0) / seconds;
        measures.belly_contact = f64::from(self.belly_down) / readings;
        measures.belly_clearance = self.belly_gaps / readings;
        measures.airborne = f64::from(self.airborne) / readings;
        measures.uprightness = self.uprightness / readings;
        measures.spin_rate = self.turn.length() / seconds;
        measures.limb_stroke =
            self.strokes[1] / (self.strokes[0] + self.strokes[1]).max(f64::MIN_POSITIVE);
        let active = body.actuators.iter().zip(&self.commands).filter(|(actuator, command)| {
            let [low, high] = actuator.control_range.unwrap_or([-1.0, 1.0]);
            let [least, greatest] = command.map(f64::from);
            greatest.min(high) - least.max(low) >= ACTIVE_SWEEP * (high - low)
        });
        measures.active_motors = active.count() as f64;
    }
}
