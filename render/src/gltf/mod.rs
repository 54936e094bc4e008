//! A recording as an animation in binary glTF 2.0.
//!
//! Each link is a node under its parent's, with a keyframe for every frame. All is in our own axes,
//! under one node that turns z up into glTF's y up. Level ground is left to the viewer.

mod buffer;

use std::collections::BTreeMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::io;

use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::buffer::Target::ArrayBuffer;
use gltf_json::material::{EmissiveFactor, PbrBaseColorFactor, StrengthFactor};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::scene::UnitQuaternion;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Animation, Index, Material, Node, Scene};
use sphyl_physics::glam::Quat;
use sphyl_physics::{Geometry, Pose};

use crate::colour::{LIGHT_COLOUR, Rgb, linear};
use crate::mesh::{Mesh, Vertex, ground_around};
use crate::recording::{FRAME_RATE, Recording};
use buffer::Document;

const GROUND_COLOUR: Rgb = [224, 216, 200];
/// Of the ball that stands for a follower's light, in metres.
const LIGHT_RADIUS: f64 = 0.1;

/// What a recording does not say about one of its links.
pub struct Link {
    name: String,
    parent: Option<usize>,
    material: String,
}

impl Link {
    /// Links that name the same material share it, and so have one colour.
    pub fn new(name: String, parent: Option<usize>, material: String) -> Self {
        Self { name, parent, material }
    }
}

/// The contents of a `.glb` file whose top node is `name`, and whose one animation is `animation`.
/// `links` has an entry for each of the recording's.
///
/// # Errors
/// If the file would exceed the format's 4 GiB.
pub fn encode(
    recording: &Recording,
    links: &[Link],
    name: &str,
    animation: &str,
) -> io::Result<Vec<u8>> {
    let mut file = Builder::new(recording.frames.len(), animation);
    for (index, link) in links.iter().enumerate() {
        let (positions, rotations) = keyframes(recording, index, link.parent);
        let node = file.document.root.push(Node {
            translation: Some(positions[0]),
            rotation: Some(UnitQuaternion(rotations[0])),
            ..named(&link.name)
        });
        file.animate(node, Property::Translation, Interpolation::Linear, &positions);
        file.animate(node, Property::Rotation, Interpolation::Linear, &rotations);
    }
    let y_up = UnitQuaternion([-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]);
    let top = file.document.root.push(Node { rotation: Some(y_up), ..named(name) });
    let node_of = |link: usize| Index::new(link as u32);
    for (index, link) in links.iter().enumerate() {
        file.add_child(link.parent.map_or(top, node_of), node_of(index));
    }

    let mut materials = BTreeMap::new();
    for (number, solid) in recording.solids.iter().enumerate() {
        let name = &links[solid.link].material;
        let root = &mut file.document.root;
        let index = *materials.entry(name).or_insert_with(|| root.push(Material::default()));
        root.materials[index.value()] = dielectric(name, solid.colour, 0.4);
        let (name, mesh) = (format!("solid {number}"), Mesh::of(solid.geometry));
        file.add_mesh(node_of(solid.link), &name, mesh, solid.pose, index);
    }
    if let Some(ground) = recording.world.ground.as_ref().filter(|ground| !ground.is_level()) {
        let area = ground_around(ground, recording.frames.iter().map(|it| it.centre_of_mass));
        let material = file.document.root.push(dielectric("ground", GROUND_COLOUR, 1.0));
        file.add_mesh(top, "ground", Mesh::of_ground(ground, area), ground.pose, material);
        for blocks in Mesh::of_blocks(ground, area) {
            file.add_mesh(top, "blocks", blocks, ground.pose, material);
        }
    }
    let lights = recording.frames.iter().map(|frame| Some(frame.light?.as_vec3().to_array()));
    if let Some(positions) = lights.collect::<Option<Vec<_>>>() {
        let material = file.document.root.push(Material {
            name: Some("light".into()),
            emissive_factor: EmissiveFactor(linear(LIGHT_COLOUR)),
            ..Material::default()
        });
        let ball = Mesh::of(Geometry::Sphere { radius: LIGHT_RADIUS });
        let node = file.add_mesh(top, "light", ball, Pose::IDENTITY, material);
        file.document.root.nodes[node.value()].translation = Some(positions[0]);
        file.animate(node, Property::Translation, Interpolation::Step, &positions);
    }
    file.finish(top)
}

