//! `sphyl eval -`: creatures in as JSON Lines, and a line out for each.

use std::path::Path;

use rayon::prelude::*;
use sphyl_evolve::{Execution, Override};

use crate::input::stream::{Batches, Line};
use crate::scoring::{Subject, score};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;

pub(super) fn run(overrides: &[Override], execution: &Execution) -> anyhow::Result<()> {
    let mut failures = Failures::default();
    for lines in Batches::of_standard_input() {
        let open = |line: &Line| {
            Subject::new(Path::new(&line.place()), line.creature()?, overrides)
                .map_err(|error| bad_input(format!("{}: {error}", line.place())))
        };
        let opened: Vec<_> = lines.par_iter().map(open).collect();
        let mut subjects = Vec::new();
        let errors: Vec<_> =
            opened.into_iter().map(|one| one.map(|subject| subjects.push(subject)).err()).collect();
        let mut outcomes = score(&subjects, execution).into_iter();
        for (line, error) in lines.iter().zip(errors) {
            match error {
                Some(error) => line.refuse(error, 1, &mut failures)?,
                None => output::json_line(&outcomes.next())?,
            }
        }
    }
    failures.finish()
}
