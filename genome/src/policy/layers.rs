//! One linear layer, or a tanh layer and then a linear one.

use serde::Serialize;

use crate::{Rng, normal};

/// Sums are kept in this many parts, in a fixed order, so that they are vectors on any processor
/// and have the same bits on all.
const PARTS: usize = 16;

/// The shape of the layers. Each output has its weights and then its bias among the parameters.
#[derive(Debug, PartialEq)]
pub(super) struct Layers {
    inputs: usize,
    /// 0 if there is one layer.
    hidden: usize,
    outputs: usize,
    /// The first layer's weights are their parameters times this.
    gain: f32,
}

/// A layer as a policy's file has it.
#[derive(Serialize)]
pub struct Layer {
    /// A row for each output.
    pub(super) weights: Vec<Vec<f32>>,
    pub(super) bias: Vec<f32>,
    activation: &'static str,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<PARTS>(), b.as_chunks::<PARTS>());
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    let mut sums = [0.0; PARTS];
    for (a, b) in a.iter().zip(b) {
        (0..PARTS).for_each(|part| sums[part] += a[part] * b[part]);
    }
    let quarters: [f32; 4] =
        std::array::from_fn(|i| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]));
    rest + ((quarters[0] + quarters[2]) + (quarters[1] + quarters[3]))
}

fn affine<'a>(rows: &'a [f32], inputs: &'a [f32], gain: f32) -> impl Iterator<Item = f32> + 'a {
    let count = inputs.len();
    rows.chunks_exact(count + 1).map(move |row| gain * dot(&row[..count], inputs) + row[count])
}

impl Layers {
    pub(super) fn new(inputs: usize, hidden: usize, outputs: usize, gain: f32) -> Self {
        Self { inputs, hidden, outputs, gain }
    }

    pub(super) fn inputs(&self) -> usize {
        self.inputs
    }

    fn hidden_size(&self) -> usize {
        self.hidden * (self.inputs + 1)
    }

    pub(super) fn size(&self) -> usize {
        self.hidden_size()
            + self.outputs * (1 + if self.hidden > 0 { self.hidden } else { self.inputs })
    }

    /// Parameters that give 0. Hidden units start as random features, with inputs of unit size.
    pub(super) fn silent(&self, rng: &mut Rng) -> Vec<f32> {
        let deviation = 0.5 / (self.gain * (self.inputs as f32).sqrt());
        let is_weight =
            |index: usize| index < self.hidden_size() && index % (self.inputs + 1) < self.inputs;
        (0..self.size())
            .map(|it| if is_weight(it) { deviation * normal(rng) as f32 } else { 0.0 })
            .collect()
    }

    pub(super) fn apply(
        &self,
        parameters: &[f32],
        inputs: &[f32],
        hidden: &mut Vec<f32>,
        outputs: &mut [f32],
    ) {
        let (first, last) = parameters.split_at(self.hidden_size());
        hidden.clear();
        hidden.extend(affine(first, inputs, self.gain).map(libm::tanhf));
        let values = if self.hidden > 0 {
            affine(last, hidden, 1.0)
        } else {
            affine(last, inputs, self.gain)
        };
        outputs.iter_mut().zip(values).for_each(|(output, value)| *output = value);
    }

    pub(super) fn listed(&self, parameters: &[f32]) -> Vec<Layer> {
        let layer = |rows: &[f32], inputs: usize, gain: f32, activation| {
            let split =
                |row: &[f32]| (row[..inputs].iter().map(|it| it * gain).collect(), row[inputs]);
            let (weights, bias) = rows.chunks_exact(inputs + 1).map(split).unzip();
            Layer { weights, bias, activation }
        };
        match parameters.split_at(self.hidden_size()) {
            ([], only) => vec![layer(only, self.inputs, self.gain, "none")],
            (first, last) => {
                vec![
                    layer(first, self.inputs, self.gain, "tanh"),
                    layer(last, self.hidden, 1.0, "none"),
                ]
            }
        }
    }
}
