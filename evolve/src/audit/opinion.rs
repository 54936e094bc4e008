//! A second opinion: another engine's answer, once that no longer changes with its step.

use serde::Serialize;
use sphyl_engines::{Engine, EngineError, Family};
use sphyl_genome::Phenotype;
use sphyl_physics::ContactModel;

use super::engines::trial_in;
use crate::trial::{Execution, Measures, Progress, Status, TrialPlan};

/// A gait carries over if it keeps this share of its distance.
pub(super) const LEAST_SHARE: f64 = 0.5;
/// Of less travel than this, in body lengths, a share would be rounding.
const STILL: f64 = 1e-4;
/// The first step is no longer than this, in seconds, and is halved at most so many times.
const FIRST_STEP: f64 = 1.0 / 479.0;
const HALVINGS: usize = 5;
/// Answers agree if they are within this share of the creature's own distance, or of theirs if that is more.
const AGREEMENT: f64 = 0.15;
/// The work that one of an engine's settings may be given, in the seconds of [`Engine::cost`]:
/// so many, and so many more for each second of the trial.
const BUDGET: [f64; 2] = [1.0, 0.3];

/// One trial in another engine.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// As `sphyl sim --engine` names it.
    pub engine: String,
    /// The step, in seconds.
    pub dt: f64,
    /// The share of its distance that the creature kept; `None` if the trial blew up.
    pub share: Option<f64>,
}

/// What one engine made of a creature.
#[derive(Clone, Debug)]
pub(super) struct Opinion {
    pub(super) family: Family,
    /// The best share among the settings that converged, or why there is none.
    pub(super) share: Result<f64, String>,
    /// False if there is nothing to ask it.
    pub(super) applies: bool,
    /// Every answer, in words.
    pub(super) tried: String,
    pub(super) attempts: Vec<Attempt>,
}

/// The last of answers at ever finer steps, if they have converged. Two in a row must agree, and three
/// to fail a gait: an error that shrinks slowly must not be blamed on the creature.
fn converged(shares: &[Option<f64>]) -> Option<f64> {
    let last = (*shares.last()?)?;
    let count = if last >= LEAST_SHARE { 2 } else { 3 };
    let recent = &shares[shares.len().checked_sub(count)?..];
    recent
        .iter()
        .all(|it| it.is_some_and(|it| (it - last).abs() <= AGREEMENT * last.max(1.0)))
        .then_some(last)
}

fn in_words(engine: Engine, attempts: &[Attempt]) -> String {
    let share =
        |it: &Attempt| it.share.map_or("blown up".into(), |it| format!("{:.0}%", 100.0 * it));
    let shares = Vec::from_iter(attempts.iter().map(share)).join(", ");
    match attempts {
        [] => format!("{}: too slow for this body", engine.settings()),
        [first, ..] => format!("{}: {shares} from 1/{:.0} s", engine.settings(), 1.0 / first.dt),
    }
}

impl Opinion {
    pub(super) fn withheld(family: Family, applies: bool, reason: String) -> Self {
        Self { family, share: Err(reason), applies, tried: String::new(), attempts: Vec::new() }
    }

