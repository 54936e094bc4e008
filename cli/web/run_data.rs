//! Whatever can be read of a run or a creature, with a notice for each thing that cannot.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use serde::Serialize;
use sphyl_evolve::{Ancestry, Archive, Config, Creature, Kind, RunFolder, StatsTable, Task};
use sphyl_genome::Phenotype;

use super::measure_history::MeasureHistory;
use super::server::digest;
use crate::input::creatures;
use crate::input::names::short_name;
use crate::terminal::failure::bad_input;

/// More points than this would not show in a chart.
const MOST_ROWS: usize = 500;

#[derive(Default)]
pub(crate) struct RunData {
    pub(crate) title: String,
    pub(crate) notices: Vec<String>,
    /// Whether a process is evolving it.
    pub(crate) running: bool,
    pub(crate) champion: Option<Creature>,
    pub(crate) ancestry: Ancestry,
    pub(crate) archive: Option<Archive>,
    /// The best of each kind, fittest first.
    pub(crate) gallery: Vec<(Kind, Creature)>,
    config: Option<Config>,
    stats: StatsTable,
}

/// Columns of stats.csv.
type History<'a> = BTreeMap<&'a str, Vec<f64>>;

/// A run at a glance. Its size hardly grows with the run's.
#[derive(Serialize)]
pub(crate) struct Overview<'a> {
    title: &'a str,
    notices: &'a [String],
    plan: Option<Plan>,
    running: bool,
    history: History<'a>,
    #[serde(rename = "reigns")]
    champion_generations: Vec<u32>,
    archive: Option<&'a Archive>,
    /// Each kind, and the fitness of its best.
    gallery: Vec<(Kind, f64)>,
}

#[derive(Serialize)]
struct Plan {
    task: Task,
    /// Whether a fitness holds only against the rivals of its generation.
    relative: bool,
    population: u32,
    generations: u32,
    evaluations: u64,
    /// In seconds, if it is a pond.
    duration: Option<f64>,
    /// JavaScript would round a large number.
    seed: String,
    /// Changes with any setting.
    digest: String,
}

