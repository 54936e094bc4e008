//! Between our f64 and Rapier's f32, which is built on another version of glam.

use glam::{DQuat, DVec3};
use rapier3d::math as theirs;
use sphyl_physics::Pose;

pub(super) fn vector(ours: DVec3) -> theirs::Vector {
    theirs::Vector::from_array(ours.as_vec3().to_array())
}

pub(super) fn rotation(ours: DQuat) -> theirs::Rotation {
    theirs::Rotation::from_array(ours.as_quat().to_array())
}

pub(super) fn pose(ours: Pose) -> theirs::Pose {
    theirs::Pose::from_parts(vector(ours.position), rotation(ours.orientation))
}

pub(super) fn our_vector(vector: theirs::Vector) -> DVec3 {
    DVec3::from_array(vector.to_array().map(f64::from))
}

pub(super) fn our_pose(pose: &theirs::Pose) -> Pose {
    let orientation = DQuat::from_array(pose.rotation.to_array().map(f64::from));
    Pose::new(our_vector(pose.translation), orientation.normalize())
}
