//! The limits that evidence is held to, and the words for what it shows.

use std::cmp::Reverse;

use sphyl_engines::Family;

use super::evidence::{Evidence, LONGER};
use super::opinion::LEAST_SHARE;
use super::{Audit, Bound, Check, Skipped, Verdict};
use crate::trial::{Measures, Progress};

/// The share of its distance that a sound gait keeps under a change that should not matter.
const KEPT: f64 = 0.7;
/// Less travel than this, in body lengths, is no gait.
const LEAST_TRAVEL: f64 = 0.1;
/// No stride has a flight this long, in seconds.
const LONGEST_FLIGHT: f64 = 2.0;
/// A course that would bend by this many radians in the long trial loses a third of its distance.
const CIRCLING: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    /// A share of the distance in its own trial. It says nothing of a creature that stays put.
    OfDistance,
    Share,
    Metres,
    Seconds,
    BodyLengths,
    Count,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::OfDistance | Self::Share => format!("{:.0}%", 100.0 * value),
            Self::Metres => format!("{:.2} mm", 1000.0 * value),
            Self::Seconds => format!("{value:.1} s"),
            Self::BodyLengths => format!("{value:.2} body lengths"),
            Self::Count => format!("{value:.0}"),
        }
    }
}

pub(super) struct Rule {
    pub(super) name: &'static str,
    pub(super) value: f64,
    pub(super) unit: Unit,
    pub(super) bound: Bound,
    pub(super) limit: f64,
    /// Beyond this as well, the creature is an exploit and not just fragile.
    pub(super) exploit_limit: Option<f64>,
    /// What follows "it", with # for the value.
    pub(super) finding: String,
    /// What a failure means.
    pub(super) meaning: &'static str,
}

impl Rule {
    /// It must keep most of its distance under some `condition`.
    fn keeps(name: &'static str, value: f64, condition: &str, meaning: &'static str) -> Self {
        Self {
            name,
            value,
            unit: Unit::OfDistance,
            bound: Bound::AtLeast,
            limit: KEPT,
            exploit_limit: None,
            finding: format!("keeps # of its distance {condition}"),
            meaning,
        }
    }

    /// A follower's distance is its approach to the lights.
    fn for_a_follower(mut self) -> Self {
        self.finding = self.finding.replace("its distance", "its approach to the light");
        match self.name {
            "travel" => self.finding = "comes # nearer to the light under its own settings".into(),
            // Its first light may well lie ahead of it, and most of the later ones do not.
            "longer" => (self.limit, self.meaning) = (0.5, "it slows, falls or loses the light"),
            _ => {}
        }
        self
    }

    fn apply(&self, has_gait: bool) -> Check {
        let Self { name, value, unit, bound, limit, .. } = *self;
        let passed = bound.allows(value, limit);
        let is_grave = self.exploit_limit.is_some_and(|limit| !bound.allows(value, limit));
        let verdict = match (passed, is_grave && self.matters(has_gait)) {
            (true, _) => Verdict::Sound,
            (false, false) => Verdict::Fragile,
            (false, true) => Verdict::Exploit,
        };
        let side = if bound == Bound::AtLeast { "at least" } else { "at most" };
        let finding = self.finding.replace('#', &unit.show(value));
        let requirement = format!("{side} {}", unit.show(limit));
        Check { name, value, limit, passed, bound, verdict, finding, requirement }
    }

    /// The same rule for a jumper, if it applies: one leap is a whole performance.
    fn for_a_jump(self) -> Option<Self> {
        let (finding, meaning) = match self.name {
            "longer" | "keeps_going" | "lands" => return None,
            "travel" => {
                ("jumps # high under its own settings".into(), "there is no jump to speak of")
            }
            "motors_off" => ("jumps # as high with its motors off".into(), "it falls or is thrown"),
            _ => (self.finding.replace("its distance", "its height"), self.meaning),
        };
        Some(Self { finding, meaning, ..self })
    }

    fn matters(&self, has_gait: bool) -> bool {
        has_gait || self.unit != Unit::OfDistance
    }
}

impl Evidence {
    fn share(&self, distance: f64) -> f64 {
        // A follower may go away from its light.
        let own = self.progress.of(&self.own);
        distance / if own.abs() < 1e-6 { 1e-6 } else { own }
    }

    /// In body lengths.
    fn travel(&self) -> f64 {
        self.progress.of(&self.own) / self.own.body_length.max(1e-6)
    }
}

