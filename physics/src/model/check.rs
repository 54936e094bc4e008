//! What a description must satisfy before it is compiled.

use glam::DVec3;

use super::{Compiled, Motor};
use crate::actuator::{Actuator, Drive, Transmission};
use crate::body::{Body, Link, Spring};
use crate::geometry::Geometry;
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::world::World;

/// The most links that a body may have.
pub const MAX_LINKS: usize = 1024;
/// The most joints and solids that a body may have, together.
pub const MAX_PIECES: usize = 4096;
/// The most springs that a body may have.
pub const MAX_SPRINGS: usize = 384;
/// No size, mass or gain may be greater, so that their products fit in an f32.
const LARGEST: f64 = 1e12;

/// Why a description or a state was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
#[non_exhaustive]
pub struct ModelError {
    /// The link, actuator or setting at fault.
    pub place: String,
    /// What is wrong with it.
    pub cause: String,
}

impl ModelError {
    pub(crate) fn new(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { place: place.into(), cause: cause.into() }
    }

    pub(super) fn of(noun: &str, index: usize, name: &str, cause: &str) -> Self {
        let place = match name {
            "" => format!("{noun} {index}"),
            name => format!("{noun} {name:?}"),
        };
        Self::new(place, cause)
    }
}

pub(super) type Check = Result<(), &'static str>;

pub(super) fn require(holds: bool, cause: &'static str) -> Check {
    if holds { Ok(()) } else { Err(cause) }
}

pub(crate) fn usable(value: f64) -> bool {
    value.abs() <= LARGEST
}

pub(super) fn usable_vector(vector: DVec3) -> bool {
    vector.to_array().into_iter().all(usable)
}

pub(super) fn not_negative(value: f64) -> bool {
    (0.0..=LARGEST).contains(&value)
}

pub(super) fn ordered(range: Option<[f64; 2]>) -> bool {
    range.is_none_or(|[low, high]| low <= high)
}

pub(super) fn pose(pose: Pose) -> Check {
    require(usable_vector(pose.position), "a position is not a number up to 1e12")?;
    require(pose.orientation.is_normalized(), "an orientation is not a unit quaternion")
}

pub(super) fn description(body: &Body, world: &World) -> Result<(), ModelError> {
    surroundings(world).map_err(|cause| ModelError::new("the world", cause))?;
    let links = body.links.len();
    let pieces: usize = body.links.iter().map(|link| link.joints.len() + link.shapes.len()).sum();
    if links > MAX_LINKS || pieces > MAX_PIECES {
        let cause = format!(
            "it has {links} links and {pieces} joints and solids; the limits are {MAX_LINKS} and {MAX_PIECES}"
        );
        return Err(ModelError::new("the body", cause));
    }
    for (index, each) in body.links.iter().enumerate() {
        link(index, each).map_err(|cause| ModelError::of("link", index, &each.name, cause))?;
    }
    if body.springs.len() > MAX_SPRINGS {
        let cause = format!("it has {} springs; the limit is {MAX_SPRINGS}", body.springs.len());
        return Err(ModelError::new("the body", cause));
    }
    for (index, each) in body.springs.iter().enumerate() {
        spring(body, each).map_err(|cause| ModelError::of("spring", index, "", cause))?;
    }
    let mut driven = std::collections::HashSet::new();
    for (index, each) in body.actuators.iter().enumerate() {
        let is_motor = Motor::can_be(each) && driven.insert((each.link, each.dof));
        let cause = "with a no-load speed, it must be the first plain motor or servo on its joint";
        actuator(body, each)
            .and(require(is_motor || each.no_load_speed.is_none(), cause))
            .map_err(|cause| ModelError::of("actuator", index, &each.name, cause))?;
    }
    Ok(())
}

fn surroundings(world: &World) -> Check {
    require(usable_vector(world.gravity), "gravity is not a number up to 1e12")?;
    if let Some(ground) = &world.ground {
        pose(ground.pose)?;
        require(not_negative(ground.friction), "the ground's friction must be 0 or more")?;
    }
    for ripple in world.terrain().iter().flat_map(|terrain| terrain.ripples) {
        let is_usable = usable_vector(ripple.number.extend(ripple.amplitude))
            && usable_vector(glam::DVec3::splat(ripple.phase));
        require(is_usable, "the terrain has a value that is not a number up to 1e12")?;
    }
    let lift = world.water.as_ref().map_or(0.0, |water| water.lift);
    require(not_negative(lift), "the water's lift must be 0 or more")?;
    let added_mass = world.water.as_ref().map_or(0.0, |water| water.added_mass);
    require(not_negative(added_mass), "the water's added mass must be 0 or more")?;
    let density = world.water.as_ref().map_or(0.0, |water| water.density);
    require(not_negative(density), "the water's density must be 0 or more")
}

