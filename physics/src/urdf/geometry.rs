//! Each link's solids and looks.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::Result;
use super::description::{Description, Link, pose};
use super::locate::Locator;
use super::source::{Place, Source};
use super::tree::Tree;
use crate::form::{Form, Visual};
use crate::geometry::Geometry;
use crate::mesh::{Budget, Format, Mesh};
use crate::model::MAX_PIECES;
use crate::pose::Pose;
use crate::shape::Shape;

/// URDF states none. This is MuJoCo's.
const FRICTION: f64 = 1.0;

type Read<T> = std::result::Result<T, String>;
/// A mesh's name, and the bits of its scale.
type MeshKey = (String, [u64; 3]);

pub(super) fn attach(source: &Source, robot: &Description, tree: &mut Tree) -> Result<()> {
    if robot.links.iter().map(|link| link.collisions.len()).sum::<usize>() > MAX_PIECES {
        return Err(source.remark(None, format!("it has over {MAX_PIECES} collision shapes")));
    }
    let (locator, (budget, hulls, looks)) = (Locator::new(&source.path), Default::default());
    let mut reader = Reader { source, robot, locator, budget, hulls, looks };
    for (link, members) in tree.links.iter_mut().zip(&tree.members) {
        for &(member, frame) in members {
            let shapes = reader.shapes(&robot.links[member], frame)?;
            link.visuals.extend(reader.visuals(&robot.links[member], frame, &shapes));
            link.shapes.extend(shapes);
        }
    }
    Ok(())
}

struct Reader<'a> {
    source: &'a Source,
    robot: &'a Description,
    locator: Locator,
    budget: Budget,
    hulls: HashMap<MeshKey, Shape>,
    looks: HashMap<MeshKey, Read<Vec<Visual>>>,
}

