//! What a robot's own parts must satisfy before they are compiled.

use glam::DVec3;

use super::Compiled;
use super::check::{
    Check, MAX_PIECES, ModelError, not_negative, ordered, pose, require, usable, usable_vector,
};
use super::robot::MAX_SCENERY_POINTS;
use crate::actuator::{Actuator, Site, Transmission};
use crate::body::{Body, Link};
use crate::constraint::{ContactPair, Coordinate, Equality, Tendon};
use crate::form::Form;
use crate::joint::JointKind;
use crate::softness::{Softness, Surface};
use crate::world::World;

/// The most actuators, equalities, and terms of tendons that a body may have, of each.
const MAX_ROWS: usize = MAX_PIECES;
const MAX_CONTACT_PAIRS: usize = 16 * MAX_PIECES;
const NUMBERS: &str = "it has a value that is not a number up to 1e12";

pub(super) fn description(body: &Body, world: &World) -> Result<(), ModelError> {
    let terms = body.tendons.iter().map(|tendon| tendon.terms.len().max(1)).sum();
    for (count, limit, noun) in [
        (body.actuators.len(), MAX_ROWS, "actuators"),
        (body.equalities.len(), MAX_ROWS, "equalities"),
        (terms, MAX_ROWS, "joints in its tendons"),
        (body.contact_pairs.len(), MAX_CONTACT_PAIRS, "contact pairs"),
    ] {
        if count > limit {
            let cause = format!("it has {count} {noun}; the limit is {limit}");
            return Err(ModelError::new("the body", cause));
        }
    }
    surroundings(world).map_err(|cause| ModelError::new("the world", cause))?;
    for (index, each) in body.links.iter().enumerate() {
        link(body, index, each).map_err(|it| ModelError::of("link", index, &each.name, it))?;
    }
    for (index, each) in body.tendons.iter().enumerate() {
        tendon(body, each).map_err(|it| ModelError::of("tendon", index, &each.name, it))?;
    }
    for (index, each) in body.equalities.iter().enumerate() {
        equality(body, each).map_err(|it| ModelError::of("equality", index, "", it))?;
    }
    for (index, each) in body.contact_pairs.iter().enumerate() {
        pair(body, each).map_err(|it| ModelError::of("contact pair", index, "", it))?;
    }
    for (index, each) in body.actuators.iter().enumerate() {
        actuator(body, index, each)
            .map_err(|it| ModelError::of("actuator", index, &each.name, it))?;
    }
    Ok(())
}

pub(super) fn scenery(compiled: &Compiled) -> Result<(), ModelError> {
    if compiled.robot.as_ref().is_some_and(|robot| robot.collisions.is_overfull) {
        let cause = format!(
            "over {MAX_SCENERY_POINTS} of its points could touch height fields or fixed meshes"
        );
        return Err(ModelError::new("the body", cause));
    }
    Ok(())
}

fn numbers(all: impl IntoIterator<Item = f64>) -> Check {
    require(all.into_iter().all(usable), NUMBERS)
}

fn softness(it: Softness) -> Check {
    numbers(it.reference.into_iter().chain(it.impedance))
}

fn surface(it: &Surface) -> Check {
    numbers([it.mix, it.margin, it.gap]).and(softness(it.softness))
}

fn surroundings(world: &World) -> Check {
    let fluid = world.fluid.unwrap_or_default();
    let is_real = not_negative(fluid.density) && not_negative(fluid.viscosity);
    require(
        is_real && usable_vector(fluid.wind),
        "a fluid's density and viscosity must be 0 or more",
    )?;
    require((1e-12..=1e12).contains(&world.cone.impedance_ratio), "impratio must be over 0")?;
    world.ground.as_ref().map_or(Ok(()), |ground| surface(&ground.surface))
}

fn link(body: &Body, index: usize, link: &Link) -> Check {
    numbers([link.gravity_compensation])?;
    for joint in &link.joints {
        numbers([joint.stop.0])
            .and(softness(joint.stop.1))
            .and(softness(joint.friction_softness))?;
    }
    for shape in &link.shapes {
        surface(&shape.surface)?;
        let Some((form, at)) = &shape.exact else { continue };
        pose(*at)?;
        let is_size = |size: DVec3| size.min_element() > 0.0 && usable_vector(size);
        let is_sound = match form {
            Form::Solid(_) => true,
            &Form::Cylinder { radius, half_length } => {
                is_size(DVec3::new(radius, radius, half_length))
            }
            &Form::Ellipsoid(radii) => is_size(radii),
            Form::Mesh(mesh) => {
                !mesh.vertices.is_empty() && mesh.vertices.iter().all(|&it| usable_vector(it))
            }
            Form::HeightField(field) => {
                require(body.rigid_group(Some(index)).is_none(), "a height field cannot move")?;
                let [columns, rows] = field.counts;
                columns.min(rows) >= 2
                    && columns.checked_mul(rows) == Some(field.heights.len())
                    && is_size(field.half_size.extend(1.0))
            }
        };
        require(is_sound, "a solid's sizes must be over 0, and at most 1e6 m")?;
    }
    Ok(())
}

