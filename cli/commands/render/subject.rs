//! A creature or a model, opened and checked, but not yet run.

use std::path::Path;

use sphyl_evolve::{Figure, Task, Trial, TrialPlan};
use sphyl_genome::Phenotype;
use sphyl_render::{FRAME_RATE, Recording};

use super::Args;
use crate::input::against::Rival;
use crate::input::model_file::is_model;
use crate::input::motion::Drive;
use crate::input::names::short_name;
use crate::input::shown_model::{MODEL_DURATION, ShownModel};
use crate::recording::{is_about_travel, record_with_looks};
use crate::terminal::failure::bad_input;

pub(super) struct Subject<'a> {
    pub(super) path: &'a Path,
    pub(super) name: String,
    /// Of its whole trial, for a caption that is not to give its travel.
    pub(super) headline: Option<Figure>,
    kind: Kind<'a>,
}

#[allow(clippy::large_enum_variant, reason = "a picture has few")]
enum Kind<'a> {
    Creature(Phenotype, TrialPlan),
    Model(ShownModel<'a>),
}

impl<'a> Subject<'a> {
    pub(super) fn open(path: &'a Path, rival: &Rival, args: &'a Args) -> anyhow::Result<Self> {
        let refuse = |cause: String| bad_input(format!("{}: {cause}", path.display()));
        if is_model(path) {
            if rival.is_given() {
                return Err(refuse("--against needs a creature, and this is a model".into()));
            }
            let model = ShownModel::open(path, &args.model, args.dt)?;
            let name = model.name.clone();
            return Ok(Self { path, name, headline: None, kind: Kind::Model(model) });
        }
        let mut creature = rival.meet(path)?;
        let grown =
            creature.grow().map_err(|reason| refuse(format!("it grows no body: {reason}")))?;
        creature.settings.physics.dt = args.dt.unwrap_or(creature.settings.physics.dt);
        let mut plan = creature.trial_plan(&grown);
        if creature.settings.task == Task::Gymnasium {
            // An episode may end early.
            plan.duration = Trial::new(&grown, plan.clone()).run().measures.duration.max(plan.dt);
        }
        let has_headline = !args.no_captions && !is_about_travel(creature.settings.task);
        let headline = has_headline.then(|| creature.headline(&grown)).flatten();
        let name = creature.name.unwrap_or_else(|| short_name(path));
        Ok(Self { path, name, headline, kind: Kind::Creature(grown, plan) })
    }

    /// How long it runs unless told otherwise, in seconds.
    pub(super) fn duration(&self) -> f64 {
        match &self.kind {
            Kind::Creature(_, plan) => plan.duration,
            Kind::Model(_) => MODEL_DURATION,
        }
    }

    /// Whether it will move of itself.
    pub(super) fn is_driven(&self, args: &Args) -> bool {
        matches!(self.kind, Kind::Creature(..)) || matches!(args.model.drive, Drive::Sine)
    }

    /// Whether it is a bout, which is shown from start to end and has no cycle to show.
    pub(super) fn is_a_bout(&self) -> bool {
        matches!(&self.kind, Kind::Creature(_, plan) if plan.arena.is_some())
    }

    pub(super) fn links(&self) -> usize {
        match &self.kind {
            Kind::Creature(phenotype, plan) => plan.place(&phenotype.body).links.len(),
            Kind::Model(model) => model.file.scene.body.links.len(),
        }
    }

    /// Its motion from the start until `end`, or a little later.
    pub(super) fn record(&self, end: f64) -> anyhow::Result<Recording> {
        let duration = end + 1.0 / FRAME_RATE;
        match &self.kind {
            Kind::Creature(phenotype, plan) => {
                let mut plan = plan.clone();
                plan.duration = duration;
                Ok(record_with_looks(phenotype, plan))
            }
            Kind::Model(model) => model.record(duration),
        }
    }
}
