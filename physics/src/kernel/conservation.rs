//! Momentum and energy, kept by construction.
//!
//! A floating tree's centre of mass, momentum and angular momentum are state, and only forces from
//! outside it change them. The links' speeds are then made to agree with them.

use super::Kernel;
use super::slot::{Sums, TreeLanes};
use crate::math::{Force, Ldl, Mask, Real, Sym3, Vec3, end_phase};

/// Energy that the method lost may be restored, up to this share of the kinetic energy. Without
/// it, errors that swing both ways would only ever be cut.
const RECOVERABLE_ENERGY: f64 = 0.05;
/// A body has diverged when a part moves this fast about the centre of mass, in m/s, or spins
/// this fast, in rad/s.
const DIVERGED_SPEED: f64 = 200.0;
const DIVERGED_SPIN: f64 = 1e4;

/// v → `scale` (v − the centre of mass's) + `spin` × position
struct Correction<R> {
    scale: R,
    spin: Vec3<R>,
}

impl<R: Real> Kernel<R> {
    /// Moves the origin to the centre of mass, and corrects the speeds.
    ///
    /// Speeds belong to the instant that lies `share` of the way from the last velocity update to
    /// this one, so their momentum and energy are interpolated between the two poses.
    #[inline(always)]
    pub(super) fn project_momentum(&mut self, share: R, find_bias: bool) {
        // A state that has had no velocity update is exactly as it was given.
        let has_stepped = self.shared.lag.gt(R::zero());
        for tree in &mut self.trees {
            let centre = tree.mass_moment * tree.inverse_mass;
            let centre_velocity = tree.sums.momentum.force * tree.inverse_mass;
            let Correction { scale, spin } = tree.correction(centre, share, has_stepped);
            tree.spin = tree.spin * scale + spin;
            tree.velocity = tree.momentum * tree.inverse_mass;
            let mut mean = Vec3::default();
            for index in tree.slots.clone() {
                let (earlier, rest) = self.slots.split_at_mut(index);
                let slot = &mut rest[0];
                let frame = &mut slot.frame;
                frame.anchor -= centre;
                frame.velocity.angular = spin.plus(frame.velocity.angular, scale);
                frame.velocity.linear = ((frame.velocity.linear - centre_velocity) * scale)
                    .plus_cross(spin, frame.anchor);
                for dof in &mut slot.dofs[..slot.topology.dofs] {
                    dof.speed = dof.speed * scale;
                }
                if find_bias {
                    end_phase();
                    slot.find_bias(earlier, self.shared.step, false, &mut mean);
                }
            }
            tree.mean_acceleration = mean * tree.inverse_mass;
        }
    }

    /// Applies the velocity update, and adds its impulses and work to the totals.
    #[inline(always)]
    pub(super) fn commit(&mut self) {
        let shared = &mut self.shared;
        let mut finite = shared.running;
        for tree in &mut self.trees {
            let mut sums = Sums::default();
            let mut received = Force::default();
            let mut bias_work = R::zero();
            for slot in &mut self.slots[tree.slots.clone()] {
                if self.any_back_emf {
                    slot.commit_back_emf(shared);
                }
                slot.commit_joint(shared);
                let mut outside = slot.commit_plane_contacts(shared);
                if self.any_water {
                    outside += slot.drag.delivered(&slot.solve.change);
                }
                if self.any_rough {
                    outside += slot.patches.impulse;
                }
                received += outside.seen_from(slot.frame.anchor);

                let half_way = slot.frame.velocity.plus(slot.solve.change, R::splat(0.5));
                let acceleration = slot.bias.centre_acceleration - tree.mean_acceleration;
                bias_work += half_way.angular.dot(slot.bias.angular_impulse)
                    + half_way.at(slot.frame.arm).dot(acceleration)
                        * slot.constants.mass
                        * shared.step;

                slot.frame.velocity += slot.solve.change;
                let velocity = slot.add_motion_to(&mut sums);
                let speed_squared = (velocity + tree.velocity).length_squared();
                let massive = slot.constants.mass.gt(R::zero());
                shared.max_speed_squared =
                    speed_squared.only(massive).max(shared.max_speed_squared);
                let spin_squared = slot.frame.velocity.angular.length_squared();
                finite = finite
                    & velocity
                        .length_squared()
                        .only(massive)
                        .lt(R::splat(DIVERGED_SPEED * DIVERGED_SPEED))
                    & spin_squared.lt(R::splat(DIVERGED_SPIN * DIVERGED_SPIN));
            }
            received.force += shared.gravity * (tree.mass * shared.step);
            tree.momentum += received.force.only(tree.floating);
            tree.angular_momentum += received.torque.only(tree.floating);
            tree.spin = self.slots[tree.slots.start].frame.velocity.angular;

            tree.updated_angular_momentum = sums.momentum.torque;
            tree.updated_energy = sums.energy_about_centre(tree.inverse_mass);
            tree.energy_budget += tree.updated_energy - tree.energy + bias_work;
            finite =
                finite & (tree.energy_budget + tree.momentum.length_squared()).lt(R::splat(1e37));
        }
        shared.lag = shared.step.times(0.5);
        let stepped = shared.running.bits();
        shared.running = finite;
        let slots: usize = self.trees.iter().map(|tree| tree.slots.len()).sum();
        self.usage.lane_steps += R::LANES as u64;
        self.usage.part_steps += (R::LANES * slots) as u64;
        self.commit_part_contacts(stepped);
        for lane in super::lanes_of(stepped) {
            if let Some(body) = &mut self.bodies[lane] {
                (body.has_stepped, body.steps) = (true, body.steps + 1);
                self.usage.busy_lane_steps += 1;
                self.usage.busy_part_steps += body.slots.len() as u64;
            }
        }
    }
}

