//! The physics step, on corpus creatures that are already moving; and every engine's, on those, the
//! menagerie's champions and real robots. Throughput is creature-steps.
//!
//!     [SPHYL_ROBOTS=path/to/mujoco_menagerie] cargo bench --bench step -- [FILTER]

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use sphyl_engines::benchmark::{Benchmark, Metric, Workload};
use sphyl_engines::{Engine, Mujoco};
use sphyl_evolve::{Creature, trial_workload};
use sphyl_physics::mjcf::{self, Scene};
use sphyl_physics::{Backend, Batch, ContactModel, Model, OpenLoop, OpenLoopEpisode, State, World};

const CREATURES: usize = 16;
const DT: f64 = 1.0 / 120.0;
/// One period of the sine drive, so that a replay goes on from where the warm-up ended.
const DURATION: f64 = 1.0;
const CHAMPIONS: [(&str, [&str; 4]); 2] = [
    ("walkers", ["quadruped", "hexapod", "biped", "cricket"]),
    ("swimmers", ["paddler", "fish", "dolphin", "moray"]),
];
const ROBOTS: [&str; 3] = ["unitree_go1", "boston_dynamics_spot", "franka_emika_panda"];
/// MuJoCo's default.
const ROBOT_DT: f64 = 0.002;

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

fn champion(name: &str) -> Workload {
    let creature = Creature::open(format!("zoo/{name}.json").as_ref()).unwrap();
    trial_workload(&creature.grow().unwrap(), &creature.settings.trial_plan()).unwrap().unwrap()
}

/// They are other people's, so they are not in this repository.
fn robot(name: &str) -> Option<Workload> {
    let folder = std::env::var_os("SPHYL_ROBOTS")?;
    let scene = mjcf::read(Path::new(&folder).join(name).join("scene.xml")).unwrap();
    Some(Workload::sine(&scene).unwrap())
}

/// The mean time of one step, charged as in `sphyl bench`, over the workloads that an engine can finish.
fn engines(criterion: &mut Criterion, name: &str, dt: f64, workloads: Vec<Workload>) {
    let mut group = criterion.benchmark_group(format!("engines/{name}"));
    group.throughput(Throughput::Elements(1));
    let groups = [workloads];
    let rivals = [Engine::RapierImpulse, Engine::RapierMultibody, Engine::Mujoco];
    for engine in [Engine::Sphyl, Engine::SphylAlone].into_iter().chain(rivals) {
        let mut benchmark = Benchmark::new(vec![engine], vec![dt], DURATION);
        benchmark.fine_step = None;
        let step = || {
            let measured = benchmark.run(&groups, |_, _| ()).concat().concat();
            let times = Vec::from_iter(measured.iter().filter_map(|it| it.get(Metric::Time)));
            (!times.is_empty()).then(|| times.iter().sum::<f64>() / times.len() as f64)
        };
        if step().is_some() {
            group.sampling_mode(SamplingMode::Flat).bench_function(engine.to_string(), |bencher| {
                let time = |runs| (0..runs).filter_map(|_| step()).sum();
                bencher.iter_custom(|runs| Duration::from_secs_f64(time(runs)));
            });
        }
    }
}

fn main() {
    Mujoco::seek_in("python3");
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
            group.finish();
            let workloads = scenes.iter().map(|scene| Workload::sine(scene).unwrap());
            engines(&mut criterion, name, DT, workloads.collect());
        }
    }
    for (name, champions) in CHAMPIONS {
        engines(&mut criterion, name, DT, champions.iter().map(|it| champion(it)).collect());
    }
    for (name, workload) in ROBOTS.into_iter().filter_map(|name| Some((name, robot(name)?))) {
        engines(&mut criterion, name, ROBOT_DT, vec![workload]);
    }
    criterion.final_summary();
}
