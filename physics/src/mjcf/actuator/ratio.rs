//! The inertia that an actuator feels, which turns a damping ratio into a gain.

use glam::DVec3;

use crate::actuator::{Actuator, Transmission};
use crate::batch::{Backend, Batch};
use crate::body::{Body, Link};
use crate::constraint::Tendon;
use crate::joint::Joint;
use crate::model::{Model, ModelError};
use crate::simulation::Simulation;
use crate::world::World;

/// Short enough for the pose not to change.
const STEP: f64 = 1e-6;

/// 1 / (J M⁻¹ Jᵀ) in the rest pose, for each motor. An orientation has the mean over its axes.
///
/// A unit of force for a time t gives a body at rest the energy t² J M⁻¹ Jᵀ / 2.
pub(super) fn inertias(body: &Body, motors: &[&Actuator]) -> Result<Vec<f64>, ModelError> {
    let axes: Vec<Vec<Actuator>> = motors.iter().map(|motor| by_axis(motor)).collect();
    let terms = |tendon: &Tendon| Tendon { terms: tendon.terms.clone(), ..Tendon::default() };
    let bare = Body {
        tendons: body.tendons.iter().map(terms).collect(),
        ..Body::new(body.links.iter().map(unforced).collect(), axes.concat())
    };
    let model = Model::new(&bare, &World::vacuum())?;
    let (mut batch, rest) = (Batch::new(Backend::Reference), model.rest_state());
    let mut responses = (0..model.nu()).map(|pushed| {
        batch.load(0, &model, &rest, STEP);
        let controls: Vec<f32> = (0..model.nu()).map(|index| f32::from(index == pushed)).collect();
        batch.lane(0).set_controls(&controls);
        batch.step();
        2.0 * model.totals(&batch.lane(0).state()).kinetic_energy / (STEP * STEP)
    });
    let mean =
        |axes: &Vec<Actuator>| responses.by_ref().take(axes.len()).sum::<f64>() / axes.len() as f64;
    Ok(axes.iter().map(mean).map(|it| if it > 1e-15 { 1.0 / it } else { 0.0 }).collect())
}

fn by_axis(motor: &Actuator) -> Vec<Actuator> {
    let Transmission::Orientation { pose, reference, .. } = motor.transmission else {
        return vec![motor.clone()];
    };
    let about =
        |axis| Transmission::Site { pose, wrench: [DVec3::ZERO, axis], reference: Some(reference) };
    DVec3::AXES.map(|axis| Actuator { transmission: about(axis), ..motor.clone() }).into()
}

/// With its mass alone: no solids, springs, stops or friction.
fn unforced(link: &Link) -> Link {
    let bare = |joint: &Joint| Joint {
        anchor: joint.anchor,
        armature: joint.armature,
        ..Joint::new(joint.kind)
    };
    Link {
        inertia: Some(crate::inertia::Inertia::sum(link.inertias())),
        ..Link::new(link.parent, link.pose, link.joints.iter().map(bare).collect(), Vec::new())
    }
}
