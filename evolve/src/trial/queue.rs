//! The trials that wait for a lane, and who gets the next one.
//!
//! A batch costs what its largest body costs, so like bodies follow each other, largest first. Near
//! the end, the trial with the most steps left goes first, even if another must be suspended for it.
//! All lanes then finish together (McNaughton 1959).

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A running trial is held against the waiting ones once in this many steps.
pub(super) const QUANTUM: u32 = 192;

/// When a trial is run. Every trial of one stage starts before any of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// Others may wait for its record.
    Early,
    /// It fills the lanes that those leave.
    Late,
}

/// Where a trial stands in the queue.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) stage: Stage,
    pub(super) links: Reverse<usize>,
    /// Equal for bodies whose steps need the same work.
    pub(super) shape: Vec<(Option<usize>, usize)>,
    /// In the order of arrival.
    pub(super) number: usize,
}

pub(super) struct Queue<T> {
    /// Each with the steps that it has left.
    waiting: BTreeMap<Place, (u64, T)>,
    /// Of all threads together.
    lanes: usize,
}

impl<T> Queue<T> {
    pub(super) fn new(lanes: usize) -> Self {
        Self { waiting: BTreeMap::new(), lanes }
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn push(&mut self, place: Place, steps_left: u64, trial: T) {
        self.waiting.insert(place, (steps_left, trial));
    }

    /// Of the first stage that waits, if one turn of the lanes would take it all.
    fn longest(&self) -> Option<(&Place, u64)> {
        let stage = self.waiting.keys().next()?.stage;
        if self.waiting.keys().nth(self.lanes).is_some_and(|beyond| beyond.stage == stage) {
            return None;
        }
        let of_stage = self.waiting.iter().take_while(|(place, _)| place.stage == stage);
        of_stage.map(|(place, (steps, _))| (place, *steps)).min_by_key(|it| Reverse(it.1))
    }

    pub(super) fn pop(&mut self) -> Option<(Place, T)> {
        let next = match self.longest().map(|(place, _)| place.clone()) {
            Some(place) => self.waiting.remove_entry(&place),
            None => self.waiting.pop_first(),
        };
        next.map(|(place, (_, trial))| (place, trial))
    }

    /// Whether a running trial should give up its lane.
    pub(super) fn preempts(&self, stage: Stage, steps_left: u64) -> bool {
        let is_longer = |(place, steps): (&Place, u64)| {
            place.stage == stage && steps > steps_left + u64::from(QUANTUM)
        };
        self.longest().is_some_and(is_longer)
    }
}
