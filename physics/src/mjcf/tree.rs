//! `worldbody`: bodies and frames, flattened into links.

use std::collections::HashMap;

use super::Result;
use super::defaults::{Class, Classes};
use super::document::Element;
use super::geom::{Form, Geom};
use super::placement::Placement;
use super::settings::Settings;
use super::{joint, mass};
use crate::body::Link;
use crate::inertia::Inertia;
use crate::joint::JointKind;
use crate::model::{MAX_LINKS, MAX_PIECES};
use crate::pose::Pose;

const MAX_BODY_FREEDOM: usize = 6;

/// Where a named joint is.
#[derive(Clone, Copy)]
pub(super) struct JointPlace {
    pub(super) link: usize,
    pub(super) joint: usize,
    /// Its first degree of freedom among the link's.
    pub(super) dof: usize,
    pub(super) actuator_force: Option<[f64; 2]>,
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    /// In MuJoCo's order, and as yet without their shapes.
    pub(super) links: Vec<Link>,
    /// In the order of their links.
    pub(super) geoms: Vec<Geom<'a>>,
    /// The world is `None`.
    pub(super) bodies: HashMap<&'a str, Option<usize>>,
    pub(super) joints: HashMap<&'a str, JointPlace>,
    elements: Vec<Element<'a>>,
}

/// An element, with what it inherits from the frames and bodies around it.
#[derive(Clone, Copy)]
struct Nested<'a, 'c> {
    element: Element<'a>,
    link: Option<usize>,
    frame: Pose,
    class: &'c Class,
}

impl<'a> Tree<'a> {
    pub(super) fn read(
        root: Element<'a>,
        settings: &Settings,
        classes: &Classes<'_>,
    ) -> Result<Self> {
        let mut tree = Self { bodies: HashMap::from([("world", None)]), ..Self::default() };
        for attribute in root.children_named("worldbody").flat_map(Element::attributes) {
            attribute.unknown();
        }
        let in_world =
            |element| Nested { element, link: None, frame: Pose::IDENTITY, class: classes.main() };
        let contents = root.items_of("worldbody").rev().map(in_world).collect();
        // Depth first, on a stack of our own, since a file may nest bodies deeply.
        let mut waiting = Vec::new();
        tree.add_contents(contents, &mut waiting, settings, classes)?;
        while let Some(body) = waiting.pop() {
            tree.add_body(body, &mut waiting, settings, classes)?;
        }
        if tree.links.is_empty() {
            return Err(root.error("the model has no <body>"));
        }
        tree.check_moving_masses()?;
        if let Some(total) = settings.total_mass {
            tree.scale_mass_to(total);
        }
        Ok(tree)
    }

