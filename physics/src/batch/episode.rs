//! Running a queue of episodes, with each lane refilled as soon as it is free.

use super::{Batch, Lane};
use crate::model::Model;
use crate::state::State;

/// One body's run from start to end, for [`Batch::run`].
pub trait Episode {
    /// What it ends with.
    type Outcome;

    /// The model, its first state, and the step in seconds.
    fn start(&mut self) -> (Model, State, f64);

    /// Called before the first step, and then after each run of steps that it asks for; sooner if
    /// the body diverges, and it should then end.
    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome>;
}

/// What an [`Episode`] wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next<T> {
    /// Take this many steps.
    Steps(u32),
    /// It has ended.
    Done(T),
}

impl Batch {
    /// Runs the episodes to their ends, giving each lane the next as soon as its own is done, and
    /// reports each outcome with its episode's number. Sort them by size, the largest first.
    ///
    /// `episodes` may give `None` now and more later: it is asked again before each step while a
    /// lane is free. The run ends when no lane is in use and it gives `None`.
    pub fn run<E: Episode>(
        &mut self,
        episodes: impl IntoIterator<Item = (usize, E)>,
        mut done: impl FnMut(usize, E::Outcome),
    ) {
        let mut episodes = episodes.into_iter();
        let mut active: Vec<Option<(usize, E, u32)>> = (0..self.lanes()).map(|_| None).collect();
        loop {
            for (lane, place) in active.iter_mut().enumerate() {
                if let Some((_, _, steps_left)) = place {
                    *steps_left = if self.is_running(lane) { *steps_left - 1 } else { 0 };
                }
                self.attend(lane, place, &mut episodes, &mut done);
            }
            if active.iter().all(Option::is_none) {
                return;
            }
            self.step();
        }
    }

    /// Advances or replaces a lane's episode until it wants steps, or none is left.
    fn attend<E: Episode>(
        &mut self,
        lane: usize,
        place: &mut Option<(usize, E, u32)>,
        episodes: &mut impl Iterator<Item = (usize, E)>,
        done: &mut impl FnMut(usize, E::Outcome),
    ) {
        loop {
            match place {
                Some((_, _, 1..)) => return,
                Some((number, episode, steps_left)) => {
                    match episode.advance(&mut self.lane(lane)) {
                        Next::Steps(steps) => *steps_left = steps,
                        Next::Done(outcome) => {
                            done(*number, outcome);
                            *place = None;
                        }
                    }
                }
                None => {
                    let Some((number, mut episode)) = episodes.next() else {
                        if self.is_loaded(lane) {
                            self.unload(lane);
                        }
                        return;
                    };
                    let (model, state, step) = episode.start();
                    self.load(lane, &model, &state, step);
                    *place = Some((number, episode, 0));
                }
            }
        }
    }
}
