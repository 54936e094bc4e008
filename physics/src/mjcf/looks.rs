//! How a model looks, where its solids would not show that.

use std::collections::HashMap;

use super::Context;
use super::geom::{Figure, Geom};
use super::tree::Tree;
use crate::form::{Form, Visual};
use crate::shape::CollisionFilter;

/// MuJoCo's viewer starts with these groups shown. Collision geoms are mostly in group 3.
const SHOWN_GROUPS: std::ops::RangeInclusive<f64> = 0.0..=2.0;

/// Gives the links their visuals, if the options ask for them. Otherwise it only checks that the
/// meshes are there. A mesh that is only seen never stops a model from loading.
pub(super) fn attach(context: &Context<'_>, tree: &mut Tree<'_>) {
    let is_plain =
        |geom: &Geom<'_>| matches!(geom.figure, Figure::Plane | Figure::Form(Form::Solid(_)));
    if tree.geoms.iter().all(is_plain) {
        return;
    }
    let (mut visuals, mut faults) = (Vec::new(), HashMap::new());
    for geom in tree.geoms.iter().filter(|geom| SHOWN_GROUPS.contains(&geom.spec.group)) {
        let rgba = rgba(geom, context);
        let form = match geom.figure.clone() {
            _ if rgba.is_some_and(|[.., opacity]| opacity == 0.0) => continue,
            Figure::Missing(cause) if geom.spec.filter == CollisionFilter::NONE => {
                Err(geom.element.error(cause))
            }
            Figure::Plane | Figure::Missing(_) => continue,
            Figure::Mesh(name) if !context.options.visuals => {
                context.assets.check_mesh(name).map(|()| None)
            }
            _ if !context.options.visuals => continue,
            Figure::Form(form) => Ok(Some(form)),
            Figure::Mesh(name) => context.assets.mesh(name).map(|it| Some(Form::Mesh(it))),
            Figure::Field(name) => {
                context.assets.height_field(name).map(|it| Some(Form::HeightField(it)))
            }
        };
        let colour = rgba.map(|[red, green, blue, _]| [red, green, blue]);
        match form {
            Ok(form) => visuals
                .extend(form.map(|form| (geom.link, Visual { form, pose: geom.pose, colour }))),
            Err(fault) => drop(faults.entry(fault.message).or_insert(geom.element)),
        }
    }
    for (cause, element) in faults {
        element.warn(format!("a geom is not drawn: {cause}"));
    }
    for (link, visual) in visuals {
        let link = tree.or_world(link);
        tree.body.links[link].visuals.push(visual);
    }
}

/// Its own colour, or else its material's, or else that of its mesh's material.
fn rgba(geom: &Geom<'_>, context: &Context<'_>) -> Option<[f32; 4]> {
    let of_mesh = || context.assets.mesh_material(geom.spec.mesh?);
    let own = geom.spec.own_colour();
    own.or_else(|| context.assets.colour(geom.spec.material.or_else(of_mesh)?))
}
