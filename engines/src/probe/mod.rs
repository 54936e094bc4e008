//! Evolution as a tester of engines: it breeds the bodies and drives on which one errs the most.

mod specimen;

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Serialize;
use sphyl_physics::{Backend, Model, OpenLoop, Totals, mjcf};

use self::specimen::{Files, MOST_PARTS, Specimen};
use crate::course::{Course, Ending};
use crate::engine::{Engine, Family};
use crate::error::EngineError;
use crate::stepper::BLOW_UP_SPEED;

/// Simulated seconds.
pub const DURATION: f64 = 1.0;
/// A finding is tried again at a step this many times finer.
pub const FINER: f64 = 8.0;
/// The survivors of each size of body.
const KEPT: usize = 4;
/// A search has about so many generations, of which the first tenth are random.
const GENERATIONS: usize = 100;
/// Shrinking keeps this share of the error at least.
const SHRUNK_SHARE: f64 = 0.5;

/// The score of a blow-up, in the search for any other error.
const BLOWN: f64 = f64::MIN;

/// A kind of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// How far the centre of mass moves in vacuum, in metres.
    Drift,
    /// With no motors: the share of its energy that a body gains, or that a lossless one loses.
    Energy,
    /// The deepest that a solid is in the ground, in metres.
    Penetration,
    /// The furthest that a joint comes apart, in metres.
    JointGap,
    /// One over the seconds until it blows up.
    BlowUp,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Fault {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::Drift, Self::Energy, Self::Penetration, Self::JointGap, Self::BlowUp];

    /// Those that an engine can have.
    pub fn of(engine: Engine) -> Vec<Self> {
        Self::ALL
            .into_iter()
            .filter(|&it| it != Self::JointGap || engine == Engine::RapierImpulse)
            .collect()
    }

    /// What the search climbs. It is the error itself, but for a body that does not blow up: that
    /// has its top speed, as a share of the speed that would count as a blow-up.
    fn score(self, ending: &Ending, files: &Files, dt: f64) -> f64 {
        let Ending { first, last, diagnostics, max_joint_gap } = ending;
        let energy = |it: &Totals| it.kinetic_energy + it.potential_energy;
        let score = match (self, last) {
            (Self::BlowUp, None) => 1.0 / (diagnostics.steps.max(1) as f64 * dt),
            (_, None) => BLOWN,
            (Self::BlowUp, _) => (diagnostics.max_speed / BLOW_UP_SPEED).min(0.9) / DURATION,
            (Self::Drift, Some((last, _))) => last.centre_of_mass.distance(first.centre_of_mass),
            (Self::Energy, Some((last, _))) => {
                let gained = (energy(last) - energy(first)) / energy(first).max(1e-3);
                if files.is_lossless { gained.abs() } else { gained }
            }
            (Self::Penetration, _) => diagnostics.max_penetration,
            (Self::JointGap, _) => *max_joint_gap,
        };
        if score.is_finite() { score } else { 0.0 }
    }

    /// The error that a score stands for.
    fn error(self, score: f64) -> f64 {
        if self == Self::BlowUp && score < 0.95 / DURATION { 0.0 } else { score.max(0.0) }
    }
}

/// What to search, and for how long.
#[derive(Clone, Copy)]
pub struct Probe {
    /// Whose errors.
    pub engine: Engine,
    /// The step, in seconds.
    pub dt: f64,
    /// For each kind of error: so many evolved bodies, and as many random ones.
    pub bodies: usize,
    /// Fixes every random choice.
    pub seed: u64,
}

/// The worst case of one kind, made as small as it can be.
pub struct Finding {
    /// Which kind.
    pub fault: Fault,
    /// The error.
    pub value: f64,
    /// The worst of as many random bodies.
    pub random_best: f64,
    /// The error at a step that is [`FINER`]; infinite if it blows up there.
    pub at_finer_step: f64,
    /// How many parts its body has.
    pub parts: usize,
    /// MJCF. Without controls, it may have a keyframe `start` to begin in.
    pub model: String,
    /// Each time, and the controls of the actuators `m0`, `m1` and so on then; empty if it has none.
    pub controls: Vec<(f64, Vec<f32>)>,
}

impl Finding {
    /// Whether it is more than rounding: a tenth of a millimetre, or a ten-thousandth of the energy.
    pub fn matters(&self) -> bool {
        self.value > 1e-4
    }
}

type Scored = (Specimen, f64);

impl Probe {
    /// As many bodies as two cores try in two minutes, or in less.
    pub fn usual_bodies(engine: Engine) -> usize {
        match engine.family() {
            Family::Sphyl => 60_000,
            _ if engine == Engine::RapierImpulse => 3_000,
            Family::Rapier => 1_800,
            Family::Mujoco => 1_000,
        }
    }

