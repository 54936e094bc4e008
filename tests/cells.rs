//! The preset `cells` in the commands.

use crate::sandbox::Sandbox;

#[test]
fn a_developed_creature_works_in_every_command() {
    let sandbox = Sandbox::new();
    for task in ["walk", "compete", "follow-swim"] {
        sandbox.tiny_run(&format!("--preset cells --task {task}"));
    }
    assert_eq!(sandbox.json("run/best.json")["settings"]["genome"]["lights"], 1);
    for command in [
        "inspect embryo",
        "inspect embryo --dot genome",
        "export embryo -o a.xml",
        "sim a.xml --duration 0.1",
        "export run -o a.glb",
        "export embryo -o a.stl",
        "race embryo eel --duration 0.1",
        "train embryo --generations 1 --population 4 --set trial.duration=0.1 --set confirm.enabled=false",
    ] {
        sandbox.run(command).succeeds();
    }
}

#[test]
fn render_shows_each_round_of_its_growth() {
    let sandbox = Sandbox::new();
    sandbox.run("render embryo --growth --size 604x132 --columns 6 -o a.png").succeeds();
    let file = std::io::Cursor::new(sandbox.bytes("a.png"));
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    // Water is never more red than blue, and motor and nerve cells are.
    let mut flesh = [0; 6];
    for (index, pixel) in pixels.chunks(3).enumerate() {
        flesh[index % 604 * 6 / 604] += usize::from(pixel[0] > pixel[2].saturating_add(30));
    }
    assert!(flesh[5] > 3 * flesh[0] && flesh[5] > 100, "{flesh:?}");

    sandbox.run("render embryo --growth --size 32x24 --fps 5 -o a.gif").exits(0, &["36 frames"]);
    sandbox.run("render eel --growth -o a.gif").refuses(&["eel", "`--preset cells`"]);
}
