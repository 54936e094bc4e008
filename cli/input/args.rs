//! Parsers for the values that several commands take.

use std::ops::RangeInclusive;

use sphyl_evolve::{Execution, Lanes, parse_number};

/// The sides that a picture, or a cell of one, may have, in pixels.
pub(crate) const SIDES: RangeInclusive<usize> = 16..=4096;

/// The flag that chooses the SIMD width.
#[derive(clap::Args)]
pub(crate) struct LaneArgs {
    /// Creatures that a thread steps at once: all that fit, or 4 (slow); never changes a result
    #[arg(long, value_name = "WIDTH", value_parser = ["widest", "narrow"], default_value = "widest")]
    #[arg(ignore_case = true)]
    lanes: String,
}

impl LaneArgs {
    pub(crate) fn execution(&self) -> Execution {
        let mut execution = Execution::default();
        let is_narrow = self.lanes.eq_ignore_ascii_case("narrow");
        execution.lanes = if is_narrow { Lanes::Narrow } else { Lanes::Widest };
        execution
    }
}

/// A physics step, such as `0.005` or `1/240`.
pub fn step_size(text: &str) -> Result<f64, String> {
    seconds(text, 1e-6..=0.1)
}

/// A step as people write it: 1/120, or 0.007.
pub(crate) fn step_name(dt: f64) -> String {
    let rate = 1.0 / dt;
    if (rate - rate.round()).abs() < 1e-6 { format!("1/{rate:.0}") } else { dt.to_string() }
}

/// A length of simulated time.
pub(crate) fn duration(text: &str) -> Result<f64, String> {
    seconds(text, 1e-6..=86_400.0)
}

fn seconds(text: &str, allowed: RangeInclusive<f64>) -> Result<f64, String> {
    match parse_number(text) {
        Some(value) if allowed.contains(&value) => Ok(value),
        Some(_) => Err(format!("must be from {} to {} seconds", allowed.start(), allowed.end())),
        None => Err("expected seconds, as a number (0.005) or a fraction (1/240)".into()),
    }
}

/// A number or a fraction in this range.
pub(crate) fn number(allowed: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let value = parse_number(text).filter(|value| allowed.contains(value));
        value.ok_or_else(|| {
            format!("must be a number from {} to {}", allowed.start(), allowed.end())
        })
    }
}

/// A picture's width and height, such as `640x480`.
pub(crate) fn size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    let (least, most) = SIDES.into_inner();
    sides.ok_or_else(|| format!("must be like 640x480, with sides from {least} to {most} pixels"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_a_number_or_a_fraction() {
        assert_eq!(step_size("0.005"), Ok(0.005));
        assert_eq!(step_size("1/240"), Ok(1.0 / 240.0));
        for bad in ["", "0", "-0.01", "1/0", "0/0", "nan", "inf", "240", "1/2/3", "fast"] {
            assert!(step_size(bad).is_err(), "{bad}");
        }
    }
}
