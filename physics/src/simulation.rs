//! What a controller can read and set between steps, whichever engine takes them.

use glam::DVec3;

use crate::pose::Pose;

/// A set of a link's six faces, in the order +x, −x, +y, −y, +z, −z of the link's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faces(u8);

impl Faces {
    /// Adds the face that looks most nearly along `outward`, given in the link's frame.
    pub fn insert_facing(&mut self, outward: DVec3) {
        let axis = outward.abs().max_position();
        self.0 |= 1 << (2 * axis + usize::from(outward[axis] < 0.0));
    }

    /// Whether face number `face`, from 0 to 5, is in the set.
    pub fn contains(self, face: usize) -> bool {
        face < 6 && self.0 >> face & 1 == 1
    }

    /// Whether the set has no face.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A contact that carried force in the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// The link that feels `force`.
    pub link: usize,
    /// The link that feels its opposite, or `None` for the ground.
    pub other: Option<usize>,
    /// Where, in the world.
    pub position: DVec3,
    /// Normal force plus friction, in newtons.
    pub force: DVec3,
}

impl ContactPoint {
    /// A contact at which `link` feels `force`.
    pub fn new(link: usize, other: Option<usize>, position: DVec3, force: DVec3) -> Self {
        Self { link, other, position, force }
    }
}

/// Running totals and peaks since a simulation began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Steps taken.
    pub steps: u64,
    /// How many times a contact between solids was left out of a step that already had 256.
    pub dropped_contacts: u64,
    /// The greatest speed of any link's centre, in m/s.
    pub max_speed: f64,
    /// The deepest that any solid has been in the ground, in metres.
    pub max_penetration: f64,
    /// The deepest that two solids have been in each other, in metres.
    pub max_self_penetration: f64,
    /// The greatest torque that any actuator delivered, as a share of its limit.
    pub max_effort: f64,
    /// Work done by the actuators, less the work that they absorbed, in joules.
    pub motor_work: f64,
    /// The sum of |torque × turn| over the actuators, in joules.
    pub motor_effort: f64,
}

/// A swarm's speeds, and the two order parameters of Couzin and others (2002).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Order {
    /// Over the agents.
    pub mean_speed: f64,
    /// The fastest agent's.
    pub max_speed: f64,
    /// |Σ v̂| / N: 1 if all head the same way.
    pub polarization: f64,
    /// Σ r̂ × v̂ / N, with r from the swarm's centre: 1 if all circle it anticlockwise, and −1 if
    /// clockwise.
    pub rotation: f64,
}

/// One running body, between two steps. Links and actuators are numbered as in its
/// [`Body`](crate::Body).
pub trait Simulation {
    /// Sets every actuator's control, to be held until it is set again. All start at 0.
    fn set_controls(&mut self, controls: &[f32]);

    /// Switches the actuators on (as they start) or off. Off, they give no force at all.
    fn set_motors(&mut self, on: bool);

    /// Switches the friction of every contact on (as it starts) or off.
    fn set_friction(&mut self, on: bool);

    /// Takes all speed away, and leaves the pose as it is.
    fn halt(&mut self);

    /// The position of one of a link's degrees of freedom, numbered as in
    /// [`Actuator::dof`](crate::Actuator::dof). A ball joint gives its rotation vector, and a free
    /// joint 0.
    fn joint_position(&self, link: usize, dof: usize) -> f32;

    /// The speed of that degree of freedom; 0 if the engine does not say.
    fn joint_speed(&self, _link: usize, _dof: usize) -> f32 {
        0.0
    }

    /// A link's spin, and the velocity of its origin, in the world's axes; 0 if the engine does not
    /// say.
    fn link_velocity(&self, _link: usize) -> (DVec3, DVec3) {
        (DVec3::ZERO, DVec3::ZERO)
    }

    /// Adds a velocity to all of the first free tree, or else along the first link's slides, if the
    /// engine can.
    fn push(&mut self, _velocity: DVec3) {}

    /// The faces of a link on which something pressed in the last step.
    fn touched_faces(&self, link: usize) -> Faces;

    /// A link's frame in the world.
    fn link_pose(&self, link: usize) -> Pose;

    /// How far a point of the world is above the ground, if there is any.
    fn height_above_ground(&self, _point: DVec3) -> Option<f64> {
        None
    }

    /// The centre of mass of all that can move.
    fn centre_of_mass(&self) -> DVec3;

    /// The centre of mass of the free tree that holds a link, if the engine keeps it.
    fn centre_of_tree(&self, _link: usize) -> Option<DVec3> {
        None
    }

    /// Kinetic plus gravitational energy, in joules.
    fn energy(&self) -> f64;

    /// The contacts that carried force in the last step.
    fn contacts(&self) -> Vec<ContactPoint>;

    /// [`Self::joint_position`] of each (link, degree of freedom), in one call.
    fn read_joint_positions(&self, dofs: &[(usize, usize)], positions: &mut [f32]) {
        for (position, &(link, dof)) in positions.iter_mut().zip(dofs) {
            *position = self.joint_position(link, dof);
        }
    }

    /// [`Self::touched_faces`] of as many links as `faces` holds, from link `first` on.
    fn read_touched_faces(&self, first: usize, faces: &mut [Faces]) {
        faces.iter_mut().zip(first..).for_each(|(faces, link)| *faces = self.touched_faces(link));
    }

    /// [`Self::link_pose`] of as many links as `poses` holds, from link `first` on.
    fn read_link_poses(&self, first: usize, poses: &mut [Pose]) {
        poses.iter_mut().zip(first..).for_each(|(pose, link)| *pose = self.link_pose(link));
    }

    /// [`Self::contacts`], in place of what `points` held, and in its memory if the engine can.
    fn read_contacts(&self, points: &mut Vec<ContactPoint>) {
        *points = self.contacts();
    }

    /// Running totals and peaks. An engine must implement this, or else [`Self::gauges`].
    fn diagnostics(&self) -> Diagnostics {
        self.gauges()
    }

    /// The released name of [`Self::diagnostics`].
    fn gauges(&self) -> Diagnostics {
        self.diagnostics()
    }

    /// Whether the motion has blown up. Nothing else that it reports then has a meaning.
    fn diverged(&self) -> bool;

    /// How orderly its links are, if they are a swarm's agents.
    #[doc(hidden)]
    fn order(&self) -> Option<Order> {
        None
    }
}
