//! A study loses nothing: to a signal, a crash, a second sweep or a dead node.

use std::fs::File;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::sandbox::{Finished, Sandbox};
use crate::study::TINY;
use crate::survival::{Running, rows, wait_until};

#[test]
fn after_signals_and_beside_another_sweep_a_study_ends_as_if_unbroken() {
    let sandbox = Sandbox::new();
    let sweep = format!("sweep {TINY} --set generations=60 --seeds 1..4 --threads 1 --out");
    for (signal, seed) in [("INT", 1), ("KILL", 2)] {
        let running = Running::start(&sandbox, &format!("{sweep} broken"));
        wait_until(|| rows(&sandbox, &format!("broken/runs/all/seed-{seed}")) >= 2);
        let stopped = running.signal(signal);
        let [_, running, failed, left] = sandbox.status("broken");
        assert_eq!((running, failed), (0, 0));
        if signal == "INT" && left > 0 {
            stopped.exits(1, &["`sphyl sweep --out broken` continues"]);
        }
    }
    let mut resume = sandbox.command(&["sweep", "--out", "broken"]);
    resume.stdout(Stdio::null()).stderr(Stdio::piped());
    for sweep in [resume.spawn().unwrap(), resume.spawn().unwrap()] {
        Finished::from(sweep.wait_with_output().unwrap()).succeeds();
    }
    sandbox.run(&format!("{sweep} whole")).succeeds();
    sandbox.assert_same_study("broken", "whole");
}

#[test]
fn another_machines_lock_holds_until_it_falls_silent() {
    let sandbox = Sandbox::new();
    sandbox.sweep("--seeds 1 --out s").succeeds();
    let run = "s/runs/all/seed-1";
    std::fs::remove_file(sandbox.path(run).join("result.json")).unwrap();
    sandbox.write(&format!("{run}/.lock"), "another machine\n");
    // Its system lock is out of sight, as with `nolock`.
    assert_eq!(sandbox.status("s"), [0, 1, 0, 0]);
    sandbox.run(&format!("resume {run}")).exits(1, &["another process"]);

    // Now it has died, and the file server still keeps its lock.
    let lock = File::options().write(true).open(sandbox.path(run).join(".lock")).unwrap();
    lock.lock().unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(61)).unwrap();
    assert_eq!(sandbox.status("s"), [0, 0, 0, 1]);
    sandbox.run("sweep --out s").succeeds();
    assert_eq!(sandbox.status("s"), [1, 0, 0, 0]);
}

#[test]
fn the_job_script_does_the_local_sweep_from_any_path() {
    let sandbox = Sandbox::new();
    let odd = "it's \"100%\"\n$(touch oops) \\ é";
    let design = format!("sweep {TINY} --vary task=swim,walk --seeds 1..2 --out");
    let words: Vec<&str> =
        design.split(' ').chain([odd, "--print-script", "--tasks", "3"]).collect();
    // With no path, it finds no scontrol to ask.
    let printed = Finished::from(sandbox.command(&words).env("PATH", "").output().unwrap());
    assert!(printed.stdout.contains("\n#SBATCH --array=0-2\n"), "{printed:?}");
    sandbox.write("job.sh", printed.stdout);
    for task in ["2", "0", "1", "0"] {
        let mut job = std::process::Command::new("bash");
        job.arg("job.sh").current_dir(sandbox.path("")).env("SLURM_ARRAY_TASK_ID", task);
        assert!(job.env("SLURM_CPUS_PER_TASK", "2").status().unwrap().success());
    }
    std::fs::remove_dir_all(sandbox.path(odd).join("slurm")).unwrap();
    sandbox.run(&format!("{design} local")).succeeds();
    sandbox.assert_same_study(odd, "local");
    assert!(!sandbox.path("oops").exists());
}

#[test]
fn a_busy_table_holds_up_neither_a_stopped_sweep_nor_status() {
    let sandbox = Sandbox::new();
    let sweep = format!("sweep {TINY} --set generations=1000000 --seeds 1 --threads 1 --out s");
    let running = Running::start(&sandbox, &sweep);
    wait_until(|| rows(&sandbox, "s/runs/all/seed-1") >= 1);
    sandbox.write("s/.lock", "another machine\n");
    running.signal("TERM").exits(1, &["interrupted"]);
    assert_eq!(sandbox.status("s"), [0, 0, 0, 1]);
    assert!(!sandbox.path("s/runs.csv").exists());

    sandbox.write("s/.lock", "");
    sandbox.run("status s").succeeds();
    assert!(sandbox.path("s/runs.csv").exists());
}
