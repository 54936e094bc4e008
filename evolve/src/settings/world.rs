//! The settings that change a task's world. docs/worlds.md describes them for users.

use glam::DQuat;
use serde::{Deserialize, Serialize};
use sphyl_physics::{BoxDrag, World};

use super::terrain::{Recipe, TerrainKind};

/// Gravity, ground, water and motors. Each setting matters only to the tasks whose world has the thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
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
    /// The water that each part carries along, as a share of an ideal fluid's.
    pub added_mass: f64,
    /// The joint speed at which a motor has no torque left, in rad/s; 0 if motors lose none.
    pub no_load_speed: f64,
    /// How steeply the ground rises toward +x, in degrees.
    pub slope: f64,
    /// The kind of ground that `roughness` gives.
    pub terrain: TerrainKind,
    /// In metres: the root mean square height of bumps, the rise of a step, or the mean height of
    /// rubble. At 0 the ground is a plane.
    pub roughness: f64,
    /// The usual distance from one bump to the next, in metres. Treads and rubble scale with it.
    pub bump_length: f64,
    /// Chooses the bumps, steps or rubble.
    pub terrain_seed: u64,
    /// A creature is tried on the terrain of each of these too. In a file, they follow the first in
    /// a list as `terrain_seed`.
    pub further_terrain_seeds: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a whole number, 0 or more, or a list of them")]
enum Seeds {
    One(u64),
    Several(Vec<u64>),
}

macro_rules! stored {
    ($($name:ident: $kind:ty),*) => {
        /// [`WorldSettings`] as a file has them.
        #[derive(Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename = "WorldSettings")]
        struct Stored {
            $($name: $kind,)*
            terrain_seed: Seeds,
        }

        impl From<WorldSettings> for Stored {
            fn from(world: WorldSettings) -> Self {
                let terrain_seed = match world.terrains() {
                    1 => Seeds::One(world.terrain_seed),
                    _ => Seeds::Several([&[world.terrain_seed], &world.further_terrain_seeds[..]].concat()),
                };
                Self { $($name: world.$name,)* terrain_seed }
            }
        }

        impl TryFrom<Stored> for WorldSettings {
            type Error = &'static str;

            fn try_from(stored: Stored) -> Result<Self, Self::Error> {
                let (terrain_seed, further_terrain_seeds) = match stored.terrain_seed {
                    Seeds::One(seed) => (seed, Vec::new()),
                    Seeds::Several(seeds) => {
                        let (first, rest) = seeds.split_first().ok_or("expected at least one seed")?;
                        (*first, rest.into())
                    }
                };
                Ok(Self { $($name: stored.$name,)* terrain_seed, further_terrain_seeds })
            }
        }
    };
}

stored! {
    gravity: f64, friction: Friction, water_density: f64, box_drag: DragLaw, lift: f64,
    added_mass: f64, no_load_speed: f64, slope: f64, terrain: TerrainKind, roughness: f64,
    bump_length: f64
}

impl Default for Stored {
    fn default() -> Self {
        WorldSettings::default().into()
    }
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
            added_mass: 0.0,
            no_load_speed: 0.0,
            slope: 0.0,
            terrain: TerrainKind::Bumps,
            roughness: 0.0,
            bump_length: 1.0,
            terrain_seed: 1,
            further_terrain_seeds: Vec::new(),
        }
    }
}

impl WorldSettings {
    /// What a person should be told of settings that are valid, but do not do what they say.
    #[doc(hidden)]
    pub fn warning(&self) -> Option<&'static str> {
        let is_flat = self.terrain != TerrainKind::Bumps && self.roughness == 0.0;
        is_flat.then_some("`world.terrain` is flat while `world.roughness` is 0; try 0.04")
    }

    pub(crate) fn terrains(&self) -> usize {
        1 + self.further_terrain_seeds.len()
    }

    /// A task's world under these settings. The terrains take turns with each further `condition`.
    /// Friction and the motors' law are set with the body.
    pub(crate) fn shape(&self, mut world: World, condition: usize) -> World {
        if let Some(water) = &mut world.water {
            (water.density, water.lift) = (self.water_density, self.lift);
            water.added_mass = self.added_mass;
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
            let &Self { terrain: kind, roughness: height, bump_length: length, .. } = self;
            let further = (condition % self.terrains()).checked_sub(1);
            let seed = further.map_or(self.terrain_seed, |it| self.further_terrain_seeds[it]);
            let recipe = Recipe { kind, height, length, seed };
            ground.terrain = (height > 0.0).then(|| recipe.terrain());
        }
        world
    }
}
