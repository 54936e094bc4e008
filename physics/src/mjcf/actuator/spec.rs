//! What an actuator's element and its defaults say. Every kind is a shorthand for `general`, whose
//! force is gain × control + bias, each affine in the actuator's length and speed.

use crate::mjcf::Result;
use crate::mjcf::attribute::{Attribute, Limit};
use crate::mjcf::document::Element;

const TAGS: [&str; 13] = [
    "general",
    "motor",
    "position",
    "velocity",
    "damper",
    "adhesion",
    "pid",
    "orientation",
    "dcmotor",
    "intvelocity",
    "cylinder",
    "muscle",
    "plugin",
];

pub(in crate::mjcf) fn is_actuator(tag: &str) -> bool {
    TAGS.contains(&tag)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gain {
    Fixed,
    Affine,
    Pid,
    Orientation,
    DcMotor,
    Other,
}

/// The state that an actuator has of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dynamics {
    None,
    /// Its control is smoothed.
    Filter,
    Other,
}

/// One of an actuator's controls.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    Position,
    Speed,
    Force,
    Voltage,
    RotationVector,
    Quaternion,
}

/// A `dcmotor`'s attributes.
#[derive(Clone, Default)]
pub(super) struct DcMotor {
    /// Of torque, and of back-EMF.
    constants: [f64; 2],
    resistance: f64,
    /// Voltage, stall torque and no-load speed.
    nominal: [f64; 3],
    /// Torque, current, and the rate of current.
    saturation: [f64; 3],
    /// kp, ki, kd, slew rate, most integral and most voltage.
    pub(super) controller: [f64; 6],
}

#[derive(Clone)]
pub(in crate::mjcf) struct ActuatorSpec {
    /// The tag that last set the law.
    tag: &'static str,
    pub(super) gain_kind: Gain,
    pub(super) gain: [f64; 10],
    /// `None` for a bias that is neither absent nor affine.
    pub(super) is_biased: Option<bool>,
    /// A positive third term of a servo is a damping ratio.
    pub(super) bias: [f64; 10],
    pub(super) dynamics: Dynamics,
    pub(super) inputs: Option<Vec<Input>>,
    pub(super) motor: DcMotor,
    pub(super) gear: [f64; 6],
    pub(super) crank_length: f64,
    pub(super) control: Limit,
    pub(super) speed_range: [f64; 2],
    pub(super) feedforward_range: [f64; 2],
    pub(super) force: Limit,
    pub(super) inherit_range: f64,
    pub(super) armature: f64,
    pub(super) damping: f64,
    pub(super) group: i64,
}

/// 1, and then zeros.
fn unit<const N: usize>() -> [f64; N] {
    std::array::from_fn(|index| f64::from(index == 0))
}

impl Default for ActuatorSpec {
    fn default() -> Self {
        Self {
            tag: "general",
            gain_kind: Gain::Fixed,
            gain: unit(),
            is_biased: Some(false),
            bias: [0.0; 10],
            dynamics: Dynamics::None,
            inputs: None,
            motor: DcMotor::default(),
            gear: unit(),
            crank_length: 0.0,
            control: Limit::default(),
            speed_range: [0.0; 2],
            feedforward_range: [0.0; 2],
            force: Limit::default(),
            inherit_range: 0.0,
            armature: 0.0,
            damping: 0.0,
            group: 0,
        }
    }
}

