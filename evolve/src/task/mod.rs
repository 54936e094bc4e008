//! What creatures are selected for. A new task is a file with [`Rules`], and a line in the list below.

mod compete;
mod follow;
mod jump;
mod reach;
mod registry;
mod rules;
mod travel;
mod vortex;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sphyl_physics::World;

use crate::{FitnessSettings, Measures, Progress, Record, Status};
pub use follow::FollowSettings;
pub use reach::{ReachTest, Try};
pub use registry::CustomTask;
pub use rules::Rules;

macro_rules! tasks {
    ($($(#[$doc:meta])* $variant:ident($name:literal, $rules:expr),)*) => {
        /// What creatures are selected for. In files it is its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Task {
            $($(#[$doc])* $variant,)*
            /// A program's own, from [`Task::register`].
            Custom(CustomTask),
        }

        impl Task {
            /// The names of the built-in tasks.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The built-in or registered task of this name.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => CustomTask::named(name).map(Self::Custom),
                }
            }

            /// Its name, as the setting `task` spells it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom(task) => task.name,
                }
            }

            pub(crate) fn rules(self) -> &'static dyn Rules {
                match self {
                    $(Self::$variant => &$rules,)*
                    Self::Custom(task) => task.rules,
                }
            }
        }
    };
}

tasks! {
    /// Travel through water.
    Swim("swim", travel::SWIM),
    /// Travel over land.
    Walk("walk", travel::WALK),
    /// Leave the ground.
    Jump("jump", jump::Jump),
    /// Swim to a light, wherever it is.
    FollowSwim("follow-swim", follow::SWIM),
    /// Walk to a light, wherever it is.
    FollowWalk("follow-walk", follow::WALK),
    /// End nearer to a cube than a rival does.
    Compete("compete", compete::Compete),
    /// For swarms: circle their own centre.
    Vortex("vortex", vortex::Vortex),
}

impl Task {
    /// Where its trials take place.
    pub fn world(self) -> World {
        self.rules().world()
    }

    /// Whether a score depends on the rivals that it was won against, so that scores of different
    /// generations cannot be compared.
    pub fn is_relative(self) -> bool {
        self.rules().is_relative()
    }

    /// What its early stops and its audit look at.
    pub fn progress(self) -> Progress {
        self.rules().progress()
    }

    /// The formula's value for one trial: never negative, and 0 unless the simulation held.
    pub fn fitness(self, record: &Record, settings: &FitnessSettings) -> f64 {
        let score = self.rules().fitness(&record.measures, settings);
        let fitness = settings.formula.value(score, &record.measures);
        if record.status == Status::Ok && fitness.is_finite() && fitness > 0.0 {
            fitness
        } else {
            0.0
        }
    }

    /// What a creature with these measures did, such as "jumps 0.92 m".
    pub fn feat(self, measures: &Measures) -> String {
        self.rules().feat(measures)
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Task {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Task {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::unknown_variant(&name, Self::NAMES))
    }
}
