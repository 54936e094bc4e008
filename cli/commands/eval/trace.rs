//! `sphyl eval --trace`: trials as time series, in a CSV file.

use std::path::Path;

use sphyl_evolve::{Tracer, Trial, TrialPlan};
use sphyl_genome::Phenotype;

use crate::files;
use crate::files::csv::CsvFile;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

pub(super) struct TraceFile {
    file: CsvFile,
    is_empty: bool,
}

impl TraceFile {
    pub(super) fn new(path: &Path) -> anyhow::Result<Self> {
        // `--trace *.json` would otherwise write over a creature.
        if files::extension(path) != "csv" {
            return Err(bad_input(format!(
                "--trace {}: the name must end in .csv",
                path.display()
            )));
        }
        let file = CsvFile::create(path, &[&["creature"][..], &Tracer::COLUMNS[..]].concat())?;
        Ok(Self { file, is_empty: true })
    }

    /// Adds the whole first trial of the creature that is the `number`th argument.
    pub(super) fn add(
        &mut self,
        number: usize,
        phenotype: &Phenotype,
        plan: TrialPlan,
    ) -> anyhow::Result<()> {
        let mut tracer = Tracer::new(phenotype, &plan);
        let mut written = Ok(());
        let trial = Trial::new(phenotype, plan).observed_by(|moment, simulation| {
            if let Some(row) = tracer.row(moment, simulation).filter(|_| written.is_ok()) {
                let values = row.into_iter().map(|value| format!("{value:?}"));
                written = self.file.row(std::iter::once(number.to_string()).chain(values));
            }
        });
        trial.run();
        self.is_empty = false;
        written
    }

    /// With no trial to show, any older file is left as it was.
    pub(super) fn finish(self) -> anyhow::Result<()> {
        if self.is_empty {
            output::warn("--trace: no creature could be tried, so nothing was written");
            return Ok(());
        }
        self.file.finish()
    }
}
