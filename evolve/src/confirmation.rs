//! Which children are confirmed: from the top down, until the top share of them all has been.
//!
//! Confirming can only lower a score, so one that is under that share at first sight stays under
//! it. This matters most in generation 0, when every creature clears the bar.

use crate::judge::confirm;
use crate::{Candidate, Config, Control, Judgement, judge};

/// A round is a multiple of this many creatures, whose trials then fill SIMD lanes. No size may
/// depend on the threads or the processor.
const ROUND_UNIT: usize = 8;

fn waive(candidate: &mut Candidate<'_>, waived: bool) {
    candidate.bars.iter_mut().for_each(|bars| bars.waived = waived);
}

/// Judges the candidates, and leaves each with the bars under which [`judge`] alone gives the same
/// judgement. `None` if the work was stopped.
pub(crate) fn judge_from_the_top(
    candidates: &mut [Candidate<'_>],
    config: &Config,
    control: &Control,
) -> Option<Vec<Judgement>> {
    candidates.iter_mut().for_each(|candidate| waive(candidate, true));
    let mut judgements = judge(candidates, control)?;
    candidates.iter_mut().for_each(|candidate| waive(candidate, false));
    confirm_from_the_top(candidates, &mut judgements, config, control)?;
    Some(judgements)
}

/// The second half of that, for judgements that have not been confirmed.
pub(crate) fn confirm_from_the_top(
    candidates: &mut [Candidate<'_>],
    judgements: &mut [Judgement],
    config: &Config,
    control: &Control,
) -> Option<()> {
    let mut queue: Vec<usize> = (0..candidates.len())
        .filter(|&index| candidates[index].needs_confirming(judgements[index].fitness))
        .collect();
    queue.sort_by(|&a, &b| judgements[b].fitness.total_cmp(&judgements[a].fitness));

    let wanted = ((config.confirm.share * f64::from(config.population)).round() as usize).max(1);
    let round_size = (2 * wanted).next_multiple_of(ROUND_UNIT);
    let mut done = 0;
    while let Some(&next) = queue.get(done) {
        let beats_next = |&&index: &&usize| judgements[index].fitness > judgements[next].fitness;
        if queue[..done].iter().filter(beats_next).count() >= wanted {
            break;
        }
        let round = &queue[done..queue.len().min(done + round_size)];
        let entrants: Vec<_> = round.iter().map(|&index| candidates[index]).collect();
        let mut verdicts: Vec<_> = round.iter().map(|&index| judgements[index].clone()).collect();
        confirm(&entrants, &mut verdicts, control)?;
        round.iter().zip(verdicts).for_each(|(&index, verdict)| judgements[index] = verdict);
        done += round.len();
    }
    queue[done..].iter().for_each(|&index| waive(&mut candidates[index], true));
    Some(())
}
