//! The regulatory network: Boolean genes of two inputs each.

use serde::{Deserialize, Serialize};

use crate::GenomeError;
use crate::encoding::within;

/// The fewest and the most genes. A cell's state has a bit for each.
pub(super) const GENES: [usize; 2] = [7, 32];
/// In hertz.
pub(super) const TEMPO: [f64; 2] = [0.4, 2.5];
/// In cycles for each cell.
pub(super) const LAG: [f64; 2] = [-0.3, 0.3];
pub(super) const TRAIT: [f64; 2] = [-1.0, 1.0];

/// What each of the first genes makes a cell do while it is on.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Divides,
    /// It divides to the side, and not along its length.
    Sideways,
    /// With the next, it gives the cell's type.
    Contracts,
    Signals,
    /// It beats up and down, and not from side to side.
    Level,
    /// It is a fin, if nothing grows from it.
    Flat,
    /// It draws the axon of the nearest sensor.
    Target,
}

/// A regulatory network, and the numbers that all its cells share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Genome {
    pub(super) genes: Vec<Gene>,
    /// Of a cell with every gene off.
    pub(super) traits: Traits,
    /// Of every nerve cell's rhythm.
    pub(super) tempo: f64,
    /// How far that rhythm falls behind along an axon.
    pub(super) lag: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gene {
    pub(super) inputs: [Signal; 2],
    /// A truth table: its next state is bit 2a + b of this, for inputs a and b.
    pub(super) rule: u8,
    pub(super) in_egg: bool,
    /// Half of these is added to the traits of a cell in which it is on.
    pub(super) effects: Traits,
}

/// What a gene can read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    /// This gene is on in the same cell.
    Own(usize),
    /// It is on in any cell that is joined to this one.
    Neighbour(usize),
    /// The cell lies in the plane of symmetry.
    Midline,
    /// Nothing grows from the cell's far end.
    Edge,
    /// The cell came of this round's division, which makes it differ from its mother.
    Newborn,
    /// It lies on the mirrored side.
    Mirrored,
}

/// Each is from −1 to 1, across the range of what it sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Traits {
    pub(super) length: f64,
    pub(super) girth: f64,
    /// How far forward a cell at the side points.
    pub(super) rake: f64,
    /// The amplitude of a motor.
    pub(super) swing: f64,
    pub(super) phase: f64,
    /// The weight of a motor's sensor.
    pub(super) reflex: f64,
}

impl Traits {
    pub(super) fn each(&mut self) -> [&mut f64; 6] {
        let Self { length, girth, rake, swing, phase, reflex } = self;
        [length, girth, rake, swing, phase, reflex]
    }

    fn check(mut self, place: &str) -> Result<(), GenomeError> {
        self.each().into_iter().try_for_each(|value| within(place, *value, TRAIT))
    }
}

impl Genome {
    /// For each gene: what it makes a cell do, its truth table, and its inputs.
    #[doc(hidden)]
    pub fn wiring(&self) -> impl Iterator<Item = (&'static str, u8, [Signal; 2])> {
        const ROLES: [&str; 7] =
            ["divides", "sideways", "contracts", "signals", "level", "flat", "target"];
        let roles = ROLES.into_iter().chain(std::iter::repeat("regulates"));
        roles.zip(&self.genes).map(|(role, gene)| (role, gene.rule, gene.inputs))
    }

    /// Of a cell in this state.
    pub(super) fn traits_of(&self, state: u32) -> Traits {
        let mut traits = self.traits;
        for (_, gene) in self.genes.iter().enumerate().filter(|(bit, _)| state >> bit & 1 == 1) {
            for (sum, effect) in traits.each().into_iter().zip({ gene.effects }.each()) {
                *sum += *effect / 2.0;
            }
        }
        traits.each().into_iter().for_each(|value| *value = value.clamp(TRAIT[0], TRAIT[1]));
        traits
    }

    pub(super) fn egg(&self) -> u32 {
        self.state_where(|gene| gene.in_egg)
    }

    /// The next state of a cell that reads its signals so.
    pub(super) fn update(&self, read: impl Fn(Signal) -> bool) -> u32 {
        self.state_where(|gene| {
            let [a, b] = gene.inputs.map(|signal| u8::from(read(signal)));
            gene.rule >> (2 * a + b) & 1 == 1
        })
    }

    fn state_where(&self, is_on: impl Fn(&Gene) -> bool) -> u32 {
        self.genes.iter().enumerate().map(|(bit, gene)| u32::from(is_on(gene)) << bit).sum()
    }

    pub(super) fn check(&self) -> Result<(), GenomeError> {
        let count = self.genes.len();
        within("the number of genes", count, GENES)?;
        for (index, gene) in self.genes.iter().enumerate() {
            gene.check(count).map_err(|error| error.inside("genes", index))?;
        }
        self.traits.check("traits")?;
        within("tempo", self.tempo, TEMPO)?;
        within("lag", self.lag, LAG)
    }
}

impl Gene {
    fn check(&self, genes: usize) -> Result<(), GenomeError> {
        for input in self.inputs {
            if let Signal::Own(gene) | Signal::Neighbour(gene) = input {
                within("inputs", gene, [0, genes - 1])?;
            }
        }
        within("rule", self.rule, [0, 15])?;
        self.effects.check("effects")
    }
}
