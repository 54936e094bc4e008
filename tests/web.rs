//! `report` and `view`, as far as they can be seen without a browser. cli/web/tests/ has the rest.

use std::fs;
use std::net::TcpStream;

use serde_json::Value;

use crate::sandbox::{Sandbox, repository_file};
use crate::served::Served;

const RUN_FILES: [&str; 4] = ["config.toml", "stats.csv", "best.json", "ancestry.bin"];

/// A sandbox with a copy of the stored run in `run`.
fn with_run() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in RUN_FILES {
        let stored = repository_file(&format!("evolve/tests/fixtures/run-v1/{name}"));
        sandbox.write(&format!("run/{name}"), fs::read(stored).unwrap());
    }
    sandbox
}

/// The data in the report on `subject`.
#[track_caller]
fn report(sandbox: &Sandbox, subject: &str) -> Value {
    sandbox.run_args(&["report", subject, "-o", "out.html"]).succeeds();
    let html = sandbox.text("out.html");
    let (_, data) = html.split_once("id=\"data\">").unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// How far the centre of mass goes in a creature's clip.
fn travel(details: &Value) -> f64 {
    let centres: Vec<[f64; 3]> =
        serde_json::from_value(details["clip"]["centres"].clone()).unwrap();
    let squares = centres[0].iter().zip(centres.last().unwrap()).map(|(a, b)| (a - b) * (a - b));
    squares.sum::<f64>().sqrt()
}

#[test]
fn a_report_agrees_with_the_run_and_with_eval() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task swim --out run");
    let data = report(&sandbox, "run");
    let best: Vec<f64> =
        serde_json::from_value(data["overview"]["history"]["best"].clone()).unwrap();
    assert_eq!(best, sandbox.column("run", "best"));
    assert_eq!(data["overview"]["notices"], serde_json::json!([]));

    let scored = &sandbox.run("eval run --json").succeeds().json_lines()[0];
    assert!((travel(&data["champion"]) - scored["distance"].as_f64().unwrap()).abs() < 1e-3);
    let audited = &sandbox.run("audit run --json").json_lines()[0];
    assert_eq!(data["audit"]["verdict"], audited["verdict"]);

    let chapters = items(&data["story"]["chapters"]);
    assert_eq!(chapters[0]["operator"], "random");
    assert_eq!(chapters.last().unwrap()["child"]["fitness"], scored["fitness"]);
    for pair in chapters.windows(2) {
        assert_eq!(pair[1]["parents"][0], pair[0]["child"]);
    }
    for chapter in chapters {
        assert!(data["story"]["portraits"][chapter["child"]["id"].to_string()]["png"].is_string());
    }
}

#[test]
fn a_report_tells_what_is_left_of_a_damaged_run() {
    for name in RUN_FILES {
        let sandbox = with_run();
        sandbox.write(&format!("run/{name}"), b"\0\xff nonsense");
        let data = report(&sandbox, &sandbox.path("run").to_string_lossy());
        let notices = items(&data["overview"]["notices"]);
        assert!(notices.iter().any(|notice| notice.as_str().unwrap().starts_with(name)), "{name}");
        assert!(data["champion"].is_object(), "{name}");
        assert_eq!(data["story"].is_object(), name != "ancestry.bin");
        assert_eq!(data["overview"]["history"]["best"].is_array(), name != "stats.csv");
    }
}

#[test]
fn a_report_does_not_take_the_end_of_a_cut_ancestry_for_the_champion() {
    let sandbox = Sandbox::new();
    sandbox
        .run("evolve --population 20 --generations 8 --set trial.duration=1 --out run")
        .succeeds();
    assert_eq!(report(&sandbox, "run")["story"]["cut_short"], false);
    let whole = sandbox.bytes("run/ancestry.bin");
    sandbox.write("run/ancestry.bin", &whole[..whole.len() - 10]);
    let data = report(&sandbox, "run");
    assert_eq!(data["story"]["cut_short"], true);
    assert!(items(&data["overview"]["notices"])[0].as_str().unwrap().contains("cut short"));
}

#[test]
fn a_report_refuses_what_it_cannot_use() {
    let sandbox = with_run();
    let champion = sandbox.bytes("run/best.json");
    sandbox.run("report run -o run/best.json").refuses(&["must end in .html"]);
    assert_eq!(sandbox.bytes("run/best.json"), champion);
    sandbox.run("report absent -o out.html").refuses(&["absent"]);
    for name in RUN_FILES {
        sandbox.write(&format!("run/{name}"), "nonsense");
    }
    sandbox.run("report run -o out.html").refuses(&["nothing of this run", "stats.csv"]);
    sandbox.run("view run --port 0").refuses(&["nothing of this run"]);
    assert!(!sandbox.path("out.html").exists());
}

#[test]
fn a_long_history_is_thinned_and_keeps_its_ends() {
    let sandbox = with_run();
    let rows: String = (0..20_000).map(|generation| format!("{generation},1,0.5\n")).collect();
    sandbox.write("run/stats.csv", format!("generation,best,mean\n{rows}"));
    let data = report(&sandbox, "run");
    let generations = items(&data["overview"]["history"]["generation"]);
    assert!((400..=501).contains(&generations.len()));
    assert_eq!([&generations[0], generations.last().unwrap()], [0.0, 19_999.0]);
}

