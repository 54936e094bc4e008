//! Config files and flags: how they combine, how mistakes are reported, and that the docs are true.

use sphyl_evolve::{Config, GenomeSettings, Measures, PRESETS};

use crate::sandbox::{Sandbox, repository_file};

/// The text of every page under docs/.
fn manual() -> String {
    let pages =
        std::fs::read_dir(repository_file("docs")).unwrap().map(|page| page.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn flags_overrule_the_file_which_overrules_its_preset() {
    let sandbox = Sandbox::new();
    let file = "\u{FEFF}preset = 'taylor-massey'\r\nseed = 5\r\npopulation = 10\r\n\
        physics.dt = '1/200'\r\n[trial]\r\nduration = 20\r\n[genome.mutations]\r\nnode = 1";
    sandbox.write("a.toml", file);
    let arguments = "--config a.toml --seed 6 --set genome.joints=['twist','rigid'] --print-config";
    let printed = sandbox.run(&format!("evolve {arguments}")).succeeds().stdout;
    let config = Config::from_toml(&printed, "printed".as_ref()).unwrap();
    assert_eq!((config.seed, config.population, config.confirm.enabled), (6, 10, false));
    assert_eq!((config.physics.dt, config.trial.duration), (0.005, 20.0));
    let GenomeSettings::Graph(genome) = config.genome else { panic!("the default is a graph") };
    assert_eq!((genome.joints.len(), genome.mutations.node), (2, 1.0));
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_flag_takes_padded_numbers_and_lists_whose_quotes_the_shell_ate() {
    let print = |flags: &str| Sandbox::new().run(&format!("evolve --print-config {flags}"));
    assert_eq!(
        print("--seed 010 --set genome.joints=[twist,bend-twist]").succeeds().stdout,
        print("--seed 10 --set genome.joints=['twist','bend-twist']").succeeds().stdout
    );
}

#[test]
fn a_fraction_overrules_a_whole_number_and_may_be_in_a_list() {
    let print = |flags: &str| Sandbox::new().run(&format!("evolve --print-config {flags}"));
    let fractions = "--set trial.duration=2 --set trial.duration=1/2 --set genome.length=[1/4,1]";
    assert_eq!(
        print(fractions).succeeds().stdout,
        print("--set trial.duration=0.5 --set genome.length=[0.25,1.0]").succeeds().stdout
    );
}

#[test]
fn true_and_false_may_have_any_letter_case() {
    let read = |[no, yes]: [&str; 2]| {
        let text = format!(
            "founders = ['False']\nconfirm.enabled = {no} # No.\ngenome = {{ colour = {yes} }}"
        );
        Config::from_toml(&text, "a.toml".as_ref()).unwrap().to_toml()
    };
    let usual = read(["false", "true"]);
    assert!(["enabled = false", "colour = true", "\"False\""].iter().all(|it| usual.contains(it)));
    assert_eq!([read(["False", "True"]), read(["FALSE", "TRUE"])], [usual.as_str(); 2]);
}

#[test]
fn a_mistake_in_a_file_is_refused_with_its_line_and_the_nearest_choice() {
    let sandbox = Sandbox::new();
    let cases = [
        ("populaton = 30", "line 2", "did you mean `population`"),
        ("[trial]\nduraton = 3", "line 3", "did you mean `trial.duration`"),
        ("[trail]\nduration = 3", "line 2", "did you mean `trial`"),
        ("dt = 0.01", "line 2", "did you mean `physics.dt`"),
        ("[search]\nseed = 3", "line 3", "did you mean `seed`"),
        ("task = 'swimm'", "line 2", "did you mean `swim`"),
        ("task = 3", "line 2", "`task` must be"),
        ("preset = 'taylor'", "line 2", "did you mean `taylor-massey`"),
        ("genome.joints = ['revolut']", "line 2", "did you mean `revolute`"),
        ("fitness.formula = 'sped'", "line 2", "did you mean `speed`"),
        ("population = 1", "line 2", "nearest valid value is 2"),
        ("population = -3", "line 2", "a whole number"),
        ("population = 99999999999", "line 2", "from 2 to 100000, not 99999999999;"),
        ("genome.limbs = 4", "line 2", "`genome.limbs`; `sphyl evolve --print-config` lists"),
        ("fitness.formula = 'happiness'", "line 2", "no measure `happiness`; the measures are: "),
        ("[physics]\n\ndt = 120", "line 4", "nearest valid value is 0.1"),
        ("physics.dt = nan", "line 2", "`physics.dt` must be from"),
        ("physics = 3", "line 2", "like `physics.dt`"),
        ("genome.min_parts = 9\ngenome.max_parts = 4", "line 2", "from 1 to 4"),
        ("trial.duration = 'long'", "line 2", "must be a number"),
        ("search.graft = 0.9", "line 2", "more than 1"),
        ("[genome]\nmax_parts = 100000", "line 3", "`genome.max_parts` must be from"),
        ("genome.density = 0", "line 2", "nearest valid value is 1.0"),
        ("genome.length = [0.2, 0.3, 0.4]", "line 2", "must be a range, [least, greatest]"),
        ("trial.duration = 1e300", "line 2", "not 1e300;"),
        ("seed = 3.5", "line 2", "a whole number"),
        ("seed = 1\nSeed = 2", "line 3", "`seed` is set twice"),
        ("threads = 4", "line 2", "use `--threads`"),
        ("new_key = 1\nversion = 2", "line 3", "reads version 1; it needs a newer sphyl"),
        ("seed = 1\nseed = 2", "line 3", "duplicate"),
        ("seed = ", "line 2", ""),
        (&format!("a = {}", "[".repeat(100_000)), "line 2", ""),
    ];
    for (text, line, cause) in cases {
        sandbox.write("a.toml", format!("# A mistake.\n{text}\n"));
        sandbox.run("evolve --config a.toml").refuses(&[&format!("a.toml: {line}: "), cause]);
    }
    sandbox.write("a.toml", "#".repeat(21 << 20));
    sandbox.run("evolve --config a.toml").refuses(&["a.toml", "limit of 20 MiB"]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_mistake_in_a_flag_is_refused_with_the_flag() {
    let sandbox = Sandbox::new();
    let cases = [
        ("--task fly", "--task: ", "`fly`; the choices are: swim, walk"),
        ("--preset taylor_massey", "--preset: ", "did you mean `taylor-massey`"),
        ("--population -1", "--population: ", "a whole number"),
        ("--generations 0", "--generations: ", "nearest valid value is 1"),
        ("--seed 18446744073709551615", "--seed: ", "at most 9223372036854775807"),
        ("--population 1000000000000", "--population: ", "from 2 to 100000, not 1000000000000;"),
        ("--generations 99999999999999999999999", "--generations: ", "from 1 to 10000000, not 9"),
        ("--set confirm.finer=1e18", "--set confirm.finer", "from 1 to 64"),
        ("--task=", "--task: ", "cannot be empty; the choices are: swim, walk"),
        ("--set genome.joints=[twist,rigd]", "--set genome.joints", "did you mean `rigid`"),
        ("--set seed", "--set seed: ", "KEY=VALUE"),
        ("--set physics.td=1", "--set physics.td=1: ", "did you mean `physics.dt`"),
        ("--set physics.dt=1/0", "--set physics.dt=1/0: ", "must be from"),
        ("--config nowhere.toml", "nowhere.toml: ", "cannot be read"),
    ];
    for (arguments, place, cause) in cases {
        sandbox.run(&format!("evolve {arguments}")).refuses(&[place, cause]);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn the_docs_list_every_setting_with_its_default() {
    let docs = manual();
    for (key, default) in Config::default().entries() {
        let row = format!("| `{key}` | `{default}` | ");
        assert!(docs.contains(&row), "docs/ needs the row {row}");
    }
    for (name, preset) in PRESETS {
        assert!(docs.contains(&format!("| `{name}` | ")), "the preset {name}");
        for (key, _) in preset().entries() {
            assert!(docs.contains(&format!("| `{key}` | ")), "docs/ needs a row for {key}");
        }
    }
}

#[test]
fn the_docs_list_every_measure_and_column() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--set generations=1 --out run");
    sandbox.small_pond("--duration 0.5 --out pond");
    let (stats, docs) = (sandbox.text("run/stats.csv"), manual());
    let of_pond = sandbox.text("pond/stats.csv");
    let of_pond = of_pond.lines().next().unwrap().split(',').filter(|it| !it.starts_with("kind_"));
    let columns = stats.lines().next().unwrap().split(',');
    for name in columns.chain(of_pond).chain(Measures::NAMES.iter().copied()) {
        assert!(docs.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn every_presets_config_file_reads_back_as_that_preset() {
    for (name, preset) in sphyl_evolve::PRESETS {
        let read = sphyl_evolve::Config::from_toml(&preset().to_toml(), name.as_ref()).unwrap();
        assert_eq!(read, preset(), "{name}");
    }
}
