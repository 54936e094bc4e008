//! The physics step, on corpus creatures that are already moving. Throughput is creature-steps.
//!
//!     cargo bench --bench step -- [FILTER]

use std::hint::black_box;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use sphyl_physics::mjcf::{self, Scene};
use sphyl_physics::{Backend, Batch, ContactModel, Model, OpenLoop, OpenLoopEpisode, State, World};

const CREATURES: usize = 16;
const DT: f64 = 1.0 / 120.0;
/// One period of the sine drive, so that a replay goes on from where the warm-up ended.
const DURATION: f64 = 1.0;

/// The first creatures of a family, the largest first.
fn family(name: &str) -> Vec<Scene> {
    let read = |number| mjcf::read(format!("benches/corpus/{name}/{name}-{number:03}.xml"));
    let mut scenes: Vec<Scene> = (0..CREATURES).map(|number| read(number).unwrap()).collect();
    scenes.sort_by_key(|scene| std::cmp::Reverse(scene.body.links.len()));
    scenes
}

fn schedule(scene: &Scene) -> OpenLoop {
    OpenLoop::sine(&scene.controls, DT, DURATION)
}

/// A creature's model in this world, and its state after one period.
fn warmed_up(scene: &Scene, world: &World) -> (Model, State) {
    let model = Model::new(&scene.body, world).unwrap();
    let mut end = None;
    let episode = OpenLoopEpisode::new(model.clone(), model.rest_state(), schedule(scene));
    Batch::new(Backend::Widest).run([(0, episode)], |_, outcome| end = outcome.end);
    let state = end.unwrap_or_else(|| model.rest_state());
    (model, state)
}

/// `together` creatures at a time share a batch.
fn ours(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    scenes: &[Scene],
    world: &World,
    backend: Backend,
    together: usize,
) {
    let episode = |scene| {
        let (model, state) = warmed_up(scene, world);
        OpenLoopEpisode::new(model, state, schedule(scene))
    };
    let episodes: Vec<_> = scenes.iter().map(episode).enumerate().collect();
    let mut batch = Batch::new(backend);
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            for some in episodes.chunks(together) {
                batch.run(some.iter().cloned(), |_, outcome| drop(black_box(outcome)));
            }
        });
    });
}

#[cfg(feature = "rapier")]
fn rapier(group: &mut BenchmarkGroup<'_, WallTime>, scenes: &[Scene]) {
    use sphyl_engines::{Rapier, RapierJoints};

    let starts: Vec<_> = scenes.iter().map(|scene| warmed_up(scene, &scene.world)).collect();
    let kinds =
        [("rapier-impulse", RapierJoints::Impulse), ("rapier-multibody", RapierJoints::Multibody)];
    for (name, joints) in kinds {
        let time = |(scene, (model, state)): (&Scene, &(Model, State))| {
            let (qpos, qvel) = (model.qpos(state), model.qvel(state));
            let mut rapier =
                Rapier::in_state(&scene.body, &scene.world, joints, DT, &qpos, &qvel).unwrap();
            rapier.run_open_loop(schedule(scene));
            rapier.stepping_time()
        };
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|times| {
                (0..times).flat_map(|_| scenes.iter().zip(&starts).map(time)).sum()
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for name in ["capsule", "box", "harsh"] {
        let scenes = family(name);
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(
            scenes.iter().map(|scene| schedule(scene).steps()).sum(),
        ));
        let (land, mut explicit) = (&scenes[0].world, scenes[0].world.clone());
        explicit.contact_model = ContactModel::Explicit;
        ours(&mut group, "land", &scenes, land, Backend::Widest, CREATURES);
        ours(&mut group, "water", &scenes, &World::sea(), Backend::Widest, CREATURES);
        ours(&mut group, "four-lanes", &scenes, land, Backend::Narrow, CREATURES);
        ours(&mut group, "alone", &scenes, land, Backend::Widest, 1);
        ours(&mut group, "f64", &scenes, land, Backend::Reference, 1);
        // On harsh these blow up, and so would not take the steps that they are credited with.
        if name != "harsh" {
            ours(&mut group, "explicit", &scenes, &explicit, Backend::Widest, CREATURES);
            #[cfg(feature = "rapier")]
            rapier(&mut group, &scenes);
        }
    }
    criterion.final_summary();
}
