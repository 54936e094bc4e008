//! How high a creature is, and what of it is on the ground.

use glam::DVec3;
use sphyl_genome::BRAIN_RATE;
use sphyl_physics::{Body, ContactModel, Link, Pose, Shape, Simulation, World};

use crate::trial::{Measures, TrialPlan};

/// A part this near the ground, in metres, is on it. Contact is found from poses, which every
/// engine has, and not from forces, which flicker.
pub(super) const TOUCHING: f64 = 0.001;

/// How far a link could sink before it touched, if it has any solid.
pub(super) fn gap_under(link: &Link, pose: Pose, world: &World) -> Option<f64> {
    let ground = world.ground.as_ref()?;
    // Soft contacts begin at their margin, and can bear a body there.
    let is_soft = world.contact_model == ContactModel::Compliant;
    let margin =
        |shape: &Shape| if is_soft { shape.surface.margin + ground.surface.margin } else { 0.0 };
    link.shapes.iter().map(|shape| ground.gap_under(shape, pose) - margin(shape)).reduce(f64::min)
}

/// A creature's heights at one instant, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Heights {
    /// That of the centre of mass.
    pub(super) height: f64,
    /// That of the lowest point, and never less than 0.
    pub(super) clearance: f64,
    pub(super) parts_on_ground: u32,
    /// The world's z of the centre of mass, and of the ground under it.
    altitude: f64,
    elevation: f64,
}

impl Heights {
    /// With no ground, heights are from z = 0 and there is no clearance.
    fn of(body: &Body, plan: &TrialPlan, simulation: &(impl Simulation + ?Sized)) -> Self {
        let centre = simulation.centre_of_mass();
        let Some(ground) = &plan.world.ground else {
            return Self { height: centre.z, ..Self::default() };
        };
        let gap = |(index, link)| gap_under(link, simulation.link_pose(index), &plan.world);
        let (mut lowest, mut parts_on_ground) = (f64::INFINITY, 0);
        for gap in body.links.iter().enumerate().filter_map(gap) {
            lowest = lowest.min(gap);
            parts_on_ground += u32::from(gap <= TOUCHING);
        }
        let clearance = if lowest.is_finite() && lowest > 0.0 { lowest } else { 0.0 };
        let height = ground.height_of(centre);
        let elevation = centre.z - height * (ground.pose.orientation * DVec3::Z).z;
        Self { height, clearance, parts_on_ground, altitude: centre.z, elevation }
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: f64,
    peak: f64,
}

impl Tally {
    fn add(&mut self, value: f64) {
        self.sum += value;
        if value > self.peak {
            self.peak = value;
        }
    }
}

#[derive(Default)]
pub(super) struct HeightMeter {
    pub(super) now: Heights,
    /// What is taken from each height: nothing on land, and the height at the start elsewhere.
    datum: f64,
    first: Heights,
    /// How far the ground that it last touched is above that at its start, and never less than 0.
    climbed: f64,
    height: Tally,
    clearance: Tally,
    jump: Tally,
    parts_on_ground: f64,
    ticks_on_ground: u32,
    /// The ticks of the present flight, and of the longest.
    flight: u32,
    longest_flight: u32,
}

impl HeightMeter {
    /// Whether it is this that takes the measure of that name.
    pub(super) fn takes(name: &str) -> bool {
        let names = ["max_clearance", "mean_clearance", "ground_contact", "parts_on_ground"];
        names.contains(&name) || name == "air_time" || name.ends_with("height")
    }

    /// At the start of the scored time.
    pub(super) fn new(
        body: &Body,
        plan: &TrialPlan,
        simulation: &(impl Simulation + ?Sized),
    ) -> Self {
        let mut now = Heights::of(body, plan, simulation);
        let datum = if plan.world.ground.is_some() { 0.0 } else { now.height };
        now.height -= datum;
        let height = Tally { sum: 0.0, peak: now.height };
        Self { now, datum, first: now, height, ..Self::default() }
    }

    /// On each tick after the start.
    pub(super) fn read(
        &mut self,
        body: &Body,
        plan: &TrialPlan,
        simulation: &(impl Simulation + ?Sized),
    ) {
        self.now = Heights::of(body, plan, simulation);
        self.now.height -= self.datum;
        let Heights { height, clearance, parts_on_ground, altitude, elevation } = self.now;
        self.height.add(height);
        self.clearance.add(clearance);
        if parts_on_ground > 0 {
            self.climbed = (elevation - self.first.elevation).max(0.0);
        }
        // Only the motors can lift the centre of mass above its start. A creature that topples and
        // bounces, snatches its feet up, tumbles downhill or runs off a crest has clearance and no
        // jump. On level ground the two rises are the same.
        let rise = (height - self.first.height).min(altitude - self.first.altitude - self.climbed);
        self.jump.add(clearance.min(rise).max(0.0));
        self.parts_on_ground += f64::from(parts_on_ground);
        self.ticks_on_ground += u32::from(parts_on_ground > 0);
        self.flight = if clearance > TOUCHING { self.flight + 1 } else { 0 };
        self.longest_flight = self.longest_flight.max(self.flight);
    }

    /// The highest jump so far.
    pub(super) fn jump_height(&self) -> f64 {
        self.jump.peak
    }

    /// After `ticks` of the `planned` ticks. A creature that was stopped jumps no more.
    pub(super) fn fill(&self, measures: &mut Measures, ticks: u32, planned: u32) {
        let (ticks, planned) = (f64::from(ticks.max(1)), f64::from(planned));
        measures.height = self.height.sum / ticks;
        measures.max_height = self.height.peak;
        measures.max_clearance = self.clearance.peak;
        measures.mean_clearance = self.clearance.sum / planned;
        measures.jump_height = self.jump.peak;
        measures.mean_jump_height = self.jump.sum / planned;
        measures.ground_contact = f64::from(self.ticks_on_ground) / ticks;
        measures.parts_on_ground = self.parts_on_ground / ticks;
        measures.air_time = f64::from(self.longest_flight) / BRAIN_RATE;
    }
}
