//! The forces inside a joint: springs and dampers, motors with a limit, and stops.

use super::slot::Slot;
use super::{Faults, Kernel, Shared, Stage, tuning};
use crate::Drive;
use crate::math::{Mask, Real, Vec3};
use crate::model::{Dof, Motor};

/// Stands for no limit. It is finite, so that it can be multiplied by zero.
const UNLIMITED: f64 = 1e18;
/// A stop's damping over its stiffness, in seconds.
const STOP_TIME: f64 = 0.02;
/// A joint that starts beyond its stop comes back no faster than this, in rad/s.
const STOP_RECOVERY: f64 = 3.0;
/// A stop in the wrong mode may move its joint this many radians in a step.
const STOP_TOLERANCE: f64 = 2e-3;
/// No step ends with a motor giving more than this share of its limit.
const OVERLOAD: f64 = 1.03;

/// A force within one mode: `impulse` − `gain` × the change of speed.
#[derive(Clone, Copy, Default)]
pub(super) struct Linear<R> {
    pub impulse: R,
    pub gain: R,
}

impl<R: Real> Linear<R> {
    #[inline(always)]
    fn at(&self, change: R) -> R {
        self.impulse - self.gain * change
    }
}

/// A spring and damper over one step:
/// impulse = −(`on_position` q + `on_speed` q̇ + `on_change` Δq̇).
#[derive(Clone, Copy, Default)]
struct Spring<R> {
    on_position: R,
    on_speed: R,
    on_change: R,
}

impl<R: Real> Spring<R> {
    /// The trapezoid rule is of second order, but rings when the spring is stiff for its inertia.
    /// So the force is taken `late` × h after the kick: not at all if soft, half a step if stiff.
    fn set(&mut self, lane: usize, stiffness: f64, damping: f64, inertia: f64, h: f64) {
        let load = h * (damping + h * stiffness);
        let late =
            if load > 0.0 { 0.5 * load / (load + 6.0 * inertia * tuning().k[5]) } else { 0.0 };
        self.on_position.set(lane, h * stiffness);
        self.on_speed.set(lane, h * (damping + late * h * stiffness));
        self.on_change
            .set(lane, h * ((0.5 + late) * damping + (0.25 + 0.5 * late) * h * stiffness));
    }

    #[inline(always)]
    fn impulse(&self, position: R, speed: R) -> R {
        -(self.on_position * position + self.on_speed * speed)
    }
}

/// One degree of freedom of every lane.
#[derive(Clone, Copy, Default)]
pub(super) struct DofLanes<R: Real> {
    /// In the segment's axes; zero in a lane that lacks this degree of freedom.
    pub axis: Vec3<R>,
    pub armature: R,
    spring: Spring<R>,
    spring_rest: R,
    servo: Spring<R>,
    impulse_range: [R; 2],
    stop_range: [R; 2],
    stop_damping: R,
    stop_recovery_rate: R,
    /// An impulse too small to matter at a stop.
    stop_tolerance: R,

    pub position: R,
    pub speed: R,
    pub command: R,
    pub motor_impulse: R,

    pub passive_impulse: R,
    pub passive_gain: R,
    /// What the motor would give with no limit.
    demand: Linear<R>,
    /// How much of the demand a secant pass lets through.
    share: R,
    pub motor: Linear<R>,
    /// The changes of speed that keep clear of the stops.
    allowed: [R; 2],
    pub stop: Linear<R>,
    pub change: R,
}

impl<R: Real> DofLanes<R> {
    /// Sets a lane's constants, with no motor. Without a `dof`, the lane is locked.
    pub(super) fn set(&mut self, lane: usize, dof: Option<&Dof>, h: f64) {
        let [stiffness, damping, armature, rest] = dof.map_or([0.0; 4], |Dof { joint, .. }| {
            [
                joint.stiffness,
                joint.damping,
                joint.armature,
                joint.spring_reference - joint.reference,
            ]
        });
        let inertia = dof.map_or(0.0, |dof| dof.felt_inertia);
        self.axis.set(lane, dof.map(|dof| dof.axis).unwrap_or_default());
        self.armature.set(lane, armature);
        self.spring.set(lane, stiffness, damping, inertia, h);
        self.spring_rest.set(lane, rest);
        self.passive_gain
            .set(lane, dof.map_or(1.0, |_| armature + self.spring.on_change.get(lane)));
        self.servo.set(lane, 0.0, 0.0, inertia, h);

        let stops = dof.and_then(|dof| dof.stops).unwrap_or([-UNLIMITED, UNLIMITED]);
        for (side, unlimited) in [-UNLIMITED, UNLIMITED].into_iter().enumerate() {
            self.impulse_range[side].set(lane, unlimited);
            self.stop_range[side].set(lane, stops[side].clamp(-UNLIMITED, UNLIMITED));
        }
        let time = STOP_TIME.max(h);
        self.stop_damping.set(lane, dof.map_or(0.0, |dof| dof.stop_stiffness * time * h));
        self.stop_recovery_rate.set(lane, 1.0 / time);
        self.stop_tolerance.set(lane, inertia * STOP_TOLERANCE / h);
        self.change.set(lane, 0.0);
    }

