//! One solid's ray intersection, soft shadow and ambient occlusion. The eye is at the origin.

use std::sync::Arc;

use sphyl_physics::glam::{Mat3, Vec3};

use super::lighting::smoothstep;
use super::tracer::Tracer;

/// Ambient occlusion reaches this many times a solid's thickness.
const OCCLUSION_REACH: f32 = 3.5;
/// Half the width of a shadow's soft edge, in body sizes: at least, and per unit of distance.
pub(super) const PENUMBRA: [f32; 2] = [0.003, 0.07];
/// ...and at most.
pub(super) const WIDEST_PENUMBRA: f32 = 0.06;

/// A box, a segment of its x axis grown by a radius, or a skin within a box.
pub(super) struct Primitive {
    pub(super) centre: Vec3,
    pub(super) axes: Mat3,
    pub(super) core: Vec3,
    pub(super) radius: f32,
    /// In linear light.
    pub(super) colour: Vec3,
    /// The radius of its bounding sphere.
    pub(super) reach: f32,
    pub(super) tracer: Option<Arc<Tracer>>,
    to_local: Mat3,
    /// In its own axes, as are the next two.
    eye: Vec3,
    sun: Vec3,
    /// A box's shadow is a hexagon: the normal and half width across each pair of its sides.
    shadow_sides: [(Vec3, f32); 3],
    thickness: f32,
}

/// Where a ray enters a solid.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) distance: f32,
    /// The axis that a box's face looks along, a skin's triangle, and 0 on round solids.
    pub(super) face: usize,
}

impl Primitive {
    pub(super) fn new(
        centre: Vec3,
        axes: Mat3,
        (core, radius): (Vec3, f32),
        colour: Vec3,
        sun: Vec3,
    ) -> Self {
        let to_local = axes.transpose();
        let (eye, sun) = (to_local * -centre, to_local * sun);
        let shadow_sides = Vec3::AXES.map(|axis| {
            let normal = axis.cross(sun).normalize_or_zero();
            (normal, if normal == Vec3::ZERO { f32::INFINITY } else { normal.abs().dot(core) })
        });
        let median = core.element_sum() - core.max_element() - core.min_element();
        let (reach, thickness) = (core.length() + radius, radius + median.min(0.1));
        Self {
            centre,
            axes,
            core,
            radius,
            colour,
            reach,
            tracer: None,
            to_local,
            eye,
            sun,
            shadow_sides,
            thickness,
        }
    }

    /// How far from its surface it darkens others.
    pub(super) fn occlusion_reach(&self) -> f32 {
        OCCLUSION_REACH * self.thickness
    }

    pub(super) fn is_terrain(&self) -> bool {
        self.tracer.as_ref().is_some_and(|tracer| tracer.skin.is_terrain)
    }

    /// Where a unit ray from the eye meets it, short of `limit`.
    pub(super) fn hit(&self, ray: Vec3, limit: f32) -> Option<Hit> {
        // Starting beside the solid keeps the quadratics below well conditioned.
        let start = self.centre.dot(ray);
        let ray = self.to_local * ray;
        let origin = self.eye + ray * start;
        if origin.length_squared() > self.reach * self.reach {
            return None;
        }
        if self.tracer.is_some() {
            return self.meet_skin(self.eye, ray, limit);
        }
        let (entry, face) = if self.radius > 0.0 {
            (self.enter_capsule(origin, ray)?, 0)
        } else {
            let (entries, exit) = self.slabs(origin, ray);
            (entries.max_element() < exit)
                .then(|| (entries.max_element(), entries.max_position()))?
        };
        let distance = start + entry;
        (distance > 0.0 && distance < limit).then_some(Hit { distance, face })
    }

    /// How far sunlight goes from a point to its skin, if less than `limit`.
    pub(super) fn meet_sunbeam(&self, from: Vec3, limit: f32) -> Option<f32> {
        Some(self.meet_skin(self.to_local * (from - self.centre), -self.sun, limit)?.distance)
    }

