//! `sphyl report`: a run or a study as one self-contained web page.

use std::path::PathBuf;

use serde::Serialize;
use sphyl_evolve::study::Study;
use sphyl_evolve::{Audit, Config, Control, audit};

use crate::compare::QuestionArgs;
use crate::failure::bad_input;
use crate::web::{Overview, Page, Reading, Specimen, Story};
use crate::{output, whole_file};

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

#[derive(Serialize)]
struct Report<'a> {
    overview: Overview<'a>,
    champion: Option<Specimen>,
    audit: Option<Audit>,
    story: Option<Story>,
    settings: Vec<(String, String)>,
    version: &'static str,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let extension = args.out.extension().unwrap_or_default();
    if !["html", "htm"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        return Err(bad_input(format!("{}: the name must end in .html", args.out.display())));
    }
    if Study::is_in(&args.run) {
        return crate::study_report::write(&args.run, &args.question, &args.out);
    }
    if args.question != QuestionArgs::default() {
        let cause = "is not a study, so it has nothing to compare";
        return Err(bad_input(format!("{}: {cause}", args.run.display())));
    }
    let mut reading = Reading::open(&args.run)?;
    let grown = reading.grow_champion();
    for notice in &reading.notices {
        output::warn(format!("{}: {notice}", args.run.display()));
    }

    let champion = reading.champion.as_ref().zip(grown.as_ref());
    let settings = reading.settings();
    let report = Report {
        overview: reading.overview(),
        champion: champion.map(|(creature, phenotype)| Specimen::new(creature, phenotype)),
        audit: champion.and_then(|(creature, phenotype)| {
            audit(phenotype, &creature.trial_plan(phenotype), &Control::default())
        }),
        story: settings.and_then(|settings| {
            Story::new(&reading.ancestry, settings, reading.ancestry_is_cut_short())
        }),
        settings: settings.map(Config::entries).unwrap_or_default(),
        version: env!("CARGO_PKG_VERSION"),
    };
    let html = Page { title: &reading.title, entry: "report.js", served: false }.html(&report)?;
    whole_file::write(&args.out, html.as_bytes())?;
    output::note(format!("wrote {} ({:.1} MB)", args.out.display(), html.len() as f64 / 1e6));
    Ok(())
}
