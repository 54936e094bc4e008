//! The audit of a swarm. Its rule is exact, so there is no error to live off; but its rotation may
//! come from a lucky start, or not last.

use sphyl_genome::Phenotype;

use super::checks::{Rule, Unit, conclude};
use super::evidence::{LONGER, MOVED_STARTS};
use super::{Audit, Bound};
use crate::trial::{Execution, Perturbation, Trial, TrialPlan, run_trials};

/// Less than this is no vortex.
const LEAST_ROTATION: f64 = 0.5;

pub(super) fn audit(
    phenotype: &Phenotype,
    plan: &TrialPlan,
    execution: &Execution,
) -> Option<Audit> {
    let longer = TrialPlan { duration: plan.duration * LONGER as f64, ..plan.clone() };
    let moved = |start| TrialPlan { nudge: Some(Perturbation::slight(start)), ..plan.clone() };
    let plans = [plan.clone(), longer].into_iter().chain((0..MOVED_STARTS as u64).map(moved));
    let records = run_trials(plans.map(|plan| Trial::new(phenotype, plan)).collect(), execution)?;
    let mut rotations: Vec<f64> = records.iter().map(|record| record.measures.rotation).collect();
    rotations[2..].sort_by(f64::total_cmp);

    let rule = |name, value, condition: String, meaning| Rule {
        name,
        value,
        unit: Unit::Share,
        bound: Bound::AtLeast,
        limit: LEAST_ROTATION,
        exploit_limit: None,
        finding: format!("has a rotation of # {condition}"),
        meaning,
    };
    let starts = format!("from the third worst of {MOVED_STARTS} other starts");
    let rules = [
        rule("rotation", rotations[0], "from its own start".into(), "it makes no vortex"),
        rule(
            "longer",
            rotations[1],
            format!("in a trial {LONGER} times as long"),
            "no vortex lasts",
        ),
        rule("moved_starts", rotations[4], starts, "a vortex needs a lucky start"),
    ];
    Some(conclude(&rules, Vec::new(), true, records[0].measures.clone()))
}
