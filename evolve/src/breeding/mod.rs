//! Breeding by eye: a person is the fitness function.
//!
//! A [`Breeding`] is a tree of [`Brood`]s, kept in a folder. Every action adds to it and takes
//! nothing away, and is on disk when its method returns.
//!
//! ```no_run
//! use sphyl_evolve::Config;
//! use sphyl_evolve::breeding::{Breeding, Source};
//!
//! let mut breeding = Breeding::open("pets".as_ref(), "creatures", 1)?;
//! breeding.start(Source { label: "Random".into(), flags: None }, Vec::new(), &Config::default())?;
//! breeding.pick(0, &[4], 3)?;
//! let [first, second] = breeding.broods() else { unreachable!() };
//! assert_eq!(second.members[0].creature, first.members[4].creature);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audition;
mod brood;
mod by_eye;
mod journal;
mod litter;
mod saving;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rand::RngExt;
use sphyl_genome::{Encoding, stream};

use crate::encoding::AnyEncoding;
use crate::{Config, Creature, Error, Override, Task};
pub use brood::{BROOD_SIZE, Brood, Member, Role, Saved, Source, Step};
use journal::{Entry, Journal};
use litter::Litters;

/// How many mutations a mutant may be given.
pub const MUTATIONS: RangeInclusive<u32> = 1..=8;
const USUAL_MUTATIONS: u32 = 3;

/// A session of breeding. It holds its folder's lock.
pub struct Breeding {
    folder: PathBuf,
    seed: u64,
    journal: Journal,
    history: History,
}

/// What the journal's entries add up to.
#[derive(Default)]
struct History {
    broods: Vec<Brood>,
    shown: Option<usize>,
    saved: Vec<Saved>,
}

impl History {
    fn check(&self, entry: &Entry) -> Result<(), String> {
        let (brood, places): (_, &[usize]) = match entry {
            Entry::Show(brood) => (Some(*brood), &[]),
            Entry::Saved(saved) => (Some(saved.brood), &[saved.place]),
            Entry::Brood(brood) => {
                if brood.members.len() != BROOD_SIZE || !MUTATIONS.contains(&brood.mutations) {
                    return Err(format!(
                        "a brood has {BROOD_SIZE} members and {MUTATIONS:?} mutations"
                    ));
                }
                brood.members.iter().try_for_each(|member| member.creature.check())?;
                match &brood.step {
                    Step::Pick(places) => (brood.before, places),
                    Step::Edit(place) => (brood.before, std::slice::from_ref(place)),
                    Step::Start(_) | Step::Move(_) => (brood.before, &[]),
                }
            }
        };
        if let Some(brood) = brood.filter(|&brood| brood >= self.broods.len()) {
            return Err(format!("there is no brood {brood}"));
        }
        match places.iter().find(|&&place| place >= BROOD_SIZE) {
            Some(place) => Err(format!("a brood has no place {place}")),
            None => Ok(()),
        }
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Brood(brood) => {
                self.shown = Some(self.broods.len());
                self.broods.push(brood);
            }
            Entry::Show(brood) => self.shown = Some(brood),
            Entry::Saved(saved) => self.saved.push(saved),
        }
    }
}

impl Breeding {
    /// Carries on with the session in `folder`, which must be of this `kind`, or begins an empty
    /// one with this seed.
    pub fn open(folder: &Path, kind: &str, seed: u64) -> Result<Self, Error> {
        let mut history = History::default();
        let replay = |entry| history.check(&entry).map(|()| history.add(entry));
        let (journal, header) = Journal::open(folder, kind, seed, replay)?;
        Ok(Self { folder: folder.into(), seed: header.seed, journal, history })
    }

    /// Where it is kept.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Every brood, in the order of their making.
    pub fn broods(&self) -> &[Brood] {
        &self.history.broods
    }

    /// The number of the brood on show. There is none before [`Breeding::start`].
    pub fn shown(&self) -> Option<usize> {
        self.history.shown
    }

    /// The files that have been written.
    pub fn saved(&self) -> &[Saved] {
        &self.history.saved
    }

    /// The brood of this number.
    pub fn brood(&self, number: usize) -> Result<&Brood, Error> {
        self.broods()
            .get(number)
            .ok_or_else(|| Error::at("brood", format!("there is no number {number}")))
    }

    /// The candidate in one place of a brood, from 0.
    pub fn creature(&self, brood: usize, place: usize) -> Result<&Creature, Error> {
        let member = self.brood(brood)?.members.get(place);
        let absent = || Error::at("place", format!("must be below {BROOD_SIZE}, not {place}"));
        member.map(|member| &member.creature).ok_or_else(absent)
    }

    /// Begins a line from the first six founders, and their mutants if they are fewer. With none,
    /// it begins from random creatures of `config` that move.
    pub fn start(
        &mut self,
        source: Source,
        founders: Vec<Creature>,
        config: &Config,
    ) -> Result<(), Error> {
        let mutations =
            self.shown().map_or(USUAL_MUTATIONS, |shown| self.broods()[shown].mutations);
        let mut members = Vec::new();
        for (mut creature, index) in founders.into_iter().take(BROOD_SIZE).zip(0..) {
            // Its children will have met no rival, so it is shown and scored as they are.
            creature.title = None;
            // No mutation, but a genome gains the kinds of gene that its settings ask for.
            let rng = &mut stream(self.brood_seed(), &[index]);
            AnyEncoding::new(&creature.settings)?.mutate(&mut creature.genome, 0, rng);
            grows(&creature, creature.name.as_deref().unwrap_or(&source.label))?;
            members.push(Member { role: Role::Founder, creature });
        }
        if members.is_empty() {
            let litters = Litters { config, seed: self.brood_seed(), generation: 0, mutations };
            members = litters.raise(&[], BROOD_SIZE)?;
        }
        if members.is_empty() {
            return Err(Error::at(
                "settings",
                "none of the random genomes grows a creature that holds together",
            ));
        }
        let founders = members.len();
        for index in 0..founders {
            let count = (BROOD_SIZE - members.len()).div_ceil(founders - index);
            let parent = members[index].creature.clone();
            members.extend(self.children(&[&parent], count, 0, mutations)?);
        }
        let (before, step) = (self.shown(), Step::Start(source));
        self.record(Entry::Brood(Brood { before, step, generation: 0, mutations, members }))
    }

