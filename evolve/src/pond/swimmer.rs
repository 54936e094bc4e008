//! One swimmer: its life so far, and its running body and brain.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use sphyl_genome::{Brain, Encoding, Phenotype};
use sphyl_physics::{Model, State};

use super::{Pond, TURN};
use crate::encoding::GenomeSettings;
use crate::population::{Creature, Individual, Score};
use crate::settings::{Config, Task};
use crate::trial::Kind;

/// What a swimmer is, and what it has done.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Life {
    /// Its number, its generation and its genome. It has no score.
    pub individual: Arc<Individual>,
    /// The numbers of the two that mated. A founder has none.
    pub parents: Option<[u64; 2]>,
    pub children: u32,
    pub meals: u32,
    /// In joules.
    pub energy: f64,
    /// Of its centre of mass.
    pub position: DVec3,
    /// From its lane's axes to the pond's.
    pub(super) orientation: DQuat,
    /// Its centre of mass in its lane.
    pub(super) centre: DVec3,
    /// It has these from its first census on: its kind, and its value of `pond.taste`.
    pub kind: Option<Kind>,
    pub(super) appeal: Option<f64>,
    /// Since its birth, and since the last census was reported.
    pub(super) lifelong: Tally,
    pub(super) recent: Tally,
}

/// Sums over some turns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub(super) turns: u32,
    /// How much nearer it came to its goals, in metres.
    pub(super) approach: f64,
    /// Its motors', in joules.
    pub(super) work: f64,
}

impl Tally {
    pub(super) fn add(&mut self, other: Self) {
        self.turns = self.turns.saturating_add(other.turns);
        (self.approach, self.work) = (self.approach + other.approach, self.work + other.work);
    }

    /// One of its sums, for each second. It is 0 before any has passed.
    pub(super) fn rate(&self, sum: f64) -> f64 {
        sum / (f64::from(self.turns.max(1)) * TURN)
    }
}

impl Life {
    /// In seconds.
    pub fn age(&self) -> f64 {
        f64::from(self.lifelong.turns) * TURN
    }

    /// Toward its goals, over its whole life, in m/s.
    pub fn speed(&self) -> f64 {
        self.lifelong.rate(self.lifelong.approach)
    }
}

pub(super) struct Swimmer {
    pub(super) life: Life,
    pub(super) phenotype: Arc<Phenotype>,
    pub(super) model: Model,
    pub(super) state: State,
    pub(super) brain: Brain,
    /// Whether its motion blew up in this turn, which kills it.
    pub(super) is_unstable: bool,
}

impl Pond {
    /// A swimmer at rest at the origin, with no energy. `None` if it grows nothing that can move.
    pub(super) fn hatch(&self, mut individual: Individual) -> Option<Swimmer> {
        let phenotype = self.encoding.grow(&individual.genome).ok()?;
        let phenotype = Some(phenotype).filter(|it| it.is_articulated() && it.can_move())?;
        let (model, state) = self.plan.build(&phenotype.body).ok()?;
        individual.score = Score { parts: phenotype.body.links.len() as u32, ..Score::default() };
        // A mate's genome would double the size of a checkpoint.
        individual.origin.mate.iter_mut().for_each(|mate| mate.genome = None);
        let life = Life {
            individual: Arc::new(individual),
            parents: None,
            children: 0,
            meals: 0,
            energy: 0.0,
            position: DVec3::ZERO,
            orientation: DQuat::IDENTITY,
            centre: model.totals(&state).centre_of_mass,
            kind: None,
            appeal: None,
            lifelong: Tally::default(),
            recent: Tally::default(),
        };
        let brain = phenotype.brain.clone();
        let brain = if self.plan.senses { brain } else { brain.without_senses() };
        let phenotype = Arc::new(phenotype);
        Some(Swimmer { life, phenotype, model, state, brain, is_unstable: false })
    }
}

impl Creature {
    /// A pond's swimmer as an ordinary creature, not yet scored: a follower of lights, if it has eyes.
    #[doc(hidden)]
    pub fn out_of_pond(swimmer: &Individual, pond: &Config) -> Self {
        let is_blind = matches!(pond.genome, GenomeSettings::Biomorph(_));
        let task = if is_blind { Task::Swim } else { Task::FollowSwim };
        let mut creature = Self::of(swimmer, &Config { task, ..pond.clone() });
        creature.name = Some(format!("swimmer {}", swimmer.id));
        creature
    }
}
