//! A body's motion depends on nothing but the body.

use std::cell::RefCell;

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Actuator, Backend, Batch, Body, ContactModel, Diagnostics, Drive, Episode, Faces, Geometry,
    Joint, JointKind, Lane, Link, Model, Next, Pose, Shape, Simulation, State, World,
};

use crate::added_mass::heavy_sea;
use crate::blocks::rubble;
use crate::plates::lifting_sea;
use crate::scenes::{
    Run, STEP, block, chain, creature, free, gravity_only, limb, rng, robot, vector, wave,
};
use crate::terrain::bumpy;

/// Closed loop, so that the sensors are held to the same standard.
#[derive(Clone)]
struct ClosedLoop {
    model: Model,
    step: f64,
    tick: u32,
    ticks: u32,
}

impl Episode for ClosedLoop {
    type Outcome = (State, Diagnostics, bool);

    fn start(&mut self) -> (Model, State, f64) {
        (self.model.clone(), self.model.rest_state(), self.step)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        if lane.diverged() {
            return Next::Done((self.model.rest_state(), Diagnostics::default(), true));
        }
        if self.tick == self.ticks {
            return Next::Done((lane.state(), lane.diagnostics(), false));
        }
        let touch = if lane.touched_faces(1).is_empty() { 0.0 } else { 0.1 };
        let felt = f64::from(lane.joint_position(1, 0))
            + lane.link_pose(1).orientation.x
            + lane.centre_of_mass().z
            + touch;
        lane.set_controls(&wave(f64::from(self.tick) / 30.0 + 0.1 * felt, 1.2));
        self.tick += 1;
        Next::Steps(4)
    }
}

fn exploding() -> Body {
    let mut body = chain(2, 0.5, &Joint::new(JointKind::Ball), &limb(0.5, 0.01));
    body.actuators = (0..3).map(|dof| Actuator::new(1, dof, Drive::Torque)).collect();
    body.actuators.iter_mut().for_each(|motor| motor.gear = 1e12);
    body
}

/// Every kind of body, world and step, with some that blow up.
fn mixed_episodes() -> Vec<ClosedLoop> {
    let mut explicit = World::land();
    explicit.contact_model = ContactModel::Explicit;
    let worlds = [
        World::land(),
        World::sea(),
        bumpy(),
        gravity_only(),
        explicit,
        lifting_sea(),
        rubble(0.1),
        rubble(0.2),
        heavy_sea(),
    ];
    let episode = |seed: u64| {
        let mut body = creature(seed, 2 + (seed as usize * 3) % 10, 1e4);
        match seed % 7 {
            2 => body.links.push(free(Pose::at(DVec3::new(0.3, 0.0, 1.5)), block(0.3, 0.3, 0.3))),
            4 => body.links[0].joints = vec![Joint::new(JointKind::Slide(DVec3::Z))],
            5 => body = exploding(),
            _ => {}
        }
        if seed % 4 == 3 && seed % 7 != 5 {
            body.actuators.iter_mut().for_each(|motor| motor.no_load_speed = Some(6.0));
        }
        let model = Model::new(&body, &worlds[seed as usize % worlds.len()]).unwrap();
        ClosedLoop {
            model,
            step: STEP / (1 + seed % 2) as f64,
            tick: 0,
            ticks: 15 + (seed as u32 * 7) % 30,
        }
    };
    let mut episodes: Vec<_> = (0..30).map(episode).collect();
    // Robots of two layouts, some of which share their vectors.
    for place in [1, 3, 4, 6, 20] {
        let mut scene = robot(place % 2 == 0);
        scene.body.links[0].gravity_compensation = 0.02 * place as f64;
        let model = Model::new(&scene.body, &scene.world).unwrap();
        episodes
            .insert(place, ClosedLoop { model, step: 0.002, tick: 0, ticks: 30 + place as u32 });
    }
    episodes
}

#[test]
fn neighbours_order_and_width_change_nothing() {
    let outcomes = |backend, episodes: Vec<(usize, ClosedLoop)>| {
        let mut outcomes = Vec::new();
        Batch::new(backend).run(episodes, |index, outcome| outcomes.push((index, outcome)));
        outcomes.sort_by_key(|&(index, _)| index);
        outcomes
    };
    let numbered = || mixed_episodes().into_iter().enumerate();
    let alone: Vec<_> =
        numbered().flat_map(|episode| outcomes(Backend::Widest, vec![episode])).collect();
    assert_eq!(
        alone.iter().filter(|(_, outcome)| outcome.2).count(),
        4,
        "only the exploding bodies diverge"
    );
    for (backend, episodes) in [
        (Backend::Widest, numbered().collect()),
        (Backend::Widest, numbered().rev().collect()),
        (Backend::Narrow, numbered().collect()),
    ] {
        for (together, alone) in outcomes(backend, episodes).iter().zip(&alone) {
            assert!(together == alone, "body {} moved differently on {backend:?}", alone.0);
        }
    }
}

