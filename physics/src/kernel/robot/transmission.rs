//! A row's length, speed and Jacobian in the present pose. Each is as MuJoCo defines it.

use super::collider::PoseLanes;
use super::rows::RowLanes;
use crate::kernel::Kernel;
use crate::kernel::slot::Slot;
use crate::math::{Force, Motion, Quat, Real, Vec3, vectorized};
use crate::model::robot::{Jacobian, Row};

/// The numbers of a row that acts through sites.
#[derive(Clone, Default)]
pub(super) struct SiteLanes<R: Real> {
    poses: [PoseLanes<R>; 2],
    turns: [Quat<R>; 2],
    force: Vec3<R>,
    torque: Vec3<R>,
    /// An orientation's limit is on the size of its torque. This much of it is this row's.
    pub share_of_limit: R,
}

impl<R: Real> SiteLanes<R> {
    pub(super) fn set(&mut self, lane: usize, row: &Row) {
        for (side, pose) in row.sites.into_iter().enumerate() {
            self.poses[side].set(lane, pose);
            self.turns[side].set(lane, pose.orientation);
        }
        self.force.set(lane, row.wrench[0]);
        self.torque.set(lane, row.wrench[1]);
    }
}

impl<R: Real> Kernel<R> {
    /// Where a slot's tree is, from the first tree's position.
    #[inline(always)]
    pub(super) fn tree_position(&self, slot: &Slot<R>) -> Vec3<R> {
        let (tree, first) = (&self.trees[slot.topology.tree], &self.trees[0]);
        (tree.position - first.position) + (tree.position_residue - first.position_residue)
    }

    /// A slot's velocity in the ground's frame.
    #[inline(always)]
    pub(super) fn motion(&self, slot: &Slot<R>) -> Motion<R> {
        let own = slot.frame.velocity;
        Motion { linear: own.linear + self.trees[slot.topology.tree].velocity, ..own }
    }

    /// The acceleration of a slot's point, if no generalised speed changed.
    #[inline(always)]
    pub(super) fn bias_at(&self, slot: &Slot<R>, arm: Vec3<R>) -> Vec3<R> {
        let (bias, tree) = (&slot.bias, &self.trees[slot.topology.tree]);
        bias.acceleration.at(arm).plus_cross(bias.spin, bias.spin.cross(arm))
            - tree.mean_acceleration
    }
}

#[inline(always)]
fn turn_by<R: Real>(rotation: Vec3<R>) -> Quat<R> {
    let angle = rotation.length_squared().nonzero().sqrt();
    Quat::about(rotation * (R::one() / angle), angle)
}

impl<R: Real> RowLanes<R> {
    /// Sets the Jacobian and the speed, and returns the length. `slots` has each segment's.
    #[inline(always)]
    pub(super) fn find_jacobian(
        &mut self,
        row: &Row,
        (kernel, slots): (&Kernel<R>, &[usize]),
        controls: &[R],
    ) -> R {
        let layout = &row.layout;
        let dof =
            |index: usize| &kernel.slots[slots[layout.dofs[index].0]].dofs[layout.dofs[index].1];
        let mut length = self.rest_length;
        match layout.jacobian {
            Jacobian::Sum => {
                for (index, &weight) in self.weights.iter().enumerate() {
                    length = length.plus(weight, dof(index).position);
                }
            }
            Jacobian::Coupling { followers } => {
                let mut sums = [R::zero(); 2];
                for (index, &weight) in self.weights.iter().enumerate() {
                    let sum = &mut sums[usize::from(index >= followers)];
                    *sum = sum.plus(weight, dof(index).position);
                }
                // Horner's rule, for the value and the slope.
                let (mut value, mut slope) = (R::zero(), R::zero());
                for &coefficient in self.polynomial.iter().rev() {
                    (value, slope) = (coefficient.plus(value, sums[1]), value.plus(slope, sums[1]));
                }
                for index in followers..self.weights.len() {
                    self.efforts[index] = -(slope * self.weights[index]);
                }
                length = sums[0] - value;
            }
            Jacobian::BallAngle => {
                let turned = Vec3::new(dof(0).position, dof(1).position, dof(2).position);
                length = turned.length_squared().nonzero().sqrt();
                self.efforts.copy_from_slice(&(turned * (R::one() / length)).to_array());
            }
            Jacobian::BallInParent => {
                let turned = Vec3::new(dof(0).position, dof(1).position, dof(2).position);
                let axis = Vec3::new(self.weights[0], self.weights[1], self.weights[2]);
                length = turned.dot(axis);
                self.efforts.copy_from_slice(&turn_by(turned).rotate_back(axis).to_array());
            }
            _ => return vectorized!(self.find_wrenches(row, (kernel, slots), controls)),
        }
        self.speed = R::zero();
        for (index, &effort) in self.efforts.iter().enumerate() {
            self.speed = self.speed.plus(effort, dof(index).speed);
        }
        length
    }

