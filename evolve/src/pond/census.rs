//! Counting and measuring the living.

use std::collections::BTreeMap;

use super::swimmer::{Life, Swimmer, Tally};
use super::{CENSUS_INTERVAL, Ledger, Pond};
use crate::population::Creature;
use crate::settings::Task;
use crate::trial::{Execution, Kind, Measuring, Trial, TrialPlan, body_length, run_trials};

/// The seconds of the trial that shows a newborn's kind, and the measures that a taste reads.
const TRIAL: f64 = 3.0;

/// How things stand: a row of stats.csv. docs/pond.md says what each is.
#[derive(Clone, Debug, Default)]
pub struct Census {
    pub time: f64,
    pub population: usize,
    pub births: u64,
    pub food: usize,
    pub mean_speed: f64,
    pub deaths: u64,
    pub stillbirths: u64,
    pub unstable: u64,
    pub meals: u64,
    pub mean_generation: f64,
    pub mean_power: f64,
    pub efficiency: f64,
    pub mean_length: f64,
    pub mean_mass: f64,
    pub mean_parts: f64,
    pub kinds: BTreeMap<Kind, usize>,
}

impl Pond {
    /// Speeds and powers are of the time since the last census was reported.
    pub fn census(&self) -> Census {
        let Ledger { births, deaths, stillbirths, unstable, meals, .. } = self.ledger;
        let (mut recent, mut kinds) = (Tally::default(), BTreeMap::new());
        for Swimmer { life, .. } in &self.swimmers {
            recent.add(life.recent);
            life.kind.into_iter().for_each(|kind| *kinds.entry(kind).or_default() += 1);
        }
        let population = self.swimmers.len();
        let mean = |of: fn(&Swimmer) -> f64| {
            self.swimmers.iter().fold(0.0, |sum, it| sum + of(it)) / population.max(1) as f64
        };
        Census {
            time: self.time(),
            population,
            births,
            food: self.ledger.food.len(),
            mean_speed: recent.rate(recent.approach),
            deaths,
            stillbirths,
            unstable,
            meals,
            mean_generation: mean(|it| it.life.individual.generation.into()),
            mean_power: recent.rate(recent.work),
            // The floor keeps a limp swimmer that drifts from seeming endlessly efficient.
            efficiency: 1000.0 * recent.rate(recent.approach) / recent.rate(recent.work).max(1.0),
            mean_length: mean(|it| body_length(&it.phenotype.body)),
            mean_mass: mean(|it| it.phenotype.body.mass()),
            mean_parts: mean(|it| it.phenotype.body.links.len() as f64),
            kinds,
        }
    }

    /// The mean speed of the living toward their goals, over their whole lives.
    pub fn lifelong_speed(&self) -> f64 {
        let mut lifelong = Tally::default();
        self.swimmers.iter().for_each(|it| lifelong.add(it.life.lifelong));
        lifelong.rate(lifelong.approach)
    }

    pub(super) fn take_any_census(&mut self, execution: &Execution) -> Option<Census> {
        if !self.turns().is_multiple_of(CENSUS_INTERVAL) {
            return None;
        }
        self.measure_newborns(execution);
        if let Some(fastest) = self.adults_by_speed().first() {
            self.ledger.champion = Some(fastest.individual.clone());
        }
        let census = self.has_reported().then(|| self.census())?;
        self.swimmers.iter_mut().for_each(|it| it.life.recent = Tally::default());
        Some(census)
    }

    fn measure_newborns(&mut self, execution: &Execution) {
        let (taste, swim) = (&self.config.pond.taste, Task::Swim.definition());
        let measuring = Measuring::only(&[&taste.measures()[..], &["kind"]].concat());
        let plan = TrialPlan { duration: TRIAL, measuring, ..self.plan.clone() };
        let mut newborns: Vec<_> =
            self.swimmers.iter_mut().filter(|it| it.life.appeal.is_none()).collect();
        let trials = newborns.iter().map(|it| Trial::new(&it.phenotype, plan.clone())).collect();
        let records = run_trials(trials, &execution.unstoppable()).expect("nothing stops them");
        for (newborn, record) in newborns.iter_mut().zip(records) {
            let score = swim.fitness(&record.measures, &self.config.fitness);
            let appeal = taste.value(score, &record.measures);
            newborn.life.appeal = Some(if appeal.is_finite() { appeal } else { f64::MIN });
            newborn.life.kind = record.kind;
        }
    }

    /// The fastest toward their goals first. The young have had too few goals to be judged.
    fn adults_by_speed(&self) -> Vec<&Life> {
        let lives = self.swimmers.iter().map(|it| &it.life);
        let mut adults: Vec<_> = lives.filter(|it| it.age() >= self.config.pond.maturity).collect();
        adults.sort_by(|a, b| b.speed().total_cmp(&a.speed()));
        adults
    }

    /// The fastest adult at the last census that found any, or else the first founder. It is not
    /// yet scored.
    pub fn champion(&self) -> Option<Creature> {
        Some(Creature::out_of_pond(self.ledger.champion.as_ref()?, &self.config))
    }

    /// The fastest adult of each kind, the fastest first. They are not yet scored.
    pub fn gallery(&self) -> Vec<(Kind, Creature)> {
        let mut gallery: Vec<(Kind, Creature)> = Vec::new();
        for life in self.adults_by_speed() {
            if let Some(kind) = life.kind.filter(|kind| gallery.iter().all(|it| it.0 != *kind)) {
                gallery.push((kind, Creature::out_of_pond(&life.individual, &self.config)));
            }
        }
        gallery
    }
}
