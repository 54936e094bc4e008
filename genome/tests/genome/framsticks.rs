//! Framsticks' notations against positions worked out by hand, and their variation.

use std::f64::consts::PI;

use glam::DVec3;
use sphyl_genome::brain::{Response, Rule, Sensor, Source};
use sphyl_genome::framsticks::pool::{self, Record};
use sphyl_genome::framsticks::{FramsticksEncoding, Genome};
use sphyl_genome::{Encoding, Phenotype, stream};
use sphyl_physics::{Backend, Batch, Geometry, Model, Pose, Simulation, World};

/// A square whose last side closes the loop, with a muscle at each corner.
const SQUARE: &str = "//0\np:\np:1\np:1,1\np:y=1\nj:0,1\nj:1,2\nj:2,3\nj:3,0\n\
    n:d=\"Sin:f0=0.1\"\nn:j=0,d=|:p=1\nn:j=1,d=|:p=1\nn:j=2,d=|:p=1\nn:j=3,d=|:p=1\n\
    c:1,0,0.2\nc:2,0,-0.2\nc:3,0,0.2\nc:4,0,-0.2";

#[track_caller]
fn grown(text: &str) -> Phenotype {
    FramsticksEncoding::default().grow(&Genome::parse(text).unwrap().0).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    Genome::parse(text).unwrap_err().to_string()
}

/// The two ends of each stick, in the genotype's order, when the links are at these poses.
fn ends(creature: &Phenotype, poses: &[Pose]) -> Vec<[DVec3; 2]> {
    let mut sticks = Vec::new();
    for ((link, &pose), gene) in creature.body.links.iter().zip(poses).zip(&creature.genes) {
        if let Geometry::Capsule { half_length, .. } = link.shapes[0].geometry {
            let end = |side| pose * link.shapes[0].pose * (DVec3::X * half_length * side);
            sticks.push((gene, [end(-1.0), end(1.0)]));
        }
    }
    sticks.sort_by_key(|stick| stick.0);
    sticks.into_iter().map(|stick| stick.1).collect()
}

#[track_caller]
fn assert_tips(text: &str, expected: &[[f64; 3]]) {
    let creature = grown(text);
    let sticks = ends(&creature, &creature.body.rest_poses());
    assert_eq!(sticks.len(), expected.len(), "{text}");
    for ([_, tip], &expected) in sticks.into_iter().zip(expected) {
        assert!(tip.distance(expected.into()) < 1e-3, "{text}: {tip}, not {expected:?}");
    }
}

/// Runs a creature in vacuum, and shows its sticks' ends to `watch` at each tick.
fn run(creature: &Phenotype, ticks: u32, mut watch: impl FnMut(Vec<[DVec3; 2]>)) {
    let model = Model::new(&creature.body, &World::vacuum()).unwrap();
    let (mut batch, mut brain) = (Batch::new(Backend::Widest), creature.brain.clone());
    batch.load(0, &model, &model.rest_state(), 1.0 / 60.0);
    for _ in 0..ticks {
        let mut lane = batch.lane(0);
        lane.set_controls(brain.think(&lane, &[]));
        let poses: Vec<Pose> = (0..creature.genes.len()).map(|link| lane.link_pose(link)).collect();
        watch(ends(creature, &poses));
        batch.step();
    }
}

#[test]
fn f1_puts_parts_where_its_rules_say() {
    assert_tips("LXX", &[[1.3, 0.0, 0.0], [2.45, 0.0, 0.0]]);
    assert_tips("X(X,X)", &[[1.0, 0.0, 0.0], [1.5, -0.866, 0.0], [1.5, 0.866, 0.0]]);
    assert_tips("CXXX", &[[1.0, 0.0, 0.0], [1.946, 0.324, 0.0], [2.8, 0.845, 0.0]]);
    let rolled = [[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.5, 0.0, -0.866], [2.5, 0.0, 0.866]];
    assert_tips("XRRX(X,X)", &rolled);
    // Empty slots count, a fork may come first, and what follows a fork is never grown.
    assert_tips("/*1*/ (X,,\n lX) X(X)", &[[0.0, -1.0, 0.0], [0.0, 0.799, 0.0]]);
    // The second stick is rolled by 0.66 × 0.3 × π/2, which tips the fork after it.
    assert_tips("QXX(,,X)", &[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 0.952, 0.306]]);
}