fn link(index: usize, link: &Link) -> Check {
    require(link.parent.is_none_or(|parent| parent < index), "its parent must come before it")?;
    pose(link.pose)?;
    for each in &link.joints {
        let alone_at_root = link.parent.is_none() && link.joints.len() == 1;
        require(
            each.kind != JointKind::Free || alone_at_root,
            "a free joint must be the only joint of a link with no parent",
        )?;
        joint(each)?;
    }
    for shape in &link.shapes {
        pose(shape.pose)?;
        let (core, radius) = shape.geometry.core_and_radius();
        let least =
            if let Geometry::Box { .. } = shape.geometry { core.min_element() } else { radius };
        let sizes = core.extend(radius).to_array();
        require(
            least > 0.0 && sizes.iter().all(|size| (0.0..=1e6).contains(size)),
            "a solid's sizes must be over 0, and at most 1e6 m",
        )?;
        require(not_negative(shape.density), "a solid's density must be 0 or more")?;
        require(not_negative(shape.friction), "a solid's friction must be 0 or more")?;
    }
    link.inertia.map_or(Ok(()), |inertia| {
        let numbers = inertia.moments.extend(inertia.mass).to_array();
        require(numbers.into_iter().all(not_negative), "its mass and inertia must be 0 or more")?;
        pose(inertia.pose)
    })
}

fn joint(joint: &Joint) -> Check {
    if let JointKind::Hinge(axis) | JointKind::Slide(axis) = joint.kind {
        require(usable_vector(axis) && axis.length() > 1e-9, "a joint's axis has no direction")?;
    }
    let placed =
        usable_vector(joint.anchor) && usable(joint.reference) && usable(joint.spring_reference);
    require(placed, "a joint's anchor or reference is not a number up to 1e12")?;
    require(ordered(joint.range), "a joint's range must run from low to high")?;
    let gains = [joint.stiffness, joint.damping, joint.armature, joint.friction_loss];
    require(
        gains.into_iter().all(not_negative),
        "a joint's stiffness, damping, armature and friction must be 0 or more",
    )
}

fn spring(body: &Body, spring: &Spring) -> Check {
    require(spring.links.iter().all(|&link| link < body.links.len()), "its link does not exist")?;
    require(usable_vector(spring.anchor), "its anchor is not a number up to 1e12")?;
    require((1e-12..=LARGEST).contains(&spring.stiffness), "its stiffness must be over 0")?;
    require(not_negative(spring.damping), "its damping must be 0 or more")
}

fn actuator(body: &Body, actuator: &Actuator) -> Check {
    let joints = &body.links.get(actuator.link).ok_or("its link does not exist")?.joints;
    if actuator.transmission == Transmission::Joint {
        require(
            joints.iter().all(|joint| joint.kind != JointKind::Free),
            "a free joint cannot be driven",
        )?;
        let dofs: usize = joints.iter().map(|joint| joint.kind.degrees_of_freedom()).sum();
        require(actuator.dof < dofs, "its link has no such degree of freedom")?;
    }
    require(
        usable(actuator.gear) && actuator.gear != 0.0,
        "its gear must be a number other than 0",
    )?;
    if let Drive::Servo { kp, kv } = actuator.drive {
        require(not_negative(kp) && not_negative(kv), "its gains must be 0 or more")?;
    }
    let gains = actuator.drive.affine();
    require(
        gains.as_flattened().iter().all(|&gain| usable(gain)),
        "a gain is not a number up to 1e12",
    )?;
    require(ordered(actuator.control_range), "its control range must run from low to high")?;
    if let Some(speed) = actuator.no_load_speed {
        require((1e-6..=LARGEST).contains(&speed), "its no-load speed must be over 0")?;
        require(actuator.stall_torque().is_some(), "with a no-load speed, it needs a force range")?;
    }
    require(ordered(actuator.force_range), "its force range must run from low to high")
}

/// Every joint must have something to move.
pub(super) fn masses(body: &Body, compiled: &Compiled) -> Result<(), ModelError> {
    let mut carried: Vec<f64> = compiled.segments.iter().map(|segment| segment.mass).collect();
    for (index, segment) in compiled.segments.iter().enumerate().rev() {
        let moves = match segment.parent {
            Some(parent) => {
                carried[parent] += carried[index];
                !segment.dofs.is_empty()
            }
            None => compiled.trees[compiled.tree_of(index)].floating,
        };
        if moves && !(1e-12..=LARGEST).contains(&carried[index]) {
            let cause = "a link that moves must carry a mass from 1e-12 to 1e12 kg";
            return Err(ModelError::of(
                "link",
                segment.link,
                &body.links[segment.link].name,
                cause,
            ));
        }
    }
    Ok(())
}
