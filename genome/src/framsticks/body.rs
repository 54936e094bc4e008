//! From parts and sticks to a tree of links, with springs where it has loops.
//!
//! Each stick is a link whose origin is its first part and whose axes are its second part's.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use sphyl_physics::{Actuator, Body, Drive, Geometry, Joint, JointKind, Link, Pose, Shape, Spring};

use super::classes::BEND;
use super::model::{Model, Part, Stick};
use super::settings::FramsticksSettings;

/// Three points hold a part's axes as well as its position.
pub(super) const SPRINGS_PER_LOOP: usize = 3;
/// How far from the part they are, in metres.
const SPRING_SPREAD: f64 = 0.4;
/// Their damping over their stiffness, in seconds.
const SPRING_TIME: f64 = 0.03;
/// A muscle's damping over its stiffness, in seconds.
const MUSCLE_TIME: f64 = 0.03;
/// A part that no stick is fixed to is a ball of this share of a stick's mass.
const BALL_MASS: f64 = 0.25;
/// The least that a joint can turn either way, in radians.
const LEAST_RANGE: f64 = 0.01;

pub(super) struct BuiltBody {
    pub(super) body: Body,
    /// For each link, its stick.
    pub(super) genes: Vec<usize>,
    /// For each link, its frame in the genotype's coordinates.
    pub(super) frames: Vec<Pose>,
    /// For each part, the link that it is fixed to.
    pub(super) carriers: Vec<Option<usize>>,
    /// For each stick, its link.
    pub(super) links: Vec<usize>,
    /// For each actuator, its muscle's neuro and the angle of a full signal.
    pub(super) muscles: Vec<(usize, f64)>,
}

struct Builder<'a> {
    model: &'a Model,
    settings: &'a FramsticksSettings,
    built: BuiltBody,
}

pub(super) fn build(model: &Model, settings: &FramsticksSettings) -> BuiltBody {
    let Model { parts, sticks, .. } = model;
    let mut body = Body::new(Vec::new(), Vec::new());
    // As in Framsticks, whose sticks pass through each other.
    body.self_collision = false;
    let built = BuiltBody {
        body,
        genes: Vec::new(),
        frames: Vec::new(),
        carriers: vec![None; parts.len()],
        links: vec![0; sticks.len()],
        muscles: Vec::new(),
    };
    let mut builder = Builder { model, settings, built };

    // The sticks that grow from a part, the first last. One that closes a loop grows from its first.
    let leaving = |part: usize, except: Option<usize>| {
        let grows = move |&index: &usize| {
            let Stick { parts: [a, b], closes_loop, .. } = sticks[index];
            Some(index) != except && (a == part || b == part && !closes_loop)
        };
        (0..sticks.len()).rev().filter(grows).map(move |stick| (stick, part))
    };
    let is_fixed_to_root = |stick: &Stick| {
        !stick.closes_loop && (stick.parts[1] == 0 || stick.parts[0] == 0 && stick.is_rigid())
    };
    let root = sticks.iter().position(is_fixed_to_root);
    let mut waiting: Vec<_> = leaving(0, root).chain(root.map(|stick| (stick, 0))).collect();
    if root.is_none() {
        builder.add_ball(0, None, 0);
    }
    while let Some((stick, from)) = waiting.pop() {
        if let Some(reached) = builder.add_stick(stick, from) {
            waiting.extend(leaving(reached, Some(stick)));
        }
    }
    (0..sticks.len()).for_each(|stick| builder.close_loop(stick));
    builder.built
}

