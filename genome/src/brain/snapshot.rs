//! All that changes in a running brain, as bits, so that it can be stored and go on exactly.

use super::Brain;

/// Is shown each word in turn, and gives the one to put in its place.
pub(super) type Exchange<'a> = &'a mut dyn FnMut(u32) -> u32;

pub(super) fn exchange_all<'a>(values: impl IntoIterator<Item = &'a mut f32>, with: Exchange<'_>) {
    values.into_iter().for_each(|value| *value = f32::from_bits(with(value.to_bits())));
}

#[doc(hidden)]
impl Brain {
    /// What [`Brain::restored`] takes.
    pub fn snapshot(&self) -> Vec<u32> {
        let mut words = Vec::new();
        self.clone().exchange(&mut |word| {
            words.push(word);
            word
        });
        words
    }

    /// The same wiring, as it was at a snapshot. `None` if that has another length.
    pub fn restored(mut self, snapshot: &[u32]) -> Option<Self> {
        (snapshot.len() == self.snapshot().len()).then(|| {
            let mut words = snapshot.iter();
            self.exchange(&mut |word| words.next().copied().unwrap_or(word));
            self
        })
    }

    fn exchange(&mut self, with: Exchange<'_>) {
        let signals = self.signals.iter_mut().chain(&mut self.next_signals);
        exchange_all(signals.chain(self.controls.as_flattened_mut()), with);
        self.oscillators.iter_mut().for_each(|block| exchange_all(&mut block.phase, with));
        exchange_all(self.function_units.iter_mut().map(|unit| &mut unit.state), with);
        self.sum_units.iter_mut().for_each(|unit| unit.memory.exchange(with));
        for block in &mut self.effectors {
            exchange_all(block.first.iter_mut().chain(&mut block.second), with);
        }
        self.hold_left = with(self.hold_left);
        self.has_sensed = with(self.has_sensed.into()) != 0;
    }
}
