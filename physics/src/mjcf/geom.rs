//! `geom`: its form, its surface, and the solid that it makes.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DQuat, DVec3};

use super::attribute::Attribute;
use super::document::Element;
use super::placement::{Placement, between_ends};
use super::{Context, Result};
use crate::form::Form;
use crate::geometry::Geometry;
use crate::inertia::Inertia;
use crate::pose::Pose;
use crate::shape::{CollisionFilter, Shape};
use crate::softness::Surface;

/// Takes our capsule's axis, x, to MJCF's, z.
pub(super) const X_TO_Z: DQuat = DQuat::from_xyzw(0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);
/// MuJoCo takes this colour as none.
const GREY: [f64; 4] = [0.5, 0.5, 0.5, 1.0];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plane,
    Sphere,
    Capsule,
    Box,
    Cylinder,
    Ellipsoid,
    Mesh,
    HeightField,
    Sdf,
}

const KINDS: [(&str, Kind); 9] = [
    ("plane", Kind::Plane),
    ("sphere", Kind::Sphere),
    ("capsule", Kind::Capsule),
    ("box", Kind::Box),
    ("cylinder", Kind::Cylinder),
    ("ellipsoid", Kind::Ellipsoid),
    ("mesh", Kind::Mesh),
    ("hfield", Kind::HeightField),
    ("sdf", Kind::Sdf),
];

#[derive(Clone)]
pub(super) struct GeomSpec<'a> {
    kind: Kind,
    pub(super) mesh: Option<Attribute<'a>>,
    field: Option<Attribute<'a>>,
    fit_scale: f64,
    size: [f64; 3],
    placement: Placement,
    fromto: Option<[f64; 6]>,
    density: f64,
    mass: Option<f64>,
    shell: bool,
    has_fluid_shape: bool,
    pub(super) group: f64,
    pub(super) friction: [f64; 3],
    pub(super) surface: Surface,
    pub(super) filter: CollisionFilter,
    pub(super) material: Option<&'a str>,
    rgba: [f64; 4],
}

impl Default for GeomSpec<'_> {
    fn default() -> Self {
        Self {
            kind: Kind::Sphere,
            mesh: None,
            field: None,
            fit_scale: 1.0,
            size: [0.0; 3],
            placement: Placement::default(),
            fromto: None,
            density: 1000.0,
            mass: None,
            shell: false,
            has_fluid_shape: false,
            group: 0.0,
            friction: [1.0, 0.0, 0.0],
            surface: Surface::default(),
            filter: CollisionFilter::DEFAULT,
            material: None,
            rgba: GREY,
        }
    }
}

/// A geom's form. An asset is read only when something needs it.
#[derive(Clone)]
pub(super) enum Figure<'a> {
    Plane,
    Form(Form),
    Mesh(Attribute<'a>),
    Field(Attribute<'a>),
    /// It is left out, for this reason.
    Missing(String),
}

pub(super) struct Geom<'a> {
    pub(super) element: Element<'a>,
    /// `None` for the world.
    pub(super) link: Option<usize>,
    pub(super) spec: GeomSpec<'a>,
    pub(super) figure: Figure<'a>,
    /// Of the figure, in the link's frame.
    pub(super) pose: Pose,
}

