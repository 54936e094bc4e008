//! Mass distributions: their sum, and their principal axes.

use glam::{DMat3, DQuat, DVec3};

use crate::pose::Pose;

/// A mass distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia {
    /// In kg.
    pub mass: f64,
    /// The centre of mass and the principal axes, in the link's frame.
    pub pose: Pose,
    /// The principal moments about the centre of mass, in kg m².
    pub moments: DVec3,
}

impl Inertia {
    pub(crate) const MASSLESS: Self =
        Self { mass: 0.0, pose: Pose::IDENTITY, moments: DVec3::ZERO };

    /// With this tensor about the centre of mass, in the axes of `pose`.
    pub(crate) fn from_tensor(mass: f64, pose: Pose, tensor: DMat3) -> Self {
        let (moments, axes) = principal_axes(tensor);
        Self { mass, pose: pose * Pose::new(DVec3::ZERO, axes), moments }
    }

    /// I = Σ R Iᵢ Rᵀ + m (d·d − d dᵀ)
    pub(crate) fn sum(pieces: impl IntoIterator<Item = Self>) -> Self {
        let pieces: Vec<Self> = pieces.into_iter().filter(|piece| piece.mass > 0.0).collect();
        if pieces.len() < 2 {
            return pieces.first().copied().unwrap_or(Self::MASSLESS);
        }
        let mass: f64 = pieces.iter().map(|piece| piece.mass).sum();
        let moment: DVec3 = pieces.iter().map(|piece| piece.mass * piece.pose.position).sum();
        let centre = moment / mass;
        let tensor = pieces.iter().map(|piece| piece.tensor_about(centre)).sum();
        Self::from_tensor(mass, Pose::at(centre), tensor)
    }

    /// About a point, in the link's axes.
    pub(crate) fn tensor_about(&self, point: DVec3) -> DMat3 {
        let (axes, d) = (DMat3::from_quat(self.pose.orientation), self.pose.position - point);
        let shift = DMat3::IDENTITY * d.dot(d) - DMat3::from_cols(d * d.x, d * d.y, d * d.z);
        axes * DMat3::from_diagonal(self.moments) * axes.transpose() + shift * self.mass
    }

    /// The same distribution of `factor` times the mass.
    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, moments: self.moments * factor, ..self }
    }

    /// Whether one principal moment exceeds the sum of the other two, as in no real body.
    pub(crate) fn is_impossible(&self) -> bool {
        2.0 * self.moments.max_element() > self.moments.element_sum() * (1.0 + 1e-9)
    }

    /// The half size of the even box with this mass and these moments.
    pub(crate) fn equivalent_box(&self) -> DVec3 {
        let squares = (self.moments.element_sum() - 2.0 * self.moments).max(DVec3::splat(1e-15));
        (squares * (1.5 / self.mass)).map(f64::sqrt)
    }
}

/// The eigenvalues and eigenvectors of a symmetric matrix, by Jacobi's rotations. They converge
/// quadratically: five sweeps reach rounding error.
fn principal_axes(tensor: DMat3) -> (DVec3, DQuat) {
    let seen_from = |axes| {
        let rotation = DMat3::from_quat(axes);
        rotation.transpose() * tensor * rotation
    };
    let mut axes = DQuat::IDENTITY;
    for about in (0..3).cycle().take(3 * 8) {
        let (matrix, p, q) = (seen_from(axes), (about + 1) % 3, (about + 2) % 3);
        let (coupling, gap) = (matrix.col(p)[q], matrix.col(p)[p] - matrix.col(q)[q]);
        if coupling != 0.0 {
            let angle = libm::atan(2.0 * coupling / gap) / 2.0;
            axes = (axes * DQuat::from_axis_angle(DVec3::AXES[about], angle)).normalize();
        }
    }
    let matrix = seen_from(axes);
    (DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z), axes)
}
