//! `sphyl race`: creatures side by side in one world, with a table of results.

mod scoreboard;
mod track;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Serialize;
use sphyl_evolve::{Creature, Override, Status, Task, TrialPlan};
use sphyl_genome::{Mechanism, Phenotype};
use sphyl_render::{FRAME_RATE, Film, Recording, Rgb, distinct_colour};

use crate::files;
use crate::files::film::{self, Format};
use crate::input::args::{number, size};
use crate::input::creatures;
use crate::input::names::{self, short_name};
use crate::recording::{LONGEST_RECORDING, longest_for, record_trials};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;
use crate::terminal::table::Table;
use scoreboard::Scoreboard;
use track::Track;

const MAX_RACERS: usize = 16;
const FILM_RATE: u32 = 25;

#[derive(clap::Args)]
#[command(after_help = "Each creature runs alone, so none can hinder another. A creature has no \
    front: it is turned so that the place where it ends lies straight down its lane.")]
pub(crate) struct Args {
    /// Creature files, run folders, zoo names or biomorph presets, in the order of their lanes
    #[arg(value_name = "CREATURE", required = true)]
    creatures: Vec<PathBuf>,

    /// OUT.png: the finish. OUT.gif or OUT.mp4 (which needs ffmpeg): the whole race
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    /// How long the race lasts, in seconds
    #[arg(long, value_name = "S", default_value = "10")]
    #[arg(value_parser = number(0.1..=LONGEST_RECORDING))]
    duration: f64,

    /// On level ground or in water [default: swim if all are swimmers, else walk]
    #[arg(long, value_name = "NAME", value_parser = ["walk", "swim"], ignore_case = true)]
    task: Option<String>,

    /// The view of the track, in pixels; the table goes below it [default: 640x360 for a GIF, else
    /// 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[usize; 2]>,

    /// How fast a film plays; 0.25 is slow motion
    #[arg(long, value_name = "X", default_value = "1", value_parser = number(0.1..=100.0))]
    speed: f64,

    /// Print one JSON object for each creature, in the order given
    #[arg(long)]
    json: bool,
}

struct Entrant<'a> {
    path: &'a Path,
    creature: Creature,
    phenotype: Phenotype,
}

impl<'a> Entrant<'a> {
    fn open(path: &'a Path) -> anyhow::Result<Self> {
        let creature = creatures::open(path)?;
        let inviable = |why| bad_input(format!("{}: it grows no body: {why}", path.display()));
        let phenotype = creature.grow().map_err(inviable)?;
        ensure!(
            !matches!(phenotype.mechanism, Mechanism::Swarm(_)),
            bad_input(format!(
                "{}: a swarm has a space of its own, and cannot race",
                path.display()
            ))
        );
        ensure!(
            creature.settings.task != Task::Gymnasium,
            bad_input(format!(
                "{}: a policy for Gymnasium has that task's world, and cannot race",
                path.display()
            ))
        );
        Ok(Self { path, creature, phenotype })
    }

    fn swims(&self) -> bool {
        self.creature.settings.task.world().ground.is_none()
    }

    /// It keeps its own step, but the world is the same for all.
    fn plan(&self, task: Task, duration: f64) -> anyhow::Result<TrialPlan> {
        let change = Override::new("--task", "task", &task.to_string());
        let mut plan = self.creature.settings.with(&[change])?.trial_plan();
        let (path, own) = (self.path.display(), self.creature.settings.task);
        if self.swims() != (task == Task::Swim) {
            output::warn(format!("{path}: its task is `{own}`, and this race is a `{task}`"));
        } else if plan.world != task.world() || plan.friction.is_some() {
            output::warn(format!(
                "{path}: it has a world of its own, and races in the default one"
            ));
        }
        (plan.world, plan.friction, plan.duration) = (task.world(), None, duration);
        Ok(plan)
    }
}

/// An entrant that has run.
struct Racer {
    file: String,
    name: String,
    colour: Rgb,
    run: Recording,
}

/// How one racer stands at some moment.
#[derive(Serialize)]
struct Standing<'a> {
    file: &'a str,
    name: &'a str,
    lane: usize,
    /// Racers that tie share a place.
    place: usize,
    status: Status,
    /// From the start, in a straight line; 0 after a blow-up.
    distance: f64,
    speed: f64,
}

