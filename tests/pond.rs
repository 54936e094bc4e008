//! `sphyl pond`, and the commands that take a pond.

use crate::sandbox::Sandbox;
use crate::served::Served;

/// So crowded that swimmers eat, mate and die within seconds.
pub(crate) const SMALL_POND: &str = "--population 12 --set pond.size=8 --set pond.depth=2 \
    --set pond.max_food=60 --set pond.food=3 --set pond.maturity=1 --set pond.lifespan=9 \
    --set pond.capacity=20 --set trial.duration=0.5 --set confirm.enabled=false";

impl Sandbox {
    #[track_caller]
    pub(crate) fn small_pond(&self, arguments: &str) {
        self.run(&format!("pond {SMALL_POND} {arguments}")).succeeds();
    }
}

#[test]
fn a_pond_keeps_its_books_and_repeats_for_any_threads() {
    let sandbox = Sandbox::new();
    sandbox.small_pond("--duration 12 --threads 1 --out one");
    let column = |name| sandbox.column("one", name);
    assert!(sandbox.text("one/stats.csv").starts_with("time,population,births,food,mean_speed,"));
    assert_eq!(column("time"), [0.0, 5.0, 10.0, 12.0]);
    for (row, time) in column("time").into_iter().enumerate() {
        let cell = |name| column(name)[row];
        assert_eq!(cell("population"), 12.0 + cell("births") - cell("deaths"));
        assert_eq!(cell("food"), 30.0 + 3.0 * time - cell("meals"));
        assert!(cell("population") <= 20.0);
    }
    assert!(column("births")[3] > 2.0 && column("deaths")[3] >= 12.0 && column("meals")[3] > 5.0);

    sandbox.small_pond("--duration 12 --threads 5 --lanes narrow --out other");
    sandbox.assert_same_files("one", "other");
    sandbox.run("evolve --config one/config.toml --out again").succeeds();
    sandbox.assert_same_files("one", "again");
    sandbox.run("pond --config one/config.toml --seed 2 --out again --force").succeeds();
    assert_ne!(sandbox.column("again", "mean_speed"), column("mean_speed"));

    let champion = &sandbox.run("eval one --json").succeeds().json_lines()[0];
    assert_eq!(champion["fitness"], sandbox.json("one/best.json")["fitness"]);
    assert_eq!(champion["task"], "follow-swim");
}

#[test]
fn a_pond_that_is_taken_further_equals_a_longer_one_in_every_encoding() {
    for flags in [
        "--set pond.heredity=false --set pond.taste=-motor_effort",
        "--preset cells",
        "--preset framsticks",
        "--preset sims --set physics.dt=0.007 --set trial.senses=false",
        "--from snake",
    ] {
        let sandbox = Sandbox::new();
        sandbox.small_pond(&format!("{flags} --duration 7 --out whole"));
        sandbox.small_pond(&format!("{flags} --duration 1.5 --out parts"));
        sandbox.run("resume parts --duration 7").succeeds();
        sandbox.assert_same_files("whole", "parts");
        assert!(sandbox.column("whole", "births")[2] > 0.0, "{flags}");
    }
}

#[cfg(unix)]
#[test]
fn a_pond_survives_ctrl_c_and_kill_9() {
    use crate::survival::{Running, rows, wait_until};
    let sandbox = Sandbox::new();
    let lasting = "--set pond.lifespan=300 --set pond.metabolism=0";
    let running =
        Running::start(&sandbox, &format!("pond {SMALL_POND} {lasting} --duration 1e6 --out run"));
    wait_until(|| rows(&sandbox, "run") > 1);
    running.signal("INT").exits(1, &["interrupted", "`sphyl resume run` continues"]);
    let saved = rows(&sandbox, "run");
    let running = Running::start(&sandbox, "resume run");
    wait_until(|| rows(&sandbox, "run") > saved + 1);
    drop(running);

    let total = 5 * rows(&sandbox, "run") + 5;
    sandbox.run(&format!("resume run --duration {total}")).succeeds();
    sandbox.small_pond(&format!("{lasting} --duration {total} --out unbroken"));
    sandbox.assert_same_files("run", "unbroken");
}

