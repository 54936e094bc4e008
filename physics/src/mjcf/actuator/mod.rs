//! The `actuator` section. Each control becomes one [`Actuator`].

mod ratio;
mod spec;
mod target;

use std::collections::{HashMap, HashSet};

pub(super) use self::spec::{ActuatorSpec, is_actuator};
use self::spec::{Dynamics, Gain, Input};
use self::target::{Host, Target};
use super::attribute::Limit;
use super::document::Element;
use super::settings::Settings;
use super::tree::Tree;
use super::{Context, Control, Result, tendon};
use crate::actuator::{Actuator, Drive, Transmission};
use crate::body::Body;

const UNLIMITED: &str =
    "a joint's actuatorfrcrange does not limit an actuator on a tendon or a site";

/// An actuator of the file that is simulated.
struct Stated<'a> {
    element: Element<'a>,
    spec: ActuatorSpec,
    target: Target,
    /// The number of its first control.
    first: usize,
}

/// Gives the tree its actuators. What has no counterpart here is left out, with a warning.
pub(super) fn read_all<'a>(context: &Context<'a>, tree: &mut Tree<'a>) -> Result<Vec<Control>> {
    let (settings, mut stated, mut next) = (&context.settings, Vec::new(), 0);
    for (element, scope) in tree.names.items(context.root, "actuator")? {
        if !is_actuator(element.tag()) {
            element.unknown();
            continue;
        }
        let mut spec = context.classes.of(element)?.actuator.clone();
        spec.apply(element)?;
        let first = next;
        next += inputs(&spec).iter().filter(|input| input.is_control).count();
        let found = target::find((element, scope), &spec, tree)?;
        if let Ok(Target { host: Some(host), .. }) = found {
            load_host(&spec, host, &mut tree.body, settings);
        }
        if !settings.flags.actuation || settings.disabled_groups.contains(&spec.group) {
            continue;
        }
        match found.and_then(|target| check_law(element, &spec).map(|()| target)) {
            Ok(mut target) => {
                target.motor.name = tree.names.full(element, scope);
                warn_of_other_limits(element, &target.motor, tree);
                inherit_range(element, &mut spec, &target)?;
                stated.push(Stated { element, spec, target, first });
            }
            Err(cause) => {
                element.warn(format!("<actuator> <{}> is left out: {cause}", element.tag()))
            }
        }
    }
    tendon::fold_armatures(&mut tree.body);
    damp_by_ratio(&mut stated, &tree.body)?;
    let mut limits = Limits::new(&stated);
    let mut controls = Vec::new();
    for one in &stated {
        add(one, &mut limits, settings, (&mut tree.body, &mut controls))?;
    }
    Ok(controls)
}

