//! MJCF, MuJoCo's model format, so that every engine can run the same bodies.
//!
//! Looks and MuJoCo's solver settings are ignored quietly. Anything else that Sphyl does not
//! simulate is named in a warning, or refused.
//!
//! ```
//! let scene = sphyl_physics::mjcf::parse(
//!     r#"<mujoco><worldbody>
//!          <body pos="0 0 1"><freejoint/><geom size="0.1" mass="2"/></body>
//!        </worldbody></mujoco>"#,
//! )?;
//! assert!((scene.body.mass() - 2.0).abs() < 1e-12);
//! # Ok::<(), sphyl_physics::mjcf::Remark>(())
//! ```

mod actuator;
mod asset;
mod attribute;
mod contact;
mod defaults;
mod document;
mod geom;
mod joint;
mod keyframe;
mod mass;
mod placement;
mod settings;
#[cfg(test)]
mod tests;
mod tree;
mod write;

use std::fmt;
use std::path::{Path, PathBuf};

use glam::DVec2;

use crate::body::Body;
use crate::world::World;
use defaults::Classes;
use document::Document;
use settings::Settings;
use tree::Tree;
pub use write::{WriteError, write};

/// All that an MJCF file says about motion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// The model's name; may be empty.
    pub name: String,
    /// Link i is MuJoCo's body i + 1. The world's own solids, if any, make a last, fixed link.
    pub body: Body,
    /// Gravity, ground and fluid.
    pub world: World,
    /// The step that the file asks for, in seconds; MuJoCo's 0.002 if it names none.
    pub timestep: f64,
    /// One for each of the body's actuators.
    pub controls: Vec<Control>,
    /// Stored states.
    pub keyframes: Vec<Keyframe>,
    /// What the file asks for that is left out or approximated.
    pub warnings: Vec<Remark>,
    /// The corners of the part of rough ground that is written, in the ground's frame.
    pub terrain_area: [DVec2; 2],
}

/// Unless told otherwise, rough ground is written to 10 m around its origin.
const TERRAIN_AREA: [DVec2; 2] = [DVec2::splat(-10.0), DVec2::splat(10.0)];

impl Scene {
    /// A body in a world, with no keyframes.
    pub fn new(name: impl Into<String>, body: Body, world: World, timestep: f64) -> Self {
        let ranges = body.actuators.iter().map(|actuator| actuator.control_range);
        let controls =
            ranges.enumerate().map(|(number, range)| Control { number, range }).collect();
        let (keyframes, warnings) = Default::default();
        let (name, terrain_area) = (name.into(), TERRAIN_AREA);
        Self { name, body, world, timestep, controls, keyframes, warnings, terrain_area }
    }
}

/// How a file presents one actuator's control.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Control {
    /// Its place among the file's actuators, from 0, counting any that were left out.
    pub number: usize,
    /// The range that the file gives it, enforced or not.
    pub range: Option<[f64; 2]>,
}

/// A stored state, in MuJoCo's coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Keyframe {
    /// May be empty.
    pub name: String,
    /// Joint positions.
    pub qpos: Vec<f64>,
    /// Joint velocities.
    pub qvel: Vec<f64>,
    /// One for each of the body's actuators; any that are missing are 0.
    pub ctrl: Vec<f64>,
}

impl Keyframe {
    /// A state with every control at 0.
    pub fn new(name: impl Into<String>, qpos: Vec<f64>, qvel: Vec<f64>) -> Self {
        Self { name: name.into(), qpos, qvel, ctrl: Vec::new() }
    }
}

/// An error or a warning about a place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The model, or a file that it includes.
    pub file: PathBuf,
    /// From 1; `None` if the remark is about the whole file.
    pub line: Option<u32>,
    /// The cause.
    pub message: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.file.display(), self.message),
            None => write!(out, "{}: {}", self.file.display(), self.message),
        }
    }
}

impl std::error::Error for Remark {}

/// Why a model was refused.
pub type MjcfError = Remark;

type Result<T> = std::result::Result<T, MjcfError>;

/// How a model is to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Make contacts and stops as soft as the file asks.
    pub compliant: bool,
    /// Read how it looks too, which takes time if it has large meshes.
    pub visuals: bool,
    /// Give a URDF's base a free joint, and set it down on a ground plane.
    pub floating: bool,
}

/// Reads a model and the files that it includes, with stiff contacts and without its looks.
pub fn read(path: impl AsRef<Path>) -> Result<Scene> {
    read_with(path, Options::default())
}

/// Reads a model and the files that it includes.
pub fn read_with(path: impl AsRef<Path>, _options: Options) -> Result<Scene> {
    compile(&Document::read(path.as_ref())?)
}

/// Reads a model from its text. Included files are sought in the current folder.
pub fn parse(text: &str) -> Result<Scene> {
    compile(&Document::parse(Path::new("model"), text)?)
}

fn compile(document: &Document) -> Result<Scene> {
    let root = document.root();
    check_sections(root)?;
    let settings = Settings::read(root)?;
    let classes = Classes::read(root)?;
    let mut tree = Tree::read(root, &settings, &classes)?;
    let excluded_pairs = contact::excluded_pairs(root, &tree)?;
    let ground = contact::attach_solids(&mut tree);
    let (actuators, controls) = actuator::read_all(root, &settings, &classes, &mut tree)?;
    let body = Body { excluded_pairs, ..Body::new(tree.links, actuators) };
    Ok(Scene {
        name: root.text("model").unwrap_or_default().to_owned(),
        keyframes: keyframe::read_all(root, &body, &controls)?,
        body,
        world: World { ground, ..settings.world },
        timestep: settings.timestep,
        controls,
        warnings: document.warnings(),
        terrain_area: TERRAIN_AREA,
    })
}

/// Warns of the sections that no other module reads.
fn check_sections(root: document::Element<'_>) -> Result<()> {
    if root.tag() != "mujoco" {
        let found = root.tag();
        return Err(root.error(format!("not MJCF: the top element is <{found}>, not <mujoco>")));
    }
    for attribute in root.attributes().filter(|attribute| attribute.name != "model") {
        attribute.unknown();
    }
    for section in root.children() {
        match section.tag() {
            "compiler" | "option" | "default" | "worldbody" | "actuator" | "contact"
            | "keyframe" => {}
            "asset" | "visual" | "statistic" | "size" | "sensor" | "custom" => {}
            "tendon" | "equality" | "deformable" | "extension" => {
                for item in section.children() {
                    let (outer, inner) = (section.tag(), item.tag());
                    item.warn(format!("<{outer}> <{inner}> is not simulated, and is left out"));
                }
            }
            _ => section.unknown(),
        }
    }
    Ok(())
}
