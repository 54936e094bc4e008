//! What the breeding page can ask for. docs/breeding.md lists the routes.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::get;
use serde::{Deserialize, Serialize};
use sphyl_evolve::Task;
use sphyl_evolve::breeding::{Breeding, Candidates, MUTATIONS, Saved, Source, Step};

use super::cards;
use super::kind::{self, Kind};
use super::swarms::SwarmStreams;
use crate::terminal::failure::bad_input;
use crate::web::Page;
use crate::web::server::{Reply, digest, only_for_subject, reply};

struct Breeder {
    kind: Kind,
    breeding: Mutex<Breeding>,
    swarms: SwarmStreams,
}

type Shared = State<Arc<Breeder>>;

/// The body of a POST. Each names the set that it acts on, as `brood`, so a page that is behind,
/// or a second one, still does what its user saw.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case", deny_unknown_fields)]
enum Action {
    Start { choice: usize, brood: Option<usize>, mutations: Option<u32> },
    Pick { brood: usize, places: Vec<usize>, mutations: u32 },
    Edit { brood: usize, place: usize, text: String },
    Move { brood: usize, task: Task },
    Show { brood: usize },
    Save { brood: usize, place: usize, name: String },
}

#[derive(Serialize)]
struct Session<'a> {
    folder: String,
    revision: String,
    shown: Option<usize>,
    redo: Option<usize>,
    history: Vec<HistoryEntry<'a>>,
    saved: Vec<SavedFile<'a>>,
}

#[derive(Serialize)]
struct SavedFile<'a> {
    #[serde(flatten)]
    saved: &'a Saved,
    exists: bool,
}

/// A set without its members.
#[derive(Serialize)]
struct HistoryEntry<'a> {
    before: Option<usize>,
    step: &'a Step,
    generation: u32,
    mutations: u32,
}

pub(crate) fn routes(kind: Kind, breeding: Breeding) -> anyhow::Result<Router> {
    let title = format!("Breed {}", kind.name());
    let folder = digest(&breeding.folder().canonicalize()?);
    let data = serde_json::json!({
        "kind": kind.name(),
        "folder": breeding.folder().display().to_string(),
        "subject": folder,
        "starts": kind.menu(),
        "mutations": [MUTATIONS.start(), MUTATIONS.end()],
    });
    let page = Page { title: &title, entry: "breed.js", served: true }.html(&data)?;
    let breeder = Breeder { kind, breeding: Mutex::new(breeding), swarms: SwarmStreams::default() };
    let breeder = Arc::new(breeder);
    let routes = Router::new()
        .route("/", get(Html(page)))
        .route("/session", get(async |breeder: Shared| session(&breeder.breeding())).post(act))
        .route("/brood/{number}", get(candidates))
        .route("/brood/{number}/portrait", get(portrait))
        .route("/brood/{number}/frames/{step}", get(frames))
        .with_state(breeder.clone());
    // The page's subject is the folder, and then the revision that it last saw.
    Ok(only_for_subject(routes, move |subject| match subject.split_once('/') {
        None => subject == folder,
        Some((named, seen)) => {
            let set = seen.split_once('-').and_then(|(set, _)| set.parse().ok());
            named == folder && set.is_some_and(|set| seen == revision(&breeder.breeding(), set))
        }
    }))
}

/// Names the history as far as one set. It holds as that history grows or is served again, but not
/// if it has been cut short or begun afresh.
fn revision(breeding: &Breeding, set: usize) -> String {
    format!("{set}-{}", digest(&serde_json::to_string(&breeding.sets().get(set)).ok()))
}

async fn candidates(breeder: Shared, Path(number): Path<usize>) -> Reply {
    reply(&cards::cards(&breeder.set(number)?)?)
}

async fn portrait(breeder: Shared, Path(number): Path<usize>) -> Reply {
    reply(&cards::portrait(&breeder.set(number)?)?)
}

async fn frames(breeder: Shared, Path((number, step)): Path<(usize, u64)>) -> Reply {
    reply(&breeder.swarms.next(number, step, || breeder.set(number))?)
}

async fn act(breeder: Shared, body: Bytes) -> Reply {
    let action = serde_json::from_slice(&body);
    let action = action.map_err(|error| bad_input(format!("the request: {error}")))?;
    let breeding = &mut *breeder.breeding();
    match action {
        Action::Start { choice, brood, mutations } => {
            breeder.start(breeding, choice, brood, mutations)?
        }
        Action::Pick { brood, places, mutations } => breeding.pick(brood, &places, mutations)?,
        Action::Edit { brood, place, text } => breeding.edit(brood, place, &text)?,
        Action::Move { brood, task } => breeding.move_to(brood, task)?,
        Action::Show { brood } => breeding.show(brood)?,
        Action::Save { brood, place, name } => breeding.save(brood, place, &name)?,
    }
    session(breeding)
}

impl Breeder {
    fn breeding(&self) -> MutexGuard<'_, Breeding> {
        self.breeding.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A copy, so that simulating it holds up no pick.
    fn set(&self, number: usize) -> anyhow::Result<Candidates> {
        Ok(self.breeding().set(number)?.clone())
    }

    fn start(
        &self,
        breeding: &mut Breeding,
        choice: usize,
        set: Option<usize>,
        mutations: Option<u32>,
    ) -> anyhow::Result<()> {
        let choice = self.kind.menu().into_iter().nth(choice);
        let choice = choice.ok_or_else(|| bad_input("choice: the menu is not so long"))?;
        let before = set.or(breeding.shown()).unwrap_or(0);
        let config = self.kind.start_settings(breeding, before)?;
        let mut founders = Vec::new();
        for mut founder in choice.names.iter().filter_map(|name| self.kind.built_in(name, &config))
        {
            founder.settings = kind::for_breeding(&founder.settings, &[])?;
            founders.push(founder);
        }
        let mutations = mutations.unwrap_or(breeding.set(before)?.mutations);
        let source = Source { label: choice.label, flags: None };
        Ok(breeding.start_after(Some(before), mutations, source, founders, &config)?)
    }
}

/// Oldest first. A name is free again once its file is deleted, and is then listed for its new holder.
fn saved_files(breeding: &Breeding) -> Vec<SavedFile<'_>> {
    let mut listed = BTreeSet::new();
    let newest = breeding.saved().iter().rev().filter(|saved| listed.insert(&saved.file));
    let exists = |saved: &Saved| breeding.folder().join(&saved.file).exists();
    let mut files: Vec<_> =
        newest.map(|saved| SavedFile { saved, exists: exists(saved) }).collect();
    files.reverse();
    files
}

fn session(breeding: &Breeding) -> Reply {
    let history =
        breeding.sets().iter().map(|Candidates { before, step, generation, mutations, .. }| {
            HistoryEntry { before: *before, step, generation: *generation, mutations: *mutations }
        });
    reply(&Session {
        folder: breeding.folder().display().to_string(),
        revision: revision(breeding, breeding.sets().len().saturating_sub(1)),
        shown: breeding.shown(),
        redo: breeding.redo(),
        history: history.collect(),
        saved: saved_files(breeding),
    })
}