fn named(name: &str) -> Node {
    Node { name: Some(name.into()), ..Node::default() }
}

fn dielectric(name: &str, colour: Rgb, roughness: f32) -> Material {
    let mut material = Material { name: Some(name.into()), ..Material::default() };
    let ([r, g, b], surface) = (linear(colour), &mut material.pbr_metallic_roughness);
    surface.base_color_factor = PbrBaseColorFactor([r, g, b, 1.0]);
    surface.metallic_factor = StrengthFactor(0.0);
    surface.roughness_factor = StrengthFactor(roughness);
    material
}

/// A link's position and quaternion (x y z w) in its parent's frame, in each frame.
fn keyframes(
    recording: &Recording,
    link: usize,
    parent: Option<usize>,
) -> (Vec<[f32; 3]>, Vec<[f32; 4]>) {
    let mut last = Quat::IDENTITY;
    let keyframes = recording.frames.iter().map(|frame| {
        let unit = |link: usize| Pose {
            orientation: frame.links[link].orientation.normalize(),
            ..frame.links[link]
        };
        let pose = parent.map_or(Pose::IDENTITY, unit).inverse() * unit(link);
        // Of q and −q, the one nearer the last, so that no player interpolates the long way round.
        let rotation = pose.orientation.as_quat();
        last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
        (pose.position.as_vec3().to_array(), last.to_array())
    });
    keyframes.unzip()
}

struct Builder {
    document: Document,
    animation: Animation,
    /// Of every channel's keyframes.
    times: Index<Accessor>,
}

impl Builder {
    fn new(frames: usize, animation: &str) -> Self {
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

    fn add_child(&mut self, parent: Index<Node>, child: Index<Node>) {
        self.document.root.nodes[parent.value()].children.get_or_insert_default().push(child);
    }

    /// A new node under `parent`, with the mesh's vertices moved to `pose`.
    fn add_mesh(
        &mut self,
        parent: Index<Node>,
        name: &str,
        Mesh { vertices, triangles }: Mesh,
        pose: Pose,
        material: Index<Material>,
    ) -> Index<Node> {
        let (position, rotation) = (pose.position.as_vec3(), pose.orientation.as_quat());
        let transform = |&(point, normal): &Vertex| {
            ((position + rotation * point).to_array(), (rotation * normal).to_array())
        };
        let (points, normals): (Vec<_>, Vec<_>) = vertices.iter().map(transform).unzip();
        let attributes = [(Semantic::Positions, points), (Semantic::Normals, normals)]
            .map(|(kind, rows)| (Valid(kind), self.document.floats(&rows, Some(ArrayBuffer))));
        let primitive = Primitive {
            attributes: attributes.into(),
            indices: Some(self.document.indices(triangles.as_flattened())),
            material: Some(material),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: Default::default(),
        };
        let mesh = self.document.root.push(gltf_json::Mesh {
            name: Some(name.into()),
            primitives: vec![primitive],
            weights: None,
            extensions: None,
            extras: Default::default(),
        });
        let node = self.document.root.push(Node { mesh: Some(mesh), ..named(name) });
        self.add_child(parent, node);
        node
    }

    fn animate<const N: usize>(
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

    fn finish(mut self, top: Index<Node>) -> io::Result<Vec<u8>> {
        let root = &mut self.document.root;
        let scene =
            Scene { nodes: vec![top], name: None, extensions: None, extras: Default::default() };
        root.scene = Some(root.push(scene));
        root.push(self.animation);
        root.asset.generator = Some(concat!("sphyl ", env!("CARGO_PKG_VERSION")).into());
        self.document.into_glb()
    }
}
