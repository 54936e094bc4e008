//! The tree of parts that a graph unrolls into.

use std::f64::consts::TAU;

use super::genes::{Genome, Reflection, Symmetry};
use super::settings::GraphSettings;

/// One visit to a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub(super) node: usize,
    /// The parent part, and the connection of its node that was followed.
    pub(super) origin: Option<(usize, usize)>,
    /// The product of the scales on the way from the root.
    pub(super) scale: f64,
    /// The sum of the lags on the way from the root, in cycles.
    pub(super) lag: f64,
    /// Whether an odd number of reflections lie on the way from the root.
    pub(super) mirrored: bool,
    /// Whether it is held in a symmetric creature's plane of symmetry.
    pub(super) on_midline: bool,
    /// How far round its parent's x axis it stands from the first of its ring, in radians.
    pub(super) turn: f64,
}

impl Part {
    /// The axis of each degree of freedom that its joint grows.
    pub(super) fn joint_axes<'a>(
        &'a self,
        genome: &'a Genome,
        settings: &GraphSettings,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let keeps_idle = settings.idle_joints;
        let grows = move |&axis: &usize| keeps_idle || self.is_driven_about(axis, genome);
        genome.nodes[self.node].joint_axes().filter(grows)
    }

    /// Whether its effector for this axis is wired up. One that would take the spine out of the
    /// creature's symmetry is so only if it reads a light directly, so that the spine can steer.
    pub(super) fn is_driven_about(&self, axis: usize, genome: &Genome) -> bool {
        self.oscillates_about(axis, genome.symmetry)
            || genome.nodes[self.node].effectors[axis].source.is_light()
    }

    /// Whether the creature's symmetry lets a rhythm turn it about this axis.
    pub(super) fn oscillates_about(&self, axis: usize, symmetry: Symmetry) -> bool {
        !self.on_midline || (axis == 1) == (symmetry == Symmetry::Together)
    }
}

/// The parts, depth first. It stops at `max_parts` + 1, however many more would follow.
pub(super) fn unroll(genome: &Genome, max_parts: usize) -> Vec<Part> {
    let on_midline = genome.symmetry != Symmetry::Free;
    let root = Part {
        node: 0,
        origin: None,
        scale: 1.0,
        lag: 0.0,
        mirrored: false,
        on_midline,
        turn: 0.0,
    };
    let parts = Vec::with_capacity(max_parts + 1);
    let mut walk = Walk { genome, max_parts, parts, visits: vec![0; genome.nodes.len()] };
    walk.visit(root);
    walk.parts
}

struct Walk<'a> {
    genome: &'a Genome,
    max_parts: usize,
    parts: Vec<Part>,
    /// How often each node appears between the root and the current part.
    visits: Vec<usize>,
}

impl Walk<'_> {
    fn visit(&mut self, part: Part) {
        if self.parts.len() > self.max_parts {
            return;
        }
        let index = self.parts.len();
        self.parts.push(part);
        self.visits[part.node] += 1;
        let nodes = &self.genome.nodes;
        let is_terminal = self.visits[part.node] >= nodes[part.node].recursion_limit;
        for (number, connection) in nodes[part.node].connections.iter().enumerate() {
            let node = connection.target;
            let is_used_up = self.visits[node] >= nodes[node].recursion_limit;
            if is_used_up || (connection.terminal_only && !is_terminal) {
                continue;
            }
            let is_paired = connection.reflection == Reflection::Paired;
            let copies =
                if let Reflection::Ring(copies) = connection.reflection { copies } else { 1 };
            let on_midline = part.on_midline && !is_paired && copies == 1;
            let is_reflected = connection.reflection == Reflection::Mirrored && !on_midline;
            let child = Part {
                node,
                origin: Some((index, number)),
                scale: part.scale * connection.scale,
                lag: part.lag + connection.lag,
                mirrored: part.mirrored != is_reflected,
                on_midline,
                turn: 0.0,
            };
            self.visit(child);
            for copy in (1..copies).map(|copy| copy as f64) {
                let lag = child.lag + copy * connection.mirror_lag;
                self.visit(Part { lag, turn: TAU * copy / copies as f64, ..child });
            }
            if is_paired {
                let mirror_lag = match self.genome.symmetry {
                    Symmetry::Together if part.on_midline => 0.0,
                    Symmetry::Alternating if part.on_midline => 0.5,
                    _ => connection.mirror_lag,
                };
                self.visit(Part {
                    mirrored: !child.mirrored,
                    lag: child.lag + mirror_lag,
                    ..child
                });
            }
        }
        self.visits[part.node] -= 1;
    }
}
