//! A sphere, capsule or box inside each other form. Being inside, it makes no false contacts.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DMat3, DQuat, DVec3};

use crate::form::Form;
use crate::geometry::Geometry;
use crate::mesh::{MassRule, Mesh};
use crate::pose::Pose;

/// A solid, and its pose in the form's frame.
type Fit = (Geometry, Pose);

/// Each takes x to one of the axes.
const X_TO: [DQuat; 3] = [
    DQuat::IDENTITY,
    DQuat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    DQuat::from_xyzw(0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
];

/// A mesh must be convex.
pub(crate) fn inside(form: &Form) -> Fit {
    let cuboid = |half_size| (Geometry::Box { half_size }, Pose::IDENTITY);
    match *form {
        Form::Solid(geometry) => (geometry, Pose::IDENTITY),
        Form::Cylinder { radius, half_length } if half_length >= radius => {
            capsule(radius, half_length - radius, 2, 0.0)
        }
        Form::Cylinder { radius, half_length } => {
            cuboid(DVec3::new(radius * FRAC_1_SQRT_2, radius * FRAC_1_SQRT_2, half_length))
        }
        Form::Ellipsoid(semi) => {
            // A ball at t √(a² − c²) along the longest axis clears the surface by c √(1 − t²).
            let (a, c) = (semi.max_element(), semi.min_element());
            let capsules = [0.0, 0.15, 0.3, 0.45, 0.6].map(|t: f64| {
                let (radius, reach) = (c * (1.0 - t * t).sqrt(), t * (a * a - c * c).sqrt());
                capsule(radius, reach, semi.max_position(), 0.0)
            });
            capsules.into_iter().fold(cuboid(semi / 3f64.sqrt()), larger)
        }
        Form::Mesh(ref hull) => inside_hull(hull),
        Form::HeightField(ref field) => {
            let half_size = field.half_size.extend(field.base / 2.0);
            (Geometry::Box { half_size }, Pose::at(DVec3::NEG_Z * half_size.z))
        }
    }
}

fn larger(a: Fit, b: Fit) -> Fit {
    if b.0.volume() > a.0.volume() { b } else { a }
}

/// Centred at `shift` along an axis. A very short one is a sphere.
fn capsule(radius: f64, half_length: f64, axis: usize, shift: f64) -> Fit {
    let centre = DVec3::AXES[axis] * shift;
    if half_length <= 0.02 * radius {
        return (Geometry::Sphere { radius }, Pose::at(centre));
    }
    (Geometry::Capsule { radius, half_length }, Pose::new(centre, X_TO[axis]))
}

/// A face of a hull, and how far it is from the solid that grows inside.
#[derive(Clone, Copy)]
struct Wall {
    normal: DVec3,
    room: f64,
}

/// How far something that nears each wall at this rate can go.
fn travel(walls: &[Wall], rate: impl Fn(DVec3) -> f64) -> f64 {
    // A wall that is parallel but for rounding does not stop it.
    let nearing = walls.iter().map(|it| (it.room, rate(it.normal))).filter(|it| it.1 > 1e-6);
    nearing.map(|(room, rate)| room.max(0.0) / rate).reduce(f64::min).unwrap_or(0.0)
}

fn inside_hull(hull: &Mesh) -> Fit {
    let (low, high) = hull.bounds(|vertex| vertex);
    let size = (high - low).length();
    // Nothing fits inside a flat hull.
    let middle = hull.vertices.iter().sum::<DVec3>() / hull.vertices.len().max(1) as f64;
    let speck = (Geometry::Sphere { radius: (1e-4 * size).max(1e-9) }, Pose::at(middle));
    let Ok(inertia) = hull.inertia(MassRule::Exact) else { return speck };

    let (frame, extent) = tightest_frame(hull, inertia.pose);
    if inertia.mass > 0.99999 * extent.element_product() {
        return (Geometry::Box { half_size: extent / 2.0 }, frame);
    }
    let to_frame = frame.inverse();
    let walls = hull.corners().filter_map(|corners| {
        let [a, b, c] = corners.map(|corner| to_frame * corner);
        // The normal of a sliver is mostly rounding.
        let normal = Some((b - a).cross(c - a)).filter(|it| it.length() > 1e-7 * size * size)?;
        Some(Wall { normal: normal.normalize(), room: normal.normalize().dot(a) })
    });
    let walls: Vec<Wall> = walls.collect();
    let (axis, widest) = (extent.max_position(), travel(&walls, |_| 1.0));
    let capsules = [1.0, 0.97, 0.9, 0.8, 0.65].map(|share| {
        let radius = share * widest;
        let walls: Vec<_> = walls.iter().map(|&it| Wall { room: it.room - radius, ..it }).collect();
        let [back, forth] = [-1.0, 1.0].map(|sign| travel(&walls, |normal| sign * normal[axis]));
        capsule(radius, (forth + back) / 2.0, axis, (forth - back) / 2.0)
    });
    let (geometry, pose) = capsules.into_iter().fold(grown_box(walls, extent), larger);
    larger(speck, (geometry, frame * pose))
}

/// Of the hull's own axes, its principal ones and those of its largest face, the frame at its
/// centre in which the box around it is least; and that box's size.
fn tightest_frame(hull: &Mesh, principal: Pose) -> (Pose, DVec3) {
    let normal = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let area = |corners: &[DVec3; 3]| normal(*corners).length_squared();
    let largest = hull.corners().max_by(|a, b| area(a).total_cmp(&area(b)));
    let along_edges = largest.into_iter().flat_map(|[a, b, c]| {
        let z = normal([a, b, c]).normalize();
        let axes = [b - a, c - b, a - c].map(DVec3::normalize);
        axes.map(|x| DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize())
    });
    let measured = |axes: DQuat| {
        let (low, high) = hull.bounds(|vertex| axes.conjugate() * vertex);
        (Pose::new(principal.position, axes), high - low)
    };
    let others = along_edges.chain([principal.orientation]).map(measured);
    others.fold(measured(DQuat::IDENTITY), |best, next| {
        if next.1.element_product() < 0.999 * best.1.element_product() { next } else { best }
    })
}

/// Starts from a box of these proportions, and pushes its sides out in turn. They go a little at a
/// time, so that the first does not take all the room.
fn grown_box(mut walls: Vec<Wall>, extent: DVec3) -> Fit {
    let proportions = extent.normalize();
    let start = 0.9 * proportions * travel(&walls, |normal| normal.abs().dot(proportions));
    walls.iter_mut().for_each(|wall| wall.room -= wall.normal.abs().dot(start));
    let mut reach = [start; 2];
    for share in [0.3, 0.4, 0.5, 0.7, 1.0] {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let rate = |normal: DVec3| (normal[axis] * [-1.0, 1.0][side]).max(0.0);
            let step = share * travel(&walls, rate);
            walls.iter_mut().for_each(|wall| wall.room -= step * rate(wall.normal));
            reach[side][axis] += step;
        }
    }
    let [back, forth] = reach;
    (Geometry::Box { half_size: (forth + back) / 2.0 }, Pose::at((forth - back) / 2.0))
}
