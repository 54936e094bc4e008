//! Measures of motions that are given in closed form, and formulas over them.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use sphyl_evolve::{
    Config, Formula, Measures, Measuring, Perturbation, Record, Task, Tracer, Trial, TrialPlan,
};
use sphyl_genome::brain::Circuit;
use sphyl_genome::{Brain, Phenotype};
use sphyl_physics::{
    Body, ContactPoint, Diagnostics, Faces, Geometry, Link, Next, Pose, Shape, Simulation,
};

const RADIUS: f64 = 0.1;
const BALL: Geometry = Geometry::Sphere { radius: RADIUS };
const GRAVITY: f64 = 9.81;

fn body_of(solids: &[(Geometry, Pose)]) -> Phenotype {
    let link = |&(geometry, pose): &(Geometry, Pose)| {
        Link::new(None, pose, Vec::new(), vec![Shape::new(geometry, Pose::IDENTITY)])
    };
    let (neurons, effectors) = (Vec::new(), Vec::new());
    let brain = Brain::new(Circuit::new(neurons, effectors, 1.0));
    let body = Body::new(solids.iter().map(link).collect(), Vec::new());
    Phenotype::new(body, brain, vec![0; solids.len()])
}

fn two_balls() -> Phenotype {
    body_of(&[(BALL, Pose::IDENTITY), (BALL, Pose::at(DVec3::X))])
}

/// Two balls that go where they are told, with motors that spend 3 W.
struct Puppet<'a> {
    places: &'a dyn Fn(f64) -> [DVec3; 2],
    time: f64,
}

impl Simulation for Puppet<'_> {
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
    fn link_pose(&self, link: usize) -> Pose {
        Pose::at((self.places)(self.time)[link % 2])
    }
    fn centre_of_mass(&self) -> DVec3 {
        (self.places)(self.time).iter().sum::<DVec3>() / 2.0
    }
    fn energy(&self) -> f64 {
        0.0
    }
    fn contacts(&self) -> Vec<ContactPoint> {
        Vec::new()
    }
    fn diagnostics(&self) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        diagnostics.motor_effort = 3.0 * self.time;
        diagnostics
    }
    fn diverged(&self) -> bool {
        false
    }
}

/// Ten seconds, with no settling.
fn plan(task: Task, change: impl FnOnce(&mut TrialPlan)) -> TrialPlan {
    let mut config = Config::default();
    (config.task, config.trial.settle) = (task, 0.0);
    let mut plan = config.trial_plan();
    change(&mut plan);
    plan
}

fn perform(mut trial: Trial<'_>, places: &dyn Fn(f64) -> [DVec3; 2]) -> Record {
    let (mut puppet, mut taken) = (Puppet { places, time: 0.0 }, 0);
    loop {
        match trial.advance(&mut puppet) {
            Next::Steps(steps) => taken += steps,
            Next::Done(record) => return record,
        }
        puppet.time = f64::from(taken) / 120.0;
    }
}

fn measure(plan: TrialPlan, places: impl Fn(f64) -> [DVec3; 2]) -> Measures {
    perform(Trial::new(&two_balls(), plan), &places).measures
}

fn side_by_side(at: DVec3) -> [DVec3; 2] {
    [at, at + DVec3::X]
}

#[track_caller]
fn assert_near(measures: &Measures, expected: &[(&str, f64)], tolerance: f64) {
    for &(formula, exact) in expected {
        let value = formula.parse::<Formula>().unwrap().value(0.0, measures);
        assert!((value - exact).abs() <= tolerance, "{formula} is {value}, not {exact}");
    }
}

/// Three quarters of a circle of radius 2, setting out along x.
fn arc(time: f64) -> DVec3 {
    let (sin, cos) = libm::sincos(0.15 * PI * time);
    DVec3::new(2.0 * sin, 2.0 - 2.0 * cos, RADIUS)
}

/// One leap at 3.27 m/s from t = 1: it lasts 2/3 s and is 0.545 m high.
fn leap(time: f64) -> f64 {
    let flown = (time - 1.0).clamp(0.0, 2.0 / 3.0);
    3.27 * flown - GRAVITY * flown * flown / 2.0
}

