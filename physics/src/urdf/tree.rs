//! Joins a file's links into a tree, in which those that fixed joints hold together are one.

use std::collections::HashMap;

use glam::DVec3;
use urdf_rs::JointType;

use super::Result;
use super::description::{Description, pose};
use super::joint::{Mimic, Motion};
use super::source::{Source, quoted};
use crate::actuator::Actuator;
use crate::body::Link;
use crate::constraint::{Coordinate, Equality};
use crate::joint::{Joint, JointKind};
use crate::model::MAX_LINKS;
use crate::pose::Pose;
use crate::softness::Softness;

pub(super) struct Tree {
    /// Depth first. The first is the base.
    pub links: Vec<Link>,
    /// For each of `links`, the file's links in it, with their frames in its own.
    pub members: Vec<Vec<(usize, Pose)>>,
    /// For each of the file's joints, what it allows, and which of `links` its child is in.
    joints: Vec<(Motion, usize)>,
}

impl Tree {
    /// Its links have no mass or solids yet.
    pub(super) fn new(source: &Source, robot: &Description, floating: bool) -> Result<Self> {
        let (root, children) = branches(source, robot)?;
        let motions = Motion::of_all(source, robot)?;
        let joints = motions.into_iter().map(|motion| (motion, 0)).collect();
        let mut tree = Self { links: Vec::new(), members: Vec::new(), joints };
        tree.add(robot, root, Link::new(None, Pose::IDENTITY, Vec::new(), Vec::new()));

        let below = |link: usize, host: usize, frame: Pose| {
            children[link].iter().rev().map(move |&(joint, child)| (joint, child, host, frame))
        };
        let mut waiting: Vec<_> = below(root, 0, Pose::IDENTITY).collect();
        while let Some((joint, child, mut host, parent_frame)) = waiting.pop() {
            let motion = &tree.joints[joint].0;
            let mut frame = parent_frame * pose(&robot.joints[joint].1.origin) * motion.start();
            if motion.joints.is_empty() {
                tree.members[host].push((child, frame));
            } else {
                let link = Link::new(Some(host), frame, motion.joints.clone(), Vec::new());
                (host, frame) = (tree.add(robot, child, link), Pose::IDENTITY);
            }
            tree.joints[joint].1 = host;
            waiting.extend(below(child, host, frame));
        }
        if tree.links.len() > MAX_LINKS {
            let cause = format!("it has over {} joints that move", MAX_LINKS - 1);
            return Err(source.remark(None, cause));
        }
        tree.free(robot, floating);
        Ok(tree)
    }

    fn add(&mut self, robot: &Description, first_member: usize, link: Link) -> usize {
        self.links.push(Link { name: robot.links[first_member].name.clone(), ..link });
        self.members.push(vec![(first_member, Pose::IDENTITY)]);
        self.links.len() - 1
    }

    /// Frees the base if it is to float, and settles what each floating joint becomes.
    fn free(&mut self, robot: &Description, floating: bool) {
        let floats = |link: &Link| link.joints.iter().any(|it| it.kind == JointKind::Free);
        let has_no_mass = |it: &(usize, Pose)| robot.links[it.0].inertial.mass.value == 0.0;
        // The root is then only the world, from which the file already lets the robot float.
        let is_world = robot.joints.iter().any(|it| it.1.joint_type == JointType::Floating)
            && self.members[0].iter().all(has_no_mass)
            && self.links.iter().filter(|link| link.parent == Some(0)).all(floats);
        let frees_base = floating && !is_world;
        for link in self.links.iter_mut().filter(|link| floats(link)) {
            if link.parent == Some(0) && !frees_base {
                link.parent = None;
                continue;
            }
            // A free joint can only hang from the world.
            let kinds = DVec3::AXES.map(JointKind::Slide).into_iter().chain([JointKind::Ball]);
            let free = Joint { name: String::new(), ..link.joints[0].clone() };
            link.joints = kinds.map(|kind| Joint { kind, ..free.clone() }).collect();
        }
        if frees_base {
            self.links[0].joints.push(Joint::new(JointKind::Free));
        }
    }

    pub(super) fn motors(&self, robot: &Description) -> Vec<Actuator> {
        let joints = self.joints.iter().zip(&robot.joints);
        joints.filter_map(|((motion, link), (_, stated))| motion.motor(*link, stated)).collect()
    }

    /// A mimic starts where its leader puts it, so its offset is not needed again.
    pub(super) fn couplings(&self, softness: Softness) -> Vec<Equality> {
        let coupling = |(motion, link): &(Motion, usize)| {
            let Mimic { leader, multiplier, .. } = motion.mimic?;
            Some(Equality::Coupling {
                follower: Coordinate::Joint(*link, 0),
                leader: leader.map(|leader| Coordinate::Joint(self.joints[leader].1, 0)),
                polynomial: [0.0, multiplier, 0.0, 0.0, 0.0],
                softness,
            })
        };
        self.joints.iter().filter_map(coupling).collect()
    }
}

/// For each link, the joints that hang from it, each with its child.
type Children = Vec<Vec<(usize, usize)>>;

/// The root link and every link's children, if they make one tree.
fn branches(source: &Source, robot: &Description) -> Result<(usize, Children)> {
    let mut numbers = HashMap::new();
    for (number, link) in robot.links.iter().enumerate() {
        if numbers.insert(link.name.as_str(), number).is_some() {
            return Err(source.error(&link.place, "an earlier link has that name"));
        }
    }
    let mut children = vec![Vec::new(); robot.links.len()];
    let mut parents = vec![None; robot.links.len()];
    for (number, (place, joint)) in robot.joints.iter().enumerate() {
        let find = |name: &str| {
            let unknown = || source.error(place, format!("there is no link {}", quoted(name)));
            numbers.get(name).copied().ok_or_else(unknown)
        };
        let (parent, child) = (find(&joint.parent.link)?, find(&joint.child.link)?);
        if parents[child].replace(parent).is_some() {
            let child = quoted(&joint.child.link);
            let cause = format!("link {child} already has a parent, and URDF has no closed loops");
            return Err(source.error(place, cause));
        }
        children[parent].push((number, child));
    }
    let mut reached: Vec<usize> = (0..parents.len()).filter(|&it| parents[it].is_none()).collect();
    if let [first, second, ..] = reached[..] {
        let first = quoted(&robot.links[first].name);
        let cause = format!("no joint has it or link {first} as its child; a robot has one root");
        return Err(source.error(&robot.links[second].place, cause));
    }
    let mut is_reached = vec![false; parents.len()];
    let root = reached.first().copied();
    while let Some(link) = reached.pop() {
        is_reached[link] = true;
        reached.extend(children[link].iter().map(|&(_, child)| child));
    }
    if let Some(link) = is_reached.iter().position(|&it| !it) {
        return Err(source.error(&robot.links[link].place, "its parents lead round in a circle"));
    }
    Ok((root.ok_or_else(|| source.remark(None, "its <robot> has no <link>"))?, children))
}
