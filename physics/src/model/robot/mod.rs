//! What robots have and creatures do not, compiled. A model without any has no [`Robot`], and its
//! step does none of this work.

mod colliders;
mod rows;
mod scenery;
mod weights;

use glam::DVec3;

pub(crate) use self::colliders::{Collider, ColliderPair, Collisions, GroundPair, Outline};
pub(super) use self::colliders::{MAX_SCENERY_POINTS, ground_law, uses_colliders};
pub(crate) use self::rows::{Jacobian, Row, RowLaw, RowLayout};
use self::weights::Weights;
use super::Compiled;
use crate::actuator::Transmission;
use crate::body::Body;
use crate::constraint::Equality;
use crate::inertia::Inertia;
use crate::pose::Pose;
use crate::softness::Softness;
use crate::world::{ContactModel, World};

#[derive(Debug)]
pub(crate) struct Robot {
    pub is_compliant: bool,
    pub collisions: Collisions,
    /// The actuators that are not [`Motor`](super::Motor)s.
    pub inputs: Vec<Input>,
    pub rows: Vec<Row>,
    pub connections: Vec<Connection>,
    pub loads: Vec<Load>,
    pub adhesion: Vec<Adhesion>,
}

#[derive(Debug)]
pub(crate) struct Input {
    pub actuator: usize,
    pub range: [f64; 2],
}

/// An [`Equality::Connect`] between two segments that can move against each other.
#[derive(Debug)]
pub(crate) struct Connection {
    /// The later first.
    pub segments: [usize; 2],
    /// Each in its segment's frame.
    pub ends: [DVec3; 2],
    pub inverse_weight: f64,
    pub softness: Softness,
}

/// The forces on one link from the fluid and from gravity compensation.
#[derive(Debug)]
pub(crate) struct Load {
    pub segment: usize,
    /// The link's centre of mass and principal axes, in the segment's frame.
    pub pose: Pose,
    /// In the ground's axes, as the wind is.
    pub force: DVec3,
    pub wind: DVec3,
    /// Force per speed, and torque per spin.
    pub viscous: [f64; 2],
    /// Along and about each axis: force per speed², and torque per spin².
    pub quadratic: [DVec3; 2],
}

#[derive(Debug)]
pub(crate) struct Adhesion {
    pub link: usize,
    pub input: usize,
    /// pull = `gain` × control + `bias`, within `range`
    pub gain: f64,
    pub bias: f64,
    pub range: [f64; 2],
}

const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl Robot {
    pub(super) fn new(body: &Body, world: &World, model: &Compiled) -> Option<Self> {
        let weights = Weights::new(body, model);
        let mut driven = vec![false; body.actuators.len()];
        model.motors.iter().for_each(|motor| driven[motor.actuator] = true);
        let others = body.actuators.iter().enumerate().filter(|&(index, _)| !driven[index]);
        let inputs: Vec<Input> = others
            .map(|(actuator, it)| Input { actuator, range: it.control_range.unwrap_or(ANY) })
            .collect();
        let is_compliant = world.contact_model == ContactModel::Compliant;
        let robot = Self {
            is_compliant,
            collisions: Collisions::new(body, world, model, &weights),
            rows: rows::compile(body, model, &inputs, &weights, is_compliant),
            connections: connections(body, model, &weights),
            loads: (0..body.links.len()).filter_map(|link| load(body, model, link)).collect(),
            adhesion: adhesion(body, &inputs),
            inputs,
        };
        let Self { collisions, inputs, rows, connections, loads, .. } = &robot;
        let parts = collisions.colliders.len() + inputs.len() + rows.len() + connections.len();
        (parts + loads.len() > 0).then_some(robot)
    }

    /// Whether the two differ only in numbers, so that they can share vectors.
    pub(crate) fn has_layout_of(&self, other: &Self) -> bool {
        self.is_compliant == other.is_compliant
            && self.inputs.len() == other.inputs.len()
            && self.collisions.has_layout_of(&other.collisions)
            && agree(&self.rows, &other.rows, |it| &it.layout)
            && agree(&self.connections, &other.connections, |it| it.segments)
            && agree(&self.loads, &other.loads, |it| it.segment)
            && agree(&self.adhesion, &other.adhesion, |it| (it.link, it.input))
    }
}

fn agree<'a, T, K: PartialEq>(a: &'a [T], b: &'a [T], key: impl Fn(&'a T) -> K) -> bool {
    a.iter().map(&key).eq(b.iter().map(&key))
}

fn connections(body: &Body, model: &Compiled, weights: &Weights<'_>) -> Vec<Connection> {
    let connection = |equality: &Equality| {
        let &Equality::Connect { links: [a, b], anchors, softness } = equality else { return None };
        if body.rigid_group(Some(a)) == body.rigid_group(Some(b)) {
            return None;
        }
        let mut sides =
            [(a, anchors[0]), (b, anchors[1])].map(|(link, at)| model.place(link, Pose::at(at)));
        sides.sort_by_key(|&(segment, _)| std::cmp::Reverse(segment));
        Some(Connection {
            segments: sides.map(|(segment, _)| segment),
            ends: sides.map(|(_, pose)| pose.position),
            inverse_weight: weights.of_link(a) + weights.of_link(b),
            softness,
        })
    };
    body.equalities.iter().filter_map(connection).collect()
}

/// MuJoCo's inertia-box model: Stokes' drag on the sphere of the box's mean size, and quadratic
/// drag on its faces.
fn load(body: &Body, model: &Compiled, index: usize) -> Option<Load> {
    let link = &body.links[index];
    if link.gravity_compensation == 0.0 && model.world.fluid.is_none() {
        return None;
    }
    body.rigid_group(Some(index))?;
    let inertia = Some(Inertia::sum(link.inertias())).filter(|inertia| inertia.mass > 0.0)?;
    let (fluid, half) = (model.world.fluid.unwrap_or_default(), inertia.equivalent_box());
    let diameter = 2.0 * half.element_sum() / 3.0;
    let stokes = std::f64::consts::PI * fluid.viscosity * diameter;
    let fourth = half * half * half * half;
    let (segment, pose) = model.place(index, inertia.pose);
    Some(Load {
        segment,
        pose,
        force: -model.gravity * inertia.mass * link.gravity_compensation,
        wind: model.world_from_ground.orientation.conjugate() * fluid.wind,
        viscous: [3.0 * stokes, stokes * diameter * diameter],
        quadratic: [
            2.0 * fluid.density * half.element_product() / half,
            0.5 * fluid.density * half * (fourth.element_sum() - fourth),
        ],
    })
}

fn adhesion(body: &Body, inputs: &[Input]) -> Vec<Adhesion> {
    let actuators = inputs.iter().map(|input| &body.actuators[input.actuator]).enumerate();
    actuators
        .filter(|(_, actuator)| actuator.transmission == Transmission::Adhesion)
        .map(|(input, actuator)| {
            let [[gain, ..], [bias, ..]] = actuator.drive.affine();
            let range = actuator.force_range.unwrap_or(ANY);
            Adhesion { link: actuator.link, input, gain, bias, range }
        })
        .collect()
}
