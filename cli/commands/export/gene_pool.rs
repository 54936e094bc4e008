//! A stick creature as a Framsticks gene pool of one record.

use std::path::{Path, PathBuf};

use sphyl_evolve::Genome;
use sphyl_genome::framsticks::pool::Record;

use super::Subject;
use crate::input::names::short_name;
use crate::input::provenance::{PROVENANCE_KEY, PROVENANCE_MARK};
use crate::terminal::failure::bad_input;

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let Subject { path, creature, .. } = subject;
    let Genome::Framsticks(genome) = &creature.genome else {
        let (path, encoding) = (path.display(), creature.genome.encoding());
        return Err(bad_input(format!(
            "{path}: has a {encoding} genome, and only a framsticks genome can go in a .gen file"
        )));
    };
    let name = creature.name.clone().unwrap_or_else(|| short_name(path));
    let performance =
        format!("{} fitness {:.4} in Sphyl", creature.settings.task, creature.fitness);
    let provenance = format!("{PROVENANCE_MARK}{}", serde_json::to_string(creature)?);
    let record = Record::new([
        ("name", name.as_str()),
        ("genotype", genome.text()),
        ("info_performance", &performance),
        (PROVENANCE_KEY, &provenance),
    ]);
    Ok(vec![(out.into(), record.to_text().into())])
}
