//! What a controller, or a benchmark, reads from Rapier and sets in it between steps.

use std::time::Duration;

use glam::DVec3;
use sphyl_physics::{ContactPoint, Diagnostics, Faces, Pose, Simulation, Totals};

use super::Rapier;
use super::convert::vector;
use crate::stepper::Stepper;

impl Stepper for Rapier {
    fn advance(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.step());
    }

    fn coordinates(&self) -> (Vec<f64>, Vec<f64>) {
        self.skeleton.coordinates()
    }

    fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        totals.centre_of_mass = self.centre_of_mass();
        for part in &self.skeleton.parts {
            let (momentum, own) = (part.velocity * part.mass, part.angular_momentum());
            totals.mass += part.mass;
            totals.momentum += momentum;
            totals.angular_momentum +=
                own + (part.pose.position - totals.centre_of_mass).cross(momentum);
            totals.kinetic_energy += 0.5 * (momentum.dot(part.velocity) + own.dot(part.spin));
        }
        let axes = self.skeleton.couplings.iter().flat_map(|coupling| &coupling.axes);
        totals.kinetic_energy +=
            axes.map(|axis| 0.5 * axis.armature * axis.speed * axis.speed).sum::<f64>();
        totals.potential_energy =
            0.0 - totals.mass * self.surroundings.gravity.dot(totals.centre_of_mass);
        totals
    }

    fn max_joint_gap(&self) -> f64 {
        self.max_joint_gap
    }
}

impl Rapier {
    /// The time spent in Rapier's own step, without this adapter's work around it.
    pub fn stepping_time(&self) -> Duration {
        self.stepping_time
    }
}

impl Simulation for Rapier {
    fn set_controls(&mut self, controls: &[f32]) {
        for (&motor, &control) in self.motors.iter().zip(controls) {
            if let Some((coupling, axis)) = motor {
                self.skeleton.couplings[coupling].axes[axis].control = control.into();
            }
        }
    }

    fn set_motors(&mut self, on: bool) {
        self.motors_on = on;
    }

    fn set_friction(&mut self, on: bool) {
        self.solids.set_friction(on, &mut self.world);
    }

    fn halt(&mut self) {
        self.immersions.iter_mut().for_each(|immersion| immersion.halt());
        for part in &mut self.skeleton.parts {
            (part.velocity, part.spin) = (DVec3::ZERO, DVec3::ZERO);
            let body = &mut self.world.bodies[part.handle];
            body.set_linvel(vector(DVec3::ZERO), false);
            body.set_angvel(vector(DVec3::ZERO), false);
            let trees = &mut self.world.multibody_joints;
            let link = trees.rigid_body_link(part.handle).copied();
            if let Some(tree) = link.and_then(|link| trees.get_multibody_mut(link.multibody)) {
                tree.generalized_velocity_mut().fill(0.0);
            }
        }
        let axes = self.skeleton.couplings.iter_mut().flat_map(|coupling| &mut coupling.axes);
        axes.for_each(|axis| axis.speed = 0.0);
    }

    fn joint_position(&self, link: usize, dof: usize) -> f32 {
        let coordinate = |(coupling, axis): (usize, usize)| {
            self.skeleton.couplings[coupling].axes[axis].coordinate()
        };
        self.skeleton.find(link, dof).map_or(0.0, coordinate) as f32
    }

    fn joint_speed(&self, link: usize, dof: usize) -> f32 {
        let speed =
            |(coupling, axis): (usize, usize)| self.skeleton.couplings[coupling].axes[axis].speed;
        self.skeleton.find(link, dof).map_or(0.0, speed) as f32
    }

    fn link_velocity(&self, link: usize) -> (DVec3, DVec3) {
        self.skeleton.link_velocity(link)
    }

    fn touched_faces(&self, link: usize) -> Faces {
        let link_from_world = self.link_pose(link).orientation.conjugate();
        let mut faces = Faces::default();
        for touch in &self.touches {
            if touch.point.link == link {
                faces.insert_facing(link_from_world * touch.outward);
            } else if touch.point.other == Some(link) {
                faces.insert_facing(link_from_world * -touch.outward);
            }
        }
        faces
    }

    fn link_pose(&self, link: usize) -> Pose {
        self.skeleton.link_pose(link)
    }

    fn height_above_ground(&self, point: DVec3) -> Option<f64> {
        self.surroundings.ground.as_ref().map(|ground| ground.height_of(point))
    }

    fn centre_of_mass(&self) -> DVec3 {
        let parts = &self.skeleton.parts;
        let mass: f64 = parts.iter().map(|part| part.mass).sum();
        let moment: DVec3 = parts.iter().map(|part| part.pose.position * part.mass).sum();
        if mass > 0.0 { moment / mass } else { DVec3::ZERO }
    }

    fn energy(&self) -> f64 {
        let totals = self.totals();
        totals.kinetic_energy + totals.potential_energy
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        self.touches.iter().map(|touch| touch.point).collect()
    }

    fn diagnostics(&self) -> Diagnostics {
        self.diagnostics
    }

    fn diverged(&self) -> bool {
        self.diverged
    }
}
