//! Biomorphs: Dawkins' rule, the bodies and gaits of the post, variation, and the text form.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use sphyl_genome::biomorph::{BiomorphEncoding, BiomorphSettings, Gait, Genome, PRESETS};
use sphyl_genome::{BRAIN_RATE, Encoding, Phenotype, stream};
use sphyl_physics::{Geometry, Model, World};

fn genome(text: &str) -> Genome {
    text.parse().unwrap()
}

fn grow(text: &str) -> Phenotype {
    BiomorphEncoding::default().grow(&genome(text)).unwrap()
}

/// The ends of every capsule's axis, at rest.
fn capsule_ends(phenotype: &Phenotype) -> Vec<DVec3> {
    let mut ends = Vec::new();
    for (link, pose) in phenotype.body.links.iter().zip(phenotype.body.rest_poses()) {
        for shape in &link.shapes {
            if let Geometry::Capsule { half_length, .. } = shape.geometry {
                ends.extend(
                    [-1.0, 1.0].map(|end| pose * shape.pose * (DVec3::X * end * half_length)),
                );
            }
        }
    }
    ends
}

#[test]
fn the_drawing_follows_dawkins_rule() {
    // His directions 0 to 7; the trunk is 2.
    fn branch(from: [f64; 2], count: i32, way: usize, g: [f64; 8], lines: &mut Vec<[[f64; 2]; 2]>) {
        let dx = [-g[1], -g[0], 0.0, g[0], g[1], g[2], 0.0, -g[2]];
        let dy = [g[5], g[4], g[3], g[4], g[5], g[6], g[7], g[6]];
        let to = [from[0] + f64::from(count) * dx[way], from[1] + f64::from(count) * dy[way]];
        lines.push([from, to]);
        if count > 1 {
            branch(to, count - 1, (way + 7) % 8, g, lines);
            branch(to, count - 1, (way + 1) % 8, g, lines);
        }
    }
    for genome in ["1 -2 3 4 -5 6 7 -8 8", "3 9 4 0 -2 -6 -3 0 4", "chess"].map(genome) {
        let mut expected = Vec::new();
        branch([0.0; 2], genome.depth, 2, genome.vectors.map(f64::from), &mut expected);
        assert_eq!(Vec::from_iter(genome.lines().iter().map(|it| [it.start, it.end])), expected);
    }
    // In the second of two segments, a gradient of 3 makes inner branches 1 + 3/2 times as long.
    let lines = genome("2 0 0 1 4 0 0 0 2  2 7  3 0").lines();
    assert_eq!((lines.len(), lines[2].end, lines[5].end), (7, [2.0, 6.0], [5.0, 19.0]));
}

#[test]
fn the_six_designs_have_the_posts_body_counts_and_extents() {
    let designs = [
        ("table", 8, 26.0),
        ("spider", 8, 41.456),
        ("snake", 16, 11.0),
        ("caterpillar", 16, 12.0),
        ("jellyfish", 8, 28.142),
        ("crab", 8, 27.192),
    ];
    for (name, bodies, extent) in designs {
        let (genes, phenotype) = (genome(name), grow(name));
        assert_eq!(phenotype.body.links.len(), bodies, "{name}");
        let reach = capsule_ends(&phenotype)
            .iter()
            .fold(0.0, |most, end| end.abs().max_element().max(most));
        assert!((reach - 3.0).abs() < 1e-9, "{name}: {reach}");
        // The trunk is depth × g4 long before scaling, so its length gives the scale.
        let trunk = 2.0 * phenotype.body.links[1].shapes[0].geometry.core_and_radius().0.x;
        let found = 3.0 * f64::from(genes.depth * genes.vectors[3]) / trunk;
        assert!((found - extent).abs() < 1e-3, "{name}: {found}");
    }
    assert!((grow("walker").body.mass() - 11.0).abs() < 1e-9);
}

#[test]
fn the_joint_depth_changes_the_joints_and_not_the_shape() {
    let sorted_ends = |phenotype: &Phenotype| {
        let round = |end: &DVec3| end.to_array().map(|x| (x * 1e4 + 0.123).floor() as i64);
        let mut ends: Vec<_> = capsule_ends(phenotype).iter().map(round).collect();
        ends.sort_unstable();
        ends
    };
    let whole = sorted_ends(&grow("1 2 3 4 5 6 7 8 8 joint_depth = 8"));
    assert_eq!(whole.len(), 2 * 255);
    for levels in 1..=8 {
        let phenotype = grow(&format!("1 2 3 4 5 6 7 8 8 joint_depth = {levels}"));
        assert_eq!(
            (phenotype.body.links.len(), sorted_ends(&phenotype)),
            (1 << levels, whole.clone())
        );
    }
}

#[test]
fn the_largest_body_is_within_the_engines_limits() {
    let mut settings = BiomorphSettings::default();
    settings.max_segments = 8;
    let largest = genome("1 2 3 4 5 6 7 8 8 8 12 9 9 joint_depth = 8");
    let body = BiomorphEncoding::new(settings).unwrap().grow(&largest).unwrap().body;
    assert_eq!(body.links.len(), 512);
    Model::new(&body, &World::land()).unwrap();
}

