//! The `actuator` section, and the limits of force that its members share.

use std::collections::HashMap;

use glam::DVec3;

use super::WriteError;
use super::names::{Names, Sites};
use super::xml::Tag;
use crate::actuator::{Actuator, Drive, Site, Transmission};
use crate::body::Body;
use crate::constraint::Coordinate;
use crate::joint::JointKind;
use crate::pose::Pose;

pub(super) fn all(body: &Body, names: &Names, sites: &mut Sites) -> Result<Vec<Tag>, WriteError> {
    let is_further =
        |it: &Actuator| matches!(it.transmission, Transmission::Orientation { input: 1.., .. });
    let actuators = body.actuators.iter().enumerate().filter(|(_, it)| !is_further(it));
    actuators
        .map(|(index, it)| one(it, body, names, sites).ok_or(WriteError::StrayActuator(index)))
        .collect()
}

fn one(actuator: &Actuator, body: &Body, names: &Names, sites: &mut Sites) -> Option<Tag> {
    let &Actuator { link, dof, gear, transmission, drive, .. } = actuator;
    let [gain, bias] = drive.affine();
    let tag = match (transmission, drive) {
        (Transmission::Orientation { inputs, .. }, _) => Tag::new("orientation")
            .numbers("kp", [-bias[1]])
            .numbers("kv", [-bias[2]])
            .text("input", if inputs == 4 { "quat" } else { "expmap" }),
        (Transmission::Adhesion, _) | (_, Drive::Affine { .. }) => Tag::new("general")
            .text("gaintype", "affine")
            .numbers("gainprm", gain)
            .text("biastype", "affine")
            .numbers("biasprm", bias),
        (_, Drive::Torque) => Tag::new("motor"),
        (_, Drive::Servo { kp, kv }) => {
            Tag::new("position").numbers("kp", [kp]).numbers("kv", [kv])
        }
    };
    let (tag, joint) = (tag.name("name", &actuator.name), names.joint(body, link, dof));
    let geared = |tag: Tag, parts: &[DVec3]| {
        tag.numbers("gear", parts.iter().flat_map(|&it| (it * gear).to_array()))
    };
    let key = |in_parent| if in_parent { "jointinparent" } else { "joint" };
    let tag = match transmission {
        Transmission::Joint => {
            let (kind, joint, axis) = joint.filter(|&(kind, ..)| kind != JointKind::Free)?;
            let gears =
                (0..kind.degrees_of_freedom()).map(|it| if it == axis { gear } else { 0.0 });
            tag.name("joint", joint).numbers("gear", gears)
        }
        Transmission::Tendon(index) => {
            tag.name("tendon", names.tendons.get(index)?).numbers("gear", [gear])
        }
        Transmission::Ball { axis, in_parent } => {
            geared(tag.name(key(in_parent), joint?.1), &[axis])
        }
        Transmission::Free { wrench, in_parent } => {
            geared(tag.name(key(in_parent), joint?.1), &wrench)
        }
        Transmission::Site { pose, wrench, reference } => {
            let reference = reference.map(|site| sites.add(site)).unwrap_or_default();
            geared(
                tag.text("site", &sites.add(Site { link, pose })).text("refsite", &reference),
                &wrench,
            )
        }
        Transmission::SliderCrank { crank, slider, rod } => tag
            .text("cranksite", &sites.add(Site { link, pose: Pose::at(crank) }))
            .text("slidersite", &sites.add(slider))
            .numbers("cranklength", [rod])
            .numbers("gear", [gear]),
        Transmission::Orientation { pose, reference, .. } => {
            tag.text("site", &sites.add(Site { link, pose })).text("refsite", &sites.add(reference))
        }
        Transmission::Adhesion => tag.name("body", names.links.get(link)?),
    };
    Some(tag.range("ctrlrange", actuator.control_range).range("forcerange", actuator.force_range))
}

/// MJCF can limit only the sum over all the actuators of one joint or tendon.
pub(super) fn shared_limits(body: &Body) -> Result<HashMap<Coordinate, [f64; 2]>, WriteError> {
    let (mut limits, mut ranges) = (HashMap::new(), HashMap::new());
    for (index, actuator) in body.actuators.iter().enumerate() {
        let (host, gear) = match actuator.transmission {
            Transmission::Joint => (Some(Coordinate::Joint(actuator.link, actuator.dof)), 1.0),
            Transmission::Tendon(tendon) => (Some(Coordinate::Tendon(tendon)), actuator.gear),
            _ => (None, 1.0),
        };
        let shared = actuator.shared_limit;
        if host.and_then(|host| *limits.entry(host).or_insert(shared)) != shared {
            return Err(WriteError::SharedLimit(index));
        }
        if let Some((host, range)) = host.zip(shared.and_then(|it| body.shared_limits.get(it))) {
            let [a, b] = range.map(|end| end / gear);
            ranges.insert(host, [a.min(b), a.max(b)]);
        }
    }
    Ok(ranges)
}
