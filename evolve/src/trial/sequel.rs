//! A longer trial of the same plan would only repeat the first, up to that one's end. So it goes on
//! from there, and gives the record that it would have given from the start.

use std::sync::{Arc, Mutex};

use sphyl_physics::{Lane, Next};

use super::meter::Meter;
use super::scheduler::{LaneJob, Suspended, lock};
use super::{Measuring, Progress, Trial, TrialPlan};

/// What the jobs of one creature's two trials share.
pub(crate) struct Sequel<'a> {
    plan: TrialPlan,
    /// The longer trial, once the first has run to its end.
    begun: Mutex<Option<(Trial<'a>, Suspended)>>,
}

impl<'a> Sequel<'a> {
    /// `None` unless `plan` is `first` for longer. Every first trial must feed a second meter,
    /// which pays only if that takes none of the costlier measures.
    pub(crate) fn new(first: &TrialPlan, plan: TrialPlan) -> Option<Arc<Self>> {
        let TrialPlan { duration, stretches, .. } = plan;
        let is_longer = duration > first.duration
            && plan == TrialPlan { duration, stretches, early_stop: None, ..first.clone() };
        let is_plain = (plan.measuring, plan.progress)
            == (Measuring::only(&[]), Progress::Distance)
            && plan.light.is_none()
            && plan.arena.is_none();
        (is_longer && is_plain).then(|| Arc::new(Self { plan, begun: Mutex::new(None) }))
    }

    pub(crate) fn has_plan(&self, plan: &TrialPlan) -> bool {
        self.plan == *plan
    }

    /// Call it on the job of either trial, before that is queued.
    pub(super) fn attach<K>(self: Arc<Self>, job: &mut LaneJob<'a, K>) {
        if !self.has_plan(&job.trial.plan) {
            let meter = Meter::new(job.trial.phenotype, self.plan.ticks());
            (job.trial.sequel_meter, job.sequel) = (Some(Box::new(meter)), Some(self));
        } else if let Some((trial, suspended)) = lock(&self.begun).take() {
            (job.trial, job.suspended) = (trial, Some(suspended));
        }
    }

    /// Takes over the brain and the lane's state from a first trial that has just ended.
    pub(super) fn begin(&self, first: Trial<'a>, lane: &mut Lane<'_>) {
        let Some(meter) = first.sequel_meter.filter(|_| first.tick == first.ticks) else { return };
        let (plan, ticks) = (self.plan.clone(), self.plan.ticks());
        let mut trial = Trial { plan, ticks, meter: *meter, sequel_meter: None, ..first };
        if let Next::Steps(due) = trial.advance(lane) {
            *lock(&self.begun) = Some((trial, Suspended::new(lane, due)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::population::Creature;
    use crate::trial::{Execution, Job, Perturbation, Stage, run_jobs};

    fn plans(creature: &Creature, dt: f64) -> (TrialPlan, TrialPlan) {
        let measuring = Measuring::only(&[]);
        let first = TrialPlan { dt, duration: 2.0, measuring, ..creature.settings.trial_plan() };
        (first.clone(), TrialPlan { duration: 12.0, stretches: 6, ..first })
    }

    fn from_the_zoo(name: &str) -> Creature {
        let zoo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../zoo");
        Creature::open(&zoo.join(name).with_extension("json")).unwrap()
    }

    #[test]
    fn a_sequel_gives_the_record_of_the_whole_trial() {
        // One step does not divide a tick, and one is longer than a tick.
        let cases = [("hopper", 1.0 / 120.0), ("strider", 0.007), ("eel", 0.025)];
        for (name, dt) in cases {
            let creature = from_the_zoo(name);
            let (phenotype, (first, longer)) = (creature.grow().unwrap(), plans(&creature, dt));
            // No creature gets so far, so that first trial ends early, and leaves nothing.
            for early_stop in [None, Some(1e6)] {
                let first = TrialPlan { early_stop, ..first.clone() };
                let sequel = Sequel::new(&first, longer.clone()).unwrap();
                for (plan, leaves_a_start) in [(&first, early_stop.is_none()), (&longer, false)] {
                    let trial = || Trial::new(&phenotype, plan.clone());
                    let sequel_of_job = Some(Arc::clone(&sequel));
                    let job =
                        Job { key: (), trial: trial(), stage: Stage::Early, sequel: sequel_of_job };
                    let mut records = Vec::new();
                    run_jobs(vec![job], &Execution::default(), |(), record| {
                        records.push(record);
                        Vec::new()
                    });
                    assert_eq!(records, [trial().run()], "{name}");
                    assert_eq!(lock(&sequel.begun).is_some(), leaves_a_start, "{name}");
                }
            }
        }
    }

    #[test]
    fn a_trial_from_another_start_is_no_sequel() {
        let (first, longer) = plans(&from_the_zoo("eel"), 0.01);
        let nudge = Some(Perturbation::slight(1));
        assert!(Sequel::new(&first, TrialPlan { nudge, ..longer }).is_none());
    }
}
