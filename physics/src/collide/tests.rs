use glam::{DQuat, DVec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

fn vector(rng: &mut Xoshiro256PlusPlus, low: f64, high: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| rng.random_range(low..high)))
}

fn random_solid(rng: &mut Xoshiro256PlusPlus) -> Solid<f64> {
    let size = vector(rng, 0.05, 0.3);
    let geometry = match rng.random_range(0..5) {
        0 => Geometry::Sphere { radius: size.x },
        1 | 2 => Geometry::Capsule { radius: size.x / 2.0, half_length: size.y },
        _ => Geometry::Box { half_size: size },
    };
    let orientation = DQuat::from_scaled_axis(vector(rng, -2.0, 2.0));
    Solid::new(geometry, Pose::new(vector(rng, -0.35, 0.35), orientation))
}

fn nearest_in_core(solid: &Solid<f64>, point: DVec3) -> DVec3 {
    let (centre, axes, core) = (solid.centre.get(0), solid.axes.get(0), solid.core.get(0));
    centre + axes * (axes.transpose() * (point - centre)).clamp(-core, core)
}

/// By alternating projection, which shares nothing with the code under test.
fn gap(a: &Solid<f64>, b: &Solid<f64>) -> f64 {
    let on_a =
        (0..3000).fold(a.centre.get(0), |on_a, _| nearest_in_core(a, nearest_in_core(b, on_a)));
    on_a.distance(nearest_in_core(b, on_a)) - a.radius - b.radius
}

#[test]
fn overlaps_agree_with_alternating_projection() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut manifold = Manifold::default();
    let mut overlapping = 0;
    for case in 0..3000 {
        let (mut a, b) = (random_solid(&mut rng), random_solid(&mut rng));
        let points = manifold.find(&a, &b, 0.0, 1);
        let Some(deepest) = points.iter().max_by(|p, q| p.depth.total_cmp(&q.depth)) else {
            // Boxes that touch have no gap either, so move this one a little away first.
            a.centre += (a.centre - b.centre) * (2e-3 / (a.centre - b.centre).get(0).length());
            assert!(gap(&a, &b) > 1e-5, "case {case}: a missed overlap");
            continue;
        };
        overlapping += 1;
        assert!(gap(&a, &b) < 1e-3, "case {case}: a false overlap");
        if deepest.depth < 0.02 {
            let point = deepest.position.get(0);
            for solid in [&a, &b] {
                let outside = point.distance(nearest_in_core(solid, point)) - solid.radius;
                assert!(outside < 0.02, "case {case}: the point is {outside} m off");
            }
            a.centre += deepest.normal * (deepest.depth + 0.02);
            assert!(gap(&a, &b) > 0.0, "case {case}: the normal does not lead out");
        }
    }
    assert!(overlapping > 500);
}

#[test]
fn a_box_on_a_box_rests_on_four_corners() {
    let cube = |half: f64, z: f64| {
        Solid::new(Geometry::Box { half_size: DVec3::splat(half) }, Pose::at(DVec3::Z * z))
    };
    let mut manifold = Manifold::default();
    let points = manifold.find(&cube(0.1, 0.59), &cube(0.5, 0.0), 0.0, 1);
    assert_eq!(points.len(), 4);
    assert!(points.iter().all(|t| t.normal.get(0) == DVec3::Z && (t.depth - 0.01).abs() < 1e-12));
}
