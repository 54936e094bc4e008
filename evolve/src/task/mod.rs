//! What is asked of a creature. A new task is a file with a [`TaskDefinition`], a line in
//! [`Task::definition`], and its name in settings/task.rs.

mod compete;
mod confirmation;
mod definition;
mod figure;
mod follow;
mod gymnasium;
mod jump;
mod plan;
mod pond;
mod registry;
mod travel;
mod upright;
mod vortex;

use sphyl_physics::World;

use crate::settings::{FitnessSettings, Task};
use crate::trial::{Measures, Progress, Record, Status};
pub use confirmation::Confirmation;
pub use definition::TaskDefinition;
pub use figure::Figure;

impl Task {
    pub(crate) fn definition(self) -> &'static dyn TaskDefinition {
        match self {
            Self::Swim => &travel::SWIM,
            Self::Walk => &travel::WALK,
            Self::WalkUpright => &upright::Upright,
            Self::Jump => &jump::Jump,
            Self::FollowSwim => &follow::SWIM,
            Self::FollowWalk => &follow::WALK,
            Self::Compete => &compete::Compete,
            Self::Vortex => &vortex::Vortex,
            Self::Gymnasium => &gymnasium::Gymnasium,
            Self::Pond => &pond::Pond,
            Self::Custom(_) => registry::definition_of(self.name()),
        }
    }

    /// Where its trials take place.
    pub fn world(self) -> World {
        self.definition().world()
    }

    /// Whether a score depends on the rivals that it was won against, so that scores of different
    /// generations cannot be compared.
    pub fn is_relative(self) -> bool {
        self.definition().is_relative()
    }

    /// What its early stops and its audit look at.
    pub fn progress(self) -> Progress {
        self.definition().progress()
    }

    /// The formula's value for one trial: never negative, and 0 unless the simulation held.
    pub fn fitness(self, record: &Record, settings: &FitnessSettings) -> f64 {
        let score = self.definition().fitness(&record.measures, settings);
        let fitness = settings.formula.value(score, &record.measures);
        if record.status == Status::Ok && fitness.is_finite() && fitness > 0.0 {
            fitness
        } else {
            0.0
        }
    }

    /// What a creature with these measures did, such as "jumps 0.92 m".
    pub fn feat(self, measures: &Measures) -> String {
        self.definition().feat(measures)
    }

    /// The numbers to show of a creature with these measures, the most telling first.
    pub fn figures(self, measures: &Measures) -> Vec<Figure> {
        self.definition().figures(measures)
    }
}
