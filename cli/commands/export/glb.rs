//! A creature's trial as an animation in binary glTF 2.0.
//!
//! Each link is a node under its parent's, with a keyframe at every tick. All is in our own axes,
//! under one node that turns z up into glTF's y up.

mod scenery;

use std::f32::consts::FRAC_1_SQRT_2;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sphyl_physics::Pose;
use sphyl_physics::glam::Quat;

use super::Subject;
use super::mesh::{Mesh, Vertex};
use crate::recording::{FRAME_RATE, LONGEST_RECORDING, Recording, linear};
use crate::terminal::output;

// The format's own numbers.
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let Subject { path, creature, phenotype } = subject;
    let mut plan = creature.trial_plan(phenotype);
    if plan.duration > LONGEST_RECORDING {
        output::warn(format!(
            "{}: only its first {LONGEST_RECORDING} s are exported",
            path.display()
        ));
        plan.duration = LONGEST_RECORDING;
    }
    let task = creature.settings.task.to_string();
    let links = plan.place(&phenotype.body).links;
    let recording = Recording::of_trial(phenotype, plan);
    recording.warn_if_unstable(path);

    let mut data = Data::default();
    let ticks = (0..recording.frames.len()).map(|tick| [(tick as f64 / FRAME_RATE) as f32]);
    let times = data.floats(&ticks.collect::<Vec<_>>(), None);
    let (mut nodes, mut samplers, mut channels) = (Vec::new(), Vec::new(), Vec::new());
    // What a link is made of: a gene's material, or else the rival's or the cube's.
    let (of_rival, of_cube) = (usize::MAX - 1, usize::MAX);
    let gene_of = |link: usize| match phenotype.genes.get(link) {
        Some(&gene) => gene,
        None if link + 1 < links.len() => of_rival,
        None => of_cube,
    };
    let label = |gene: usize, own: String, rivals: String| match gene {
        _ if gene == of_cube => "cube".into(),
        _ if gene == of_rival => rivals,
        _ => own,
    };
    for (index, link) in links.iter().enumerate() {
        let (shifts, turns) = keyframes(&recording, index, link.parent);
        let rivals = format!("rival part {}", index.saturating_sub(recording.own_links));
        let name = label(gene_of(index), format!("part {index}"), rivals);
        nodes.push(json!({"name": name, "translation": shifts[0], "rotation": turns[0]}));
        let tracks =
            [("translation", data.floats(&shifts, None)), ("rotation", data.floats(&turns, None))];
        for (path, values) in tracks {
            channels
                .push(json!({"sampler": samplers.len(), "target": {"node": index, "path": path}}));
            samplers.push(json!({"input": times, "output": values, "interpolation": "LINEAR"}));
        }
    }
    let top = nodes.len();
    let name = creature.name.as_deref().unwrap_or("creature");
    nodes.push(json!({"name": name, "rotation": [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]}));
    for (index, link) in links.iter().enumerate() {
        adopt(&mut nodes[link.parent.unwrap_or(top)], index);
    }

    let mut genes: Vec<usize> = (0..links.len()).map(gene_of).collect();
    genes.sort_unstable();
    genes.dedup();
    let (mut meshes, mut materials) = (Vec::new(), vec![Value::Null; genes.len()]);
    for solid in &recording.solids {
        let gene = gene_of(solid.link);
        let material = genes.partition_point(|&other| other < gene);
        let [r, g, b] = linear(solid.colour);
        let finish = json!({"baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.4});
        materials[material] = json!({"name": label(gene, format!("gene {gene}"), "rival".into()), "pbrMetallicRoughness": finish});
        let (name, node) = (format!("solid {}", meshes.len()), nodes.len());
        adopt(&mut nodes[solid.link], node);
        nodes.push(json!({"name": name, "mesh": meshes.len()}));
        meshes.push(json!({"name": name, "primitives": [data.primitive(Mesh::of(solid.geometry), solid.pose, material)]}));
    }
    let mut add = |name: &str, (primitive, mut material): scenery::Prop, materials: &mut Vec<_>| {
        let node = nodes.len();
        adopt(&mut nodes[top], node);
        nodes.push(json!({"name": name, "mesh": meshes.len()}));
        meshes.push(json!({"name": name, "primitives": [primitive]}));
        material["name"] = name.into();
        materials.push(material);
        node
    };
    if let Some(ground) = scenery::ground(&recording, &mut data, materials.len()) {
        add("ground", ground, &mut materials);
    }
    if let Some((lamp, places)) = scenery::light(&recording, &mut data, materials.len()) {
        let (node, output) = (add("light", lamp, &mut materials), data.floats(&places, None));
        nodes[node]["translation"] = json!(places[0]);
        channels.push(
            json!({"sampler": samplers.len(), "target": {"node": node, "path": "translation"}}),
        );
        samplers.push(json!({"input": times, "output": output, "interpolation": "STEP"}));
    }
    let document = json!({
        "asset": {"version": "2.0", "generator": concat!("sphyl ", env!("CARGO_PKG_VERSION"))},
        "scene": 0,
        "scenes": [{"nodes": [top]}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "animations": [{"name": task, "samplers": samplers, "channels": channels}],
        "accessors": data.accessors,
        "bufferViews": data.views,
        "buffers": [{"byteLength": data.bytes.len()}],
    });
    Ok(vec![(out.into(), container(serde_json::to_vec(&document)?, data.bytes)?)])
}

fn adopt(parent: &mut Value, child: usize) {
    match parent["children"].as_array_mut() {
        Some(children) => children.push(child.into()),
        None => parent["children"] = json!([child]),
    }
}

/// A link's position and quaternion (x y z w) in its parent's frame, at each tick.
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
        // Of a turn's two quaternions, the one nearer the last, so that no player goes the long way.
        let turn = pose.orientation.as_quat();
        last = if turn.dot(last) < 0.0 { -turn } else { turn };
        (pose.position.as_vec3().to_array(), last.to_array())
    });
    keyframes.unzip()
}