impl Kernel<f64> {
    /// Completes a state whose trees were given by their roots: the position of the root's anchor,
    /// and its velocity times the tree's mass.
    pub(crate) fn measure_from_centres(&mut self) {
        self.forward_kinematics();
        for tree in &mut self.trees {
            let centre = tree.mass_moment * tree.inverse_mass;
            let momentum = tree.sums.momentum.only(tree.floating);
            tree.position += centre;
            tree.momentum += momentum.force;
            tree.angular_momentum = momentum.seen_from(-centre).torque;
            tree.updated_angular_momentum = tree.angular_momentum;
            tree.updated_inertia = tree.central_inertia(centre);
            tree.updated_energy = tree.sums.energy_about_centre(tree.inverse_mass);
            tree.energy_budget = tree.updated_energy;
        }
    }
}

impl<R: Real> Sums<R> {
    /// König's theorem.
    #[inline(always)]
    pub(super) fn energy_about_centre(&self, inverse_mass: R) -> R {
        (self.double_energy - self.momentum.force.length_squared() * inverse_mass).times(0.5)
    }
}

impl<R: Real> TreeLanes<R> {
    /// Zero for a fixed tree.
    #[inline(always)]
    fn central_inertia(&self, centre: Vec3<R>) -> Sym3<R> {
        self.locked_inertia.plus_point(-self.mass, centre).only(self.floating)
    }

    #[inline(always)]
    fn correction(&mut self, centre: Vec3<R>, share: R, has_stepped: R::Mask) -> Correction<R> {
        let (mut locked, mut between) = (Ldl::<R, 3>::default(), Ldl::<R, 3>::default());
        let (inertia, before) = (self.central_inertia(centre), self.updated_inertia);
        locked.factor::<3>(&inertia.rows());
        // With the inertia of either pose alone, a slender body would be over-corrected about its
        // length.
        between.factor::<3>(&before.plus(inertia - before, share).rows());
        self.updated_inertia = inertia;

        // Turn the whole body by just the spin that restores its angular momentum.
        let here = self.sums.momentum.seen_from(-centre).torque.only(self.floating);
        let then = self.updated_angular_momentum.only(self.floating);
        let present = then + (here - then) * share;
        let missing = self.angular_momentum - present;
        let (spin, rigid_spin) = (solve(&between, missing), solve(&locked, here));

        // Coriolis forces do no work. Take any that they did out of the motion of the joints.
        let energy = self.sums.energy_about_centre(self.inverse_mass);
        let measured = self.updated_energy
            + (energy - self.updated_energy) * share
            + spin.dot(present.plus(missing, R::splat(0.5)));
        let excess = (measured - self.energy_budget).only(has_stepped);
        let plain_spin = solve(&locked, self.angular_momentum);
        let internal_here = (energy - rigid_spin.dot(here).times(0.5)).max(R::zero());
        let internal_then =
            (self.updated_energy - plain_spin.dot(self.angular_momentum).times(0.5)).max(R::zero());
        let internal = (internal_then + (internal_here - internal_then) * share).nonzero();
        let removed = excess.clamp(R::zero(), internal);
        let kept = R::one() - removed / internal;

        // After a position update so violent that the energy is far out, the interpolation means
        // nothing, and the body is given its angular momentum as it stands.
        let fallback =
            (excess / measured.nonzero()).times(4.0).clamp(R::one(), R::splat(2.0)) - R::one();
        let whole_spin = (rigid_spin + spin).plus(plain_spin - (rigid_spin + spin), fallback);

        self.energy =
            whole_spin.dot(inertia.apply(whole_spin)).times(0.5).plus(internal_here, kept);

        let recoverable = (-excess).min(measured.times(RECOVERABLE_ENERGY)).max(R::zero());
        self.energy_budget =
            (measured - removed).min(self.energy_budget.max(self.energy)) + recoverable;
        let scale = kept.sqrt();
        Correction { scale, spin: whole_spin.minus(rigid_spin, scale) }
    }
}

#[inline(always)]
fn solve<R: Real>(factors: &Ldl<R, 3>, b: Vec3<R>) -> Vec3<R> {
    let [x, y, z] = factors.finish(factors.reduce::<3>(b.to_array()));
    Vec3::new(x, y, z)
}
