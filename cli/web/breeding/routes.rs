//! What the breeding page can ask for. docs/breeding.md lists the routes.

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
use crate::web::server::{Reply, reply};

struct Breeder {
    kind: Kind,
    breeding: Mutex<Breeding>,
    swarms: SwarmStreams,
}

type Shared = State<Arc<Breeder>>;

/// The body of a POST. Each names the brood that it acts on, so a page that is out of date, or a
/// second one, still does what its user saw.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case", deny_unknown_fields)]
enum Action {
    Start { choice: usize },
    Pick { brood: usize, places: Vec<usize>, mutations: u32 },
    Edit { brood: usize, place: usize, text: String },
    Move { brood: usize, task: Task },
    Show { brood: usize },
    Save { brood: usize, place: usize, name: String },
}

#[derive(Serialize)]
struct Session<'a> {
    folder: String,
    shown: Option<usize>,
    history: Vec<BroodEvent<'a>>,
    saved: &'a [Saved],
}

/// A brood without its members.
#[derive(Serialize)]
struct BroodEvent<'a> {
    before: Option<usize>,
    step: &'a Step,
    generation: u32,
    mutations: u32,
}

pub(crate) fn routes(kind: Kind, breeding: Breeding) -> anyhow::Result<Router> {
    let title = format!("Breed {}", kind.name());
    let data = serde_json::json!({
        "kind": kind.name(),
        "starts": kind.menu(),
        "mutations": [MUTATIONS.start(), MUTATIONS.end()],
    });
    let page = Page { title: &title, entry: "breed.js", served: true }.html(&data)?;
    let breeder = Breeder { kind, breeding: Mutex::new(breeding), swarms: SwarmStreams::default() };
    Ok(Router::new()
        .route("/", get(Html(page)))
        .route("/session", get(async |breeder: Shared| session(&breeder.breeding())).post(act))
        .route("/brood/{number}", get(candidates))
        .route("/brood/{number}/portrait", get(portrait))
        .route("/brood/{number}/frames/{step}", get(frames))
        .with_state(Arc::new(breeder)))
}

async fn candidates(breeder: Shared, Path(number): Path<usize>) -> Reply {
    reply(&cards::cards(&breeder.brood(number)?)?)
}

async fn portrait(breeder: Shared, Path(number): Path<usize>) -> Reply {
    reply(&cards::portrait(&breeder.brood(number)?)?)
}

async fn frames(breeder: Shared, Path((number, step)): Path<(usize, u64)>) -> Reply {
    reply(&breeder.swarms.next(number, step, || breeder.brood(number))?)
}

async fn act(breeder: Shared, body: Bytes) -> Reply {
    let action = serde_json::from_slice(&body);
    let action = action.map_err(|error| bad_input(format!("the request: {error}")))?;
    let breeding = &mut *breeder.breeding();
    match action {
        Action::Start { choice } => breeder.start(breeding, choice)?,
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
    fn brood(&self, number: usize) -> anyhow::Result<Candidates> {
        Ok(self.breeding().set(number)?.clone())
    }

    /// Random founders and presets take the settings of the first candidate on show.
    fn start(&self, breeding: &mut Breeding, choice: usize) -> anyhow::Result<()> {
        let choice = self.kind.menu().into_iter().nth(choice);
        let choice = choice.ok_or_else(|| bad_input("choice: the menu is not so long"))?;
        let config = breeding.creature(breeding.shown().unwrap_or(0), 0)?.settings.clone();
        let mut founders = Vec::new();
        for mut founder in choice.names.iter().filter_map(|name| self.kind.built_in(name, &config))
        {
            founder.settings = kind::for_breeding(&founder.settings, &[])?;
            founders.push(founder);
        }
        Ok(breeding.start(Source { label: choice.label, flags: None }, founders, &config)?)
    }
}

fn session(breeding: &Breeding) -> Reply {
    let history =
        breeding.sets().iter().map(|Candidates { before, step, generation, mutations, .. }| {
            BroodEvent { before: *before, step, generation: *generation, mutations: *mutations }
        });
    reply(&Session {
        folder: breeding.folder().display().to_string(),
        shown: breeding.shown(),
        history: history.collect(),
        saved: breeding.saved(),
    })
}
