//! Between a [`State`] and MuJoCo's generalised coordinates. All of it is in f64.

use glam::{DMat3, DQuat, DVec3};

use super::{JointPlace, Model, ModelError, check};
use crate::kernel::Kernel;
use crate::state::{SegmentState, TreeState};
use crate::{Pose, State};

/// What a body adds up to at one instant, in the world's frame. Fixed links are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// In kg.
    pub mass: f64,
    /// In metres.
    pub centre_of_mass: DVec3,
    /// In kg m/s.
    pub momentum: DVec3,
    /// About the centre of mass, in kg m²/s.
    pub angular_momentum: DVec3,
    /// In joules, with that of the armatures.
    pub kinetic_energy: f64,
    /// Of gravity alone, and zero at the origin.
    pub potential_energy: f64,
}

impl JointPlace {
    /// How many numbers it has in `qpos` and in `qvel`.
    fn sizes(self) -> (usize, usize) {
        match self {
            Self::Free { .. } => (7, 6),
            Self::Single { .. } => (1, 1),
            Self::Ball { .. } => (4, 3),
        }
    }
}

impl Model {
    /// The rest pose, still.
    pub fn rest_state(&self) -> State {
        self.completed(self.bare_rest_state())
    }

    /// The state with these positions and speeds, in MuJoCo's coordinates.
    pub fn state(&self, qpos: &[f64], qvel: &[f64]) -> Result<State, ModelError> {
        let model = &*self.0;
        self.check_numbers("qpos", qpos, |sizes| sizes.0)?;
        self.check_numbers("qvel", qvel, |sizes| sizes.1)?;
        let mut state = self.bare_rest_state();
        let ground_from_world = model.world_from_ground.inverse();
        for (place, p, v) in self.joint_offsets() {
            let (p, v) = (&qpos[p..], &qvel[v..]);
            match place {
                JointPlace::Free { tree, link } => {
                    let frame =
                        ground_from_world * Pose::new(DVec3::from_slice(p), quaternion(&p[3..])?);
                    let link_from_root = model.links[link].segment_from_link.inverse();
                    let (root, spin) =
                        (frame * link_from_root, frame.orientation * DVec3::from_slice(&v[3..]));
                    let velocity = ground_from_world.orientation * DVec3::from_slice(v)
                        + spin.cross(frame.orientation * link_from_root.position);
                    let tree_state = &mut state.trees[tree];
                    (tree_state.position, tree_state.orientation) =
                        (root.position, root.orientation);
                    (tree_state.spin, tree_state.momentum) =
                        (spin, velocity * model.trees[tree].mass);
                }
                JointPlace::Single { segment, dof, reference } => {
                    let dof = &mut state.segments[segment].dofs[dof];
                    (dof.position, dof.speed) = (p[0] - reference, v[0]);
                }
                JointPlace::Ball { segment, link_from_segment, rest } => {
                    let segment = &mut state.segments[segment];
                    let turn = rest.conjugate() * quaternion(p)?;
                    segment.rotation = link_from_segment.conjugate() * turn * link_from_segment;
                    segment.dofs.iter_mut().zip(v).for_each(|(dof, &speed)| dof.speed = speed);
                }
            }
        }
        Ok(self.completed(state))
    }

    /// A state's positions, in MuJoCo's coordinates.
    pub fn qpos(&self, state: &State) -> Vec<f64> {
        let (kernel, state) = self.present(state);
        let mut qpos = Vec::new();
        let wxyz = |q: DQuat| [q.w, q.x, q.y, q.z];
        for &place in &self.0.joints {
            match place {
                JointPlace::Free { link, .. } => {
                    let frame = self.link_frame(&kernel, link);
                    qpos.extend(frame.position.to_array());
                    qpos.extend(wxyz(frame.orientation));
                }
                JointPlace::Single { segment, dof, reference } => {
                    qpos.push(state.segments[segment].dofs[dof].position + reference);
                }
                JointPlace::Ball { segment, link_from_segment, rest } => {
                    let turn = link_from_segment
                        * state.segments[segment].rotation
                        * link_from_segment.conjugate();
                    qpos.extend(wxyz(rest * turn));
                }
            }
        }
        without_negative_zeros(qpos)
    }

    /// A state's speeds, in MuJoCo's coordinates.
    pub fn qvel(&self, state: &State) -> Vec<f64> {
        let (kernel, state) = self.present(state);
        self.in_joint_order(&kernel, |segment| {
            let (spin, velocity) = kernel.velocity(0, segment);
            (spin, velocity, state.segments[segment].dofs.map(|dof| dof.speed))
        })
    }

