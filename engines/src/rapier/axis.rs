//! The forces on one degree of freedom: its spring, its damper and its actuator.

use sphyl_physics::{Actuator, Drive, Joint, JointKind};

/// In rad/s or m/s.
const UNREACHED_SPEED: f64 = 1e4;

/// force = `bias` − `stiffness` × (the move from here) − `damping` × speed, within ± `limit`.
#[derive(Clone, Copy, Default)]
pub(super) struct Spring {
    pub bias: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub limit: f64,
}

/// The forces on an axis, in the forms that Rapier takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Forces {
    pub motor: Spring,
    /// A steady force for the motor to add to its spring.
    pub steady: f64,
    /// One to be put on the two parts from outside.
    pub outside: f64,
}

#[derive(Clone)]
pub(super) struct Axis {
    /// From the rest pose.
    pub position: f64,
    /// In the last step.
    pub moved: f64,
    pub speed: f64,
    pub reference: f64,
    /// From the rest pose. A ball's are on its whole angle.
    pub stops: Option<[f64; 2]>,
    pub armature: f64,
    pub damping: f64,
    pub friction_loss: f64,
    stiffness: f64,
    spring_rest: f64,
    pub actuator: Option<Actuator>,
    pub control: f64,
}

fn within(value: f64, range: Option<[f64; 2]>) -> f64 {
    range.map_or(value, |[low, high]| value.max(low).min(high))
}

impl Axis {
    pub(super) fn new(joint: &Joint) -> Self {
        let (reference, spring_reference) = match joint.kind {
            JointKind::Ball => (0.0, 0.0),
            _ => (joint.reference, joint.spring_reference),
        };
        Self {
            position: 0.0,
            moved: 0.0,
            speed: 0.0,
            reference,
            stops: joint.range.map(|range| range.map(|stop| stop - reference)),
            armature: joint.armature,
            damping: joint.damping,
            friction_loss: joint.friction_loss,
            stiffness: joint.stiffness,
            spring_rest: spring_reference - reference,
            actuator: None,
            control: 0.0,
        }
    }

    pub(super) fn coordinate(&self) -> f64 {
        self.position + self.reference
    }

    pub(super) fn move_to(&mut self, position: f64) {
        (self.moved, self.position) = (position - self.position, position);
    }

    /// The joint's own spring and damper.
    pub(super) fn passive(&self) -> Spring {
        let (stiffness, damping) = (self.stiffness, self.damping);
        let bias = stiffness * (self.spring_rest - self.position);
        Spring { bias, stiffness, damping, limit: f64::INFINITY }
    }

    /// The actuator, as a steady force and a servo with a limit that is the same both ways.
    fn drive(&self) -> (f64, Option<Spring>) {
        let Some(actuator) = &self.actuator else { return (0.0, None) };
        let (gear, control) = (actuator.gear, within(self.control, actuator.control_range));
        let [[gain, ..], [offset, spring, damper]] = actuator.drive.affine();
        let (asked, kp, kv) = (gain * control + offset, 0.0 - spring, 0.0 - damper);
        if kp + kv <= 0.0 {
            return (gear * within(asked, actuator.force_range), None);
        }
        let (middle, limit) = actuator.force_range.map_or((0.0, f64::INFINITY), |[a, b]| {
            (gear * (a + b) / 2.0, (gear * (b - a) / 2.0).abs())
        });
        let position = gear * self.coordinate();
        let bias = match actuator.drive {
            Drive::Servo { .. } => gear * kp * (control - position),
            _ => gear * (asked - kp * position),
        };
        let (stiffness, damping) = (kp * gear * gear, kv * gear * gear);
        (middle, Some(Spring { bias: bias - middle, stiffness, damping, limit }))
    }

    fn back_emf(&self) -> f64 {
        self.actuator.as_ref().map_or(0.0, Actuator::back_emf)
    }

    /// For a multibody, which has springs and armatures of its own. It solves its own dampers and
    /// outside forces with one mass matrix, and its motors and stops with another. Where large forces
    /// of the two kinds cancel, that makes momentum; so the damper and any torque go into the motor.
    pub(super) fn driving_forces(&self, on: bool, dt: f64) -> Forces {
        let damper = Spring { damping: self.damping, ..Spring::default() };
        let forces = self.forces_with(damper, 0.0, on, dt);
        if forces.outside == 0.0 || forces.motor.stiffness + forces.motor.damping > 0.0 {
            return forces;
        }
        // A steady force is a motor that is always at its limit.
        let limit = forces.outside.abs();
        let motor = Spring { damping: limit, limit, ..Spring::default() };
        Forces { motor, steady: forces.outside * UNREACHED_SPEED, outside: 0.0 }
    }

    /// For an impulse joint, whose one motor has to be its spring, damper and armature too.
    pub(super) fn all_forces(&self, on: bool, dt: f64) -> Forces {
        self.forces_with(self.passive(), self.armature, on, dt)
    }

    /// The actuator, a spring and an armature, as one motor.
    fn forces_with(&self, passive: Spring, armature: f64, on: bool, dt: f64) -> Forces {
        let ((outside, servo), back_emf) =
            if on { (self.drive(), self.back_emf()) } else { ((0.0, None), 0.0) };
        let servo = servo.unwrap_or_default();
        if passive.stiffness + passive.damping + armature + back_emf == 0.0 {
            return Forces { motor: servo, steady: 0.0, outside };
        }
        let both = Spring {
            bias: servo.bias + passive.bias,
            stiffness: servo.stiffness + passive.stiffness,
            damping: servo.damping + passive.damping,
            limit: f64::INFINITY,
        };
        // The motor's limit binds the sum of the forces, so it is the servo's, plus what the others
        // give now in the way that it pushes. Saturating it beforehand would make a light link chatter.
        let demand = servo.bias - servo.damping * self.speed;
        let others = outside + passive.bias - (passive.damping + back_emf) * self.speed;
        let limit = servo.limit + others * demand.signum();
        if armature == 0.0 && servo.limit > 0.0 && limit >= servo.limit / 2.0 {
            let motor = Spring { damping: both.damping + back_emf, limit, ..both };
            return Forces { motor, steady: outside, outside: 0.0 };
        }
        // Where the others outweigh it, that is safe, and they must be implicit.
        // An armature is a damper of armature / dt on the change of speed.
        let (spring, held) = if demand.abs() > servo.limit {
            (passive, servo.limit.copysign(demand))
        } else {
            (both, 0.0)
        };
        let damping = spring.damping + armature / dt + back_emf;
        Forces {
            motor: Spring { damping, limit: f64::INFINITY, ..spring },
            steady: outside + held + armature / dt * self.speed,
            outside: 0.0,
        }
    }

    /// What the actuator gives now by its law, and that as a share of its limit. Rapier does not
    /// report what a multibody's motor gave.
    pub(super) fn effort(&self) -> (f64, f64) {
        let (steady, servo) = self.drive();
        let given = |servo: Spring| {
            within(servo.bias - servo.damping * self.speed, Some([-servo.limit, servo.limit]))
        };
        let force = steady + servo.map_or(0.0, given);
        let share = self.actuator.as_ref().and_then(|actuator| {
            let ([low, high], force) = (actuator.force_range?, force / actuator.gear);
            Some(force / if force < 0.0 { low } else { high })
        });
        (force - self.back_emf() * self.speed, share.unwrap_or(0.0))
    }
}
