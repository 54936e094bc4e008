//! The course of a trial: its clock, its settling, its early stops and its variations.

use glam::{DQuat, DVec3};
use sphyl_evolve::{
    Config, Controller, Creature, Execution, Perturbation, Status, Task, Trial, TrialPlan,
    run_trials,
};
use sphyl_genome::Phenotype;
use sphyl_physics::{Backend, Batch, Simulation, World};

fn swimmer() -> Phenotype {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/run-v1");
    Creature::open(path.as_ref()).unwrap().grow().unwrap()
}

fn plan(task: Task, change: impl FnOnce(&mut TrialPlan)) -> TrialPlan {
    let mut config = Config::default();
    (config.task, config.trial.duration) = (task, 3.0);
    let mut plan = config.trial_plan();
    change(&mut plan);
    plan
}

#[test]
fn the_brain_ticks_at_60_hz_on_the_nearest_step_whatever_the_step() {
    let creature = swimmer();
    for dt in [1.0 / 120.0, 1.0 / 960.0, 0.007, 1.0 / 60.0, 1.0 / 30.0, 0.05] {
        let (mut lags, mut commands) = (Vec::new(), 0);
        let record = Trial::new(&creature, plan(Task::Swim, |plan| plan.dt = dt))
            .observed_by(|moment, sim| lags.push(sim.diagnostics().steps as f64 * dt - moment.time))
            .on_controls(|_| commands += 1)
            .run();
        assert_eq!((record.status, lags.len(), commands), (Status::Ok, 181, 180), "{dt}");
        assert!(lags.iter().all(|lag| lag.abs() <= 0.5001 * dt), "{dt}");
        assert_eq!(record.steps, (3.0 / dt).round() as u64);
    }
}

#[test]
fn falling_over_gains_no_distance() {
    let mut tower = swimmer();
    tower.body.links[0].pose.orientation = DQuat::from_rotation_y(1.3);
    let mut centres = Vec::new();
    let record = Trial::new(&tower, plan(Task::Walk, |plan| plan.motors = false))
        .observed_by(|moment, sim| centres.push((moment.settling, sim.centre_of_mass())))
        .run();
    let (first, settled) = (centres[0].1, centres.iter().find(|centre| !centre.0).unwrap().1);
    assert!(first.z - settled.z > 0.1, "{first} {settled}");
    assert!((first - settled).with_z(0.0).length() < 1e-3, "{first} {settled}");
    assert!(record.measures.sustained_speed < 0.02, "{record:?}");
}

#[test]
fn hopeless_trials_end_at_a_third_or_a_half() {
    let creature = swimmer();
    let run = |motors, early_stop| {
        let plan = plan(Task::Swim, |plan| (plan.motors, plan.early_stop) = (motors, early_stop));
        Trial::new(&creature, plan).run()
    };
    let whole = run(true, None);
    let (still, slow) = (run(false, Some(0.0)), run(true, Some(1000.0)));
    assert_eq!((still.stopped_early, still.steps), (true, 120));
    assert_eq!((slow.stopped_early, slow.steps), (true, 180));
    assert_eq!(slow.measures.speed, slow.measures.distance / 1.5 / 2.0);
    assert_eq!(run(true, Some(4.99 * slow.measures.distance)), whole);
    assert!(run(true, Some(5.01 * slow.measures.distance)).stopped_early);
}

#[test]
fn a_nudge_moves_the_start_a_little_and_nothing_swims_in_vacuum() {
    let creature = swimmer();
    let distance = |plan| Trial::new(&creature, plan).run().measures.distance;
    let plain = distance(plan(Task::Swim, |_| ()));
    let nudged = distance(plan(Task::Swim, |plan| plan.nudge = Some(Perturbation::slight(1))));
    assert!(nudged != plain && (nudged / plain - 1.0).abs() < 0.1, "{nudged} {plain}");
    assert!(distance(plan(Task::Walk, |plan| plan.world = World::vacuum())) < 1e-4);

    let placed = plan(Task::Walk, |_| ()).place(&creature.body);
    assert!((placed.rest_bounds().0 * DVec3::Z).length() < 0.002);
}

/// Repeats recorded commands.
struct Playback(std::vec::IntoIter<Vec<f32>>, Vec<f32>);

impl Controller for Playback {
    fn control(&mut self, _: &dyn Simulation, _: &[DVec3]) -> &[f32] {
        self.1 = self.0.next().unwrap();
        &self.1
    }
}

#[test]
fn another_controller_that_gives_the_brains_commands_gives_its_record() {
    let creature = swimmer();
    for task in [Task::Swim, Task::Walk, Task::Compete] {
        let mut commands = Vec::new();
        let trial = || Trial::new(&creature, plan(task, |_| {}));
        let record = trial().on_controls(|controls| commands.push(controls.to_vec())).run();
        let limp = vec![vec![0.0; commands[0].len()]; commands.len()];
        let replay = |commands: Vec<_>| {
            trial().controlled_by(Playback(commands.into_iter(), Vec::new())).run()
        };
        assert_eq!(replay(commands), record, "{task}");
        assert!(replay(limp).measures.distance < record.measures.distance, "{task}");
    }
}

#[test]
fn a_brain_is_tuned_through_its_parameters() {
    let creature = swimmer();
    let distance = |brain| {
        Trial::new(&creature, plan(Task::Swim, |_| {})).controlled_by(brain).run().measures.distance
    };
    let (own, mut brain) = (Controller::parameters(&creature.brain), creature.brain.clone());
    Controller::set_parameters(&mut brain, &vec![0.0; own.len()]);
    assert_eq!(brain.parameters(), vec![0.0; own.len()]);
    assert!(distance(brain.clone()) < 1e-6);
    Controller::set_parameters(&mut brain, &own);
    assert!(brain == creature.brain && distance(brain) > 0.01);
}

/// Eleven trials on eight lanes would take two turns, with five lanes idle in the second.
#[test]
fn trials_are_suspended_to_keep_lanes_full_and_give_the_same_records() {
    let creature = swimmer();
    for (task, threads) in [(Task::Swim, 1), (Task::Walk, 1), (Task::Walk, 3)] {
        let count = 3 + threads * Batch::new(Backend::Widest).lanes();
        let trial = |seed| {
            let start = Some(Perturbation::slight(seed as u64));
            Trial::new(&creature, plan(task, |plan| (plan.duration, plan.nudge) = (20.0, start)))
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let execution = Execution::default();
        let records = pool.install(|| run_trials((0..count).map(trial).collect(), &execution));
        let some = [0, count / 2, count - 1];
        assert_eq!(
            some.map(|seed| records.as_ref().unwrap()[seed].clone()),
            some.map(|seed| trial(seed).run())
        );
        let usage = *execution.usage.lock().unwrap();
        assert_eq!(usage.busy_lane_steps, records.unwrap().iter().map(|it| it.steps).sum::<u64>());
        if threads == 1 {
            assert!(usage.busy_lane_steps as f64 > 0.85 * usage.lane_steps as f64, "{usage:?}");
        }
    }
}