    pub(super) fn set_motor(&mut self, lane: usize, motor: &Motor, dof: &Dof, h: f64) {
        if let Drive::Servo { kp, kv } = motor.actuator.drive {
            let gear_squared = motor.actuator.gear * motor.actuator.gear;
            self.servo.set(lane, kp * gear_squared, kv * gear_squared, dof.felt_inertia, h);
        }
        for (limit, torque) in
            self.impulse_range.iter_mut().zip(motor.torque_range().into_iter().flatten())
        {
            limit.set(lane, (torque * h).clamp(-UNLIMITED, UNLIMITED));
        }
    }

    /// Switches off every force but the armature and a given impulse.
    pub(super) fn apply_only(&mut self, impulse: R) {
        self.passive_impulse = impulse;
        self.passive_gain = self.passive_gain - self.spring.on_change;
    }

    #[inline(always)]
    fn limited(&self, impulse: R) -> R {
        impulse.clamp(self.impulse_range[0], self.impulse_range[1])
    }

    /// A motor is held at its limit if it gave as much before, and is asked for more. One that was
    /// asked to reverse has overshot, and is solved as unsaturated first.
    #[inline(always)]
    fn choose_motor_mode(&mut self, demanded: R, gave: R) {
        let limited = self.limited(demanded);
        let held = (limited - demanded).abs().gt(R::zero())
            & !(gave * limited).lt((limited * limited).times(0.95));
        self.motor = Linear {
            impulse: R::select(held, limited, self.demand.impulse),
            gain: self.demand.gain.only(!held),
        };
    }

    #[inline(always)]
    fn review_motor(&mut self, stage: Stage, lanes: R::Mask, faults: &mut Faults<R>) {
        let (gave, demanded) = (self.motor.at(self.change), self.demand.at(self.change));
        self.motor_impulse = R::select(lanes, gave, self.motor_impulse);
        let within = self.limited(gave).abs();
        let overloaded = gave.abs().gt(within.times(OVERLOAD));
        let error = (gave - self.limited(demanded)).abs();
        let span = self.impulse_range[1] - self.impulse_range[0];
        faults.forbidden = faults.forbidden | overloaded;
        faults.inexact = faults.inexact | error.gt(span.times(0.5 * tuning().k[1]));

        if stage == Stage::Newton {
            self.share = R::zero() - R::one();
            return self.choose_motor_mode(demanded, gave);
        }
        let fresh = self.share.lt(R::zero());
        let secant = self.limited(demanded).abs() / demanded.abs().nonzero();
        let secant = R::select((gave * demanded).gt(R::zero()), secant, R::one());
        let ratio = within / gave.abs().nonzero();
        let weakened =
            if stage == Stage::Release { R::zero() } else { self.share * ratio * ratio.times(0.9) };
        self.share = R::select(fresh, secant, R::select(overloaded, weakened, self.share));
        self.motor = Linear {
            impulse: self.demand.impulse * self.share,
            gain: self.demand.gain * self.share,
        };
    }

    /// A stop is a contact in joint space; see [`super::ground::yield_speed`].
    #[inline(always)]
    fn prepare_stop(&mut self, position: R, speed: R, inverse_step: R) {
        let [low, high] = self.stop_range;
        let (rate, fastest) = (self.stop_recovery_rate, R::splat(STOP_RECOVERY));
        self.allowed = [
            super::ground::yield_speed(low - position, rate, inverse_step).min(fastest) - speed,
            -super::ground::yield_speed(position - high, rate, inverse_step).min(fastest) - speed,
        ];
        self.choose_stop_mode(R::zero());
    }