    #[inline(always)]
    fn find_wrenches(
        &mut self,
        row: &Row,
        (kernel, slots): (&Kernel<R>, &[usize]),
        controls: &[R],
    ) -> R {
        let (layout, Some(sites)) = (&row.layout, &mut self.sites) else { return R::zero() };
        let slot = |side: usize| {
            &kernel.slots[slots[layout.segments[side.min(layout.segments.len() - 1)]]]
        };
        let (site, other) =
            (sites.poses[0].placed(&slot(0).frame), sites.poses[1].placed(&slot(1).frame));
        let offset = (kernel.tree_position(slot(0)) + slot(0).frame.anchor + site.position)
            - (kernel.tree_position(slot(1)) + slot(1).frame.anchor + other.position);
        let turn = (slot(1).frame.orientation * sites.turns[1]).conjugate()
            * (slot(0).frame.orientation * sites.turns[0]);

        // On the site; the reference feels the opposite, and `couple`.
        let (mut force, mut torque) = (Vec3::default(), Vec3::default());
        let (mut length, mut couple) = (R::zero(), Vec3::default());
        match layout.jacobian {
            Jacobian::Free { in_parent: true } => (force, torque) = (sites.force, sites.torque),
            Jacobian::Free { .. } => (force, torque) = (sites.force, site.axes.apply(sites.torque)),
            Jacobian::Site { has_reference } => {
                let axes = if has_reference { &other.axes } else { &site.axes };
                (force, torque) = (axes.apply(sites.force), axes.apply(sites.torque));
                if has_reference {
                    length = force.dot_onto(offset, turn.rotation_vector().dot(sites.torque));
                }
            }
            Jacobian::SliderCrank => {
                // length = a·v − √((a·v)² + rod² − v·v), for the slider's axis a and the offset v.
                let (axis, rod) = (other.axes.z, self.rest_length);
                let along = offset.dot(axis);
                let square = (along * along).plus(rod, rod) - offset.length_squared();
                let root = square.max(R::zero()).sqrt();
                let inverse = (R::one() / root.nonzero()).only(square.gt(R::zero()));
                let slope = R::one().minus(along, inverse) * self.gear;
                force = (axis * slope).plus(offset, inverse * self.gear);
                (length, couple) = ((along - root) * self.gear, axis.cross(offset) * slope);
            }
            Jacobian::Orientation { axis, first_input, is_quaternion } => {
                let inputs = &controls[first_input..];
                let mut target = turn_by(Vec3::new(inputs[0], inputs[1], inputs[2]));
                if is_quaternion {
                    let (w, v) = (inputs[0], Vec3::new(inputs[1], inputs[2], inputs[3]));
                    let size = v.dot_onto(v, w * w);
                    let scale = R::one() / size.nonzero().sqrt();
                    let unit = Quat { w: w * scale, v: v * scale };
                    target = Quat::select(size.gt(R::splat(1e-20)), unit, Quat::default());
                }
                let error = (turn.conjugate() * target).rotation_vector();
                let spin = slot(0).frame.velocity.angular - slot(1).frame.velocity.angular;
                let [_, spring, damper] = self.drive_bias;
                let demand = (site.axes.transpose().apply(spin) * damper).minus(error, spring);
                let size = demand.length_squared().nonzero().sqrt();
                let share = demand.to_array()[axis].abs() / size;
                sites.share_of_limit = R::select(size.gt(self.range[1]), share, R::one());
                (length, torque) =
                    (-error.to_array()[axis], [site.axes.x, site.axes.y, site.axes.z][axis]);
            }
            _ => {}
        }

        self.wrenches[0] = Force { torque, force }.seen_from(site.position);
        if let Some(wrench) = self.wrenches.get_mut(1) {
            *wrench = Force { torque: couple - torque, force: -force }.seen_from(other.position);
        }
        if let Some(wrench) = self.wrenches.get_mut(2) {
            // The joints that carry both sites feel nothing.
            *wrench = Force { torque: -couple.plus_cross(offset, force), force: Vec3::default() };
        }
        self.speed = R::zero();
        for (side, wrench) in self.wrenches.iter().enumerate() {
            self.speed += kernel.motion(slot(side)).power(wrench);
        }
        length
    }
}
