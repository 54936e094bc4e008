//! Actuators. Every kind is a shorthand for `general`, whose force is
//! gain × control + bias₀ + bias₁ × length + bias₂ × speed, with length = gear × position.

use std::collections::HashSet;

use super::attribute::{Attribute, Limit};
use super::defaults::Classes;
use super::document::Element;
use super::settings::Settings;
use super::tree::{JointPlace, Tree};
use super::{Control, Result};
use crate::actuator::{Actuator, Drive};
use crate::body::{Body, Link};
use crate::joint::{Joint, JointKind};
use crate::model::{Model, ModelError};
use crate::world::World;

const SUPPORTED: [&str; 4] = ["motor", "position", "velocity", "general"];
const UNSUPPORTED: [&str; 9] = [
    "intvelocity",
    "orientation",
    "pid",
    "damper",
    "cylinder",
    "muscle",
    "adhesion",
    "dcmotor",
    "plugin",
];

pub(super) fn is_actuator(tag: &str) -> bool {
    SUPPORTED.contains(&tag) || UNSUPPORTED.contains(&tag)
}

#[derive(Clone)]
pub(super) struct ActuatorSpec {
    gear: [f64; 6],
    gain: [f64; 10],
    bias: [f64; 10],
    fixed_gain: bool,
    /// `None` for a bias that is neither absent nor affine.
    biased: Option<bool>,
    has_dynamics: bool,
    control: Limit,
    force: Limit,
    inherit_range: f64,
    armature: f64,
    damping: f64,
}

impl Default for ActuatorSpec {
    fn default() -> Self {
        Self {
            gear: std::array::from_fn(|index| f64::from(index == 0)),
            gain: [1.0; 10],
            bias: [0.0; 10],
            fixed_gain: true,
            biased: Some(false),
            has_dynamics: false,
            control: Limit::default(),
            force: Limit::default(),
            inherit_range: 0.0,
            armature: 0.0,
            damping: 0.0,
        }
    }
}

