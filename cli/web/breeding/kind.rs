//! The three kinds of breeding, which differ only in their settings and in where they can begin.

use std::path::{Path, PathBuf};

use serde::Serialize;
use sphyl_evolve::breeding::{Breeding, CANDIDATES, Candidates, Role, Step};
use sphyl_evolve::{
    Config, ConfigSources, Creature, Genome, GenomeSettings, Override, RunFolder, Task,
};
use sphyl_genome::{biomorph, swarm};

use crate::input::creatures;
use crate::input::names::short_name;
use crate::input::zoo::{ZOO, ZooEntry};
use crate::terminal::failure::bad_input;

/// A person makes tens of picks, where evolution tries thousands of mutants, so each must do more.
/// There is a group of settings for graphs, and one for biomorphs.
const BREEDING_SETTINGS: [&[(&str, &str)]; 2] = [
    &[
        ("genome.colour", "true"),
        ("genome.mutation_size", "0.25"),
        ("genome.mutations.add_node", "12.0"),
        ("genome.mutations.add_connection", "6.0"),
        ("genome.mutations.remove_connection", "4.0"),
    ],
    &[("genome.max_branches", "255")],
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Kind {
    /// Bodies and brains in water or on land, whose brains drive their colours
    Creatures,
    /// Dawkins' branching drawings, and the walking bodies that they make
    Biomorphs,
    /// The flocks of BoidsSB
    Swarms,
}

/// A line of the page's "Start from" menu.
#[derive(Serialize)]
pub(crate) struct Choice {
    /// Its place in the menu is what the page sends.
    pub(crate) label: String,
    /// Of built-in founders. With none, they are random.
    #[serde(skip)]
    pub(crate) names: Vec<&'static str>,
}

impl Kind {
    pub(crate) fn of(settings: &Config) -> Self {
        match settings.genome {
            GenomeSettings::Biomorph(_) => Self::Biomorphs,
            GenomeSettings::Swarm(_) => Self::Swarms,
            _ => Self::Creatures,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Creatures => "creatures",
            Self::Biomorphs => "biomorphs",
            Self::Swarms => "swarms",
        }
    }

    pub(crate) fn preset(self) -> &'static str {
        match self {
            Self::Creatures => "default",
            Self::Biomorphs => "biomorph",
            Self::Swarms => "swarm",
        }
    }

    /// What its built-in founders are called together, and each one's name.
    fn collection(self) -> (&'static str, Vec<&'static str>) {
        match self {
            Self::Creatures => {
                let fits =
                    |it: &&ZooEntry| it.creature().is_ok_and(|it| Self::of(&it.settings) == self);
                ("Zoo", ZOO.iter().filter(fits).map(|entry| entry.name).collect())
            }
            Self::Biomorphs => ("Presets", biomorph::PRESETS.iter().map(|it| it.0).collect()),
            Self::Swarms => ("Presets", swarm::presets().map(|it| it.0).collect()),
        }
    }

    /// A built-in founder. A preset gets `config`, and a creature of the zoo keeps its own.
    pub(crate) fn built_in(self, name: &str, config: &Config) -> Option<Creature> {
        let genome = match self {
            Self::Creatures => return ZooEntry::named(name)?.creature().ok(),
            Self::Biomorphs => {
                Genome::Biomorph(biomorph::PRESETS.iter().find(|it| it.0 == name)?.1)
            }
            Self::Swarms => Genome::Swarm(swarm::presets().find(|it| it.0 == name)?.1),
        };
        let mut creature = Creature::new(genome, config.clone());
        creature.name = Some(name.into());
        Some(creature)
    }

    /// The settings of random founders and presets that the page's menu starts: those that the
    /// command line last gave, in the water or on the land that is on show. A founder of another
    /// encoding, such as the zoo's truss, does not change what "Random" means.
    pub(super) fn start_settings(
        self,
        breeding: &Breeding,
        shown: usize,
    ) -> anyhow::Result<Config> {
        let has_flags =
            |it: &Candidates| matches!(&it.step, Step::Start(from) if from.flags.is_some());
        let given = breeding.sets().iter().rposition(has_flags).unwrap_or(0);
        let first = &breeding.set(given)?.members[0];
        let mut sources = ConfigSources::default();
        sources.preset = Some(self.preset().into());
        let usual = for_breeding(&sources.resolve()?, &[])?;
        let is_usual = first.creature.genome.encoding() == usual.genome.encoding();
        let settings =
            if is_usual || first.role == Role::Random { &first.creature.settings } else { &usual };

        let task = breeding.creature(shown, 0)?.settings.task;
        let world = Override::new("the page", "task", &task.to_string());
        let moved =
            settings.with(&[world]).ok().filter(|_| matches!(task, Task::Swim | Task::Walk));
        Ok(moved.unwrap_or_else(|| settings.clone()))
    }

    /// Random founders, the built-in ones six at a time, and each of those alone.
    pub(crate) fn menu(self) -> Vec<Choice> {
        let (title, names) = self.collection();
        let group = |(index, group): (usize, &[&'static str])| {
            let (first, last) = (index * CANDIDATES + 1, index * CANDIDATES + group.len());
            let is_all = group.len() == names.len();
            let label = if is_all { title.into() } else { format!("{title} {first} to {last}") };
            Choice { label, names: group.into() }
        };
        let groups =
            names.chunks(CANDIDATES).filter(|group| group.len() > 1).enumerate().map(group);
        let alone = names.iter().map(|&name| Choice { label: name.into(), names: vec![name] });
        let random = Choice { label: "Random".into(), names: Vec::new() };
        [random].into_iter().chain(groups).chain(alone).collect()
    }

    /// What `--from` stands for, and a label for it. No founders mean random ones.
    pub(crate) fn founders(
        self,
        from: &[PathBuf],
        config: &Config,
    ) -> anyhow::Result<(String, Vec<Creature>)> {
        let is_word = |path: &Path, word: &str| path == Path::new(word) && !path.is_file();
        let whole_collection = || {
            let (title, names) = self.collection();
            (title.into(), names.iter().filter_map(|name| self.built_in(name, config)).collect())
        };
        Ok(match from {
            [] if self == Self::Biomorphs => whole_collection(),
            [] => ("Random".into(), Vec::new()),
            [word] if is_word(word, "random") => ("Random".into(), Vec::new()),
            [word] if is_word(word, "zoo") || is_word(word, "presets") => whole_collection(),
            [run] if run.is_dir() => (short_name(run), champions(run)?),
            _ if from.len() > CANDIDATES => {
                let count = from.len();
                return Err(bad_input(format!(
                    "--from: takes up to {CANDIDATES} creatures, not {count}"
                )));
            }
            _ => {
                let names: Vec<String> = from.iter().map(|path| short_name(path)).collect();
                let founders = from.iter().map(|path| self.founder(path, config));
                (names.join(", "), founders.collect::<Result<_, _>>()?)
            }
        })
    }

    fn founder(self, path: &Path, config: &Config) -> anyhow::Result<Creature> {
        let word = path.to_str().filter(|_| !path.exists());
        let name = word.map(|word| word.to_lowercase().replace([' ', '_'], "-"));
        if let Some(creature) = name.and_then(|name| self.built_in(&name, config)) {
            return Ok(creature);
        }
        creatures::open(path).map_err(|error| match word {
            Some(word) if self != Self::Creatures => {
                let names = self.collection().1.join(", ");
                bad_input(format!("--from {word}: is no file or preset; the presets are {names}"))
            }
            _ => error,
        })
    }
}

/// The best of each kind, if a run has a gallery. Otherwise its champion, then up to five of those
/// that led before it, from all through the run.
fn champions(run: &Path) -> anyhow::Result<Vec<Creature>> {
    let gallery = RunFolder::open(run)?.gallery()?;
    if !gallery.is_empty() {
        return gallery.iter().take(CANDIDATES).map(|(_, file)| creatures::open(file)).collect();
    }
    let champion = creatures::open(run)?;
    let ancestry = RunFolder::open(run)?.ancestry().unwrap_or_default();
    let mut earlier: Vec<_> =
        ancestry.champions().iter().filter(|one| *one.genome != champion.genome).collect();
    earlier.reverse();
    let stride = (earlier.len() / CANDIDATES).max(1);
    let earlier = earlier.into_iter().skip(stride - 1).step_by(stride).take(CANDIDATES - 1);
    let earlier: Vec<_> = earlier.map(|one| Creature::of(one, &champion.settings)).collect();
    Ok([champion].into_iter().chain(earlier).collect())
}

/// The settings with the group of [`BREEDING_SETTINGS`] that fits, if any, and then the user's changes.
pub(crate) fn for_breeding(settings: &Config, changes: &[Override]) -> anyhow::Result<Config> {
    let bolder = BREEDING_SETTINGS.iter().find_map(|group| {
        let usual = group.iter().map(|(key, value)| Override::new("breed", key, value));
        settings.with(&usual.collect::<Vec<_>>()).ok()
    });
    Ok(bolder.as_ref().unwrap_or(settings).with(changes)?)
}