#[test]
fn the_lanes_follow_the_reference() {
    for seed in 0..8 {
        let model = Model::new(&creature(seed, 7, 3e3), &World::sea()).unwrap();
        let [lanes, reference] = [Backend::Widest, Backend::Reference].map(|backend| {
            let mut run = Run::from_state(&model, &model.rest_state(), backend, STEP);
            run.drive(2.0, 0.3);
            run.lane().link_pose(6).position
        });
        assert!(lanes.distance(reference) < 1e-3, "seed {seed}: {lanes} against {reference}");
    }
}

#[test]
fn halving_the_step_quarters_the_error_of_smooth_motion() {
    let mut body = creature(2, 5, 3e3);
    body.self_collision = false;
    body.actuators.iter_mut().for_each(|servo| servo.force_range = None);
    let model = Model::new(&body, &World::sea()).unwrap();
    let [coarse, fine, exact] = [240.0, 480.0, 7680.0].map(|rate| {
        let mut run = Run::from_state(&model, &model.rest_state(), Backend::Reference, 1.0 / rate);
        run.drive(1.0, 0.5);
        let state = run.lane().state();
        model.link_poses(&state)[4].position
    });
    let gain = coarse.distance(exact) / fine.distance(exact);
    assert!(gain > 3.0, "the error fell by only {gain}");
}

/// Every pair of kinds of solid, within a tree and between trees. The motion is not chaotic over
/// so short a time, so the two must agree closely.
#[test]
fn the_lanes_follow_the_reference_through_contacts_between_parts() {
    let ball = Shape::new(Geometry::Sphere { radius: 0.08 }, Pose::IDENTITY);
    let rod = Shape::new(Geometry::Capsule { radius: 0.05, half_length: 0.2 }, Pose::IDENTITY);
    let solids = [ball, rod, block(0.3, 0.2, 0.12)];
    let (rng, mut errors) = (&mut rng(5), Vec::new());
    let mut compare = |model: &Model, start: &State, seconds: f64, links: usize| {
        let [lanes, reference] = [Backend::Widest, Backend::Reference].map(|backend| {
            let (mut run, mut touched) = (Run::from_state(model, start, backend, STEP), false);
            run.lane().set_controls(&[2.0; 32]);
            run.watch(seconds, |run| touched |= !run.lane().contacts().is_empty());
            (touched, (0..links).map(|link| run.lane().link_pose(link)).collect::<Vec<_>>())
        });
        assert_eq!(lanes.0, reference.0);
        let error = |(a, b): (&Pose, &Pose)| a.position.distance(b.position);
        let worst = lanes.1.iter().zip(&reference.1).map(error).fold(0.0, f64::max);
        errors.extend(reference.0.then_some(worst));
    };
    for case in 0..90 {
        let mut thrown = |shape: &Shape, x: f64| {
            let position = DVec3::X * x + vector(rng, 0.03);
            free(Pose::new(position, DQuat::from_scaled_axis(vector(rng, 2.0))), shape.clone())
        };
        let mut links = vec![thrown(&solids[case % 3], 0.0), thrown(&solids[case / 3 % 3], 0.6)];
        // A flywheel inside each. A tree with no joint is turned to keep its energy, which
        // magnifies rounding and would hide the contacts' own.
        for parent in 0..2 {
            let (hinge, wheel) = (Joint::new(JointKind::Hinge(DVec3::X)), block(0.02, 0.02, 0.02));
            links.push(Link::new(Some(parent), Pose::IDENTITY, vec![hinge], vec![wheel]));
        }
        let model = Model::new(&Body::new(links, Vec::new()), &World::vacuum()).unwrap();
        let mut qvel = [0.0; 14];
        (qvel[0], qvel[4], qvel[11]) = (2.0, 3.0, -2.0);
        let start = model.state(&model.qpos(&model.rest_state()), &qvel).unwrap();
        compare(&model, &start, 0.5, 2);
    }
    for seed in 0..40 {
        let model = Model::new(&creature(seed, 9, 1e3), &World::sea()).unwrap();
        compare(&model, &model.rest_state(), 1.0, 9);
    }
    errors.sort_by(f64::total_cmp);
    assert!(errors.len() > 95, "only {} scenes had a contact", errors.len());
    // Rounding can tip a mode or a tolerance, so a few errors are larger.
    for (share, most) in [(0.5, 1e-6), (0.9, 1e-4), (1.0, 2e-2)] {
        let error = errors[(share * (errors.len() - 1) as f64) as usize];
        assert!(error < most, "the {share} quantile of the errors is {error} m");
    }
}

