//! `sphyl probe`.

use serde_json::Value;

use crate::sandbox::{Finished, Sandbox};

/// Runs the command of each row of findings.csv, and gives the rows' errors.
pub(crate) fn assert_shown_again(sandbox: &Sandbox, run: impl Fn(&str) -> Finished) -> Vec<String> {
    let table = sandbox.text("findings.csv");
    assert!(
        table.starts_with("model,error,value,random_best,command,") && table.lines().count() > 2
    );
    let check = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        let finished = run(cells[4].strip_prefix("sphyl ").unwrap()).succeeds();
        assert_eq!(finished.stderr, "");
        let report = finished.json_lines().remove(0);
        let number = |value: &Value| value.as_f64().unwrap();
        let moved =
            |axis: usize| number(&report["com_end"][axis]) - number(&report["com_start"][axis]);
        let shown = match cells[1] {
            "drift" => (0..3).map(|axis| moved(axis) * moved(axis)).sum::<f64>().sqrt(),
            "energy" => {
                (number(&report["energy_end"]) / number(&report["energy_start"]) - 1.0).abs()
            }
            "blow_up" if report["status"] == "unstable" => {
                1.0 / (number(&report["steps"]) * number(&report["dt"]))
            }
            other => number(&report[format!("max_{other}")]),
        };
        assert!((shown / cells[2].parse::<f64>().unwrap() - 1.0).abs() < 1e-3, "{line}: {shown}");
        cells[1].to_owned()
    };
    table.lines().skip(1).map(check).collect()
}

#[test]
fn findings_repeat_and_their_commands_show_them() {
    let sandbox = Sandbox::new();
    sandbox.run("probe --bodies 160 --seed 3 --out .").succeeds();
    let errors = assert_shown_again(&sandbox, |command| sandbox.run(command));
    assert!(errors.contains(&"penetration".into()) && !errors.contains(&"drift".into()));

    let first = sandbox.text("findings.csv");
    sandbox.run("probe --bodies 8 --out .").refuses(&["findings.csv is there already"]);
    sandbox.run("probe --bodies 160 --seed 3 --out . --force --threads 1").succeeds();
    assert_eq!(sandbox.text("findings.csv"), first);
}

#[cfg(feature = "rapier")]
#[test]
fn impulse_joints_are_found_to_open() {
    let sandbox = Sandbox::new();
    sandbox.run("probe --engine Rapier-Impulse --bodies 16 --out .").succeeds();
    assert!(assert_shown_again(&sandbox, |it| sandbox.run(it)).contains(&"joint_gap".into()));
}

#[test]
fn bad_flags_are_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    sandbox.run("probe --engine bullet --out a").refuses(&["the engines are sphyl, "]);
    sandbox.run("probe --out file").refuses(&["--out file: cannot be made a folder"]);
    sandbox.run("probe --engine mujoco --out a").exits(1, &["--engine mujoco"]);
    assert!(!sandbox.path("a").exists());
}
