//! What creatures are selected for. A new task is a file with [`Rules`], and a name in [`Task`].

mod compete;
mod follow;
mod jump;
mod reach;
mod travel;
mod vortex;

use serde::{Deserialize, Serialize};
use sphyl_physics::World;

use crate::judge::Confirmation;
use crate::{Config, FitnessSettings, Measures, Progress, Record, Status, TrialPlan};
pub use follow::FollowSettings;
pub use reach::{ReachTest, Try};

/// A task sets up a world, and turns what was measured there into a score.
pub(crate) trait Rules {
    fn world(&self) -> World;
    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64;

    /// What the early stops and the audit look at.
    fn progress(&self) -> Progress {
        Progress::Distance
    }

    /// Whether a score depends on the rivals that it was won against.
    fn is_relative(&self) -> bool {
        false
    }

    /// Changes what a preset gives, before the user's file and flags are laid over it.
    fn set_defaults(&self, _config: &mut Config) {}

    /// How many lights brains must be able to see.
    fn lights(&self) -> usize {
        0
    }

    /// How many trials a creature gets, before any confirmation.
    fn trials(&self, _config: &Config) -> usize {
        1
    }

    /// Makes trial number `index` out of the plan that the settings give.
    fn stage(&self, _config: &Config, _index: usize, _plan: &mut TrialPlan) {}

    /// One score out of those of the trials. Equal scores must give that score.
    fn combine(&self, scores: &[f64]) -> f64 {
        scores.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// A creature gets its next trial only if those so far combine to this share of
    /// [`Bars::fitness`](crate::Bars::fitness). Those that it misses score 0.
    fn racing_share(&self, _config: &Config) -> f64 {
        0.0
    }

    /// The further trials of a creature that would join the best.
    fn confirmations(&self, config: &Config) -> Vec<Confirmation> {
        [Confirmation::finer(config), Confirmation::longer(config)].into_iter().flatten().collect()
    }
}

/// What creatures are selected for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Task {
    /// Travel through water.
    Swim,
    /// Travel over land.
    Walk,
    /// Leave the ground.
    Jump,
    /// Swim to a light, wherever it is.
    FollowSwim,
    /// Walk to a light, wherever it is.
    FollowWalk,
    /// End nearer to a cube than a rival does.
    Compete,
    /// For swarms: circle their own centre.
    Vortex,
}

impl Task {
    pub(crate) fn rules(self) -> &'static dyn Rules {
        match self {
            Self::Swim => &travel::SWIM,
            Self::Walk => &travel::WALK,
            Self::Jump => &jump::Jump,
            Self::FollowSwim => &follow::SWIM,
            Self::FollowWalk => &follow::WALK,
            Self::Compete => &compete::Compete,
            Self::Vortex => &vortex::Vortex,
        }
    }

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
}

impl std::fmt::Display for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