#[test]
fn targets_are_the_integrals_of_the_posts_speeds() {
    // (genes, actuator, share of the amplitude, phase). The actuators of a tree of three jointed
    // levels are the trunk's, then three on the left, then three on the right.
    let cases = [
        ("table", 0, 0.5, PI),
        ("table", 1, 0.5 + 0.5 / 3.0, PI),
        ("table", 6, 0.5 + 0.5 * 2.0 / 3.0, 0.0),
        ("table lag = 90", 4, 0.5 + 0.5 / 3.0, -PI / 2.0),
        ("jellyfish", 1, 0.4 + 0.6 / 3.0, 0.0),
        ("crab", 1, 0.4 + 0.6 / 3.0, PI),
        ("snake", 3, 0.7, TAU / 4.0),
        ("caterpillar", 3, 0.7, PI / 4.0),
        ("walker amplitude = 5 frequency = 2.5", 5, 0.8, PI / 2.0 + PI / 3.0),
    ];
    let mut settings = BiomorphSettings::default();
    settings.motor_cutoff = 1000.0;
    let encoding = BiomorphEncoding::new(settings).unwrap();
    for (genes, actuator, share, phase) in cases {
        let mut brain = encoding.grow(&genome(genes)).unwrap().brain;
        // The second neuron hears the first a tick late.
        brain.tick();
        let (mut angle, step) = (0.0, 1.0 / BRAIN_RATE / 100.0);
        for tick in 0..60 {
            let times = (0..100).map(|k| (f64::from(100 * tick + k) + 0.5) * step);
            angle +=
                times.map(|t| 5.0 * share * libm::sin(TAU * 2.5 * t + phase) * step).sum::<f64>();
            let target = f64::from(brain.tick()[actuator]);
            assert!(
                (target - angle).abs() < 1e-4,
                "{genes} {actuator} {tick}: {target}, not {angle}"
            );
        }
    }
}

#[test]
fn the_automatic_gait_goes_by_proportions() {
    let chosen = |text: &str| BiomorphEncoding::default().gait(&genome(text));
    assert_eq!(chosen("9 9 9 1 0 0 0 0 3"), Gait::Wiggle);
    assert_eq!(chosen("9 9 9 1 0 0 0 0 3 3"), Gait::Crawl);
    assert_eq!(chosen("1 1 1 9 9 9 9 9 3"), Gait::Crawl);
    assert_eq!(chosen("4 4 4 2 2 2 2 2 3"), Gait::Pulse);
}

#[test]
fn a_mutation_is_one_small_step_that_shows_and_keeps_a_body() {
    let mut settings = BiomorphSettings::default();
    settings.max_branches = 32;
    let (encoding, rng) = (BiomorphEncoding::new(settings).unwrap(), &mut stream(1, &[]));
    let starts = PRESETS[..7].iter().map(|preset| preset.1);
    for mut parent in starts.chain([(); 20].map(|()| encoding.random(rng))).collect::<Vec<_>>() {
        for _ in 0..100 {
            let mut child = parent;
            encoding.mutate(&mut child, 1, rng);
            let [before, after] = [parent, child].map(|genome| encoding.write_text(&genome));
            let changes =
                before.split([',', '\n']).zip(after.split([',', '\n'])).filter(|(a, b)| a != b);
            assert_eq!(changes.count(), 1, "{before}\n{after}");
            for (a, b) in parent.vectors.into_iter().zip(child.vectors) {
                assert!((a - b).abs() <= 1 || a * b == -1);
            }
            assert_eq!(encoding.read_text(&after), Ok(child));
            let grown = encoding.grow(&child).unwrap();
            assert!(child.lines() != parent.lines() || grown != encoding.grow(&parent).unwrap());
            Model::new(&grown.body, &World::land()).unwrap();

            let mate = encoding.random(rng);
            for young in
                [child, encoding.crossover(&child, &mate, rng), encoding.graft(&mate, &child, rng)]
            {
                let ends = capsule_ends(&encoding.grow(&young).unwrap());
                assert!(ends.len() / 2 <= 32 + 4, "branches and rods of the spine: {young}");
            }
            parent = child;
        }
    }
}

#[test]
fn no_text_panics_and_faults_name_their_gene() {
    let encoding = BiomorphEncoding::default();
    let place = |text: &str| encoding.read_text(text).unwrap_err().place;
    assert_eq!(place("table g4 = 0"), "g4");
    assert_eq!(place("table gradients = 1"), "gradients");
    assert_eq!(place("table colour = red"), "colour");
    assert_eq!(place("1 2 3 4 5 6 7 8 9e99"), "g9");
    for text in
        ["", "=", "= = =", "table =", "table gait = = 3", "gait = crawl", &"1 ".repeat(9999)]
    {
        assert!(encoding.read_text(text).is_err(), "{text}");
    }
    let named = "g1=4 g2=6 g3=4 g4=2 g5=-5 g6=-7 g7=-5 g8=0 depth: 4; GAIT = Crawl";
    assert_eq!(encoding.read_text(named), Ok(genome("table")));
}
