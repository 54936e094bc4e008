//! JSON Lines in and out: `random`, `mutate -` and `eval -`.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::sandbox::{Finished, Sandbox};

const RANDOM: &str = "random --set trial.duration=0.2 --set confirm.enabled=false";

impl Sandbox {
    fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Finished {
        self.write("input", input);
        let mut command = self.command(&arguments.split(' ').collect::<Vec<_>>());
        command.stdin(File::open(self.path("input")).unwrap()).output().unwrap().into()
    }
}

#[test]
fn a_streamed_creature_scores_as_its_file_does_and_bad_lines_keep_their_places() {
    let sandbox = Sandbox::new();
    let creatures = sandbox.run(&format!("{RANDOM} -n 12 --task walk")).succeeds().stdout;
    let mut input = b"{\"format\": 3\n\n\xff\n".to_vec();
    input.extend(creatures.trim_end().bytes());
    let replies =
        sandbox.pipe(input, "eval - --duration 0.3").refuses(&["line 1", "line 3"]).json_lines();
    assert_eq!(replies.len(), 14);
    assert_eq!([&replies[1]["status"], &replies[1]["file"]], ["error", "line 3"]);

    let mut files = String::new();
    for (index, creature) in creatures.lines().enumerate() {
        sandbox.write(&format!("{index}.json"), creature);
        files += &format!(" {index}.json");
    }
    let expected =
        sandbox.run(&format!("eval --json --duration 0.3{files}")).succeeds().json_lines();
    assert!(expected.iter().any(|reply| reply["fitness"].as_f64() > Some(0.0)));
    for (mut reply, expected) in replies[2..].iter().cloned().zip(expected) {
        reply["file"] = expected["file"].clone();
        assert_eq!(reply, expected);
    }
}

#[test]
fn a_caller_may_wait_for_each_reply_or_write_much_before_it_reads() {
    let sandbox = Sandbox::new();
    let creature = sandbox.run(RANDOM).succeeds().stdout;
    let mut command = sandbox.command(&["eval", "-"]);
    let mut eval = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = eval.stdin.take().unwrap();
    let mut replies = BufReader::new(eval.stdout.take().unwrap()).lines();
    // 300 replies overfill a pipe.
    for count in [1, 1, 300] {
        input.write_all(creature.repeat(count).as_bytes()).unwrap();
        assert!((0..count).all(|_| replies.next().unwrap().unwrap().contains("\"fitness\"")));
    }
    drop(input);
    assert!(replies.next().is_none() && eval.wait().unwrap().success());
}

#[test]
fn genomes_are_seeded_and_children_are_creatures_again() {
    let sandbox = Sandbox::new();
    let genomes = |finished: Finished| -> Vec<Value> {
        finished.succeeds().json_lines().iter().map(|line| line["genome"].clone()).collect()
    };
    for preset in ["default", "biomorph"] {
        let random = format!("{RANDOM} --preset {preset} -n 2");
        let (parents, text) = (genomes(sandbox.run(&random)), sandbox.run(&random).stdout);
        assert_ne!(parents[0], parents[1]);
        assert_ne!(parents, genomes(sandbox.run(&format!("{random} --seed 2"))));
        assert_eq!(genomes(sandbox.pipe(&text, "mutate - --mutations 0")), parents);

        let pair = format!("[{}]\n", text.trim_end().replace('\n', ","));
        let breed = || sandbox.pipe(text.clone() + &pair, "mutate - -n 2 --mutations 5");
        let children = genomes(breed());
        assert!(children.len() == 6 && children.iter().all(|child| !parents.contains(child)));
        assert_eq!(children, genomes(breed()));
        assert_eq!(sandbox.pipe(breed().stdout, "eval -").succeeds().json_lines().len(), 6);
    }
    assert_eq!(sandbox.pipe("[1]\n", "mutate - -n 3").refuses(&["line 1"]).json_lines().len(), 3);
    assert_eq!(sandbox.run("mutate eel nothing -n 2").refuses(&["nothing"]).json_lines().len(), 2);
}

#[test]
fn older_physics_is_warned_of_once_in_a_stream_and_in_a_report() {
    let sandbox = Sandbox::new();
    let creatures = sandbox.run(&format!("{RANDOM} -n 3")).succeeds().stdout;
    let ours = format!("\"physics_version\":{}", sphyl_physics::PHYSICS_VERSION);
    let old = creatures.replace(&ours, "\"physics_version\":0");
    sandbox.write("old.json", old.lines().next().unwrap());
    for run in [sandbox.pipe(&old, "eval -"), sandbox.run("report old.json -o a.html")] {
        assert_eq!(run.succeeds().stderr.matches("its score may differ").count(), 1);
    }
    assert!(sandbox.text("a.html").contains("its score may differ"));
}
