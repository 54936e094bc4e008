//! Turns links into Rapier's rigid bodies, which have one joint each.

use glam::{DMat3, DQuat, DVec3};
use rapier3d::prelude::{MassProperties, PhysicsWorld, RigidBodyHandle};
use sphyl_physics::{Body, Inertia, Joint, JointKind, Pose};

use super::RapierJoints;
use super::convert::{our_pose, our_vector, rotation, vector};
use super::coupling::{Coupling, Kind};
use crate::error::EngineError;

/// The part that all fixed links belong to.
pub(super) const FIXED: usize = 0;

/// A rigid body: a link with all that is welded to it, or a carrier between two joints of a link.
///
/// Its origin is its centre of mass, without which multibodies sink into the ground. At rest its
/// axes are the world's.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub handle: RigidBodyHandle,
    pub mass: f64,
    pub inertia: DMat3,
    pub pose: Pose,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Part {
    /// At rest, from masses that are placed in the world.
    fn of(pieces: &[Inertia]) -> Self {
        let mass: f64 = pieces.iter().map(|piece| piece.mass).sum();
        let centre: DVec3 =
            pieces.iter().map(|piece| piece.pose.position * (piece.mass / mass)).sum();
        let about_centre = |piece: &Inertia| {
            let (axes, r) =
                (DMat3::from_quat(piece.pose.orientation), piece.pose.position - centre);
            axes * DMat3::from_diagonal(piece.moments) * axes.transpose()
                + (DMat3::IDENTITY * r.dot(r) - outer(r)) * piece.mass
        };
        let inertia = pieces.iter().map(about_centre).sum();
        Self { mass, inertia, pose: Pose::at(centre), ..Self::default() }
    }

    pub(super) fn mass_properties(&self) -> MassProperties {
        let (moments, axes) = principal_axes(self.inertia);
        let centre = vector(DVec3::ZERO);
        MassProperties::with_principal_inertia_frame(
            centre,
            self.mass as f32,
            vector(moments),
            rotation(axes),
        )
    }

    pub(super) fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }

    /// About its centre of mass.
    pub(super) fn angular_momentum(&self) -> DVec3 {
        self.pose.orientation * (self.inertia * (self.pose.orientation.conjugate() * self.spin))
    }

    pub(super) fn read(&mut self, world: &PhysicsWorld) {
        let body = &world.bodies[self.handle];
        self.pose = our_pose(body.position());
        (self.velocity, self.spin) = (our_vector(body.linvel()), our_vector(body.angvel()));
        // The speeds that a multibody leaves in its bodies are those from before the step.
        let trees = &world.multibody_joints;
        if let Some(link) = trees.rigid_body_link(self.handle)
            && let Some(tree) = trees.get_multibody(link.multibody)
        {
            let motion = (tree.body_jacobian(link.id) * tree.generalized_velocity()).map(f64::from);
            let (linear, angular) = motion.as_slice().split_at(3);
            (self.velocity, self.spin) = (DVec3::from_slice(linear), DVec3::from_slice(angular));
        }
    }
}

fn outer(r: DVec3) -> DMat3 {
    DMat3::from_cols(r * r.x, r * r.y, r * r.z)
}

/// In f64, since a thin part's least moment would not survive f32.
fn principal_axes(inertia: DMat3) -> (DVec3, DQuat) {
    let eigen =
        rapier3d::na::Matrix3::from_column_slice(&inertia.to_cols_array()).symmetric_eigen();
    let axes = DMat3::from_cols_slice(eigen.eigenvectors.as_slice());
    let right_handed = DMat3::from_cols(axes.x_axis, axes.y_axis, axes.x_axis.cross(axes.y_axis));
    (DVec3::from_slice(eigen.eigenvalues.as_slice()), DQuat::from_mat3(&right_handed).normalize())
}

/// Where a link is kept.
#[derive(Clone)]
pub(super) struct LinkPlace {
    pub part: usize,
    pub part_from_link: Pose,
    pub free: bool,
    /// Those of its joints, from the parent outward.
    pub couplings: std::ops::Range<usize>,
}

/// A body, cut into parts and couplings. Parents come first.
pub(super) struct Skeleton {
    pub parts: Vec<Part>,
    pub couplings: Vec<Coupling>,
    pub links: Vec<LinkPlace>,
}

impl Skeleton {
    pub(super) fn new(body: &Body, joints: RapierJoints) -> Result<Self, EngineError> {
        let rest = body.rest_poses();
        let masses = welded_masses(body, &rest);
        let fixed = Part { inertia: DMat3::ZERO, ..Part::default() };
        let mut skeleton = Self { parts: vec![fixed], couplings: Vec::new(), links: Vec::new() };
        for (index, link) in body.links.iter().enumerate() {
            let mut part = link.parent.map_or(FIXED, |parent| skeleton.links[parent].part);
            let first = skeleton.couplings.len();
            let free = link.joints.first().filter(|joint| joint.kind == JointKind::Free);
            if let Some(joint) = free {
                if joint.stiffness + joint.damping + joint.armature != 0.0 {
                    let cause = "Rapier has no free joint with a spring, a damper or an armature";
                    return Err(EngineError::Unsupported(format!("link {index}: {cause}")));
                }
                part = skeleton.add(Part::of(&masses[index]));
            } else if !link.joints.is_empty() {
                let whole = Part::of(&masses[index]);
                part = skeleton.hang(part, &whole, &link.joints, rest[index], joints);
            }
            skeleton.links.push(LinkPlace {
                part,
                part_from_link: skeleton.parts[part].pose.inverse() * rest[index],
                free: free.is_some(),
                couplings: first..skeleton.couplings.len(),
            });
        }
        if let Some(index) = skeleton
            .links
            .iter()
            .position(|link| link.part != FIXED && !skeleton.parts[link.part].mass.is_normal())
        {
            let cause = "Rapier has no moving part without mass";
            return Err(EngineError::Unsupported(format!("link {index}: {cause}")));
        }
        Ok(skeleton)
    }

