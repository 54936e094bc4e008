use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::Simulation;

/// Unstrained, with z measured from where a ball rests on the ground.
fn truss(vertices: &[[f64; 3]], bars: &[[usize; 2]], pistons: &[usize], stiffness: f64) -> Truss {
    let vertices: Vec<DVec3> =
        vertices.iter().map(|&at| DVec3::from(at) + DVec3::Z * BALL_RADIUS).collect();
    let bar = |&ends: &[usize; 2]| Bar {
        ends,
        length: vertices[ends[0]].distance(vertices[ends[1]]),
        stiffness,
    };
    let pistons = pistons.iter().map(|&bar| Piston { bar, range: 0.01 }).collect();
    Truss { bars: bars.iter().map(bar).collect(), vertices, pistons, piston_speed: 0.02 }
}

fn run(simulation: &mut TrussSimulation, controls: &[f32], steps: usize) {
    simulation.set_controls(controls);
    (0..steps).for_each(|_| simulation.step());
    assert!(!simulation.diverged());
}

/// Three feet on a circle, and an apex above their middle.
fn pyramid(radius: f64, height: f64) -> [[f64; 3]; 4] {
    let across = radius * 0.75_f64.sqrt();
    [
        [radius, 0.0, 0.0],
        [-radius / 2.0, across, 0.0],
        [-radius / 2.0, -across, 0.0],
        [0.0, 0.0, height],
    ]
}

const TETRAHEDRON: [[usize; 2]; 6] = [[0, 3], [1, 3], [2, 3], [0, 1], [1, 2], [2, 0]];

/// How far the apex has sunk toward the feet, and its weight.
fn sag(truss: &Truss, friction: bool) -> (f64, f64) {
    let body = truss.body();
    let mut simulation = TrussSimulation::new(truss, &body, &World::land(), 0.1);
    simulation.set_friction(friction);
    run(&mut simulation, &[], 1);
    let height = (simulation.link_pose(3).position - simulation.link_pose(0).position).z;
    ((truss.vertices[3] - truss.vertices[0]).z - height, 9.81 * truss.masses(&body)[3])
}

#[test]
fn a_tetrahedron_on_ice_sags_as_virtual_work_says() {
    // A leg bears W l / 3h, and a side of the base W r / (3√3 h). δ = Σ F² / (k W).
    let (r, h, k) = (0.3, 0.2, 2000.0);
    let (sunk, weight) = sag(&truss(&pyramid(r, h), &TETRAHEDRON, &[], k), false);
    let expected = weight / k * ((r * r + h * h) / (3.0 * h * h) + r * r / (9.0 * h * h));
    assert!((sunk / expected - 1.0).abs() < 0.005, "{sunk} for {expected}");
}

#[test]
fn a_tripod_stands_only_inside_the_cone_of_friction() {
    // A foot pushes out with W r / 3h, and down with W / 3 and its own weight.
    let tripod = |radius: f64| truss(&pyramid(radius, 0.2), &TETRAHEDRON[..3], &[], 200.0);
    let (sunk, weight) = sag(&tripod(0.1), true);
    let expected = weight / 200.0 * (0.01 + 0.04) / (3.0 * 0.04);
    assert!((sunk / expected - 1.0).abs() < 0.02, "{sunk} for {expected}");
    assert!(sag(&tripod(0.6), true).0 > 0.199, "it does the splits");
}

#[test]
fn it_holds_on_a_slope_until_the_angle_of_friction() {
    let truss = truss(&pyramid(0.3, 0.1), &TETRAHEDRON, &[], 50_000.0);
    for (slope, slides) in [(0.78, false), (0.82, true)] {
        let gravity = 9.81 * DVec3::new(slope, 0.0, -1.0).normalize();
        let mut world = World::land();
        world.gravity = gravity;
        let mut simulation = TrussSimulation::new(&truss, &truss.body(), &world, 0.1);
        (0..5).for_each(|_| simulation.step());
        let rested = simulation.centre_of_mass();
        (0..50).for_each(|_| simulation.step());
        assert_eq!(simulation.diverged(), slides, "{slope}");
        assert!(slides || simulation.centre_of_mass().distance(rested) < 1e-9);
    }
}

#[test]
fn an_inchworm_gains_one_stroke_in_each_cycle() {
    // The middle ball and one end always outweigh the other end; both ends outweigh the middle.
    let mut worm =
        truss(&[[0.0; 3], [0.05, 0.0, 0.0], [0.1, 0.0, 0.0]], &[[0, 1], [1, 2]], &[0, 1], 50_000.0);
    worm.pistons.iter_mut().for_each(|piston| piston.range = 0.001);
    let mut simulation = TrussSimulation::new(&worm, &worm.body(), &World::land(), 0.01);
    let cycle = |simulation: &mut TrussSimulation| {
        [[0.0, 1.0], [1.0, 0.0], [0.0, 0.0]]
            .iter()
            .for_each(|controls| run(simulation, controls, 5));
        simulation.centre_of_mass()
    };
    run(&mut simulation, &[0.0, 0.0], 1);
    let (first, second) = (cycle(&mut simulation), cycle(&mut simulation));
    assert!(((second - first).x / 0.001 - 1.0).abs() < 0.05, "{}", second - first);
}

