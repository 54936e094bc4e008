//! The step, written once for every kind of number.
//!
//! A step is a leapfrog: drift to the middle of the step, then one kick that changes the speeds.
//! The kick is solved by the articulated-body algorithm with every stiff force (contacts, stops,
//! servos, drag) taken from the speeds that it produces. Each such force is linear within a mode
//! (touching or not, stuck or sliding, saturated or not), so the solve is repeated until the modes
//! agree with the answer. docs/physics.md has the whole method.
//!
//! Forces are kept as impulses, and dampings times the step, as masses.

mod articulated;
mod balance;
mod coupling;
mod ground;
mod joints;
mod kinematics;
mod level;
mod load;
mod parts;
mod readout;
mod rough;
mod slot;
mod springs;
mod water;

use self::coupling::Coupling;
use self::parts::PartContact;
use self::rough::Relief;
use self::slot::{Slot, TreeLanes};
use crate::math::{Mask, Real, Vec3};
use crate::state::Grip;
use crate::{Model, Pose};

/// The ground's stiffness per kilogram of the whole body, in 1/s²: any body sinks about 1 mm.
pub(crate) const GROUND_STIFFNESS: f64 = 1e4;
/// A contact's damping over its stiffness, in seconds.
const CONTACT_TIME: f64 = 0.01;

/// How far the search for the modes of one kick has come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    /// Newton's method: exact once the modes are right, but it can cycle.
    Newton,
    /// Secants, which only ever resist, so that any pass is a safe one to stop at.
    Secant,
    /// More secants, but a motor is only ever weakened.
    Refine,
    /// Only weaken a motor that is over its limit, or release a contact that pulls.
    Weaken,
    /// Switch such a motor off for this step, so that the search must end.
    Release,
}

impl Stage {
    fn after(passes: u32) -> Self {
        match passes {
            ..6 => Self::Newton,
            6 => Self::Secant,
            7..10 => Self::Refine,
            10..16 => Self::Weaken,
            _ => Self::Release,
        }
    }
}

/// What the forces do after a pass, besides recording what they gave and finding fault with it.
#[derive(Clone, Copy)]
struct Review {
    stage: Stage,
    /// Whether they also pick their modes for another pass.
    choose: bool,
}

/// The lanes whose last pass is not good enough.
#[derive(Clone, Copy, Default)]
struct Faults<R: Real> {
    /// A force differs from its law by more than the tolerance.
    inexact: R::Mask,
    /// A motor is over its limit, or the ground pulls. No step ends so.
    forbidden: R::Mask,
}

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
    /// How long ago the last kick was.
    lag: R,
    gravity: Vec3<R>,
    /// The ground's stiffness over its damping.
    recovery_rate: R,
    /// A point that was left out of a pass may not end it with a lower w than this.
    missed_speed: R,

    max_speed_squared: R,
    max_penetration: R,
    max_effort: R,
    motor_work: R,
    motor_effort: R,
}

/// What one lane holds that is not a number in a vector.
struct Occupant {
    model: Model,
    /// The slot of each of the model's segments.
    slots: Vec<usize>,
    /// Each slot's parent in this lane.
    parents: Vec<Option<usize>>,
    steps: u64,
    max_self_penetration: f64,
    dropped_contacts: u64,
    /// At most `most_contacts`, and the springs, so that a step never allocates.
    contacts: Vec<PartContact>,
    most_contacts: usize,
    grips: Vec<Grip>,
    /// Until the first step has placed the segments, their frames come from here.
    first_poses: std::cell::OnceCell<Vec<Pose>>,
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
    occupants: Vec<Option<Occupant>>,
    shared: Shared<R>,
    trees: Vec<TreeLanes<R>>,
    slots: Vec<Slot<R>>,
    pairs: Vec<Pair>,
    coupling: Coupling<R>,
    any_water: bool,
    any_spring: bool,
    any_rough: bool,
    relief: Relief<R>,
}

/// Compiles a stage as a function of its own, with the lanes' instruction set.
macro_rules! vectorized {
    ($work:expr) => {
        R::vectorize(
            #[inline(always)]
            || $work,
        )
    };
}
use vectorized;

impl<R: Real> Kernel<R> {
    pub(crate) fn new() -> Self {
        Self {
            occupants: (0..R::LANES).map(|_| None).collect(),
            shared: Shared::default(),
            trees: Vec::new(),
            slots: Vec::new(),
            pairs: Vec::new(),
            coupling: Coupling::default(),
            any_water: false,
            any_spring: false,
            any_rough: false,
            relief: Relief::default(),
        }
    }

    /// Advances every lane by its own step.
    pub(crate) fn step(&mut self) {
        vectorized!({
            let interval = self.shared.lag + self.shared.step.times(0.5);
            self.drift(interval);
            self.place();
            self.balance(self.shared.lag / interval.nonzero());
        });
        self.find_bias(false);
        self.find_drag(false);
        vectorized!(self.prepare());
        if self.any_rough {
            self.prepare_treads();
        }
        vectorized!(self.find_part_contacts());
        if self.any_spring {
            self.add_springs();
        }

        let mut unsettled = self.shared.running;
        let mut passes = 0;
        loop {
            if self.any_rough {
                self.assemble_treads();
            }
            self.eliminate();
            vectorized!(self.couple(unsettled));
            passes += 1;
            let stage = Stage::after(passes);
            // Each arm compiles to only the work that it needs. The second pass is mostly the last.
            let newton = |choose| Some(Review { stage: Stage::Newton, choose });
            let mut faults = match passes {
                1 => vectorized!({
                    self.substitute(unsettled, newton(true));
                    Faults::default()
                }),
                2 => vectorized!(self.substitute(unsettled, newton(false))),
                _ => self.substitute_and_choose(unsettled, stage),
            };
            let go_on = vectorized!({
                self.review_part_contacts(unsettled, &mut faults);
                // The second pass is never skipped: it has the mid-step Coriolis forces and drag.
                if stage >= Stage::Weaken {
                    unsettled = unsettled & faults.forbidden;
                } else if passes > 1 {
                    unsettled = unsettled & (faults.forbidden | faults.inexact);
                }
                unsettled.any()
            });
            if !go_on {
                break;
            }
            if passes == 1 {
                self.find_bias(true);
                self.find_drag(true);
            } else if passes == 2 {
                self.substitute_and_choose(unsettled, stage);
            }
        }
        if self.any_rough {
            self.commit_treads();
        }
        vectorized!(self.commit());
    }

    fn substitute_and_choose(&mut self, lanes: R::Mask, stage: Stage) -> Faults<R> {
        vectorized!(self.substitute(lanes, Some(Review { stage, choose: true })))
    }

    /// Sets up each force's law for this kick, and guesses its mode.
    #[inline(always)]
    fn prepare(&mut self) {
        for tree in &self.trees {
            for slot in &mut self.slots[tree.slots.clone()] {
                slot.find_drift(tree, self.shared.step);
                slot.prepare_joint(&self.shared);
                slot.prepare_footings(&mut self.shared, tree.position.z);
            }
        }
    }

    /// Brings the positions up to the present, with speeds that have exactly the stored momentum.
    pub(crate) fn synchronize(&mut self) {
        vectorized!({
            self.drift(self.shared.lag);
            self.place();
            self.balance(R::one());
            self.shared.lag = R::zero();
        });
    }
}

/// The lanes of a mask, in order.
#[inline(always)]
fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
