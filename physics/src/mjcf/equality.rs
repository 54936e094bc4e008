//! `equality`: points that are held together, and joints or tendons that follow each other.

use super::document::Element;
use super::names::Scope;
use super::tree::Tree;
use super::{Context, Result};
use crate::constraint::{Coordinate, Equality};
use crate::softness::Softness;

#[derive(Clone, Default)]
pub(super) struct EqualitySpec {
    is_inactive: bool,
    softness: Softness,
}

impl EqualitySpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        for attribute in element.attributes() {
            match attribute.name.trim_end_matches(['1', '2']) {
                "active" => self.is_inactive = !attribute.boolean()?,
                "solref" | "solimp" => attribute.soften(&mut self.softness)?,
                // Read elsewhere, or part of what gives its own warning.
                "name" | "class" | "body" | "site" | "joint" | "tendon" | "anchor" | "polycoef"
                | "relpose" | "torquescale" | "flex" | "cell" => {}
                _ => attribute.unknown(),
            }
        }
        Ok(())
    }
}

/// Reads the `equality` section into the tree.
pub(super) fn read_all<'a>(context: &Context<'a>, tree: &mut Tree<'a>) -> Result<()> {
    for (element, scope) in tree.names.items(context.root, "equality")? {
        let mut spec = context.classes.of(element)?.equality.clone();
        spec.apply(element)?;
        if spec.is_inactive || !context.settings.flags.equality {
            continue;
        }
        let equality = match element.tag() {
            "connect" => Some(connect(element, scope, spec.softness, tree)?),
            "joint" | "tendon" => coupling(element, scope, spec.softness, tree)?,
            tag => {
                element.warn(format!("<equality> <{tag}> is not simulated, and is left out"));
                None
            }
        };
        tree.body.equalities.extend(equality);
    }
    Ok(())
}

fn connect(
    element: Element<'_>,
    scope: Scope,
    softness: Softness,
    tree: &mut Tree<'_>,
) -> Result<Equality> {
    if let Some(first) = element.attribute("site1") {
        let sites = [tree.site(first, scope)?, tree.site(element.required("site2")?, scope)?];
        let (links, anchors) = (sites.map(|it| it.link), sites.map(|it| it.pose.position));
        return Ok(Equality::Connect { links, anchors, softness });
    }
    let second = element.attribute("body2").map_or(Ok(None), |name| tree.link(name, scope))?;
    let links = [tree.link(element.required("body1")?, scope)?, second];
    let anchor = element.required("anchor")?.vector()?;
    let [one, other] = links.map(|link| tree.rest_pose(link));
    let anchors = [anchor, other.inverse() * (one * anchor)];
    Ok(Equality::Connect { links: links.map(|link| tree.or_world(link)), anchors, softness })
}

/// `None` if it ties a tendon that is left out.
fn coupling(
    element: Element<'_>,
    scope: Scope,
    softness: Softness,
    tree: &Tree<'_>,
) -> Result<Option<Equality>> {
    let [first, second] = [1, 2].map(|side| format!("{}{side}", element.tag()));
    let mut sides = Vec::new();
    for name in std::iter::once(element.required(&first)?).chain(element.attribute(&second)) {
        if element.tag() == "joint" {
            let place = tree.single_joint(name, scope)?;
            sides.push(Coordinate::Joint(place.link, place.dof));
        } else if let Some(tendon) = tree.tendon(name, scope)? {
            sides.push(Coordinate::Tendon(tendon.index));
        } else {
            element.warn("<equality> <tendon> is left out: it ties a spatial tendon");
            return Ok(None);
        }
    }
    let mut polynomial = [0.0, 1.0, 0.0, 0.0, 0.0];
    element.attribute("polycoef").map(|it| it.fill(&mut polynomial)).transpose()?;
    let (follower, leader) = (sides[0], sides.get(1).copied());
    Ok(Some(Equality::Coupling { follower, leader, polynomial, softness }))
}
