//! The forces inside a joint: springs and dampers, motors with a torque limit, and joint limits
//! (stops).

use super::Shared;
use super::contact::contact_target;
use super::modes::{ModeCheck, Stage, Violations};
use super::slot::Slot;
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
/// In 1/s; see [`DofLanes::regularize_gimbal_lock`].
const GIMBAL_RATE: f64 = 10.0;
/// No step ends with a motor over its limit by more than this share.
const OVERLOAD: f64 = 0.03;
/// A secant pass is good enough if each motor gives all but this share of what it should.
const SHORTFALL: f64 = 0.2;

/// A force within one mode: `impulse` − `gain` × the change of speed.
#[derive(Clone, Copy, Default)]
pub(super) struct Linear<R> {
    pub impulse: R,
    pub gain: R,
}

impl<R: Real> Linear<R> {
    #[inline(always)]
    fn update(&mut self, lanes: R::Mask, new: Self) {
        self.impulse.update(lanes, new.impulse);
        self.gain.update(lanes, new.gain);
    }

    #[inline(always)]
    fn at(&self, change: R) -> R {
        self.impulse.minus(self.gain, change)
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
    /// So the force is taken `late` × h after the velocity update: not at all if soft, half a step
    /// if stiff.
    fn set(&mut self, lane: usize, stiffness: f64, damping: f64, inertia: f64, h: f64) {
        let load = h * (damping + h * stiffness);
        let late = if load > 0.0 { 0.5 * load / (load + 6.0 * inertia) } else { 0.0 };
        self.on_position.set(lane, h * stiffness);
        self.on_speed.set(lane, h * (damping + late * h * stiffness));
        self.on_change
            .set(lane, h * ((0.5 + late) * damping + (0.25 + 0.5 * late) * h * stiffness));
    }

    #[inline(always)]
    fn impulse(&self, position: R, speed: R) -> R {
        -(self.on_position * position).plus(self.on_speed, speed)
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
    stop_gain: R,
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
        let inertia = dof.map_or(0.0, |dof| dof.effective_inertia);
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

    /// At gimbal lock, three massless hinges would need unbounded speeds. Like a real gimbal's
    /// rings, a little inertia keeps them finite; it vanishes with the square of the step.
    pub(super) fn regularize_gimbal_lock(&mut self, lane: usize, dof: &Dof, h: f64) {
        let ring = dof.effective_inertia * (GIMBAL_RATE * h) * (GIMBAL_RATE * h);
        for gain in [&mut self.spring.on_change, &mut self.passive_gain] {
            gain.set(lane, gain.get(lane) + ring);
        }
    }

    pub(super) fn set_motor(&mut self, lane: usize, motor: &Motor, dof: &Dof, h: f64) {
        self.servo.set(lane, motor.stiffness, motor.damping, dof.effective_inertia, h);
        for (limit, torque) in self.impulse_range.iter_mut().zip(motor.torque_range) {
            limit.set(lane, (torque * h).clamp(-UNLIMITED, UNLIMITED));
        }
    }

    /// Switches off every force but the armature and a given impulse.
    pub(super) fn apply_only(&mut self, impulse: R) {
        self.passive_impulse = impulse;
        self.passive_gain -= self.spring.on_change;
    }

    #[inline(always)]
    fn limited(&self, impulse: R) -> R {
        impulse.clamp(self.impulse_range[0], self.impulse_range[1])
    }

    /// A motor is held at its limit if it gave as much before, and is asked for more. One that was
    /// asked to reverse has overshot, and is solved as unsaturated first.
    #[inline(always)]
    fn motor_mode(&self, demanded: R, gave: R) -> Linear<R> {
        let limited = self.limited(demanded);
        let held = (limited - demanded).abs().gt(R::zero())
            & !(gave * limited).lt((limited * limited).times(0.95));
        Linear {
            impulse: R::select(held, limited, self.demand.impulse),
            gain: self.demand.gain.only(!held),
        }
    }

    #[inline(always)]
    fn check_motor(&mut self, check: ModeCheck<R>, violations: &mut Violations<R>) {
        let ModeCheck { stage, lanes, choose } = check;
        let (gave, demanded) = (self.motor.at(self.change), self.demand.at(self.change));
        self.motor_impulse.update(lanes, gave);
        let limited = self.limited(demanded);
        if stage == Stage::Newton {
            let wrong = (gave - limited).abs().gt(limited.abs().times(OVERLOAD));
            violations.forbidden = violations.forbidden | wrong;
            if choose {
                self.motor.update(lanes, self.motor_mode(demanded, gave));
            }
            return;
        }

        let within = self.limited(gave).abs();
        let overloaded = gave.abs().gt(within.times(1.0 + OVERLOAD));
        violations.forbidden = violations.forbidden | overloaded;
        violations.inexact =
            violations.inexact | (gave - limited).abs().gt(limited.abs().times(SHORTFALL));
        self.share = if stage == Stage::Secant {
            R::select(
                (gave * demanded).gt(R::zero()),
                limited.abs() / demanded.abs().nonzero(),
                R::one(),
            )
        } else {
            let ratio =
                if stage == Stage::Release { R::zero() } else { within / gave.abs().nonzero() };
            R::select(overloaded, self.share * ratio * ratio.times(0.9), self.share)
        };
        self.motor = Linear {
            impulse: self.demand.impulse * self.share,
            gain: self.demand.gain * self.share,
        };
    }

    /// A stop is a contact in joint space; see [`contact_target`].
    #[inline(always)]
    fn prepare_stop(&mut self, position: R, speed: R, inverse_step: R) {
        let [low, high] = self.stop_range;
        let (below, low_factor) =
            contact_target(low - position, self.stop_recovery_rate, inverse_step, STOP_RECOVERY);
        let (above, high_factor) =
            contact_target(position - high, self.stop_recovery_rate, inverse_step, STOP_RECOVERY);
        self.allowed = [below - speed, -above - speed];
        self.stop_gain = self.stop_damping * low_factor.max(high_factor);
        self.stop = self.stop_mode(R::zero()).0;
    }

    /// The stop's mode at `change`, and how far that is beyond the allowed ones.
    #[inline(always)]
    fn stop_mode(&self, change: R) -> (Linear<R>, R) {
        let nearest = change.clamp(self.allowed[0], self.allowed[1]);
        let beyond = (change - nearest).abs();
        let gain = self.stop_gain.only(beyond.gt(R::zero()));
        (Linear { impulse: gain * nearest, gain }, beyond)
    }

    #[inline(always)]
    fn check_stop(&mut self, change: R, step: R, check: ModeCheck<R>) -> R::Mask {
        let (was_on, gave) = (self.stop.gain.gt(R::zero()), self.stop.at(change));
        let (mode, beyond) = self.stop_mode(change);
        if check.choose {
            self.stop.update(check.lanes, mode);
        }
        let missed = !was_on & (beyond * step).gt(R::splat(STOP_TOLERANCE));
        missed | was_on & (gave - mode.at(change)).abs().gt(self.stop_tolerance)
    }
}

impl<R: Real> Slot<R> {
    #[inline(always)]
    pub(super) fn prepare_joint(&mut self, shared: &Shared<R>, commands: &[R; 3]) {
        let Shared { step, inverse_step, motors_on, .. } = *shared;
        for (dof, &command) in self.dofs.iter_mut().zip(commands).take(self.topology.dofs) {
            dof.passive_impulse = dof.spring.impulse(dof.position - dof.spring_rest, dof.speed);
            dof.demand = Linear {
                impulse: dof
                    .servo
                    .impulse(dof.position, dof.speed)
                    .plus(command, step)
                    .only(motors_on),
                gain: dof.servo.on_change.only(motors_on),
            };
            dof.motor = dof.motor_mode(dof.demand.impulse, dof.motor_impulse);
            dof.stop = Linear::default();
        }

        let [a, b, c] = &self.dofs;
        let mut first = (a.position, a.speed);
        self.stop_direction = Vec3::new(R::one(), R::zero(), R::zero());
        (self.stop_curvature, self.stop_lateral_gain) = (R::zero(), R::zero());
        if self.topology.any_ball {
            let (turned, ball) =
                (Vec3::new(a.position, b.position, c.position), self.constants.ball);
            let angle = turned.length_squared().sqrt();
            let inverse_angle = R::one() / angle.max(R::splat(1e-9));
            let axis = turned * inverse_angle;
            self.stop_curvature = (step.times(0.5) * inverse_angle.min(R::splat(100.0))).only(ball);
            let speed = axis.dot(Vec3::new(a.speed, b.speed, c.speed));
            first = (R::select(ball, angle, first.0), R::select(ball, speed, first.1));
            self.stop_direction.update(ball, axis);
        }
        for (j, dof) in self.dofs[..self.topology.stops].iter_mut().enumerate() {
            let (position, speed) = if j == 0 { first } else { (dof.position, dof.speed) };
            dof.prepare_stop(position, speed, inverse_step);
        }
        self.any_stop_on = self.is_any_stop_on();
    }

    #[inline(always)]
    pub(super) fn check_joint(
        &mut self,
        shared: &Shared<R>,
        check: ModeCheck<R>,
        violations: &mut Violations<R>,
    ) {
        for dof in &mut self.dofs[..self.topology.dofs] {
            dof.check_motor(check, violations);
        }
        let [a, b, c] = &self.dofs;
        let first = self.stop_direction.dot(Vec3::new(a.change, b.change, c.change));
        if check.choose {
            let lateral_gain = (-a.stop.at(first)).max(R::zero()) * self.stop_curvature;
            self.stop_lateral_gain.update(check.lanes, lateral_gain);
        }
        for (j, dof) in self.dofs[..self.topology.stops].iter_mut().enumerate() {
            violations.inexact = violations.inexact
                | dof.check_stop(if j == 0 { first } else { dof.change }, shared.step, check);
        }
        if check.choose {
            self.any_stop_on = self.is_any_stop_on();
        }
    }

    #[inline(always)]
    fn is_any_stop_on(&self) -> bool {
        let [a, b, c] = &self.dofs;
        let sum = (a.stop.gain + self.stop_lateral_gain) + (b.stop.gain + c.stop.gain);
        sum.gt(R::zero()).any()
    }

    #[inline(always)]
    pub(super) fn commit_joint(&mut self, shared: &mut Shared<R>) {
        for dof in &mut self.dofs[..self.topology.dofs] {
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