    /// Each link's frame in the world.
    pub fn link_poses(&self, state: &State) -> Vec<Pose> {
        let (kernel, _) = self.present(state);
        (0..self.0.links.len()).map(|link| self.link_frame(&kernel, link)).collect()
    }

    /// A state's mass, momentum and energy, added up link by link.
    pub fn totals(&self, state: &State) -> Totals {
        let model = &*self.0;
        let (kernel, state) = self.present(state);
        let centres =
            || model.segments.iter().enumerate().map(|(i, s)| (i, s, kernel.kick_pose(0, i)));
        let moment: DVec3 =
            centres().map(|(_, segment, pose)| pose * segment.centre * segment.mass).sum();
        let centre = if model.mass > 0.0 { moment / model.mass } else { DVec3::ZERO };
        let (mut momentum, mut angular_momentum, mut double_energy) =
            (DVec3::ZERO, DVec3::ZERO, 0.0);
        for (index, segment, pose) in centres() {
            let (spin, anchor_velocity) = kernel.velocity(0, index);
            let (axes, arm) =
                (DMat3::from_quat(pose.orientation), pose.orientation * segment.centre);
            let velocity = anchor_velocity + spin.cross(arm);
            let own = axes * (segment.moments * (axes.transpose() * spin));
            momentum += velocity * segment.mass;
            angular_momentum += own + (pose.position + arm - centre).cross(velocity * segment.mass);
            double_energy += own.dot(spin) + segment.mass * velocity.length_squared();
            for (dof, saved) in segment.dofs.iter().zip(&state.segments[index].dofs) {
                double_energy += dof.joint.armature * saved.speed * saved.speed;
            }
        }
        let to_world = model.world_from_ground;
        Totals {
            mass: model.mass,
            centre_of_mass: to_world * centre + 0.0,
            momentum: to_world.orientation * momentum + 0.0,
            angular_momentum: to_world.orientation * angular_momentum + 0.0,
            kinetic_energy: 0.5 * double_energy + 0.0,
            potential_energy: 0.0 - model.mass * model.world.gravity.dot(to_world * centre),
        }
    }

    /// `qacc` under gravity and the generalised forces `qfrc`, by the step's own articulated-body
    /// passes. Armature acts; contacts, stops, actuators, springs, dampers and water do not.
    pub fn forward_dynamics(
        &self,
        qpos: &[f64],
        qvel: &[f64],
        qfrc: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        let model = &*self.0;
        self.check_numbers("qfrc", qfrc, |sizes| sizes.1)?;
        let (mut kernel, _) = self.present(&self.state(qpos, qvel)?);
        let mut outer = vec![(DVec3::ZERO, DVec3::ZERO); model.segments.len()];
        let mut inner = vec![[0.0; 3]; model.segments.len()];
        for (place, _, offset) in self.joint_offsets() {
            let given = &qfrc[offset..];
            match place {
                JointPlace::Free { link, .. } => {
                    let (root, arm, axes) = self.free_root(&kernel, link);
                    let force =
                        model.world_from_ground.orientation.conjugate() * DVec3::from_slice(given);
                    outer[root] = (force, axes * DVec3::from_slice(&given[3..]) + arm.cross(force));
                }
                JointPlace::Single { segment, dof, .. } => inner[segment][dof] = given[0],
                JointPlace::Ball { segment, .. } => inner[segment].copy_from_slice(&given[..3]),
            }
        }
        let mut accelerations = kernel.accelerations(&outer, &inner);
        for &place in &model.joints {
            if let JointPlace::Free { link, .. } = place {
                let (root, arm, _) = self.free_root(&kernel, link);
                let (spin, _) = kernel.velocity(0, root);
                accelerations[root].1 += spin.cross(spin.cross(arm));
            }
        }
        Ok(self.in_joint_order(&kernel, |segment| accelerations[segment]))
    }

    pub(crate) fn segment_poses(&self, state: &State) -> Vec<Pose> {
        let (kernel, _) = self.present(state);
        (0..self.0.segments.len()).map(|segment| kernel.kick_pose(0, segment)).collect()
    }

    /// Whether a state has this model's trees and segments.
    pub(crate) fn fits(&self, state: &State) -> bool {
        let segments = self.0.segments.len();
        (state.trees.len(), state.segments.len()) == (self.0.trees.len(), segments)
            && state.grips.iter().flat_map(|grip| grip.segments).all(|segment| segment < segments)
            && state.treads.iter().all(|tread| tread.segment < segments)
    }

