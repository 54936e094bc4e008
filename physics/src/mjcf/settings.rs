//! The `compiler` and `option` sections.

use std::f64::consts::PI;

use glam::DVec3;

use super::attribute::Attribute;
use super::document::Element;
use super::{Options, Result};
use crate::softness::Softness;
use crate::water::{BoxDrag, Fluid, Water};
use crate::world::{ContactModel, World};

/// The `custom` entry that asks for Sphyl's own water. It holds 1 for quadratic drag on boxes, the
/// lift and the added mass.
pub(super) const OWN_WATER: &str = "sphyl_water";

pub(super) struct Settings {
    /// Radians per unit of the file's angles.
    pub(super) angle_unit: f64,
    /// Axes of Euler angles: lower case turns with the frame, upper case stays fixed.
    pub(super) euler_sequence: [u8; 3],
    pub(super) autolimits: bool,
    /// `None`: only for a body with no `inertial`.
    pub(super) inertia_from_geoms: Option<bool>,
    pub(super) inertia_groups: [f64; 2],
    pub(super) least_mass: f64,
    pub(super) least_inertia: f64,
    pub(super) balance_inertia: bool,
    pub(super) total_mass: Option<f64>,
    /// `fitaabb`
    pub(super) fits_bounds: bool,
    pub(super) timestep: f64,
    pub(super) disabled_groups: Vec<i64>,
    /// Without its ground.
    pub(super) world: World,
    pub(super) flags: Flags,
}

/// What `option/flag` has left on.
pub(super) struct Flags {
    pub(super) contact: bool,
    pub(super) limit: bool,
    pub(super) equality: bool,
    pub(super) friction_loss: bool,
    pub(super) spring: bool,
    pub(super) damper: bool,
    pub(super) actuation: bool,
    pub(super) clamp_controls: bool,
}

impl Settings {
    pub(super) fn read(root: Element<'_>, options: Options) -> Result<Self> {
        let is_on = |name: &str| -> Result<bool> {
            let last = root.items_of("option").filter_map(|flag| flag.attribute(name)).next_back();
            last.map_or(Ok(true), enabled)
        };
        let mut settings = Self {
            angle_unit: PI / 180.0,
            euler_sequence: *b"xyz",
            autolimits: true,
            inertia_from_geoms: None,
            inertia_groups: [0.0, 5.0],
            least_mass: 0.0,
            least_inertia: 0.0,
            balance_inertia: false,
            total_mass: None,
            fits_bounds: false,
            timestep: 0.002,
            disabled_groups: Vec::new(),
            world: World { gravity: DVec3::NEG_Z * 9.81, ..World::vacuum() },
            flags: Flags {
                contact: is_on("constraint")? && is_on("contact")?,
                limit: is_on("constraint")? && is_on("limit")?,
                equality: is_on("constraint")? && is_on("equality")?,
                friction_loss: is_on("constraint")? && is_on("frictionloss")?,
                spring: is_on("spring")? && is_on("passive")?,
                damper: is_on("damper")? && is_on("passive")?,
                actuation: is_on("actuation")?,
                clamp_controls: is_on("clampctrl")?,
            },
        };
        for attribute in root.children_named("compiler").flat_map(Element::attributes) {
            settings.set_compiler(attribute)?;
        }
        for attribute in root.children_named("option").flat_map(Element::attributes) {
            settings.set_option(attribute)?;
        }
        root.items_of("compiler")
            .filter(|item| item.tag() != "lengthrange")
            .for_each(Element::unknown);
        for item in root.items_of("option") {
            match item.tag() {
                "flag" => item.attributes().try_for_each(check_flag)?,
                _ => item.unknown(),
            }
        }
        if !is_on("gravity")? {
            settings.world.gravity = DVec3::ZERO;
        }
        if options.compliant {
            let flags = root.items_of("option").filter_map(|flag| flag.attribute("refsafe"));
            flags.filter(|flag| flag.is("disable")).for_each(Attribute::unsupported);
            settings.world.contact_model = ContactModel::Compliant;
        } else {
            settings.world.cone = Default::default();
        }
        settings.choose_fluid(root)?;
        Ok(settings)
    }

    /// With springs and dampers both off, MuJoCo computes no passive force at all.
    pub(super) fn has_passive_forces(&self) -> bool {
        self.flags.spring || self.flags.damper
    }

    /// The margin and softness to keep of a contact or a stop. Warns if one that `acts` asks for
    /// more than is kept.
    pub(super) fn compliance(
        &self,
        element: Element<'_>,
        (margin, softness): (f64, Softness),
        acts: bool,
    ) -> (f64, Softness) {
        if self.world.contact_model == ContactModel::Compliant {
            return (margin, softness);
        }
        if acts && (margin != 0.0 || ![Softness::default(), Softness::STIFF].contains(&softness)) {
            element.warn(
                "contacts and stops are stiff; solref, solimp and margin need --compliance model",
            );
        }
        Default::default()
    }

