//! Runs the trials of trusses and swarms, which have steppers of their own and need no lanes.

use sphyl_genome::Mechanism;
use sphyl_physics::swarm::SwarmSimulation;
use sphyl_physics::truss::TrussSimulation;
use sphyl_physics::{Next, Simulation};

use super::{Control, Record, Trial};

/// The seed of a swarm's start, unless a nudge moves it. `sphyl swarm` has the same default.
const SWARM_SEED: u64 = 1;

impl Trial<'_> {
    /// `None` if it was abandoned.
    pub(super) fn run_alone(self, control: &Control) -> Option<Record> {
        let (phenotype, plan) = (self.phenotype, &self.plan);
        match &phenotype.mechanism {
            Mechanism::Truss(truss) => {
                let truss =
                    TrussSimulation::new(truss, &plan.place(&phenotype.body), &plan.world, plan.dt);
                self.drive(truss, TrussSimulation::step, control)
            }
            Mechanism::Swarm(recipe) => {
                let seed = plan.nudge.map_or(SWARM_SEED, |nudge| nudge.seed.wrapping_add(2));
                let swarm = SwarmSimulation::new(recipe, seed, plan.dt);
                self.drive(swarm, SwarmSimulation::step, control)
            }
            _ => Some(Record::inviable()),
        }
    }

    fn drive<S: Simulation>(
        mut self,
        mut simulation: S,
        step: fn(&mut S),
        control: &Control,
    ) -> Option<Record> {
        while !control.stopped() {
            match self.advance(&mut simulation) {
                Next::Steps(steps) => (0..steps).for_each(|_| step(&mut simulation)),
                Next::Done(record) => return Some(record),
            }
        }
        None
    }
}
