//! A pond as a checkpoint holds it. There is no random state, as streams are derived from the seed.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sphyl_genome::Encoding;
use sphyl_physics::State;

use super::swimmer::Swimmer;
use super::{Ledger, Life, Pond, TURN};
use crate::population::{Individual, Score};
use crate::settings::Config;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedPond {
    ledger: Ledger,
    swimmers: Vec<SavedSwimmer>,
}

#[derive(Serialize, Deserialize)]
struct SavedSwimmer {
    life: Life,
    state: State,
    brain: Vec<u32>,
}

impl Pond {
    pub(crate) fn saved(&self) -> SavedPond {
        let saved = |Swimmer { life, state, brain, .. }: &Swimmer| SavedSwimmer {
            life: life.clone(),
            state: state.clone(),
            brain: brain.snapshot(),
        };
        SavedPond {
            ledger: self.ledger.clone(),
            swimmers: self.swimmers.iter().map(saved).collect(),
        }
    }

    /// The error says why no pond could have come to this.
    pub(crate) fn restored(config: Config, saved: SavedPond) -> Result<Self, String> {
        let mut pond = Self::new(config).map_err(|error| error.to_string())?;
        let SavedPond { ledger, swimmers } = saved;
        let Ledger { turns, next_id, births, stillbirths, deaths, unstable, meals, .. } = ledger;
        let (settings, counts) =
            (&pond.config.pond, [next_id, births, stillbirths, deaths, unstable, meals]);
        let fits = counts.into_iter().all(|count| i64::try_from(count).is_ok())
            && turns as f64 * TURN < settings.duration + TURN
            && (next_id > 0 || turns == 0 && swimmers.is_empty())
            && (settings.heredity || swimmers.is_empty() || !ledger.gene_pool.is_empty());
        if !fits {
            return Err("its state does not fit its settings".into());
        }
        for one in ledger.gene_pool.iter().chain(&ledger.champion) {
            let valid = pond.encoding.validate(&one.genome);
            valid.map_err(|error| format!("swimmer {}: {error}", one.id))?;
        }
        let revive = |saved: SavedSwimmer| {
            let id = saved.life.individual.id;
            pond.revive(saved).ok_or_else(|| format!("swimmer {id} does not fit its genome"))
        };
        let revived: Vec<_> = swimmers.into_par_iter().map(revive).collect();
        (pond.swimmers, pond.ledger) = (revived.into_iter().collect::<Result<_, _>>()?, ledger);
        Ok(pond)
    }

    fn revive(&self, SavedSwimmer { life, state, brain }: SavedSwimmer) -> Option<Swimmer> {
        let newborn = self.hatch(Individual::clone(&life.individual))?;
        let fits = newborn.model.fits(&state)
            && life.age() < self.config.pond.lifespan
            && life.orientation.is_normalized()
            && life.individual.origin.inborn.is_none();
        let brain = newborn.brain.restored(&brain).filter(|_| fits)?;
        Some(Swimmer { life, state, brain, ..newborn })
    }

    /// The living, each with its speed toward its goals in the place of a fitness.
    pub(crate) fn population(&self) -> Vec<Arc<Individual>> {
        let individual = |Swimmer { life, .. }: &Swimmer| {
            let score = Score { fitness: life.speed().max(0.0), ..life.individual.score };
            Arc::new(Individual { score, ..Individual::clone(&life.individual) })
        };
        self.swimmers.iter().map(individual).collect()
    }
}
