//! GOLEM's mutations.
//!
//! The paper does not say how loops arise. Here a split may keep what it splits: a bar stays
//! beside its two halves, and a neighbour is joined to both halves of a vertex.

use glam::DVec3;
use sphyl_physics::truss::Bar;

use super::{Actuator, Genome, GolemEncoding, GolemSettings, Neuron};
use crate::random::Draw;
use crate::{Rng, normal};

/// Standard deviations of a perturbation: to a bar, as a share of its length, and to a weight.
const LENGTH_NUDGE: f64 = 0.2;
const WEIGHT_NUDGE: f64 = 0.6;
/// A mutation is given up after this many rounds in which nothing could be done.
const MAX_ROUNDS: usize = 5000;

/// `None` if it cannot be applied. The result is checked afterward.
pub(super) type Operator = fn(&mut Genome, &GolemSettings, &mut Rng) -> Option<()>;

impl GolemEncoding {
    /// At least one change.
    pub(super) fn mutate_once(&self, genome: &mut Genome, rng: &mut Rng) {
        let chances = &self.settings.mutations;
        let kinds: [(f64, &[Operator]); 4] = [
            (chances.nudge, &[perturb_length, perturb_weight]),
            (chances.add_or_remove, &[add_bar, remove_bar, add_neuron, remove_neuron]),
            (chances.split, &[split_vertex, split_bar]),
            (chances.attach_or_detach, &[attach, detach]),
        ];
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for (chance, operators) in kinds {
                if rng.chance(chance) {
                    has_changed |= self.vary(genome, operators[rng.below(operators.len())], rng);
                }
            }
            if has_changed {
                return;
            }
        }
    }

    /// Applies an operator, unless the result would be invalid or could not be assembled.
    pub(super) fn vary(&self, genome: &mut Genome, operator: Operator, rng: &mut Rng) -> bool {
        let mut child = genome.clone();
        if operator(&mut child, &self.settings, rng).is_none()
            || child.check(&self.settings).is_err()
        {
            return false;
        }
        if child.bars != genome.bars && !child.bars.is_empty() {
            // The vertices follow the bars, so that the next small change starts from a fit.
            let mut truss = self.truss(&child);
            if !truss.unstress() {
                return false;
            }
            child.vertices = truss.vertices;
        }
        *genome = child;
        true
    }
}

fn direction(rng: &mut Rng) -> DVec3 {
    DVec3::new(normal(rng), normal(rng), normal(rng)).normalize_or(DVec3::X)
}

impl Genome {
    fn add_vertex(&mut self, at: DVec3) -> usize {
        self.vertices.push(at);
        self.vertices.len() - 1
    }

    /// A bar that just fits between two vertices.
    fn bar(&self, ends: [usize; 2], stiffness: f64) -> Bar {
        Bar { ends, length: self.vertices[ends[0]].distance(self.vertices[ends[1]]), stiffness }
    }

    fn bars_at(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.bars.len()).filter(move |&bar| self.bars[bar].ends.contains(&vertex))
    }
}

/// An index into a list that has lost the item at `removed`.
fn renumber(index: &mut usize, removed: usize) {
    *index -= usize::from(*index > removed);
}

fn perturb_length(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let bar = rng.pick(0..genome.bars.len())?;
    genome.bars[bar].length *= 1.0 + LENGTH_NUDGE * rng.between([0.0, 1.0]) * normal(rng);
    Some(())
}

/// A threshold counts as the weight from a neuron that always fires.
fn perturb_weight(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let neuron = rng.pick(0..genome.neurons.len())?;
    let Neuron { threshold, weights } = &mut genome.neurons[neuron];
    let which = rng.below(weights.len() + 1);
    let weight = weights.get_mut(which).unwrap_or(threshold);
    *weight = (*weight + WEIGHT_NUDGE * normal(rng)).clamp(-1.0, 1.0);
    Some(())
}

