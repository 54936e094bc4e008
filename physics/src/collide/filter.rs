//! Collision filtering: which links may touch at all.

use crate::body::Body;

impl Body {
    /// Whether the solids of two links may touch, as far as the tree, [`Body::self_collision`] and
    /// [`Body::excluded_pairs`] decide it.
    pub fn colliding_links(&self, a: usize, b: usize) -> bool {
        let listed = |pair: &[usize; 2]| *pair == [a, b] || *pair == [b, a];
        self.may_touch(&self.ancestry(a), &self.ancestry(b))
            && !self.excluded_pairs.iter().any(listed)
    }

    /// Every pair of links that may touch, the earlier link first.
    pub(crate) fn colliding_pairs(&self) -> Vec<[usize; 2]> {
        let ancestries: Vec<Ancestry> =
            (0..self.links.len()).map(|link| self.ancestry(link)).collect();
        let pairs = (0..ancestries.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let excluded: std::collections::BTreeSet<[usize; 2]> =
            self.excluded_pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        pairs
            .filter(|&[a, b]| {
                self.may_touch(&ancestries[a], &ancestries[b]) && !excluded.contains(&[a, b])
            })
            .collect()
    }

    fn may_touch(&self, a: &Ancestry, b: &Ancestry) -> bool {
        let hangs_from = |child: &Ancestry, parent: &Ancestry| {
            parent.rigid_group.is_some() && child.parent_group == parent.rigid_group
        };
        a.rigid_group != b.rigid_group
            && !hangs_from(a, b)
            && !hangs_from(b, a)
            && (self.self_collision || a.root != b.root)
    }

    fn ancestry(&self, link: usize) -> Ancestry {
        let rigid_group = self.rigid_group(Some(link));
        let parent_group = self.rigid_group(rigid_group.and_then(|group| self.parent_of(group)));
        let root = self.lineage(Some(link)).last().unwrap_or(link);
        Ancestry { root, rigid_group, parent_group }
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

struct Ancestry {
    root: usize,
    rigid_group: Option<usize>,
    parent_group: Option<usize>,
}
