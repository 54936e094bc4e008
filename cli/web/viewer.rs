//! The viewer's page, and what it can ask for.

use std::fs;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use sphyl_evolve::{Creature, RunFolder};

use super::{Page, Reading, Response, Specimen, StatusCode};

/// The size and time of each file in a folder.
type Stamps = Vec<(u64, Option<SystemTime>)>;

/// What is on view. A run is read again whenever its files have changed.
pub(crate) struct Viewer {
    page: String,
    folder: Option<RunFolder>,
    latest: Mutex<(Stamps, Arc<Reading>)>,
}

impl Viewer {
    pub(crate) fn new(folder: Option<RunFolder>, reading: Reading) -> anyhow::Result<Self> {
        let data = serde_json::json!({ "title": reading.title, "is_run": folder.is_some(), "notices": reading.notices });
        let page = Page { title: &reading.title, entry: "view.js", served: true }.html(&data)?;
        Ok(Self { page, folder, latest: Mutex::new((Vec::new(), Arc::new(reading))) })
    }

    pub(crate) fn answer(&self, path: &str) -> Response {
        match path {
            "/" => Response::page(self.page.clone()),
            "/run" => Response::value(&self.now().overview()),
            "/creature" => self.creature(u32::MAX),
            _ => match path.rsplit_once('/').map(|(kind, number)| (kind, number.parse::<u64>())) {
                Some(("/creature", Ok(generation))) if generation <= u32::MAX.into() => {
                    self.creature(generation as u32)
                }
                Some(("/elite", Ok(id))) => self.elite(id),
                _ => Response::error(StatusCode::NotFound, "there is no such page"),
            },
        }
    }

    fn now(&self) -> Arc<Reading> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = &self.folder {
            let files = fs::read_dir(folder.path()).into_iter().flatten();
            let files = files.filter_map(|entry| entry.ok()?.metadata().ok());
            let stamps: Stamps = files.map(|file| (file.len(), file.modified().ok())).collect();
            if stamps != latest.0 {
                *latest = (stamps, Arc::new(Reading::of_run(folder)));
            }
        }
        latest.1.clone()
    }

    fn creature(&self, generation: u32) -> Response {
        let Some(creature) = self.now().champion_at(generation) else {
            return Response::error(StatusCode::NotFound, "there is no champion to show");
        };
        specimen_of(&creature)
    }

    fn elite(&self, id: u64) -> Response {
        let reading = self.now();
        let mut elites = reading.archive.iter().flat_map(|archive| &archive.elites);
        let elite = elites.find(|elite| elite.id == id);
        let path =
            self.folder.as_ref().zip(elite).map(|(run, elite)| run.path().join(elite.file()));
        match path.and_then(|path| Creature::open(&path).ok()) {
            Some(creature) => specimen_of(&creature),
            None => Response::error(StatusCode::NotFound, "that creature has left the archive"),
        }
    }
}

fn specimen_of(creature: &Creature) -> Response {
    match creature.grow() {
        Ok(phenotype) => Response::value(&Specimen::new(creature, &phenotype)),
        Err(reason) => {
            Response::error(StatusCode::NotFound, &format!("it grows no body: {reason}"))
        }
    }
}