pub(super) fn add_bar(genome: &mut Genome, settings: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let from = rng.pick(0..genome.vertices.len()).unwrap_or_else(|| genome.add_vertex(DVec3::ZERO));
    let length = rng.between([settings.bar_length[0], settings.bar_length[1] / 2.0]);
    let to = genome.add_vertex(genome.vertices[from] + length * direction(rng));
    genome.bars.push(genome.bar([from, to], settings.stiffness));
    Some(())
}

fn remove_bar(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let tip =
        rng.pick((0..genome.vertices.len()).filter(|&tip| genome.bars_at(tip).count() == 1))?;
    let bar = genome.bars_at(tip).next()?;
    genome.vertices.remove(tip);
    genome.bars.remove(bar);
    genome.bars.iter_mut().flat_map(|bar| &mut bar.ends).for_each(|end| renumber(end, tip));
    genome.actuators.retain(|actuator| actuator.bar != bar);
    genome.actuators.iter_mut().for_each(|actuator| renumber(&mut actuator.bar, bar));
    Some(())
}

pub(super) fn add_neuron(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let weights = vec![0.0; genome.neurons.len()];
    genome.neurons.push(Neuron { threshold: rng.between([-1.0, 1.0]), weights });
    genome.neurons.iter_mut().for_each(|neuron| neuron.weights.push(0.0));
    Some(())
}

fn remove_neuron(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let is_idle =
        |&neuron: &usize| genome.actuators.iter().all(|actuator| actuator.neuron != neuron);
    let idle = rng.pick((0..genome.neurons.len()).filter(is_idle))?;
    genome.neurons.remove(idle);
    genome.neurons.iter_mut().for_each(|neuron| _ = neuron.weights.remove(idle));
    genome.actuators.iter_mut().for_each(|actuator| renumber(&mut actuator.neuron, idle));
    Some(())
}

pub(super) fn split_vertex(
    genome: &mut Genome,
    settings: &GolemSettings,
    rng: &mut Rng,
) -> Option<()> {
    let old = rng.pick(0..genome.vertices.len())?;
    let gap = settings.bar_length[0] * rng.between([1.0, 3.0]);
    let new = genome.add_vertex(genome.vertices[old] + gap * direction(rng));
    for index in genome.bars_at(old).collect::<Vec<_>>() {
        let Bar { ends, stiffness, .. } = genome.bars[index];
        let moved = genome.bar(ends.map(|end| if end == old { new } else { end }), stiffness);
        match rng.below(4) {
            0 => {}
            1 => genome.bars[index] = moved,
            _ => genome.bars.push(moved),
        }
    }
    genome.bars.push(genome.bar([old, new], settings.stiffness));
    Some(())
}

pub(super) fn split_bar(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let index = rng.pick(0..genome.bars.len())?;
    let Bar { ends: [a, b], length, stiffness } = genome.bars[index];
    let along = genome.vertices[a].lerp(genome.vertices[b], rng.between([0.25, 0.75]));
    let middle = genome.add_vertex(along + length * rng.between([0.1, 0.8]) * direction(rng));
    let halves = [[a, middle], [middle, b]].map(|ends| genome.bar(ends, stiffness));
    genome.bars.extend(halves);
    if rng.chance(0.5) {
        // The last half takes the old bar's place, and so its actuator.
        genome.bars.swap_remove(index);
    }
    Some(())
}

pub(super) fn attach(genome: &mut Genome, settings: &GolemSettings, rng: &mut Rng) -> Option<()> {
    let (bar, neuron) = (rng.pick(0..genome.bars.len())?, rng.pick(0..genome.neurons.len())?);
    genome.actuators.retain(|actuator| actuator.bar != bar);
    genome.actuators.push(Actuator { bar, neuron, range: rng.between(settings.actuator_range) });
    Some(())
}

fn detach(genome: &mut Genome, _: &GolemSettings, rng: &mut Rng) -> Option<()> {
    genome.actuators.remove(rng.pick(0..genome.actuators.len())?);
    Some(())
}
