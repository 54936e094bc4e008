//! `breed`, as far as it can be seen without a browser. cli/web/tests/ has the rest.

use std::collections::BTreeSet;
use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sphyl_evolve::{Creature, PRESETS};
use sphyl_genome::Mechanism;
use sphyl_physics::swarm::Swarm;

use crate::sandbox::{Sandbox, repository_file};
use crate::served::Served;

const JOURNAL: &str = "out/breeding.jsonl";

fn breed(sandbox: &Sandbox, arguments: &str) -> Served {
    Served::start(sandbox, &format!("breed {arguments} --seed 1 --out out"))
}

impl Served {
    fn post(&self, action: &str) -> (u16, Value) {
        let (host, length) = (&self.host, action.len());
        let head = format!(
            "POST /session HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n\
             Content-Type: application/json\r\nContent-Length: {length}"
        );
        let (status, body) = self.send(&head, action);
        (status, serde_json::from_str(&body).unwrap())
    }

    /// The session after an action that must succeed.
    #[track_caller]
    fn act(&self, action: Value) -> Value {
        let (status, mut answer) = self.post(&action.to_string());
        assert_eq!(status, 200, "{answer}");
        answer["value"].take()
    }

    #[track_caller]
    fn pick(&self, brood: usize, places: &[usize]) -> Value {
        self.act(json!({ "do": "pick", "brood": brood, "places": places, "mutations": 3 }))
    }

    fn cards(&self, brood: usize) -> Vec<Value> {
        serde_json::from_value(self.value(&format!("/brood/{brood}"))).unwrap()
    }
}

fn each<'a>(cards: &'a [Value], field: &str) -> Vec<&'a str> {
    cards.iter().map(|card| card[field].as_str().unwrap_or_default()).collect()
}

#[test]
fn every_kind_breeds_mates_and_saves_what_other_commands_take() {
    for kind in
        ["creatures", "creatures --task walk --from zoo", "biomorphs", "swarms --from school"]
    {
        let sandbox = Sandbox::new();
        let served =
            breed(&sandbox, &format!("{kind} --set trial.duration=2 --set confirm.longer=2"));
        let founders = served.cards(0);
        assert_eq!(served.pick(0, &[2])["shown"], 1);
        let mutants = served.cards(1);
        assert_eq!(
            each(&mutants, "role"),
            ["parent", "mutant", "mutant", "mutant", "mutant", "mutant"]
        );
        assert_eq!(
            [&mutants[0]["genes"], &mutants[0]["clip"]],
            [&founders[2]["genes"], &founders[2]["clip"]]
        );
        assert_eq!(BTreeSet::from_iter(each(&mutants, "genes")).len(), 6, "{kind}");
        assert!(mutants.iter().all(|card| card["clip"]["unstable"] != true), "{kind}");
        assert_eq!(mutants[1]["clip"]["colours"].is_string(), kind.starts_with("creatures"));

        served.pick(0, &[3, 1]);
        let children = served.cards(2);
        assert_eq!(each(&children[..3], "role"), ["parent", "parent", "child"]);
        assert_eq!(BTreeSet::from_iter(each(&children, "genes")).len(), 6, "{kind}");
        assert_eq!(
            each(&children[..2], "genes"),
            [3, 1].map(|place| each(&founders, "genes")[place])
        );
        assert!(served.value("/brood/2/portrait").as_str().unwrap().starts_with("data:image/"));

        let session =
            served.act(json!({ "do": "save", "brood": 1, "place": 4, "name": "../My Pet" }));
        assert_eq!(session["saved"][0]["file"], "my-pet.json");
        let saved = Creature::open(&sandbox.path("out/my-pet.json")).unwrap();
        assert_eq!(saved.genome_text(), mutants[4]["genes"]);
        let scored = &sandbox.run("eval out/my-pet.json --json").succeeds().json_lines()[0];
        assert_eq!([&scored["status"], &scored["fitness"]], [&json!("ok"), &json!(saved.fitness)]);
        sandbox.run("render out/my-pet.json -o pet.png --size 64x48").succeeds();
        sandbox.run("evolve --from out/my-pet.json --population 4 --generations 1 --set trial.duration=1 --out run").succeeds();
        let details = Served::start(&sandbox, "view out/my-pet.json").value("/creature");
        let text = (!kind.starts_with("creatures")).then(|| saved.genome_text());
        assert_eq!(details["genome_text"], json!(text));
        assert_eq!(
            sandbox.run("inspect out/my-pet.json --json").json_lines()[0]["genome"],
            json!(text)
        );
    }
}

