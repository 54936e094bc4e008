//! Order statistics and rank tests. Each follows the default of SciPy or NumPy.

use rand::Rng;
use sphyl_genome::stream;

const RESAMPLES: usize = 9999;
/// The test is exact if there are no ties, and one sample is no larger than this.
const EXACT_UP_TO: usize = 8;

/// The numbers in rising order.
pub fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

/// The value below which `share` of a sorted sample lies, by linear interpolation. NaN for none.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (low, high) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    low + (high - low) * place.fract()
}

/// A 95% interval for the median of a sorted sample: the percentile bootstrap, with a fixed seed.
pub fn median_interval(sorted: &[f64]) -> [f64; 2] {
    let count = sorted.len();
    if count < 2 {
        return [quantile(sorted, 0.5); 2];
    }
    let mut rng = stream(0, &[]);
    let mut draws = vec![0_usize; count];
    let median_of_a_resample = |_| {
        draws.fill(0);
        for _ in 0..count {
            draws[((u128::from(rng.next_u64()) * count as u128) >> 64) as usize] += 1;
        }
        let at_rank = |rank: usize| {
            let mut seen = 0;
            let reaches = |times: &usize| {
                seen += times;
                seen > rank
            };
            sorted[draws.iter().position(reaches).unwrap_or(0)]
        };
        f64::midpoint(at_rank((count - 1) / 2), at_rank(count / 2))
    };
    let medians = self::sorted((0..RESAMPLES).map(median_of_a_resample).collect());
    [0.025, 0.975].map(|share| quantile(&medians, share))
}

/// The outcome of a two-sided Mann-Whitney test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankTest {
    /// In how many pairs the first sample's value is the greater. A tie counts half.
    pub u: f64,
    /// The chance of a `u` this far from the middle, if both samples have one distribution.
    pub p: f64,
    /// Whether `p` was counted, rather than taken from the normal approximation.
    pub exact: bool,
    /// Vargha and Delaney's A: `u` as a share of all pairs. 0.5 is no effect.
    pub effect: f64,
}

/// Mann and Whitney's test, as `scipy.stats.mannwhitneyu` makes it. Neither sample may be empty.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> RankTest {
    let mut all: Vec<(f64, bool)> =
        a.iter().map(|&x| (x, true)).chain(b.iter().map(|&x| (x, false))).collect();
    all.sort_by(|x, y| x.0.total_cmp(&y.0));
    let (mut u, mut b_below, mut tie_term) = (0.0, 0.0, 0.0);
    for equals in all.chunk_by(|x, y| x.0 == y.0) {
        let (t, of_a) = (equals.len() as f64, equals.iter().filter(|x| x.1).count() as f64);
        u += of_a * (b_below + (t - of_a) / 2.0);
        b_below += t - of_a;
        tie_term += t * t * t - t;
    }
    let (pairs, n) = (a.len() as f64 * b.len() as f64, all.len() as f64);
    let (smaller, larger) = (a.len().min(b.len()), a.len().max(b.len()));
    let exact = tie_term == 0.0 && smaller <= EXACT_UP_TO;
    let tail = if exact {
        chance_of_at_most(u.min(pairs - u) as usize, smaller, larger)
    } else {
        // With the corrections for ties and for continuity.
        let variance = pairs / 12.0 * (n + 1.0 - tie_term / (n * (n - 1.0)));
        let z = ((u - pairs / 2.0).abs() - 0.5) / variance.max(0.0).sqrt();
        libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
    };
    RankTest { u, p: (2.0 * tail).min(1.0), exact, effect: u / pairs }
}

/// The orders of m + n values that give U = k number the coefficient of qᵏ in the product of
/// (1 − qⁿ⁺ⁱ) / (1 − qⁱ) for i from 1 to m. With m ≤ 8 they fit an i128 up to n = 200,000.
fn chance_of_at_most(u: usize, m: usize, n: usize) -> f64 {
    let mut counts = vec![0_i128; u + 1];
    counts[0] = 1;
    let mut orders = 1.0;
    for i in 1..=m {
        for k in (n + i..=u).rev() {
            counts[k] = counts[k].wrapping_sub(counts[k - n - i]);
        }
        for k in i..=u {
            counts[k] = counts[k].wrapping_add(counts[k - i]);
        }
        orders = orders * (n + i) as f64 / i as f64;
    }
    counts.iter().map(|&count| count as f64).sum::<f64>() / orders
}

/// Holm's step-down correction of a family of p-values, in their own order.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut corrected, mut floor) = (vec![0.0; p.len()], 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - rank) as f64).min(1.0);
        corrected[index] = floor;
    }
    corrected
}
