//! Imports point one way: no crate has a cycle between its top-level modules.

mod graph;

use std::path::Path;

use graph::Graph;

/// The modules of `sphyl-evolve`. Each may use only those before it.
const EVOLVE: &[&str] = &[
    "error",
    "binary",
    "suggest",
    "trial",
    "encoding",
    "formula",
    "settings",
    "task",
    "experiment",
    "population",
    "evaluate",
    "search",
    "evolution",
    "pond",
    "audit",
    "store",
    "run",
    "study",
    "breeding",
    "compat",
];

fn assert_no_cycle(root: &str) {
    let graph = Graph::of(Path::new(root));
    let mut report = String::new();
    for cycle in graph.cycles() {
        report += &format!("\ncycle: {}\n", cycle.join(", "));
        for (user, used) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            report += &format!("  {}\n", graph.explain(user, used));
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn physics_has_no_cycle() {
    assert_no_cycle("physics/src/lib.rs");
}

#[test]
fn engines_has_no_cycle() {
    assert_no_cycle("engines/src/lib.rs");
}

#[test]
fn render_has_no_cycle() {
    assert_no_cycle("render/src/lib.rs");
}

#[test]
fn genome_has_no_cycle() {
    assert_no_cycle("genome/src/lib.rs");
}

#[test]
fn evolve_has_no_cycle() {
    assert_no_cycle("evolve/src/lib.rs");
}

#[test]
fn cli_has_no_cycle() {
    assert_no_cycle("cli/lib.rs");
}

#[test]
fn evolves_modules_use_only_those_before_them() {
    let faults = Graph::of(Path::new("evolve/src/lib.rs")).against(EVOLVE);
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// A crate in which `b`, a folder, uses `a`, a file. `extra` ends its root.
fn made_up(a: &str, extra: &str) -> Graph {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("b")).unwrap();
    for (name, text) in [
        ("lib.rs", format!("mod a; mod b; {extra}")),
        ("a.rs", format!("pub struct A; {a}")),
        ("b/mod.rs", "mod inner; pub use inner::{B, make};".into()),
        ("b/inner.rs", "pub struct B(super::super::a::A); pub fn make<T>() {}".into()),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Graph::of(&folder.path().join("lib.rs"))
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    for (a, extra) in [
        ("use crate::b::B;", ""),
        ("use crate::b;", ""),
        ("use super::b::*;", ""),
        ("use crate::{a::A as _, b::{self as other}};", ""),
        ("use {std::fmt, crate::{b::{B}}};", ""),
        ("mod deep { fn f() { use super::super::b::B; } }", ""),
        ("fn f(_: Vec<crate::b::B>) {}", ""),
        ("fn f() { crate::b::make::<u8>() }", ""),
        ("fn f() { println!(\"{:?}\", crate::b::make::<u8>()) }", ""),
        ("#[serde(with = \"crate::b\")] struct C;", ""),
        ("impl crate::b::B {}", ""),
        ("use crate::B;", "pub use b::B;"),
        ("use crate::{Other, A};", "pub use {a::A, self::b::{B as Other}};"),
        ("use super::make;", "pub use crate::b::*;"),
        ("use crate::*; struct C(B);", "pub use b::B;"),
    ] {
        assert_eq!(Vec::from_iter(made_up(a, extra).cycles()), [["a", "b"]], "{a}");
    }
    let through_root = made_up("use crate::Both;", "use b::B; struct Both(B);");
    assert_eq!(Vec::from_iter(through_root.cycles()), [["Both", "b", "a"]]);
}

#[test]
fn what_only_looks_like_a_cycle_is_none() {
    for (a, extra) in [
        ("/// See [`crate::b::B`].\npub(crate) fn f(b: u8) -> u8 { b }", "pub use b::B;"),
        ("mod b { pub struct B; } use self::b::B; mod c { use super::b::B; }", "pub use b::B;"),
        ("#[cfg(test)] mod tests { use crate::b::B; }", ""),
        ("use crate::{A as Same, VERSION};", "pub use {a::A, b::*}; const VERSION: u8 = 1;"),
    ] {
        assert!(made_up(a, extra).cycles().is_empty(), "{a} {extra}");
    }
}

#[test]
fn a_use_of_a_later_module_is_found() {
    let graph = made_up("", "");
    assert!(graph.against(&["a", "b"]).is_empty());
    assert!(graph.against(&["b", "a"])[0].starts_with("b uses a: `super::super::a::A` in "));
    assert_eq!(graph.against(&["a"]), ["b has no place in the order"]);
}
