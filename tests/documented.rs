//! Runs the commands in the docs and in the help texts: each page from top to bottom, in an empty
//! folder, through documented/sphyl, which makes them small.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::sandbox::{Finished, Sandbox, repository_file};

/// `.ci/run` has steps of its own for what builds, installs or tests the project.
const RUN_BY_CI: &[&str] = &["cargo ", "pip ", "npm ci", "node --test"];
/// These need more than Rust.
const OTHER_PROGRAMS: &[&str] = &["python", "| dot ", ".mp4", "mujoco"];

/// Files that the docs take the reader to have.
const READERS_FILES: [(&str, &str); 6] = [
    ("dog.xml", include_str!("../examples/dog.xml")),
    ("hopper.xml", include_str!("models/trainees/pogo.xml")),
    ("robot.urdf", include_str!("models/crane.urdf")),
    ("robot.xml", include_str!("models/cart-pole.xml")),
    ("states.json", r#"{"states": [{"qpos": [0, 0.1], "qvel": [0, 0], "qfrc": [0, 0]}]}"#),
    ("walking.gen", "org:\nname:Worm\ngenotype:X[Sin]X[|,-1:1]X\n"),
];

fn mentions(line: &str, words: &[&str]) -> bool {
    let command = line.split(" # ").next().unwrap_or_default();
    words.iter().any(|word| command.contains(word))
}

fn run_in_an_empty_folder(source: &str, lines: &[String]) {
    let sandbox = Sandbox::new();
    READERS_FILES.iter().for_each(|(name, text)| sandbox.write(name, text));
    for folder in ["examples", "benches", "tests"] {
        symlink(repository_file(folder), sandbox.path(folder)).unwrap();
    }
    // `set -e` overlooks a failure before `&&`.
    let script: String = lines.iter().map(|line| format!("{{ {line}\n}} || exit\n")).collect();
    let path =
        format!("{}:{}", repository_file("tests/documented"), std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-x", "-o", "pipefail", "-c", &script]).current_dir(sandbox.path(""));
    shell.env("PATH", path).env("REAL_SPHYL", env!("CARGO_BIN_EXE_sphyl"));
    let Finished { code, stderr, .. } = shell.output().unwrap().into();
    assert_eq!(code, Some(0), "{source}:\n{stderr}");
}

/// Each page, with the commands in its `sh` blocks.
fn pages() -> Vec<(String, Vec<String>)> {
    let docs = fs::read_dir(repository_file("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    let page = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap().replace("\\\n", " ");
        let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let lines = blocks.flat_map(str::lines).filter(|line| !line.is_empty());
        let lines = lines.map(|line| line.replace("cargo run --release --", "sphyl"));
        (path.display().to_string(), lines.filter(|line| !mentions(line, RUN_BY_CI)).collect())
    };
    docs.chain(["README.md", "benches/corpus/README.md"].map(|page| repository_file(page).into()))
        .map(page)
        .collect()
}

#[test]
fn the_commands_in_the_docs_run() {
    let mut count = 0;
    for (page, mut lines) in pages() {
        lines.retain(|line| !mentions(line, OTHER_PROGRAMS));
        run_in_an_empty_folder(&page, &lines);
        count += lines.len();
    }
    assert!(count > 80, "only {count} commands were found");
}

#[test]
#[ignore = "needs Python, Graphviz and ffmpeg; `.ci/run docs` runs it"]
fn so_do_those_that_need_other_programs() {
    for (page, lines) in pages() {
        if lines.iter().any(|line| mentions(line, OTHER_PROGRAMS)) {
            run_in_an_empty_folder(&page, &lines);
        }
    }
}

#[test]
fn every_help_has_examples_that_run() {
    let help = |command: &str| {
        let (sandbox, words) = (Sandbox::new(), command.split_whitespace().chain(["--help"]));
        let output = sandbox.command(&Vec::from_iter(words)).env("COLUMNS", "80").output();
        Finished::from(output.unwrap()).succeeds().stdout
    };
    let overview = help("");
    let lists = overview.split("Options:\n").next().unwrap().lines();
    let names = lists.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut names = Vec::from_iter(names);
    assert!(overview.lines().take_while(|line| *line != "Options:").all(|line| line.len() <= 80));
    // The completions come from clap's own list of the commands.
    let script = Sandbox::new().run("completions fish").succeeds().stdout;
    let offered = script.lines().filter(|line| line.contains("needs_command"));
    let offered = offered.filter_map(|line| line.split_once("-f -a \"")?.1.split('"').next());
    let mut offered = Vec::from_iter(offered.filter(|&name| name != "help"));
    names.sort_unstable();
    offered.sort_unstable();
    assert_eq!(names, offered);

    for name in names.into_iter().chain([""]) {
        let text = help(name);
        assert_eq!(text.matches("Examples:").count(), 1, "{name}");
        let examples = text.split("Examples:\n").nth(1).unwrap().lines().map(String::from);
        let examples = Vec::from_iter(examples);
        assert!(examples.iter().all(|line| line.starts_with("  sphyl ")), "{examples:?}");
        run_in_an_empty_folder(&format!("sphyl {name} --help"), &examples);
    }
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = |&letter: &char| letter.is_alphanumeric() || " -_".contains(letter);
        let words: String = heading.trim_start_matches('#').trim().chars().filter(kept).collect();
        words.to_lowercase().replace(' ', "-")
    };
    for (page, _) in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let page = std::path::Path::new(&page);
            let target = if file.is_empty() { page.into() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !section.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|it| anchor(it) == section), "{}: {link}", page.display());
            }
        }
    }
}
