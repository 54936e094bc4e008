//! What a trial leaves behind.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::Kind;

/// Whether a creature could be scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It was.
    Ok,
    /// Its simulation blew up.
    Unstable,
    /// It has no body, or no way to move one.
    Inviable,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The outcome of one trial.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// Unless it is `Ok`, the measures of motion are 0.
    pub status: Status,
    /// Whether an early stop ended it.
    pub stopped_early: bool,
    /// Physics steps taken, settling included.
    pub steps: u64,
    /// What was measured.
    pub measures: Measures,
    /// Its body plan and gait, if it is a jointed body that held and those were measured.
    pub kind: Option<Kind>,
}

impl Record {
    /// The record of a creature that could not be tried.
    pub fn inviable() -> Self {
        let measures = Measures::default();
        Self { status: Status::Inviable, stopped_early: false, steps: 0, measures, kind: None }
    }
}

/// A measure that is marked `: total` grows in proportion to the time of a steady gait.
macro_rules! measures {
    ($($(#[$doc:meta])* $name:ident $(: $total:ident)?,)*) => {
        const COUNT: usize = [$(stringify!($name)),*].len();

        /// A trial's named measures, in SI units. Travel is that of the centre of mass while
        /// scored, and along the ground if there is one.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct Measures {
            $($(#[$doc])* pub $name: f64,)*
            /// What a caller's own fitness function made of the trial.
            pub(crate) function: Option<f64>,
        }

        impl Measures {
            /// Every measure's name.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Every measure, in the order of the names.
            pub(crate) fn values(&self) -> [f64; COUNT] {
                [$(self.$name),*]
            }

            /// The inverse of `values`. `None` if there are too few.
            pub(crate) fn from_values(values: &[f64], function: Option<f64>) -> Option<Self> {
                let mut values = values.iter();
                Some(Self { $($name: *values.next()?,)* function })
            }

            /// Makes these the measures of one of `times` equal stretches of the trial.
            pub(super) fn divide_totals(&mut self, times: f64) {
                $($(
                    let $total = &mut self.$name;
                    *$total /= times;
                )?)*
            }
        }
    };
}

measures! {
    /// From start to end, in a straight line.
    distance: total,
    /// The time that was scored.
    duration: total,
    /// `distance` over the planned duration.
    speed,
    /// The straight-line speed that it can be trusted to keep up until the horizon.
    sustained_speed,
    /// The share of a walker's or follower's score that is lost to a flight too long for a gait.
    leap_penalty,
    /// How fast its course turns, in rad/s.
    turn_rate,
    /// The farthest that it ever was from its start.
    max_distance: total,
    /// The `distance` of the part that ended nearest to where it began.
    least_part_distance: total,
    /// The part of its travel that is along the heading. It may be negative.
    heading_distance: total,
    /// The distance covered in the first fifth of the planned time.
    slice_1: total,
    /// The distance covered in the second fifth of the planned time.
    slice_2: total,
    /// The distance covered in the third fifth of the planned time.
    slice_3: total,
    /// The distance covered in the fourth fifth of the planned time.
    slice_4: total,
    /// The distance covered in the last fifth of the planned time.
    slice_5: total,
    /// The part of `slice_1` that is along the heading.
    heading_slice_1: total,
    /// The part of `slice_2` that is along the heading.
    heading_slice_2: total,
    /// The part of `slice_3` that is along the heading.
    heading_slice_3: total,
    /// The part of `slice_4` that is along the heading.
    heading_slice_4: total,
    /// The part of `slice_5` that is along the heading.
    heading_slice_5: total,
    /// The length of its path.
    path_length: total,
    /// `distance` over `path_length`.
    path_efficiency,
    /// Weight × `distance` over `motor_effort`: the inverse of the cost of transport.
    energy_efficiency,
    /// The mean height of the centre of mass over the ground, or with none, over its start.
    height,
    /// The greatest such height.
    max_height,
    /// The greatest height of the body's lowest point.
    max_clearance,
    /// The mean of that point's height over the planned time.
    mean_clearance,
    /// The greatest clearance, counted only as far as the centre of mass has risen.
    jump_height,
    /// The mean of the same over the planned time.
    mean_jump_height,
    /// The longest time off the ground.
    air_time,
    /// The share of the time in which it touched the ground.
    ground_contact,
    /// The mean number of parts on the ground.
    parts_on_ground,
    /// How many parts the body has.
    parts,
    /// The share of the rest pose that its image in the best upright mirror covers.
    symmetry,
    /// The diagonal of the box around the rest pose.
    body_length,
    /// The whole body's.
    mass,
    /// Work done by the motors, less the work that they absorbed.
    motor_work: total,
    /// The sum of |torque × turn| over the motors.
    motor_effort: total,
    /// The greatest speed of any part.
    max_speed,
    /// The deepest that any part was in the ground.
    max_penetration,
    /// The deepest that two parts were in each other.
    max_self_penetration,
    /// How much nearer it came to each light while that shone, added up.
    light_approach: total,
    /// `light_approach` over the planned duration.
    light_speed,
    /// How many lights it reached.
    lights_reached: total,
    /// In a bout, from the nearest point of its surface to the cube's centre, at the end.
    cube_distance,
    /// The same for its rival.
    rival_distance,
    /// How nearly a swarm circles its centre, one way, in the trial's second half: from 0 to 1.
    rotation,
    /// How nearly a swarm's agents head the same way then: from 0 to 1.
    polarization,
    /// The sum of a Gymnasium task's rewards.
    reward: total,
    /// The part of that which is for staying healthy.
    healthy_reward: total,
    // The rest are of anatomy and gait, and are taken together.
    /// How many tips it has: parts, other than the root, with no child.
    limbs,
    /// How many of those are paired: they, or parts that they grow from, have a like sibling.
    paired_limbs,
    /// The mean number of parts from a tip to the nearest fork, or to the root.
    limb_length,
    /// How many joints lie within paired limbs.
    knees,
    /// How many parts are flat boxes.
    fins,
    /// The share of its parts that have several children.
    branching,
    /// The share of the box around the rest pose that it fills.
    coverage,
    /// The lesser of that box's length and width, over the greater.
    proportion,
    /// How many motors it has.
    motors,
    /// How many of those have a command that sweeps a tenth of its range or more.
    active_motors,
    /// How many tips came down on the ground again and again.
    feet,
    /// How many of those are paired.
    paired_feet,
    /// The mean share of the time for which a foot is on the ground.
    duty_factor,
    /// How many times a second a foot comes down.
    step_rate,
    /// The share of the time in which a part that is no tip is on the ground.
    belly_contact,
    /// The mean gap under the lowest such part.
    belly_clearance,
    /// The share of the time in which no part is on the ground, if there is ground.
    airborne,
    /// The mean cosine of the root's tilt: 1 upright, and −1 on its back.
    uprightness,
    /// How fast the root turns one way, in rad/s.
    spin_rate,
    /// The paired limbs' share of Σ area × speed², with speeds about the centre of mass.
    limb_stroke,
}

impl Measures {
    /// Each measure with its name.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
        Self::NAMES.iter().copied().zip(self.values())
    }

    /// The measure of that name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.named().find(|measure| measure.0 == name).map(|measure| measure.1)
    }
}

impl Serialize for Measures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Measures", COUNT)?;
        for (name, value) in self.named() {
            match name {
                "parts" | "limbs" | "paired_limbs" | "knees" | "fins" | "motors"
                | "active_motors" | "feet" | "paired_feet" => {
                    fields.serialize_field(name, &(value as u64))?
                }
                _ => fields.serialize_field(name, &value)?,
            }
        }
        fields.end()
    }
}