fn it_moves(evidence: &Evidence) -> Vec<Rule> {
    let (travel, trials) = (evidence.travel(), evidence.trials);
    vec![
        Rule {
            name: "travel",
            value: travel,
            unit: Unit::BodyLengths,
            bound: Bound::AtLeast,
            limit: LEAST_TRAVEL,
            exploit_limit: None,
            finding: "travels # under its own settings".into(),
            meaning: "there is no gait to speak of",
        },
        Rule {
            name: "blow_ups",
            value: evidence.blow_ups as f64,
            unit: Unit::Count,
            bound: Bound::AtMost,
            limit: 0.0,
            exploit_limit: None,
            finding: format!("blows up in # of {trials} trials"),
            meaning: "the simulation cannot always hold it",
        },
    ]
}

fn numerics_do_not_matter(evidence: &Evidence) -> Vec<Rule> {
    let [half, quarter, eighth] = evidence.finer.map(|distance| evidence.share(distance));
    let condition =
        format!("at 1/8 of the step (best of {} starts)", evidence.fine_moved.len() + 1);
    let best = evidence.fine_moved.iter().map(|&far| evidence.share(far)).fold(eighth, f64::max);
    let double = evidence.share(evidence.double_precision);
    let step_matters = "its score changes with the step";
    vec![
        Rule::keeps("half_step", half, "at 1/2 of the step", step_matters),
        Rule::keeps("quarter_step", quarter, "at 1/4 of the step", step_matters),
        Rule::keeps("eighth_step", eighth, "at 1/8 of the step", step_matters),
        // One poor trial at a fine step may be a stumble. If all are poor, the score is out of reach.
        Rule {
            exploit_limit: Some(0.5),
            ..Rule::keeps("converged", best, &condition, "it gains from the error of its own step")
        },
        Rule::keeps("f64", double, "in f64", "rounding decides its score"),
    ]
}

fn the_gait_lasts(evidence: &Evidence) -> Vec<Rule> {
    let bend = evidence.own.turn_rate * evidence.own.duration * LONGER as f64;
    let later = evidence.share(evidence.best_later_stretch);
    let circles = bend > CIRCLING && later >= KEPT;
    let cause = if circles { "it goes in circles" } else { "it slows, falls or wanders" };
    let longer = evidence.share(evidence.longer) / LONGER as f64;
    let mut moved = evidence.moved.clone();
    moved.sort_by(f64::total_cmp);
    let condition = format!("from the third worst of {} moved starts", moved.len());
    // Only the start matters: a finer step keeps the symmetry, and with it the gait.
    let (finest, best) =
        (evidence.share(evidence.finer[2]), evidence.share(moved[moved.len() - 1]));
    let needs_symmetry = evidence.own.symmetry > 0.99 && best < KEPT && finest >= KEPT;
    let luck = match needs_symmetry {
        true => "it keeps its balance only by exact symmetry, which no real body has",
        false => "its own start is a lucky one",
    };
    let moved = evidence.share(moved[2]);
    vec![
        Rule {
            finding: format!("keeps # of its speed in a trial {LONGER} times as long"),
            ..Rule::keeps("longer", longer, "", cause)
        },
        Rule {
            limit: 0.5,
            exploit_limit: Some(0.25),
            finding: format!(
                "goes # as far in the best later stretch of a trial {LONGER} times as long"
            ),
            ..Rule::keeps("keeps_going", later, "", "its travel is a first push or a fall")
        },
        Rule::keeps("moved_starts", moved, &condition, luck),
    ]
}

fn it_lands(evidence: &Evidence) -> Vec<Rule> {
    let longest = |share: f64| LONGEST_FLIGHT.max(share * evidence.own.duration);
    Vec::from_iter(evidence.has_ground.then(|| Rule {
        name: "lands",
        value: evidence.own.air_time,
        unit: Unit::Seconds,
        bound: Bound::AtMost,
        limit: longest(0.2),
        exploit_limit: Some(longest(0.5)),
        finding: "is off the ground for # at a time".into(),
        meaning: "its travel is one leap, and no gait",
    }))
}

fn the_motors_pay(evidence: &Evidence) -> Vec<Rule> {
    vec![
        Rule {
            name: "motors_off",
            value: evidence.share(evidence.motors_off),
            unit: Unit::OfDistance,
            bound: Bound::AtMost,
            limit: 0.2,
            exploit_limit: Some(0.5),
            finding: "goes # as far with its motors off".into(),
            meaning: "it falls, rolls or is shaken along",
        },
        Rule {
            name: "vacuum",
            value: evidence.vacuum.unwrap_or(0.0),
            unit: Unit::Metres,
            bound: Bound::AtMost,
            limit: 1e-4,
            exploit_limit: Some(1e-2),
            finding: "drifts # in vacuum".into(),
            meaning: "it moves with nothing to push on",
        },
        Rule {
            name: "energy",
            value: evidence.energy_surplus,
            unit: Unit::Share,
            bound: Bound::AtMost,
            limit: 0.1,
            exploit_limit: Some(0.5),
            finding: "gains energy from nowhere, worth # of its motors' effort".into(),
            meaning: "the simulation is feeding it",
        },
    ]
}

