//! A model's meshes and colours in `render`, `view` and `export`, against the sizes in its file.

use std::f64::consts::PI;

use serde_json::{Value, json};
use sphyl_physics::glam::{DQuat, DVec3};

use crate::glb::{Glb, index};
use crate::render::Picture;
use crate::sandbox::Sandbox;
use crate::served::Served;

const TURNTABLE: &str = include_str!("looks/turntable.xml");
const HUB: &str = "</script><img src=x>";

fn with_turntable() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("model.xml", TURNTABLE);
    sandbox
}

/// How many pixels are strong in just the channels that are 1 in `hue`.
fn area(picture: &Picture, hue: [u8; 3]) -> f64 {
    let is_of_hue = |pixel: &&[u8; 3]| {
        let levels =
            |strong| (0..3).filter(move |&k| hue[k] == strong).map(|k| f64::from(pixel[k]));
        levels(1).all(|strong| levels(0).all(|weak| strong > 1.5 * weak))
    };
    picture.pixels.iter().filter(is_of_hue).count() as f64
}

#[test]
fn from_above_each_form_has_its_colour_and_its_outline() {
    let sandbox = Sandbox::new();
    // Pressed flat, so that perspective changes no area.
    let flat = TURNTABLE.replace("0 0 .4", "0 0 .004").replace(".1 .2", ".1 .002");
    sandbox.write("model.xml", flat.replace(".15 .2", ".15 .02"));
    let picture = |threads: usize| {
        let flags = format!("--elevation 90 --size 600x600 --no-captions --threads {threads}");
        sandbox.run(&format!("render model.xml {flags} -o a.png")).succeeds();
        sandbox.bytes("a.png")
    };
    assert!(picture(1) == picture(3));
    let picture = Picture::of_png(&sandbox.bytes("a.png"));
    let per_square_metre = area(&picture, [0, 1, 0]) / (PI * 0.01);
    assert!(per_square_metre > 200.0 * 200.0, "the camera frames the hub, and not the terrain");
    for (hue, expected) in [([1, 0, 0], 0.03), ([1, 0, 1], 0.03), ([0, 0, 1], PI * 0.015)] {
        let share = area(&picture, hue) / per_square_metre / expected;
        assert!((share - 1.0).abs() < 0.06, "{hue:?}: {share}");
    }
}

