//! Trials, tasks, search and run folders for evolving virtual creatures.
//!
//! Data flows one way: a [`Genome`] grows a body and a brain, a [`Trial`] of them leaves a
//! [`Record`], the [`Task`] turns that into a fitness, and the search chooses parents by it.
//! [`Evolution`] is that loop in memory, [`Run`] keeps it in a folder, and [`RunFolder`] reads one.
//! The examples `add_a_task` and `add_an_encoding` plug a program's own into it.
//!
//! ```
//! use sphyl_evolve::{Config, Execution, Evolution, Trial};
//!
//! let mut config = Config::default();
//! config.population = 16;
//! let mut evolution = Evolution::new(config)?;
//! evolution.advance(&Execution::default());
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

// docs/architecture.md gives the order in which these use each other.
mod audit;
mod binary;
mod compat;
mod encoding;
mod error;
mod evaluate;
mod evolution;
mod experiment;
mod formula;
mod population;
mod run;
mod search;
mod settings;
mod store;
mod suggest;
mod task;
mod trial;

#[doc(hidden)]
pub mod breeding;
#[doc(hidden)]
pub mod pond;
#[doc(hidden)]
pub mod study;

pub use audit::{Attempt, Audit, Bound, Check, Skipped, Verdict, audit};
pub use compat::{Bars, Control, Judgement, Nudge, Rules, Title, judge};
pub use encoding::{AnyEncoding, Genome, GenomeSettings};
pub use error::Error;
pub use evaluate::{Candidate, Evaluation, evaluate};
pub use evolution::Evolution;
pub use experiment::Override;
pub use formula::Formula;
pub use population::{
    Ancestry, Archive, Creature, Elite, Individual, Operator, Origin, Parent, Score, StatsRow,
    StatsTable, Thresholds, Totals, Victory,
};
pub use run::Run;
pub use settings::{
    AgeFitnessSettings, CompeteSettings, Config, ConfirmSettings, Contacts, CustomTask, DragLaw,
    FitnessSettings, FollowSettings, Founders, Friction, IslandSettings, LearningSettings,
    MapSettings, NewBody, Niching, OptimiserSettings, PRESETS, Pairing, PhysicsSettings,
    PondSettings, SearchMethod, SearchSettings, Task, TerrainKind, TrialSettings, WorldSettings,
};
pub use store::{ConfigSources, RunFolder};
pub use task::{Confirmation, Figure, TaskDefinition};
pub use trial::{
    Arena, Controller, Execution, Kind, Lanes, LightCourse, Measures, Measuring, Moment,
    Perturbation, Precision, Progress, Record, Status, Trial, TrialPlan, run_trials,
};

// For the `sphyl` command, as are the hidden modules. They may change in any release.
#[doc(hidden)]
pub use {
    audit::engines::{trial_in, trial_workload},
    evaluate::{ReachTest, Request, Tried, Try},
    population::Variation,
    run::{AnyRun, PondRun, RunLength},
    settings::parse_number,
    store::Trainee,
    store::{Draft, OpenCreature},
    suggest::{nearest, with_choices},
    trial::{Delegate, Motion, Tracer, Trajectory, Transition},
};