#[test]
fn an_arc_has_its_length_chords_and_efficiencies() {
    let measures = measure(plan(Task::Walk, |_| ()), |time| side_by_side(arc(time)));
    let (chord, mass) = (2.0 * 2f64.sqrt(), 2000.0 * BALL.volume());
    let expected = [
        ("distance", chord),
        ("least_part_distance", chord),
        ("max_distance", 4.0),
        ("path_length", 3.0 * PI),
        ("path_efficiency", chord / (3.0 * PI)),
        ("heading_distance", -2.0),
        ("energy_efficiency", mass * GRAVITY * chord / 30.0),
        ("height", RADIUS),
        ("ground_contact", 1.0),
        ("parts_on_ground", 2.0),
        ("air_time + jump_height + max_clearance", 0.0),
        ("parts", 2.0),
        ("mass", mass),
    ];
    assert_near(&measures, &expected, 1e-4);
    for slice in 1..=5 {
        let step = arc(2.0 * f64::from(slice)) - arc(2.0 * f64::from(slice - 1));
        let (any, along) = (format!("slice_{slice}"), format!("heading_slice_{slice}"));
        assert_near(&measures, &[(&any, 4.0 * libm::sin(0.15 * PI)), (&along, step.x)], 1e-9);
    }
}

#[test]
fn each_variant_pays_steady_travel_in_full_and_a_trick_less() {
    let swim = |places: &dyn Fn(f64) -> [DVec3; 2]| measure(plan(Task::Swim, |_| ()), places);
    let steady = swim(&|time| side_by_side(DVec3::X * time));
    let one_push = swim(&|time| side_by_side(DVec3::X * 10.0 * time.min(1.0)));
    let variants = [
        ("distance", 10.0),
        ("final_phase", 5.0),
        ("farthest_and_final", 5.0),
        ("weighted_slices", 10.0 / 3.0),
        ("weighted_heading_slices", 10.0 / 3.0),
    ];
    assert_near(&steady, &variants.map(|(name, _)| (name, 10.0)), 1e-9);
    assert_near(&one_push, &variants, 1e-9);

    let unfolding = swim(&|time| [DVec3::ZERO, DVec3::Z * time]);
    let expected = [("distance", 5.0), ("least_part_distance", 0.0), ("max_height", 5.0)];
    assert_near(&unfolding, &expected, 1e-9);
}

#[test]
fn the_heading_is_the_settings_and_turns_with_a_moved_start() {
    let uphill = plan(Task::Walk, |plan| plan.heading = DVec3::new(0.0, 5.0, 5.0));
    let measures = measure(uphill, |time| side_by_side(DVec3::new(0.4, 0.3, 0.1) * time));
    assert_near(&measures, &[("heading_distance", 3.0), ("distance", 5.0)], 1e-9);

    let nudged = plan(Task::Swim, |plan| plan.nudge = Some(Perturbation::slight(3)));
    let ahead = nudged.place(&two_balls().body).links[1].pose.position;
    assert!(ahead.x < 0.9, "{ahead}");
    let measures = measure(nudged, |time| side_by_side(ahead * time));
    assert_near(&measures, &[("heading_distance", 10.0)], 1e-9);
}

#[test]
fn a_leap_is_a_parabola() {
    let places = |time| side_by_side(DVec3::Z * (RADIUS + leap(time)));
    let measures = measure(plan(Task::Jump, |_| ()), places);
    let (peak, flight) = (3.27 * 3.27 / (2.0 * GRAVITY), 2.0 / 3.0);
    let mean = 2.0 / 3.0 * peak * flight / 10.0;
    let heights = [
        ("jump_height", peak),
        ("max_clearance", peak),
        ("max_height", RADIUS + peak),
        ("mean_jump_height", mean),
        ("mean_clearance", mean),
        ("height", RADIUS + mean),
    ];
    assert_near(&measures, &heights, 1e-4);
    assert_near(&measures, &[("air_time", flight), ("10 * (1 - ground_contact)", flight)], 0.02);
}

#[test]
fn neither_rearing_nor_falling_is_a_jump() {
    let at = |heights: [f64; 2]| heights.map(|height| DVec3::Z * (RADIUS + height));
    let jump = |heights: &dyn Fn(f64) -> [f64; 2]| {
        measure(plan(Task::Jump, |_| ()), |time| at(heights(time)))
    };
    let rearing = jump(&|time| [0.0, time]);
    assert_near(&rearing, &[("jump_height", 0.0), ("parts_on_ground", 1.0)], 0.0);
    // A tower falls flat in the first second, and bounces.
    let toppling = jump(&|time| [leap(time), leap(time) + 2.0 * (1.0 - time).max(0.0)]);
    assert_near(&toppling, &[("max_clearance", 0.545), ("jump_height", 0.0)], 1e-4);
}

