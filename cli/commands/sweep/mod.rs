//! `sphyl sweep`: makes or extends a study, and carries out its runs.

mod forecast;
mod job;
mod progress;
mod slurm;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::bail;
use sphyl_evolve::study::{Design, Factor, Slot, Study, Sweep, parse_seeds};

use crate::input::args::LaneArgs;
use crate::input::settings::SettingArgs;
use crate::terminal::output::{self, count};
use crate::terminal::progress::clock;
use crate::terminal::shell::typed;
use crate::terminal::signals::stop_on_signals;
use progress::SweepProgress;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Give the command again to resume it, or with more seeds or values to extend the \
        study. With no settings and no conditions, it takes those of the study in DIR."
)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: SettingArgs,

    /// A setting, or `preset`, and its values; if repeated, every combination is a condition
    #[arg(long, value_name = "KEY=A,B")]
    vary: Vec<String>,

    /// A named condition that may set several keys, or none; may be repeated
    #[arg(long, value_name = "NAME:KEY=VALUE,...")]
    condition: Vec<String>,

    /// Each condition's seeds, such as 1..10 or 1,2,7..9; a range includes both ends
    #[arg(long, value_name = "SEEDS", value_parser = parse_seeds)]
    seeds: Option<BTreeSet<u64>>,

    /// The study's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Audit each champion as its run ends, for `compare --audited`
    #[arg(long)]
    audit: bool,

    /// Forecast the time and the disk from a short sample, and make nothing
    #[arg(long)]
    dry_run: bool,

    /// Be one task of a job array, with these runs
    #[arg(long, hide = true, num_args = 1.., value_parser = job::parse)]
    job: Vec<Slot>,

    #[command(flatten)]
    lanes: LaneArgs,

    #[command(flatten)]
    cluster: slurm::Args,
}

impl Args {
    fn design(&self) -> anyhow::Result<Design> {
        let base = self.settings.sources()?;
        let mut factors: Vec<Factor> =
            self.vary.iter().map(|text| Factor::varying(text)).collect::<Result<_, _>>()?;
        if !self.condition.is_empty() {
            factors.push(Factor::named(&self.condition)?);
        }
        Ok(Design { base, factors, seeds: self.seeds.clone().unwrap_or_default() })
    }

    /// The study, and the runs of it that this command is about.
    fn study(&self) -> anyhow::Result<(Study, Vec<Slot>)> {
        let design = self.design()?;
        let add = if self.dry_run { Study::plan } else { Study::extend };
        let (study, slots) = add(&self.out, &design)?;
        if let Some(warning) = study.physics_warning() {
            output::warn(format!("{}: {warning}", self.out.display()));
        }
        warn_of_duplicates(&study);
        let of_ponds = study.conditions().iter().find_map(|it| it.settings.pond_warning());
        of_ponds.into_iter().for_each(output::warn);
        Ok((study, slots))
    }
}

/// A varied preset under a config file that sets everything, for one, changes nothing.
fn warn_of_duplicates(study: &Study) {
    let mut seen = BTreeMap::new();
    for (index, condition) in study.conditions().iter().enumerate() {
        if let Some(earlier) = seen.insert(condition.settings.to_toml(), index) {
            let (a, b) = (study.describe(earlier), study.describe(index));
            return output::warn(format!("({a}) and ({b}) have the same settings"));
        }
    }
}

/// `program` is as in [`crate::main`].
pub(crate) fn run(args: Args, program: Option<&Path>) -> anyhow::Result<()> {
    args.cluster.check()?;
    let is_job = !args.job.is_empty();
    let sweep = Sweep { execution: args.lanes.execution(), audit: args.audit, yields: is_job };
    if is_job {
        return job::run(&args.out, &args.job, &sweep);
    }
    let (study, slots) = args.study()?;
    if args.dry_run {
        forecast::run(&study, &slots, &sweep)
    } else if args.cluster.is_wanted() {
        slurm::run(&study, &slots, &sweep, &args.cluster, program)
    } else {
        run_here(&study, &slots, &sweep)
    }
}

fn run_here(study: &Study, slots: &[Slot], sweep: &Sweep) -> anyhow::Result<()> {
    stop_on_signals(sweep.execution.clone())?;
    let pending = sweep.pending(study, slots);
    let folder = typed(study.folder());
    let (runs, done) = (count(slots.len(), "run"), slots.len() - pending.len());
    output::note(format!("Sweeping {runs} in {folder}; {done} already done"));

    let started = Instant::now();
    let progress = SweepProgress::new(study, &pending, done);
    sweep.run(study, &pending, |slot, event| progress.show(slot, event))?;
    let tally = progress.finish();
    if tally.done + tally.failed < slots.len() {
        let resume = format!("`sphyl sweep --out {folder}` continues");
        bail!("interrupted; {} of {runs} are done and the rest are saved: {resume}", tally.done);
    }
    if tally.failed > 0 {
        let advice =
            format!("`sphyl status {folder}` lists them, and another sweep tries them again");
        bail!("{} of {runs} failed; {advice}", tally.failed);
    }
    let table = typed(&study.folder().join("runs.csv"));
    output::line(format!("Finished {runs} in {}: {table}", clock(started.elapsed())))?;
    output::line(format!("Next:\n  sphyl compare {folder}\n  sphyl report {folder} -o study.html"))
}
