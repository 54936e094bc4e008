//! Between a [`State`] and MuJoCo's generalised coordinates. All of it is in f64.

use glam::{DMat3, DQuat, DVec3};

use crate::kernel::Kernel;
use crate::model::{JointPlace, Model, ModelError, check};
use crate::pose::Pose;
use crate::state::{SegmentState, State, TreeState};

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

impl Model {
    /// The rest pose, still.
    pub fn rest_state(&self) -> State {
        self.completed(self.bare_rest_state())
    }

    /// The state with these positions and speeds, in MuJoCo's coordinates.
    pub fn state(&self, qpos: &[f64], qvel: &[f64]) -> Result<State, ModelError> {
        let model = &*self.0;
        check_numbers("qpos", qpos, self.nq())?;
        check_numbers("qvel", qvel, self.nv())?;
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
        let mut qpos = Vec::new();
        self.present(state).0.append_qpos(0, &mut qpos);
        qpos
    }

    /// A state's speeds, in MuJoCo's coordinates.
    pub fn qvel(&self, state: &State) -> Vec<f64> {
        let mut qvel = Vec::new();
        self.present(state).0.append_qvel(0, &mut qvel);
        qvel
    }

    /// Each link's frame in the world.
    pub fn link_poses(&self, state: &State) -> Vec<Pose> {
        let (kernel, _) = self.present(state);
        (0..self.0.links.len()).map(|link| kernel.link_frame(0, link)).collect()
    }

    /// A state's mass, momentum and energy, added up link by link.
    pub fn totals(&self, state: &State) -> Totals {
        let model = &*self.0;
        let (kernel, state) = self.present(state);
        let centres =
            || model.segments.iter().enumerate().map(|(i, s)| (i, s, kernel.midstep_pose(0, i)));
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
        check_numbers("qfrc", qfrc, self.nv())?;
        let (mut kernel, _) = self.present(&self.state(qpos, qvel)?);
        let mut outer = vec![(DVec3::ZERO, DVec3::ZERO); model.segments.len()];
        let mut inner = vec![[0.0; 3]; model.segments.len()];
        for (place, _, offset) in self.joint_offsets() {
            let given = &qfrc[offset..];
            match place {
                JointPlace::Free { link, .. } => {
                    let (root, arm, axes) = kernel.free_root(0, link);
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
                let (root, arm, _) = kernel.free_root(0, link);
                let (spin, _) = kernel.velocity(0, root);
                accelerations[root].1 += spin.cross(spin.cross(arm));
            }
        }
        let mut qacc = Vec::new();
        kernel.append_rates(0, |segment| accelerations[segment], &mut qacc);
        Ok(qacc)
    }

    /// Whether a state has this model's trees and segments.
    #[doc(hidden)]
    pub fn fits(&self, state: &State) -> bool {
        let segments = self.0.segments.len();
        (state.trees.len(), state.segments.len()) == (self.0.trees.len(), segments)
            && state
                .friction_anchors
                .iter()
                .flat_map(|cached| cached.segments)
                .all(|segment| segment < segments)
            && state.patches.iter().all(|patch| patch.segment < segments)
            && state.water.iter().all(|water| water.segment < segments)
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
            segments[motor.segment].dofs[motor.dof].command = motor.input.command(0.0);
        }
        State {
            trees: self.0.trees.iter().map(|tree| placed(tree.root)).collect(),
            segments,
            friction_anchors: Vec::new(),
            patches: Vec::new(),
            lag: 0.0,
            water: Vec::new(),
            robot: Default::default(),
            motors_on: true,
            friction_on: true,
            diagnostics: Default::default(),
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

    /// Each joint, with where it starts in `qpos` and in `qvel`.
    fn joint_offsets(&self) -> impl Iterator<Item = (JointPlace, usize, usize)> {
        self.0.joints.iter().scan((0, 0), |next, &place| {
            let (start, sizes) = (*next, place.sizes());
            *next = (start.0 + sizes.0, start.1 + sizes.1);
            Some((place, start.0, start.1))
        })
    }
}

fn check_numbers(name: &str, numbers: &[f64], needed: usize) -> Result<(), ModelError> {
    if numbers.len() != needed {
        let cause = format!("it has {} numbers, and the model needs {needed}", numbers.len());
        return Err(ModelError::new(name, cause));
    }
    match numbers.iter().position(|&number| !check::usable(number)) {
        Some(at) => Err(ModelError::new(format!("{name}[{at}]"), "it is not a number up to 1e12")),
        None => Ok(()),
    }
}

fn quaternion(wxyz: &[f64]) -> Result<DQuat, ModelError> {
    let unit = glam::DVec4::new(wxyz[1], wxyz[2], wxyz[3], wxyz[0]).try_normalize();
    unit.map(DQuat::from_vec4).ok_or_else(|| ModelError::new("qpos", "a quaternion has no length"))
}
