//! The step, written once for every kind of number.
//!
//! A step is a leapfrog: a position update to the middle of the step, then one velocity update.
//! That is solved by the articulated-body algorithm, with every stiff force (contacts, joint
//! limits, servos, drag) implicit in the new velocities. Each such force is linear within a mode
//! (touching or not, sticking or sliding, saturated or not), so the solve is repeated until the
//! modes agree with the answer. docs/physics.md has the whole method.
//!
//! Forces are kept as impulses, and dampings times the step, as masses.

mod any;
mod articulated;
mod back_emf;
mod conservation;
mod contact;
mod coordinates;
mod drag;
mod gimbal;
mod joints;
mod kinematics;
mod load;
mod modes;
mod readout;
mod robot;
mod slot;
mod step;
mod topology;

pub(crate) use self::any::AnyKernel;
use self::contact::{ContactSolver, PartContact, SweptBounds, TerrainLanes};
use self::robot::{External, RobotLanes, RowSolver};
use self::slot::{Slot, TreeLanes};
use crate::collide::Manifold;
use crate::math::{Real, Vec3, lanes_of, vectorized};
use crate::model::{ControlMap, Model};
use crate::pose::Pose;
use crate::state::FrictionAnchor;
use crate::usage::LaneUsage;

/// The numbers that belong to a lane as a whole.
#[derive(Clone, Copy, Default)]
struct Shared<R: Real> {
    /// Loaded, and not diverged.
    running: R::Mask,
    motors_on: R::Mask,
    friction_on: R::Mask,
    explicit: R::Mask,
    any_explicit: bool,
    step: R,
    inverse_step: R,
    /// How long ago the last velocity update was.
    lag: R,
    gravity: Vec3<R>,
    /// The ground's stiffness over its damping.
    recovery_rate: R,
    /// A point that was left out of a pass may not end it with a lower w than this.
    missed_speed: R,
    /// Between parts: the damping times the step, and the stiffness over the damping.
    part_damping: R,
    part_recovery_rate: R,
    /// A factor on the speed at which their solve has converged.
    tolerance_scale: R,

    max_speed_squared: R,
    max_penetration: R,
    max_self_penetration: R,
    max_effort: R,
    motor_work: R,
    motor_effort: R,
}

/// What one lane holds that is not a number in a vector.
struct LaneBody {
    model: Model,
    /// The slot of each of the model's segments.
    slots: Vec<usize>,
    /// Each slot's segment in this lane.
    segments: Vec<usize>,
    /// One for each motor, close together for the cache's sake.
    inputs: Vec<Input>,
    /// Whether it has taken a step since it was loaded.
    has_stepped: bool,
    step: f64,
    steps: u64,
    dropped_contacts: u64,
    friction_anchors: Vec<FrictionAnchor>,
    /// Until the first step has placed the segments, their frames come from here.
    first_poses: std::cell::OnceCell<Vec<(Pose, (glam::DVec3, glam::DVec3))>>,
}

/// Where an actuator's control goes.
#[derive(Clone, Copy)]
struct Input {
    actuator: usize,
    /// Three times the slot, plus the degree of freedom.
    command: usize,
    map: ControlMap,
}

impl LaneBody {
    fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            slots: Vec::new(),
            segments: Vec::new(),
            inputs: Vec::new(),
            has_stepped: false,
            step: 0.0,
            steps: 0,
            dropped_contacts: 0,
            friction_anchors: Vec::new(),
            first_poses: std::cell::OnceCell::new(),
        }
    }
}

/// Two slots that collide, and in which lanes.
#[derive(Clone, Copy)]
struct Pair {
    earlier: usize,
    later: usize,
    lanes: u32,
}

/// As many bodies as `R` has lanes. A slot holds one segment of each; a body with fewer segments
/// than its neighbours is padded with massless ones, which add exact zeros.
pub(crate) struct Kernel<R: Real> {
    bodies: Vec<Option<LaneBody>>,
    shared: Shared<R>,
    trees: Vec<TreeLanes<R>>,
    slots: Vec<Slot<R>>,
    /// The torque that each slot's controls ask for at the rest pose.
    commands: Vec<[R; 3]>,
    pairs: Vec<Pair>,
    /// For each slot.
    bounds: Vec<SweptBounds<R>>,
    manifold: Manifold<R>,
    /// In the order of `pairs`, and then the springs.
    contacts: Vec<PartContact<R>>,
    solver: ContactSolver<R>,
    robots: Vec<RobotLanes<R>>,
    /// For each slot, while there is a robot.
    externals: Vec<External<R>>,
    row_solver: RowSolver<R>,
    usage: LaneUsage,
    any_water: bool,
    any_spring: bool,
    any_rough: bool,
    any_back_emf: bool,
    terrain: TerrainLanes<R>,
    /// Scratch space for reading coordinates.
    synchronized: Option<Box<Self>>,
}

impl<R: Real> Kernel<R> {
    pub(crate) fn new() -> Self {
        Self {
            bodies: (0..R::LANES).map(|_| None).collect(),
            shared: Shared::default(),
            trees: Vec::new(),
            slots: Vec::new(),
            commands: Vec::new(),
            pairs: Vec::new(),
            bounds: Vec::new(),
            manifold: Manifold::default(),
            contacts: Vec::new(),
            solver: ContactSolver::default(),
            robots: Vec::new(),
            externals: Vec::new(),
            row_solver: RowSolver::default(),
            usage: LaneUsage::default(),
            any_water: false,
            any_spring: false,
            any_rough: false,
            any_back_emf: false,
            terrain: TerrainLanes::default(),
            synchronized: None,
        }
    }
}
