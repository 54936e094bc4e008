//! A creature's trial as an animation in binary glTF.

use std::path::{Path, PathBuf};

use sphyl_render::gltf::{self, Link};

use super::Subject;
use crate::recording::{LONGEST_RECORDING, record_with_looks, warn_if_unstable};
use crate::terminal::output;

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let Subject { path, creature, phenotype } = subject;
    let mut plan = creature.trial_plan(phenotype);
    if plan.duration > LONGEST_RECORDING {
        let path = path.display();
        output::warn(format!("{path}: only its first {LONGEST_RECORDING} s are exported"));
        plan.duration = LONGEST_RECORDING;
    }
    // After the creature's own links come any rival's, and then the cube.
    let placed = plan.place(&phenotype.body).links;
    let links = placed.iter().enumerate().map(|(index, link)| {
        let (name, material) = match phenotype.genes.get(index) {
            Some(gene) => (format!("part {index}"), format!("gene {gene}")),
            None if index + 1 == placed.len() => ("cube".into(), "cube".into()),
            None => (format!("rival part {}", index - phenotype.genes.len()), "rival".into()),
        };
        Link::new(name, link.parent, material)
    });
    let links: Vec<Link> = links.collect();
    let recording = record_with_looks(phenotype, plan);
    warn_if_unstable(&recording, path);
    let (name, task) = (creature.name.as_deref().unwrap_or("creature"), creature.settings.task);
    Ok(vec![(out.into(), gltf::encode(&recording, &links, name, &task.to_string())?)])
}