#[test]
fn a_mesh_casts_the_shadow_of_the_box_that_it_copies() {
    let sandbox = Sandbox::new();
    let corners = "-1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1  1 -1 -1  1 -1 1  1 1 -1  1 1 1";
    let shadow = |geom: &str| {
        let model = format!(
            r#"<mujoco><asset><mesh name="cube" vertex="{corners}" scale=".1 .1 .1"/></asset><worldbody>
            <geom type="plane" size="1 1 1"/><geom type="cylinder" size=".001 .001" pos="0 0 -1"/>
            <body pos="0 0 .2"><freejoint/><geom {geom} rgba="1 0 0 1"/></body></worldbody></mujoco>"#
        );
        sandbox.write("a.xml", model);
        sandbox.run("render a.xml --size 200x150 --no-captions -o a.png").succeeds();
        let is_shade = |&[red, _, blue]: &[u8; 3]| red < 185 && blue > 110;
        Vec::from_iter(Picture::of_png(&sandbox.bytes("a.png")).pixels.iter().map(is_shade))
    };
    let (mesh, solid) =
        (shadow(r#"type="mesh" mesh="cube""#), shadow(r#"type="box" size=".1 .1 .1""#));
    let size = solid.iter().filter(|&&is_shade| is_shade).count();
    let differences = mesh.iter().zip(&solid).filter(|(a, b)| a != b).count();
    assert!(size > 500 && differences < size / 4, "{differences} of {size} pixels differ");
}

#[test]
fn gltf_has_a_shared_mesh_once_and_turns_it_with_the_hub() {
    let sandbox = with_turntable();
    sandbox.run("export model.xml --keyframe spin --duration 1 -o a.glb").succeeds();
    let glb = Glb::read(&sandbox.bytes("a.glb"));
    assert_eq!(glb.list("nodes")[0]["name"], HUB);
    let coloured = |colour: Value| {
        let mut nodes = glb.list("nodes").iter().enumerate();
        let found = nodes.find_map(|(number, node)| {
            let primitive = &glb.list("meshes")[node["mesh"].as_u64()? as usize]["primitives"][0];
            let surface =
                &glb.list("materials")[index(&primitive["material"])]["pbrMetallicRoughness"];
            (surface["baseColorFactor"] == colour)
                .then_some((number, &primitive["attributes"]["POSITION"]))
        });
        found.unwrap()
    };
    let (red, magenta) = (coloured(json!([1., 0., 0., 1.])), coloured(json!([1., 0., 1., 1.])));
    assert_eq!(red.1, magenta.1);

    let wedge = [DVec3::ZERO, DVec3::X * 0.3, DVec3::Y * 0.2, DVec3::Z * 0.4];
    for ((node, points), x) in [(red, 0.4), (magenta, -0.7)] {
        for key in [0, 60] {
            let turn = DQuat::from_rotation_z(0.5 + key as f64 / 60.0);
            let corners = wedge.map(|corner| turn * (corner + DVec3::new(x, 0.0, 0.5)));
            for point in glb.numbers(points).chunks(3).map(DVec3::from_slice) {
                let DVec3 { x, y, z } = glb.pose(node, key) * point;
                assert!(corners.iter().any(|corner| corner.distance(DVec3::new(x, -z, y)) < 1e-3));
            }
        }
    }
}

#[test]
fn stl_has_the_start_pose_without_the_terrain() {
    let sandbox = Sandbox::new();
    sandbox.write("model.xml", TURNTABLE.replace("qpos=\"0.5\"", "qpos=\"1.5707963\""));
    sandbox.run("export model.xml --keyframe spin -o a.stl").succeeds();
    let triangles = crate::stl::read(&sandbox.bytes("a.stl"));
    let volume: f64 = triangles.iter().map(|&[_, a, b, c]| a.dot(b.cross(c)) / 6e9).sum();
    let expected = 2.0 * 0.004 + PI * 0.004 + PI * 0.004;
    assert!((volume / expected - 1.0).abs() < 0.005, "{volume}");
    let highest = triangles.iter().flat_map(|it| &it[1..]).fold(DVec3::ZERO, |a, &b| a.max(b));
    assert!(highest.distance(DVec3::new(525.0, 700.0, 600.0)) < 0.1, "{highest}");
}

#[test]
fn the_viewer_sends_a_shared_mesh_once_and_names_as_text() {
    let sandbox = with_turntable();
    let served = Served::start(&sandbox, "view model.xml --duration 1");
    let (_, page) = served.get("/");
    let (_, data) = page.split_once("id=\"data\">").unwrap();
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(data["link_names"][0], HUB);
    assert_eq!(data["clip"]["centres"].as_array().unwrap().len(), 61);
    let solids = data["clip"]["solids"].as_array().unwrap();
    assert_eq!(Vec::from_iter(solids.iter().map(|it| index(&it["skin"]))), [0, 0, 1, 2, 3]);
    assert_eq!((&solids[4]["terrain"], &solids[4]["scenery"]), (&json!(true), &json!(true)));
}

#[test]
fn flags_and_formats_that_do_not_fit_are_refused() {
    let sandbox = with_turntable();
    sandbox.run("export model.xml -o a.gen").refuses(&["model.xml", ".glb or .stl"]);
    sandbox.run("export model.xml --against eel -o a.glb").refuses(&["model.xml", "--against"]);
    sandbox.run("export eel --duration 1 -o a.glb").refuses(&["eel", "--duration needs a model"]);
    sandbox.run("view eel --drive sine").refuses(&["eel", "--drive needs a model"]);
    sandbox.run("view model.xml --keyframe home").refuses(&["model.xml", "\"home\"", "\"spin\""]);
    sandbox.write("empty.xml", "<mujoco/>");
    sandbox.run("view empty.xml").refuses(&["empty.xml"]);
}
