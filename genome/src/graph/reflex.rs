//! Reflexes to light: the few wires that steering needs, made in one mutation.
//!
//! Rewiring an input to a light sensor cuts the rhythm that it carried, so a gait can hardly learn
//! to steer by Sims' mutations alone. A reflex adds the light to what an input already reads,
//! through an ordinary sum neuron. Its place, sign and strength are random.

use super::brain_genes::free_id;
use super::genes::{Genome, Input, Neuron, Signal, Source};
use super::settings::GraphSettings;
use super::tree::{Part, unroll};
use super::validate::WEIGHT;
use crate::brain::Function;
use crate::random::Draw;
use crate::{Rng, normal};

/// The deviation of the gain of a reflex that a random genome is born with.
const INBORN_GAIN: f64 = 0.7;

impl Source {
    pub(super) fn is_light(self) -> bool {
        matches!(self, Self::Own(Signal::Light { .. }) | Self::Parent(Signal::Light { .. }))
    }
}

/// Gives a random genome its reflexes.
pub(super) fn add_random_reflexes(genome: &mut Genome, settings: &GraphSettings, rng: &mut Rng) {
    if settings.lights == 0 || settings.reflexes == 0.0 {
        return;
    }
    let parts = unroll(genome, settings.max_parts);
    for _ in 0..(rng.between([0.0, 2.0 * settings.reflexes]) + 0.5) as usize {
        vary_reflex(genome, &parts, INBORN_GAIN * normal(rng), settings, rng);
    }
    genome.collect_garbage(settings.max_nodes);
}

/// Adds `gain` to one reflex of a jointed part's node, which is made if it is new.
pub(super) fn vary_reflex(
    genome: &mut Genome,
    parts: &[Part],
    gain: f64,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> Option<()> {
    let part = *rng.pick(parts.iter().skip(1))?;
    let light = rng.below(settings.lights) as u8;
    let axis = rng.pick(genome.nodes[part.node].joint_axes())?;
    let mut reflex = Reflex { genome, part, light, settings };
    match rng.below(3) {
        // A turn about x × light swings the part toward the light, or away if the gain is negative.
        0 => reflex.bend(2, 1, gain).or(reflex.bend(1, 2, -gain)),
        1 => reflex.bend(axis, (axis + 1 + rng.below(2)) % 3, gain),
        _ => reflex.stroke(rng.below(3), gain),
    }
}

/// Each kind returns `None` if it changed nothing.
struct Reflex<'a> {
    genome: &'a mut Genome,
    part: Part,
    light: u8,
    settings: &'a GraphSettings,
}

impl Reflex<'_> {
    /// A mirrored part sees the mirror image, so the two of a pair answer a light to one side
    /// differently.
    fn light_input(&self, component: usize, weight: f64) -> Input {
        let signal = Signal::Light { light: self.light, axis: component as u8 };
        Input { source: Source::Own(signal), weight: weight.clamp(WEIGHT[0], WEIGHT[1]) }
    }

    /// One component of the light's direction shifts the middle of the joint's swing about `axis`.
    fn bend(&mut self, axis: usize, component: usize, gain: f64) -> Option<()> {
        let node = &self.genome.nodes[self.part.node];
        node.joint_axes().find(|&other| other == axis)?;
        let (old, light_input) = (node.effectors[axis], self.light_input(component, gain));
        self.genome.nodes[self.part.node].effectors[axis] = if old.source == light_input.source {
            self.light_input(component, old.weight + gain)
        } else if self.part.oscillates_about(axis, self.genome.symmetry) {
            self.add(old, component, gain)?
        } else {
            light_input
        };
        Some(())
    }

    /// One component of the light's direction widens or narrows all the part's oscillations.
    fn stroke(&mut self, component: usize, gain: f64) -> Option<()> {
        let mut changed = None;
        let mut shared: Option<(Input, Input)> = None;
        for index in 0..self.genome.nodes[self.part.node].neurons.len() {
            let neuron = &self.genome.nodes[self.part.node].neurons[index];
            if !neuron.function.is_oscillator() {
                continue;
            }
            // Oscillators that read one source keep sharing a neuron, as room is short.
            let old = neuron.inputs[1];
            let new = match shared {
                Some((was, now)) if was.source == old.source => {
                    Some(Input { weight: old.weight, ..now })
                }
                _ => self.add(Input { weight: 1.0, ..old }, component, gain),
            };
            if let Some(new) = new {
                let weight = old.weight;
                self.genome.nodes[self.part.node].neurons[index].inputs[1] =
                    Input { weight, ..new };
                (shared, changed) = (Some((old, new)), Some(()));
            }
        }
        changed
    }

    /// An input that reads `old` plus the light. A sum that `old` reads is used if it has a place.
    fn add(&mut self, old: Input, component: usize, gain: f64) -> Option<Input> {
        let (light_input, node) = (self.light_input(component, gain), self.part.node);
        let is_read = |neuron: &&mut Neuron| {
            neuron.function == Function::Sum && old.source == Source::Own(Signal::Neuron(neuron.id))
        };
        if let Some(sum) = self.genome.nodes[node].neurons.iter_mut().find(is_read) {
            let same = sum.inputs.iter().position(|input| input.source == light_input.source);
            if let Some(place) = same.or(sum.inputs.iter().position(|input| input.weight == 0.0)) {
                let weight = (sum.inputs[place].weight + gain).clamp(WEIGHT[0], WEIGHT[1]);
                sum.inputs[place] = Input { weight, ..light_input };
                return Some(old);
            }
        }
        let id = free_id(self.genome, Some(node), self.settings)?;
        let inputs = [old, light_input, Input::constant(0.0)];
        self.genome.nodes[node].neurons.push(Neuron { id, function: Function::Sum, inputs });
        Some(Input { source: Source::Own(Signal::Neuron(id)), weight: 1.0 })
    }
}
