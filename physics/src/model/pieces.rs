//! How a link is divided among segments, each of which holds one mass and one solid.

use glam::{DQuat, DVec3};

use crate::body::Link;
use crate::inertia::Inertia;
use crate::pose::Pose;

/// Turns x into y, y into z and z into x.
const NEXT_AXIS: DQuat = DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5);

/// At most one mass and one solid, which share a frame.
#[derive(Default)]
pub(super) struct Piece {
    /// In the link's frame.
    pub pose: Pose,
    pub mass: f64,
    pub moments: DVec3,
    pub core: DVec3,
    /// Which of the link's shapes.
    pub shape: Option<usize>,
}

/// With `colliders`, the solids are left to those, and the mass is in one piece.
pub(super) fn pieces(link: &Link, colliders: bool) -> Vec<Piece> {
    let is_whole = colliders || link.shapes.iter().any(|shape| shape.exact.is_some());
    let whole = link.inertia.or_else(|| is_whole.then(|| Inertia::sum(link.inertias())));
    let stated = whole.map(|Inertia { mass, pose, moments }| Piece {
        pose,
        mass,
        moments,
        ..Piece::default()
    });
    let shapes = if colliders { &[] } else { &link.shapes[..] };
    let solids = shapes.iter().enumerate().map(|(index, shape)| {
        let (mut core, mut pose) = (shape.geometry.core_and_radius().0, shape.pose);
        let Inertia { mass, mut moments, .. } =
            if whole.is_some() { Inertia::MASSLESS } else { shape.inertia() };
        while core.x < core.max_element() {
            pose.orientation *= NEXT_AXIS;
            (core, moments) = (shifted(core), shifted(moments));
        }
        Piece { pose, mass, moments, core, shape: Some(index) }
    });
    let mut pieces: Vec<Piece> = stated.into_iter().chain(solids).collect();
    if pieces.is_empty() {
        pieces.push(Piece::default());
    }
    pieces
}

/// A core in axes that have its longest side along x, and the turn to those axes.
pub(super) fn longest_side_first(mut core: DVec3) -> (DVec3, DQuat) {
    let mut turn = DQuat::IDENTITY;
    while core.x < core.max_element() {
        (core, turn) = (shifted(core), turn * NEXT_AXIS);
    }
    (core, turn)
}

fn shifted(vector: DVec3) -> DVec3 {
    DVec3::new(vector.y, vector.z, vector.x)
}
