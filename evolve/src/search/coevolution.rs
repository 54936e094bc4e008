//! Scoring where fitness is relative. A score then holds only against the rivals that it was won
//! against, so survivors and children are all scored anew, and the champion is the latest best.

use std::ops::Range;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use sphyl_genome::{Phenotype, Rng, stream};

use super::offspring::{Offspring, Outcome, reproduce, score_of};
use super::{BySpecies, Recipe, settings_of_each};
use crate::encoding::Genome;
use crate::evaluate::pairing::{self, Matchup, opposite};
use crate::evaluate::{BoutRecords, Bouts, Candidate, evaluate_from_the_top};
use crate::population::{Individual, Score, Thresholds, Totals, Victory};
use crate::settings::Pairing;

/// The purpose of the random streams from which rivals are drawn.
const PAIRING: u64 = 0xB0_07;
/// The most champions of a species that are remembered. Beyond it, every other one is forgotten.
const REMEMBERED: usize = 128;

/// Each species' champions, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Champions(Vec<Vec<Arc<Genome>>>);

impl Champions {
    fn add(&mut self, species: usize, genome: &Arc<Genome>) {
        self.0.resize(self.0.len().max(species + 1), Vec::new());
        let line = &mut self.0[species];
        line.retain(|old| old != genome);
        if line.len() == REMEMBERED {
            *line = line.iter().step_by(2).cloned().collect();
        }
        line.push(genome.clone());
    }

    /// A species' last champion, and up to `earlier` others.
    fn draw(&self, species: usize, earlier: u32, rng: &mut Rng) -> Vec<Arc<Genome>> {
        let Some((last, others)) = self.0.get(species).and_then(|line| line.split_last()) else {
            return Vec::new();
        };
        std::iter::once(last).chain(others.sample(rng, earlier as usize)).cloned().collect()
    }
}

/// All who are in the arena: those to be scored, species by species, and then past champions.
#[derive(Default)]
struct Competitors {
    genomes: Vec<Arc<Genome>>,
    phenotypes: Vec<Arc<Phenotype>>,
}

impl Competitors {
    fn enter(&mut self, genome: Arc<Genome>, phenotype: Phenotype) -> usize {
        self.genomes.push(genome);
        self.phenotypes.push(Arc::new(phenotype));
        self.genomes.len() - 1
    }
}

/// One member of a species, and its place among the competitors if it can be tried.
struct Entrant {
    individual: Individual,
    place: Option<usize>,
}

