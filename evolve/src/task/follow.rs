//! Following a light, in water or on land: go toward it fast, wherever it is put.

use glam::DVec3;
use sphyl_physics::World;

use super::{Figure, TaskDefinition};
use crate::encoding::GenomeSettings;
use crate::formula::Formula;
use crate::settings::{Config, FitnessSettings, FollowSettings};
use crate::trial::{LightCourse, Measures, TrialPlan};

/// Where the first lights of the first trials are: the corners of a tetrahedron, which seen from
/// above are two opposite pairs. No one way of going comes nearer to more than half of them.
const CORNERS: [DVec3; 4] = [
    DVec3::new(1.0, 1.0, 1.0),
    DVec3::new(-1.0, -1.0, 1.0),
    DVec3::new(1.0, -1.0, -1.0),
    DVec3::new(-1.0, 1.0, -1.0),
];

pub(super) struct Follow(fn() -> World);

pub(super) const SWIM: Follow = Follow(World::sea);
pub(super) const WALK: Follow = Follow(World::land);

impl TaskDefinition for Follow {
    fn world(&self) -> World {
        self.0()
    }

    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64 {
        let size = libm::pow(measures.body_length, settings.length_exponent);
        measures.light_speed * (1.0 - measures.leap_penalty) / size
    }

    fn measures(&self) -> &'static [&'static str] {
        &[]
    }

    fn feat(&self, measures: &Measures) -> String {
        let Measures { light_approach, duration, lights_reached, .. } = measures;
        format!(
            "nears its lights by {light_approach:.2} m in {duration:.1} s, and reaches {lights_reached}"
        )
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        let Measures { light_speed, light_approach, lights_reached, duration, .. } = *measures;
        let nearer = format!("{light_approach:.2} m nearer to its lights");
        vec![
            Figure::new("Approach", light_speed, "m/s", nearer),
            Figure::new("Lights reached", lights_reached, "", format!("in {duration:.1} s")),
        ]
    }

    fn objection(&self, config: &Config) -> Option<String> {
        let is_blind = matches!(config.genome, GenomeSettings::Biomorph(_));
        is_blind.then(|| "a biomorph has no senses, so it cannot follow a light".into())
    }

    /// A preset's formula is about travel.
    fn set_defaults(&self, config: &mut Config) {
        config.fitness.formula = Formula::default();
        config.genome.see_lights(self.lights());
    }

    fn lights(&self) -> usize {
        1
    }

    fn trials(&self, config: &Config) -> usize {
        config.follow.trials as usize
    }

    fn stage(&self, config: &Config, index: usize, plan: &mut TrialPlan) {
        let FollowSettings { distance, reach, patience, .. } = config.follow;
        let on_land = plan.world.ground.is_some();
        plan.light = Some(LightCourse {
            first: CORNERS.get(index).map(|&at| if on_land { at.with_z(0.0) } else { at }),
            seed: index as u64,
            distance: [distance; 2],
            reach,
            patience,
            once: false,
        });
    }

    /// The square of the mean root. Going straight at one light of four earns a sixteenth of that
    /// trial's score, where the plain mean would give a quarter.
    fn combine(&self, scores: &[f64]) -> f64 {
        let root = scores.iter().map(|score| score.sqrt()).sum::<f64>() / scores.len() as f64;
        root * root
    }

    fn racing_share(&self, config: &Config) -> f64 {
        config.follow.racing
    }
}
