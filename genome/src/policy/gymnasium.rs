//! The observations, rewards, endings and resets of Gymnasium's six v5 locomotion tasks.

use glam::{DMat3, DVec2, DVec3};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_physics::{Body, JointKind, Pose, Simulation, Transmission};

use crate::{Rng, normal};

/// One of the tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "they are Gymnasium's names")]
pub enum EnvironmentName {
    /// No environment: one of Sphyl's own tasks.
    None,
    Swimmer,
    Hopper,
    HalfCheetah,
    Walker2d,
    Ant,
    Humanoid,
}

use EnvironmentName::{Ant, HalfCheetah, Hopper, Humanoid, Swimmer, Walker2d};

impl std::fmt::Display for EnvironmentName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl EnvironmentName {
    /// Steps to a control, the weight of forward speed, the reward for staying healthy, the weight
    /// of the squared controls, and the noise of a reset.
    fn constants(self) -> (f64, f64, f64, f64, f64) {
        match self {
            Self::None | Swimmer => (4.0, 1.0, 0.0, 1e-4, 0.1),
            Hopper | Walker2d => (4.0, 1.0, 1.0, 1e-3, 5e-3),
            HalfCheetah => (5.0, 1.0, 0.0, 0.1, 0.1),
            Ant => (5.0, 1.0, 1.0, 0.5, 0.1),
            Humanoid => (5.0, 1.25, 5.0, 0.1, 0.01),
        }
    }

    /// How many actuators Gymnasium's own model has.
    pub fn actuators(self) -> usize {
        [0, 2, 3, 6, 6, 8, 17][self as usize]
    }

    /// The physics step for a model whose file asks for `timestep`.
    pub fn step(self, timestep: f64) -> f64 {
        // Ant's file counts on a fourth-order integrator: at its own step, ours kicks it into the air.
        if self == Ant { timestep / 2.0 } else { timestep }
    }

    fn is_free(self) -> bool {
        matches!(self, Ant | Humanoid)
    }

    /// The heights of the root between which it is healthy.
    fn heights(self) -> [f64; 2] {
        match self {
            Hopper => [0.7, f64::INFINITY],
            Walker2d => [0.8, 2.0],
            Ant => [0.2, 1.0],
            Humanoid => [1.0, 2.0],
            _ => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }
}

/// A link's mass, its centre, and its inertia about that in its own axes.
type Mass = (f64, DVec3, DMat3);

/// A task, for one model.
#[derive(Debug, PartialEq)]
pub struct Environment {
    /// Which task.
    pub name: EnvironmentName,
    /// Seconds between two controls.
    pub period: f64,
    /// Every hinge and slide, in the order of `qpos`.
    dofs: Vec<(usize, usize)>,
    /// Of the robot's links, which come first.
    masses: Vec<Mass>,
    /// For each actuator on a joint: that joint's place in `dofs`, and its gear.
    motors: Vec<Option<(usize, f64)>>,
}

/// What one control came to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// All of it.
    pub reward: f64,
    /// The part that is for staying healthy.
    pub healthy_reward: f64,
    /// The part that is for speed.
    #[serde(skip)]
    pub forward_reward: f64,
    /// What is taken off for the controls.
    #[serde(skip)]
    pub control_cost: f64,
    /// What is taken off for the forces of contacts.
    #[serde(skip)]
    pub contact_cost: f64,
    /// Whether the episode ends here.
    pub terminated: bool,
}

/// m (d·d − d dᵀ)
fn parallel_axis(mass: f64, d: DVec3) -> DMat3 {
    (DMat3::IDENTITY * d.dot(d) - DMat3::from_cols(d * d.x, d * d.y, d * d.z)) * mass
}

fn mass_of(link: &sphyl_physics::Link) -> Mass {
    let moment: DVec3 = link.inertias().map(|it| it.pose.position * it.mass).sum();
    let centre = moment / link.mass().max(f64::MIN_POSITIVE);
    let tensors = link.inertias().map(|it| {
        let axes = DMat3::from_quat(it.pose.orientation);
        axes * DMat3::from_diagonal(it.moments) * axes.transpose()
            + parallel_axis(it.mass, it.pose.position - centre)
    });
    (link.mass(), centre, tensors.sum())
}

impl Environment {
    /// Controls in an episode.
    pub const LENGTH: u32 = 1000;

