//! The engines and their settings, by name.

use std::fmt;

use serde::Serialize;
use sphyl_physics::{Body, ContactModel, World};

use crate::error::{EngineError, NO_RAPIER};
use crate::mujoco::{Mujoco, Settings};
#[cfg(feature = "rapier")]
use crate::rapier::{Rapier, RapierJoints};

/// An engine, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// Ours as evolution uses it, with a body in every lane.
    Sphyl,
    /// The same motion, one body at a time.
    SphylAlone,
    /// Ours, with explicit contact springs as Sims had them.
    SphylExplicit,
    /// Ours, on harder ground.
    SphylHard,
    /// Rapier, with impulse joints.
    RapierImpulse,
    /// Rapier, with multibody joints.
    RapierMultibody,
    /// MuJoCo's `implicitfast` integrator, its fastest that is stable.
    Mujoco,
    /// MuJoCo's `discrete` integrator.
    MujocoDiscrete,
    /// MuJoCo's fourth-order integrator, its most accurate for smooth motion.
    MujocoRk4,
    /// MuJoCo with stiff contacts and stops and round friction cones, as `export` asks for.
    MujocoStiff,
}

/// Whose engine it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are names")]
pub enum Family {
    Sphyl,
    Rapier,
    Mujoco,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["Sphyl", "Rapier", "MuJoCo"][*self as usize])
    }
}

impl Family {
    /// Its name and its version here.
    pub fn release(self) -> String {
        let version = match self {
            Self::Sphyl => Some(env!("CARGO_PKG_VERSION").into()),
            #[cfg(feature = "rapier")]
            Self::Rapier => Some(rapier3d::VERSION.into()),
            #[cfg(not(feature = "rapier"))]
            Self::Rapier => None,
            Self::Mujoco => Mujoco::installed().ok().map(|it| it.version().to_owned()),
        };
        version.map_or_else(|| self.to_string(), |version: String| format!("{self} {version}"))
    }
}

impl Engine {
    /// Every engine, ours first.
    pub const ALL: [Self; 10] = [
        Self::Sphyl,
        Self::SphylAlone,
        Self::SphylExplicit,
        Self::SphylHard,
        Self::RapierImpulse,
        Self::RapierMultibody,
        Self::Mujoco,
        Self::MujocoDiscrete,
        Self::MujocoRk4,
        Self::MujocoStiff,
    ];

    /// The one with this name, in any case; or else a list of the names.
    pub fn named(name: &str) -> Result<Self, String> {
        let names = Self::ALL.map(|engine| engine.to_string());
        let place = names.iter().position(|it| it.eq_ignore_ascii_case(name));
        place.map(|it| Self::ALL[it]).ok_or_else(|| format!("the engines are {}", names.join(", ")))
    }

    /// What tells it from the rest of its family, in words.
    pub fn settings(self) -> &'static str {
        match self {
            Self::Sphyl => "in lanes",
            Self::SphylAlone => "alone",
            Self::SphylExplicit => "explicit contacts",
            Self::SphylHard => "hard ground",
            Self::RapierImpulse => "impulse joints",
            Self::RapierMultibody => "multibody",
            Self::Mujoco => "own contacts",
            Self::MujocoDiscrete => "discrete",
            Self::MujocoRk4 => "RK4",
            Self::MujocoStiff => "stiff contacts",
        }
    }

    /// Whose it is.
    pub fn family(self) -> Family {
        match self {
            Self::Sphyl | Self::SphylAlone | Self::SphylExplicit | Self::SphylHard => Family::Sphyl,
            Self::RapierImpulse | Self::RapierMultibody => Family::Rapier,
            _ => Family::Mujoco,
        }
    }

    /// Why it cannot be run here, if it cannot.
    pub fn check(self) -> Result<(), EngineError> {
        let cause = match self.family() {
            Family::Rapier if !cfg!(feature = "rapier") => NO_RAPIER.into(),
            Family::Mujoco if !Mujoco::installed()?.has(self.mujoco_settings()) => {
                format!("{} lacks that integrator", Family::Mujoco.release())
            }
            _ => return Ok(()),
        };
        Err(EngineError::Unavailable(cause))
    }

    /// What it leaves out of a body and its world, as a sentence without its subject.
    pub fn omissions(self, body: &Body, world: &World) -> Option<String> {
        #[cfg(feature = "rapier")]
        if self.family() == Family::Rapier {
            return Rapier::omissions(body, world, self.rapier_joints());
        }
        if self.family() == Family::Mujoco && !body.springs.is_empty() {
            return Some("takes loop springs for rigid joints".into());
        }
        let has_solids = body.links.iter().any(|link| !link.shapes.is_empty());
        let is_soft = has_solids && world.contact_model == ContactModel::Compliant;
        let has_own_law = self.contact_model().is_some() || self == Self::MujocoStiff;
        (has_own_law && is_soft).then(|| "leaves out soft contacts".into())
    }

    /// The law of contact that one of ours puts in place of a world's own.
    pub fn contact_model(self) -> Option<ContactModel> {
        match self {
            Self::SphylExplicit => Some(ContactModel::Explicit),
            Self::SphylHard => Some(ContactModel::Hard),
            _ => None,
        }
    }

    /// About how many seconds a step of another engine takes on one core of today. It is a count of
    /// work, so that what a budget allows never depends on the machine.
    pub fn cost(self, body: &Body, world: &World) -> f64 {
        let joints = || body.links.iter().flat_map(|link| &link.joints);
        let dofs: f64 = joints().map(|joint| joint.kind.degrees_of_freedom() as f64).sum();
        let parts = joints().count().max(body.links.len()) as f64;
        let (touching, in_water) = match (&world.ground, world.terrain()) {
            (None, _) => (0.0, f64::from(world.water.is_some())),
            (_, Some(terrain)) if terrain.blocks.is_none() => (8.0, 0.0),
            (_, terrain) => (if terrain.is_some() { 2.0 } else { 1.0 }, 0.0),
        };
        let microseconds = match self {
            Self::RapierImpulse => parts * (3.0 + 2.0 * touching + 2.0 * in_water),
            Self::RapierMultibody => parts * (4.0 + 3.0 * touching + 0.012 * dofs * dofs),
            _ => parts * (1.5 + 2.0 * touching) + 0.01 * dofs * dofs + 50.0 * in_water,
        };
        1e-6 * microseconds
    }

    #[cfg(feature = "rapier")]
    /// Of one of Rapier's.
    pub fn rapier_joints(self) -> RapierJoints {
        if self == Self::RapierImpulse { RapierJoints::Impulse } else { RapierJoints::Multibody }
    }

    /// Of one of MuJoCo's.
    pub fn mujoco_settings(self) -> Settings {
        let integrator = match self {
            Self::MujocoDiscrete => "mjINT_DISCRETE",
            Self::MujocoRk4 => "mjINT_RK4",
            _ => "mjINT_IMPLICITFAST",
        };
        Settings { integrator, is_stiff: self == Self::MujocoStiff }
    }
}
