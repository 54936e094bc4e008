//! Refuses absurd settings.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use super::{Config, FORMAT_VERSION};
use crate::{Error, WorldSettings};

/// The most steps in one trial: some minutes of work for one creature.
const MAX_STEPS: f64 = 1e8;

/// What is wrong with a setting, or with several together.
pub(crate) struct Fault {
    /// The settings that could be changed to mend it.
    pub(super) keys: Vec<String>,
    pub(super) cause: String,
}

pub(crate) fn fault(keys: &[&str], cause: String) -> Result<(), Fault> {
    Err(Fault { keys: keys.iter().map(|&key| key.into()).collect(), cause })
}

pub(crate) fn within<T>(key: &str, value: T, allowed: RangeInclusive<T>) -> Result<(), Fault>
where
    T: PartialOrd + Debug,
{
    if allowed.contains(&value) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    let nearest = if value > most { &most } else { &least };
    // `Display` would spell out 1e300.
    let range = format!("must be from {least:?} to {most:?}, not {value:?}");
    fault(&[key], format!("`{key}` {range}; the nearest valid value is {nearest:?}"))
}

fn check_world(world: &WorldSettings) -> Result<(), Fault> {
    within("world.gravity", world.gravity, 0.1..=100.0)?;
    within("world.friction", world.friction.coefficient().unwrap_or(0.0), 0.0..=10.0)?;
    within("world.water_density", world.water_density, 0.0..=1e5)?;
    within("world.slope", world.slope, 0.0..=60.0)?;
    within("world.bump_length", world.bump_length, 0.3..=1000.0)?;
    within("world.roughness", world.roughness, 0.0..=80.0)?;
    within("world.terrain_seed", world.terrain_seed, 0..=i64::MAX as u64)?;
    let (share, length) = (WorldSettings::STEEPEST_BUMPS, world.bump_length);
    if world.roughness > share * length * (1.0 + 1e-9) {
        let cause = format!(
            "`world.roughness` can be at most {share} of `world.bump_length`, which is {length}; \
             make the bumps lower or longer"
        );
        return fault(&["world.roughness", "world.bump_length"], cause);
    }
    Ok(())
}

impl Config {
    /// Whether every setting is within its limits.
    pub fn check(&self) -> Result<(), Error> {
        self.find_fault().map_err(|fault| Error::at("settings", fault.cause))
    }

    /// Whether the task, the encoding and the world suit each other.
    fn find_misfit(&self) -> Result<(), Fault> {
        if let Some((only, reason)) = self.genome.only_task() {
            if self.task != only {
                let cause = format!("{reason}, so its `task` is `{only}`, not `{}`", self.task);
                return fault(&["task", "genome.encoding"], cause);
            } else if self.world != WorldSettings::default() {
                let cause =
                    "trusses and swarms have worlds of their own, which `world` cannot change";
                return fault(&["world"], cause.into());
            }
        }
        let keys = ["task", "genome.encoding", "world.slope", "world.roughness"];
        self.task.rules().objection(self).map_or(Ok(()), |cause| fault(&keys, cause))
    }

    pub(super) fn find_fault(&self) -> Result<(), Fault> {
        let Self { physics, trial, fitness, confirm, search, .. } = self;
        if self.version != FORMAT_VERSION {
            let cause = format!("this sphyl reads version {FORMAT_VERSION}, not {}", self.version);
            return fault(&["version"], cause);
        }
        within("population", self.population, 2..=100_000)?;
        within("generations", self.generations, 1..=10_000_000)?;
        within("evaluations", self.evaluations, 0..=i64::MAX as u64)?;
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        check_world(&self.world)?;
        within("physics.dt", physics.dt, 1e-6..=0.1)?;
        within("trial.duration", trial.duration, 0.01..=86_400.0)?;
        within("trial.settle", trial.settle, 0.0..=60.0)?;
        within("trial.speed_limit", trial.speed_limit, 0.1..=1e6)?;
        within("fitness.length_exponent", fitness.length_exponent, 0.0..=3.0)?;
        within("fitness.horizon", fitness.horizon, 0.0..=86_400.0)?;
        within("confirm.share", confirm.share, 0.0..=1.0)?;
        within("confirm.finer", confirm.finer, 1..=64)?;
        within("confirm.longer", confirm.longer, 1..=64)?;
        within("follow.trials", self.follow.trials, 1..=64)?;
        within("follow.distance", self.follow.distance, 1.0..=1000.0)?;
        within("follow.reach", self.follow.reach, 0.01..=0.9)?;
        within("follow.patience", self.follow.patience, 0.1..=86_400.0)?;
        within("follow.racing", self.follow.racing, 0.0..=1.0)?;
        search.find_fault()?;
        self.find_misfit()?;
        self.compete.find_fault(self)?;

        if let Some(mistake) = fitness.formula.mistake() {
            return fault(&["fitness.formula"], format!("`fitness.formula`: {mistake}"));
        }
        if !glam::DVec3::from(fitness.heading).length().is_normal() {
            let cause = "`fitness.heading` must be a direction, such as [1, 0, 0]";
            return fault(&["fitness.heading"], cause.into());
        }

        let steps = trial.duration / physics.dt;
        if steps > MAX_STEPS {
            let cause = format!(
                "`trial.duration` / `physics.dt` is {steps:.0} steps; the limit is {MAX_STEPS:.0}"
            );
            return fault(&["trial.duration", "physics.dt"], cause);
        }
        self.genome.build().map(drop).or_else(|error| {
            let key = format!("genome.{}", error.place);
            fault(&[&key], format!("`{key}` {}", error.problem))
        })
    }
}