    fn add_body<'c>(
        &mut self,
        body: Nested<'a, 'c>,
        waiting: &mut Vec<Nested<'a, 'c>>,
        settings: &Settings,
        classes: &'c Classes<'_>,
    ) -> Result<()> {
        let (element, index) = (body.element, self.links.len());
        if index >= MAX_LINKS {
            return Err(element.error(format!("there are more than {MAX_LINKS} bodies")));
        }
        if let Some(name) = element.attribute("name").filter(|name| !name.value.is_empty())
            && self.bodies.insert(name.value, Some(index)).is_some()
        {
            return Err(name.error("another body has this name"));
        }
        let pose = body.frame * own_pose(element, settings)?;
        let link = Link::new(body.link, pose, Vec::new(), Vec::new());
        self.links.push(Link { name: element.name(), ..link });
        self.elements.push(element);

        let class = classes.choose(element, "childclass", body.class)?;
        let inside = |element| Nested { element, link: Some(index), frame: Pose::IDENTITY, class };
        let first_geom = self.geoms.len();
        let inertial = self.add_contents(
            element.children().rev().map(inside).collect(),
            waiting,
            settings,
            classes,
        )?;
        for geom in &mut self.geoms[first_geom..] {
            geom.round_off_if_wheel(&self.links[index].joints);
        }
        self.links[index].inertia =
            mass::link_inertia(inertial, &self.geoms[first_geom..], pose, settings)?;
        Ok(())
    }

    /// Adds one body's `contents` (last first), queues its children, and returns its `inertial`.
    fn add_contents<'c>(
        &mut self,
        mut contents: Vec<Nested<'a, 'c>>,
        waiting: &mut Vec<Nested<'a, 'c>>,
        settings: &Settings,
        classes: &'c Classes<'_>,
    ) -> Result<Option<Inertia>> {
        let (mut inertial, first_child) = (None, waiting.len());
        while let Some(nested) = contents.pop() {
            let Nested { element, link, frame, class } = nested;
            let own_class = || classes.choose(element, "class", class);
            match (element.tag(), link) {
                ("body", _) => waiting.push(nested),
                ("frame", _) => {
                    let frame = frame * own_pose(element, settings)?;
                    let class = classes.choose(element, "childclass", class)?;
                    let inside = |element| Nested { element, link, frame, class };
                    contents.extend(element.children().rev().map(inside));
                }
                ("geom", _) if self.geoms.len() >= MAX_PIECES => {
                    return Err(element.error(format!("there are more than {MAX_PIECES} geoms")));
                }
                ("geom", _) => {
                    let geom = own_class()?.geom.build(element, link, frame, settings)?;
                    self.geoms.push(geom);
                }
                ("joint", Some(link)) => {
                    self.add_joint(
                        element,
                        link,
                        own_class()?.joint.build(element, frame, settings)?,
                    )?;
                }
                ("freejoint", Some(link)) => {
                    self.add_joint(element, link, joint::free_joint(element)?)?
                }
                ("inertial", Some(_)) if inertial.is_some() => {
                    return Err(element.error("a body can have only one <inertial>"));
                }
                ("inertial", Some(_)) => {
                    inertial = Some(mass::read_inertial(element, frame, settings)?)
                }
                (tag @ ("joint" | "freejoint" | "inertial"), None) => {
                    return Err(element.error(format!("<{tag}> must be inside a <body>")));
                }
                (tag @ ("replicate" | "attach" | "composite" | "flexcomp"), _) => {
                    return Err(element.error(format!(
                        "<{tag}> is not supported; write out the bodies that it makes"
                    )));
                }
                ("site" | "camera" | "light", _) => {}
                _ => element.unknown(),
            }
        }
        waiting[first_child..].reverse();
        Ok(inertial)
    }

    fn add_joint(&mut self, element: Element<'a>, link: usize, built: joint::Built) -> Result<()> {
        let (joint, actuator_force) = built;
        let Link { joints, parent, .. } = &mut self.links[link];
        let dof: usize = joints.iter().map(|joint| joint.kind.degrees_of_freedom()).sum();
        if dof + joint.kind.degrees_of_freedom() > MAX_BODY_FREEDOM {
            return Err(element.error("a body cannot have more than 6 degrees of freedom"));
        }
        if joint.kind == JointKind::Free && parent.is_some() {
            return Err(element.error("only a child of <worldbody> can have a free joint"));
        }
        let turns = matches!(joint.kind, JointKind::Ball | JointKind::Hinge(_));
        if turns && joints.iter().any(|earlier| earlier.kind == JointKind::Ball) {
            return Err(element.error("only a slide can follow a ball joint on one body"));
        }
        let place = JointPlace { link, joint: joints.len(), dof, actuator_force };
        if let Some(name) = element.attribute("name").filter(|name| !name.value.is_empty())
            && self.joints.insert(name.value, place).is_some()
        {
            return Err(name.error("another joint has this name"));
        }
        joints.push(joint);
        Ok(())
    }

    /// Whether a link, or the world, has no joint between it and the world.
    pub(super) fn is_fixed(&self, link: Option<usize>) -> bool {
        std::iter::successors(link, |&link| self.links[link].parent)
            .all(|link| self.links[link].joints.is_empty())
    }

    fn masses(&self) -> Vec<f64> {
        let mut masses: Vec<f64> = self.links.iter().map(Link::mass).collect();
        for geom in &self.geoms {
            if let (Some(link), Form::Solid(shape)) = (geom.link, &geom.form)
                && self.links[link].inertia.is_none()
            {
                masses[link] += shape.inertia().mass;
            }
        }
        masses
    }

    /// As in MuJoCo, a joint must move some mass on its own body or on one welded to it.
    fn check_moving_masses(&self) -> Result<()> {
        let mut masses = self.masses();
        for (index, link) in self.links.iter().enumerate().rev() {
            match link.parent {
                Some(parent) if link.joints.is_empty() => masses[parent] += masses[index],
                _ if !link.joints.is_empty() && masses[index] < 1e-15 => {
                    let message =
                        "a <body> with a joint needs mass: give it a geom or an <inertial>";
                    return Err(self.elements[index].error(message));
                }
                _ => {}
            }
        }
        let on_moving_body =
            |geom: &&Geom<'_>| matches!(geom.form, Form::Plane(_)) && !self.is_fixed(geom.link);
        match self.geoms.iter().find(on_moving_body) {
            Some(plane) => Err(plane.element.error("a plane cannot be on a body that moves")),
            None => Ok(()),
        }
    }

    fn scale_mass_to(&mut self, total: f64) {
        let scale = total / self.masses().iter().sum::<f64>().max(1e-15);
        for inertia in self.links.iter_mut().filter_map(|link| link.inertia.as_mut()) {
            inertia.mass *= scale;
            inertia.moments *= scale;
        }
        for geom in &mut self.geoms {
            if let Form::Solid(shape) = &mut geom.form {
                shape.density *= scale;
            }
        }
    }
}

/// The pose that a `body` or `frame` gives itself.
fn own_pose(element: Element<'_>, settings: &Settings) -> Result<Pose> {
    let mut placement = Placement::default();
    for attribute in element.attributes() {
        match attribute.name {
            "gravcomp" => attribute.unsupported_unless_zero()?,
            // A mocap body that nothing moves is a fixed body.
            "name" | "childclass" | "user" | "mocap" | "fuse" | "simple" | "sleep" => {}
            _ => placement.set(attribute)?,
        }
    }
    Ok(placement.pose(settings))
}
