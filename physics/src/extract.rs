//! One robot out of a scene, with a pose of its own as its rest pose.

use glam::{DQuat, DVec3};

use crate::actuator::{Actuator, Site, Transmission};
use crate::body::{Body, Link};
use crate::constraint::{ContactPair, Coordinate, Equality, Tendon};
use crate::joint::JointKind;
use crate::pose::Pose;

impl Body {
    /// The same body, at rest where `qpos` has its free joints, hinges and slides. Their
    /// coordinates keep their meaning.
    #[doc(hidden)]
    pub fn resting_at(mut self, mut qpos: &[f64]) -> Self {
        for link in &mut self.links {
            for index in 0..link.joints.len() {
                let (earlier, [joint, ..]) = link.joints.split_at_mut(index) else { continue };
                let Some((own, rest)) = qpos.split_at_checked(joint.kind.coordinates()) else {
                    break;
                };
                qpos = rest;
                let change = own[0] - joint.reference;
                let motion = match joint.kind {
                    JointKind::Free => {
                        let turn = DQuat::from_xyzw(own[4], own[5], own[6], own[3]);
                        link.pose = Pose::new(DVec3::from_slice(own), turn.normalize());
                        continue;
                    }
                    JointKind::Ball => continue,
                    JointKind::Slide(axis) => Pose::at(axis.normalize() * change),
                    JointKind::Hinge(axis) => {
                        let turn = DQuat::from_axis_angle(axis.normalize(), change);
                        Pose::new(joint.anchor - turn * joint.anchor, turn)
                    }
                };
                (link.pose, joint.reference) = (link.pose * motion, own[0]);
                // The joints before it stay where they are, so they move in the link's frame.
                for before in earlier {
                    before.anchor = motion.inverse() * before.anchor;
                    if let JointKind::Hinge(axis) | JointKind::Slide(axis) = &mut before.kind {
                        *axis = motion.orientation.conjugate() * *axis;
                    }
                }
            }
        }
        self
    }

    /// The tree of `root` alone, and the number that each of its actuators had. Whatever ties it to
    /// the rest is dropped.
    #[doc(hidden)]
    pub fn tree_of(&self, root: usize) -> (Self, Vec<usize>) {
        let (mut places, mut links) = (Vec::with_capacity(self.links.len()), Vec::new());
        for (index, link) in self.links.iter().enumerate() {
            let parent = link.parent.and_then(|parent| places[parent]);
            places.push((index == root || parent.is_some()).then_some(links.len()));
            links.extend(places[index].map(|_| Link { parent, ..link.clone() }));
        }
        let (mut tendon_places, mut tendons) = (Vec::new(), Vec::new());
        for tendon in &self.tendons {
            let terms = tendon.terms.iter().map(|&(link, dof, by)| Some((places[link]?, dof, by)));
            let terms = terms.collect::<Option<Vec<_>>>();
            tendon_places.push(terms.is_some().then_some(tendons.len()));
            tendons.extend(terms.map(|terms| Tendon { terms, ..tendon.clone() }));
        }
        let two = |[a, b]: [usize; 2]| Some([places[a]?, places[b]?]);
        let site = |site: Site| Some(Site { link: places[site.link]?, ..site });
        let actuator = |(number, actuator): (usize, &Actuator)| {
            let mut actuator = Actuator { link: places[actuator.link]?, ..actuator.clone() };
            match &mut actuator.transmission {
                Transmission::Tendon(tendon) => *tendon = tendon_places[*tendon]?,
                Transmission::Site { reference: Some(other), .. }
                | Transmission::SliderCrank { slider: other, .. }
                | Transmission::Orientation { reference: other, .. } => *other = site(*other)?,
                _ => {}
            }
            Some((actuator, number))
        };
        let coordinate = |it| match it {
            Coordinate::Joint(link, dof) => Some(Coordinate::Joint(places[link]?, dof)),
            Coordinate::Tendon(tendon) => tendon_places[tendon].map(Coordinate::Tendon),
        };
        let equality = |equality: &Equality| {
            let mut equality = equality.clone();
            match &mut equality {
                Equality::Connect { links, .. } => *links = two(*links)?,
                Equality::Coupling { follower, leader, .. } => {
                    for side in leader.iter_mut().chain([follower]) {
                        *side = coordinate(*side)?;
                    }
                }
            }
            Some(equality)
        };
        let pair = |pair: &ContactPair| {
            let mut pair = pair.clone();
            for (link, _) in pair.other.iter_mut().chain([&mut pair.shape]) {
                *link = places[*link]?;
            }
            Some(pair)
        };
        let (actuators, numbers) = self.actuators.iter().enumerate().filter_map(actuator).unzip();
        let body = Self {
            self_collision: self.self_collision,
            excluded_pairs: self.excluded_pairs.iter().copied().filter_map(two).collect(),
            tendons,
            equalities: self.equalities.iter().filter_map(equality).collect(),
            contact_pairs: self.contact_pairs.iter().filter_map(pair).collect(),
            shared_limits: self.shared_limits.clone(),
            ..Self::new(links, actuators)
        };
        (body, numbers)
    }
}
