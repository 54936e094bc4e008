//! New body genes: random nodes and connections, placed where they are likely to fit.

use std::f64::consts::{FRAC_PI_2, PI};

use sphyl_physics::JointType;

use super::body::END_OF_SIDE;
use super::brain_genes::wire_effectors;
use super::genes::{Connection, Genome, Node, Reflection, Role, Symmetry};
use super::settings::GraphSettings;
use super::validate::{ANGLE, LAG, MAX_PARTS};
use crate::Rng;
use crate::random::Draw;

/// A genome of one part.
pub(super) fn single_part(settings: &GraphSettings, rng: &mut Rng) -> Genome {
    let mut genome = Genome {
        nodes: vec![bare_node(Role::Trunk, settings, rng)],
        central: Vec::new(),
        tempo: rng.between(settings.frequency),
        symmetry: random_symmetry(settings, rng),
    };
    wire_effectors(&mut genome, 0, settings, rng);
    genome
}

pub(super) fn random_symmetry(settings: &GraphSettings, rng: &mut Rng) -> Symmetry {
    let half = settings.symmetry / 2.0;
    let free = 1.0 - settings.symmetry;
    rng.weighted(&[
        (Symmetry::Free, free),
        (Symmetry::Together, half),
        (Symmetry::Alternating, half),
    ])
}

pub(super) fn random_joint(settings: &GraphSettings, rng: &mut Rng) -> JointType {
    settings.joints[rng.below(settings.joints.len())]
}

fn bare_node(role: Role, settings: &GraphSettings, rng: &mut Rng) -> Node {
    Node {
        size: settings.sizes(role).map(|range| rng.between(range)),
        joint: random_joint(settings, rng),
        joint_limits: [(); 3].map(|()| rng.between(settings.joint_limit)),
        ..Node::new(role, [0.0; 3])
    }
}

/// A connection from `node` to `target`. It continues the part from its tip if that is free, and
/// is otherwise a limb on its side.
pub(super) fn random_connection(
    genome: &Genome,
    node: usize,
    target: usize,
    rng: &mut Rng,
) -> Connection {
    let parent = &genome.nodes[node];
    let tip_is_free = parent.connections.iter().all(|other| other.along <= END_OF_SIDE);
    let is_loop = target == node;
    let ends_chain = !tip_is_free && !is_loop && parent.recursion_limit > 1 && rng.chance(0.2);
    let tip_odds = match (is_loop, node) {
        (true, _) => 0.95,
        (false, 0) => 0.25,
        (false, _) => 0.7,
    };
    let mut connection = Connection {
        target,
        along: 1.0,
        around: rng.sign() * FRAC_PI_2,
        orientation: [0.0; 3],
        scale: rng.between([0.8, 1.05]),
        reflection: Reflection::Plain,
        terminal_only: ends_chain,
        lag: rng.between([-0.3, 0.3]),
        mirror_lag: rng.weighted(&[(0.0, 1.0), (LAG[1], 1.0)]),
    };
    if ends_chain || (tip_is_free && rng.chance(tip_odds)) {
        if rng.chance(0.5) {
            connection.orientation = [(); 3].map(|()| rng.between([-0.7, 0.7]));
        }
        return connection;
    }
    // The near end of any part but the root is taken by its own parent.
    connection.along = rng.between([if node == 0 { -0.8 } else { -0.2 }, END_OF_SIDE]);
    connection.orientation = [PI, 0.6, 0.6].map(|most| rng.between([-most, most]));
    let reflections =
        [(Reflection::Paired, 8.0), (Reflection::Plain, 1.0), (Reflection::Mirrored, 1.0)];
    connection.reflection = rng.weighted(&reflections);
    // The halves of a pair must stay clear of the plane between them.
    let is_paired = connection.reflection == Reflection::Paired;
    connection.around = rng.between(if is_paired { [-0.7, 0.4] } else { ANGLE });
    connection
}

/// Sims' second step: a random node, which survives because `parent` connects to it. Returns
/// whether there was room.
pub(super) fn add_node(
    genome: &mut Genome,
    parent: usize,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> bool {
    let node = genome.nodes.len();
    if node >= settings.max_nodes || !has_room(genome, parent, settings) {
        return false;
    }
    let connection = random_connection(genome, parent, node, rng);
    let child = match settings.plans.is_empty() {
        true => bare_node(Role::Trunk, settings, rng),
        false => outgrowth(&genome.nodes[parent], &connection, settings, rng),
    };
    genome.nodes[parent].connections.push(connection);
    genome.nodes.push(child);
    wire_effectors(genome, node, settings, rng);
    true
}

/// A node that suits its place, in its parent's colour: only a trunk's tip grows more trunk, and a
/// fin only more fin.
fn outgrowth(parent: &Node, place: &Connection, settings: &GraphSettings, rng: &mut Rng) -> Node {
    let role = match parent.role {
        Role::Trunk if place.along > END_OF_SIDE && rng.chance(0.5) => Role::Trunk,
        Role::Trunk | Role::Limb if rng.chance(0.5) => Role::Limb,
        _ => Role::Fin,
    };
    Node { colour: parent.colour, ..bare_node(role, settings, rng) }
}

/// Half of Sims' fourth step. Returns whether there was room.
pub(super) fn add_connection(
    genome: &mut Genome,
    [node, target]: [usize; 2],
    settings: &GraphSettings,
    rng: &mut Rng,
) -> bool {
    if !has_room(genome, node, settings) {
        return false;
    }
    let connection = random_connection(genome, node, target, rng);
    genome.nodes[node].connections.push(connection);
    // A connection that closes a cycle grows nothing unless its target may recur.
    let limit = &mut genome.nodes[target].recursion_limit;
    if target <= node && *limit == 1 {
        *limit = (2 + rng.below(settings.max_parts - 1).min(rng.below(settings.max_parts - 1)))
            .min(MAX_PARTS);
    }
    true
}

fn has_room(genome: &Genome, node: usize, settings: &GraphSettings) -> bool {
    genome.nodes[node].connections.len() < settings.max_connections
}