impl Geom<'_> {
    /// At a density of 1, in the link's frame.
    fn unit_inertia(&self, context: &Context<'_>) -> Result<Inertia> {
        let inertia = match &self.figure {
            Figure::Form(form) => form.inertia(self.spec.shell),
            &Figure::Mesh(name) => context.assets.mesh_inertia(name)?,
            Figure::Plane | Figure::Field(_) => Inertia::MASSLESS,
            Figure::Missing(cause) => {
                let cause =
                    format!("a geom's mass is unknown, and its body has no <inertial>: {cause}");
                return Err(self.element.error(cause));
            }
        };
        Ok(Inertia { pose: self.pose * inertia.pose, ..inertia })
    }

    fn density(&self, volume: f64) -> f64 {
        self.spec
            .mass
            .map_or(self.spec.density, |mass| if volume > 0.0 { mass / volume } else { 0.0 })
    }

    fn is_weightless(&self) -> bool {
        self.spec.mass.unwrap_or(self.spec.density) == 0.0
    }

    pub(super) fn inertia(&self, context: &Context<'_>) -> Result<Inertia> {
        if self.is_weightless() {
            return Ok(Inertia::MASSLESS);
        }
        let unit = self.unit_inertia(context)?;
        Ok(unit.scaled(self.density(unit.mass)))
    }

    /// Whether its [shape](Self::shape) has all its mass.
    pub(super) fn weighs_as_its_shape(&self) -> bool {
        self.is_weightless() || (matches!(self.figure, Figure::Form(_)) && !self.spec.shell)
    }

    /// Its solid. An asset has one only if it `touches` something.
    pub(super) fn shape(&self, touches: bool, context: &Context<'_>) -> Result<Option<Shape>> {
        let (form, density) = match &self.figure {
            Figure::Form(form) => (form.clone(), self.density(form.inertia(false).mass)),
            &Figure::Mesh(name) if touches => (Form::Mesh(context.assets.hull(name)?), 0.0),
            &Figure::Field(name) if touches => {
                (Form::HeightField(context.assets.height_field(name)?), 0.0)
            }
            _ => return Ok(None),
        };
        let GeomSpec { friction: [friction, ..], surface, filter, .. } = self.spec;
        Ok(Some(Shape { density, friction, filter, surface, ..Shape::fitted(form, self.pose) }))
    }

    /// Multiplies its mass.
    pub(super) fn scale_mass(&mut self, factor: f64) {
        self.spec.density *= factor;
        self.spec.mass = self.spec.mass.map(|mass| mass * factor);
    }
}

impl<'a> GeomSpec<'a> {
    pub(super) fn apply(&mut self, element: Element<'a>) -> Result<()> {
        element.children().filter(|child| child.tag() != "plugin").for_each(Element::unknown);
        element.attributes().try_for_each(|attribute| self.set(attribute))
    }

    fn set(&mut self, attribute: Attribute<'a>) -> Result<()> {
        let (surface, named) = (&mut self.surface, Some(attribute).filter(|it| !it.is("")));
        match attribute.name {
            "type" => self.kind = attribute.choice(&KINDS)?,
            "size" => drop(attribute.fill(&mut self.size)?),
            "fromto" => self.fromto = Some(attribute.array()?),
            "density" => self.density = attribute.non_negative()?,
            "mass" => self.mass = Some(attribute.non_negative()?),
            "shellinertia" => self.shell = attribute.boolean()?,
            "group" => self.group = attribute.integer()? as f64,
            "mesh" => self.mesh = named,
            "hfield" => self.field = named,
            "fitscale" => self.fit_scale = attribute.non_negative()?,
            "material" => self.material = named.map(|it| it.value),
            "rgba" => attribute.colour(&mut self.rgba),
            "friction" => {
                attribute.fill(&mut self.friction)?;
                if self.friction[0] < 0.0 {
                    return Err(attribute.error("must not be negative"));
                }
            }
            "contype" => self.filter.kind = attribute.integer()? as u32,
            "conaffinity" => self.filter.meets = attribute.integer()? as u32,
            "condim" => surface.dimensions = attribute.contact_dimensions()?,
            "priority" => surface.priority = attribute.integer()? as i32,
            "solref" | "solimp" => attribute.soften(&mut surface.softness)?,
            "solmix" => surface.mix = attribute.at_least_zero()?,
            "margin" => surface.margin = attribute.number()?,
            "gap" => surface.gap = attribute.number()?,
            "adhesion" | "surfacevel" => attribute.unsupported_unless_zero()?,
            "fluidshape" => self.has_fluid_shape = !attribute.is("none"),
            "name" | "class" | "castshadow" | "user" | "fluidcoef" => {}
            _ => self.placement.set(attribute)?,
        }
        Ok(())
    }

    pub(super) fn own_colour(&self) -> Option<[f32; 4]> {
        (self.rgba != GREY).then(|| self.rgba.map(|part| part.clamp(0.0, 1.0) as f32))
    }