impl Offspring<'_> {
    /// Makes the children and scores them together with the survivors. `by_species` are each species'
    /// part of the recipes. `None` if the work was stopped.
    pub(crate) fn coevolve(
        &self,
        (recipes, by_species): (&[Recipe], &[Range<usize>]),
        first_id: u64,
        survivors: BySpecies,
        champions: &mut Champions,
        totals: &mut Totals,
    ) -> Option<Outcome> {
        let mut competitors = Competitors::default();
        let mut species: Vec<Vec<Entrant>> = Vec::new();
        for (survivors, range) in survivors.iter().zip(by_species) {
            let first_id = first_id + range.start as u64;
            species.push(self.enter(
                survivors,
                &recipes[range.clone()],
                first_id,
                &mut competitors,
                totals,
            )?);
        }
        let places = |all: &Vec<Entrant>| all.iter().filter_map(|one| one.place).collect();
        let sides: Vec<Vec<usize>> = species.iter().map(places).collect();
        let results = self.hold_bouts(&sides, champions, &mut competitors)?;

        let mut outcome = Outcome { rescored: Some(Vec::new()), ..Outcome::default() };
        for (number, mut entrants) in species.into_iter().enumerate() {
            self.score_species(number, &mut entrants, &results, &competitors, totals)?;
            let fitness = |one: &Entrant| one.individual.score.fitness;
            let best =
                entrants.iter().reduce(|a, b| if fitness(b) > fitness(a) { b } else { a })?;
            if best.place.is_some() {
                champions.add(number, &best.individual.genome);
            }
            if outcome.champion.as_ref().is_none_or(|other| fitness(best) > other.score.fitness) {
                let met = best.place.iter().flat_map(|&place| &results[place].rivals);
                let rivals = met.map(|&rival| competitors.genomes[rival].clone()).collect();
                let title = Some(Victory { generation: self.generation, rivals });
                outcome.champion = Some(Arc::new(Individual { title, ..best.individual.clone() }));
            }
            let mut all: Vec<_> =
                entrants.into_iter().map(|one| Arc::new(one.individual)).collect();
            outcome.born.push(all.split_off(survivors[number].len()));
            outcome.rescored.get_or_insert_default().push(all);
        }
        Some(outcome)
    }

    /// One species: its survivors, then its children.
    fn enter(
        &self,
        survivors: &[Arc<Individual>],
        recipes: &[Recipe],
        first_id: u64,
        competitors: &mut Competitors,
        totals: &mut Totals,
    ) -> Option<Vec<Entrant>> {
        let survivors = self.each(survivors, |_, one| {
            let individual = Individual { score: Score::default(), ..Individual::clone(one) };
            (individual, self.grow_driven(&one.genome))
        })?;
        let children = self.each(recipes, |index, recipe| {
            let (seed, id) = (self.config.seed, first_id + index as u64);
            let mut child = reproduce(self.encoding, seed, self.generation, recipe, id);
            let grown = self.grow_driven(&child.genome);
            // A twin's score is of no use, but a search may want to know what is new in a body.
            grown.iter().for_each(|it| _ = self.find_twin(&mut child, it, recipe));
            (child, grown)
        })?;
        let enter = |(individual, grown): (Individual, Result<Phenotype, &str>)| {
            if let Err(reason) = grown
                && individual.generation == self.generation
            {
                totals.reject(reason);
            }
            let place = grown.ok().map(|it| competitors.enter(individual.genome.clone(), it));
            Entrant { individual, place }
        };
        Some(survivors.into_iter().chain(children).map(enter).collect())
    }

    /// The bouts of all the competitors, whom past champions join if they are needed.
    fn hold_bouts(
        &self,
        sides: &[Vec<usize>],
        champions: &Champions,
        competitors: &mut Competitors,
    ) -> Option<Vec<BoutRecords>> {
        let rng = &mut stream(self.config.seed, &[PAIRING, self.generation.into()]);
        let pairing = self.config.compete.pairing;
        let matchups = match pairing {
            Pairing::All => pairing::all(sides),
            Pairing::Random => pairing::random(sides, rng),
            Pairing::Knockout => Vec::new(),
            Pairing::Best => self.against_the_best(sides, champions, competitors, rng),
        };
        let Competitors { phenotypes, genomes } = competitors;
        let mut bouts = Bouts::new(phenotypes, genomes, self.config, self.execution);
        bouts.play(&matchups)?;
        if pairing == Pairing::Knockout {
            bouts.knock_out(sides.concat(), rng)?;
        }
        let unmet = sides.iter().flatten().filter(|&&one| bouts.results[one].records.is_empty());
        bouts.play(&unmet.map(|&one| Matchup::one_sided(one, None)).collect::<Vec<_>>())?;
        Some(bouts.results)
    }

    /// Before there is a champion, one creature drawn at random stands in for it.
    fn against_the_best(
        &self,
        sides: &[Vec<usize>],
        champions: &Champions,
        competitors: &mut Competitors,
        rng: &mut Rng,
    ) -> Vec<Matchup> {
        let mut matchups = Vec::new();
        for (species, side) in sides.iter().enumerate() {
            let other = opposite(species, sides.len());
            let mut rivals = Vec::new();
            for genome in champions.draw(other, self.config.compete.past_champions, rng) {
                rivals
                    .extend(self.grow_driven(&genome).ok().map(|it| competitors.enter(genome, it)));
            }
            if rivals.is_empty() {
                rivals.extend(pairing::any(&sides[other], rng));
            }
            for rival in rivals {
                matchups.extend(side.iter().map(|&one| Matchup::one_sided(one, Some(rival))));
            }
        }
        matchups
    }

    /// From their bouts, and from confirming bouts for the best of them.
    fn score_species(
        &self,
        species: usize,
        entrants: &mut [Entrant],
        results: &[BoutRecords],
        competitors: &Competitors,
        totals: &mut Totals,
    ) -> Option<()> {
        let config = &settings_of_each(self.config)[species];
        let places: Vec<usize> = entrants.iter().filter_map(|one| one.place).collect();
        let Competitors { phenotypes, genomes } = competitors;
        let rivals_of = |&place: &usize| -> (Vec<_>, Vec<_>) {
            let rivals = results[place].rivals.iter();
            rivals.map(|&rival| (phenotypes[rival].clone(), genomes[rival].clone())).unzip()
        };
        let rivals: Vec<_> = places.iter().map(rivals_of).collect();
        let (mut candidates, mut evaluations) = (Vec::new(), Vec::new());
        for (&place, (rivals, their_genomes)) in places.iter().zip(&rivals) {
            let candidate = Candidate::new(&phenotypes[place], config, Some(Thresholds::default()))
                .against(rivals)
                .grown_from(&genomes[place], their_genomes)
                .measuring_only_what_is_read();
            evaluations.push(candidate.evaluation_of(&results[place].records));
            candidates.push(candidate);
        }
        let evaluations = evaluate_from_the_top(
            &mut candidates,
            Some(evaluations),
            &Default::default(),
            config,
            self.execution,
        )?;

        let tried = entrants.iter_mut().filter(|one| one.place.is_some());
        for (one, (candidate, evaluation)) in tried.zip(candidates.iter().zip(&evaluations)) {
            one.individual.score = score_of(candidate, evaluation);
            match one.individual.generation == self.generation {
                true => totals.count(evaluation),
                false => totals.count_work(evaluation),
            }
        }
        Some(())
    }
}
