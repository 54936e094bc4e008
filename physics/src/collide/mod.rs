//! Where two solids touch, or are about to.
//!
//! Few pairs are near each other at once, so this is scalar code, in f64 on every path.

mod boxes;
mod capsules;

use glam::{DMat3, DVec3};

use crate::{Body, Geometry, Pose};

/// A box (perhaps a line along x, or a point) grown by a radius, placed in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub centre: DVec3,
    pub axes: DMat3,
    pub core: DVec3,
    pub radius: f64,
}

impl Solid {
    pub(crate) fn new(geometry: Geometry, pose: Pose) -> Self {
        let (core, radius) = geometry.core_and_radius();
        Self { centre: pose.position, axes: DMat3::from_quat(pose.orientation), core, radius }
    }

    fn is_box(&self) -> bool {
        self.radius == 0.0
    }
}

/// One point at which solid `a` meets solid `b`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    /// Midway between the two surfaces.
    pub position: DVec3,
    /// The direction in which `a` is pushed.
    pub normal: DVec3,
    /// Negative while there is a gap.
    pub depth: f64,
}

/// Two box faces can overlap in an octagon.
pub(crate) const MAX_TOUCHES: usize = 8;

/// All the touches of one pair.
#[derive(Debug, Default)]
pub(crate) struct Manifold {
    touches: [Touch; MAX_TOUCHES],
    count: usize,
    margin: f64,
}

impl Manifold {
    /// Finds the points where `a` and `b` overlap, or are less than `margin` apart.
    pub(crate) fn find(&mut self, a: &Solid, b: &Solid, margin: f64) -> &[Touch] {
        (self.count, self.margin) = (0, margin);
        match (a.is_box(), b.is_box()) {
            (false, false) => capsules::capsule_and_capsule(a, b, self),
            (false, true) => capsules::capsule_and_box(a, b, self),
            (true, false) => {
                capsules::capsule_and_box(b, a, self);
                self.touches[..self.count].iter_mut().for_each(|t| t.normal = -t.normal);
            }
            (true, true) => boxes::box_and_box(a, b, self),
        }
        &self.touches[..self.count]
    }

    /// Keeps a touch if it is within the margin, and says whether it was.
    fn offer(&mut self, touch: Touch) -> bool {
        let near = touch.depth > -self.margin && self.count < MAX_TOUCHES;
        if near {
            self.touches[self.count] = touch;
            self.count += 1;
        }
        near
    }
}

impl Body {
    /// Whether the solids of two links may touch, as far as the tree, [`Body::self_collision`] and
    /// [`Body::excluded_pairs`] decide it.
    pub fn colliding_links(&self, a: usize, b: usize) -> bool {
        let listed = |pair: &[usize; 2]| *pair == [a, b] || *pair == [b, a];
        self.may_touch(&self.kinship(a), &self.kinship(b))
            && !self.excluded_pairs.iter().any(listed)
    }

    /// The deepest overlap, in metres, of two solids that collide, in the rest pose.
    pub fn deepest_overlap(&self) -> f64 {
        let poses = self.rest_poses();
        let mut manifold = Manifold::default();
        let mut deepest = 0.0_f64;
        for [a, b] in self.colliding_pairs() {
            for one in &self.links[a].shapes {
                for other in self.links[b].shapes.iter().filter(|s| s.filter.allows(one.filter)) {
                    let one = Solid::new(one.geometry, poses[a] * one.pose);
                    let other = Solid::new(other.geometry, poses[b] * other.pose);
                    let touches = manifold.find(&one, &other, 0.0);
                    deepest = touches.iter().fold(deepest, |most, touch| most.max(touch.depth));
                }
            }
        }
        deepest
    }

    /// Every pair of links that may touch, the earlier link first.
    pub(crate) fn colliding_pairs(&self) -> Vec<[usize; 2]> {
        let kin: Vec<Kinship> = (0..self.links.len()).map(|link| self.kinship(link)).collect();
        let pairs = (0..kin.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let excluded: std::collections::BTreeSet<[usize; 2]> =
            self.excluded_pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        pairs
            .filter(|&[a, b]| self.may_touch(&kin[a], &kin[b]) && !excluded.contains(&[a, b]))
            .collect()
    }

    fn may_touch(&self, a: &Kinship, b: &Kinship) -> bool {
        let hangs_from = |child: &Kinship, parent: &Kinship| {
            parent.rigid_group.is_some() && child.parent_group == parent.rigid_group
        };
        a.rigid_group != b.rigid_group
            && !hangs_from(a, b)
            && !hangs_from(b, a)
            && (self.self_collision || a.root != b.root)
    }

    fn kinship(&self, link: usize) -> Kinship {
        let rigid_group = self.rigid_group(Some(link));
        let parent_group = self.rigid_group(rigid_group.and_then(|group| self.parent_of(group)));
        let root = self.lineage(Some(link)).last().unwrap_or(link);
        Kinship { root, rigid_group, parent_group }
    }

    /// The first jointed link at or above `link`; `None` for what is welded to the world.
    pub(crate) fn rigid_group(&self, link: Option<usize>) -> Option<usize> {
        self.lineage(link).find(|&link| !self.links[link].joints.is_empty())
    }

    fn lineage(&self, link: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(link, |&link| self.parent_of(link))
    }

    /// Ignores a parent that is out of order, so that no unchecked body can make a walk endless.
    fn parent_of(&self, link: usize) -> Option<usize> {
        self.links[link].parent.filter(|&parent| parent < link)
    }
}

struct Kinship {
    root: usize,
    rigid_group: Option<usize>,
    parent_group: Option<usize>,
}

#[cfg(test)]
mod tests;
