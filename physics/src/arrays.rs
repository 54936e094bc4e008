//! A whole batch's state, as flat arrays.

use glam::DVec3;

use crate::pose::Pose;

/// What [`Batch::read`](crate::Batch::read) gives: the loaded lanes' values end to end, in the
/// order of the lanes. If all hold one model, each array is a matrix with a row for each lane.
///
/// The values of a body that has diverged keep their places, and have no meaning.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Arrays {
    /// Positions in MuJoCo's coordinates: [`Model::nq`](crate::Model::nq) for each body.
    pub qpos: Vec<f64>,
    /// Velocities in MuJoCo's coordinates: [`Model::nv`](crate::Model::nv) for each body.
    pub qvel: Vec<f64>,
    /// Each link's frame in the world.
    pub link_poses: Vec<Pose>,
    /// The sum of the last step's contact forces on each link, in the world's axes, in newtons.
    pub contact_forces: Vec<DVec3>,
    /// Their torque about the link's origin.
    pub contact_torques: Vec<DVec3>,
    /// Whether each body has blown up.
    pub diverged: Vec<bool>,
}

impl Arrays {
    pub(crate) fn clear(&mut self) {
        let Self { qpos, qvel, link_poses, contact_forces, contact_torques, diverged } = self;
        qpos.clear();
        qvel.clear();
        link_poses.clear();
        contact_forces.clear();
        contact_torques.clear();
        diverged.clear();
    }
}
