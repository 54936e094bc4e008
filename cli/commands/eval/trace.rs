//! `sphyl eval --trace`: trials as time series, in a CSV file.

use std::fmt::Write;
use std::path::Path;

use sphyl_evolve::{Tracer, Trial, TrialPlan};
use sphyl_genome::Phenotype;

use crate::files::Draft;
use crate::terminal::failure::bad_input;

/// Rows are written once there are this many bytes of them.
const BUFFER_SIZE: usize = 1 << 16;

pub(crate) struct TraceFile {
    draft: Draft,
    is_empty: bool,
}

impl TraceFile {
    pub(crate) fn new(path: &Path) -> anyhow::Result<Self> {
        // `--trace *.json` would otherwise write over a creature.
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            return Err(bad_input(format!(
                "--trace {}: the name must end in .csv",
                path.display()
            )));
        }
        let mut draft = Draft::of(path)?;
        draft.append(format!("creature,{}\n", Tracer::COLUMNS.join(",")).as_bytes())?;
        Ok(Self { draft, is_empty: true })
    }

    /// Adds the whole first trial of the creature that is the `number`th argument.
    pub(crate) fn add(
        &mut self,
        number: usize,
        phenotype: &Phenotype,
        plan: TrialPlan,
    ) -> anyhow::Result<()> {
        let mut tracer = Tracer::new(phenotype, &plan);
        let (mut rows, mut written) = (String::new(), Ok(()));
        let trial = Trial::new(phenotype, plan).observed_by(|moment, simulation| {
            let Some(row) = tracer.row(moment, simulation).filter(|_| written.is_ok()) else {
                return;
            };
            // Writing to a string cannot fail.
            let _ = write!(rows, "{number}");
            for value in row {
                let _ = write!(rows, ",{value:?}");
            }
            rows.push('\n');
            if rows.len() > BUFFER_SIZE {
                written = self.draft.append(std::mem::take(&mut rows).as_bytes());
            }
        });
        trial.run();
        self.is_empty = false;
        written.and_then(|()| self.draft.append(rows.as_bytes()))
    }

    /// With no trial to show, any older file is left as it was.
    pub(crate) fn finish(self) -> anyhow::Result<()> {
        if self.is_empty {
            crate::terminal::output::warn(
                "--trace: no creature could be tried, so nothing was written",
            );
            return Ok(());
        }
        self.draft.finish()
    }
}
