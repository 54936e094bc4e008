//! The names by which a written model's parts refer to each other.

use std::collections::HashSet;

use super::xml::{Tag, escaped};
use crate::actuator::Site;
use crate::body::{Body, Link};
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;

/// A different name for every link, joint and tendon.
pub(super) struct Names {
    pub(super) links: Vec<String>,
    pub(super) joints: Vec<Vec<String>>,
    pub(super) tendons: Vec<String>,
}

impl Names {
    pub(super) fn new(body: &Body) -> Self {
        let unique = |taken: &mut HashSet<String>, wanted: &str, fallback: String| {
            let mut name = if wanted.is_empty() { fallback } else { wanted.to_owned() };
            while !taken.insert(escaped(&name)) {
                name.push('_');
            }
            name
        };
        let (mut bodies, mut joints) = (HashSet::from(["world".to_owned()]), HashSet::new());
        let mut names = Self { links: Vec::new(), joints: Vec::new(), tendons: Vec::new() };
        for (index, link) in body.links.iter().enumerate() {
            let mut own = || unique(&mut bodies, &link.name, format!("part{index}"));
            names.links.push(if is_world(body, index) { link.name.clone() } else { own() });
            let named = |(number, joint): (usize, &Joint)| {
                unique(&mut joints, &joint.name, format!("joint{index}_{number}"))
            };
            names.joints.push(link.joints.iter().enumerate().map(named).collect());
        }
        let mut tendons = HashSet::new();
        for (index, tendon) in body.tendons.iter().enumerate() {
            names.tendons.push(unique(&mut tendons, &tendon.name, format!("tendon{index}")));
        }
        names
    }

    /// The joint that has a link's degree of freedom, and which of its axes that is.
    pub(super) fn joint(
        &self,
        body: &Body,
        link: usize,
        dof: usize,
    ) -> Option<(JointKind, &str, usize)> {
        let joints = body.links.get(link)?.joints.iter().zip(&self.joints[link]);
        let mut axes = joints.flat_map(|(joint, name)| {
            (0..joint.kind.degrees_of_freedom()).map(move |axis| (joint.kind, name.as_str(), axis))
        });
        axes.nth(dof)
    }
}

/// Whether this is the link in which the reader puts the world's own solids.
pub(super) fn is_world(body: &Body, index: usize) -> bool {
    let Link { name, parent, pose, joints, .. } = &body.links[index];
    let fixed = parent.is_none() && joints.is_empty() && *pose == Pose::IDENTITY;
    fixed && name == "world" && index + 1 == body.links.len()
}

/// The sites that actuators and equalities have asked for.
#[derive(Default)]
pub(super) struct Sites(Vec<Site>);

impl Sites {
    pub(super) fn add(&mut self, site: Site) -> String {
        self.0.push(site);
        format!("site{}", self.0.len() - 1)
    }

    pub(super) fn of(&self, link: usize) -> impl Iterator<Item = Tag> {
        let own = self.0.iter().enumerate().filter(move |(_, site)| site.link == link);
        own.map(|(index, site)| {
            Tag::new("site").text("name", &format!("site{index}")).pose(site.pose)
        })
    }
}

pub(super) fn solid_name((link, shape): (usize, usize)) -> String {
    format!("solid{link}_{shape}")
}
