//! Solids that ride on their link's segment, and which of them may touch.
//!
//! A robot has several solids to a link, and most are far from anything. As segments of their own
//! they would each cost a whole link's dynamics.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use glam::DVec3;

use super::agree;
use super::scenery::{Relief, Scenery};
use super::weights::Weights;
use crate::actuator::Transmission;
use crate::body::{Body, Link};
use crate::form::Form;
use crate::geometry::Geometry;
use crate::height_field::HeightField;
use crate::model::Compiled;
use crate::model::pieces::longest_side_first;
use crate::model::seams::{Seam, Tile, find_seams};
use crate::pose::Pose;
use crate::shape::Shape;
use crate::softness::{ContactLaw, Surface};
use crate::world::{ContactModel, World};

/// Against a height field, a capsule or a side of a box is cut into at most this many pieces.
const MOST_PIECES: [f64; 2] = [8.0, 3.0];

/// The most points that may be held against scenery. Each takes about 2 kB in a batch.
pub(in crate::model) const MAX_SCENERY_POINTS: usize = 100_000;

/// A link, and which of its shapes.
type ShapeId = (usize, usize);

/// The form with which a collider meets the ground.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outline {
    Sphere,
    Capsule,
    Box,
    Cylinder,
    Ellipsoid,
    Hull(Arc<[[f32; 3]]>),
    /// A height field, which is itself a ground.
    Field,
}

#[derive(Debug)]
pub(crate) struct Collider {
    pub segment: usize,
    pub link: usize,
    pub outline: Outline,
    /// The outline's frame in the segment's, and its half size.
    pub outline_pose: Pose,
    pub half_size: DVec3,
    /// The solid that meets other parts, with its longest side along x.
    pub pose: Pose,
    pub core: DVec3,
    pub radius: f64,
    /// From that solid's centre to the furthest point that can make a contact.
    pub reach: f64,
    /// The furthest off that any of its contacts acts.
    pub margin: f64,
    pub inverse_weight: f64,
    pub seams: Vec<Seam>,
}

