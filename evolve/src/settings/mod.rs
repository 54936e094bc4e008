//! Every setting of a run as plain data, and the presets. docs/config.md describes them for users.

mod compete;
mod founders;
mod pond;
mod presets;
mod search;
mod task;
mod terrain;
mod training;
mod world;

use serde::{Deserialize, Serialize};

use crate::encoding::GenomeSettings;
use crate::formula::Formula;
use crate::trial::Precision;
pub(crate) use compete::MOST_RIVALS;
pub use compete::{CompeteSettings, Pairing};
pub(crate) use founders::FounderGenomes;
pub use founders::Founders;
pub use pond::PondSettings;
pub use presets::PRESETS;
pub(crate) use search::MAX_CMA_PARAMETERS;
pub use search::{
    AgeFitnessSettings, IslandSettings, LearningSettings, MapSettings, NewBody, Niching,
    OptimiserSettings, SearchMethod, SearchSettings,
};
pub use task::{CustomTask, Task};
pub(crate) use terrain::MAX_TERRAINS;
pub use terrain::TerrainKind;
pub use world::{DragLaw, Friction, WorldSettings};

/// The value of [`Config::version`].
pub(crate) const CONFIG_VERSION: u32 = 1;

/// All that decides a run's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The version of the config's format.
    pub version: u32,
    /// What creatures are selected for.
    pub task: Task,
    /// Creatures in each generation.
    pub population: u32,
    /// How many generations, the random first one included.
    pub generations: u32,
    /// The run ends sooner if this many creatures have been simulated. 0 sets no limit.
    pub evaluations: u64,
    /// Fixes every random choice.
    pub seed: u64,
    /// The earlier creatures that generation 0 is made of, if any.
    pub founders: Founders,
    /// Gravity, ground and water.
    pub world: WorldSettings,
    /// How motion is simulated.
    pub physics: PhysicsSettings,
    /// How a creature is tried.
    pub trial: TrialSettings,
    /// How a trial is scored.
    pub fitness: FitnessSettings,
    /// How a high score is checked.
    pub confirm: ConfirmSettings,
    /// Where followers' lights are.
    pub follow: FollowSettings,
    /// The arena of the task `compete`, and who meets whom in it.
    pub compete: CompeteSettings,
    /// The water, the food and the rules of life in the task `pond`.
    pub pond: PondSettings,
    /// How parents are chosen and children made.
    pub search: SearchSettings,
    /// What bodies and brains can be.
    pub genome: GenomeSettings,
}

/// How motion is simulated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// The step, in seconds. Brains tick at 60 Hz whatever it is.
    pub dt: f64,
    /// The numbers that the step computes with.
    pub precision: Precision,
    /// How the ground's springs are integrated.
    pub contacts: Contacts,
}

/// How the ground's springs are integrated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Contacts {
    /// Stiff, and stable at any step.
    Implicit,
    /// As Sims had them: only as stiff as the step allows.
    Explicit,
    /// As soft as a trained model's file asks, or as MuJoCo's defaults.
    Model,
    /// As `Implicit`, on ground that is ten times as stiff.
    Hard,
}

/// How a creature is tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrialSettings {
    /// Scored time, in seconds.
    pub duration: f64,
    /// The longest that a creature on land is left to settle first, in seconds.
    pub settle: f64,
    /// Whether it settles with its servos holding the rest pose, and not limp.
    pub hold_pose: bool,
    /// Whether every trial starts from a slightly perturbed pose.
    pub perturb: bool,
    /// Whether hopeless trials end early.
    pub early_stops: bool,
    /// A part faster than this, in m/s, counts as an explosion.
    pub speed_limit: f64,
    /// How many starts a creature is tried from, on each terrain. Its fitness is their mean.
    pub starts: u32,
    /// Whether sensors work. If not, each is held at its first reading.
    pub senses: bool,
    /// The velocity that a push from a random side adds, in m/s; 0 for no pushes.
    pub push: f64,
    /// The seconds between two pushes.
    pub push_interval: f64,
    /// The greatest share by which friction differs from trial to trial.
    pub vary_friction: f64,
    /// The same for each part's mass.
    pub vary_mass: f64,
    /// The same for the time constant of soft contacts.
    pub vary_compliance: f64,
}