impl Reader<'_> {
    fn shapes(&mut self, link: &Link, frame: Pose) -> Result<Vec<Shape>> {
        let mut shapes = Vec::new();
        for (place, collision) in &link.collisions {
            let shape = match Kind::of(&collision.geometry) {
                Kind::Form(form, pose) => Shape::fitted(form, pose),
                Kind::Mesh(key) => self.hull(&key).map_err(|cause| {
                    self.source.error(&Place::new(place.line, "collision mesh", &key.0), cause)
                })?,
                Kind::Empty => {
                    self.source.warn(place, "a collision shape has a size of 0, and is left out");
                    continue;
                }
                Kind::Impossible => {
                    return Err(self
                        .source
                        .error(place, "a shape's sizes must be from 0 to 1e6 m"));
                }
            };
            let pose = frame * pose(&collision.origin) * shape.pose;
            shapes.push(Shape { pose, friction: FRICTION, ..shape });
        }
        Ok(shapes)
    }

    /// If none of them can be read, the link's `shapes` stand in.
    fn visuals(&mut self, link: &Link, frame: Pose, shapes: &[Shape]) -> Vec<Visual> {
        let read = link.visuals.iter().flatten();
        let read: Vec<_> = read.filter_map(|(place, it)| self.visual(place, it, frame)).collect();
        if !read.is_empty() || link.visuals.is_empty() {
            return read.concat();
        }
        let stand_in = |shape: &Shape| {
            let plain = (Form::Solid(shape.geometry), Pose::IDENTITY);
            let (form, pose) = shape.exact.clone().unwrap_or(plain);
            Visual { form, pose: shape.pose * pose, colour: None }
        };
        shapes.iter().map(stand_in).collect()
    }

    fn visual(&mut self, place: &Place, it: &urdf_rs::Visual, frame: Pose) -> Option<Vec<Visual>> {
        let rgba = it.material.as_ref().and_then(|material| {
            let own = material.color.as_ref().map(|colour| colour.rgba.0);
            own.or_else(|| self.robot.colours.get(&material.name).copied())
        });
        let colour = rgba.map(|[r, g, b, _]| [r, g, b].map(|it| it.clamp(0.0, 1.0) as f32));
        let parts = match Kind::of(&it.geometry) {
            Kind::Form(form, pose) => vec![Visual { form, pose, colour: None }],
            Kind::Mesh(key) => {
                let place = Place::new(place.line, "visual mesh", &key.0);
                let warn = |cause| self.source.warn(&place, format!("not drawn: {cause}"));
                self.look(key).map_err(warn).ok()?
            }
            Kind::Empty => Vec::new(),
            Kind::Impossible => {
                self.source.warn(place, "not drawn: a shape's sizes must be from 0 to 1e6 m");
                return None;
            }
        };
        // As in RViz, a mesh's own colours come first.
        let placed = |part: Visual| Visual {
            pose: frame * pose(&it.origin) * part.pose,
            colour: part.colour.or(colour),
            form: part.form,
        };
        Some(parts.into_iter().map(placed).collect())
    }

    fn hull(&mut self, key: &MeshKey) -> Read<Shape> {
        if !self.hulls.contains_key(key) {
            let parts = self.parts(key)?;
            let hull = Mesh::joined(parts.iter().map(|part| &part.0)).contact_hull(usize::MAX)?;
            self.hulls.insert(key.clone(), Shape::fitted(Form::Mesh(hull.into()), Pose::IDENTITY));
        }
        Ok(self.hulls[key].clone())
    }

    fn look(&mut self, key: MeshKey) -> Read<Vec<Visual>> {
        if !self.looks.contains_key(&key) {
            let visual = |(mesh, colour)| Visual {
                form: Form::Mesh(Arc::new(mesh)),
                pose: Pose::IDENTITY,
                colour,
            };
            let look = self.parts(&key).map(|parts| parts.into_iter().map(visual).collect());
            self.looks.insert(key.clone(), look);
        }
        self.looks[&key].clone()
    }

    /// A mesh's triangles, scaled, by colour.
    fn parts(&mut self, (name, scale): &MeshKey) -> Read<Vec<(Mesh, Option<[f32; 3]>)>> {
        let path = self.locator.find(name)?;
        let scale = DAffine3::from_scale(scale.map(f64::from_bits).into());
        let parts = self.budget.read(&path, Format::of(&path)?)?.into_iter();
        parts.map(|part| Ok((part.mesh.transformed(scale)?, part.colour))).collect()
    }
}

enum Kind {
    Form(Form, Pose),
    Mesh(MeshKey),
    Empty,
    Impossible,
}

impl Kind {
    fn of(geometry: &urdf_rs::Geometry) -> Self {
        let mut pose = Pose::IDENTITY;
        let (form, sizes) = match *geometry {
            urdf_rs::Geometry::Mesh { ref filename, scale } => {
                let scale = scale.map_or([1.0; 3], |scale| scale.0);
                return Self::Mesh((filename.clone(), scale.map(f64::to_bits)));
            }
            urdf_rs::Geometry::Box { size } => {
                (Form::Solid(Geometry::Box { half_size: DVec3::from(size.0) / 2.0 }), size.0)
            }
            urdf_rs::Geometry::Sphere { radius }
            | urdf_rs::Geometry::Capsule { radius, length: 0.0 } => {
                (Form::Solid(Geometry::Sphere { radius }), [radius; 3])
            }
            urdf_rs::Geometry::Cylinder { radius, length } => {
                (Form::Cylinder { radius, half_length: length / 2.0 }, [radius, radius, length])
            }
            urdf_rs::Geometry::Capsule { radius, length } => {
                // Ours lies along x, and URDF's along z.
                pose.orientation = DQuat::from_rotation_y(-FRAC_PI_2);
                let capsule = Geometry::Capsule { radius, half_length: length / 2.0 };
                (Form::Solid(capsule), [radius, radius, length])
            }
        };
        if !sizes.iter().all(|size| (0.0..=1e6).contains(size)) {
            Self::Impossible
        } else if sizes.contains(&0.0) {
            Self::Empty
        } else {
            Self::Form(form, pose)
        }
    }
}