#[test]
fn a_jumpers_early_stops_look_at_height_and_not_at_travel() {
    let stop = |bar: f64, places: &dyn Fn(f64) -> DVec3| {
        let plan = plan(Task::Jump, |plan| plan.early_stop = Some(bar));
        measure(plan, |time| side_by_side(places(time))).duration
    };
    let on_the_spot = |time| DVec3::Z * (RADIUS + leap(time));
    assert_eq!(stop(4.9 * 0.545, &on_the_spot), 10.0);
    assert_eq!(stop(5.1 * 0.545, &on_the_spot), 5.0);
    assert_eq!(stop(0.0, &arc), 10.0 / 3.0);
}

#[test]
fn a_measure_is_the_same_whether_or_not_the_others_are_taken() {
    let places = |time| side_by_side(arc(time) + DVec3::Z * leap(time));
    let all = measure(plan(Task::Walk, |_| ()), places);
    for (name, value) in all.named() {
        let sparing = plan(Task::Walk, |plan| plan.measuring = Measuring::only(&[name]));
        assert_eq!(measure(sparing, places).get(name), Some(value), "{name}");
    }
}

#[test]
fn a_steady_gait_measures_the_same_in_each_stretch_of_a_long_trial() {
    let steady = |time| side_by_side(DVec3::new(0.6 * time, 0.8 * time, RADIUS));
    let long = plan(Task::Walk, |plan| (plan.duration, plan.stretches) = (50.0, 5));
    let short = measure(plan(Task::Walk, |_| ()), steady);
    assert_near(&measure(long, steady), &Vec::from_iter(short.named()), 1e-9);
}

#[test]
fn a_trace_follows_the_motion() {
    let (creature, plan) = (two_balls(), plan(Task::Walk, |_| ()));
    let (mut tracer, mut rows) = (Tracer::new(&creature, &plan), Vec::new());
    let trial = Trial::new(&creature, plan)
        .observed_by(|moment, simulation| rows.extend(tracer.row(moment, simulation)));
    perform(trial, &|time| side_by_side(arc(time) + DVec3::Z * leap(time)));
    assert_eq!(rows.len(), 601);
    for row in rows {
        let column = |name| row[Tracer::COLUMNS.iter().position(|&it| it == name).unwrap()];
        let time = column("time");
        assert!((column("path_length") - 0.3 * PI * time).abs() < 1e-4, "{row:?}");
        assert!((column("heading_distance") - arc(time).x).abs() < 1e-9, "{row:?}");
        assert!((column("clearance") - leap(time)).abs() < 1e-9, "{row:?}");
    }
}

#[test]
fn symmetry_is_the_share_of_volume_with_a_twin() {
    let symmetry = |solids: &[(Geometry, Pose)]| {
        let plan = plan(Task::Swim, |plan| plan.duration = 0.1);
        perform(Trial::new(&body_of(solids), plan), &|_| [DVec3::ZERO; 2]).measures.symmetry
    };
    let rod = Geometry::Capsule { radius: 0.02, half_length: 0.3 };
    let spoke = |bearing: f64, pitch: f64| {
        let turn = DQuat::from_rotation_z(0.37 + bearing) * DQuat::from_rotation_y(pitch);
        (rod, Pose::new(turn * DVec3::X * 0.4, turn))
    };
    assert_eq!(symmetry(&[spoke(0.0, 0.2), spoke(2.0, -0.5), spoke(-2.0, -0.5)]), 1.0);
    assert_eq!(symmetry(&[0.0, 1.0, 2.0].map(|third| spoke(third * TAU / 3.0, 0.3))), 1.0);
    // Of three rods, one lies in the mirror and two are at different heights.
    let limping = symmetry(&[spoke(0.0, 0.2), spoke(2.0, -0.5), spoke(-2.0, 0.5)]);
    assert!((limping - 1.0 / 3.0).abs() < 0.03, "{limping}");

    // A brick rolled by 45° about its length still has the mirror across that length.
    let brick = Geometry::Box { half_size: DVec3::new(0.5, 0.2, 0.1) };
    assert_eq!(symmetry(&[(brick, Pose::new(DVec3::ONE, DQuat::from_rotation_x(PI / 4.0)))]), 1.0);
}

