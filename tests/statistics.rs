//! The statistics of `compare`, against SciPy 1.17's values and against counting.

use sphyl_evolve::study::statistics::{holm, mann_whitney, median_interval, quantile};

#[test]
fn mann_whitney_gives_scipys_values() {
    // Exact; with ties; both above 8; one of 8; the least there can be.
    let cases: [(&[f64], &[f64], f64, f64); 5] = [
        (&[19.0, 22.0, 16.0, 29.0, 24.0], &[20.0, 11.0, 17.0, 12.0], 17.0, 0.1111111111111111),
        (&[1.0, 2.0, 2.0, 3.0, 5.0], &[2.0, 3.0, 3.0, 6.0, 7.0, 7.0], 6.0, 0.1130499788563229),
        (
            &[0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 16.0],
            &[5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0, 19.0, 21.0, 23.0],
            21.0,
            0.055013832353979004,
        ),
        (
            &[0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0],
            &[
                5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0, 19.0, 21.0, 23.0, 25.0, 27.0, 29.0, 31.0,
                33.0, 35.0, 37.0, 39.0, 41.0, 43.0,
            ],
            15.0,
            0.00039187865274821796,
        ),
        (&[1.0], &[2.0], 0.0, 1.0),
    ];
    for (a, b, u, p) in cases {
        let (test, reverse) = (mann_whitney(a, b), mann_whitney(b, a));
        assert_eq!((test.u, reverse.p), (u, test.p));
        assert!((test.p / p - 1.0).abs() < 1e-12, "{} for {p}", test.p);
        assert!((test.effect + reverse.effect - 1.0).abs() < 1e-12);
    }
    assert_eq!(mann_whitney(&[0.0; 3], &[-0.0; 4]).p, 1.0);
}

#[test]
fn the_exact_test_agrees_with_trying_every_split() {
    let split = |mask: u32| {
        let side =
            |bit| (0..10).filter(|i| mask >> i & 1 == bit).map(f64::from).collect::<Vec<_>>();
        mann_whitney(&side(1), &side(0))
    };
    let all: Vec<_> = (0..1024_u32).filter(|mask| mask.count_ones() == 4).map(split).collect();
    for test in &all {
        let as_far = all.iter().filter(|other| (other.u - 12.0).abs() >= (test.u - 12.0).abs());
        assert!((test.p - as_far.count() as f64 / 210.0).abs() < 1e-12);
    }
}

#[test]
fn holm_steps_down_and_never_falls() {
    assert_eq!(holm(&[0.25, 0.0625, 0.125, 0.125]), [0.375, 0.25, 0.375, 0.375]);
    assert_eq!(holm(&[0.75, 0.625]), [1.0, 1.0]);
}

#[test]
fn the_bootstrap_finds_the_binomial_interval() {
    // A resample of 0..=10 has a median of at most k if six draws are: 0.7% for 1, 5.1% for 2.
    let sample: Vec<f64> = (0..=10).map(f64::from).collect();
    assert_eq!(median_interval(&sample), [2.0, 8.0]);
    assert_eq!(quantile(&sample[..4], 0.25), 0.75);
}
