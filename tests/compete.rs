//! The task `compete`, its pairings, and the preset `sims`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use sphyl_evolve::{
    AnyEncoding, Candidate, Config, Creature, Evolution, Execution, Override, Status, Task, Trial,
    evaluate,
};
use sphyl_genome::{Encoding, Phenotype, stream};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{Body, Pose};

use crate::sandbox::{Sandbox, repository_file};

const SMALL: &str = "--task compete --population 9 --set trial.duration=0.5";

fn settings(base: Config, changes: &[&str]) -> Config {
    let changes = changes.iter().map(|change| Override::parse("--set", change).unwrap());
    base.with(&changes.collect::<Vec<_>>()).unwrap()
}

fn arena(changes: &[&str]) -> Config {
    settings(Config::default(), &[&["task=compete"], changes].concat())
}

fn from_the_zoo(name: &str) -> Arc<Phenotype> {
    let path = repository_file(&format!("zoo/{name}.json"));
    Arc::new(Creature::open(Path::new(&path)).unwrap().grow().unwrap())
}

/// Points all over each solid's core, and the radius that the solid has around them.
fn samples(body: &Body, poses: &[Pose], steps: u32) -> Vec<(DVec3, f64)> {
    let mut points = Vec::new();
    for (link, &pose) in body.links.iter().zip(poses) {
        for shape in &link.shapes {
            let (core, radius) = shape.geometry.core_and_radius();
            for step in 0..=steps {
                let x = 2.0 * f64::from(step) / f64::from(steps) - 1.0;
                let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
                let at = |(y, z)| (pose * shape.pose * (core * DVec3::new(x, y, z)), radius);
                points.extend(corners.map(at));
            }
        }
    }
    points
}

#[test]
fn every_body_starts_on_the_ground_just_behind_its_sloping_plane() {
    for preset in [Config::default(), Config::sims()] {
        let config = settings(preset, &["task=compete"]);
        let (encoding, rng) = (AnyEncoding::new(&config).unwrap(), &mut stream(1, &[]));
        let grown = (0..40).filter_map(|_| encoding.grow(&encoding.random(rng)).ok());
        let creatures: Vec<_> = grown.map(Arc::new).collect();
        assert!(creatures.len() > 20);
        for [own, rival] in creatures.as_chunks().0 {
            let poses = config.trial_plan().against(own, Some(rival)).place(&own.body).rest_poses();
            let sides = [(own, &poses[..]), (rival, &poses[own.body.links.len()..])];
            assert!(sides[0].1[0].position.x * sides[1].1[0].position.x < 0.0);
            for (creature, poses) in sides {
                let points = samples(&creature.body, poses, 1);
                let least = |of: fn(DVec3, f64) -> f64| {
                    points.iter().map(|&(at, radius)| of(at, radius)).fold(f64::MAX, f64::min)
                };
                let behind = least(|at, radius| at.x.abs() - at.z - radius * 2f64.sqrt());
                assert!((behind - config.compete.start).abs() < 1e-9, "{behind}");
                assert!((0.0..0.002).contains(&least(|at, radius| at.z - radius)));
            }
        }
    }
}

#[test]
fn all_three_touch_and_the_score_is_sims_formula_of_where_they_end() {
    let creature = Creature::open(Path::new(&repository_file("zoo/wrestler.json"))).unwrap();
    let (own, rival) = (creature.grow().unwrap(), creature.rivals().remove(0));
    let config = settings(creature.settings, &["compete.embrace=0"]);
    let (first_rival, cube) = (own.body.links.len(), own.body.links.len() + rival.body.links.len());
    let owner = |link: usize| usize::from(link >= first_rival) + usize::from(link == cube);
    let (mut poses, mut touched) = (Vec::new(), BTreeSet::new());
    let record = Trial::new(&own, config.trial_plan().against(&own, Some(&rival)))
        .observed_by(|_, simulation| {
            poses = (0..=cube).map(|link| simulation.link_pose(link)).collect();
            for contact in simulation.contacts() {
                let (a, b) = (owner(contact.link), contact.other.map(owner));
                touched.extend(b.filter(|&b| a != b).map(|b| (a.min(b), a.max(b))));
            }
        })
        .run();
    assert_eq!(touched, BTreeSet::from([(0, 1), (0, 2), (1, 2)]));

    let distance = |body: &Body, from: usize| {
        let points = samples(body, &poses[from..], 500).into_iter();
        points.map(|(at, radius)| at.distance(poses[cube].position) - radius).fold(99.0, f64::min)
    };
    let (d1, d2) = (distance(&own.body, 0), distance(&rival.body, first_rival));
    let score = Task::Compete.fitness(&record, &config.fitness);
    assert!((record.measures.cube_distance - d1).abs() < 1e-4 && d1 > 0.14);
    assert!((score - (1.0 + (d2 - d1) / (d1 + d2))).abs() < 1e-3, "{score} for {d1} and {d2}");
}

