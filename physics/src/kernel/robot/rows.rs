//! The law of each row in this step: impulse = clamp(`base` − `gain` × its change of speed).

use super::RobotLanes;
use super::softness::SoftnessLanes;
use super::transmission::SiteLanes;
use crate::kernel::{Kernel, Shared};
use crate::math::{Force, Mask, Real};
use crate::model::robot::{Jacobian, Row, RowLaw};

/// Stands for no limit. It is finite, so that it can be multiplied by zero.
const UNLIMITED: f64 = 1e18;

/// The numbers of a [`Row`]. Those that the solve reads come first.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct RowLanes<R: Real> {
    /// The lanes in which it acts in this step.
    pub active: u32,
    pub base: R,
    pub gain: R,
    pub bounds: [R; 2],
    /// Of the last pass, or the last step.
    pub impulse: R,
    /// Its Jacobian in this step: a weight on each degree of freedom, and a wrench on each segment.
    pub efforts: Vec<R>,
    pub wrenches: Vec<Force<R>>,
    pub speed: R,

    pub weights: Vec<R>,
    pub rest_length: R,
    pub range: [R; 2],
    margin: R,
    weight: R,
    softness: SoftnessLanes<R>,
    pub drive_gain: [R; 3],
    pub drive_bias: [R; 3],
    armature: R,
    pub gear: R,
    /// Times the step.
    pub shared_range: [R; 2],
    pub polynomial: [R; 5],
    pub sites: Option<Box<SiteLanes<R>>>,
}

impl<R: Real> RowLanes<R> {
    pub(super) fn new(row: &Row) -> Self {
        let (dofs, segments) = (row.layout.dofs.len(), row.layout.segments.len());
        Self {
            efforts: vec![R::zero(); dofs],
            weights: vec![R::zero(); dofs],
            wrenches: vec![Force::default(); segments],
            sites: (segments > 0).then(Box::default),
            ..Self::default()
        }
    }

    pub(super) fn set(&mut self, lane: usize, row: &Row, step: f64) {
        let set = |lanes: &mut [R], numbers: &[f64]| {
            for (lanes, number) in lanes.iter_mut().zip(numbers) {
                lanes.set(lane, number.clamp(-UNLIMITED, UNLIMITED));
            }
        };
        set(&mut self.weights, &row.weights);
        set(&mut self.efforts, &row.weights);
        set(&mut self.range, &row.range);
        set(&mut self.drive_gain, &row.gain);
        set(&mut self.drive_bias, &row.bias);
        set(&mut self.shared_range, &row.shared_range.map(|limit| limit * step));
        set(&mut self.polynomial, &row.polynomial);
        self.rest_length.set(lane, row.rest_length);
        self.margin.set(lane, row.margin);
        self.weight
            .set(lane, if row.inverse_weight > 0.0 { 1.0 / row.inverse_weight } else { 0.0 });
        self.softness.set(lane, &row.softness, step);
        self.armature.set(lane, row.armature);
        self.gear.set(lane, row.gear);
        self.sites.iter_mut().for_each(|sites| sites.set(lane, row));
    }

    /// A soft constraint that is out by `error`.
    #[inline(always)]
    fn constrain(&mut self, error: R) {
        let (hardness, stiffness) = self.softness.at(error, self.active);
        self.gain = hardness * self.weight;
        self.base = -(self.gain * (stiffness * error).plus(self.softness.damping, self.speed));
    }

    /// A `force` now, which falls by `stiffness` with the length and by `damping` with the speed.
    /// As in a joint, it goes from the trapezoid rule to backward Euler as it stiffens.
    #[inline(always)]
    fn drive(&mut self, force: R, stiffness: R, damping: R, step: R) {
        let (stiffness, damping) = (stiffness.max(R::zero()) * step, damping.max(R::zero()));
        let load = step * (damping + stiffness);
        let late = load.times(0.5) / load.plus(self.weight, R::splat(6.0)).nonzero();
        self.base = step * force.minus(late * stiffness, self.speed);
        self.gain = step * (R::splat(0.5) + late) * damping.plus(stiffness, R::splat(0.5));
    }

