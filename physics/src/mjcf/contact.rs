//! What touches what: each link's solids, the ground, and the `contact` section.

use std::collections::{BTreeMap, HashSet};

use glam::DVec3;

use super::document::Element;
use super::geom::{Figure, Geom, NO_ROLLING_FRICTION};
use super::tree::Tree;
use super::{Context, Result};
use crate::constraint::ContactPair;
use crate::joint::JointKind;
use crate::shape::CollisionFilter;
use crate::softness::ContactLaw;
use crate::world::Ground;

/// A pair takes nothing from its geoms.
#[derive(Clone)]
pub(super) struct PairSpec {
    law: ContactLaw,
    /// Along the two tangents, then against spinning and rolling.
    friction: [f64; 5],
}

impl Default for PairSpec {
    fn default() -> Self {
        let softness = Default::default();
        let law = ContactLaw { friction: 1.0, dimensions: 3, softness, margin: 0.0, gap: 0.0 };
        Self { law, friction: [1.0, 1.0, 0.0, 0.0, 0.0] }
    }
}

impl PairSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        for attribute in element.attributes() {
            match attribute.name {
                "friction" => {
                    attribute.fill(&mut self.friction)?;
                    self.friction[0] = attribute.at_least_zero()?;
                }
                "condim" => self.law.dimensions = attribute.contact_dimensions()?,
                "solref" | "solimp" => attribute.soften(&mut self.law.softness)?,
                "margin" => self.law.margin = attribute.number()?,
                "gap" => self.law.gap = attribute.number()?,
                "solreffriction" | "adhesion" => attribute.unsupported_unless_zero()?,
                "name" | "class" | "geom1" | "geom2" => {}
                _ => attribute.unknown(),
            }
        }
        Ok(())
    }

    fn build(mut self, element: Element<'_>, context: &Context<'_>) -> Result<ContactLaw> {
        self.apply(element)?;
        let (law, [friction, across, ..]) = (self.law, self.friction);
        if law.dimensions > 3 {
            element.warn(NO_ROLLING_FRICTION);
        }
        if law.dimensions > 1 && friction != across {
            element.warn("<pair> friction is the same in every direction: its first number");
        }
        let (_, softness) = context.settings.compliance(element, (law.margin, law.softness), true);
        Ok(ContactLaw { friction, softness, ..law })
    }
}

/// The `contact` section.
#[derive(Default)]
struct Stated {
    /// Two geoms, the earlier first.
    pairs: BTreeMap<[usize; 2], ContactLaw>,
    /// Two bodies; the world is `None`.
    excluded: Vec<[Option<usize>; 2]>,
}

impl Stated {
    fn read<'a>(context: &Context<'a>, tree: &mut Tree<'a>) -> Result<Self> {
        let mut stated = Self::default();
        for (element, scope) in tree.names.items(context.root, "contact")? {
            match element.tag() {
                "exclude" => {
                    let known = |name| ["name", "body1", "body2"].contains(&name);
                    element.attributes().filter(|it| !known(it.name)).for_each(|it| it.unknown());
                    let link = |key| tree.link(element.required(key)?, scope);
                    stated.excluded.push([link("body1")?, link("body2")?]);
                }
                "pair" if context.settings.flags.contact => {
                    let geom = |key| tree.names.find(element.required(key)?, scope);
                    let (a, b) = (geom("geom1")?, geom("geom2")?);
                    let law = context.classes.of(element)?.pair.clone().build(element, context)?;
                    stated.pairs.insert([a.min(b), a.max(b)], law);
                }
                "pair" => {}
                _ => element.unknown(),
            }
        }
        Ok(stated)
    }
}

/// Gives the tree its shapes and pairs, and returns the ground.
pub(super) fn attach<'a>(context: &Context<'a>, tree: &mut Tree<'a>) -> Result<Option<Ground>> {
    let stated = Stated::read(context, tree)?;
    let mut touches: Vec<bool> =
        tree.geoms.iter().map(|geom| geom.spec.filter != CollisionFilter::NONE).collect();
    stated.pairs.keys().flatten().for_each(|&geom| touches[geom] = true);
    let floor = choose_floor(tree, &touches);

    // Each geom's link and shape, if it has one.
    let mut shapes = Vec::with_capacity(touches.len());
    for (index, &touches) in touches.iter().enumerate() {
        let geom = &tree.geoms[index];
        if let (true, Figure::Missing(cause)) = (touches, &geom.figure) {
            geom.element.warn(format!("a geom is left out, so nothing touches it: {cause}"));
        }
        let shape = geom.shape(touches, context)?.filter(|_| touches || geom.link.is_some());
        shapes.push(shape.map(|shape| {
            let link = tree.or_world(tree.geoms[index].link);
            tree.body.links[link].shapes.push(shape);
            (link, tree.body.links[link].shapes.len() - 1)
        }));
    }
    warn_if_unsupported(tree, &stated, |geom| shapes[geom].is_some() || Some(geom) == floor);

    let mut pairs = stated.pairs;
    let mut ground = floor.map(|floor| ground(&tree.geoms[floor], tree));
    if let Some((floor, ground)) = floor.zip(ground.as_mut()) {
        let holder = tree.geoms[floor].link;
        let others = stated.excluded.iter().filter(|pair| pair.contains(&holder));
        let spared: HashSet<_> = others.map(|&[a, b]| if a == holder { b } else { a }).collect();
        // The ground cannot exclude a link, so it is paired with each solid that it does touch.
        if !spared.is_empty() {
            for (index, Geom { link, spec, .. }) in tree.geoms.iter().enumerate() {
                if !spared.contains(link) && ground.filter.allows(spec.filter) {
                    let own = (&spec.surface, spec.friction[0]);
                    let law = ContactLaw::between((&ground.surface, ground.friction), own);
                    pairs.entry([floor.min(index), floor.max(index)]).or_insert(law);
                }
            }
            ground.filter = CollisionFilter::NONE;
        }
    }
    for ([a, b], law) in pairs {
        let (a, b) = if Some(a) == floor { (b, a) } else { (a, b) };
        if let Some(shape) = shapes[a].filter(|_| shapes[b].is_some() || Some(b) == floor) {
            tree.body.contact_pairs.push(ContactPair { shape, other: shapes[b], law });
        }
    }
    let world = tree.world_link();
    let excluded = stated.excluded.iter().filter_map(|&[a, b]| Some([a.or(world)?, b.or(world)?]));
    tree.body.excluded_pairs.extend(excluded.filter(|[a, b]| a != b));
    exclude_mocap_parents(tree);
    Ok(ground)
}

