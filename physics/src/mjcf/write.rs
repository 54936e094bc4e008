//! Writes a scene as MJCF that MuJoCo loads, with contacts about as stiff as ours.

mod ground;

use std::collections::HashSet;

use glam::DVec3;

use super::geom::{STIFF_SOLIMP, STIFF_SOLREF, X_TO_Z};
use super::{Keyframe, Scene};
use crate::actuator::{Actuator, Drive};
use crate::body::{Body, Link, Spring};
use crate::geometry::Geometry;
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::shape::{CollisionFilter, Shape};

/// Why a scene cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// MJCF would number the links, and so `qpos`, differently.
    #[error("link {0} is not in depth-first order")]
    NotDepthFirst(usize),
    /// An actuator names a link or a degree of freedom that is not there, or a free joint.
    #[error("actuator {0} is not on a hinge, slide or ball joint")]
    StrayActuator(usize),
}

/// The scene as MJCF. Missing or repeated names of links and joints are replaced.
pub fn write(scene: &Scene) -> Result<String, WriteError> {
    let names = Names::new(&scene.body);
    let mut xml = Xml::default();
    xml.open(Tag::new("mujoco").name("model", &scene.name));
    xml.leaf(Tag::new("compiler").text("angle", "radian"));
    xml.leaf(option(scene));
    xml.open(Tag::new("default"));
    xml.leaf(Tag::new("geom").text("solref", STIFF_SOLREF).text("solimp", STIFF_SOLIMP));
    xml.leaf(Tag::new("joint").text("solreflimit", STIFF_SOLREF).text("solimplimit", STIFF_SOLIMP));
    xml.close();
    let (field, ground) = ground::tags(scene);
    xml.section("asset", field.into_iter().collect());
    xml.open(Tag::new("worldbody"));
    xml.leaf(Tag::new("light").text("directional", "true").text("dir", "0.3 0.2 -1"));
    ground.into_iter().for_each(|ground| xml.leaf(ground));
    links(&mut xml, &scene.body, &names)?;
    xml.close();
    xml.section("contact", exclusions(&scene.body, &names));
    let springs = scene.body.springs.iter();
    xml.section("equality", springs.filter_map(|one| connection(one, &names)).collect());
    let actuators = scene.body.actuators.iter().enumerate();
    let actuators = actuators.map(|(index, one)| {
        actuator(one, &scene.body, &names).ok_or(WriteError::StrayActuator(index))
    });
    xml.section("actuator", actuators.collect::<Result<_, _>>()?);
    xml.section("keyframe", scene.keyframes.iter().map(key).collect());
    xml.close();
    Ok(xml.text)
}

fn option(scene: &Scene) -> Tag {
    Tag::new("option")
        .numbers("timestep", [scene.timestep])
        .text("integrator", "implicitfast")
        .text("cone", "elliptic")
        .text("impratio", "10")
        .numbers("gravity", scene.world.gravity.to_array())
        .unless_zero("density", scene.world.water.as_ref().map_or(0.0, |water| water.density))
}

fn links(xml: &mut Xml, body: &Body, names: &Names) -> Result<(), WriteError> {
    let mut ancestors = Vec::new();
    for (index, link) in body.links.iter().enumerate() {
        while ancestors.last() != link.parent.as_ref() {
            ancestors.pop().ok_or(WriteError::NotDepthFirst(index))?;
            xml.close();
        }
        if !is_world(body, index) {
            ancestors.push(index);
            xml.open(Tag::new("body").name("name", &names.links[index]).pose(link.pose));
            if let Some(inertia) = link.inertia {
                let inertial =
                    Tag::new("inertial").numbers("pos", inertia.pose.position.to_array());
                let inertial = inertial.pose(Pose { position: DVec3::ZERO, ..inertia.pose });
                xml.leaf(
                    inertial
                        .numbers("mass", [inertia.mass])
                        .numbers("diaginertia", inertia.moments.to_array()),
                );
            }
        }
        let mut dofs = 0..0;
        for (one, name) in link.joints.iter().zip(&names.joints[index]) {
            dofs = dofs.end..dofs.end + one.kind.degrees_of_freedom();
            // A motor's back-EMF is a damper, and a ball has one for its three axes.
            let motors =
                body.actuators.iter().filter(|it| it.link == index && dofs.contains(&it.dof));
            let back_emf = motors.map(Actuator::back_emf).sum::<f64>() / dofs.len() as f64;
            xml.leaf(joint(&Joint { damping: one.damping + back_emf, ..one.clone() }, name));
        }
        link.shapes.iter().for_each(|shape| xml.leaf(geom(shape)));
    }
    ancestors.iter().for_each(|_| xml.close());
    Ok(())
}

