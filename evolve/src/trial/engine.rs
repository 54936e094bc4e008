//! Runs a trial on an engine that steps one body: a truss's, a swarm's, the f64 reference or
//! another project's.

use sphyl_genome::Mechanism;
use sphyl_physics::swarm::SwarmSimulation;
use sphyl_physics::truss::TrussSimulation;
use sphyl_physics::{Batch, Episode, Lane, Model, Next, Simulation, State};

use super::{Execution, Record, Trial};

/// The seed of a swarm's start, unless it is perturbed. `sphyl swarm` has the same default.
const SWARM_SEED: u64 = 1;

impl Trial<'_> {
    /// `None` if it was abandoned.
    pub(super) fn run_alone(self, execution: &Execution) -> Option<Record> {
        let (phenotype, plan) = (self.phenotype, &self.plan);
        match &phenotype.mechanism {
            Mechanism::Truss(truss) => {
                let mut simulation =
                    TrussSimulation::new(truss, &plan.place(&phenotype.body), &plan.world, plan.dt);
                self.run_on(
                    &mut simulation,
                    |it, steps| (0..steps).for_each(|_| it.step()),
                    execution,
                )
            }
            Mechanism::Swarm(recipe) => {
                let seed =
                    plan.nudge.map_or(SWARM_SEED, |perturbation| perturbation.seed.wrapping_add(2));
                let mut swarm = SwarmSimulation::new(recipe, seed, plan.dt);
                self.run_on(&mut swarm, |it, steps| (0..steps).for_each(|_| it.step()), execution)
            }
            _ => {
                let Ok(start) = plan.build(&phenotype.body) else {
                    return Some(Record::inviable());
                };
                let (mut batch, mut record) = (Batch::new(execution.backend(plan.precision)), None);
                batch.run([(0, Alone { trial: self, start, execution })], |_, it| record = it);
                record
            }
        }
    }

    /// Runs this trial in `simulation`, which starts as [`Trial::advance`] says. `advance` takes so
    /// many steps of the plan's `dt`. `None` if `execution` stopped the work.
    pub fn run_on<S: Simulation>(
        mut self,
        simulation: &mut S,
        mut advance: impl FnMut(&mut S, u32),
        execution: &Execution,
    ) -> Option<Record> {
        while !execution.stopped() {
            match self.advance(simulation) {
                Next::Steps(steps) => advance(simulation, steps),
                Next::Done(record) => return Some(record),
            }
        }
        None
    }
}

struct Alone<'a> {
    trial: Trial<'a>,
    start: (Model, State),
    execution: &'a Execution,
}

impl Episode for Alone<'_> {
    /// `None` if it was abandoned.
    type Outcome = Option<Record>;

    fn start(&mut self) -> (Model, State, f64) {
        (self.start.0.clone(), self.start.1.clone(), self.trial.plan.dt)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        match self.trial.advance(lane) {
            _ if self.execution.stopped() => Next::Done(None),
            Next::Steps(steps) => Next::Steps(steps),
            Next::Done(record) => Next::Done(Some(record)),
        }
    }
}