#[test]
fn f0_takes_positional_named_and_relative_fields() {
    let text = "//0\n# a comment\np:5,5,5,m=2,vr=1,0,0\np:6,5,z=5\np:\np:,,\n\nj:0,1\n\
        j:1,2,ry=1.570796,dx=2\nj:p2=3,p1=2,,dy=0.5,rx=0";
    assert_tips(text, &[[1.0, 0.0, 0.0], [1.0, 0.0, 2.0], [1.0, 0.5, 2.0]]);
    assert_eq!(grown("/*0*/p:").body.links.len(), 1);
}

#[test]
fn muscles_take_their_power_and_range_from_where_they_are() {
    let body = grown("X(MX[|1:1]X[|,r:0.5,r:0.2][@,,p:7],,X[|:1][*])").body;
    let torques: Vec<f64> = body.actuators.iter().map(|one| one.force_range.unwrap()[1]).collect();
    let ranges: Vec<f64> = body.actuators.iter().map(|one| one.control_range.unwrap()[1]).collect();
    // M makes 0.85 of a sum of 1.6, which then decays a fifth of the way to 0.25.
    let powers = [0.53125, 0.475, 1.0];
    assert_eq!(torques.len(), 3);
    for (index, share) in [1.0 / 3.0, 0.2, 1.0].into_iter().enumerate() {
        assert!((torques[index] / torques[2] - powers[index]).abs() < 1e-12);
        assert!((ranges[index] - share * PI).abs() < 1e-12);
    }
}

#[test]
fn a_bend_muscle_turns_its_stick_about_z_from_either_end() {
    let backward = "//0\np:2\np:1\np:\nj:1,0\nj:2,1\nn:d=*\nn:j=0,d=|:p=1\nc:1,0,0.25";
    let middle = "//0\np:3\np:2\np:1\np:\nj:2,1\nj:3,2\nj:1,0\nn:d=*\nn:j=0,d=|:p=1\nc:1,0,0.25";
    for (text, [first, second]) in
        [("XX[|,*:0.25,p:1]", [0, 1]), (backward, [1, 0]), (middle, [1, 0])]
    {
        let mut turn = DVec3::ZERO;
        run(&grown(text), 120, |sticks| {
            let along = |stick: usize| sticks[stick][1] - sticks[stick][0];
            turn = along(first).cross(along(second));
        });
        assert!(turn.distance(DVec3::Z * 0.5_f64.sqrt()) < 1e-3, "{text}: {turn}");
    }
}

#[test]
fn inputs_count_brackets_and_not_private_sensors() {
    let brain = grown("X[Sin]X[T:2,Fuzzy:1][|-2:3, -1:4, 5:6, G:7, !:0.5, =:-3]").brain;
    let circuit = brain.circuit();
    let Source::Neuron(driver) = circuit.effectors[0].input.source else { panic!("no neuron") };
    let driver = &circuit.neurons[driver];
    let expected = Response::Inertial { force: 0.5, inertia: 0.0, steepness: 2.0, low: -1.0 };
    assert_eq!(driver.rule, Rule::Response(expected));
    let describe = |input: &sphyl_genome::brain::Input| match input.source {
        Source::Neuron(index) => (circuit.neurons[index].rule.name(), input.weight),
        Source::Sensor(Sensor::Tilt { link: 1, .. }) => ("tilt", input.weight),
        other => panic!("{other:?}"),
    };
    let inputs: Vec<_> = driver.inputs.iter().map(describe).collect();
    assert_eq!(inputs, [("sine", 3.0), ("inertial", 4.0), ("tilt", 7.0)]);
}