/// Whether this is the link in which the reader puts the world's own solids.
fn is_world(body: &Body, index: usize) -> bool {
    let Link { name, parent, pose, joints, .. } = &body.links[index];
    let fixed = parent.is_none() && joints.is_empty() && *pose == Pose::IDENTITY;
    fixed && name == "world" && index + 1 == body.links.len()
}

fn joint(joint: &Joint, name: &str) -> Tag {
    let tag = Tag::new("joint").name("name", name);
    let tag = match joint.kind {
        JointKind::Free => tag.text("type", "free"),
        JointKind::Ball => tag.text("type", "ball"),
        JointKind::Hinge(axis) => tag.numbers("axis", axis.to_array()),
        JointKind::Slide(axis) => tag.text("type", "slide").numbers("axis", axis.to_array()),
    };
    let range = match joint.kind {
        JointKind::Ball => joint.range.map(|[_, upper]| [0.0, upper]),
        _ => joint.range,
    };
    tag.pose(Pose::at(joint.anchor))
        .numbers("range", range.into_iter().flatten())
        .unless_zero("ref", joint.reference)
        .unless_zero("springref", joint.spring_reference)
        .unless_zero("stiffness", joint.stiffness)
        .unless_zero("damping", joint.damping)
        .unless_zero("armature", joint.armature)
}

fn geom(shape: &Shape) -> Tag {
    let mut pose = shape.pose;
    let (kind, size) = match shape.geometry {
        Geometry::Capsule { radius, half_length } if half_length > 0.0 => {
            pose.orientation *= X_TO_Z.conjugate();
            ("capsule", vec![radius, half_length])
        }
        Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => ("sphere", vec![radius]),
        Geometry::Box { half_size } => ("box", half_size.to_array().to_vec()),
    };
    let tag = Tag::new("geom").text("type", kind).numbers("size", size).pose(pose);
    tag.numbers("density", [shape.density]).surface(shape.friction, shape.filter)
}

fn exclusions(body: &Body, names: &Names) -> Vec<Tag> {
    let mut pairs = body.excluded_pairs.clone();
    if !body.self_collision {
        let mut roots: Vec<usize> = Vec::new();
        for (b, link) in body.links.iter().enumerate() {
            roots.push(link.parent.map_or(b, |parent| roots[parent]));
            pairs.extend((0..b).filter(|&a| roots[a] == roots[b]).map(|a| [a, b]));
        }
    }
    let exclude = |[a, b]: [usize; 2]| {
        Some(
            Tag::new("exclude")
                .name("body1", names.links.get(a)?)
                .name("body2", names.links.get(b)?),
        )
    };
    pairs.into_iter().filter_map(exclude).collect()
}

/// MuJoCo scales an equality by the masses that it ties, so the spring's own stiffness is lost.
fn connection(spring: &Spring, names: &Names) -> Option<Tag> {
    let [a, b] = spring.links.map(|link| names.links.get(link));
    let tag = Tag::new("connect").name("body1", a?).name("body2", b?);
    Some(tag.numbers("anchor", spring.anchor.to_array())).filter(|_| a != b)
}

fn actuator(actuator: &Actuator, body: &Body, names: &Names) -> Option<Tag> {
    let joints = body.links.get(actuator.link)?.joints.iter().zip(&names.joints[actuator.link]);
    let mut axes = joints.flat_map(|(joint, name)| {
        (0..joint.kind.degrees_of_freedom()).map(move |axis| (joint.kind, name, axis))
    });
    let (kind, joint, axis) =
        axes.nth(actuator.dof).filter(|&(kind, ..)| kind != JointKind::Free)?;
    let gear =
        (0..kind.degrees_of_freedom()).map(|other| if other == axis { actuator.gear } else { 0.0 });
    let start =
        |tag| Tag::new(tag).name("name", &actuator.name).name("joint", joint).numbers("gear", gear);
    let tag = match actuator.drive {
        Drive::Torque => start("motor"),
        Drive::Servo { kp, kv } => start("position").numbers("kp", [kp]).numbers("kv", [kv]),
        Drive::Affine { gain, bias } => start("general")
            .text("gaintype", "affine")
            .numbers("gainprm", gain)
            .text("biastype", "affine")
            .numbers("biasprm", bias),
    };
    let tag = tag.numbers("ctrlrange", actuator.control_range.into_iter().flatten());
    Some(tag.numbers("forcerange", actuator.force_range.into_iter().flatten()))
}