impl Builder<'_> {
    fn add_link(&mut self, parent: Option<usize>, frame: Pose, shape: Shape, gene: usize) -> usize {
        let BuiltBody { body, genes, frames, .. } = &mut self.built;
        let (pose, joints) = match parent {
            Some(parent) => (frames[parent].inverse() * frame, Vec::new()),
            None => {
                let position = frame.position - self.model.parts[0].pose.position;
                (Pose { position, ..frame }, vec![Joint::new(JointKind::Free)])
            }
        };
        body.links.push(Link::new(parent, pose, joints, vec![shape]));
        genes.push(gene);
        frames.push(frame);
        frames.len() - 1
    }

    fn shape(&self, geometry: Geometry, pose: Pose, mass_share: f64, part: Part) -> Shape {
        let mut shape = Shape::new(geometry, pose);
        shape.density = mass_share * self.settings.stick_mass / geometry.volume();
        shape.friction = part.friction.min(self.settings.max_friction);
        shape
    }

    fn add_ball(&mut self, index: usize, parent: Option<usize>, gene: usize) -> usize {
        let (part, radius) = (self.model.parts[index], self.settings.stick_radius);
        let shape = self.shape(Geometry::Sphere { radius }, Pose::IDENTITY, BALL_MASS, part);
        let link = self.add_link(parent, part.pose, shape, gene);
        self.built.carriers[index] = Some(link);
        link
    }

    /// Grows a stick from one of its parts, and returns the other if that is new.
    fn add_stick(&mut self, index: usize, from: usize) -> Option<usize> {
        let stick = self.model.sticks[index];
        let [first, second] = stick.parts.map(|part| self.model.parts[part]);
        let frame = Pose::new(first.pose.position, second.pose.orientation);
        let span = frame.orientation.conjugate() * (second.pose.position - first.pose.position);
        let direction = DQuat::from_rotation_arc(DVec3::X, span.normalize_or(DVec3::X));
        let capsule = Geometry::Capsule {
            radius: self.settings.stick_radius,
            half_length: span.length() / 2.0,
        };
        let shape = self.shape(capsule, Pose::new(span / 2.0, direction), 1.0, second);
        let link = self.add_link(self.built.carriers[from], frame, shape, index);
        self.built.links[index] = link;
        self.built.carriers[from].get_or_insert(link);

        let is_forward = from == stick.parts[0];
        let reached = stick.parts[usize::from(is_forward)];
        let jointed = if is_forward || stick.is_rigid() {
            link
        } else {
            self.add_ball(reached, Some(link), index)
        };
        // Bend about the first part's z, then twist about the second's x; backward, undo both.
        let axes = [first.pose.orientation * DVec3::Z, second.pose.orientation * DVec3::X];
        let (order, sign) = if is_forward { ([0, 1], 1.0) } else { ([1, 0], -1.0) };
        for kind in order {
            if let Some(neuro) = stick.muscles[kind] {
                self.add_muscle(jointed, axes[kind] * sign, neuro);
            }
        }
        (!stick.closes_loop).then(|| {
            self.built.carriers[reached] = Some(jointed);
            reached
        })
    }

    fn add_muscle(&mut self, link: usize, axis: DVec3, neuro: usize) {
        let (kind, settings) = (&self.model.neuros[neuro].kind, self.settings);
        let BuiltBody { body, frames, muscles, .. } = &mut self.built;
        let full_angle = PI * if kind.class == BEND { kind.get("r") } else { 1.0 };
        let range = full_angle.max(LEAST_RANGE);
        let mut joint = Joint::new(JointKind::Hinge(frames[link].orientation.conjugate() * axis));
        joint.range = Some([-range, range]);
        // The same for any power, so that power limits speed as well as force.
        joint.damping = settings.muscle_torque / settings.muscle_speed;

        let torque = kind.get("p") * settings.muscle_torque;
        let kp = torque / settings.muscle_yield;
        let drive = Drive::Servo { kp, kv: kp * MUSCLE_TIME };
        let mut actuator = Actuator::new(link, body.links[link].joints.len(), drive);
        (actuator.control_range, actuator.force_range) = (joint.range, Some([-torque, torque]));
        body.links[link].joints.push(joint);
        body.actuators.push(actuator);
        muscles.push((neuro, full_angle));
    }

    /// Ties a stick with muscles to its second part, if that is on another link. A rigid stick
    /// only closes a loop that is rigid already.
    fn close_loop(&mut self, index: usize) {
        let stick = self.model.sticks[index];
        let is_sprung = stick.closes_loop && !stick.is_rigid();
        let BuiltBody { body, carriers, links, .. } = &mut self.built;
        let Some(carrier) = carriers[stick.parts[1]].filter(|_| is_sprung) else { return };
        let capsule = body.links[links[index]].shapes[0].pose;
        let stiffness = self.settings.loop_stiffness / SPRINGS_PER_LOOP as f64;
        body.springs.extend((0..SPRINGS_PER_LOOP).map(|corner| {
            let (sin, cos) = libm::sincos(TAU * corner as f64 / SPRINGS_PER_LOOP as f64);
            let across = capsule.orientation * DVec3::new(0.0, cos, sin) * SPRING_SPREAD;
            let anchor = 2.0 * capsule.position + across;
            Spring::new([links[index], carrier], anchor, stiffness, stiffness * SPRING_TIME)
        }));
    }
}
