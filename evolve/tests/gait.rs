//! Anatomy, gait and kind, of bodies whose motion is given in closed form.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use sphyl_evolve::{Config, Kind, Record, Task, Trial};
use sphyl_genome::brain::Circuit;
use sphyl_genome::{Brain, Phenotype};
use sphyl_physics::{
    Body, ContactPoint, Diagnostics, Faces, Geometry, Joint, JointKind, Link, Next, Pose, Shape,
    Simulation,
};

const RADIUS: f64 = 0.05;
const BALL: Geometry = Geometry::Sphere { radius: RADIUS };
const TRUNK: Geometry = Geometry::Capsule { radius: 0.1, half_length: 0.4 };
const LEVEL_FIN: Geometry = Geometry::Box { half_size: DVec3::new(0.2, 0.1, 0.01) };
const UPRIGHT_FIN: Geometry = Geometry::Box { half_size: DVec3::new(0.2, 0.01, 0.1) };

/// A trunk, and parts that are each given by a parent, a place on it and a solid.
fn body(parts: &[(usize, [f64; 3], Geometry)]) -> Body {
    let link = |parent, at: DVec3, kind, solid| {
        Link::new(
            parent,
            Pose::at(at),
            vec![Joint::new(kind)],
            vec![Shape::new(solid, Pose::IDENTITY)],
        )
    };
    let hinged = |&(parent, at, solid): &(_, [f64; 3], _)| {
        link(Some(parent), at.into(), JointKind::Hinge(DVec3::Y), solid)
    };
    let root = link(None, DVec3::ZERO, JointKind::Free, TRUNK);
    Body::new([root].into_iter().chain(parts.iter().map(hinged)).collect(), Vec::new())
}

fn pairs(count: usize, solid: Geometry) -> Body {
    let side = |part: usize| (0, [0.2 * (part / 2) as f64, [0.2, -0.2][part % 2], -0.45], solid);
    body(&Vec::from_iter((0..2 * count).map(side)))
}

/// Its rest pose, with each link then moved as a function of its number and the time says.
struct Puppet<'a> {
    rest: Vec<Pose>,
    motion: &'a dyn Fn(usize, f64) -> Pose,
    time: f64,
}

impl Simulation for Puppet<'_> {
    fn link_pose(&self, link: usize) -> Pose {
        (self.motion)(link, self.time) * self.rest[link]
    }
    fn centre_of_mass(&self) -> DVec3 {
        DVec3::X * self.time
    }
    fn set_controls(&mut self, _: &[f32]) {}
    fn set_motors(&mut self, _: bool) {}
    fn set_friction(&mut self, _: bool) {}
    fn halt(&mut self) {}
    fn joint_position(&self, _: usize, _: usize) -> f32 {
        0.0
    }
    fn touched_faces(&self, _: usize) -> Faces {
        Faces::default()
    }
    fn energy(&self) -> f64 {
        0.0
    }
    fn contacts(&self) -> Vec<ContactPoint> {
        Vec::new()
    }
    fn diagnostics(&self) -> Diagnostics {
        Diagnostics::default()
    }
    fn diverged(&self) -> bool {
        false
    }
}

/// Ten seconds at 1 m/s along x.
fn perform(task: Task, body: Body, motion: impl Fn(usize, f64) -> Pose) -> Record {
    let mut config = Config::default();
    (config.task, config.trial.settle) = (task, 0.0);
    let motion = |link, time| Pose::at(DVec3::X * time) * motion(link, time);
    let mut puppet = Puppet { rest: body.rest_poses(), motion: &motion, time: 0.0 };
    let genes = vec![0; body.links.len()];
    let phenotype =
        Phenotype::new(body, Brain::new(Circuit::new(Vec::new(), Vec::new(), 1.0)), genes);
    let (mut trial, mut taken) = (Trial::new(&phenotype, config.trial_plan()), 0);
    loop {
        match trial.advance(&mut puppet) {
            Next::Steps(steps) => taken += steps,
            Next::Done(record) => return record,
        }
        puppet.time = f64::from(taken) / 120.0;
    }
}

