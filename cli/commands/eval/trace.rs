//! `sphyl eval --trace`: trials as time series, in a CSV file.

use std::path::{Path, PathBuf};

use sphyl_evolve::{Tracer, Trial, TrialPlan};
use sphyl_genome::Phenotype;

use crate::files;
use crate::files::csv::CsvFile;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

#[derive(clap::Args)]
#[group(id = "tracing")]
pub(super) struct Args {
    /// Write each creature's first trial as a time series, 60 rows a second
    #[arg(long, value_name = "FILE.csv", conflicts_with = "reach")]
    pub(super) trace: Option<PathBuf>,

    /// Add the angle of each joint to the trace of one creature, in radians
    #[arg(long, requires = "trace")]
    joints: bool,

    /// Add to the trace of one creature whether each tip is on the ground
    #[arg(long, requires = "trace")]
    footfalls: bool,
}

pub(super) struct TraceFile<'a> {
    args: &'a Args,
    path: &'a Path,
    /// From the first creature on, whose body may decide the columns.
    file: Option<CsvFile>,
}

impl<'a> TraceFile<'a> {
    /// The one that is asked for, if any, of this many creatures.
    pub(super) fn new(args: &'a Args, creatures: usize) -> anyhow::Result<Option<Self>> {
        let Some(path) = &args.trace else { return Ok(None) };
        // `--trace *.json` would otherwise write over a creature.
        if files::extension(path) != "csv" {
            return Err(bad_input(format!(
                "--trace {}: the name must end in .csv",
                path.display()
            )));
        }
        if (args.joints || args.footfalls) && creatures > 1 {
            return Err(bad_input(
                "--joints and --footfalls take one creature, as bodies differ in their columns",
            ));
        }
        Ok(Some(Self { args, path, file: None }))
    }

    /// Adds the whole first trial of the creature that is the `number`th argument.
    pub(super) fn add(
        &mut self,
        number: usize,
        phenotype: &Phenotype,
        plan: TrialPlan,
    ) -> anyhow::Result<()> {
        let mut tracer = Tracer::new(phenotype, &plan);
        let joints = if self.args.joints { tracer.joints() } else { Vec::new() };
        let tips = if self.args.footfalls { tracer.tips() } else { Vec::new() };
        let file = match &mut self.file {
            Some(file) => file,
            none => {
                let mut headings: Vec<String> =
                    ["creature"].into_iter().chain(Tracer::COLUMNS).map(Into::into).collect();
                headings.extend(joints.iter().map(|(part, dof)| format!("angle_{part}_{dof}")));
                headings.extend(tips.iter().map(|part| format!("down_{part}")));
                let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
                none.insert(CsvFile::create(self.path, &headings)?)
            }
        };
        let mut written = Ok(());
        let trial = Trial::new(phenotype, plan).observed_by(|moment, simulation| {
            if let Some(row) = tracer.row(moment, simulation).filter(|_| written.is_ok()) {
                let values = row.into_iter().map(|value| format!("{value:?}"));
                let angles = joints
                    .iter()
                    .map(|&(link, dof)| format!("{:?}", simulation.joint_position(link, dof)));
                let downs =
                    tips.iter().map(|&link| u8::from(tracer.is_on_ground(link)).to_string());
                written = file
                    .row([number.to_string()].into_iter().chain(values).chain(angles).chain(downs));
            }
        });
        trial.run();
        written
    }

    /// With no trial to show, any older file is left as it was.
    pub(super) fn finish(self) -> anyhow::Result<()> {
        let Some(file) = self.file else {
            output::warn("--trace: no creature could be tried, so nothing was written");
            return Ok(());
        };
        file.finish()
    }
}
