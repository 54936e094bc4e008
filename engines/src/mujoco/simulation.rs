//! One body in MuJoCo, with a controller in the loop. In water it feels our own laws.

use glam::{DQuat, DVec3};
use serde_json::json;
use sphyl_physics::mjcf::Scene;
use sphyl_physics::{
    Body, ContactPoint, Diagnostics, Faces, Ground, JointKind, Model, Pose, Simulation, Totals,
};

use super::process::Process;
use super::{Mujoco, Settings};
use crate::error::EngineError;
use crate::stepper::{BLOW_UP_SPEED, Stepper};
use crate::water::{Carrier, Immersion};

/// One link, as of the last answer.
#[derive(Clone, Copy, Default)]
struct LinkState {
    pose: Pose,
    centre: DVec3,
    spin: DVec3,
    /// Of its centre of mass.
    velocity: DVec3,
    /// 0 if it cannot move.
    mass: f64,
}

/// It has diverged if MuJoCo warns of a bad number, or if its parts fly apart at 200 m/s.
pub struct MujocoSimulation {
    mujoco: &'static Mujoco,
    process: Result<Process, EngineError>,
    body: Body,
    model: Model,
    ground: Option<Ground>,
    /// With the link and the place in it of each solid, if there is water.
    immersions: Vec<(usize, Pose, Immersion)>,
    dt: f64,
    /// How many of the links are MuJoCo's bodies. The world's own solids are not.
    bodies: usize,
    is_watched: bool,
    /// Whether the motors and friction are on, and whether it is to halt before the next step.
    switches: [bool; 3],
    controls: Vec<f64>,
    qpos: Vec<f64>,
    qvel: Vec<f64>,
    links: Vec<LinkState>,
    /// Each with the normal out of its first link.
    contacts: Vec<(ContactPoint, DVec3)>,
    diagnostics: Diagnostics,
    diverged: bool,
}

impl MujocoSimulation {
    /// A body with these positions and speeds, to be advanced by `dt` seconds at a time.
    pub fn new(
        scene: &Scene,
        settings: Settings,
        dt: f64,
        qpos: &[f64],
        qvel: &[f64],
    ) -> Result<Self, EngineError> {
        let (mujoco, Scene { body, world, .. }) = (Mujoco::installed()?, scene);
        let model = Model::new(body, world)?;
        let request =
            json!({"dt": dt, "qpos": qpos, "qvel": qvel, "is_pushed": world.water.is_some()});
        let (process, masses): (_, Vec<f64>) = mujoco.load(scene, settings, request)?;
        let at_rest = |pose| LinkState { pose, ..LinkState::default() };
        let mut links = Vec::from_iter(body.rest_poses().into_iter().map(at_rest));
        links.iter_mut().zip(&masses).for_each(|(link, &mass)| link.mass = mass);
        let mut immersions = Vec::new();
        for (index, link) in body.links.iter().enumerate().filter(|it| links[it.0].mass > 0.0) {
            let immersed = |it: &sphyl_physics::Shape| {
                Some((index, it.pose, Immersion::new(it, world.water.as_ref()?)))
            };
            immersions.extend(link.shapes.iter().filter_map(immersed));
        }
        let mut simulation = Self {
            mujoco,
            process: Ok(process),
            body: body.clone(),
            model,
            ground: world.ground.clone(),
            is_watched: !immersions.is_empty(),
            immersions,
            dt,
            bodies: masses.len(),
            switches: [true, true, false],
            controls: vec![0.0; body.actuators.len()],
            qpos: qpos.into(),
            qvel: qvel.into(),
            links,
            contacts: Vec::new(),
            diagnostics: Diagnostics::default(),
            diverged: false,
        };
        simulation.exchange(0);
        simulation.check().map(|()| simulation)
    }

    /// Its peaks and its motors' work are then of every step, and not only of the last of each run.
    pub fn looking_at_every_step(mut self) -> Self {
        self.is_watched = true;
        self
    }

    /// Fails if it only seems to have diverged, because its process has gone.
    pub fn check(&self) -> Result<(), EngineError> {
        self.process.as_ref().map(drop).map_err(Clone::clone)
    }

