//! The kernel behind a trait object.

use glam::DVec3;

use crate::arrays::Arrays;
use crate::model::Model;
use crate::pose::Pose;
use crate::simulation::{ContactPoint, Diagnostics, Faces};
use crate::state::State;
use crate::usage::LaneUsage;

/// A kernel, whatever its number. Methods that take a lane are those of `Simulation`.
pub(crate) trait AnyKernel: Send {
    fn lanes(&self) -> usize;
    fn usage(&self) -> LaneUsage;
    fn step_size(&self, lane: usize) -> f64;
    fn is_loaded(&self, lane: usize) -> bool;
    /// A bit for each lane that is loaded and has not diverged.
    fn running(&self) -> u32;
    fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64);
    fn unload(&mut self, lane: usize);
    fn step(&mut self);
    fn model(&self, lane: usize) -> &Model;
    fn saved(&self, lane: usize) -> State;
    fn set_controls(&mut self, lane: usize, controls: &[f32]);
    fn set_motors(&mut self, lane: usize, on: bool);
    fn set_friction(&mut self, lane: usize, on: bool);
    fn halt(&mut self, lane: usize);
    fn joint_position(&self, lane: usize, link: usize, dof: usize) -> f32;
    fn joint_speed(&self, lane: usize, link: usize, dof: usize) -> f32;
    fn link_velocity(&self, lane: usize, link: usize) -> (DVec3, DVec3);
    fn push(&mut self, lane: usize, velocity: DVec3);
    fn link_pose(&self, lane: usize, link: usize) -> Pose;
    fn centre_of_mass(&self, lane: usize) -> DVec3;
    fn centre_of_tree(&self, lane: usize, link: usize) -> Option<DVec3>;
    fn read_joint_positions(&self, lane: usize, dofs: &[(usize, usize)], positions: &mut [f32]);
    fn read_touched_faces(&self, lane: usize, first: usize, faces: &mut [Faces]);
    fn read_link_poses(&self, lane: usize, first: usize, poses: &mut [Pose]);
    fn read_contacts(&self, lane: usize, points: &mut Vec<ContactPoint>);
    fn diagnostics(&self, lane: usize) -> Diagnostics;
    /// Adds every loaded lane.
    fn append_arrays(&mut self, arrays: &mut Arrays);
}