#[test]
fn a_killed_session_carries_on_as_if_unbroken() {
    let (broken, whole) = (Sandbox::new(), Sandbox::new());
    let unbroken = breed(&whole, "swarms --from whirlpool");
    for brood in 0..3 {
        unbroken.pick(brood, &[brood + 1]);
        breed(&broken, "swarms --from whirlpool").pick(brood, &[brood + 1]);
        // What a kill in the middle of a write leaves.
        broken.write(JOURNAL, broken.text(JOURNAL) + "{\"brood\":{\"bef");
    }
    let session = unbroken.act(json!({ "do": "show", "brood": 1 }));
    breed(&broken, "swarms").act(json!({ "do": "show", "brood": 1 }));
    assert_eq!(breed(&broken, "swarms").value("/session"), session);
    assert_eq!(broken.text(JOURNAL), whole.text(JOURNAL));

    let other = breed(&broken, "swarms --from circles").value("/session");
    assert_eq!([&other["shown"], &other["history"][4]["before"]], [4, 1]);
    whole.run("breed swarms --port 0 --out out").exits(1, &["another process"]);
}

#[test]
fn the_stored_journal_opens_and_a_damaged_one_is_left_alone() {
    let stored = fs::read_to_string(repository_file("tests/fixtures/breeding-v1.jsonl")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write(JOURNAL, &stored);
    let served = breed(&sandbox, "swarms");
    let session = served.value("/session");
    assert_eq!([&session["shown"], &session["saved"][0]["file"]], [&json!(1), &json!("eddy.json")]);
    assert!(each(&served.cards(1), "genes")[0].starts_with("agents = 367\n"));
    assert_eq!(served.pick(1, &[2])["shown"], 2);
    drop(served);

    sandbox.run("breed creatures --port 0 --out out").refuses(&["holds swarms"]);
    for (damaged, phrase) in [
        (stored.replacen("\"version\":1", "\"version\":2", 1), "format version 2"),
        (stored.replacen("\"before\":0", "\"before\":7", 1), "line 3: there is no set 7"),
        (stored.replacen("\"agents\":367", "\"agents\":9999", 1), "line 2: genome"),
        ("nonsense".into(), "not a breeding journal"),
    ] {
        sandbox.write(JOURNAL, &damaged);
        sandbox.run("breed swarms --port 0 --out out").refuses(&["breeding.jsonl", phrase]);
        assert_eq!(sandbox.text(JOURNAL), damaged);
    }
}

#[test]
fn a_wrong_action_is_explained_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let served = breed(&sandbox, "biomorphs --from snake");
    let before = sandbox.text(JOURNAL);
    let edit = |text: &str| json!({ "do": "edit", "brood": 0, "place": 1, "text": text });
    for (action, phrase) in [
        (json!({ "do": "pick", "brood": 9, "places": [0], "mutations": 3 }), "no set 9"),
        (json!({ "do": "pick", "brood": 0, "places": [6], "mutations": 3 }), "below 6"),
        (json!({ "do": "pick", "brood": 0, "places": [1, 1], "mutations": 3 }), "two different"),
        (json!({ "do": "pick", "brood": 0, "places": [1], "mutations": 99 }), "from 1 to 8"),
        (json!({ "do": "show", "brood": 1 }), "no set 1"),
        (json!({ "do": "start", "choice": 999 }), "menu"),
        (
            json!({ "do": "save", "brood": 0, "place": 0, "name": "x".repeat(201) }),
            "200 characters",
        ),
        (json!({ "do": "dance" }), "unknown variant"),
        (edit("4, 6, 4, 0, -5, -7, -5, 0, 4"), "g4"),
        (edit("40, 6, 4, 2, -5, -7, -5, 0, 4"), "g1"),
    ] {
        let (status, answer) = served.post(&action.to_string());
        assert!(status == 400 && answer["error"].as_str().unwrap().contains(phrase), "{answer}");
    }
    assert_eq!(served.get("/brood/0/frames/0").0, 400);
    assert_eq!(served.get("/breeding.jsonl").0, 404);
    assert_eq!(sandbox.text(JOURNAL), before);

    served.act(edit("2, 1, 0, 1, -1, -1, 0, 0, 2"));
    served.act(json!({ "do": "move", "brood": 1, "task": "swim" }));
    let cards = served.cards(2);
    assert_eq!(each(&cards[..2], "role"), ["founder", "edited"]);
    assert!(cards.iter().all(|card| card["clip"]["ground"] == false));
}

