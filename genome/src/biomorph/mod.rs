//! Dawkins' biomorphs ("The Blind Watchmaker", 1986), with the jointed bodies and the gaits of
//! the blog post "Building Locomotion", which comments here call the original.
//!
//! A [`Genome`] unfolds into a binary tree of branches. In the plane, that is its drawing. Fanned
//! out into space and scaled to one size, it is a body whose first levels are hinged.
//!
//! ```
//! use sphyl_genome::{Encoding, biomorph::BiomorphEncoding};
//!
//! let encoding = BiomorphEncoding::default();
//! let table = encoding.read_text("[4, 6, 4, 2, -5, -7, -5, 0, 4] gait = crawl")?;
//! assert_eq!(table.lines().len(), 15);
//! assert_eq!(encoding.grow(&table)?.body.links.len(), 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod body;
mod drawing;
mod gait;
mod genes;
mod presets;
mod settings;
mod text;
mod tree;
mod variation;
mod walker;

pub use drawing::Line;
pub use gait::Gait;
pub use genes::Genome;
pub use presets::PRESETS;
pub use settings::BiomorphSettings;

use crate::{Encoding, GenomeError, Inviable, Phenotype, Rng};

/// Dawkins' encoding, under checked settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BiomorphEncoding {
    settings: BiomorphSettings,
}

impl BiomorphEncoding {
    /// Fails if a setting is outside its limits.
    pub fn new(settings: BiomorphSettings) -> Result<Self, GenomeError> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// The gait that a genome moves by: its own, or the one that [`Gait::Auto`] chooses.
    pub fn gait(&self, genome: &Genome) -> Gait {
        gait::chosen(genome, &tree::Tree::in_space(genome, &self.settings))
    }
}

impl Encoding for BiomorphEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        variation::random(&self.settings, rng)
    }

    /// Each mutation is one step in one gene, and shows in the drawing or in the gait.
    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        for _ in 0..count {
            variation::mutate_once(genome, self, rng);
        }
    }

    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        variation::crossover(a, b, rng)
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        variation::graft(a, b, rng)
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        genome.check_ranges().and_then(|()| genome.check_trunk())
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        self.validate(genome).map_err(|_| Inviable::Malformed)?;
        let grow = if genome.walker { walker::grow } else { body::grow };
        Ok(grow(genome, &self.settings))
    }

    fn write_text(&self, genome: &Genome) -> String {
        genome.to_string()
    }

    fn read_text(&self, text: &str) -> Result<Genome, GenomeError> {
        let genome = text.parse()?;
        self.validate(&genome).map(|()| genome)
    }
}
