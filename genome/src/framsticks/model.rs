//! What either notation develops into: parts, the sticks between them, and neurons.
//! `Model`, `Part` and `Neuro` are the names in Framsticks' SDK.

use glam::{DQuat, DVec3};
use sphyl_physics::{MAX_SPRINGS, Pose};

use super::body::SPRINGS_PER_LOOP;
use super::classes::{BEND, Kind, is_known, is_muscle, is_receptor};
use super::warnings::{Warnings, quoted};
use crate::GenomeError;

pub(super) const MAX_STICKS: usize = 500;
/// Muscles and private sensors count.
pub(super) const MAX_NEURONS: usize = 4096;
const MAX_LOOPS: usize = MAX_SPRINGS / SPRINGS_PER_LOOP;
pub(super) const FRICTION: f64 = 0.4;

/// A point with axes of its own.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) pose: Pose,
    pub(super) friction: f64,
}

/// It is fixed to its second part, and its muscles turn it about its first.
#[derive(Clone, Copy)]
pub(super) struct Stick {
    pub(super) parts: [usize; 2],
    /// The muscles that bend it and twist it.
    pub(super) muscles: [Option<usize>; 2],
    /// Whether the other sticks already join its parts.
    pub(super) closes_loop: bool,
}

impl Stick {
    pub(super) fn new(parts: [usize; 2]) -> Self {
        Self { parts, muscles: [None; 2], closes_loop: false }
    }

    pub(super) fn is_rigid(&self) -> bool {
        self.muscles == [None; 2]
    }
}

/// A neuron, a sensor or a muscle.
pub(super) struct Neuro {
    pub(super) kind: Kind,
    pub(super) part: Option<usize>,
    pub(super) stick: Option<usize>,
    /// Sources and weights.
    pub(super) inputs: Vec<(usize, f64)>,
}

#[derive(Default)]
pub(super) struct Model {
    pub(super) parts: Vec<Part>,
    pub(super) sticks: Vec<Stick>,
    pub(super) neuros: Vec<Neuro>,
    pub(super) warnings: Warnings,
}

/// Framsticks' angles, whose turn about y is left-handed.
pub(super) fn rotation(DVec3 { x, y, z }: DVec3) -> DQuat {
    DQuat::from_rotation_z(z) * DQuat::from_rotation_y(-y) * DQuat::from_rotation_x(x)
}

/// Where a stick with these angles and this offset puts its second part.
pub(super) fn placed(first: Pose, angles: DVec3, offset: DVec3) -> Pose {
    let orientation = (first.orientation * rotation(angles)).normalize();
    Pose::new(first.position + orientation * offset, orientation)
}

/// A fault of the genotype as a whole.
pub(super) fn fault(problem: impl Into<String>) -> GenomeError {
    GenomeError::new("genotype", problem)
}

/// Beyond ±10⁹ a number only overflows.
pub(super) fn number(text: &str) -> Result<f64, String> {
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite());
    value.map(|value| value.clamp(-1e9, 1e9)).ok_or(format!("{} is not a number", quoted(text)))
}

impl Model {
    /// Checks the limits, gives each stick its muscles, and finds the loops.
    pub(super) fn finish(&mut self) -> Result<(), GenomeError> {
        let at_most = |limit: usize, count: usize, things: &str| match count <= limit {
            true => Ok(()),
            false => Err(fault(format!("has {count} {things}; the limit is {limit}"))),
        };
        at_most(MAX_STICKS, self.sticks.len(), "sticks")?;
        at_most(MAX_STICKS + 1, self.parts.len(), "parts")?;
        at_most(MAX_NEURONS, self.neuros.len(), "neurons")?;
        (0..self.neuros.len()).for_each(|neuro| self.attach(neuro));
        (0..self.neuros.len()).for_each(|neuro| self.check_wiring(neuro));
        self.find_loops()?;
        let sprung = self.sticks.iter().filter(|stick| stick.closes_loop && !stick.is_rigid());
        at_most(MAX_LOOPS, sprung.count(), "loops with muscles")
    }

    fn attach(&mut self, neuro: usize) {
        let Neuro { kind: Kind { class, .. }, stick, .. } = &self.neuros[neuro];
        let warning = match stick {
            _ if !is_known(class) => {
                format!("neuron class {} is not run, and gives 0", quoted(class))
            }
            _ if !is_muscle(class) => return,
            None => "a muscle that is on no stick does nothing".into(),
            Some(stick) => match &mut self.sticks[*stick].muscles[usize::from(class != BEND)] {
                Some(_) => "a stick has two muscles of one kind, and only the first acts".into(),
                free => return *free = Some(neuro),
            },
        };
        self.warnings.add(|| warning);
    }

    /// Warns of the signals that reach nothing.
    fn check_wiring(&mut self, neuro: usize) {
        let Neuro { kind: Kind { class, .. }, part, stick, inputs } = &self.neuros[neuro];
        let mut warn = |class: &str, problem| self.warnings.add(|| quoted(class) + " " + problem);
        if is_receptor(class) && !inputs.is_empty() {
            warn(class, "takes no input, so its inputs are dropped");
        }
        match class.as_str() {
            "*" | "Rnd" => {}
            "G" if stick.is_none() => warn(class, "is on no stick, and gives 0"),
            _ if is_receptor(class) && part.is_none() => warn(class, "is on no part, and gives 0"),
            _ => {}
        }
        for source in inputs.iter().map(|input| &self.neuros[input.0].kind.class) {
            if is_muscle(source) {
                warn(source, "is a muscle and has no output, so inputs from it are dropped");
            }
        }
    }

    /// Kruskal's spanning tree, rigid sticks first: a loop with no muscle then needs no spring.
    fn find_loops(&mut self) -> Result<(), GenomeError> {
        let mut groups: Vec<usize> = (0..self.parts.len()).collect();
        for rigid in [true, false] {
            for stick in self.sticks.iter_mut().filter(|stick| stick.is_rigid() == rigid) {
                let [a, b] = stick.parts.map(|part| groups[part]);
                stick.closes_loop = a == b;
                groups.iter_mut().filter(|group| **group == b).for_each(|group| *group = a);
            }
        }
        match groups.iter().position(|&group| group != groups[0]) {
            Some(part) => Err(fault(format!("no sticks join part {part} to part 0"))),
            None => Ok(()),
        }
    }
}
