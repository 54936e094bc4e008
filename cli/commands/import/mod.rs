//! `sphyl import`: Framsticks' gene pools, as creature files.

mod file_names;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sphyl_evolve::{Candidate, Config, Creature, Execution, Genome, Override, Status, evaluate};
use sphyl_genome::framsticks::pool::{self, Record};
use sphyl_genome::{Phenotype, framsticks};
use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use crate::files;
use crate::input::provenance::{PROVENANCE_KEY, PROVENANCE_MARK};
use crate::terminal::failure::{Failures, bad_input, quiet_exit};
use crate::terminal::output;
use crate::terminal::table::Table;
use file_names::FileNames;

const MAX_FILE_SIZE: u64 = 64 << 20;
const MAX_RECORDS: usize = 100_000;
/// Framsticks writes about 30.
const MAX_LISTED_KEYS: usize = 64;
/// Creatures are grown and tried this many at a time.
const GROUP_SIZE: usize = 256;

#[derive(clap::Args)]
#[command(after_help = "Bodies are exact, but speeds are not those of Framsticks' own physics. \
    A record that cannot be read is reported, the rest still import, and the exit code is 2.")]
pub(crate) struct Args {
    /// .gen files, files that hold one genotype, or genotypes such as 'X(X,X)'; f1 or f0
    #[arg(value_name = "POOL", required = true)]
    pools: Vec<PathBuf>,

    /// The folder for the creature files
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// The creatures' task, such as swim [default: walk]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,

    /// Any other setting, such as genome.muscle_torque=500; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Replace creature files that are already there
    #[arg(long)]
    force: bool,

    /// Print one JSON object for each creature
    #[arg(long)]
    json: bool,
}

/// A record that was read, and is yet to be written.
struct Entry {
    /// For messages.
    place: String,
    line: usize,
    file: PathBuf,
    creature: Creature,
    /// Whether it is just as `export` wrote it, fitness and all.
    is_unchanged: bool,
}

#[derive(Serialize)]
struct Outcome<'a> {
    file: String,
    name: Option<&'a str>,
    line: usize,
    status: Status,
    fitness: f64,
    parts: usize,
    muscles: usize,
}

/// What the flags ask for.
struct Settings {
    overrides: Vec<Override>,
    /// For a record that brings none of its own.
    usual: Config,
}

impl Settings {
    fn new(args: &Args) -> anyhow::Result<Self> {
        let mut overrides: Vec<_> =
            args.task.iter().map(|task| Override::new("--task", "task", task)).collect();
        for assignment in &args.set {
            overrides.push(Override::parse("--set", assignment)?);
        }
        let mut preset = Config::framsticks();
        preset.trial.early_stops = false;
        let usual = preset.with(&overrides)?;
        if usual.genome.encoding() != preset.genome.encoding() {
            return Err(bad_input("--set genome.encoding: a gene pool holds framsticks genomes"));
        }
        Ok(Self { overrides, usual })
    }

    /// The creature of a record, and whether it is unchanged since it was exported.
    fn creature(
        &self,
        record: &Record,
        warnings: &mut Vec<String>,
    ) -> Result<(Creature, bool), String> {
        let (genome, of_genotype) =
            framsticks::Genome::parse(record.genotype()?).map_err(|cause| cause.to_string())?;
        warnings.extend(record.warning().map(String::from).into_iter().chain(of_genotype));
        let genome = Genome::Framsticks(genome);

        let exported = record.get(PROVENANCE_KEY).and_then(|it| it.strip_prefix(PROVENANCE_MARK));
        let exported = exported.and_then(|json| {
            let read = Creature::from_json(json, Path::new(PROVENANCE_KEY));
            read.map_err(|error| warnings.push(format!("{error}; its settings are lost"))).ok()
        });
        let mut settings = self.usual.clone();
        if let Some(exported) = exported.filter(|it| it.genome.encoding() == genome.encoding()) {
            settings =
                exported.settings.with(&self.overrides).map_err(|cause| cause.to_string())?;
            let is_current = exported.physics_version == PHYSICS_VERSION;
            if is_current && exported.settings == settings && exported.genome == genome {
                return Ok((exported, true));
            }
        }
        let mut creature = Creature::new(genome, settings);
        // It gets one trial: confirming trials are for choosing among rivals.
        creature.bars.waived = true;
        Ok((creature, false))
    }
}

