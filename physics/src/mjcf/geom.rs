//! `geom`: solids, their mass, and the capsules that stand in for some of them.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::{DQuat, DVec3};

use super::Result;
use super::attribute::Attribute;
use super::document::Element;
use super::placement::{Placement, turn_z_to};
use super::settings::Settings;
use crate::geometry::Geometry;
use crate::inertia::Inertia;
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::shape::{CollisionFilter, Shape};

/// MuJoCo's `solref` and `solimp` for contacts about as stiff as Sphyl's.
pub(super) const STIFF_SOLREF: &str = "0.005 1";
pub(super) const STIFF_SOLIMP: &str = "0.99 0.999 0.001";

/// Takes our capsule's axis, x, to MJCF's, z.
pub(super) const X_TO_Z: DQuat = DQuat::from_xyzw(0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);
const X_TO_Y: DQuat = DQuat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plane,
    Sphere,
    Capsule,
    Box,
    Cylinder,
    Ellipsoid,
    /// Its form is in an asset.
    Asset(&'static str),
}

const KINDS: [(&str, Kind); 9] = [
    ("plane", Kind::Plane),
    ("sphere", Kind::Sphere),
    ("capsule", Kind::Capsule),
    ("box", Kind::Box),
    ("cylinder", Kind::Cylinder),
    ("ellipsoid", Kind::Ellipsoid),
    ("mesh", Kind::Asset("mesh")),
    ("hfield", Kind::Asset("hfield")),
    ("sdf", Kind::Asset("sdf")),
];

#[derive(Clone)]
pub(super) struct GeomSpec {
    kind: Kind,
    fitted_to_mesh: bool,
    size: [f64; 3],
    placement: Placement,
    fromto: Option<[f64; 6]>,
    density: f64,
    mass: Option<f64>,
    shell: bool,
    group: f64,
    friction: [f64; 3],
    frictionless: bool,
    filter: CollisionFilter,
}

impl Default for GeomSpec {
    fn default() -> Self {
        Self {
            kind: Kind::Sphere,
            fitted_to_mesh: false,
            size: [0.0; 3],
            placement: Placement::default(),
            fromto: None,
            density: 1000.0,
            mass: None,
            shell: false,
            group: 0.0,
            friction: [1.0, 0.0, 0.0],
            frictionless: false,
            filter: CollisionFilter::DEFAULT,
        }
    }
}

/// What a geom is to the collision code.
pub(super) enum Form {
    Solid(Shape),
    Plane(Pose),
    Missing,
}

/// What a geom adds to its body's mass.
pub(super) enum Mass {
    /// That of its shape, if it has one.
    OfShape,
    /// Its shape is only a stand-in.
    Exact(Inertia),
    /// It cannot be worked out, for this reason.
    Unknown(&'static str),
}

pub(super) struct Geom<'a> {
    pub(super) element: Element<'a>,
    /// `None` for the world.
    pub(super) link: Option<usize>,
    pub(super) form: Form,
    pub(super) mass: Mass,
    pub(super) friction: f64,
    /// `condim` is 1.
    pub(super) frictionless: bool,
    pub(super) filter: CollisionFilter,
    /// The axis and radius of a cylinder that is wider than it is long.
    disc: Option<(DVec3, f64)>,
}

impl Geom<'_> {
    /// A disc that is hinged about its own axis is a wheel, and a sphere rolls as it does.
    pub(super) fn round_off_if_wheel(&mut self, joints: &[Joint]) {
        let (Some((axle, radius)), Form::Solid(shape)) = (self.disc, &mut self.form) else {
            return;
        };
        let spins = |joint: &Joint| matches!(joint.kind, JointKind::Hinge(axis) if axis.dot(axle).abs() > 0.99);
        if joints.iter().any(spins) {
            shape.geometry = Geometry::Sphere { radius };
        }
    }
}

