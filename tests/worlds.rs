//! The `[world]` settings.

use sphyl_evolve::{Config, Creature, Override, Trial};
use sphyl_physics::glam::{DVec2, DVec3};
use sphyl_physics::{Lattice, Terrain};

use crate::sandbox::{Sandbox, repository_file};

fn with(config: &Config, settings: &str) -> Config {
    let changes = settings.split(' ').map(|change| Override::parse("--set", change).unwrap());
    config.with(&changes.collect::<Vec<_>>()).unwrap()
}

/// A zoo creature's `distance` in 2 s, and where its centre of mass was on each scored tick.
fn trial(name: &str, settings: &str) -> (f64, Vec<DVec3>) {
    let creature = Creature::open(repository_file(&format!("zoo/{name}.json")).as_ref()).unwrap();
    let plan = with(&creature.settings, &format!("trial.duration=2 {settings}")).trial_plan();
    let mut path = Vec::new();
    let record = Trial::new(&creature.grow().unwrap(), plan)
        .observed_by(|moment, it| path.extend((!moment.settling).then(|| it.centre_of_mass())))
        .run();
    (record.measures.distance, path)
}

#[test]
fn nothing_travels_on_perfect_ice_or_in_water_with_no_density() {
    assert!(trial("scuttler", "world.friction=0").0 < 1e-4);
    assert_eq!(trial("scuttler", "world.friction=0.8"), trial("scuttler", "world.friction=parts"));
    assert!(trial("eel", "world.water_density=0").0 < 1e-4);
    assert!(trial("eel", "world.water_density=1000").0 > 0.5);
}

#[test]
fn on_an_icy_slope_a_creature_slides_from_rest_as_galileo_says_and_earns_nothing() {
    let (distance, path) = trial("scuttler", "world.friction=0 world.slope=30 world.gravity=4");
    let slid = (path[120] - path[0]).dot(DVec3::new(0.75_f64.sqrt(), 0.0, 0.5));
    assert!((slid + 0.5 * (4.0 * 0.5) * 2.0 * 2.0).abs() < 0.04, "{slid}");
    assert_eq!(distance, 0.0);
}

#[test]
fn on_a_slope_the_distance_is_the_way_up() {
    let (sin, cos) = libm::sincos(5_f64.to_radians());
    let climbs = ["bounder", "hopper", "scuttler"].map(|name| {
        let (distance, path) = trial(name, "world.slope=5");
        let climb = (path[120] - path[0]).dot(DVec3::new(cos, 0.0, sin));
        assert!((distance - climb.max(0.0)).abs() < 1e-9, "{name}");
        climb
    });
    assert!(climbs.iter().any(|&climb| climb > 0.2), "{climbs:?}");
}

#[test]
fn terrain_has_the_roughness_asked_for_and_follows_its_seed() {
    let terrain = |seed: u32| -> Terrain {
        let settings = format!("task=walk world.roughness=0.05 world.terrain_seed={seed}");
        with(&Config::default(), &settings).trial_plan().world.terrain().unwrap().clone()
    };
    let (first, area) = (terrain(1), [DVec2::splat(-15.0), DVec2::splat(15.0)]);
    let squares =
        Lattice::over(area, 0.21, 30_000).places().map(|at| first.height(at) * first.height(at));
    let squares: Vec<f64> = squares.collect();
    assert!(((squares.iter().sum::<f64>() / squares.len() as f64).sqrt() - 0.05).abs() < 0.002);
    assert!(first == terrain(1) && first != terrain(2));
}