/// A collider against the ground's plane, or against scenery.
#[derive(Debug)]
pub(crate) struct GroundPair {
    pub collider: usize,
    pub law: usize,
    pub scenery: Option<Scenery>,
    /// Further points of its solid that a field's bumps may press on, in that solid's frame.
    pub samples: Vec<DVec3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColliderPair {
    /// That of the later segment first.
    pub colliders: [usize; 2],
    pub law: usize,
    /// The side that meets the other, a box of another tree, with its true outline too.
    pub exact_side: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Collisions {
    pub colliders: Vec<Collider>,
    /// No two are the same.
    pub laws: Vec<ContactLaw>,
    pub ground_pairs: Vec<GroundPair>,
    /// In the order of their segments.
    pub pairs: Vec<ColliderPair>,
    /// Whether there were over [`MAX_SCENERY_POINTS`], so that some pairs are missing.
    pub is_overfull: bool,
}

/// Whether a body's solids are colliders, and not segments. Only segments meet a [`Terrain`](crate::Terrain).
pub(in crate::model) fn uses_colliders(body: &Body, world: &World) -> bool {
    let is_special = |surface: &Surface| surface.priority != 0 || surface.dimensions == 1;
    let needs_them = |link: &Link| {
        let needs =
            |it: &Shape| link.inertia.is_some() || it.exact.is_some() || is_special(&it.surface);
        link.shapes.iter().any(needs)
    };
    let is_needed = world.contact_model == ContactModel::Compliant
        || world.ground.iter().any(|ground| is_special(&ground.surface))
        || !body.contact_pairs.is_empty()
        || body.actuators.iter().any(|it| it.transmission == Transmission::Adhesion)
        || body.links.iter().any(needs_them);
    is_needed && world.terrain().is_none()
}

/// How a shape that moves meets the ground, if it does.
pub(in crate::model) fn ground_law(body: &Body, world: &World, id: ShapeId) -> Option<ContactLaw> {
    let (ground, shape) = (world.ground.as_ref()?, &body.links[id.0].shapes[id.1]);
    let stated = body.contact_pairs.iter().find(|pair| (pair.shape, pair.other) == (id, None));
    stated.map(|pair| pair.law).or_else(|| {
        let surfaces = [(&ground.surface, ground.friction), (&shape.surface, shape.friction)];
        ground.filter.allows(shape.filter).then(|| ContactLaw::between(surfaces[0], surfaces[1]))
    })
}

impl Collisions {
    pub(super) fn new(body: &Body, world: &World, model: &Compiled, weights: &Weights<'_>) -> Self {
        if !uses_colliders(body, world) {
            return Self::default();
        }
        let mut builder = Builder {
            body,
            model,
            weights,
            found: Self::default(),
            colliders: BTreeMap::new(),
            laws: BTreeMap::new(),
            scenery: BTreeMap::new(),
            reliefs: BTreeMap::new(),
            points: 0,
        };
        for (link, shapes) in body.links.iter().map(|link| link.shapes.len()).enumerate() {
            for shape in 0..if body.rigid_group(Some(link)).is_some() { shapes } else { 0 } {
                if let Some(law) = ground_law(body, world, (link, shape)) {
                    builder.add_ground_pair((link, shape), law, None);
                }
            }
        }
        let mut stated = BTreeMap::new();
        for pair in &body.contact_pairs {
            stated
                .extend(pair.other.map(|it| ([pair.shape.min(it), pair.shape.max(it)], pair.law)));
        }
        for [a, b] in body.colliding_pairs() {
            for (i, one) in body.links[a].shapes.iter().enumerate() {
                for (j, other) in body.links[b].shapes.iter().enumerate() {
                    if one.filter.allows(other.filter) && !stated.contains_key(&[(a, i), (b, j)]) {
                        let [one, other] = [one, other].map(|it| (&it.surface, it.friction));
                        builder.add_pair([(a, i), (b, j)], ContactLaw::between(one, other));
                    }
                }
            }
        }
        for ([a, b], law) in stated {
            if body.rigid_group(Some(a.0)) != body.rigid_group(Some(b.0)) {
                builder.add_pair([a, b], law);
            }
        }
        builder.finish()
    }

    pub(super) fn has_layout_of(&self, other: &Self) -> bool {
        self.pairs == other.pairs
            && self.laws.len() == other.laws.len()
            && agree(&self.colliders, &other.colliders, |it| {
                (it.segment, it.link, &it.outline, it.seams.is_empty())
            })
            && agree(&self.ground_pairs, &other.ground_pairs, |it| {
                (it.collider, it.law, it.scenery.is_some(), &it.samples)
            })
    }
}

struct Builder<'a> {
    body: &'a Body,
    model: &'a Compiled,
    weights: &'a Weights<'a>,
    found: Collisions,
    /// Where each is in `found`. A law's key is its numbers' bits.
    colliders: BTreeMap<ShapeId, usize>,
    laws: BTreeMap<[u64; 11], usize>,
    scenery: BTreeMap<ShapeId, Option<Scenery>>,
    /// Height fields, by their addresses: many solids may share one.
    reliefs: BTreeMap<*const HeightField, Arc<Relief>>,
    /// Of all pairs with scenery so far.
    points: usize,
}

impl Builder<'_> {
    fn shape(&self, (link, shape): ShapeId) -> &Shape {
        &self.body.links[link].shapes[shape]
    }

    fn collider(&mut self, id: ShapeId, law: &ContactLaw) -> usize {
        let index = *self.colliders.entry(id).or_insert(self.found.colliders.len());
        let is_compliant = self.model.world.contact_model == ContactModel::Compliant;
        if index == self.found.colliders.len() {
            let inverse_weight = if is_compliant { self.weights.of_link(id.0) } else { 0.0 };
            let collider = match self.shape(id).exact {
                // A post needs a flat top more than round sides, which its faces give.
                Some((Form::Cylinder { radius, half_length }, at))
                    if self.body.rigid_group(Some(id.0)).is_none() =>
                {
                    let half_size =
                        DVec3::new(radius * FRAC_1_SQRT_2, radius * FRAC_1_SQRT_2, half_length);
                    let prism = Shape::new(Geometry::Box { half_size }, self.shape(id).pose * at);
                    Collider::new(&prism, id.0, self.model)
                }
                _ => Collider::new(self.shape(id), id.0, self.model),
            };
            self.found.colliders.push(Collider { inverse_weight, ..collider });
        }
        let margin = &mut self.found.colliders[index].margin;
        *margin = margin.max(law.margin + law.gap);
        index
    }