    /// `timestep` is the model's. The error says why the body does not fit the task.
    pub fn new(name: EnvironmentName, body: &Body, timestep: f64) -> Result<Self, String> {
        let root = body.links.first().ok_or("it has no link")?;
        let along = |index: usize, wanted: DVec3| match root.joints[index].kind {
            JointKind::Slide(axis) if index < 2 => {
                (root.pose.orientation * axis).dot(wanted) > 0.99
            }
            JointKind::Hinge(_) => index == 2,
            _ => false,
        };
        let slides = |second| {
            root.joints.len() == 3 && (0..3).all(|it| along(it, [DVec3::X, second, second][it]))
        };
        let (fits, needs) = match name {
            Ant | Humanoid => {
                (root.joints.iter().any(|it| it.kind == JointKind::Free), "a free joint")
            }
            Swimmer => (slides(DVec3::Y), "slides along x and y, and then a hinge"),
            _ => (slides(DVec3::Z), "slides along x and z, and then a hinge"),
        };
        if !fits {
            return Err(format!("its first body needs {needs}"));
        }
        let mut dofs = Vec::new();
        for (index, link) in body.links.iter().enumerate().skip(name.is_free().into()) {
            if link.joints.iter().any(|joint| joint.kind.degrees_of_freedom() > 1) {
                return Err("it may have only hinges and slides beyond its first body".into());
            }
            dofs.extend((0..link.joints.len()).map(|dof| (index, dof)));
        }
        let [low, high] = name.heights();
        let height = if name.is_free() { root.pose.position.z } else { root.joints[1].reference };
        if !(low..=high).contains(&height) {
            let limit = if height < low { format!("under {low}") } else { format!("over {high}") };
            return Err(format!(
                "it starts at a height of {height} m, and an episode ends {limit} m"
            ));
        }
        let motor = |it: &sphyl_physics::Actuator| {
            let place = dofs.iter().position(|&dof| dof == (it.link, it.dof))?;
            (it.transmission == Transmission::Joint).then_some((place, it.gear))
        };
        let own =
            body.links.iter().enumerate().take_while(|&(at, it)| at == 0 || it.parent.is_some());
        Ok(Self {
            name,
            period: name.constants().0 * timestep,
            masses: own.map(|(_, link)| mass_of(link)).collect(),
            motors: body.actuators.iter().map(motor).collect(),
            dofs,
        })
    }