    /// The ray is in its own axes.
    fn meet_skin(&self, origin: Vec3, ray: Vec3, limit: f32) -> Option<Hit> {
        let (entries, exit) = self.slabs(origin, ray);
        // From just outside the box, where small triangles are not lost in rounding.
        let start = (entries.max_element() - 0.01 * self.reach).max(0.0);
        if start >= exit.min(limit) {
            return None;
        }
        let (beyond, face) =
            self.tracer.as_ref()?.cast(origin + ray * start, ray, limit - start)?;
        Some(Hit { distance: start + beyond, face })
    }

    /// Where a line enters the space between each pair of faces, and where it first leaves one.
    fn slabs(&self, origin: Vec3, ray: Vec3) -> (Vec3, f32) {
        let inverse = ray.abs().max(Vec3::splat(1e-9)).copysign(ray).recip();
        let (middle, half) = (-origin * inverse, self.core * inverse.abs());
        (middle - half, (middle + half).min_element())
    }

    fn enter_capsule(&self, origin: Vec3, ray: Vec3) -> Option<f32> {
        let squared_radius = self.radius * self.radius;
        // The endless cylinder first: a t² + 2 b t + c = 0.
        let (from, toward) = (origin.with_x(0.0), ray.with_x(0.0));
        let (a, b) = (toward.length_squared().max(1e-12), from.dot(toward));
        let discriminant = b * b - a * (from.length_squared() - squared_radius);
        if discriminant < 0.0 {
            return None;
        }
        let entry = (-b - discriminant.sqrt()) / a;
        let along = origin.x + entry * ray.x;
        if along.abs() < self.core.x {
            return Some(entry);
        }
        let from_end = origin - self.core * along.signum();
        let b = from_end.dot(ray);
        let discriminant = b * b - from_end.length_squared() + squared_radius;
        (discriminant >= 0.0).then(|| -b - discriminant.sqrt())
    }

    pub(super) fn normal(&self, point: Vec3, face: usize) -> Vec3 {
        let local = self.to_local * (point - self.centre);
        if let Some(tracer) = &self.tracer {
            self.axes * tracer.normal(local, face, self.eye)
        } else if self.radius > 0.0 {
            self.axes * (local - self.nearest_in_core(local)).normalize_or(Vec3::Z)
        } else {
            self.axes.col(face) * local[face].signum()
        }
    }

    fn nearest_in_core(&self, local: Vec3) -> Vec3 {
        local.max(-self.core).min(self.core)
    }

    /// The share of the sun that it leaves to a point on another surface: from how far outside
    /// its outline, as the sun sees it, the point lies. A skin's shadow is in a map instead.
    pub(super) fn sunlight(&self, point: Vec3) -> f32 {
        if self.tracer.is_some() {
            return 1.0;
        }
        let point = self.to_local * (point - self.centre);
        let (outside, distance) = if self.radius > 0.0 {
            let across = point - self.sun * point.dot(self.sun);
            let along = across.x / (1.0 - self.sun.x * self.sun.x).max(1e-6);
            let to_axis = Vec3::X * along.clamp(-self.core.x, self.core.x) - point;
            let distance = to_axis.dot(self.sun);
            ((to_axis - self.sun * distance).length() - self.radius, distance)
        } else {
            let beyond = self.shadow_sides.map(|(normal, half)| point.dot(normal).abs() - half);
            let (entries, exit) = self.slabs(point, self.sun);
            let to_centre = -point.dot(self.sun);
            let middle = entries.max_element().midpoint(exit);
            let distance = middle.max(to_centre - self.reach).min(to_centre + self.reach);
            (Vec3::from_array(beyond).max_element(), distance)
        };
        if distance <= 0.0 || outside > WIDEST_PENUMBRA {
            return 1.0;
        }
        let penumbra = (PENUMBRA[0] + PENUMBRA[1] * distance).min(WIDEST_PENUMBRA);
        smoothstep(-penumbra, penumbra, outside)
    }