/// In the order of the lanes.
fn standings(racers: &[Racer], time: f64) -> Vec<Standing<'_>> {
    let blew_up = |racer: &Racer| racer.run.unstable && time >= racer.run.duration();
    let distance = |racer: &Racer| if blew_up(racer) { 0.0 } else { racer.run.distance(time) };
    let distances: Vec<f64> = racers.iter().map(distance).collect();
    let all = racers.iter().zip(&distances).zip(1..).map(|((racer, &distance), lane)| Standing {
        file: &racer.file,
        name: &racer.name,
        lane,
        place: 1 + distances.iter().filter(|&&other| other > distance).count(),
        status: if blew_up(racer) { Status::Unstable } else { Status::Ok },
        distance,
        speed: if time > 0.0 { distance / time } else { 0.0 },
    });
    all.collect()
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let format = args.out.as_deref().map(Format::of).transpose()?.flatten();
    ensure!(
        args.creatures.len() <= MAX_RACERS,
        bad_input(format!("a race has at most {MAX_RACERS} lanes"))
    );
    let mut failures = Failures::default();
    let entrants = args.creatures.iter().filter_map(|path| failures.keep(Entrant::open(path)));
    let entrants: Vec<Entrant<'_>> = entrants.collect();
    if entrants.is_empty() {
        return failures.finish();
    }
    let duration = (args.duration * FRAME_RATE).round() / FRAME_RATE;
    let mut racers = start(&entrants, duration, &args)?;
    print_results(standings(&racers, duration), args.json)?;

    if let Some(out) = &args.out {
        let track = Track::new(&mut racers);
        let usual = if format == Some(Format::Gif) { [640, 360] } else { [1280, 720] };
        let scoreboard = Scoreboard::new(&track, &racers, args.size.unwrap_or(usual));
        if let Some(format) = format {
            let interval = args.speed / f64::from(FILM_RATE);
            // The finish stays for a second, so that it can be read before a GIF starts again.
            let frames = (duration / interval).ceil() as usize + FILM_RATE as usize;
            let draw = |frame: usize| scoreboard.draw(duration.min(frame as f64 * interval));
            film::write(out, &Film::new(scoreboard.size(), FILM_RATE, frames, &draw), format)?;
        } else {
            files::write(out, &scoreboard.draw(duration).png())?;
        }
        output::note(format!("wrote {}", out.display()));
    }
    failures.finish()
}

fn start(entrants: &[Entrant<'_>], duration: f64, args: &Args) -> anyhow::Result<Vec<Racer>> {
    let links: usize = entrants.iter().map(|entrant| entrant.phenotype.body.links.len()).sum();
    let longest = longest_for(links);
    ensure!(
        duration <= longest,
        bad_input(format!("--duration: {links} links can race for at most {longest:.0} s"))
    );
    let swim = args
        .task
        .as_ref()
        .map_or(entrants.iter().all(Entrant::swims), |task| task.eq_ignore_ascii_case("swim"));
    let task = if swim { Task::Swim } else { Task::Walk };
    let mut trials = Vec::new();
    for entrant in entrants {
        trials.push((&entrant.phenotype, entrant.plan(task, duration)?));
    }
    let named = entrants.iter().map(|Entrant { path, creature, .. }| {
        (*path, creature.name.clone().unwrap_or_else(|| short_name(path)))
    });
    let names = names::distinct(&named.collect::<Vec<_>>());
    let runs = names.into_iter().zip(record_trials(&trials)).enumerate();
    let racers = runs.map(|(lane, (name, run))| Racer {
        file: entrants[lane].path.display().to_string(),
        name,
        colour: distinct_colour(lane),
        run,
    });
    Ok(racers.collect())
}

fn print_results(mut standings: Vec<Standing<'_>>, json: bool) -> anyhow::Result<()> {
    if json {
        return standings.iter().try_for_each(output::json_line);
    }
    standings.sort_by_key(|standing| standing.place);
    let mut table = Table::new(&["place", "lane", "creature", "status", "distance m", "m/s"]);
    for Standing { place, lane, file, status, distance, speed, .. } in standings {
        let (distance, speed) = (format!("{distance:.2}"), format!("{speed:.3}"));
        table.row([
            place.to_string(),
            lane.to_string(),
            file.into(),
            status.to_string(),
            distance,
            speed,
        ]);
    }
    table.print()
}