impl GeomSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        element.expect_no_children();
        element.attributes().try_for_each(|attribute| self.set(attribute))
    }

    fn set(&mut self, attribute: Attribute<'_>) -> Result<()> {
        match attribute.name {
            "type" => self.kind = attribute.choice(&KINDS)?,
            "size" => drop(attribute.fill(&mut self.size)?),
            "fromto" => self.fromto = Some(attribute.array()?),
            "density" => self.density = attribute.non_negative()?,
            "mass" => self.mass = Some(attribute.non_negative()?),
            "shellinertia" => self.shell = attribute.boolean()?,
            "group" => self.group = attribute.integer()? as f64,
            "mesh" => self.fitted_to_mesh = true,
            "friction" => {
                attribute.fill(&mut self.friction)?;
                if self.friction[0] < 0.0 {
                    return Err(attribute.error("must not be negative"));
                }
            }
            "contype" => self.filter.kind = attribute.integer()? as u32,
            "conaffinity" => self.filter.meets = attribute.integer()? as u32,
            "condim" => {
                let dimensions = attribute.integer()?;
                if ![1, 3, 4, 6].contains(&dimensions) {
                    return Err(attribute.error("expected one of 1, 3, 4, 6"));
                }
                self.frictionless = dimensions == 1;
                if dimensions > 3 {
                    attribute
                        .warn("above 3 is read as 3: there is no torsional or rolling friction");
                }
            }
            "solref" if attribute.value == STIFF_SOLREF => {}
            "solimp" if attribute.value == STIFF_SOLIMP => {}
            "solref" | "solimp" | "solmix" => {
                attribute.warn("is ignored: Sphyl has its own stiff contacts")
            }
            "margin" | "gap" | "priority" | "adhesion" | "surfacevel" => {
                attribute.unsupported_unless_zero()?
            }
            "fluidshape" if attribute.is("none") => {}
            "fluidshape" | "fluidcoef" => attribute.unsupported(),
            "name" | "class" | "rgba" | "material" | "castshadow" | "user" | "hfield"
            | "fitscale" => {}
            _ => self.placement.set(attribute)?,
        }
        Ok(())
    }

    /// The geom that `element` makes of these defaults, inside `frame`.
    pub(super) fn build<'a>(
        &self,
        element: Element<'a>,
        link: Option<usize>,
        frame: Pose,
        settings: &Settings,
    ) -> Result<Geom<'a>> {
        let mut spec = self.clone();
        spec.apply(element)?;
        let [lowest, highest] = settings.inertia_groups;
        if !(lowest..=highest).contains(&spec.group) {
            spec.mass = Some(0.0);
        }
        if !settings.flags.contact {
            spec.filter = CollisionFilter::NONE;
        }
        let (pose, size) = spec.pose_and_size(element, settings)?;
        let pose = frame * pose;
        let (form, mut mass) = spec.form_and_mass(element, pose, size)?;
        if spec.mass.unwrap_or(spec.density) == 0.0 {
            mass = Mass::OfShape;
        } else if spec.shell {
            mass = Mass::Unknown("shellinertia");
        }
        let Self { friction: [friction, ..], frictionless, filter, .. } = spec;
        let is_disc = spec.kind == Kind::Cylinder && size.y < size.x;
        let disc = is_disc.then(|| (pose.orientation * DVec3::Z, size.x));
        Ok(Geom { element, link, form, mass, friction, frictionless, filter, disc })
    }

    fn form_and_mass(
        &self,
        element: Element<'_>,
        mut pose: Pose,
        size: DVec3,
    ) -> Result<(Form, Mass)> {
        let collides = self.filter != CollisionFilter::NONE;
        let kind = match self.kind {
            Kind::Asset(_) => self.kind,
            _ if self.fitted_to_mesh => Kind::Asset("mesh"),
            kind => kind,
        };
        let half_size = match kind {
            Kind::Plane => return Ok((Form::Plane(pose), Mass::OfShape)),
            Kind::Asset(asset) => {
                if collides {
                    element
                        .warn(format!("{asset} geoms are left out, so nothing collides with them"));
                }
                return Ok((Form::Missing, Mass::Unknown(asset)));
            }
            Kind::Sphere => DVec3::splat(size.x),
            Kind::Capsule | Kind::Cylinder => DVec3::new(size.x, size.x, size.y),
            Kind::Box | Kind::Ellipsoid => size,
        };
        if half_size.min_element() < 1e-10 {
            return Err(element.error(
                "<geom> size must be positive (at least 1e-10) in each dimension of its type",
            ));
        }

        let mut mass = Mass::OfShape;
        let geometry = match kind {
            Kind::Sphere => Geometry::Sphere { radius: size.x },
            Kind::Box => Geometry::Box { half_size },
            Kind::Capsule => {
                pose.orientation *= X_TO_Z;
                Geometry::Capsule { radius: size.x, half_length: size.y }
            }
            _ => {
                let (name, volume, unit_moments) = round_solid(kind, half_size);
                let total = self.mass.unwrap_or(self.density * volume);
                mass = Mass::Exact(Inertia { mass: total, pose, moments: total * unit_moments });
                if collides {
                    element.warn(format!(
                        "{name} geoms keep their exact mass, but collide as the nearest capsule"
                    ));
                }
                let (capsule, turn) = nearest_capsule(half_size);
                pose.orientation *= turn;
                capsule
            }
        };
        let density = self.mass.map_or(self.density, |mass| mass / geometry.volume());
        Ok((
            Form::Solid(Shape { density, filter: self.filter, ..Shape::new(geometry, pose) }),
            mass,
        ))
    }

    fn pose_and_size(&self, element: Element<'_>, settings: &Settings) -> Result<(Pose, DVec3)> {
        let Some(ends) = self.fromto else {
            return Ok((self.placement.pose(settings), self.size.into()));
        };
        if self.placement.position != DVec3::ZERO {
            return Err(element.error("<geom> cannot have both pos and fromto"));
        }
        let (from, to) = (DVec3::from_slice(&ends), DVec3::from_slice(&ends[3..]));
        let (width, half_length) = (self.size[0], from.distance(to) / 2.0);
        if half_length < 1e-10 {
            return Err(element.error("<geom> fromto needs two different points"));
        }
        let size = match self.kind {
            Kind::Capsule | Kind::Cylinder => DVec3::new(width, half_length, 0.0),
            Kind::Box | Kind::Ellipsoid => DVec3::new(width, width, half_length),
            _ => {
                return Err(
                    element.error("<geom> fromto needs a capsule, cylinder, box or ellipsoid")
                );
            }
        };
        // MuJoCo points z from the second end to the first, which decides a box's roll.
        Ok((Pose::new(from.midpoint(to), turn_z_to((from - to).normalize())), size))
    }
}