impl RunData {
    /// A run folder, or anything else that stands for a creature. Fails if nothing can be read.
    pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
        if !path.is_dir() {
            let creature = creatures::find(path)?;
            let title = creature.name.clone().unwrap_or_else(|| short_name(path));
            let warning = creature.physics_warning().map(|warning| format!("it {warning}"));
            let notices = warning.into_iter().collect();
            return Ok(Self { title, notices, champion: Some(creature), ..Self::default() });
        }
        let data = Self::of_run(&RunFolder::open(path)?);
        if data.settings().is_none() && data.stats.rows.is_empty() {
            let (path, causes) = (path.display(), data.notices.join("\n"));
            return Err(bad_input(format!("{path}: nothing of this run can be read\n{causes}")));
        }
        Ok(data)
    }

    /// The run as it is now.
    pub(crate) fn of_run(folder: &RunFolder) -> Self {
        let mut data = Self { title: last_name(folder.path()), ..Self::default() };
        data.running = folder.is_running();
        // A writer adds a generation's row last, so what is read after it is at least as new.
        data.stats = data.keep(folder, folder.stats()).unwrap_or_default();
        data.ancestry = data.keep(folder, folder.ancestry()).unwrap_or_default();
        data.champion = data.keep(folder, folder.champion());
        data.archive = data.keep(folder, folder.archive()).flatten();
        for (kind, file) in data.keep(folder, folder.gallery()).unwrap_or_default() {
            let creature = data.keep(folder, Creature::open(&file));
            data.gallery.extend(creature.map(|creature| (kind, creature)));
        }
        data.config = data.keep(folder, folder.config());

        if let Some(damage) = &data.stats.damage {
            data.notices
                .push(format!("stats.csv: {damage}; the charts show only what could be read"));
        }
        if let Some(damage) = data.ancestry.damage() {
            data.notices.push(format!("ancestry.bin: {damage}; the ancestry ends there"));
        } else if data.ancestry_is_cut_short() {
            data.notices
                .push("ancestry.bin: is cut short; the ancestry ends before the champion".into());
        }
        let warning = data.champion.as_ref().and_then(Creature::physics_warning);
        data.notices.extend(warning.map(|warning| format!("best.json: {warning}")));
        data.champion = data.champion_at(u32::MAX);
        data
    }

    /// A torn end alone could be a write in progress, but not if the statistics have gone past it.
    pub(crate) fn ancestry_is_cut_short(&self) -> bool {
        let Some(logged) = self.ancestry.champions().last() else { return false };
        let best = self.stats.column("best").and_then(|best| best.last().copied());
        match self.champion.as_ref().map(Creature::champion_since) {
            Some(since) => {
                logged.champion_since() < since && (since as usize) < self.stats.rows.len()
            }
            None => best.is_some_and(|best| logged.score.fitness < best),
        }
    }

    /// A report gets passed around, so its notices do not say where the run was kept.
    pub(super) fn keep<T>(
        &mut self,
        folder: &RunFolder,
        read: Result<T, impl ToString>,
    ) -> Option<T> {
        let notice = |message: String| {
            let place = folder.path().display().to_string();
            match message.strip_prefix(&place) {
                Some(rest) => match rest.strip_prefix(':') {
                    Some(cause) => format!("the run{cause}"),
                    None => rest.trim_start_matches(MAIN_SEPARATOR).into(),
                },
                None => message,
            }
        };
        read.map_err(|error| self.notices.push(notice(error.to_string()))).ok()
    }

    /// What its creatures grow and move under.
    pub(crate) fn settings(&self) -> Option<&Config> {
        self.champion.as_ref().map(|champion| &champion.settings).or(self.config.as_ref())
    }

    /// Those of its run, or else of its champion.
    pub(crate) fn config(&self) -> Option<&Config> {
        self.config.as_ref().or(self.settings())
    }

    /// The leader at the end of a generation, from best.json or else from the ancestry.
    pub(crate) fn champion_at(&self, generation: u32) -> Option<Creature> {
        let saved =
            self.champion.as_ref().filter(|champion| champion.champion_since() <= generation);
        let logged =
            || Some(Creature::of(self.ancestry.champion_at(generation)?, self.settings()?));
        saved.cloned().or_else(logged)
    }

    /// The leaders of the generations that a [`MeasureHistory`] shows.
    pub(crate) fn sampled_champions(&self) -> Vec<(u32, Creature)> {
        let generations = MeasureHistory::sample(self.stats.rows.len() as u32);
        generations.filter_map(|at| Some((at, self.champion_at(at)?))).collect()
    }

    /// The champion's body and brain, or a notice of why it has none.
    pub(crate) fn grow_champion(&mut self) -> Option<Phenotype> {
        let grown = self.champion.as_ref()?.grow();
        grown.map_err(|reason| self.notices.push(format!("it grows no body: {reason}"))).ok()
    }

    fn history(&self, rows: impl Iterator<Item = usize> + Clone) -> History<'_> {
        let values = |column: usize| {
            rows.clone().map(|row| self.stats.rows[row][column]).collect::<Vec<f64>>()
        };
        let columns = self.stats.columns.iter().enumerate();
        columns.map(|(column, name)| (name.as_str(), values(column))).collect()
    }

    /// A generation's row, after the one before it, from which its running totals rose.
    pub(crate) fn rows_up_to(&self, generation: u32) -> History<'_> {
        let generations = self.stats.column("generation").unwrap_or_default();
        let end = generations.partition_point(|&own| own <= generation.into());
        self.history(end.saturating_sub(2)..end)
    }

    pub(crate) fn overview(&self) -> Overview<'_> {
        let rows = self.stats.rows.len();
        let stride = rows.div_ceil(MOST_ROWS);
        let history = self.history((0..rows).filter(|row| row % stride == 0 || row + 1 == rows));

        let logged = self.ancestry.champions().iter().map(|champion| champion.champion_since());
        let champion_generations = self.champion.as_ref().map_or_else(Vec::new, |latest| {
            logged
                .filter(|&start| start < latest.champion_since())
                .chain([latest.champion_since()])
                .collect()
        });
        let config = self.config();
        let plan = config.map(|config| Plan {
            task: config.task,
            relative: config.task.is_relative(),
            population: config.population,
            generations: config.generations,
            evaluations: config.evaluations,
            duration: (config.task == Task::Pond).then_some(config.pond.duration),
            seed: config.seed.to_string(),
            digest: digest(&config.entries()),
        });
        Overview {
            title: &self.title,
            notices: &self.notices,
            plan,
            running: self.running,
            history,
            champion_generations,
            archive: self.archive.as_ref(),
            gallery: self.gallery.iter().map(|(kind, best)| (*kind, best.fitness)).collect(),
        }
    }
}

fn last_name(path: &Path) -> String {
    let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    path.file_name().or(whole.file_name()).unwrap_or(path.as_os_str()).to_string_lossy().into()
}
