//! MuJoCo's soft constraints, and how two surfaces combine into the law of their contact.
//!
//! A constraint that is out by r, and moving at v, is drawn to the acceleration −b v − k d r. It
//! gets the share d of the way there from what it would do if left alone.

/// MJCF's `solref` and `solimp`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Softness {
    /// A time constant and a damping ratio; or if they are negative, −stiffness and −damping.
    pub reference: [f64; 2],
    /// d at r = 0, d beyond a width, that width, and the midpoint and power of the curve between.
    pub impedance: [f64; 5],
}

impl Default for Softness {
    fn default() -> Self {
        Self { reference: [0.02, 1.0], impedance: [0.9, 0.95, 0.001, 0.5, 2.0] }
    }
}

impl Softness {
    /// About as stiff as Sphyl's own contacts and stops.
    pub const STIFF: Self =
        Self { reference: [0.005, 1.0], impedance: [0.99, 0.999, 0.001, 0.5, 2.0] };

    /// The impedance, within the bounds that MuJoCo puts on it.
    pub(crate) fn bounded_impedance(&self) -> [f64; 5] {
        let [near, far, width, midpoint, power] = self.impedance;
        let [near, far, midpoint] = [near, far, midpoint].map(|it| it.clamp(1e-4, 0.9999));
        [near, far, width.max(0.0), midpoint, power.max(1.0)]
    }

    /// k and b. A time constant under two steps would be unstable, and is raised to that.
    pub(crate) fn stiffness_and_damping(&self, step: f64) -> (f64, f64) {
        let far = self.bounded_impedance()[1];
        match self.reference {
            [time, ratio] if time > 0.0 && ratio > 0.0 => {
                let time = far * time.max(2.0 * step);
                (1.0 / (time * time * ratio * ratio), 2.0 / time)
            }
            [stiffness, damping] if stiffness <= 0.0 && damping <= 0.0 => {
                (-stiffness / (far * far), -damping / far)
            }
            _ => Self { reference: Self::default().reference, ..*self }.stiffness_and_damping(step),
        }
    }
}

/// What a solid or the ground brings to a contact, beside its friction. The fields are MJCF's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    /// The surface with the higher one decides alone.
    pub priority: i32,
    /// `condim`. With 1, there is no friction.
    pub dimensions: u8,
    /// How it yields in a compliant world.
    pub softness: Softness,
    /// `solmix`: its weight in the mean of two softnesses.
    pub mix: f64,
    /// In a compliant world, how far off it starts to push.
    pub margin: f64,
    /// How much further off adhesion reaches.
    pub gap: f64,
}

impl Default for Surface {
    fn default() -> Self {
        let softness = Softness::default();
        Self { priority: 0, dimensions: 3, softness, mix: 1.0, margin: 0.0, gap: 0.0 }
    }
}

/// The law of one contact. The fields are those of [`Surface`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "they are documented there")]
pub struct ContactLaw {
    pub friction: f64,
    pub dimensions: u8,
    pub softness: Softness,
    pub margin: f64,
    pub gap: f64,
}

impl ContactLaw {
    /// Between two surfaces with these coefficients of friction, by MuJoCo's rules.
    pub fn between((a, a_friction): (&Surface, f64), (b, b_friction): (&Surface, f64)) -> Self {
        let (margin, gap) = (a.margin + b.margin, a.gap + b.gap);
        if a.priority != b.priority {
            let (&Surface { dimensions, softness, .. }, friction) =
                if a.priority > b.priority { (a, a_friction) } else { (b, b_friction) };
            return Self { friction, dimensions, softness, margin, gap };
        }
        let share = if a.mix + b.mix > 0.0 { a.mix / (a.mix + b.mix) } else { 0.5 };
        let mean = |a: f64, b: f64| b + share * (a - b);
        let ([p, q], [one, other]) =
            ([a, b].map(|it| it.softness.reference), [a, b].map(|it| it.softness.impedance));
        let is_direct = p[0] <= 0.0 || q[0] <= 0.0;
        let softness = Softness {
            reference: [0, 1].map(|i| if is_direct { p[i].min(q[i]) } else { mean(p[i], q[i]) }),
            impedance: std::array::from_fn(|i| mean(one[i], other[i])),
        };
        let (friction, dimensions) = (a_friction.max(b_friction), a.dimensions.max(b.dimensions));
        Self { friction, dimensions, softness, margin, gap }
    }

    /// Coulomb's coefficient, or 0 if the contact has only its normal.
    pub fn sliding_friction(&self) -> f64 {
        if self.dimensions > 1 { self.friction } else { 0.0 }
    }
}

/// The friction cone of a compliant contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Round, or else MuJoCo's default, a four-sided pyramid.
    pub is_elliptic: bool,
    /// `impratio`: how much harder friction is than the normal force.
    pub impedance_ratio: f64,
}

impl Default for Cone {
    fn default() -> Self {
        Self { is_elliptic: false, impedance_ratio: 1.0 }
    }
}