/// The plane that faces up the most, and of equals the highest.
fn choose_floor(tree: &Tree<'_>, touches: &[bool]) -> Option<usize> {
    let is_plane =
        |&geom: &usize| touches[geom] && matches!(tree.geoms[geom].figure, Figure::Plane);
    let rank = |geom: usize| {
        let pose = ground(&tree.geoms[geom], tree).pose;
        ((pose.orientation * DVec3::Z).z, pose.position.z)
    };
    let mut planes: Vec<_> = (0..touches.len()).filter(is_plane).map(|it| (it, rank(it))).collect();
    planes.sort_by(|(_, a), (_, b)| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
    for &(plane, _) in planes.iter().skip(1) {
        let cause = "only one plane can collide, so this plane is left out; use a box";
        tree.geoms[plane].element.warn(cause);
    }
    planes.first().map(|&(plane, _)| plane)
}

fn ground(Geom { link, pose, spec, .. }: &Geom<'_>, tree: &Tree<'_>) -> Ground {
    let (pose, filter, surface) = (tree.rest_pose(*link) * *pose, spec.filter, spec.surface);
    Ground { pose, filter, surface, ..Ground::level(spec.friction[0]) }
}

/// What hangs from the world does touch it, but a mocap body is a parent like any other.
fn exclude_mocap_parents(tree: &mut Tree<'_>) {
    let links = &tree.body.links;
    // The mocap body or the jointed link that each is welded to.
    let mut welds: Vec<Option<usize>> = Vec::with_capacity(links.len());
    for (index, link) in links.iter().enumerate() {
        let is_root = !link.joints.is_empty() || tree.mocaps.contains(&index);
        welds.push(if is_root { Some(index) } else { link.parent.and_then(|it| welds[it]) });
    }
    for (child, weld) in welds.iter().enumerate() {
        let parent = weld.and_then(|weld| welds[links[weld].parent?]);
        if parent.is_some_and(|parent| tree.mocaps.contains(&parent)) {
            let members = (0..child).filter(|&link| welds[link] == parent);
            tree.body.excluded_pairs.extend(members.map(|member| [member, child]));
        }
    }
}

/// Warns of each free body that could rest on something fixed, but for what is left out.
fn warn_if_unsupported(tree: &Tree<'_>, stated: &Stated, is_kept: impl Fn(usize) -> bool) {
    let geoms = &tree.geoms;
    if (0..geoms.len())
        .all(|it| is_kept(it) || !matches!(geoms[it].figure, Figure::Missing(_) | Figure::Plane))
    {
        return;
    }
    let fixed: Vec<usize> = (0..geoms.len()).filter(|&it| tree.is_fixed(geoms[it].link)).collect();
    // For each root, whether any of its contacts is kept.
    let mut roots: BTreeMap<usize, bool> = BTreeMap::new();
    for (index, geom) in geoms.iter().enumerate() {
        let Some(root) = tree.ancestry(geom.link).last() else { continue };
        let meets = |&&other: &&usize| {
            geom.spec.filter.allows(geoms[other].spec.filter)
                || stated.pairs.contains_key(&[index.min(other), index.max(other)])
        };
        for &other in fixed.iter().filter(meets) {
            *roots.entry(root).or_default() |= is_kept(index) && is_kept(other);
        }
    }
    for (root, _) in roots.into_iter().filter(|&(_, stands)| !stands) {
        let link = &tree.body.links[root];
        if link.joints.iter().any(|joint| joint.kind == JointKind::Free) {
            let who =
                if link.name.is_empty() { "a body".into() } else { format!("{:?}", link.name) };
            tree.elements[root].warn(format!(
                "{who} has nothing to stand on, and will fall: every contact that could hold it \
                 needs a geom that is left out"
            ));
        }
    }
}
