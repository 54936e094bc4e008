//! Seams between flush boxes, such as the tiles of a floor.
//!
//! A solid that slides on one tile is a little way into it, and so meets the side of the next,
//! which is inside the floor. Such a ghost contact is dropped, or at the seam itself, made one
//! with the shared face.

use glam::{DMat3, DVec3};

use crate::pose::Pose;
use crate::shape::CollisionFilter;

/// Faces this close to one plane, in metres, are flush.
const FLUSH: f64 = 1e-4;
/// How far beyond a contact the neighbour is looked for, and so the widest gap that is a seam.
const REACH: f64 = 1e-3;

/// A box, and a neighbour that is welded to it with a face in the same plane as one of its own.
/// All is in the frame of the box's centre.
#[derive(Clone, Debug)]
pub(crate) struct Seam {
    half_size: DVec3,
    /// The shared face's outward normal.
    face: DVec3,
    neighbour_from_box: Pose,
    neighbour_half_size: DVec3,
}

/// A box at rest.
pub(super) struct Tile {
    /// The caller's own number for it.
    pub index: usize,
    /// The same for boxes that cannot move against each other.
    pub welded_to: Option<usize>,
    pub filter: CollisionFilter,
    pub frame: Pose,
    pub half_size: DVec3,
}

/// Each seam, with the index of its box.
pub(super) fn find_seams(tiles: &[Tile]) -> Vec<(usize, Seam)> {
    let mut seams = Vec::new();
    for tile in tiles {
        for other in tiles.iter().filter(|other| other.index != tile.index) {
            if (tile.welded_to, tile.filter) == (other.welded_to, other.filter) {
                let pose = tile.frame.inverse() * other.frame;
                let between = Seam::between(tile.half_size, pose, other.half_size);
                seams.extend(between.into_iter().map(|seam| (tile.index, seam)));
            }
        }
    }
    seams
}

impl Seam {
    /// One for each face that the two share, if they touch. `pose` is the neighbour's.
    fn between(half_size: DVec3, pose: Pose, neighbour_half_size: DVec3) -> Vec<Self> {
        let axes = DMat3::from_quat(pose.orientation);
        let extent = axes.abs() * neighbour_half_size;
        if (pose.position.abs() - extent - half_size).max_element() > REACH {
            return Vec::new();
        }
        let is_flush = |face: &DVec3| {
            let step = pose.position.dot(*face) + (extent - half_size).dot(face.abs());
            (axes.transpose() * *face).abs().max_element() > 1.0 - 1e-8 && step.abs() < FLUSH
        };
        let faces = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter(is_flush);
        let neighbour_from_box = pose.inverse();
        faces
            .map(|face| Self { half_size, face, neighbour_from_box, neighbour_half_size })
            .collect()
    }

    /// Whether a contact at this `point` of the box, which would push a solid centred at `other`
    /// along `normal`, has that solid above the shared face and pushes it back across the seam.
    pub(crate) fn hides(&self, point: DVec3, normal: DVec3, other: DVec3) -> bool {
        let sideways = normal.reject_from_normalized(self.face);
        let beyond = point + sideways * (REACH / sideways.length());
        let is_in =
            |at: DVec3, half_size: DVec3| (at.abs() - half_size).max_element() < 2.0 * FLUSH;
        other.dot(self.face) > self.half_size.dot(self.face.abs())
            && sideways.length() > 1e-3
            && !is_in(beyond, self.half_size)
            && is_in(self.neighbour_from_box * beyond, self.neighbour_half_size)
    }

    /// The shared face's normal and the height of `point` above it, if that is over the box or the
    /// gap beside it. Any further off, the neighbour bears it. Well under `lowest`, this is not the
    /// face that it lies on.
    pub(crate) fn face_under(&self, point: DVec3, lowest: f64) -> Option<(DVec3, f64)> {
        let height = point.dot(self.face) - self.half_size.dot(self.face.abs());
        let across = point.reject_from_normalized(self.face);
        let is_over = (across.abs() - self.half_size).max_element() < REACH;
        (is_over && height > lowest - REACH).then_some((self.face, height))
    }
}
