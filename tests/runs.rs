//! Helpers for tests that make run folders.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A run that takes a fraction of a second, and yet has every kind of trial.
pub(crate) const SMALL_RUN: &str = "evolve --population 24 --generations 6 --set trial.duration=2 \
    --set confirm.finer=2 --set confirm.longer=2";

impl Sandbox {
    /// Evolves [`SMALL_RUN`] with further arguments.
    #[track_caller]
    pub(crate) fn small_run(&self, arguments: &str) {
        self.run(&format!("{SMALL_RUN} {arguments}")).succeeds();
    }

    #[track_caller]
    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    /// One column of a run's stats.csv.
    #[track_caller]
    pub(crate) fn column(&self, run: &str, name: &str) -> Vec<f64> {
        let text = self.text(&format!("{run}/stats.csv"));
        let index = text.lines().next().unwrap().split(',').position(|cell| cell == name).unwrap();
        text.lines()
            .skip(1)
            .map(|row| row.split(',').nth(index).unwrap().parse().unwrap())
            .collect()
    }

    /// The name and contents of every file in a folder, and in the folders within it.
    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                let inner = self.files(&format!("{folder}/{name}")).into_iter();
                files.extend(inner.map(|(file, bytes)| (format!("{name}/{file}"), bytes)));
            } else {
                files.insert(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    /// Copies every file of one folder into another.
    pub(crate) fn copy(&self, from: &str, to: &str) {
        self.files(from)
            .iter()
            .for_each(|(name, bytes)| self.write(&format!("{to}/{name}"), bytes));
    }

    #[track_caller]
    pub(crate) fn assert_same_files(&self, a: &str, b: &str) {
        let (files, others) = (self.files(a), self.files(b));
        assert_eq!(Vec::from_iter(files.keys()), Vec::from_iter(others.keys()));
        for (name, bytes) in files {
            assert!(bytes == others[&name], "{a}/{name} differs from {b}/{name}");
        }
    }
}