/// Further trials for creatures that score highly. The worst trial counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ConfirmSettings {
    /// Whether there are any.
    pub enabled: bool,
    /// A newcomer is confirmed if it would enter this top share of the population.
    pub share: f64,
    /// One has a step this many times finer; 1 leaves it out.
    pub finer: u32,
    /// One lasts this many times longer; 1 leaves it out.
    pub longer: u32,
}

/// How a trial is scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FitnessSettings {
    /// What creatures are selected for. By default it is `score`, the task's own.
    pub formula: Formula,
    /// The `score` of a swimmer or walker is divided by the body's length to this power.
    pub length_exponent: f64,
    /// How far ahead `sustained_speed` looks, in seconds.
    pub horizon: f64,
    /// The direction that `heading_distance` is measured along.
    pub heading: [f64; 3],
    /// The share of its `score` that a swimmer or walker loses by going straight against that.
    pub backward_penalty: f64,
}

impl Default for FitnessSettings {
    fn default() -> Self {
        let formula = Formula::default();
        Self {
            formula,
            length_exponent: 0.5,
            horizon: 50.0,
            heading: [1.0, 0.0, 0.0],
            backward_penalty: 0.0,
        }
    }
}

/// Where followers' lights are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FollowSettings {
    /// Trials for each creature, each with the light in another direction.
    pub trials: u32,
    /// How far away a light appears, in body lengths.
    pub distance: f64,
    /// A light this near the centre of mass, in body lengths, is reached, and moves on.
    pub reach: f64,
    /// After this many seconds, a light that was not reached moves on.
    pub patience: f64,
    /// A creature gets its next trial only while it scores this share of what would be confirmed.
    pub racing: f64,
}

impl Default for FollowSettings {
    fn default() -> Self {
        Self { trials: 4, distance: 3.0, reach: 0.4, patience: 15.0, racing: 0.7 }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: CONFIG_VERSION,
            task: Task::Swim,
            population: 300,
            generations: 100,
            evaluations: 0,
            seed: 1,
            founders: Founders::default(),
            world: WorldSettings::default(),
            physics: PhysicsSettings::default(),
            trial: TrialSettings::default(),
            fitness: FitnessSettings::default(),
            confirm: ConfirmSettings::default(),
            follow: FollowSettings::default(),
            compete: CompeteSettings::default(),
            pond: PondSettings::default(),
            search: SearchSettings::default(),
            genome: GenomeSettings::default(),
        }
    }
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self { dt: 1.0 / 120.0, precision: Precision::F32, contacts: Contacts::Implicit }
    }
}

impl Default for TrialSettings {
    fn default() -> Self {
        Self {
            duration: 10.0,
            settle: 3.0,
            hold_pose: false,
            perturb: false,
            early_stops: true,
            speed_limit: 100.0,
            starts: 1,
            senses: true,
            push: 0.0,
            push_interval: 2.0,
            vary_friction: 0.0,
            vary_mass: 0.0,
            vary_compliance: 0.0,
        }
    }
}

impl Default for ConfirmSettings {
    fn default() -> Self {
        Self { enabled: true, share: 0.05, finer: 4, longer: 5 }
    }
}

impl Config {
    /// What a person should be told of a pond's settings that have no effect on it.
    #[doc(hidden)]
    pub fn pond_warning(&self) -> Option<&'static str> {
        let unused =
            |it: &Self| (it.generations, it.evaluations, it.search.method, it.search.niches);
        (self.task == Task::Pond && unused(self) != unused(&Self::default())).then_some(
            "a pond has no generations, evaluations or search method; it ends at `pond.duration`",
        )
    }

    /// Whether a run has ended, after so many generations and evaluations.
    pub fn is_reached(&self, generations: u32, evaluations: u64) -> bool {
        generations >= self.generations || (1..=evaluations).contains(&self.evaluations)
    }
}

/// A number written plainly (`0.005`) or as a fraction (`1/240`).
pub fn parse_number(text: &str) -> Option<f64> {
    let (over, under) = text.split_once('/').unwrap_or((text, "1"));
    Some(over.trim().parse::<f64>().ok()? / under.trim().parse::<f64>().ok()?)
}