    /// worker.py's `Session.step` gives the layout of both messages.
    fn exchange(&mut self, steps: u32) {
        let mut request = vec![steps.into()];
        request.extend(self.switches.map(f64::from).iter().chain(&self.controls));
        self.switches[2] = false;
        if steps > 0 && !self.immersions.is_empty() {
            let mut pushes = vec![[DVec3::ZERO; 2]; self.bodies];
            for (link, place, immersion) in &mut self.immersions {
                let LinkState { pose, centre, spin, velocity, mass } = self.links[*link];
                let carrier = Carrier { mass, centre, velocity, spin };
                let [force, torque] = immersion.step(pose * *place, &carrier, self.dt);
                pushes[*link] = [pushes[*link][0] + force, pushes[*link][1] + torque];
            }
            request.extend(pushes.as_flattened().iter().flat_map(DVec3::to_array));
        }
        let answer =
            self.process.as_mut().map_err(|it| it.clone()).and_then(|it| it.step(&request));
        self.diagnostics.steps += u64::from(steps);
        match answer {
            Ok(answer) => self.diverged = answer[0] != 0.0 || !self.read(&answer[1..], steps),
            Err(error) => (self.process, self.diverged) = (Err(error), true),
        }
    }

    /// Whether the motion is sound.
    fn read(&mut self, mut numbers: &[f64], steps: u32) -> bool {
        let is_finite = numbers.iter().all(|it| it.is_finite());
        let mut take = |count: usize| numbers.split_off(..count).expect("the answer is whole");
        let (nq, nv, count) = (self.qpos.len(), self.qvel.len(), self.bodies);
        self.qpos.copy_from_slice(take(nq));
        self.qvel.copy_from_slice(take(nv));
        let [power, positions, turns, centres, motions, origins] =
            [self.controls.len(), 3 * count, 4 * count, 3 * count, 6 * count, 3 * count].map(take);
        let diagnostics = &mut self.diagnostics;
        for work in power.iter().map(|power| power * self.dt * f64::from(steps)) {
            diagnostics.motor_work += work;
            diagnostics.motor_effort += work.abs();
        }
        for (index, link) in self.links[..count].iter_mut().enumerate() {
            let vector = |of: &[f64], at: usize| DVec3::from_slice(&of[3 * at..]);
            link.pose = Pose::new(vector(positions, index), quaternion(&turns[4 * index..]));
            (link.centre, link.spin) = (vector(centres, index), vector(motions, 2 * index));
            let arm = link.centre - vector(origins, index);
            link.velocity = vector(motions, 2 * index + 1) + link.spin.cross(arm);
            diagnostics.max_speed = diagnostics.max_speed.max(link.velocity.length());
        }
        self.contacts.clear();
        for row in numbers.chunks_exact(12) {
            let [first, second] = [row[0], row[1]].map(|body| (body as usize).checked_sub(1));
            let [position, normal, force] = [3, 6, 9].map(|at| DVec3::from_slice(&row[at..]));
            let deepest = match first.and(second) {
                Some(_) => &mut diagnostics.max_self_penetration,
                None => &mut diagnostics.max_penetration,
            };
            *deepest = deepest.max(-row[2]);
            // The normal points from the first body to the second, which feels the force.
            let (link, other, sign) = second.map_or((first, None, -1.0), |_| (second, first, 1.0));
            if let Some(link) = link.filter(|_| force != DVec3::ZERO) {
                let point = ContactPoint::new(link, other, position, force * sign);
                self.contacts.push((point, -normal * sign));
            }
        }
        let is_whole =
            |it: &LinkState| it.velocity.distance(self.links[0].velocity) < BLOW_UP_SPEED;
        is_finite && self.links.iter().all(is_whole)
    }