fn check_law(element: Element<'_>, spec: &ActuatorSpec) -> std::result::Result<(), &'static str> {
    if spec.dynamics == Dynamics::Other {
        return Err("it has a state of its own");
    }
    if spec.gain_kind == Gain::Other
        || spec.is_biased.is_none() != (spec.gain_kind == Gain::DcMotor)
    {
        return Err("its gain or its bias is not affine");
    }
    if spec.dynamics == Dynamics::Filter {
        element.warn(format!("<actuator> <{}> acts at once, without its filter", element.tag()));
    }
    Ok(())
}

/// In MuJoCo a joint's `actuatorfrcrange` also holds what reaches it through a tendon or a site.
fn warn_of_other_limits(element: Element<'_>, motor: &Actuator, tree: &Tree<'_>) {
    let mut limited = tree.joints.iter().filter(|joint| joint.actuator_force.is_some());
    let other = match motor.transmission {
        Transmission::Tendon(tendon) => {
            let terms = &tree.body.tendons[tendon].terms;
            if limited.any(|it| terms.iter().any(|term| (term.0, term.1) == (it.link, it.dof))) {
                element.warn(UNLIMITED);
            }
            return;
        }
        Transmission::Site { reference, .. } => reference,
        Transmission::SliderCrank { slider: other, .. }
        | Transmission::Orientation { reference: other, .. } => Some(other),
        _ => return,
    };
    let [own, other]: [HashSet<usize>; 2] =
        [Some(motor.link), other.map(|site| site.link)].map(|it| tree.ancestry(it).collect());
    if limited.any(|joint| own.contains(&joint.link) != other.contains(&joint.link)) {
        element.warn(UNLIMITED);
    }
}

/// A gearbox's damping and inertia stay, even where its motor is off.
fn load_host(spec: &ActuatorSpec, host: Host, body: &mut Body, settings: &Settings) {
    let (damping, armature) = match host {
        Host::Joint(place) => {
            let joint = &mut body.links[place.link].joints[place.joint];
            (&mut joint.damping, &mut joint.armature)
        }
        Host::Tendon(place) => {
            let tendon = &mut body.tendons[place.index];
            (&mut tendon.damping, &mut tendon.armature)
        }
    };
    let square = spec.gear[0] * spec.gear[0];
    *damping += spec.damping * square * f64::from(settings.flags.damper);
    *armature += spec.armature * square;
}

fn is_servo(spec: &ActuatorSpec) -> bool {
    spec.is_biased == Some(true) && (spec.gain_kind == Gain::Pid || spec.gain[0] == -spec.bias[1])
}

/// The range need not be enforced, and the gear does not scale it.
fn inherit_range(element: Element<'_>, spec: &mut ActuatorSpec, target: &Target) -> Result<()> {
    if spec.inherit_range == 0.0 || !is_servo(spec) {
        return Ok(());
    }
    let range = match target.host {
        Some(Host::Joint(place)) => place.stated_range,
        Some(Host::Tendon(place)) => place.stated_range,
        None => None,
    };
    let [low, high] =
        range.ok_or_else(|| element.error("inheritrange needs a joint or tendon with a range"))?;
    let (middle, half) = ((low + high) / 2.0, spec.inherit_range * (high - low) / 2.0);
    spec.control.range = [middle - half, middle + half];
    Ok(())
}

/// kv = 2 × ratio × √(kp m), where m is the inertia that the servo feels in the rest pose.
fn damp_by_ratio(stated: &mut [Stated<'_>], body: &Body) -> Result<()> {
    let mut damped: Vec<&mut Stated<'_>> =
        stated.iter_mut().filter(|it| is_servo(&it.spec) && it.spec.bias[2] > 0.0).collect();
    let Some(first) = damped.first() else { return Ok(()) };
    let motors: Vec<_> = damped.iter().map(|it| &it.target.motor).collect();
    let inertias = ratio::inertias(body, &motors)
        .map_err(|cause| first.element.error(format!("dampratio cannot be worked out: {cause}")))?;
    for (one, inertia) in damped.iter_mut().zip(inertias) {
        let bias = &mut one.spec.bias;
        bias[2] *= -2.0 * (-bias[1] * inertia).max(0.0).sqrt();
    }
    Ok(())
}

/// One term of an actuator's force.
struct Term {
    drive: Drive,
    limit: Limit,
    /// A motor with no input has only its bias.
    is_control: bool,
}

/// The first carries the bias.
fn inputs(spec: &ActuatorSpec) -> Vec<Term> {
    let [a, b, c, ..] = spec.gain;
    let [offset, spring, damper, ..] =
        if spec.is_biased == Some(true) { spec.bias } else { [0.0; 10] };
    let term = |gain, bias, limit| Term { drive: drive(gain, bias), limit, is_control: true };
    let given = |default: &[Input]| spec.inputs.clone().unwrap_or_else(|| default.to_vec());
    // The gain on each kind of input, from a position to a voltage.
    let (inputs, gains, bias) = match spec.gain_kind {
        Gain::Fixed | Gain::Other => {
            return vec![term([a, 0.0, 0.0], [offset, spring, damper], spec.control)];
        }
        Gain::Affine => return vec![term([a, b, c], [offset, spring, damper], spec.control)],
        Gain::Orientation => {
            let count = 3 + usize::from(given(&[]).contains(&Input::Quaternion));
            return (0..count)
                .map(|_| term([0.0; 3], [offset, -a, damper], spec.control))
                .collect();
        }
        Gain::Pid => {
            let gains = [-spring, -damper, 1.0, 0.0];
            (given(&[Input::Position, Input::Speed]), gains, [offset, spring, damper])
        }
        Gain::DcMotor => {
            // torque = K (V − K v) / R. A controller cancels that back-EMF.
            let (inputs, [kp, _, kd, ..]) = (given(&[Input::Voltage]), spec.motor.controller);
            let is_controlled = inputs.iter().any(|&input| input != Input::Voltage);
            let bias = if is_controlled { [0.0, -kp, -kd] } else { [0.0, 0.0, -b * b / a] };
            (inputs, [kp, kd, 1.0, b / a], bias)
        }
    };
    let ranged = |range: [f64; 2]| Limit { limited: Some(range[0] < range[1]), range };
    let each = inputs.iter().enumerate().map(|(index, &input)| {
        let limit = match input {
            _ if spec.gain_kind == Gain::DcMotor => spec.control,
            Input::Speed => ranged(spec.speed_range),
            Input::Force => ranged(spec.feedforward_range),
            _ => spec.control,
        };
        let gain = gains.get(input as usize).copied().unwrap_or(0.0);
        term([gain, 0.0, 0.0], if index == 0 { bias } else { [0.0; 3] }, limit)
    });
    let passive = Term { is_control: false, ..term([0.0; 3], bias, Limit::default()) };
    each.chain(inputs.is_empty().then_some(passive)).collect()
}

fn drive(gain: [f64; 3], bias: [f64; 3]) -> Drive {
    match (gain, bias) {
        ([1.0, 0.0, 0.0], [0.0, 0.0, 0.0]) => Drive::Torque,
        ([kp, 0.0, 0.0], [0.0, spring, damper]) if kp > 0.0 && spring == -kp && damper <= 0.0 => {
            Drive::Servo { kp, kv: 0.0 - damper }
        }
        _ => Drive::Affine { gain, bias },
    }
}

/// A link and its degree of freedom, or a tendon.
type HostKey = (Option<usize>, usize);

/// How many actuators of the file there are, and the shared limit's place and range once it has one.
type Sharers = (usize, Option<(usize, [f64; 2])>);

/// The joints and tendons that limit the sum of their actuators' forces.
struct Limits {
    hosts: HashMap<HostKey, Sharers>,
}

impl Limits {
    fn new(stated: &[Stated<'_>]) -> Self {
        let mut hosts: HashMap<HostKey, Sharers> = HashMap::new();
        for (key, _) in stated.iter().filter_map(|one| Self::of(&one.target)) {
            hosts.entry(key).or_default().0 += 1;
        }
        Self { hosts }
    }

    /// The limit is on gear × force.
    fn of(target: &Target) -> Option<(HostKey, [f64; 2])> {
        Some(match target.host? {
            Host::Joint(place) => ((Some(place.link), place.dof), place.actuator_force?),
            Host::Tendon(place) => {
                ((None, place.index), times(place.actuator_force?, target.motor.gear))
            }
        })
    }
}

fn times(range: [f64; 2], factor: f64) -> [f64; 2] {
    let [a, b] = range.map(|end| end * factor);
    [a.min(b), a.max(b)]
}

fn add(
    Stated { element, spec, target, first }: &Stated<'_>,
    limits: &mut Limits,
    settings: &Settings,
    (body, controls): (&mut Body, &mut Vec<Control>),
) -> Result<()> {
    let (terms, gear) = (inputs(spec), target.motor.gear);
    let mut force_range = spec.force.resolve(*element, "forcerange", settings.autolimits)?;
    let mut share = |range| {
        body.shared_limits.push(range);
        body.shared_limits.len() - 1
    };
    let mut shared_limit = None;
    if let Some((key, range)) = Limits::of(target) {
        match limits.hosts.get_mut(&key) {
            Some((2.., place)) => {
                let &mut (index, first) = place.get_or_insert_with(|| (share(range), range));
                if first != range {
                    element.warn(
                        "a tendon's actuatorfrcrange is scaled by its first actuator's gear alone",
                    );
                }
                shared_limit = Some(index);
            }
            _ => {
                let [low, high] = times(range, 1.0 / gear);
                force_range =
                    Some(force_range.map_or([low, high], |own| own.map(|it| it.clamp(low, high))));
            }
        }
    }
    // The limit of an actuator with several inputs is on their sum.
    if terms.len() > 1 && spec.gain_kind != Gain::Orientation {
        match (force_range.take(), shared_limit) {
            (Some(range), None) => shared_limit = Some(share(times(range, gear))),
            (Some(_), Some(_)) => element
                .warn("an actuator with several inputs keeps only its joint's limit of force"),
            _ => {}
        }
    }
    for (index, Term { drive, limit, is_control }) in terms.iter().enumerate() {
        let control_range = limit.resolve(*element, "ctrlrange", settings.autolimits)?;
        let control_range = control_range.filter(|_| settings.flags.clamp_controls);
        let mut actuator = Actuator {
            drive: *drive,
            control_range,
            force_range,
            shared_limit,
            ..target.motor.clone()
        };
        if let Transmission::Orientation { input, inputs, .. } = &mut actuator.transmission {
            (*input, *inputs) = (index, terms.len());
        }
        if index > 0 && !actuator.name.is_empty() {
            actuator.name += &format!(" {}", index + 1);
        }
        body.actuators.push(actuator);
        let range = if *is_control { limit.stated() } else { Some([0.0; 2]) };
        controls.push(Control { number: first + index, range });
    }
    Ok(())
}
