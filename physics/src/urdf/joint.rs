//! One joint's freedom, stops and motors, and the position in which each joint starts.

use std::collections::HashMap;

use glam::{DQuat, DVec3};
use urdf_rs::JointType;

use super::Result;
use super::description::Description;
use super::source::{Place, Source, quoted};
use crate::actuator::{Actuator, Drive};
use crate::joint::{Joint, JointKind};
use crate::model::check::usable;
use crate::pose::Pose;

/// A stop this far off, in radians or metres, is no stop.
const FARTHEST_STOP: f64 = 1e6;
/// How far a file's rounded numbers may put a mimic beyond its stop.
const ROUNDING: f64 = 1e-4;

/// The position of a `<mimic>` joint is `multiplier` × its leader's + `offset`.
#[derive(Clone, Copy)]
pub(super) struct Mimic {
    /// Which of the file's joints. `None` if that is fixed, and so stays at 0.
    pub leader: Option<usize>,
    pub multiplier: f64,
    pub offset: f64,
}

/// What one of the file's joints allows.
#[derive(Default)]
pub(super) struct Motion {
    /// None if it is fixed.
    pub joints: Vec<Joint>,
    pub mimic: Option<Mimic>,
}

impl Motion {
    /// One for each of the file's joints.
    pub(super) fn of_all(source: &Source, robot: &Description) -> Result<Vec<Self>> {
        let mut numbers = HashMap::new();
        let mut motions = Vec::new();
        for (number, (place, joint)) in robot.joints.iter().enumerate() {
            // ROS refuses a name that comes twice, but only a mimic needs names.
            numbers.entry(joint.name.as_str()).or_insert(number);
            motions.push(Self { joints: joints(source, place, joint)?, mimic: None });
        }
        for (number, (place, joint)) in robot.joints.iter().enumerate() {
            let Some(mimic) = joint.mimic.as_ref().filter(|_| !motions[number].joints.is_empty())
            else {
                continue;
            };
            let Some(&leader) = numbers.get(&*mimic.joint) else {
                let name = quoted(&mimic.joint);
                source
                    .warn(place, format!("it mimics {name}, which is no joint, so it moves alone"));
                continue;
            };
            let freedom = [number, leader].map(|it| motions[it].freedom());
            if freedom[0].max(freedom[1]) > 1 {
                let cause = "a <mimic> must join revolute, continuous or prismatic joints";
                return Err(source.error(place, cause));
            }
            motions[number].mimic = Some(Mimic {
                leader: (freedom[1] == 1).then_some(leader),
                multiplier: mimic.multiplier.unwrap_or(1.0),
                offset: mimic.offset.unwrap_or(0.0),
            });
        }
        start_mimics(source, robot, &mut motions)?;
        Ok(motions)
    }

    fn freedom(&self) -> usize {
        self.joints.iter().map(|joint| joint.kind.degrees_of_freedom()).sum()
    }

    /// The child's frame in the joint's, at the start.
    pub(super) fn start(&self) -> Pose {
        match self.joints[..] {
            [Joint { kind: JointKind::Hinge(axis), reference, .. }] => {
                Pose::new(DVec3::ZERO, DQuat::from_axis_angle(axis, reference))
            }
            [Joint { kind: JointKind::Slide(axis), reference, .. }] => Pose::at(axis * reference),
            _ => Pose::IDENTITY,
        }
    }

    /// A hinge or a slide has one, unless it mimics another. An `effort` of 0 states no limit.
    pub(super) fn motor(&self, link: usize, joint: &urdf_rs::Joint) -> Option<Actuator> {
        let effort = Some(joint.limit.effort).filter(|&effort| effort > 0.0 && usable(effort));
        let range = effort.map(|effort| [-effort, effort]);
        (self.freedom() == 1 && self.mimic.is_none()).then(|| Actuator {
            name: joint.name.clone(),
            control_range: range,
            force_range: range,
            ..Actuator::new(link, 0, Drive::Torque)
        })
    }
}

