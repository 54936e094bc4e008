//! What the breeding page can ask for. docs/breeding.md lists the routes.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sphyl_evolve::Task;
use sphyl_evolve::breeding::{Breeding, Brood, Saved, Source, Step};

use super::flocks::Flocks;
use super::kind::{self, Kind};
use super::showing;
use crate::terminal::failure::{self, bad_input};
use crate::web::{Response, StatusCode};

pub(crate) struct Routes {
    kind: Kind,
    page: String,
    breeding: Mutex<Breeding>,
    flocks: Flocks,
}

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

impl Routes {
    pub(crate) fn new(kind: Kind, page: String, breeding: Breeding) -> Self {
        Self { kind, page, breeding: Mutex::new(breeding), flocks: Flocks::default() }
    }

    /// `body` is that of a POST.
    pub(crate) fn answer(&self, path: &str, body: Option<&[u8]>) -> Response {
        let words: Vec<&str> = path.split('/').skip(1).collect();
        let answer = match (&words[..], body) {
            ([""], None) => Ok(Response::page(self.page.clone())),
            (["session"], None) => Ok(session(&self.breeding())),
            (["session"], Some(body)) => self.act(body),
            (["brood", number], None) => {
                self.brood(number).and_then(|brood| Ok(Response::value(&showing::cards(&brood)?)))
            }
            (["brood", number, "portrait"], None) => self
                .brood(number)
                .and_then(|brood| Ok(Response::value(&showing::portrait(&brood)?))),
            (["brood", number, "frames", step], None) => self.frames(number, step),
            _ => return Response::error(StatusCode::NotFound, "there is no such page"),
        };
        answer.unwrap_or_else(|error| {
            let status = match failure::is_bad_input(&error) {
                true => StatusCode::BadRequest,
                false => StatusCode::ServerError,
            };
            Response::error(status, &format!("{error:#}"))
        })
    }

    fn breeding(&self) -> MutexGuard<'_, Breeding> {
        self.breeding.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A copy, so that simulating it holds up no pick.
    fn brood(&self, number: &str) -> anyhow::Result<Brood> {
        Ok(self.breeding().brood(parse(number.as_bytes())?)?.clone())
    }

    fn frames(&self, number: &str, step: &str) -> anyhow::Result<Response> {
        let reel = self
            .flocks
            .next(parse(number.as_bytes())?, parse(step.as_bytes())?, || self.brood(number));
        Ok(Response::value(&reel?))
    }

    fn act(&self, body: &[u8]) -> anyhow::Result<Response> {
        let (action, breeding) = (parse(body)?, &mut *self.breeding());
        match action {
            Action::Start { choice } => self.start(breeding, choice)?,
            Action::Pick { brood, places, mutations } => {
                breeding.pick(brood, &places, mutations)?
            }
            Action::Edit { brood, place, text } => breeding.edit(brood, place, &text)?,
            Action::Move { brood, task } => breeding.move_to(brood, task)?,
            Action::Show { brood } => breeding.show(brood)?,
            Action::Save { brood, place, name } => breeding.save(brood, place, &name)?,
        }
        Ok(session(breeding))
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

fn parse<T: DeserializeOwned>(json: &[u8]) -> anyhow::Result<T> {
    serde_json::from_slice(json).map_err(|error| bad_input(format!("the request: {error}")))
}

fn session(breeding: &Breeding) -> Response {
    let history =
        breeding.broods().iter().map(|Brood { before, step, generation, mutations, .. }| {
            BroodEvent { before: *before, step, generation: *generation, mutations: *mutations }
        });
    Response::value(&Session {
        folder: breeding.folder().display().to_string(),
        shown: breeding.shown(),
        history: history.collect(),
        saved: breeding.saved(),
    })
}
