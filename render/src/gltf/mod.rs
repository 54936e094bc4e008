//! A recording as an animation in binary glTF 2.0.
//!
//! Each link is a node under its parent's, with a keyframe for every frame. All is in our own axes,
//! under one node that turns z up into glTF's y up. Level ground is left to the viewer.

mod buffer;
mod builder;

use std::collections::BTreeMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::io;
use std::sync::Arc;

use gltf_json::animation::{Interpolation, Property};
use gltf_json::material::{EmissiveFactor, PbrBaseColorFactor, StrengthFactor};
use gltf_json::scene::UnitQuaternion;
use gltf_json::{Index, Material, Node};
use sphyl_physics::glam::Quat;
use sphyl_physics::{Geometry, Pose};

use crate::colour::{GROUND_COLOUR, LIGHT_COLOUR, Rgb, linear};
use crate::mesh::{Mesh, ground_around};
use crate::recording::Recording;
use builder::{Builder, named};

/// Of the ball that stands for a follower's light, in metres.
const LIGHT_RADIUS: f64 = 0.1;

/// What a recording does not say about one of its links.
pub struct Link {
    name: String,
    parent: Option<usize>,
    material: String,
}

impl Link {
    /// Links that name the same material share it, and so have one colour. A model's visuals
    /// have a material for each of their colours instead.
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

    add_solids(&mut file, recording, links);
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

/// Puts each under its link's node, which has the link's number. A skin is stored once.
fn add_solids(file: &mut Builder, recording: &Recording, links: &[Link]) {
    let (mut materials, mut stored, mut meshes) =
        (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for (number, solid) in recording.solids.iter().enumerate() {
        let [r, g, b] = solid.colour;
        let name = match solid.is_visual {
            true => format!("#{r:02x}{g:02x}{b:02x}"),
            false => links[solid.link].material.clone(),
        };
        // A model's meshes may be open, or wound either way.
        let surface =
            Material { double_sided: solid.is_visual, ..dielectric(&name, solid.colour, 0.4) };
        let root = &mut file.document.root;
        let material = *materials.entry(name).or_insert_with(|| root.push(Material::default()));
        root.materials[material.value()] = surface;

        let (name, link) = (format!("solid {number}"), Index::new(solid.link as u32));
        let Some(skin) = &solid.skin else {
            file.add_mesh(link, &name, Mesh::of(solid.geometry), solid.pose, material);
            continue;
        };
        let mesh = *meshes.entry((Arc::as_ptr(skin), material.value())).or_insert_with(|| {
            let arrays = stored
                .entry(Arc::as_ptr(skin))
                .or_insert_with(|| file.store(&skin.mesh, Pose::IDENTITY));
            file.mesh(&name, *arrays, material)
        });
        let node = file.document.root.push(Node {
            mesh: Some(mesh),
            translation: Some(solid.pose.position.as_vec3().to_array()),
            rotation: Some(UnitQuaternion(solid.pose.orientation.normalize().as_quat().to_array())),
            ..named(&name)
        });
        file.add_child(link, node);
    }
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
