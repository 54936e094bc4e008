//! From a tree of branches to a jointed body.

use glam::{DQuat, DVec3};
use sphyl_physics::{Geometry, Pose, Shape};

use super::assembly::{Hinge, Part, assemble};
use super::gait::{POST_SIZE, Rhythm};
use super::tree::Tree;
use super::{BiomorphSettings, Genome};
use crate::Phenotype;

/// In kg.
const VERTEBRA_MASS: f64 = 2.0;
const BRANCH_MASS: f64 = 1.0;
const SPINE_STRENGTH: f64 = 1.2;
/// In metres for a body of [`POST_SIZE`], as are the radii.
const VERTEBRA_HALF_SIZE: DVec3 = DVec3::new(0.2, 0.2, 0.15);
const SPINE_RADIUS: f64 = 0.1;
const TRUNK_RADIUS: f64 = 0.15;
const TWIG_RADIUS: f64 = 0.06;

/// Every branch is a capsule, whether it has a joint or is carried, so all of it meets the ground.
pub(super) fn grow(genome: &Genome, settings: &BiomorphSettings) -> Phenotype {
    let tree = Tree::in_space(genome, settings);
    let rhythm = Rhythm::new(genome, &tree);
    let (scale, girth) = (settings.size / tree.extent(), settings.size / POST_SIZE);
    let mut parts: Vec<Part> = Vec::new();
    // The part that each branch belongs to, and the last vertebra.
    let (mut carriers, mut spine) = (Vec::<usize>::new(), 0);
    for branch in &tree.branches {
        if branch.parent.is_none() {
            let mut part = vertebra(&tree, branch.segment, scale, girth);
            part.hinge = (branch.segment > 0).then(|| Hinge {
                parent: spine,
                at: (branch.start - DVec3::Z * tree.spacing / 2.0) * scale,
                axis: DVec3::NEG_X,
                strength: SPINE_STRENGTH,
                swing: rhythm.of_spine(branch.segment),
            });
            spine = parts.len();
            parts.push(part);
        }
        let parent = branch.parent.map_or(spine, |parent| carriers[parent]);
        let taper = f64::from(tree.depth - branch.level) / f64::from(tree.depth);
        let radius = girth * (TRUNK_RADIUS * taper).max(TWIG_RADIUS);
        let solid = capsule(branch.start * scale, branch.end * scale, radius);
        if branch.level >= genome.joint_depth {
            carriers.push(parent);
            parts[parent].solids.push(solid);
            continue;
        }
        // A branch swings up and down. A vertical one has no such plane, and bends as the spine does.
        let axis = DVec3::Z.cross(branch.end - branch.start).normalize_or(DVec3::NEG_X);
        let swing = rhythm.of_branch(branch);
        let hinge = Hinge { parent, at: branch.start * scale, axis, strength: 1.0, swing };
        let gene = 1 + branch.direction.unsigned_abs() as usize;
        carriers.push(parts.len());
        parts.push(Part { solids: vec![solid], mass: BRANCH_MASS, gene, hinge: Some(hinge) });
    }
    assemble(parts, genome, settings)
}

/// A box at the segment's origin, and a rod to the hinges that it shares with its neighbours.
fn vertebra(tree: &Tree, segment: i32, scale: f64, girth: f64) -> Part {
    let centre = |segment: i32| tree.origin(segment.clamp(0, tree.segments - 1)) * scale;
    let half_size = VERTEBRA_HALF_SIZE * girth;
    let mut solids = vec![Shape::new(Geometry::Box { half_size }, Pose::at(centre(segment)))];
    if tree.segments > 1 {
        let [below, above] = [-1, 1].map(|step| centre(segment).midpoint(centre(segment + step)));
        solids.push(capsule(below, above, SPINE_RADIUS * girth));
    }
    Part { solids, mass: VERTEBRA_MASS, gene: 0, hinge: None }
}

fn capsule(start: DVec3, end: DVec3, radius: f64) -> Shape {
    let geometry = Geometry::Capsule { radius, half_length: start.distance(end) / 2.0 };
    let along = DQuat::from_rotation_arc(DVec3::X, (end - start).normalize());
    Shape::new(geometry, Pose::new(start.midpoint(end), along))
}