#[test]
fn a_run_on_a_rough_slope_repeats_and_is_shown_and_exported() {
    let sandbox = Sandbox::new();
    let world = "--task walk --set world.roughness=0.04 --set world.slope=8 --set world.friction=1";
    sandbox.small_run(&format!("{world} --threads 1 --out one"));
    sandbox.small_run(&format!("{world} --threads 3 --out three"));
    sandbox.assert_same_files("one", "three");
    let outcome = &sandbox.run("eval one --json").succeeds().json_lines()[0];
    assert_eq!(outcome["fitness"], sandbox.json("one/best.json")["fitness"]);

    for out in ["one.xml", "one.glb"] {
        sandbox.run(&format!("export one -o {out}")).succeeds();
    }
    assert!(sandbox.text("one.xml").contains(r#"type="hfield""#));
    assert!(String::from_utf8_lossy(&sandbox.bytes("one.glb")).contains(r#""name":"ground""#));
    sandbox.run("render one --size 64x48 -o one.png").succeeds();
}

fn terrain(settings: &str) -> Terrain {
    let settings = format!("task=walk world.roughness=0.1 {settings}");
    with(&Config::default(), &settings).trial_plan().world.terrain().unwrap().clone()
}

/// The heights at every centimetre of 30 m from the origin, on 24 bearings.
fn profiles(terrain: &Terrain) -> impl Iterator<Item = Vec<f64>> {
    (0..24).map(|bearing| {
        let way = DVec2::from_angle(f64::from(15 * bearing).to_radians());
        (0..3000).map(|at| terrain.height(way * 0.01 * f64::from(at))).collect()
    })
}

#[test]
fn steps_are_level_and_meet_a_walker_whichever_way_it_goes() {
    for seed in 1..4 {
        for heights in profiles(&terrain(&format!("world.terrain=steps world.terrain_seed={seed}")))
        {
            assert!(heights[..99].iter().all(|&height| height == 0.0));
            let rises = heights.windows(2).map(|pair| (pair[1] - pair[0]).abs() / 0.1);
            let risers: Vec<f64> = rises.filter(|&rise| rise > 1e-9).collect();
            // A centimetre may cross a corner, and so two risers.
            assert!(risers.iter().all(|rise| (rise - rise.round()).abs() < 1e-9 && *rise < 2.5));
            assert!(risers.len() >= 20, "{}", risers.len());
        }
    }
}

#[test]
fn rubble_is_as_high_as_asked_and_covers_half_the_ground() {
    let rubble = terrain("world.terrain=rubble");
    assert!(profiles(&rubble).all(|heights| heights[..99].iter().all(|&height| height == 0.0)));
    let tops: Vec<f64> = profiles(&rubble).flatten().filter(|&height| height > 0.0).collect();
    let (cover, mean) = (tops.len() as f64 / 72e3, tops.iter().sum::<f64>() / tops.len() as f64);
    assert!((0.45..0.65).contains(&cover) && (mean - 0.1).abs() < 0.01, "{cover}, {mean}");
    assert!(rubble != terrain("world.terrain=rubble world.terrain_seed=2"));
    // A terrain is still made at the ends of the settings' ranges.
    for kind in ["steps", "rubble"] {
        for (height, length) in [(0.15, 0.3), (1e-9, 0.3), (80.0, 160.0), (80.0, 1000.0)] {
            let sizes = format!("world.roughness={height} world.bump_length={length}");
            assert!(terrain(&format!("world.terrain={kind} {sizes}")).highest() > height);
        }
    }
}

#[test]
fn runs_on_steps_and_rubble_repeat_and_are_shown_and_exported() {
    for kind in ["steps", "rubble"] {
        let sandbox = Sandbox::new();
        let world = format!(
            "--task walk --set world.terrain={kind} --set world.roughness=0.06 \
             --set world.bump_length=0.4 --set world.no_load_speed=12"
        );
        sandbox.small_run(&format!("{world} --threads 1 --out one"));
        sandbox.small_run(&format!("{world} --threads 3 --lanes narrow --out three"));
        sandbox.assert_same_files("one", "three");
        for out in ["one.xml", "one.glb"] {
            sandbox.run(&format!("export one -o {out}")).succeeds();
        }
        assert!(sandbox.text("one.xml").matches(r#"type="box""#).count() > 500);
        assert!(String::from_utf8_lossy(&sandbox.bytes("one.glb")).contains(r#""name":"blocks""#));
        sandbox.run("render one --size 64x48 -o one.png").succeeds();
    }
}

#[test]
fn a_swimmer_under_every_law_repeats_agrees_with_rapier_and_says_what_its_export_lacks() {
    let sandbox = Sandbox::new();
    let world = "--task swim --set genome.shape=box --set world.box_drag=quadratic \
                 --set world.lift=1 --set world.added_mass=1 --set world.no_load_speed=12";
    sandbox.small_run(&format!("{world} --threads 1 --out one"));
    sandbox.small_run(&format!("{world} --threads 3 --lanes narrow --out three"));
    sandbox.assert_same_files("one", "three");
    let audit = &sandbox.run("audit one --json").succeeds().json_lines()[0];
    let checks = audit["checks"].as_array().unwrap();
    for (name, expected) in [("eighth_step", 1.0), ("rapier", 1.0), ("energy", 0.0)] {
        let check = checks.iter().find(|check| check["name"] == name).unwrap();
        assert!((check["value"].as_f64().unwrap() - expected).abs() < 0.05, "{check}");
    }
    let export = sandbox.run("export one -o one.xml").succeeds();
    assert!(export.stderr.contains("has no lift, has no added mass"), "{}", export.stderr);
}

#[test]
fn absurd_worlds_are_refused() {
    let sandbox = Sandbox::new();
    let cases = [
        ("world.friction=-1", "must be from 0.0 to 10.0"),
        ("world.friction=ice", "a number or \"parts\""),
        ("world.gravity=nan", "world.gravity"),
        ("world.slope=90", "world.slope"),
        ("world.roughness=0.5", "lower or longer"),
        ("world.terrain=steps --set world.roughness=0.6", "at most 0.5"),
        ("world.terrain=stairs", "steps"),
        ("world.box_drag=cubic", "quadratic"),
        ("world.added_mass=9", "world.added_mass"),
        ("world.lift=-1", "world.lift"),
        ("world.no_load_speed=-3", "or 0 for motors"),
        ("world.slope=5 --preset golem", "trusses"),
    ];
    for (setting, phrase) in cases {
        sandbox.run(&format!("evolve --print-config --set {setting}")).refuses(&[phrase]);
    }
}

/// What `eval` says of a creature in tests/exploit.
fn exploit(name: &str, flags: &str) -> serde_json::Value {
    let file = repository_file(&format!("tests/exploit/{name}.json"));
    let words: Vec<&str> =
        ["eval", &file, "--json"].into_iter().chain(flags.split_whitespace()).collect();
    Sandbox::new().run_args(&words).succeeds().json_lines().remove(0)
}

#[test]
fn tumbling_down_a_slope_is_no_jump() {
    for roughness in [0.0, 0.05] {
        let flags = format!("--set trial.early_stops=false --set world.roughness={roughness}");
        let outcome = exploit("jump-tumbles-downhill", &flags);
        assert!(outcome["max_clearance"].as_f64().unwrap() > 0.5, "{outcome}");
        assert!(outcome["fitness"].as_f64().unwrap() < 0.06, "{outcome}");
    }
}

#[test]
fn one_leap_in_low_gravity_is_no_walk_at_any_step() {
    // It leaves the ground at 1.5 m/s, so it would fly for 30 s, and keeps (2 / 30)² of its speed.
    let outcome = exploit("walker-one-leap-sound", "");
    let kept = outcome["sustained_speed"].as_f64().unwrap() / outcome["speed"].as_f64().unwrap();
    assert!((0.004..0.005).contains(&kept), "{kept}");
    // The ticks then fall unevenly between the steps.
    for flags in ["--dt 0.007", "--dt 0.02"] {
        let outcome = exploit("walker-one-leap-sound", flags);
        assert!(outcome["air_time"].as_f64().unwrap() > 9.0, "{outcome}");
        assert!(outcome["fitness"].as_f64().unwrap() < 0.02, "{outcome}");
    }
}

#[test]
fn a_terrain_with_no_height_is_warned_of() {
    let sandbox = Sandbox::new();
    let eval =
        |more| sandbox.run(&format!("eval hopper --duration 0.1 --set world.terrain=steps {more}"));
    eval("").exits(0, &["warning", "is flat while `world.roughness` is 0"]);
    assert_eq!(eval("--set world.roughness=0.05").succeeds().stderr, "");
}
