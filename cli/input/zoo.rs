//! The champions that are built into the binary.

use std::path::Path;

use sphyl_evolve::{Creature, nearest};

/// A built-in creature.
pub(crate) struct ZooEntry {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) json: &'static str,
}

macro_rules! entries {
    ($($name:literal: $about:literal,)*) => {
        &[$(ZooEntry {
            name: $name,
            about: $about,
            json: include_str!(concat!("../../zoo/", $name, ".json")),
        },)*]
    };
}

/// Each is zoo/NAME.json: the champion of a run, or the best of a kind in a menagerie's, with a `name`.
pub(crate) const ZOO: &[ZooEntry] = entries! {
    "eel": "sends a wave down a long body",
    "tadpole": "whips a long tail behind a short head",
    "bounder": "bounds low on paired legs, trailing a forked tail",
    "hopper": "hops on two pairs of legs",
    "scuttler": "rows itself along on four splayed legs",
    "leaper": "throws up two long arms, and flies after them",
    "vaulter": "a biomorph that vaults over its trunk, pushed by two branching legs",
    "moth": "swims to a light, wherever it is",
    "hound": "runs to a light, wherever it is",
    "wrestler": "runs to a cube, and holds it against a rival",
    "strider": "a Framsticks creature that gallops on five sticks",
    "golem": "a truss that crawls by pushing out its pistons",
    "paddler": "flies through the water on four jointed flippers",
    "medusa": "a jellyfish that trails four long arms",
    "dolphin": "beats a level tail fin up and down",
    "shrimp": "rows with seven pairs of fins",
    "rower": "flaps one pair of wings",
    "fish": "beats an upright tail fin from side to side",
    "quadruped": "runs on four legs with knees",
    "hexapod": "runs on six legs with knees",
    "centipede": "runs on eight legs",
    "biped": "vaults on two legs and its tail",
    "crawler": "skims on its belly, pushed by eight legs",
    "cricket": "bounds on six legs",
    "moray": "an eel with a tail fin",
    "corkscrew": "spins as a helix runs down its body",
    "sprawler": "runs low on six legs",
    "roller": "rolls over and over",
    "serpent": "a snake that winds along sideways",
    "embryo": "develops from an egg, and ripples three pairs of fins",
};

impl ZooEntry {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        ZOO.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn creature(&self) -> anyhow::Result<Creature> {
        Ok(Creature::from_json(self.json, Path::new(self.name))?)
    }
}

/// The end of a message about a name that is not in the zoo.
pub(crate) fn suggestion(word: &str) -> String {
    match nearest(word, &Vec::from_iter(ZOO.iter().map(|entry| entry.name))) {
        Some(name) => format!("the nearest name in the zoo is `{name}` (`sphyl zoo` lists them)"),
        None => "`sphyl zoo` lists the built-in creatures".into(),
    }
}