#[test]
fn sensors_feel_tilt_ground_and_smell() {
    // The second stick points 60° down, and a light hangs 2 m above its tip.
    let feel = |class: &str, height: f64, world: World| {
        let mut creature = grown(&format!("RRX(,X[|,{class}:1,r:0.1],,,)"));
        creature.body.links[0].pose.position.z = height;
        let model = Model::new(&creature.body, &world).unwrap();
        let mut batch = Batch::new(Backend::Reference);
        batch.load(0, &model, &model.rest_state(), 0.01);
        let lane = batch.lane(0);
        let light = lane.link_pose(1) * DVec3::X + 2.0 * DVec3::Z;
        let control = (0..60).map(|_| creature.brain.think(&lane, &[light])[0]).last().unwrap();
        f64::from(control) / (0.1 * PI)
    };
    // The tip's ball touches when the first stick is 0.866 + 0.07 + 0.005 m up.
    let readings = [
        (feel("G", 3.0, World::land()), -0.866),
        (feel("S", 3.0, World::land()), 0.2),
        (feel("T", 3.0, World::land()), -1.0),
        (feel("T", 0.941 + 0.866 / 4.0, World::land()), -0.25),
        (feel("T", 0.931, World::land()), 0.1),
        (feel("T", 0.931, World::sea()), -1.0),
    ];
    assert!(
        readings.iter().all(|(found, expected)| (found - expected).abs() < 1e-3),
        "{readings:?}"
    );
}

#[test]
fn a_loop_of_muscles_flexes_and_stays_closed() {
    let square = grown(SQUARE);
    assert_eq!(square.body.springs.len(), 3);
    let mut shortest_diagonal = f64::INFINITY;
    run(&square, 120, |sticks| {
        assert!(sticks[3][1].distance(sticks[0][0]) < 0.02);
        shortest_diagonal = shortest_diagonal.min(sticks[0][0].distance(sticks[1][1]));
    });
    assert!(shortest_diagonal < 1.2, "{shortest_diagonal}");
    assert!(grown(SQUARE.split_once("n:").unwrap().0).body.springs.is_empty());
}

#[test]
fn faults_are_named_and_placed() {
    let cases = [
        ("X(X,\n Z)", "line 2, column 2: `Z` means nothing"),
        ("X(X,X", "column 2: `(` is never closed"),
        ("X[1:2", "`[` is never closed"),
        ("[N]X", "before any stick"),
        ("X[0:nan]", "`nan` is not a number"),
        ("LL", "no stick"),
        ("/*4*/<X>X", "format `f4`"),
        ("//0\n#gone", "is empty"),
        ("//0\np:\np:3\nj:0,1", "line 4: the stick is 3.000 long"),
        ("//0\np:\np:1", "no sticks join part 1"),
        ("//0\np:\nj:0,1", "there is no part 1"),
        ("//0\np:\np:1\nj:0,1\nj:1,0", "already joins"),
        ("//0\np:\np:\nj:0,1,dx=1\np:\nj:2,1,dx=1", "already placed"),
        ("//0\np:sh=2", "solid"),
        (&"X".repeat(501), "501 sticks; the limit is 500"),
        (&"(".repeat(100_000), "nest over 1000"),
        (&format!("X{}", "[]".repeat(5000)), "5000 neurons"),
        (&"L".repeat(1 << 20), "256 KiB"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text).contains(cause), "no {cause:?} in {:?}", refusal(text));
    }
    let warnings = Genome::parse("X(X[S1][|][|])X").unwrap().1.join("\n");
    assert!(["never grown", "`S1`", "two muscles"].iter().all(|one| warnings.contains(one)));
}

