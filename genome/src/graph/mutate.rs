//! One mutation, drawn from Sims' steps on the body graph and on the neural graphs.

use super::body_genes::{add_connection, add_node, random_joint, random_symmetry};
use super::brain_genes::{add_neuron, oscillator_inputs, random_function, random_source};
use super::colour_genes::mutate_colour;
use super::expression::{Expression, InputLocus};
use super::genes::{Genome, Input, Reflection, Signal, Source};
use super::reflex::vary_reflex;
use super::settings::{GraphSettings, PartShape};
use super::validate::{ANGLE, LAG, MAX_PARTS, RING, SCALE, TILT, WEIGHT};
use crate::random::Draw;
use crate::{Rng, normal};
use sphyl_physics::JointType;

/// Changes one expressed gene, if it finds one that can change, and collects the garbage.
pub(super) fn mutate_once(genome: &mut Genome, settings: &GraphSettings, rng: &mut Rng) {
    let expressed = Expression::of(genome, settings);
    let before = genome.clone();
    let odds = &settings.mutations;
    let kinds: [(fn(&mut _) -> _, _); 12] = [
        (Mutation::node, odds.node),
        (Mutation::add_node, odds.add_node),
        (Mutation::connection, odds.connection),
        (Mutation::add_connection, odds.add_connection),
        (Mutation::remove_connection, odds.remove_connection),
        (Mutation::neuron, odds.neuron),
        (Mutation::add_neuron, odds.add_neuron),
        (Mutation::weight, odds.weight),
        (Mutation::rewire, odds.rewire),
        (Mutation::rhythm, odds.rhythm),
        (Mutation::colour, if settings.colour { odds.colour } else { 0.0 }),
        (Mutation::reflex, if settings.lights > 0 { odds.reflex } else { 0.0 }),
    ];
    let mut mutation = Mutation { genome, expressed, settings, rng };
    for _ in 0..32 {
        let kind = mutation.rng.weighted(&kinds);
        if kind(&mut mutation).is_some() && *mutation.genome != before {
            break;
        }
    }
    genome.collect_garbage(settings.max_nodes);
}

/// Each kind returns `None`, having changed nothing, if it finds nothing to act on.
struct Mutation<'a> {
    genome: &'a mut Genome,
    expressed: Expression,
    settings: &'a GraphSettings,
    rng: &'a mut Rng,
}

