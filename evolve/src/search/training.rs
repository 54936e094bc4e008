//! Training: an optimiser improves the weights of one body's controller.
//!
//! Its own trials have ever new starts. A generation is some updates, and then one individual: the
//! optimiser's mean, scored as any creature is.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::policy::{Moments, Policy, Weights};
use sphyl_genome::{Encoding, Phenotype, Rng, stream};

use super::offspring::score_of;
use super::optimiser::{Ars, Optimiser};
use super::{Offspring, Recipe, Search};
use crate::encoding::Genome;
use crate::evaluate::{Candidate, FIRST_UNSEEN, NicheThresholds, Purpose};
use crate::evaluate::{evaluate_from_the_top, run_assignments, run_policies};
use crate::population::{Individual, Operator, Origin, Parent, Score, Thresholds, Totals};
use crate::settings::{Config, Task};
use crate::trial::{Record, Status};

/// The purpose of its random streams.
const TRAINING: u64 = 3;
/// An observation that varies by less than this is constant, and is not read...
const CONSTANT: f64 = 1e-5;
/// ...and no deviation counts as less than this, or one that is mostly still would jolt the body.
const LEAST_DEVIATION: f64 = 0.02;
/// The weights of an earlier run count as if so many observations were behind their scaling.
const INHERITED_COUNT: f64 = 1e6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Training<O> {
    /// `None` before the first generation.
    optimiser: Option<O>,
    /// Of all that its trials have observed.
    moments: Moments,
    latest: Option<Arc<Individual>>,
}

impl<O> Default for Training<O> {
    fn default() -> Self {
        Self { optimiser: None, moments: Moments::default(), latest: None }
    }
}

impl<O: Optimiser> Search for Training<O> {
    fn ask(&self, _: &Config, _: &mut Rng) -> Vec<Recipe> {
        Vec::new()
    }

    fn tell(&mut self, _: &Config, _: Vec<Arc<Individual>>) {}

    fn population(&self) -> Vec<Arc<Individual>> {
        self.latest.iter().cloned().collect()
    }

    fn fits(&self, _: &Config) -> bool {
        let sizes = self
            .latest
            .as_ref()
            .and_then(|it| weights_of(&it.genome))
            .map(|it| (it.parameters.len(), it.mean.len()));
        let optimiser = self.optimiser.as_ref().filter(|it| it.is_whole());
        optimiser.map(|it| (it.mean().len(), self.moments.sums.len())) == sizes
    }

    fn rerank(&mut self, _: &Config, mut population: Vec<Arc<Individual>>) {
        self.latest = population.pop();
    }

    fn train(
        &mut self,
        offspring: &Offspring<'_>,
        to_beat: f64,
        totals: &mut Totals,
    ) -> Option<()> {
        let Offspring { config, generation, .. } = *offspring;
        let rng = &mut stream(config.seed, &[TRAINING, generation.into()]);
        let mut weights = match &self.latest {
            Some(latest) => weights_of(&latest.genome)?.clone(),
            None => self.begin(offspring, rng)?,
        };
        let moments = &mut self.moments;
        if (1..=generation).contains(&config.search.optimiser.polish) {
            let config = &polishing(config);
            let ars = &mut Ars::new(weights.parameters.clone(), config);
            improve(
                ars,
                (&mut weights, moments),
                &Offspring { config, ..*offspring },
                rng,
                totals,
            )?;
        } else if let Some(optimiser) = self.optimiser.as_mut().filter(|_| generation > 0) {
            improve(optimiser, (&mut weights, moments), offspring, rng, totals)?;
        }
        let parent = self.latest.as_ref().map(|it| Parent {
            id: it.id,
            fitness: it.score.fitness,
            genome: None,
        });
        let operator = match (&parent, config.founders.genomes()) {
            (Some(_), _) => Operator::Copy,
            (None, []) => Operator::Random,
            (None, _) => Operator::Founder,
        };
        let is_first = parent.is_none();
        let origin =
            Origin { parent, new_shape: is_first, new_plan: is_first, ..Origin::new(operator) };
        let genome = Arc::new(Genome::Policy(weights));
        let score = score(&genome, offspring, to_beat, totals)?;
        let id = generation.into();
        self.latest =
            Some(Arc::new(Individual { id, generation, genome, score, origin, title: None }));
        Some(())
    }
}

impl<O: Optimiser> Training<O> {
    /// From the first founder, or else untrained.
    fn begin(&mut self, offspring: &Offspring<'_>, rng: &mut Rng) -> Option<Weights> {
        let founder = offspring.config.founders.genomes().first();
        let genome =
            founder.map_or_else(|| offspring.encoding.simplest(rng), |it| Genome::clone(it));
        let (weights, count) =
            (weights_of(&genome)?, if founder.is_some() { INHERITED_COUNT } else { 0.0 });
        let sums = |(&mean, &std): (&f32, &f32)| {
            [mean, mean * mean + std * std].map(|it| count * f64::from(it))
        };
        self.moments =
            Moments { count, sums: weights.mean.iter().zip(&weights.std).map(sums).collect() };
        self.optimiser = Some(O::new(weights.parameters.clone(), offspring.config));
        Some(weights.clone())
    }
}

/// Short trials and bold steps find a fast gait, but not one that seldom falls.
fn polishing(config: &Config) -> Config {
    let mut config = config.clone();
    let settings = &mut config.search.optimiser;
    (settings.top, settings.step) = (1.0, 0.4 * settings.step);
    settings.duration *= 3.0;
    config
}

