//! The trials of an audit, run side by side.

use glam::DVec3;
use sphyl_engines::Family;
use sphyl_genome::Phenotype;
use sphyl_physics::{JointKind, Simulation, World};

use super::energy::EnergyBalance;
use super::opinion::Opinion;
use crate::trial::{
    Disturbance, Execution, Measures, Moment, Perturbation, Precision, Progress, Record, Status,
    Trial, TrialPlan, run_trials,
};

/// The long trial is this many times as long.
pub(super) const LONGER: usize = 5;
/// Moved starts at the creature's own step. Confirmation uses none of them.
pub(super) const MOVED_STARTS: usize = 8;
/// Moved starts at the finest step, where they fill lanes that would be idle.
pub(super) const FINE_MOVED_STARTS: usize = 4;

/// What the trials showed. Distances are the task's [`Progress`] in metres, and 0 for a trial that blew up.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub(super) progress: Progress,
    /// Under the creature's own settings.
    pub(super) own: Measures,
    /// Distances at 1/2, 1/4 and 1/8 of the step.
    pub(super) finer: [f64; 3],
    /// Distances at 1/8 of the step, from moved starts.
    pub(super) fine_moved: Vec<f64>,
    pub(super) double_precision: f64,
    pub(super) longer: f64,
    /// The farthest that it went in any stretch of the long trial after the first.
    pub(super) best_later_stretch: f64,
    pub(super) moved: Vec<f64>,
    pub(super) motors_off: f64,
    /// `None` for a body that is jointed to the world, which can push on it.
    pub(super) vacuum: Option<f64>,
    /// See [`EnergyBalance::surplus`]: in its own world, and in vacuum, where less is lost to hide it.
    pub(super) energy_surplus: f64,
    /// How many of our own engine's trials were run, and how many of those blew up.
    pub(super) trials: usize,
    pub(super) blow_ups: usize,
    /// The checks that have nothing to go on, because every trial behind them blew up.
    pub(super) void: Vec<&'static str>,
    pub(super) has_ground: bool,
    pub(super) opinions: Vec<Opinion>,
}

