//! Nothing is lost: to a signal, a crash, a full disk, damage, or a second process.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::runs::SMALL_RUN;
use crate::sandbox::{Finished, Sandbox};

/// A run that is still going when a test wants to interrupt it.
const ENDLESS: &str = "--task walk --set generations=1000000";

/// Kills its process when dropped, so that a failed test leaves none behind.
pub(crate) struct Running(Child);

impl Running {
    pub(crate) fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&arguments.split_whitespace().collect::<Vec<_>>());
        Self(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Its exit code, and what it said.
    pub(crate) fn signal(mut self, name: &str) -> Finished {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let stderr = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        Finished { code: self.0.wait().unwrap().code(), stdout: String::new(), stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) fn rows(sandbox: &Sandbox, run: &str) -> usize {
    let text = fs::read_to_string(sandbox.path(run).join("stats.csv")).unwrap_or_default();
    text.lines().count().saturating_sub(1)
}

pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "the run makes no progress");
        sleep(Duration::from_micros(200));
    }
}

/// Resumes an endless run for a few more generations, and compares it with an unbroken one.
#[track_caller]
fn assert_ends_as_if_unbroken(sandbox: &Sandbox, run: &str, furthest: usize) {
    let total = furthest.max(rows(sandbox, run)) + 3;
    sandbox.run(&format!("resume {run} --generations {total}")).succeeds();
    sandbox.small_run(&format!("--task walk --set generations={total} --out unbroken --force"));
    sandbox.assert_same_files(run, "unbroken");
}

#[test]
fn ctrl_c_and_sigterm_save_every_finished_generation() {
    let sandbox = Sandbox::new();
    for signal in ["INT", "TERM"] {
        let running = Running::start(&sandbox, &format!("{SMALL_RUN} {ENDLESS} --out {signal}"));
        wait_until(|| rows(&sandbox, signal) >= 4);
        let stopped = running.signal(signal);
        let saved = rows(&sandbox, signal);
        stopped.exits(1, &[&format!("{saved} of 1000000"), &format!("sphyl resume {signal}")]);
        let too_few = format!("resume {signal} --generations 1");
        sandbox.run(&too_few).refuses(&[&format!("already has {saved} generations")]);
        assert_ends_as_if_unbroken(&sandbox, signal, 0);
    }
}

#[test]
fn ctrl_c_does_not_wait_for_a_long_trial() {
    let sandbox = Sandbox::new();
    let running = Running::start(&sandbox, "evolve --set trial.duration=80000 --out run");
    wait_until(|| sandbox.path("run/ancestry.bin").exists());
    sleep(Duration::from_millis(200));
    running.signal("INT").exits(1, &["0 of 100 generations"]);
    sandbox.run("eval run").refuses(&["no champion yet"]);
}

/// Drawing and growing all of these would take hours.
#[test]
fn ctrl_c_does_not_wait_for_a_generation_to_grow() {
    for task in ["swim", "compete"] {
        let sandbox = Sandbox::new();
        let large = "--population 100000 --set genome.max_parts=256 --set genome.min_parts=200";
        let running = Running::start(&sandbox, &format!("evolve --task {task} {large} --out run"));
        wait_until(|| sandbox.path("run/ancestry.bin").exists());
        sleep(Duration::from_millis(200));
        running.signal("INT").exits(1, &["0 of 100 generations"]);
    }
}

#[test]
fn a_run_survives_kill_9_at_any_instant() {
    let sandbox = Sandbox::new();
    let first = Running::start(&sandbox, &format!("{SMALL_RUN} {ENDLESS} --out run"));
    wait_until(|| sandbox.path("run/config.toml").exists());
    drop(first);
    // From the middle of restoring the folder to several generations in.
    let mut furthest = 0;
    for round in 0..30 {
        let mut running = Running::start(&sandbox, "resume run");
        sleep(Duration::from_micros(1000 + 150 * round * round));
        assert!(running.0.try_wait().unwrap().is_none(), "round {round} could not resume");
        drop(running);
        furthest = furthest.max(rows(&sandbox, "run"));
    }
    assert_ends_as_if_unbroken(&sandbox, "run", furthest);
}

#[test]
fn the_checkpoint_alone_is_enough_and_so_is_the_config_before_there_is_one() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--out run");
    sandbox.write("a/checkpoint.bin", sandbox.bytes("run/checkpoint.bin"));
    sandbox.write("a/stats.csv", "generation,be");
    sandbox.write("a/best.json.tmp", "{");
    sandbox.write("b/config.toml", sandbox.bytes("run/config.toml"));
    for folder in ["a", "b", "run"] {
        sandbox.run(&format!("resume {folder}")).succeeds();
        sandbox.assert_same_files(folder, "a");
    }
}

#[test]
fn a_run_that_is_taken_further_equals_a_longer_one() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task walk --out run");
    assert_ends_as_if_unbroken(&sandbox, "run", 0);
}

#[test]
fn a_changed_config_is_neither_ignored_nor_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--out run");
    let config = sandbox.text("run/config.toml");
    sandbox.write("run/config.toml", config.replace("seed = 1", "seed = 2"));
    let before = sandbox.files("run");
    sandbox.run("resume run").refuses(&["config.toml", "`seed` is 2"]);
    assert!(before == sandbox.files("run"));

    sandbox.write("run/config.toml", config.replace("generations = 6", "generations = 7"));
    sandbox.run("resume run").succeeds();
    assert_eq!(rows(&sandbox, "run"), 7);
}