fn key(keyframe: &Keyframe) -> Tag {
    let tag = Tag::new("key").name("name", &keyframe.name);
    let moving = |numbers: &[f64]| numbers.iter().any(|&number| number != 0.0);
    let rest = [("qvel", &keyframe.qvel), ("ctrl", &keyframe.ctrl)].into_iter();
    let tag = tag.numbers("qpos", keyframe.qpos.iter().copied());
    rest.filter(|(_, numbers)| moving(numbers))
        .fold(tag, |tag, (name, numbers)| tag.numbers(name, numbers.iter().copied()))
}

/// A different name for every link, and for every joint.
struct Names {
    links: Vec<String>,
    joints: Vec<Vec<String>>,
}

impl Names {
    fn new(body: &Body) -> Self {
        let unique = |taken: &mut HashSet<String>, wanted: &str, fallback: String| {
            let mut name = if wanted.is_empty() { fallback } else { wanted.to_owned() };
            while !taken.insert(escaped(&name)) {
                name.push('_');
            }
            name
        };
        let (mut bodies, mut joints) = (HashSet::from(["world".to_owned()]), HashSet::new());
        let mut names = Self { links: Vec::new(), joints: Vec::new() };
        for (index, link) in body.links.iter().enumerate() {
            let mut own = || unique(&mut bodies, &link.name, format!("part{index}"));
            names.links.push(if is_world(body, index) { link.name.clone() } else { own() });
            let named = |(number, joint): (usize, &Joint)| {
                unique(&mut joints, &joint.name, format!("joint{index}_{number}"))
            };
            names.joints.push(link.joints.iter().enumerate().map(named).collect());
        }
        names
    }
}

fn escaped(text: &str) -> String {
    let forbidden =
        |character: char| character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}');
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace(forbidden, "\u{FFFD}")
}

/// An element's name and attributes.
struct Tag {
    tag: &'static str,
    attributes: String,
}

impl Tag {
    fn new(tag: &'static str) -> Self {
        Self { tag, attributes: String::new() }
    }

    /// Our own text; left out if empty.
    fn text(mut self, attribute: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.attributes += &format!(" {attribute}=\"{value}\"");
        }
        self
    }

    /// A user's text.
    fn name(self, attribute: &str, value: &str) -> Self {
        self.text(attribute, &escaped(value))
    }

    /// Each in the fewest digits that read back exactly.
    fn numbers(self, attribute: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        let shortest =
            |number: f64| format!("{:?}", number + 0.0).trim_end_matches(".0").to_owned();
        self.text(attribute, &numbers.into_iter().map(shortest).collect::<Vec<_>>().join(" "))
    }

    fn unless_zero(self, attribute: &str, number: f64) -> Self {
        self.numbers(attribute, (number != 0.0).then_some(number))
    }

    fn pose(self, Pose { position, orientation: turn }: Pose) -> Self {
        let pos = (position != DVec3::ZERO).then_some(position.to_array());
        let quat = (turn.xyz() != DVec3::ZERO).then_some([turn.w, turn.x, turn.y, turn.z]);
        self.numbers("pos", pos.into_iter().flatten()).numbers("quat", quat.into_iter().flatten())
    }

    fn surface(self, friction: f64, filter: CollisionFilter) -> Self {
        let bits = |bits: u32| (bits != 1).then_some(f64::from(bits.cast_signed()));
        let tag = self.numbers("friction", [friction]);
        tag.numbers("contype", bits(filter.kind)).numbers("conaffinity", bits(filter.meets))
    }
}

#[derive(Default)]
struct Xml {
    text: String,
    open: Vec<&'static str>,
}

impl Xml {
    fn line(&mut self, line: &str) {
        self.text += &format!("{:1$}{line}\n", "", 2 * self.open.len());
    }

    fn leaf(&mut self, Tag { tag, attributes }: Tag) {
        self.line(&format!("<{tag}{attributes}/>"));
    }

    fn open(&mut self, Tag { tag, attributes }: Tag) {
        self.line(&format!("<{tag}{attributes}>"));
        self.open.push(tag);
    }

    fn close(&mut self) {
        if let Some(tag) = self.open.pop() {
            self.line(&format!("</{tag}>"));
        }
    }

    fn section(&mut self, tag: &'static str, items: Vec<Tag>) {
        if !items.is_empty() {
            self.open(Tag::new(tag));
            items.into_iter().for_each(|item| self.leaf(item));
            self.close();
        }
    }
}