impl ActuatorSpec {
    pub(in crate::mjcf) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        let tag = TAGS.into_iter().find(|&tag| tag == element.tag()).unwrap_or("plugin");
        if tag != "general" && tag != self.tag {
            self.start(tag);
        }
        self.tag = tag;
        if tag != "plugin" {
            element.expect_no_children();
        }
        if tag != "general"
            && element.attribute("ctrlrange").or(element.attribute("posrange")).is_some()
        {
            self.inherit_range = 0.0;
        }
        element.attributes().try_for_each(|attribute| self.set(attribute))?;
        match tag {
            "position" | "intvelocity" | "orientation" => self.bias[1] = -self.gain[0],
            "velocity" => self.bias[2] = -self.gain[0],
            "damper" | "adhesion" => self.control.limited = Some(true),
            "dcmotor" => self.size_motor(element)?,
            _ => {}
        }
        Ok(())
    }

    /// A shorthand takes its gains from a default of its own kind, or of `general`.
    fn start(&mut self, tag: &str) {
        let inherits = self.tag == "general";
        let (gain, damper) = if inherits { (self.gain[0], self.bias[2]) } else { (1.0, 0.0) };
        let by_speed = if inherits && self.gain_kind == Gain::Affine { self.gain[2] } else { 0.0 };
        (self.gain, self.bias, self.inputs) = (unit(), [0.0; 10], None);
        self.motor = DcMotor::default();
        self.inherit_range *= f64::from(inherits);
        self.gain_kind = match tag {
            "damper" => Gain::Affine,
            "pid" => Gain::Pid,
            "orientation" => Gain::Orientation,
            "dcmotor" => Gain::DcMotor,
            "muscle" | "plugin" => Gain::Other,
            _ => Gain::Fixed,
        };
        let is_biased = !matches!(tag, "motor" | "damper" | "adhesion");
        self.is_biased = Some(is_biased).filter(|_| tag != "dcmotor");
        let has_state = matches!(tag, "intvelocity" | "cylinder" | "muscle" | "plugin");
        self.dynamics = if has_state { Dynamics::Other } else { Dynamics::None };
        match tag {
            "position" | "intvelocity" => (self.gain[0], self.bias[2]) = (gain, damper),
            "velocity" | "adhesion" => self.gain[0] = gain,
            "damper" => (self.gain[0], self.gain[2]) = (0.0, by_speed),
            "pid" => (self.gain[0], self.bias[1]) = (0.0, -1.0),
            _ => {}
        }
    }

    fn set(&mut self, attribute: Attribute<'_>) -> Result<()> {
        let is_zero = || Ok(attribute.list()?.iter().all(|&number| number == 0.0));
        match (attribute.name, self.tag) {
            ("gear", _) => drop(attribute.fill(&mut self.gear)?),
            ("cranklength", _) => self.crank_length = attribute.non_negative()?,
            ("ctrlrange" | "posrange", _) => self.control.range = attribute.array()?,
            ("ctrllimited", _) => self.control.limited = attribute.boolean_or_auto()?,
            ("velrange", _) => self.speed_range = attribute.array()?,
            ("ffrange", _) => self.feedforward_range = attribute.array()?,
            ("forcerange", _) => self.force.range = attribute.array()?,
            ("forcelimited", _) => self.force.limited = attribute.boolean_or_auto()?,
            ("inheritrange", _) => self.inherit_range = attribute.non_negative()?,
            ("armature", _) => self.armature = attribute.non_negative()?,
            ("damping", _) => self.damping = attribute.linear_coefficient()?,
            ("group", _) => self.group = attribute.integer()?,
            ("input", _) => self.inputs = Some(inputs(attribute)?),
            ("delay", _) | ("cogging", "dcmotor") => attribute.unsupported_unless_zero()?,

            ("kp", "pid") => self.bias[1] = -attribute.non_negative()?,
            ("kp", "position" | "intvelocity" | "orientation")
            | ("kv", "velocity")
            | ("gain", "adhesion") => self.gain[0] = attribute.non_negative()?,
            ("kv", "damper") => self.gain[2] = -attribute.non_negative()?,
            ("kv", "position" | "intvelocity" | "orientation" | "pid") => {
                self.bias[2] = -attribute.non_negative()?
            }
            ("dampratio", "position" | "intvelocity" | "orientation" | "pid") => {
                self.bias[2] = attribute.non_negative()?
            }
            ("timeconst", "position") => {
                self.dynamics = if is_zero()? { Dynamics::None } else { Dynamics::Filter }
            }
            ("ki" | "slewmax", "pid") | ("inductance" | "thermal" | "lugre", "dcmotor") => {
                if !is_zero()? {
                    self.dynamics = Dynamics::Other;
                }
            }
            ("motorconst", "dcmotor") => drop(attribute.fill(&mut self.motor.constants)?),
            ("resistance", "dcmotor") => self.motor.resistance = attribute.non_negative()?,
            ("nominal", "dcmotor") => drop(attribute.fill(&mut self.motor.nominal)?),
            ("saturation", "dcmotor") => drop(attribute.fill(&mut self.motor.saturation)?),
            ("controller", "dcmotor") => drop(attribute.fill(&mut self.motor.controller)?),

            ("gainprm", "general") => drop(attribute.fill(&mut self.gain)?),
            ("biasprm", "general") => drop(attribute.fill(&mut self.bias)?),
            ("gaintype", "general") => {
                let kinds = [
                    ("fixed", Gain::Fixed),
                    ("affine", Gain::Affine),
                    ("pid", Gain::Pid),
                    ("so3", Gain::Orientation),
                ];
                self.gain_kind = attribute.choice(&kinds).unwrap_or(Gain::Other);
            }
            ("biastype", "general") => {
                let kinds = [("none", false), ("affine", true), ("so3", true)];
                self.is_biased = attribute.choice(&kinds).ok();
            }
            ("dyntype", "general") => {
                let kinds = [
                    ("none", Dynamics::None),
                    ("filter", Dynamics::Filter),
                    ("filterexact", Dynamics::Filter),
                ];
                self.dynamics = attribute.choice(&kinds).unwrap_or(Dynamics::Other);
            }
            // Read elsewhere, or of no effect without something that gives its own warning.
            (
                "name" | "class" | "user" | "joint" | "jointinparent" | "tendon" | "site"
                | "refsite" | "body" | "cranksite" | "slidersite" | "lengthrange" | "nsample"
                | "interp" | "dynprm" | "actdim" | "actearly" | "actlimited" | "actrange" | "imax",
                _,
            )
            | (_, "cylinder" | "muscle" | "plugin") => {}
            _ => attribute.unknown(),
        }
        Ok(())
    }

    /// Leaves the resistance R and the constant K as the first two gains, as MuJoCo does.
    fn size_motor(&mut self, element: Element<'_>) -> Result<()> {
        let DcMotor { constants: [torque, mut emf], resistance: mut ohms, .. } = self.motor;
        let ([volts, stall, no_load], drag) = (self.motor.nominal, self.damping);
        if volts > 0.0 && emf <= 0.0 && no_load > 0.0 {
            // no-load speed = V K / (K² + R × damping)
            let square = volts * volts - 4.0 * ohms * drag * no_load * no_load;
            let exact = match (ohms > 0.0, stall > 0.0) {
                (true, _) if square > 0.0 => (volts + square.sqrt()) / (2.0 * no_load),
                (false, true) => volts / no_load - volts * drag / stall,
                _ => 0.0,
            };
            emf = if exact > 0.0 { exact } else { volts / no_load };
        }
        let constant = if torque.min(emf) > 0.0 { (torque * emf).sqrt() } else { torque.max(emf) };
        if ohms == 0.0 && stall > 0.0 {
            ohms = constant * volts / stall;
        }
        if constant <= 0.0 || ohms <= 0.0 {
            return Err(element.error("<dcmotor> needs nominal, or motorconst and resistance"));
        }
        (self.gain[0], self.gain[1]) = (ohms, constant);
        let [most_torque, most_current, current_rate] = self.motor.saturation;
        let most = if most_torque > 0.0 { most_torque } else { constant * most_current };
        if most > 0.0 {
            self.force = Limit { limited: Some(true), range: [-most, most] };
        }
        let [_, integral, _, slew, _, most_volts] = self.motor.controller;
        if integral > 0.0 || slew > 0.0 {
            self.dynamics = Dynamics::Other;
        }
        if most_volts > 0.0 || current_rate > 0.0 {
            element.warn("<dcmotor> has no limit here on its voltage or its rate of current");
        }
        (self.motor.constants, self.motor.resistance) = ([constant, 0.0], ohms);
        (self.motor.nominal, self.motor.saturation) = Default::default();
        Ok(())
    }
}

/// In MuJoCo's order, however they are listed.
fn inputs(attribute: Attribute<'_>) -> Result<Vec<Input>> {
    let known = [
        ("pos", Some(Input::Position)),
        ("vel", Some(Input::Speed)),
        ("ff", Some(Input::Force)),
        ("voltage", Some(Input::Voltage)),
        ("expmap", Some(Input::RotationVector)),
        ("quat", Some(Input::Quaternion)),
        ("none", None),
    ];
    let words = attribute.value.split_ascii_whitespace();
    let given = words.map(|value| Attribute { value, ..attribute }.choice(&known));
    let given: Vec<_> = given.collect::<Result<_>>()?;
    Ok(known
        .into_iter()
        .filter_map(|(_, input)| input.filter(|_| given.contains(&input)))
        .collect())
}