    /// Each is tried from the very text of its files, so that they show the same again.
    fn scored(&self, fault: Fault, specimens: Vec<Specimen>) -> Result<Vec<Scored>, EngineError> {
        let prepare = |specimen: &Specimen| {
            let files = specimen.files(fault, self, DURATION);
            let mut scene =
                mjcf::parse(&files.model).map_err(|it| EngineError::Unsupported(it.to_string()))?;
            scene.world.contact_model = self.engine.contact_model().unwrap_or_default();
            let model = Model::new(&scene.body, &scene.world)?;
            let start = scene.keyframes.first().map(|key| model.state(&key.qpos, &key.qvel));
            let start = start.transpose()?.unwrap_or_else(|| model.rest_state());
            let schedule =
                OpenLoop::hold(&[], self.dt, DURATION).replaying(files.controls.clone().into());
            Ok((files, scene, model, start, schedule))
        };
        let prepared =
            specimens.par_iter().map(prepare).collect::<Result<Vec<_>, EngineError>>()?;
        let courses = prepared.iter().map(|(_, scene, model, start, schedule)| Course {
            scene,
            model,
            start,
            schedule,
        });
        let endings = self.engine.follow(&Vec::from_iter(courses), Backend::Widest);
        let each = specimens.into_iter().zip(&prepared).zip(endings);
        each.map(|((specimen, (files, ..)), ending)| {
            Ok((specimen, fault.score(&ending?, files, self.dt)))
        })
        .collect()
    }

    /// Looks for one kind of error. `progress` is told of each batch of bodies that has been tried.
    pub fn find(&self, fault: Fault, progress: impl Fn(usize)) -> Result<Finding, EngineError> {
        let rng = &mut Rng::seed_from_u64(self.seed.wrapping_mul(8).wrapping_add(fault as u64));
        let size = self.bodies.div_ceil(GENERATIONS).max(8);
        // The fittest of each size survive, so that a small case is bred along with the worst.
        let (mut survivors, mut worst_random) = (vec![Vec::<Scored>::new(); MOST_PARTS], None);
        for tried in (0..self.bodies).step_by(size) {
            let (count, mut parents) = (size.min(self.bodies - tried), survivors.concat());
            parents.sort_by(|a, b| b.1.total_cmp(&a.1));
            let mut bodies = Vec::from_iter((0..count).map(|_| match tried * 10 < self.bodies {
                true => Specimen::random(rng),
                false => {
                    let rank = (0..3).map(|_| rng.random_range(0..parents.len())).min();
                    parents[rank.unwrap_or(0)].0.mutated(rng)
                }
            }));
            bodies.extend((0..count).map(|_| Specimen::random(rng)));
            let mut scored = self.scored(fault, bodies)?;
            worst_random =
                scored.drain(count..).chain(worst_random).max_by(|a, b| a.1.total_cmp(&b.1));
            for child in scored {
                let alike = &mut survivors[child.0.parts() - 1];
                if alike.iter().all(|other| other.1 != child.1) {
                    alike.insert(alike.partition_point(|other| other.1 > child.1), child);
                    alike.truncate(KEPT);
                }
            }
            progress(2 * count);
        }
        // It is the finding itself if evolution did no better.
        let random_best = worst_random.as_ref().map_or(0.0, |it| fault.error(it.1));
        self.shrink(
            fault,
            survivors.into_iter().flatten().chain(worst_random).collect(),
            random_best,
        )
    }

    /// A finding may lose half of its error, but not a lead of two to one over the random bodies.
    fn shrink(
        &self,
        fault: Fault,
        survivors: Vec<Scored>,
        random_best: f64,
    ) -> Result<Finding, EngineError> {
        let worst = survivors.iter().map(|it| fault.error(it.1)).fold(0.0, f64::max);
        let least = (SHRUNK_SHARE * worst).max(worst.min(2.0 * random_best));
        let shows_it = |(_, score): &Scored| fault.error(*score) >= least;
        let mut smallest = survivors.into_iter().find(shows_it).expect("the worst is among them");
        while let Some(simpler) =
            self.scored(fault, smallest.0.simpler())?.into_iter().find(shows_it)
        {
            smallest = simpler;
        }
        let (specimen, score) = smallest;
        let finer = Self { dt: self.dt / FINER, ..*self }.scored(fault, vec![specimen.clone()])?;
        let Files { model, controls, .. } = specimen.files(fault, self, DURATION);
        let at_finer_step =
            if finer[0].1 == BLOWN { f64::INFINITY } else { fault.error(finer[0].1) };
        let value = fault.error(score);
        Ok(Finding {
            fault,
            value,
            random_best,
            at_finer_step,
            parts: specimen.parts(),
            model,
            controls,
        })
    }
}
