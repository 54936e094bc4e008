//! MuJoCo's generalised coordinates, read from a kernel that has been synchronised.
//!
//! Each number has zero added, which turns −0 into 0: the sign of a zero is all that a lane's
//! neighbours can change.

use glam::{DQuat, DVec3};

use super::Kernel;
use crate::math::Real;
use crate::model::JointPlace;
use crate::pose::Pose;

impl<R: Real> Kernel<R> {
    /// Becomes a synchronised copy of `source`, in all that positions and velocities depend on.
    pub(super) fn synchronize_from(&mut self, source: &Self) {
        self.shared = source.shared;
        self.trees.clone_from(&source.trees);
        self.slots.resize_with(source.slots.len(), Default::default);
        for (slot, source) in self.slots.iter_mut().zip(&source.slots) {
            let (own, given) = (&mut slot.topology, &source.topology);
            own.parents.clone_from(&given.parents);
            (own.tree, own.dofs, own.hinges) = (given.tree, given.dofs, given.hinges);
            (own.any_ball, own.any_slide) = (given.any_ball, given.any_slide);
            (slot.constants, slot.rotation, slot.dofs) =
                (source.constants, source.rotation, source.dofs);
        }
        for (body, source) in self.bodies.iter_mut().zip(&source.bodies) {
            if let Some(source) = source {
                let body = body.get_or_insert_with(|| super::LaneBody::new(&source.model));
                body.model.clone_from(&source.model);
                body.slots.clone_from(&source.slots);
            }
        }
        self.synchronize();
    }

    pub(crate) fn append_qpos(&self, lane: usize, qpos: &mut Vec<f64>) {
        let body = self.body(lane);
        let wxyz = |q: DQuat| [q.w, q.x, q.y, q.z].map(|number| number + 0.0);
        for &place in &body.model.0.joints {
            match place {
                JointPlace::Free { link, .. } => {
                    let frame = self.link_frame(lane, link);
                    qpos.extend((frame.position + 0.0).to_array());
                    qpos.extend(wxyz(frame.orientation));
                }
                JointPlace::Single { segment, dof, reference } => {
                    let position = self.slots[body.slots[segment]].dofs[dof].position.get(lane);
                    qpos.push(position + reference + 0.0);
                }
                JointPlace::Ball { segment, link_from_segment, rest } => {
                    let rotation = self.slots[body.slots[segment]].rotation.get(lane);
                    let turn = link_from_segment * rotation * link_from_segment.conjugate();
                    qpos.extend(wxyz(rest * turn));
                }
            }
        }
    }

    pub(crate) fn append_qvel(&self, lane: usize, qvel: &mut Vec<f64>) {
        let rates = |segment: usize| {
            let (spin, velocity) = self.velocity(lane, segment);
            let dofs = &self.slots[self.body(lane).slots[segment]].dofs;
            (spin, velocity, dofs.each_ref().map(|dof| dof.speed.get(lane)))
        };
        self.append_rates(lane, rates, qvel);
    }

    /// Lists speeds or accelerations as `qvel` does, from each segment's angular, linear and joint
    /// rates.
    pub(crate) fn append_rates(
        &self,
        lane: usize,
        rates: impl Fn(usize) -> (DVec3, DVec3, [f64; 3]),
        list: &mut Vec<f64>,
    ) {
        let (model, first) = (&*self.body(lane).model.0, list.len());
        for &place in &model.joints {
            match place {
                JointPlace::Free { link, .. } => {
                    let (root, arm, axes) = self.free_root(lane, link);
                    let (angular, linear, _) = rates(root);
                    let at_origin = linear + angular.cross(arm);
                    list.extend((model.world_from_ground.orientation * at_origin).to_array());
                    list.extend((axes.conjugate() * angular).to_array());
                }
                JointPlace::Single { segment, dof, .. } => list.push(rates(segment).2[dof]),
                JointPlace::Ball { segment, .. } => list.extend(rates(segment).2),
            }
        }
        list[first..].iter_mut().for_each(|number| *number += 0.0);
    }

    /// A link's frame in the world.
    pub(crate) fn link_frame(&self, lane: usize, link: usize) -> Pose {
        let model = &*self.body(lane).model.0;
        let place = &model.links[link];
        model.world_from_ground
            * self.midstep_pose(lane, place.segments.start)
            * place.segment_from_link
    }

    /// A floating link's segment, the arm from its anchor to the link's origin, and the link's
    /// axes.
    pub(crate) fn free_root(&self, lane: usize, link: usize) -> (usize, DVec3, DQuat) {
        let place = &self.body(lane).model.0.links[link];
        let axes = self.midstep_pose(lane, place.segments.start).orientation;
        let Pose { position, orientation } = place.segment_from_link;
        (place.segments.start, axes * position, axes * orientation)
    }
}
