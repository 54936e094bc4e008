//! A swarm's order in the second half of a trial, when it has had time to form.

use sphyl_physics::Simulation;

use crate::trial::Measures;

/// Ticks between readings.
const INTERVAL: u32 = 4;

#[derive(Default)]
pub(super) struct OrderMeter {
    readings: f64,
    /// With its sign, so that a swarm which keeps turning back sums to nothing.
    rotation: f64,
    polarization: f64,
}

impl OrderMeter {
    pub(super) fn read(&mut self, tick: u32, ticks: u32, simulation: &(impl Simulation + ?Sized)) {
        if tick > ticks / 2
            && (ticks - tick).is_multiple_of(INTERVAL)
            && let Some(order) = simulation.order()
        {
            self.readings += 1.0;
            self.rotation += order.rotation;
            self.polarization += order.polarization;
        }
    }

    pub(super) fn fill(&self, measures: &mut Measures) {
        measures.rotation = self.rotation.abs() / self.readings.max(1.0);
        measures.polarization = self.polarization / self.readings.max(1.0);
    }
}