#[test]
fn a_post_must_be_small_json_from_the_page_itself() {
    let sandbox = Sandbox::new();
    let served = breed(&sandbox, "swarms");
    let (host, body) = (format!("Host: {}", served.host), r#"{"do":"show","brood":0}"#);
    let (json, length) =
        ("Content-Type: application/json", format!("Content-Length: {}", body.len()));
    let before = sandbox.text(JOURNAL);
    for (headers, status) in [
        (format!("Host: other.example\r\n{json}\r\n{length}"), 403),
        (format!("{host}\r\nOrigin: http://other.example\r\n{json}\r\n{length}"), 403),
        (format!("{host}\r\nContent-Type: text/plain\r\n{length}"), 415),
    ] {
        assert_eq!(
            served.send(&format!("POST /session HTTP/1.1\r\n{headers}"), body).0,
            status,
            "{headers}"
        );
    }
    assert_eq!(served.post(&"[".repeat(1 << 20)).0, 400);
    assert_eq!(
        served.post(&" ".repeat(2_000_000)),
        (413, json!({ "error": "that is more than 1 MiB" }))
    );
    assert_eq!(sandbox.text(JOURNAL), before);
    assert_eq!(served.post(body).0, 200);
}

#[test]
fn streamed_frames_are_the_engines_and_saving_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("out/fish.json", "somebody's");
    let served = breed(&sandbox, "swarms --from school --set trial.duration=1");
    let session = served.act(json!({ "do": "save", "brood": 0, "place": 0, "name": "fish" }));
    assert_eq!(session["saved"][0]["file"], "fish-2.json");
    assert_eq!(sandbox.text("out/fish.json"), "somebody's");

    let grown = Creature::open(&sandbox.path("out/fish-2.json")).unwrap().grow().unwrap();
    let Mechanism::Swarm(recipe) = &grown.mechanism else { panic!("it is no swarm") };
    let (mut swarm, mut step) = (Swarm::new(recipe, 1), 0);
    for _ in 0..3 {
        let frames = served.value(&format!("/brood/0/frames/{step}"));
        step = frames["next"].as_u64().unwrap();
        let bytes =
            BASE64_STANDARD.decode(frames["swarms"][0]["places"].as_str().unwrap()).unwrap();
        assert_eq!(bytes.len(), 6 * 200 * 4);
        for frame in bytes.chunks(200 * 4) {
            swarm.step();
            let exact = swarm.positions().iter().flat_map(|at| at.to_array());
            for (sent, exact) in frame.as_chunks::<2>().0.iter().zip(exact) {
                assert!(
                    (f32::from(u16::from_le_bytes(*sent)) * 600.0 / 65_536.0 - exact).abs() < 0.01
                );
            }
        }
    }
}

#[test]
fn founders_come_from_a_run_and_wrong_ones_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task walk --out run");
    sandbox.run("breed creatures --from absent.json --port 0").refuses(&["absent.json"]);
    sandbox.run("breed swarms --from run --port 0").refuses(&["sphyl breed creatures"]);
    sandbox.run("breed swarms --from vortex --port 0").refuses(&["whirlpool"]);
    sandbox.run("breed creatures --preset swarm --port 0").refuses(&["sphyl breed swarms"]);
    sandbox.run("breed creatures --task fly --port 0").refuses(&["--task"]);
    sandbox.run("breed creatures --out run/best.json --port 0").refuses(&["not a folder"]);
    assert!(!sandbox.path("breeding").exists());

    // It gains colour genes, which leave its score as it was.
    let session = breed(&sandbox, "creatures --from run")
        .act(json!({ "do": "save", "brood": 0, "place": 0, "name": "" }));
    assert_eq!(session["saved"][0]["fitness"], sandbox.json("run/best.json")["fitness"]);
    for (file, picture) in [("run", "plain.png"), ("out/saved.json", "painted.png")] {
        sandbox.run(&format!("render {file} -o {picture} --size 64x48")).succeeds();
    }
    assert_ne!(sandbox.bytes("plain.png"), sandbox.bytes("painted.png"));
}

#[test]
fn every_preset_breeds_and_saves_with_no_code_of_its_own() {
    for (preset, make) in PRESETS {
        let encoding = make().genome.encoding();
        if encoding == "swarm" || encoding == "biomorph" {
            continue;
        }
        let sandbox = Sandbox::new();
        let brief = "--set trial.duration=1 --set confirm.enabled=false";
        let served = breed(&sandbox, &format!("creatures --preset {preset} {brief}"));
        served.pick(0, &[0]);
        let session = served.act(json!({ "do": "save", "brood": 1, "place": 5, "name": "" }));
        let saved = Creature::open(&sandbox.path("out/saved.json")).unwrap();
        assert_eq!(saved.genome.encoding(), encoding);
        let scored = &sandbox.run("eval out/saved.json --json").succeeds().json_lines()[0];
        assert_eq!(scored["fitness"], session["saved"][0]["fitness"], "{preset}");

        served.act(json!({ "do": "edit", "brood": 1, "place": 0, "text": saved.genome_text() }));
        let cards = served.cards(2);
        assert_eq!(cards[0]["genes"], cards[5]["genes"], "{preset}");
    }
}

