//! MJCF, URDF, their meshes, and tables of controls.

use sphyl_physics::mjcf::{self, Options, Scene};
use sphyl_physics::{Backend, Batch, Model, urdf};

use super::{Dice, fuzz, fuzz_text, spoil_binary};
use crate::sandbox::{Sandbox, repository_file};

const OBJ: &str = "o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 0 1\n\
                   f 1//1 3//1 2//1\nf 1//1 2//1 4//1\nf 2//1 3//1 4//1\nf -4//1 -1//1 -2//1\n";
const COLLADA: &str = r##"<COLLADA><asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<geometry id="g"><mesh><source id="s"><float_array>0 0 0 2 0 0 0 2 0 0 0 2</float_array></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist><input semantic="VERTEX" source="#v" offset="0"/><vcount>3 3 3 3</vcount>
<p>0 2 1 0 1 3 1 2 3 0 3 2</p></polylist></mesh></geometry>
<visual_scene><node id="n"><translate>0 0 4</translate><rotate>1 0 0 90</rotate><scale>1 2 1</scale>
<instance_geometry url="#g"/></node></visual_scene></COLLADA>"##;

/// Whether it compiles. If so, it is stepped and written again.
fn exercise(scene: &Scene) -> bool {
    let Ok(model) = Model::new(&scene.body, &scene.world) else { return false };
    let stored = scene.keyframes.iter().filter_map(|key| model.state(&key.qpos, &key.qvel).ok());
    for start in stored.take(2).chain([model.rest_state()]) {
        let mut batch = Batch::new(Backend::Widest);
        batch.load(0, &model, &start, 0.01);
        (0..3).for_each(|_| batch.step());
    }
    mjcf::write(scene).is_ok()
}

#[test]
fn models() {
    let seeds = ["bounds", "cart-pole", "classes", "masses", "obstacles"].map(|name| {
        let text = std::fs::read_to_string(repository_file(&format!("tests/models/{name}.xml")));
        text.unwrap().replace("\"parts/", &format!("\"{}/", repository_file("tests/models/parts")))
    });
    fuzz_text(1500, &seeds, |text| mjcf::parse(text).is_ok_and(|scene| exercise(&scene)));
}

fn read_urdf(sandbox: &Sandbox, text: &str) -> bool {
    sandbox.write("robot.urdf", text);
    let mut options = Options::default();
    (options.visuals, options.floating) = (true, true);
    urdf::read(sandbox.path("robot.urdf"), options).is_ok_and(|scene| exercise(&scene))
}

#[test]
fn robots() {
    let sandbox = Sandbox::new();
    fuzz_text(500, &[include_str!("../models/crane.urdf")], |text| read_urdf(&sandbox, text));
}

#[test]
fn meshes() {
    let sandbox = Sandbox::new();
    let read = |name: &str, bytes: &[u8]| {
        sandbox.write(name, bytes);
        let geometry = format!("<geometry><mesh filename='{name}'/></geometry>");
        let link = format!("<collision>{geometry}</collision><visual>{geometry}</visual>");
        let mass = "<mass value='1'/><inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/>";
        let text = format!(
            "<robot name='r'><link name='a'><inertial>{mass}</inertial>{link}</link></robot>"
        );
        read_urdf(&sandbox, &text)
    };
    let corners = [[0.0f32; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let faces = [[0u32, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]];
    let (mut text, mut binary) =
        ("solid a\n".to_owned(), [&[0; 80][..], &4u32.to_le_bytes()].concat());
    for face in faces.map(|face| face.map(|corner| corners[corner as usize])) {
        let vertices = face.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        text += &format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n");
        let numbers = [0.0; 3].into_iter().chain(face.concat());
        binary.extend(numbers.flat_map(f32::to_le_bytes).chain([0; 2]));
    }
    for (name, seed) in [("a.obj", OBJ), ("a.dae", COLLADA), ("a.stl", &(text + "endsolid a\n"))] {
        fuzz_text(200, &[seed], |text| read(name, text.as_bytes()));
    }
    let words = [4, 0, 0, 4].into_iter().chain(corners.concat().into_iter().map(f32::to_bits));
    let msh = words.chain(faces.concat()).flat_map(u32::to_le_bytes).collect();
    let spoil = |seed: &[u8], dice: &mut Dice| {
        let mut bytes = seed.to_vec();
        spoil_binary(&mut bytes, dice);
        bytes
    };
    for (name, seed) in [("a.stl", binary), ("a.msh", msh)] {
        fuzz(200, &[seed], spoil, |bytes| read(name, bytes));
    }
}

#[test]
fn tables_of_controls() {
    let sandbox = Sandbox::new();
    let motor = "<actuator><motor name='a' joint='j'/><motor name='b' joint='j'/></actuator>";
    let body = "<worldbody><body><joint name='j'/><geom size='0.1'/></body></worldbody>";
    sandbox.write("a.xml", format!("<mujoco>{body}{motor}</mujoco>"));
    let seeds =
        ["time,a,b\n0,1,-1\n0.02,0.5,2\n", "A title\n\nTime (s);\"B\";a\n0;1,5;2\n0,02;3;4\n"];
    fuzz_text(40, &seeds, |text| {
        sandbox.write("a.csv", text);
        let finished = sandbox.run("sim a.xml --controls a.csv --duration 0.05");
        assert!(matches!(finished.code, Some(0 | 2)), "{}", finished.stderr);
        finished.code == Some(0)
    });
}
