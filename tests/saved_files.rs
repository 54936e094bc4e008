//! Files as people really save and type them: each gives the clean file's result.

use crate::sandbox::Sandbox;

/// The same text as other editors and systems save it.
fn savings(text: &str) -> [Vec<u8>; 5] {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{windows}");
    [
        text.replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        marked.into_bytes(),
    ]
}

/// Runs `command` on the clean text, on each way to save it, and on the same thing typed in other
/// ways. The result is what it prints, or else the file that it writes.
#[track_caller]
fn assert_all_alike(command: &str, written: Option<&str>, end: &str, clean: &str, typed: &[&[u8]]) {
    let result = |path: &str, bytes: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write(path, bytes);
        let arguments: Vec<&str> = command.split(' ').chain([path]).collect();
        let printed = sandbox.run_args(&arguments).succeeds().stdout;
        written.map_or_else(|| printed.replace(path, ""), |name| sandbox.text(name))
    };
    let expected = result(&format!("clean.{end}"), clean.as_bytes());
    assert!(!expected.is_empty());
    let path = format!("Mes créatures/Copie de l'été (2).{}", end.to_uppercase());
    for bytes in savings(clean).iter().map(Vec::as_slice).chain(typed.iter().copied()) {
        assert_eq!(result(&path, bytes), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_config() {
    let clean = "# Café\npreset = 'sims'\ntask = 'walk'\npopulation = 100\n\
        [trial]\nduration = 10.0\nearly_stops = false\n[fitness]\nformula = 'speed'\n\
        [genome]\nencoding = 'graph'\nmax_parts = 12\njoints = ['twist']\nlength = [0.25, 1.0]\n";
    let typed = "Preset = 'Sims'\nTASK = 'WALK'\npopulation = 1e2\n\
        [Trial]\nduration = 10\nearly_stops = 'False'\n[fitness]\nformula = 'Speed'\n\
        [Genome]\nEncoding = 'Graph'\nmax_parts = 12.0\njoints = ['Twist']\nlength = ['1/4', 1]";
    let quoted = clean.replace("100", "'100'");
    let latin: Vec<u8> = clean.chars().map(|letter| letter as u8).collect();
    let typed = [typed.as_bytes(), quoted.as_bytes(), &latin];
    assert_all_alike("evolve --print-config --config", None, "toml", clean, &typed);
}

#[test]
fn a_config_that_belies_its_byte_order_mark_is_told_how_to_be_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", b"\xEF\xBB\xBFseed = 2\n# Caf\xE9\n");
    sandbox.run("evolve --config a.toml").refuses(&["a.toml: line 2", "save it as UTF-8"]);
}

/// With a point after every whole number, as a language with one type of number writes it.
fn with_points(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Array(items) => items.iter_mut().for_each(with_points),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(with_points),
        serde_json::Value::Number(number) => *value = number.as_f64().into(),
        _ => {}
    }
}

#[test]
fn a_creature() {
    let text = Sandbox::new().run("zoo eel").succeeds().stdout;
    let mut creature: serde_json::Value = serde_json::from_str(&text).unwrap();
    creature["name"] = "ZOË".into();
    let clean = format!("{creature:#}");
    with_points(&mut creature);
    let typed = [creature.to_string(), clean.replace(".0,\n", ",\n"), clean.to_ascii_uppercase()];
    let typed = typed.each_ref().map(String::as_bytes);
    assert_all_alike("eval --duration 0.5 --json", None, "json", &clean, &typed);
}

#[test]
fn a_genotype_keeps_its_capitals_when_the_rest_of_its_file_is_respelt() {
    let sandbox = Sandbox::new();
    let clean = sandbox.run("random --preset framsticks").succeeds().stdout;
    let typed = clean.replace("\"framsticks\"", "\"Framsticks\"");
    assert_all_alike("eval --duration 0.1 --json", None, "json", &clean, &[typed.as_bytes()]);
}

#[test]
fn a_model() {
    let clean = r#"<mujoco model="café">
        <worldbody><geom type="plane" size="1 1 1"/>
          <body pos="0 0 0.1" euler="0 20 0"><freejoint/>
            <geom type="box" size="0.1 0.2 0.1" mass="10.0" condim="3" contype="1"/>
          </body></worldbody></mujoco>"#;
    let latin: Vec<u8> = clean.chars().map(|letter| letter as u8).collect();
    let numbers =
        clean.replace("10.0", "10").replace("\"3\"", "\"3.0\"").replace("\"1\"", "\"1.0\"");
    let capitals = clean.to_uppercase();
    let typed = [latin.as_slice(), numbers.as_bytes(), capitals.as_bytes()];
    assert_all_alike("sim --duration 0.2 --json", None, "xml", clean, &typed);
}

#[test]
fn a_model_may_include_by_a_windows_path() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", r#"<mujoco><Include File="mes pièces\ball.xml"/></mujoco>"#);
    let ball = r#"<worldbody><body><freejoint/><geom size="1" mass="3"/></body></worldbody>"#;
    sandbox.write("mes pièces/ball.xml", format!("<mujoco>{ball}</mujoco>"));
    let report = sandbox.run("sim a.xml --duration 0.01 --json").succeeds().json_lines().remove(0);
    assert!((report["mass"].as_f64().unwrap() - 3.0).abs() < 1e-6);
}

