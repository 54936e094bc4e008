//! `sphyl eval --reach`: how often followers reach lights at places that they never trained on.

use std::path::{Path, PathBuf};

use serde::Serialize;
use sphyl_evolve::study::statistics::{quantile, sorted};
use sphyl_evolve::{Execution, Override, ReachTest, Task, Try};

use crate::input::creatures;
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;
use crate::terminal::table::Table;

#[derive(clap::Args)]
#[group(id = "reach_test")]
pub(super) struct Args {
    /// Test followers on lights 4 to 6 body lengths away in all directions, where they never
    /// trained: how many do they come within half a body length of, in 60 s or --duration?
    #[arg(long)]
    reach: bool,

    /// How many lights --reach tries [default: 100]
    #[arg(long, value_name = "N", requires = "reach",
        value_parser = clap::value_parser!(u32).range(1..=10_000))]
    tries: Option<u32>,

    /// Chooses where --reach puts its lights [default: 1]
    #[arg(long, value_name = "N", requires = "reach")]
    light_seed: Option<u64>,
}

impl Args {
    /// The test, if it was asked for.
    pub(super) fn test(&self, time_limit: Option<f64>) -> Option<ReachTest> {
        let mut test = ReachTest::default();
        test.tries = self.tries.unwrap_or(test.tries);
        test.seed = self.light_seed.unwrap_or(test.seed);
        test.time_limit = time_limit.unwrap_or(test.time_limit);
        self.reach.then_some(test)
    }
}

#[derive(Serialize)]
struct Outcome<'a> {
    file: String,
    task: Task,
    #[serde(flatten)]
    test: &'a ReachTest,
    reached: usize,
    share: f64,
    /// Of the tries that reached the light.
    median_time: Option<f64>,
    lights: Vec<Try>,
}

impl<'a> Outcome<'a> {
    fn of(
        path: &Path,
        overrides: &[Override],
        test: &'a ReachTest,
        execution: &Execution,
    ) -> anyhow::Result<Self> {
        let (file, mut creature) = (path.display().to_string(), creatures::open(path)?);
        let settings = creature.settings.with(overrides);
        creature.settings = settings.map_err(|error| bad_input(format!("{file}: {error}")))?;
        let task = creature.settings.task;
        if creature.settings.trial_plan().light.is_none() {
            let advice = "add --task follow-swim or --task follow-walk";
            return Err(bad_input(format!("{file}: its task, {task}, has no light; {advice}")));
        }
        let phenotype = creature.grow().map_err(|why| bad_input(format!("{file}: {why}")))?;
        let lights = test.run(&phenotype, &creature.settings, execution).unwrap_or_default();
        let times = sorted(lights.iter().filter_map(|one| one.time).collect());
        let reached = times.len();
        let median_time = (reached > 0).then(|| quantile(&times, 0.5));
        let share = reached as f64 / f64::from(test.tries);
        Ok(Self { file, task, test, reached, share, median_time, lights })
    }
}

pub(super) fn run(
    test: &ReachTest,
    paths: &[PathBuf],
    overrides: &[Override],
    json: bool,
    execution: &Execution,
) -> anyhow::Result<()> {
    let mut failures = Failures::default();
    let mut table = Table::new(&["creature", "task", "tries", "reached", "%", "median time s"]);
    for path in paths {
        let Some(it) = failures.keep(Outcome::of(path, overrides, test, execution)) else {
            continue;
        };
        if json {
            output::json_line(&it)?;
            continue;
        }
        table.row([
            it.file,
            it.task.to_string(),
            test.tries.to_string(),
            it.reached.to_string(),
            format!("{:.0}", 100.0 * it.share),
            it.median_time.map_or("-".into(), |time| format!("{time:.1}")),
        ]);
    }
    table.print()?;
    failures.finish()
}
