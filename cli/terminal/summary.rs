//! What is printed when a run ends: its champion, the audit, and commands to try next.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use sphyl_evolve::{
    Archive, Audit, Creature, Evolution, Execution, Kind, SearchMethod, Task, audit,
};

use crate::terminal::output;
use crate::terminal::progress::{clock, meanwhile};
use crate::terminal::shell::typed;
use crate::terminal::table::Table;

pub(super) fn summarise(
    evolution: &Evolution,
    path: &Path,
    elapsed: Duration,
    execution: &Execution,
) -> anyhow::Result<()> {
    let (Some(champion), Some(stats)) = (evolution.champion(), evolution.stats()) else {
        return Ok(());
    };
    let folder = typed(path);
    let (generations, totals) = (evolution.generations(), &stats.totals);
    let done = output::count(generations as usize, "generation");
    output::line(format!("Finished {done} in {}: {folder}", clock(elapsed)))?;
    output::line(format!(
        "  creatures  {} tried, {} unstable, {} rejected",
        totals.evaluations,
        totals.unstable,
        totals.rejected.values().sum::<u64>()
    ))?;
    let (gallery, grown) = (evolution.gallery(), champion.grow());
    match &grown {
        _ if !gallery.is_empty() => summarise_gallery(&gallery, execution)?,
        Ok(phenotype) if champion.fitness > 0.0 => {
            output::line(format!(
                "  champion   fitness {:.3}; {} parts; born in generation {}",
                champion.fitness, stats.best_parts, champion.generation
            ))?;
            if let Some(mean) = champion.mean_return(execution) {
                output::line(format!(
                    "             a mean return of {}, from starts that training never saw",
                    mean.round() + 0.0
                ))?;
            }
            let plan = champion.trial_plan(phenotype);
            match meanwhile("auditing the champion", || audit(phenotype, &plan, execution)) {
                Some(audit) => summarise_audit(&audit, champion.settings.task)?,
                None => output::warn("the champion's audit was interrupted"),
            }
        }
        _ if champion.settings.search.method == SearchMethod::SteadyState => output::warn(
            "no creature scored anything yet; this search starts from the simplest genome, so give it more generations",
        ),
        _ => output::warn("no creature scored anything; stats.csv shows what became of them"),
    }
    if let Some(Archive { measures: [x, y], elites, .. }) = evolution.archive() {
        let cells = format!("{} cells of {x} by {y}", elites.len());
        output::line(format!("  archive    {cells}, in archive.csv and archive/"))?;
    }

    let further = match evolution.config().is_reached(0, totals.evaluations) {
        true => {
            format!("sphyl evolve --config {} --from {folder}", typed(&path.join("config.toml")))
        }
        false => format!("sphyl resume {folder} --generations {}", 2 * generations),
    };
    let sights = if gallery.is_empty() {
        "watch the champion of each generation"
    } else {
        "watch every kind"
    };
    let mut next = vec![
        (format!("sphyl view {folder}"), sights),
        (format!("sphyl report {folder} -o report.html"), "write the run's story as a web page"),
    ];
    if grown.is_ok() {
        next.push((format!("sphyl audit {folder}"), "see the checks behind the verdict"));
    }
    let is_trained = champion.settings.search.method.is_optimiser();
    next.push((further, if is_trained { "train it further" } else { "evolve it further" }));
    if !gallery.is_empty() {
        let film = format!("sphyl render {folder} -o menagerie.gif");
        next.insert(0, (film, "film every kind, side by side"));
    }
    if grown.is_ok_and(|it| it.policy.is_some_and(|it| it.brain().is_none())) {
        next.insert(
            3,
            (format!("sphyl export {folder} -o policy.json"), "write its policy, for NumPy"),
        );
    }
    if champion.settings.task.is_relative() {
        let why = "fitness is relative, so play it against the first champion";
        let first = typed(Path::new(&format!("{}@0", PathBuf::from_iter(path).display())));
        next.insert(0, (format!("sphyl eval {folder} --against {first}"), why));
    }
    suggest(&next)
}

/// Commands to try next, each with its purpose.
pub(super) fn suggest(next: &[(String, &str)]) -> anyhow::Result<()> {
    let width = next.iter().map(|(command, _)| command.chars().count()).max().unwrap_or(0);
    output::line("Next:")?;
    next.iter().try_for_each(|(command, why)| output::line(format!("  {command:width$}  # {why}")))
}

/// A row for the best of each kind, with its audit.
fn summarise_gallery(gallery: &[(Kind, Creature)], execution: &Execution) -> anyhow::Result<()> {
    output::line(format!(
        "  gallery    {}, in gallery.csv and gallery/",
        output::count(gallery.len(), "kind")
    ))?;
    let row = |(kind, creature): &(Kind, Creature)| {
        let phenotype = creature.grow().ok()?;
        let audit = audit(&phenotype, &creature.trial_plan(&phenotype), execution)?;
        let measures = &audit.measures;
        let figure = creature.settings.task.figures(measures).into_iter().next();
        Some([
            format!("  {kind}"),
            format!("{:.3}", creature.fitness),
            measures.parts.to_string(),
            measures.limbs.to_string(),
            figure.map(|figure| figure.to_string()).unwrap_or_default(),
            audit.summary(),
        ])
    };
    let rows = || gallery.par_iter().map(row).collect::<Option<Vec<_>>>();
    let Some(rows) = meanwhile("auditing the gallery", rows) else {
        output::warn("the gallery's audit was interrupted");
        return Ok(());
    };
    let mut table = Table::new(&["  kind", "fitness", "parts", "limbs", "result", "audit"]);
    rows.into_iter().for_each(|row| table.row(row));
    table.print()
}

fn summarise_audit(audit: &Audit, task: Task) -> anyhow::Result<()> {
    let (verdict, Audit { reasons, checks, skipped, measures, .. }) = (audit.summary(), audit);
    output::line(format!("             {}", task.feat(measures)))?;
    let (passed, made) = (checks.iter().filter(|check| check.passed).count(), checks.len());
    let left_out: String = skipped
        .iter()
        .filter(|check| check.applies)
        .map(|check| format!("; {} skipped", check.name))
        .collect();
    output::line(format!("  audit      {verdict}: passed {passed} of {made} checks{left_out}"))?;
    reasons.iter().try_for_each(|reason| output::line(format!("             {reason}")))
}
