//! The stages of a step that only robots need: colliders, compliant contacts, rows, and loads from
//! outside.
//!
//! Lanes whose robots have one layout share one set of vectors, and each stage runs over those
//! sets. What a set adds to the lanes of another is exactly zero.

mod collider;
mod external;
mod ground;
mod loads;
mod pairs;
mod rows;
mod soft_contact;
mod softness;
mod solve;
mod state;
mod transmission;

use std::sync::Arc;

use self::collider::{ColliderLanes, NearVertices};
pub(super) use self::external::External;
use self::ground::GroundLanes;
use self::loads::{Adhered, AdhesionLanes, LoadLanes};
use self::pairs::ConnectionLanes;
use self::rows::RowLanes;
use self::softness::LawLanes;
pub(super) use self::solve::RowSolver;
use super::Kernel;
use super::modes::{ModeCheck, Stage, Violations};
use crate::math::{Mask, Real, vectorized};
use crate::model::robot::Robot;

/// The robots of one layout. Each list matches that of the same name in the [`Robot`].
pub(super) struct RobotLanes<R: Real> {
    /// Its numbers are those of whichever lane came first, and are not read.
    layout: Arc<Robot>,
    lanes: u32,
    /// The slot of each segment.
    pub slots: Vec<usize>,
    controls: Vec<R>,
    colliders: Vec<ColliderLanes<R>>,
    laws: Vec<LawLanes<R>>,
    ground_pairs: Vec<GroundLanes<R>>,
    rows: Vec<RowLanes<R>>,
    connections: Vec<ConnectionLanes<R>>,
    loads: Vec<LoadLanes<R>>,
    adhesion: Vec<AdhesionLanes<R>>,

    /// This step's contacts of the links that adhere.
    adhered: Vec<Adhered<R>>,
    near_vertices: NearVertices<R>,
    /// Where its connections start among the kernel's contacts.
    first_connection: usize,
}

impl<R: Real> Kernel<R> {
    /// Finds the contacts, and sets up every law for this step.
    #[inline(never)]
    pub(super) fn prepare_robots(&mut self) {
        let mut robots = std::mem::take(&mut self.robots);
        vectorized!(for tree in &self.trees {
            for slot in &mut self.slots[tree.slots.clone()] {
                slot.find_mean_velocity(tree, self.shared.step);
            }
        });
        for robot in &mut robots {
            robot.adhered.clear();
            vectorized!(robot.find_bounds(self));
            vectorized!(robot.prepare_ground_pairs(self));
            vectorized!(robot.find_pair_contacts(self));
            vectorized!(robot.prepare_rows(self));
            vectorized!(robot.prepare_loads(self));
        }
        self.robots = robots;
    }

    /// Sums what acts on each slot from outside, in the present modes.
    #[inline(never)]
    pub(super) fn assemble_robots(&mut self) {
        self.externals.resize(self.slots.len(), Default::default());
        self.externals.iter_mut().for_each(|external| external.is_used = false);
        for robot in &self.robots {
            vectorized!({
                robot.assemble_loads(&mut self.externals);
                robot.assemble_ground_pairs(&mut self.externals, self.shared.any_explicit);
            });
        }
    }

    /// Returns the lanes that are inexact, and those that are forbidden.
    pub(super) fn check_robots(&mut self, stage: Stage, lanes: u32, choose: bool) -> [u32; 2] {
        if self.robots.is_empty() {
            return [0; 2];
        }
        vectorized!({
            let check = ModeCheck { stage, lanes: R::Mask::from_bits(lanes), choose };
            let mut violations = Violations::default();
            for robot in &mut self.robots {
                violations.include(robot.check_ground_pairs(&self.slots, &self.shared, check));
            }
            [violations.inexact.bits(), violations.forbidden.bits()]
        })
    }

    /// Gives each tree the momentum that came from outside it, and counts the motors' work.
    #[inline(never)]
    pub(super) fn commit_robots(&mut self) {
        let mut robots = std::mem::take(&mut self.robots);
        for robot in &mut robots {
            vectorized!({
                robot.commit_ground_pairs(self);
                robot.commit_loads(self);
                robot.commit_rows(self);
                robot.commit_connections(self);
            });
        }
        self.robots = robots;
    }
}

impl<R: Real> RobotLanes<R> {
    #[inline(always)]
    fn members(&self) -> R::Mask {
        R::Mask::from_bits(self.lanes)
    }
}
