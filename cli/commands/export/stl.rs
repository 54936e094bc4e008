//! A creature's rest pose as binary STL, in millimetres: a closed shell for each solid.
//!
//! STL lists bare triangles, and readers join them by merging vertices that are equal or nearly so.
//! Two shells with an edge in common would become one surface that is not a manifold, so a shell
//! that would share a vertex with an earlier one is grown by a hair.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sphyl_genome::{Mechanism, Phenotype};
use sphyl_physics::glam::{DVec3, Vec3};
use sphyl_physics::{Body, Geometry, Pose};

use super::mesh::Mesh;
use super::{Subject, parts_list};

const MILLIMETRES_PER_METRE: f64 = 1000.0;
/// Vertices of different shells stay this share of the body's size apart: many steps of an f32.
const APART: f64 = 1e-6;
/// No radius or half side is less than this many of those gaps, or its own vertices would merge.
const THINNEST: f64 = 100.0;
/// It must not start with "solid", which marks a text file.
const HEADER: &str = "Sphyl creature in its rest pose; millimetres, z up";

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let Phenotype { body, brain, mechanism, .. } = &subject.phenotype;
    let mut files = vec![(out.into(), encode(&triangles(body))?)];
    if let Mechanism::Truss(truss) = mechanism {
        let base = base(body);
        let list =
            parts_list::csv(truss, brain.circuit(), |at| (at - base) * MILLIMETRES_PER_METRE);
        files.push((out.with_extension("parts.csv"), list.into()));
    }
    Ok(files)
}

/// The point of the rest pose that becomes the origin.
fn base(body: &Body) -> DVec3 {
    let (low, high) = body.rest_bounds();
    low.midpoint(high).with_z(low.z)
}

/// Centred over the origin, with the lowest point at z = 0.
fn triangles(body: &Body) -> Vec<[Vec3; 3]> {
    let ((low, high), base) = (body.rest_bounds(), base(body));
    let gap = APART * MILLIMETRES_PER_METRE * (high - low).max_element();
    let (mut taken, mut triangles) = (Taken { gap, cells: HashSet::new() }, Vec::new());
    for (link, frame) in body.links.iter().zip(body.rest_poses()) {
        for shape in &link.shapes {
            let mut pose = frame * shape.pose;
            pose.position = (pose.position - base) * MILLIMETRES_PER_METRE;
            let mut growth = 0.0;
            let (points, corners) = loop {
                let (points, corners) = shell(resized(shape.geometry, gap, growth), pose);
                if !points.iter().any(|&point| taken.is_near(point)) {
                    break (points, corners);
                }
                growth += 4.0 * gap;
            };
            taken.add(&points);
            triangles.extend(corners.iter().map(|it| it.map(|corner| points[usize::from(corner)])));
        }
    }
    triangles
}

/// In millimetres, and thicker all round by `growth`.
fn resized(geometry: Geometry, gap: f64, growth: f64) -> Geometry {
    let (core, radius) = geometry.core_and_radius();
    let (core, least) = (core * MILLIMETRES_PER_METRE, THINNEST * gap);
    let radius = (radius * MILLIMETRES_PER_METRE).max(least) + growth;
    match geometry {
        Geometry::Box { .. } => Geometry::Box { half_size: core.max(DVec3::splat(least)) + growth },
        _ if core.x < least => Geometry::Sphere { radius },
        _ => Geometry::Capsule { radius, half_length: core.x },
    }
}

fn shell(geometry: Geometry, pose: Pose) -> (Vec<Vec3>, Vec<[u16; 3]>) {
    let Mesh { vertices, triangles } = Mesh::of(geometry);
    // Adding 0 turns −0 into 0, for readers that compare bytes.
    let points = vertices.iter().map(|(point, _)| (pose * point.as_dvec3()).as_vec3() + 0.0);
    (points.collect(), triangles)
}

/// The cubes of side 2 × `gap` that hold a vertex.
struct Taken {
    gap: f64,
    cells: HashSet<[i64; 3]>,
}

impl Taken {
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

fn encode(triangles: &[[Vec3; 3]]) -> anyhow::Result<Vec<u8>> {
    let mut bytes = format!("{HEADER:80}").into_bytes();
    bytes.extend(u32::try_from(triangles.len())?.to_le_bytes());
    for &[a, b, c] in triangles {
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        bytes.extend([normal, a, b, c].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        bytes.extend([0; 2]);
    }
    Ok(bytes)
}
