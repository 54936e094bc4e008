//! Actuators: how a control becomes force, and where that force acts.

use glam::DVec3;

use crate::pose::Pose;

/// How an actuator turns its control into force.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drive {
    /// force = control, as Sims' effectors.
    Torque,
    /// force = kp (control − gear × position) − kv × gear × speed, as Taylor & Massey's servos.
    /// A ball joint's position is its rotation vector.
    Servo {
        /// The proportional gain.
        kp: f64,
        /// The derivative gain.
        kv: f64,
    },
    /// force = gain · (1, l, v) × control + bias · (1, l, v), where l is gear × position and v is
    /// gear × speed: MuJoCo's general actuator.
    Affine {
        /// What the control is multiplied by.
        gain: [f64; 3],
        /// The force with no control.
        bias: [f64; 3],
    },
}

impl Drive {
    /// Its gain and bias as those of [`Drive::Affine`].
    #[doc(hidden)]
    pub fn affine(self) -> [[f64; 3]; 2] {
        match self {
            Self::Torque => [[1.0, 0.0, 0.0], [0.0; 3]],
            Self::Servo { kp, kv } => [[kp, 0.0, 0.0], [0.0, -kp, -kv]],
            Self::Affine { gain, bias } => [gain, bias],
        }
    }
}

/// A motor on one degree of freedom. The joint feels gear × force.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actuator {
    /// For messages and exported files; may be empty.
    pub name: String,
    /// The link that it moves.
    pub link: usize,
    /// Which of that link's degrees of freedom, counted from 0 through its joints in order.
    pub dof: usize,
    /// How its control becomes force.
    pub drive: Drive,
    /// Joint torque per unit of force; not zero.
    pub gear: f64,
    /// The control is clamped to this range.
    pub control_range: Option<[f64; 2]>,
    /// The force is clamped to this range.
    pub force_range: Option<[f64; 2]>,
    /// The joint's speed, in rad/s or m/s, at which the motor has no torque left. As in a DC motor,
    /// the joint feels gear × force − [stall torque](Self::stall_torque) × its speed / this.
    pub no_load_speed: Option<f64>,
    /// What it moves, if that is not its degree of freedom.
    #[doc(hidden)]
    pub transmission: Transmission,
    /// Which of the body's `shared_limits` it is under.
    #[doc(hidden)]
    pub shared_limit: Option<usize>,
}

impl Actuator {
    /// An unnamed, ungeared actuator with no limits.
    pub fn new(link: usize, dof: usize, drive: Drive) -> Self {
        Self {
            name: String::new(),
            link,
            dof,
            drive,
            gear: 1.0,
            control_range: None,
            force_range: None,
            no_load_speed: None,
            transmission: Transmission::Joint,
            shared_limit: None,
        }
    }

    /// The most torque that it can give a joint at rest, if that is limited.
    pub fn stall_torque(&self) -> Option<f64> {
        let controls = self.control_range.filter(|_| self.drive == Drive::Torque);
        let limits = [self.force_range, controls].into_iter().flatten();
        let force = limits.map(|[low, high]| high.max(-low)).fold(f64::INFINITY, f64::min);
        force.is_finite().then(|| force * self.gear.abs())
    }

    /// The torque that it loses for each unit of its joint's speed.
    #[doc(hidden)]
    pub fn back_emf(&self) -> f64 {
        self.no_load_speed.and_then(|speed| Some(self.stall_torque()? / speed)).unwrap_or(0.0)
    }
}

/// A frame fixed to a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The link.
    pub link: usize,
    /// In the link's frame.
    pub pose: Pose,
}

/// What an actuator moves, and so its length and speed before the gear. Each is MuJoCo's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Transmission {
    /// The degree of freedom that the actuator names.
    #[default]
    Joint,
    /// One of the body's tendons.
    Tendon(usize),
    /// The ball joint that starts at the actuator's degree of freedom, about an axis.
    Ball {
        /// Its length is a further gear.
        axis: DVec3,
        /// Whether the axis stays with the parent, and does not turn with the link.
        in_parent: bool,
    },
    /// A force in the world's axes and a torque, on the origin of the actuator's free link.
    Free {
        /// The force, then the torque.
        wrench: [DVec3; 2],
        /// Whether the torque is in the world's axes too, and not the link's.
        in_parent: bool,
    },
    /// A force and a torque on a site of the actuator's link, as of a propeller.
    Site {
        /// In the link's frame.
        pose: Pose,
        /// The force, then the torque, in the axes of the reference, or else of the site.
        wrench: [DVec3; 2],
        /// What its length is measured from, and what it pushes against.
        reference: Option<Site>,
    },
    /// A rod from a point of the actuator's link to a slider on the z axis of a site.
    SliderCrank {
        /// In the link's frame.
        crank: DVec3,
        /// The slider's origin and axis.
        slider: Site,
        /// In metres.
        rod: f64,
    },
    /// One input of a servo that turns a site of the actuator's link to a given orientation. Its
    /// actuators stand in a row, and the limit of force is on the size of their torque.
    Orientation {
        /// In the link's frame.
        pose: Pose,
        /// What the orientation is measured from.
        reference: Site,
        /// Which input it is, from 0.
        input: usize,
        /// Three for a rotation vector, or four for a quaternion.
        inputs: usize,
    },
    /// A pull along the normals of the link's contacts, shared equally among them.
    Adhesion,
}
