//! Writes a scene as MJCF that MuJoCo loads, with contacts about as stiff as ours, or as soft as
//! the scene asks.

mod actuator;
mod constraint;
mod geom;
mod ground;
mod names;
mod xml;

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use self::names::{Names, Sites, is_world, solid_name};
use self::xml::{Tag, Xml};
use super::settings::OWN_WATER;
use super::{Keyframe, Scene};
use crate::actuator::Actuator;
use crate::body::Body;
use crate::constraint::Coordinate;
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::softness::{Cone, Softness};
use crate::water::{BoxDrag, Water};
use crate::world::{ContactModel, World};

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
    /// MJCF can limit only the summed force of all the actuators on one joint or tendon.
    #[error("actuator {0} shares a limit of force in a way that MJCF cannot write")]
    SharedLimit(usize),
}

/// The scene as MJCF. Missing or repeated names of links and joints are replaced.
pub fn write(scene: &Scene) -> Result<String, WriteError> {
    let (body, is_compliant) = (&scene.body, scene.world.contact_model == ContactModel::Compliant);
    let (names, mut sites) = (Names::new(body), Sites::default());
    let actuators = actuator::all(body, &names, &mut sites)?;
    let equalities = constraint::equalities(body, &names, &mut sites);
    let mut links = Links {
        body,
        names,
        sites,
        limits: actuator::shared_limits(body)?,
        is_compliant,
        assets: Vec::new(),
    };

    let mut xml = Xml::default();
    xml.open(Tag::new("mujoco").name("model", &scene.name));
    xml.leaf(Tag::new("compiler").text("angle", "radian"));
    xml.leaf(option(scene, is_compliant));
    xml.section("custom", scene.world.water.iter().map(own_water).collect());
    let stiff = |tag, ending| Tag::new(tag).softness(ending, Softness::STIFF, Softness::default());
    if !is_compliant {
        xml.section("default", vec![stiff("geom", ""), stiff("joint", "limit")]);
    }
    let (field, ground) = ground::tags(scene, is_compliant);
    xml.open(Tag::new("worldbody"));
    xml.leaf(Tag::new("light").text("directional", "true").text("dir", "0.3 0.2 -1"));
    ground.into_iter().for_each(|ground| xml.leaf(ground));
    links.write(&mut xml)?;
    xml.close();
    let Links { names, limits, assets, .. } = links;
    xml.section("asset", field.into_iter().chain(assets).collect());
    xml.section("contact", constraint::contacts(body, &names, is_compliant));
    let limit = |tendon| limits.get(&Coordinate::Tendon(tendon)).copied();
    constraint::tendons(&mut xml, (body, &names), limit, is_compliant);
    xml.section("equality", equalities);
    xml.section("actuator", actuators);
    xml.section("keyframe", scene.keyframes.iter().map(key).collect());
    xml.close();
    Ok(xml.text)
}

fn option(Scene { world, timestep, .. }: &Scene, is_compliant: bool) -> Tag {
    let World { gravity, water, .. } = world;
    let cone =
        if is_compliant { world.cone } else { Cone { is_elliptic: true, impedance_ratio: 10.0 } };
    let fluid = world.fluid.unwrap_or_default();
    Tag::new("option")
        .numbers("timestep", [*timestep])
        .text("integrator", "implicitfast")
        .text("cone", if cone.is_elliptic { "elliptic" } else { "pyramidal" })
        .numbers("impratio", [cone.impedance_ratio])
        .numbers("gravity", gravity.to_array())
        .unless_zero("density", water.as_ref().map_or(fluid.density, |water| water.density))
        .unless_zero("viscosity", fluid.viscosity)
        .numbers("wind", fluid.wind.to_array().into_iter().filter(|_| fluid.wind != DVec3::ZERO))
}

/// MuJoCo takes no notice of it.
fn own_water(water: &Water) -> Tag {
    let data = [f64::from(water.box_drag == BoxDrag::Quadratic), water.lift, water.added_mass];
    Tag::new("numeric").text("name", OWN_WATER).numbers("data", data)
}