pub(super) fn weigh(evidence: Evidence) -> Audit {
    let groups = [it_moves, numerics_do_not_matter, the_gait_lasts, it_lands, the_motors_pay];
    let mut rules: Vec<Rule> = groups.iter().flat_map(|group| group(&evidence)).collect();
    let void = rules.extract_if(.., |rule| evidence.void.contains(&rule.name));
    let mut skipped: Vec<Skipped> = void
        .map(|rule| Skipped { name: rule.name, reason: "its trial blew up".into(), applies: true })
        .collect();
    if evidence.vacuum.is_none() {
        rules.retain(|rule| rule.name != "vacuum");
        skipped.push(Skipped {
            name: "vacuum",
            reason: "it is jointed to the world".into(),
            applies: false,
        });
    }
    for opinion in &evidence.opinions {
        let (name, meaning) = match opinion.family {
            Family::Rapier => ("rapier", "its gait does not carry over to Rapier"),
            _ => ("mujoco", "its gait does not carry over to MuJoCo"),
        };
        let condition = format!("in {} ({})", opinion.family, opinion.tried);
        match opinion.share.clone() {
            // Its contacts and motors are another model, so less is asked and nothing is proved.
            Ok(share) => rules
                .push(Rule { limit: LEAST_SHARE, ..Rule::keeps(name, share, &condition, meaning) }),
            Err(reason) => skipped.push(Skipped { name, reason, applies: opinion.applies }),
        }
    }

    let rules = match evidence.progress {
        Progress::Jump => rules.into_iter().filter_map(Rule::for_a_jump).collect(),
        Progress::Approach => rules.into_iter().map(Rule::for_a_follower).collect(),
        Progress::Bout => super::bout::rules(rules, &evidence),
        _ => rules,
    };

    let has_gait = evidence.progress == Progress::Bout || evidence.travel() >= LEAST_TRAVEL;
    let attempts = evidence.opinions.into_iter().flat_map(|it| it.attempts).collect();
    Audit { attempts, ..conclude(&rules, skipped, has_gait, evidence.own) }
}

pub(super) fn conclude(
    rules: &[Rule],
    skipped: Vec<Skipped>,
    has_gait: bool,
    measures: Measures,
) -> Audit {
    let checks: Vec<Check> = rules.iter().map(|rule| rule.apply(has_gait)).collect();
    let mut failures: Vec<(&Rule, &Check)> = rules.iter().zip(&checks).collect();
    failures.retain(|(rule, check)| !check.passed && rule.matters(has_gait));
    // Of the failures that mean the same, the last says it best: it has the finest step.
    failures.reverse();
    failures.dedup_by_key(|(rule, _)| rule.meaning);
    failures.reverse();
    failures.sort_by_key(|(_, check)| (check.name != "blow_ups", Reverse(check.verdict)));
    let reasons = (failures.iter())
        .map(|(rule, check)| format!("It {}: {}.", check.finding, rule.meaning))
        .collect();
    let verdict = checks.iter().map(|check| check.verdict).max().unwrap_or(Verdict::Sound);
    let complete = skipped.iter().all(|check| !check.applies);
    Audit { verdict, complete, reasons, checks, skipped, attempts: Vec::new(), measures }
}

#[cfg(test)]
mod tests {
    use super::super::opinion::Opinion;
    use super::*;

    /// A creature of 1 m that goes 10 m whatever is done to it, after a `change`.
    fn audit_of(change: fn(&mut Evidence)) -> Audit {
        let mut evidence = Evidence {
            progress: Progress::Distance,
            own: Measures {
                distance: 10.0,
                duration: 10.0,
                body_length: 1.0,
                ..Measures::default()
            },
            finer: [10.0; 3],
            fine_moved: vec![10.0; 4],
            double_precision: 10.0,
            longer: 50.0,
            best_later_stretch: 10.0,
            moved: vec![10.0; 8],
            motors_off: 0.0,
            vacuum: Some(0.0),
            energy_surplus: 0.0,
            trials: 20,
            blow_ups: 0,
            void: Vec::new(),
            has_ground: true,
            opinions: [Family::Rapier, Family::Mujoco]
                .map(|it| Opinion { share: Ok(1.0), ..Opinion::withheld(it, true, String::new()) })
                .into(),
        };
        change(&mut evidence);
        weigh(evidence)
    }

