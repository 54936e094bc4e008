//! A body's rest pose as binary STL, in millimetres: a closed shell for each solid.
//!
//! STL lists bare triangles, and readers join them by merging vertices that are equal or nearly so.
//! Two shells with an edge in common would become one surface that is not a manifold, so a shell
//! that would share a vertex with an earlier one is made slightly larger. A model's meshes
//! are written as they are.

use std::collections::HashSet;

use sphyl_physics::glam::{DVec3, Vec3};
use sphyl_physics::{Body, Geometry, Pose};

use crate::mesh::Mesh;
use crate::solid::{Solid, joined};

const MILLIMETRES_PER_METRE: f64 = 1000.0;
/// Vertices of different shells stay this share of the body's size apart: many steps of an f32.
const VERTEX_GAP: f64 = 1e-6;
/// No radius or half side is less than this many of those gaps, or its own vertices would merge.
const MIN_THICKNESS: f64 = 100.0;
/// It must not start with "solid", which marks a text file.
const HEADER: &str = "Sphyl creature in its rest pose; millimetres, z up";
const POSED_HEADER: &str = "Sphyl model; millimetres, z up";

/// The contents of an `.stl` file, with z up. The body is centred over the origin, and its lowest
/// point is at z = 0.
pub fn encode(body: &Body) -> Vec<u8> {
    file(HEADER, triangles(&solids_of(body), &body.rest_poses()))
}

/// The same for any solids, given the poses of their links.
#[doc(hidden)]
pub fn encode_posed(solids: &[Solid], links: &[Pose]) -> Vec<u8> {
    file(POSED_HEADER, triangles(solids, links))
}

fn file(header: &str, triangles: Vec<[Vec3; 3]>) -> Vec<u8> {
    let count = u32::try_from(triangles.len()).expect("that many would not fit in memory");
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend(count.to_le_bytes());
    for [a, b, c] in triangles {
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        bytes.extend([normal, a, b, c].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        bytes.extend([0; 2]);
    }
    bytes
}

/// Takes a point of the body's rest pose, in metres, to its place in the file.
pub fn coordinates(body: &Body) -> impl Fn(DVec3) -> DVec3 + use<> {
    standing(bounds(&solids_of(body), &body.rest_poses()))
}

fn solids_of(body: &Body) -> Vec<Solid> {
    Solid::of_body(body, &vec![[0; 3]; body.links.len()])
}

fn bounds(solids: &[Solid], links: &[Pose]) -> (DVec3, DVec3) {
    joined(solids.iter().map(|solid| solid.bounds(links[solid.link])))
}

fn standing((low, high): (DVec3, DVec3)) -> impl Fn(DVec3) -> DVec3 {
    let origin = low.midpoint(high).with_z(low.z);
    move |point| (point - origin) * MILLIMETRES_PER_METRE
}

fn triangles(solids: &[Solid], links: &[Pose]) -> Vec<[Vec3; 3]> {
    let (low, high) = bounds(solids, links);
    let in_file = standing((low, high));
    let gap = VERTEX_GAP * MILLIMETRES_PER_METRE * (high - low).max_element();
    let (mut vertices, mut triangles) = (VertexGrid { gap, cells: HashSet::new() }, Vec::new());
    for solid in solids {
        let mut pose = links[solid.link] * solid.pose;
        pose.position = in_file(pose.position);
        if let Some(skin) = &solid.skin {
            let place = |point: Vec3| (pose * (point.as_dvec3() * MILLIMETRES_PER_METRE)).as_vec3();
            let corners = (0..skin.triangles().len()).map(|number| skin.mesh.corners(number));
            triangles.extend(corners.map(|it| it.map(|(point, _)| place(point) + 0.0)));
            continue;
        }
        let mut growth = 0.0;
        let (points, corners) = loop {
            let (points, corners) = shell(resized(solid.geometry, gap, growth), pose);
            if !points.iter().any(|&point| vertices.is_near(point)) {
                break (points, corners);
            }
            growth += 4.0 * gap;
        };
        vertices.add(&points);
        triangles.extend(corners.iter().map(|it| it.map(|corner| points[corner as usize])));
    }
    triangles
}

/// In millimetres, and thicker all round by `growth`.
fn resized(geometry: Geometry, gap: f64, growth: f64) -> Geometry {
    let (core, radius) = geometry.core_and_radius();
    let (core, least) = (core * MILLIMETRES_PER_METRE, MIN_THICKNESS * gap);
    let radius = (radius * MILLIMETRES_PER_METRE).max(least) + growth;
    match geometry {
        Geometry::Box { .. } => Geometry::Box { half_size: core.max(DVec3::splat(least)) + growth },
        _ if core.x < least => Geometry::Sphere { radius },
        _ => Geometry::Capsule { radius, half_length: core.x },
    }
}

fn shell(geometry: Geometry, pose: Pose) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let Mesh { vertices, triangles } = Mesh::of(geometry);
    // Adding 0 turns −0 into 0, for readers that compare bytes.
    let points = vertices.iter().map(|(point, _)| (pose * point.as_dvec3()).as_vec3() + 0.0);
    (points.collect(), triangles)
}

/// A spatial hash: the cubes of side 2 × `gap` that hold a vertex.
struct VertexGrid {
    gap: f64,
    cells: HashSet<[i64; 3]>,
}

impl VertexGrid {
    fn cell(&self, point: Vec3, shift: [f64; 3]) -> [i64; 3] {
        [0, 1, 2]
            .map(|axis| ((f64::from(point[axis]) / self.gap + shift[axis]) / 2.0).floor() as i64)
    }

    /// True if any vertex is within `gap` on every axis.
    fn is_near(&self, point: Vec3) -> bool {
        let shift = |corner: u32| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
        (0..8).any(|corner| self.cells.contains(&self.cell(point, shift(corner))))
    }

    fn add(&mut self, points: &[Vec3]) {
        for &point in points {
            self.cells.insert(self.cell(point, [0.0; 3]));
        }
    }
}
