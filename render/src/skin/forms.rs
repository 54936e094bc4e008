//! Cylinders, ellipsoids and height fields as closed surfaces that face outward.

use std::f32::consts::{PI, TAU};

use sphyl_physics::HeightField;
use sphyl_physics::glam::{DVec2, Vec2, Vec3};

use super::normals;
use crate::mesh::{Mesh, Vertex};

/// Facets around the z axis.
const AROUND: u32 = 64;
/// A height field with more samples than this along a side loses some, evenly.
const MOST_SAMPLES: usize = 1025;

pub(super) fn cylinder(radius: f32, half_length: f32) -> Mesh {
    let at = |out: f32, up: f32| Vec2::new(out * radius, up * half_length);
    lathe(&[
        (at(0.0, -1.0), Vec2::NEG_Y),
        (at(1.0, -1.0), Vec2::NEG_Y),
        (at(1.0, -1.0), Vec2::X),
        (at(1.0, 1.0), Vec2::X),
        (at(1.0, 1.0), Vec2::Y),
        (at(0.0, 1.0), Vec2::Y),
    ])
}

pub(super) fn ellipsoid(axes: Vec3) -> Mesh {
    let ring = |ring: u32| {
        let (sin, cos) = libm::sincosf(PI * ring as f32 / (AROUND / 2) as f32);
        let place = Vec2::new(if ring == AROUND / 2 { 0.0 } else { sin }, -cos);
        (place, place)
    };
    let mut mesh = lathe(&(0..=AROUND / 2).map(ring).collect::<Vec<_>>());
    for (point, normal) in &mut mesh.vertices {
        (*point, *normal) = (*point * axes, (*normal / axes).normalize_or(*normal));
    }
    mesh
}

/// Turns an outline about z. It has points and normals as radius and height, from the bottom up.
fn lathe(outline: &[(Vec2, Vec2)]) -> Mesh {
    let ring = |&(point, normal): &(Vec2, Vec2)| {
        (0..AROUND).map(move |step| -> Vertex {
            let (sin, cos) = libm::sincosf(TAU * step as f32 / AROUND as f32);
            let turned = |it: Vec2| Vec3::new(it.x * cos, it.x * sin, it.y);
            (turned(point), turned(normal))
        })
    };
    let quad = |here: u32| {
        let next = here - here % AROUND + (here + 1) % AROUND;
        [here, next, next + AROUND, here + AROUND]
    };
    let quads = (0..(outline.len() as u32 - 1) * AROUND).map(quad).collect();
    Mesh::of_quads((outline.iter().flat_map(ring).collect(), quads))
}

/// Its top, then walls down to its base, and a bottom.
pub(super) fn terrain(field: &HeightField) -> Mesh {
    let [columns, rows] = field.counts.map(|count| count.min(MOST_SAMPLES));
    let sample = |index: usize| {
        let column = index % columns * (field.counts[0] - 1) / (columns - 1);
        let row = index / columns * (field.counts[1] - 1) / (rows - 1);
        let place = DVec2::new(column as f64, row as f64) * field.cell() - field.half_size;
        place.as_vec2().extend(field.heights[row * field.counts[0] + column])
    };
    let mut points: Vec<Vec3> = (0..columns * rows).map(sample).collect();
    let (columns, rows) = (columns as u32, rows as u32);
    let corners = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |at| row * columns + at));
    let halves = |a: u32| [[a, a + 1, a + columns + 1], [a, a + columns + 1, a + columns]];
    let mut triangles: Vec<_> = corners.flat_map(halves).collect();

    // Anticlockwise, seen from above.
    let rim: Vec<u32> = (0..columns - 1)
        .chain((1..rows).map(|row| row * columns - 1))
        .chain((1..columns).rev().map(|column| (rows - 1) * columns + column))
        .chain((1..rows).rev().map(|row| row * columns))
        .collect();
    let (first, count, bottom) = (points.len() as u32, rim.len() as u32, -field.base as f32);
    for (here, &top) in (0..count).zip(&rim) {
        points.push(points[top as usize].with_z(bottom));
        let next = (here + 1) % count;
        let (low, next_low, next_top) = (first + here, first + next, rim[next as usize]);
        triangles.extend([[low, next_low, next_top], [low, next_top, top]]);
        triangles.push([next_low, low, first + count]);
    }
    points.push(Vec3::Z * bottom);
    normals::smoothed(&points, &triangles)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Checks that each edge is used once each way, and that normals are on the outside.
    fn volume_of_closed(mesh: &Mesh) -> f32 {
        let (mut edges, mut volume) = (BTreeMap::new(), 0.0);
        for corners in &mesh.triangles {
            let [(a, normal), (b, _), (c, _)] = corners.map(|at| mesh.vertices[at as usize]);
            assert!(normal.is_normalized() && normal.dot((b - a).cross(c - a)) > 0.0);
            volume += a.dot(b.cross(c)) / 6.0;
            let [a, b, c] = [a, b, c].map(|point| (point + 0.0).to_array().map(f32::to_bits));
            for edge in [(a, b), (b, c), (c, a)] {
                *edges.entry(edge).or_insert(0) += 1;
            }
        }
        assert!(edges.iter().all(|(&(a, b), &uses)| uses == 1 && edges.contains_key(&(b, a))));
        volume
    }

    #[test]
    fn round_forms_are_closed_and_have_their_volumes() {
        let share = volume_of_closed(&cylinder(0.2, 0.5)) / (PI * 0.04);
        assert!((0.995..1.0).contains(&share), "{share}");
        let share = volume_of_closed(&ellipsoid(Vec3::new(0.1, 0.2, 0.5))) / (PI * 0.04 / 3.0);
        assert!((0.995..1.0).contains(&share), "{share}");
    }

    #[test]
    fn terrain_is_closed_and_is_the_surface_that_the_engine_feels() {
        let heights = (0..20).map(|index| (index * index % 7) as f32 * 0.05).collect();
        let field =
            HeightField { half_size: DVec2::new(2.0, 1.0), counts: [5, 4], heights, base: 0.5 };
        let mesh = terrain(&field);
        assert!((4.0..6.4).contains(&volume_of_closed(&mesh)));
        for corners in &mesh.triangles[..24] {
            let middle = corners.iter().map(|&at| mesh.vertices[at as usize].0).sum::<Vec3>() / 3.0;
            let (height, _) = field.surface(middle.truncate().as_dvec2()).unwrap();
            assert!((height as f32 - middle.z).abs() < 1e-6);
        }
    }
}