    fn law(&mut self, law: ContactLaw) -> usize {
        let ContactLaw { friction, dimensions, softness, margin, gap } = law;
        let ([a, b], [c, d, e, f, g]) = (softness.reference, softness.impedance);
        let key = [friction, dimensions.into(), margin, gap, a, b, c, d, e, f, g].map(f64::to_bits);
        *self.laws.entry(key).or_insert_with(|| {
            self.found.laws.push(law);
            self.found.laws.len() - 1
        })
    }

    fn add_ground_pair(&mut self, id: ShapeId, law: ContactLaw, scenery: Option<Scenery>) {
        let (collider, law) = (self.collider(id, &law), self.law(law));
        self.found.is_overfull |= self.points > MAX_SCENERY_POINTS;
        let samples = match scenery.as_ref().map(|it| &*it.relief) {
            _ if self.found.is_overfull => return,
            Some(Relief::Heights { field, .. }) => {
                self.found.colliders[collider].samples(field.cell().min_element())
            }
            _ => Vec::new(),
        };
        self.points += if scenery.is_some() { samples.len() + 5 } else { 0 };
        self.found.ground_pairs.push(GroundPair { collider, law, scenery, samples });
    }

    /// What a solid is to stand on, if it is fixed and has a form of its own.
    fn scenery(&mut self, id: ShapeId) -> Option<Scenery> {
        let (body, shape) = (self.body, &self.body.links[id.0].shapes[id.1]);
        let (form, pose) =
            shape.exact.as_ref().filter(|_| body.rigid_group(Some(id.0)).is_none())?;
        let make = || {
            let links = std::iter::successors(Some(id.0), |&link| body.links[link].parent);
            let in_world =
                links.fold(shape.pose * *pose, |pose, link| body.links[link].pose * pose);
            let pose = self.model.world_from_ground.inverse() * in_world;
            let relief = match form {
                Form::HeightField(field) => match self.reliefs.entry(Arc::as_ptr(field)) {
                    Entry::Occupied(known) => known.get().clone(),
                    Entry::Vacant(place) => place.insert(Arc::new(Relief::of(form, pose)?)).clone(),
                },
                _ => Arc::new(Relief::of(form, pose)?),
            };
            Some(Scenery { relief, pose })
        };
        self.scenery.entry(id).or_insert_with(make).clone()
    }

    fn add_pair(&mut self, mut ids: [ShapeId; 2], law: ContactLaw) {
        for [id, other] in [ids, [ids[1], ids[0]]] {
            let is_field = matches!(self.shape(id).exact, Some((Form::HeightField(_), _)));
            let tree = self.model.tree_of(self.model.links[other.0].segments.start);
            // A free body stands on a fixed form's faces. Its fitted solid meets what they miss.
            if (is_field || self.model.trees[tree].floating)
                && let Some(scenery) = self.scenery(id)
            {
                self.add_ground_pair(other, law, Some(scenery));
            }
            if is_field {
                return;
            }
        }
        let segment = |id: &ShapeId| self.model.links[id.0].segments.start;
        ids.sort_by_key(|id| std::cmp::Reverse(segment(id)));
        let [one, other] = ids.map(|id| self.model.tree_of(segment(&id)));
        // What hangs from the world shares a tree with the tables and floors.
        let is_fixed = |id: ShapeId| self.body.rigid_group(Some(id.0)).is_none();
        let meets_box = |&side: &usize| {
            let target = self.shape(ids[1 - side]);
            self.shape(ids[side]).exact.is_some()
                && matches!((target.geometry, &target.exact), (Geometry::Box { .. }, None))
                && (one != other || is_fixed(ids[1 - side]))
        };
        let exact_side = (0..2).find(meets_box);
        let (colliders, law) = (ids.map(|id| self.collider(id, &law)), self.law(law));
        self.found.pairs.push(ColliderPair { colliders, law, exact_side });
    }