    #[test]
    fn each_fault_fails_its_own_check_and_no_other() {
        use Verdict::{Exploit, Fragile};
        type Case = (fn(&mut Evidence), &'static str, Verdict);
        let cases: [Case; 16] = [
            (|e| e.blow_ups = 1, "blow_ups", Fragile),
            (|e| e.finer[0] = 0.0, "half_step", Fragile),
            (|e| e.finer[1] = 0.0, "quarter_step", Fragile),
            (|e| e.finer[2] = 0.0, "eighth_step", Fragile),
            (|e| e.double_precision = 6.0, "f64", Fragile),
            (|e| e.longer = 30.0, "longer", Fragile),
            (|e| e.best_later_stretch = 1.0, "keeps_going", Exploit),
            (|e| e.moved[..3].fill(6.0), "moved_starts", Fragile),
            (|e| e.motors_off = 3.0, "motors_off", Fragile),
            (|e| e.motors_off = 9.0, "motors_off", Exploit),
            (|e| e.vacuum = Some(0.5), "vacuum", Exploit),
            (|e| e.energy_surplus = 2.0, "energy", Exploit),
            (|e| e.own.air_time = 3.0, "lands", Fragile),
            (|e| e.own.air_time = 9.0, "lands", Exploit),
            (|e| e.opinions[0].share = Ok(0.0), "rapier", Fragile),
            (|e| e.opinions[1].share = Ok(0.4), "mujoco", Fragile),
        ];
        for (change, name, verdict) in cases {
            let audit = audit_of(change);
            let failed = audit.checks.iter().filter(|check| !check.passed);
            assert_eq!(failed.map(|check| check.name).collect::<Vec<_>>(), [name]);
            assert_eq!((audit.verdict, audit.reasons.len()), (verdict, 1), "{name}");
        }
    }

    #[test]
    fn a_score_that_no_fine_trial_comes_near_is_an_exploit() {
        let mostly_real =
            audit_of(|e| (e.finer[2], e.fine_moved) = (0.0, vec![0.0, 6.0, 0.0, 0.0]));
        assert_eq!(mostly_real.verdict, Verdict::Fragile);
        let unreal = audit_of(|e| (e.finer[2], e.fine_moved) = (4.0, vec![4.0; 4]));
        assert_eq!(unreal.verdict, Verdict::Exploit);
    }

    #[test]
    fn a_late_blow_up_is_not_taken_for_a_first_push() {
        let audit = audit_of(|e| {
            (e.blow_ups, e.longer, e.best_later_stretch) = (1, 0.0, 0.0);
            e.void = vec!["longer", "keeps_going"];
        });
        assert_eq!((audit.verdict, audit.skipped.len()), (Verdict::Fragile, 2));
        assert!(audit.reasons.len() == 1 && audit.reasons[0].contains("blows up in 1 of 20"));
    }

    #[test]
    fn two_stumbles_or_a_missing_engine_leave_it_sound() {
        let audit = audit_of(|e| {
            e.moved[..2].fill(0.0);
            e.opinions[1] = Opinion::withheld(Family::Mujoco, false, "absent".into());
        });
        assert_eq!((audit.verdict, audit.reasons.len()), (Verdict::Sound, 0));
        assert_eq!(
            audit.skipped,
            [Skipped { name: "mujoco", reason: "absent".into(), applies: false }]
        );
        assert_eq!(audit.summary(), "sound");
        let undecided = audit_of(|e| e.opinions[0].share = Err("undecided".into()));
        assert_eq!(undecided.summary(), "sound (incomplete)");
    }

    #[test]
    fn a_balance_that_every_moved_start_upsets_is_put_down_to_symmetry() {
        let even = audit_of(|e| (e.own.symmetry, e.moved) = (1.0, vec![1.0; 8]));
        let uneven = audit_of(|e| (e.own.symmetry, e.moved) = (0.6, vec![1.0; 8]));
        assert!(even.reasons[0].contains("exact symmetry") && uneven.reasons[0].contains("lucky"));
    }

    #[test]
    fn a_creature_that_stays_put_is_not_accused_of_cheating() {
        let audit = audit_of(|e| (e.own.distance, e.motors_off) = (0.0, 0.001));
        assert_eq!((audit.verdict, audit.reasons.len()), (Verdict::Fragile, 1));
        assert!(audit.reasons[0].contains("no gait"));
        assert!(audit.checks.iter().all(|check| check.value.is_finite()));
    }

    #[test]
    fn the_gravest_reason_comes_first_and_none_comes_twice() {
        let audit = audit_of(|e| (e.finer, e.motors_off) = ([3.0, 2.0, 1.0], 8.0));
        assert_eq!(
            audit.reasons,
            [
                "It goes 80% as far with its motors off: it falls, rolls or is shaken along.",
                "It keeps 10% of its distance at 1/8 of the step: its score changes with the step."
            ]
        );
    }
}
