//! `joint` and `freejoint`.

use glam::DVec3;

use super::Result;
use super::attribute::{Attribute, Limit};
use super::document::Element;
use super::settings::{Settings, UNALIGNED};
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;

const KINDS: [(&str, JointKind); 4] = [
    ("free", JointKind::Free),
    ("ball", JointKind::Ball),
    ("hinge", JointKind::Hinge(DVec3::Z)),
    ("slide", JointKind::Slide(DVec3::Z)),
];

#[derive(Clone)]
pub(super) struct JointSpec {
    /// In the file's unit of angle, and without its axis or range.
    joint: Joint,
    axis: DVec3,
    limit: Limit,
    actuator_force: Limit,
    /// `actuatorgravcomp`
    counts_gravity: bool,
}

impl Default for JointSpec {
    fn default() -> Self {
        let (limit, actuator_force, counts_gravity) = Default::default();
        Self {
            joint: Joint::new(JointKind::Hinge(DVec3::Z)),
            axis: DVec3::Z,
            limit,
            actuator_force,
            counts_gravity,
        }
    }
}

pub(super) struct Built {
    pub(super) joint: Joint,
    /// The range of force that its actuators may put on it.
    pub(super) actuator_force: Option<[f64; 2]>,
    /// Enforced or not.
    pub(super) stated_range: Option<[f64; 2]>,
}

impl JointSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        element.expect_no_children();
        element.attributes().try_for_each(|attribute| self.set(attribute))
    }

    fn set(&mut self, attribute: Attribute<'_>) -> Result<()> {
        let joint = &mut self.joint;
        match attribute.name {
            "type" => joint.kind = attribute.choice(&KINDS)?,
            "pos" => joint.anchor = attribute.vector()?,
            "axis" => self.axis = attribute.vector()?,
            "range" => self.limit.range = attribute.array()?,
            "limited" => self.limit.limited = attribute.boolean_or_auto()?,
            "actuatorfrcrange" => self.actuator_force.range = attribute.array()?,
            "actuatorfrclimited" => self.actuator_force.limited = attribute.boolean_or_auto()?,
            "ref" => joint.reference = attribute.number()?,
            "springref" => joint.spring_reference = attribute.number()?,
            "stiffness" => joint.stiffness = attribute.linear_coefficient()?,
            "damping" => joint.damping = attribute.linear_coefficient()?,
            "armature" => joint.armature = attribute.non_negative()?,
            "frictionloss" => joint.friction_loss = attribute.at_least_zero()?,
            "margin" => joint.stop.0 = attribute.number()?,
            "solreflimit" | "solimplimit" => attribute.soften(&mut joint.stop.1)?,
            "solreffriction" | "solimpfriction" => {
                attribute.soften(&mut joint.friction_softness)?
            }
            "actuatorgravcomp" => self.counts_gravity = attribute.boolean()?,
            "springdamper" | "springyield" => attribute.unsupported_unless_zero()?,
            "name" | "class" | "group" | "user" => {}
            _ => attribute.unknown(),
        }
        Ok(())
    }

    /// The joint that `element` makes of these defaults, inside `frame`.
    pub(super) fn build(
        &self,
        element: Element<'_>,
        frame: Pose,
        settings: &Settings,
    ) -> Result<Built> {
        let mut spec = self.clone();
        spec.apply(element)?;
        let Self { mut joint, axis, limit, actuator_force, counts_gravity } = spec;
        joint.anchor = frame * joint.anchor;
        let axis = || {
            let axis = (frame.orientation * axis).try_normalize();
            axis.ok_or_else(|| element.error("<joint> axis cannot be zero"))
        };
        // Degrees apply to angles alone: stiffness and damping are per radian.
        let (kind, unit, reference_unit) = match joint.kind {
            JointKind::Hinge(_) => {
                (JointKind::Hinge(axis()?), settings.angle_unit, settings.angle_unit)
            }
            JointKind::Slide(_) => (JointKind::Slide(axis()?), 1.0, 1.0),
            kind => (kind, settings.angle_unit, 0.0),
        };
        joint.kind = kind;
        joint.reference *= reference_unit;
        joint.spring_reference *= reference_unit;
        let in_units = |range: [f64; 2]| range.map(|stop| stop * unit);
        if kind == JointKind::Free {
            joint.anchor = DVec3::ZERO;
        } else if settings.flags.limit {
            joint.range = limit.resolve(element, "range", settings.autolimits)?.map(in_units);
        }
        joint.stop = settings.compliance(element, joint.stop, joint.range.is_some());
        if kind == JointKind::Ball && joint.range.is_some_and(|[lower, _]| lower != 0.0) {
            return Err(element.error("<joint> range of a ball joint must start at 0"));
        }
        if !settings.flags.spring {
            joint.stiffness = 0.0;
        }
        if !settings.flags.damper {
            joint.damping = 0.0;
        }
        if !settings.flags.friction_loss {
            joint.friction_loss = 0.0;
        }
        let force = actuator_force.resolve(element, "actuatorfrcrange", settings.autolimits)?;
        let actuator_force = force.filter(|_| kind.degrees_of_freedom() == 1);
        if counts_gravity && (actuator_force.is_some() || !settings.flags.actuation) {
            element.warn("<joint> actuatorgravcomp is ignored: gravcomp acts as an outside force");
        }
        // MuJoCo leaves a range that is switched off in the file's units.
        let is_off = limit.limited == Some(false);
        let stated_range = limit.stated().map(|range| if is_off { range } else { in_units(range) });
        Ok(Built { joint, actuator_force, stated_range })
    }
}

/// A `freejoint` takes no defaults.
pub(super) fn free_joint(element: Element<'_>) -> Result<Built> {
    element.expect_no_children();
    for attribute in element.attributes() {
        match attribute.name {
            "align" if attribute.boolean_or_auto()? == Some(true) => attribute.warn(UNALIGNED),
            "name" | "group" | "align" => {}
            _ => attribute.unknown(),
        }
    }
    Ok(Built { joint: Joint::new(JointKind::Free), actuator_force: None, stated_range: None })
}