#[test]
fn whatever_is_dropped_from_a_genotype_is_named() {
    let cases = [
        ("X[N,-1:2]", "column 2: there is no neuron at `-1`"),
        ("X[N]X[N,3:2]", "column 6: there is no neuron at `3`"),
        ("X[N]X[N,-1.5:2]", "`-1.5` is read as -1"),
        ("X[Sin,speed:2]", "`speed:2` is no input or parameter of `Sin`"),
        ("X[N,Sin]", "`Sin` is neither the class"),
        ("X[|0:1,N]", "`N` is neither the class"),
        ("X[N,0:]", "`0:` is incomplete"),
        ("X[Sin,f0:0.1,f0:0.2]", "so 0.1 is dropped"),
        ("X[Sin,f0:3]", "so 3 is read as 1"),
        ("X[G,0:1]", "`G` takes no input"),
        ("X[@][N,-1:1]", "`@` is a muscle and has no output"),
        ("WXeX", "no effect here: `W`, `e`"),
        ("//1 mine\nX", "`mine` after the format's name"),
        ("X(X(X)X,X)", "column 7: what follows"),
        ("//0\np:m=2", "line 2: `m=2` is no property"),
        ("//0\np:x=1,x=2", "so `1` is dropped"),
        ("//0\np:x=0,5", "`x=0,5` also sets `y`"),
        ("//0\np:\nn:d=\"Sin:f0=0,1\"", "line 3: `f0=0,1` also sets `t`"),
        ("//0\np:\nn:d=\"Sin:speed=2\"", "`speed=2` is no property"),
        ("//0\np:fr=9", "so 9 is read as 4"),
        ("//0\np:dn=2,vr=1,0,0", "no effect here: `dn`, `vr`, `vg`, `vb`"),
        ("//0\np:\nn:d=T", "`T` is on no part"),
        ("//0\np:\nn:p=0,d=G", "`G` is on no stick"),
        ("//0\np:\ncheckpoint:\np:", "line 3: checkpoints are dropped"),
    ];
    for (text, named) in cases {
        let warnings = Genome::parse(text).unwrap().1;
        assert!(matches!(&warnings[..], [one] if one.contains(named)), "{text}: {warnings:?}");
    }
    for clean in [SQUARE, "X[Sin,f0:0.15,,]X[|-1:1,0:4]X[@,-1:2]", "//0\np:\np:1\nj:p1=0,1"] {
        assert_eq!(Genome::parse(clean).unwrap().1, [""; 0], "{clean}");
    }
    assert_eq!(Genome::parse("X(X(X)X,X(X)X)").unwrap().1.len(), 2);
    let many = Genome::parse(&"X[a:1]".repeat(100)).unwrap().1;
    assert_eq!((many.len(), many[64].as_str()), (65, "and 36 more warnings"));
}

#[test]
fn a_typed_minus_is_read_and_a_decimal_comma_is_refused() {
    for clean in ["X[Sin,f0:-.15]X[|,-1:-4e-1]", SQUARE] {
        for sign in ["−", "–", "‑"] {
            let (genome, warnings) = Genome::parse(&clean.replace('-', sign)).unwrap();
            assert_eq!(genome.text(), clean);
            assert_eq!(warnings, [format!("`{sign}` before a number is read as `-`")]);
        }
    }
    for (text, cause) in [
        ("X[Sin,f0:0,15]", "column 2: `f0:0,15` has a decimal comma; write `f0:0.15`"),
        ("X[N]X[|-1:-0,4]", "write `-1:-0.4`"),
        ("X[0:1,5e-2]", "write `0:1.5e-2`"),
        ("//0\np:\nn:\nc:0,0,0,4", "line 4: `0,4` has a decimal comma"),
        ("//0\np:\nn:\nc:0,0,w=-1,5", "write `w=-1.5`"),
    ] {
        assert!(refusal(text).contains(cause), "no {cause:?} in {:?}", refusal(text));
    }
}

