//! A genome as people type it: a preset's name or a list of genes, then any `name = value`s.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::{Gait, Genome, PRESETS};
use crate::GenomeError;

const MAX_LENGTH: usize = 4096;
/// The genes of a list, in order. The first nine are needed.
const LISTED: [&str; 13] = [
    "g1",
    "g2",
    "g3",
    "g4",
    "g5",
    "g6",
    "g7",
    "g8",
    "g9",
    "segments",
    "spacing",
    "gradients",
    "gradients",
];
const NAMES: &str = "genes, g1 to g9, depth, segments, spacing, gradients, joint_depth, gait, \
    amplitude, frequency and lag";

impl Display for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { depth, segments, spacing, joint_depth, amplitude, frequency, lag, .. } = self;
        let timing = format!("amplitude = {amplitude}\nfrequency = {frequency}");
        if self.walker {
            return write!(f, "walker\n{timing}");
        }
        let vectors = self.vectors.map(|gene| gene.to_string()).join(", ");
        let ([inner, outer], gait) = (self.gradients, self.gait.name());
        write!(
            f,
            "genes = {vectors}, {depth}\nsegments = {segments}\nspacing = {spacing}\n\
             gradients = {inner}, {outer}\njoint_depth = {joint_depth}\ngait = {gait}\n\
             {timing}\nlag = {lag}"
        )
    }
}

/// Commas, spaces, brackets, quotes and letter case do not matter. The genome can be drawn, but
/// with g4 = 0 it has no body.
impl FromStr for Genome {
    type Err = GenomeError;

    fn from_str(text: &str) -> Result<Self, GenomeError> {
        if text.len() > MAX_LENGTH {
            return Err(GenomeError::new("genes", format!("are over {MAX_LENGTH} bytes of text")));
        }
        let text = text.to_lowercase().replace(['−', '–'], "-").replace(['=', ':'], " = ");
        let is_gap = |c: char| c.is_whitespace() || ",;[](){}\"'\u{FEFF}".contains(c);
        let words: Vec<&str> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
        // A clause starts at a word that is followed by `=`.
        let names: Vec<usize> =
            (1..words.len()).filter(|&i| words[i] == "=").map(|i| i - 1).collect();
        let ends = names.iter().copied().skip(1).chain([words.len()]);
        let clause =
            |(&at, end): (&usize, usize)| (words[at], words.get(at + 2..end).unwrap_or(&[]));
        let clauses: Vec<(&str, &[&str])> = names.iter().zip(ends).map(clause).collect();

        let mut genome = Self::new([0; 9]);
        let is_set = |name: &str| clauses.iter().any(|clause| clause.0 == name);
        match &words[..names.first().copied().unwrap_or(words.len())] {
            [] if is_set("genes") || LISTED[..8].iter().all(|gene| is_set(gene)) => {}
            [name, rest @ ..] if name.starts_with(char::is_alphabetic) => {
                genome = preset(name)?;
                if let Some(word) = rest.first() {
                    let problem =
                        format!("may be followed only by `name = value`, not by `{word}`");
                    return Err(GenomeError::new(*name, problem));
                }
            }
            list => genome.set_list(list)?,
        }
        clauses.iter().try_for_each(|(name, values)| genome.set(name, values))?;
        genome.check_ranges().map(|()| genome)
    }
}

fn preset(name: &str) -> Result<Genome, GenomeError> {
    let wanted = name.trim_start_matches("test-").trim_start_matches("basic-");
    PRESETS.iter().find(|preset| preset.0 == wanted).map(|preset| preset.1).ok_or_else(|| {
        let names: Vec<&str> = PRESETS.iter().map(|preset| preset.0).collect();
        GenomeError::new(name, format!("is no preset; the presets are {}", names.join(", ")))
    })
}

impl Genome {
    fn listed_gene(&mut self, index: usize) -> &mut i32 {
        match index {
            0..8 => &mut self.vectors[index],
            8 => &mut self.depth,
            9 => &mut self.segments,
            10 => &mut self.spacing,
            _ => &mut self.gradients[index - 11],
        }
    }

    fn set_list(&mut self, values: &[&str]) -> Result<(), GenomeError> {
        if !(9..=LISTED.len()).contains(&values.len()) {
            let problem = format!(
                "there must be 9 (g1 to g8, then the depth), and may be up to 13 (then segments, \
                 spacing and two gradients), not {}",
                values.len()
            );
            return Err(GenomeError::new("genes", problem));
        }
        self.set_run(0, values)
    }

    /// Sets the listed genes from `first` on.
    fn set_run(&mut self, first: usize, values: &[&str]) -> Result<(), GenomeError> {
        for (index, word) in (first..).zip(values) {
            *self.listed_gene(index) = whole_number(LISTED[index], word)?;
        }
        Ok(())
    }

    fn set(&mut self, name: &str, values: &[&str]) -> Result<(), GenomeError> {
        let fault = |problem: String| GenomeError::new(name, problem);
        let count = |wanted: &str| fault(format!("takes {wanted}, not {}", values.len()));
        let one = || if let [value] = values { Ok(*value) } else { Err(count("one value")) };
        let number = || {
            let word = one()?;
            word.parse().map_err(|_| fault(format!("must be a number, not `{word}`")))
        };
        match name {
            "amplitude" => self.amplitude = number()?,
            "frequency" => self.frequency = number()?,
            _ if self.walker => {
                let problem = "the test walker has a body and a gait of its own; only its \
                    amplitude and frequency can be set";
                return Err(fault(problem.into()));
            }
            "lag" => self.lag = number()?,
            "genes" => self.set_list(values)?,
            "gradients" if values.len() == 2 => self.set_run(11, values)?,
            "gradients" => return Err(count("two values")),
            "depth" => self.depth = whole_number(name, one()?)?,
            "joint_depth" | "joint-depth" => self.joint_depth = whole_number(name, one()?)?,
            "gait" => self.gait = one()?.parse()?,
            _ => {
                let index = LISTED.iter().position(|&gene| gene == name);
                let index = index.ok_or_else(|| fault(format!("is no gene; there are {NAMES}")))?;
                self.set_run(index, &[one()?])?;
            }
        }
        Ok(())
    }
}

/// `4.0` and `+4` are 4.
fn whole_number(name: &str, word: &str) -> Result<i32, GenomeError> {
    let value = word.parse::<f64>().ok().filter(|value| value.fract() == 0.0 && value.abs() < 1e9);
    let fault = || GenomeError::new(name, format!("must be a small whole number, not `{word}`"));
    value.map(|value| value as i32).ok_or_else(fault)
}

impl FromStr for Gait {
    type Err = GenomeError;

    fn from_str(word: &str) -> Result<Self, GenomeError> {
        Self::ALL.into_iter().find(|gait| word.eq_ignore_ascii_case(gait.name())).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            GenomeError::new("gait", format!("cannot be `{word}`; the choices are {names}"))
        })
    }
}