struct Links<'a> {
    body: &'a Body,
    names: Names,
    sites: Sites,
    limits: HashMap<Coordinate, [f64; 2]>,
    is_compliant: bool,
    assets: Vec<Tag>,
}

impl Links<'_> {
    fn write(&mut self, xml: &mut Xml) -> Result<(), WriteError> {
        let pairs = self.body.contact_pairs.iter();
        let paired: HashSet<_> =
            pairs.flat_map(|it| it.other.into_iter().chain([it.shape])).collect();
        let mut ancestors = Vec::new();
        for (index, link) in self.body.links.iter().enumerate() {
            while ancestors.last() != link.parent.as_ref() {
                ancestors.pop().ok_or(WriteError::NotDepthFirst(index))?;
                xml.close();
            }
            if !is_world(self.body, index) {
                ancestors.push(index);
                let tag = Tag::new("body").name("name", &self.names.links[index]).pose(link.pose);
                xml.open(tag.unless_zero("gravcomp", link.gravity_compensation));
                if let Some(inertia) = link.inertia {
                    xml.leaf(
                        Tag::new("inertial")
                            .numbers("pos", inertia.pose.position.to_array())
                            .pose(Pose { position: DVec3::ZERO, ..inertia.pose })
                            .numbers("mass", [inertia.mass])
                            .numbers("diaginertia", inertia.moments.to_array()),
                    );
                }
            }
            self.write_joints(xml, index);
            for (number, shape) in link.shapes.iter().enumerate() {
                let name = solid_name((index, number));
                let (tag, asset) = geom::tags(shape, &name, self.is_compliant);
                xml.leaf(
                    tag.text("name", if paired.contains(&(index, number)) { &name } else { "" }),
                );
                self.assets.extend(asset);
            }
            self.sites.of(index).for_each(|site| xml.leaf(site));
        }
        ancestors.iter().for_each(|_| xml.close());
        Ok(())
    }

    fn write_joints(&self, xml: &mut Xml, link: usize) {
        let mut dofs = 0..0;
        for (one, name) in self.body.links[link].joints.iter().zip(&self.names.joints[link]) {
            dofs = dofs.end..dofs.end + one.kind.degrees_of_freedom();
            // A motor's back-EMF is a damper, and a ball has one for its three axes.
            let motors =
                self.body.actuators.iter().filter(|it| it.link == link && dofs.contains(&it.dof));
            let back_emf = motors.map(Actuator::back_emf).sum::<f64>() / dofs.len() as f64;
            let stop = if self.is_compliant { one.stop } else { Default::default() };
            let tag = joint(&Joint { damping: one.damping + back_emf, stop, ..one.clone() }, name);
            let limit = self.limits.get(&Coordinate::Joint(link, dofs.start));
            xml.leaf(tag.range("actuatorfrcrange", limit.copied()));
        }
    }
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
        .range("range", range)
        .unless_zero("ref", joint.reference)
        .unless_zero("springref", joint.spring_reference)
        .unless_zero("stiffness", joint.stiffness)
        .unless_zero("damping", joint.damping)
        .unless_zero("armature", joint.armature)
        .unless_zero("frictionloss", joint.friction_loss)
        .softness("friction", joint.friction_softness, Softness::default())
        .unless_zero("margin", joint.stop.0)
        .softness("limit", joint.stop.1, Softness::default())
}

fn key(keyframe: &Keyframe) -> Tag {
    let tag = Tag::new("key").name("name", &keyframe.name);
    let moving = |numbers: &[f64]| numbers.iter().any(|&number| number != 0.0);
    let rest = [("qvel", &keyframe.qvel), ("ctrl", &keyframe.ctrl)].into_iter();
    let tag = tag.numbers("qpos", keyframe.qpos.iter().copied());
    rest.filter(|(_, numbers)| moving(numbers))
        .fold(tag, |tag, (name, numbers)| tag.numbers(name, numbers.iter().copied()))
}