    /// Returns how far `change` is beyond the allowed ones.
    #[inline(always)]
    fn choose_stop_mode(&mut self, change: R) -> R {
        let nearest = change.clamp(self.allowed[0], self.allowed[1]);
        let beyond = (change - nearest).abs();
        let gain = self.stop_damping.only(beyond.gt(R::zero()));
        self.stop = Linear { impulse: gain * nearest, gain };
        beyond
    }

    #[inline(always)]
    fn review_stop(&mut self, change: R, step: R) -> R::Mask {
        let (was_on, gave) = (self.stop.gain.gt(R::zero()), self.stop.at(change));
        let beyond = self.choose_stop_mode(change);
        let missed = !was_on & (beyond * step).gt(R::splat(STOP_TOLERANCE));
        missed | was_on & (gave - self.stop.at(change)).abs().gt(self.stop_tolerance)
    }
}

impl<R: Real> Kernel<R> {
    #[inline(always)]
    pub(super) fn prepare_joints(&mut self) {
        let Shared { step, motors_on, .. } = self.shared;
        let inverse_step = R::one() / step.nonzero();
        for tree in &self.trees {
            for slot in &mut self.slots[tree.slots.clone()] {
                let [a, b, c] = &slot.dofs;
                let (mut first_position, mut first_speed) = (a.position, a.speed);
                slot.stop_direction = Vec3::new(R::one(), R::zero(), R::zero());
                if slot.wiring.any_ball {
                    let (turned, ball) =
                        (Vec3::new(a.position, b.position, c.position), slot.build.ball);
                    let angle = turned.length_squared().sqrt();
                    let axis = turned * (R::one() / angle.max(R::splat(1e-9)));
                    first_position = R::select(ball, angle, first_position);
                    first_speed = R::select(
                        ball,
                        axis.dot(Vec3::new(a.speed, b.speed, c.speed)),
                        first_speed,
                    );
                    slot.stop_direction = Vec3::select(ball, axis, slot.stop_direction);
                }
                for (j, dof) in slot.dofs[..slot.wiring.dofs].iter_mut().enumerate() {
                    let (position, speed) = (dof.position, dof.speed);
                    dof.passive_impulse = dof.spring.impulse(position - dof.spring_rest, speed);
                    dof.demand = Linear {
                        impulse: (dof.command * step + dof.servo.impulse(position, speed))
                            .only(motors_on),
                        gain: dof.servo.on_change.only(motors_on),
                    };
                    dof.choose_motor_mode(dof.demand.impulse, dof.motor_impulse);
                    let (position, speed) =
                        if j == 0 { (first_position, first_speed) } else { (position, speed) };
                    dof.prepare_stop(position, speed, inverse_step);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn review_joints(&mut self, stage: Stage, lanes: R::Mask, faults: &mut Faults<R>) {
        let mut stops = R::Mask::default();
        for tree in &self.trees {
            for slot in &mut self.slots[tree.slots.clone()] {
                let [a, b, c] = &slot.dofs;
                let first_change = slot.stop_direction.dot(Vec3::new(a.change, b.change, c.change));
                for (j, dof) in slot.dofs[..slot.wiring.dofs].iter_mut().enumerate() {
                    dof.review_motor(stage, lanes, faults);
                    stops = stops
                        | dof.review_stop(
                            if j == 0 { first_change } else { dof.change },
                            self.shared.step,
                        );
                }
            }
        }
        super::stat(5, (faults.forbidden & lanes).bits().count_ones());
        super::stat(6, (faults.inexact & lanes).bits().count_ones());
        super::stat(7, (stops & lanes).bits().count_ones());
        faults.inexact = faults.inexact | stops;
    }
}

impl<R: Real> Slot<R> {
    #[inline(always)]
    pub(super) fn commit_joint(&mut self, shared: &mut Shared<R>) {
        for dof in &mut self.dofs[..self.wiring.dofs] {
            let impulse = dof.motor_impulse;
            let work = impulse * (dof.speed + dof.change.times(0.5));
            shared.motor_work += work;
            shared.motor_effort += work.abs();
            let limit =
                R::select(impulse.lt(R::zero()), -dof.impulse_range[0], dof.impulse_range[1]);
            shared.max_effort = (impulse.abs() / limit.nonzero()).max(shared.max_effort);
            dof.speed += dof.change;
        }
    }
}