    /// `own` is the creature's trial in our engine.
    pub(super) fn of(
        family: Family,
        phenotype: &Phenotype,
        plan: &TrialPlan,
        own: &Measures,
        execution: &Execution,
    ) -> Self {
        // Each has a weakness: impulse joints with long, thin parts, and stiff contacts when they slide.
        let is_soft = plan.world.contact_model == ContactModel::Compliant;
        let engines: &[Engine] = match family {
            Family::Rapier => &[Engine::RapierImpulse, Engine::RapierMultibody],
            _ if is_soft => &[Engine::Mujoco],
            _ => &[Engine::MujocoStiff, Engine::Mujoco],
        };
        let is_still = plan.progress.of(own) < STILL * own.body_length;
        if is_still && plan.progress != Progress::Bout {
            return Self::withheld(family, false, "it does not move".into());
        } else if !phenotype.is_articulated() {
            return Self::withheld(
                family,
                false,
                format!("it moves without momentum, as no body in {family} can"),
            );
        } else if let Err(cause) = engines[0].check() {
            let (is_optional, reason) =
                (family == Family::Mujoco, format!("{family} is not here: {cause}"));
            return Self::withheld(family, !is_optional, reason);
        }
        let (body, distance) = (plan.simulated(&phenotype.body), plan.progress.of(own).max(1e-6));
        let reach = 1.2 * own.max_distance + own.body_length + 1.0;
        let settling = if plan.world.ground.is_some() { plan.settle.min(1.0) } else { 0.0 };
        let halved = || std::iter::successors(Some(plan.dt), |dt| Some(dt / 2.0));

        let (mut best, mut attempts, mut tried) = (None::<f64>, Vec::new(), Vec::new());
        let mut may_pass = false;
        for &engine in engines {
            let (mut left, first) = (BUDGET[0] + BUDGET[1] * plan.duration, attempts.len());
            let (mut shares, mut answer, mut refusal) = (Vec::new(), None, None);
            for dt in halved().skip_while(|&dt| dt > FIRST_STEP).take(1 + HALVINGS) {
                let cost = engine.cost(&body, &plan.world) * (settling + plan.duration) / dt;
                // A first answer is of no use without a second, which costs twice as much.
                if answer.is_some() || left < if shares.is_empty() { 3.0 * cost } else { cost } {
                    break;
                }
                left -= cost;
                match trial_in(
                    engine,
                    phenotype,
                    &TrialPlan { dt, ..plan.clone() },
                    reach,
                    execution,
                ) {
                    Ok(record) => {
                        let held = record.filter(|record| record.status == Status::Ok);
                        let share = held.map(|it| plan.progress.of(&it.measures) / distance);
                        attempts.push(Attempt { engine: engine.to_string(), dt, share });
                        shares.push(share);
                        answer = converged(&shares);
                    }
                    Err(cause) => (refusal, left) = (Some(cause), f64::NEG_INFINITY),
                }
            }
            let mut words = match &refusal {
                Some(cause) if shares.is_empty() => format!("{}: {cause}", engine.settings()),
                Some(cause) => {
                    format!("{}, and then {cause}", in_words(engine, &attempts[first..]))
                }
                None => in_words(engine, &attempts[first..]),
            };
            let was_cut_off = matches!(refusal, Some(EngineError::Unavailable(_)));
            may_pass |= was_cut_off
                || shares
                    .iter()
                    .rev()
                    .take(3)
                    .any(|&it| answer.is_none() && it >= Some(LEAST_SHARE));
            // Another model's failure says nothing of this one.
            let omissions = engine.omissions(&body, &plan.world);
            if let Some(omissions) = omissions.filter(|_| answer.is_some_and(|it| it < LEAST_SHARE))
            {
                (words, answer) =
                    (format!("{words}, but it {}", omissions.replace(';', ",")), None);
            }
            tried.push(words);
            best = best.into_iter().chain(answer).reduce(f64::max);
            if best.is_some_and(|it| it >= LEAST_SHARE) {
                break;
            }
        }
        // One setting's failure does not count while another, unconverged, passed in one of its last three.
        let (best, tried) = (best.filter(|&it| it >= LEAST_SHARE || !may_pass), tried.join("; "));
        let share = best.ok_or_else(|| format!("undecided in {family} ({tried})"));
        Self { family, share, applies: true, tried, attempts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_counts_only_once_it_has_stopped_changing() {
        let of = |shares: &[f64]| {
            converged(&Vec::from_iter(shares.iter().map(|&it| (it >= 0.0).then_some(it))))
        };
        let blown = -1.0;
        for undecided in [
            &[][..],
            &[1.0],
            &[0.28, 0.35],
            &[0.28, 0.52, 0.99],
            &[1.0, blown, 1.0],
            &[0.1, 0.2, 0.3],
        ] {
            assert_eq!(of(undecided), None, "{undecided:?}");
        }
        assert_eq!(of(&[0.28, 0.9, 0.99]), Some(0.99));
        assert_eq!(of(&[blown, 0.13, 0.14, 0.12]), Some(0.12));
    }
}
