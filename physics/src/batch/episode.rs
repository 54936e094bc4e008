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

/// The episodes still to run. Once they have given none, they are not asked until `is_dry` is
/// reset.
struct Queue<I: Iterator> {
    episodes: I,
    next: Option<I::Item>,
    is_dry: bool,
}

impl<I: Iterator> Queue<I> {
    fn has_more(&mut self) -> bool {
        if self.next.is_none() && !self.is_dry {
            self.next = self.episodes.next();
            self.is_dry = self.next.is_none();
        }
        self.next.is_some()
    }

    fn take(&mut self) -> Option<I::Item> {
        if self.has_more() { self.next.take() } else { None }
    }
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
        let mut queue = Queue { episodes: episodes.into_iter(), next: None, is_dry: false };
        let mut places: Vec<Option<Active<E>>> = (0..self.lanes).map(|_| None).collect();
        let mut half_empty_steps = 0;
        loop {
            queue.is_dry = false;
            for (lane, place) in places.iter_mut().enumerate().take(self.lanes) {
                self.attend(lane, place, &mut queue, &mut done);
            }
            let busy = places.iter().flatten().count();
            let is_narrowed = self.lanes < places.len();
            if is_narrowed && (busy == 0 || busy == self.lanes && queue.has_more()) {
                self.swap_width(&mut places);
                continue;
            } else if busy == 0 {
                return;
            }
            let is_half_empty = (self.width, self.lanes) == (16, 16) && busy <= 8;
            half_empty_steps = if is_half_empty { half_empty_steps + 1 } else { 0 };
            if half_empty_steps > NARROW_AFTER {
                self.swap_width(&mut places);
            }
            self.step();
            self.count_step(&mut places);
        }
    }

    /// Advances or replaces a lane's episode until it wants steps, or there is none to take.
    fn attend<E: Episode>(
        &mut self,
        lane: usize,
        place: &mut Option<Active<E>>,
        queue: &mut Queue<impl Iterator<Item = (usize, E)>>,
        done: &mut impl FnMut(usize, E::Outcome),
    ) {
        loop {
            match place {
                Some(Active { steps_left: 1.., .. }) => return,
                Some(active) => match active.episode.advance(&mut self.lane(lane)) {
                    Next::Steps(steps) => active.steps_left = steps,
                    Next::Done(outcome) => {
                        done(active.number, outcome);
                        // An outcome may have led to more episodes.
                        (*place, queue.is_dry) = (None, false);
                    }
                },
                None => {
                    let Some((number, mut episode)) = queue.take() else {
                        if self.is_loaded(lane) {
                            self.unload(lane);
                        }
                        return;
                    };
                    let (model, state, step) = episode.start();
                    self.load(lane, &model, &state, step);
                    *place = Some(Active { number, episode, steps_left: 0 });
                }
            }
        }
    }

    /// A body that has diverged is due at once.
    fn count_step<E>(&self, places: &mut [Option<Active<E>>]) {
        for (kernel, places) in self.kernels.iter().zip(places.chunks_mut(self.width)) {
            let running = kernel.running();
            for (index, place) in places.iter_mut().enumerate() {
                if let Some(Active { steps_left, .. }) = place {
                    *steps_left = if running >> index & 1 == 1 { *steps_left - 1 } else { 0 };
                }
            }
        }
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