/// The kind of the joint that starts at a link's degree of freedom.
fn joint_at(body: &Body, link: usize, dof: usize) -> Option<JointKind> {
    let mut start = 0;
    for joint in &body.links.get(link)?.joints {
        if start == dof {
            return Some(joint.kind);
        }
        start += joint.kind.degrees_of_freedom();
    }
    None
}

fn coordinate(body: &Body, it: Coordinate) -> Check {
    match it {
        Coordinate::Joint(link, dof) => require(
            joint_at(body, link, dof).is_some_and(|kind| kind.degrees_of_freedom() == 1),
            "it needs hinges or slides",
        ),
        Coordinate::Tendon(index) => {
            require(index < body.tendons.len(), "its tendon does not exist")
        }
    }
}

fn tendon(body: &Body, it: &Tendon) -> Check {
    for &(link, dof, weight) in &it.terms {
        coordinate(body, Coordinate::Joint(link, dof)).and(numbers([weight]))?;
    }
    require(
        [it.stiffness, it.damping, it.armature, it.friction_loss].into_iter().all(not_negative),
        "its stiffness, damping, armature and friction must be 0 or more",
    )?;
    require(ordered(it.range) && ordered(Some(it.slack)), "its ranges must run from low to high")?;
    numbers([it.stop.0, it.slack[0], it.slack[1]])?;
    softness(it.stop.1).and(softness(it.friction_softness))
}

fn equality(body: &Body, it: &Equality) -> Check {
    match *it {
        Equality::Connect { links, anchors, softness: soft } => {
            require(links.iter().all(|&link| link < body.links.len()), "its link does not exist")?;
            require(anchors.into_iter().all(usable_vector), NUMBERS).and(softness(soft))
        }
        Equality::Coupling { follower, leader, polynomial, softness: soft } => {
            std::iter::once(follower).chain(leader).try_for_each(|it| coordinate(body, it))?;
            numbers(polynomial).and(softness(soft))
        }
    }
}

fn pair(body: &Body, ContactPair { shape, other, law }: &ContactPair) -> Check {
    for &(link, shape) in std::iter::once(shape).chain(other) {
        let exists = body.links.get(link).is_some_and(|link| shape < link.shapes.len());
        require(exists, "its solid does not exist")?;
    }
    require(not_negative(law.friction), "its friction must be 0 or more")?;
    numbers([law.margin, law.gap]).and(softness(law.softness))
}

fn actuator(body: &Body, index: usize, it: &Actuator) -> Check {
    let site = |site: Site| {
        require(site.link < body.links.len(), "its site's link does not exist").and(pose(site.pose))
    };
    let vectors = |all: &[DVec3]| require(all.iter().all(|&vector| usable_vector(vector)), NUMBERS);
    if let Some(limit) = it.shared_limit {
        let range = body.shared_limits.get(limit).ok_or("its shared limit does not exist")?;
        require(ordered(Some(*range)), "its shared limit must run from low to high")?;
    }
    match it.transmission {
        Transmission::Joint | Transmission::Adhesion => Ok(()),
        Transmission::Tendon(tendon) => coordinate(body, Coordinate::Tendon(tendon)),
        Transmission::Ball { axis, .. } => {
            let is_ball = joint_at(body, it.link, it.dof) == Some(JointKind::Ball);
            require(is_ball, "it needs a ball joint").and(vectors(&[axis]))
        }
        Transmission::Free { wrench, .. } => vectors(&wrench),
        Transmission::Site { pose: own, wrench, reference } => {
            pose(own).and(vectors(&wrench)).and(reference.map_or(Ok(()), site))
        }
        Transmission::SliderCrank { crank, slider, rod } => {
            vectors(&[crank]).and(site(slider)).and(numbers([rod]))
        }
        Transmission::Orientation { pose: own, reference, input, inputs } => {
            let in_place = |other: usize| {
                let actuator =
                    (index + other).checked_sub(input).and_then(|at| body.actuators.get(at));
                let expected =
                    Transmission::Orientation { pose: own, reference, input: other, inputs };
                actuator.is_some_and(|actuator| actuator.transmission == expected)
            };
            let in_a_row = matches!(inputs, 3 | 4) && input < inputs && (0..inputs).all(in_place);
            require(in_a_row, "an orientation needs three or four inputs in a row")?;
            pose(own).and(site(reference))
        }
    }
}