    /// Each floating tree's position and momentum are still those of its root's anchor.
    fn bare_rest_state(&self) -> State {
        let placed = |root: Pose| TreeState {
            position: root.position,
            orientation: root.orientation,
            ..TreeState::default()
        };
        let mut segments = vec![SegmentState::default(); self.0.segments.len()];
        for motor in &self.0.motors {
            segments[motor.segment].dofs[motor.dof].command = motor.command(0.0);
        }
        State {
            trees: self.0.trees.iter().map(|tree| placed(tree.root)).collect(),
            segments,
            grips: Vec::new(),
            treads: Vec::new(),
            lag: 0.0,
            motors_on: true,
            friction_on: true,
        }
    }

    fn completed(&self, bare: State) -> State {
        let mut kernel = self.loaded(&bare);
        kernel.measure_from_centres();
        kernel.state(0).unwrap_or(bare)
    }

    fn loaded(&self, state: &State) -> Kernel<f64> {
        assert!(self.fits(state), "the state is not one of this model");
        let mut kernel = Kernel::new();
        kernel.load_to_read(0, self, state, 1.0);
        kernel
    }

    /// A kernel with the segments placed at the state's own instant, and the state as it has it.
    fn present(&self, state: &State) -> (Kernel<f64>, State) {
        let mut kernel = self.loaded(state);
        kernel.synchronize();
        let state = kernel.state(0).unwrap_or_else(|| state.clone());
        (kernel, state)
    }

    fn link_frame(&self, kernel: &Kernel<f64>, link: usize) -> Pose {
        let place = &self.0.links[link];
        self.0.world_from_ground
            * kernel.kick_pose(0, place.segments.start)
            * place.segment_from_link
    }

    /// A floating link's segment, the arm from its anchor to the link's origin, and the link's axes.
    fn free_root(&self, kernel: &Kernel<f64>, link: usize) -> (usize, DVec3, DQuat) {
        let place = &self.0.links[link];
        let axes = kernel.kick_pose(0, place.segments.start).orientation;
        (
            place.segments.start,
            axes * place.segment_from_link.position,
            axes * place.segment_from_link.orientation,
        )
    }

    /// Lists speeds or accelerations as `qvel` does, from each segment's angular, linear and joint rates.
    fn in_joint_order(
        &self,
        kernel: &Kernel<f64>,
        rates: impl Fn(usize) -> (DVec3, DVec3, [f64; 3]),
    ) -> Vec<f64> {
        let mut list = Vec::new();
        for &place in &self.0.joints {
            match place {
                JointPlace::Free { link, .. } => {
                    let (root, arm, axes) = self.free_root(kernel, link);
                    let (angular, linear, _) = rates(root);
                    list.extend(
                        (self.0.world_from_ground.orientation * (linear + angular.cross(arm)))
                            .to_array(),
                    );
                    list.extend((axes.conjugate() * angular).to_array());
                }
                JointPlace::Single { segment, dof, .. } => list.push(rates(segment).2[dof]),
                JointPlace::Ball { segment, .. } => list.extend(rates(segment).2),
            }
        }
        without_negative_zeros(list)
    }

    /// Each joint, with where it starts in `qpos` and in `qvel`.
    fn joint_offsets(&self) -> impl Iterator<Item = (JointPlace, usize, usize)> {
        self.0.joints.iter().scan((0, 0), |next, &place| {
            let (start, sizes) = (*next, place.sizes());
            *next = (start.0 + sizes.0, start.1 + sizes.1);
            Some((place, start.0, start.1))
        })
    }

    fn check_numbers(
        &self,
        name: &str,
        numbers: &[f64],
        size: fn((usize, usize)) -> usize,
    ) -> Result<(), ModelError> {
        let needed: usize = self.0.joints.iter().map(|place| size(place.sizes())).sum();
        if numbers.len() != needed {
            return Err(ModelError::new(
                name,
                format!("it has {} numbers, and the model needs {needed}", numbers.len()),
            ));
        }
        match numbers.iter().position(|&number| !check::usable(number)) {
            Some(index) => {
                Err(ModelError::new(format!("{name}[{index}]"), "it is not a number up to 1e12"))
            }
            None => Ok(()),
        }
    }
}

fn quaternion(wxyz: &[f64]) -> Result<DQuat, ModelError> {
    let unit = glam::DVec4::new(wxyz[1], wxyz[2], wxyz[3], wxyz[0]).try_normalize();
    unit.map(DQuat::from_vec4).ok_or_else(|| ModelError::new("qpos", "a quaternion has no length"))
}

/// The sign of a zero is all that a lane's neighbours can change.
fn without_negative_zeros(numbers: Vec<f64>) -> Vec<f64> {
    numbers.into_iter().map(|number| number + 0.0).collect()
}
