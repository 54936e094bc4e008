//! What is drawn of a body: its visuals if it has any, or else its solids.

use std::sync::Arc;

use sphyl_physics::glam::DVec3;
use sphyl_physics::{Body, Form, Geometry, Link, Pose, Shape, Visual};

use crate::colour::{GROUND_COLOUR, NEUTRAL_COLOUR, Rgb, SCENERY_COLOUR, toned};
use crate::skin::Skin;

/// A mesh in a robot's base may be this many times as large as all that moves, as a gripper's body
/// is beside its fingers. A plain solid that is larger at all is a table or a wall.
const LARGEST_BASE: f64 = 4.0;

/// One shape of one link.
#[non_exhaustive]
pub struct Solid {
    /// Its kind and size; for a mesh, cylinder, ellipsoid or height field, the box around it.
    pub geometry: Geometry,
    /// Its place in [`Frame::links`](crate::Frame::links).
    pub link: usize,
    /// In its link's frame.
    pub pose: Pose,
    /// Unless [`Frame::colours`](crate::Frame::colours) gives another.
    pub colour: Rgb,
    /// False if it is fixed to the world. The camera frames it then only if it is a robot's base.
    pub moves: bool,
    /// What is drawn in place of `geometry`.
    #[doc(hidden)]
    pub skin: Option<Arc<Skin>>,
    /// It casts shade only on the solids of its own group, which must stand together in the list.
    /// That keeps a crowd's cost in proportion to its size.
    #[doc(hidden)]
    pub group: usize,
    is_base: bool,
    /// Whether its colour is a model's own, and so may be as dark or as light as any.
    pub(crate) is_visual: bool,
}

impl Solid {
    /// One that moves.
    pub fn new(geometry: Geometry, link: usize, pose: Pose, colour: Rgb) -> Self {
        let (skin, group, is_base, is_visual) = Default::default();
        Self { geometry, link, pose, colour, moves: true, skin, group, is_base, is_visual }
    }

    /// All of a body's shapes, given a colour for each link. Scenery is grey. If the body has
    /// visuals, they take the place of the shapes, in any colours of their own.
    pub fn of_body(body: &Body, colours: &[Rgb]) -> Vec<Self> {
        let is_visual = body.links.iter().any(|link| !link.visuals.is_empty());
        let looks = |link: &Link| match is_visual {
            true => link.visuals.clone(),
            false => link.shapes.iter().map(look_of).collect(),
        };
        let looks: Vec<Vec<Visual>> = body.links.iter().map(looks).collect();
        let forms: Vec<&Form> = looks.iter().flatten().map(|look| &look.form).collect();
        let has_meshes = is_visual && forms.iter().any(|form| matches!(form, Form::Mesh(_)));
        let mut skins = Skin::of_each(&forms).into_iter();

        let (mut solids, mut moving) = (Vec::new(), Vec::<bool>::new());
        for (index, link) in body.links.iter().enumerate() {
            let moves = !link.joints.is_empty() || link.parent.is_some_and(|parent| moving[parent]);
            moving.push(moves);
            for (look, skin) in looks[index].iter().zip(&mut skins) {
                let (geometry, pose) = match (&look.form, &skin) {
                    (&Form::Solid(geometry), _) => (geometry, look.pose),
                    (_, Some(it)) => {
                        (Geometry::Box { half_size: it.half_size }, look.pose * Pose::at(it.centre))
                    }
                    (_, None) => continue,
                };
                let colour = match (look.colour, &look.form) {
                    (Some(levels), _) => levels.map(|level| (255.0 * level).round() as u8),
                    (None, Form::HeightField(_)) => GROUND_COLOUR,
                    _ if !moves => SCENERY_COLOUR,
                    _ if has_meshes => NEUTRAL_COLOUR,
                    _ => colours[index],
                };
                let solid = Self::new(geometry, index, pose, colour);
                solids.push(Self { moves, skin, is_visual, ..solid });
            }
        }
        mark_bases(&mut solids, body, &moving);
        solids
    }

    /// For each solid, whether it is the subject and not scenery: what moves and the base that it
    /// is mounted on, or everything if nothing moves.
    #[doc(hidden)]
    pub fn framed(solids: &[Self]) -> impl Iterator<Item = bool> {
        let any_moves = solids.iter().any(|solid| solid.moves);
        solids.iter().map(move |solid| solid.moves || solid.is_base || !any_moves)
    }

    /// The colour to light it in, so that its shape shows even if it is black or white.
    #[doc(hidden)]
    pub fn toned_colour(&self) -> Rgb {
        if self.is_visual { toned(self.colour) } else { self.colour }
    }

    /// Whether it is a height field, which is drawn as ground.
    #[doc(hidden)]
    pub fn is_terrain(&self) -> bool {
        self.skin.as_ref().is_some_and(|skin| skin.is_terrain)
    }

    /// The corners of the least axis-aligned box around it, when its link is at `link_pose`.
    pub(crate) fn bounds(&self, link_pose: Pose) -> (DVec3, DVec3) {
        let Some(skin) = &self.skin else {
            return Shape::new(self.geometry, self.pose).bounds(link_pose);
        };
        let pose = link_pose * self.pose;
        let points = skin.vertices().iter().map(|(point, _)| pose * point.as_dvec3());
        joined(points.map(|point| (point, point)))
    }
}

/// The box around boxes.
pub(crate) fn joined(boxes: impl Iterator<Item = (DVec3, DVec3)>) -> (DVec3, DVec3) {
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

fn look_of(shape: &Shape) -> Visual {
    let (form, pose) = match &shape.exact {
        Some((form, pose)) => (form.clone(), shape.pose * *pose),
        None => (Form::Solid(shape.geometry), shape.pose),
    };
    Visual { form, pose, colour: None }
}

/// A base is fixed, in a tree that also has moving links, and not far larger than they are.
fn mark_bases(solids: &mut [Solid], body: &Body, moving: &[bool]) {
    if solids.iter().all(|solid| solid.moves) {
        return;
    }
    let (mut roots, mut bears_motion) = (Vec::<usize>::new(), vec![false; moving.len()]);
    for (index, link) in body.links.iter().enumerate() {
        roots.push(link.parent.map_or(index, |parent| roots[parent]));
        bears_motion[roots[index]] |= moving[index];
    }
    let rest = body.rest_poses();
    let movers = solids.iter().filter(|solid| solid.moves);
    let (low, high) = joined(movers.map(|solid| solid.bounds(rest[solid.link])));
    for solid in solids.iter_mut().filter(|solid| !solid.moves && !solid.is_terrain()) {
        let (core, radius) = solid.geometry.core_and_radius();
        let limit = if solid.skin.is_some() { LARGEST_BASE } else { 1.0 };
        solid.is_base = bears_motion[roots[solid.link]]
            && 2.0 * (core + radius).length() < limit * low.distance(high);
    }
}