impl ActuatorSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        let tag = element.tag();
        if !SUPPORTED.contains(&tag) {
            // Its attributes mean nothing to us, and a `general` that inherits them is left out.
            self.fixed_gain = false;
            return Ok(());
        }
        element.expect_no_children();
        if tag != "general" {
            (self.fixed_gain, self.biased, self.has_dynamics) = (true, Some(tag != "motor"), false);
        }
        element.attributes().try_for_each(|attribute| self.set(tag, attribute))?;
        match tag {
            "motor" => self.gain[0] = 1.0,
            "position" => self.bias[1] = -self.gain[0],
            "velocity" => self.bias[..3].copy_from_slice(&[0.0, 0.0, -self.gain[0]]),
            _ => {}
        }
        Ok(())
    }

    fn set(&mut self, tag: &str, attribute: Attribute<'_>) -> Result<()> {
        match (attribute.name, tag) {
            ("gear", _) => drop(attribute.fill(&mut self.gear)?),
            ("ctrlrange", _) => self.control.range = attribute.array()?,
            ("ctrllimited", _) => self.control.limited = attribute.boolean_or_auto()?,
            ("forcerange", _) => self.force.range = attribute.array()?,
            ("forcelimited", _) => self.force.limited = attribute.boolean_or_auto()?,
            ("armature", _) => self.armature = attribute.non_negative()?,
            ("damping", _) => self.damping = attribute.linear_coefficient()?,
            ("kp", "position") | ("kv", "velocity") => self.gain[0] = attribute.non_negative()?,
            ("kv", "position") => self.bias[2] = -attribute.non_negative()?,
            // As in MuJoCo, a positive third term is a damping ratio.
            ("dampratio", "position") => self.bias[2] = attribute.non_negative()?,
            ("inheritrange", "position" | "general") => {
                self.inherit_range = attribute.non_negative()?
            }
            ("gainprm", "general") => drop(attribute.fill(&mut self.gain)?),
            ("biasprm", "general") => drop(attribute.fill(&mut self.bias)?),
            ("gaintype", "general") => self.fixed_gain = attribute.is("fixed"),
            ("biastype", "general") => {
                self.biased = attribute.choice(&[("none", false), ("affine", true)]).ok();
            }
            ("dyntype", "general") => self.has_dynamics = !attribute.is("none"),
            ("delay", _) | ("timeconst", "position") => attribute.unsupported_unless_zero()?,
            // Read elsewhere, or of no effect without something that gives its own warning.
            (
                "name" | "class" | "group" | "user" | "joint" | "jointinparent" | "tendon" | "site"
                | "refsite" | "body" | "cranksite" | "slidersite" | "cranklength" | "lengthrange"
                | "nsample" | "interp" | "input" | "dynprm" | "actdim" | "actearly" | "actlimited"
                | "actrange" | "velrange" | "ffrange",
                _,
            ) => {}
            _ => attribute.unknown(),
        }
        Ok(())
    }

    /// The axis that it drives among the joint's, and its gear there; or why there is none.
    fn transmission(&self, kind: JointKind) -> std::result::Result<(usize, f64), &'static str> {
        if kind == JointKind::Free {
            return Err("it is on a free joint");
        }
        let gears = self.gear.into_iter().take(kind.degrees_of_freedom());
        let mut driven = gears.enumerate().filter(|&(_, gear)| gear != 0.0);
        match (driven.next(), driven.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err("its gear is zero"),
            _ => Err("its gear mixes the axes of a ball joint"),
        }
    }

    /// Our actuator with the same effect on `joint`, or why there is none.
    fn translate(
        &self,
        element: Element<'_>,
        place: JointPlace,
        joint: &mut Joint,
        force_range: Option<[f64; 2]>,
    ) -> std::result::Result<Actuator, &'static str> {
        let (axis, gear) = self.transmission(joint.kind)?;
        let (gain, [offset, spring, damper]) = match self.biased {
            Some(true) if self.fixed_gain => {
                (self.gain[0], [self.bias[0], self.bias[1], self.bias[2]])
            }
            Some(false) if self.fixed_gain => (self.gain[0], [0.0; 3]),
            _ => return Err("only a fixed gain with an affine bias is simulated"),
        };
        if self.has_dynamics {
            return Err("dyntype is not simulated");
        }
        if gain == 0.0 || offset != 0.0 || spring > 0.0 || (spring == 0.0 && damper > 0.0) {
            return Err("its gain and bias make neither a motor nor a servo");
        }
        let mut damping = self.damping;
        // Our force is the file's divided by `scale`, and our gear is the file's times it.
        let (drive, scale) = if spring < 0.0 {
            let scale = -spring / gain;
            (Drive::Servo { kp: gain / scale, kv: (-damper).max(0.0) / (scale * scale) }, scale)
        } else {
            // A velocity servo is a motor and a damper.
            if damper < 0.0 && (force_range.is_some() || place.actuator_force.is_some()) {
                element.warn("the force range of a velocity servo does not limit its braking");
            }
            damping -= damper;
            (Drive::Torque, gain)
        };
        if joint.kind != JointKind::Ball {
            joint.damping += damping * gear * gear;
            joint.armature += self.armature * gear * gear;
        } else if damping > 0.0 || self.armature > 0.0 {
            return Err("it adds damping or armature to one axis of a ball joint");
        }
        let divided = |range: [f64; 2], by: f64| {
            let [a, b] = range.map(|end| end / by);
            [a.min(b), a.max(b)]
        };
        let own = force_range.map(|range| divided(range, scale));
        let joints = place.actuator_force.map(|range| divided(range, gear * scale));
        let within = |own: [f64; 2], [low, high]: [f64; 2]| own.map(|end| end.clamp(low, high));
        let force_range = own.into_iter().chain(joints).reduce(within);
        if force_range.is_some_and(|[low, high]| low > 0.0 || high < 0.0) {
            return Err("its force range does not include 0");
        }
        Ok(Actuator {
            name: element.name(),
            gear: gear * scale,
            force_range,
            ..Actuator::new(place.link, place.dof + axis, drive)
        })
    }
}

