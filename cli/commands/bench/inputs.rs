//! Turns the arguments into workloads, grouped by folder, with swimmers apart from walkers.

use std::path::{Path, PathBuf};

use sphyl_engines::benchmark::Workload;
use sphyl_physics::mjcf::Options;

use crate::input::creatures;
use crate::input::model_file::{ModelFile, is_model};
use crate::terminal::failure::{Failures, bad_input};

/// Inputs that share a table.
pub(super) struct Group {
    pub name: String,
    /// Each with its place among all the inputs.
    pub files: Vec<(usize, PathBuf)>,
    pub workloads: Vec<Workload>,
}

pub(super) fn load(
    arguments: &[PathBuf],
    duration: f64,
    options: Options,
    failures: &mut Failures,
) -> Vec<Group> {
    let mut groups: Vec<((String, bool), Group)> = Vec::new();
    for (place, path) in arguments.iter().flat_map(|argument| expand(argument)).enumerate() {
        let Some(workload) = failures.keep(workload(&path, duration, options)) else { continue };
        let folder = path.parent().map(|folder| folder.display().to_string()).unwrap_or_default();
        let key = (folder.clone(), workload.swims());
        if let Some((_, group)) = groups.iter_mut().find(|group| group.0 == key) {
            group.files.push((place, path));
            let names = Vec::from_iter(group.files.iter().map(|it| it.1.display().to_string()));
            group.name = match (folder.is_empty(), key.1) {
                (true, _) if names.len() <= 3 => names.join(", "),
                (true, _) => format!("{} and {} more", names[0], names.len() - 1),
                (false, true) => folder + " in water",
                (false, false) => folder,
            };
            group.workloads.push(workload);
        } else {
            let name = path.display().to_string();
            groups
                .push((key, Group { name, files: vec![(place, path)], workloads: vec![workload] }));
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// A folder of models stands for them all. Any other folder should be a run.
fn expand(argument: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(argument).into_iter().flatten().flatten();
    let is_template =
        |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xacro"));
    let mut models: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| is_model(path) && !is_template(path))
        .collect();
    models.sort();
    if models.is_empty() || argument.join("config.toml").exists() {
        vec![argument.into()]
    } else {
        models
    }
}

fn workload(path: &Path, duration: f64, options: Options) -> anyhow::Result<Workload> {
    let refuse = |cause: &dyn std::fmt::Display| bad_input(format!("{}: {cause}", path.display()));
    if is_model(path) {
        let file = ModelFile::load(path, options, false)?;
        file.print_warnings();
        return Workload::sine(&file.scene).map_err(|error| refuse(&error));
    }
    let creature = creatures::open(path)?;
    let phenotype = creature.grow().map_err(|cause| refuse(&format!("cannot grow: {cause}")))?;
    if !phenotype.is_articulated() {
        return Err(refuse(
            &"is a truss or a swarm, and the engines are compared on jointed bodies",
        ));
    }
    let mut plan = creature.settings.trial_plan();
    plan.duration = duration;
    sphyl_evolve::trial_workload(&phenotype, &plan)
        .map_err(|error| refuse(&error))?
        .ok_or_else(|| refuse(&"blows up before its trial begins"))
}