/// The trunk at `height`. Each foot is up for 0.4 of a cycle, twice a second, and every other foot
/// half a cycle later.
fn trot(height: f64) -> impl Fn(usize, f64) -> Pose {
    move |link, time| {
        let is_up = (2.0 * time + 0.5 * link as f64 + 0.01).fract() < 0.4;
        Pose::at(DVec3::Z * if link == 0 { height } else { 0.5 + 0.1 * f64::from(is_up) })
    }
}

#[track_caller]
fn assert_near(record: &Record, expected: &[(&str, f64)]) {
    for &(name, exact) in expected {
        let value = record.measures.get(name).unwrap();
        assert!((value - exact).abs() < 0.005, "{name} is {value}, not {exact}");
    }
}

#[test]
fn a_trot_has_its_feet_duty_and_clearance() {
    let record = perform(Task::WalkUpright, pairs(2, BALL), trot(0.5));
    let expected = [
        ("limbs", 4.0),
        ("feet", 4.0),
        ("paired_feet", 4.0),
        ("duty_factor", 0.6),
        ("step_rate", 2.0),
        ("belly_contact", 0.0),
        ("belly_clearance", 0.4),
        ("airborne", 0.0),
        ("uprightness", 1.0),
        ("spin_rate", 0.0),
        ("limb_stroke", 1.0),
    ];
    assert_near(&record, &expected);
}

#[test]
fn a_tip_that_drags_or_never_lands_is_no_foot() {
    let limping = |link, time| match link {
        1 => Pose::at(DVec3::Z * 0.5),
        2 => Pose::at(DVec3::Z * 0.7),
        _ => trot(0.5)(link, time),
    };
    let record = perform(Task::Walk, pairs(2, BALL), limping);
    assert_eq!((record.measures.feet, record.kind), (2.0, Some(Kind::Sprawler)));
    let arms_up = |link, time| limping(if link == 1 { 2 } else { link }, time);
    assert_eq!(perform(Task::Walk, pairs(2, BALL), arms_up).kind, Some(Kind::Biped));
}

#[test]
fn a_belly_on_the_ground_costs_an_upright_walker_its_score() {
    let sagging =
        |link, time: f64| trot(if (time + 0.01).fract() < 0.25 { 0.1 } else { 0.5 })(link, time);
    let sags = perform(Task::WalkUpright, pairs(2, BALL), sagging);
    assert_near(&sags, &[("belly_contact", 0.25), ("belly_clearance", 0.3)]);
    let stands = perform(Task::WalkUpright, pairs(2, BALL), trot(0.5));
    let [walk, upright] = [Task::Walk, Task::WalkUpright];
    let score = |task: Task, record| task.fitness(record, &Config::default().fitness);
    assert_eq!(score(upright, &stands), score(walk, &stands));
    assert!((score(upright, &sags) / score(walk, &sags) - libm::pow(0.75, 6.0)).abs() < 1e-3);
}

#[test]
fn going_against_the_heading_costs_the_backward_penalty() {
    let record = perform(Task::Walk, pairs(2, BALL), trot(0.5));
    let (mut backward, mut settings) = (record.clone(), Config::default().fitness);
    backward.measures.heading_distance *= -1.0;
    let whole = Task::Walk.fitness(&backward, &settings);
    settings.backward_penalty = 0.75;
    assert_eq!(
        [&record, &backward].map(|it| Task::Walk.fitness(it, &settings)),
        [whole, 0.25 * whole]
    );
}

