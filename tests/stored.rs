//! What a release stored opens in every later one. These fixtures are never made again.

use std::fs;

use crate::sandbox::{Sandbox, repository_file};

#[test]
fn runs_of_format_version_1_open_and_go_on_in_every_search_and_encoding() {
    let fixtures = repository_file("tests/fixtures/runs-v1");
    let names = fs::read_dir(&fixtures).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
    assert_eq!(names.len(), 6);
    for name in names {
        let sandbox = Sandbox::new();
        let stored = sandbox.files(&format!("{fixtures}/{name}"));
        stored.iter().for_each(|(file, bytes)| sandbox.write(&format!("run/{file}"), bytes));

        let outcome = sandbox.run("eval run --json").succeeds().json_lines().remove(0);
        assert_eq!(outcome["fitness"], sandbox.json("run/best.json")["fitness"], "{name}");
        let report = sandbox.run("report run -o report.html").succeeds();
        assert!(!report.stderr.contains("warning"), "{name}: {}", report.stderr);
        sandbox.run("evolve --config run/config.toml --generations 1 --out again").succeeds();

        let generations = sandbox.column("run", "generation").len();
        sandbox.run(&format!("resume run --generations {}", generations + 1)).succeeds();
        assert!(sandbox.bytes("run/stats.csv").starts_with(&stored["stats.csv"]), "{name}");
        assert_eq!(sandbox.column("run", "generation").len(), generations + 1, "{name}");
    }
}
