//! An f1 genotype as a list of tokens that can be cut and joined.

use std::ops::Range;

use super::classes::is_muscle;
use super::syntax::{Bracket, Origin, Token};

#[derive(Clone, Default)]
pub(super) struct Tokens(pub(super) Vec<Token>);

impl Tokens {
    pub(super) fn sticks(&self) -> usize {
        self.places_of(|token| *token == Token::Stick).count()
    }

    pub(super) fn brackets(&self) -> impl Iterator<Item = &Bracket> + Clone {
        self.0.iter().filter_map(Token::bracket)
    }

    pub(super) fn brackets_mut(&mut self) -> impl Iterator<Item = &mut Bracket> {
        self.0.iter_mut().filter_map(Token::bracket_mut)
    }

    pub(super) fn places_of(
        &self,
        test: impl Fn(&Token) -> bool + Clone,
    ) -> impl Iterator<Item = usize> + Clone {
        (0..self.0.len()).filter(move |&place| test(&self.0[place]))
    }

    /// The places at which a run starts, once the last stick has had its neurons.
    pub(super) fn stems(&self) -> impl Iterator<Item = usize> + Clone {
        (0..=self.0.len()).filter(|&place| match self.0[..place].last() {
            None | Some(Token::Open | Token::Comma) => true,
            Some(Token::Stick | Token::Neuron(_)) => {
                self.0.get(place).and_then(Token::bracket).is_none()
            }
            Some(Token::Modifier(_) | Token::Close) => false,
        })
    }

    /// All that grows from a stem.
    pub(super) fn branch(&self, stem: usize) -> Range<usize> {
        let mut depth = 0;
        let is_end = |token: &Token| {
            let is_end = depth == 0 && matches!(token, Token::Comma | Token::Close);
            depth += i32::from(*token == Token::Open) - i32::from(*token == Token::Close);
            is_end
        };
        stem..self.0[stem..].iter().position(is_end).map_or(self.0.len(), |length| stem + length)
    }

    /// The modifiers just before a place.
    pub(super) fn modifiers(&self, place: usize) -> Range<usize> {
        let before = self.0[..place].iter().rev();
        place - before.take_while(|token| matches!(token, Token::Modifier(_))).count()..place
    }

    /// The neurons just after a stick.
    pub(super) fn neurons(&self, stick: usize) -> Range<usize> {
        stick + 1..stick + 1 + self.0[stick + 1..].iter().map_while(Token::bracket).count()
    }

    pub(super) fn copy(&self, range: Range<usize>) -> Self {
        Self(self.0[range].to_vec())
    }

    pub(super) fn unused_id(&self) -> usize {
        self.brackets().map(|bracket| bracket.id + 1).max().unwrap_or(0)
    }

    /// Adds to its brackets' ids, and to their inputs from each other. With `cuts`, an input from
    /// outside it comes from nowhere.
    pub(super) fn renumber(&mut self, shift: usize, cuts: bool) {
        let own: Vec<usize> = self.brackets().map(|bracket| bracket.id).collect();
        for bracket in self.brackets_mut() {
            bracket.id += shift;
            for (origin, _) in &mut bracket.inputs {
                match origin {
                    Origin::Bracket(id) if own.contains(id) => *id += shift,
                    Origin::Bracket(id) if cuts => *id = usize::MAX,
                    _ => {}
                }
            }
        }
    }

    /// Turns its rolls, curves and twists the other way.
    pub(super) fn mirror(&mut self) {
        for token in &mut self.0 {
            if let Token::Modifier(letter @ ('R' | 'r' | 'C' | 'c' | 'Q' | 'q')) = token {
                *letter = opposite(*letter);
            }
        }
    }

    /// Drops the brackets that reach no muscle.
    pub(super) fn collect(&mut self) {
        let mut live: Vec<&Bracket> = self.brackets().filter(|one| one.moves_a_stick()).collect();
        let mut next = 0;
        while let Some(&reader) = live.get(next) {
            for (origin, _) in &reader.inputs {
                let is_source = |bracket: &&Bracket| *origin == Origin::Bracket(bracket.id);
                if !live.iter().any(is_source) {
                    live.extend(self.brackets().find(is_source));
                }
            }
            next += 1;
        }
        let live: Vec<usize> = live.iter().map(|bracket| bracket.id).collect();
        self.0.retain(|token| token.bracket().is_none_or(|bracket| live.contains(&bracket.id)));
    }
}

impl Bracket {
    /// The classes of the muscles that it is or drives.
    pub(super) fn muscles(&self) -> impl Iterator<Item = &str> {
        let classes = self.outputs.iter().map(|output| &output.0).chain([&self.kind.class]);
        classes.map(String::as_str).filter(|class| is_muscle(class))
    }

    pub(super) fn moves_a_stick(&self) -> bool {
        self.muscles().next().is_some()
    }
}

/// The same letter in the other case.
pub(super) fn opposite(letter: char) -> char {
    if letter.is_uppercase() { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() }
}
