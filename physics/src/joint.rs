//! Joints, and Sims' seven types built from them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::softness::Softness;

/// The motion that a joint allows. Coordinates are MuJoCo's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// Any motion; only as the single joint of a link without a parent. `qpos` is the link's
    /// position and quaternion (w x y z); `qvel` is its origin's velocity in the world's axes,
    /// then its angular velocity in its own.
    Free,
    /// Any turn about the anchor. `qpos` is a quaternion; `qvel` is in the link's axes.
    Ball,
    /// A turn about this axis, given in the link's frame.
    Hinge(DVec3),
    /// A shift along this axis, given in the link's frame.
    Slide(DVec3),
}

impl JointKind {
    /// How many numbers it has in `qvel`.
    pub fn degrees_of_freedom(self) -> usize {
        match self {
            Self::Free => 6,
            Self::Ball => 3,
            Self::Hinge(_) | Self::Slide(_) => 1,
        }
    }

    /// How many numbers it has in `qpos`.
    pub fn coordinates(self) -> usize {
        self.degrees_of_freedom() + usize::from(matches!(self, Self::Free | Self::Ball))
    }
}

/// One joint between a link and its parent. Angles are in radians.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// For messages and exported files; may be empty.
    pub name: String,
    /// The motion that it allows.
    pub kind: JointKind,
    /// The point that it turns about, in the link's frame.
    pub anchor: DVec3,
    /// Its stops. A ball joint uses only the upper one, on the whole angle turned.
    pub range: Option<[f64; 2]>,
    /// A hinge's or slide's coordinate in the rest pose.
    pub reference: f64,
    /// The coordinate to which a hinge's or slide's spring pulls.
    pub spring_reference: f64,
    /// A spring, per unit of displacement.
    pub stiffness: f64,
    /// A damper, per unit of speed.
    pub damping: f64,
    /// Inertia added to each degree of freedom, as of a geared rotor.
    pub armature: f64,
    /// The most force of dry friction on each degree of freedom.
    pub friction_loss: f64,
    /// How that friction creeps.
    #[doc(hidden)]
    pub friction_softness: Softness,
    /// How far before a stop it starts to be felt, and how soft it is, in a compliant world.
    #[doc(hidden)]
    pub stop: (f64, Softness),
}

impl Joint {
    /// A joint at the link's origin with no stops, spring or damper.
    pub fn new(kind: JointKind) -> Self {
        Self {
            name: String::new(),
            kind,
            anchor: DVec3::ZERO,
            range: None,
            reference: 0.0,
            spring_reference: 0.0,
            stiffness: 0.0,
            damping: 0.0,
            armature: 0.0,
            friction_loss: 0.0,
            friction_softness: Softness::default(),
            stop: Default::default(),
        }
    }
}

/// Sims' joint types, for a part that lies along its own x axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JointType {
    /// Welded.
    Rigid,
    /// Bends about z.
    Revolute,
    /// Twists about x.
    Twist,
    /// Bends about z, then about y.
    Universal,
    /// Bends about z, then twists.
    BendTwist,
    /// Twists, then bends about z.
    TwistBend,
    /// A ball joint.
    Spherical,
}

impl JointType {
    /// All seven.
    pub const ALL: [Self; 7] = [
        Self::Rigid,
        Self::Revolute,
        Self::Twist,
        Self::Universal,
        Self::BendTwist,
        Self::TwistBend,
        Self::Spherical,
    ];

    /// The axis of each degree of freedom, in the part's frame.
    pub fn axes(self) -> &'static [DVec3] {
        match self {
            Self::Rigid => &[],
            Self::Revolute => &[DVec3::Z],
            Self::Twist => &[DVec3::X],
            Self::Universal => &[DVec3::Z, DVec3::Y],
            Self::BendTwist => &[DVec3::Z, DVec3::X],
            Self::TwistBend => &[DVec3::X, DVec3::Z],
            Self::Spherical => &DVec3::AXES,
        }
    }

    /// The joints that make this type, with stops at ± `limits[i]` on degree of freedom i.
    /// A ball joint has one stop, `limits[0]`.
    pub fn joints(self, limits: [f64; 3]) -> Vec<Joint> {
        let limited = |kind, range| Joint { range: Some(range), ..Joint::new(kind) };
        if self == Self::Spherical {
            return vec![limited(JointKind::Ball, [0.0, limits[0]])];
        }
        let hinge = |(&axis, limit): (_, f64)| limited(JointKind::Hinge(axis), [-limit, limit]);
        self.axes().iter().zip(limits).map(hinge).collect()
    }
}
