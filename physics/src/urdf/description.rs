//! A robot's links and joints as urdf-rs reads them, each with its place in the file.
//!
//! urdf-rs recurses into any element, and its errors have no line. So it is given one part at a
//! time, written out again with only the elements and attributes that count here.

use std::collections::HashMap;

use glam::{DQuat, DVec3};

use super::Result;
use super::source::{Place, Source, quoted};
use super::xml::{self, Element, IS_XACRO};
use crate::model::check::usable;
use crate::pose::Pose;

/// With those that are fixed.
const MAX_LINKS: usize = 8192;

/// Each element that is read, with its attributes and its children. `!` marks what is required.
const GRAMMAR: &[(&str, &[&str], &[&str])] = &[
    ("joint", &["name!", "type!"], &JOINT_PARTS),
    ("parent", &["link!"], &[]),
    ("child", &["link!"], &[]),
    ("origin", &["xyz", "rpy", "quat_xyzw"], &[]),
    ("axis", &["xyz!"], &[]),
    ("limit", &["lower", "upper", "effort"], &[]),
    ("dynamics", &["damping", "friction"], &[]),
    ("mimic", &["joint!", "multiplier", "offset"], &[]),
    ("inertial", &[], &["origin", "mass!", "inertia"]),
    ("mass", &["value!"], &[]),
    ("inertia", &["ixx!", "ixy", "ixz", "iyy!", "iyz", "izz!"], &[]),
    ("collision", &[], &["origin", "geometry!"]),
    ("visual", &[], &["origin", "geometry!", "material"]),
    ("geometry", &[], &["box", "cylinder", "capsule", "sphere", "mesh"]),
    ("box", &["size!"], &[]),
    ("cylinder", &["radius!", "length!"], &[]),
    ("capsule", &["radius!", "length!"], &[]),
    ("sphere", &["radius!"], &[]),
    ("mesh", &["filename!", "scale"], &[]),
    ("material", &["name"], &["color"]),
    ("color", &["rgba!"], &[]),
];
const JOINT_PARTS: [&str; 7] =
    ["parent!", "child!", "origin", "axis", "limit", "dynamics", "mimic"];
const JOINT_TYPES: [&str; 7] =
    ["revolute", "continuous", "prismatic", "fixed", "floating", "planar", "spherical"];

/// Elements and attributes that are for controllers and for looks.
const IGNORED: &[&str] = &[
    "name",
    "velocity",
    "acceleration",
    "deceleration",
    "jerk",
    "safety_controller",
    "calibration",
    "material",
    "texture",
];

/// What urdf-rs requires and files leave out: an element, its attribute, and the value to give it.
const DEFAULTS: [(&str, &str, &str); 5] = [
    ("limit", "velocity", "0"),
    ("material", "name", ""),
    ("inertia", "ixy", "0"),
    ("inertia", "ixz", "0"),
    ("inertia", "iyz", "0"),
];
const NO_INERTIA: &str = r#"<inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>"#;

pub(super) struct Link {
    pub name: String,
    pub place: Place,
    pub inertial: urdf_rs::Inertial,
    pub collisions: Vec<(Place, urdf_rs::Collision)>,
    /// `None` for one that cannot be read.
    pub visuals: Vec<Option<(Place, urdf_rs::Visual)>>,
}

#[derive(Default)]
pub(super) struct Description {
    pub name: String,
    pub links: Vec<Link>,
    pub joints: Vec<(Place, urdf_rs::Joint)>,
    /// Red, green, blue and alpha of each material that has a name.
    pub colours: HashMap<String, [f64; 4]>,
}

