//! The files of runs and of ponds.

use std::path::Path;

use sphyl_evolve::{AnyRun, Config, Creature, Execution, Run, RunFolder, RunLength};

use super::{Dice, fuzz, fuzz_text, spoil_binary, spoil_text, try_out};
use crate::forgery::{AncestryLog, Checkpoint, unwrap_string, wrap_string};
use crate::sandbox::{Sandbox, repository_file};

#[test]
fn checkpoints() {
    let sandbox = Sandbox::new();
    let runs = [
        "--task compete",
        "--preset golem",
        "--preset framsticks",
        "--preset biomorph --set search.method=islands",
        "--preset biomorph --set search.method=age-fitness",
        "--preset biomorph --set search.method=map-elites",
    ];
    let seeds = runs.map(|arguments| {
        sandbox.tiny_run(arguments);
        sandbox.bytes("run/checkpoint.bin")
    });
    let stored = ["islands-framsticks", "map-elites-biomorph", "steady-state-golem"];
    let stored = stored.map(|name| {
        sandbox.bytes(&repository_file(&format!("tests/fixtures/runs-v1/{name}/checkpoint.bin")))
    });
    let seeds = [&seeds[..], &stored].concat();
    let spoil = |seed: &[u8], dice: &mut Dice| {
        let mut checkpoint = Checkpoint::split(seed);
        match checkpoint.header[8] {
            1 => spoil_binary(&mut checkpoint.state, dice),
            _ => {
                checkpoint.state = wrap_string(&spoil_text(unwrap_string(&checkpoint.state), dice))
            }
        }
        checkpoint.join()
    };
    fuzz(135, &seeds, spoil, |case| {
        let sandbox = Sandbox::new();
        sandbox.write("checkpoint.bin", case);
        let config = Config::from_toml(
            &String::from_utf8_lossy(&Checkpoint::split(case).config),
            Path::new(""),
        );
        let resumed = Run::resume(&sandbox.path(""), Some(config.unwrap().generations + 1));
        let ended = resumed.and_then(|run| run.evolve(&Execution::default(), |_| {}));
        ended.map_err(|error| assert!(error.is_bad_input(), "{error}")).is_ok()
    });
}

#[test]
fn ancestry() {
    let sandbox = Sandbox::new();
    let stored = repository_file("tests/fixtures/runs-v1/age-fitness-compete");
    for arguments in ["--task compete", "--preset framsticks", "--preset biomorph", ""] {
        match arguments {
            "" => sandbox.copy(&stored, "run"),
            _ => sandbox.tiny_run(arguments),
        }
        let run = RunFolder::open(&sandbox.path("run")).unwrap();
        let settings = run.config().unwrap();
        let spoil = |seed: &[u8], dice: &mut Dice| {
            let mut log = AncestryLog::split(seed);
            let index = dice.below(log.entries.len());
            match (log.header[8], &mut log.entries[index]) {
                (2, entry) if entry[0] == 0 => {
                    let individual = spoil_text(unwrap_string(&entry[1..]), dice);
                    entry.splice(1.., wrap_string(&individual));
                }
                (_, entry) => spoil_binary(entry, dice),
            }
            log.join()
        };
        fuzz(150, &[sandbox.bytes("run/ancestry.bin")], spoil, |case| {
            sandbox.write("run/ancestry.bin", case);
            let ancestry = run.ancestry().unwrap();
            for champion in ancestry.champions() {
                for ancestor in ancestry.line_of(champion) {
                    try_out(&Creature::of(ancestor, &settings));
                }
            }
            ancestry.damage().is_none()
        });
    }
}

#[test]
fn ponds() {
    let sandbox = Sandbox::new();
    let seeds = ["--set pond.heredity=false", "--preset framsticks", "--set world.added_mass=1"]
        .map(|flags| {
            let tiny = "--set population=3 --set pond.max_food=4 --set pond.reach=3 --duration 1.5";
            sandbox.small_pond(&format!("{tiny} {flags} --out pond --force"));
            sandbox.bytes("pond/checkpoint.bin")
        });
    let spoil = |seed: &[u8], dice: &mut Dice| {
        let mut checkpoint = Checkpoint::split(seed);
        checkpoint.state = wrap_string(&spoil_text(unwrap_string(&checkpoint.state), dice));
        checkpoint.join()
    };
    fuzz(45, &seeds, spoil, |case| {
        let sandbox = Sandbox::new();
        sandbox.write("checkpoint.bin", case);
        match AnyRun::resume(&sandbox.path(""), Some(RunLength::Seconds(2.5))) {
            Ok(AnyRun::Pond(run)) => run.live(&Execution::default(), |_| {}).unwrap().is_finished(),
            Ok(AnyRun::Evolution(_)) => panic!("a pond has become an evolution"),
            Err(error) if error.is_bad_input() => false,
            Err(error) => panic!("{error}"),
        }
    });
}

#[test]
fn statistics() {
    let sandbox = Sandbox::new();
    let seeds = ["pond-v2", "menagerie-v2"]
        .map(|name| sandbox.text(&repository_file(&format!("tests/fixtures/{name}/stats.csv"))));
    fuzz_text(200, &seeds, |text| {
        sandbox.write("stats.csv", text);
        RunFolder::open(&sandbox.path(""))
            .unwrap()
            .stats()
            .is_ok_and(|table| table.damage.is_none())
    });
}
