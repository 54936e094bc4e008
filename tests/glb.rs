//! `sphyl export -o X.glb`, played back as a glTF viewer would and compared with the engine.

use std::path::Path;

use serde_json::Value;
use sphyl_evolve::{Creature, Trial};
use sphyl_physics::Pose;
use sphyl_physics::glam::{DQuat, DVec3};

use crate::inspect::{AWKWARD_NAME, named};
use crate::sandbox::{Sandbox, repository_file};

pub(crate) struct Glb {
    document: Value,
    binary: Vec<u8>,
}

pub(crate) fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Glb {
    pub(crate) fn read(bytes: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&bytes[..4], word(4), word(8)), (&b"glTF"[..], 2, bytes.len()));
        let (json, rest) = bytes[20..].split_at(word(12));
        Self { document: serde_json::from_slice(json).unwrap(), binary: rest[8..].to_vec() }
    }

    pub(crate) fn list(&self, key: &str) -> &[Value] {
        self.document[key].as_array().unwrap()
    }

    pub(crate) fn numbers(&self, accessor: &Value) -> Vec<f64> {
        let accessor = &self.list("accessors")[index(accessor)];
        let view = &self.list("bufferViews")[index(&accessor["bufferView"])];
        let bytes = &self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])];
        if accessor["componentType"] == 5126 {
            bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
        } else {
            bytes.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()).collect()
        }
    }

    /// A node's pose in the scene at a keyframe.
    pub(crate) fn pose(&self, node: usize, key: usize) -> Pose {
        let (nodes, animation) = (self.list("nodes"), &self.document["animations"][0]);
        let value = |path: &str, width: usize| -> Option<Vec<f64>> {
            let mut channels = animation["channels"].as_array().unwrap().iter();
            match channels.find(|it| it["target"]["node"] == node && it["target"]["path"] == path) {
                Some(channel) => {
                    let sampler = &animation["samplers"][index(&channel["sampler"])];
                    assert!(
                        (self.numbers(&sampler["input"])[key] - key as f64 / 60.0).abs() < 1e-5
                    );
                    Some(self.numbers(&sampler["output"])[key * width..][..width].to_vec())
                }
                None => serde_json::from_value(nodes[node][path].clone()).unwrap(),
            }
        };
        let local = Pose::new(
            value("translation", 3).map_or(DVec3::ZERO, |numbers| DVec3::from_slice(&numbers)),
            value("rotation", 4).map_or(DQuat::IDENTITY, |numbers| DQuat::from_slice(&numbers)),
        );
        let holds = |other: &Value| {
            other["children"].as_array().is_some_and(|all| all.contains(&node.into()))
        };
        nodes.iter().position(holds).map_or(local, |parent| self.pose(parent, key) * local)
    }
}

#[test]
fn every_vertex_follows_the_engine_with_y_up() {
    let sandbox = Sandbox::new();
    let mut boxes: Value = serde_json::from_str(&named(AWKWARD_NAME)).unwrap();
    boxes["settings"]["genome"]["shape"] = "box".into();
    boxes["settings"]["genome"]["self_collision"] = false.into();
    sandbox.write("boxes.json", boxes.to_string());
    for path in [Path::new(&repository_file("zoo/bounder.json")), &sandbox.path("boxes.json")] {
        sandbox.run_args(&["export", path.to_str().unwrap(), "-o", "a.glb"]).succeeds();
        let glb = Glb::read(&sandbox.bytes("a.glb"));
        let creature = Creature::open(path).unwrap();
        let top = &glb.list("nodes")[index(&glb.document["scenes"][0]["nodes"][0])];
        assert_eq!(top["name"].as_str(), creature.name.as_deref());

        let phenotype = creature.grow().unwrap();
        let (links, mut ticks) = (&phenotype.body.links, Vec::<Vec<Pose>>::new());
        Trial::new(&phenotype, creature.settings.trial_plan())
            .observed_by(|moment, simulation| {
                if !moment.settling {
                    ticks.push((0..links.len()).map(|link| simulation.link_pose(link)).collect());
                }
            })
            .run();
        assert_eq!(glb.list("meshes").len(), links.len());
        for (link, mesh) in glb.list("meshes").iter().enumerate() {
            let (shape, primitive) = (&links[link].shapes[0], &mesh["primitives"][0]);
            let points = glb.numbers(&primitive["attributes"]["POSITION"]);
            let points: Vec<_> = points.chunks(3).map(DVec3::from_slice).collect();

            // The volume comes out right only if the mesh is closed and faces outward.
            let corner = |number: f64| points[number as usize];
            let sixfold = |c: &[f64]| corner(c[0]).dot(corner(c[1]).cross(corner(c[2])));
            let volume: f64 = glb.numbers(&primitive["indices"]).chunks(3).map(sixfold).sum();
            assert!((volume / 6.0 / shape.geometry.volume() - 1.0).abs() < 0.02, "link {link}");

            let node = glb.list("nodes").iter().position(|node| node["mesh"] == link).unwrap();
            let (core, radius) = shape.geometry.core_and_radius();
            for tick in [0, 1, ticks.len() / 2, ticks.len() - 1] {
                let (played, solid) = (glb.pose(node, tick), ticks[tick][link] * shape.pose);
                for point in points.iter().map(|&point| played * point) {
                    let local = solid.inverse() * DVec3::new(point.x, -point.z, point.y);
                    let off_the_surface = local.distance(local.signum() * core) - radius;
                    assert!(
                        off_the_surface.abs() < 1e-4,
                        "link {link}, tick {tick}: {off_the_surface}"
                    );
                }
            }
        }
    }
}
