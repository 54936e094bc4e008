//! `sphyl view`: the 3D player, served on loopback for a creature or a run.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use sphyl_evolve::{Creature, RunFolder};

use crate::failure::bad_input;
use crate::output;
use crate::web::{Page, Reading, Response, Server, Specimen, StatusCode};

const USUAL_PORT: u16 = 7495;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A creature file, a name from the zoo, or a run folder, which may still be evolving
    #[arg(value_name = "CREATURE|RUN")]
    subject: PathBuf,

    /// The port on 127.0.0.1; 0 picks a free one [default: 7495, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let path = args.subject.as_path();
    let mut reading = Reading::open(path)?;
    let folder = path.is_dir().then(|| RunFolder::open(path)).transpose()?;
    if folder.is_none() && reading.grow_champion().is_none() {
        return Err(bad_input(format!("{}: {}", path.display(), reading.notices.join("; "))));
    }
    for notice in &reading.notices {
        output::warn(format!("{}: {notice}", path.display()));
    }
    let data = serde_json::json!({ "title": reading.title, "is_run": folder.is_some(), "notices": reading.notices });
    let page = Page { title: &reading.title, entry: "view.js", served: true }.html(&data)?;
    let subject = Subject { folder, latest: Mutex::new((Vec::new(), Arc::new(reading))) };

    let server = Server::on(args.port, USUAL_PORT)?;
    output::line(server.url())?;
    output::note("Open that address in a browser. Ctrl-C stops the viewer.");
    server.serve(|path| match path {
        "/" => Response::page(page.clone()),
        "/run" => Response::value(&subject.now().overview()),
        "/creature" => subject.creature(u32::MAX),
        _ => match path.rsplit_once('/').map(|(kind, number)| (kind, number.parse::<u64>())) {
            Some(("/creature", Ok(generation))) if generation <= u32::MAX.into() => {
                subject.creature(generation as u32)
            }
            Some(("/elite", Ok(id))) => subject.elite(id),
            _ => Response::error(StatusCode::NotFound, "there is no such page"),
        },
    });
    Ok(())
}

/// The size and time of each file in a folder.
type Stamps = Vec<(u64, Option<SystemTime>)>;

/// What is on view. A run is read again whenever its files have changed.
struct Subject {
    folder: Option<RunFolder>,
    latest: Mutex<(Stamps, Arc<Reading>)>,
}

impl Subject {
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
