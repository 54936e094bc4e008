//! How much of a batch's work was on real bodies.

use std::ops::AddAssign;

/// Counts of a [`Batch`](crate::Batch)'s work since it was made. A step costs the same for a lane
/// that is empty, or whose body is smaller than its neighbours'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaneUsage {
    /// Steps, times the lanes that they were computed in.
    pub lane_steps: u64,
    /// Those in which the lane held a body that had not diverged.
    pub busy_lane_steps: u64,
    /// Lane-steps, times the rigid parts that each had room for.
    pub part_steps: u64,
    /// Those that moved a real part.
    pub busy_part_steps: u64,
}

impl AddAssign for LaneUsage {
    fn add_assign(&mut self, other: Self) {
        self.lane_steps += other.lane_steps;
        self.busy_lane_steps += other.busy_lane_steps;
        self.part_steps += other.part_steps;
        self.busy_part_steps += other.busy_part_steps;
    }
}
