//! Forces on whole links: MuJoCo's fluid, gravity compensation, and adhesion.

use super::RobotLanes;
use super::collider::PoseLanes;
use super::external::External;
use crate::kernel::Kernel;
use crate::math::{Force, Motion, Real, SpatialInertia, Vec3};
use crate::model::robot::{Adhesion, Load};

/// Adhesion reaches this many metres beyond a contact's margin and gap, so that it holds a solid
/// that only just touches.
pub(super) const ADHESION_SLACK: f64 = 1e-5;

/// The numbers of a [`Load`], times the step.
#[derive(Clone, Copy, Default)]
pub(super) struct LoadLanes<R: Real> {
    pose: PoseLanes<R>,
    force: Vec3<R>,
    wind: Vec3<R>,
    viscous: [R; 2],
    quadratic: [Vec3<R>; 2],
    /// In this step it gives `impulse` − `inertia` × the change of velocity.
    impulse: Force<R>,
    inertia: SpatialInertia<R>,
}

impl<R: Real> LoadLanes<R> {
    pub(super) fn set(&mut self, lane: usize, load: &Load, step: f64) {
        self.pose.set(lane, load.pose);
        self.force.set(lane, load.force * step);
        self.wind.set(lane, load.wind);
        for part in 0..2 {
            self.viscous[part].set(lane, load.viscous[part] * step);
            self.quadratic[part].set(lane, load.quadratic[part] * step);
        }
    }

    /// The resistance along or about each axis, at this speed.
    #[inline(always)]
    fn resistance(&self, part: usize, speed: Vec3<R>) -> Vec3<R> {
        let (viscous, quadratic, speed) = (self.viscous[part], self.quadratic[part], speed.abs());
        Vec3::new(
            viscous.plus(quadratic.x, speed.x),
            viscous.plus(quadratic.y, speed.y),
            viscous.plus(quadratic.z, speed.z),
        )
    }
}

/// The numbers of an [`Adhesion`].
#[derive(Clone, Copy, Default)]
pub(super) struct AdhesionLanes<R> {
    gain: R,
    bias: R,
    range: [R; 2],
}

impl<R: Real> AdhesionLanes<R> {
    pub(super) fn set(&mut self, lane: usize, adhesion: &Adhesion) {
        self.gain.set(lane, adhesion.gain);
        self.bias.set(lane, adhesion.bias);
        self.range[0].set(lane, adhesion.range[0]);
        self.range[1].set(lane, adhesion.range[1]);
    }
}

/// A contact that adhesion may pull on.
pub(super) struct Adhered<R: Real> {
    /// The link, slot and arm of the side that the normal pushes, and of the other if it has one.
    sides: [Option<(usize, usize, Vec3<R>)>; 2],
    normal: Vec3<R>,
    lanes: R::Mask,
    /// The impulse that draws them together.
    pull: R,
}

impl<R: Real> Adhered<R> {
    #[inline(always)]
    pub(super) fn new(
        sides: [Option<(usize, usize, Vec3<R>)>; 2],
        normal: Vec3<R>,
        lanes: R::Mask,
    ) -> Self {
        Self { sides, normal, lanes, pull: R::zero() }
    }

    #[inline(always)]
    fn holds(&self, link: usize) -> bool {
        self.sides.iter().flatten().any(|side| side.0 == link)
    }

    #[inline(always)]
    fn impulse_on(&self, side: usize) -> Option<(usize, Force<R>)> {
        let (_, slot, arm) = self.sides[side]?;
        let impulse = self.normal * if side == 0 { -self.pull } else { self.pull };
        Some((slot, Force::default().plus_at(arm, impulse)))
    }
}

impl<R: Real> RobotLanes<R> {
    #[inline(always)]
    pub(super) fn prepare_loads(&mut self, kernel: &Kernel<R>) {
        for (own, load) in self.loads.iter_mut().zip(&self.layout.loads) {
            let slot = &kernel.slots[self.slots[load.segment]];
            let PoseLanes { position: arm, axes } = own.pose.placed(&slot.frame);
            let motion = kernel.motion(slot);
            let motion = Motion { linear: motion.linear - own.wind, ..motion };
            // Backward Euler on the secant, which can only resist.
            let to_local = axes.transpose();
            own.inertia = SpatialInertia {
                linear: axes.rotate_diagonal(own.resistance(0, to_local.apply(motion.at(arm)))),
                angular: axes.rotate_diagonal(own.resistance(1, to_local.apply(motion.angular))),
                ..SpatialInertia::default()
            };
            own.inertia.shift(arm);
            own.impulse = own.inertia.apply(&-motion).plus_at(arm, own.force);
        }
        for (own, adhesion) in self.adhesion.iter().zip(&self.layout.adhesion) {
            let mut count = R::zero();
            for contact in self.adhered.iter().filter(|contact| contact.holds(adhesion.link)) {
                count += R::one().only(contact.lanes);
            }
            let force = own.bias.plus(own.gain, self.controls[adhesion.input]);
            let force = force.clamp(own.range[0], own.range[1]).only(kernel.shared.motors_on);
            let share = force * kernel.shared.step / count.max(R::one());
            for contact in self.adhered.iter_mut().filter(|contact| contact.holds(adhesion.link)) {
                contact.pull += share;
            }
        }
    }

    #[inline(always)]
    pub(super) fn assemble_loads(&self, externals: &mut [External<R>]) {
        for (own, load) in self.loads.iter().zip(&self.layout.loads) {
            externals[self.slots[load.segment]].add(own.impulse, &own.inertia, self.members());
        }
        for contact in &self.adhered {
            for side in 0..2 {
                if let Some((slot, impulse)) = contact.impulse_on(side) {
                    externals[slot].add_impulse(impulse, contact.lanes);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn commit_loads(&self, kernel: &mut Kernel<R>) {
        for (own, load) in self.loads.iter().zip(&self.layout.loads) {
            let slot = self.slots[load.segment];
            let delivered = own.impulse - own.inertia.apply(&kernel.slots[slot].solve.change);
            kernel.receive(slot, delivered, self.members());
        }
        for contact in &self.adhered {
            for side in 0..2 {
                if let Some((slot, impulse)) = contact.impulse_on(side) {
                    kernel.receive(slot, impulse, contact.lanes);
                }
            }
        }
    }
}
