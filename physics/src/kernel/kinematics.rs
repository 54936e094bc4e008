//! Positions, velocities and velocity-product accelerations, from the roots outward.

use super::Kernel;
use super::slot::{Slot, Sums, TreeLanes, from_parent};
use crate::math::{Force, Mask, Motion, Quat, Real, Sym3, Vec3};

/// The speed, in m/s, at which half a step of bias is faded to a half.
const BIAS_FADE_SPEED: f64 = 0.5;

/// Newton steps for a rigid body's energy. Only a slender, fast one needs more than two.
const RIGID_ITERATIONS: usize = 5;

impl<R: Real> Kernel<R> {
    /// Moves every coordinate along its speed for `time`.
    #[inline(always)]
    pub(super) fn integrate_positions(&mut self, time: R) {
        for tree in &mut self.trees {
            tree.integrate_position(time);
            for slot in &mut self.slots[tree.slots.clone()] {
                slot.integrate_position(time);
            }
        }
    }

    /// Finds each segment's frame and velocity, as if the root's anchor stood still at the origin.
    #[inline(always)]
    pub(super) fn forward_kinematics(&mut self) {
        for tree in &mut self.trees {
            // A long chain of dependent operations runs best in a short loop of its own.
            for Slot { topology, constants, rotation, dofs, .. } in
                &mut self.slots[tree.slots.clone()]
            {
                if topology.any_ball {
                    let turned = rotation.rotation_vector();
                    for dof in dofs {
                        dof.position =
                            R::select(constants.ball, dof.axis.dot(turned), dof.position);
                    }
                }
            }
            let mut sums = Sums::default();
            let (mut mass_moment, mut locked_inertia) = (Vec3::default(), Sym3::default());
            for index in tree.slots.clone() {
                let (earlier, rest) = self.slots.split_at_mut(index);
                let slot = &mut rest[0];
                if slot.topology.parents.is_empty() {
                    slot.frame.orientation = tree.orientation;
                    slot.frame.axes = tree.orientation.matrix();
                    slot.frame.anchor = Vec3::default();
                    slot.frame.velocity = Motion { angular: tree.spin, linear: Vec3::default() };
                } else {
                    slot.follow_parent(earlier);
                }
                let (frame, mass) = (&mut slot.frame, slot.constants.mass);
                frame.arm = frame.axes.apply(slot.constants.centre);
                frame.inertia = frame.axes.rotate_diagonal(slot.constants.moments);
                let centre = frame.anchor + frame.arm;
                mass_moment = mass_moment.plus(centre, mass);
                locked_inertia += frame.inertia.plus_point(mass, centre);
                slot.add_motion_to(&mut sums);
            }
            (tree.sums, tree.mass_moment, tree.locked_inertia) =
                (sums, mass_moment, locked_inertia);
        }
    }
}

/// A half, of a change of spin that is plausible. A first pass in the wrong modes can be wild, so a
/// change counts for less as it nears a third of a radian a step.
#[inline(always)]
fn limited_half<R: Real>(change_squared: R, step: R) -> R {
    R::splat(0.5) / R::one().plus(change_squared, (step * step).times(9.0))
}

impl<R: Real> Slot<R> {
    #[inline(always)]
    fn integrate_position(&mut self, time: R) {
        for dof in &mut self.dofs[..self.topology.dofs] {
            dof.position = dof.position.plus(dof.speed, time);
        }
        if self.topology.any_ball {
            let [a, b, c] = &self.dofs;
            let spin = (a.axis * a.speed).plus(b.axis, b.speed).plus(c.axis, c.speed);
            let turn = Quat::small_turn((spin * time).only(self.constants.ball));
            self.rotation = (self.rotation * turn).normalized();
        }
    }

