use std::f64::consts::{PI, TAU};
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::file::{self, Part};
use super::{Format, MassRule, Mesh};
use crate::{Form, Geometry, Pose, Shape};

const HALF: DVec3 = DVec3::new(0.1, 0.2, 0.4);

fn cloud(points: impl IntoIterator<Item = DVec3>) -> Mesh {
    Mesh { vertices: points.into_iter().collect(), triangles: Vec::new() }
}

fn askew() -> Pose {
    Pose::new(DVec3::new(0.3, -1.0, 2.0), DQuat::from_scaled_axis(DVec3::new(0.4, -0.7, 1.1)))
}

/// A box filled with a lattice of points, rounded as a file's are.
fn lattice(half: DVec3, pose: Pose) -> Mesh {
    let point = |i: i32| DVec3::new((i % 9).into(), (i / 9 % 9).into(), (i / 81).into()) / 4.0;
    cloud((0..729).map(|i| (pose * ((point(i) - 1.0) * half)).as_vec3().as_dvec3()))
}

pub(crate) fn cuboid(half: DVec3) -> Mesh {
    let sign = |i: u8| DVec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }));
    cloud((0..8).map(|i| (sign(i) * half).as_vec3().as_dvec3())).contact_hull(8).unwrap()
}

fn prism(radius: f64, half_length: f64) -> Mesh {
    let rim = |i: i32| glam::DVec2::from_angle(TAU * f64::from(i) / 90.0) * radius;
    cloud((0..90).flat_map(|i| [-half_length, half_length].map(|z| rim(i).extend(z))))
}

fn globe(count: u32) -> Mesh {
    cloud((0..count).map(f64::from).map(|i| {
        let z = (2.0 * i + 1.0) / f64::from(count) - 1.0;
        (glam::DVec2::from_angle(2.399_963 * i) * (1.0 - z * z).sqrt()).extend(z)
    }))
}

