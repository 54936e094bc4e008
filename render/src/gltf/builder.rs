//! Adds nodes, meshes and keyframes to a document.

use std::io;

use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::buffer::Target::ArrayBuffer;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Animation, Index, Material, Node, Scene};
use sphyl_physics::Pose;

use super::buffer::Document;
use crate::mesh::{Mesh, Vertex};
use crate::recording::FRAME_RATE;

/// A stored mesh's points, normals and indices.
type Arrays = [Index<Accessor>; 3];

pub(super) fn named(name: &str) -> Node {
    Node { name: Some(name.into()), ..Node::default() }
}

pub(super) struct Builder {
    pub(super) document: Document,
    animation: Animation,
    /// Of every channel's keyframes.
    times: Index<Accessor>,
}

impl Builder {
    pub(super) fn new(frames: usize, animation: &str) -> Self {
        let mut document = Document::default();
        let times: Vec<_> = (0..frames).map(|frame| [(frame as f64 / FRAME_RATE) as f32]).collect();
        let animation = Animation {
            name: Some(animation.into()),
            channels: Vec::new(),
            samplers: Vec::new(),
            extensions: None,
            extras: Default::default(),
        };
        Self { times: document.floats(&times, None), document, animation }
    }

    pub(super) fn add_child(&mut self, parent: Index<Node>, child: Index<Node>) {
        self.document.root.nodes[parent.value()].children.get_or_insert_default().push(child);
    }

    /// A new node under `parent`, with the mesh's vertices moved to `pose`.
    pub(super) fn add_mesh(
        &mut self,
        parent: Index<Node>,
        name: &str,
        mesh: Mesh,
        pose: Pose,
        material: Index<Material>,
    ) -> Index<Node> {
        let arrays = self.store(&mesh, pose);
        let mesh = self.mesh(name, arrays, material);
        let node = self.document.root.push(Node { mesh: Some(mesh), ..named(name) });
        self.add_child(parent, node);
        node
    }

    /// Stores a mesh, with its vertices moved to `pose`.
    pub(super) fn store(&mut self, Mesh { vertices, triangles }: &Mesh, pose: Pose) -> Arrays {
        let (position, rotation) = (pose.position.as_vec3(), pose.orientation.as_quat());
        let transform = |&(point, normal): &Vertex| {
            ((position + rotation * point).to_array(), (rotation * normal).to_array())
        };
        let (points, normals): (Vec<_>, Vec<_>) = vertices.iter().map(transform).unzip();
        let [points, normals] =
            [points, normals].map(|rows| self.document.floats(&rows, Some(ArrayBuffer)));
        [points, normals, self.document.indices(triangles.as_flattened())]
    }

    pub(super) fn mesh(
        &mut self,
        name: &str,
        [points, normals, indices]: Arrays,
        material: Index<Material>,
    ) -> Index<gltf_json::Mesh> {
        let attributes =
            [(Valid(Semantic::Positions), points), (Valid(Semantic::Normals), normals)];
        let primitive = Primitive {
            attributes: attributes.into(),
            indices: Some(indices),
            material: Some(material),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: Default::default(),
        };
        self.document.root.push(gltf_json::Mesh {
            name: Some(name.into()),
            primitives: vec![primitive],
            weights: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    pub(super) fn animate<const N: usize>(
        &mut self,
        node: Index<Node>,
        property: Property,
        interpolation: Interpolation,
        values: &[[f32; N]],
    ) {
        let sampler = Sampler {
            input: self.times,
            output: self.document.floats(values, None),
            interpolation: Valid(interpolation),
            extensions: None,
            extras: Default::default(),
        };
        let path = Valid(property);
        self.animation.channels.push(Channel {
            sampler: Index::push(&mut self.animation.samplers, sampler),
            target: Target { node, path, extensions: None, extras: Default::default() },
            extensions: None,
            extras: Default::default(),
        });
    }

    pub(super) fn finish(mut self, top: Index<Node>) -> io::Result<Vec<u8>> {
        let root = &mut self.document.root;
        let scene =
            Scene { nodes: vec![top], name: None, extensions: None, extras: Default::default() };
        root.scene = Some(root.push(scene));
        root.push(self.animation);
        root.asset.generator = Some(concat!("sphyl ", env!("CARGO_PKG_VERSION")).into());
        self.document.into_glb()
    }
}
