//! The viewer's page, and what it can ask for.

use std::fs;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use axum::Router;
use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::get;
use sphyl_evolve::{Creature, RunFolder};

use super::server::{HttpError, Reply, reply};
use super::{CreatureDetails, Page, RunData};

/// The size and time of each file in a folder.
type Stamps = Vec<(u64, Option<SystemTime>)>;

/// What is on view. A run is read again whenever its files have changed.
struct Viewer {
    folder: Option<RunFolder>,
    latest: Mutex<(Stamps, Arc<RunData>)>,
}

type Shared = State<Arc<Viewer>>;

/// docs/viewer.md lists them.
pub(crate) fn routes(folder: Option<RunFolder>, run: RunData) -> anyhow::Result<Router> {
    let data = serde_json::json!({
        "title": run.title,
        "is_run": folder.is_some(),
        "notices": run.notices,
    });
    let page = Page { title: &run.title, entry: "view.js", served: true }.html(&data)?;
    let viewer = Viewer { folder, latest: Mutex::new((Vec::new(), Arc::new(run))) };
    Ok(Router::new()
        .route("/", get(Html(page)))
        .route("/run", get(async |viewer: Shared| reply(&viewer.now().overview())))
        .route("/creature", get(async |viewer: Shared| champion(viewer, Path(u32::MAX)).await))
        .route("/creature/{generation}", get(champion))
        .route("/elite/{id}", get(elite))
        .with_state(Arc::new(viewer)))
}

impl Viewer {
    fn now(&self) -> Arc<RunData> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = &self.folder {
            let files = fs::read_dir(folder.path()).into_iter().flatten();
            let files = files.filter_map(|entry| entry.ok()?.metadata().ok());
            let stamps: Stamps = files.map(|file| (file.len(), file.modified().ok())).collect();
            if stamps != latest.0 {
                *latest = (stamps, Arc::new(RunData::of_run(folder)));
            }
        }
        latest.1.clone()
    }
}

async fn champion(viewer: Shared, Path(generation): Path<u32>) -> Reply {
    let creature = viewer.now().champion_at(generation);
    details(&creature.ok_or_else(|| HttpError::not_found("there is no champion to show"))?)
}

async fn elite(viewer: Shared, Path(id): Path<u64>) -> Reply {
    let run = viewer.now();
    let elite = run.archive.iter().flat_map(|archive| &archive.elites).find(|elite| elite.id == id);
    let path = viewer.folder.as_ref().zip(elite).map(|(run, elite)| run.path().join(elite.file()));
    let creature = path.and_then(|path| Creature::open(&path).ok());
    details(&creature.ok_or_else(|| HttpError::not_found("that creature has left the archive"))?)
}

fn details(creature: &Creature) -> Reply {
    let inviable = |reason| HttpError::not_found(format!("it grows no body: {reason}"));
    reply(&CreatureDetails::new(creature, &creature.grow().map_err(inviable)?))
}
