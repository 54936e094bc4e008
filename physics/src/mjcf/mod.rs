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
mod equality;
mod geom;
mod joint;
mod keyframe;
mod looks;
mod mass;
mod names;
mod placement;
mod replicate;
mod settings;
mod site;
mod tendon;
#[cfg(test)]
mod tests;
mod tree;
mod worldbody;
mod write;

use std::fmt;
use std::path::{Path, PathBuf};

use glam::DVec2;

use crate::body::Body;
use crate::world::World;
use asset::Assets;
use defaults::Classes;
use document::{Document, Element};
use settings::Settings;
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
    /// Its place among the file's controls, from 0, counting any that were left out.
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
pub fn read_with(path: impl AsRef<Path>, options: Options) -> Result<Scene> {
    compile(&Document::read(path.as_ref())?, options)
}

/// Reads a model from its text. Included files are sought in the current folder.
pub fn parse(text: &str) -> Result<Scene> {
    parse_with(text, Options::default())
}

/// Reads a model from its text. Included files and meshes are sought in the current folder.
pub fn parse_with(text: &str, options: Options) -> Result<Scene> {
    compile(&Document::parse(Path::new("model"), text)?, options)
}

/// What every part of a model is read under.
struct Context<'a> {
    root: Element<'a>,
    options: Options,
    settings: Settings,
    classes: Classes<'a>,
    assets: Assets<'a>,
}

fn compile(document: &Document, options: Options) -> Result<Scene> {
    let root = document.root();
    check_sections(root)?;
    let (settings, classes) = (Settings::read(root, options)?, Classes::read(root)?);
    let defaults = |asset| classes.of(asset).map(|it| (it.mesh.clone(), it.material.clone()));
    let assets = Assets::read(root, &defaults)?;
    let context = Context { root, options, settings, classes, assets };
    let mut tree = worldbody::read(&context)?;
    let ground = contact::attach(&context, &mut tree)?;
    tendon::read_all(&context, &mut tree)?;
    equality::read_all(&context, &mut tree)?;
    let controls = actuator::read_all(&context, &mut tree)?;
    looks::attach(&context, &mut tree);
    Ok(Scene {
        name: root.text("model").unwrap_or_default().to_owned(),
        keyframes: keyframe::read_all(root, &tree.body, &controls)?,
        body: tree.body,
        world: World { ground, ..context.settings.world.clone() },
        timestep: context.settings.timestep,
        controls,
        warnings: document.warnings(),
        terrain_area: TERRAIN_AREA,
    })
}

/// Warns of the sections that no other module reads.
fn check_sections(root: Element<'_>) -> Result<()> {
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
            | "keyframe" | "tendon" | "equality" => {}
            "asset" | "visual" | "statistic" | "size" | "sensor" | "custom" => {}
            "deformable" | "extension" => {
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
