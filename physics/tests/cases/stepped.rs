//! A batch that is stepped by hand, and read as whole arrays.

use sphyl_physics::glam::DVec3;
use sphyl_physics::{Arrays, Backend, Batch, Joint, JointKind, Model, Pose, Simulation, World};

use crate::scenes::{G, Run, STEP, block, creature, free, wave};
use crate::terrain::bumpy;

/// More than any vector's lanes, and all unlike.
fn models() -> Vec<Model> {
    let worlds = [World::land(), World::sea(), bumpy()];
    let model = |seed: u64| {
        let mut body = creature(seed, 2 + seed as usize % 7, 3e3);
        match seed % 5 {
            1 => body.links.push(free(Pose::at(DVec3::Z * 1.5), block(0.3, 0.3, 0.3))),
            3 => body.links[0].joints = vec![Joint::new(JointKind::Slide(DVec3::Z))],
            _ => {}
        }
        Model::new(&body, &worlds[seed as usize % 3]).unwrap()
    };
    (0..19).map(model).collect()
}

fn loaded(backend: Backend, models: &[Model]) -> Batch {
    let mut batch = Batch::with_lanes(backend, models.len());
    for (lane, model) in models.iter().enumerate() {
        batch.load(lane, model, &model.rest_state(), STEP);
    }
    batch
}

/// As [`Run::drive`], reading after every tick.
fn drive(batch: &mut Batch, models: &[Model], ticks: std::ops::Range<u32>) -> Arrays {
    let mut arrays = Arrays::default();
    for tick in ticks {
        let wave = wave(f64::from(4 * tick) * STEP, 1.0);
        let controls: Vec<f32> = models.iter().flat_map(|it| &wave[..it.nu()]).copied().collect();
        batch.set_controls(&controls);
        (0..4).for_each(|_| batch.step());
        batch.read(&mut arrays);
    }
    arrays
}

#[test]
fn the_arrays_hold_what_each_body_gives_alone() {
    let models = models();
    // A model reads a state in f64, and the batch reads it in its own precision.
    for (backend, tolerance) in [(Backend::Reference, 0.0), (Backend::Widest, 2e-3)] {
        let mut batch = loaded(backend, &models);
        let arrays = drive(&mut batch, &models, 0..30);
        let (mut qpos, mut qvel, mut poses, mut forces) = (vec![], vec![], vec![], vec![]);
        for (lane, model) in models.iter().enumerate() {
            let mut alone = Run::from_state(model, &model.rest_state(), backend, STEP);
            alone.drive(1.0, 1.0);
            let state = alone.lane().state();
            assert!(state == batch.lane(lane).state(), "body {lane} moved differently");
            qpos.extend(model.qpos(&state));
            qvel.extend(model.qvel(&state));
            let first = poses.len();
            poses.extend(model.link_poses(&state));
            forces.resize(poses.len(), DVec3::ZERO);
            for contact in alone.lane().contacts() {
                forces[first + contact.link] += contact.force;
                contact.other.inspect(|other| forces[first + other] -= contact.force);
            }
        }
        let flat = |poses: &[Pose]| -> Vec<f64> {
            let numbers =
                |it: &Pose| [&it.position.to_array()[..], &it.orientation.to_array()].concat();
            poses.iter().flat_map(numbers).collect()
        };
        for (read, alone) in [
            (&arrays.qpos, &qpos),
            (&arrays.qvel, &qvel),
            (&flat(&arrays.link_poses), &flat(&poses)),
        ] {
            assert_eq!(read.len(), alone.len());
            let worst = read.iter().zip(alone).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(worst <= tolerance, "{worst} on {backend:?}");
        }
        assert_eq!(arrays.contact_forces, forces);
        assert!(forces.iter().any(|force| force.z > 0.0));
        assert_eq!(arrays.diverged, [false; 19]);
    }
}

#[test]
fn restored_states_repeat_the_motion() {
    let models = models();
    let mut batch = loaded(Backend::Widest, &models);
    drive(&mut batch, &models, 0..20);
    let saved: Vec<_> = (0..models.len()).map(|lane| batch.lane(lane).state()).collect();
    let first = drive(&mut batch, &models, 20..30);
    for (lane, (model, state)) in models.iter().zip(&saved).enumerate() {
        batch.load(lane, model, state, STEP);
    }
    assert_eq!(drive(&mut batch, &models, 20..30), first);
}

#[test]
fn contacts_balance_the_weight_of_a_box_and_empty_lanes_are_left_out() {
    let mut slab = block(0.4, 0.4, 0.1);
    slab.pose.position.x = 0.3;
    let body = crate::scenes::single(DVec3::Z * 0.05, slab);
    let model = Model::new(&body, &World::land()).unwrap();
    let (mut batch, mut arrays) = (Batch::with_lanes(Backend::Widest, 40), Arrays::default());
    batch.load(33, &model, &model.rest_state(), STEP);
    (0..120).for_each(|_| batch.step());
    batch.read(&mut arrays);
    assert_eq!((arrays.qpos.len(), arrays.qvel.len(), arrays.diverged.len()), (7, 6, 1));
    let weight = body.mass() * G;
    assert!(arrays.contact_forces[0].distance(DVec3::Z * weight) < 1e-4 * weight);
    assert!(arrays.contact_torques[0].distance(DVec3::NEG_Y * 0.3 * weight) < 1e-4 * weight);
}

#[test]
#[should_panic(expected = "2 controls, for")]
fn too_few_controls_are_refused() {
    loaded(Backend::Widest, &models()).set_controls(&[0.0; 2]);
}
