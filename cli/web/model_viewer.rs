//! The viewer's page for a model, and its meshes.

use axum::Router;
use axum::body::Bytes;
use axum::response::Html;
use axum::routing::get;
use serde::Serialize;
use sphyl_render::Recording;

use super::server::{digest, only_for_subject};
use super::skins::Skins;
use super::{Clip, Page};
use crate::input::shown_model::ShownModel;

/// Poses and contacts: about six megabytes.
const CLIP_BUDGET: usize = 300_000;

#[derive(Serialize)]
struct ModelDetails<'a> {
    subject: String,
    title: &'a str,
    warnings: Vec<String>,
    link_names: Vec<String>,
    degrees_of_freedom: usize,
    actuators: usize,
    mass: f64,
    /// Of the meshes that are drawn, each counted as often as it is.
    triangles: usize,
    clip: Clip,
}

/// docs/viewer.md lists them.
pub(crate) fn routes(model: &ShownModel<'_>, recording: &Recording) -> anyhow::Result<Router> {
    let (scene, skins) = (&model.file.scene, Skins::of(&recording.solids));
    let bytes = Bytes::from(skins.bytes());
    // The page holds all else, so it is out of date only if it would be sent other meshes.
    let subject = digest(&bytes);
    let joints = scene.body.links.iter().flat_map(|link| &link.joints);
    let drawn = recording.solids.iter().filter_map(|solid| solid.skin.as_ref());
    let details = ModelDetails {
        subject: subject.clone(),
        title: &model.name,
        warnings: scene.warnings.iter().map(ToString::to_string).collect(),
        link_names: model.link_names().collect(),
        degrees_of_freedom: joints.map(|joint| joint.kind.degrees_of_freedom()).sum(),
        actuators: scene.controls.len(),
        mass: scene.body.mass(),
        triangles: drawn.map(|skin| skin.triangles().len()).sum(),
        clip: Clip::of_model(recording, scene.body.mass(), CLIP_BUDGET),
    };
    let page = Page { title: &model.name, entry: "model.js", served: true }.html(&details)?;
    let routes = Router::new().route("/", get(Html(page))).route("/skins", get(bytes));
    Ok(only_for_subject(routes, move |shown| shown == subject))
}
