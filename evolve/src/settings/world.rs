//! The settings that change a task's world. docs/worlds.md describes them for users.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::stream;
use sphyl_physics::{BoxDrag, Ripple, Terrain, World};

/// The purpose of the random stream that shapes the terrain.
const TERRAIN: u64 = 0x7E44;
/// The longest ripple is this many times `bump_length`, and the shortest that many times shorter.
const SPREAD: f64 = 4.0 / 3.0;

/// Gravity, ground, water and motors. Each setting matters only to the tasks whose world has the thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WorldSettings {
    /// On land, in m/s².
    pub gravity: f64,
    /// Of every contact.
    pub friction: Friction,
    /// In kg/m³.
    pub water_density: f64,
    /// The law of the water's drag on boxes.
    pub box_drag: DragLaw,
    /// The water's lift on flat boxes, as a share of a thin plate's.
    pub lift: f64,
    /// The joint speed at which a motor has no torque left, in rad/s; 0 if motors lose none.
    pub no_load_speed: f64,
    /// How steeply the ground rises toward +x, in degrees.
    pub slope: f64,
    /// The root mean square height of the ground's bumps, in metres.
    pub roughness: f64,
    /// The usual distance from one bump to the next, in metres.
    pub bump_length: f64,
    /// Chooses the bumps.
    pub terrain_seed: u64,
}

/// How the drag on a box grows with its speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DragLaw {
    /// In proportion, as Sims had it.
    Linear,
    /// With the square.
    Quadratic,
}

/// Coulomb's coefficient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", try_from = "Written")]
#[non_exhaustive]
pub enum Friction {
    /// Whatever the creature's own parts have.
    Parts,
    /// This, in place of theirs.
    #[serde(untagged)]
    Everywhere(f64),
}

const FRICTIONS: &str = "expected a number or \"parts\"";

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or \"parts\"")]
enum Written {
    Number(f64),
    Word(String),
}

impl TryFrom<Written> for Friction {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match written {
            Written::Number(coefficient) => Ok(Self::Everywhere(coefficient)),
            Written::Word(word) if word == "parts" => Ok(Self::Parts),
            Written::Word(word) => {
                super::parse_number(&word).map(Self::Everywhere).ok_or(FRICTIONS)
            }
        }
    }
}

impl Friction {
    /// The coefficient, if it is not left to the parts.
    pub(crate) fn coefficient(self) -> Option<f64> {
        match self {
            Self::Parts => None,
            Self::Everywhere(coefficient) => Some(coefficient),
        }
    }
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            gravity: 9.81,
            friction: Friction::Parts,
            water_density: 1000.0,
            box_drag: DragLaw::Linear,
            lift: 0.0,
            no_load_speed: 0.0,
            slope: 0.0,
            roughness: 0.0,
            bump_length: 1.0,
            terrain_seed: 1,
        }
    }
}

impl WorldSettings {
    /// The most `roughness` for each metre of `bump_length`. The steepest places are then cliffs.
    pub(crate) const STEEPEST_BUMPS: f64 = 0.08;

    /// A task's world under these settings. Friction and the motors' law are set with the body.
    pub(crate) fn shape(&self, mut world: World) -> World {
        if let Some(water) = &mut world.water {
            (water.density, water.lift) = (self.water_density, self.lift);
            water.box_drag = match self.box_drag {
                DragLaw::Linear => BoxDrag::Linear,
                DragLaw::Quadratic => BoxDrag::Quadratic,
            };
        }
        if let Some(ground) = &mut world.ground {
            world.gravity = world.gravity.normalize_or_zero() * self.gravity;
            if self.slope > 0.0 {
                let (sin, cos) = libm::sincos(self.slope.to_radians() / 2.0);
                ground.pose.orientation = DQuat::from_xyzw(0.0, -sin, 0.0, cos);
            }
            ground.terrain = (self.roughness > 0.0).then(|| self.terrain());
        }
        world
    }

    /// Ripples of equal height, one in each sixth of the compass, so that no way is an easy one.
    fn terrain(&self) -> Terrain {
        let rng = &mut stream(self.terrain_seed, &[TERRAIN]);
        let (count, first) = (Terrain::RIPPLES as f64, PI * rng.random::<f64>());
        let ripple = |index: usize| {
            let bearing = first + PI * (index as f64 + 0.6 * rng.random::<f64>()) / count;
            let wavelength = self.bump_length * libm::pow(SPREAD, 2.0 * rng.random::<f64>() - 1.0);
            let (sin, cos) = libm::sincos(bearing);
            Ripple {
                number: DVec2::new(cos, sin) * (TAU / wavelength),
                // The mean square of a sum of n sines of amplitude a is n a² / 2.
                amplitude: self.roughness * (2.0 / count).sqrt(),
                phase: TAU * rng.random::<f64>(),
            }
        };
        Terrain { ripples: std::array::from_fn(ripple) }
    }
}
