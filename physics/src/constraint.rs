//! What ties a robot's parts together outside its tree: tendons, equalities and contact pairs.

use glam::DVec3;

use crate::softness::{ContactLaw, Softness};

/// A fixed tendon. Its length is a weighted sum of the positions of hinges and slides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tendon {
    /// For messages and exported files; may be empty.
    pub name: String,
    /// The link, its degree of freedom and the weight of each term.
    pub terms: Vec<(usize, usize, f64)>,
    /// Its stops.
    pub range: Option<[f64; 2]>,
    /// How far before a stop it starts to be felt, and how soft it is, in a compliant world.
    pub stop: (f64, Softness),
    /// A spring, per unit of length beyond `slack`.
    pub stiffness: f64,
    /// The lengths between which the spring gives no force.
    pub slack: [f64; 2],
    /// A damper, per unit of speed.
    pub damping: f64,
    /// Inertia along its length.
    pub armature: f64,
    /// The most force of its dry friction.
    pub friction_loss: f64,
    /// How that friction creeps.
    pub friction_softness: Softness,
}

/// A position that an equality ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coordinate {
    /// A link, and its degree of freedom, which is a hinge or a slide.
    Joint(usize, usize),
    /// One of the body's tendons.
    Tendon(usize),
}

/// A constraint that is as soft as MuJoCo's, in any world.
#[derive(Clone, Debug, PartialEq)]
pub enum Equality {
    /// Holds a point of one link on a point of another.
    Connect {
        /// The two links.
        links: [usize; 2],
        /// Each in its link's frame.
        anchors: [DVec3; 2],
        /// How it yields.
        softness: Softness,
    },
    /// Makes one coordinate a quartic in another. Both count from the rest pose.
    Coupling {
        /// The one that follows.
        follower: Coordinate,
        /// Without it, the quartic is taken at 0.
        leader: Option<Coordinate>,
        /// From the constant term up.
        polynomial: [f64; 5],
        /// How it yields.
        softness: Softness,
    },
}

/// Two solids, or a solid and the ground, that touch by this law.
#[derive(Clone, Debug, PartialEq)]
pub struct ContactPair {
    /// A link, and which of its shapes.
    pub shape: (usize, usize),
    /// `None` for the ground.
    pub other: Option<(usize, usize)>,
    /// It replaces what their surfaces would give.
    pub law: ContactLaw,
}
