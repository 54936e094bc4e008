//! A creature's trial as a recording, which pictures, pages and glTF are made from.

pub(crate) mod pond;

use std::path::Path;

use anyhow::ensure;
use sphyl_evolve::{Execution, Measures, Status, Task, Trial, TrialPlan, run_trials};
use sphyl_genome::{BRAIN_RATE, Colours, Phenotype};
use sphyl_physics::Link;
use sphyl_physics::mjcf::Options;
use sphyl_render::{FRAME_RATE, Frame, Recording, Rgb, Solid, distinct_colour};

use crate::input::model_file::ModelFile;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

// A frame is taken at each tick of the brain.
const _: () = assert!(FRAME_RATE == BRAIN_RATE);

/// The most seconds that anyone may ask for.
pub(crate) const LONGEST_RECORDING: f64 = 600.0;
/// The most links, summed over every subject and every recorded frame: about 600 MB.
pub(crate) const MAX_POSES: f64 = 1e7;

/// A rival is dark and all of one colour, so that it is never taken for the creature on show.
const RIVAL_COLOUR: Rgb = [66, 82, 116];
const CUBE_COLOUR: Rgb = [236, 252, 240];

/// Refuses more seconds of this many links than fit in memory.
pub(crate) fn check_length(links: usize, seconds: f64) -> anyhow::Result<()> {
    let longest = longest_for(links);
    ensure!(
        seconds <= longest,
        bad_input(format!("--duration: {links} links can be followed for at most {longest:.0} s"))
    );
    Ok(())
}

/// The seconds of this many links that fit in memory.
pub(crate) fn longest_for(links: usize) -> f64 {
    MAX_POSES / (links as f64 * FRAME_RATE)
}

/// The colour of each link, where one colour must stand for it.
pub fn link_colours(phenotype: &Phenotype) -> Vec<Rgb> {
    let own = phenotype.colours.as_ref().map(Colours::at_rest).unwrap_or_default();
    let colour = |(link, &gene): (usize, &usize)| {
        own.get(link).copied().flatten().unwrap_or(distinct_colour(gene))
    };
    phenotype.genes.iter().enumerate().map(colour).collect()
}

/// The same for all that moves in a trial: the creature, then any rival and any cube.
fn scene_colours(phenotype: &Phenotype, plan: &TrialPlan) -> Vec<Rgb> {
    let rival =
        plan.rival().iter().flat_map(|rival| &rival.body.links).map(|_| RIVAL_COLOUR).collect();
    [link_colours(phenotype), rival, plan.arena.iter().map(|_| CUBE_COLOUR).collect()].concat()
}

/// The scored part of a trial.
pub(crate) fn record_trial(phenotype: &Phenotype, plan: TrialPlan) -> Recording {
    record_trials(&[(phenotype, plan)]).remove(0)
}

/// The same, with a trained model's true forms, and its meshes while its file is still there.
pub(crate) fn record_with_looks(phenotype: &Phenotype, plan: TrialPlan) -> Recording {
    let (mut body, colours) = (plan.place(&phenotype.body), scene_colours(phenotype, &plan));
    let mut recording = record_trial(phenotype, plan);
    let Some(policy) = &phenotype.policy else { return recording };
    let mut options = Options::default();
    (options.visuals, options.floating) = (true, true);
    if let Ok(file) = ModelFile::load(Path::new(policy.design().looks()), options, false) {
        // The body is a run of the file's links. One with no name was given one when it was stored.
        let is_same = |(own, stated): (&Link, &Link)| {
            own.joints.len() == stated.joints.len()
                && (own.name == stated.name || stated.name.is_empty())
        };
        let mut runs = file.scene.body.links.windows(body.links.len());
        let run = runs.find(|run| body.links.iter().zip(*run).all(is_same)).unwrap_or_default();
        body.links
            .iter_mut()
            .zip(run)
            .for_each(|(own, stated)| own.visuals.clone_from(&stated.visuals));
    }
    recording.solids = Solid::of_body(&body, &colours);
    recording
}

/// [`record_trial`] for several, which share the lanes of a batch.
pub(crate) fn record_trials(subjects: &[(&Phenotype, TrialPlan)]) -> Vec<Recording> {
    record_and_measure(subjects).into_iter().map(|(recording, _)| recording).collect()
}

/// Whether a task is about the travel that a recording shows. A caption for any other task gives
/// that task's own figure.
pub(crate) fn is_about_travel(task: Task) -> bool {
    matches!(task, Task::Swim | Task::Walk)
}

/// The recordings, each with the measures of its trial.
pub(crate) fn record_and_measure(
    subjects: &[(&Phenotype, TrialPlan)],
) -> Vec<(Recording, Measures)> {
    let mut all_frames = vec![Vec::new(); subjects.len()];
    let trials = subjects.iter().zip(&mut all_frames).map(|((phenotype, plan), frames)| {
        let mut colours = phenotype.colours.clone();
        let links = scene_colours(phenotype, plan).len();
        Trial::new(phenotype, plan.clone()).observed_by(move |moment, simulation| {
            if !moment.settling {
                let mut frame = Frame::of(simulation, links);
                frame.light = moment.light;
                if let Some(colours) = &mut colours {
                    frame.colours = colours.tick(simulation, moment.light.as_slice());
                    frame.colours.resize(links, None);
                }
                frames.push(frame);
            }
        })
    });
    let records = run_trials(trials.collect(), &Execution::default());
    let records = records.expect("nothing can stop these trials");
    let recordings = subjects.iter().zip(all_frames).zip(records);
    let recordings = recordings.map(|(((phenotype, plan), mut frames), record)| {
        let mut body = plan.place(&phenotype.body);
        // A page has no meshes, so it shows the solids that are fitted into them.
        body.links
            .iter_mut()
            .flat_map(|link| &mut link.shapes)
            .for_each(|shape| shape.exact = None);
        // A body that could not be simulated is shown at rest.
        if frames.is_empty() {
            let links = body.rest_poses();
            let centre = links[0].position;
            frames.push(Frame::new(links, centre));
        }
        let solids = Solid::of_body(&body, &scene_colours(phenotype, plan));
        let mut recording = Recording::new(plan.world.clone(), solids, frames);
        recording.unstable = record.status != Status::Ok;
        recording.own_links = phenotype.body.links.len();
        (recording, record.measures)
    });
    recordings.collect()
}

pub(crate) fn warn_if_unstable(recording: &Recording, path: &Path) {
    if recording.unstable {
        let (path, end) = (path.display(), recording.duration());
        output::warn(format!("{path}: its motion blew up at {end:.2} s, and is not shown further"));
    }
}
