//! The loop of generations, in memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::stream;
use sphyl_physics::PHYSICS_VERSION;

use crate::encoding::AnyEncoding;
use crate::error::Error;
use crate::population::{
    Archive, Creature, Individual, Lineage, LineageEntry, StatsRow, Totals, Victory,
};
use crate::search::{Champions, Offspring, Outcome, Species, fittest, place_founders};
use crate::settings::Config;
use crate::trial::{Execution, Kind};

/// The purpose of the random streams from which parents are chosen.
const SELECTION: u64 = 1;

/// All that changes from one generation to the next. Cheap to clone: individuals are shared.
/// There is no random state, as every stream is derived from the seed and its purpose.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EvolutionState {
    /// Of the physics that gave the scores. A checkpoint has it in its header.
    #[serde(skip)]
    pub(crate) physics_version: u32,
    pub(crate) generations: u32,
    births: u64,
    pub(crate) species: Species,
    /// Whom later generations meet, where fitness is relative.
    past_champions: Champions,
    pub(crate) champion: Option<Arc<Individual>>,
    lineage: Lineage,
    totals: Totals,
}

impl EvolutionState {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            physics_version: PHYSICS_VERSION,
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

    /// The fittest of each kind, fittest first, if the search keeps niches.
    pub(crate) fn gallery(&self, config: &Config) -> Vec<(Kind, Creature)> {
        let mut living = self.species.population();
        living.sort_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness));
        let mut seen = BTreeSet::new();
        let first_of_kind = |one: &Arc<Individual>| {
            let kind = one.score.kind.filter(|&kind| seen.insert(kind))?;
            let mut creature = Creature::of(one, config);
            creature.name = Some(kind.to_string());
            Some((kind, creature))
        };
        living.iter().filter_map(first_of_kind).collect()
    }

    /// Scores the living and the champion again, under this version of the physics. The best of
    /// them takes the lead. `None` if the work was stopped.
    fn rescored(&self, offspring: &Offspring<'_>) -> Option<Self> {
        let mut state = Self { physics_version: PHYSICS_VERSION, ..self.clone() };
        // Where fitness is relative, every generation does so.
        if offspring.config.task.is_relative() {
            return Some(state);
        }
        let mut all = self.species.population();
        let living = all.len();
        all.extend(
            self.champion.clone().filter(|champion| all.iter().all(|one| one.id != champion.id)),
        );
        let mut all = offspring.rescore(&all, &mut state.totals)?;
        state.champion = fittest(&all).map(|best| {
            let title = Some(Victory { generation: self.generations, rivals: Vec::new() });
            Arc::new(Individual { title, ..Individual::clone(best) })
        });
        all.truncate(living);
        state.species.rerank(offspring.config, all);
        Some(state)
    }

    /// Adds one generation. If the work is stopped, nothing has changed.
    fn advance(&mut self, offspring: &Offspring<'_>, log: &mut Vec<LineageEntry>) -> Option<()> {
        let (config, generation) = (offspring.config, self.generations);
        let rng = &mut stream(config.seed, &[SELECTION, generation.into()]);
        let (mut recipes, by_species) = self.species.ask(config, rng);
        if generation == 0 {
            by_species.iter().for_each(|range| place_founders(&mut recipes[range.clone()], config));
        }
        let (mut totals, mut past) = (self.totals.clone(), self.past_champions.clone());
        let Outcome { born, rescored, champion } = if config.task.is_relative() {
            let (recipes, survivors) =
                ((&recipes[..], &by_species[..]), self.species.survivors(config));
            offspring.coevolve(recipes, self.births, survivors, &mut past, &mut totals)?
        } else if config.search.method.is_optimiser() {
            let to_beat = self.champion.as_ref().map_or(0.0, |champion| champion.score.fitness);
            let trained = self.species.trained(offspring, to_beat, &mut totals)?;
            self.species.population().iter().for_each(|parent| self.lineage.add_parent(parent));
            self.species = trained;
            Outcome::of(self.species.population(), self.champion.as_ref())
        } else {
            let niches = self.species.niche_thresholds(config);
            Outcome::of(
                offspring.produce(&recipes, &niches, self.births, &mut totals)?,
                self.champion.as_ref(),
            )
        };

        for parent in recipes.iter().filter_map(|recipe| recipe.parents.both()[0]) {
            self.lineage.add_parent(parent);
        }
        self.champion = champion.or(self.champion.take());
        if let Some(champion) =
            self.champion.as_ref().filter(|it| it.champion_since() == generation)
        {
            self.lineage.add_champion(champion, log);
        }
        self.births += born.iter().map(|children| children.len() as u64).sum::<u64>();
        self.species.tell(config, rescored, born);
        self.lineage.prune(&self.species.population(), generation, log);
        (self.totals, self.past_champions) = (totals, past);
        self.generations += 1;
        Some(())
    }
}

/// A population under selection.
#[derive(Clone, Debug)]
pub struct Evolution {
    config: Config,
    encoding: AnyEncoding,
    state: EvolutionState,
}

impl Evolution {
    /// Before the first generation. Fails as [`Config::check`] does.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.check_has_generations()?;
        config.founders.check_are_read()?;
        let state = EvolutionState::new(&config);
        Self::continuing(config, state)
    }

    pub(crate) fn continuing(config: Config, state: EvolutionState) -> Result<Self, Error> {
        Ok(Self { encoding: AnyEncoding::new(&config)?, config, state })
    }

    /// Adds one generation. If `execution` stops it, nothing has changed and the result is `None`.
    pub fn advance(&mut self, execution: &Execution) -> Option<StatsRow> {
        self.advance_logging(execution, &mut Vec::new())
    }

    /// Also appends the generation's entries to the log of ancestry.
    pub(crate) fn advance_logging(
        &mut self,
        execution: &Execution,
        log: &mut Vec<LineageEntry>,
    ) -> Option<StatsRow> {
        let Self { config, encoding, state } = self;
        let offspring = Offspring { config, encoding, execution, generation: state.generations };
        if state.physics_version == PHYSICS_VERSION {
            state.advance(&offspring, log)?;
        } else {
            let mut rescored = state.rescored(&offspring)?;
            rescored.advance(&offspring, log)?;
            *state = rescored;
        }
        self.stats()
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How many generations are complete.
    pub fn generations(&self) -> u32 {
        self.state.generations
    }

    /// Whether the config's number of generations, or of evaluations, has been reached.
    pub fn is_finished(&self) -> bool {
        self.config.is_reached(self.generations(), self.state.totals.evaluations)
    }

    /// The living.
    pub fn population(&self) -> Vec<Arc<Individual>> {
        self.state.species.population()
    }

    /// The map of elites, if the search keeps one.
    pub fn archive(&self) -> Option<Archive> {
        self.state.species.archive(&self.config)
    }

    /// The fittest of each kind, fittest first. It is empty unless the search keeps niches.
    pub fn gallery(&self) -> Vec<(Kind, Creature)> {
        self.state.gallery(&self.config)
    }

    /// The fittest so far, or of the last generation if fitness is relative; of equals, the first.
    pub fn champion(&self) -> Option<Creature> {
        self.state.champion.as_ref().map(|champion| Creature::of(champion, &self.config))
    }

    /// How things stood after the last generation.
    pub fn stats(&self) -> Option<StatsRow> {
        let EvolutionState { generations, champion, totals, .. } = &self.state;
        Some(StatsRow::new(
            generations.checked_sub(1)?,
            champion.as_ref()?,
            &self.population(),
            totals,
        ))
    }

    pub(crate) fn state(&self) -> &EvolutionState {
        &self.state
    }
}
