//! What holds for every command.

use crate::sandbox::{Finished, Sandbox, repository_file};

#[test]
fn the_version_is_the_packages() {
    let printed = Sandbox::new().run("--version").succeeds().stdout;
    assert_eq!(printed.trim(), concat!("sphyl ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn absurd_thread_counts_are_refused() {
    Sandbox::new().run("--threads 0").refuses(&["--threads", "from 1 to 4096"]);
    Sandbox::new().run("zoo eel --threads 4097").refuses(&["--threads", "from 1 to 4096"]);
}

#[cfg(target_os = "linux")]
#[test]
fn more_threads_than_fit_are_cut_to_the_limit() {
    let finished = Sandbox::new().run_under("ulimit -v 1048576", "zoo eel --threads 4096");
    finished.exits(0, &["4096 threads are cut to 8", "ulimit -v"]);
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_gives_a_message_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    let tiny = "--population 4 --generations 1 --set trial.duration=0.2";
    sandbox.run(&format!("sweep {tiny} --seeds 1..2 --out study")).succeeds();
    let short = "--duration 0.5 --size 200x150";
    for (command, file) in [
        ("export hopper -o", "a.xml"),
        ("export eel -o", "a.glb"),
        ("export golem -o", "a.stl"),
        ("export strider -o", "a.gen"),
        ("report golem -o", "a.html"),
        ("report study -o", "a.html"),
        (&format!("render eel {short} -o"), "a.png"),
        (&format!("render eel {short} -o"), "a.gif"),
        (&format!("race eel {short} -o"), "a.png"),
        ("eval eel --duration 1 --trace", "a.csv"),
        ("swarm school --steps 1 -o", "a.csv"),
        ("swarm school --steps 1 -o", "a.gif"),
        ("biomorph tree -o", "a.svg"),
        ("biomorph table -o", "a.json"),
    ] {
        sandbox.write(&format!("out/{file}"), "older");
        let before = sandbox.files("out");
        let finished = sandbox.run_under("ulimit -f 1", &format!("{command} out/{file}"));
        finished.exits(1, &["cannot write out/a", "too large"]);
        assert!(before == sandbox.files("out"), "{command} {file}");
    }
    for (command, folder) in [("import XX -o", "pool"), ("breed --port 0 --out", "pets")] {
        sandbox.run_under("ulimit -f 0", &format!("{command} {folder}")).exits(1, &["too large"]);
        let left = sandbox.files(folder);
        assert!(!format!("{:?}", left.keys()).contains(".tmp"), "{:?}", left.keys());
    }
    let redirected = sandbox.run_under("ulimit -f 1", "random -n 9 > lines.jsonl");
    redirected.exits(1, &["cannot write to standard output"]);
}

#[test]
fn a_model_given_for_a_creature_and_the_reverse_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("robot.xml", "<mujoco/>");
    sandbox.run("eval robot.xml").refuses(&["robot.xml", "an MJCF or URDF model", "`sim`"]);
    sandbox.run("sim eel").refuses(&["eel", "not an MJCF or URDF model", "`eval`"]);
}

#[test]
fn each_shell_gets_completions_for_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).succeeds().stdout;
        assert!(script.contains("biomorph") && script.contains("joint-depth"), "{shell}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.write("robot.xml", include_str!("models/cart-pole.xml"));
    let small = "--population 4 --generations 2 --set trial.duration=0.2";
    let commands = [
        "--help",
        "completions bash",
        "zoo eel",
        "inspect eel --dot brain",
        "eval eel --duration 0.2 --json",
        "random -n 1000000",
        "sim robot.xml",
        "swarm school --steps 1",
        "biomorph",
        &format!("evolve {small} --out run"),
        &format!("sweep {small} --vary task=swim,walk --seeds 1..2 --out study"),
        "status study",
        "compare study",
    ];
    for arguments in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(&Vec::from_iter(arguments.split(' ')));
        let finished = Finished::from(command.stdout(writer).output().unwrap()).succeeds();
        assert!(!finished.stderr.contains("error"), "{arguments}: {}", finished.stderr);
    }
    assert_eq!(sandbox.column("run", "generation"), [0.0, 1.0]);
}

#[test]
fn no_result_replaces_a_file_of_a_run() {
    let sandbox = Sandbox::new();
    sandbox.run("evolve --population 4 --generations 1 --out run").succeeds();
    let before = sandbox.files("run");
    sandbox.run("biomorph table -o run/best.json").refuses(&["belongs to a run"]);
    sandbox.run("swarm school --steps 1 -o run/stats.csv").refuses(&["belongs to a run"]);
    assert!(before == sandbox.files("run"));
}

#[test]
fn a_name_works_wherever_its_kind_does() {
    let sandbox = Sandbox::new();
    sandbox.write("robot.xml.txt", include_str!("models/cart-pole.xml"));
    sandbox.run("render robot.xml.txt circles --size 64x32 --start 0 -o a.png").succeeds();
    sandbox.run("biomorph vaulter -o vaulter.svg").succeeds();
    sandbox.run("biomorph eel").refuses(&["not a biomorph"]);
}

#[test]
fn likely_slips_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run("evolve --preset sims --task vortex").refuses(&["is for swarms"]);
    sandbox.run("evolve --preset golem --task compete").refuses(&["no momentum"]);
    sandbox.run("evolve --preset biomorph --task follow-walk").refuses(&["no senses"]);
    sandbox.write("fine.toml", "[physics]\ndt = 1/240\n");
    sandbox.run("evolve --config fine.toml").refuses(&["line 2", "needs quotes"]);
    let indented = std::fs::File::open(repository_file("zoo/eel.json")).unwrap();
    let piped = Finished::from(sandbox.command(&["eval", "-"]).stdin(indented).output().unwrap());
    assert_eq!(piped.refuses(&["on one line"]).stderr.lines().count(), 1);
}
