//! A recording's meshes, as the bytes that WebGL takes.

use std::collections::BTreeMap;
use std::sync::Arc;

use sphyl_render::{Skin, Solid};

/// Each distinct skin, in the order of the first solid that has it.
pub(super) struct Skins<'a> {
    distinct: Vec<&'a Skin>,
    /// For each solid, its skin's place among them.
    pub(super) numbers: Vec<Option<usize>>,
}

impl<'a> Skins<'a> {
    pub(super) fn of(solids: &'a [Solid]) -> Self {
        let (mut distinct, mut known) = (Vec::new(), BTreeMap::new());
        let mut number = |skin: &'a Arc<Skin>| {
            *known.entry(Arc::as_ptr(skin)).or_insert_with(|| {
                distinct.push(&**skin);
                distinct.len() - 1
            })
        };
        let numbers = solids.iter().map(|solid| solid.skin.as_ref().map(&mut number)).collect();
        Self { distinct, numbers }
    }

    /// For each: how many vertices and triangles it has, as two u32; for each vertex three f32, and
    /// a normal as four i8; and for each triangle three u32. All are little-endian.
    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for skin in &self.distinct {
            let counts = [skin.vertices().len(), skin.triangles().len()];
            bytes.extend(counts.map(|count| (count as u32).to_le_bytes()).as_flattened());
            for (point, normal) in skin.vertices() {
                bytes.extend(point.to_array().map(f32::to_le_bytes).as_flattened());
                bytes.extend(
                    normal.extend(0.0).to_array().map(|it| (127.0 * it).round() as i8 as u8),
                );
            }
            for triangle in skin.triangles() {
                bytes.extend(triangle.map(u32::to_le_bytes).as_flattened());
            }
        }
        bytes
    }
}
