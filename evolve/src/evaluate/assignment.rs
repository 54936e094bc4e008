//! One trial of one creature, in terms from which any process can make the same trial.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Phenotype;

use crate::encoding::Genome;
use crate::settings::Config;
use crate::trial::{Measuring, Stage, Trial, TrialPlan};

/// Which of the trials that the settings describe.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Purpose {
    /// One of the task's.
    Task { index: usize, early_stop: Option<f64> },
    /// The same for an optimiser, which may want it shorter.
    Training { index: usize },
    /// One of the task's confirmations.
    Confirmation { index: usize },
}

#[derive(Clone, Copy)]
pub(crate) struct Assignment<'a> {
    pub(super) config: &'a Config,
    pub(super) phenotype: &'a Phenotype,
    pub(super) rival: Option<&'a Arc<Phenotype>>,
    /// What those two grew from. Without them, the trial cannot be delegated.
    pub(super) genomes: [Option<&'a Genome>; 2],
    pub(super) purpose: Purpose,
    pub(super) measuring: Measuring,
}

impl<'a> Assignment<'a> {
    pub(super) fn plan(&self) -> TrialPlan {
        let config = self.config;
        let plan = match self.purpose {
            Purpose::Task { index, early_stop } => config.plan_of_trial(index, early_stop),
            Purpose::Training { index } => {
                let (plan, most) =
                    (config.plan_of_trial(index, None), config.search.optimiser.duration);
                let duration = if most > 0.0 { plan.duration.min(most) } else { plan.duration };
                TrialPlan { duration, ..plan }
            }
            Purpose::Confirmation { index } => {
                config.task.definition().confirmations(config).swap_remove(index).plan
            }
        };
        TrialPlan { measuring: self.measuring, ..plan.against(self.phenotype, self.rival) }
    }

    pub(super) fn trial(&self) -> Trial<'a> {
        Trial::new(self.phenotype, self.plan())
    }

    pub(super) fn stage(&self) -> Stage {
        if matches!(self.purpose, Purpose::Confirmation { .. }) {
            Stage::Late
        } else {
            Stage::Early
        }
    }

    /// The creature's trial with no rival.
    pub(super) fn unopposed(self) -> Self {
        Self { rival: None, genomes: [self.genomes[0], None], ..self }
    }

    /// The same for its rival, if they meet in an arena.
    pub(super) fn rival_unopposed(self) -> Option<Self> {
        let phenotype = self.rival.filter(|_| self.plan().arena.is_some())?;
        Some(Self { phenotype, rival: None, genomes: [self.genomes[1], None], ..self })
    }
}