#[test]
fn extinction_ends_it_with_a_plain_message() {
    let sandbox = Sandbox::new();
    // 150 kJ last just under 7.5 s at 20 kW, with the motors' work.
    let starved = "--set pond.max_food=0 --set pond.metabolism=20000 --set pond.maturity=99";
    let said = sandbox.run(&format!("pond {SMALL_POND} {starved} --out dead")).succeeds().stdout;
    assert!(said.starts_with("The pond is extinct: its last swimmer died at 7.5 s"), "{said}");
    assert_eq!(sandbox.column("dead", "population"), [12.0, 12.0, 0.0]);
    let files = sandbox.files("dead");
    assert_eq!(sandbox.run("resume dead --duration 9999").succeeds().stdout, said);
    assert_eq!(sandbox.bytes("dead/stats.csv"), files["stats.csv"]);

    assert!(!sandbox.run("report dead -o a.html").succeeds().stderr.contains("warning"));
    sandbox.run("render dead -o a.png").refuses(&["died out at 7.5 s", "--start"]);
    sandbox.run("render dead --start 2 --size 64x48 -o a.png").succeeds();
    sandbox.run("pond --from dead").refuses(&["no living creature"]);
}

#[test]
fn it_is_founded_by_runs_and_ponds_and_founds_them() {
    let sandbox = Sandbox::new();
    sandbox.tiny_run("");
    sandbox.small_pond("--from run --duration 1 --out first");
    sandbox.small_pond("--from first --duration 1 --out second");
    let lengths = |pond| sandbox.column(pond, "mean_length");
    assert_eq!(lengths("second")[0], lengths("first")[1]);
    sandbox.tiny_run("--from second");
}

#[test]
fn without_mutation_its_founders_are_clones() {
    let sandbox = Sandbox::new();
    sandbox.small_pond("--from moth --set search.mutations=0 --duration 0.5 --out clones");
    let length = sandbox.run("eval moth --json").json_lines()[0]["body_length"].as_f64().unwrap();
    assert!((sandbox.column("clones", "mean_length")[0] - length).abs() < 1e-3);
}

#[test]
fn the_audit_of_a_swimmer_that_flees_its_light_gives_true_shares() {
    let sandbox = Sandbox::new();
    sandbox.small_pond("--set trial.duration=3 --duration 0.5 --out pond");
    let audit = &sandbox.run("audit pond --json").succeeds().json_lines()[0];
    let checks = audit["checks"].as_array().unwrap();
    let value = |name: &str| {
        checks.iter().find(|it| it["name"] == name).unwrap()["value"].as_f64().unwrap()
    };
    assert!(value("travel") < 0.0 && (value("f64") - 1.0).abs() < 0.01, "{checks:?}");
    assert_eq!(audit["verdict"], "fragile");
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--duration -1", "--duration: `pond.duration` must be from"),
        ("--set pond.taste=lenght", "there is no measure `lenght`"),
        ("--set pond.taste=light_speed", "with no light"),
        ("--preset cells --set genome.rounds=1", "too few to grow"),
        ("--set pond.fod=3", "did you mean `pond.food`"),
        ("--population 3000", "over `pond.capacity`"),
        ("--from golem", "a truss has no momentum"),
        ("--set task=walk", "no other `task`"),
    ] {
        sandbox.run(&format!("pond {flags}")).refuses(&[cause]);
    }
    assert!(!sandbox.path("runs").exists());
    let idle = "--set generations=3 --duration 2 --out pond";
    sandbox
        .run(&format!("pond {SMALL_POND} {idle}"))
        .exits(0, &["warning: a pond has no generations"]);
    sandbox.tiny_run("");
    sandbox.run("pond --out pond").refuses(&["already holds", "--force"]);
    sandbox.run("resume pond --generations 9").refuses(&["is a pond", "--duration"]);
    sandbox.run("resume pond --duration 1").refuses(&["already has 2 seconds"]);
    sandbox.run("resume run --duration 9").refuses(&["not a pond"]);
    sandbox.run("render pond --start 3 -o a.png").refuses(&["the pond lasts 2 s"]);
    sandbox.run("eval pond@3").refuses(&["no generations"]);
    let before = sandbox.files("pond");
    assert!(
        sphyl_evolve::Run::resume(&sandbox.path("pond"), None).is_err_and(|it| it.is_bad_input())
    );
    assert!(before == sandbox.files("pond"));
}

