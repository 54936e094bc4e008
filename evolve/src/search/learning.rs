//! Learning within a life: a newborn climbs a hill, by mutations of its brain alone.

use std::sync::Arc;

use sphyl_genome::{Encoding, Scope, stream};

use super::offspring::Grown;
use super::{Offspring, Recipe};
use crate::encoding::Genome;
use crate::evaluate::NicheThresholds;
use crate::population::{Individual, Totals};

/// The purpose of its random streams.
const LEARNING: u64 = 4;

impl Offspring<'_> {
    /// Gives each scored child its tries. One that could not be tried learns nothing. `None` if the
    /// work was stopped.
    pub(super) fn tune(
        &self,
        born: &mut [Individual],
        recipes: &[Recipe],
        niches: &NicheThresholds,
        totals: &mut Totals,
    ) -> Option<()> {
        let settings = &self.config.search.learning;
        let learners: Vec<usize> = (0..born.len()).filter(|&it| born[it].score.parts > 0).collect();
        for attempt in 0..settings.tries {
            let vary = |_, &learner: &usize| {
                let (child, mut genome) = (&born[learner], Genome::clone(&born[learner].genome));
                let rng = &mut stream(self.config.seed, &[LEARNING, child.id, attempt.into()]);
                self.encoding.mutate_only(Scope::Brain, &mut genome, 1, rng);
                let phenotype = self.grow_driven(&genome).ok()?;
                let is_new = self.encoding.grow(&child.genome).is_ok_and(|it| it != phenotype);
                let grown =
                    Grown::New(Box::new(phenotype), recipes[learner].thresholds, child.score.kind);
                is_new.then(|| {
                    (learner, (grown, Individual { genome: Arc::new(genome), ..child.clone() }))
                })
            };
            let tries = self.each(&learners, vary)?.into_iter().flatten();
            let (places, (grown, mut variants)): (Vec<_>, (Vec<_>, Vec<_>)) = tries.unzip();
            self.score(&grown, niches, &mut variants, totals)?;
            for (place, mut variant) in places.into_iter().zip(variants) {
                let child = &mut born[place];
                if variant.score.fitness > child.score.fitness {
                    if !settings.inherited {
                        variant.origin.inborn = Some(child.heritable().clone());
                    }
                    *child = variant;
                }
            }
        }
        Some(())
    }
}
