//! Framsticks' stick creatures (Komosinski and Ulatowski), in its f1 and f0 notations.
//!
//! A [`Genome`] is the text that Framsticks itself reads. Either notation develops into parts,
//! sticks and neurons, from which the body and the brain are built.

mod body;
mod circuit;
mod classes;
mod f0;
mod f1;
mod model;
mod mutate;
#[doc(hidden)]
pub mod pool;
mod settings;
mod syntax;
mod tokens;
mod warnings;

use serde::{Deserialize, Serialize};

pub use settings::FramsticksSettings;

use crate::random::Draw;
use crate::{Brain, Encoding, GenomeError, Inviable, Phenotype, Rng};
use model::{Model, fault};
use mutate::Mutator;
use tokens::Tokens;
use warnings::quoted;

/// The longest genotype, in bytes.
const MAX_LENGTH: usize = 256 << 10;
/// How many times an operator is drawn while its result would be refused.
const DRAWS: usize = 8;

/// A genotype in f1, or in f0 if it starts with `//0` or `/*0*/`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Genome(String);

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    F0,
    F1,
}

impl Genome {
    /// A checked genotype, and a warning about each thing in it that will not work as written.
    /// A typographic minus sign is read as `-`, and a decimal comma is refused.
    pub fn parse(text: &str) -> Result<(Self, Vec<String>), GenomeError> {
        let text = text.trim();
        let plain = |(offset, letter): (usize, char)| {
            let is_dash = matches!(letter, '−' | '\u{2010}'..='\u{2015}' | '﹣' | '－');
            let rest = &text[offset + letter.len_utf8()..];
            if is_dash && rest.starts_with(|it| matches!(it, '0'..='9' | '.')) {
                '-'
            } else {
                letter
            }
        };
        let genome = Self(text.char_indices().map(plain).collect());
        let mut warnings = genome.develop()?.warnings;
        if let Some((sign, _)) = text.chars().zip(genome.0.chars()).find(|(a, b)| a != b) {
            warnings.add(|| format!("`{sign}` before a number is read as `-`"));
        }
        warnings.typo.take().map_or_else(|| Ok((genome, warnings.into_list())), Err)
    }

    /// As Framsticks reads it.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// Its notation, and where the genes start.
    fn notation(&self) -> Result<(Notation, usize), GenomeError> {
        let text = self.text();
        if text.len() > MAX_LENGTH {
            return Err(fault(format!("is longer than the limit of {} KiB", MAX_LENGTH >> 10)));
        }
        let (name, genes) = match (text.strip_prefix("//"), text.strip_prefix("/*")) {
            (Some(rest), _) => rest.split_at(rest.find('\n').unwrap_or(rest.len())),
            (_, Some(rest)) => {
                rest.split_once("*/").ok_or_else(|| fault("`/*` is never closed"))?
            }
            _ => ("1", text),
        };
        let notation = match name.split_whitespace().next().unwrap_or_default() {
            "0" => Notation::F0,
            "1" => Notation::F1,
            other => {
                let format = quoted(&format!("f{other}"));
                return Err(fault(format!("is in format {format}; only f1 and f0 can be read")));
            }
        };
        Ok((notation, text.len() - genes.len()))
    }

    fn develop(&self) -> Result<Model, GenomeError> {
        let notation @ (_, start) = self.notation()?;
        let mut model = match notation {
            (Notation::F0, _) => f0::read(&self.0[start..])?,
            (Notation::F1, _) => {
                let (tokens, warnings) = syntax::read(&self.0, start)?;
                Model { warnings, ..f1::grow(tokens) }
            }
        };
        let header = self.0[..start].trim_matches(['/', '*']).trim();
        if let Some((_, rest)) = header.split_once(char::is_whitespace) {
            model.warnings.add(|| format!("{} after the format's name is dropped", quoted(rest)));
        }
        model.finish()?;
        Ok(model)
    }

    /// `None` unless it is f1.
    fn tokens(&self) -> Option<Tokens> {
        let (_, start) = self.notation().ok().filter(|found| found.0 == Notation::F1)?;
        syntax::read(&self.0, start).ok().map(|(tokens, _)| Tokens(tokens))
    }
}

/// Framsticks' encoding, under checked settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FramsticksEncoding {
    settings: FramsticksSettings,
}

impl FramsticksEncoding {
    /// Fails if a setting is out of its range.
    pub fn new(settings: FramsticksSettings) -> Result<Self, GenomeError> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// The first change to an f1 genotype that is valid, and no further from the sizes that the
    /// settings ask for than its parent was.
    fn vary(
        &self,
        parent: &Genome,
        rng: &mut Rng,
        change: impl Fn(&mut Mutator<'_>) -> Option<()>,
    ) -> Option<Genome> {
        let (original, settings) = (parent.tokens()?, &self.settings);
        let [fewest, most] = settings.sticks;
        let sticks = fewest.min(original.sticks())..=most.max(original.sticks());
        let most_neurons = settings.max_neurons.max(original.brackets().count());
        (0..DRAWS).find_map(|_| {
            let mut mutator = Mutator { tokens: original.clone(), settings, rng };
            change(&mut mutator)?;
            let tokens = mutator.finish();
            let fits =
                sticks.contains(&tokens.sticks()) && tokens.brackets().count() <= most_neurons;
            let child = Genome(syntax::write(&tokens.0));
            (fits && child != *parent && child.develop().is_ok()).then_some(child)
        })
    }

    /// `a` with a branch of `b`, if both are f1.
    fn mate(&self, a: &Genome, b: &Genome, replaces: bool, rng: &mut Rng) -> Genome {
        let mated = |donor| self.vary(a, rng, |mutator| mutator.receive(&donor, replaces));
        b.tokens().and_then(mated).unwrap_or_else(|| a.clone())
    }
}

impl Encoding for FramsticksEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        let [fewest, most] = self.settings.sticks;
        let wanted = fewest + rng.below((most - fewest) / 2 + 1);
        let (mut genome, mut sticks) = (Genome("X".into()), 1);
        while sticks < wanted {
            // Once no more neurons fit, only a bare stick does.
            let grown = self.vary(&genome, rng, |mutator| mutator.grow());
            genome = grown.unwrap_or_else(|| Genome(format!("X{}", genome.0)));
            sticks = genome.tokens().map_or(wanted, |tokens| tokens.sticks());
        }
        self.mutate(&mut genome, sticks, rng);
        genome
    }

    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        for _ in 0..count {
            let mutant = match genome.notation() {
                Ok((Notation::F0, start)) => (0..DRAWS).find_map(|_| {
                    let (header, genes) = genome.0.split_at(start);
                    let mutant = Genome(header.to_owned() + &f0::mutate(genes, rng)?);
                    mutant.develop().is_ok().then_some(mutant)
                }),
                _ => self.vary(genome, rng, |mutator| mutator.mutate()),
            };
            if let Some(mutant) = mutant {
                *genome = mutant;
            }
        }
    }

    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.mate(a, b, true, rng)
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.mate(a, b, false, rng)
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        genome.develop().map(drop)
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        let model = genome.develop().map_err(|_| Inviable::Malformed)?;
        let built = body::build(&model, &self.settings);
        let brain = Brain::new(circuit::build_circuit(&model, &built, &self.settings));
        Ok(Phenotype::new(built.body, brain, built.genes))
    }

    fn write_text(&self, genome: &Genome) -> String {
        genome.0.clone()
    }

    fn read_text(&self, text: &str) -> Result<Genome, GenomeError> {
        Genome::parse(text).map(|(genome, _)| genome)
    }
}
