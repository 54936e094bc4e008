//! `sphyl report`: a run or a study as one self-contained web page.

use std::path::PathBuf;

use sphyl_evolve::study::Study;

use crate::input::question::QuestionArgs;
use crate::terminal::failure::bad_input;
use crate::web::{run_report, study_report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder or a study, finished or not; or one creature, for a page without a history
    #[arg(value_name = "RUN|STUDY")]
    run: PathBuf,

    /// The page to write; a study's figures go beside it, as SVG files
    #[arg(short, long, value_name = "OUT.html")]
    out: PathBuf,

    #[command(flatten, next_help_heading = "Studies")]
    question: QuestionArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let extension = args.out.extension().unwrap_or_default();
    if !["html", "htm"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        return Err(bad_input(format!("{}: the name must end in .html", args.out.display())));
    }
    if Study::is_in(&args.run) {
        return study_report::write(&args.run, &args.question, &args.out);
    }
    if args.question != QuestionArgs::default() {
        let cause = "is not a study, so it has nothing to compare";
        return Err(bad_input(format!("{}: {cause}", args.run.display())));
    }
    run_report::write(&args.run, &args.out)
}
