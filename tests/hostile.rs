//! Hostile and huge input: every command that can meet it refuses it, within 4 GB.

use serde_json::{Value, json};
use sphyl_evolve::{Genome, RunFolder};

use crate::forgery::{AncestryLog, Checkpoint};
use crate::sandbox::{Finished, Sandbox};

const BALL: &str = r#"<body><freejoint/><geom size="0.1"/></body>"#;

/// Runs `sphyl` with its address space capped.
fn capped(sandbox: &Sandbox, arguments: &str) -> Finished {
    sandbox.run_under("ulimit -v 4000000", arguments)
}

fn model(sections: &str, bodies: &str) -> String {
    format!("<mujoco>{sections}<worldbody>{bodies}</worldbody></mujoco>")
}

fn nested(opening: &str, closing: &str) -> String {
    opening.repeat(50_000) + &closing.repeat(50_000)
}

#[test]
fn models() {
    let sandbox = Sandbox::new();
    sandbox.write("states.json", r#"{"states": []}"#);
    // Each includes the next twice, which would make 2³⁰ balls.
    for level in 0..30 {
        let next = format!(r#"<include file="{}.xml"/>"#, level + 1);
        sandbox.write(&format!("{level}.xml"), format!("<mujoco>{next}{next}</mujoco>"));
    }
    sandbox.write("30.xml", model("", BALL));
    let classes: String = (0..9000).map(|id| format!(r#"<default class="c{id}"/>"#)).collect();
    let cases = [
        (model("", BALL)[..40].to_owned(), "cut short"),
        (model("", &nested("<body>", "</body>")), "nested more than 2048"),
        (model(&nested("<default>", "</default>"), BALL), "nested more than 2048"),
        (model(&format!("<default>{classes}</default>"), BALL), "over 8192 default classes"),
        (model(r#"<include file="bad.xml"/>"#, BALL), "in a cycle"),
        (model(r#"<include file="0.xml"/>"#, BALL), "twice"),
        (format!(r#"<!DOCTYPE a [<!ENTITY b "&b;&b;">]>{}"#, model("", BALL)), "DTD"),
        (model("", &"<a/>".repeat(300_000)), "over 250000 tags"),
        (model("", &BALL.repeat(2000)), "more than 1024 bodies"),
        (model("", &BALL.replace("0.1", "NaN")), "must be finite"),
        (model(r#"<option timestep="0"/>"#, BALL), "must be positive"),
    ];
    for (text, cause) in cases {
        sandbox.write("bad.xml", text);
        for command in
            ["sim", "dynamics --states states.json", "render -o a.png", "bench --engine=sphyl"]
        {
            capped(&sandbox, &format!("{command} bad.xml")).refuses(&[".xml", cause]);
        }
    }
}

#[test]
fn creatures() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("zoo eel").succeeds().stdout;
    let eel: Value = serde_json::from_str(&text).unwrap();
    let changed = |pointer: &str, value: Value| {
        let mut creature = eel.clone();
        *creature.pointer_mut(pointer).unwrap() = value;
        creature.to_string()
    };
    // It forks in two, twenty times over.
    let mut node = eel["genome"]["graph"]["nodes"][0].clone();
    let mut fork = node["connections"][0].clone();
    (fork["target"], fork["terminal_only"]) = (json!(0), json!(false));
    (node["connections"], node["recursion_limit"]) = (json!([fork, fork]), json!(20));
    let cases = [
        (text[..text.len() / 2].to_owned(), "cut short"),
        (changed("/genome/graph/nodes/0", node), "too many parts"),
        (changed("/genome/graph/nodes/0/size/0", json!("?")).replace("\"?\"", "NaN"), "line 1"),
        (changed("/settings/population", json!(1_000_000_000_000_u64)), "1000000000000"),
        (changed("/settings/physics/dt", json!(0)), "`physics.dt` must be from"),
    ];
    let commands = [
        "eval",
        "eval eel --against",
        "audit",
        "inspect",
        "mutate",
        "race eel",
        "render -o a.png",
        "export -o a.xml",
        "report -o a.html",
        "bench --engine=sphyl",
        "evolve --print-config --from",
    ];
    for (text, cause) in cases {
        sandbox.write("bad.json", text);
        for command in commands {
            capped(&sandbox, &format!("{command} bad.json")).refuses(&["bad.json", cause]);
        }
    }
}

#[test]
fn settings_and_genes() {
    let sandbox = Sandbox::new();
    sandbox.write("crowd.toml", "population = 1e12");
    sandbox.write("still.toml", "[physics]\ndt = 0");
    sandbox.write("cut.toml", "task = \"sw");
    for command in ["evolve", "random", "sweep --seeds 1..2 --out study"] {
        for (arguments, cause) in [
            ("--population 1000000000000", "from 2 to 100000"),
            ("--config crowd.toml", "from 2 to 100000"),
            ("--config still.toml", "`physics.dt` must be from"),
            ("--config cut.toml", "cut.toml: line 1"),
            ("--set genome.max_parts=1000000", "`genome.max_parts` must be from"),
        ] {
            capped(&sandbox, &format!("{command} {arguments}")).refuses(&[cause]);
        }
    }
    sandbox.write("ball.xml", model("", BALL));
    for command in ["sim ball.xml", "eval eel", "render eel -o a.png", "bench eel"] {
        capped(&sandbox, &format!("{command} --dt 0")).refuses(&["--dt", "must be from"]);
    }

    sandbox.write("long.gen", format!("org:\ngenotype:{}\n", "X".repeat(1_000_000)));
    sandbox.write("deep.gen", format!("org:\ngenotype:{}\n", nested("X(", ")")));
    sandbox.write("cut.gen", "org:\ngenotype:~\n//0\np:\np:1\nj:0");
    sandbox.write("crowd.txt", "1e12 * (30, 3, 5, 0.06, 0.5, 10, 0.05, 0.45)");
    sandbox.write("cut.txt", "200 * (30, 3, 5, 0.0");
    for (command, phrases) in [
        ("import long.gen -o out", ["long.gen", "limit"]),
        ("import deep.gen -o out", ["deep.gen", "1000"]),
        ("import cut.gen -o out", ["cut.gen", "never closed"]),
        ("swarm crowd.txt", ["crowd.txt: line 1", "agents"]),
        ("swarm cut.txt", ["cut.txt: line 1", "5 of the nine"]),
        ("biomorph 1,1,1,1,1,1,1,1,20 -o a.json", ["depth", "from 1 to 8"]),
    ] {
        capped(&sandbox, command).refuses(&phrases);
    }
}

#[test]
fn a_huge_or_endless_file_is_not_read_to_its_end() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len(1 << 33).unwrap();
    for command in ["sim", "eval", "evolve --config"] {
        for file in ["huge", "/dev/zero"] {
            capped(&sandbox, &format!("{command} {file}"))
                .refuses(&[file, "larger than the limit"]);
        }
    }
}

#[test]
fn a_forged_checkpoint_is_refused_and_nothing_is_changed() {
    let sandbox = Sandbox::new();
    sandbox.tiny_run("--preset framsticks");
    let good = sandbox.bytes("run/checkpoint.bin");
    let refuse = |cause: &str, forge: &dyn Fn(&mut Checkpoint)| {
        let mut checkpoint = Checkpoint::split(&good);
        forge(&mut checkpoint);
        sandbox.write("run/checkpoint.bin", checkpoint.join());
        let before = sandbox.files("run");
        capped(&sandbox, "resume run --generations 3").refuses(&["checkpoint.bin", cause]);
        assert!(before == sandbox.files("run"));
    };
    refuse("needs a newer sphyl", &|it| it.header[8] = 3);
    refuse("lengths of its sections", &|it| it.header.push(0));
    refuse("impossible age", &|it| it.edit_state(|state| state["generations"] = json!(0)));
    for (count, number) in [("generations", 200), ("births", u64::MAX)] {
        refuse("does not fit its settings", &|it| {
            it.edit_state(|state| state[count] = json!(number))
        });
    }
    refuse("does not fit its settings", &|it| {
        let text = String::from_utf8_lossy(&it.config).replace("\"age-fitness\"", "\"islands\"");
        it.config = text.into_bytes();
    });
    refuse("damaged (individual", &|it| {
        it.edit_state(|state| state["champion"]["genome"]["framsticks"] = json!("Y"));
    });
    // A string of 4 GB, in each version of the format.
    refuse("malformed", &|it| it.state = b"\xFC\0\0\0\xFF".into());
    refuse("malformed", &|it| {
        (it.header[8], it.state) = (1, b"\0\0\0\x01\x01\x04\xFC\0\0\0\xFF".into());
    });
}

#[test]
fn a_forged_ancestor_is_not_bred_from() {
    let sandbox = Sandbox::new();
    // Every generation of a competition has a champion of its own.
    sandbox.tiny_run("--preset framsticks --task compete");
    let mut log = AncestryLog::split(&sandbox.bytes("run/ancestry.bin"));
    let first = RunFolder::open(&sandbox.path("run")).unwrap().ancestry().unwrap();
    let Genome::Framsticks(genome) = &*first.champions()[0].genome else { panic!("sticks") };
    let (genotype, entry) = (genome.text().lines().next().unwrap().as_bytes(), &mut log.entries[0]);
    let start = entry.windows(genotype.len()).position(|it| it == genotype).unwrap();
    entry[start] = b'Y';
    sandbox.write("run/ancestry.bin", log.join());
    capped(&sandbox, "mutate run@0").refuses(&["ancestry.bin is damaged"]);

    log.header[8] = 3;
    sandbox.write("run/ancestry.bin", log.join());
    capped(&sandbox, "eval run@0").refuses(&["ancestry.bin", "needs a newer sphyl"]);
}
