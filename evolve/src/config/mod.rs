//! Every setting of a run, and the presets. docs/config.md describes them for users.

mod biomorph;
mod check;
mod founders;
mod framsticks;
mod mechanisms;
mod sims;
mod sources;

use serde::{Deserialize, Serialize};
use sphyl_genome::graph::GraphSettings;

use crate::{
    CompeteSettings, FitnessSettings, FollowSettings, Founders, GenomeSettings, SearchSettings,
    Task, WorldSettings,
};
pub(crate) use check::{Fault, fault, within};
pub use sources::{ConfigSources, Override, parse_number};
pub(crate) use sources::{keeps_case, nearest, unknown_choice};

const FORMAT_VERSION: u32 = 1;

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

/// The numbers that a step computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Precision {
    /// Many creatures at once, on SIMD lanes.
    F32,
    /// The reference, one creature at a time.
    F64,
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
    /// Whether hopeless trials end early.
    pub early_stops: bool,
    /// A part faster than this, in m/s, counts as an explosion.
    pub speed_limit: f64,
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

impl Default for Config {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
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
        Self { duration: 10.0, settle: 3.0, early_stops: true, speed_limit: 100.0 }
    }
}

impl Default for ConfirmSettings {
    fn default() -> Self {
        Self { enabled: true, share: 0.05, finer: 4, longer: 5 }
    }
}

/// Makes a preset's settings.
type Preset = fn() -> Config;

/// The named starting points for a config.
pub const PRESETS: &[(&str, Preset)] = &[
    ("default", Config::default),
    ("taylor-massey", Config::taylor_massey),
    ("sims", Config::sims),
    ("biomorph", Config::biomorph),
    ("swarm", Config::swarm),
    ("golem", Config::golem),
    ("framsticks", Config::framsticks),
];

impl Config {
    /// The set-up of Taylor & Massey (2001): capsules, ball joints, servos and their search.
    pub fn taylor_massey() -> Self {
        Self {
            fitness: FitnessSettings { length_exponent: 0.0, ..FitnessSettings::default() },
            confirm: ConfirmSettings { enabled: false, ..ConfirmSettings::default() },
            search: SearchSettings::taylor_massey(),
            genome: GenomeSettings::Graph(GraphSettings::taylor_massey()),
            ..Self::default()
        }
    }

    /// Whether a run has ended, after so many generations and evaluations.
    pub fn is_reached(&self, generations: u32, evaluations: u64) -> bool {
        generations >= self.generations || (1..=evaluations).contains(&self.evaluations)
    }

    /// Every setting, as a config file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every setting has a TOML form")
    }

    /// Every setting's dotted key and value, in the order of the config file.
    pub fn entries(&self) -> Vec<(String, String)> {
        let leaves = sources::leaves(&sources::to_table(self));
        leaves.into_iter().map(|(key, value)| (key, value.to_string())).collect()
    }
}