/// The name, volume and moments per kilogram of a cylinder along z, or of an ellipsoid.
fn round_solid(kind: Kind, half_size: DVec3) -> (&'static str, f64, DVec3) {
    // The mean squares of x, y and z are these shares of the squared half sizes.
    let (name, fullness, shares) = match kind {
        Kind::Cylinder => ("cylinder", 2.0, DVec3::new(0.25, 0.25, 1.0 / 3.0)),
        _ => ("ellipsoid", 4.0 / 3.0, DVec3::splat(0.2)),
    };
    let s = shares * half_size * half_size;
    (name, fullness * PI * half_size.element_product(), DVec3::new(s.y + s.z, s.x + s.z, s.x + s.y))
}

/// The capsule with the same length and cross-section along the longest axis, and its turn.
fn nearest_capsule(half_size: DVec3) -> (Geometry, DQuat) {
    let longest = half_size.max_position();
    let radius = (half_size[(longest + 1) % 3] * half_size[(longest + 2) % 3]).sqrt();
    let geometry = match half_size[longest] - radius {
        half_length if half_length > 1e-9 * radius => Geometry::Capsule { radius, half_length },
        _ => Geometry::Sphere { radius },
    };
    (geometry, [DQuat::IDENTITY, X_TO_Y, X_TO_Z][longest])
}
