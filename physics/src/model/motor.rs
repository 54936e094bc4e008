//! The one motor that a degree of freedom can hold within the tree passes.

use crate::actuator::{Actuator, Drive, Transmission};

/// An actuator, as its joint feels it:
/// torque = command − `stiffness` × position − `damping` × speed.
#[derive(Debug)]
pub(crate) struct Motor {
    pub actuator: usize,
    pub segment: usize,
    pub dof: usize,
    pub input: ControlMap,
    pub stiffness: f64,
    pub damping: f64,
    pub torque_range: [f64; 2],
    /// The torque that is then lost for each unit of speed.
    pub back_emf: f64,
}

/// command = `gain` × the control, clamped to `range`, + `offset`
#[derive(Clone, Copy, Debug)]
pub(crate) struct ControlMap {
    range: [f64; 2],
    gain: f64,
    offset: f64,
}

impl ControlMap {
    /// A control that is not a number stays so.
    #[inline(always)]
    pub(crate) fn command(&self, control: f64) -> f64 {
        let [low, high] = self.range;
        let control = if low > control { low } else { control };
        self.gain * if high < control { high } else { control } + self.offset
    }
}

impl Motor {
    /// Whether an actuator only ever resists a change of its own joint's speed, and can rest.
    pub(super) fn can_be(actuator: &Actuator) -> bool {
        let [[_, by_length, by_speed], [_, spring, damper]] = actuator.drive.affine();
        (actuator.transmission, actuator.shared_limit) == (Transmission::Joint, None)
            && (by_length, by_speed) == (0.0, 0.0)
            && spring.max(damper) <= 0.0
            && actuator.force_range.is_none_or(|[low, high]| low <= 0.0 && 0.0 <= high)
    }

    pub(super) fn new(
        index: usize,
        (segment, dof): (usize, usize),
        actuator: &Actuator,
        reference: f64,
    ) -> Self {
        const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let (gear, [least, most]) = (actuator.gear, actuator.force_range.unwrap_or(ANY));
        let controls = actuator.control_range.unwrap_or(ANY);
        let [[force_per_control, ..], [offset, spring, damper]] = actuator.drive.affine();
        let (kp, kv) = (0.0 - spring, 0.0 - damper);
        let control_range = match actuator.drive {
            Drive::Torque => controls.map(|control| control.clamp(least, most)),
            _ => controls,
        };
        Self {
            actuator: index,
            segment,
            dof,
            input: ControlMap {
                range: control_range,
                gain: gear * force_per_control,
                offset: gear * offset - gear * gear * kp * reference,
            },
            stiffness: gear * gear * kp,
            damping: gear * gear * kv,
            torque_range: [(gear * least).min(gear * most), (gear * least).max(gear * most)],
            back_emf: actuator.back_emf(),
        }
    }

    /// The most torque with which it can press on a stop; without any range, that of a control of
    /// 1.
    pub(super) fn strength(&self) -> f64 {
        let widest = |[low, high]: [f64; 2]| high.max(-low);
        let (control, limit) = (widest(self.input.range), widest(self.torque_range));
        let asked = if control.is_finite() {
            control * self.input.gain.abs() + self.stiffness
        } else {
            f64::INFINITY
        };
        Some(asked.min(limit))
            .filter(|strength| strength.is_finite())
            .unwrap_or(self.input.gain.abs())
    }
}