#[test]
fn the_descriptors_of_a_body_with_knees_a_fork_and_a_tail() {
    let side = |y| (0, [0.0, y, 0.0], BALL);
    let shin = |thigh| (thigh, [0.0, 0.0, -0.35], BALL);
    let parts = [side(0.2), shin(1), side(-0.2), shin(3), (0, [0.7, 0.0, 0.0], LEVEL_FIN)];
    let record = perform(Task::Swim, body(&parts), |_, _| Pose::IDENTITY);
    let volume = TRUNK.volume() + 4.0 * BALL.volume() + LEVEL_FIN.volume();
    let expected = [
        ("limbs", 3.0),
        ("paired_limbs", 2.0),
        ("limb_length", 5.0 / 3.0),
        ("knees", 2.0),
        ("fins", 1.0),
        ("branching", 1.0 / 6.0),
        ("proportion", 0.5 / 1.4),
        ("coverage", volume / (1.4 * 0.5 * 0.5)),
    ];
    assert_near(&record, &expected);
}

#[test]
fn each_kind_on_land_follows_from_its_rule() {
    let kind =
        |body, motion: &dyn Fn(usize, f64) -> Pose| perform(Task::Walk, body, motion).kind.unwrap();
    let by_pairs = [1, 2, 3, 5].map(|count| kind(pairs(count, BALL), &trot(0.5)));
    assert_eq!(by_pairs, [Kind::Biped, Kind::Quadruped, Kind::Hexapod, Kind::Centipede]);
    assert_eq!(kind(pairs(2, BALL), &trot(0.1)), Kind::Crawler);
    assert_eq!(kind(pairs(2, BALL), &trot(0.2)), Kind::Sprawler);
    let worm = || body(&[(0, [0.6, 0.0, 0.0], BALL)]);
    assert_eq!(kind(worm(), &|_, _| Pose::at(DVec3::Z * 0.1)), Kind::Snake);
    let hop = |_, time: f64| Pose::at(DVec3::Z * (0.1 + libm::sin(TAU * time).max(0.0)));
    assert_eq!(kind(worm(), &hop), Kind::Bounder);
    let roll = |_, time: f64| Pose::new(DVec3::Z * 0.1, DQuat::from_rotation_x(PI * time));
    assert_near(&perform(Task::Walk, worm(), roll), &[("spin_rate", PI), ("uprightness", 0.0)]);
    assert_eq!(kind(worm(), &roll), Kind::Roller);
}

#[test]
fn each_kind_in_water_follows_from_its_rule() {
    let beat = |link: usize, time: f64| {
        Pose::at(DVec3::Z * 0.1 * link.min(1) as f64 * libm::sin(TAU * time))
    };
    let kind = |body| perform(Task::Swim, body, beat).kind.unwrap();
    assert_eq!(
        [1, 2, 3].map(|count| kind(pairs(count, LEVEL_FIN))),
        [Kind::Rower, Kind::Paddler, Kind::Shrimp]
    );
    let ring = [[0.3, 0.2, 0.0], [0.3, -0.1, 0.17], [0.3, -0.1, -0.17]].map(|at| (0, at, BALL));
    assert_eq!(kind(body(&ring)), Kind::Jellyfish);
    let chain = |parts: usize, tail| {
        let part = |index| (index, [0.6, 0.0, 0.0], if index + 1 == parts { tail } else { TRUNK });
        body(&Vec::from_iter((0..parts).map(part)))
    };
    assert_eq!(
        [UPRIGHT_FIN, LEVEL_FIN, TRUNK].map(|tail| kind(chain(3, tail))),
        [Kind::Fish, Kind::Dolphin, Kind::Eel]
    );
    assert_eq!(kind(chain(7, UPRIGHT_FIN)), Kind::Eel);
    let spin = |_, time: f64| Pose::new(DVec3::ZERO, DQuat::from_rotation_x(3.0 * time));
    assert_eq!(perform(Task::Swim, chain(5, TRUNK), spin).kind, Some(Kind::Corkscrew));

    // An eel with four stubs is an eel.
    let mut stubbed = chain(6, TRUNK);
    stubbed.links.extend(pairs(2, BALL).links.drain(1..));
    assert_eq!(kind(stubbed), Kind::Eel);
}