fn joints(source: &Source, place: &Place, stated: &urdf_rs::Joint) -> Result<Vec<Joint>> {
    let axis = || {
        let axis = DVec3::from(stated.axis.xyz.0).try_normalize();
        axis.ok_or_else(|| source.error(place, "its <axis> has no direction"))
    };
    let kinds = match stated.joint_type {
        JointType::Fixed => return Ok(Vec::new()),
        JointType::Revolute | JointType::Continuous => vec![JointKind::Hinge(axis()?)],
        JointType::Prismatic => vec![JointKind::Slide(axis()?)],
        JointType::Spherical => vec![JointKind::Ball],
        JointType::Floating => vec![JointKind::Free],
        JointType::Planar => {
            // About z, the slides are along x and y.
            let normal = axis()?;
            let next = DVec3::AXES[(normal.abs().max_position() + 1) % 3];
            let first = next.reject_from_normalized(normal).normalize();
            let slides = [first, normal.cross(first)].map(JointKind::Slide);
            vec![slides[0], slides[1], JointKind::Hinge(normal)]
        }
    };
    let urdf_rs::Dynamics { damping, friction } = stated.dynamics.clone().unwrap_or_default();
    if damping.min(friction) < 0.0 {
        return Err(source.error(place, "its damping and friction must be 0 or more"));
    }
    let has_stops = matches!(stated.joint_type, JointType::Revolute | JointType::Prismatic);
    let range = has_stops.then(|| stops(source, place, &stated.limit)).flatten();
    // Where 0 is beyond a stop, as in many knees, a start at 0 would be a violent one.
    let reference = range.map_or(0.0, |[low, high]| 0.0_f64.clamp(low, high));
    let joint = |kind| Joint {
        name: if kinds.len() == 1 { stated.name.clone() } else { String::new() },
        range,
        reference,
        damping,
        friction_loss: friction,
        ..Joint::new(kind)
    };
    Ok(kinds.iter().copied().map(joint).collect())
}

fn stops(source: &Source, place: &Place, limit: &urdf_rs::JointLimit) -> Option<[f64; 2]> {
    let range = [limit.lower, limit.upper].map(|stop| stop.clamp(-FARTHEST_STOP, FARTHEST_STOP));
    if range[0] > range[1] || range == [0.0; 2] {
        source.warn(place, "its <limit> gives no range, so it has no stops");
        return None;
    }
    (range != [-FARTHEST_STOP, FARTHEST_STOP]).then_some(range)
}

/// Starts each mimic where its leader puts it, and keeps only the stops that it needs.
fn start_mimics(source: &Source, robot: &Description, motions: &mut [Motion]) -> Result<()> {
    for (number, (place, _)) in robot.joints.iter().enumerate() {
        if motions[number].mimic.is_none() {
            continue;
        }
        // position = scale × that of `next` + shift
        let (mut next, mut scale, mut shift, mut steps) = (Some(number), 1.0, 0.0, 0);
        while let Some(mimic) = next.and_then(|next| motions[next].mimic) {
            (next, scale, shift) =
                (mimic.leader, scale * mimic.multiplier, shift + scale * mimic.offset);
            steps += 1;
            if steps > motions.len() {
                return Err(source.error(place, "its <mimic> leads round in a circle"));
            }
        }
        let leader = next.map(|leader| &motions[leader].joints[0]);
        let start = shift + scale * leader.map_or(0.0, |leader| leader.reference);
        let reach = leader.map_or(Some([0.0; 2]), |leader| leader.range);
        if !usable(start) {
            return Err(source.error(place, "its <mimic> puts it beyond 1e12"));
        }
        let joint = &mut motions[number].joints[0];
        joint.reference = start;
        let Some([low, high]) = joint.range else { continue };
        let allows = |position: f64| (low - ROUNDING..=high + ROUNDING).contains(&position);
        if !allows(start) {
            source.warn(place, "its <mimic> puts it beyond its <limit>, so it has no stops");
            joint.range = None;
        } else if reach.is_some_and(|ends| ends.iter().all(|end| allows(shift + scale * end))) {
            // Its leader's stops hold it, and its own would only fight the equality.
            joint.range = None;
        }
    }
    Ok(())
}
