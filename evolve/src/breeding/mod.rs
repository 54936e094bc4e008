//! Breeding by eye: a person is the fitness function.
//!
//! A [`Breeding`] is a tree of [`Candidates`], kept in a folder. Every action adds to it and takes
//! nothing away, and is on disk when its method returns.
//!
//! ```no_run
//! use sphyl_evolve::Config;
//! use sphyl_evolve::breeding::{Breeding, Source};
//!
//! let mut breeding = Breeding::open("pets".as_ref(), "creatures", 1)?;
//! breeding.start(Source { label: "Random".into(), flags: None }, Vec::new(), &Config::default())?;
//! breeding.pick(0, &[4], 3)?;
//! let [first, second] = breeding.sets() else { unreachable!() };
//! assert_eq!(second.members[0].creature, first.members[4].creature);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod by_eye;
mod candidates;
mod offspring;
mod preview;
mod saving;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rand::RngExt;
use sphyl_genome::{Encoding, stream};

use crate::encoding::AnyEncoding;
use crate::error::Error;
use crate::experiment::Override;
use crate::population::Creature;
use crate::settings::{Config, Task};
use crate::store::journal::Journal;
use candidates::Entry;
pub use candidates::{CANDIDATES, Candidates, Member, Role, Saved, Source, Step};
use offspring::Parentage;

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
    sets: Vec<Candidates>,
    shown: Option<usize>,
    /// For each set, the one made from it that the view was last at or beyond.
    redo: Vec<Option<usize>>,
    saved: Vec<Saved>,
}