#[test]
fn a_bar_does_not_balance_on_its_end() {
    let pole = truss(&[[0.0; 3], [0.0, 0.0, 0.3]], &[[0, 1]], &[], 50_000.0);
    let mut simulation = TrussSimulation::new(&pole, &pole.body(), &World::land(), 0.1);
    run(&mut simulation, &[], 1);
    assert!(simulation.centre_of_mass().z < BALL_RADIUS);
}

/// How far the centre of mass goes under Newton's laws, in small explicit steps, if each set of
/// controls lasts `seconds`. It shares no code with the relaxation.
fn travel_with_momentum(truss: &Truss, gait: &[[f32; 2]], seconds: f64) -> DVec3 {
    let (dt, ground, masses) = (2.5e-4, 50_000.0, truss.masses(&truss.body()));
    let (mut positions, mut bars) = (truss.vertices.clone(), truss.bars.clone());
    let (mut anchors, mut speeds) = (positions.clone(), vec![DVec3::ZERO; masses.len()]);
    for controls in gait.iter().flat_map(|it| std::iter::repeat_n(it, (seconds / dt) as usize)) {
        for (piston, &control) in truss.pistons.iter().zip(controls) {
            let wanted = truss.bars[piston.bar].length + piston.range * f64::from(control);
            let (length, reach) = (&mut bars[piston.bar].length, piston.range * dt / seconds);
            *length += (wanted - *length).clamp(-reach, reach);
        }
        for &Bar { ends: [a, b], length, stiffness } in &bars {
            let (axis, span) = (positions[b] - positions[a]).normalize_and_length();
            let impulse = stiffness * (span - length) * dt * axis;
            speeds[a] += impulse / masses[a];
            speeds[b] -= impulse / masses[b];
        }
        for (vertex, at) in positions.iter_mut().enumerate() {
            let load = ground * (BALL_RADIUS - at.z).max(0.0);
            let stretch = (*at - anchors[vertex]).with_z(0.0).clamp_length_max(0.8 * load / ground);
            anchors[vertex] = *at - stretch;
            let force = load * DVec3::Z - ground * stretch;
            let damping = 30.0 * speeds[vertex];
            speeds[vertex] += (force / masses[vertex] - 9.81 * DVec3::Z - damping) * dt;
            *at += speeds[vertex] * dt;
        }
    }
    let moves = positions.iter().zip(&truss.vertices).map(|(to, from)| *to - *from);
    let moment: DVec3 = moves.zip(&masses).map(|(way, mass)| way * *mass).sum();
    moment.with_z(0.0) / masses.iter().sum::<f64>()
}

#[test]
fn a_crawler_goes_where_it_would_with_momentum_and_slow_pistons() {
    let mut crawler = truss(&pyramid(0.1, 0.08), &TETRAHEDRON, &[3, 4], 50_000.0);
    crawler.pistons.iter_mut().for_each(|piston| piston.range = 0.02);
    let gait = [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]].repeat(2);
    let expected = travel_with_momentum(&crawler, &gait, 4.0);
    assert!(expected.length() > 0.003, "{expected}");
    for steps in [10, 40] {
        let mut simulation =
            TrussSimulation::new(&crawler, &crawler.body(), &World::land(), 1.0 / steps as f64);
        let start = simulation.centre_of_mass();
        gait.iter().for_each(|controls| run(&mut simulation, controls, steps));
        let travel = (simulation.centre_of_mass() - start).with_z(0.0);
        assert!(travel.distance(expected) < 0.1 * expected.length(), "{travel} for {expected}");
    }
}

#[test]
fn random_trusses_rest_in_balance_and_go_nowhere_undriven_or_in_vacuum() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..40 {
        let count = rng.random_range(2..9);
        let vertices: Vec<[f64; 3]> =
            (0..count).map(|_| rng.random::<[f64; 3]>().map(|c| 0.4 * c)).collect();
        let pairs = (1..count).flat_map(|b| (b.max(3) - 3..b).map(move |a| [a, b]));
        let bars: Vec<[usize; 2]> = pairs.filter(|[a, b]| a + 1 == *b || rng.random()).collect();
        let truss = truss(&vertices, &bars, &[0], 50_000.0);
        let body = truss.body();

        let mut idle = TrussSimulation::new(&truss, &body, &World::land(), 0.1);
        run(&mut idle, &[0.0], 1);
        let (rested, borne) =
            (idle.centre_of_mass(), idle.contacts().iter().map(|c| c.force).sum::<DVec3>());
        assert!(borne.distance(9.81 * body.mass() * DVec3::Z) < 0.05 * body.mass(), "{borne}");
        for _ in 0..20 {
            idle.set_friction(true);
            run(&mut idle, &[0.0], 1);
        }
        assert!(idle.centre_of_mass().distance(rested) < 1e-4);

        let mut adrift = TrussSimulation::new(&truss, &body, &World::vacuum(), 0.1);
        let start = adrift.centre_of_mass();
        [1.0, 0.0, 1.0].iter().for_each(|&control| run(&mut adrift, &[control], 5));
        assert!(adrift.centre_of_mass().distance(start) < 1e-7);
    }
}

#[test]
fn bars_find_their_lengths_or_break() {
    let mut triangle = truss(&pyramid(0.2, 0.2)[..3], &TETRAHEDRON[3..], &[], 50_000.0);
    triangle.bars[0].length = 0.5;
    assert!(triangle.unstress());
    assert!((triangle.vertices[0].distance(triangle.vertices[1]) - 0.5).abs() < 1e-6);
    triangle.bars[0].length = 0.9;
    assert!(!triangle.unstress(), "one side is longer than the other two");
}
