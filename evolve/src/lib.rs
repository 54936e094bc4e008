//! Trials, tasks, search and run folders for evolving virtual creatures.
//!
//! Data flows one way: a [`Genome`] grows a body and a brain, a [`Trial`] of them leaves a
//! [`Record`], the [`Task`] turns that into a fitness, and the search chooses parents by it.
//! [`Evolution`] is that loop in memory, [`Run`] keeps it in a folder, and [`RunFolder`] reads one.
//! The examples `add_a_task` and `add_an_encoding` plug a program's own into it.
//!
//! ```
//! use sphyl_evolve::{Config, Control, Evolution, Trial};
//!
//! let mut config = Config::default();
//! config.population = 16;
//! let mut evolution = Evolution::new(config)?;
//! evolution.advance(&Control::default());
//!
//! // Replay the champion, and look at it on every tick of its brain.
//! let champion = evolution.champion().unwrap();
//! let phenotype = champion.grow()?;
//! let mut poses = Vec::new();
//! let record = Trial::new(&phenotype, champion.trial_plan(&phenotype))
//!     .observed_by(|_moment, simulation| poses.push(simulation.link_pose(0)))
//!     .run();
//! assert_eq!((record.measures.duration, poses.len()), (10.0, 601));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod binary;
mod config;
mod confirmation;
mod contest;
mod creature;
mod encoding;
mod error;
mod evolution;
mod fitness;
mod founders;
mod individual;
mod judge;
mod lineage;
mod nursery;
mod run;
mod search;
mod stats;
mod task;
mod trial;
mod world;

pub use audit::{Audit, Bound, Check, Skipped, Verdict, audit};
pub use config::{
    Config, ConfigSources, ConfirmSettings, Contacts, Override, PRESETS, PhysicsSettings,
    Precision, TrialSettings,
};
pub use contest::{CompeteSettings, Pairing};
pub use creature::Creature;
pub use encoding::{AnyEncoding, Genome, GenomeSettings};
pub use error::Error;
pub use evolution::Evolution;
pub use fitness::{FitnessSettings, Formula};
pub use founders::Founders;
pub use individual::{Individual, Operator, Origin, Parent, Score, Title};
pub use judge::{Bars, Candidate, Confirmation, Judgement, judge};
pub use lineage::Ancestry;
pub use run::{Run, RunFolder};
pub use search::{
    AgeFitnessSettings, Archive, Elite, IslandSettings, MapSettings, NewBody, SearchMethod,
    SearchSettings,
};
pub use stats::{StatsRow, StatsTable, Totals};
pub use task::{CustomTask, FollowSettings, Rules, Task};
pub use trial::{
    Arena, Control, Lanes, LightCourse, Measures, Measuring, Moment, Nudge, Progress, Record,
    Status, Trial, TrialPlan, run_trials,
};
pub use world::{Friction, WorldSettings};

// For the `sphyl` command and the crates beside this one. They may change in any release.
#[doc(hidden)]
pub mod breeding;
#[doc(hidden)]
pub mod study;
#[cfg(feature = "rapier")]
#[doc(hidden)]
pub use audit::rival::trial_in_rapier;
#[doc(hidden)]
pub use {
    audit::rival::trial_workload,
    config::parse_number,
    founders::OpenCreature,
    task::{ReachTest, Try},
    trial::Tracer,
};