#[test]
fn redo_retraces_what_was_undone_however_far_and_after_a_restart() {
    let sandbox = Sandbox::new();
    let served = breed(&sandbox, "swarms");
    for set in [0, 1, 1, 0] {
        served.pick(set, &[1]);
    }
    let show = |served: &Served, set: usize| served.act(json!({ "do": "show", "brood": set }));
    assert_eq!(show(&served, 0)["redo"], 4);
    assert_eq!(show(&served, 2)["redo"], Value::Null);
    show(&served, 0);
    drop(served);
    let served = breed(&sandbox, "swarms");
    assert_eq!(served.value("/session")["redo"], 1);
    assert_eq!(show(&served, 1)["redo"], 2);
}

#[test]
fn a_deleted_journal_comes_back_and_a_changed_one_stops_the_picks() {
    let sandbox = Sandbox::new();
    let served = breed(&sandbox, "swarms --set trial.duration=1");
    served.pick(0, &[1]);
    fs::remove_file(sandbox.path(JOURNAL)).unwrap();
    let session = served.pick(1, &[1]);
    drop(served);
    let whole = sandbox.text(JOURNAL);

    let save = json!({ "do": "save", "brood": 2, "place": 0, "name": "pet" }).to_string();
    for is_replaced in [true, false] {
        sandbox.write(JOURNAL, &whole);
        let served = breed(&sandbox, "swarms");
        assert_eq!(served.value("/session"), session);
        if is_replaced {
            fs::remove_file(sandbox.path(JOURNAL)).unwrap();
        }
        sandbox.write(JOURNAL, "edited");
        let (status, answer) = served.post(&save);
        assert!(status == 400 && answer.to_string().contains("has been changed"), "{answer}");
        assert_eq!(sandbox.text(JOURNAL), "edited");
        assert!(!sandbox.path("out/pet.json").exists());
    }
}

#[test]
fn each_saved_file_is_listed_once() {
    let sandbox = Sandbox::new();
    let served = breed(&sandbox, "swarms --set genome.agents=[5,9] --set trial.duration=1");
    let save = |place: usize| {
        let session =
            served.act(json!({ "do": "save", "brood": 0, "place": place, "name": "pet" }));
        let rows = session["saved"].as_array().unwrap().iter();
        json!(rows.map(|it| [&it["file"], &it["place"], &it["exists"]]).collect::<Vec<_>>())
    };
    save(0);
    assert_eq!(save(0), json!([["pet.json", 0, true]]));
    assert_eq!(save(1), json!([["pet.json", 0, true], ["pet-2.json", 1, true]]));
    for file in ["out/pet.json", "out/pet-2.json"] {
        fs::remove_file(sandbox.path(file)).unwrap();
    }
    assert_eq!(save(2), json!([["pet-2.json", 1, false], ["pet.json", 2, true]]));
}

#[test]
fn a_page_is_refused_by_another_command_and_by_a_folder_that_was_begun_afresh() {
    let sandbox = Sandbox::new();
    let first = breed(&sandbox, "swarms");
    let page = first.get("/").1;
    let folder = page.split_once("\"subject\":\"").unwrap().1.split_once('"').unwrap().0;
    let subject = format!("{folder}/{}", first.pick(0, &[1])["revision"].as_str().unwrap());
    let status = |served: &Served| {
        let host = &served.host;
        served.ask(&format!("GET /brood/1 HTTP/1.1\r\nHost: {host}\r\nSphyl-Subject: {subject}")).0
    };
    drop(first);
    let served = breed(&sandbox, "swarms");
    served.pick(1, &[1]);
    assert_eq!(status(&served), 200);
    drop(served);
    assert_eq!(status(&Served::start(&sandbox, "view eel")), 409);

    fs::remove_dir_all(sandbox.path("out")).unwrap();
    let served = breed(&sandbox, "swarms");
    served.pick(0, &[2]);
    assert_eq!(status(&served), 409);
}

#[test]
fn a_followers_card_gives_its_approach_and_not_its_displacement() {
    let sandbox = Sandbox::new();
    let cards = breed(&sandbox, "creatures --from hound hopper").cards(0);
    let outcome = sandbox.run("eval hound --duration 12 --json").json_lines().remove(0);
    let approach = format!("approach {:.2} m/s", outcome["light_speed"].as_f64().unwrap());
    assert_eq!(each(&cards, "headline")[..2], [&approach, ""]);
}
