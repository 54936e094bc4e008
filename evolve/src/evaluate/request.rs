//! Trials as bytes for another process, and their records on the way back. Both ends must be the
//! same release, so neither form is ever stored.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sphyl_genome::policy::Moments;
use sphyl_genome::{Encoding, Phenotype};
use sphyl_physics::PHYSICS_VERSION;

use super::assignment::{Assignment, Purpose};
use crate::binary;
use crate::encoding::{AnyEncoding, Genome};
use crate::error::Error;
use crate::settings::Config;
use crate::trial::{Execution, Kind, Measures, Measuring, Record, Status, Trajectory, run_trials};

/// A request is a line that names the release, and then this as JSON.
#[derive(Serialize, Deserialize)]
struct Message<'a> {
    settings: Cow<'a, Config>,
    measures_all: bool,
    genomes: Vec<Cow<'a, Genome>>,
    /// The places in `genomes` of the creature and of any rival.
    trials: Vec<(usize, Option<usize>, Purpose)>,
}

fn release() -> String {
    format!("Sphyl {} with physics version {PHYSICS_VERSION}", env!("CARGO_PKG_VERSION"))
}

/// There is at least one, and they share their settings and what they measure.
pub(super) fn encode(assignments: &[Assignment<'_>]) -> Vec<u8> {
    let mut genomes: Vec<Cow<'_, Genome>> = Vec::new();
    let mut trials = Vec::new();
    for Assignment { genomes: pair, purpose, .. } in assignments {
        let [own, rival] = pair.map(|genome| {
            let genome = genome?;
            genomes.iter().position(|known| std::ptr::eq(&**known, genome)).or_else(|| {
                genomes.push(Cow::Borrowed(genome));
                Some(genomes.len() - 1)
            })
        });
        trials.extend(own.map(|own| (own, rival, *purpose)));
    }
    let Assignment { config, measuring, .. } = assignments[0];
    let measures_all = measuring == Measuring::ALL;
    let message = Message { settings: Cow::Borrowed(config), measures_all, genomes, trials };
    let text = serde_json::to_string(&message).expect("settings and genomes have a JSON form");
    format!("{}\n{text}", release()).into()
}

/// What a [`Delegate`](crate::Delegate) is asked for.
pub struct Request {
    message: Message<'static>,
    phenotypes: Vec<Arc<Phenotype>>,
}

/// One trial of a request.
pub struct Tried {
    /// What came of it.
    pub record: Record,
    /// The task's own.
    pub score: f64,
    /// If it was asked for.
    pub trajectory: Option<Trajectory>,
    /// The value of the formula `function`, for the caller to fill in.
    pub function: Option<f64>,
    moments: Moments,
}

impl Request {
    /// Reads it, and grows its creatures.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |cause: String| Error::at("a request for trials", cause);
        let text = String::from_utf8_lossy(bytes);
        let (sender, text) = text.split_once('\n').unwrap_or_default();
        if sender != release() {
            return Err(refuse(format!("is from {sender:.60}, and this worker has {}", release())));
        }
        let message: Message<'_> =
            serde_json::from_str(text).map_err(|error| refuse(error.to_string()))?;
        let encoding = AnyEncoding::new(&message.settings)?;
        let grown = message.genomes.par_iter().map(|genome| encoding.grow(genome).map(Arc::new));
        let phenotypes = grown.collect::<Result<_, _>>().map_err(|it| refuse(it.to_string()))?;
        Ok(Self { message, phenotypes })
    }

    /// Its trials, in order, or `None` if `execution` stopped them.
    pub fn run(
        &self,
        with_trajectories: bool,
        execution: &Execution,
    ) -> Result<Option<Vec<Tried>>, Error> {
        let Message { settings: config, measures_all, trials, .. } = &self.message;
        let measuring = if *measures_all { Measuring::ALL } else { config.measuring() };
        let (mut assignments, mut results) = (Vec::new(), Vec::new());
        for &(own, rival, purpose) in trials {
            let (phenotype, rival) = (&*self.phenotypes[own], rival.map(|it| &self.phenotypes[it]));
            let assignment =
                Assignment { config, phenotype, rival, genomes: [None; 2], purpose, measuring };
            let policy = phenotype.policy.as_deref();
            let policy = policy.filter(|_| matches!(purpose, Purpose::Training { .. })).cloned();
            let policy =
                policy.map(|it| if config.trial.senses { it } else { it.without_senses() });
            let trajectory =
                with_trajectories.then(|| Trajectory::new(phenotype, &assignment.plan()));
            assignments.push(assignment);
            results.push((policy, trajectory.transpose()?));
        }
        let trials = assignments.iter().zip(&mut results).map(|(it, (policy, trajectory))| {
            let trial = match policy {
                Some(policy) => it.trial().controlled_by(policy),
                None => it.trial(),
            };
            match trajectory {
                Some(trajectory) => trial.recorded_in(trajectory),
                None => trial,
            }
        });
        let Some(records) = run_trials(trials.collect(), execution) else { return Ok(None) };
        let tried = records.into_iter().zip(results).map(|(record, (policy, trajectory))| Tried {
            score: config.task.definition().fitness(&record.measures, &config.fitness),
            moments: policy.map(|policy| policy.moments).unwrap_or_default(),
            function: None,
            trajectory,
            record,
        });
        Ok(Some(tried.collect()))
    }
}

/// A reply is a list of these in bincode, which unlike JSON keeps every bit of every number.
#[derive(Serialize, Deserialize)]
struct Row {
    status: Status,
    stopped_early: bool,
    steps: u64,
    measures: Vec<f64>,
    function: Option<f64>,
    kind: Option<Kind>,
    moments: Moments,
}

impl Tried {
    /// The reply to the request that these are the trials of.
    pub fn reply(all: Vec<Self>) -> Vec<u8> {
        let row = |Self { record, function, moments, .. }| {
            let Record { status, stopped_early, steps, measures, kind } = record;
            let measures = measures.values().into();
            Row { status, stopped_early, steps, measures, function, kind, moments }
        };
        binary::encode(&Vec::from_iter(all.into_iter().map(row)))
    }
}

pub(super) struct Reply {
    pub(super) record: Record,
    /// Of what an optimiser's policy observed.
    pub(super) moments: Moments,
}

impl Reply {
    pub(super) fn decode(bytes: &[u8]) -> Option<Vec<Self>> {
        let reply = |Row { status, stopped_early, steps, measures, function, kind, moments }| {
            let measures = Measures::from_values(&measures, function)?;
            Some(Self { record: Record { status, stopped_early, steps, measures, kind }, moments })
        };
        binary::decode::<Vec<Row>>(bytes)?.into_iter().map(reply).collect()
    }
}
