//! A word for a creature's body plan and gait. docs/menagerie.md gives the rule for users.

use serde::{Deserialize, Serialize};

use super::anatomy::{Anatomy, TailFin};
use crate::trial::Measures;

/// A root that turns one way faster than this, in rad/s, spins.
const SPINNING: f64 = 1.5;
/// A swimmer is driven by its paired limbs if they make this share of its stroke...
const LIMB_DRIVEN: f64 = 0.5;
/// ...or, if they are many or its spine is too short for a wave, this share.
const LIMB_AIDED: f64 = 0.2;
/// The most parts in the spine of a fish, its tail fin included, and the fewest that carry a wave.
const FISH_SPINE: usize = 5;
const WAVING_SPINE: usize = 5;
/// A creature stands if its belly is down for less than this share of the time...
const BELLY_DOWN: f64 = 0.02;
/// ...and is this many body lengths up. Many legs make a long body, which need not be as tall.
const TALL: f64 = 0.15;
const TALL_ON_MANY_LEGS: f64 = 0.06;
/// A bounder is in the air for this share of the time.
const BOUNDING: f64 = 1.0 / 3.0;
/// A crawler's belly is down for this share of the time.
const CRAWLING: f64 = 1.0 / 3.0;

/// A body plan and gait. In files it is its name, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Swims with its body, and is none of the next three.
    Eel,
    /// Swims with its body, and spins.
    Corkscrew,
    /// Swims with a short body and an upright tail fin.
    Fish,
    /// The same with a level one.
    Dolphin,
    /// Swims with one pair of limbs.
    Rower,
    /// Swims with two pairs.
    Paddler,
    /// Swims with three pairs or more.
    Shrimp,
    /// Swims with a ring of arms.
    Jellyfish,
    /// Does not leave the ground, and uses no paired limbs.
    Snake,
    /// Drags its belly, and uses paired limbs.
    Crawler,
    /// Keeps its belly mostly off the ground, on paired limbs, but does not stand.
    Sprawler,
    /// Does not stand, and is often in the air.
    Bounder,
    /// Turns over and over.
    Roller,
    /// Stands on one pair of feet.
    Biped,
    /// Stands on two pairs.
    Quadruped,
    /// Stands on three pairs.
    Hexapod,
    /// Stands on four pairs or more.
    Centipede,
}

impl Kind {
    /// Those that a creature in water can be.
    pub(crate) const SWIMMERS: [Self; Self::IN_ONE_WORLD] = [
        Self::Eel,
        Self::Corkscrew,
        Self::Fish,
        Self::Dolphin,
        Self::Rower,
        Self::Paddler,
        Self::Shrimp,
        Self::Jellyfish,
    ];

    /// About how many kinds there are in water, and how many on land.
    pub(crate) const IN_ONE_WORLD: usize = 8;

    pub(super) fn of_swimmer(anatomy: &Anatomy, measures: &Measures) -> Self {
        let limbs = measures.paired_limbs as usize;
        let tail_fin = anatomy.tail_fin.filter(|_| anatomy.spine <= FISH_SPINE);
        let is_stiff = anatomy.spine < WAVING_SPINE && tail_fin.is_none();
        let least_stroke = if is_stiff || limbs >= 6 { LIMB_AIDED } else { LIMB_DRIVEN };
        if measures.limb_stroke >= least_stroke {
            return match limbs {
                _ if anatomy.is_radial => Self::Jellyfish,
                0..4 => Self::Rower,
                4..6 => Self::Paddler,
                _ => Self::Shrimp,
            };
        }
        match tail_fin {
            _ if measures.spin_rate > SPINNING => Self::Corkscrew,
            Some(TailFin::Upright) => Self::Fish,
            Some(TailFin::Level) => Self::Dolphin,
            None => Self::Eel,
        }
    }

    /// `legs` are the paired tips that ever touched the ground. If some are no feet, it limps.
    pub(super) fn of_walker(legs: usize, measures: &Measures) -> Self {
        let tall = measures.body_length * if legs < 8 { TALL } else { TALL_ON_MANY_LEGS };
        let stands = measures.belly_contact < BELLY_DOWN
            && measures.belly_clearance > tall
            && legs == measures.paired_feet as usize;
        match legs {
            _ if measures.spin_rate > SPINNING => Self::Roller,
            2..4 if stands => Self::Biped,
            4..6 if stands => Self::Quadruped,
            6..8 if stands => Self::Hexapod,
            8.. if stands => Self::Centipede,
            _ if measures.airborne >= BOUNDING => Self::Bounder,
            0 => Self::Snake,
            _ if measures.belly_contact >= CRAWLING => Self::Crawler,
            _ => Self::Sprawler,
        }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
