//! Bodies that develop from an egg, after Dellaert and Beer ("Toward an Evolvable Model of
//! Development for Autonomous Agent Synthesis", 1994). Theirs are flat sheets of square cells, and
//! this is an analogue in three dimensions.
//!
//! A [`Genome`] is a small Boolean network. Every cell runs it, and its state says whether the cell
//! divides, what it becomes and how it is wired.
//!
//! ```
//! use sphyl_genome::{Encoding, cells::CellsEncoding, stream};
//!
//! let encoding = CellsEncoding::default();
//! let genome = encoding.random(&mut stream(1, &[]));
//! assert!(encoding.grow(&genome)?.can_move());
//! # Ok::<(), sphyl_genome::Inviable>(())
//! ```

mod anatomy;
mod embryo;
mod network;
mod settings;
mod variation;

use sphyl_physics::{Geometry, Pose};

pub use network::Genome;
#[doc(hidden)]
pub use network::Signal;
pub use settings::CellsSettings;

use crate::graph::{GraphEncoding, GraphSettings};
use crate::{Encoding, GenomeError, Inviable, Phenotype, Rng};
use embryo::Embryo;

/// Most random networks grow nothing that moves, so up to this many are drawn for one genome.
const DRAWS: usize = 1000;
/// The same for a mutation or a mating.
const REDRAWS: usize = 4;

/// The developmental encoding, under checked settings.
#[derive(Clone, Debug, PartialEq)]
pub struct CellsEncoding {
    settings: CellsSettings,
    /// Builds the parts, joints and neurons that the cells become.
    builder: GraphEncoding,
}

/// A cell at one stage of development.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct GrownCell {
    /// The cell that it divided from. The egg is its own.
    pub mother: usize,
    /// As in [`Phenotype::genes`]: 0 for a motor, 1 a nerve, 2 a body cell and 3 a sensor.
    pub cell_type: usize,
    pub geometry: Geometry,
    pub pose: Pose,
}

impl Default for CellsEncoding {
    fn default() -> Self {
        Self::new(CellsSettings::default()).expect("the defaults are valid")
    }
}

impl CellsEncoding {
    /// Fails if a setting is outside its limits.
    pub fn new(settings: CellsSettings) -> Result<Self, GenomeError> {
        settings.check()?;
        Ok(Self { builder: GraphEncoding::new(settings.of_parts())?, settings })
    }

    /// The cells of a valid genome in their order of birth: the egg, and then after each round.
    #[doc(hidden)]
    pub fn stages(&self, genome: &Genome) -> Vec<Vec<GrownCell>> {
        // An embryo need not be viable.
        let parts =
            GraphSettings { min_parts: 1, self_collision: false, ..self.settings.of_parts() };
        let builder = GraphEncoding::new(parts).expect("the settings were checked");
        let stage = |embryo: Embryo| {
            let graph = anatomy::graph(genome, &embryo, builder.settings());
            let Phenotype { body, genes, .. } = builder.build(&graph).expect("it has no limits");
            let mut links: Vec<_> = genes.iter().zip(&body.links).zip(body.rest_poses()).collect();
            links.sort_by_key(|((cell, _), _)| **cell);
            let cells = embryo.cells.iter().zip(links).map(|(cell, ((_, link), pose))| GrownCell {
                mother: cell.mother,
                cell_type: cell.cell_type() as usize,
                geometry: link.shapes[0].geometry,
                pose: pose * link.shapes[0].pose,
            });
            cells.collect()
        };
        Embryo::develop(genome, &self.settings).map(stage).collect()
    }

    /// The first draw that grows a creature which can move, or else the last.
    fn viable(&self, draws: usize, mut draw: impl FnMut() -> Genome) -> Genome {
        let moves = |genome: &Genome| self.grow(genome).is_ok_and(|grown| grown.can_move());
        (1..draws).map(|_| draw()).find(moves).unwrap_or_else(draw)
    }
}

impl Encoding for CellsEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        self.viable(DRAWS, || variation::random(&self.settings, rng))
    }

    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        for _ in 0..count {
            *genome = self.viable(REDRAWS, || variation::mutant(genome, &self.settings, rng));
        }
    }

    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.viable(REDRAWS, || variation::crossover(a, b, rng))
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.viable(REDRAWS, || variation::graft(a, b, rng))
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        genome.check()
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        self.validate(genome).map_err(|_| Inviable::Malformed)?;
        let embryo = Embryo::develop(genome, &self.settings).last().expect("there is an egg");
        let graph = anatomy::graph(genome, &embryo, self.builder.settings());
        let mut phenotype = self.builder.build(&graph)?;
        phenotype.genes.iter_mut().for_each(|it| *it = embryo.cells[*it].cell_type() as usize);
        Ok(phenotype)
    }
}
