//! `sphyl swarm`, and swarms as creatures.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn summary(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("swarm {arguments} --json")).succeeds().json_lines().remove(0)
}

#[test]
fn the_whirlpool_whirls_the_school_aligns_and_the_gas_does_neither() {
    let sandbox = Sandbox::new();
    let order = |arguments: &str| {
        let last = summary(&sandbox, arguments);
        ["rotation", "polarization"].map(|name| last[name].as_f64().unwrap())
    };
    assert!(order("Whirlpool --steps 600")[0] > 0.7);
    assert!(order("school --edges torus --steps 600")[1] > 0.7);
    assert!(order("ideal_gas").iter().all(|&value| value < 0.25));
}

#[test]
fn a_name_a_tuple_a_recipe_and_a_creature_file_give_one_swarm() {
    let sandbox = Sandbox::new();
    let school = summary(&sandbox, "school --steps 20 -o school.json");
    sandbox.write("recipe.txt", "\u{FEFF}200 * (30, 3, 5, 0.06, 0.5, 10, 0.05, 0.45)\r\n");
    for source in [
        "(200,30,3,5,0.06,0.5,10,0.45,0.05)",
        "200 30 3 5 0.06 0.5 10 0.45 0.05",
        "recipe.txt",
        "school.json",
    ] {
        assert_eq!(summary(&sandbox, &format!("{source} --steps 20")), school, "{source}");
    }
    assert_ne!(summary(&sandbox, "school --steps 20 --seed 2"), school);
}

#[test]
fn the_table_holds_every_agent_and_agrees_with_the_summary() {
    let sandbox = Sandbox::new();
    let last = summary(&sandbox, "circles --agents 30 --steps 5 -o circles.csv");
    let text = sandbox.text("circles.csv");
    let numbers = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = text.lines().skip(1).map(numbers).collect();
    assert_eq!((rows.len(), last["agents"].as_u64()), (6 * 30, Some(30)));
    let speed = rows[150..].iter().map(|row| libm::hypot(row[5], row[6])).sum::<f64>() / 30.0;
    assert!((speed - last["mean_speed"].as_f64().unwrap()).abs() < 1e-5);
}

#[test]
fn pictures_and_films_are_written() {
    let sandbox = Sandbox::new();
    sandbox.run("swarm circles --steps 3 -o a.png").succeeds();
    sandbox.run("swarm circles --steps 1 -o a.gif").succeeds();
    assert!(
        sandbox.bytes("a.png").starts_with(b"\x89PNG")
            && sandbox.bytes("a.gif").starts_with(b"GIF89a")
    );
}

#[test]
fn mistakes_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.txt", "# a swarm\n10 * (1, 2, 3)\n");
    sandbox.run("swarm wirlpool").refuses(&["did you mean `whirlpool`"]);
    sandbox.run("swarm bad.txt").refuses(&["bad.txt: line 2", "4 of the nine"]);
    sandbox.run("swarm 501 30 3 5 0.06 0.5 10 0.45 0.05").refuses(&["agents (N)", "500"]);
    sandbox.run("swarm school -o a.jpg").refuses(&["a.jpg", ".png"]);
    sandbox.run("swarm school --steps 1000000 -o a.gif").refuses(&["--steps"]);
    sandbox.run("evolve --preset swarm --task swim").refuses(&["--task", "`vortex`"]);
}

#[test]
fn evolution_finds_a_vortex_that_other_commands_open() {
    let sandbox = Sandbox::new();
    let settings = "--population 24 --generations 16 --set genome.agents=[100,100]";
    sandbox.run(&format!("evolve --task vortex {settings} --out run")).succeeds();
    let recorded: Value = serde_json::from_str(&sandbox.text("run/best.json")).unwrap();
    let again = sandbox.run("eval run --json").succeeds().json_lines().remove(0);
    assert_eq!(again["fitness"], recorded["fitness"]);
    let rotation = summary(&sandbox, "run --seed 5 --steps 600")["rotation"].as_f64().unwrap();
    assert!(rotation > 0.7, "{rotation}");
    sandbox.run("render run --size 64x48 --start 0 -o run.png").succeeds();
    sandbox.run("export run -o run.xml").refuses(&["MJCF"]);
}
