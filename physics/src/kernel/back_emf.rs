//! Motors that lose force with speed, as a DC motor does to its back-EMF:
//! torque = the drive's, within its limit, − stall torque × speed / no-load speed.
//!
//! The second term is a damper that is implicit, that acts only while the motors are on, and whose
//! work is the motor's.

use super::Shared;
use super::slot::Slot;
use crate::math::Real;
use crate::model::{Dof, Motor};

/// impulse = −(`on_speed` q̇ + `on_change` Δq̇)
#[derive(Clone, Copy, Default)]
pub(super) struct BackEmf<R> {
    on_speed: R,
    on_change: R,
    /// The joint's passive gain without it.
    passive_gain: R,
}

impl<R: Real> Slot<R> {
    pub(super) fn clear_back_emf(&mut self, lane: usize) {
        for emf in &mut self.back_emf {
            emf.on_speed.set(lane, 0.0);
            emf.on_change.set(lane, 0.0);
        }
    }

    /// Like any damper, it goes from the trapezoid rule to backward Euler as it stiffens.
    pub(super) fn set_back_emf(&mut self, lane: usize, motor: &Motor, dof: &Dof, step: f64) {
        if motor.back_emf > 0.0 {
            let (emf, load) = (&mut self.back_emf[motor.dof], step * motor.back_emf);
            let late = load / (load + 6.0 * dof.effective_inertia);
            emf.on_speed.set(lane, load);
            emf.on_change.set(lane, load * (0.5 + 0.5 * late));
            emf.passive_gain.set(lane, self.dofs[motor.dof].passive_gain.get(lane));
        }
    }

    /// Follows [`Slot::prepare_joint`].
    #[inline(always)]
    pub(super) fn prepare_back_emf(&mut self, motors_on: R::Mask) {
        for (dof, emf) in self.dofs.iter_mut().zip(&self.back_emf).take(self.topology.dofs) {
            dof.passive_impulse -= (emf.on_speed * dof.speed).only(motors_on);
            let gain = emf.passive_gain + emf.on_change.only(motors_on);
            dof.passive_gain.update(emf.on_speed.gt(R::zero()), gain);
        }
    }

    /// Precedes [`Slot::commit_joint`], which counts the drive's work alone.
    #[inline(always)]
    pub(super) fn commit_back_emf(&self, shared: &mut Shared<R>) {
        for (dof, emf) in self.dofs.iter().zip(&self.back_emf).take(self.topology.dofs) {
            let speed = dof.speed + dof.change.times(0.5);
            let impulse = (emf.on_speed * dof.speed).plus(emf.on_change, dof.change);
            let (drive, lost) = (dof.motor_impulse * speed, impulse.only(shared.motors_on) * speed);
            shared.motor_work -= lost;
            shared.motor_effort += (drive - lost).abs() - drive.abs();
        }
    }
}