/// The wrestler steers by its photosensors, so these must be alike in both seats too.
#[test]
fn against_itself_a_creature_meets_its_own_image() {
    let (twin, config) =
        (from_the_zoo("wrestler"), arena(&["trial.duration=1", "compete.start=5"]));
    let (parts, mut worst) = (twin.body.links.len(), 0.0_f64);
    let record = Trial::new(&twin, config.trial_plan().against(&twin, Some(&twin)))
        .observed_by(|_, simulation| {
            for link in 0..parts {
                let [own, image] = [link, link + parts].map(|it| simulation.link_pose(it).position);
                worst = worst.max(own.distance(image * DVec3::new(-1.0, -1.0, 1.0)));
            }
        })
        .run();
    assert!(worst < 0.002 && record.measures.distance > 0.1, "{worst} m apart");
    assert_eq!(Task::Compete.fitness(&record, &config.fitness), 1.0);
}

#[test]
fn a_bout_is_the_same_whichever_creature_is_named_first() {
    let sandbox = Sandbox::new();
    let bout = |names: &str| sandbox.run(&format!("eval {names} --json")).succeeds().json_lines();
    let (a, b) = (&bout("hopper --against scuttler")[0], &bout("scuttler --against hopper")[0]);
    assert_eq!((&a["task"], &a["duration"]), (&"compete".into(), &8.0.into()));
    assert_eq!(
        [&a["cube_distance"], &a["rival_distance"]],
        [&b["rival_distance"], &b["cube_distance"]]
    );
    assert_ne!(a["cube_distance"], a["rival_distance"]);
    assert!((a["fitness"].as_f64().unwrap() + b["fitness"].as_f64().unwrap() - 2.0).abs() < 1e-12);
}

#[test]
fn a_creature_that_blows_up_does_not_take_its_rival_with_it() {
    let mut config = arena(&["trial.duration=3"]);
    let mut pair = ["bounder", "eel"].map(from_the_zoo).map(|creature| {
        let alone = Trial::new(&creature, config.trial_plan()).run();
        (creature, alone)
    });
    pair.sort_by(|a, b| a.1.measures.max_speed.total_cmp(&b.1.measures.max_speed));
    let [(slow, alone), (fast, too_fast)] = pair;
    // In the other seat, rounding moves the peak speed by several percent.
    config.trial.speed_limit = 1.001 * alone.measures.max_speed;
    assert!(too_fast.measures.max_speed > 1.1 * config.trial.speed_limit);
    let rivals = [[fast.clone()], [slow.clone()]];
    let sides = [(&slow, &rivals[0]), (&fast, &rivals[1])];
    let candidates = sides.map(|(own, rival)| Candidate::new(own, &config, None).against(rival));
    let evaluations = evaluate(&candidates, &Execution::default()).unwrap();
    assert_eq!((evaluations[1].status(), evaluations[1].fitness), (Status::Unstable, 0.0));
    assert_eq!(evaluations[0].fitness, Task::Compete.fitness(&alone, &config.fitness));
    assert!(evaluations[0].fitness > 0.0);
}

#[test]
fn every_pairing_resumes_exactly_and_its_champions_keep_their_scores() {
    let sandbox = Sandbox::new();
    let cases = [
        ("--set compete.pairing=all --set compete.species=1", 5..=8),
        ("--set compete.pairing=all --set compete.species=2", 2..=5),
        ("--set compete.pairing=random --set compete.species=1", 1..=1),
        (
            "--set compete.pairing=random --set compete.species=2 --set fitness.formula=score/mass",
            1..=1,
        ),
        (
            "--set compete.pairing=knockout --set compete.species=1 --set search.method=islands",
            1..=4,
        ),
        ("--set compete.past_champions=1 --set search.method=age-fitness", 1..=2),
        ("--preset sims --set compete.past_champions=0", 1..=1),
    ];
    for (flags, rivals) in cases {
        let evolve = |more: &str| sandbox.run(&format!("evolve {SMALL} {flags} {more} --force"));
        evolve("--generations 4 --out whole --threads 1").succeeds();
        evolve("--generations 2 --out broken --threads 3").succeeds();
        sandbox.run("resume broken --generations 4").succeeds();
        for file in ["stats.csv", "best.json", "ancestry.bin", "checkpoint.bin"] {
            let [a, b] = ["whole", "broken"].map(|run| sandbox.bytes(&format!("{run}/{file}")));
            assert!(a == b, "{flags}: {file}");
        }

        let best: Value = serde_json::from_str(&sandbox.text("whole/best.json")).unwrap();
        assert_eq!(best["title"]["generation"], 3);
        assert!(rivals.contains(&best["title"]["rivals"].as_array().unwrap().len()), "{flags}");
        let again = sandbox.run("eval whole@0 whole@1 whole@2 whole/best.json --json").succeeds();
        let stats = sandbox.text("whole/stats.csv");
        let recorded = stats.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().parse().ok());
        let scores = again.json_lines().into_iter().map(|line| line["fitness"].as_f64());
        assert_eq!(scores.collect::<Vec<_>>(), recorded.collect::<Vec<_>>(), "{flags}");
    }
}

