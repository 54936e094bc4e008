//! Solids, and the meshes and height fields that they need.

use super::xml::Tag;
use crate::form::Form;
use crate::geometry::Geometry;
use crate::mjcf::geom::X_TO_Z;
use crate::shape::{CollisionFilter, Shape};
use crate::softness::{Softness, Surface};

/// The geom, and its asset, which takes `name`.
pub(super) fn tags(shape: &Shape, name: &str, is_compliant: bool) -> (Tag, Option<Tag>) {
    let (form, mut pose) = match &shape.exact {
        Some((form, at)) => (form, shape.pose * *at),
        None => (&Form::Solid(shape.geometry), shape.pose),
    };
    let sized =
        |kind, size: &[f64]| Tag::new("geom").text("type", kind).numbers("size", size.to_vec());
    let of_asset = |kind| Tag::new("geom").text("type", kind).text(kind, name);
    let mut asset = None;
    let tag = match *form {
        Form::Solid(Geometry::Capsule { radius, half_length }) if half_length > 0.0 => {
            pose.orientation *= X_TO_Z.conjugate();
            sized("capsule", &[radius, half_length])
        }
        Form::Solid(Geometry::Sphere { radius } | Geometry::Capsule { radius, .. }) => {
            sized("sphere", &[radius])
        }
        Form::Solid(Geometry::Box { half_size }) => sized("box", &half_size.to_array()),
        Form::Cylinder { radius, half_length } => sized("cylinder", &[radius, half_length]),
        Form::Ellipsoid(radii) => sized("ellipsoid", &radii.to_array()),
        Form::Mesh(ref hull) => {
            let vertices = hull.vertices.iter().flat_map(|vertex| vertex.to_array());
            asset = Some(Tag::new("mesh").text("name", name).numbers("vertex", vertices));
            of_asset("mesh")
        }
        Form::HeightField(ref field) => {
            // MJCF lists the rows as in a picture, from the greatest y down.
            let heights = field.heights.chunks(field.counts[0].max(1)).rev().flatten();
            let (half, top) = (field.half_size, field.highest().max(1e-9));
            asset = Some(
                Tag::new("hfield")
                    .text("name", name)
                    .numbers("ncol", [field.counts[0] as f64])
                    .numbers("nrow", [field.counts[1] as f64])
                    .numbers("size", [half.x, half.y, top, field.base])
                    .numbers("elevation", heights.map(|&height| f64::from(height))),
            );
            of_asset("hfield")
        }
    };
    let tag = tag.pose(pose).numbers("density", [shape.density]);
    (surface(tag, (shape.friction, shape.filter, &shape.surface), is_compliant), asset)
}

pub(super) fn surface(
    tag: Tag,
    (friction, filter, surface): (f64, CollisionFilter, &Surface),
    is_compliant: bool,
) -> Tag {
    let bits = |bits: u32| f64::from(bits.cast_signed());
    let softness = if is_compliant { surface.softness } else { Softness::default() };
    tag.numbers("friction", [friction])
        .unless("contype", bits(filter.kind), 1.0)
        .unless("conaffinity", bits(filter.meets), 1.0)
        .unless("condim", surface.dimensions.into(), 3.0)
        .unless_zero("priority", surface.priority.into())
        .softness("", softness, Softness::default())
        .unless("solmix", surface.mix, 1.0)
        .unless_zero("margin", if is_compliant { surface.margin } else { 0.0 })
        .unless_zero("gap", surface.gap)
}