    fn add(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    /// Hangs a link from its parent, through a carrier between each two of its joints. Carriers
    /// are slices of the link, so that the mass at rest is unchanged.
    fn hang(
        &mut self,
        mut parent: usize,
        whole: &Part,
        joints: &[Joint],
        link: Pose,
        kind: RapierJoints,
    ) -> usize {
        // An iterative solver cannot pass force through a carrier that is much lighter.
        let (carrier_share, groups) = match kind {
            RapierJoints::Impulse if Kind::is_universal(joints) => (0.0, joints.chunks(2)),
            RapierJoints::Impulse => (0.25 / joints.len() as f64, joints.chunks(1)),
            RapierJoints::Multibody => (0.001, joints.chunks(1)),
        };
        let carriers = groups.len() - 1;
        for (number, group) in groups.enumerate() {
            let share = if number < carriers {
                carrier_share
            } else {
                1.0 - carriers as f64 * carrier_share
            };
            let part =
                Part { mass: whole.mass * share, inertia: whole.inertia * share, ..whole.clone() };
            let child = self.add(part);
            self.couplings.push(Coupling::new(group, link, [parent, child], &self.parts));
            parent = child;
        }
        parent
    }

    /// The coupling and axis of one of a link's degrees of freedom.
    pub(super) fn find(&self, link: usize, dof: usize) -> Option<(usize, usize)> {
        let axes =
            |index: usize| (0..self.couplings[index].axes.len()).map(move |axis| (index, axis));
        self.links[link].couplings.clone().flat_map(axes).nth(dof)
    }

    pub(super) fn link_pose(&self, link: usize) -> Pose {
        let place = &self.links[link];
        self.parts[place.part].pose * place.part_from_link
    }

    /// Its spin, and the velocity of its origin.
    pub(super) fn link_velocity(&self, link: usize) -> (DVec3, DVec3) {
        let part = &self.parts[self.links[link].part];
        let arm = self.link_pose(link).position - part.pose.position;
        (part.spin, part.velocity + part.spin.cross(arm))
    }

    /// Moves the parts from rest to a state in MuJoCo's coordinates, whose size has been checked.
    pub(super) fn place(&mut self, mut qpos: &[f64], mut qvel: &[f64]) {
        for link in &self.links {
            if link.free {
                let frame = Pose::new(DVec3::from_slice(qpos), quaternion(&qpos[3..]));
                let part = &mut self.parts[link.part];
                part.pose = frame * link.part_from_link.inverse();
                part.spin = frame.orientation * DVec3::from_slice(&qvel[3..]);
                part.velocity =
                    DVec3::from_slice(qvel) + part.spin.cross(part.pose.position - frame.position);
                (qpos, qvel) = (&qpos[7..], &qvel[6..]);
            }
            for coupling in &mut self.couplings[link.couplings.clone()] {
                let speeds = coupling.axes.len();
                let positions = speeds + usize::from(coupling.kind == Kind::Ball);
                coupling.place(&qpos[..positions], &qvel[..speeds], &mut self.parts);
                (qpos, qvel) = (&qpos[positions..], &qvel[speeds..]);
            }
        }
    }

    /// `qpos` and `qvel`.
    pub(super) fn coordinates(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut qpos, mut qvel) = (Vec::new(), Vec::new());
        let wxyz = |q: DQuat| [q.w, q.x, q.y, q.z];
        for (index, link) in self.links.iter().enumerate() {
            if link.free {
                let (frame, part) = (self.link_pose(index), &self.parts[link.part]);
                qpos.extend(frame.position.to_array().into_iter().chain(wxyz(frame.orientation)));
                qvel.extend(part.velocity_at(frame.position).to_array());
                qvel.extend((frame.orientation.conjugate() * part.spin).to_array());
            }
            for coupling in &self.couplings[link.couplings.clone()] {
                match coupling.kind {
                    Kind::Ball => qpos.extend(wxyz(DQuat::from_scaled_axis(coupling.turned()))),
                    _ => qpos.extend(coupling.axes.iter().map(|axis| axis.coordinate())),
                }
                qvel.extend(coupling.axes.iter().map(|axis| axis.speed));
            }
        }
        (qpos, qvel)
    }
}

pub(super) fn quaternion(wxyz: &[f64]) -> DQuat {
    DQuat::from_xyzw(wxyz[1], wxyz[2], wxyz[3], wxyz[0]).normalize()
}

/// For each jointed link, its masses and those of all that is welded to it, in the world.
fn welded_masses(body: &Body, rest: &[Pose]) -> Vec<Vec<Inertia>> {
    let mut masses = vec![Vec::new(); body.links.len()];
    for (index, link) in body.links.iter().enumerate().rev() {
        let placed = |piece: Inertia| Inertia { pose: rest[index] * piece.pose, ..piece };
        masses[index].extend(link.inertias().map(placed));
        if let Some(parent) = link.parent.filter(|_| link.joints.is_empty()) {
            let welded = std::mem::take(&mut masses[index]);
            masses[parent].extend(welded);
        }
    }
    masses
}