#[test]
fn two_species_never_interbreed_and_survivors_are_scored_again() {
    let small = ["population=20", "trial.duration=0.3", "compete.species=2"];
    let mut evolution = Evolution::new(arena(&small)).unwrap();
    let (mut known, mut rescored) = (BTreeMap::new(), 0);
    for _ in 0..5 {
        evolution.advance(&Execution::default());
        let living = evolution.population();
        assert_eq!(living.len(), 20);
        for (place, one) in living.iter().enumerate() {
            let parents = one.origin.parent.iter().chain(&one.origin.mate);
            assert!(parents.map(|parent| known[&parent.id]).all(|(of, _)| of == place / 10));
            let before = known.insert(one.id, (place / 10, one.score.fitness));
            rescored += usize::from(before.is_some_and(|(_, was)| was != one.score.fitness));
        }
        let best = living.iter().map(|one| one.score.fitness).fold(0.0, f64::max);
        assert_eq!(evolution.champion().unwrap().fitness, best);
    }
    assert!(rescored > 0 && evolution.stats().unwrap().totals.reused == 0);
}

#[test]
fn a_fifth_survive_and_breed_in_proportion_to_their_fitness() {
    let config = settings(Config::sims(), &["population=100", "trial.duration=1"]);
    let mut evolution = Evolution::new(config).unwrap();
    evolution.advance(&Execution::default());
    let survivors = evolution.population()[..20].to_vec();
    let total: f64 = survivors.iter().map(|one| one.score.fitness).sum();
    evolution.advance(&Execution::default());
    let (old, born): (Vec<_>, Vec<_>) =
        evolution.population().into_iter().partition(|one| one.generation == 0);
    assert_eq!(old, survivors);
    for survivor in &survivors {
        let own = born.iter().filter(|one| one.origin.parent.as_ref().unwrap().id == survivor.id);
        assert!(own.clone().flat_map(|one| &one.origin.mate).all(|mate| mate.id != survivor.id));
        assert!((own.count() as f64 - 80.0 * survivor.score.fitness / total).abs() < 1.0);
    }
}

#[test]
fn the_sims_preset_takes_every_task() {
    for task in ["swim", "walk", "jump", "follow-swim", "follow-walk", "compete"] {
        let small = [&format!("task={task}"), "population=24", "trial.duration=1"];
        let mut evolution = Evolution::new(settings(Config::sims(), &small)).unwrap();
        let rows = [(); 2].map(|()| evolution.advance(&Execution::default()).unwrap());
        assert!(rows[1].totals.evaluations > 24 && rows[1].totals.unstable == 0, "{task}");
    }
}

#[test]
fn every_command_shows_both_creatures_and_the_cube() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("evolve {SMALL} --generations 2 --out run")).succeeds();
    sandbox.run("export run -o bout.xml").succeeds();
    let replayed = sandbox.run("sim bout.xml --keyframe start --duration 0.1 --json").succeeds();
    let inspected = &sandbox.run("inspect run --json").succeeds().json_lines()[0];
    let own = inspected["parts"].as_array().unwrap().len();
    let parts = own + inspected["rivals"][0]["parts"].as_u64().unwrap() as usize;
    // Three free joints of 7 numbers, and a ball of 4 for each other part.
    assert_eq!(replayed.json_lines()[0]["qpos"].as_array().unwrap().len(), 21 + 4 * (parts - 2));

    sandbox.run("export run --against run@0 -o bout.glb").succeeds();
    let glb = String::from_utf8_lossy(&sandbox.bytes("bout.glb")).into_owned();
    assert!(glb.contains("\"cube\"") && glb.contains("\"rival part 0\""));
    sandbox.run("render run -o own.png --size 64x48").succeeds();
    sandbox.run("render run --against eel -o other.png --size 64x48").succeeds();
    assert_ne!(sandbox.bytes("own.png"), sandbox.bytes("other.png"));
    let audit = sandbox.run("audit run").succeeds().stdout;
    assert!(audit.contains("overlap") && audit.contains("of its score at 1/8"), "{audit}");
}

#[test]
fn mistakes_are_refused() {
    let sandbox = Sandbox::new();
    let evolve = |flags: &str| sandbox.run(&format!("evolve {SMALL} {flags}"));
    evolve("--set compete.pairing=knockout --set compete.species=2").refuses(&["one species"]);
    evolve("--set compete.start=0.2").refuses(&["compete.start", "on the cube"]);
    evolve("--set search.method=map-elites").refuses(&["keeps old scores"]);
    evolve("--set compete.pairing=all --set population=501").refuses(&["at most 500"]);
    evolve("--generations 1 --out run").succeeds();
    sandbox.run("eval run@1").refuses(&["run@1", "from 0 to 0"]);
    sandbox.run("eval run --against nobody").refuses(&["nobody"]);
    sandbox.run("eval run --against eel --task swim").refuses(&["needs the task compete"]);

    let mut best: Value = serde_json::from_str(&sandbox.text("run/best.json")).unwrap();
    best["title"]["rivals"][0]["graph"]["nodes"] = Value::Array(Vec::new());
    sandbox.write("hollow.json", best.to_string());
    sandbox.run("eval hollow.json").refuses(&["hollow.json", "title.rivals[0]"]);
}
