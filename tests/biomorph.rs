//! `sphyl biomorph`, and biomorphs in trials and in evolution.

use sphyl_evolve::{Config, Creature, Genome, Status, Trial};
use sphyl_physics::glam::DVec3;

use crate::sandbox::Sandbox;

fn creature(genes: &str) -> Creature {
    Creature::new(Genome::Biomorph(genes.parse().unwrap()), Config::biomorph())
}

#[test]
fn the_file_is_an_ordinary_scored_creature() {
    let sandbox = Sandbox::new();
    sandbox.run("biomorph TABLE -o table.json").succeeds();
    let recorded = Creature::open(&sandbox.path("table.json")).unwrap().fitness;
    let outcome = &sandbox.run("eval table.json --json").succeeds().json_lines()[0];
    assert!(recorded > 0.0 && outcome["fitness"] == recorded && outcome["parts"] == 8, "{outcome}");
    for command in ["inspect", "export -o a.xml", "export -o a.glb", "render --size 64x48 -o a.png"]
    {
        sandbox.run(&format!("{command} table.json")).succeeds();
    }
}

#[test]
fn genes_are_read_as_people_type_them() {
    let sandbox = Sandbox::new();
    let drawing = |genes: &[&str]| {
        sandbox
            .run_args(&[&["--threads", "1", "biomorph"], genes, &["-o", "a.svg"]].concat())
            .succeeds();
        sandbox.text("a.svg")
    };
    let tree = drawing(&["Tree"]);
    assert_eq!(tree.matches("<line ").count(), 127);
    for typed in
        ["-2,-4,-4,3,3,0,-3,-3,7", "-2 -4 -4 3 3 0 -3 -3 7", "[-2, -4, −4, +3, 3, 0, -3, -3, 7]"]
    {
        assert_eq!(drawing(&[typed]), tree);
        assert_eq!(drawing(&typed.split(' ').collect::<Vec<_>>()), tree);
    }
}

#[test]
fn without_a_trunk_there_is_a_drawing_but_no_body() {
    let sandbox = Sandbox::new();
    let reason = ["g4", "no body", "trunk"];
    sandbox.run("biomorph 3,9,4,0,-2,-6,-3,0,4 -o a.json").refuses(&reason);
    assert!(!sandbox.path("a.json").exists());
    sandbox.run("biomorph 3,9,4,0,-2,-6,-3,0,4 -o a.svg").exits(0, &reason);
    assert_eq!(sandbox.text("a.svg").matches("<line ").count(), 15);
    sandbox.run("biomorph 0,0,0,0,0,0,0,0,1 -o a.svg").succeeds();
    assert!(!sandbox.text("a.svg").contains("NaN"));
    sandbox.write("edited.json", creature("crab g4 = 0").to_json());
    sandbox.run("eval edited.json").refuses(&reason);
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for (arguments, phrase) in [
        ("tabel", "the presets are table"),
        ("1,2,3", "there must be 9"),
        ("1,2,3,4,5,6,17,8,4", "g7: must be from -9 to 9"),
        ("1,2,3,4,5,6,7,8,30", "g9 (depth): must be from 1 to 8"),
        ("1,2.5,3,4,5,6,7,8,4", "g2: must be a small whole number"),
        ("table --gait trot", "--gait: cannot be `trot`"),
        ("table --joint-depth -1", "--joint-depth: must be from 1 to 8"),
        ("table --frequency nan", "--frequency: must be from"),
        ("walker --gait pulse", "--gait: the test walker"),
        ("table --set genome.torque=0", "`genome.torque` must be from"),
        ("table -o a.png", ".json or .svg"),
    ] {
        sandbox.run(&format!("biomorph {arguments}")).refuses(&[phrase]);
    }
}

/// The tips are found from the poses, not from the engine's own gauge of depth.
#[test]
fn no_carried_tip_sinks_into_the_ground() {
    for genes in ["spider joint_depth = 2", "caterpillar", "6,4,6,1,-3,-5,-3,2,8 joint_depth = 1"] {
        let phenotype = creature(genes).grow().unwrap();
        let mut plan = Config::biomorph().trial_plan();
        (plan.duration, plan.settle) = (2.0, 1.0);
        let mut lowest = f64::MAX;
        let trial = Trial::new(&phenotype, plan).observed_by(|_, simulation| {
            for (index, link) in phenotype.body.links.iter().enumerate() {
                let pose = simulation.link_pose(index);
                lowest = link.shapes.iter().map(|it| it.bounds(pose).0.z).fold(lowest, f64::min);
            }
        });
        assert_eq!(trial.run().status, Status::Ok);
        // A third of a twig's radius: its axis stays well above the ground.
        assert!((-0.02..0.0).contains(&lowest), "{genes}: {lowest}");
    }
}

#[test]
fn the_test_walker_walks_upright() {
    let phenotype = creature("walker").grow().unwrap();
    let mut upright = 1.0_f64;
    let trial =
        Trial::new(&phenotype, Config::biomorph().trial_plan()).observed_by(|_, simulation| {
            upright = upright.min((simulation.link_pose(0).orientation * DVec3::Z).z);
        });
    let distance = trial.run().measures.distance;
    assert!(distance > 1.0 && upright > 0.95, "{distance} m, {upright}");
}

#[test]
fn the_preset_evolves_and_its_champion_scores_what_was_recorded() {
    let sandbox = Sandbox::new();
    let small = "--population 16 --generations 4 --set trial.duration=2";
    sandbox.run(&format!("evolve --preset biomorph {small} --out run")).succeeds();
    let champion = Creature::open(&sandbox.path("run")).unwrap();
    assert!(champion.genome.encoding() == "biomorph" && champion.fitness > 0.0);
    assert_eq!(sandbox.run("eval run --json").json_lines()[0]["fitness"], champion.fitness);
}

#[test]
fn a_stored_biomorph_keeps_its_settings_and_its_name() {
    let sandbox = Sandbox::new();
    let row = |arguments: &str| -> Vec<String> {
        let table = sandbox.run(&format!("biomorph {arguments}")).succeeds().stdout;
        table.lines().nth(1).unwrap().split_whitespace().map(String::from).collect()
    };
    let (in_water, on_land) = (row("snake --set task=swim -o table.json"), row("snake"));
    assert_ne!(in_water, on_land);
    assert_eq!(row("table.json -o copy.json"), in_water);
    assert_eq!(sandbox.text("copy.json"), sandbox.text("table.json"));
    assert_eq!(row("table.json --set task=walk"), on_land);
    assert_eq!(row("table.json --gait pulse"), row("snake --gait pulse --set task=swim"));

    let tiny = "--population 8 --generations 2 --set trial.duration=1";
    sandbox.run(&format!("evolve --preset biomorph --task swim {tiny} --out run")).succeeds();
    for champion in ["run", "run@0"] {
        let outcome = &sandbox.run(&format!("eval {champion} --json")).succeeds().json_lines()[0];
        let figures =
            ["speed", "fitness"].map(|key| format!("{:.3}", outcome[key].as_f64().unwrap()));
        assert_eq!(row(champion)[4..], figures);
    }
}
