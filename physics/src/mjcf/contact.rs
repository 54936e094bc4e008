//! What touches what, and with how much friction.

use std::collections::HashSet;

use super::Result;
use super::document::Element;
use super::geom::{Form, Geom};
use super::tree::Tree;
use crate::body::Link;
use crate::pose::Pose;
use crate::shape::{CollisionFilter, Shape};
use crate::world::Ground;

/// Reads the `contact` section.
pub(super) fn excluded_pairs(root: Element<'_>, tree: &Tree<'_>) -> Result<Vec<[usize; 2]>> {
    let planes = tree.geoms.iter().filter(|geom| matches!(geom.form, Form::Plane(_)));
    let plane_holders: HashSet<Option<usize>> = planes.map(|geom| geom.link).collect();
    // The world's solids will be the last link.
    let world = tree.geoms.iter().any(is_world_solid).then_some(tree.links.len());
    let mut pairs = Vec::new();
    for element in root.items_of("contact") {
        match element.tag() {
            "exclude" => {
                let [a, b] = excluded_bodies(element, tree)?;
                if plane_holders.contains(&a) || plane_holders.contains(&b) {
                    element
                        .warn("<exclude> does not apply to a plane; use contype and conaffinity");
                }
                let pair = a.or(world).zip(b.or(world)).map(<[usize; 2]>::from);
                pairs.extend(pair.filter(|[a, b]| a != b));
            }
            "pair" => element.warn(
                "<contact> <pair> is left out: only contype and conaffinity decide what collides",
            ),
            _ => element.unknown(),
        }
    }
    Ok(pairs)
}

/// The world is `None`.
fn excluded_bodies(element: Element<'_>, tree: &Tree<'_>) -> Result<[Option<usize>; 2]> {
    let known = ["name", "body1", "body2"];
    element
        .attributes()
        .filter(|other| !known.contains(&other.name))
        .for_each(|other| other.unknown());
    let body = |key| {
        let name = element.required(key)?;
        tree.bodies.get(name.value).copied().ok_or_else(|| name.error("there is no such body"))
    };
    Ok([body("body1")?, body("body2")?])
}

fn is_world_solid(geom: &Geom<'_>) -> bool {
    geom.link.is_none()
        && matches!(geom.form, Form::Solid(_))
        && geom.filter != CollisionFilter::NONE
}

/// Gives each link its shapes, and returns the ground: the plane that faces up the most.
pub(super) fn attach_solids(tree: &mut Tree<'_>) -> Option<Ground> {
    let mut world_solids = Vec::new();
    let mut planes = Vec::new();
    for geom in &tree.geoms {
        let friction = friction(geom, &tree.geoms);
        match (&geom.form, geom.link) {
            (Form::Solid(shape), Some(link)) => {
                tree.links[link].shapes.push(Shape { friction, ..shape.clone() })
            }
            (Form::Solid(shape), None) if is_world_solid(geom) => {
                world_solids.push(Shape { friction, ..shape.clone() })
            }
            (Form::Plane(pose), link) if geom.filter != CollisionFilter::NONE => {
                let holders = std::iter::successors(link, |&link| tree.links[link].parent);
                let pose = holders.fold(*pose, |pose, link| tree.links[link].pose * pose);
                planes.push((
                    geom.element,
                    Ground { pose, filter: geom.filter, ..Ground::level(friction) },
                ));
            }
            _ => {}
        }
    }
    if !world_solids.is_empty() {
        let link = Link::new(None, Pose::IDENTITY, Vec::new(), world_solids);
        tree.links.push(Link {
            name: "world".into(),
            inertia: Some(crate::inertia::Inertia::MASSLESS),
            ..link
        });
    }
    let upness = |ground: &Ground| (ground.pose.orientation * glam::DVec3::Z).z;
    planes.sort_by(|a, b| upness(&b.1).total_cmp(&upness(&a.1)));
    for (element, _) in planes.iter().skip(1) {
        element.warn("only one plane can collide, so this plane is left out; use a box");
    }
    planes.into_iter().next().map(|(_, ground)| ground)
}

/// Both engines give a contact the greater friction of its two geoms, but MuJoCo gives it none if
/// both have `condim` 1. So such a geom keeps its friction only if some contact would use it.
fn friction(geom: &Geom<'_>, all: &[Geom<'_>]) -> f64 {
    if !geom.frictionless {
        return geom.friction;
    }
    let partners =
        || all.iter().filter(|other| other.link != geom.link && other.filter.allows(geom.filter));
    if !partners().any(|other| !other.frictionless && other.friction < geom.friction) {
        return 0.0;
    }
    if partners().any(|other| other.frictionless) {
        geom.element.warn("<geom> with condim 1 keeps its friction against other such geoms, since it needs it against the rest");
    }
    geom.friction
}
