//! The three ways to write a swarm down.

use sphyl_physics::swarm::Species;

use super::{Genome, PARAMETERS, check};
use crate::GenomeError;

/// A line for each parameter, and a gap between species.
pub(super) fn write(genome: &Genome) -> String {
    let lines = |species: &Species| -> String {
        let named = PARAMETERS.iter().zip(species.tuple());
        named.map(|(parameter, value)| format!("{} = {value}\n", parameter.name)).collect()
    };
    genome.species.iter().map(lines).collect::<Vec<_>>().join("\n")
}

pub(super) fn read(text: &str) -> Result<Genome, GenomeError> {
    let mut reader = Reader::default();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (index, line) in text.lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if !line.is_empty() {
            reader.line = index + 1;
            reader.read_line(line)?;
        }
    }
    if reader.count() > 0 || reader.species.is_empty() {
        reader.finish_species()?;
    }
    Ok(Genome { species: reader.species })
}

#[derive(Default)]
struct Reader {
    line: usize,
    species: Vec<Species>,
    /// Of the species that is being read.
    values: [Option<f64>; 9],
    /// The line of each.
    lines: [usize; 9],
    /// Whether its count was followed by a star.
    is_recipe: bool,
    in_brackets: bool,
}

/// Letters and digits alone, in lower case.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Reader {
    fn error(&self, problem: impl Into<String>) -> GenomeError {
        GenomeError::new(format!("line {}", self.line.max(1)), problem)
    }

    fn count(&self) -> usize {
        self.values.iter().flatten().count()
    }

    fn number(&self, word: &str) -> Result<f64, GenomeError> {
        let value =
            word.trim().replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite());
        let shown: String = word.trim().chars().take(40).collect();
        value.ok_or_else(|| self.error(format!("`{shown}` is not a number")))
    }

    fn read_line(&mut self, line: &str) -> Result<(), GenomeError> {
        let Some((name, rest)) = line.split_once('=') else { return self.read_numbers(line) };
        let name = plain(name);
        if name == plain(&PARAMETERS.map(|parameter| parameter.symbol).concat()) {
            // As under the paper's figures: (N, R, Vn, ...) = (200, 30, 3, ...).
            return self.read_numbers(rest.trim_end_matches('.'));
        }
        let found = PARAMETERS.iter().position(|p| [p.name, p.symbol].map(plain).contains(&name));
        let Some(index) = found else {
            let names = PARAMETERS.map(|parameter| parameter.name).join(", ");
            return Err(self.error(format!("the name before `=` is not one of {names}")));
        };
        self.lines[index] = self.line;
        if self.values[index].replace(self.number(rest)?).is_some() {
            return Err(self.error(format!("gives {} twice", PARAMETERS[index].name)));
        }
        if self.count() == 9 { self.finish_species() } else { Ok(()) }
    }

    fn read_numbers(&mut self, line: &str) -> Result<(), GenomeError> {
        let is_mark = |c: char| c.is_whitespace() || ",;\"()[]{}*×".contains(c);
        for piece in line.split_inclusive(is_mark) {
            let word = piece.trim_end_matches(is_mark);
            if !word.is_empty() {
                let Some(free) = self.values.iter().position(Option::is_none) else {
                    return Err(
                        self.error("has more than nine numbers; is a comma a decimal point?")
                    );
                };
                (self.values[free], self.lines[free]) = (Some(self.number(word)?), self.line);
            }
            match piece[word.len()..].chars().next() {
                Some('*' | '×') if self.count() == 1 => self.is_recipe = true,
                Some('*' | '×') => {
                    return Err(self.error("a `*` may only follow the number of agents"));
                }
                Some('(' | '[' | '{') => self.in_brackets = true,
                Some(')' | ']' | '}') if self.count() > 0 => self.finish_species()?,
                _ => {}
            }
        }
        if self.count() == 9 && !self.in_brackets { self.finish_species() } else { Ok(()) }
    }

    fn finish_species(&mut self) -> Result<(), GenomeError> {
        if self.count() < 9 {
            let symbols = PARAMETERS.map(|parameter| parameter.symbol).join(", ");
            return Err(self.error(format!("has {} of the nine numbers {symbols}", self.count())));
        }
        let mut tuple = std::mem::take(&mut self.values).map(Option::unwrap_or_default);
        if self.is_recipe {
            // Swarm Chemistry has whim before pace keeping.
            tuple.swap(7, 8);
            self.lines.swap(7, 8);
        }
        if let Err(GenomeError { place, problem }) = check(tuple) {
            let at_fault = PARAMETERS.iter().position(|it| place.starts_with(it.name));
            self.line = at_fault.map_or(self.line, |index| self.lines[index]);
            let hint = match (place.starts_with("whim"), self.is_recipe) {
                (true, true) => ". In a recipe, `N * (...)`, whim comes before pace keeping",
                (true, false) => {
                    ". Whim is last in a tuple; a Swarm Chemistry recipe is `N * (...)`"
                }
                _ => "",
            };
            return Err(self.error(format!("{place} {problem}{hint}")));
        }
        self.species.push(Species::from_tuple(tuple));
        (self.is_recipe, self.in_brackets) = (false, false);
        Ok(())
    }
}