pub(crate) fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid, though it is binary").into_bytes();
    bytes.extend((mesh.triangles.len() as u32).to_le_bytes());
    for corners in mesh.corners() {
        bytes.extend([0; 12]);
        bytes.extend(
            corners.iter().flat_map(|it| it.as_vec3().to_array()).flat_map(f32::to_le_bytes),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

fn parse(bytes: impl AsRef<[u8]>, format: Format) -> Result<Vec<Part>, String> {
    file::parse(bytes.as_ref(), Path::new("mesh"), format)
}

fn volume(mesh: &Mesh) -> f64 {
    mesh.inertia(MassRule::Exact).unwrap().mass
}

fn assert_near(a: DVec3, b: DVec3, tolerance: f64) {
    assert!(a.abs_diff_eq(b, tolerance), "{a} is not {b}");
}

/// How far the mesh reaches in a direction.
fn support(mesh: &Mesh, direction: DVec3) -> f64 {
    mesh.vertices.iter().map(|it| it.dot(direction)).fold(f64::MIN, f64::max)
}

#[test]
fn the_hull_of_a_lattice_is_its_box() {
    for pose in [Pose::IDENTITY, askew()] {
        let points = lattice(HALF, pose);
        let hull = Mesh::joined([&points, &points]).contact_hull(usize::MAX).unwrap();
        assert!(hull.vertices.len() <= 16 && (volume(&hull) - 0.064).abs() < 1e-6);
        assert!((volume(&points.hull(0.0, usize::MAX).unwrap()) - 0.064).abs() < 1e-6);
    }
}

#[test]
fn a_hull_leaves_out_only_what_is_near_it() {
    for points in [prism(0.1, 0.3), prism(0.1, 2e-5), prism(0.1, 0.0)] {
        let hull = points.contact_hull(usize::MAX).unwrap();
        for direction in globe(500).vertices {
            assert!(support(&points, direction) - support(&hull, direction) <= 1e-4);
        }
    }
    let ball = globe(5000);
    let counts = [20, usize::MAX].map(|most| ball.contact_hull(most).unwrap().vertices.len());
    assert_eq!(counts, [20, 256]);
    assert!(volume(&ball.contact_hull(usize::MAX).unwrap()) > 0.96 * 4.0 / 3.0 * PI);
    assert_eq!(ball.hull(0.0, usize::MAX).unwrap().vertices.len(), 5000);
    for line in [vec![], vec![DVec3::ONE; 5], vec![DVec3::ZERO, DVec3::X, DVec3::NEG_X]] {
        assert!(cloud(line).contact_hull(9).unwrap_err().contains("one line"));
    }
}

#[test]
fn meshes_weigh_what_the_closed_forms_do() {
    let fine = |points: Mesh| Form::Mesh(Arc::new(points.hull(0.0, usize::MAX).unwrap()));
    let stretched = |semi| globe(8000).transformed(DAffine3::from_scale(semi)).unwrap();
    let capsule =
        globe(8000).vertices.into_iter().map(|it| 0.1 * it + DVec3::Z * 0.2 * it.z.signum());
    for (mesh, form) in [
        (cuboid(HALF), Form::Solid(Geometry::Box { half_size: HALF })),
        (prism(0.1, 0.3), Form::Cylinder { radius: 0.1, half_length: 0.3 }),
        (stretched(DVec3::new(0.2, 0.21, 0.22)), Form::Ellipsoid(DVec3::new(0.2, 0.21, 0.22))),
        (cloud(capsule), Form::Solid(Geometry::Capsule { radius: 0.1, half_length: 0.2 })),
    ] {
        let mesh = fine(mesh);
        for shell in [false, true] {
            let (found, wanted) = (mesh.inertia(shell), form.inertia(shell));
            let mut moments = wanted.moments.to_array();
            moments.sort_by(|a, b| b.total_cmp(a));
            assert!((found.mass / wanted.mass - 1.0).abs() < 0.003, "{form:?}");
            assert_near(found.moments / DVec3::from(moments), DVec3::ONE, 0.005);
        }
        let (found, wanted) = (mesh.bounds(Pose::IDENTITY), form.bounds(Pose::IDENTITY));
        assert!((found.1.length() - wanted.1.length()).abs() < 1e-3);
    }
}

#[test]
fn the_legacy_rule_overcounts_and_a_mirror_keeps_the_volume() {
    let moved = |x| cuboid(HALF).transformed(DAffine3::from_translation(DVec3::X * x)).unwrap();
    let pair = Mesh::joined([&moved(-0.3), &moved(0.3)]);
    // The inner faces' pyramids, of height 0.2, count as positive and not negative.
    let legacy = 0.128 + 4.0 * 0.32 * 0.2 / 3.0;
    assert!((pair.inertia(MassRule::Legacy).unwrap().mass - legacy).abs() < 1e-6);
    let mirrored = pair.transformed(DAffine3::from_scale(DVec3::new(1.0, -2.0, 1.0))).unwrap();
    assert!((volume(&mirrored) - 0.256).abs() < 1e-6);
}

#[test]
fn fitted_solids_lie_inside_and_fill_much() {
    let hull = |points: Mesh| Form::Mesh(Arc::new(points.contact_hull(usize::MAX).unwrap()));
    let kind = |geometry| match geometry {
        Geometry::Sphere { .. } => "sphere",
        Geometry::Capsule { .. } => "capsule",
        Geometry::Box { .. } => "box",
    };
    for (form, wanted, share) in [
        (hull(lattice(HALF, askew())), "box", 0.9999),
        (hull(lattice(DVec3::splat(0.1), askew())), "box", 0.9999),
        (hull(prism(0.05, 0.3)), "capsule", 0.88),
        (hull(prism(0.3, 0.02)), "box", 0.6),
        (hull(globe(200)), "sphere", 0.9),
        (Form::Cylinder { radius: 0.05, half_length: 0.3 }, "capsule", 0.94),
        (Form::Cylinder { radius: 0.3, half_length: 0.02 }, "box", 0.63),
        (Form::Ellipsoid(DVec3::new(0.1, 0.4, 0.1)), "capsule", 0.69),
        (Form::Ellipsoid(DVec3::new(0.3, 0.4, 0.1)), "box", 0.36),
        (Form::Ellipsoid(DVec3::splat(0.1)), "sphere", 0.9999),
    ] {
        let shape = Shape::fitted(form.clone(), askew());
        let filled = 1000.0 * shape.geometry.volume() / shape.inertia().mass;
        assert!(kind(shape.geometry) == wanted && filled > share, "{:?} {filled}", shape.geometry);
        assert_near(
            shape.inertia().pose.position,
            askew() * form.inertia(false).pose.position,
            1e-9,
        );
        for direction in globe(300).vertices {
            let view = Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(direction, DVec3::Z));
            assert_near(shape.bounds(view).1, form.bounds(view * askew()).1, 1e-9);
            let solid = Shape::new(shape.geometry, shape.pose);
            assert!(solid.bounds(view).1.z <= shape.bounds(view).1.z + 1e-6);
        }
    }
}

const COLLADA: &str = r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">
<asset><unit meter="0.5"/></asset>
<effect id="e"><phong><diffuse><color>1 0.5 0 1</color></diffuse></phong></effect>
<material id="m"><instance_effect url="#e"/></material>
<geometry id="g"><mesh>
 <source id="s"><float_array>0 0 0 2 0 0 2 2 0 0 2 0</float_array></source>
 <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
 <polylist material="paint"><input semantic="NORMAL" offset="0"/>
  <input semantic="VERTEX" source="#v" offset="1"/><vcount>4</vcount><p>9 0 9 1 9 2 9 3</p></polylist>
</mesh></geometry>
<visual_scene><node id="n"><translate>0 0 4</translate><instance_geometry url="#g"/>
 <node><rotate>1 0 0 90</rotate><instance_geometry url="#g">
  <instance_material symbol="paint" target="#m"/></instance_geometry></node>
</node></visual_scene></COLLADA>"##;

#[test]
fn each_format_gives_the_same_box() {
    let mesh = cuboid(HALF);
    let words = |it: DVec3| format!("{} {} {}\n", it.x, it.y, it.z);
    let facet = |corners: [DVec3; 3]| {
        let corners = corners.map(|it| format!("vertex {}", words(it))).concat();
        format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
    };
    let text = format!("solid a\n{}endsolid a\n", mesh.corners().map(facet).collect::<String>());
    let vertices = mesh.vertices.iter().map(|&it| format!("v {}", words(it)));
    let faces = mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    let points = mesh.vertices.iter().flat_map(|it| it.as_vec3().to_array()).map(f32::to_bits);
    let msh = [8, 0, 0, 12].into_iter().chain(points).chain(mesh.triangles.concat());
    for parts in [
        parse(binary_stl(&mesh), Format::Stl),
        parse(text.replace('\n', "\r\n"), Format::Stl),
        parse(vertices.chain(faces).collect::<String>(), Format::Obj),
        parse(msh.flat_map(u32::to_le_bytes).collect::<Vec<_>>(), Format::Msh),
    ] {
        let [Part { mesh: read, colour: None, .. }] = &parts.unwrap()[..] else { panic!() };
        assert!(read.vertices.len() == 8 && read.corners().eq(mesh.corners()));
    }
}

#[test]
fn only_some_faces_of_an_obj_file_need_normals_or_textures() {
    let vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 0 1\nvt 0 0\n";
    let [plain, mixed] = [
        "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n",
        "f 1/1/1 3/1/1 2/1/1\nf 1//1 2//1 4//1\nf 2 3 4\nf -4/-1 -1/-1 -2/-1\n",
    ]
    .map(|faces| parse(format!("{vertices}{faces}"), Format::Obj).unwrap().remove(0).mesh);
    assert!(mixed.triangles.len() == 4 && mixed.corners().eq(plain.corners()));
}

#[test]
fn collada_places_and_colours_each_instance() {
    let [plain, painted] = &parse(COLLADA, Format::Collada).unwrap()[..] else { panic!() };
    assert_eq!((plain.colour, painted.colour), (None, Some([1.0, 0.5, 0.0])));
    assert_near(plain.mesh.bounds(|it| it).1, DVec3::new(1.0, 1.0, 2.0), 1e-6);
    assert_near(painted.mesh.bounds(|it| it).1, DVec3::new(1.0, 0.0, 3.0), 1e-6);
}

#[test]
fn damaged_files_name_the_cause() {
    let stl = binary_stl(&cuboid(HALF));
    let not_a_number = [&stl[..96], &[0xFF; 4], &stl[100..]].concat();
    let collada = |from, to| parse(COLLADA.replace(from, to), Format::Collada);
    let cycle = r##"<COLLADA><visual_scene><node id="n"><instance_node url="#n"/></node>
        </visual_scene></COLLADA>"##;
    for (result, cause) in [
        (parse(&stl[..584], Format::Stl), "holds 10 of its 12 triangles"),
        (parse(not_a_number, Format::Stl), "not a finite number"),
        (parse("<html>404</html>", Format::Stl), "not valid STL"),
        (parse("v 0 0 0\nf 1 2 3\n", Format::Obj), "not valid OBJ"),
        (parse("v 0 0 0\n", Format::Obj), "no triangles"),
        (parse([0xFF; 40], Format::Msh), "not valid MSH"),
        (collada("9 3<", "9 4<"), "names vertex 4, of 4"),
        (collada("<vcount>4", "<vcount>5"), "cut short"),
        (collada("#s", "#t"), "names no <source>"),
        (parse(cycle, Format::Collada), "holds itself"),
        (parse("<a>".repeat(200_000), Format::Collada), "not valid COLLADA"),
    ] {
        assert!(result.as_ref().unwrap_err().contains(cause), "{cause}: {result:?}");
    }
}
