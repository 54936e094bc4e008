use std::f32::consts::TAU;

use super::*;

const EDGES: [Edges; 4] = [Edges::Wrap, Edges::Torus, Edges::Walls, Edges::Open];

fn swarm(tuple: [f64; 9], edges: Edges) -> Swarm {
    let space = Space { edges, ..Space::default() };
    Swarm::new(&Recipe { species: vec![Species::from_tuple(tuple)], space }, 7)
}

#[test]
fn the_grid_sees_what_comparing_every_pair_does() {
    for (edges, radius) in EDGES.into_iter().flat_map(|e| [3.0, 40.0, 140.0, 300.0].map(|r| (e, r)))
    {
        let mut gas = swarm([300.0, 0.0, 20.0, 40.0, 0.0, 0.0, 0.0, 1.0, 0.0], edges);
        (0..30).for_each(|_| gas.step());
        let (at, space) = (&gas.positions, gas.recipe.space);
        gas.grid.fill(at, &gas.velocities, radius, space);
        for agent in 0..at.len() {
            let shifts = if edges == Edges::Torus { &[-600.0, 0.0, 600.0][..] } else { &[0.0] };
            let mut all = Neighbours::default();
            for other in (0..at.len()).filter(|&other| other != agent) {
                for shift in
                    shifts.iter().flat_map(|&x| shifts.iter().map(move |&y| Vec2::new(x, y)))
                {
                    let offset = at[other] - at[agent] + shift;
                    if offset.length_squared() < radius * radius {
                        all.count += 1.0;
                        all.offset += offset;
                        all.velocity += gas.velocities[other];
                        all.crowding += offset / offset.length_squared();
                    }
                }
            }
            let seen = gas.grid.neighbours(agent, radius);
            assert_eq!(seen.count, all.count, "{edges:?}, R = {radius}");
            assert!(seen.offset.distance(all.offset) < 0.1);
            assert!(seen.velocity.distance(all.velocity) < 0.01);
            assert!(seen.crowding.distance(all.crowding) < 1e-4);
        }
    }
}

#[test]
fn one_step_of_three_agents_is_the_rule_worked_out() {
    let mut trio = swarm([3.0, 50.0, 10.0, 40.0, 0.5, 0.25, 20.0, 0.5, 0.0], Edges::Wrap);
    trio.positions = vec![Vec2::splat(100.0), Vec2::new(110.0, 100.0), Vec2::new(100.0, 120.0)];
    trio.velocities = vec![Vec2::new(2.0, 0.0), Vec2::new(4.0, 2.0), Vec2::new(16.0, -2.0)];
    trio.step();
    // (2, 0) + 0.5 (5, 10) + 0.25 (8, 0) − 20 (1/10, 1/20) = (4.5, 4), then halfway to speed 10.
    let steered = Vec2::new(4.5, 4.0);
    let expected = steered.normalize() * (steered.length() + 10.0) / 2.0;
    assert!(trio.velocities[0].distance(expected) < 1e-5);
    assert!(trio.positions[0].distance(expected + 100.0) < 1e-4);
}

#[test]
fn speeds_stay_under_the_limit_and_agents_in_the_square() {
    let dancing = [60.0, 296.0, 17.9, 14.9, 0.0, 1.0, 78.2, 0.52, 0.38];
    let collapsing = [60.0, 300.0, 0.0, 40.0, 1.0, 1.0, 0.0, 0.0, 0.0];
    let frozen = [5.0, 300.0, 20.0, 0.0, 1.0, 1.0, 100.0, 1.0, 0.5];
    for (tuple, edges) in
        [dancing, collapsing, frozen].into_iter().flat_map(|t| EDGES.map(|e| (t, e)))
    {
        let mut swarm = swarm(tuple, edges);
        for _ in 0..200 {
            swarm.step();
            assert!(swarm.velocities.iter().all(|v| f64::from(v.length()) <= tuple[3] + 1e-4));
            let is_inside = |at: &Vec2| at.min_element() >= 0.0 && at.max_element() <= 600.0;
            assert!(edges == Edges::Open || swarm.positions.iter().all(is_inside));
        }
    }
}

#[test]
fn strays_and_whims_have_the_variance_of_their_uniform_kicks() {
    // A kick from a square of side s has the mean square s²/6.
    for (radius, whim, expected) in [(0.0, 0.5, 1.0 / 6.0), (300.0, 0.3, 0.3 * 100.0 / 6.0)] {
        let mut swarm = swarm([4000.0, radius, 0.0, 40.0, 0.0, 0.0, 0.0, 0.0, whim], Edges::Wrap);
        swarm.velocities.fill(Vec2::ZERO);
        swarm.step();
        let mean = swarm.velocities.iter().map(|v| v.length_squared()).sum::<f32>() / 4000.0;
        assert!((mean / expected - 1.0).abs() < 0.1, "{mean} for {expected}");
    }
}

#[test]
fn a_mill_rotates_and_a_flock_is_polarized_even_astride_an_edge() {
    let mut ring = swarm([40.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0], Edges::Torus);
    let spokes: Vec<Vec2> = (0..40).map(|i| Vec2::from_angle(TAU * i as f32 / 40.0)).collect();
    let on_ring =
        |spoke: &Vec2| (50.0 * *spoke + Vec2::new(10.0, 590.0)).map(|c| c.rem_euclid(600.0));
    ring.positions = spokes.iter().map(on_ring).collect();
    ring.velocities = spokes.iter().map(|spoke| -3.0 * spoke.perp()).collect();
    let mill = ring.order();
    assert!((mill.rotation + 1.0).abs() < 1e-6 && mill.polarization < 1e-6, "{mill:?}");
    assert!((mill.mean_speed - 3.0).abs() < 1e-6);
    ring.velocities.fill(Vec2::ONE);
    let flock = ring.order();
    assert!((flock.polarization - 1.0).abs() < 1e-6 && flock.rotation.abs() < 1e-5, "{flock:?}");
}

#[test]
fn the_papers_diamond_is_what_the_corners_cannot_see() {
    let mut diamond = swarm([500.0, 300.0, 5.55, 34.7, 0.0, 0.84, 54.5, 0.13, 0.0], Edges::Walls);
    (0..400).for_each(|_| diamond.step());
    let from_corner = diamond.positions.iter().map(|&at| at.min(600.0 - at));
    let off_the_walls = from_corner.filter(|offset| offset.min_element() > 20.0);
    let (inside, outside): (Vec<Vec2>, Vec<Vec2>) =
        off_the_walls.partition(|offset| offset.length() > 250.0);
    assert!(inside.len() > 50 && outside.len() < 25, "{} and {}", inside.len(), outside.len());
}
