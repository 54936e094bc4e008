//! The setting `task`: a name. The layer above says what each one asks of a creature.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! tasks {
    ($($(#[$doc:meta])* $variant:ident($name:literal),)*) => {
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
                    _ => CustomTask::all().iter().find(|it| it.0 == name).copied().map(Self::Custom),
                }
            }

            /// Its name, as the setting `task` spells it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom(task) => task.0,
                }
            }
        }
    };
}

tasks! {
    /// Travel through water.
    Swim("swim"),
    /// Travel over land.
    Walk("walk"),
    /// Leave the ground.
    Jump("jump"),
    /// Swim to a light, wherever it is.
    FollowSwim("follow-swim"),
    /// Walk to a light, wherever it is.
    FollowWalk("follow-walk"),
    /// End nearer to a cube than a rival does.
    Compete("compete"),
    /// For swarms: circle their own centre.
    Vortex("vortex"),
    /// Travel over land with only the tips on the ground.
    WalkUpright("walk-upright"),
    /// For a model that is trained: the Gymnasium task that `genome.env` names.
    Gymnasium("gymnasium"),
    /// No score: live in a pond, and leave children. A creature alone is tried as in `follow-swim`.
    Pond("pond"),
}

/// A task that [`Task::register`] made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CustomTask(&'static str);

impl CustomTask {
    fn all() -> MutexGuard<'static, Vec<Self>> {
        static NAMES: Mutex<Vec<CustomTask>> = Mutex::new(Vec::new());
        NAMES.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets files name it from now on.
    pub(crate) fn declare(name: &'static str) -> Self {
        Self::all().push(Self(name));
        Self(name)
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
