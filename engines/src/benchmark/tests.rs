use sphyl_physics::mjcf::{self, Scene};
use sphyl_physics::{Backend, Batch, Model, OpenLoop, Simulation};

use super::{Benchmark, Engine, Metric, Question, Summary, Workload};

const DT: f64 = 1.0 / 120.0;

fn crawler(actuator: &str) -> Scene {
    let text = format!(
        r#"<mujoco><worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 0.1"><freejoint/><geom type="box" size="0.2 0.15 0.1"/>
          <body pos="0.2 0 0"><joint name="a" axis="0 1 0"/>
            <geom type="capsule" fromto="0 0 0 0.4 0 0" size="0.05"/></body></body>
        </worldbody><actuator>{actuator}</actuator></mujoco>"#
    );
    mjcf::parse(&text).unwrap()
}

fn gentle() -> Scene {
    crawler(r#"<position joint="a" kp="200" kv="20" ctrlrange="-0.2 0.8"/>"#)
}

fn measure(benchmark: &Benchmark, scenes: &[Scene]) -> Vec<Vec<super::Measurement>> {
    let group = scenes.iter().map(|scene| Workload::sine(scene).unwrap()).collect();
    benchmark.run(&[group], |_, _| ()).remove(0)
}

#[test]
fn a_model_is_driven_as_sim_drives_it() {
    let scene = gentle();
    for dt in [DT, 0.007] {
        let model = Model::new(&scene.body, &scene.world).unwrap();
        let mut batch = Batch::new(Backend::Widest);
        batch.load(0, &model, &model.rest_state(), dt);
        let (start, mut schedule) =
            (batch.lane(0).centre_of_mass(), OpenLoop::sine(&scene.controls, dt, 1.5));
        while let Some(steps) = schedule.advance(&mut batch.lane(0)) {
            (0..steps).for_each(|_| batch.step());
        }
        let expected = (batch.lane(0).centre_of_mass() - start).with_z(0.0);
        assert!(expected.length() > 0.01);

        let benchmark = Benchmark::new(vec![Engine::Sphyl, Engine::SphylAlone], vec![dt], 1.5);
        for measurement in &measure(&benchmark, std::slice::from_ref(&scene))[0] {
            assert!(measurement.displacement.unwrap().distance(expected) < 1e-4, "{measurement:?}");
        }
    }
}

#[test]
fn errors_fall_with_the_step_and_a_blow_up_counts_against_an_engine() {
    let benchmark = Benchmark::new(vec![Engine::Sphyl], vec![1.0 / 30.0, 1.0 / 480.0], 1.0);
    let violent = crawler(r#"<motor joint="a" gear="1e7" ctrlrange="0.5 1"/>"#);
    let results = measure(&benchmark, &[gentle(), violent]);
    let [coarse, fine] = &results[0][..] else { panic!("{results:?}") };
    for metric in [Metric::Error, Metric::EnergyError] {
        assert!(fine.get(metric).unwrap() < 0.5 * coarse.get(metric).unwrap(), "{metric:?}");
    }
    assert!(coarse.get(Metric::Drift).unwrap() < 1e-4);

    let blown = &results[1][0];
    assert_eq!((blown.status, blown.get(Metric::Time)), ("unstable", None));
    assert_eq!(blown.get(Metric::Drift), Some(f64::INFINITY));
    let blow_ups = Summary::of(&results, Engine::Sphyl, 1.0 / 30.0, Metric::BlowUps);
    assert_eq!(blow_ups, Some(Summary { value: 1.0, count: 2 }));
}

#[test]
fn beyond_its_sample_an_engine_gets_only_the_coarse_steps() {
    let mut benchmark =
        Benchmark::new(vec![Engine::Sphyl, Engine::SphylAlone], vec![DT, DT / 2.0], 0.2);
    benchmark.samples = vec![(Engine::SphylAlone, 1)];
    let results = measure(&benchmark, &[gentle(), crawler(r#"<motor joint="a" gear="30"/>"#)]);
    let count = |engine, dt, metric| Summary::of(&results, engine, dt, metric).unwrap().count;
    assert_eq!(count(Engine::SphylAlone, DT, Metric::Penetration), 2);
    assert_eq!(count(Engine::SphylAlone, DT, Metric::Error), 1);
    assert_eq!(count(Engine::SphylAlone, DT / 2.0, Metric::Penetration), 1);
    assert_eq!(count(Engine::Sphyl, DT / 2.0, Metric::Error), 2);
}

#[test]
fn a_median_takes_a_blow_up_as_the_worst_value() {
    let median = |values: &[f64]| Summary::new(Metric::Error, values.to_vec()).map(|one| one.value);
    assert_eq!(median(&[f64::INFINITY, 1.0, 4.0, 2.0]), Some(3.0));
    assert_eq!(median(&[f64::INFINITY, 1.0]), Some(f64::INFINITY));
    assert_eq!(median(&[]), None);
}

#[test]
fn the_cost_of_an_error_lies_between_those_of_the_steps_around_it() {
    let benchmark = Benchmark::new(vec![Engine::Sphyl], vec![1.0 / 30.0, 1.0 / 480.0], 1.0);
    let results = measure(&benchmark, &[gentle()]).remove(0);
    let [coarse, fine] = [0, 1].map(|at| {
        let get = |metric| results[at].get(metric).unwrap();
        (get(Metric::Time) / results[at].dt, get(Metric::Error))
    });
    let cost =
        |error| Question::CostOf(Metric::Error, error).answer(&results, Engine::Sphyl).unwrap();
    assert_eq!((cost(2.0 * coarse.1), cost(0.5 * fine.1)), (coarse.0, f64::INFINITY));
    let between = cost((coarse.1 * fine.1).sqrt());
    assert!((between / (coarse.0.min(fine.0) * fine.0).sqrt() - 1.0).abs() < 1e-9);
}