/// Whether an argument that names no file is a genotype, and not a mistyped path.
fn is_genotype(word: &str) -> bool {
    // In f1, dots and slashes stand only between brackets.
    let is_path = word.split(['[', ']']).step_by(2).any(|text| text.contains(['.', '/', '\\']));
    word.starts_with("//") || word.starts_with("/*") || word.contains(['X', '(', '[']) && !is_path
}

/// What messages call an argument, the name of a record that has none, and its text.
fn open(argument: &Path) -> anyhow::Result<(String, String, String)> {
    let word = argument.to_string_lossy();
    if !argument.exists() && is_genotype(&word) {
        return Ok(("the argument".into(), "creature".into(), word.into()));
    }
    let text = read_text_file(argument, MAX_FILE_SIZE).map_err(bad_input)?;
    let stem = argument.file_stem().unwrap_or_default().to_string_lossy();
    Ok((argument.display().to_string(), stem.into(), text))
}

/// Names the keys whose values no creature file keeps. What `export` writes is not lost.
fn unused_keys(records: &[Record]) -> Option<String> {
    let mut keys = BTreeSet::new();
    for record in records {
        let is_ours = record.get(PROVENANCE_KEY).is_some_and(|it| it.starts_with(PROVENANCE_MARK));
        keys.extend(record.keys().filter(|&key| match key {
            "name" | "genotype" => false,
            PROVENANCE_KEY | "info_performance" => !is_ours,
            _ => true,
        }));
    }
    let keys = Vec::from_iter(keys);
    let (listed, others) = keys.split_at(keys.len().min(MAX_LISTED_KEYS));
    let more =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    let listed = listed.join(", ");
    (!keys.is_empty()).then(|| format!("only name and genotype are imported, not {listed}{more}"))
}

/// The records of one argument, with what messages call it and the name of a record that has none.
fn read_pool(argument: &Path) -> anyhow::Result<(String, String, Vec<Record>)> {
    let (source, stem, text) = open(argument)?;
    let mut reader = pool::read(&text);
    let records: Vec<Record> = reader.by_ref().take(MAX_RECORDS + 1).collect();
    if records.is_empty() {
        return Err(bad_input(format!("{source}: has no `org:` record and no genotype")));
    } else if records.len() > MAX_RECORDS {
        return Err(bad_input(format!("{source}: has over {MAX_RECORDS} records, the limit")));
    }
    for warning in reader.warnings().into_iter().chain(unused_keys(&records)) {
        output::warn(format!("{source}: {warning}"));
    }
    Ok((source, stem, records))
}

