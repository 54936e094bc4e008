//! Puts a robot into a lane, and reads it out again.

use std::sync::Arc;

use glam::DVec3;

use super::RobotLanes;
use super::ground::GroundLanes;
use super::rows::RowLanes;
use crate::kernel::Kernel;
use crate::math::Real;
use crate::model::Compiled;
use crate::model::robot::{Input, Outline, Robot};
use crate::state::{PointState, RobotState};

/// The contacts between parts converge to a speed that suits this step. A robot's go further at a
/// finer one, so that its accelerations are as exact.
const USUAL_STEP: f64 = 1.0 / 120.0;

impl<R: Real> RobotLanes<R> {
    fn new(layout: &Arc<Robot>, slots: &[usize]) -> Self {
        let collisions = &layout.collisions;
        let vertices = collisions.colliders.iter().map(|collider| match &collider.outline {
            Outline::Hull(vertices) => vertices.len(),
            _ => 0,
        });
        let ground_pairs = collisions.ground_pairs.iter();
        Self {
            layout: layout.clone(),
            lanes: 0,
            slots: slots.to_vec(),
            controls: vec![R::zero(); layout.inputs.len()],
            colliders: vec![Default::default(); collisions.colliders.len()],
            laws: vec![Default::default(); collisions.laws.len()],
            ground_pairs: ground_pairs
                .map(|it| GroundLanes::new(it, &collisions.colliders[it.collider]))
                .collect(),
            rows: layout.rows.iter().map(RowLanes::new).collect(),
            connections: vec![Default::default(); layout.connections.len()],
            loads: vec![Default::default(); layout.loads.len()],
            adhesion: vec![Default::default(); layout.adhesion.len()],
            adhered: Vec::with_capacity(32 * layout.adhesion.len()),
            near_vertices: Vec::with_capacity(vertices.max().unwrap_or(0)),
            first_connection: 0,
        }
    }

    fn set(&mut self, lane: usize, robot: &Robot, model: &Compiled, step: f64) {
        let collisions = &robot.collisions;
        self.lanes |= 1 << lane;
        for (lanes, collider) in self.colliders.iter_mut().zip(&collisions.colliders) {
            lanes.set(lane, collider);
        }
        for (lanes, law) in self.laws.iter_mut().zip(&collisions.laws) {
            lanes.set(lane, law, model.world.cone, step);
        }
        for (lanes, pair) in self.ground_pairs.iter_mut().zip(&collisions.ground_pairs) {
            let friction = collisions.laws[pair.law].sliding_friction();
            lanes.set(lane, friction, &collisions.colliders[pair.collider], model, step);
        }
        self.rows.iter_mut().zip(&robot.rows).for_each(|(lanes, it)| lanes.set(lane, it, step));
        self.loads.iter_mut().zip(&robot.loads).for_each(|(lanes, it)| lanes.set(lane, it, step));
        self.adhesion.iter_mut().zip(&robot.adhesion).for_each(|(lanes, it)| lanes.set(lane, it));
        for (lanes, connection) in self.connections.iter_mut().zip(&robot.connections) {
            lanes.set(lane, connection, step);
        }
    }

    /// What the state lacks is zero, or for a control, as near to it as its range allows.
    fn restore(&mut self, lane: usize, robot: &Robot, state: &RobotState) {
        for (index, Input { range: [low, high], .. }) in robot.inputs.iter().enumerate() {
            let saved = state.controls.get(index).copied();
            self.controls[index].set(lane, saved.unwrap_or(0.0_f64.clamp(*low, *high)));
        }
        for (index, row) in self.rows.iter_mut().enumerate() {
            row.impulse.set(lane, state.rows.get(index).copied().unwrap_or(0.0));
        }
        for (index, connection) in self.connections.iter_mut().enumerate() {
            connection.impulse.set(lane, state.connections.get(index).copied().unwrap_or_default());
        }
        for saved in &state.points {
            let Some(pair) = self.ground_pairs.get_mut(saved.pair) else { continue };
            let Some(point) = pair.points.get_mut(saved.point) else { continue };
            point.key.set(lane, saved.vertex);
            point.contact.set_state(lane, &saved.contact);
            pair.is_near = true;
        }
    }

