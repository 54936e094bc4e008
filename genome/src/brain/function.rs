//! What a neuron computes.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::BRAIN_RATE;

/// No neuron's output is larger than this.
pub const SIGNAL_LIMIT: f32 = 10.0;

pub(super) const TICK: f32 = (1.0 / BRAIN_RATE) as f32;

/// Sims' 23 neuron functions. He names them without formulas, so these are ours.
///
/// `a`, `b` and `c` are the weighted inputs, `s` is the neuron's state, and `h` is one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Function {
    /// a + b + c
    Sum,
    /// a b c
    Product,
    /// a / b, or 0 if |b| < 0.001
    Divide,
    /// +1 if a + b > c, else −1
    SumThreshold,
    /// +1 if a > b, else −1
    GreaterThan,
    /// +1, 0 or −1, as a is
    SignOf,
    /// The least of a, b and c
    Min,
    /// The greatest of a, b and c
    Max,
    /// |a|
    Abs,
    /// b if a > 0, else c
    If,
    /// a + (b − a) c, with c clamped from 0 to 1
    Interpolate,
    /// sin a
    Sin,
    /// cos a
    Cos,
    /// atan a
    Atan,
    /// ln(|a| + 0.001)
    Log,
    /// eᵃ
    Expt,
    /// tanh a
    Sigmoid,
    /// s ← s + a h
    Integrate,
    /// (a − the last a) / h
    Differentiate,
    /// s ← s + (a − s) min(|b|, 1) / 4
    Smooth,
    /// s ← a while b > 0, and held otherwise
    Memory,
    /// s ← s + a h, with a in hertz; b sin(2π s + c)
    OscillateWave,
    /// As the wave, with a sawtooth that rises through 0 where the sine does
    OscillateSaw,
}

impl Function {
    /// All 23, with the two oscillators last.
    #[doc(hidden)]
    pub const ALL: [Self; 23] = [
        Self::Sum,
        Self::Product,
        Self::Divide,
        Self::SumThreshold,
        Self::GreaterThan,
        Self::SignOf,
        Self::Min,
        Self::Max,
        Self::Abs,
        Self::If,
        Self::Interpolate,
        Self::Sin,
        Self::Cos,
        Self::Atan,
        Self::Log,
        Self::Expt,
        Self::Sigmoid,
        Self::Integrate,
        Self::Differentiate,
        Self::Smooth,
        Self::Memory,
        Self::OscillateWave,
        Self::OscillateSaw,
    ];

    /// How many of its three inputs it reads.
    pub fn arity(self) -> usize {
        use Function::*;
        match self {
            SignOf | Abs | Sin | Cos | Atan | Log | Expt | Sigmoid | Integrate | Differentiate => 1,
            Divide | GreaterThan | Smooth | Memory => 2,
            Sum | Product | SumThreshold | Min | Max | If | Interpolate => 3,
            OscillateWave | OscillateSaw => 3,
        }
    }

    /// Whether its output varies even when its inputs do not.
    pub fn is_oscillator(self) -> bool {
        matches!(self, Self::OscillateWave | Self::OscillateSaw)
    }

    /// Its name, as in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Product => "product",
            Self::Divide => "divide",
            Self::SumThreshold => "sum-threshold",
            Self::GreaterThan => "greater-than",
            Self::SignOf => "sign-of",
            Self::Min => "min",
            Self::Max => "max",
            Self::Abs => "abs",
            Self::If => "if",
            Self::Interpolate => "interpolate",
            Self::Sin => "sin",
            Self::Cos => "cos",
            Self::Atan => "atan",
            Self::Log => "log",
            Self::Expt => "expt",
            Self::Sigmoid => "sigmoid",
            Self::Integrate => "integrate",
            Self::Differentiate => "differentiate",
            Self::Smooth => "smooth",
            Self::Memory => "memory",
            Self::OscillateWave => "oscillate-wave",
            Self::OscillateSaw => "oscillate-saw",
        }
    }

    /// One tick. The output is finite and within [`SIGNAL_LIMIT`].
    #[inline(always)]
    pub(super) fn apply(self, [a, b, c]: [f32; 3], state: &mut f32, max_frequency: f32) -> f32 {
        let truth = |condition: bool| if condition { 1.0 } else { -1.0 };
        // `f32::min` may return either zero, depending on the platform.
        let least = |x: f32, y: f32| if y < x { y } else { x };
        let keep = |state: &mut f32, value: f32| {
            *state = saturate(value, SIGNAL_LIMIT);
            *state
        };
        let turns = |state: &mut f32| {
            *state = wrap(*state + saturate(a, max_frequency) * TICK);
            *state + c * (1.0 / TAU)
        };
        let output = match self {
            Self::Sum => a + b + c,
            Self::Product => a * b * c,
            Self::Divide if b.abs() < 1e-3 => 0.0,
            Self::Divide => a / b,
            Self::SumThreshold => truth(a + b > c),
            Self::GreaterThan => truth(a > b),
            Self::SignOf if a == 0.0 => 0.0,
            Self::SignOf => truth(a > 0.0),
            Self::Min => least(least(a, b), c),
            Self::Max => -least(least(-a, -b), -c),
            Self::Abs => a.abs(),
            Self::If if a > 0.0 => b,
            Self::If => c,
            Self::Interpolate => a + (b - a) * c.clamp(0.0, 1.0),
            Self::Sin => sine(a * (1.0 / TAU)),
            Self::Cos => sine(a * (1.0 / TAU) + 0.25),
            Self::Atan => libm::atanf(a),
            Self::Log => libm::logf(a.abs() + 1e-3),
            Self::Expt => libm::expf(least(a, SIGNAL_LIMIT)),
            Self::Sigmoid => libm::tanhf(a),
            Self::Integrate => keep(state, *state + a * TICK),
            Self::Differentiate => (a - std::mem::replace(state, a)) * BRAIN_RATE as f32,
            Self::Smooth => keep(state, *state + (a - *state) * least(b.abs(), 1.0) * 0.25),
            Self::Memory if b > 0.0 => keep(state, a),
            Self::Memory => *state,
            Self::OscillateWave => b * sine(turns(state)),
            Self::OscillateSaw => b * 2.0 * wrap(turns(state)),
        };
        saturate(output, SIGNAL_LIMIT)
    }
}

/// Clamps to ± `limit`. What is not finite becomes 0, and so does what is nearly subnormal, on
/// which processors are slow.
#[inline(always)]
pub(super) fn saturate(value: f32, limit: f32) -> f32 {
    let size = value.abs();
    let clamped = if size < limit { size } else { limit }.copysign(value);
    let (is_normal, is_finite) = (size >= 1e-10, size < f32::INFINITY);
    if is_normal & is_finite { clamped } else { 0.0 }
}

/// The distance from the nearest whole number, from −½ to ½. Adding 1.5 × 2²³ rounds without a
/// library call.
#[inline(always)]
pub(super) fn wrap(turns: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    turns - ((turns + ROUNDER) - ROUNDER)
}

/// sin(2π turns) to within 4e-6: Taylor's series on the quarter turn either side of 0.
#[inline(always)]
pub(super) fn sine(turns: f32) -> f32 {
    let turns = wrap(turns);
    let x = TAU * (0.25 - (0.25 - turns.abs()).abs()).copysign(turns);
    let xx = x * x;
    let tail = 1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362_880.0));
    x * (1.0 + xx * (-1.0 / 6.0 + xx * tail))
}
