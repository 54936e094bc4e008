//! Puts a page's style, scripts and data into one HTML text.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

/// Scripts import each other as `sphyl/NAME`, which an import map turns into a `data:` URL.
const MODULES: &[(&str, &str)] = modules![
    "archive.js",
    "blocks.js",
    "brain.js",
    "breed.js",
    "camera.js",
    "candidate.js",
    "chart.js",
    "dialogs.js",
    "dom.js",
    "footfall.js",
    "gallery.js",
    "genome.js",
    "history.js",
    "kinds.js",
    "lineage.js",
    "maths.js",
    "measures.js",
    "model.js",
    "motion.js",
    "notebook.js",
    "player.js",
    "pond.js",
    "pond-charts.js",
    "pond-player.js",
    "race.js",
    "renderer.js",
    "repeats.js",
    "report.js",
    "scene.js",
    "screen.js",
    "sections.js",
    "server.js",
    "session.js",
    "shaders.js",
    "skins.js",
    "starts.js",
    "study.js",
    "surroundings.js",
    "swarms.js",
    "toast.js",
    "view.js",
];
const TEMPLATE: &str = include_str!("assets/page.html");
const STYLE: &str = concat!(include_str!("assets/style.css"), include_str!("assets/breed.css"));

pub(crate) struct Page<'a> {
    /// May be users' text.
    pub(crate) title: &'a str,
    /// The module that builds the page.
    pub(crate) entry: &'static str,
    /// Whether it may call the server that it came from. It can never call any other.
    pub(crate) served: bool,
}

impl Page<'_> {
    /// The scripts get `data` from `pageData()`.
    pub(crate) fn html(&self, data: &impl Serialize) -> serde_json::Result<String> {
        // In JSON a `<` can only be in a string, where it could end the script element.
        let data = serde_json::to_string(data)?.replace('<', "\\u003c");
        let title = self.title.replace('&', "&amp;").replace('<', "&lt;");
        let modules = import_map();
        let slot = |name: &str| match name {
            "connect" if self.served => "'self'",
            "connect" => "'none'",
            "data" => &data,
            "entry" => self.entry,
            "modules" => &modules,
            "style" => STYLE,
            "title" => &title,
            _ => unreachable!("page.html has an unknown slot, {name}"),
        };
        // Every other piece is a slot's name. What fills a slot is not searched again.
        let pieces = TEMPLATE.split(['{', '}']).enumerate();
        Ok(pieces.map(|(i, piece)| if i % 2 == 0 { piece } else { slot(piece) }).collect())
    }
}

fn import_map() -> String {
    let entry = |(name, source): &(&str, &str)| {
        let source = BASE64_STANDARD.encode(format!("{source}//# sourceURL=sphyl/{name}"));
        (format!("sphyl/{name}"), format!("data:text/javascript;base64,{source}"))
    };
    let imports: BTreeMap<_, _> = MODULES.iter().map(entry).collect();
    serde_json::json!({ "imports": imports }).to_string()
}
