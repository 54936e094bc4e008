//! Genomes of virtual creatures, their variation, and their growth into bodies and brains.
//!
//! An [`Encoding`] draws random genomes, varies them, and grows each into a [`Phenotype`].
//! [`graph`] is Sims' nested directed graph; [`biomorph`], [`cells`], [`framsticks`], [`golem`]
//! and [`swarm`] are the others, and [`custom`] takes a program's own. Genes are read and edited as JSON, or through
//! [`Encoding::write_text`]; their Rust fields are hidden, and may change.
//!
//! ```
//! use sphyl_genome::{Encoding, graph::GraphEncoding, stream};
//!
//! let encoding = GraphEncoding::default();
//! let rng = &mut stream(1, &[]);
//! let (mother, father) = (encoding.random(rng), encoding.random(rng));
//! let mut child = encoding.graft(&mother, &father, rng);
//! encoding.mutate(&mut child, 2, rng);
//! match encoding.grow(&child) {
//!     Ok(creature) => println!("{} parts", creature.body.links.len()),
//!     Err(reason) => println!("rejected: {reason}"),
//! }
//! ```

pub mod biomorph;
pub mod brain;
pub mod cells;
mod colours;
pub mod custom;
mod encoding;
pub mod framsticks;
pub mod golem;
pub mod graph;
mod random;
pub mod swarm;

pub use brain::{BRAIN_RATE, Brain};
pub use colours::Colours;
pub use encoding::{Encoding, GenomeError, Inviable, Mechanism, Phenotype, Scope};
pub use rand;
pub use random::{Rng, normal, stream};

// For the crates beside this one. They may change in any release.
#[doc(hidden)]
pub mod policy;
#[doc(hidden)]
pub use encoding::within;