/// Reads the `actuator` section. What has no counterpart here is left out, with a warning.
pub(super) fn read_all(
    root: Element<'_>,
    settings: &Settings,
    classes: &Classes<'_>,
    tree: &mut Tree<'_>,
) -> Result<(Vec<Actuator>, Vec<Control>)> {
    let (mut actuators, mut controls) = (Vec::new(), Vec::new());
    let (mut driven, mut ratios) = (HashSet::new(), Vec::new());
    for (number, element) in root.items_of("actuator").enumerate() {
        let leave_out = |cause: &str| {
            element.warn(format!("<actuator> <{}> is left out: {cause}", element.tag()))
        };
        if !SUPPORTED.contains(&element.tag()) {
            leave_out("only motor, position, velocity and general are simulated");
            continue;
        }
        let mut spec = classes.choose(element, "class", classes.main())?.actuator.clone();
        spec.apply(element)?;
        let Some(target) =
            element.attribute("joint").or_else(|| element.attribute("jointinparent"))
        else {
            let other = ["tendon", "site", "body", "cranksite"]
                .into_iter()
                .find(|&key| element.text(key).is_some());
            let other =
                other.ok_or_else(|| element.error(format!("<{}> needs a joint", element.tag())))?;
            leave_out(&format!("it acts on a {other}, not on a joint"));
            continue;
        };
        let place =
            *tree.joints.get(target.value).ok_or_else(|| target.error("there is no such joint"))?;
        let joint = &mut tree.links[place.link].joints[place.joint];
        if target.name == "jointinparent" && joint.kind == JointKind::Ball {
            target.warn("is read as joint: a ball joint's motors act about the child's axes");
        }
        if spec.inherit_range > 0.0 && spec.biased == Some(true) && spec.bias[1] == -spec.gain[0] {
            let [low, high] = joint
                .range
                .ok_or_else(|| target.error("inheritrange needs a joint with a range"))?;
            let (middle, half) = ((low + high) / 2.0, spec.inherit_range * (high - low) / 2.0);
            spec.control.range = [middle - half, middle + half];
        }
        let control_range = spec.control.resolve(element, "ctrlrange", settings.autolimits)?;
        let force_range = spec.force.resolve(element, "forcerange", settings.autolimits)?;

        let mut changed = joint.clone();
        match spec.translate(element, place, &mut changed, force_range) {
            Err(cause) => leave_out(cause),
            Ok(actuator) if !driven.insert((actuator.link, actuator.dof)) => {
                leave_out("an earlier actuator drives the same axis");
            }
            Ok(_) if !settings.flags.actuation => joint.armature = changed.armature,
            Ok(actuator) => {
                *joint = changed;
                if spec.biased == Some(true) && spec.bias[2] > 0.0 {
                    ratios.push((element, actuators.len(), spec.bias[2]));
                }
                let control_range = control_range.filter(|_| settings.flags.clamp_controls);
                actuators.push(Actuator { control_range, ..actuator });
                let range = Some(spec.control.range).filter(|[low, high]| low < high);
                controls.push(Control { number, range });
            }
        }
    }
    if !ratios.is_empty() {
        damp_by_ratio(&tree.links, &mut actuators, &ratios)?;
    }
    Ok((actuators, controls))
}

/// kv = 2 × ratio × √(kp m), where m is the inertia that the servo feels in the rest pose.
fn damp_by_ratio(
    links: &[Link],
    actuators: &mut [Actuator],
    ratios: &[(Element<'_>, usize, f64)],
) -> Result<()> {
    let freedom = |links: &[Link]| -> usize {
        links
            .iter()
            .flat_map(|link| &link.joints)
            .map(|joint| joint.kind.degrees_of_freedom())
            .sum()
    };
    let model = Model::new(&Body::new(links.to_vec(), Vec::new()), &World::vacuum());
    let still = vec![0.0; freedom(links)];
    for &(element, index, ratio) in ratios {
        let fail =
            |cause: &ModelError| element.error(format!("dampratio cannot be worked out: {cause}"));
        let (model, actuator) = (model.as_ref().map_err(fail)?, &mut actuators[index]);
        let (dof, mut push) = (freedom(&links[..actuator.link]) + actuator.dof, still.clone());
        push[dof] = actuator.gear;
        let qacc = model.forward_dynamics(&model.qpos(&model.rest_state()), &still, &push);
        let inertia = 1.0 / (actuator.gear * qacc.map_err(|cause| fail(&cause))?[dof]);
        if let Drive::Servo { kp, kv } = &mut actuator.drive {
            *kv = 2.0 * ratio * (*kp * inertia).sqrt();
        }
    }
    Ok(())
}
