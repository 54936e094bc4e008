//! What captions and titles call a creature, a run or a model.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use sphyl_evolve::study::Study;

use crate::input::creatures::split_generation;

/// What robots' makers call the file that holds a model, whichever robot it is.
const GENERIC_STEMS: [&str; 4] = ["scene", "model", "robot", "world"];

/// An absolute path without what all of its kind share: a run's `best.json`, or a file's ending.
fn essential(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    match path.parent() {
        Some(run) if path.ends_with("best.json") => run.into(),
        _ if path.is_dir() || split_generation(&path).is_some() => path,
        _ => path.with_extension(""),
    }
}

/// A study's run is called by its condition and seed, any other run by its folder, and a file by its
/// stem.
pub(crate) fn short_name(path: &Path) -> String {
    let path = essential(path);
    let in_study = match split_generation(&path) {
        Some((run, generation)) => study_run(run).map(|name| format!("{name}@{generation}")),
        None => study_run(&path),
    };
    in_study.unwrap_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into())
}

/// Such as `task=swim, seed 3`, for the folder STUDY/runs/CONDITION/seed-3.
fn study_run(run: &Path) -> Option<String> {
    let study = Study::open(run.ancestors().nth(3)?).ok()?;
    let slot = study.slots().into_iter().find(|&slot| study.run_folder(slot) == run)?;
    Some(match study.keys() {
        [] => format!("seed {}", slot.seed),
        _ => format!("{}, seed {}", study.describe(slot.condition), slot.seed),
    })
}

/// The stem of a model's file. If that is one such as `scene`, then the name that the model gives
/// itself, or else its folder's.
pub(crate) fn model_name(path: &Path, own: &str) -> String {
    let is_generic = |name: &str| GENERIC_STEMS.iter().any(|it| name.eq_ignore_ascii_case(it));
    let folder = essential(path).parent().and_then(Path::file_name).map(OsStr::to_owned);
    let stem = short_name(path);
    let names =
        [stem.clone(), own.trim().into(), folder.unwrap_or_default().to_string_lossy().into()];
    names.into_iter().find(|name| !name.is_empty() && !is_generic(name)).unwrap_or(stem)
}

/// The inputs' names, where any that different paths share is followed by how those paths differ.
pub(crate) fn distinct(inputs: &[(&Path, String)]) -> Vec<String> {
    let parts = |path: &Path| -> Vec<String> {
        essential(path).iter().map(|part| part.to_string_lossy().into()).collect()
    };
    let each = inputs.iter().map(|(path, name)| {
        let others = inputs.iter().filter(|other| other.1 == *name && other.0 != *path);
        let others: Vec<Vec<String>> = others.map(|other| parts(other.0)).collect();
        if others.is_empty() {
            return name.clone();
        }
        let own = parts(path);
        let shared = |ends: fn(&[String], usize) -> Option<&String>| {
            let is_shared = |&at: &usize| others.iter().all(|it| ends(it, at) == ends(&own, at));
            (0..own.len()).take_while(is_shared).count()
        };
        let start = shared(|parts, at| parts.get(at));
        let end = own.len() - shared(|parts, at| parts.iter().nth_back(at));
        let difference = match own.get(start..end) {
            Some(parts @ [_, ..]) if !others.contains(&own) => parts.join("/"),
            _ => path.display().to_string(),
        };
        if difference == *name { difference } else { format!("{name} ({difference})") }
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_name_is_followed_by_how_the_paths_differ() {
        let named = |inputs: &[(&str, &str)]| {
            distinct(&Vec::from_iter(inputs.iter().map(|it| (Path::new(it.0), it.1.to_owned()))))
        };
        assert_eq!(named(&[("eel", "eel"), ("eel", "eel"), ("a.json", "a")]), ["eel", "eel", "a"]);
        assert_eq!(named(&[("eel", "eel"), ("mine.json", "eel")]), ["eel", "eel (mine)"]);
        assert_eq!(
            named(&[("x/land/run/best.json", "run"), ("x/sea/run/best.json", "run")]),
            ["run (land)", "run (sea)"]
        );
        assert_eq!(
            named(&[("pet.json", "pet"), ("old/pet.json", "pet")]),
            ["pet (pet.json)", "pet (old)"]
        );
        assert_eq!(named(&[("a.json", "a"), ("a.xml", "a")]), ["a (a.json)", "a (a.xml)"]);
    }

    #[test]
    fn a_scene_is_called_by_its_model_or_its_folder() {
        let named = |path: &str, own: &str| model_name(Path::new(path), own);
        assert_eq!(named("go1/scene.xml", "Go1 on a floor"), "Go1 on a floor");
        assert_eq!([named("go1/Scene.xml", ""), named("go1/scene.xml", "scene")], ["go1"; 2]);
        assert_eq!(named("go1/legs.xml", "Go1"), "legs");
    }
}
