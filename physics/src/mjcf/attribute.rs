//! Turns an attribute's text into checked values.

use glam::DVec3;

use super::document::Element;
use super::{Remark, Result};
use crate::softness::Softness;

/// Larger numbers have no physical meaning, and their products would overflow.
const LARGEST: f64 = 1e30;

#[derive(Clone, Copy)]
pub(super) struct Attribute<'a> {
    pub(super) element: Element<'a>,
    pub(super) name: &'a str,
    pub(super) value: &'a str,
}

impl Attribute<'_> {
    pub(super) fn error(self, cause: &str) -> Remark {
        let mut shown: String = self.value.chars().take(60).collect();
        if shown.len() < self.value.len() {
            shown.push('…');
        }
        self.element.error(format!("<{}> {}={shown:?}: {cause}", self.element.tag(), self.name))
    }

    pub(super) fn warn(self, consequence: &str) {
        self.element.warn(format!("<{}> {} {consequence}", self.element.tag(), self.name));
    }

    pub(super) fn unknown(self) {
        self.warn("is not a known attribute, and is ignored");
    }

    pub(super) fn unsupported(self) {
        self.warn("is not simulated, and is ignored");
    }

    /// For an attribute that has no effect while it is zero.
    pub(super) fn unsupported_unless_zero(self) -> Result<()> {
        if self.list()?.iter().any(|&number| number != 0.0) {
            self.unsupported();
        }
        Ok(())
    }

    fn each_number(self) -> impl Iterator<Item = Result<f64>> {
        self.value.split_ascii_whitespace().map(move |word| match word.parse::<f64>() {
            Ok(number) if number.abs() <= LARGEST => Ok(number),
            Ok(_) => Err(self.error("numbers must be finite, and at most 1e30")),
            Err(_) => Err(self.error("expected numbers with spaces between them")),
        })
    }

    pub(super) fn list(self) -> Result<Vec<f64>> {
        self.each_number().collect()
    }

    /// Overwrites the start of `numbers`; the rest keep their defaults. Returns how many it read.
    pub(super) fn fill(self, numbers: &mut [f64]) -> Result<usize> {
        let (most, mut count) = (numbers.len(), 0);
        for number in self.each_number() {
            let too_many = || self.error(&format!("too many numbers; it takes {most}"));
            *numbers.get_mut(count).ok_or_else(too_many)? = number?;
            count += 1;
        }
        Ok(count)
    }

    pub(super) fn array<const N: usize>(self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        if self.fill(&mut numbers)? < N {
            return Err(self.error(&format!("too few numbers; it takes {N}")));
        }
        Ok(numbers)
    }

    pub(super) fn number(self) -> Result<f64> {
        self.array().map(|[number]| number)
    }

    pub(super) fn non_negative(self) -> Result<f64> {
        Some(self.number()?).filter(|&n| n >= 0.0).ok_or_else(|| self.error("must not be negative"))
    }

    /// For what MuJoCo lets be negative, to no useful end.
    pub(super) fn at_least_zero(self) -> Result<f64> {
        let first = self.list()?.first().copied().unwrap_or(0.0);
        if first < 0.0 {
            self.warn("is negative, and is read as 0");
        }
        Ok(first.max(0.0))
    }

    /// A fault in a colour is no reason to refuse a model.
    pub(super) fn colour(self, rgba: &mut [f64; 4]) {
        let mut read = *rgba;
        match self.fill(&mut read) {
            Ok(_) => *rgba = read,
            Err(_) => self.warn("is not four numbers, and is ignored"),
        }
    }

    /// The linear term of a polynomial spring or damper.
    pub(super) fn linear_coefficient(self) -> Result<f64> {
        let mut terms = [0.0; 3];
        self.fill(&mut terms)?;
        if terms[1..] != [0.0; 2] {
            self.warn("keeps only its linear term");
        }
        Some(terms[0]).filter(|&n| n >= 0.0).ok_or_else(|| self.error("must not be negative"))
    }

    /// Takes any `solref` or `solimp`.
    pub(super) fn soften(self, softness: &mut Softness) -> Result<()> {
        let is_reference = self.name.starts_with("solref");
        self.fill(if is_reference { &mut softness.reference } else { &mut softness.impedance })
            .map(drop)
    }

    pub(super) fn contact_dimensions(self) -> Result<u8> {
        match self.integer()? {
            dimensions @ (1 | 3 | 4 | 6) => Ok(dimensions as u8),
            _ => Err(self.error("expected one of 1, 3, 4, 6")),
        }
    }

    pub(super) fn vector(self) -> Result<DVec3> {
        self.array().map(DVec3::from_array)
    }

    pub(super) fn direction(self, vector: DVec3) -> Result<DVec3> {
        vector.try_normalize().ok_or_else(|| self.error("a direction cannot be zero"))
    }

    pub(super) fn integer(self) -> Result<i64> {
        let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX);
        let whole = self.number().ok().filter(is_whole).map(|number| number as i64);
        whole.ok_or_else(|| self.error("expected a whole number of at most 32 bits"))
    }

    /// Whether its value is this keyword, in any letter case.
    pub(super) fn is(self, keyword: &str) -> bool {
        self.value.trim().eq_ignore_ascii_case(keyword)
    }

    pub(super) fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let chosen = choices.iter().find(|(word, _)| self.is(word));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
            self.error(&format!("expected one of {}", words.join(", ")))
        })
    }

    pub(super) fn boolean(self) -> Result<bool> {
        self.choice(&[("true", true), ("false", false)])
    }

    /// `None` for "auto".
    pub(super) fn boolean_or_auto(self) -> Result<Option<bool>> {
        self.choice(&[("true", Some(true)), ("false", Some(false)), ("auto", None)])
    }
}

/// A range and its `limited` switch.
#[derive(Clone, Copy, Default)]
pub(super) struct Limit {
    pub(super) limited: Option<bool>,
    pub(super) range: [f64; 2],
}

impl Limit {
    /// The range, if it has any width.
    pub(super) fn stated(self) -> Option<[f64; 2]> {
        Some(self.range).filter(|[low, high]| low < high)
    }

    /// The range, if it is enforced. `name` is the range's attribute.
    pub(super) fn resolve(
        self,
        element: Element<'_>,
        name: &str,
        autolimits: bool,
    ) -> Result<Option<[f64; 2]>> {
        let fail = |cause| Err(element.error(format!("<{}> {name} {cause}", element.tag())));
        let given = self.range != [0.0; 2];
        if given && self.limited.is_none() && !autolimits {
            return fail("needs its \"limited\" attribute when autolimits is false");
        }
        if self.limited.is_none() && self.range[0] > self.range[1] {
            element.warn(format!(
                "<{}> {name} runs backward, so as in MuJoCo it is no limit",
                element.tag()
            ));
        }
        match self.limited.unwrap_or(self.stated().is_some()) {
            true if self.range[0] >= self.range[1] => {
                fail("must go from a lower to a higher value")
            }
            limited => Ok(limited.then_some(self.range)),
        }
    }
}
