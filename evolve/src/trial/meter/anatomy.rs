//! What a body is made of: its tips, its paired limbs and its fins, from the rest pose alone.

use glam::DVec3;
use sphyl_physics::{Body, Geometry, Link};

use crate::trial::Measures;

/// Masses or places that differ by less than this share are the same.
const ALIKE: f64 = 1e-5;
/// A box is a fin if it is this many times as wide as it is thick.
const FLAT: f64 = 2.5;

/// One link's place in the body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Part {
    /// It has a parent and no child.
    pub(super) is_tip: bool,
    /// It, or a part that it grows from, has a sibling that bears the same mass.
    pub(super) is_paired: bool,
    /// In m².
    pub(super) area: f64,
    children: usize,
}

/// The plane that a tail fin lies in, at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TailFin {
    Upright,
    Level,
}

pub(super) struct Anatomy {
    pub(super) parts: Vec<Part>,
    /// The most unpaired parts on the way from the root to a tip.
    pub(super) spine: usize,
    /// Whether three or more like limbs grow from one station of a part.
    pub(super) is_radial: bool,
    /// That of the last jointed fin that is a tip and is not paired.
    pub(super) tail_fin: Option<TailFin>,
}

impl Anatomy {
    pub(super) fn of(body: &Body) -> Self {
        let links = &body.links;
        let mut borne: Vec<f64> = links.iter().map(Link::mass).collect();
        let mut children = vec![Vec::new(); links.len()];
        for (index, link) in links.iter().enumerate().rev() {
            if let Some(parent) = link.parent {
                borne[parent] += borne[index];
                children[parent].push(index);
            }
        }
        let mut anatomy = Self { parts: Vec::new(), spine: 0, is_radial: false, tail_fin: None };
        let mut depths = Vec::new();
        for ((index, link), pose) in links.iter().enumerate().zip(body.rest_poses()) {
            let siblings = link.parent.map_or(&[][..], |parent| &children[parent]);
            let twins = siblings
                .iter()
                .filter(|&&it| (borne[it] - borne[index]).abs() < ALIKE * borne[index]);
            let place = link.pose.position;
            let is_abreast = |&&it: &&usize| {
                (links[it].pose.position.x - place.x).abs() <= ALIKE * place.length()
            };
            anatomy.is_radial |= twins.clone().filter(is_abreast).count() >= 3;
            let part = Part {
                is_tip: link.parent.is_some() && children[index].is_empty(),
                is_paired: twins.count() >= 2
                    || link.parent.is_some_and(|it| anatomy.parts[it].is_paired),
                area: link.shapes.iter().map(|shape| area(shape.geometry)).sum(),
                children: children[index].len(),
            };
            depths.push(link.parent.map_or(0, |it| depths[it]) + usize::from(!part.is_paired));
            anatomy.spine = anatomy.spine.max(depths[index]);
            if let Some(normal) = fin_normal(link).map(|it| (pose.orientation * it).abs())
                && part.is_tip
                && !part.is_paired
                && !link.joints.is_empty()
            {
                anatomy.tail_fin =
                    Some(if normal.y > normal.z { TailFin::Upright } else { TailFin::Level });
            }
            anatomy.parts.push(part);
        }
        anatomy
    }

    pub(super) fn fill(&self, body: &Body, measures: &mut Measures) {
        let count = |test: &dyn Fn(&Part, &Link) -> bool| {
            self.parts.iter().zip(&body.links).filter(|(part, link)| test(part, link)).count()
                as f64
        };
        let parent_of = |link: &Link| link.parent.map(|parent| self.parts[parent]);
        measures.limbs = count(&|part, _| part.is_tip);
        measures.paired_limbs = count(&|part, _| part.is_tip && part.is_paired);
        measures.fins = count(&|_, link| fin_normal(link).is_some());
        measures.knees = count(&|_, link| {
            !link.joints.is_empty() && parent_of(link).is_some_and(|it| it.is_paired)
        });
        measures.motors = body.actuators.len() as f64;
        measures.branching = count(&|part, _| part.children > 1) / self.parts.len().max(1) as f64;

        // From the tips inward, a limb goes on until the root or a fork.
        let mut in_limb: Vec<bool> = self.parts.iter().map(|part| part.is_tip).collect();
        for (index, link) in body.links.iter().enumerate().rev() {
            let goes_on =
                |&it: &usize| self.parts[it].children == 1 && body.links[it].parent.is_some();
            if let Some(parent) = link.parent.filter(goes_on) {
                in_limb[parent] = in_limb[index];
            }
        }
        measures.limb_length =
            in_limb.iter().filter(|&&it| it).count() as f64 / measures.limbs.max(1.0);

        let (low, high) = body.rest_bounds();
        let (size, shapes) = (high - low, body.links.iter().flat_map(|link| &link.shapes));
        if size.min_element() > 0.0 {
            let volume: f64 = shapes.map(|shape| shape.geometry.volume()).sum();
            measures.coverage = (volume / size.element_product()).min(1.0);
            measures.proportion = size.x.min(size.y) / size.x.max(size.y);
        }
    }
}

fn area(geometry: Geometry) -> f64 {
    let (core, radius) = geometry.core_and_radius();
    let faces = 8.0 * (core.x * core.y + core.y * core.z + core.z * core.x);
    faces + 4.0 * std::f64::consts::PI * radius * (core.x + radius)
}

/// The normal of its flat side in the link's frame, if it is a fin.
fn fin_normal(link: &Link) -> Option<DVec3> {
    link.shapes.iter().find_map(|shape| {
        let Geometry::Box { half_size: size } = shape.geometry else { return None };
        let middle = size.element_sum() - size.min_element() - size.max_element();
        let is_flat = middle >= FLAT * size.min_element();
        is_flat.then(|| shape.pose.orientation * DVec3::AXES[size.min_position()])
    })
}