    /// The geom that `element` makes of these defaults, inside `frame`.
    pub(super) fn build(
        &self,
        element: Element<'a>,
        link: Option<usize>,
        frame: Pose,
        context: &Context<'a>,
    ) -> Result<Geom<'a>> {
        let (settings, mut spec) = (&context.settings, self.clone());
        spec.apply(element)?;
        let [lowest, highest] = settings.inertia_groups;
        if !(lowest..=highest).contains(&spec.group) {
            spec.mass = Some(0.0);
        }
        if !settings.flags.contact {
            spec.filter = CollisionFilter::NONE;
        }
        let (surface, collides) = (&mut spec.surface, spec.filter != CollisionFilter::NONE);
        (_, surface.softness) =
            settings.compliance(element, (surface.margin, surface.softness), collides);
        if collides && surface.dimensions > 3 {
            element.warn(NO_ROLLING_FRICTION);
        }
        if spec.has_fluid_shape && settings.world.fluid.is_some() {
            element.warn("<geom> fluidshape is ignored: the fluid acts on each body's inertia box");
        }
        let (figure, pose) = spec.figure(element, context)?;
        Ok(Geom { element, link, spec, figure, pose: frame * pose })
    }

    fn figure(&self, element: Element<'a>, context: &Context<'a>) -> Result<(Figure<'a>, Pose)> {
        let (mut pose, mut size) = self.pose_and_size(element, context)?;
        let needs = |asset: &str| element.error(format!("a <geom> of this type needs a {asset}"));
        let absence = self.mesh.filter(|_| !matches!(self.kind, Kind::Plane | Kind::HeightField));
        if let Some(cause) = absence.and_then(|name| context.assets.absence(name)) {
            return Ok((Figure::Missing(cause), pose));
        }
        match (self.kind, self.mesh) {
            (Kind::Plane, _) => return Ok((Figure::Plane, pose)),
            (Kind::HeightField, _) => {
                return Ok((Figure::Field(self.field.ok_or_else(|| needs("hfield"))?), pose));
            }
            (Kind::Mesh | Kind::Sdf, None) => return Err(needs("mesh")),
            (Kind::Mesh | Kind::Sdf, Some(name)) => return Ok((Figure::Mesh(name), pose)),
            (_, Some(name)) => {
                let (frame, fitted) = self.fit(name, context)?;
                (pose, size) = (pose * frame, fitted * self.fit_scale);
            }
            (_, None) => {}
        }
        let (form, least) = match self.kind {
            Kind::Sphere => (Form::Solid(Geometry::Sphere { radius: size.x }), size.x),
            Kind::Box => (Form::Solid(Geometry::Box { half_size: size }), size.min_element()),
            Kind::Ellipsoid => (Form::Ellipsoid(size), size.min_element()),
            Kind::Cylinder => {
                (Form::Cylinder { radius: size.x, half_length: size.y }, size.x.min(size.y))
            }
            _ => {
                pose.orientation *= X_TO_Z;
                let capsule = Geometry::Capsule { radius: size.x, half_length: size.y };
                (Form::Solid(capsule), size.x.min(size.y))
            }
        };
        if least < 1e-10 {
            return Err(element.error(
                "<geom> size must be positive (at least 1e-10) in each dimension of its type",
            ));
        }
        Ok((Figure::Form(form), pose))
    }

    /// The frame and size that MuJoCo gives a primitive that names a mesh.
    fn fit(&self, name: Attribute<'_>, context: &Context<'_>) -> Result<(Pose, DVec3)> {
        let inertia = context.assets.mesh_inertia(name)?;
        if context.settings.fits_bounds {
            let to_principal = inertia.pose.inverse();
            let (low, high) = context.assets.mesh(name)?.bounds(|vertex| to_principal * vertex);
            let (half, radius) = ((high - low) / 2.0, (high - low).truncate().max_element() / 2.0);
            let size = match self.kind {
                Kind::Sphere => DVec3::splat(half.max_element()),
                Kind::Capsule => DVec3::new(radius, half.z - radius, 0.0),
                Kind::Cylinder => DVec3::new(radius, half.z, 0.0),
                _ => half,
            };
            return Ok((inertia.pose * Pose::at(low.midpoint(high)), size));
        }
        let half = inertia.equivalent_box();
        let radius = (half.x + half.y) / 2.0;
        let size = match self.kind {
            Kind::Sphere => DVec3::splat(half.element_sum() / 3.0),
            Kind::Capsule => DVec3::new(radius, half.z - radius / 2.0, 0.0),
            Kind::Cylinder => DVec3::new(radius, half.z, 0.0),
            _ => half,
        };
        Ok((inertia.pose, size))
    }

    fn pose_and_size(&self, element: Element<'_>, context: &Context<'_>) -> Result<(Pose, DVec3)> {
        let Some(ends) = self.fromto else {
            return Ok((self.placement.pose(&context.settings), self.size.into()));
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
        Ok((between_ends([from, to]), size))
    }
}

pub(super) const NO_ROLLING_FRICTION: &str =
    "condim above 3 gives sliding friction alone: none resists spinning or rolling";