#[test]
fn formulas_do_arithmetic() {
    let mut measures = Measures::default();
    (measures.distance, measures.mass, measures.max_speed) = (6.0, 9.0, 2.0);
    let expected = [
        ("1 + 2 * distance - mass / 3 - 1", 9.0),
        ("distance / max_speed / 3 -1", 0.0),
        ("2 * ( (distance) ) ^ 2", 72.0),
        ("-(max_speed ^ 2) + (-max_speed) ^ 2 + (2 ^ 3) ^ 2 + 2 ^ -1", 64.5),
        ("min(mass, max_speed, 4)\n + max(1e-3, .5)", 2.5),
        ("if(distance >= 6 && !(mass == 1), sqrt(mass), ln(-1))", 3.0),
        ("clamp(distance, 0, 1) + (mass < 1 || mass != 2)", 2.0),
        ("exp(ln(2)) + log10(100) + abs(cos(pi)) + sin(0) + tanh(0)", 5.0),
        (&format!("{}1{}", "(".repeat(32), ")".repeat(32)), 1.0),
        (&["1"; 1000].join("+"), 1000.0),
    ];
    assert_near(&measures, &expected, 1e-12);
}

#[test]
fn fitness_is_never_negative_or_undefined() {
    let record = perform(Trial::new(&two_balls(), plan(Task::Walk, |_| ())), &|time| {
        side_by_side(DVec3::X * time)
    });
    let fitness = |formula: &str| {
        let mut settings = Config::default().fitness;
        settings.formula = formula.parse().unwrap();
        Task::Walk.fitness(&record, &settings)
    };
    for formula in ["-distance", "-0", "1 / 0", "0 / 0", "max(0 / 0, 1)", "!(sqrt(-1) > 0)"] {
        assert_eq!(fitness(formula).to_bits(), 0, "{formula}");
    }
    assert_eq!((fitness("min(1 / 0, 7)"), fitness("1e300")), (7.0, 1e100));
    assert_eq!(fitness("2 * score"), 2.0 * fitness("sustained_speed / body_length ^ 0.5"));
}

#[test]
fn a_mistake_is_marked_where_it_is() {
    // The mistake starts after the first piece.
    let cases = [
        ("2 * ", "distnce", "did you mean `distance`"),
        ("", "sqr(mass)", "did you mean `sqrt`"),
        ("1 + ", "min(mass)", "2 or more arguments, not 1"),
        ("1 + ", "sqrt", "is a function"),
        ("2 * ", "(mass + 1", "never closed"),
        ("mass", ") + 1", "never opened"),
        ("mass +", "", "missing at the end"),
        ("mass + ", "* 2", "`*` is out of place"),
        ("2 ", "mass", "an operator"),
        ("", "mass(2)", "needs an operator"),
        ("mass ", "** 2", "`^`"),
        ("mass ", "// 2", "missing after"),
        ("mass ", "= 2", "`==`"),
        ("mass ", "× 2", "no meaning"),
        ("exp(", "-mass ^ 2)", "two ways"),
        ("", "2 ^ 3 ^ 2", "two ways"),
        ("", "1 < mass < 2", "chained"),
        ("1 + ", "(1, 2)", "one value"),
        ("1 + ", "1e999", "finite"),
        ("", "", "empty"),
        (&"(".repeat(32), &"(".repeat(100_000), "32 deep"),
        (&"-".repeat(32), &"-".repeat(100_000), "32 deep"),
    ];
    for (before, after, cause) in cases {
        let message = format!("{before}{after}").parse::<Formula>().unwrap_err().to_string();
        let caret = message.lines().nth(2).and_then(|line| line.find('^'));
        assert!(message.contains(cause) && caret == Some(4 + before.len()), "{message}");
    }
    let long = ["mass"; 100_000].join("+").parse::<Formula>().unwrap_err().to_string();
    assert!(long.contains("2000 characters") && long.len() < 300, "{long}");
}

