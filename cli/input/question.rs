//! The flags that say what to compare in a study.

use std::sync::atomic::{AtomicU64, Ordering};

use sphyl_evolve::study::{AUDITED, Comparison, Question, Results};
use sphyl_evolve::{Execution, Override};

use crate::terminal::comparison::RELATIVE;
use crate::terminal::failure::bad_input;
use crate::terminal::output::{self, count};
use crate::terminal::progress::{LONG_INTERVAL, Progress};

// For `compare`, and for a study's report.
#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct QuestionArgs {
    /// The varied key whose values are compared [default: `condition`, or the last one varied]
    #[arg(long, value_name = "KEY")]
    by: Option<String>,

    /// The column of runs.csv to compare, such as distance or evaluations [default: best; for
    /// ponds, mean_speed; for competitors, their scores in bouts against each other]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,

    /// Compare the fitness that survives an audit; audits are made once, and kept
    #[arg(long, conflicts_with = "column")]
    audited: bool,

    /// Compare each value with this one only
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    against: Option<String>,

    /// Lump the other varied keys together, instead of comparing within each of their values
    #[arg(long)]
    pool: bool,

    /// Score every champion again under this setting, such as world.terrain_seed=[11,12,13], and
    /// compare that; may be repeated
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "audited")]
    test: Vec<String>,
}

fn compare(results: &Results<'_>, question: &Question) -> anyhow::Result<Comparison> {
    let mut progress = None;
    Ok(results.compare(question, |done, total| {
        let progress = progress.get_or_insert_with(|| Progress::new("{msg}", LONG_INTERVAL));
        let text = format!("{done}/{total} champions have played");
        progress.show(done as u64, total as u64, text, false);
    })?)
}

impl QuestionArgs {
    /// Makes any audits and bouts that it needs, and warns of runs that are left out.
    pub(crate) fn answer(&self, results: &mut Results<'_>) -> anyhow::Result<Comparison> {
        let (folder, done) = (results.study.folder().display(), results.done().count());
        if done == 0 {
            return Err(bad_input(format!("{folder}: no run is done yet; see `sphyl status`")));
        }
        let column = self.audited.then(|| AUDITED.into()).or(self.column.clone());
        let (by, against) = (self.by.clone(), self.against.clone());
        let test =
            self.test.iter().map(|it| Override::parse("--test", it)).collect::<Result<_, _>>()?;
        let question = Question { by, column, against, pool: self.pool, test };
        // A mistake in a flag is found before any audit is made.
        let mut comparison = compare(results, &question)?;
        if comparison.column == AUDITED && results.unaudited() > 0 {
            output::note(format!("Auditing {}", count(results.unaudited(), "champion")));
            let (total, done) = (results.unaudited() as u64, AtomicU64::new(0));
            let progress = Progress::new("{msg}", LONG_INTERVAL);
            results.audit(&Execution::default(), || {
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                progress.show(done, total, format!("{done}/{total} audited"), false);
            })?;
            comparison = compare(results, &question)?;
        }
        if comparison.groups.iter().any(|group| group.is_relative(&group.column)) {
            let column = &comparison.column;
            output::warn(format!("{folder}: `{column}` cannot rank competitors. {RELATIVE}"));
        }
        let extinct = results.done().filter(|(_, it)| it.get("population") == Some(0.0)).count();
        if extinct > 0 {
            let effect = "their mean_speed is 0, and they have no other mean";
            output::warn(format!("{folder}: {extinct} of {done} ponds died out; {effect}"));
        }
        if let Some(warning) = results.physics_warning() {
            output::warn(format!("{folder}: {warning}"));
        }
        // A study may be looked at where it cannot be written.
        let _ = results.mend_table();
        let used: usize = comparison.groups.iter().map(|group| group.runs.len()).sum();
        if used < results.runs.len() {
            let (missing, all) = (results.runs.len() - used, count(results.runs.len(), "run"));
            let why = if used < done { "not done, or lack the column" } else { "not done" };
            output::warn(format!("{folder}: {missing} of {all} are left out: they are {why}"));
        }
        Ok(comparison)
    }
}