impl History {
    fn check(&self, entry: &Entry) -> Result<(), String> {
        let (set, places): (_, &[usize]) = match entry {
            Entry::Show(set) => (Some(*set), &[]),
            Entry::Saved(saved) => (Some(saved.set), &[saved.place]),
            Entry::Candidates(set) => {
                if set.members.len() != CANDIDATES || !MUTATIONS.contains(&set.mutations) {
                    return Err(format!(
                        "a set has {CANDIDATES} members and {MUTATIONS:?} mutations"
                    ));
                }
                set.members.iter().try_for_each(|member| member.creature.check())?;
                match &set.step {
                    Step::Pick(places) => (set.before, places),
                    Step::Edit(place) => (set.before, std::slice::from_ref(place)),
                    Step::Start(_) | Step::Move(_) => (set.before, &[]),
                }
            }
        };
        if let Some(set) = set.filter(|&set| set >= self.sets.len()) {
            return Err(format!("there is no set {set}"));
        }
        match places.iter().find(|&&place| place >= CANDIDATES) {
            Some(place) => Err(format!("a set has no place {place}")),
            None => Ok(()),
        }
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Candidates(set) => {
                self.sets.push(set);
                self.redo.push(None);
                self.show(self.sets.len() - 1);
            }
            Entry::Show(set) => self.show(set),
            Entry::Saved(saved) => self.saved.push(saved),
        }
    }

    /// Redo then leads back to this set from any of its ancestors.
    fn show(&mut self, mut set: usize) {
        self.shown = Some(set);
        while let Some(before) = self.sets[set].before {
            self.redo[before] = Some(set);
            set = before;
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

    /// Every set, in the order of their making.
    pub fn sets(&self) -> &[Candidates] {
        &self.history.sets
    }

    /// The number of the set on show. There is none before [`Breeding::start`].
    pub fn shown(&self) -> Option<usize> {
        self.history.shown
    }

    /// The set that redo shows: the next on the way back to where the view last was.
    pub fn redo(&self) -> Option<usize> {
        self.history.redo[self.shown()?]
    }

    /// The files that have been written.
    pub fn saved(&self) -> &[Saved] {
        &self.history.saved
    }

    /// The set of this number.
    pub fn set(&self, number: usize) -> Result<&Candidates, Error> {
        self.sets()
            .get(number)
            .ok_or_else(|| Error::at("candidates", format!("there is no set {number}")))
    }

    /// The candidate in one place of a set, from 0.
    pub fn creature(&self, set: usize, place: usize) -> Result<&Creature, Error> {
        let member = self.set(set)?.members.get(place);
        let absent = || Error::at("place", format!("must be below {CANDIDATES}, not {place}"));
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
        let mutations = self.shown().map_or(USUAL_MUTATIONS, |shown| self.sets()[shown].mutations);
        self.start_after(self.shown(), mutations, source, founders, config)
    }

    /// The same, with the set that undo returns to and the number of mutations in a mutant.
    pub fn start_after(
        &mut self,
        before: Option<usize>,
        mutations: u32,
        source: Source,
        founders: Vec<Creature>,
        config: &Config,
    ) -> Result<(), Error> {
        check_mutations(mutations)?;
        let mut members = Vec::new();
        for (mut creature, index) in founders.into_iter().take(CANDIDATES).zip(0..) {
            // Its children will have met no rival, so it is shown and scored as they are.
            creature.title = None;
            // No mutation, but a genome gains the kinds of gene that its settings ask for.
            let rng = &mut stream(self.next_seed(), &[index]);
            AnyEncoding::new(&creature.settings)?.mutate(&mut creature.genome, 0, rng);
            grows(&creature, creature.name.as_deref().unwrap_or(&source.label))?;
            members.push(Member { role: Role::Founder, creature });
        }
        if members.is_empty() {
            let parentage = Parentage { config, seed: self.next_seed(), generation: 0, mutations };
            members = parentage.children(&[], CANDIDATES)?;
        }
        if members.is_empty() {
            return Err(Error::at(
                "settings",
                "none of the random genomes grows a creature that holds together",
            ));
        }
        let founders = members.len();
        for index in 0..founders {
            let count = (CANDIDATES - members.len()).div_ceil(founders - index);
            let parent = members[index].creature.clone();
            members.extend(self.children(&[&parent], count, 0, mutations)?);
        }
        let step = Step::Start(source);
        self.record(Entry::Candidates(Candidates {
            before,
            step,
            generation: 0,
            mutations,
            members,
        }))
    }

    /// Breeds from one candidate of a set, or mates two. The next set is the unchanged parents
    /// and their children, who have the settings of the first.
    pub fn pick(&mut self, set: usize, places: &[usize], mutations: u32) -> Result<(), Error> {
        check_mutations(mutations)?;
        let parents = places.iter().map(|&place| self.creature(set, place));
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
        let generation = self.set(set)?.generation.saturating_add(1);
        let unchanged =
            |&parent: &&Creature| Member { role: Role::Parent, creature: parent.clone() };
        let mut members: Vec<Member> = parents.iter().map(unchanged).collect();
        members.extend(self.children(
            &parents,
            CANDIDATES - parents.len(),
            generation,
            mutations,
        )?);
        let (before, step) = (Some(set), Step::Pick(places.into()));
        self.record(Entry::Candidates(Candidates { before, step, generation, mutations, members }))
    }

    /// Replaces one candidate's genome by the one that `text` describes, if that grows.
    pub fn edit(&mut self, set: usize, place: usize, text: &str) -> Result<(), Error> {
        let old = self.creature(set, place)?;
        let genome = AnyEncoding::new(&old.settings)?.read_text(text);
        let genome = genome.map_err(|error| Error::at(error.place, error.problem))?;
        let mut creature = Creature::new(genome, old.settings.clone());
        creature.generation = old.generation;
        grows(&creature, "the genome")?;
        let mut next =
            Candidates { before: Some(set), step: Step::Edit(place), ..self.set(set)?.clone() };
        next.members[place] = Member { role: Role::Edited, creature };
        self.record(Entry::Candidates(next))
    }

    /// Takes a set to another task's world.
    pub fn move_to(&mut self, set: usize, task: Task) -> Result<(), Error> {
        let mut next =
            Candidates { before: Some(set), step: Step::Move(task), ..self.set(set)?.clone() };
        for (Member { creature, .. }, number) in next.members.iter_mut().zip(1..) {
            let name = creature.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            let who = format!("candidate {number}{name}");
            let change = Override::new(&who, "task", &task.to_string());
            creature.settings = creature.settings.with(&[change])?;
            grows(creature, &who)?;
        }
        self.record(Entry::Candidates(next))
    }

    /// Returns to any set.
    pub fn show(&mut self, set: usize) -> Result<(), Error> {
        self.record(Entry::Show(set))
    }

    /// Scores a candidate as `eval` will, and writes it to a file that is called after `name`.
    /// It replaces no other.
    pub fn save(&mut self, set: usize, place: usize, name: &str) -> Result<(), Error> {
        let creature = saving::scored(self.creature(set, place)?, name)?;
        self.journal.keep_in_place()?;
        let file = saving::write_new(&self.folder, &creature)?;
        self.record(Entry::Saved(Saved { set, place, file, fitness: creature.fitness }))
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
        let parentage = Parentage {
            config: &parents[0].settings,
            seed: self.next_seed(),
            generation,
            mutations,
        };
        let mut children = if count > 0 { parentage.children(parents, count)? } else { Vec::new() };
        if let [first, _] = parents
            && children.len() < count
        {
            children.extend(parentage.children(&[first], count - children.len())?);
        }
        children.resize(count, Member { role: Role::Parent, creature: parents[0].clone() });
        Ok(children)
    }

    /// Each set has its own, so a pick that is undone and made again gives other children.
    fn next_seed(&self) -> u64 {
        stream(self.seed, &[self.sets().len() as u64]).random()
    }

    fn record(&mut self, entry: Entry) -> Result<(), Error> {
        self.history.check(&entry).map_err(|cause| Error::at("candidates", cause))?;
        self.journal.append(&entry)?;
        self.history.add(entry);
        Ok(())
    }
}

fn check_mutations(mutations: u32) -> Result<(), Error> {
    if !MUTATIONS.contains(&mutations) {
        let (least, most) = MUTATIONS.into_inner();
        return Err(Error::at(
            "mutations",
            format!("must be from {least} to {most}, not {mutations}"),
        ));
    }
    Ok(())
}

fn grows(creature: &Creature, what: &str) -> Result<(), Error> {
    let grown = creature.grow().map(drop);
    grown.map_err(|reason| Error::at(what, format!("grows no body: {reason}")))
}