impl Evidence {
    pub(super) fn gather(
        phenotype: &Phenotype,
        plan: &TrialPlan,
        execution: &Execution,
    ) -> Option<Self> {
        let progress = if plan.light.is_some() { Progress::Approach } else { plan.progress };
        // A push would count as energy and travel that came from nowhere.
        let disturbance = Disturbance { push: 0.0, ..plan.disturbance };
        let plan = &TrialPlan { progress, disturbance, ..plan.clone() };
        let varied = |change: &dyn Fn(&mut TrialPlan)| {
            let mut plan = plan.clone();
            change(&mut plan);
            Trial::new(phenotype, plan)
        };
        let finer = |times: f64| varied(&|plan| plan.dt /= times);
        let moved = |times: f64, start: usize| {
            let start = Some(Perturbation::slight(start as u64));
            varied(&|plan| (plan.dt, plan.nudge) = (plan.dt / times, start))
        };
        let is_model = phenotype.policy.is_some();
        // In an arena, the energy is that of both creatures and the cube.
        let scene = plan.arena.as_ref().map(|_| plan.place(&phenotype.body));
        let mut balance = EnergyBalance::new(scene.as_ref().unwrap_or(&phenotype.body), is_model);
        let mut vacuum_balance = EnergyBalance::new(&phenotype.body, is_model);
        let mut milestones = Milestones { interval: plan.duration, places: Vec::new() };

        let in_vacuum = |plan: &mut TrialPlan| {
            (plan.world, plan.arena) = (World::vacuum(), None);
            // Gymnasium's reset would give it momentum.
            plan.nudge = plan.nudge.filter(|_| plan.environment.is_none());
        };

        // The longest come first, so that the short ones fill the lanes beside them.
        let mut trials = vec![
            finer(8.0),
            varied(&|plan| plan.duration *= if plan.arena.is_some() { 1.0 } else { LONGER as f64 })
                .observed_by(|moment, simulation| milestones.observe(moment, simulation)),
            finer(4.0),
        ];
        trials.extend((0..FINE_MOVED_STARTS).map(|start| moved(8.0, start)));
        trials.extend([
            finer(2.0),
            varied(&|_| {}).observed_by(|moment, simulation| balance.observe(moment, simulation)),
            varied(&in_vacuum)
                .observed_by(|moment, simulation| vacuum_balance.observe(moment, simulation)),
            Trial::new(
                phenotype,
                TrialPlan { motors: false, ..plan.clone() }.against(phenotype, None),
            ),
            varied(&|plan| plan.precision = Precision::F64),
        ]);
        trials.extend((0..MOVED_STARTS).map(|start| moved(1.0, start)));

        let second_opinions = || {
            let own = run_trials(vec![varied(&|_| {})], execution)?.remove(0);
            let of = |family| match own.status {
                Status::Ok => Opinion::of(family, phenotype, plan, &own.measures, execution),
                _ => Opinion::withheld(family, true, "its trial blew up".into()),
            };
            Some(<[_; 2]>::from(rayon::join(|| of(Family::Rapier), || of(Family::Mujoco))))
        };
        let (records, opinions) = rayon::join(|| run_trials(trials, execution), second_opinions);
        let opinions = opinions?.into();
        let records = records.filter(|_| !execution.stopped())?;
        let mut in_order = records.iter();
        let mut next = || in_order.next().expect("every trial leaves a record");
        let [eighth, longer, quarter] = [(); 3].map(|()| next());
        let fine_moved = [(); FINE_MOVED_STARTS].map(|()| next());
        let [half, own, vacuum, motors_off, double_precision] = [(); 5].map(|()| next());
        let moved = [(); MOVED_STARTS].map(|()| next());
        let grounds: [(&str, &[&Record]); 11] = [
            ("travel", &[own]),
            ("half_step", &[half]),
            ("quarter_step", &[quarter]),
            ("eighth_step", &[eighth]),
            ("converged", &[&[eighth], &fine_moved[..]].concat()),
            ("f64", &[double_precision]),
            ("longer", &[longer]),
            ("keeps_going", &[longer]),
            ("moved_starts", &moved),
            ("motors_off", &[motors_off]),
            ("vacuum", &[vacuum]),
        ];
        let blew_up = |record: &Record| record.status != Status::Ok;
        let void = grounds.iter().filter(|(_, trials)| trials.iter().copied().all(blew_up));
        let distance = |record: &Record| plan.progress.of(&record.measures);
        let gain = |ends: &[(DVec3, f64)]| match progress {
            Progress::Approach => ends[1].1 - ends[0].1,
            _ => plan.travel(ends[1].0 - ends[0].0).length(),
        };
        let mut joints = phenotype.body.links[0].joints.iter();
        let is_free = !phenotype.is_articulated() || joints.any(|it| it.kind == JointKind::Free);
        (!execution.stopped()).then(|| Self {
            progress,
            own: own.measures.clone(),
            finer: [half, quarter, eighth].map(distance),
            fine_moved: fine_moved.map(distance).into(),
            double_precision: distance(double_precision),
            longer: distance(longer),
            best_later_stretch: milestones.places.windows(2).skip(1).map(gain).fold(0.0, f64::max),
            moved: moved.map(distance).into(),
            motors_off: distance(motors_off),
            vacuum: is_free.then_some(vacuum.measures.distance),
            energy_surplus: balance.surplus.max(vacuum_balance.surplus),
            trials: records.len(),
            blow_ups: records.iter().filter(|record| blew_up(record)).count(),
            void: void.map(|&(name, _)| name).collect(),
            has_ground: plan.world.ground.is_some(),
            opinions,
        })
    }
}

/// Where the centre of mass was, and its approach to the lights so far, every `interval` seconds of scored time.
struct Milestones {
    interval: f64,
    places: Vec<(DVec3, f64)>,
}

impl Milestones {
    fn observe(&mut self, moment: Moment, simulation: &dyn Simulation) {
        let due = (self.places.len() as f64 * self.interval * sphyl_genome::BRAIN_RATE).round();
        if !moment.settling && f64::from(moment.tick) >= due {
            self.places.push((simulation.centre_of_mass(), moment.light_approach));
        }
    }
}