    fn choose_fluid(&mut self, root: Element<'_>) -> Result<()> {
        let is_felt = |fluid: &Fluid| fluid.density + fluid.viscosity > 0.0;
        self.world.fluid = self.world.fluid.filter(|it| is_felt(it) && self.has_passive_forces());
        let own = root.items_of("custom").find(|item| item.text("name") == Some(OWN_WATER));
        if let Some((own, Fluid { density, .. })) = own.zip(self.world.fluid) {
            let [quadratic, lift, added_mass] = own.required("data")?.array()?;
            let box_drag = if quadratic == 0.0 { BoxDrag::Linear } else { BoxDrag::Quadratic };
            self.world.water = Some(Water { density, box_drag, lift, added_mass });
            self.world.fluid = None;
        }
        Ok(())
    }

    fn fluid(&mut self) -> &mut Fluid {
        self.world.fluid.get_or_insert_default()
    }

    fn set_compiler(&mut self, attribute: Attribute<'_>) -> Result<()> {
        match attribute.name {
            "angle" => {
                self.angle_unit = attribute.choice(&[("degree", PI / 180.0), ("radian", 1.0)])?
            }
            "eulerseq" => {
                let axes = <[u8; 3]>::try_from(attribute.value.as_bytes()).ok();
                self.euler_sequence = axes
                    .filter(|axes| axes.iter().all(|axis| b"xyzXYZ".contains(axis)))
                    .ok_or_else(|| attribute.error("expected three of x, y, z, X, Y, Z"))?;
            }
            "autolimits" => self.autolimits = attribute.boolean()?,
            "inertiafromgeom" => self.inertia_from_geoms = attribute.boolean_or_auto()?,
            "inertiagrouprange" => self.inertia_groups = attribute.array()?,
            "boundmass" => self.least_mass = attribute.non_negative()?,
            "boundinertia" => self.least_inertia = attribute.non_negative()?,
            "balanceinertia" => self.balance_inertia = attribute.boolean()?,
            "fitaabb" => self.fits_bounds = attribute.boolean()?,
            "settotalmass" => {
                self.total_mass = Some(attribute.number()?).filter(|&mass| mass > 0.0)
            }
            "coordinate" if !attribute.is("local") => {
                return Err(attribute.error("only local coordinates are supported, as in MuJoCo"));
            }
            "alignfree" if attribute.boolean()? => attribute.warn(UNALIGNED),
            "coordinate" | "alignfree" | "assetdir" | "meshdir" | "texturedir" | "strippath"
            | "discardvisual" | "fusestatic" | "usethread" | "conflict" | "passthrough"
            | "savecanonical" | "savecompiled" | "saveinertial" | "convexhull"
            | "exactmeshinertia" => {}
            _ => attribute.unknown(),
        }
        Ok(())
    }

    fn set_option(&mut self, attribute: Attribute<'_>) -> Result<()> {
        match attribute.name {
            "timestep" => {
                self.timestep = attribute.number()?;
                if self.timestep <= 0.0 {
                    return Err(attribute.error("must be positive"));
                }
            }
            "gravity" => self.world.gravity = attribute.vector()?,
            "density" => self.fluid().density = attribute.non_negative()?,
            "viscosity" => self.fluid().viscosity = attribute.non_negative()?,
            "wind" => self.fluid().wind = attribute.vector()?,
            "cone" => {
                let cones = [("pyramidal", false), ("elliptic", true)];
                self.world.cone.is_elliptic = attribute.choice(&cones)?;
            }
            "impratio" => self.world.cone.impedance_ratio = attribute.non_negative()?,
            "actuatorgroupdisable" => {
                let mut groups = [0.0; 31];
                let count = attribute.fill(&mut groups)?;
                self.disabled_groups = groups[..count].iter().map(|&group| group as i64).collect();
            }
            "fricmix" if attribute.is("max") => {}
            "fricmix" | "collision" => attribute.unsupported(),
            // How MuJoCo solves the motion, and not what the motion is. The `o_` values act only
            // under the `override` flag, and only sensors feel the magnetic field.
            "integrator" | "solver" | "iterations" | "tolerance" | "jacobian" | "solmix"
            | "ls_iterations" | "ls_tolerance" | "noslip_iterations" | "noslip_tolerance"
            | "ccd_iterations" | "ccd_tolerance" | "mpr_iterations" | "mpr_tolerance"
            | "sdf_initpoints" | "sdf_iterations" | "sleep_tolerance" | "apirate" | "magnetic"
            | "o_friction" | "o_margin" | "o_solimp" | "o_solref" => {}
            _ => attribute.unknown(),
        }
        Ok(())
    }
}

pub(super) const UNALIGNED: &str = "is ignored: qpos and qvel refer to the body's frame as written";

fn enabled(flag: Attribute<'_>) -> Result<bool> {
    flag.choice(&[("enable", true), ("disable", false)])
}

fn check_flag(flag: Attribute<'_>) -> Result<()> {
    match (flag.name, enabled(flag)?) {
        ("filterparent", false) | ("override" | "sleep", true) => flag.unsupported(),
        (
            "constraint" | "contact" | "limit" | "spring" | "damper" | "passive" | "actuation"
            | "clampctrl" | "gravity" | "filterparent" | "override" | "sleep" | "equality"
            | "frictionloss" | "autoreset" | "diagexact" | "energy" | "eulerdamp" | "fwdinv"
            | "invdiscrete" | "ipc" | "island" | "midphase" | "multiccd" | "nativeccd"
            | "primalnoslip" | "refsafe" | "sensor" | "sensornoise" | "speculative" | "warmstart",
            _,
        ) => {}
        _ => flag.unknown(),
    }
    Ok(())
}