#[test]
fn a_genotype_that_was_stored_misread_grows_as_it_did() {
    let stored: Genome = serde_json::from_str(r#""X[Sin,f0:0,15]X[|,−1:0.4]X[|,-2:1,5]""#).unwrap();
    let as_read = grown("X[Sin,f0:0]X[|]X[|,-2:1]");
    assert_eq!(FramsticksEncoding::default().grow(&stored), Ok(as_read));
}

#[test]
fn text_that_is_in_no_record_is_named() {
    let mut reader = pool::read("GenePool:\nname:all\n\n\norg:\noops\ngenotype:X\ninfo:~\n\nXX\n");
    assert_eq!(reader.by_ref().map(|record| record.line()).collect::<Vec<_>>(), [5]);
    let warnings = reader.warnings();
    let starts = ["line 1: `GenePool:`", "line 6: `oops`", "line 8: `~`", "line 10: `XX`"];
    assert_eq!(warnings.len(), starts.len(), "{warnings:?}");
    assert!(warnings.iter().zip(starts).all(|(it, start)| it.starts_with(start)), "{warnings:?}");
}

#[test]
fn variation_keeps_genotypes_valid_and_within_their_limits() {
    let (encoding, rng) = (FramsticksEncoding::default(), &mut stream(1, &[]));
    let mut genomes: Vec<Genome> = (0..8).map(|_| encoding.random(rng)).collect();
    let mut changes = [0; 3];
    for round in 0..600 {
        let (a, b) = (&genomes[round % 8], &genomes[(round + 3) % 8]);
        let mut child = a.clone();
        match round % 3 {
            0 => encoding.mutate(&mut child, 3, rng),
            1 => child = encoding.crossover(a, b, rng),
            _ => child = encoding.graft(a, b, rng),
        }
        changes[round % 3] += usize::from(child != *a);
        assert!((5..=12).contains(&child.text().matches('X').count()), "{}", child.text());
        assert_eq!(Genome::parse(child.text()), Ok((child.clone(), Vec::new())));
        Model::new(&encoding.grow(&child).unwrap().body, &World::land()).unwrap();
        genomes[round % 8] = child;
    }
    assert!(changes.iter().all(|&count| count > 50), "{changes:?}");

    let mut square = Genome::parse(SQUARE).unwrap().0;
    encoding.mutate(&mut square, 50, rng);
    assert!(square.text() != SQUARE && encoding.grow(&square).unwrap().body.springs.len() == 3);
}

#[test]
fn a_record_survives_any_text_and_a_damaged_one_spares_the_next() {
    let awkward = "a~b\\~\n\norg:\nc\\";
    let text = Record::new([("name", awkward), ("genotype", "//0\np:")]).to_text();
    let records: Vec<Record> = pool::read(&format!("org:\ngenotype:~\nX\n\n{text}")).collect();
    assert_eq!(records[0].genotype(), Err("the `~` on line 2 is never closed"));
    assert_eq!((records.len(), records[1].line()), (2, 5));
    assert_eq!((records[1].get("name"), records[1].genotype()), (Some(awkward), Ok("//0\np:")));
}

#[test]
fn no_genotype_is_lost_from_a_pool_that_was_joined_or_edited() {
    let (a, b) = ("name:a\ngenotype:XX\n", "name:b\ngenotype:XXX\n");
    let pools = [
        format!("{a}\n{b}"),
        format!("org:\n{a}{b}"),
        format!("org:\n{a}\nog:\n{b}"),
        format!("org:\n{a}\n\u{FEFF}org:\n{b}\u{1A}"),
        format!("org:\n{a}info:~\nnever closed\n\norg:\n{b}info:about ~5 m\n"),
        format!("GenePool:\nname:pool\n\norg:\n{a}\nPopulation:\nname:all\n\norg:\n{b}"),
        format!("org:\n{a}\norg:\n{b}").replace('\n', "\n\n"),
    ];
    for text in pools {
        let records: Vec<Record> = pool::read(&text).collect();
        let found: Vec<_> = records.iter().map(|it| (it.get("name"), it.genotype())).collect();
        assert_eq!(found, [(Some("a"), Ok("XX")), (Some("b"), Ok("XXX"))], "{text}");
    }
    let warns = |text: &str| pool::read(text).any(|record| record.warning().is_some());
    assert!(warns("XX\nX(X,X)\n") && !warns("X(X,\n# a leg\nX)\n"));
}
