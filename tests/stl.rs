//! `sphyl export -o X.stl`, read back as a slicer would read it.

use std::collections::BTreeMap;

use sphyl_evolve::Creature;
use sphyl_physics::glam::DVec3;

use crate::sandbox::{Sandbox, repository_file};

/// Each triangle's normal, then its corners.
pub(crate) fn read(bytes: &[u8]) -> Vec<[DVec3; 4]> {
    assert!(!bytes.starts_with(b"solid"));
    let count = u32::from_le_bytes(bytes[80..84].try_into().unwrap()) as usize;
    assert_eq!(bytes.len(), 84 + 50 * count);
    let triangle = |record: &[u8]| {
        let number = |at: usize| f64::from(f32::from_le_bytes(record.as_chunks().0[at]));
        [0, 3, 6, 9].map(|at| DVec3::new(number(at), number(at + 1), number(at + 2)))
    };
    bytes[84..].chunks(50).map(triangle).collect()
}

fn check(sandbox: &Sandbox, file: &str) {
    sandbox.run(&format!("export {file} -o out.stl")).succeeds();
    let triangles = read(&sandbox.bytes("out.stl"));
    let (mut vertices, mut edges, mut volume) = (BTreeMap::new(), BTreeMap::new(), 0.0);
    for &[normal, a, b, c] in &triangles {
        let area = (b - a).cross(c - a) / 2.0;
        assert!(area.length() > 1e-3 && area.normalize().dot(normal) > 0.999, "{file}");
        volume += a.dot(area) / 3.0;
        // Vertices are merged to the nearest micrometre.
        let [a, b, c] = [a, b, c].map(|point| {
            let next = vertices.len();
            *vertices.entry(point.to_array().map(|x| (x * 1e3).round() as i64)).or_insert(next)
        });
        [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
    }
    // Closed, manifold and consistently wound: each edge is used once in each direction.
    assert!(
        edges.iter().all(|(&(a, b), &uses)| uses == 1 && edges.contains_key(&(b, a))),
        "{file}"
    );

    let body = Creature::open(&sandbox.path(file)).unwrap().grow().unwrap().body;
    let shapes = || body.links.iter().flat_map(|link| &link.shapes);
    // Euler's V − E + F is 2 for each shell, and less if two have a vertex in common.
    assert_eq!(vertices.len() + triangles.len() - edges.len() / 2, 2 * shapes().count(), "{file}");
    let solid: f64 = shapes().map(|shape| shape.geometry.volume() * 1e9).sum();
    assert!((0.98..1.005).contains(&(volume / solid)), "{file}: {volume} mm³ of {solid}");
    let heights = || triangles.iter().flat_map(|triangle| &triangle[1..]).map(|point| point.z);
    let (low, high) = body.rest_bounds();
    assert!(heights().fold(f64::MAX, f64::min).abs() < 2.0, "{file}");
    assert!((heights().fold(f64::MIN, f64::max) - 1e3 * (high.z - low.z)).abs() < 2.0, "{file}");
}

#[test]
fn every_solid_is_a_closed_outward_shell_of_its_own_in_millimetres() {
    let sandbox = Sandbox::new();
    sandbox.write("hopper.json", std::fs::read(repository_file("zoo/hopper.json")).unwrap());
    check(&sandbox, "hopper.json");
    // Boxes that meet face to face; capsules in line; and capsules that coincide exactly.
    for genes in ["walker", "snake", "0,0,0,1,1,1,1,1,4"] {
        sandbox.run(&format!("biomorph {genes} --set trial.duration=0.1 -o a.json")).succeeds();
        check(&sandbox, "a.json");
    }
}
