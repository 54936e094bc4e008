//! Which children are confirmed: from the top down, until the top share of them all has been.
//!
//! Confirming can only lower a score, so one that is under that share at first sight stays under
//! it. This matters most in generation 0, when every creature passes the threshold.

use super::{Candidate, Evaluation, confirm, evaluate};
use crate::settings::Config;
use crate::trial::Execution;

/// A round is a multiple of this many creatures, whose trials then fill SIMD lanes. No size may
/// depend on the threads or the processor.
const ROUND_UNIT: usize = 8;

fn waive(candidate: &mut Candidate<'_>, waived: bool) {
    candidate.bars.iter_mut().for_each(|thresholds| thresholds.waived = waived);
}

/// Evaluates the candidates, and leaves each with the thresholds under which [`evaluate`] alone gives the same
/// evaluation. `None` if the work was stopped.
pub(crate) fn evaluate_from_the_top(
    candidates: &mut [Candidate<'_>],
    config: &Config,
    execution: &Execution,
) -> Option<Vec<Evaluation>> {
    candidates.iter_mut().for_each(|candidate| waive(candidate, true));
    let mut evaluations = evaluate(candidates, execution)?;
    candidates.iter_mut().for_each(|candidate| waive(candidate, false));
    confirm_from_the_top(candidates, &mut evaluations, config, execution)?;
    Some(evaluations)
}

/// The second half of that, for evaluations that have not been confirmed.
pub(crate) fn confirm_from_the_top(
    candidates: &mut [Candidate<'_>],
    evaluations: &mut [Evaluation],
    config: &Config,
    execution: &Execution,
) -> Option<()> {
    let mut queue: Vec<usize> = (0..candidates.len())
        .filter(|&index| candidates[index].needs_confirming(evaluations[index].fitness))
        .collect();
    queue.sort_by(|&a, &b| evaluations[b].fitness.total_cmp(&evaluations[a].fitness));

    let wanted = ((config.confirm.share * f64::from(config.population)).round() as usize).max(1);
    let round_size = (2 * wanted).next_multiple_of(ROUND_UNIT);
    let mut done = 0;
    while let Some(&next) = queue.get(done) {
        let beats_next = |&&index: &&usize| evaluations[index].fitness > evaluations[next].fitness;
        if queue[..done].iter().filter(beats_next).count() >= wanted {
            break;
        }
        let round = &queue[done..queue.len().min(done + round_size)];
        let entrants: Vec<_> = round.iter().map(|&index| candidates[index]).collect();
        let mut confirmed: Vec<_> = round.iter().map(|&index| evaluations[index].clone()).collect();
        confirm(&entrants, &mut confirmed, execution)?;
        round
            .iter()
            .zip(confirmed)
            .for_each(|(&index, evaluation)| evaluations[index] = evaluation);
        done += round.len();
    }
    queue[done..].iter().for_each(|&index| waive(&mut candidates[index], true));
    Some(())
}
