//! Runs a trial on an engine that steps one body: a truss's, a swarm's or another project's.

use sphyl_genome::Mechanism;
use sphyl_physics::swarm::SwarmSimulation;
use sphyl_physics::truss::TrussSimulation;
use sphyl_physics::{Next, Simulation};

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
            _ => Some(Record::inviable()),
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
