//! The checks of a competitor. What must survive a change is its score against its rival.

use super::Bound;
use super::checks::{Rule, Unit};
use super::evidence::Evidence;

/// Half the thinnest limb of the presets, in metres. Any deeper, a solid could be pushed through.
const DEEPEST_OVERLAP: f64 = 0.03;

/// In body lengths. It is little, because a long arm can reach the cube while the rest stays put.
const LEAST_MOTION: f64 = 0.02;

/// The rules for a gait, reworded, less those that ask for lasting travel.
pub(super) fn rules(for_a_gait: Vec<Rule>, evidence: &Evidence) -> Vec<Rule> {
    let adapt = |rule: Rule| match rule.name {
        "longer" | "keeps_going" | "lands" => None,
        "travel" => Some(Rule {
            value: evidence.own.max_distance / evidence.own.body_length.max(1e-6),
            limit: LEAST_MOTION,
            finding: "moves # from its start at most".into(),
            meaning: "it stands still, and owes its score to a draw or to its rival's faults",
            ..rule
        }),
        // That trial is unopposed, so a score over 1 means that it ended past its starting line.
        "motors_off" => Some(Rule {
            value: (evidence.motors_off - 1.0).max(0.0),
            unit: Unit::Share,
            finding: "leads by # from its start alone, with its motors off".into(),
            meaning: "it falls or rolls onto the cube",
            ..rule
        }),
        _ => Some(Rule { finding: rule.finding.replace("its distance", "its score"), ..rule }),
    };
    let overlap = Rule {
        name: "overlap",
        value: evidence.own.max_self_penetration,
        unit: Unit::Metres,
        bound: Bound::AtMost,
        limit: DEEPEST_OVERLAP,
        exploit_limit: Some(3.0 * DEEPEST_OVERLAP),
        finding: "has solids # deep in each other at most".into(),
        meaning: "it reaches into the cube or its rival",
    };
    for_a_gait.into_iter().filter_map(adapt).chain([overlap]).collect()
}