impl Description {
    pub(super) fn read(source: &Source, visuals: bool) -> Result<Self> {
        xml::robot(source, |root| {
            let version = root.attribute("version").filter(|it| it.len() < 16).unwrap_or("1.0");
            let reader = Reader { source, version: escaped(version) };
            let name = root.attribute("name").unwrap_or_default().into();
            let mut robot = Self { name, ..Self::default() };
            for element in root.children() {
                let (tag, name) = (element.tag(), element.attribute("name").unwrap_or_default());
                let place = Place::new(element.line(), &tag, name);
                match tag.as_str() {
                    "link" => robot.links.push(reader.link(element, place, visuals)?),
                    "joint" => {
                        let joints = reader.part(element, &place)?.joints;
                        robot.joints.extend(joints.into_iter().map(|it| (place.clone(), it)));
                    }
                    "material" if visuals => {
                        let read = reader.look(element, &place).map(|it| it.materials);
                        read.iter().flatten().for_each(|material| robot.add_colour(material));
                    }
                    // The rest is for other programs: `gazebo`, `transmission` and the like.
                    _ => {}
                }
                if robot.links.len().max(robot.joints.len()) > MAX_LINKS {
                    let cause = format!("it has over {MAX_LINKS} links or joints");
                    return Err(source.remark(None, cause));
                }
            }
            let visuals = robot.links.iter().flat_map(|link| link.visuals.iter().flatten());
            let inline: Vec<_> = visuals.filter_map(|it| it.1.material.clone()).collect();
            inline.iter().for_each(|material| robot.add_colour(material));
            Ok(robot)
        })
    }

    fn add_colour(&mut self, material: &urdf_rs::Material) {
        if let Some(colour) = material.color.as_ref().filter(|_| !material.name.is_empty()) {
            self.colours.entry(material.name.clone()).or_insert(colour.rgba.0);
        }
    }
}

/// Roll, pitch and yaw are about the parent's fixed x, y and z, in that order.
pub(super) fn pose(origin: &urdf_rs::Pose) -> Pose {
    let [roll, pitch, yaw] = origin.rpy.0;
    let turn =
        DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
    Pose::new(DVec3::from(origin.xyz.0), turn)
}

struct Reader<'a> {
    source: &'a Source,
    version: String,
}