#[test]
fn a_gene_pool() {
    let clean = "# Café\norg:\nname:worm\ngenotype:X[Sin,f0:0.15]X[|,-1:0.4]\ninfo:~\nA\n\nB~\n";
    let latin: Vec<u8> = clean.chars().map(|letter| letter as u8).collect();
    let capitals = clean.replace("org", "ORG").replace("name", "Name").replace("geno", "Geno");
    let typed = [latin.as_slice(), capitals.as_bytes()];
    assert_all_alike("import -o out", Some("out/worm.json"), "gen", clean, &typed);
}

#[test]
fn a_recipe() {
    let clean = "# Café\n20 * (30, 3, 5, 0.06, 0.5, 10, 0.05, 0.45)\n";
    let typed: [&[u8]; 3] = [
        b"# Caf\xE9\n20.0 \xD7 (30.0, 3.0, 5.0, .06, .5, 10.0, .05, .45)",
        b"\"20\";\"30\";\"3\";\"5\";\"0.06\";\"0.5\";\"10\";\"0.45\";\"0.05\"",
        b"AGENTS = 20\nRadius = 30\nVN = 3\nvm = 5\nC1 = 0.06\nC2 = 0.5\nC3 = 10\nC4 = 0.45\nWhim = 0.05",
    ];
    assert_all_alike("swarm --steps 5 --json", None, "txt", clean, &typed);
}

#[test]
fn names_and_endings_on_the_command_line_may_have_capitals() {
    let sandbox = Sandbox::new();
    let print =
        |flags: &str| sandbox.run(&format!("evolve --print-config {flags}")).succeeds().stdout;
    assert_eq!(
        print("--preset Sims --task WALK --population 10.0 --set confirm.enabled=True"),
        print("--preset sims --task walk --population 10 --set confirm.enabled=true")
    );
    sandbox.run("render Eel --size 32x32 -o A.PNG").succeeds();
    assert!(sandbox.bytes("A.PNG").starts_with(b"\x89PNG"));
    sandbox.run("export Hopper -o A.XML").succeeds();
    sandbox.run("sim A.XML --drive Sine --precision F64 --duration 0.01").succeeds();
    sandbox.run("zoo EEL").succeeds();
    sandbox.write("A.JSON", "{}");
    sandbox.run("sim A.JSON").refuses(&["not an MJCF or URDF model"]);
}

#[test]
fn a_stats_table_as_a_spreadsheet_saves_it() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--preset biomorph --out run");
    let read = |text: &str| {
        sandbox.write("run/stats.csv", text);
        sphyl_evolve::RunFolder::open(&sandbox.path("run")).unwrap().stats().unwrap()
    };
    let clean = sandbox.text("run/stats.csv");
    let (expected, lines) = (read(&clean), Vec::from_iter(clean.lines()));
    assert_eq!((expected.rows.len(), &expected.damage), (6, &None));
    let quoted: Vec<_> =
        lines.iter().map(|line| format!("\"{}\"", line.replace(',', "\",\""))).collect();
    let sorted: Vec<_> = lines[..1].iter().chain(lines[1..].iter().rev()).copied().collect();
    for text in [
        quoted.join("\r\n"),
        sorted.join("\n"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t"),
        format!("My run,,\n,,\n{},,,\n\n", clean.to_uppercase().replace('\n', ",\n")),
    ] {
        assert_eq!(read(&text), expected, "{text}");
    }

    let torn = read(&clean[..clean.len() - 12]);
    assert_eq!((torn.rows.len(), torn.damage), (5, None));
    let filtered = read(&[&lines[..3], &lines[4..]].concat().join("\n"));
    assert_eq!(
        (filtered.rows.len(), filtered.damage.unwrap()),
        (5, "expected generation 2 next, not 3".into())
    );
    let edited = read(&clean.replacen("\n1,", "\none,", 1));
    assert_eq!(edited.damage.unwrap(), "line 3: expected a number under `generation`, not `one`");
}

#[test]
fn a_creature_with_a_mistake_is_told_its_place() {
    let sandbox = Sandbox::new();
    let clean = sandbox.run("zoo eel").succeeds().stdout;
    let refuses = |text: String, phrases: &[&str]| {
        sandbox.write("a.json", text);
        sandbox.run("eval a.json").refuses(phrases);
    };
    refuses(clean.replacen('{', "{\n\"fitness\": 1,", 1), &["duplicate field `fitness`", "line"]);
    refuses(
        clean.replacen("\"constant\"", "\"constnt\"", 1),
        &["genome.graph.", "`constnt`", "line"],
    );

    let name = r#"a: True, \"B\" \\"#;
    let typed =
        clean.replace("false", "False").replacen('{', &format!("{{\"NAME\": \"{name}\","), 1);
    let typed = typed.lines().filter(|line| !line.contains("\"name\"")).collect::<String>();
    let creature = sphyl_evolve::Creature::from_json(&typed, "a".as_ref()).unwrap();
    assert_eq!(creature.name.unwrap(), r#"a: True, "B" \"#);
}
