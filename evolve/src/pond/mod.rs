//! An ecology with no fitness function, after Ventrella's Gene Pool. docs/pond.md gives its rules.
//!
//! Time goes in turns. In each, every swimmer chooses a goal and swims alone in its lane, on any
//! thread; then they eat, mate and die in a fixed order. So no result depends on the threads.

mod births;
mod census;
mod footage;
mod goals;
mod grid;
mod saved;
mod swimmer;
mod swimming;

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::{BRAIN_RATE, Rng, stream};

use crate::encoding::AnyEncoding;
use crate::error::Error;
use crate::population::Individual;
use crate::settings::{Config, PondSettings};
use crate::trial::{Execution, TrialPlan};
pub use census::Census;
pub use footage::{Footage, Track};
pub use goals::{Goal, Sought};
pub(crate) use saved::SavedPond;
pub use swimmer::Life;
use swimmer::Swimmer;

/// The ticks of a brain in one turn.
const TICKS: u32 = 30;
/// In seconds.
pub const TURN: f64 = TICKS as f64 / BRAIN_RATE;
/// The turns from one census to the next.
const CENSUS_INTERVAL: u64 = 10;
/// Each census is reported in the first two hours. Then their share halves whenever the time
/// doubles, so that the statistics hardly grow.
const FULLY_REPORTED: u64 = 14_400;

/// The purposes of the random streams.
const FOOD: u64 = 0x666f_6f64;
const MATING: u64 = 0x6d61_7465;
const PLACING: u64 = 0x706c_6163;

/// All that changes in a pond, but its swimmers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Ledger {
    turns: u64,
    /// The number of the next swimmer. It is 0 until the founders have come.
    next_id: u64,
    food: Vec<DVec3>,
    births: u64,
    stillbirths: u64,
    deaths: u64,
    unstable: u64,
    meals: u64,
    /// The fastest adult toward its goals, at the last census that found any.
    champion: Option<Arc<Individual>>,
    /// The latest births, if there is no heredity.
    gene_pool: VecDeque<Arc<Individual>>,
}

/// Swimmers and their food.
pub struct Pond {
    config: Config,
    encoding: AnyEncoding,
    /// The water, the step and the laws that each swimmer's lane has.
    plan: TrialPlan,
    ledger: Ledger,
    /// In their order of birth.
    swimmers: Vec<Swimmer>,
}

impl Pond {
    /// Before its founders have come. Fails as [`Config::check`] does.
    pub fn new(config: Config) -> Result<Self, Error> {
        let encoding = AnyEncoding::new(&config)?;
        let plan = TrialPlan { light: None, nudge: None, ..config.trial_plan() };
        Ok(Self { config, encoding, plan, ledger: Ledger::default(), swimmers: Vec::new() })
    }

    /// With the same settings, but for the duration and whether the founders have been read.
    pub(crate) fn under(self, config: Config) -> Self {
        Self { config, ..self }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How many are complete.
    pub fn turns(&self) -> u64 {
        self.ledger.turns
    }

    /// In seconds.
    pub fn time(&self) -> f64 {
        self.ledger.turns as f64 * TURN
    }

    pub fn has_begun(&self) -> bool {
        self.ledger.next_id > 0
    }

    pub fn is_extinct(&self) -> bool {
        self.has_begun() && self.swimmers.is_empty()
    }

    /// Whether it is extinct, or its time is up.
    pub fn is_finished(&self) -> bool {
        self.is_extinct() || self.time() >= self.config.pond.duration
    }

    /// Whether the last [`Pond::advance`] gave a census.
    pub(crate) fn has_reported(&self) -> bool {
        let sparseness = self.turns().div_ceil(FULLY_REPORTED).next_power_of_two();
        self.turns().is_multiple_of(CENSUS_INTERVAL * sparseness)
    }

    /// Brings the founders, or else takes one turn. It gives a census if one is to be reported.
    pub fn advance(&mut self, execution: &Execution) -> Option<Census> {
        if self.has_begun() {
            let goals = self.choose_goals();
            self.swim(&goals, None, execution);
            self.end_turn(&goals);
        } else {
            self.found();
        }
        self.take_any_census(execution)
    }

    fn end_turn(&mut self, goals: &[Option<Goal>]) {
        self.ledger.turns += 1;
        self.eat(goals);
        let children = self.mate(goals);

        let (ledger, before) = (&mut self.ledger, self.swimmers.len());
        ledger.unstable += self.swimmers.iter().filter(|it| it.is_unstable).count() as u64;
        let lifespan = self.config.pond.lifespan;
        self.swimmers
            .retain(|it| !it.is_unstable && it.life.energy > 0.0 && it.life.age() < lifespan);
        ledger.deaths += (before - self.swimmers.len()) as u64;
        self.swimmers.extend(children);

        let by_turn = |turn: u64| (self.config.pond.food * TURN * turn as f64) as usize;
        self.add_food(by_turn(self.ledger.turns) - by_turn(self.ledger.turns - 1));
    }

    /// Of those that reach one bit of food, the nearest gets it.
    fn eat(&mut self, goals: &[Option<Goal>]) {
        let (pond, ledger) = (&self.config.pond, &mut self.ledger);
        let claim = |(eater, goal): (usize, &Option<Goal>)| {
            let Sought::Food(bit) = goal.as_ref()?.sought else { return None };
            let gap = pond.offset(self.swimmers[eater].life.position, ledger.food[bit]).length();
            (gap <= pond.reach).then_some((bit, gap, eater))
        };
        let mut claims: Vec<_> = goals.iter().enumerate().filter_map(claim).collect();
        // From the last bit, so that taking one moves none that is still to be taken.
        claims.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
        claims.dedup_by_key(|claim| claim.0);
        for (bit, _, eater) in claims {
            let life = &mut self.swimmers[eater].life;
            life.energy += pond.food_energy;
            life.meals = life.meals.saturating_add(1);
            ledger.food.swap_remove(bit);
            ledger.meals += 1;
        }
    }

    fn add_food(&mut self, bits: usize) {
        let (pond, ledger) = (&self.config.pond, &mut self.ledger);
        let rng = &mut stream(self.config.seed, &[FOOD, ledger.turns]);
        let room = (pond.max_food as usize).saturating_sub(ledger.food.len());
        ledger.food.extend((0..bits.min(room)).map(|_| pond.anywhere(rng)));
    }
}

/// A pond is a box about the origin.
impl PondSettings {
    /// Its highest corner.
    #[doc(hidden)]
    pub fn half_size(&self) -> DVec3 {
        DVec3::new(self.size, self.size, self.depth) / 2.0
    }

    fn anywhere(&self, rng: &mut Rng) -> DVec3 {
        self.half_size() * DVec3::from_array([(); 3].map(|()| 2.0 * rng.random::<f64>() - 1.0))
    }

    /// The shortest way between two of its points, which may be through a side.
    fn offset(&self, from: DVec3, to: DVec3) -> DVec3 {
        let shorter = |way: f64| {
            if way.abs() > self.size / 2.0 { way - self.size.copysign(way) } else { way }
        };
        DVec3::new(shorter(to.x - from.x), shorter(to.y - from.y), to.z - from.z)
    }

    /// What leaves by one side enters by the opposite one.
    fn wrapped(&self, point: DVec3) -> DVec3 {
        let wrap = |along: f64| libm::remainder(along, self.size);
        DVec3::new(wrap(point.x), wrap(point.y), point.z)
    }
}
