//! A trained controller as plain layers, for any program to run.

use std::path::{Path, PathBuf};

use serde::Serialize;
use sphyl_genome::policy::Flattened;

use super::Subject;
use crate::terminal::failure::bad_input;

#[derive(Serialize)]
struct File {
    format: &'static str,
    #[serde(flatten)]
    policy: Flattened,
}

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let policy =
        subject.phenotype.policy.as_ref().and_then(|it| it.flattened()).ok_or_else(|| {
            bad_input(format!(
                "{}: it has a brain of neurons, and no policy of layers; `sphyl train` with \
             --set genome.controller=linear, network or oscillators makes one",
                subject.path.display()
            ))
        })?;
    let text = serde_json::to_string(&File { format: "sphyl-policy", policy })? + "\n";
    Ok(vec![(out.into(), text.into())])
}
