//! Each link's mass, and what stands in for one that the file leaves out.

use glam::{DMat3, DVec3};

use super::Result;
use super::description::{Description, pose};
use super::source::Source;
use super::tree::Tree;
use crate::inertia::Inertia;
use crate::pose::Pose;

/// A ball of 1 g and radius 5 cm.
const TOKEN: Inertia = Inertia { mass: 1e-3, pose: Pose::IDENTITY, moments: DVec3::splat(1e-6) };
/// The moment of inertia for each kilogram of a ball of radius 5 mm, in m².
const LEAST_MOMENT: f64 = 1e-5;

/// The links must have their solids already.
pub(super) fn attach(source: &Source, robot: &Description, tree: &mut Tree) -> Result<()> {
    if let Some(link) = robot.links.iter().find(|link| link.inertial.mass.value < 0.0) {
        return Err(source.error(&link.place, "its mass must be 0 or more"));
    }
    let mut carried = vec![0.0; tree.links.len()];
    for (index, link) in tree.links.iter_mut().enumerate().rev() {
        let members = &tree.members[index];
        let placed =
            |&(member, frame): &(usize, Pose)| stated(&robot.links[member].inertial, frame);
        let mut inertia = Inertia::sum(members.iter().map(placed));
        carried[index] += inertia.mass;
        if let Some(parent) = link.parent {
            carried[parent] += carried[index];
        }

        let warn = |cause: &str| source.warn(&robot.links[members[0].0].place, cause);
        if link.joints.is_empty() {
            // A fixed base's inertia has no effect.
            inertia.moments = inertia.moments.max(DVec3::ZERO);
        } else if inertia.mass > 0.0 {
            if inertia.moments.min_element() <= 1e-12 * inertia.moments.max_element() {
                warn("a moment of its inertia is 0 or less, and is raised to that of a 1 cm ball");
                inertia.moments = inertia.moments.max(DVec3::splat(LEAST_MOMENT * inertia.mass));
            } else if inertia.is_impossible() {
                warn(
                    "no real body has its inertia, as one moment is over the sum of the other two",
                );
            }
        } else if carried[index] > 0.0 && link.parent.is_some() {
            warn("it moves but has no mass, so its joint is given a slight armature");
            // Without it, three such hinges in gimbal lock would have no inertia at all.
            link.joints.iter_mut().for_each(|it| it.armature = LEAST_MOMENT * carried[index]);
        } else if link.mass() > 0.0 {
            warn("it moves but has no mass, so its collision shapes are made as dense as water");
            inertia = Inertia::sum(link.inertias());
        } else {
            warn("it moves but has no mass, so it is given 1 g");
            inertia = TOKEN;
        }
        link.inertia = Some(inertia);
    }
    Ok(())
}

fn stated(inertial: &urdf_rs::Inertial, frame: Pose) -> Inertia {
    let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = inertial.inertia;
    let tensor = DMat3::from_cols_array(&[ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz]);
    Inertia::from_tensor(inertial.mass.value, frame * pose(&inertial.origin), tensor)
}
