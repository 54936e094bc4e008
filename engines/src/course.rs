//! Models under schedules of controls, in any engine.

use std::cmp::Reverse;
use std::sync::Mutex;

use rayon::prelude::*;
use sphyl_physics::mjcf::Scene;
use sphyl_physics::{
    Backend, Batch, Diagnostics, Model, OpenLoop, OpenLoopEpisode, OpenLoopOutcome, State, Totals,
};

use crate::engine::{Engine, Family};
use crate::error::EngineError;
use crate::mujoco::MujocoSimulation;
use crate::stepper::{Coordinates, Stepper};

/// One model, ready to run.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    /// With [`Engine::contact_model`] in its world.
    pub scene: &'a Scene,
    /// That, compiled.
    pub model: &'a Model,
    /// Its first state.
    pub start: &'a State,
    /// Its controls, its step and its length.
    pub schedule: &'a OpenLoop,
}

/// What came of a course.
pub struct Ending {
    /// At the start.
    pub first: Totals,
    /// The totals, `qpos` and `qvel` at the end; `None` if it diverged.
    pub last: Option<(Totals, Coordinates)>,
    /// Totals and peaks.
    pub diagnostics: Diagnostics,
    /// The furthest that any joint came apart, in metres.
    pub max_joint_gap: f64,
}

impl Engine {
    /// Runs the courses on all threads. `backend` is for our own engine.
    pub fn follow(
        self,
        courses: &[Course<'_>],
        backend: Backend,
    ) -> Vec<Result<Ending, EngineError>> {
        match self.family() {
            Family::Sphyl => on_lanes(courses, backend).into_iter().map(Ok).collect(),
            _ => courses.par_iter().map(|course| self.follow_one(course)).collect(),
        }
    }

    fn follow_one(
        self,
        &Course { scene, model, start, schedule }: &Course<'_>,
    ) -> Result<Ending, EngineError> {
        self.check()?;
        let (qpos, qvel, dt) = (model.qpos(start), model.qvel(start), schedule.dt());
        let follow = |stepper: &mut dyn Stepper| {
            let first = stepper.totals();
            stepper.run_open_loop(schedule.clone());
            Ending {
                first,
                last: (!stepper.diverged()).then(|| (stepper.totals(), stepper.coordinates())),
                diagnostics: stepper.diagnostics(),
                max_joint_gap: stepper.max_joint_gap(),
            }
        };
        #[cfg(feature = "rapier")]
        if self.family() == Family::Rapier {
            let (Scene { body, world, .. }, joints) = (scene, self.rapier_joints());
            let mut rapier =
                crate::rapier::Rapier::in_state(body, world, joints, dt, &qpos, &qvel)?;
            return Ok(follow(&mut rapier));
        }
        let mujoco = MujocoSimulation::new(scene, self.mujoco_settings(), dt, &qpos, &qvel)?;
        let mut mujoco = mujoco.looking_at_every_step();
        let ending = follow(&mut mujoco);
        mujoco.check().map(|()| ending)
    }
}

/// Every worker fills its lanes from one queue. A batch costs what its largest model costs, and
/// less if its trees are alike, so the queue is sorted by size and then by shape.
fn on_lanes(courses: &[Course<'_>], backend: Backend) -> Vec<Ending> {
    let mut order: Vec<usize> = (0..courses.len()).collect();
    order.sort_by_cached_key(|&it| {
        (courses[it].model.batch_key(), Reverse(courses[it].schedule.steps()))
    });
    let queue = Mutex::new(order.into_iter());
    let next_episode = || {
        let index = queue.lock().ok()?.next()?;
        let Course { model, start, schedule, .. } = courses[index];
        Some((index, OpenLoopEpisode::new(model.clone(), start.clone(), schedule.clone())))
    };
    let by_worker = rayon::broadcast(|_| {
        let mut endings = Vec::new();
        let finish = |index: usize, OpenLoopOutcome { end, diagnostics, .. }| {
            let Course { model, start, .. } = courses[index];
            let last = end.map(|end| (model.totals(&end), (model.qpos(&end), model.qvel(&end))));
            let first = model.totals(start);
            endings.push((index, Ending { first, last, diagnostics, max_joint_gap: 0.0 }));
        };
        Batch::new(backend).run(std::iter::from_fn(next_episode), finish);
        endings
    });
    let mut endings: Vec<_> = by_worker.into_iter().flatten().collect();
    endings.sort_by_key(|&(index, _)| index);
    endings.into_iter().map(|(_, ending)| ending).collect()
}
