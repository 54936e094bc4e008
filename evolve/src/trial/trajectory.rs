//! A trial's motion, as flat arrays.

use glam::DVec3;
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::{Body, JointKind, Simulation};

use super::{Moment, Trial, TrialPlan};
use crate::error::Error;

/// In one trajectory: about 130 MB.
const MAX_POSES: f64 = 1e6;

/// The creature's own motion, with a row for each scored tick.
pub struct Trajectory {
    /// What it was asked to do: `motors` numbers in a row. The last tick has no row.
    pub controls: Vec<f32>,
    /// How many actuators it has.
    pub motors: usize,
    /// What it did.
    pub motion: Motion,
}

/// Vectors are in the world's axes.
#[derive(Default)]
pub struct Motion {
    /// How many links it has.
    pub links: usize,
    /// The link and the degree of freedom of each joint's position.
    pub joints: Vec<(usize, usize)>,
    /// In seconds.
    pub time: Vec<f64>,
    /// Of the whole body.
    pub centre_of_mass: Vec<[f64; 3]>,
    /// Of each link's frame.
    pub link_positions: Vec<[f64; 3]>,
    /// As w x y z.
    pub link_orientations: Vec<[f64; 4]>,
    /// The ground's force on each link.
    pub ground_forces: Vec<[f64; 3]>,
    /// A ball joint gives its rotation vector.
    pub joint_positions: Vec<f32>,
    /// In the same order.
    pub joint_speeds: Vec<f32>,
}

/// The link and the degree of freedom of each joint's position.
pub(super) fn joints_of(body: &Body) -> Vec<(usize, usize)> {
    let of_link = body.links.iter().enumerate().flat_map(|(index, link)| {
        let jointed = link.joints.iter().filter(|joint| joint.kind != JointKind::Free);
        (0..jointed.map(|joint| joint.kind.degrees_of_freedom()).sum()).map(move |dof| (index, dof))
    });
    of_link.collect()
}

impl Trajectory {
    /// An empty one, unless the plan's would be too long to keep.
    pub fn new(Phenotype { body, .. }: &Phenotype, plan: &TrialPlan) -> Result<Self, Error> {
        let (links, duration) = (body.links.len(), plan.duration);
        let longest = MAX_POSES / (links as f64 * BRAIN_RATE);
        if duration > longest {
            let cause = format!(
                "{links} links can be followed for {longest:.0} s, and a trial lasts {duration} s; a confirming one lasts `confirm.longer` times `trial.duration`"
            );
            return Err(Error::at("a trajectory", cause));
        }
        let motion = Motion { links, joints: joints_of(body), ..Motion::default() };
        Ok(Self { controls: Vec::new(), motors: body.actuators.len(), motion })
    }
}

impl Motion {
    fn add(&mut self, moment: Moment, simulation: &dyn Simulation) {
        self.time.push(moment.time);
        self.centre_of_mass.push(simulation.centre_of_mass().into());
        for pose in (0..self.links).map(|link| simulation.link_pose(link)) {
            let [x, y, z, w] = pose.orientation.to_array();
            self.link_positions.push(pose.position.into());
            self.link_orientations.push([w, x, y, z]);
        }
        let first = self.ground_forces.len();
        self.ground_forces.resize(first + self.links, [0.0; 3]);
        for contact in simulation.contacts().into_iter().filter(|it| it.other.is_none()) {
            if let Some(sum) = self.ground_forces.get_mut(first + contact.link) {
                *sum = (DVec3::from(*sum) + contact.force).into();
            }
        }
        for &(link, dof) in &self.joints {
            self.joint_positions.push(simulation.joint_position(link, dof));
            self.joint_speeds.push(simulation.joint_speed(link, dof));
        }
    }
}

impl<'a> Trial<'a> {
    /// Takes the places of the observer and the listener.
    #[doc(hidden)]
    pub fn recorded_in(self, Trajectory { controls, motors, motion }: &'a mut Trajectory) -> Self {
        let observer = |moment: Moment, simulation: &dyn Simulation| {
            if !moment.settling {
                motion.add(moment, simulation);
            }
        };
        self.observed_by(observer).on_controls(|given| {
            controls.extend(given.iter().chain(std::iter::repeat(&0.0)).take(*motors));
        })
    }
}
