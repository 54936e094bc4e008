//! What a policy feels of any free body. Nothing depends on its place or its heading.

use glam::DVec3;
use sphyl_physics::{Body, JointKind, Simulation};

use crate::brain::SensorSite;

/// The ground is felt this many body lengths along the root's x axis.
const LOOKS: [f64; 4] = [-0.8, -0.4, 0.4, 0.8];

#[derive(Debug, PartialEq)]
pub(super) struct Senses {
    /// Each link's degrees of freedom, but for the root's.
    dofs: Vec<(usize, usize)>,
    tips: Vec<usize>,
    feelers: [SensorSite; LOOKS.len()],
    link_names: Vec<String>,
}

impl Senses {
    pub(super) fn new(body: &Body) -> Self {
        let (mut dofs, mut is_tip) = (Vec::new(), vec![true; body.links.len()]);
        for (index, link) in body.links.iter().enumerate() {
            let kinds = link.joints.iter().map(|it| it.kind).filter(|&it| it != JointKind::Free);
            dofs.extend(
                (0..kinds.map(JointKind::degrees_of_freedom).sum()).map(|dof| (index, dof)),
            );
            link.parent.into_iter().for_each(|parent| is_tip[parent] = false);
        }
        let (low, high) = body.rest_bounds();
        let feeler = |look| SensorSite::new(DVec3::ZERO, DVec3::X * look * low.distance(high), 0.0);
        let name = |(index, link): (usize, &sphyl_physics::Link)| match link.name.as_str() {
            "" => format!("part{index}"),
            name => name.into(),
        };
        Self {
            dofs,
            tips: (1..is_tip.len()).filter(|&link| is_tip[link]).collect(),
            feelers: LOOKS.map(feeler),
            link_names: body.links.iter().enumerate().map(name).collect(),
        }
    }

    pub(super) fn size(&self) -> usize {
        13 + LOOKS.len() + 2 * self.dofs.len() + self.tips.len()
    }

    /// In the order of [`Self::read`].
    pub(super) fn names(&self) -> Vec<String> {
        let vectors = ["up", "spin", "velocity", "light"].into_iter();
        let vectors = vectors.flat_map(|name| ["x", "y", "z"].map(|axis| format!("{name} {axis}")));
        let joints = ["position", "speed"].into_iter().flat_map(|what| {
            self.dofs
                .iter()
                .map(move |&(link, dof)| format!("{what} {dof} of {}", self.link_names[link]))
        });
        vectors
            .chain(["height".into()])
            .chain(LOOKS.map(|look| format!("ground at {look} lengths")))
            .chain(joints)
            .chain(self.tips.iter().map(|&tip| format!("touch of {}", self.link_names[tip])))
            .collect()
    }

    /// Vectors are in the root's axes.
    pub(super) fn read(&self, simulation: &dyn Simulation, lights: &[DVec3], into: &mut Vec<f32>) {
        let (root, (spin, velocity)) = (simulation.link_pose(0), simulation.link_velocity(0));
        let light =
            lights.first().map_or(DVec3::ZERO, |&at| (at - root.position).normalize_or_zero());
        for vector in [DVec3::Z, spin, velocity, light] {
            into.extend((root.orientation.conjugate() * vector).as_vec3().to_array());
        }
        into.push(simulation.height_above_ground(root.position).unwrap_or(0.0) as f32);
        into.extend(self.feelers.map(|feeler| feeler.ground_ahead(root, simulation)));
        let first = into.len();
        into.resize(first + self.dofs.len(), 0.0);
        simulation.read_joint_positions(&self.dofs, &mut into[first..]);
        into.extend(self.dofs.iter().map(|&(link, dof)| simulation.joint_speed(link, dof)));
        into.extend(
            self.tips.iter().map(|&tip| f32::from(!simulation.touched_faces(tip).is_empty())),
        );
    }
}
