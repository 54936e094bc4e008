//! `sphyl audit`: is this gait real?

use std::path::{Path, PathBuf};

use anyhow::Context;
use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::{Audit, Execution, TrialPlan, Verdict, audit};
use sphyl_genome::Phenotype;

use crate::input::against::{self, Rival};
use crate::input::args::LaneArgs;
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output::{self, printable};
use crate::terminal::progress::meanwhile;
use crate::terminal::table::Table;

#[derive(clap::Args)]
#[command(after_help = "Each creature is tried at finer steps, in f64, for five times as long, \
    from moved starts, with its motors off, in vacuum, in Rapier and in MuJoCo if it is installed, and its energy is balanced \
    against its motors' work. The verdict is sound, fragile or exploit; the exit code is 0 for all \
    three.")]
pub(crate) struct Args {
    /// Creature files, run folders for their champions, or names from the zoo
    #[arg(value_name = "CREATURE", required = true)]
    creatures: Vec<PathBuf>,

    /// Print one JSON object for each creature
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    against: against::Args,

    #[command(flatten)]
    lanes: LaneArgs,
}

struct Subject {
    file: String,
    name: Option<String>,
    plan: TrialPlan,
    phenotype: Phenotype,
}

impl Subject {
    fn open(path: &Path, rival: &Rival) -> anyhow::Result<Self> {
        let (creature, file) = (rival.meet(path)?, path.display().to_string());
        let inviable = |reason| bad_input(format!("{file}: it grows no body: {reason}"));
        let phenotype = creature.grow().map_err(inviable)?;
        Ok(Self { file, plan: creature.trial_plan(&phenotype), name: creature.name, phenotype })
    }

    fn audit(&self, execution: &Execution) -> anyhow::Result<Outcome<'_>> {
        let audit = audit(&self.phenotype, &self.plan, execution).context("interrupted")?;
        Ok(Outcome { file: &self.file, name: self.name.as_deref(), audit })
    }
}

#[derive(Serialize)]
struct Outcome<'a> {
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(flatten)]
    audit: Audit,
}

impl Outcome<'_> {
    fn print(&self) -> anyhow::Result<()> {
        let (verdict, Audit { reasons, checks, skipped, .. }) = (self.audit.summary(), &self.audit);
        output::line(format!("{}: {verdict}", printable(self.file)))?;
        reasons.iter().try_for_each(|reason| output::line(format!("  {reason}")))?;
        output::line("")?;
        let mut table = Table::new(&["check", "result", "limit", "finding"]);
        for check in checks {
            let result = match check.verdict {
                Verdict::Sound => "ok".into(),
                failure => failure.to_string().to_uppercase(),
            };
            table.row([
                check.name.into(),
                result,
                check.requirement.clone(),
                check.finding.clone(),
            ]);
        }
        for check in skipped {
            table.row([check.name.into(), "skipped".into(), String::new(), check.reason.clone()]);
        }
        table.print()
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (execution, rival) = (args.lanes.execution(), args.against.open()?);
    let mut failures = Failures::default();
    let mut is_first = true;
    for paths in args.creatures.chunks(rayon::current_num_threads()) {
        let open = |path: &PathBuf| failures.keep(Subject::open(path, &rival));
        let subjects: Vec<Subject> = paths.iter().filter_map(open).collect();
        let outcomes = subjects.par_iter().map(|subject| subject.audit(&execution));
        for outcome in meanwhile("auditing", || outcomes.collect::<anyhow::Result<Vec<_>>>())? {
            if args.json {
                output::json_line(&outcome)?;
                continue;
            }
            if !std::mem::take(&mut is_first) {
                output::line("")?;
            }
            outcome.print()?;
        }
    }
    failures.finish()
}