    fn finish(mut self) -> Collisions {
        let Collisions { colliders, pairs, .. } = &mut self.found;
        pairs.sort_by_key(|pair| pair.colliders.map(|index| colliders[index].segment));
        let link_frames = self.body.rest_poses();
        let boxes = self.colliders.iter().filter(|&(_, &at)| colliders[at].outline == Outline::Box);
        let tiles: Vec<Tile> = boxes
            .map(|(&(link, shape), &index)| Tile {
                index,
                welded_to: self.body.rigid_group(Some(link)),
                filter: self.body.links[link].shapes[shape].filter,
                frame: link_frames[link]
                    * self.model.links[link].segment_from_link.inverse()
                    * colliders[index].pose,
                half_size: colliders[index].core,
            })
            .collect();
        for (index, seam) in find_seams(&tiles) {
            colliders[index].seams.push(seam);
        }
        self.found
    }
}

impl Collider {
    fn new(shape: &Shape, link: usize, model: &Compiled) -> Self {
        let (core, radius) = shape.geometry.core_and_radius();
        let (core, turn) = longest_side_first(core);
        let (segment, placed) = model.place(link, shape.pose);
        let pose = placed * Pose::new(DVec3::ZERO, turn);
        let plain = |geometry| match geometry {
            Geometry::Box { .. } => Outline::Box,
            _ if core.x > 0.0 => Outline::Capsule,
            _ => Outline::Sphere,
        };
        let (outline, outline_pose, half_size) = match &shape.exact {
            None | Some((Form::Solid(_), _)) => (plain(shape.geometry), pose, core),
            Some((Form::HeightField(_), _)) => (Outline::Field, pose, core),
            &Some((Form::Cylinder { radius, half_length }, at)) => {
                (Outline::Cylinder, placed * at, DVec3::new(radius, radius, half_length))
            }
            &Some((Form::Ellipsoid(radii), at)) => (Outline::Ellipsoid, placed * at, radii),
            Some((Form::Mesh(mesh), at)) => {
                let to_solid = pose.inverse() * placed * *at;
                let vertices = mesh.vertices.iter().map(|&vertex| to_solid * vertex);
                let half_size = vertices.clone().map(DVec3::abs).fold(DVec3::ZERO, DVec3::max);
                let vertices = vertices.map(|vertex| vertex.as_vec3().to_array()).collect();
                (Outline::Hull(vertices), pose, half_size)
            }
        };
        let outline_reach = half_size.length() + outline_pose.position.distance(pose.position);
        Self {
            segment,
            link,
            outline,
            outline_pose,
            half_size,
            pose,
            core,
            radius,
            reach: outline_reach.max(core.length() + radius),
            margin: 0.0,
            inverse_weight: 0.0,
            seams: Vec::new(),
        }
    }

    /// Points along the solid's core, or over its faces, but for its corners.
    fn samples(&self, spacing: f64) -> Vec<DVec3> {
        let most = MOST_PIECES[usize::from(self.radius == 0.0)];
        let [xs, ys, zs] = self.core.to_array().map(|half| {
            let pieces = (2.0 * half / spacing).ceil().min(most) as u32;
            let at = |i| if pieces == 0 { 1.0 } else { f64::from(2 * i) / f64::from(pieces) - 1.0 };
            (0..=pieces).map(at).collect::<Vec<_>>()
        });
        let mut samples = Vec::new();
        for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
            samples.extend(zs.iter().map(|&z| DVec3::new(x, y, z)));
        }
        samples.retain(|at| at.abs().max_element() == 1.0 && at.abs().min_element() < 1.0);
        samples.iter().map(|&at| at * self.core).collect()
    }
}