    /// A degree of freedom's joint, where that starts in `qpos` and in `qvel`, and its axis there.
    fn find(&self, link: usize, mut dof: usize) -> Option<(JointKind, usize, usize, usize)> {
        let (mut p, mut v) = (0, 0);
        for (index, own) in self.body.links[..=link].iter().enumerate() {
            for kind in own.joints.iter().map(|joint| joint.kind) {
                if index == link {
                    let Some(beyond) = dof.checked_sub(kind.degrees_of_freedom()) else {
                        return (kind != JointKind::Free).then_some((kind, p, v, dof));
                    };
                    dof = beyond;
                }
                (p, v) = (p + kind.coordinates(), v + kind.degrees_of_freedom());
            }
        }
        None
    }
}

fn quaternion(wxyz: &[f64]) -> DQuat {
    DQuat::from_xyzw(wxyz[1], wxyz[2], wxyz[3], wxyz[0])
}

impl Drop for MujocoSimulation {
    fn drop(&mut self) {
        let gone = Err(EngineError::Unavailable(String::new()));
        self.mujoco.idle().extend(std::mem::replace(&mut self.process, gone));
    }
}

impl Stepper for MujocoSimulation {
    fn advance(&mut self, steps: u32) {
        let (times, each) = if self.is_watched { (steps, 1) } else { (1, steps) };
        for _ in 0..times {
            if !self.diverged {
                self.exchange(each);
            }
        }
    }

    fn coordinates(&self) -> (Vec<f64>, Vec<f64>) {
        (self.qpos.clone(), self.qvel.clone())
    }

    fn totals(&self) -> Totals {
        let state = self.model.state(&self.qpos, &self.qvel);
        state.map(|state| self.model.totals(&state)).unwrap_or_default()
    }
}

impl Simulation for MujocoSimulation {
    fn set_controls(&mut self, controls: &[f32]) {
        self.controls.iter_mut().zip(controls).for_each(|(own, &given)| *own = given.into());
    }

    fn set_motors(&mut self, on: bool) {
        self.switches[0] = on;
    }

    fn set_friction(&mut self, on: bool) {
        self.switches[1] = on;
    }

    fn halt(&mut self) {
        self.immersions.iter_mut().for_each(|(.., immersion)| immersion.halt());
        self.switches[2] = true;
        self.exchange(0);
    }

    fn joint_position(&self, link: usize, dof: usize) -> f32 {
        self.find(link, dof).map_or(0.0, |(kind, at, _, axis)| match kind {
            JointKind::Ball => {
                let turn = quaternion(&self.qpos[at..]);
                (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()[axis] as f32
            }
            _ => self.qpos[at] as f32,
        })
    }

    fn joint_speed(&self, link: usize, dof: usize) -> f32 {
        self.find(link, dof).map_or(0.0, |(_, _, at, axis)| self.qvel[at + axis] as f32)
    }

    fn link_velocity(&self, link: usize) -> (DVec3, DVec3) {
        let LinkState { pose, centre, spin, velocity, .. } = self.links[link];
        (spin, velocity + spin.cross(pose.position - centre))
    }

    fn touched_faces(&self, link: usize) -> Faces {
        let (link_from_world, mut faces) =
            (self.links[link].pose.orientation.conjugate(), Faces::default());
        for &(point, outward) in &self.contacts {
            if point.link == link {
                faces.insert_facing(link_from_world * outward);
            } else if point.other == Some(link) {
                faces.insert_facing(link_from_world * -outward);
            }
        }
        faces
    }

    fn link_pose(&self, link: usize) -> Pose {
        self.links[link].pose
    }

    fn height_above_ground(&self, point: DVec3) -> Option<f64> {
        self.ground.as_ref().map(|ground| ground.height_of(point))
    }

    fn centre_of_mass(&self) -> DVec3 {
        let mass: f64 = self.links.iter().map(|link| link.mass).sum();
        self.links.iter().map(|link| link.centre * link.mass).sum::<DVec3>() / mass.max(1e-300)
    }

    fn energy(&self) -> f64 {
        let totals = self.totals();
        totals.kinetic_energy + totals.potential_energy
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        self.contacts.iter().map(|&(point, _)| point).collect()
    }

    fn diagnostics(&self) -> Diagnostics {
        self.diagnostics
    }

    fn diverged(&self) -> bool {
        self.diverged
    }
}
