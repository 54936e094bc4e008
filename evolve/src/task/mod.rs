//! What creatures are selected for. A new task is a file with [`Rules`], and a name in [`Task`].

mod travel;

use serde::{Deserialize, Serialize};
use sphyl_physics::World;

use crate::{FitnessSettings, Measures, Record, Status};

/// A task sets up a world, and turns what was measured there into a score.
trait Rules {
    fn world(&self) -> World;
    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64;
}

/// What creatures are selected for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Task {
    /// Travel through water.
    Swim,
    /// Travel over level ground.
    Walk,
}

impl Task {
    fn rules(self) -> &'static dyn Rules {
        match self {
            Self::Swim => &travel::SWIM,
            Self::Walk => &travel::WALK,
        }
    }

    /// Where its trials take place.
    pub fn world(self) -> World {
        self.rules().world()
    }

    /// The score of one trial: never negative, and 0 unless the simulation held.
    pub fn fitness(self, record: &Record, settings: &FitnessSettings) -> f64 {
        let fitness = self.rules().fitness(&record.measures, settings);
        if record.status == Status::Ok && fitness.is_finite() { fitness.max(0.0) } else { 0.0 }
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
