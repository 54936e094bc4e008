//! The mass of a mesh, as MuJoCo computes it.

use glam::{DMat3, DQuat, DVec3};

use super::Mesh;
use crate::inertia::Inertia;
use crate::pose::Pose;

/// MuJoCo's `mjMINVAL`.
const LEAST: f64 = 1e-15;

/// What each triangle adds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MassRule {
    /// The signed volume of its pyramid: right for any closed surface.
    Exact,
    /// The unsigned volume of its pyramid, which overcounts a mesh that is not convex.
    Legacy,
    /// Its area.
    Shell,
}

impl Mesh {
    /// At a density of 1, with the moments in descending order.
    pub(crate) fn inertia(&self, rule: MassRule) -> Result<Inertia, String> {
        let about = |apex: DVec3| self.corners().map(move |it| it.map(|corner| corner - apex));
        let weigh = |rule, [a, b, c]: [DVec3; 3]| match rule {
            MassRule::Exact => (b - a).cross(c - a).dot(a) / 6.0,
            MassRule::Legacy => (b - a).cross(c - a).dot(a).abs() / 6.0,
            MassRule::Shell => (b - a).cross(c - a).length() / 2.0,
        };
        // Each piece is a simplex: a triangle, or a tetrahedron with a corner at the apex.
        let corners = |rule| if rule == MassRule::Shell { 3.0 } else { 4.0 };
        let centre_of = |rule, apex| {
            let (mut total, mut moment) = (0.0, DVec3::ZERO);
            for [a, b, c] in about(apex) {
                let weight = weigh(rule, [a, b, c]);
                (total, moment) = (total + weight, moment + weight * (a + b + c));
            }
            match total {
                LEAST.. => Ok(apex + moment / (corners(rule) * total)),
                _ if rule == MassRule::Shell => Err("it has no area"),
                ..0.0 if total < -LEAST => Err("its volume is negative: its triangles face inward"),
                _ => Err("it has no volume"),
            }
        };
        let centre = centre_of(rule, centre_of(MassRule::Shell, DVec3::ZERO)?)?;

        // Over a simplex of n corners, ∫ x xᵀ = m (Σ v vᵀ + Σv Σvᵀ) / (n (n + 1)).
        let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
        let (mut mass, mut spread) = (0.0, DMat3::ZERO);
        for [a, b, c] in about(centre) {
            let weight = weigh(rule, [a, b, c]);
            mass += weight;
            spread += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * weight;
        }
        spread /= corners(rule) * (corners(rule) + 1.0);
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        let tensor = DMat3::IDENTITY * trace - spread;
        let inertia = descending(Inertia::from_tensor(mass, Pose::at(centre), tensor));
        if mass < LEAST || inertia.moments.z <= 0.0 || inertia.moments.x > trace * (1.0 + 1e-6) {
            return Err("its inertia is impossible: it has holes, or faces that are flipped".into());
        }
        Ok(inertia)
    }
}

/// Swaps axes by quarter turns. Moments that differ only by rounding keep their order.
fn descending(mut inertia: Inertia) -> Inertia {
    for axis in [0, 1, 0] {
        let (first, second) = (inertia.moments[axis], inertia.moments[axis + 1]);
        if first < second * (1.0 - 1e-12) {
            (inertia.moments[axis], inertia.moments[axis + 1]) = (second, first);
            let turn = DVec3::AXES[(axis + 2) % 3].extend(1.0).normalize();
            inertia.pose.orientation *= DQuat::from_vec4(turn);
        }
    }
    inertia
}