    #[inline(always)]
    fn prepare_law(&mut self, row: &Row, length: R, controls: &[R], shared: &Shared<R>) {
        let (step, [low, high], unlimited) = (shared.step, self.range, R::splat(UNLIMITED));
        self.bounds = [-unlimited, unlimited];
        match row.layout.law {
            RowLaw::Friction => {
                self.constrain(R::zero());
                self.bounds = [low * step, high * step];
            }
            RowLaw::Equality => self.constrain(length),
            RowLaw::Stop => {
                let is_low = (length - low).lt(high - length);
                let distance = R::select(is_low, length - low, high - length) - self.margin;
                self.active &= distance.lt(R::zero()).bits();
                if self.active != 0 {
                    self.constrain(R::select(is_low, distance, -distance));
                    self.bounds = [(-unlimited).only(!is_low), unlimited.only(is_low)];
                }
            }
            RowLaw::Spring => {
                let [_, spring, damper] = self.drive_bias;
                let is_slack = length.gt(low) & length.lt(high);
                let force = (spring * (length - length.clamp(low, high))).plus(damper, self.speed);
                self.drive(force, (-spring).only(!is_slack), -damper, step);
                self.gain += self.armature;
            }
            RowLaw::Motor { input } => {
                self.active &= shared.motors_on.bits();
                // An orientation's controls are in its length, and its bounds are set with that.
                let is_plain = !matches!(row.layout.jacobian, Jacobian::Orientation { .. });
                let control = if is_plain { controls[input] } else { R::zero() };
                let ([a, b, c], [offset, spring, damper]) = (self.drive_gain, self.drive_bias);
                let (spring, damper) = (spring.plus(b, control), damper.plus(c, control));
                let force = offset.plus(a, control).plus(spring, length).plus(damper, self.speed);
                self.drive(force, -spring, -damper, step);
                let share = match &self.sites {
                    Some(sites) if !is_plain => sites.share_of_limit,
                    _ => R::one(),
                };
                self.bounds =
                    [(if is_plain { low } else { -high }) * step * share, high * step * share];
            }
        }
    }
}

impl<R: Real> RobotLanes<R> {
    #[inline(always)]
    pub(super) fn prepare_rows(&mut self, kernel: &Kernel<R>) {
        let running = self.lanes & kernel.shared.running.bits();
        for (own, row) in self.rows.iter_mut().zip(&self.layout.rows) {
            own.active = running;
            let length = own.find_jacobian(row, (kernel, &self.slots), &self.controls);
            own.prepare_law(row, length, &self.controls, &kernel.shared);
            // From its own demand, a motor under a shared limit cannot be held back by a stale
            // impulse of its partner's.
            let start = if row.layout.partners.is_some() { own.base } else { own.impulse };
            own.impulse =
                start.clamp(own.bounds[0], own.bounds[1]).only(R::Mask::from_bits(own.active));
        }
    }

    #[inline(always)]
    pub(super) fn commit_rows(&self, kernel: &mut Kernel<R>) {
        for (own, row) in self.rows.iter().zip(&self.layout.rows) {
            if !matches!(row.layout.law, RowLaw::Motor { .. }) {
                continue;
            }
            let (lanes, mut change) = (R::Mask::from_bits(own.active), R::zero());
            for (&(segment, dof), &effort) in row.layout.dofs.iter().zip(&own.efforts) {
                change = change.plus(effort, kernel.slots[self.slots[segment]].dofs[dof].change);
            }
            for (&segment, wrench) in row.layout.segments.iter().zip(&own.wrenches) {
                change += kernel.slots[self.slots[segment]].solve.change.power(wrench);
                // With a common ancestor, the wrenches cancel.
                if own.wrenches.len() < 3 {
                    kernel.receive(self.slots[segment], *wrench * own.impulse, lanes);
                }
            }
            let work = (own.impulse * own.speed.plus(change, R::splat(0.5))).only(lanes);
            let limit = R::select(own.impulse.lt(R::zero()), own.range[0], own.range[1]).abs();
            let mut effort = own.impulse.abs() / (limit * kernel.shared.step).nonzero();
            if let Some(partners) = &row.layout.partners {
                let mut total = own.impulse * own.gear;
                for partner in partners.iter().map(|&partner| &self.rows[partner]) {
                    total = total.plus(partner.impulse, partner.gear);
                }
                let limit =
                    R::select(total.lt(R::zero()), own.shared_range[0], own.shared_range[1]);
                effort = effort.max(total.abs() / limit.abs().nonzero());
            }
            let shared = &mut kernel.shared;
            shared.motor_work += work;
            shared.motor_effort += work.abs();
            shared.max_effort = effort.only(lanes).max(shared.max_effort);
        }
    }
}
