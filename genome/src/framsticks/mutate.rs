//! Mutation and mating of f1. An operator gives `None` if it finds nothing to work on.

use std::f64::consts::TAU;

use super::classes::{BEND, Kind, TWIST, is_muscle, is_receptor, parameters};
use super::settings::FramsticksSettings;
use super::syntax::{Bracket, Origin, Token};
use super::tokens::{Tokens, opposite};
use crate::random::Draw;
use crate::{BRAIN_RATE, Rng, normal};

/// Mutation adds no modifier to a row of this many.
const MOST_MODIFIERS: usize = 12;

pub(super) struct Mutator<'a> {
    pub(super) tokens: Tokens,
    pub(super) settings: &'a FramsticksSettings,
    pub(super) rng: &'a mut Rng,
}

type Operator<'a> = fn(&mut Mutator<'a>) -> Option<()>;

/// To four decimals, which keeps genotypes readable.
pub(super) fn rounded(value: f64) -> f64 {
    libm::round(value * 1e4) / 1e4 + 0.0
}

impl<'a> Mutator<'a> {
    pub(super) fn mutate(&mut self) -> Option<()> {
        let operators: [(Operator<'a>, f64); 11] = [
            (Self::change_modifier, 24.0),
            (Self::grow, 6.0),
            (Self::remove_stick, 4.0),
            (Self::change_slots, 4.0),
            (Self::add_muscle, 5.0),
            (Self::add_neuron, 2.0),
            (Self::remove_neuron, 3.0),
            (Self::add_input, 5.0),
            (Self::change_weight, 22.0),
            (Self::change_parameter, 19.0),
            (Self::change_tempo, 6.0),
        ];
        self.rng.weighted(&operators)(self)
    }

    /// Mends the inputs whose source has gone, and drops the neurons that do nothing.
    pub(super) fn finish(mut self) -> Tokens {
        let ids: Vec<usize> = self.tokens.brackets().map(|bracket| bracket.id).collect();
        let sources = self.sources();
        for (origin, _) in self.tokens.brackets_mut().flat_map(|bracket| &mut bracket.inputs) {
            if let Origin::Bracket(id) = origin
                && !ids.contains(id)
            {
                *id = self.rng.pick(sources.iter().copied()).unwrap_or(*id);
            }
        }
        self.tokens.collect();
        self.tokens
    }

    /// Takes a branch of the donor, in place of one of its own or beside it.
    pub(super) fn receive(&mut self, donor: &Tokens, replaces: bool) -> Option<()> {
        let stem = self.rng.pick(donor.stems().filter(|&stem| !donor.branch(stem).is_empty()))?;
        let mut gift = donor.copy(donor.branch(stem));
        gift.renumber(self.tokens.unused_id(), true);
        // Two tempos would drift out of step.
        let tempo = self.tempo();
        gift.brackets_mut().for_each(|bracket| bracket.kind.set("f0", tempo));
        let stem = self.rng.pick(self.tokens.stems())?;
        if replaces {
            self.tokens.0.splice(self.tokens.branch(stem), gift.0);
        } else {
            self.fork(stem, gift);
        }
        Some(())
    }

    /// Adds a stick to a run, or one or two limbs beside it.
    pub(super) fn grow(&mut self) -> Option<()> {
        let stem = self.rng.pick(self.tokens.stems().skip(1))?;
        let mut limb = Tokens::default();
        for _ in 0..self.rng.below(4) {
            limb.0.extend(self.rng.pick(self.settings.modifiers.chars()).map(Token::Modifier));
        }
        limb.0.push(Token::Stick);
        if self.rng.chance(0.8) {
            let class = if self.rng.chance(0.8) { BEND } else { TWIST };
            limb.0.extend(self.muscle(class));
        }
        if self.rng.chance(0.6) {
            self.tokens.0.splice(stem..stem, limb.0);
        } else {
            self.fork(stem, limb);
        }
        Some(())
    }

    /// Puts a limb on one side of what grows from a stem, or the limb and its twin on both.
    fn fork(&mut self, stem: usize, limb: Tokens) {
        let branch = self.tokens.branch(stem);
        let mut slots = vec![limb.clone(), self.tokens.copy(branch.clone())];
        if self.rng.chance(0.6) {
            let mut twin = limb;
            twin.renumber(twin.unused_id(), false);
            twin.mirror();
            // Reversed, its muscles mirror the first limb's; otherwise the two take turns.
            let sign = self.rng.sign();
            let muscles = twin.brackets_mut().filter(|bracket| bracket.moves_a_stick());
            muscles.flat_map(|muscle| &mut muscle.inputs).for_each(|input| input.1 *= sign);
            slots.push(twin);
        } else if self.rng.chance(0.5) {
            slots.reverse();
        }
        let slots: Vec<Vec<Token>> = slots.into_iter().map(|slot| slot.0).collect();
        let fork = [vec![Token::Open], slots.join(&Token::Comma), vec![Token::Close]];
        self.tokens.0.splice(branch, fork.concat());
    }

    fn change_modifier(&mut self) -> Option<()> {
        let letter = self.rng.pick(self.settings.modifiers.chars())?;
        let place = self.place_of(|token| matches!(token, Token::Stick | Token::Open))?;
        let (row, tokens) = (self.tokens.modifiers(place), &mut self.tokens.0);
        if let Some(undone) =
            row.clone().find(|&at| tokens[at] == Token::Modifier(opposite(letter)))
        {
            tokens.remove(undone);
        } else if row.len() < MOST_MODIFIERS {
            tokens.insert(place, Token::Modifier(letter));
        } else {
            tokens.remove(self.rng.pick(row)?);
        }
        Some(())
    }

    fn remove_stick(&mut self) -> Option<()> {
        let stick = self.place_of(|token| *token == Token::Stick)?;
        self.tokens.0.drain(self.tokens.modifiers(stick).start..self.tokens.neurons(stick).end);
        Some(())
    }

    /// Adds an empty slot, which turns its neighbours, or removes a slot, or a fork of one.
    fn change_slots(&mut self) -> Option<()> {
        let before = self.place_of(|token| matches!(token, Token::Open | Token::Comma))?;
        let (end, tokens) = (self.tokens.branch(before + 1).end, &mut self.tokens.0);
        match (&tokens[before], tokens.get(end)?) {
            _ if self.rng.chance(0.4) => tokens.insert(end, Token::Comma),
            (Token::Comma, _) => drop(tokens.drain(before..end)),
            (_, Token::Comma) => drop(tokens.drain(before + 1..=end)),
            _ => drop((tokens.remove(end), tokens.remove(before))),
        }
        Some(())
    }

    fn add_muscle(&mut self) -> Option<()> {
        let stick = self.place_of(|token| *token == Token::Stick)?;
        let class = if self.rng.chance(0.6) { BEND } else { TWIST };
        let neurons = self.tokens.neurons(stick);
        let has_one = |one: &Bracket| one.muscles().any(|muscle| muscle == class);
        // A first stick has nothing to turn against.
        if self.tokens.copy(neurons.clone()).brackets().any(has_one)
            || self.tokens.modifiers(stick).start == 0
        {
            return None;
        }
        let muscle = self.muscle(class);
        self.tokens.0.splice(neurons.end..neurons.end, muscle);
        Some(())
    }

    /// A muscle with a wave of its own, or with a neuron that reads what is already there.
    fn muscle(&mut self, class: &str) -> Vec<Token> {
        let id = self.tokens.unused_id();
        let weight = rounded(self.rng.sign() * self.rng.between([0.15, 0.6]));
        if self.may_add("Sin") && self.rng.chance(0.8) {
            let inputs = vec![(Origin::Bracket(id), weight)];
            let muscle =
                Bracket { id: id + 1, kind: Kind::new(class), inputs, outputs: Vec::new() };
            return vec![Token::Neuron(self.neuron(id, "Sin")), Token::Neuron(muscle)];
        }
        let mut neuron = self.neuron(id, "N");
        neuron.outputs.push((class.into(), 1.0));
        // With enough negative feedback, `N` swings by itself.
        if self.rng.chance(0.3) {
            neuron.inputs.push((Origin::Bracket(id), rounded(-self.rng.between([5.0, 10.0]))));
        }
        vec![Token::Neuron(neuron)]
    }

    fn neuron(&mut self, id: usize, class: &str) -> Bracket {
        let (mut kind, mut inputs) = (Kind::new(class), Vec::new());
        if class == "Sin" {
            kind.set("f0", self.tempo());
            kind.set("t", rounded(self.rng.between([0.0, TAU - 1e-3])));
        } else if !is_receptor(class) {
            inputs.extend(self.input(1.0));
        }
        Bracket { id, kind, inputs, outputs: Vec::new() }
    }

    fn add_neuron(&mut self) -> Option<()> {
        let class = self.rng.pick(self.settings.neuron_classes.iter())?;
        let (id, reader) = (self.tokens.unused_id(), self.reader()?);
        let neuron = self.neuron(id, class);
        let weight = rounded(0.2 * normal(self.rng));
        self.tokens.0[reader].bracket_mut()?.inputs.push((Origin::Bracket(id), weight));
        let stick = self.place_of(|token| *token == Token::Stick)?;
        self.tokens.0.insert(stick + 1, Token::Neuron(neuron));
        Some(())
    }

    fn remove_neuron(&mut self) -> Option<()> {
        let place = self.place_of(|token| token.bracket().is_some())?;
        self.tokens.0.remove(place);
        Some(())
    }

    fn add_input(&mut self) -> Option<()> {
        let (reader, input) = (self.reader()?, self.input(0.2)?);
        let inputs = &mut self.tokens.0[reader].bracket_mut()?.inputs;
        inputs.iter().all(|old| old.0 != input.0).then(|| inputs.push(input))
    }

    /// Or removes the input, unless it is the only one.
    fn change_weight(&mut self) -> Option<()> {
        let place =
            self.place_of(|token| token.bracket().is_some_and(|it| !it.inputs.is_empty()))?;
        let inputs = &mut self.tokens.0[place].bracket_mut()?.inputs;
        let index = self.rng.below(inputs.len());
        if inputs.len() > 1 && self.rng.chance(0.15) {
            inputs.remove(index);
        } else {
            let weight = &mut inputs[index].1;
            *weight = rounded(*weight + 0.3 * normal(self.rng) * weight.abs().max(0.3));
        }
        Some(())
    }

    /// Muscles keep what their modifiers give them, and waves keep their tempo.
    fn change_parameter(&mut self) -> Option<()> {
        let names = |class: &str| {
            let all = parameters(class).filter(|_| !is_muscle(class)).unwrap_or_default();
            all.iter().map(|parameter| parameter.0).filter(|&name| name != "f0" && name != "s")
        };
        let has_any = |bracket: &Bracket| names(&bracket.kind.class).next().is_some();
        let place = self.place_of(|token| token.bracket().is_some_and(has_any))?;
        let kind = &mut self.tokens.0[place].bracket_mut()?.kind;
        let name = self.rng.pick(names(&kind.class))?;
        let (old, noise) = (kind.get(name), normal(self.rng));
        let new = match name {
            "t" if kind.class == "Sin" => (old + 0.7 * noise).rem_euclid(TAU - 1e-3),
            "fo" | "si" => old * libm::exp(0.4 * noise),
            _ => old + 0.1 * noise,
        };
        kind.set(name, rounded(new));
        Some(())
    }

    fn change_tempo(&mut self) -> Option<()> {
        let (factor, [slowest, fastest]) = (libm::exp(0.15 * normal(self.rng)), self.tempos());
        for Bracket { kind, .. } in self.tokens.brackets_mut() {
            let old = kind.get("f0");
            kind.set("f0", rounded((old.abs() * factor).clamp(slowest, fastest).copysign(old)));
        }
        Some(())
    }

    /// The range of `f0`, which is in radians a tick.
    fn tempos(&self) -> [f64; 2] {
        self.settings.frequency.map(|hertz| hertz * TAU / BRAIN_RATE)
    }

    /// That of its first wave, or a new one.
    fn tempo(&mut self) -> f64 {
        let (range, first) =
            (self.tempos(), self.tokens.brackets().find(|it| it.kind.class == "Sin"));
        first.map_or_else(|| rounded(self.rng.between(range)), |wave| wave.kind.get("f0"))
    }

    fn may_add(&self, class: &str) -> bool {
        self.settings.neuron_classes.iter().any(|allowed| allowed == class)
    }

    fn place_of(&mut self, test: impl Fn(&Token) -> bool + Clone) -> Option<usize> {
        self.rng.pick(self.tokens.places_of(test))
    }

    /// The place of a bracket that can use another input. One would only throw a wave off its tempo.
    fn reader(&mut self) -> Option<usize> {
        let listens = |it: &Bracket| !is_receptor(&it.kind.class) && it.kind.class != "Sin";
        self.place_of(|token| token.bracket().is_some_and(listens))
    }

    /// The ids of the brackets that have an output.
    fn sources(&self) -> Vec<usize> {
        let sources = self.tokens.brackets().filter(|bracket| !is_muscle(&bracket.kind.class));
        sources.map(|bracket| bracket.id).collect()
    }

    /// From a bracket or a private sensor, with a weight of about this size.
    fn input(&mut self, size: f64) -> Option<(Origin, f64)> {
        let receptors = self.settings.neuron_classes.iter().filter(|class| is_receptor(class));
        let private = self.rng.pick(receptors).cloned().map(Origin::Private);
        let sources = self.sources();
        let shared = self.rng.pick(sources.into_iter()).map(Origin::Bracket);
        let origin = if self.rng.chance(0.5) { private.or(shared) } else { shared.or(private) };
        Some((origin?, rounded(size * normal(self.rng))))
    }
}
