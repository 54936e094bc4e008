//! The seam behind which every task stands.

use sphyl_physics::World;

use super::{Confirmation, Figure};
use crate::settings::{Config, FitnessSettings};
use crate::trial::{Measures, Progress, TrialPlan};

/// A task sets up a world, and turns what was measured there into a score.
/// [`Task::register`](crate::Task::register) gives it a name that a [`Config`] can hold.
///
/// The early stops end the trials of creatures that go nowhere. A task that is not about going
/// somewhere should turn `trial.early_stops` off in [`TaskDefinition::set_defaults`].
pub trait TaskDefinition: Sync {
    /// Where its trials take place, before the settings of `[world]` are applied.
    fn world(&self) -> World;

    /// The score of one trial, which formulas know as `score`. Anything under 0 counts as 0.
    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64;

    /// Which of the costlier measures [`TaskDefinition::fitness`] reads. Evolution takes no others.
    fn measures(&self) -> &'static [&'static str] {
        Measures::NAMES
    }

    /// What a champion did, as the rest of a sentence that begins with "it".
    fn feat(&self, measures: &Measures) -> String {
        let Measures { distance, duration, speed, body_length, .. } = measures;
        let pace = speed / body_length;
        format!("travels {distance:.2} m in {duration:.1} s, or {pace:.2} body lengths a second")
    }

    /// The numbers to show of a creature, the most telling first. A caption shows only that one.
    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        Figure::of_travel(measures)
    }

    /// Why it cannot be set under these settings, if it cannot. [`Config::check`] calls this.
    fn objection(&self, _config: &Config) -> Option<String> {
        None
    }

    /// What the early stops and the audit look at.
    fn progress(&self) -> Progress {
        Progress::Distance
    }

    /// Whether a score depends on the rivals that it was won against.
    fn is_relative(&self) -> bool {
        false
    }

    /// Whether [`TaskDefinition::fitness`] reads no measure but `cube_distance` and
    /// `rival_distance`. If so, one simulation of a bout scores both sides.
    fn scores_only_cube_distances(&self) -> bool {
        false
    }

    /// Changes what a preset gives, before the user's file and flags are laid over it. It is called
    /// when settings are read, as by [`Config::from_toml`], and not when `Config::task` is assigned.
    fn set_defaults(&self, _config: &mut Config) {}

    /// How many lights brains must be able to see.
    fn lights(&self) -> usize {
        0
    }

    /// How many trials a creature gets, before any confirmation.
    fn trials(&self, _config: &Config) -> usize {
        1
    }

    /// Makes trial number `index` out of the plan that the settings give. [`Config::trial_plan`]
    /// calls this. The step must stay over 0.
    fn stage(&self, _config: &Config, _index: usize, _plan: &mut TrialPlan) {}

    /// One score out of those of the trials. Equal scores must give that score.
    fn combine(&self, scores: &[f64]) -> f64 {
        scores.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// A creature gets its next trial only if those so far combine to this share of
    /// [`Thresholds::fitness`](crate::Thresholds::fitness). Those that it misses score 0.
    fn racing_share(&self, _config: &Config) -> f64 {
        0.0
    }

    /// The further trials of a creature that would join the best.
    fn confirmations(&self, config: &Config) -> Vec<Confirmation> {
        [Confirmation::finer(config), Confirmation::longer(config)].into_iter().flatten().collect()
    }
}