#[test]
fn a_name_is_never_markup_or_a_slot() {
    let name = "</script></title><img src=x>{data}&amp;";
    let sandbox = with_run();
    let mut creature = sandbox.json("run/best.json");
    creature["name"] = name.into();
    sandbox.write("named.json", creature.to_string());
    assert_eq!(report(&sandbox, "named.json")["overview"]["title"], name);
    assert!(!sandbox.text("out.html").contains("<img src=x>"));
}

#[test]
fn the_viewer_answers_only_its_own_host_and_origin() {
    let sandbox = with_run();
    let viewer = Served::start(&sandbox, "view run");
    let (host, port) = (&viewer.host, viewer.host.strip_prefix("127.0.0.1:").unwrap());
    let _silent = TcpStream::connect(host).unwrap();
    for (headers, status) in [
        (format!("Host: {host}"), 200),
        (format!("host: localhost:{port}\r\nOrigin: http://localhost:{port}"), 200),
        // Through a tunnel from another port.
        ("Host: localhost:9000\r\nOrigin: http://localhost:9000".into(), 200),
        ("Host: [::1]:9000".into(), 200),
        (format!("Host: localhost:9000\r\nOrigin: http://localhost:{port}"), 403),
        (format!("Host: other.example:{port}"), 403),
        (format!("Host: {host}.other.example"), 403),
        (format!("Host: {host}\r\nHost: other.example"), 403),
        (format!("Host: {host}\r\nOrigin: http://other.example"), 403),
        (format!("Host: {host}\r\nOrigin: http://127.0.0.1"), 403),
        (format!("Host: {host}\r\nOrigin: null"), 403),
        ("Accept: */*".into(), 403),
    ] {
        assert_eq!(viewer.ask(&format!("GET /run HTTP/1.1\r\n{headers}")).0, status, "{headers}");
    }
    assert_eq!(viewer.ask(&format!("POST / HTTP/1.1\r\nHost: {host}")).0, 405);
    assert_eq!(viewer.ask(&format!("HEAD / HTTP/1.1\r\nHost: {host}")), (200, String::new()));
    assert_eq!(viewer.ask("nonsense").0, 400);
    assert_eq!(viewer.get(&"/a".repeat(50_000)).0, 414);
    assert_eq!(viewer.get("/creature/first"), (400, r#"{"error":"bad request"}"#.into()));
    let answer = viewer.whole_answer(&format!("GET / HTTP/1.1\r\nHost: {host}"), "");
    for header in ["no-store", "frame-ancestors 'none'", "policy: same-origin", "nosniff"] {
        assert!(answer.split("\r\n\r\n").next().unwrap().contains(header), "{header}");
    }
    sandbox.run(&format!("view run --port {port}")).exits(1, &["cannot listen", port]);
}

#[test]
fn the_viewer_shows_a_large_swarm_to_the_end_of_its_trial() {
    let sandbox = Sandbox::new();
    sandbox.run("swarm school --steps 0 -o school.json").succeeds();
    let clip = Served::start(&sandbox, "view school.json").value("/creature")["clip"].take();
    assert_eq!((items(&clip["centres"]).len(), clip["rate"].as_f64()), (301, Some(30.0)));
}

#[test]
fn the_viewer_serves_no_file() {
    let sandbox = with_run();
    sandbox.write("beside.txt", "not part of the run");
    let viewer = Served::start(&sandbox, "view run");
    for path in ["/../beside.txt", "/%2e%2e/beside.txt", "/creature/../../beside.txt", "/best.json"]
    {
        assert_eq!(viewer.get(path).0, 404, "{path}");
    }
}

#[test]
fn the_viewer_follows_a_run_and_gives_each_generations_champion() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task swim --out run");
    let viewer = Served::start(&sandbox, "view run");
    assert_eq!(items(&viewer.value("/run")["history"]["best"]).len(), 6);
    sandbox.run("resume run --generations 9").succeeds();
    assert_eq!(items(&viewer.value("/run")["history"]["best"]).len(), 9);
    for (generation, best) in sandbox.column("run", "best").into_iter().enumerate() {
        let details = viewer.value(&format!("/creature/{generation}"));
        assert_eq!(details["fitness"], best);
        let distance = details["measures"]["distance"].as_f64().unwrap();
        assert!((travel(&details) - distance).abs() < 1e-3);
    }
}

#[test]
fn every_bout_in_a_report_lasts_to_its_end() {
    let sandbox = Sandbox::new();
    let small =
        "--population 4 --generations 2 --set confirm.enabled=false --set trial.duration=12";
    sandbox.run(&format!("evolve --task compete --from wrestler {small} --out run")).succeeds();
    let data = report(&sandbox, "run");
    let ancestors = items(&data["story"]["chapters"]).iter().map(|ancestor| &ancestor["replay"]);
    for clip in ancestors.chain([&data["champion"]]).map(|replay| &replay["clip"]) {
        assert_eq!(
            (items(&clip["centres"]).len() - 1) as f64 / clip["rate"].as_f64().unwrap(),
            12.0
        );
    }
}
