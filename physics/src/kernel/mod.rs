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
mod load;
mod parts;
mod readout;
mod slot;
mod water;

use self::coupling::Coupling;
use self::parts::PartContact;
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
    /// Guess from the last step.
    Guess,
    /// Newton's method: exact once the modes are right, but it can cycle.
    Newton,
    /// Secants, which only ever resist, so that any pass is a safe one to stop at.
    Secant,
    /// Only weaken a motor that is over its limit, or release a contact that pulls.
    Weaken,
    /// Switch such a motor off for this step, so that the search must end.
    Release,
}

impl Stage {
    fn after(passes: u32) -> Self {
        let t = tuning();
        match passes {
            0 => Self::Guess,
            p if p < t.newton => Self::Newton,
            p if p < t.secant => Self::Secant,
            p if p < t.secant + 6 => Self::Weaken,
            _ => Self::Release,
        }
    }
}

pub(crate) struct Tuning {
    pub newton: u32,
    pub secant: u32,
    pub k: [f64; 10],
}
pub(crate) fn tuning() -> &'static Tuning {
    static T: std::sync::OnceLock<Tuning> = std::sync::OnceLock::new();
    T.get_or_init(|| {
        let get = |n: &str, d: f64| std::env::var(n).ok().and_then(|v| v.parse().ok()).unwrap_or(d);
        let d = [0.1, 0.15, 0.2, 1.0, 10.0, 1.0, 0.0, 0.0, 0.0, 0.0];
        Tuning {
            newton: get("NEWTON", 4.0) as u32,
            secant: get("SECANT", 5.0) as u32,
            k: std::array::from_fn(|i| get(&format!("K{i}"), d[i])),
        }
    })
}
#[doc(hidden)]
pub static STATS: [std::sync::atomic::AtomicU64; 24] =
    [const { std::sync::atomic::AtomicU64::new(0) }; 24];
#[inline(always)]
pub(crate) fn stat(i: usize, n: u32) {
    if cfg!(feature = "stats") {
        STATS[i].fetch_add(n.into(), std::sync::atomic::Ordering::Relaxed);
    }
}

/// The lanes whose last pass is not good enough.
#[derive(Clone, Copy)]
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
    step: R,
    /// How long ago the last kick was.
    lag: R,
    gravity: Vec3<R>,
    /// The ground's stiffness over its damping.
    recovery_rate: R,
    /// The impulse by which a contact may differ from its law.
    tolerance: R,
    /// Stands for the mass at a contact whose impulse has not been solved yet.
    guessed_mass: R,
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
    /// For each slot, its parent in this lane and how many degrees of freedom it has.
    parents: Vec<(Option<usize>, usize)>,
    steps: u64,
    max_self_penetration: f64,
    /// At most `most_contacts`, so that a step never allocates.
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
    coupling: Coupling,
    any_water: bool,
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
        }
    }

    /// Advances every running lane by its own step.
    pub(crate) fn step(&mut self) {
        vectorized!({
            let interval = self.shared.lag + self.shared.step.times(0.5);
            self.drift(interval);
            self.place();
            self.balance(self.shared.lag / interval.nonzero(), true);
        });
        self.find_bias(false);
        self.find_drag(false);
        vectorized!({
            self.find_drift_velocities();
            self.prepare_joints();
            self.prepare_ground();
        });
        vectorized!(self.find_part_contacts());

        let mut unsettled = self.shared.running;
        let mut passes = 0;
        stat(0, 1);
        stat(2, unsettled.bits().count_ones());
        loop {
            stat(1, 1);
            stat(3, unsettled.bits().count_ones());
            self.eliminate();
            vectorized!(self.couple(unsettled));
            self.substitute(unsettled);
            passes += 1;
            let stage = Stage::after(passes);
            let go_on = vectorized!({
                let faults = self.review(stage, unsettled);
                // The second pass is never skipped: it has the mid-step Coriolis forces and drag.
                if stage >= Stage::Weaken {
                    stat(4, (unsettled & faults.inexact).bits().count_ones());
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
            }
        }
        vectorized!(self.commit());
    }

    /// Records what each force gave in the last pass, and picks its mode for the next.
    #[inline(always)]
    fn review(&mut self, stage: Stage, lanes: R::Mask) -> Faults<R> {
        let mut faults = Faults::<R> { inexact: R::Mask::default(), forbidden: R::Mask::default() };
        self.review_joints(stage, lanes, &mut faults);
        self.review_ground(stage, lanes, &mut faults);
        self.review_part_contacts(lanes, &mut faults);
        faults
    }

    /// Brings the positions up to the present, with speeds that have exactly the stored momentum.
    pub(crate) fn synchronize(&mut self) {
        vectorized!({
            self.drift(self.shared.lag);
            self.place();
            self.balance(R::one(), false);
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
