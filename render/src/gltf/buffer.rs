//! The arrays in a file's binary chunk, and the GLB container around them.

use std::io;

use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Target, View};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Buffer, Index, Root};

/// A glTF document and its one buffer.
#[derive(Default)]
pub(super) struct Document {
    pub(super) root: Root,
    bytes: Vec<u8>,
}

impl Document {
    /// Stores scalars or vectors of up to four numbers, with the bounds that the format asks for.
    pub(super) fn floats<const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let bound = |pick: fn(f32, f32) -> f32| {
            Some((0..N).map(|column| rows.iter().map(|row| row[column]).reduce(pick)).collect())
        };
        let bytes = rows.iter().flatten().flat_map(|value| value.to_le_bytes());
        let accessor = Accessor {
            type_: Valid([Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][N - 1]),
            min: bound(f32::min),
            max: bound(f32::max),
            ..scalars(self.view(bytes, target), ComponentType::F32, rows.len())
        };
        self.root.push(accessor)
    }

    /// In 16 bits if they fit. The format keeps the greatest value for itself.
    pub(super) fn indices(&mut self, indices: &[u32]) -> Index<Accessor> {
        let is_short = indices.iter().all(|&index| index < u16::MAX.into());
        let (component, size) =
            if is_short { (ComponentType::U16, 2) } else { (ComponentType::U32, 4) };
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(size));
        let view = self.view(bytes, Some(Target::ElementArrayBuffer));
        self.root.push(scalars(view, component, indices.len()))
    }

    fn view(&mut self, bytes: impl Iterator<Item = u8>, target: Option<Target>) -> Index<View> {
        let offset = self.bytes.len();
        self.bytes.extend(bytes);
        let length = self.bytes.len() - offset;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.root.push(View {
            buffer: Index::new(0),
            byte_length: length.into(),
            byte_offset: Some(offset.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: Default::default(),
        })
    }

    /// A header, then the JSON and the binary chunk, each padded to four bytes.
    pub(super) fn into_glb(mut self) -> io::Result<Vec<u8>> {
        self.root.push(Buffer {
            byte_length: self.bytes.len().into(),
            name: None,
            uri: None,
            extensions: None,
            extras: Default::default(),
        });
        let length = |bytes: usize| {
            let too_long = |_| io::Error::other("a glTF file holds at most 4 GiB");
            u32::try_from(bytes).map(u32::to_le_bytes).map_err(too_long)
        };
        let mut chunks = Vec::new();
        for (kind, mut chunk, padding) in
            [(b"JSON", self.root.to_vec()?, b' '), (b"BIN\0", self.bytes, 0)]
        {
            chunk.resize(chunk.len().next_multiple_of(4), padding);
            chunks.extend([&length(chunk.len())?, kind, &chunk[..]].concat());
        }
        Ok([b"glTF", &2_u32.to_le_bytes(), &length(12 + chunks.len())?, &chunks[..]].concat())
    }
}

fn scalars(view: Index<View>, component: ComponentType, count: usize) -> Accessor {
    Accessor {
        buffer_view: Some(view),
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(Type::Scalar),
        min: None,
        max: None,
        name: None,
        normalized: false,
        sparse: None,
        extensions: None,
        extras: Default::default(),
    }
}
