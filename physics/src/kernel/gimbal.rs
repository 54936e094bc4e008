//! Three hinges at right angles through one point, which can reach gimbal lock.
//!
//! Near the lock their speeds change without bound, though the link's spin does not. So the position
//! update holds that spin, as a ball joint's does, and finds the angles and speeds from it. The
//! velocity update then has no term for one hinge carrying the next.

use glam::{DQuat, DVec2, DVec3};

use super::slot::Slot;
use super::{Kernel, Shared};
use crate::math::{Mask, Real};

/// Within about this many radians of the lock, the spin about the missing axis is given up.
const LOCK_WIDTH: f64 = 1e-3;

/// The angles and speeds of hinges about x, y and z in turn, after `time` at a steady spin.
fn advance(angles: DVec3, speeds: DVec3, time: f64) -> (DVec3, DVec3) {
    let turn = |angle: f64| {
        let (sin, cos) = libm::sincos(angle);
        DVec2::new(cos, sin)
    };
    let (middle, last) = (turn(angles.y), turn(angles.z));
    let across = DVec2::new(last.x, -last.y).rotate(DVec2::new(middle.x * speeds.x, speeds.y));
    let spin = across.extend(middle.y * speeds.x + speeds.z);

    // With u, v = (q₁ ± q₃) / 2 and φ = q₂ / 2 + π / 4, the joint's quaternion has
    // (w + y, x + z) = √2 sin φ (cos u, sin u) and (w − y, x − z) = √2 cos φ (cos v, sin v).
    let [u, v] = [angles.z, -angles.z].map(|third| turn((angles.x + third) / 2.0));
    let phi = turn(angles.y / 2.0 + std::f64::consts::FRAC_PI_4);
    let (p, m) = (u * phi.y, v * phi.x);
    let rotation = DQuat::from_xyzw(p.y + m.y, p.x - m.x, p.y - m.y, p.x + m.x);
    let [x, y, z, w] = (rotation * DQuat::from_scaled_axis(spin * time)).to_array();
    // Of the two sets of angles that give a rotation, the nearer: under a quarter turn in u and v.
    let moved = |old: DVec2, new: DVec2| {
        let (along, aside) = (old.dot(new), old.perp_dot(new));
        (libm::atan2(aside * along.signum(), along.abs()), new.length().copysign(along))
    };
    let (du, sine) = moved(u, DVec2::new(w + y, x + z));
    let (dv, cosine) = moved(v, DVec2::new(w - y, x - z));
    let (dphi, _) = moved(phi, DVec2::new(cosine, sine));
    let angles = angles + DVec3::new(du + dv, 2.0 * dphi, du - dv);

    let (middle, across) = (turn(angles.y), turn(angles.z).rotate(spin.truncate()));
    let first = across.x * middle.x / (middle.x * middle.x).max(LOCK_WIDTH * LOCK_WIDTH);
    (angles, DVec3::new(first, across.y, spin.z - middle.y * first))
}

impl<R: Real> Kernel<R> {
    /// Leaves each gimbal where the straight position update ends at the right angles. That update
    /// goes on for this share of a step beyond the present. Gimbals are rare, so this is not vectorised.
    pub(super) fn aim_gimbals(&mut self, share: f64) {
        let Shared { lag, step, .. } = &self.shared;
        for Slot { constants, dofs, .. } in
            self.slots.iter_mut().filter(|it| it.topology.hinges == 3)
        {
            for lane in (0..R::LANES).filter(|&lane| constants.gimbal.get(lane)) {
                let time = lag.get(lane) + share * step.get(lane);
                if time == 0.0 {
                    continue;
                }
                let [a, b, c] = dofs.each_ref().map(|dof| dof.axis.get(lane));
                let hand = DVec3::new(1.0, 1.0, a.cross(b).dot(c).signum());
                let angles = DVec3::from(dofs.each_ref().map(|dof| dof.position.get(lane)));
                let speeds = DVec3::from(dofs.each_ref().map(|dof| dof.speed.get(lane)));
                let (angles, speeds) = advance(angles * hand, speeds * hand, time);
                for (axis, dof) in dofs.iter_mut().enumerate() {
                    dof.position.set(lane, ((angles - speeds * time) * hand)[axis]);
                    dof.speed.set(lane, (speeds * hand)[axis]);
                }
            }
        }
    }
}