/// A header, then the JSON and the binary chunk, each padded to four bytes.
fn container(json: Vec<u8>, binary: Vec<u8>) -> anyhow::Result<Vec<u8>> {
    let mut chunks = Vec::new();
    for (kind, mut chunk, padding) in [(b"JSON", json, b' '), (b"BIN\0", binary, 0)] {
        chunk.resize(chunk.len().next_multiple_of(4), padding);
        chunks.extend([&u32::try_from(chunk.len())?.to_le_bytes(), kind, &chunk[..]].concat());
    }
    let length = u32::try_from(12 + chunks.len())?;
    Ok([b"glTF", &2_u32.to_le_bytes(), &length.to_le_bytes(), &chunks[..]].concat())
}

/// The binary chunk, and what describes it.
#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    /// Stores an array, and gives its accessor's number.
    fn add(&mut self, bytes: Vec<u8>, target: Option<u32>, mut accessor: Value) -> usize {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        accessor["bufferView"] = self.views.len().into();
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.push(view);
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(&mut self, rows: &[[f32; N]], target: Option<u32>) -> usize {
        let extreme = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..N).map(|column| rows.iter().map(|row| row[column]).reduce(pick)).collect()
        };
        let accessor = json!({
            "type": if N == 1 { "SCALAR".into() } else { format!("VEC{N}") },
            "componentType": FLOAT,
            "count": rows.len(),
            "min": extreme(f32::min),
            "max": extreme(f32::max),
        });
        self.add(
            rows.iter().flatten().flat_map(|value| value.to_le_bytes()).collect(),
            target,
            accessor,
        )
    }

    /// A mesh's triangles, put at `pose`.
    fn primitive(&mut self, mesh: Mesh, pose: Pose, material: usize) -> Value {
        let Mesh { vertices, triangles } = mesh;
        let (shift, turn) = (pose.position.as_vec3(), pose.orientation.as_quat());
        let place = |&(point, normal): &Vertex| {
            ((shift + turn * point).to_array(), (turn * normal).to_array())
        };
        let (points, normals): (Vec<_>, Vec<_>) = vertices.iter().map(place).unzip();
        let bytes: Vec<u8> = triangles.into_iter().flatten().flat_map(u16::to_le_bytes).collect();
        let indices =
            json!({"type": "SCALAR", "componentType": UNSIGNED_SHORT, "count": bytes.len() / 2});
        let [points, normals] =
            [points, normals].map(|rows| self.floats(&rows, Some(VERTEX_BUFFER)));
        json!({
            "attributes": {"POSITION": points, "NORMAL": normals},
            "indices": self.add(bytes, Some(INDEX_BUFFER), indices),
            "material": material,
        })
    }
}
