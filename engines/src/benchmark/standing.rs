//! Each engine's best answer to a question, and whether one is clearly better than another.

use super::summary::find;
use super::{Engine, Measurement, Metric, Summary};

/// One timing on a shared machine can be half as long again as the next, and the errors of chaotic
/// gaits vary as much. So a lead is this many times the other's figure.
const CLEAR_LEAD: f64 = 2.0;
/// A smaller difference never counts: a tenth of a millimetre, or a ten-thousandth of the energy.
const NEGLIGIBLE: f64 = 1e-4;

/// Less is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// The CPU seconds for a simulated one that keep a metric within this limit.
    CostOf(Metric, f64),
    /// A metric, at a step.
    At(Metric, f64),
}

/// One engine's answer for a group of workloads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// The engine, with its settings.
    pub engine: Engine,
    /// The number of blow-ups, or else the median. It is infinite for an error that is not reached.
    pub value: f64,
    /// The least that `value` could be: a limit that is not reached costs more than the finest step.
    pub at_least: f64,
    /// Those two, for each workload.
    each: Vec<[f64; 2]>,
    question: Question,
}

/// The error must hold at every finer step too, so a reference that has not converged gives none.
/// Between the last step that meets it and the first that does not, cost follows a power of error.
fn cost_of(input: &[Measurement], engine: Engine, metric: Metric, most: f64) -> Option<f64> {
    let mut runs =
        Vec::from_iter(input.iter().filter(|it| it.engine == engine && it.cause.is_none()));
    runs.sort_by(|a, b| a.dt.total_cmp(&b.dt));
    let point = |it: &&Measurement| Some((it.get(Metric::Time)? / it.dt, it.get(metric)?));
    let points = Vec::from_iter(runs.iter().map(point));
    let met = points.iter().take_while(|it| it.is_some_and(|(_, error)| error <= most)).count();
    let Some(&Some((cost, error))) = points[..met].last() else {
        return (!runs.is_empty()).then_some(f64::INFINITY);
    };
    let Some(&Some((less, more))) = points.get(met).filter(|_| error > 0.0) else {
        return Some(cost);
    };
    Some(
        cost * libm::pow((less / cost).min(1.0), libm::log(most / error) / libm::log(more / error)),
    )
}

impl Question {
    /// `None` if the engine was not asked it of this workload, or refused that.
    pub fn answer(self, input: &[Measurement], engine: Engine) -> Option<f64> {
        match self {
            Self::CostOf(metric, most) => cost_of(input, engine, metric, most),
            Self::At(metric, dt) => find(input, engine, dt, metric).or_else(|| {
                // A run that blew up has no depth or time, and must not be left out for that.
                let has_blown = find(input, engine, dt, Metric::BlowUps) == Some(1.0);
                (has_blown && matches!(metric, Metric::Penetration | Metric::Time))
                    .then_some(f64::INFINITY)
            }),
        }
    }
}

impl Standing {
    fn new(engine: Engine, question: Question, each: Vec<[f64; 2]>) -> Option<Self> {
        // Only blow-ups are not summed up by their median.
        let metric = match question {
            Question::At(Metric::BlowUps, _) => Metric::BlowUps,
            _ => Metric::Error,
        };
        let summary = |at: usize| Summary::new(metric, each.iter().map(|it| it[at]).collect());
        Some(Self { engine, value: summary(0)?.value, at_least: summary(1)?.value, each, question })
    }

    /// That of the best of these engines that answered for every workload; of equals, the first.
    pub fn best(
        group: &[Vec<Measurement>],
        engines: &[Engine],
        question: Question,
    ) -> Option<Self> {
        let standing = |&engine: &Engine| {
            let answer = |input: &Vec<Measurement>| {
                let value = question.answer(input, engine)?;
                let is_unmet = value.is_infinite() && matches!(question, Question::CostOf(..));
                let runs = input.iter().filter(|it| it.engine == engine);
                let costs = runs.filter_map(|it| Some(it.get(Metric::Time)? / it.dt));
                Some([value, costs.reduce(f64::max).filter(|_| is_unmet).unwrap_or(value)])
            };
            Self::new(engine, question, group.iter().map(answer).collect::<Option<_>>()?)
        };
        let order = |a: &Self, b: &Self| {
            a.value.total_cmp(&b.value).then(a.at_least.total_cmp(&b.at_least))
        };
        engines.iter().filter_map(standing).min_by(order)
    }

    /// Whether it has a clear lead over the group, and that on every workload or on too many of them
    /// for chance: by a two-sided sign test at 5%.
    pub fn beats(&self, other: &Self) -> bool {
        let is_time = matches!(self.question, Question::CostOf(..) | Question::At(Metric::Time, _));
        let negligible = if is_time { 0.0 } else { NEGLIGIBLE };
        let leads = |less: f64, more: f64| more > (CLEAR_LEAD * less).max(less + negligible);
        let count = |holds: &dyn Fn([f64; 2], [f64; 2]) -> bool| {
            self.each
                .iter()
                .zip(&other.each)
                .filter(|&(&ours, &theirs)| holds(ours, theirs))
                .count()
        };
        let won = count(&|ours, theirs| leads(ours[0], theirs[1]));
        let (ahead, behind) = (count(&|a, b| a[0] < b[1]), count(&|a, b| b[0] < a[1]));
        leads(self.value, other.at_least)
            && (won == self.each.len() || sign_test(ahead, behind) < 0.05)
    }
}

/// 2 P(X ≤ `behind`) for X from the binomial distribution of `ahead` + `behind` fair tries.
fn sign_test(ahead: usize, behind: usize) -> f64 {
    let log_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
    let tries = ahead + behind;
    let chance = |count: usize| {
        let ways = log_factorial(tries) - log_factorial(count) - log_factorial(tries - count);
        libm::exp(ways - tries as f64 * std::f64::consts::LN_2)
    };
    2.0 * (0..=behind).map(chance).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing(values: &[f64]) -> Standing {
        let each = values.iter().map(|&value| [value; 2]).collect();
        Standing::new(Engine::Sphyl, Question::At(Metric::Drift, 0.01), each).unwrap()
    }

    #[test]
    fn a_short_time_counts_and_a_limit_not_reached_counts_only_what_was_spent() {
        let of = |question, each| Standing::new(Engine::Sphyl, question, vec![each]).unwrap();
        let (time, cost) = (Question::At(Metric::Time, 0.01), Question::CostOf(Metric::Drift, 1.0));
        assert!(of(time, [1e-6; 2]).beats(&of(time, [2e-5; 2])));
        let beats = |spent| of(cost, [1.0; 2]).beats(&of(cost, [f64::INFINITY, spent]));
        assert!(beats(3.0) && !beats(1.5));
    }

    #[test]
    fn only_a_lead_beyond_the_noise_counts() {
        let beats = |ours: &[f64], theirs: &[f64]| standing(ours).beats(&standing(theirs));
        assert!(!beats(&[4.2], &[4.7]) && beats(&[4.2], &[9.0]) && !beats(&[1e-9], &[1e-5]));
        assert!(!beats(&[1.0, 1.0, 1.0], &[5.0, 5.0, 0.5]));
        // Nine of ten has a chance of 2 × 11 / 1024, and eight of 2 × 56 / 1024.
        assert!((sign_test(9, 1) - 22.0 / 1024.0).abs() < 1e-12);
        let theirs = |behind| [vec![0.5; behind], vec![5.0; 10 - behind]].concat();
        assert!(beats(&[1.0; 10], &theirs(1)) && !beats(&[1.0; 10], &theirs(2)));
    }
}