    /// The same for the sky: less, the nearer the point is and the more it faces the solid.
    pub(super) fn skylight(&self, point: Vec3, normal: Vec3) -> f32 {
        let point = self.to_local * (point - self.centre);
        let (to_core, limit) =
            (self.nearest_in_core(point) - point, self.radius + self.occlusion_reach());
        if to_core.length_squared() >= limit * limit {
            return 1.0;
        }
        let (length, normal) = (to_core.length().max(1e-6), self.to_local * normal);
        let gap = (length - self.radius).max(0.0);
        let ratio = self.thickness / (self.thickness + gap);
        // A skin only partly fills its box, which the point may be inside.
        let facing = match self.tracer {
            Some(_) => 0.3,
            None => (0.25 + 0.75 * to_core.dot(normal) / length).max(0.0),
        };
        1.0 - 0.9 * facing * ratio * (1.0 - smoothstep(0.0, self.occlusion_reach(), gap))
    }
}

#[cfg(test)]
mod tests {
    use sphyl_physics::glam::Quat;

    use super::*;

    /// Marches along the distance field, which shares no algebra with `hit`.
    fn march(solid: &Primitive, ray: Vec3) -> (f32, f32) {
        let (mut distance, mut nearest) = (0.0, f32::INFINITY);
        while distance < 10.0 && nearest > 1e-5 {
            let local = solid.to_local * (ray * distance - solid.centre);
            let gap = local.distance(solid.nearest_in_core(local)) - solid.radius;
            (distance, nearest) = (distance + gap, nearest.min(gap));
        }
        (distance, nearest)
    }

    #[test]
    fn rays_hit_where_marching_does() {
        let shapes = [(Vec3::ZERO, 0.5), (Vec3::X * 0.6, 0.2), (Vec3::new(0.6, 0.3, 0.1), 0.0)];
        let turns = [Vec3::ZERO, Vec3::Y * std::f32::consts::FRAC_PI_2, Vec3::new(0.7, -0.9, 2.0)];
        for (shape, turn) in shapes.iter().flat_map(|shape| turns.map(|turn| (*shape, turn))) {
            let axes = Mat3::from_quat(Quat::from_scaled_axis(turn));
            let solid = Primitive::new(Vec3::Z * 4.0, axes, shape, Vec3::ONE, Vec3::Y);
            let mut hits = 0;
            for index in 0..41 * 41 {
                let slope = |step: i32| (step - 20) as f32 * 0.0107;
                let ray = Vec3::new(slope(index % 41), slope(index / 41), 1.0).normalize();
                let (distance, nearest) = march(&solid, ray);
                match solid.hit(ray, f32::INFINITY) {
                    Some(hit) => {
                        assert!((hit.distance - distance).abs() < 2e-3, "{shape:?} {turn} {ray}");
                        assert!(solid.normal(ray * hit.distance, hit.face).dot(ray) <= 0.0);
                        hits += 1;
                    }
                    None => assert!(nearest > 1e-5, "{shape:?} {turn} {ray}"),
                }
            }
            assert!(hits > 30, "{shape:?} {turn}");
        }
    }

    #[test]
    fn a_shadow_falls_away_from_the_sun() {
        for shape in [(Vec3::X * 0.4, 0.2), (Vec3::new(0.4, 0.2, 0.1), 0.0)] {
            let solid = Primitive::new(Vec3::ZERO, Mat3::IDENTITY, shape, Vec3::ONE, Vec3::Z);
            let sun = |x, y, z| solid.sunlight(Vec3::new(x, y, z));
            assert_eq!(
                [sun(0.3, 0.0, -1.0), sun(0.3, 0.3, -1.0), sun(0.3, 0.0, 1.0)],
                [0.0, 1.0, 1.0]
            );
            assert!((sun(0.0, 0.2, -1.0) - 0.5).abs() < 1e-4);
        }
    }
}
