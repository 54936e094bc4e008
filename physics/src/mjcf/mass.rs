//! Each body's mass, from its `inertial` or from its geoms.

use glam::{DMat3, DQuat, DVec3};

use super::document::Element;
use super::geom::Geom;
use super::placement::{ORIENTATIONS, Placement};
use super::settings::Settings;
use super::{Context, Result};
use crate::inertia::Inertia;
use crate::pose::Pose;

pub(super) fn read_inertial(
    element: Element<'_>,
    frame: Pose,
    settings: &Settings,
) -> Result<Inertia> {
    element.expect_no_children();
    let mass = element.required("mass")?.non_negative()?;
    let mut placement = Placement::default();
    let (mut moments, mut axes) = (DVec3::ZERO, DQuat::IDENTITY);
    for attribute in element.attributes() {
        match attribute.name {
            "mass" => {}
            "diaginertia" => moments = attribute.vector()?,
            "fullinertia" => {
                let mut rivals = ORIENTATIONS.into_iter().chain(["diaginertia"]);
                if let Some(rival) = rivals.find(|name| element.attribute(name).is_some()) {
                    return Err(attribute.error(&format!("cannot be given with {rival}")));
                }
                let [xx, yy, zz, xy, xz, yz] = attribute.array()?;
                let tensor = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
                let principal = Inertia::from_tensor(mass, Pose::IDENTITY, tensor);
                (moments, axes) = (principal.moments, principal.pose.orientation);
            }
            _ => placement.set(attribute)?,
        }
    }
    let pose = frame * placement.pose(settings) * Pose::new(DVec3::ZERO, axes);
    let inertia = bounded(Inertia { mass, pose, moments }, settings);
    if inertia.moments.min_element() < 0.0 {
        return Err(element.error("<inertial> has a negative principal moment"));
    }
    if inertia.is_impossible() {
        return Err(element.error(
            "<inertial> is impossible: no principal moment can exceed the sum of the other two",
        ));
    }
    Ok(inertia)
}

/// What a body's link must state as its inertia; `None` if its shapes already add up to it.
pub(super) fn link_inertia(
    inertial: Option<Inertia>,
    geoms: &[Geom<'_>],
    body_pose: Pose,
    context: &Context<'_>,
) -> Result<Option<Inertia>> {
    let settings = &context.settings;
    // MuJoCo gives a body with no mass an inertial frame equal to its own pose in its parent,
    // and that is where `boundmass` then puts the mass.
    let stated = inertial
        .unwrap_or_else(|| bounded(Inertia { pose: body_pose, ..Inertia::MASSLESS }, settings));
    if !settings.inertia_from_geoms.unwrap_or(inertial.is_none()) {
        return Ok(Some(stated));
    }
    let pieces: Vec<_> = geoms.iter().map(|geom| geom.inertia(context)).collect::<Result<_>>()?;
    let is_unbounded = settings.least_mass == 0.0 && settings.least_inertia == 0.0;
    let shapes_suffice = is_unbounded && geoms.iter().all(Geom::weighs_as_its_shape);
    if pieces.iter().all(|piece| piece.mass == 0.0) {
        return Ok(Some(stated));
    }
    Ok((!shapes_suffice).then(|| bounded(Inertia::sum(pieces), settings)))
}

fn bounded(inertia: Inertia, settings: &Settings) -> Inertia {
    let mut moments = inertia.moments;
    if settings.least_inertia > 0.0 {
        moments = moments.max(DVec3::splat(settings.least_inertia));
    }
    if settings.balance_inertia && (Inertia { moments, ..inertia }).is_impossible() {
        moments = DVec3::splat(moments.element_sum() / 3.0);
    }
    Inertia { mass: inertia.mass.max(settings.least_mass), moments, ..inertia }
}