/// A generation's updates. `None` if the work was stopped.
fn improve(
    optimiser: &mut impl Optimiser,
    (weights, moments): (&mut Weights, &mut Moments),
    offspring: &Offspring<'_>,
    rng: &mut Rng,
    totals: &mut Totals,
) -> Option<()> {
    let phenotype = offspring.encoding.grow(&Genome::Policy(weights.clone())).ok()?;
    for _ in 0..offspring.config.search.optimiser.updates {
        let tried = update(optimiser, (&phenotype, weights), offspring, rng, totals)?;
        tried.iter().for_each(|policy| add(moments, &policy.moments));
        (weights.mean, weights.std) =
            moments.sums.iter().map(|&it| scaling(it, moments.count)).unzip();
    }
    weights.parameters = optimiser.mean().into();
    Some(())
}

fn weights_of(genome: &Genome) -> Option<&Weights> {
    if let Genome::Policy(weights) = genome { Some(weights) } else { None }
}

/// Observations of a trial that was blowing up are left out.
fn add(total: &mut Moments, more: &Moments) {
    if more.sums.iter().all(|&[_, squares]| squares < 1e12 * more.count) {
        total.count += more.count;
        let pairs = total.sums.as_flattened_mut().iter_mut().zip(more.sums.as_flattened());
        pairs.for_each(|(total, more)| *total += more);
    }
}

/// An observation's mean and deviation.
fn scaling([sum, squares]: [f64; 2], count: f64) -> (f32, f32) {
    let mean = sum / count.max(1.0);
    let deviation = (squares / count.max(1.0) - mean * mean).max(0.0).sqrt();
    (mean as f32, if deviation < CONSTANT { 0.0 } else { deviation.max(LEAST_DEVIATION) as f32 })
}

/// Asks, tries and tells once. Gives the policy of every trial, or `None` if the work was stopped.
fn update<O: Optimiser>(
    optimiser: &mut O,
    (phenotype, scaled): (&Phenotype, &Weights),
    Offspring { config, execution, .. }: &Offspring<'_>,
    rng: &mut Rng,
    totals: &mut Totals,
) -> Option<Vec<Policy>> {
    let (design, each) = (phenotype.policy.as_ref()?.design(), config.trials_of_task());
    let asked = optimiser.ask(config, rng);
    let first = rng.random_range(FIRST_UNSEEN / 2..FIRST_UNSEEN / 4 * 3) / each;
    let policy = |parameters: &Vec<f32>| {
        let weights = Weights {
            parameters: parameters.clone(),
            mean: scaled.mean.clone(),
            std: scaled.std.clone(),
        };
        let policy = Policy::new(design.clone(), weights);
        std::iter::repeat_n(
            if config.trial.senses { policy } else { policy.without_senses() },
            each,
        )
    };
    let mut policies: Vec<Policy> = asked.iter().flat_map(policy).collect();
    let body = Candidate::new(phenotype, config, None).measuring_only_what_is_read();
    let trials = (0..policies.len()).map(|place| {
        let index = (first + place / each / O::ALIKE) * each + place % each;
        body.assignment(Purpose::Training { index })
    });
    let records = run_policies(trials.collect(), &mut policies, execution)?;
    totals.evaluations += asked.len() as u64;
    totals.steps += records.iter().map(|record| record.steps).sum::<u64>();
    totals.unstable +=
        records.chunks(each).filter(|it| it.iter().any(|it| it.status != Status::Ok)).count()
            as u64;
    let mut scores: Vec<f64> = records.chunks(each).map(|records| merit(records, config)).collect();
    let least = scores.iter().copied().filter(|it| it.is_finite()).reduce(f64::min).unwrap_or(0.0);
    scores.iter_mut().filter(|it| !it.is_finite()).for_each(|score| *score = least);
    optimiser.tell(config, &Vec::from_iter(asked.iter().map(Vec::as_slice)), &scores);
    Some(policies)
}

/// What the optimiser is told: unlike a fitness, it may be negative. As in the paper on ARS, the
/// reward for staying healthy is left out, since standing still would earn it.
fn merit(records: &[Record], Config { task, fitness, .. }: &Config) -> f64 {
    let merit = |Record { status, measures, .. }: &Record| {
        let score = task.definition().fitness(measures, fitness) - measures.healthy_reward;
        if *status == Status::Ok { fitness.formula.value(score, measures) } else { f64::NAN }
    };
    match records {
        [only] if *task == Task::Gymnasium || only.status != Status::Ok => merit(only),
        _ => {
            task.definition().combine(&Vec::from_iter(records.iter().map(|it| merit(it).max(0.0))))
        }
    }
}

/// As [`evaluate`](crate::evaluate) would, but with all its trials side by side.
fn score(
    genome: &Genome,
    offspring: &Offspring<'_>,
    to_beat: f64,
    totals: &mut Totals,
) -> Option<Score> {
    let Offspring { config, encoding, execution, .. } = *offspring;
    let (phenotype, thresholds) =
        (encoding.grow(genome).ok()?, Thresholds { fitness: to_beat, ..Thresholds::default() });
    let candidate = Candidate::new(&phenotype, config, Some(thresholds));
    let mut candidate = [candidate.grown_from(genome, &[]).measuring_only_what_is_read()];
    let trials = (0..candidate[0].trials()).map(|index| candidate[0].trial(index));
    let records = run_assignments(trials.collect(), execution)?;
    let scored = Some(vec![candidate[0].evaluation_of(&records)]);
    let evaluation =
        evaluate_from_the_top(&mut candidate, scored, &NicheThresholds::new(), config, execution)?
            .pop()?;
    totals.count(&evaluation);
    Some(score_of(&candidate[0], &evaluation))
}
