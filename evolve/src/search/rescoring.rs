//! Scores hold only under the physics that gave them. Under another, the living are tried again.

use std::sync::Arc;

use super::offspring::{CHILDREN_AT_ONCE, Offspring, score_of};
use crate::evaluate::{Candidate, evaluate_from_the_top};
use crate::population::{Individual, Score, Thresholds, Totals};

impl Offspring<'_> {
    /// The same individuals, scored as generation 0 is. `None` if the work was stopped.
    pub(crate) fn rescore(
        &self,
        individuals: &[Arc<Individual>],
        totals: &mut Totals,
    ) -> Option<Vec<Arc<Individual>>> {
        let mut rescored = Vec::with_capacity(individuals.len());
        for individuals in individuals.chunks(CHILDREN_AT_ONCE) {
            let grown = self.each(individuals, |_, one| self.grow_driven(&one.genome).ok())?;
            let candidates = grown.iter().zip(individuals).filter_map(|(phenotype, one)| {
                let thresholds = Some(Thresholds::default());
                let candidate = Candidate::new(phenotype.as_ref()?, self.config, thresholds);
                Some(candidate.grown_from(&one.genome, &[]).measuring_only_what_is_read())
            });
            let mut candidates: Vec<_> = candidates.collect();
            let evaluations = evaluate_from_the_top(
                &mut candidates,
                None,
                &Default::default(),
                self.config,
                self.execution,
            )?;
            evaluations.iter().for_each(|evaluation| totals.count_work(evaluation));
            let mut scores = candidates.iter().zip(&evaluations).map(|(one, it)| score_of(one, it));
            for (one, phenotype) in individuals.iter().zip(&grown) {
                let score = if phenotype.is_some() { scores.next()? } else { Score::default() };
                rescored.push(Arc::new(Individual {
                    score,
                    title: None,
                    ..Individual::clone(one)
                }));
            }
        }
        Some(rescored)
    }
}
