//! A short trial that tells whether a creature is worth a person's look: whether it holds
//! together, moves, and can be told from another.

use glam::DVec3;
use sphyl_genome::Phenotype;
use sphyl_physics::Simulation;

use crate::settings::Config;
use crate::trial::{Execution, Status, Trial, TrialPlan, run_trials};

/// In seconds.
const DURATION: f64 = 3.0;
/// Ticks between samples: a prime, so that no common rhythm looks still.
const SAMPLE_TICKS: u32 = 17;
/// A change from black to white counts as a shift by this share of the body's length.
const COLOUR_WEIGHT: f64 = 0.15;

/// What a creature looks like at a few moments.
pub(super) struct Preview {
    /// For each moment, opposite corners of each shape, in the first link's frame.
    corners: Vec<Vec<DVec3>>,
    /// For each moment and each coloured link: red, green and blue, from 0 to 1.
    colours: Vec<DVec3>,
    body_length: f64,
    /// How far it went, in body lengths.
    pub(super) travel: f64,
}

impl Preview {
    /// `None` for each creature whose simulation fails.
    pub(super) fn of_all(phenotypes: &[&Phenotype], config: &Config) -> Vec<Option<Self>> {
        let plan = TrialPlan { duration: DURATION, ..config.trial_plan() };
        let mut seen = vec![(Vec::new(), Vec::new()); phenotypes.len()];
        let trials = phenotypes.iter().zip(&mut seen).map(|(&phenotype, (corners, colours))| {
            let mut paint = phenotype.colours.clone();
            Trial::new(phenotype, plan.clone().against(phenotype, None)).observed_by(
                move |moment, simulation| {
                    if moment.settling {
                        return;
                    }
                    let painted =
                        paint.as_mut().map(|paint| paint.tick(simulation, moment.light.as_slice()));
                    if moment.tick > 0 && moment.tick.is_multiple_of(SAMPLE_TICKS) {
                        corners.push(corners_of(phenotype, simulation));
                        let levels = |rgb: [u8; 3]| DVec3::from_array(rgb.map(f64::from)) / 255.0;
                        colours.extend(painted.into_iter().flatten().flatten().map(levels));
                    }
                },
            )
        });
        let records = run_trials(trials.collect(), &Execution::default()).unwrap_or_default();
        let looks = records.into_iter().zip(seen).map(|(record, (corners, colours))| {
            let body_length = record.measures.body_length.max(f64::MIN_POSITIVE);
            let travel = record.measures.distance / body_length;
            (record.status == Status::Ok).then_some(Self { corners, colours, body_length, travel })
        });
        looks.collect()
    }

    /// How far its parts move against each other between samples, in body lengths.
    pub(super) fn liveliness(&self) -> f64 {
        let later = self.corners.iter().skip(1).flatten();
        root_mean_square(self.corners.iter().flatten().zip(later)) / self.body_length
    }

    /// How unlike two creatures look, in body lengths; 1 if they differ in their number of parts.
    pub(super) fn difference(&self, other: &Self) -> f64 {
        let size = |look: &Self| (look.corners.first().map(Vec::len), look.colours.len());
        if size(self) != size(other) {
            return 1.0;
        }
        let corners = self.corners.iter().flatten().zip(other.corners.iter().flatten());
        root_mean_square(corners) / self.body_length
            + COLOUR_WEIGHT * root_mean_square(self.colours.iter().zip(&other.colours))
    }
}

fn corners_of(phenotype: &Phenotype, simulation: &dyn Simulation) -> Vec<DVec3> {
    let root_from_world = simulation.link_pose(0).inverse();
    let mut corners = Vec::new();
    for (index, link) in phenotype.body.links.iter().enumerate() {
        let root_from_link = root_from_world * simulation.link_pose(index);
        for shape in &link.shapes {
            let (core, radius) = shape.geometry.core_and_radius();
            corners.extend(
                [1.0, -1.0].map(|end| root_from_link * shape.pose * (end * (core + radius))),
            );
        }
    }
    corners
}

/// Of the distances within pairs; 0 for no pairs.
fn root_mean_square<'a>(pairs: impl Iterator<Item = (&'a DVec3, &'a DVec3)>) -> f64 {
    let (sum, count) =
        pairs.fold((0.0, 0.0), |(sum, count), (a, b)| (sum + a.distance_squared(*b), count + 1.0));
    (sum / f64::max(count, 1.0)).sqrt()
}