impl Mutation<'_> {
    /// Bell-shaped noise of several widths, so that a gene can both be tuned and leap.
    fn noise(&mut self) -> f64 {
        let width = self.rng.weighted(&[(0.3, 1.0), (1.0, 1.5), (2.5, 0.5)]);
        normal(self.rng) * width * self.settings.mutation_size
    }

    fn node(&mut self) -> Option<()> {
        let index = self.rng.pick(self.expressed.nodes.iter().copied())?;
        let has_joint = self.expressed.parts[1..].iter().any(|part| part.node == index);
        let recurs = self.genome.parents_of(index).any(|parent| parent >= index);
        let noise = self.noise();
        let (node, settings, rng) = (&mut self.genome.nodes[index], self.settings, &mut *self.rng);
        match rng.below(10) {
            0..5 => {
                let is_box = settings.shape_of(node.role) == PartShape::Box;
                let axis = rng.below(if is_box { 3 } else { 2 });
                let range = settings.sizes_of(node)[axis];
                perturb(&mut node.size[axis], noise, range);
            }
            5..7 if has_joint => {
                let is_ball = node.joint == JointType::Spherical;
                let axis = if is_ball { 2 } else { rng.pick(node.joint_axes())? };
                perturb(&mut node.joint_limits[axis], noise, settings.joint_limit);
            }
            7 if has_joint => node.joint = random_joint(settings, rng),
            8..10 if recurs => {
                let step = if noise > 0.0 { 1 } else { -1 };
                let limit = node.recursion_limit.saturating_add_signed(step);
                node.recursion_limit = limit.clamp(1, MAX_PARTS);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_node(&mut self) -> Option<()> {
        let parent = self.rng.pick(self.expressed.nodes.iter().copied())?;
        add_node(self.genome, parent, self.settings, self.rng).then_some(())
    }

    fn connection(&mut self) -> Option<()> {
        let (node, index) = self.rng.pick(self.expressed.connections.iter().copied())?;
        // Symmetry overrides some genes of what grows on the midline, or from it.
        let children = || self.expressed.children(node, index);
        let is_free = children().any(|child| !child.on_midline);
        let parents = children().filter_map(|child| child.origin);
        let parent_is_free =
            { parents }.any(|(parent, _)| !self.expressed.parts[parent].on_midline);
        let has_rhythm = self.settings.shared_rhythm;
        let recurs = self.genome.nodes[node].recursion_limit > 1;
        let (noise, nodes) = (self.noise(), self.genome.nodes.len());
        let gene = &mut self.genome.nodes[node].connections[index];
        let is_paired = gene.reflection == Reflection::Paired;
        match self.rng.below(22) {
            0..3 => perturb(&mut gene.along, noise, [-1.0, 1.0]),
            3..5 if is_free => perturb_angle(&mut gene.around, noise / 2.0, ANGLE),
            5..7 if is_free => perturb_angle(&mut gene.orientation[0], noise / 2.0, ANGLE),
            7..10 => perturb(&mut gene.orientation[1], noise, TILT),
            10..12 if is_free => perturb(&mut gene.orientation[2], noise, TILT),
            12..14 => perturb(&mut gene.scale, noise, SCALE),
            14..18 if has_rhythm => perturb_angle(&mut gene.lag, noise, LAG),
            18 if has_rhythm && is_paired && parent_is_free => {
                perturb_angle(&mut gene.mirror_lag, noise, LAG)
            }
            19 => {
                if let Reflection::Ring(copies) = &mut gene.reflection {
                    *copies = (if noise > 0.0 { *copies + 1 } else { *copies - 1 })
                        .clamp(RING[0], RING[1]);
                    return Some(());
                }
                let others = [Reflection::Plain, Reflection::Mirrored, Reflection::Paired];
                let differs = |&other: &Reflection| match is_free {
                    true => other != gene.reflection,
                    false => other == Reflection::Paired,
                };
                gene.reflection = self.rng.pick(others.into_iter().filter(differs))?;
            }
            20 if recurs => gene.terminal_only = !gene.terminal_only,
            // It would put a leg where a plan has its head.
            21 if self.settings.plans.is_empty() => gene.target = self.rng.below(nodes),
            _ => return None,
        }
        Some(())
    }

    fn add_connection(&mut self) -> Option<()> {
        let node = self.rng.pick(self.expressed.nodes.iter().copied())?;
        let target = self.rng.below(self.genome.nodes.len());
        add_connection(self.genome, [node, target], self.settings, self.rng).then_some(())
    }

    fn remove_connection(&mut self) -> Option<()> {
        let (node, index) = self.rng.pick(self.expressed.connections.iter().copied())?;
        self.genome.nodes[node].remove_connection(index);
        Some(())
    }

    fn neuron(&mut self) -> Option<()> {
        let (home, index) = self.rng.pick(self.expressed.neurons.iter().copied())?;
        let function = random_function(self.settings, self.rng);
        let neuron = &mut self.genome.neurons_mut(home)[index];
        if function.is_oscillator() && !neuron.function.is_oscillator() {
            neuron.inputs = oscillator_inputs(self.settings, self.rng);
        }
        neuron.function = function;
        Some(())
    }

    /// Splices a neuron into an input, in the reader's own node or in the centre.
    fn add_neuron(&mut self) -> Option<()> {
        let locus = self.locus()?;
        let old = locus.get(self.genome);
        let home = locus.home().filter(|_| self.rng.chance(0.85));
        // A central neuron cannot read what is relative to a part.
        let first = (home == locus.home()).then_some(Input { weight: 1.0, ..old });
        let id = add_neuron(self.genome, home, first, self.settings, self.rng)?;
        let source = home.map_or(Source::Central(id), |_| Source::Own(Signal::Neuron(id)));
        locus.set(self.genome, Input { source, weight: nonzero_weight(old.weight) });
        Some(())
    }

    fn weight(&mut self) -> Option<()> {
        let locus = self.locus()?;
        let Input { source, weight } = locus.get(self.genome);
        let weight = match self.rng.chance(0.05) {
            true => -weight,
            false => weight + 2.0 * self.noise() * weight.abs().max(1.0),
        };
        locus.set(self.genome, Input { source, weight: weight.clamp(WEIGHT[0], WEIGHT[1]) });
        Some(())
    }

    fn rewire(&mut self) -> Option<()> {
        let locus = self.locus()?;
        let source = random_source(self.genome, locus.home(), self.settings, self.rng);
        let weight = nonzero_weight(locus.get(self.genome).weight);
        locus.set(self.genome, Input { source, weight });
        Some(())
    }

    fn rhythm(&mut self) -> Option<()> {
        if self.rng.chance(0.15) {
            self.genome.symmetry = random_symmetry(self.settings, self.rng);
        } else if self.settings.shared_rhythm {
            let noise = self.noise();
            perturb(&mut self.genome.tempo, noise, self.settings.frequency);
        }
        Some(())
    }

    fn colour(&mut self) -> Option<()> {
        let node = self.rng.pick(self.expressed.nodes.iter().copied())?;
        let noise = self.noise();
        mutate_colour(self.genome, node, noise, self.settings, self.rng)
    }

    fn reflex(&mut self) -> Option<()> {
        let gain = 4.0 * self.noise();
        vary_reflex(self.genome, &self.expressed.parts, gain, self.settings, self.rng)
    }

    /// An expressed input. Those that read the tempo are left alone, so oscillators keep in step.
    fn locus(&mut self) -> Option<InputLocus> {
        let loci = self.expressed.loci.iter().copied();
        self.rng.pick(loci.filter(|locus| locus.get(self.genome).source != Source::Tempo))
    }
}

/// A weight through which a new source can be heard.
fn nonzero_weight(weight: f64) -> f64 {
    if weight == 0.0 { 0.5 } else { weight }
}

/// Moves a gene by a share of its range, and stops at the ends.
fn perturb(gene: &mut f64, share: f64, [low, high]: [f64; 2]) {
    *gene = (*gene + share * (high - low)).clamp(low, high);
}

/// Moves a gene by a share of a range whose ends meet, and whose middle is 0.
fn perturb_angle(gene: &mut f64, share: f64, [low, high]: [f64; 2]) {
    *gene = libm::remainder(*gene + share * (high - low), high - low);
}
