//! `sphyl biomorph`: from a preset or typed genes to a drawing, or to a scored creature file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sphyl_evolve::{Config, Creature, Genome, GenomeSettings, Override};
use sphyl_genome::Encoding;
use sphyl_genome::biomorph::{self, BiomorphEncoding, PRESETS};

use crate::files;
use crate::input::creatures;
use crate::input::zoo::ZooEntry;
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::terminal::table::Table;

#[derive(clap::Args)]
#[command(after_help = "With no arguments, it lists the presets.")]
pub(crate) struct Args {
    /// A preset's name; a bred or evolved biomorph, which keeps its own settings; or g1 to g8 (-9 to
    /// 9) and the depth (1 to 8), then optionally segments, spacing and two gradients
    #[arg(value_name = "PRESET|GENES")]
    genes: Vec<String>,

    /// OUT.svg: its drawing. OUT.json: a creature file [default: only print its speed]
    #[arg(short, long, value_name = "OUT", requires = "genes")]
    out: Option<PathBuf>,

    /// crawl, wiggle, pulse or auto [default: the preset's, or auto]
    #[arg(long, value_name = "NAME", requires = "genes")]
    gait: Option<String>,

    /// How many levels of branches have joints, from 1 to 8 [default: the preset's, or 3]
    #[arg(long, value_name = "N", requires = "genes")]
    joint_depth: Option<String>,

    /// The greatest speed of a joint, from 0.5 to 8 rad/s [default: the preset's, or 5]
    #[arg(long, value_name = "RAD/S", requires = "genes")]
    amplitude: Option<String>,

    /// Swings a second, from 0.5 to 5 [default: the preset's, or 2.5]
    #[arg(long, value_name = "HZ", requires = "genes")]
    frequency: Option<String>,

    /// Any setting, such as genome.torque=600 or task=swim; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "genes")]
    set: Vec<String>,
}

/// Puts a space before each of this command's words that starts with a negative number, such as
/// `-2,4,`. Clap would take it for a flag; told to allow that, it would take `-o` for a gene.
pub(crate) fn escape_negative_genes(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.collect();
    let is_command = |at: &usize| {
        !words[*at].as_encoded_bytes().starts_with(b"-") && words[at - 1] != "--threads"
    };
    let command = (1..words.len()).find(is_command).filter(|&at| words[at] == "biomorph");
    for at in command.unwrap_or(words.len())..words.len() {
        let is_path = words[at - 1] == "-o" || words[at - 1] == "--out";
        if matches!(words[at].as_encoded_bytes(), [b'-', b'0'..=b'9', ..]) && !is_path {
            words[at] = format!(" {}", words[at].to_string_lossy()).into();
        }
    }
    words
}

impl Args {
    /// The creature file, the run's champion or the zoo's creature that is named, if one is.
    fn stored(&self) -> anyhow::Result<Option<Creature>> {
        let [word] = &self.genes[..] else { return Ok(None) };
        let is_stored = creatures::exists(Path::new(word)) || ZooEntry::named(word).is_some();
        if !is_stored || word.parse::<biomorph::Genome>().is_ok() {
            return Ok(None);
        }
        let creature = creatures::open(Path::new(word))?;
        let is_biomorph = matches!(creature.genome, Genome::Biomorph(_));
        anyhow::ensure!(is_biomorph, bad_input(format!("{word}: is not a biomorph")));
        Ok(Some(creature))
    }

    fn genome(&self, stored: Option<&Creature>) -> anyhow::Result<biomorph::Genome> {
        let mut text = stored.map_or_else(|| self.genes.join(" "), Creature::genome_text);
        let mut genome = text.parse().map_err(bad_input)?;
        let flags = [
            ("gait", &self.gait),
            ("joint-depth", &self.joint_depth),
            ("amplitude", &self.amplitude),
            ("frequency", &self.frequency),
        ];
        for (name, value) in flags {
            let Some(value) = value else { continue };
            text += &format!(" {name} = {value}");
            let blame = |error: sphyl_genome::GenomeError| format!("--{name}: {}", error.problem);
            genome = text.parse().map_err(|error| bad_input(blame(error)))?;
        }
        Ok(genome)
    }