#[test]
fn no_short_text_makes_the_reader_panic() {
    let pieces = ["(", ")", "-", "!", "1", ".", "e", "^", ",", "if", " as ", "=", "<", "é", "\r\n"];
    let mut accepted = 0;
    for number in 0..pieces.len().pow(4) {
        let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
        if let Ok(formula) = (0..4).map(piece).collect::<String>().parse::<Formula>() {
            accepted += usize::from(formula.value(0.0, &Measures::default()).is_finite());
        }
    }
    assert!(accepted > 50, "{accepted}");
}

/// Tilts the ground to rise toward +x by 3 in 4.
fn on_a_slope(plan: &mut TrialPlan) {
    let turn = DQuat::from_rotation_arc(DVec3::Z, SLOPE_NORMAL);
    plan.world.ground.as_mut().unwrap().pose.orientation = turn;
}

const SLOPE_NORMAL: DVec3 = DVec3::new(-0.6, 0.0, 0.8);
const UPHILL: DVec3 = DVec3::new(0.8, 0.0, 0.6);

#[test]
fn on_a_slope_a_jump_is_a_rise_and_not_the_ground_falling_away() {
    let jump = |path: &dyn Fn(f64) -> DVec3| {
        let at = |time| SLOPE_NORMAL * RADIUS + path(time);
        measure(plan(Task::Jump, on_a_slope), |time| [at(time), at(time) + DVec3::Y])
    };
    // Straight up by 0.545 m, which is 0.8 of that away from the slope; also after a climb.
    for climb in [0.0, 3.0] {
        let upward = jump(&|time| UPHILL * climb * time.min(0.5) + DVec3::Z * leap(time));
        assert_near(&upward, &[("jump_height", 0.8 * 0.545)], 1e-4);
    }
    let bouncing_down = jump(&|time| SLOPE_NORMAL * leap(time) - UPHILL * 3.0 * time);
    assert_near(&bouncing_down, &[("max_clearance", 0.545), ("mean_jump_height", 0.0)], 1e-4);
    // It climbs 3 m, and then leaves the slope on the level.
    let off_the_top =
        jump(&|time| UPHILL * time.min(5.0) - DVec3::X * (time - 5.0).clamp(0.0, 1.0));
    assert_near(&off_the_top, &[("max_clearance", 0.6), ("jump_height", 0.0)], 1e-9);
}

/// At 1 m/s in a gravity of 0.1 m/s², in hops that last `flight` seconds from time `start` on.
fn hops(task: Task, start: f64, flight: f64, duration: f64) -> Record {
    let plan = plan(task, |plan| (plan.world.gravity.z, plan.duration) = (-0.1, duration));
    let places = |time: f64| {
        let flown = (time - start).max(0.0) % flight;
        let height = RADIUS + 0.1 * flown * (flight - flown) / 2.0;
        side_by_side(DVec3::new(0.6 * time, 0.8 * time, height))
    };
    perform(Trial::new(&two_balls(), plan), &places)
}

#[test]
fn hops_are_a_gait_in_any_gravity_and_a_long_flight_is_not() {
    // Start, flight, duration, and the share of its speed that is kept: (limit / flight)².
    let cases = [
        (0.0, 1.9, 10.0, 1.0),
        (0.0, 1.9, 3.0, 1.0),
        (0.0, 4.0, 10.0, 0.25),
        (0.0, 4.0, 50.0, 1.0),
        (0.0, 40.0, 10.0, 0.0025),
        (9.0, 20.0, 10.0, 0.01),
    ];
    for (start, flight, duration, kept) in cases {
        let measures = hops(Task::Walk, start, flight, duration).measures;
        let expected = [("1 - leap_penalty", kept), ("sustained_speed", kept)];
        assert_near(&measures, &expected, 0.05 * kept);
        assert_near(&measures, &[("speed", 1.0)], 1e-9);
    }
}

#[test]
fn a_follower_on_land_pays_for_a_long_flight_too() {
    let [hopper, leaper] = [1.0, 20.0].map(|flight| hops(Task::FollowWalk, 0.0, flight, 2.0));
    let score = |record| Task::FollowWalk.fitness(record, &Config::default().fitness);
    assert!(hopper.measures.light_speed > 0.9);
    assert_eq!(hopper.measures.light_speed, leaper.measures.light_speed);
    assert!((score(&leaper) / score(&hopper) - 0.01).abs() < 1e-3);
}
