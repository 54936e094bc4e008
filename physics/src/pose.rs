//! Rigid transforms.

use std::ops::Mul;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Where one frame stands in another: `parent_from_child * point_in_child`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The frame's origin, in metres.
    pub position: DVec3,
    /// The frame's axes, as a unit quaternion.
    pub orientation: DQuat,
}

impl Pose {
    /// No shift and no turn.
    pub const IDENTITY: Self = Self::new(DVec3::ZERO, DQuat::IDENTITY);

    /// A frame at `position`, turned by `orientation`.
    pub const fn new(position: DVec3, orientation: DQuat) -> Self {
        Self { position, orientation }
    }

    /// A frame at `position` with its parent's axes.
    pub const fn at(position: DVec3) -> Self {
        Self::new(position, DQuat::IDENTITY)
    }

    /// The parent's pose in this frame.
    #[inline]
    pub fn inverse(self) -> Self {
        let orientation = self.orientation.conjugate();
        Self::new(-(orientation * self.position), orientation)
    }
}

impl Mul for Pose {
    type Output = Self;
    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self * child.position, self.orientation * child.orientation)
    }
}

impl Mul<DVec3> for Pose {
    type Output = DVec3;
    #[inline]
    fn mul(self, point: DVec3) -> DVec3 {
        self.position + self.orientation * point
    }
}
