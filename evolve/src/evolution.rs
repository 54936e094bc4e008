//! The loop of generations, in memory.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::stream;

use crate::contest::Champions;
use crate::encoding::AnyEncoding;
use crate::lineage::Lineage;
use crate::nursery::{Nursery, Outcome};
use crate::search::Species;
use crate::{Archive, Config, Control, Creature, Error, Individual, StatsRow, Totals};

/// The purpose of the random streams from which parents are chosen.
const SELECTION: u64 = 1;

/// All that changes from one generation to the next. Cheap to clone: individuals are shared.
/// There is no random state, as every stream is derived from the seed and its purpose.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) generations: u32,
    births: u64,
    species: Species,
    /// Whom later generations meet, where fitness is relative.
    past_champions: Champions,
    pub(crate) champion: Option<Arc<Individual>>,
    lineage: Lineage,
    totals: Totals,
}

impl Progress {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            generations: 0,
            births: 0,
            species: Species::new(config),
            past_champions: Champions::default(),
            champion: None,
            lineage: Lineage::default(),
            totals: Totals::default(),
        }
    }

    /// Whether a run under `config` could have come to these counts and this search.
    pub(crate) fn fits(&self, config: &Config) -> bool {
        let mut counts = self.totals.counts().chain([self.births]);
        counts.all(|count| i64::try_from(count).is_ok())
            && self.generations <= config.generations
            && self.species.fits(config)
    }

    pub(crate) fn search(&self) -> &Species {
        &self.species
    }
}

/// A population under selection.
#[derive(Clone, Debug)]
pub struct Evolution {
    config: Config,
    encoding: AnyEncoding,
    progress: Progress,
}

impl Evolution {
    /// Before the first generation. Fails as [`Config::check`] does.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.founders.check_are_read()?;
        let progress = Progress::new(&config);
        Self::continuing(config, progress)
    }

    pub(crate) fn continuing(config: Config, progress: Progress) -> Result<Self, Error> {
        Ok(Self { encoding: AnyEncoding::new(&config)?, config, progress })
    }

    /// Adds one generation. If `control` stops it, nothing has changed and the result is `None`.
    pub fn advance(&mut self, control: &Control) -> Option<StatsRow> {
        self.advance_logging(control, &mut Vec::new())
    }

    /// Also appends the generation's entries to the log of ancestry.
    pub(crate) fn advance_logging(
        &mut self,
        control: &Control,
        log: &mut Vec<u8>,
    ) -> Option<StatsRow> {
        let Self { config, encoding, progress } = self;
        let (generation, species) = (progress.generations, &mut progress.species);
        let (mut recipes, broods) =
            species.ask(config, &mut stream(config.seed, &[SELECTION, generation.into()]));
        if generation == 0 {
            broods.iter().for_each(|it| config.founders.settle(&mut recipes[it.clone()], config));
        }
        let nursery = Nursery { config, encoding, control, generation };
        let mut totals = progress.totals.clone();
        let (first_id, mut past) = (progress.births, progress.past_champions.clone());
        let Outcome { born, rescored, champion } = if config.task.is_relative() {
            let survivors = species.survivors(config);
            nursery.raise_rivals(
                (&recipes, &broods),
                first_id,
                survivors,
                &mut past,
                &mut totals,
            )?
        } else {
            Outcome::of(nursery.raise(&recipes, first_id, &mut totals)?, progress.champion.as_ref())
        };

        for parent in recipes.iter().filter_map(|recipe| recipe.parents.both()[0]) {
            progress.lineage.add_parent(parent);
        }
        if let Some(champion) = champion {
            progress.lineage.crown(&champion, log);
            progress.champion = Some(champion);
        }
        progress.births += born.iter().map(|brood| brood.len() as u64).sum::<u64>();
        species.tell(config, rescored, born);
        progress.lineage.prune(&species.population(), generation, log);
        (progress.totals, progress.past_champions) = (totals, past);
        progress.generations += 1;
        self.stats()
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How many generations are complete.
    pub fn generations(&self) -> u32 {
        self.progress.generations
    }

    /// Whether the config's number of generations, or of evaluations, has been reached.
    pub fn is_finished(&self) -> bool {
        self.config.is_reached(self.generations(), self.progress.totals.evaluations)
    }

    /// The living.
    pub fn population(&self) -> Vec<Arc<Individual>> {
        self.progress.species.population()
    }

    /// The map of elites, if the search keeps one.
    pub fn archive(&self) -> Option<Archive> {
        self.progress.species.archive(&self.config)
    }

    /// The fittest so far, or of the last generation if fitness is relative; of equals, the first.
    pub fn champion(&self) -> Option<Creature> {
        self.progress.champion.as_ref().map(|champion| Creature::of(champion, &self.config))
    }

    /// How things stood after the last generation.
    pub fn stats(&self) -> Option<StatsRow> {
        let Progress { generations, champion, totals, .. } = &self.progress;
        Some(StatsRow::new(
            generations.checked_sub(1)?,
            champion.as_ref()?,
            &self.population(),
            totals,
        ))
    }

    pub(crate) fn progress(&self) -> &Progress {
        &self.progress
    }
}