    fn state(&self, lane: usize) -> RobotState {
        let mut points = Vec::new();
        for (pair, lanes) in self.ground_pairs.iter().enumerate().filter(|(_, it)| it.is_near) {
            for (point, lanes) in lanes.points.iter().enumerate() {
                let (vertex, contact) = (lanes.key.get(lane), lanes.contact.state(lane));
                if contact != Default::default() {
                    points.push(PointState { pair, point, vertex, contact });
                }
            }
        }
        RobotState {
            controls: self.controls.iter().map(|control| control.get(lane)).collect(),
            rows: self.rows.iter().map(|row| row.impulse.get(lane)).collect(),
            connections: self.connections.iter().map(|it| it.impulse.get(lane)).collect(),
            points,
        }
    }
}

impl<R: Real> Kernel<R> {
    fn robot_of(&self, lane: usize) -> Option<usize> {
        self.robots.iter().position(|robot| robot.lanes >> lane & 1 == 1)
    }

    /// The lane holds its model already.
    pub(in crate::kernel) fn load_robot(&mut self, lane: usize, state: &RobotState) {
        let Some(body) = &self.bodies[lane] else { return };
        let model = &*body.model.0;
        if let Some(robot) = &model.robot {
            let shares = |it: &RobotLanes<R>| {
                it.slots == body.slots
                    && (Arc::ptr_eq(&it.layout, robot) || it.layout.has_layout_of(robot))
            };
            let index = self.robots.iter().position(shares).unwrap_or_else(|| {
                self.robots.push(RobotLanes::new(robot, &body.slots));
                self.row_solver.reserve(&self.robots);
                self.robots.len() - 1
            });
            self.robots[index].set(lane, robot, model, body.step);
            self.robots[index].restore(lane, robot, state);
            self.externals.resize(self.slots.len(), Default::default());
            self.shared.tolerance_scale.set(lane, (body.step / USUAL_STEP).min(1.0));
            if robot.is_compliant {
                // Compliant friction has no anchor spring.
                self.shared.part_recovery_rate.set(lane, 0.0);
            }
        }
        self.drop_unused_robots();
    }

    /// The set stays until [`Self::drop_unused_robots`], since a reset would need it again.
    pub(in crate::kernel) fn clear_robot(&mut self, lane: usize) {
        self.robots.iter_mut().for_each(|robot| robot.lanes &= !(1 << lane));
        self.shared.tolerance_scale.set(lane, 1.0);
    }

    pub(in crate::kernel) fn drop_unused_robots(&mut self) {
        self.robots.retain(|robot| robot.lanes != 0);
    }

    pub(in crate::kernel) fn robot_state(&self, lane: usize) -> RobotState {
        self.robot_of(lane).map_or_else(RobotState::default, |index| self.robots[index].state(lane))
    }

    /// A control that is not a number stays so.
    pub(in crate::kernel) fn set_robot_controls(&mut self, lane: usize, controls: &[f32]) {
        let (Some(index), Some(body)) = (self.robot_of(lane), &self.bodies[lane]) else { return };
        let inputs = body.model.0.robot.iter().flat_map(|robot| &robot.inputs);
        for (lanes, Input { actuator, range: [low, high] }) in
            self.robots[index].controls.iter_mut().zip(inputs)
        {
            if let Some(&control) = controls.get(*actuator) {
                lanes.set(lane, f64::from(control).clamp(*low, *high));
            }
        }
    }

    /// Calls `visit` with the segment, arm, normal and impulse of each collider's contact with the
    /// ground in the last step.
    pub(in crate::kernel) fn each_robot_contact(
        &self,
        lane: usize,
        visit: &mut dyn FnMut(usize, [DVec3; 3]),
    ) {
        let Some(robot) = self.robot_of(lane).map(|index| &self.robots[index]) else { return };
        let collisions = &robot.layout.collisions;
        for (lanes, pair) in robot.ground_pairs.iter().zip(&collisions.ground_pairs) {
            let points = lanes.points.iter().filter(|_| lanes.is_near);
            for point in points.filter(|point| point.contact.impulse.z.get(lane) > 0.0) {
                let (axes, contact) = (point.axes.get(lane), &point.contact);
                let found = [contact.arm.get(lane), axes.z_axis, axes * contact.impulse.get(lane)];
                visit(collisions.colliders[pair.collider].segment, found);
            }
        }
    }
}
