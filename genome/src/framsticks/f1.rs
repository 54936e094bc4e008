//! Grows the tokens of f1 into parts, sticks and neurons.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec3;
use sphyl_physics::Pose;

use super::classes::{BEND, Kind, is_muscle};
use super::model::{FRICTION, Model, Neuro, Part, Stick, placed};
use super::syntax::{Bracket, Origin, Token};

/// What `R` adds: Framsticks' own rounding of π/4.
#[allow(clippy::approx_constant)]
const ROLL: f64 = 0.7853;

/// What modifiers change and sticks inherit. Weight, energy, colour and thickness have no effect.
#[derive(Clone, Copy)]
struct Properties {
    length: f64,
    curvedness: f64,
    twist: f64,
    friction: f64,
    /// Muscle power, assimilation, stamina and ingestion, which sum to 1.
    shares: [f64; 4],
    /// The range of a bend muscle, and whether it is yet to pass a stick.
    bend_range: (f64, bool),
}

impl Properties {
    const FIRST: Self = Self {
        length: 1.0,
        curvedness: 0.0,
        twist: 0.0,
        friction: FRICTION,
        shares: [0.25; 4],
        bend_range: (1.0, false),
    };

    fn modify(&mut self, letter: char) {
        let upper = letter.to_ascii_uppercase();
        let share = "MASI".find(upper);
        // For the upper case and the lower: a target, and how far toward it the value moves.
        let (value, pulls) = match (upper, share) {
            ('L', _) => (&mut self.length, [(2.0, 0.3), (0.33, 0.3)]),
            ('C', _) => (&mut self.curvedness, [(2.0, 0.25), (-2.0, 0.25)]),
            ('Q', _) => (&mut self.twist, [(FRAC_PI_2, 0.3), (-FRAC_PI_2, 0.3)]),
            ('F', _) => (&mut self.friction, [(4.0, 0.2), (0.0, 0.2)]),
            (_, Some(share)) => (&mut self.shares[share], [(1.0, 0.8), (0.0, 0.4)]),
            _ => return,
        };
        let (target, pull) = pulls[usize::from(letter != upper)];
        *value += (target - *value) * pull;
        if share.is_some() {
            let sum: f64 = self.shares.iter().sum();
            self.shares = self.shares.map(|share| share / sum);
        }
    }

    /// What is left of them after a stick.
    fn decayed(self) -> Self {
        let (range, is_fresh) = self.bend_range;
        Self {
            length: (self.length + 1.0) / 2.0,
            curvedness: 0.66 * self.curvedness,
            twist: 0.66 * self.twist,
            friction: self.friction + (FRICTION - self.friction) * 0.2,
            shares: self.shares.map(|share| share + (0.25 - share) * 0.2),
            bend_range: (if is_fresh { range } else { 1.0 }, false),
        }
    }
}

/// The text from one stick, `(` or comma to the next.
#[derive(Clone, Copy)]
struct Run {
    part: usize,
    angles: DVec3,
    properties: Properties,
}

impl Run {
    fn new(part: usize, angles: DVec3, properties: Properties) -> Self {
        Self {
            part,
            angles: angles + DVec3::new(properties.twist, 0.0, properties.curvedness),
            properties,
        }
    }

    /// Slots share the circle evenly with the stick that they grow from.
    fn slot(mut self, slot: usize, slots: usize) -> Self {
        self.angles.z += (slot + 1) as f64 * TAU / (slots + 1) as f64 - PI;
        self.properties.bend_range = (1.0 / slots as f64, true);
        Self::new(self.part, self.angles, self.properties)
    }
}

/// For each `(`, in order.
fn count_slots(tokens: &[Token]) -> Vec<usize> {
    let (mut counts, mut open) = (Vec::new(), Vec::new());
    for token in tokens {
        match (token, open.last()) {
            (Token::Open, _) => {
                open.push(counts.len());
                counts.push(1);
            }
            (Token::Comma, Some(&fork)) => counts[fork] += 1,
            (Token::Close, _) => drop(open.pop()),
            _ => {}
        }
    }
    counts
}

