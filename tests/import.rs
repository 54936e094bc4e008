//! `import`, `export -o X.gen`, and stick creatures in the other commands.

use crate::sandbox::Sandbox;

const WORM: &str = "X[Sin,f0:0.15]X[|,-1:0.4]X[|-2:1]";
const TRIANGLE: &str = "//0\np:\np:1\np:0.5,0.8,0.3\nj:0,1\nj:1,2\nj:2,0\n\n\
    n:d=\"Sin:f0=0.1,t=1\"\nn:j=0,d=\"|:p=1\"\nn:j=2,d=@\nc:1,0\nc:2,0,-0.5";

fn pool() -> String {
    format!(
        "# A pool\norg:\nname:Zoë/../worm\ngenotype:{WORM}\ninfo:~\nTwo lines\n\nand a \\~.~\nuid:g1\n\n\
        org:\nname:tree\ngenotype:/*4*/<X>X\n\n\
        org:\nname:ZOË worm\ngenotype:~\n{TRIANGLE}~\n\n\
        org:\nname:typo\ngenotype:X(X,Y)\n\n\
        org:\ngenotype:X(X,X)\nvertpos:0.1\n"
    )
}

#[test]
fn good_records_import_and_bad_ones_are_named_however_the_file_was_saved() {
    let sandbox = Sandbox::new();
    let windows = format!("\u{FEFF}{}", pool().replace('\n', "\r\n"));
    let forms: [Vec<u8>; 4] = [
        pool().into(),
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        pool().chars().map(|letter| letter as u8).collect(),
    ];
    let files = ["zoë-worm.json", "zoë-worm-2.json", "a-5.json"];
    for (index, bytes) in forms.into_iter().enumerate() {
        sandbox.write("a.gen", bytes);
        let faults = ["a.gen: line 11: \"tree\"", "`f4`", "line 32: \"typo\": genotype column 5"];
        sandbox.run(&format!("import a.gen -o {index}")).refuses(&faults);
        assert_eq!(sandbox.path(index.to_string()).read_dir().unwrap().count(), 3);
        for file in files {
            assert_eq!(
                sandbox.text(&format!("{index}/{file}")),
                sandbox.text(&format!("0/{file}"))
            );
        }
    }
    for file in files.map(|file| format!("0/{file}")) {
        let creature: serde_json::Value = serde_json::from_str(&sandbox.text(&file)).unwrap();
        let outcome = &sandbox.run(&format!("eval {file} --json")).succeeds().json_lines()[0];
        assert_eq!(
            (outcome["status"].as_str(), &outcome["fitness"]),
            (Some("ok"), &creature["fitness"])
        );
    }
}

#[test]
fn a_typographic_minus_imports_the_same_creature_and_a_decimal_comma_none() {
    let sandbox = Sandbox::new();
    let records = [
        ("comma", WORM.replace('.', ",")),
        ("minus", WORM.replace('-', "−")),
        ("right", WORM.into()),
    ];
    let record = |(name, genotype)| format!("org:\nname:{name}\ngenotype:{genotype}\n\n");
    sandbox.write("a.gen", records.map(record).concat());
    sandbox.run("import a.gen -o out --task swim").refuses(&[
        "error: a.gen: line 1: \"comma\": genotype column 2: `f0:0,15` has a decimal comma",
        "warning: a.gen: line 5: \"minus\": `−` before a number is read as `-`",
    ]);
    assert!(!sandbox.path("out/comma.json").exists());
    let right = sandbox.text("out/right.json");
    assert_eq!(sandbox.text("out/minus.json").replace("\"minus\"", "\"right\""), right);
    assert!(
        serde_json::from_str::<serde_json::Value>(&right).unwrap()["fitness"].as_f64() > Some(0.0)
    );
}

#[test]
fn what_an_import_leaves_out_is_named() {
    let sandbox = Sandbox::new();
    let name = "n".repeat(201);
    sandbox.write("a.gen", format!("org:\nname:{name}\ngenotype:X[N,2:1]\nnum:3\ninfo:\n\nXX\n"));
    let said = sandbox.run("import a.gen -o out").succeeds().stderr;
    for named in ["imported, not num\n", "line 7: `XX`", "cut to 200", "no neuron at `2`"] {
        assert!(said.contains(named), "no {named:?} in {said}");
    }
}

#[test]
fn a_bare_genotype_imports_and_nothing_is_replaced_without_force() {
    let sandbox = Sandbox::new();
    sandbox.run_args(&["import", WORM, "-o", "out"]).succeeds();
    let before = sandbox.text("out/creature.json");
    sandbox.write("creature.txt", "# mine\nX(X,\n  X)\n");
    sandbox.run("import creature.txt XX -o out").refuses(&["creature.json: already", "--force"]);
    assert!(
        sandbox.text("out/creature.json") == before
            && !sandbox.path("out/creature-2.json").exists()
    );
    let rows = sandbox.run("import creature.txt XX -o out --force --json").succeeds().json_lines();
    assert_eq!([&rows[0]["parts"], &rows[1]["parts"]], [3, 2]);
    for absent in ["X.gen", "pool(1).GEN", "old[2]/pool"] {
        sandbox.run(&format!("import {absent} -o out")).refuses(&[absent, "cannot be read"]);
    }
}

#[test]
fn import_after_export_gives_the_same_creature() {
    let sandbox = Sandbox::new();
    let evolve = "evolve --preset framsticks --task swim --population 16 --generations 2";
    sandbox.run(&format!("{evolve} --set trial.duration=2 --out run")).succeeds();
    sandbox.run_args(&["import", TRIANGLE, "-o", "f0"]).succeeds();
    for (source, name) in [("run/best.json", "run"), ("f0/creature.json", "creature")] {
        sandbox.run(&format!("export {source} -o out.gen")).succeeds();
        assert_eq!(sandbox.run("import out.gen -o back").succeeds().stderr, "");
        let [mut before, after] = [source, &format!("back/{name}.json")]
            .map(|file| serde_json::from_str::<serde_json::Value>(&sandbox.text(file)).unwrap());
        assert!(before["fitness"].as_f64() > Some(0.0));
        before["name"] = name.into();
        assert_eq!(before, after);
    }
    sandbox.run("export f0/creature.json -o out.xml").succeeds();
    assert_eq!(sandbox.text("out.xml").matches("<connect ").count(), 3);
    sandbox.run("export eel -o eel.gen").refuses(&["eel: has a graph genome"]);
}