/// Takes a few ticks of a [`ClosedLoop`], and then goes back in the queue.
struct Sliced {
    episode: ClosedLoop,
    suspended: Option<(State, u32)>,
    ticks_left: u32,
}

impl Episode for Sliced {
    type Outcome = Result<(State, Diagnostics, bool), Self>;

    fn start(&mut self) -> (Model, State, f64) {
        let (model, rest, step) = self.episode.start();
        (model, self.suspended.as_ref().map_or(rest, |(state, _)| state.clone()), step)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        if let Some((_, steps)) = self.suspended.take() {
            return Next::Steps(steps);
        }
        match self.episode.advance(lane) {
            Next::Done(outcome) => Next::Done(Ok(outcome)),
            Next::Steps(steps) if self.ticks_left == 0 => {
                let (episode, suspended) = (self.episode.clone(), Some((lane.suspend(), steps)));
                Next::Done(Err(Self { episode, suspended, ticks_left: 3 }))
            }
            Next::Steps(steps) => {
                self.ticks_left -= 1;
                Next::Steps(steps)
            }
        }
    }
}

/// The queue runs dry and fills again, so sixteen lanes also go to eight and back.
#[test]
fn a_suspended_episode_goes_on_as_if_unbroken() {
    let mut unbroken = Vec::new();
    let numbered = || mixed_episodes().into_iter().enumerate();
    Batch::new(Backend::Widest).run(numbered(), |index, outcome| unbroken.push((index, outcome)));
    unbroken.sort_by_key(|&(index, _)| index);

    let sliced = |(index, episode)| (index, Sliced { episode, suspended: None, ticks_left: 12 });
    let mut held_back: Vec<_> = numbered().map(sliced).collect();
    let queue = RefCell::new(held_back.split_off(27));
    let (mut batch, mut ended) = (Batch::new(Backend::Widest), 0);
    batch.run(std::iter::from_fn(|| queue.borrow_mut().pop()), |index, outcome| match outcome {
        Ok(outcome) => {
            assert!(outcome == unbroken[index].1, "body {index} moved differently");
            queue.borrow_mut().append(&mut held_back);
            ended += 1;
        }
        Err(rest) => queue.borrow_mut().insert(0, (index, rest)),
    });
    assert_eq!(ended, unbroken.len());
}

#[test]
fn usage_counts_empty_lanes_and_padding() {
    let mut batch = Batch::new(Backend::Widest);
    for (lane, parts) in [(0, 3), (2, 7)] {
        let model = Model::new(&creature(1, parts, 1e3), &World::land()).unwrap();
        batch.load(lane, &model, &model.rest_state(), STEP);
    }
    batch.step();
    batch.unload(2);
    batch.step();
    let (usage, lanes) = (batch.usage(), batch.lanes() as u64);
    assert_eq!((usage.lane_steps, usage.busy_lane_steps), (2 * lanes, 3));
    assert_eq!((usage.part_steps, usage.busy_part_steps), ((7 + 3) * lanes, 3 + 7 + 3));
}

#[test]
fn bulk_reads_give_what_single_ones_do() {
    let mut run = Run::new(&creature(4, 9, 1e4), &World::land());
    let dofs: Vec<_> = (0..9).flat_map(|link| [(link, 2), (link, 0)]).collect();
    let (mut positions, mut faces) = ([0.0; 18], [Faces::default(); 7]);
    let (mut poses, mut contacts, mut touched) = ([Pose::IDENTITY; 7], Vec::new(), 0);
    for _ in 0..60 {
        run.drive(1.0 / 30.0, 1.5);
        let lane = run.lane();
        lane.read_joint_positions(&dofs, &mut positions);
        lane.read_touched_faces(2, &mut faces);
        lane.read_link_poses(2, &mut poses);
        lane.read_contacts(&mut contacts);
        assert!(dofs.iter().map(|&(link, dof)| lane.joint_position(link, dof)).eq(positions));
        assert!((2..9).map(|link| lane.touched_faces(link)).eq(faces));
        assert!((2..9).map(|link| lane.link_pose(link)).eq(poses));
        for (link, faces) in (2..).zip(faces) {
            let is_pressed = contacts.iter().any(|it| it.link == link || it.other == Some(link));
            assert_eq!(faces.is_empty(), !is_pressed);
            touched += u32::from(is_pressed);
        }
    }
    assert!(touched > 20);
}
