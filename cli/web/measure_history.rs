//! The champion's measures over the generations. A run stores only fitness, so its past champions
//! are simulated again.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::{Creature, Measures, Trial};

/// A longer run is sampled at this many generations.
const MOST_POINTS: u32 = 50;

#[derive(Default, Serialize)]
pub(super) struct MeasureHistory {
    generations: Vec<u32>,
    /// Each measure that is not always 0, with a value for each of those generations.
    measures: BTreeMap<&'static str, Vec<f64>>,
}

impl MeasureHistory {
    /// The generations to sample of a run that has `done` of them, its first and last included.
    pub(super) fn sample(done: u32) -> impl Iterator<Item = u32> {
        let points = u64::from(done.min(MOST_POINTS));
        (0..points).map(move |point| (point * u64::from(done - 1) / (points - 1).max(1)) as u32)
    }

    /// From the leader of each of some generations, in order.
    pub(super) fn new(champions: &[(u32, Creature)]) -> Self {
        let reigns: Vec<_> =
            champions.chunk_by(|a, b| a.1.champion_since() == b.1.champion_since()).collect();
        let measure = |reign: &[(u32, Creature)]| {
            let (creature, phenotype) = (&reign[0].1, reign[0].1.grow().ok()?);
            let measures = Trial::new(&phenotype, creature.trial_plan(&phenotype)).run().measures;
            Some(reign.iter().map(|(generation, _)| (*generation, measures.clone())).collect())
        };
        let rows: Vec<Vec<(u32, Measures)>> = reigns.into_par_iter().filter_map(measure).collect();
        let mut history = Self::default();
        for (generation, measures) in rows.into_iter().flatten() {
            history.generations.push(generation);
            measures
                .named()
                .for_each(|(name, value)| history.measures.entry(name).or_default().push(value));
        }
        history.measures.retain(|_, values| values.iter().any(|&value| value != 0.0));
        history
    }
}