impl Reader<'_> {
    fn link(&self, element: Element<'_>, place: Place, visuals: bool) -> Result<Link> {
        let Some(name) = element.attribute("name") else {
            return Err(self.source.remark(Some(place.line), "<link> needs name"));
        };
        let (mut inertial, mut collisions, mut looks) = (None, Vec::new(), Vec::new());
        for child in element.children() {
            let place = Place { line: child.line(), ..place.clone() };
            match child.tag().as_str() {
                "inertial" if inertial.is_none() => {
                    inertial = self.part(child, &place)?.links.pop().map(|it| it.inertial);
                }
                "collision" => {
                    let read = self.part(child, &place)?.links.into_iter();
                    collisions
                        .extend(read.flat_map(|it| it.collision).map(|it| (place.clone(), it)));
                }
                "visual" if visuals => {
                    let read = self.look(child, &place).and_then(|mut it| it.links.pop());
                    looks.push(read.and_then(|mut it| it.visual.pop()).map(|it| (place, it)));
                }
                "visual" => {}
                tag => self.leave_out(&place, tag, tag == "inertial"),
            }
        }
        let inertial = inertial.unwrap_or_default();
        Ok(Link { name: name.into(), place, inertial, collisions, visuals: looks })
    }

    /// As [`Self::part`], with a warning in place of an error.
    fn look(&self, element: Element<'_>, place: &Place) -> Option<urdf_rs::Robot> {
        let warn = |(line, cause)| {
            let place = Place { line, ..place.clone() };
            self.source.warn(&place, format!("{cause}; the <{}> is left out", element.tag()));
        };
        self.parse(element, place).map_err(warn).ok()
    }

    /// A robot that has only this element, in a link if it belongs in one.
    fn part(&self, element: Element<'_>, place: &Place) -> Result<urdf_rs::Robot> {
        let refuse = |(line, cause)| self.source.error(&Place { line, ..place.clone() }, cause);
        self.parse(element, place).map_err(refuse)
    }

    fn parse(&self, element: Element<'_>, place: &Place) -> Checked<urdf_rs::Robot> {
        let (mut part, version) = (self.rewrite(element, place)?, &self.version);
        if !matches!(element.tag().as_str(), "joint" | "material") {
            part = format!(r#"<link name="">{part}</link>"#);
        }
        urdf_rs::read_from_string(&format!(r#"<robot version="{version}">{part}</robot>"#))
            .map_err(|error| (element.line(), error.to_string()))
    }

    /// It recurses only as deep as [`GRAMMAR`] goes.
    fn rewrite(&self, element: Element<'_>, place: &Place) -> Checked<String> {
        let (tag, line) = (element.tag(), element.line());
        let Some(&(_, attributes, children)) = GRAMMAR.iter().find(|rule| rule.0 == tag) else {
            return Ok(String::new());
        };
        let is_among = |names: &[&str], name: &str| names.iter().any(|it| plain(it) == name);
        let (mut text, mut found) = (format!("<{tag}"), Vec::new());
        for (name, value) in element.attributes() {
            if is_among(attributes, &name) && !found.contains(&name) {
                let refuse = |cause| (line, format!("<{tag}> {name}={}: {cause}", quoted(value)));
                let value = checked(&tag, &name, value).map_err(refuse)?;
                text += &format!(r#" {name}="{}""#, escaped(&value));
                found.push(name);
            } else if !IGNORED.contains(&name.as_str()) {
                let cause = format!("<{tag}> {name} is not known here, and is ignored");
                self.source.warn(&Place { line, ..place.clone() }, cause);
            }
        }
        for (_, name, value) in DEFAULTS.iter().filter(|it| it.0 == tag) {
            if !found.iter().any(|it| it == name) {
                text += &format!(r#" {name}="{value}""#);
            }
        }
        text.push('>');
        let without_children = found.len();
        for child in element.children() {
            let name = child.tag();
            let is_second =
                found.contains(&name) || (tag == "geometry" && found.len() > without_children);
            if is_among(children, &name) && !is_second {
                text += &self.rewrite(child, place)?;
                found.push(name);
            } else {
                self.leave_out(&Place { line: child.line(), ..place.clone() }, &name, is_second);
            }
        }
        let has = |name: &str| found.iter().any(|it| it == name);
        let mut required = attributes.iter().chain(children).filter(|it| it.ends_with('!'));
        if let Some(missing) = required.find(|it| !has(plain(it))) {
            return Err((line, format!("<{tag}> needs {}", plain(missing))));
        } else if tag == "geometry" && found.is_empty() {
            return Err((line, format!("<geometry> needs one of {}", children.join(", "))));
        } else if tag == "inertial" && !has("inertia") {
            text += NO_INERTIA;
        }
        Ok(format!("{text}</{tag}>"))
    }

    fn leave_out(&self, place: &Place, tag: &str, is_second: bool) {
        if is_second {
            self.source.warn(place, format!("<{tag}> comes after another, and is left out"));
        } else if !IGNORED.contains(&tag) {
            self.source.warn(place, format!("<{tag}> is not known here, and is left out"));
        }
    }
}

/// An error has a line and a cause.
type Checked<T> = std::result::Result<T, (u32, String)>;

fn plain(name: &str) -> &str {
    name.trim_end_matches('!')
}

/// An attribute's value as urdf-rs takes it. That would skip a word of a vector that is no number.
fn checked(tag: &str, name: &str, value: &str) -> std::result::Result<String, String> {
    if value.contains("${") || value.contains("$(") {
        return Err(IS_XACRO.into());
    }
    let count = match name {
        "name" | "link" | "joint" | "filename" => return Ok(value.into()),
        "type" => {
            let known = JOINT_TYPES.iter().find(|it| it.eq_ignore_ascii_case(value.trim()));
            let refuse = || format!("must be one of {}", JOINT_TYPES.join(", "));
            return known.map(|&it| it.into()).ok_or_else(refuse);
        }
        "xyz" | "rpy" | "size" | "scale" => 3,
        "rgba" | "quat_xyzw" => 4,
        _ => 1,
    };
    // Files say "no limit" with any huge number.
    let is_usable = |number: f64| if tag == "limit" { !number.is_nan() } else { usable(number) };
    let words: Vec<&str> = value.split_whitespace().collect();
    if words.len() == count && words.iter().all(|word| word.parse().is_ok_and(is_usable)) {
        return Ok(words.join(" "));
    }
    let advice = if value.contains(',') { ", with a point for decimals and no commas" } else { "" };
    Err(match count {
        1 => format!("must be a number up to 1e12{advice}"),
        _ => format!("must be {count} numbers up to 1e12{advice}"),
    })
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
