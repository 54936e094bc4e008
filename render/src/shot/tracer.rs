//! Skins, made ready for rays.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use sphyl_physics::glam::Vec3;

use super::bvh::Bvh;
use crate::skin::Skin;
use crate::solid::Solid;

/// A skin and its hierarchy. Points are in its own frame, in body sizes.
pub(super) struct Tracer {
    pub(super) skin: Arc<Skin>,
    bvh: Bvh,
    /// In metres.
    body_size: f32,
}

impl Tracer {
    /// One for each solid that has a skin. Those that share a skin share it.
    pub(super) fn of_each(solids: &[Solid], body_size: f64) -> Vec<Option<Arc<Self>>> {
        let key = |skin: &Arc<Skin>| Arc::as_ptr(skin).addr();
        let skins = solids.iter().filter_map(|solid| solid.skin.clone());
        let distinct: BTreeMap<_, _> = skins.map(|skin| (key(&skin), skin)).collect();
        let prepare = |(key, skin): (usize, Arc<Skin>)| {
            (key, Arc::new(Self { bvh: Bvh::new(&skin.mesh), skin, body_size: body_size as f32 }))
        };
        let tracers: BTreeMap<_, _> = distinct.into_par_iter().map(prepare).collect();
        solids.iter().map(|solid| Some(tracers[&key(solid.skin.as_ref()?)].clone())).collect()
    }

    /// How far a unit ray goes to the first triangle short of `limit`, and that triangle's number.
    pub(super) fn cast(&self, origin: Vec3, ray: Vec3, limit: f32) -> Option<(f32, usize)> {
        let (metres, triangle) =
            self.bvh.cast(origin * self.body_size, ray, limit * self.body_size)?;
        Some((metres / self.body_size, triangle))
    }

    /// At a point of a triangle, on the side that the eye sees.
    pub(super) fn normal(&self, point: Vec3, triangle: usize, eye: Vec3) -> Vec3 {
        let [(a, at_a), (b, at_b), (c, at_c)] = self.skin.mesh.corners(triangle);
        let (face, at) = ((b - a).cross(c - a).normalize_or(at_a), point * self.body_size);
        // Each corner counts by the area of the piece across from it.
        let share = |p: Vec3, q: Vec3| (p - at).cross(q - at).dot(face).max(0.0);
        let normal = at_a * share(b, c) + at_b * share(c, a) + at_c * share(a, b);
        normal.normalize_or(face) * face.dot(eye - point).signum()
    }
}
