//! One run with a niche for each kind, and walking upright.

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::served::Served;

const MENAGERIE: &str = "--preset menagerie --population 48 --generations 3 --set trial.duration=2 \
    --set confirm.finer=2 --set confirm.longer=2";

impl Sandbox {
    /// The rows of a run's gallery.csv: file, kind and fitness.
    fn gallery(&self, run: &str) -> Vec<(String, String, f64)> {
        let text = self.text(&format!("{run}/gallery.csv"));
        assert!(text.starts_with("creature,kind,fitness,"));
        let row = |line: &str| {
            let cells: Vec<&str> = line.split(',').collect();
            (format!("{run}/{}", cells[0]), cells[1].into(), cells[2].parse().unwrap())
        };
        text.lines().skip(1).map(row).collect()
    }
}

#[test]
fn the_gallery_has_the_confirmed_best_of_each_kind_and_every_command_shows_it() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run(&format!("evolve {MENAGERIE} --out run")).succeeds().stdout;
    let gallery = sandbox.gallery("run");
    assert!(gallery.len() >= 5 && gallery.is_sorted_by(|a, b| a.2 >= b.2), "{gallery:?}");
    assert_eq!(sandbox.json("run/best.json")["fitness"], gallery[0].2);
    let viewer = Served::start(&sandbox, "view run");
    sandbox.run("report run -o report.html").succeeds();
    let report = sandbox.text("report.html");
    for (file, kind, fitness) in &gallery {
        let outcome = &sandbox.run(&format!("eval {file} --json")).succeeds().json_lines()[0];
        assert_eq!(
            (&outcome["kind"], &outcome["fitness"]),
            (&Value::from(&**kind), &(*fitness).into())
        );
        assert_eq!(outcome["trials"].as_array().unwrap().len(), 3, "{kind} was not confirmed");
        assert!(printed.contains(&format!("\n  {kind} ")), "{printed}");
        assert!(report.contains(&format!(r#"["{kind}",{{"#)), "{kind}");
        assert_eq!(viewer.value(&format!("/kind/{kind}"))["fitness"], *fitness);
    }
    sandbox.run(&format!("eval {} --task compete", gallery[0].0)).succeeds();
    let speeds = &viewer.value("/measures")["measures"]["speed"];
    let speed_at =
        |at| sandbox.run(&format!("eval run@{at} --json")).json_lines()[0]["speed"].clone();
    assert_eq!(*speeds, Value::from_iter((0..3).map(speed_at)));

    let files: Vec<&str> = gallery.iter().map(|row| row.0.as_str()).collect();
    sandbox.run(&format!("render {} -o each.png", files.join(" "))).succeeds();
    assert!(sandbox.bytes("each.png") == sandbox.bytes("run/gallery.png"));

    sandbox.write("run/gallery/notes.txt", "mine");
    sandbox.tiny_run("");
    assert_eq!(
        Vec::from_iter(sandbox.files("run").into_keys().filter(|it| it.starts_with("gallery"))),
        ["gallery/notes.txt"]
    );
}

#[test]
fn it_repeats_on_any_threads_resumes_exactly_and_no_kind_gets_worse() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("evolve {MENAGERIE} --task walk --threads 1 --out whole")).succeeds();
    let shorter = MENAGERIE.replace("--generations 3", "--generations 1");
    sandbox.run(&format!("evolve {shorter} --task walk --threads 3 --out parts")).succeeds();
    let first = sandbox.gallery("parts");
    sandbox.run("resume parts --generations 3").succeeds();
    sandbox.assert_same_files("whole", "parts");
    let last = sandbox.gallery("parts");
    assert!(first.len() >= 4, "{first:?}");
    for (_, kind, fitness) in first {
        assert!(last.iter().any(|row| row.1 == kind && row.2 >= fitness), "{kind}");
    }
}

#[test]
fn no_other_file_is_taken_for_a_gallery() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/gallery/fish.json", "mine");
    sandbox.run(&format!("evolve {MENAGERIE} --out mine")).refuses(&["already holds gallery"]);
    sandbox.write("run/gallery.csv", "painter,year");
    sandbox.tiny_run("");
    sandbox.run("render run --size 96x64 -o run.png").succeeds();
    assert_eq!(
        [sandbox.text("mine/gallery/fish.json"), sandbox.text("run/gallery.csv")],
        ["mine", "painter,year"]
    );
}

#[test]
fn niches_refuse_what_they_cannot_hold() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("--preset menagerie --set search.method=islands", "divides the population itself"),
        ("--preset menagerie --set search.method=steady-state", "may lose the best"),
        ("--task compete --set search.niches=open", "do not keep"),
        ("--preset swarm --set search.niches=open", "have no kind"),
    ] {
        sandbox.run(&format!("evolve {arguments} --print-config")).refuses(&[cause]);
    }
}

#[test]
fn an_upright_walker_stands_on_its_tips() {
    let sandbox = Sandbox::new();
    sandbox.run("evolve --task walk-upright --population 60 --generations 4 --set trial.duration=4 --out run").succeeds();
    let champion = &sandbox.run("eval run --json").succeeds().json_lines()[0];
    let measure = |name: &str| champion[name].as_f64().unwrap();
    assert!(measure("belly_contact") < 0.02 && measure("feet") >= 4.0, "{champion}");
    assert!(
        measure("belly_clearance") > 0.1 * measure("body_length") && measure("speed") > 0.3,
        "{champion}"
    );

    // Founders keep their own bodies.
    let config =
        sandbox.run("evolve --task walk-upright --from hopper --print-config").succeeds().stdout;
    assert!(config.contains("plans = []") && config.contains("max_parts = 10"), "{config}");
}

#[test]
fn a_maps_axes_may_be_formulas() {
    let sandbox = Sandbox::new();
    let axes = "--set search.map.x=-limbs --set search.map.y=max(mass/parts,1)";
    sandbox.small_run(&format!("--set search.method=map-elites {axes} --out run"));
    let text = sandbox.text("run/archive.csv");
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let headings = table.headers().unwrap().clone();
    assert_eq!([&headings[4], &headings[7]], ["(-limbs)", "max(mass/parts,1)"]);
    for row in table.records().take(4).map(Result::unwrap) {
        let outcome = &sandbox.run(&format!("eval run/{} --json", &row[0])).json_lines()[0];
        let [limbs, mass, parts] =
            ["limbs", "mass", "parts"].map(|it| outcome[it].as_f64().unwrap());
        assert_eq!([4, 7].map(|it| row[it].parse::<f64>().unwrap()), [-limbs, mass / parts]);
    }
    assert!(!sandbox.run("report run -o map.html").succeeds().stderr.contains("warning"));
}
