//! What has been read of a model so far, and how its parts are found by name.

use super::Result;
use super::attribute::Attribute;
use super::document::Element;
use super::geom::Geom;
use super::names::{Names, Scope};
use super::tendon::TendonPlace;
use crate::actuator::Site;
use crate::body::{Body, Link};
use crate::inertia::Inertia;
use crate::pose::Pose;

#[derive(Clone, Copy)]
pub(super) struct JointPlace {
    pub(super) link: usize,
    pub(super) joint: usize,
    /// Its first degree of freedom among the link's.
    pub(super) dof: usize,
    pub(super) actuator_force: Option<[f64; 2]>,
    /// Enforced or not.
    pub(super) stated_range: Option<[f64; 2]>,
}

/// A link of `None` is the world.
pub(super) struct Tree<'a> {
    /// Its links are in MuJoCo's order. The world gets a last one when something needs it.
    pub(super) body: Body,
    /// One for each body of the file.
    pub(super) elements: Vec<Element<'a>>,
    pub(super) mocaps: Vec<usize>,
    pub(super) names: Names<'a>,
    /// In the order of their links.
    pub(super) geoms: Vec<Geom<'a>>,
    pub(super) joints: Vec<JointPlace>,
    /// A fault in one counts only if something acts on it.
    pub(super) sites: Vec<(Option<usize>, Result<Pose>)>,
    /// `None` for one that is left out.
    pub(super) tendons: Vec<Option<TendonPlace>>,
}

impl Tree<'_> {
    pub(super) fn new() -> Self {
        let (elements, mocaps, geoms, joints, sites, tendons) = Default::default();
        let (body, names) = (Body::new(Vec::new(), Vec::new()), Names::new());
        Self { body, elements, mocaps, names, geoms, joints, sites, tendons }
    }

    pub(super) fn link(&self, name: Attribute<'_>, scope: Scope) -> Result<Option<usize>> {
        Ok(self.names.find(name, scope)?.checked_sub(1))
    }

    pub(super) fn joint(&self, name: Attribute<'_>, scope: Scope) -> Result<JointPlace> {
        Ok(self.joints[self.names.find(name, scope)?])
    }

    pub(super) fn single_joint(&self, name: Attribute<'_>, scope: Scope) -> Result<JointPlace> {
        let place = self.joint(name, scope)?;
        match self.body.links[place.link].joints[place.joint].kind.degrees_of_freedom() {
            1 => Ok(place),
            _ => Err(name.error("must be a hinge or a slide")),
        }
    }

    pub(super) fn site(&mut self, name: Attribute<'_>, scope: Scope) -> Result<Site> {
        let (link, pose) = self.sites[self.names.find(name, scope)?].clone();
        Ok(Site { link: self.or_world(link), pose: pose? })
    }

    pub(super) fn tendon(&self, name: Attribute<'_>, scope: Scope) -> Result<Option<TendonPlace>> {
        Ok(self.tendons[self.names.find(name, scope)?])
    }

    pub(super) fn world_link(&self) -> Option<usize> {
        Some(self.elements.len()).filter(|&world| world < self.body.links.len())
    }

    pub(super) fn or_world(&mut self, link: Option<usize>) -> usize {
        link.or(self.world_link()).unwrap_or_else(|| {
            let link = Link::new(None, Pose::IDENTITY, Vec::new(), Vec::new());
            let (name, inertia) = ("world".into(), Some(Inertia::MASSLESS));
            self.body.links.push(Link { name, inertia, ..link });
            self.elements.len()
        })
    }

    /// The link, its parent, and so on.
    pub(super) fn ancestry(&self, link: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(link, |&link| self.body.links[link].parent)
    }

    /// Whether there is no joint between it and the world.
    pub(super) fn is_fixed(&self, link: Option<usize>) -> bool {
        self.body.rigid_group(link).is_none()
    }

    pub(super) fn rest_pose(&self, link: Option<usize>) -> Pose {
        self.ancestry(link).fold(Pose::IDENTITY, |pose, link| self.body.links[link].pose * pose)
    }
}
