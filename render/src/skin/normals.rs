//! Normals for bare triangles: smooth over gentle bends, and sharp at creases.

use sphyl_physics::glam::Vec3;

use crate::mesh::Mesh;

/// The cosine of the least angle between faces that is a crease: 40 degrees.
const CREASE: f32 = 0.766;
/// Normals at a point that are nearer than this cosine, 2 degrees, share a vertex.
const ALIKE: f32 = 0.9994;
/// At the hub of a fan, only about this many faces are looked at for each.
const MOST_NEIGHBOURS: usize = 64;

/// A corner's normal is the mean over the faces at its point that are within a crease of its own,
/// whichever way they are wound. They count by area and by angle, so that a wide flat face stays
/// flat beside a narrow bevel. Triangles of no area are left out.
pub(super) fn smoothed(points: &[Vec3], triangles: &[[u32; 3]]) -> Mesh {
    let face = |&corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| points[corner as usize].as_dvec3());
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        (area > 0.0 && area.is_finite()).then(|| (corners, (normal.as_vec3(), area as f32)))
    };
    let (mut triangles, faces): (Vec<_>, Vec<_>) = triangles.iter().filter_map(face).unzip();
    let weight = |corner: usize| {
        let at = |next: usize| points[triangles[corner / 3][(corner + next) % 3] as usize];
        let area = faces[corner / 3].1;
        area * libm::atan2f(area, (at(1) - at(0)).dot(at(2) - at(0)))
    };
    let weights: Vec<f32> = (0..3 * triangles.len()).map(weight).collect();
    // Corner k of triangle t is number 3 t + k. Sorted, those at one point lie together.
    let numbered = triangles.as_flattened().iter().enumerate();
    let mut corners: Vec<u64> =
        numbered.map(|(corner, &point)| u64::from(point) << 32 | corner as u64).collect();
    corners.sort_unstable();

    let mut vertices: Vec<(Vec3, Vec3)> = Vec::with_capacity(points.len());
    for fan in corners.chunk_by(|a, b| a >> 32 == b >> 32) {
        let (point, first) = (points[(fan[0] >> 32) as usize], vertices.len());
        let fan = fan.iter().map(|&corner| corner as u32 as usize);
        let neighbours = fan.clone().step_by(fan.len().div_ceil(MOST_NEIGHBOURS));
        for corner in fan {
            let (own, mut sum) = (faces[corner / 3].0, Vec3::ZERO);
            for other in neighbours.clone() {
                let cosine = own.dot(faces[other / 3].0);
                if cosine.abs() > CREASE {
                    sum += faces[other / 3].0 * weights[other].copysign(cosine);
                }
            }
            let normal = (sum / sum.abs().max_element()).normalize_or(own);
            let mut made = (first..vertices.len()).rev().take(MOST_NEIGHBOURS);
            let vertex = made.find(|&at| vertices[at].1.dot(normal) > ALIKE).unwrap_or_else(|| {
                vertices.push((point, normal));
                vertices.len() - 1
            });
            triangles[corner / 3][corner % 3] = vertex as u32;
        }
    }
    Mesh { vertices, triangles }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn a_drum_is_round_at_its_side_and_flat_at_its_lid_however_it_is_wound() {
        for sides in [12, 200] {
            let rim = |step: u32| libm::sincosf(TAU * (step / 2) as f32 / sides as f32);
            let points = (0..2 * sides).map(|at| Vec3::new(rim(at).1, rim(at).0, (at % 2) as f32));
            let points: Vec<_> = points.chain([Vec3::Z]).collect();
            let slice = |side: u32| {
                let (here, next) = (2 * side, 2 * ((side + 1) % sides));
                [
                    [here, next, next + 1],
                    [here, next + 1, here + 1],
                    [here + 1, next + 1, 2 * sides],
                ]
            };
            let mut triangles: Vec<_> = (0..sides).flat_map(slice).collect();
            triangles.iter_mut().step_by(5).for_each(|corners| corners.reverse());
            triangles.push([0, 0, 1]);

            let mesh = smoothed(&points, &triangles);
            assert_eq!(mesh.triangles.len(), 3 * sides as usize);
            for (index, corners) in mesh.triangles.iter().enumerate() {
                let sign = if index % 5 == 0 { -1.0 } else { 1.0 };
                for (point, normal) in corners.map(|at| mesh.vertices[at as usize]) {
                    let outward = if index % 3 == 2 { Vec3::Z } else { point.with_z(0.0) };
                    assert!(normal.distance(sign * outward) < 1e-3, "{sides} {index}: {normal}");
                }
            }
            assert!(mesh.vertices.len() < 6 * sides as usize);
        }
    }
}
