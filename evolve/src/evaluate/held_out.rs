//! Scores under conditions that no run has seen.

use super::{Candidate, Evaluation, evaluate};
use crate::error::Error;
use crate::experiment::Override;
use crate::population::Creature;
use crate::settings::{Niching, Task};
use crate::trial::{Execution, Measuring, Trial, TrialPlan, run_trials};

/// Training draws its starts from the numbers below this.
pub(crate) const FIRST_UNSEEN: usize = 1 << 40;
const EPISODES: usize = 64;

impl Creature {
    /// For a Gymnasium task: the mean return of 64 episodes, from starts that training never saw.
    /// One that blows up earns nothing. `None` for any other task, or if the work was stopped.
    pub fn mean_return(&self, execution: &Execution) -> Option<f64> {
        let phenotype = (self.settings.task == Task::Gymnasium).then(|| self.grow())?.ok()?;
        let trial = |episode| {
            let plan = self.settings.plan_of_trial(FIRST_UNSEEN + episode, None);
            Trial::new(&phenotype, TrialPlan { measuring: Measuring::only(&[]), ..plan })
        };
        let records = run_trials((0..EPISODES).map(trial).collect(), execution)?;
        Some(records.iter().map(|record| record.measures.reward).sum::<f64>() / EPISODES as f64)
    }

    /// Its whole trials under other settings, with no confirmation.
    pub(crate) fn tested(mut self, overrides: &[Override]) -> Result<Evaluation, Error> {
        // Niches have no part in a score, and some tasks refuse them.
        self.settings.search.niches = Niching::None;
        self.settings = self.settings.with(overrides)?;
        if self.settings.task == Task::Gymnasium {
            // Most are then not among those that chose the champion.
            self.settings.trial.starts = self.settings.trial.starts.max(EPISODES as u32);
        }
        let phenotype = self.grow().map_err(|why| {
            Error::at("--test", format!("a champion grows no body under it: {why}"))
        })?;
        let score = |phenotype| {
            let rivals = self.rivals();
            let candidate = Candidate::new(&phenotype, &self.settings, None).against(&rivals);
            evaluate(&[candidate], &Execution::default())?.pop()
        };
        Ok(score(phenotype).unwrap_or_else(Evaluation::inviable))
    }
}