    /// Each part of the observation, with its length.
    fn parts(&self) -> [(&'static str, usize); 6] {
        let (dofs, links) = (self.dofs.len(), self.masses.len());
        let [positions, speeds] = match self.name {
            Ant | Humanoid => [dofs + 5, dofs + 6],
            Swimmer => [dofs - 2, dofs],
            _ => [dofs - 1, dofs],
        };
        let (is_humanoid, is_free) =
            (usize::from(self.name == Humanoid), usize::from(self.name.is_free()));
        [
            ("position", positions),
            ("velocity", speeds),
            ("cinert", 10 * links * is_humanoid),
            ("cvel", 6 * links * is_humanoid),
            ("qfrc_actuator", dofs * is_humanoid),
            ("cfrc_ext", 6 * links * is_free),
        ]
    }

    /// How many numbers it observes: all, or the positions and velocities, which come first.
    pub fn observations(&self, whole: bool) -> usize {
        self.parts()[..if whole { 6 } else { 2 }].iter().map(|part| part.1).sum()
    }

    pub(super) fn names(&self) -> Vec<String> {
        let each =
            |(name, count): (&'static str, usize)| (0..count).map(move |it| format!("{name} {it}"));
        self.parts().into_iter().flat_map(each).collect()
    }

    /// Adds the noise of a reset to the rest pose and its speeds.
    pub fn reset(&self, qpos: &mut [f64], qvel: &mut [f64], rng: &mut Rng) {
        let noise = self.name.constants().4;
        let uniform = |rng: &mut Rng| 2.0 * rng.random::<f64>() - 1.0;
        qpos.iter_mut().for_each(|position| *position += noise * uniform(rng));
        let draw = if matches!(self.name, HalfCheetah | Ant) { normal } else { uniform };
        qvel.iter_mut().for_each(|speed| *speed += noise * draw(rng));
    }

    /// Appends the observation. `controls` are the last ones.
    pub fn observe(
        &self,
        simulation: &dyn Simulation,
        controls: &[f32],
        whole: bool,
        into: &mut Vec<f32>,
    ) {
        let vector = |it: DVec3| it.as_vec3().to_array();
        let hidden = match self.name {
            Ant | Humanoid => 0,
            Swimmer => 2,
            _ => 1,
        };
        let root = self.name.is_free().then(|| simulation.link_pose(0));
        if let Some(Pose { position, orientation: turn }) = root {
            into.extend([position.z, turn.w, turn.x, turn.y, turn.z].map(|it| it as f32));
        }
        into.extend(
            self.dofs[hidden..].iter().map(|&(link, dof)| simulation.joint_position(link, dof)),
        );
        if let Some(root) = root {
            let (spin, velocity) = simulation.link_velocity(0);
            into.extend([velocity, root.orientation.conjugate() * spin].map(vector).as_flattened());
        }
        let most = if matches!(self.name, Hopper | Walker2d) { 10.0 } else { f32::INFINITY };
        into.extend(
            self.dofs
                .iter()
                .map(|&(link, dof)| simulation.joint_speed(link, dof).clamp(-most, most)),
        );
        if whole && self.name == Humanoid {
            self.observe_links(simulation, into);
            let first = into.len();
            into.resize(first + self.dofs.len(), 0.0);
            for (motor, control) in self.motors.iter().zip(controls) {
                motor
                    .iter()
                    .for_each(|&(place, gear)| into[first + place] += gear as f32 * control);
            }
        }
        if whole && self.name.is_free() {
            into.extend(self.contact_forces(simulation).into_iter().flatten().flat_map(vector));
        }
    }

    /// MuJoCo's `cinert` and `cvel`: in the world's axes, about the robot's centre of mass.
    fn observe_links(&self, simulation: &dyn Simulation, into: &mut Vec<f32>) {
        let (centre, first, count) = (centre(simulation), into.len(), self.masses.len());
        into.resize(first + 16 * count, 0.0);
        let (inertias, velocities) = into[first..].split_at_mut(10 * count);
        for (link, &(mass, own_centre, tensor)) in self.masses.iter().enumerate() {
            let (pose, (spin, velocity)) =
                (simulation.link_pose(link), simulation.link_velocity(link));
            let axes = DMat3::from_quat(pose.orientation);
            let arm = pose.position + axes * own_centre - centre;
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } =
                axes * tensor * axes.transpose() + parallel_axis(mass, arm);
            let (m, v) = (arm * mass, velocity + spin.cross(centre - pose.position));
            let inertia = [x.x, y.y, z.z, x.y, x.z, y.z, m.x, m.y, m.z, mass];
            inertias[10 * link..][..10].copy_from_slice(&inertia.map(|it| it as f32));
            let velocity = [spin.x, spin.y, spin.z, v.x, v.y, v.z];
            velocities[6 * link..][..6].copy_from_slice(&velocity.map(|it| it as f32));
        }
    }

    /// MuJoCo's `cfrc_ext`: each link's torque about the robot's centre of mass, and its force.
    fn contact_forces(&self, simulation: &dyn Simulation) -> Vec<[DVec3; 2]> {
        let (centre, mut sums) = (centre(simulation), vec![[DVec3::ZERO; 2]; self.masses.len()]);
        for contact in simulation.contacts() {
            for (link, force) in
                [(Some(contact.link), contact.force), (contact.other, -contact.force)]
            {
                if let Some([torque, sum]) = link.and_then(|link| sums.get_mut(link)) {
                    (*torque, *sum) =
                        (*torque + (contact.position - centre).cross(force), *sum + force);
                }
            }
        }
        if self.name == Ant {
            sums.as_flattened_mut()
                .iter_mut()
                .for_each(|it| *it = it.clamp(DVec3::NEG_ONE, DVec3::ONE));
        }
        sums
    }

    /// The x whose change is rewarded.
    pub fn progress(&self, simulation: &dyn Simulation) -> f64 {
        self.position(simulation).x
    }

    /// That x, and the y beside it.
    pub fn position(&self, simulation: &dyn Simulation) -> DVec2 {
        let slid = |dof| f64::from(simulation.joint_position(0, dof));
        match self.name {
            Ant => simulation.link_pose(0).position.truncate(),
            Humanoid => centre(simulation).truncate(),
            Swimmer => DVec2::new(slid(0), slid(1)),
            _ => DVec2::new(slid(0), 0.0),
        }
    }

    /// Of `controls`, which have been held for a period, in which it went `advance` metres.
    pub fn outcome(&self, simulation: &dyn Simulation, controls: &[f32], advance: f64) -> Outcome {
        let (_, forward, bonus, control_weight, _) = self.name.constants();
        let effort: f64 = controls.iter().map(|&it| f64::from(it) * f64::from(it)).sum();
        let pressed = || {
            self.contact_forces(simulation)
                .into_iter()
                .flatten()
                .map(DVec3::length_squared)
                .sum::<f64>()
        };
        let contact_cost = match self.name {
            Ant => 5e-4 * pressed(),
            Humanoid => (5e-7 * pressed()).min(10.0),
            _ => 0.0,
        };
        let terminated = !self.is_healthy(simulation);
        let healthy_reward = if terminated { 0.0 } else { bonus };
        let (forward_reward, control_cost) =
            (forward * advance / self.period, control_weight * effort);
        let reward = forward_reward + healthy_reward - control_cost - contact_cost;
        Outcome { reward, healthy_reward, forward_reward, control_cost, contact_cost, terminated }
    }

    fn is_healthy(&self, simulation: &dyn Simulation) -> bool {
        let ([low, high], coordinate) =
            (self.name.heights(), |dof| f64::from(simulation.joint_position(0, dof)));
        let is_at = |height: f64| low < height && height < high;
        let is_tame = |(index, &(link, dof)): (usize, &(usize, usize))| {
            simulation.joint_speed(link, dof).abs() < 100.0
                && (index < 2 || simulation.joint_position(link, dof).abs() < 100.0)
        };
        match self.name {
            Hopper => {
                is_at(coordinate(1))
                    && coordinate(2).abs() < 0.2
                    && self.dofs.iter().enumerate().all(is_tame)
            }
            Walker2d => is_at(coordinate(1)) && coordinate(2).abs() < 1.0,
            Ant | Humanoid => is_at(simulation.link_pose(0).position.z),
            _ => true,
        }
    }
}

fn centre(simulation: &dyn Simulation) -> DVec3 {
    simulation.centre_of_tree(0).unwrap_or_else(|| simulation.centre_of_mass())
}