#[test]
fn ponds_are_swept_and_compared_by_their_speed() {
    let sandbox = Sandbox::new();
    let sweep =
        format!("sweep --task pond {SMALL_POND} --set pond.duration=5 --vary pond.reach=0.2,1");
    let forecast = sandbox.run(&format!("{sweep} --seeds 1..2 --out study --dry-run")).succeeds();
    assert!(forecast.stdout.contains("CPU time"));
    sandbox.run(&format!("{sweep} --seeds 1..2 --out study")).succeeds();
    sandbox.small_pond("--duration 5 --set pond.reach=1 --seed 2 --out alone");
    let swept = "study/runs/pond.reach=1/seed-2";
    assert_eq!(sandbox.text(&format!("{swept}/stats.csv")), sandbox.text("alone/stats.csv"));

    let compare =
        |flags| sandbox.run(&format!("compare study --json {flags}")).succeeds().json_lines();
    assert_eq!(compare("")[0]["column"], "mean_speed");
    assert_eq!(compare("--column meals")[0]["effect"], 0.0);
    sandbox.run("report study -o study.html").succeeds();
    assert!(sandbox.text("study-curves-1.svg").contains("\ntime\n"));
}

#[test]
fn a_pond_that_died_out_is_named_and_has_no_bodies_to_compare() {
    let sandbox = Sandbox::new();
    let barren = "--set pond.duration=3 --set pond.maturity=99 --vary pond.lifespan=1,9";
    sandbox.run(&format!("sweep --preset pond {SMALL_POND} {barren} --seeds 1 --out s")).succeeds();
    assert_eq!(
        sandbox.run("compare s --json").exits(0, &["1 of 2 ponds died out"]).json_lines()[0]["median_a"],
        0.0
    );
    sandbox.run("compare s --column mean_length").exits(0, &["1 of 2 runs are left out"]);
}

#[test]
fn after_two_hours_the_rows_thin_out() {
    let sandbox = Sandbox::new();
    let immortal = "--set pond.lifespan=86400 --set pond.hunger=1e12 --set pond.maturity=86400";
    let least =
        "--set population=2 --set physics.dt=0.1 --set pond.max_food=0 --set genome.max_parts=4";
    sandbox.small_pond(&format!("{immortal} {least} --duration 7225 --out pond"));
    assert!(sandbox.column("pond", "time").ends_with(&[7195.0, 7200.0, 7210.0, 7220.0, 7225.0]));
}

#[test]
fn a_film_from_the_start_shows_what_the_checkpoint_does() {
    let sandbox = Sandbox::new();
    sandbox.small_pond("--duration 2 --out short");
    sandbox.small_pond("--duration 4 --out long");
    let film = "--duration 0.7 --fps 6 --size 96x72 --no-captions";
    sandbox.run(&format!("render short {film} -o short.gif")).exits(0, &["4 frames"]);
    sandbox.run(&format!("render long --start 2 {film} -o long.gif")).succeeds();
    sandbox.run(&format!("render long {film} -o later.gif")).succeeds();
    assert!(sandbox.bytes("short.gif") == sandbox.bytes("long.gif"));
    assert!(sandbox.bytes("short.gif") != sandbox.bytes("later.gif"));
}

#[test]
fn the_viewer_shows_what_the_pond_goes_on_to_and_saves_a_swimmer() {
    let sandbox = Sandbox::new();
    sandbox.small_pond("--duration 2 --out pond");
    let (files, served) = (sandbox.files("pond"), Served::start(&sandbox, "view pond"));
    let turns = Vec::from_iter((4..=10).map(|number| served.value(&format!("/turn/{number}"))));
    let swimmers = turns[6]["swimmers"].as_array().unwrap();
    let (status, saved) = served.get(&format!("/swimmer/{}", swimmers.last().unwrap()["id"]));
    assert_eq!((status, served.get("/swimmer/9999").0), (200, 404));
    assert!(served.value("/newest") == 4 && files == sandbox.files("pond"));

    sandbox.write("saved.json", saved);
    let outcome = &sandbox.run("eval saved.json --json").succeeds().json_lines()[0];
    assert_eq!(outcome["fitness"], sandbox.json("saved.json")["fitness"]);
    assert_eq!(outcome["parts"].as_f64(), swimmers.last().unwrap()["solids"].as_f64());

    sandbox.run("resume pond --duration 5").succeeds();
    assert_eq!(sandbox.column("pond", "population")[1], swimmers.len() as f64);
    assert_eq!(served.value("/newest"), 10);
    assert_eq!(
        [served.value("/turn/0"), served.value("/turn/5")],
        [6, 1].map(|it| turns[it].clone())
    );
}
