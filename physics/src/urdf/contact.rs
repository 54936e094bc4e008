//! Which links never touch each other, and where a floating robot meets the ground.

use super::source::Source;
use crate::body::Body;
use crate::collide::{Manifold, Solid};
use crate::joint::JointKind;

/// Solids this near at the start, in metres, are taken to be built into each other.
const NEAR: f64 = 1e-3;

/// URDF does not say which links collide, and their shapes often overlap by design. As in MoveIt,
/// neighbours do not, nor do links that touch at the start.
pub(super) fn excluded_pairs(body: &Body) -> Vec<[usize; 2]> {
    let mut solids: Vec<Vec<Solid<f64>>> = Vec::new();
    // The nearest link above each that has solids.
    let mut neighbours: Vec<Option<usize>> = Vec::new();
    for (link, pose) in body.links.iter().zip(body.rest_poses()) {
        let nearest = |up: usize| if solids[up].is_empty() { neighbours[up] } else { Some(up) };
        neighbours.push(link.parent.and_then(nearest));
        solids.push(link.shapes.iter().map(|it| Solid::new(it.geometry, pose * it.pose)).collect());
    }
    let mut manifold = Manifold::default();
    let mut pairs = body.colliding_pairs();
    pairs.retain(|&[a, b]| {
        let mut touches = |one: &Solid<f64>| {
            solids[b].iter().any(|other| !manifold.find(one, other, NEAR, 1).is_empty())
        };
        !solids[b].is_empty() && (neighbours[b] == Some(a) || solids[a].iter().any(&mut touches))
    });
    pairs
}

/// Moves all that floats, so that its lowest point is on the plane z = 0.
pub(super) fn set_down(source: &Source, body: &mut Body) {
    let placed = body.links.iter().zip(body.rest_poses()).enumerate();
    let moving = placed.filter(|&(index, _)| body.rigid_group(Some(index)).is_some());
    let lows = moving
        .flat_map(|(_, (link, pose))| link.shapes.iter().map(move |shape| shape.bounds(pose).0.z));
    let Some(lowest) = lows.reduce(f64::min) else {
        let cause = "it has no <collision> shapes, so it has nothing to stand on, and will fall \
                     through the ground";
        return source.warn(None, cause);
    };
    for link in &mut body.links {
        if link.joints.iter().any(|joint| joint.kind == JointKind::Free) {
            link.pose.position.z -= lowest;
        }
    }
}
