//! A body's motion depends on nothing but the body.

use sphyl_physics::glam::DVec3;
use sphyl_physics::{
    Actuator, Backend, Batch, Body, ContactModel, Drive, Episode, Gauges, Joint, JointKind, Lane,
    Model, Next, Pose, Simulation, State, World,
};

use crate::scenes::{Run, STEP, block, chain, creature, free, gravity_only, limb, wave};
use crate::terrain::bumpy;

/// Closed loop, so that the sensors are held to the same standard.
struct Wriggle {
    model: Model,
    step: f64,
    tick: u32,
    ticks: u32,
}

impl Episode for Wriggle {
    type Outcome = (State, Gauges, bool);

    fn start(&mut self) -> (Model, State, f64) {
        (self.model.clone(), self.model.rest_state(), self.step)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        if lane.diverged() {
            return Next::Done((self.model.rest_state(), Gauges::default(), true));
        }
        if self.tick == self.ticks {
            return Next::Done((lane.state(), lane.gauges(), false));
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
fn menagerie() -> Vec<Wriggle> {
    let mut explicit = World::land();
    explicit.contact_model = ContactModel::Explicit;
    let worlds = [World::land(), World::sea(), bumpy(), gravity_only(), explicit];
    let episode = |seed: u64| {
        let mut body = creature(seed, 2 + (seed as usize * 5) % 9, 1e4);
        match seed % 7 {
            2 => body.links.push(free(Pose::at(DVec3::new(0.3, 0.0, 1.5)), block(0.3, 0.3, 0.3))),
            4 => body.links[0].joints = vec![Joint::new(JointKind::Slide(DVec3::Z))],
            5 => body = exploding(),
            _ => {}
        }
        let model = Model::new(&body, &worlds[seed as usize % 5]).unwrap();
        Wriggle {
            model,
            step: STEP / (1 + seed % 2) as f64,
            tick: 0,
            ticks: 15 + (seed as u32 * 7) % 30,
        }
    };
    (0..30).map(episode).collect()
}

#[test]
fn neighbours_order_and_width_change_nothing() {
    let outcomes = |backend, episodes: Vec<(usize, Wriggle)>| {
        let mut outcomes = Vec::new();
        Batch::new(backend).run(episodes, |index, outcome| outcomes.push((index, outcome)));
        outcomes.sort_by_key(|&(index, _)| index);
        outcomes
    };
    let numbered = || menagerie().into_iter().enumerate();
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
