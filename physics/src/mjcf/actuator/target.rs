//! What an actuator acts on.

use glam::DVec3;

use super::spec::{ActuatorSpec, Gain};
use crate::actuator::{Actuator, Drive, Site, Transmission};
use crate::joint::JointKind;
use crate::mjcf::Result;
use crate::mjcf::attribute::Attribute;
use crate::mjcf::document::Element;
use crate::mjcf::names::Scope;
use crate::mjcf::tendon::TendonPlace;
use crate::mjcf::tree::{JointPlace, Tree};
use crate::pose::Pose;

/// What has a range, a damper and a limit on its actuators' force.
#[derive(Clone, Copy)]
pub(super) enum Host {
    Joint(JointPlace),
    Tendon(TendonPlace),
}

pub(super) struct Target {
    /// A motor with the right transmission and gear.
    pub(super) motor: Actuator,
    pub(super) host: Option<Host>,
}

/// A target, or why the actuator is left out.
type Found = std::result::Result<Target, &'static str>;

pub(super) fn find(
    (element, scope): (Element<'_>, Scope),
    spec: &ActuatorSpec,
    tree: &mut Tree<'_>,
) -> Result<Found> {
    let keys = ["joint", "jointinparent", "tendon", "site", "cranksite", "body"];
    let name = keys.into_iter().find_map(|key| element.attribute(key)).ok_or_else(|| {
        element.error(format!("<{}> needs a joint, tendon, site or body", element.tag()))
    })?;
    let [gear, ..] = spec.gear;
    let wrench = [&spec.gear[..3], &spec.gear[3..]].map(DVec3::from_slice);
    let target = |link, gear, transmission, host| Target {
        motor: Actuator { gear, transmission, ..Actuator::new(link, 0, Drive::Torque) },
        host,
    };
    let target = match name.name {
        "tendon" => {
            let Some(tendon) = tree.tendon(name, scope)? else {
                return Ok(Err("it pulls a spatial tendon"));
            };
            let (link, ..) = tree.body.tendons[tendon.index].terms[0];
            target(link, gear, Transmission::Tendon(tendon.index), Some(Host::Tendon(tendon)))
        }
        "site" => {
            let Site { link, pose } = tree.site(name, scope)?;
            let reference =
                element.attribute("refsite").map(|it| tree.site(it, scope)).transpose()?;
            let transmission = match (spec.gain_kind, reference) {
                (Gain::Orientation, Some(reference)) => orientation(pose, reference),
                (Gain::Orientation, None) => return Err(name.error("needs a refsite too")),
                _ => Transmission::Site { pose, wrench, reference },
            };
            target(link, 1.0, transmission, None)
        }
        "cranksite" => {
            let Site { link, pose } = tree.site(name, scope)?;
            let (slider, rod) =
                (tree.site(element.required("slidersite")?, scope)?, spec.crank_length);
            if rod == 0.0 {
                return Err(name.error("needs a cranklength over 0"));
            }
            target(
                link,
                gear,
                Transmission::SliderCrank { crank: pose.position, slider, rod },
                None,
            )
        }
        "body" => {
            let link = tree.link(name, scope)?;
            target(tree.or_world(link), 1.0, Transmission::Adhesion, None)
        }
        _ => match on_joint(name, scope, spec, tree)? {
            Ok(target) => target,
            left_out => return Ok(left_out),
        },
    };
    let turns = matches!(target.motor.transmission, Transmission::Orientation { .. });
    if spec.gain_kind == Gain::Orientation && !turns {
        return Err(name.error("an orientation needs a ball joint, or a site and a refsite"));
    }
    Ok(if target.motor.gear == 0.0 { Err("its gear is zero") } else { Ok(target) })
}

/// Its inputs are filled in later.
fn orientation(pose: Pose, reference: Site) -> Transmission {
    Transmission::Orientation { pose, reference, input: 0, inputs: 3 }
}

fn on_joint(
    name: Attribute<'_>,
    scope: Scope,
    spec: &ActuatorSpec,
    tree: &mut Tree<'_>,
) -> Result<Found> {
    let (place, in_parent) = (tree.joint(name, scope)?, name.name == "jointinparent");
    let link = &tree.body.links[place.link];
    let wrench = [&spec.gear[..3], &spec.gear[3..]].map(DVec3::from_slice);
    let mut motor = Actuator::new(place.link, place.dof, Drive::Torque);
    match link.joints[place.joint].kind {
        JointKind::Hinge(_) | JointKind::Slide(_) => motor.gear = spec.gear[0],
        JointKind::Free => motor.transmission = Transmission::Free { wrench, in_parent },
        JointKind::Ball if spec.gain_kind == Gain::Orientation => {
            if link.joints.iter().any(|joint| matches!(joint.kind, JointKind::Hinge(_))) {
                return Ok(Err("its ball joint shares a body with a hinge"));
            }
            let (parent, pose) = (link.parent, link.pose);
            let reference = Site { link: tree.or_world(parent), pose };
            motor.transmission = orientation(Pose::IDENTITY, reference);
        }
        JointKind::Ball => {
            let axis = wrench[0];
            let main = axis.abs().max_position();
            if in_parent || axis != DVec3::AXES[main] * axis[main] {
                motor.transmission = Transmission::Ball { axis, in_parent };
            } else {
                (motor.dof, motor.gear) = (place.dof + main, axis[main]);
            }
        }
    }
    Ok(Ok(Target { motor, host: Some(Host::Joint(place)) }))
}
