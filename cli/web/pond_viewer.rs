//! The viewer's page for a pond, and what it can ask for.
//!
//! A pond stores no motion. The viewer takes its last checkpoint, and simulates a turn from there
//! whenever the page asks for one. That gives the very bits that the pond's own process does.

use std::collections::VecDeque;
use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Instant, SystemTime};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde::Serialize;
use sphyl_evolve::pond::{Footage, Pond, Sought, TURN, Track};
use sphyl_evolve::{Creature, Execution, Individual, Kind, RunFolder};
use sphyl_physics::glam::DVec3;

use super::server::{HttpError, Reply, digest, only_for_subject, reply};
use super::{Clip, Page, RunData};
use crate::recording::pond::{of_swimmers, open};

/// The turns that are kept: for a page that plays behind what it has asked for, and for other tabs.
const KEPT_TURNS: usize = 8;
/// One tab may keep up with the checkpoints while another goes on following a swimmer.
const MOST_PLAYBACKS: usize = 3;
/// One tick in this many is sent.
const STRIDE: usize = 3;

struct Viewer {
    folder: RunFolder,
    /// The one from the newest checkpoint is last.
    playbacks: Mutex<Vec<Playback>>,
}

/// A pond that goes on from one checkpoint.
struct Playback {
    pond: Pond,
    /// When that was written, and its turn.
    stamp: Option<SystemTime>,
    first: u64,
    used: Instant,
    /// The latest last.
    turns: VecDeque<Arc<Turn>>,
}

/// Half a second of the whole pond.
#[derive(Serialize)]
struct Turn {
    number: u64,
    time: f64,
    half_size: DVec3,
    clip: Clip,
    food: Vec<[f32; 3]>,
    /// Their solids follow each other in the clip.
    swimmers: Vec<Swimmer>,
}

#[derive(Serialize)]
struct Swimmer {
    id: u64,
    generation: u32,
    parents: Option<[u64; 2]>,
    children: u32,
    meals: u32,
    age: f64,
    energy: f64,
    speed: f64,
    kind: Option<Kind>,
    solids: usize,
    goal: Option<[f32; 3]>,
    /// The one that it is after, if its goal is no food.
    mate: Option<u64>,
    #[serde(skip)]
    individual: Arc<Individual>,
}

type Shared = State<Arc<Viewer>>;

/// docs/viewer.md lists them.
pub(crate) fn routes(folder: RunFolder, title: &str) -> anyhow::Result<Router> {
    let subject = digest(&(fs::canonicalize(folder.path())?, "pond"));
    let data = serde_json::json!({ "subject": subject, "title": title });
    let page = Page { title, entry: "pond.js", served: true }.html(&data)?;
    let playbacks = Mutex::new(vec![Playback::from_checkpoint(&folder)?]);
    let overview = async |viewer: Shared| reply(&RunData::of_run(&viewer.folder).overview());
    let routes = Router::new()
        .route("/", get(Html(page)))
        .route("/run", get(overview))
        .route("/turn/{number}", get(turn))
        .route("/newest", get(newest))
        .route("/swimmer/{id}", get(swimmer))
        .with_state(Arc::new(Viewer { folder, playbacks }));
    Ok(only_for_subject(routes, move |shown| shown == subject))
}

impl Viewer {
    fn playbacks(&self) -> MutexGuard<'_, Vec<Playback>> {
        self.playbacks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Playback {
    fn from_checkpoint(folder: &RunFolder) -> anyhow::Result<Self> {
        let (stamp, pond) = (folder.checkpoint_time(), open(folder, None)?);
        Ok(Self { stamp, first: pond.turns(), used: Instant::now(), pond, turns: VecDeque::new() })
    }

    /// Whether this turn is kept, or comes next.
    fn has(&self, number: u64) -> bool {
        self.pond.turns().checked_sub(number).is_some_and(|ago| ago <= self.turns.len() as u64)
    }

    /// The kept turn of this number or the first after it, or else a new one.
    fn turn(&mut self, number: u64) -> Arc<Turn> {
        self.used = Instant::now();
        if let Some(kept) = self.turns.iter().find(|turn| turn.number >= number) {
            return kept.clone();
        }
        let turn = Arc::new(Turn::next_of(&mut self.pond));
        self.turns.push_back(turn.clone());
        self.turns.drain(..self.turns.len().saturating_sub(KEPT_TURNS));
        turn
    }
}

impl Turn {
    fn next_of(pond: &mut Pond) -> Self {
        let footage = pond.watch(&Execution::default());
        let recording = of_swimmers(&footage, 0..Footage::FRAMES);
        let budget = recording.frames[0].links.len() * Footage::FRAMES.div_ceil(STRIDE);
        let swimmer = |Track { life, goal, phenotype, .. }: &Track| Swimmer {
            id: life.individual.id,
            generation: life.individual.generation,
            parents: life.parents,
            children: life.children,
            meals: life.meals,
            age: life.age(),
            energy: life.energy,
            speed: life.speed(),
            kind: life.kind,
            solids: phenotype.body.links.iter().map(|link| link.shapes.len()).sum(),
            goal: goal.map(|goal| goal.at.as_vec3().into()),
            mate: goal.and_then(|goal| match goal.sought {
                Sought::Mate(mate) => Some(footage.swimmers[mate].life.individual.id),
                Sought::Food(_) => None,
            }),
            individual: life.individual.clone(),
        };
        Self {
            number: footage.turn,
            time: footage.turn as f64 * TURN,
            half_size: pond.config().pond.half_size(),
            clip: Clip::light(recording, budget),
            food: footage.food.iter().map(|bit| bit.as_vec3().into()).collect(),
            swimmers: footage.swimmers.iter().map(swimmer).collect(),
        }
    }
}

async fn turn(viewer: Shared, Path(number): Path<u64>) -> Reply {
    let mut playbacks = viewer.playbacks();
    let place = playbacks.iter().rposition(|it| it.has(number)).unwrap_or(playbacks.len() - 1);
    let turn = playbacks[place].turn(number);
    drop(playbacks);
    reply(&*turn)
}

/// The turn of the newest checkpoint, which can then be asked for.
async fn newest(viewer: Shared) -> Reply {
    let mut playbacks = viewer.playbacks();
    if playbacks.last().is_none_or(|it| it.stamp != viewer.folder.checkpoint_time()) {
        let newest = Playback::from_checkpoint(&viewer.folder)?;
        // A pond that has been started again has another history.
        playbacks.retain(|it| it.first < newest.first);
        playbacks.sort_by_key(|it| std::cmp::Reverse(it.used));
        playbacks.truncate(MOST_PLAYBACKS - 1);
        playbacks.push(newest);
    }
    reply(&playbacks.last().map(|it| it.first))
}

/// A creature file, scored.
async fn swimmer(viewer: Shared, Path(id): Path<u64>) -> Reply {
    let found = viewer.playbacks().iter().rev().find_map(|Playback { pond, turns, .. }| {
        let swimmer = turns.iter().flat_map(|turn| &turn.swimmers).find(|it| it.id == id)?;
        Some(Creature::out_of_pond(&swimmer.individual, pond.config()))
    });
    let mut creature =
        found.ok_or_else(|| HttpError::not_found("that swimmer is no longer in view"))?;
    creature.score()?;
    Ok(([(CONTENT_TYPE, "application/json")], creature.to_json()).into_response())
}
