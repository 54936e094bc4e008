//! Every search, end to end: it repeats, resumes, stops on time and confirms its champion.

use std::collections::BTreeSet;

use sphyl_evolve::{Config, Creature, Evolution, Execution, Override, RunFolder};

use crate::sandbox::Sandbox;

const METHODS: [&str; 7] = [
    "tournament",
    "islands",
    "age-fitness",
    "map-elites",
    "body-or-brain",
    "proportional",
    "steady-state",
];

fn small(settings: &str) -> Config {
    let all = format!("trial.duration=2 confirm.finer=2 confirm.longer=2 {settings}");
    let overrides = all.split_whitespace().map(|set| Override::parse("test", set).unwrap());
    Config::default().with(&overrides.collect::<Vec<_>>()).unwrap()
}

#[test]
fn each_search_repeats_and_resumes_exactly_and_confirms_its_champions() {
    let sandbox = Sandbox::new();
    let mut histories = BTreeSet::new();
    for method in METHODS {
        let how = format!("--set search.method={method} --set search.islands.interval=2 --force");
        sandbox.small_run(&format!("{how} --threads 1 --out whole"));
        sandbox.small_run(&format!("{how} --threads 3 --set generations=3 --out resumed"));
        sandbox.run("resume resumed --generations 6").succeeds();
        sandbox.assert_same_files("whole", "resumed");
        assert!(histories.insert(sandbox.text("whole/stats.csv")), "{method}");
        assert_eq!(sandbox.path("whole/archive").exists(), method == "map-elites");

        let ancestry = RunFolder::open(&sandbox.path("whole")).unwrap().ancestry().unwrap();
        assert!(ancestry.champions().iter().all(|champion| champion.score.confirmed), "{method}");
        let outcome = &sandbox.run("eval whole --json").succeeds().json_lines()[0];
        assert_eq!(outcome["fitness"], sandbox.column("whole", "best")[5], "{method}");
    }
}

#[test]
fn each_search_stops_at_exactly_its_evaluations_in_any_encoding() {
    for method in METHODS {
        for (encoding, task) in
            [("graph", "swim"), ("biomorph", "walk"), ("framsticks", "walk"), ("golem", "walk")]
        {
            let settings = format!("search.method={method} genome.encoding={encoding} task={task}");
            let size = "population=6 evaluations=11 trial.duration=0.2";
            let mut evolution = Evolution::new(small(&format!("{settings} {size}"))).unwrap();
            while !evolution.is_finished() {
                evolution.advance(&Execution::default());
            }
            let stats = evolution.stats().unwrap();
            assert!(stats.totals.evaluations == 11 && stats.mean.is_finite(), "{settings}");
        }
    }
}

#[test]
fn generation_0_confirms_its_top_share_and_spares_the_rest() {
    let first_generation = |share: f64| {
        let config =
            small(&format!("population=80 confirm.share={share} search.method=tournament"));
        let mut evolution = Evolution::new(config).unwrap();
        let confirmations = evolution.advance(&Execution::default()).unwrap().totals.confirmations;
        (evolution, confirmations)
    };
    let ((some, few), (all, many)) = (first_generation(0.05), first_generation(1.0));
    let top = |evolution: &Evolution| {
        Vec::from_iter(evolution.population()[..4].iter().map(|one| (one.id, one.score)))
    };
    assert_eq!(top(&some), top(&all));
    assert!(2 * few < many, "{few} of {many}");

    let sandbox = Sandbox::new();
    let spared = some.population().iter().find(|one| one.score.bars.waived).cloned().unwrap();
    sandbox.write("spared.json", Creature::of(&spared, some.config()).to_json());
    let outcome = &sandbox.run("eval spared.json --json").succeeds().json_lines()[0];
    assert_eq!(outcome["trials"], serde_json::json!([spared.score.fitness]));
}

#[test]
fn the_archive_lists_creatures_that_score_and_measure_as_it_says() {
    let sandbox = Sandbox::new();
    let map = "--set search.map.x=symmetry --set search.map.x_range=[0,1] --set search.map.y=speed";
    sandbox.small_run(&format!("--set search.method=map-elites {map} --out run"));
    let archive = RunFolder::open(&sandbox.path("run")).unwrap().archive().unwrap().unwrap();
    assert!(archive.elites.len() > 5);
    assert_eq!(archive.elites.len(), sandbox.files("run/archive").len());
    assert_eq!(archive.elites[0].fitness, sandbox.column("run", "best")[5]);

    let files = archive.elites.iter().map(|elite| format!("run/{} ", elite.file()));
    let outcomes = sandbox.run(&format!("eval {} --json", String::from_iter(files))).json_lines();
    assert_eq!(outcomes.len(), archive.elites.len());
    for (elite, outcome) in archive.elites.iter().zip(outcomes) {
        let found = ["fitness", "symmetry", "speed"].map(|key| outcome[key].as_f64().unwrap());
        assert_eq!(found, [elite.fitness, elite.place[0], elite.place[1]]);
    }

    sandbox.write("run/archive/mine.json", "");
    sandbox.small_run("--set search.method=tournament --out run --force");
    assert_eq!(Vec::from_iter(sandbox.files("run/archive").into_keys()), ["mine.json"]);
}

#[test]
fn a_mistake_in_a_search_is_refused() {
    let sandbox = Sandbox::new();
    let cases = [
        ("method=island", "did you mean `islands`"),
        ("islands.count=0", "nearest valid value is 1"),
        ("map.x=prts", "did you mean `parts`"),
        ("map.y=parts", "are both `parts`"),
        ("map.x_range=[3,1]", "[least, greatest]"),
        ("map.y_range=[0,inf]", "must be from"),
        ("age_fitness.new_body=plans", "did you mean `plan`"),
    ];
    for (setting, cause) in cases {
        sandbox.run(&format!("evolve --set search.{setting}")).refuses(&[setting, cause]);
    }
}
