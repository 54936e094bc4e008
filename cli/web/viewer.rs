//! The viewer's page, and what it can ask for.

use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use axum::Router;
use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::get;
use sphyl_evolve::{Creature, RunFolder};

use super::elites::RecentElites;
use super::measure_history::MeasureHistory;
use super::server::{HttpError, Reply, digest, only_for_subject, reply};
use super::{CreatureDetails, Page, RunData};

/// The size and time of each file in a folder.
type Stamps = Vec<(u64, Option<SystemTime>)>;

/// What is on view. A run is read again whenever its files have changed.
struct Viewer {
    folder: Option<RunFolder>,
    latest: Mutex<Latest>,
}

struct Latest {
    stamps: Stamps,
    run: RunData,
    elites: RecentElites,
}

type Shared = State<Arc<Viewer>>;

/// docs/viewer.md lists them.
pub(crate) fn routes(folder: Option<RunFolder>, run: RunData) -> anyhow::Result<Router> {
    let subject = match &folder {
        Some(folder) => digest(&fs::canonicalize(folder.path())?),
        None => digest(&(&run.title, run.champion.as_ref().map(Creature::to_json))),
    };
    let data = serde_json::json!({
        "subject": subject,
        "title": run.title,
        "is_run": folder.is_some(),
        "notices": run.notices,
    });
    let page = Page { title: &run.title, entry: "view.js", served: true }.html(&data)?;
    let latest = Mutex::new(Latest { stamps: Vec::new(), run, elites: RecentElites::default() });
    let routes = Router::new()
        .route("/", get(Html(page)))
        .route("/run", get(async |viewer: Shared| reply(&viewer.now().run.overview())))
        .route("/stats/{generation}", get(stats))
        .route("/creature", get(async |viewer: Shared| champion(viewer, Path(u32::MAX)).await))
        .route("/creature/{generation}", get(champion))
        .route("/elite/{id}", get(elite))
        .route("/kind/{name}", get(best_of_kind))
        .route("/measures", get(measures))
        .with_state(Arc::new(Viewer { folder, latest }));
    Ok(only_for_subject(routes, move |shown| shown == subject))
}

impl Viewer {
    fn now(&self) -> MutexGuard<'_, Latest> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(folder) = &self.folder else { return latest };
        let files = fs::read_dir(folder.path()).into_iter().flatten();
        let files = files.filter_map(|entry| entry.ok()?.metadata().ok());
        let stamps: Stamps = files.map(|file| (file.len(), file.modified().ok())).collect();
        // A run that is killed changes no file.
        if stamps != latest.stamps || latest.run.running != folder.is_running() {
            let mut run = RunData::of_run(folder);
            if let Some(archive) = &mut run.archive {
                latest.elites.keep(folder, archive, run.running);
            }
            (latest.stamps, latest.run) = (stamps, run);
        }
        latest
    }

    /// From its file while the archive has it, and from memory after that.
    fn elite(&self, id: u64) -> Option<Creature> {
        let (folder, latest) = (self.folder.as_ref()?, self.now());
        let listed = latest.run.archive.as_ref()?.elites.iter().find(|elite| elite.id == id);
        let stored =
            listed.and_then(|elite| Creature::open(&folder.path().join(elite.file())).ok());
        stored.or_else(|| latest.elites.get(id).cloned())
    }
}

async fn stats(viewer: Shared, Path(generation): Path<u32>) -> Reply {
    reply(&viewer.now().run.rows_up_to(generation))
}

async fn champion(viewer: Shared, Path(generation): Path<u32>) -> Reply {
    let creature = viewer.now().run.champion_at(generation);
    details(&creature.ok_or_else(|| HttpError::not_found("there is no champion to show"))?)
}

async fn elite(viewer: Shared, Path(id): Path<u64>) -> Reply {
    let creature = viewer.elite(id);
    details(&creature.ok_or_else(|| HttpError::not_found("that creature has left the archive"))?)
}

async fn best_of_kind(viewer: Shared, Path(name): Path<String>) -> Reply {
    let best = viewer.now().run.gallery.iter().find(|(kind, _)| kind.to_string() == name).cloned();
    details(&best.ok_or_else(|| HttpError::not_found("the gallery has no such kind"))?.1)
}

async fn measures(viewer: Shared) -> Reply {
    let champions = viewer.now().run.sampled_champions();
    reply(&MeasureHistory::new(&champions))
}

fn details(creature: &Creature) -> Reply {
    let inviable = |reason| HttpError::not_found(format!("it grows no body: {reason}"));
    reply(&CreatureDetails::new(creature, &creature.grow().map_err(inviable)?))
}
