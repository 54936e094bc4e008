//! One body of a batch, as a [`Simulation`].

use glam::DVec3;

use crate::kernel::AnyKernel;
use crate::model::Model;
use crate::pose::Pose;
use crate::simulation::{ContactPoint, Diagnostics, Faces, Simulation};
use crate::state::State;

/// One body of a [`Batch`](crate::Batch).
pub struct Lane<'a> {
    pub(super) kernel: &'a mut dyn AnyKernel,
    pub(super) index: usize,
}

impl Lane<'_> {
    /// Its model.
    pub fn model(&self) -> &Model {
        self.kernel.model(self.index)
    }

    /// Its state, from which it can be continued bit for bit.
    pub fn state(&self) -> State {
        self.kernel.saved(self.index)
    }

    /// Its state with its diagnostics, which go on from there in whichever lane of whichever batch
    /// it is loaded. Contacts and exact poses come back with the next step, so suspend a body when
    /// it is about to step. Serialising leaves the diagnostics out.
    pub fn suspend(&self) -> State {
        State { diagnostics: self.diagnostics(), ..self.state() }
    }
}

impl Simulation for Lane<'_> {
    fn set_controls(&mut self, controls: &[f32]) {
        self.kernel.set_controls(self.index, controls);
    }

    fn set_motors(&mut self, on: bool) {
        self.kernel.set_motors(self.index, on);
    }

    fn set_friction(&mut self, on: bool) {
        self.kernel.set_friction(self.index, on);
    }

    fn halt(&mut self) {
        self.kernel.halt(self.index);
    }

    fn joint_position(&self, link: usize, dof: usize) -> f32 {
        self.kernel.joint_position(self.index, link, dof)
    }

    fn joint_speed(&self, link: usize, dof: usize) -> f32 {
        self.kernel.joint_speed(self.index, link, dof)
    }

    fn link_velocity(&self, link: usize) -> (DVec3, DVec3) {
        self.kernel.link_velocity(self.index, link)
    }

    fn push(&mut self, velocity: DVec3) {
        self.kernel.push(self.index, velocity);
    }

    fn touched_faces(&self, link: usize) -> Faces {
        let mut faces = [Faces::default()];
        self.read_touched_faces(link, &mut faces);
        faces[0]
    }

    fn link_pose(&self, link: usize) -> Pose {
        self.kernel.link_pose(self.index, link)
    }

    fn height_above_ground(&self, point: DVec3) -> Option<f64> {
        self.model().0.world.ground.as_ref().map(|ground| ground.height_of(point))
    }

    fn centre_of_mass(&self) -> DVec3 {
        self.kernel.centre_of_mass(self.index) + 0.0
    }

    fn centre_of_tree(&self, link: usize) -> Option<DVec3> {
        self.kernel.centre_of_tree(self.index, link).map(|centre| centre + 0.0)
    }

    fn energy(&self) -> f64 {
        let totals = self.model().totals(&self.state());
        totals.kinetic_energy + totals.potential_energy
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        let mut points = Vec::new();
        self.read_contacts(&mut points);
        points
    }

    fn read_joint_positions(&self, dofs: &[(usize, usize)], positions: &mut [f32]) {
        self.kernel.read_joint_positions(self.index, dofs, positions);
    }

    fn read_touched_faces(&self, first: usize, faces: &mut [Faces]) {
        self.kernel.read_touched_faces(self.index, first, faces);
    }

    fn read_link_poses(&self, first: usize, poses: &mut [Pose]) {
        self.kernel.read_link_poses(self.index, first, poses);
    }

    fn read_contacts(&self, points: &mut Vec<ContactPoint>) {
        self.kernel.read_contacts(self.index, points);
    }

    fn diagnostics(&self) -> Diagnostics {
        self.kernel.diagnostics(self.index)
    }

    fn diverged(&self) -> bool {
        self.kernel.running() >> self.index & 1 == 0
    }
}