    /// Breeds from one candidate of a brood, or mates two. The next brood is the unchanged parents
    /// and their children, who have the settings of the first.
    pub fn pick(&mut self, brood: usize, places: &[usize], mutations: u32) -> Result<(), Error> {
        if !MUTATIONS.contains(&mutations) {
            let (least, most) = MUTATIONS.into_inner();
            return Err(Error::at(
                "mutations",
                format!("must be from {least} to {most}, not {mutations}"),
            ));
        }
        let parents = places.iter().map(|&place| self.creature(brood, place));
        let parents = parents.collect::<Result<Vec<_>, _>>()?;
        match parents[..] {
            [_] => {}
            [a, b] if places[0] != places[1] => {
                let (a, b) = (a.genome.encoding(), b.genome.encoding());
                if a != b {
                    return Err(Error::at(
                        "mating",
                        format!("a {a} genome cannot mate with a {b} genome"),
                    ));
                }
            }
            _ => return Err(Error::at("places", "pick one candidate, or two different ones")),
        }
        let generation = self.brood(brood)?.generation.saturating_add(1);
        let unchanged =
            |&parent: &&Creature| Member { role: Role::Parent, creature: parent.clone() };
        let mut members: Vec<Member> = parents.iter().map(unchanged).collect();
        members.extend(self.children(
            &parents,
            BROOD_SIZE - parents.len(),
            generation,
            mutations,
        )?);
        let (before, step) = (Some(brood), Step::Pick(places.into()));
        self.record(Entry::Brood(Brood { before, step, generation, mutations, members }))
    }

    /// Replaces one candidate's genome by the one that `text` describes, if that grows.
    pub fn edit(&mut self, brood: usize, place: usize, text: &str) -> Result<(), Error> {
        let old = self.creature(brood, place)?;
        let genome = AnyEncoding::new(&old.settings)?.read_text(text);
        let genome = genome.map_err(|error| Error::at(error.place, error.problem))?;
        let mut creature = Creature::new(genome, old.settings.clone());
        creature.generation = old.generation;
        grows(&creature, "the genome")?;
        let mut next =
            Brood { before: Some(brood), step: Step::Edit(place), ..self.brood(brood)?.clone() };
        next.members[place] = Member { role: Role::Edited, creature };
        self.record(Entry::Brood(next))
    }

    /// Takes a brood to another task's world.
    pub fn move_to(&mut self, brood: usize, task: Task) -> Result<(), Error> {
        let mut next =
            Brood { before: Some(brood), step: Step::Move(task), ..self.brood(brood)?.clone() };
        for Member { creature, .. } in &mut next.members {
            creature.settings =
                creature.settings.with(&[Override::new("task", "task", &task.to_string())])?;
            grows(creature, "a candidate")?;
        }
        self.record(Entry::Brood(next))
    }

    /// Returns to any brood.
    pub fn show(&mut self, brood: usize) -> Result<(), Error> {
        self.record(Entry::Show(brood))
    }

    /// Scores a candidate as `eval` will, and writes it to a new file, which is called after `name`.
    pub fn save(&mut self, brood: usize, place: usize, name: &str) -> Result<(), Error> {
        let creature = saving::scored(self.creature(brood, place)?, name)?;
        let file = saving::write_new(&self.folder, &creature)?;
        self.record(Entry::Saved(Saved { brood, place, file, fitness: creature.fitness }))
    }

    /// Exactly `count`. If mating gives too few that are viable, mutants of the first parent fill
    /// the places, and failing those it does itself.
    fn children(
        &self,
        parents: &[&Creature],
        count: usize,
        generation: u32,
        mutations: u32,
    ) -> Result<Vec<Member>, Error> {
        let litters = Litters {
            config: &parents[0].settings,
            seed: self.brood_seed(),
            generation,
            mutations,
        };
        let mut children = if count > 0 { litters.raise(parents, count)? } else { Vec::new() };
        if let [first, _] = parents
            && children.len() < count
        {
            children.extend(litters.raise(&[first], count - children.len())?);
        }
        children.resize(count, Member { role: Role::Parent, creature: parents[0].clone() });
        Ok(children)
    }

    /// Each brood has its own, so a pick that is undone and made again gives other children.
    fn brood_seed(&self) -> u64 {
        stream(self.seed, &[self.broods().len() as u64]).random()
    }

    fn record(&mut self, entry: Entry) -> Result<(), Error> {
        self.history.check(&entry).map_err(|cause| Error::at("brood", cause))?;
        self.journal.append(&entry)?;
        self.history.add(entry);
        Ok(())
    }
}

fn grows(creature: &Creature, what: &str) -> Result<(), Error> {
    let grown = creature.grow().map(drop);
    grown.map_err(|reason| Error::at(what, format!("grows no body: {reason}")))
}
