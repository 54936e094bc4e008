//! `sphyl sweep`: makes or extends a study, and carries out its runs.

mod progress;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::bail;
use sphyl_evolve::study::{Design, Factor, Slot, Study, Sweep, parse_seeds};

use crate::args::LaneArgs;
use crate::output;
use crate::progress::clock;
use crate::running::{stop_on_signals, typed};
use crate::settings::SettingArgs;
use progress::Progress;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Give the command again to resume it, or with more seeds or values to extend the \
        study. With no settings, conditions or seeds, it resumes all of the study in DIR."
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

    #[command(flatten)]
    lanes: LaneArgs,
}

impl Args {
    /// `None` if the command names nothing but a study that exists.
    fn design(&self) -> anyhow::Result<Option<Design>> {
        let base = self.settings.sources()?;
        let mut factors: Vec<Factor> =
            self.vary.iter().map(|text| Factor::varying(text)).collect::<Result<_, _>>()?;
        if !self.condition.is_empty() {
            factors.push(Factor::named(&self.condition)?);
        }
        let is_bare = base.preset.is_none() && base.file.is_none() && base.overrides.is_empty();
        if is_bare && factors.is_empty() && self.seeds.is_none() && Study::is_in(&self.out) {
            return Ok(None);
        }
        Ok(Some(Design { base, factors, seeds: self.seeds.clone().unwrap_or_default() }))
    }

    /// The study, and the runs of it that this command is about.
    fn study(&self) -> anyhow::Result<(Study, Vec<Slot>)> {
        let Some(design) = self.design()? else {
            let study = Study::open(&self.out)?;
            let mut slots = study.slots();
            slots.sort();
            return Ok((study, slots));
        };
        let (study, slots) = Study::extend(&self.out, &design)?;
        warn_of_twins(&study);
        Ok((study, slots))
    }
}

/// A varied preset under a config file that sets everything, for one, changes nothing.
fn warn_of_twins(study: &Study) {
    let mut seen = BTreeMap::new();
    for (index, condition) in study.conditions().iter().enumerate() {
        if let Some(twin) = seen.insert(condition.settings.to_toml(), index) {
            let (a, b) = (study.describe(twin), study.describe(index));
            return output::warn(format!("({a}) and ({b}) have the same settings"));
        }
    }
}

/// Such as `1 run` or `2 runs`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (study, slots) = args.study()?;
    let control = stop_on_signals(args.lanes.control())?;
    let sweep = Sweep { control, audit: args.audit, yields: false };
    let pending = sweep.pending(&study, &slots);
    let folder = typed(study.folder());
    let (runs, done) = (count(slots.len(), "run"), slots.len() - pending.len());
    output::note(format!("Sweeping {runs} in {folder}; {done} already done"));

    let started = Instant::now();
    let progress = Progress::new(&study, &pending, done);
    sweep.run(&study, &pending, |slot, event| progress.show(slot, event))?;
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
