//! `sphyl inspect`.

use serde_json::Value;

use crate::sandbox::{Sandbox, repository_file};

pub(crate) const AWKWARD_NAME: &str = "=1+1 <script>\"]; x -> y\n\u{1b}[31m\\N &lt; é 魚";

/// The text of a creature file with this name.
pub(crate) fn named(name: &str) -> String {
    let text = std::fs::read_to_string(repository_file("evolve/tests/fixtures/run-v1/best.json"));
    let mut creature: Value = serde_json::from_str(&text.unwrap()).unwrap();
    creature["name"] = name.into();
    creature.to_string()
}

fn list<'a>(description: &'a Value, key: &str) -> &'a [Value] {
    description[key].as_array().unwrap()
}

#[test]
fn the_description_agrees_with_eval_and_with_itself() {
    let sandbox = Sandbox::new();
    let scores = sandbox.run("eval eel scuttler --duration 0.1 --json").succeeds().json_lines();
    let finished = sandbox.run("inspect eel absent.json scuttler --json").refuses(&["absent.json"]);
    let descriptions = finished.json_lines();
    assert_eq!(descriptions.len(), 2);
    for (it, score) in descriptions.iter().zip(scores) {
        assert_eq!(list(it, "parts").len(), score["parts"]);
        assert_eq!(it["body_length"], score["body_length"]);
        for (index, part) in list(it, "parts").iter().enumerate().skip(1) {
            let freedom = match part["joint"].as_str().unwrap() {
                "rigid" => 0,
                "revolute" | "twist" => 1,
                "universal" | "bend-twist" | "twist-bend" => 2,
                "spherical" => 3,
                other => panic!("{other} is no joint type"),
            };
            assert_eq!(
                list(it, "joints").iter().filter(|joint| joint["part"] == index).count(),
                freedom
            );
        }
    }
}

#[test]
fn the_tables_and_the_brain_graph_show_every_cell_and_wire() {
    let sandbox = Sandbox::new();
    let it = &sandbox.run("inspect bounder --json").succeeds().json_lines()[0];
    let tables = sandbox.run("inspect bounder").succeeds().stdout;
    let graph = sandbox.run("inspect bounder --dot brain").succeeds().stdout;
    let mut wires = 0;
    for (letter, key) in [('s', "sensors"), ('n', "neurons"), ('j', "joints")] {
        for (index, cell) in list(it, key).iter().enumerate() {
            assert!(tables.contains(&format!("\n{letter}{index} ")), "{tables}");
            assert!(graph.contains(&format!("    {letter}{index} [")), "{graph}");
            let inputs = cell["inputs"].as_array().into_iter().flatten().chain([&cell["command"]]);
            for source in inputs.filter_map(|input| input["source"].as_str()) {
                assert!(graph.contains(&format!("{source} -> {letter}{index} [")), "{graph}");
                wires += 1;
            }
        }
    }
    assert!(wires > 0 && graph.matches(" -> ").count() == wires);
}

#[test]
fn the_genome_graph_has_an_arrow_for_each_connection() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", named("a"));
    let creature: Value = serde_json::from_str(&named("a")).unwrap();
    let mut arrows = Vec::new();
    for (index, node) in list(&creature["genome"]["graph"], "nodes").iter().enumerate() {
        arrows.extend(
            list(node, "connections").iter().map(|c| format!("g{index} -> g{}", c["target"])),
        );
    }
    let graph = sandbox.run("inspect a.json --dot genome").succeeds().stdout;
    let drawn = graph.lines().filter(|line| line.contains(" -> "));
    assert_eq!(
        drawn.map(|line| line.split('[').next().unwrap().trim()).collect::<Vec<_>>(),
        arrows
    );
}

#[test]
fn a_name_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", named(AWKWARD_NAME));
    assert_eq!(
        sandbox.run("inspect a.json --json").succeeds().json_lines()[0]["name"],
        AWKWARD_NAME
    );
    let tables = sandbox.run("inspect a.json").succeeds().stdout;
    assert!(tables.starts_with("=1+1 <script>\"]; x -> y\u{FFFD}\u{FFFD}[31m\\N"), "{tables}");
    for graph in ["genome", "brain"] {
        let graph = sandbox.run(&format!("inspect a.json --dot {graph}")).succeeds().stdout;
        let label = "label=\"=1+1 <script>\\\"]; x -> y\u{FFFD}\u{FFFD}[31m\\\\N &amp;lt; é 魚";
        assert!(graph.contains(label), "{graph}");
    }
}