fn read(args: &Args, failures: &mut Failures) -> anyhow::Result<Vec<Entry>> {
    let settings = Settings::new(args)?;
    let (mut entries, mut names) = (Vec::new(), FileNames::default());
    for argument in &args.pools {
        let Some((source, stem, records)) = failures.keep(read_pool(argument)) else { continue };
        // There may be one for each record, so they are printed in one write.
        let (mut messages, entries_before) = (Vec::new(), entries.len());
        for (record, number) in records.iter().zip(1..) {
            let whole = record.get("name").map(str::trim).filter(|name| !name.is_empty());
            let name =
                whole.map(|name| name.chars().take(Creature::MAX_NAME_LENGTH).collect::<String>());
            let line = record.line();
            let label =
                name.as_ref().map_or(format!("record {number}"), |name| format!("\"{name}\""));
            let place = format!("{source}: line {line}: {}", output::printable(&label));
            let cut = || format!("its name is cut to {} characters", Creature::MAX_NAME_LENGTH);
            let mut warnings = Vec::from_iter((name.as_deref() != whole).then(cut));
            let read = settings.creature(record, &mut warnings);
            messages.extend(warnings.iter().map(|warning| format!("warning: {place}: {warning}")));
            let read = read.map_err(|cause| messages.push(format!("error: {place}: {cause}")));
            let Ok((mut creature, is_unchanged)) = read else { continue };
            let unnamed =
                if records.len() == 1 { stem.clone() } else { format!("{stem}-{number}") };
            let file = args.out.join(names.next(name.as_ref().unwrap_or(&unnamed)));
            creature.name = name;
            entries.push(Entry { place, line, file, creature, is_unchanged });
        }
        if !messages.is_empty() {
            output::note(messages.join("\n"));
        }
        if entries.len() - entries_before < records.len() {
            failures.keep::<()>(Err(quiet_exit(2)));
        }
    }
    Ok(entries)
}

fn check_room(entries: &[Entry], args: &Args) -> anyhow::Result<()> {
    if args.out.exists() && !args.out.is_dir() {
        return Err(bad_input(format!("{}: is not a folder", args.out.display())));
    }
    let taken = entries.iter().find(|entry| entry.file.symlink_metadata().is_ok());
    match taken.filter(|_| !args.force) {
        Some(Entry { file, .. }) => Err(bad_input(format!(
            "{}: already exists, so nothing was imported; use --force to replace it",
            file.display()
        ))),
        None => Ok(()),
    }
}

/// Gives each creature its fitness, and writes its file.
fn write(entries: &mut [Entry]) -> anyhow::Result<Vec<Outcome<'_>>> {
    let phenotypes: Vec<Phenotype> =
        entries.iter().map(|entry| entry.creature.grow()).collect::<Result<_, _>>()?;
    let candidates = entries.iter().zip(&phenotypes).map(|(Entry { creature, .. }, phenotype)| {
        Candidate::new(phenotype, &creature.settings, Some(creature.bars))
    });
    let evaluations =
        evaluate(&candidates.collect::<Vec<_>>(), &Execution::default()).unwrap_or_default();
    let mut outcomes = Vec::new();
    for ((entry, Phenotype { body, .. }), evaluation) in
        entries.iter_mut().zip(&phenotypes).zip(evaluations)
    {
        let Entry { place, line, file, creature, is_unchanged } = entry;
        let status = evaluation.status();
        if status != Status::Ok {
            output::warn(format!("{place}: its trial is {status}"));
        }
        if !*is_unchanged {
            creature.fitness = evaluation.fitness;
        }
        files::write(file, creature.to_json().as_bytes())?;
        outcomes.push(Outcome {
            file: file.display().to_string(),
            name: creature.name.as_deref(),
            line: *line,
            status,
            fitness: creature.fitness,
            parts: body.links.len(),
            muscles: body.actuators.len(),
        });
    }
    Ok(outcomes)
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut failures = Failures::default();
    let mut entries = read(&args, &mut failures)?;
    check_room(&entries, &args)?;
    // Every file is written before anything is printed, so that a closed pipe loses none.
    let outcomes = entries.chunks_mut(GROUP_SIZE).map(write).collect::<anyhow::Result<Vec<_>>>()?;
    let mut table = Table::new(&["file", "name", "parts", "muscles", "status", "fitness"]);
    for outcome in outcomes.iter().flatten() {
        let Outcome { file, name, status, fitness, parts, muscles, .. } = outcome;
        if args.json {
            output::json_line(outcome)?;
        } else {
            let [parts, muscles] = [parts, muscles].map(usize::to_string);
            let (name, fitness) = (name.unwrap_or("-").into(), format!("{fitness:.3}"));
            table.row([file.clone(), name, parts, muscles, status.to_string(), fitness]);
        }
    }
    table.print()?;
    failures.finish()
}