    /// The name of the stored creature or the preset that it began from, and else its genes.
    fn name(&self, stored: Option<&Creature>, genome: &biomorph::Genome) -> String {
        if let Some(creature) = stored {
            return creature.name.clone().unwrap_or_else(|| listed(genome));
        }
        let typed = self.genes.join(" ").to_lowercase();
        let words: Vec<&str> = typed.split(|c: char| !c.is_alphabetic()).collect();
        let preset = PRESETS.iter().find(|preset| words.contains(&preset.0));
        preset.map_or_else(|| listed(genome), |preset| preset.0.into())
    }
}

/// As they are typed, without the last genes if those do nothing.
fn listed(genome: &biomorph::Genome) -> String {
    let mut genes = [&genome.vectors[..], &[genome.depth]].concat();
    if genome.segments > 1 {
        genes.extend([genome.segments, genome.spacing]);
        genes.extend(genome.gradients.iter().filter(|_| genome.gradients != [0; 2]));
    }
    genes.iter().map(i32::to_string).collect::<Vec<_>>().join(",")
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    if args.genes.is_empty() {
        return list_presets();
    }
    let stored = args.stored()?;
    let genome = args.genome(stored.as_ref())?;
    let overrides = args.set.iter().map(|assignment| Override::parse("--set", assignment));
    let base = stored.as_ref().map_or_else(Config::biomorph, |it| it.settings.clone());
    let settings = base.with(&overrides.collect::<Result<Vec<_>, _>>()?)?;
    let GenomeSettings::Biomorph(genome_settings) = &settings.genome else {
        return Err(bad_input("--set: `genome.encoding` must stay `biomorph`"));
    };
    let encoding = BiomorphEncoding::new(genome_settings.clone())?;
    let has_body = encoding.validate(&genome);

    match args.out.as_deref() {
        Some(out) if files::extension(out) == "svg" => {
            if let Err(fault) = has_body {
                output::warn(format!("{fault}. It is drawn as Dawkins would, forking at its root"));
            }
            return save(out, &genome.svg());
        }
        Some(out) if files::extension(out) != "json" => {
            let out = out.display();
            return Err(bad_input(format!("{out}: the name must end in .json or .svg")));
        }
        _ => has_body.map_err(bad_input)?,
    }
    let name = args.name(stored.as_ref(), &genome);
    let new = Creature::new(Genome::Biomorph(genome), settings);
    // If nothing is changed, it gets the trials that its run gave it, as in `eval`.
    let unchanged = stored.filter(|it| it.genome == new.genome && it.settings == new.settings);
    let mut creature = unchanged.unwrap_or(new);
    creature.name = Some(name.clone());
    let evaluation = creature.score()?;
    if let Some(out) = &args.out {
        save(out, &creature.to_json())?;
    }
    let mut table = Table::new(&["biomorph", "gait", "parts", "status", "m/s", "fitness"]);
    table.row([
        name,
        if genome.walker { "its own" } else { encoding.gait(&genome).name() }.into(),
        creature.grow()?.body.links.len().to_string(),
        evaluation.status().to_string(),
        format!("{:.3}", evaluation.trial.measures.speed),
        format!("{:.3}", evaluation.fitness),
    ]);
    table.print()
}

fn save(out: &Path, text: &str) -> anyhow::Result<()> {
    files::write(out, text.as_bytes())?;
    output::note(format!("wrote {}", out.display()));
    Ok(())
}

fn list_presets() -> anyhow::Result<()> {
    let mut table = Table::new(&["preset", "genes", "joint depth", "gait"]);
    for (name, genome) in PRESETS {
        let cells = match genome.walker {
            true => ["(a box on four legs)".into(), String::new(), "its own".into()],
            false => [listed(genome), genome.joint_depth.to_string(), genome.gait.name().into()],
        };
        table.row([name.to_string()].into_iter().chain(cells));
    }
    table.print()
}