    #[inline(always)]
    fn follow_parent(&mut self, earlier: &[Self]) {
        let Self { topology, constants, frame, dofs, .. } = self;

        // The joint's turn, and each axis as the later hinges have left it in the segment's frame.
        let mut turn = self.rotation;
        let mut axes = [dofs[0].axis, dofs[1].axis, dofs[2].axis];
        for j in (0..topology.hinges).rev() {
            let hinge = Quat::about(axes[j], dofs[j].position.only(constants.hinged));
            if j + 1 < topology.hinges {
                axes[j] = Vec3::select(constants.hinged, turn.rotate_back(axes[j]), axes[j]);
            }
            turn = hinge * turn;
        }

        let parent = from_parent!(earlier, topology, Quat, frame.orientation);
        frame.orientation = parent * (constants.rest * turn);
        frame.axes = frame.orientation.matrix();
        frame.offset = parent.rotate(constants.anchor_in_parent);
        for (turn, axis) in frame.turns.iter_mut().zip(axes).take(topology.dofs) {
            *turn = frame.axes.apply(axis);
        }
        if topology.any_slide {
            frame.slide = frame.turns[0].only(constants.slides);
            frame.turns[0] = frame.turns[0].only(!constants.slides);
            frame.offset += frame.slide * dofs[0].position;
        }
        frame.anchor = from_parent!(earlier, topology, Vec3, frame.anchor) + frame.offset;

        let mut velocity =
            from_parent!(earlier, topology, Motion, frame.velocity).shifted(frame.offset);
        for (turn, dof) in frame.turns.iter().zip(&dofs[..topology.dofs]) {
            velocity.angular = velocity.angular.plus(*turn, dof.speed);
        }
        if topology.any_slide {
            velocity.linear += frame.slide * dofs[0].speed;
        }
        frame.velocity = velocity;
    }

    /// A point does not drift straight along its velocity; without half a step of bias, a planted
    /// foot would creep. But the bias is that of the speeds before the velocity update, and a
    /// contact that worked against a large one would pump energy in, so a large one is faded out.
    #[inline(always)]
    pub(super) fn find_mean_velocity(&mut self, tree: &TreeLanes<R>, step: R) {
        let Self { bias, frame, constants, .. } = self;
        let (half_step, spin_squared) = (step.times(0.5), bias.spin.length_squared());
        let centre = bias.centre_acceleration - tree.mean_acceleration;
        let size =
            centre.dot_onto(centre, spin_squared * spin_squared * constants.core.length_squared());
        let scale = half_step.times(1.0 / BIAS_FADE_SPEED);
        bias.bias_time = half_step / R::one().plus(size, scale * scale);
        bias.mean_velocity = frame.velocity.plus(bias.acceleration, bias.bias_time);
        bias.mean_velocity.linear += tree.velocity.minus(tree.mean_acceleration, bias.bias_time);
    }

    /// Adds the segment's momentum and energy, and returns the velocity of its centre.
    #[inline(always)]
    pub(super) fn add_motion_to(&self, sums: &mut Sums<R>) -> Vec3<R> {
        let frame = &self.frame;
        let (spin, velocity) = (frame.velocity.angular, frame.velocity.at(frame.arm));
        let momentum =
            Force { torque: frame.inertia.apply(spin), force: velocity * self.constants.mass };
        sums.momentum += momentum.seen_from(frame.anchor + frame.arm);
        sums.double_energy += Motion { angular: spin, linear: velocity }.power(&momentum);
        for dof in &self.dofs[..self.topology.dofs] {
            sums.double_energy = sums.double_energy.plus(dof.armature * dof.speed, dof.speed);
        }
        velocity
    }

