//! What each swimmer heads for.

use glam::DVec3;
use rayon::prelude::*;

use super::Pond;
use super::grid::Grid;
use super::swimmer::Life;

/// A swimmer chooses among the adults that are at most this many times as far as the nearest.
/// Founders can hardly steer, and died out when they chose among all in sight.
const CHOOSINESS: f64 = 2.0;

/// What a swimmer sees as its light, for one turn.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub sought: Sought,
    /// Where that is as the turn begins. If the way is through a side, this is beyond it.
    pub at: DVec3,
}

/// Each has its place in the turn's list of them.
#[derive(Clone, Copy, Debug)]
pub enum Sought {
    Food(usize),
    Mate(usize),
}

impl Pond {
    /// A fed adult seeks the mate that is most to the pond's taste. Any other, and one that sees no
    /// mate, seeks the nearest food.
    pub(super) fn choose_goals(&self) -> Vec<Option<Goal>> {
        let pond = &self.config.pond;
        let lives = || self.swimmers.iter().map(|swimmer| &swimmer.life);
        let has_room = self.swimmers.len() < pond.capacity as usize;
        let is_adult = |life: &Life| life.age() >= pond.maturity && life.appeal.is_some();
        let is_ready = |life: &Life| has_room && is_adult(life) && life.energy >= pond.hunger;
        let adults = lives().enumerate().filter(|(_, life)| is_adult(life));
        let mates = Grid::new(pond, adults.map(|(index, life)| (index, life.position)));
        let food = Grid::new(pond, self.ledger.food.iter().copied().enumerate());

        let nearer = |a: &(usize, DVec3), b: &(usize, DVec3)| {
            a.1.length_squared().total_cmp(&b.1.length_squared())
        };
        let appeal = |index: usize| self.swimmers[index].life.appeal.unwrap_or_default();
        let choose = |index: usize| {
            let life = &self.swimmers[index].life;
            let choose_mate = || {
                let others = || mates.seen_from(life.position).filter(|(other, _)| *other != index);
                let farthest = CHOOSINESS * others().min_by(nearer)?.1.length();
                let near = others().filter(|(_, way)| way.length() <= farthest);
                near.min_by(|a, b| appeal(b.0).total_cmp(&appeal(a.0)).then(nearer(a, b)))
            };
            let (sought, way) = match is_ready(life).then(choose_mate).flatten() {
                Some((mate, way)) => (Sought::Mate(mate), way),
                None => {
                    let (bit, way) = food.seen_from(life.position).min_by(nearer)?;
                    (Sought::Food(bit), way)
                }
            };
            Some(Goal { sought, at: life.position + way })
        };
        (0..self.swimmers.len()).into_par_iter().map(choose).collect()
    }
}
