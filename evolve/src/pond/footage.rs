//! A turn that is watched.

use std::sync::Arc;

use glam::DVec3;
use sphyl_genome::Phenotype;
use sphyl_physics::Pose;

use super::{Goal, Life, Pond, TICKS};
use crate::trial::Execution;

/// All that was to be seen in one turn.
pub struct Footage {
    /// How many turns came before it.
    pub turn: u64,
    pub food: Vec<DVec3>,
    /// In the order that [`Sought::Mate`](super::Sought::Mate) refers to.
    pub swimmers: Vec<Track>,
}

/// One swimmer's part in it.
pub struct Track {
    /// As the turn began.
    pub life: Life,
    pub goal: Option<Goal>,
    pub phenotype: Arc<Phenotype>,
    /// Those of its links at each tick.
    poses: Vec<Pose>,
}

impl Footage {
    /// A turn has a frame at each tick of the brains, and at both its ends.
    pub const FRAMES: usize = TICKS as usize + 1;
}

impl Track {
    /// Its links' poses in the pond. One that blew up stays as it was last seen.
    pub fn poses_at(&self, frame: usize) -> &[Pose] {
        let mut frames = self.poses.chunks(self.phenotype.body.links.len());
        frames.clone().nth(frame).or_else(|| frames.next_back()).unwrap_or_default()
    }
}

impl Pond {
    /// Takes one turn, just as [`Pond::advance`] does. The founders must have come.
    pub fn watch(&mut self, execution: &Execution) -> Footage {
        let (turn, food, goals) = (self.turns(), self.ledger.food.clone(), self.choose_goals());
        let before: Vec<_> =
            self.swimmers.iter().map(|it| (it.life.clone(), it.phenotype.clone())).collect();
        let mut poses = vec![Vec::new(); before.len()];
        self.swim(&goals, Some(&mut poses), execution);
        self.end_turn(&goals);
        self.take_any_census(execution);
        let tracks = before.into_iter().zip(goals).zip(poses);
        let track = |(((life, phenotype), goal), poses)| Track { life, goal, phenotype, poses };
        Footage { turn, food, swimmers: tracks.map(track).collect() }
    }
}