    /// Finds the Coriolis, centripetal and gyroscopic terms, and adds mass × the centre's to `sum`.
    /// From the speeds before the velocity update they would add energy; from those half-way
    /// through the last pass they are of second order.
    #[inline(always)]
    pub(super) fn find_bias(
        &mut self,
        earlier: &[Self],
        step: R,
        half_way: bool,
        sum: &mut Vec3<R>,
    ) {
        let Self { topology, frame, bias, dofs, .. } = self;
        let mut spin = frame.velocity.angular;
        let mut speeds = [dofs[0].speed, dofs[1].speed, dofs[2].speed];
        if half_way {
            let change = self.solve.change.angular;
            spin = spin.plus(change, limited_half(change.length_squared(), step));
            if topology.hinges > 1 || topology.any_slide {
                for (speed, dof) in speeds.iter_mut().zip(dofs.iter()) {
                    *speed = speed.plus(dof.change, limited_half(dof.change * dof.change, step));
                }
            }
        }

        let mut acceleration = Motion::default();
        if !topology.parents.is_empty() {
            let parent_spin = from_parent!(earlier, topology, Vec3, bias.spin);
            acceleration =
                from_parent!(earlier, topology, Motion, bias.acceleration).shifted(frame.offset);
            acceleration.linear =
                acceleration.linear.plus_cross(parent_spin, parent_spin.cross(frame.offset));
            acceleration.angular = acceleration.angular.plus_cross(parent_spin, spin);
            // Each hinge also carries the axes of those after it.
            let mut carrier = frame.turns[0] * speeds[0];
            for (turn, speed) in frame.turns.iter().zip(speeds).take(topology.hinges).skip(1) {
                let carries = self.constants.hinged & !self.constants.gimbal;
                acceleration.angular += carrier.cross(*turn * speed).only(carries);
                carrier += *turn * speed;
            }
            if topology.any_slide {
                acceleration.linear += parent_spin.cross(frame.slide * speeds[0].times(2.0));
            }
        }
        bias.spin = spin;
        bias.acceleration = acceleration;
        bias.centre_acceleration =
            acceleration.at(frame.arm).plus_cross(spin, spin.cross(frame.arm));
        let torque =
            frame.inertia.apply(acceleration.angular).plus_cross(spin, frame.inertia.apply(spin));
        bias.angular_impulse = torque * step;
        *sum = sum.plus(bias.centre_acceleration, self.constants.mass);
    }
}

impl<R: Real> TreeLanes<R> {
    #[inline(always)]
    fn integrate_position(&mut self, time: R) {
        // Kahan's sum, so that a step is not rounded away far from the origin.
        let travel = self.momentum * (self.inverse_mass * time) + self.position_residue;
        let position = self.position + travel;
        self.position_residue = travel - (position - self.position);
        self.position = position;

        let before = self.orientation;
        let turned = (Quat::small_turn(self.spin * time) * before).normalized();
        self.orientation = Quat::select(self.floating, turned, before);
        if self.rigid.any() {
            for _ in 0..RIGID_ITERATIONS {
                self.keep_rigid_energy(before, time);
            }
        }
    }

    /// A rigid body's energy depends only on how its angular momentum lies in it. A Newton step
    /// turns it back to the energy that it had `before` the position update, or a hair under.
    #[inline(always)]
    fn keep_rigid_energy(&mut self, before: Quat<R>, time: R) {
        let old = before.rotate_back(self.angular_momentum);
        let new = self.orientation.rotate_back(self.angular_momentum);
        let spin = self.rigid_inverse_inertia.apply(new);
        let energy = new.dot(spin).nonzero();
        let turn_squared = spin.length_squared() * time * time;
        let shortfall = old.dot(self.rigid_inverse_inertia.apply(old)) / energy
            - R::one()
            - turn_squared.times(2e-5);
        let slope = spin.cross(new) * (R::splat(2.0) / energy);
        let steepness = slope.length_squared().sqrt().max(R::splat(1e-4));
        // The position update's own error is under (ω t)², so more than that would be chasing
        // rounding.
        let most = turn_squared.min(R::splat(0.5));
        let angle = (shortfall / steepness).clamp(-most, most);
        let turned = self.orientation * Quat::small_turn(slope * (angle / steepness));
        self.orientation = Quat::select(self.rigid, turned.normalized(), self.orientation);
    }
}