pub(super) fn grow(tokens: Vec<Token>) -> Model {
    let mut model = Model::default();
    let mut slot_counts = count_slots(&tokens).into_iter();
    // For each open `(`: the run that it ended, the slot that is growing, and how many there are.
    let mut forks = Vec::new();
    let mut run = Run::new(0, DVec3::ZERO, Properties::FIRST);
    let (mut attachments, mut power) = (Vec::new(), 0.0);
    for token in tokens {
        match token {
            Token::Modifier('R') => run.angles.x += ROLL,
            Token::Modifier('r') => run.angles.x -= ROLL,
            Token::Modifier(letter) => run.properties.modify(letter),
            Token::Stick => {
                let (parts, Properties { length, friction, shares, .. }) =
                    (&mut model.parts, run.properties);
                if parts.is_empty() {
                    parts.push(Part { pose: Pose::IDENTITY, friction });
                }
                let pose = placed(parts[run.part].pose, run.angles, DVec3::X * length);
                model.sticks.push(Stick::new([run.part, parts.len()]));
                (run, power) =
                    (Run::new(parts.len(), DVec3::ZERO, run.properties.decayed()), shares[0]);
                parts.push(Part { pose, friction });
            }
            Token::Open => {
                let slots = slot_counts.next().unwrap_or(1);
                forks.push((run, 0, slots));
                run = run.slot(0, slots);
            }
            Token::Comma => {
                if let Some((fork, slot, slots)) = forks.last_mut() {
                    *slot += 1;
                    run = fork.slot(*slot, *slots);
                }
            }
            Token::Close => drop(forks.pop()),
            Token::Neuron(bracket) => {
                let (stick, range) = (model.sticks.len() - 1, run.properties.bend_range.0);
                attachments.push((bracket, Attachment { stick, power, range }));
            }
        }
    }
    model.neuros = wire(attachments);
    model
}

/// The latest stick, and what its muscles get unless they say otherwise.
#[derive(Clone, Copy)]
struct Attachment {
    stick: usize,
    power: f64,
    range: f64,
}

impl Attachment {
    fn neuro(self, mut kind: Kind, inputs: Vec<(usize, f64)>) -> Neuro {
        if is_muscle(&kind.class) {
            kind.suggest("p", self.power);
        }
        if kind.class == BEND {
            kind.suggest("r", self.range);
        }
        Neuro { kind, part: Some(self.stick + 1), stick: Some(self.stick), inputs }
    }
}

/// A neuro for each bracket, followed by its private sensors and effectors.
fn wire(attachments: Vec<(Bracket, Attachment)>) -> Vec<Neuro> {
    let mut count = 0;
    let first_neuro = |(bracket, _): &(Bracket, Attachment)| {
        let private = bracket.inputs.iter().filter(|input| matches!(input.0, Origin::Private(_)));
        let first = count;
        count += 1 + private.count() + bracket.outputs.len();
        first
    };
    let places: Vec<usize> = attachments.iter().map(first_neuro).collect();
    let mut neuros = Vec::with_capacity(count);
    for (Bracket { kind, inputs, outputs, .. }, attachment) in attachments {
        let own = neuros.len();
        neuros.push(attachment.neuro(kind, Vec::new()));
        for (origin, weight) in inputs {
            let source = match origin {
                Origin::Bracket(id) => places[id],
                Origin::Private(class) => {
                    neuros.push(attachment.neuro(Kind::new(&class), Vec::new()));
                    neuros.len() - 1
                }
            };
            neuros[own].inputs.push((source, weight));
        }
        let effector =
            |(class, weight): (String, _)| attachment.neuro(Kind::new(&class), vec![(own, weight)]);
        neuros.extend(outputs.into_iter().map(effector));
    }
    neuros
}
