//! Is a gait real? The creature is tried again under other conditions, and its energy is accounted for.
//! docs/audit.md describes each check for users.

mod bout;
mod checks;
mod energy;
pub(crate) mod engines;
mod evidence;
mod opinion;
mod swarm;

use serde::Serialize;
use sphyl_genome::{Mechanism, Phenotype};

use self::evidence::Evidence;
pub use self::opinion::Attempt;
use crate::trial::{Execution, Measures, TrialPlan};

/// What an audit concludes, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It passed every check.
    Sound,
    /// Nothing shows that it cheats, but its score cannot be relied on.
    Fragile,
    /// Its score comes from an error of the simulation, or from a loophole in the trial.
    Exploit,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Which side of its limit a value must be on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    /// The limit or more.
    AtLeast,
    /// The limit or less.
    AtMost,
}

impl Bound {
    fn allows(self, value: f64, limit: f64) -> bool {
        match self {
            Self::AtLeast => value >= limit,
            Self::AtMost => value <= limit,
        }
    }
}

/// One measurement, held to a limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// A stable name, such as `eighth_step`.
    pub name: &'static str,
    /// What was measured.
    pub value: f64,
    /// What a sound creature is held to.
    pub limit: f64,
    /// Whether `value` is within `limit`.
    pub passed: bool,
    /// Which side of `limit` passes.
    pub bound: Bound,
    /// What this check alone would conclude.
    pub verdict: Verdict,
    /// `value` in words: "keeps 97% of its distance at 1/8 of the step".
    pub finding: String,
    /// `limit` in words: "at least 70%".
    pub requirement: String,
}

/// A check that could not be made, and so has no part in the verdict.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The check's name.
    pub name: &'static str,
    /// Why not.
    pub reason: String,
    /// False if it has no meaning for this creature, or needs MuJoCo and that is not installed.
    pub applies: bool,
}

/// A verdict, and all that it rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The worst of the checks' verdicts.
    pub verdict: Verdict,
    /// False if a check that applies to the creature could not be made.
    pub complete: bool,
    /// A sentence for each failure that matters: blow-ups, then the gravest. None if it is sound.
    pub reasons: Vec<String>,
    /// Every check that was made.
    pub checks: Vec<Check>,
    /// Those that were not.
    pub skipped: Vec<Skipped>,
    /// Every trial in another engine.
    pub attempts: Vec<Attempt>,
    /// The whole trial under the creature's own settings, which the others are compared with.
    pub measures: Measures,
}

impl Audit {
    /// The verdict, and whether it rests on fewer checks than it should: "sound (incomplete)".
    pub fn summary(&self) -> String {
        format!("{}{}", self.verdict, if self.complete { "" } else { " (incomplete)" })
    }
}

/// Audits a creature in the trial that scored it, or gives `None` if `execution` stopped the work.
/// The result does not depend on threads or lanes.
pub fn audit(phenotype: &Phenotype, plan: &TrialPlan, execution: &Execution) -> Option<Audit> {
    if let Mechanism::Swarm(_) = phenotype.mechanism {
        return swarm::audit(phenotype, plan, execution);
    }
    let mut audit = checks::weigh(Evidence::gather(phenotype, plan, execution)?);
    if let Mechanism::Truss(_) = phenotype.mechanism {
        // A truss is always relaxed in f64, so that trial only repeats its own.
        audit.checks.retain(|check| check.name != "f64");
    }
    Some(audit)
}
