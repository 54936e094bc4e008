//! What robots have that Rapier is not given.

use std::collections::HashSet;

use sphyl_physics::{Actuator, Body, ContactModel, JointKind, Tendon, Transmission, World};

use super::{Rapier, RapierJoints, solids};

/// Each actuator as the one motor of an axis, or else the kind that it is left out as.
pub(super) fn motors(body: &Body) -> impl Iterator<Item = Result<Actuator, &'static str>> {
    let mut driven = HashSet::new();
    body.actuators.iter().map(move |actuator| {
        let [[_, by_length, by_speed], [_, spring, damper]] = actuator.drive.affine();
        if actuator.transmission != Transmission::Joint {
            return Err("actuators that are not on one axis of a joint");
        } else if (by_length, by_speed) != (0.0, 0.0) || spring.max(damper) > 0.0 {
            return Err("actuators that are neither motors nor servos");
        } else if !driven.insert((actuator.link, actuator.dof)) {
            return Err("all but the first actuator of a joint");
        }
        // Alone on its joint, it has the joint's limit to itself.
        let mut motor = actuator.clone();
        if let Some(shared) = motor.shared_limit.and_then(|it| body.shared_limits.get(it)) {
            let [a, b] = shared.map(|torque| torque / motor.gear);
            let own = motor.force_range.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            motor.force_range = Some(own.map(|force| force.max(a.min(b)).min(a.max(b))));
        }
        Ok(motor)
    })
}

impl Rapier {
    /// What it leaves out of a body and its world, as a sentence without its subject.
    pub fn omissions(body: &Body, world: &World, kind: RapierJoints) -> Option<String> {
        let shapes = || body.links.iter().flat_map(|link| &link.shapes);
        let ground = world.ground.iter().map(|ground| ground.surface);
        let surfaces: Vec<_> = shapes().map(|shape| shape.surface).chain(ground).collect();
        let acts = |it: &Tendon| {
            it.range.is_some() || it.stiffness + it.damping + it.armature + it.friction_loss > 0.0
        };
        let mut rubbing =
            body.links.iter().flat_map(|it| &it.joints).filter(|it| it.friction_loss > 0.0);
        let loses_friction =
            rubbing.any(|joint| kind == RapierJoints::Impulse || joint.kind == JointKind::Free);
        let loses_form = world.ground.is_some()
            && shapes().any(|shape| shape.exact.is_some() && solids::outline(shape).is_none());
        let parts = [
            (body.tendons.iter().any(acts), "tendons"),
            (!body.equalities.is_empty(), "equalities and mimic joints"),
            (loses_friction, "the dry friction of joints"),
            (!body.contact_pairs.is_empty(), "contact pairs"),
            (surfaces.iter().any(|it| it.priority != surfaces[0].priority), "contact priorities"),
            (surfaces.iter().any(|it| it.dimensions == 1), "condim 1"),
            (loses_form, "the true form of ellipsoids and flat meshes"),
            (world.contact_model == ContactModel::Compliant, "soft contacts and stops"),
            (world.fluid.is_some(), "the fluid"),
        ];
        let mut names: Vec<&str> = parts.iter().filter(|it| it.0).map(|it| it.1).collect();
        for name in motors(body).filter_map(Result::err) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        (!names.is_empty()).then(|| format!("leaves out {}", names.join("; ")))
    }
}
