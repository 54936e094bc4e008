//! Running a queue of episodes, with each lane refilled as soon as it is free.

use super::{Backend, Batch, Lane};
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

/// Sixteen lanes cost more than eight, so a run that has needed no more than eight for this many
/// steps moves to those.
const NARROW_AFTER: u32 = 32;

/// An episode in a lane.
struct Active<E> {
    number: usize,
    episode: E,
    steps_left: u32,
}

impl Batch {
    /// Runs the episodes to their ends, giving each lane the next as soon as its own is done, and
    /// reports each outcome with its episode's number. Sort them by [`Model::batch_key`].
    ///
    /// `episodes` may give `None` now and more later: it is asked again before each step while a
    /// lane is free. The run ends when no lane is in use and it gives `None`.
    pub fn run<E: Episode>(
        &mut self,
        episodes: impl IntoIterator<Item = (usize, E)>,
        mut done: impl FnMut(usize, E::Outcome),
    ) {
        let mut episodes = episodes.into_iter();
        let mut places: Vec<Option<Active<E>>> = (0..self.lanes).map(|_| None).collect();
        let (is_sixteen, mut half_empty_steps) = ((self.width, self.lanes) == (16, 16), 0);
        loop {
            // It is asked until it gives none, and again after any outcome.
            let (mut is_dry, mut waiting, mut running) = (false, None, 0);
            for lane in 0..places.len() {
                if lane == self.lanes {
                    waiting = if is_dry { None } else { episodes.next() };
                    if waiting.is_none() {
                        break;
                    }
                    self.swap_width(&mut places);
                }
                let (kernel, index) = self.locate(lane);
                if index == 0 {
                    running = self.kernels[kernel].running();
                }
                let place = &mut places[lane];
                if let Some(active) = place {
                    let has_diverged = running >> index & 1 == 0;
                    active.steps_left = if has_diverged { 0 } else { active.steps_left - 1 };
                }
                loop {
                    if self.advance(lane, place, &mut done) {
                        is_dry = false;
                    }
                    if place.is_some() {
                        break;
                    }
                    let next =
                        if is_dry { None } else { waiting.take().or_else(|| episodes.next()) };
                    let Some((number, mut episode)) = next else {
                        is_dry = true;
                        if self.is_loaded(lane) {
                            self.unload(lane);
                        }
                        break;
                    };
                    let (model, state, step) = episode.start();
                    self.load(lane, &model, &state, step);
                    *place = Some(Active { number, episode, steps_left: 0 });
                }
            }

            let busy = places.iter().flatten().count();
            if busy == 0 {
                if self.lanes < places.len() {
                    self.swap_width(&mut places);
                }
                return;
            }
            let is_half_empty = is_sixteen && self.lanes == 16 && busy <= 8;
            half_empty_steps = if is_half_empty { half_empty_steps + 1 } else { 0 };
            if half_empty_steps > NARROW_AFTER {
                self.swap_width(&mut places);
            }
            self.step();
        }
    }

    /// Advances a lane's episode until it wants steps, or ends. Returns whether it ended.
    fn advance<E: Episode>(
        &mut self,
        lane: usize,
        place: &mut Option<Active<E>>,
        done: &mut impl FnMut(usize, E::Outcome),
    ) -> bool {
        while let Some(active @ Active { steps_left: 0, .. }) = place {
            match active.episode.advance(&mut self.lane(lane)) {
                Next::Steps(steps) => active.steps_left = steps,
                Next::Done(outcome) => {
                    done(active.number, outcome);
                    *place = None;
                    return true;
                }
            }
        }
        false
    }

    /// Moves every body, each about to step, from sixteen lanes to eight or back.
    fn swap_width<E>(&mut self, places: &mut [Option<Active<E>>]) {
        let mut to = self.spare.take().unwrap_or_else(|| Backend::Widest.kernel_of_up_to_eight());
        let mut moved = 0;
        for index in 0..self.lanes {
            if places[index].is_some() {
                let from = &mut *self.kernels[0];
                let state = Lane { kernel: from, index }.suspend();
                to.load(moved, from.model(index), &state, from.step_size(index));
                from.unload(index);
                places.swap(index, moved);
                moved += 1;
            }
        }
        (self.width, self.lanes) = (to.lanes(), to.lanes());
        self.spare = Some(std::mem::replace(&mut self.kernels[0], to));
    }
}
