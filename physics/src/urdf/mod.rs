//! URDF, the robot format of ROS, read into the same [`Scene`] as MJCF.
//!
//! Links that fixed joints hold together become one link. Coordinates are the file's, joint by
//! joint down each branch, and the motors are in the order of the file's joints.

mod contact;
mod description;
mod geometry;
mod joint;
mod locate;
mod mass;
mod source;
mod tree;
mod xml;

use std::path::Path;

use self::description::Description;
use self::source::Source;
use self::tree::Tree;
use crate::body::Body;
use crate::mjcf::{Options, Remark, Scene};
use crate::softness::Softness;
use crate::world::{ContactModel, World};

/// URDF names no step. This is MuJoCo's.
const TIMESTEP: f64 = 0.002;

type Result<T> = std::result::Result<T, Remark>;

/// Reads a robot and its meshes. Unless it is `floating`, its base is fixed and there is no ground.
pub fn read(path: impl AsRef<Path>, options: Options) -> std::result::Result<Scene, Remark> {
    let source = Source::read(path.as_ref())?;
    let robot = Description::read(&source, options.visuals)?;
    let mut tree = Tree::new(&source, &robot, options.floating)?;
    geometry::attach(&source, &robot, &mut tree)?;
    mass::attach(&source, &robot, &mut tree)?;

    let softness = if options.compliant { Softness::default() } else { Softness::STIFF };
    let (actuators, equalities) = (tree.motors(&robot), tree.couplings(softness));
    let mut body = Body { equalities, ..Body::new(tree.links, actuators) };
    body.excluded_pairs = contact::excluded_pairs(&body);

    let mut world = World::land();
    if options.floating {
        contact::set_down(&source, &mut body);
    } else {
        world.ground = None;
    }
    if options.compliant {
        world.contact_model = ContactModel::Compliant;
    }
    let mut scene = Scene::new(robot.name, body, world, TIMESTEP);
    scene.warnings = source.into_warnings();
    Ok(scene)
}

/// Whether a file is XML whose top element is `<robot>`, whatever its name.
#[doc(hidden)]
pub fn is_urdf(path: &Path) -> bool {
    path.is_file() && Source::read(path).is_ok_and(|source| xml::robot(&source, |_| Ok(())).is_ok())
}