#[test]
fn a_damaged_config_does_not_stand_in_the_way() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--out run");
    let before = sandbox.files("run");
    sandbox.write("run/config.toml", "task = \"sw");
    sandbox.run("resume run").refuses(&["config.toml: line 1", "delete the file"]);
    sandbox.write("run/config.toml", "");
    sandbox.run("resume run").succeeds();
    assert!(before == sandbox.files("run"));
}

#[test]
fn a_damaged_checkpoint_is_refused_and_nothing_is_changed() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--out run");
    let good = sandbox.bytes("run/checkpoint.bin");
    let places = [0, 8, 13, 20, 100, good.len() / 2, good.len() - 5, good.len() - 1];
    let flipped = places.map(|place| {
        let mut bytes = good.clone();
        bytes[place] ^= 0x10;
        bytes
    });
    let cut = places.map(|place| good[..place].to_vec());
    for bytes in flipped.into_iter().chain(cut).chain([[&good[..], b"\0"].concat()]) {
        sandbox.write("run/checkpoint.bin", bytes);
        let before = sandbox.files("run");
        sandbox.run("resume run --generations 9").refuses(&["checkpoint.bin: is damaged"]);
        assert!(before == sandbox.files("run"));
    }
    fs::remove_file(sandbox.path("run/checkpoint.bin")).unwrap();
    sandbox.run("resume run").refuses(&["checkpoint.bin: is missing"]);
    sandbox.run("eval run").succeeds();
    sandbox.run("resume nowhere").refuses(&["nowhere"]);
}

/// Runs `sphyl` with writes failing past `size` bytes of any file, as they do on a full disk.
fn run_with_room(sandbox: &Sandbox, size: usize, arguments: &str) -> Finished {
    sandbox.run_under(&format!("ulimit -f {}", size / 512), arguments)
}

#[test]
fn a_full_disk_leaves_the_last_good_state() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task walk --out run");
    let (before, size) = (sandbox.files("run"), sandbox.bytes("run/checkpoint.bin").len());
    for room in [0, 2048, size / 2] {
        run_with_room(&sandbox, room, "resume run --generations 9")
            .exits(1, &["cannot write run/"]);
        let after = sandbox.files("run");
        assert!(before.keys().eq(after.keys()));
        for name in ["checkpoint.bin", "stats.csv", "ancestry.bin"] {
            assert!(before[name] == after[name], "{name}");
        }
        sandbox.run("eval run").succeeds();
    }
    assert_ends_as_if_unbroken(&sandbox, "run", 0);

    // This time the disk fills while creatures are evolving.
    let arguments = format!("{SMALL_RUN} {ENDLESS} --out later");
    run_with_room(&sandbox, size / 2, &arguments).exits(1, &["cannot write", "sphyl resume later"]);
    assert_ends_as_if_unbroken(&sandbox, "later", 0);
}

#[test]
fn two_processes_cannot_write_one_run_but_any_may_read_it() {
    let sandbox = Sandbox::new();
    let running = Running::start(&sandbox, &format!("{SMALL_RUN} {ENDLESS} --out run"));
    wait_until(|| rows(&sandbox, "run") >= 1);
    sandbox.run("resume run").exits(1, &["another process is writing"]);
    sandbox.run("evolve --out run --force").exits(1, &["another process is writing"]);
    sandbox.run("evolve --out run").refuses(&["already holds"]);
    sandbox.run("eval run").succeeds();
    let reader = sphyl_evolve::RunFolder::open(&sandbox.path("run")).unwrap();
    assert_eq!((reader.stats().unwrap().damage, reader.ancestry().unwrap().damage()), (None, None));
    drop(running);
    assert_ends_as_if_unbroken(&sandbox, "run", 0);
}

#[test]
fn a_run_stops_writing_once_its_lock_is_another_file() {
    let sandbox = Sandbox::new();
    let mut running = Running::start(&sandbox, &format!("{SMALL_RUN} {ENDLESS} --out run"));
    wait_until(|| rows(&sandbox, "run") >= 1);
    // As when the folder is deleted, and another run is started in its place.
    sandbox.write("another.lock", "");
    fs::rename(sandbox.path("another.lock"), sandbox.path("run/.lock")).unwrap();
    wait_until(|| running.0.try_wait().unwrap().is_some());
    let stderr = std::io::read_to_string(running.0.stderr.take().unwrap()).unwrap();
    assert!(stderr.contains("run/.lock: it has been moved or deleted"), "{stderr}");
    assert_ends_as_if_unbroken(&sandbox, "run", 0);
}

#[test]
fn of_processes_that_race_for_a_new_folder_one_wins() {
    let sandbox = Sandbox::new();
    let start = |_| Running::start(&sandbox, &format!("{SMALL_RUN} {ENDLESS} --out run"));
    let mut racers: Vec<Running> = (0..4).map(start).collect();
    let first_line = |racer: &mut Running| {
        BufReader::new(racer.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap()
    };
    let lines: Vec<String> = racers.iter_mut().map(first_line).collect();
    assert_eq!(lines.iter().filter(|line| line.starts_with("Evolving")).count(), 1, "{lines:?}");
    drop(racers);
    assert_ends_as_if_unbroken(&sandbox, "run", 0);
}
