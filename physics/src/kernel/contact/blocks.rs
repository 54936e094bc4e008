//! Contact with the blocks of steps and rubble. The narrow phase is that between parts, and the law
//! is the ground's.
//!
//! Each solid keeps a list of the blocks in a region around it, which a lane renews when its solid
//! leaves that region. A block counts only if it is within the solid's own reach, and the list has
//! a fixed order, so the motion does not depend on when it was renewed.

use std::sync::Arc;

use glam::DVec3;

use super::ground::{ContactKinematics, SPECULATIVE_SPEED};
use super::terrain::{TerrainPatch, TerrainPatches};
use crate::collide::{Manifold, ManifoldPoint, Solid};
use crate::kernel::Shared;
use crate::kernel::slot::Slot;
use crate::math::{MAX_LANES, Mask, Mat3, Real, Vec3, lanes_of, vectorized};
use crate::terrain::{Block, Blocks};

/// The region reaches this many metres beyond the solid. The solid must keep a little inside it,
/// for rounding's sake.
const PADDING: f64 = 0.12;
const ROUNDING: f64 = 0.01;
/// Room is made for this many blocks, and contacts, of one solid.
pub(super) const USUAL_MOST: usize = 24;
/// A contact's key is this + 27 × its block's index + which third of each of the solid's axes it is
/// on. Lower numbers are the patches of bumps.
pub(super) const FIRST_KEY: usize = 1024;

/// Each lane's blocks, and scratch space.
#[derive(Default)]
pub(super) struct BlockLanes<R: Real> {
    all: [Option<Arc<Blocks>>; MAX_LANES],
    found: Vec<Block>,
    manifold: Manifold<R>,
    last_contacts: Vec<LastContact<R>>,
}

/// What a contact hands on to the next step's with the same key.
struct LastContact<R: Real> {
    lanes: R::Mask,
    key: R,
    impulse: Vec3<R>,
    anchor: [R; 2],
}

/// One block in each of some lanes.
#[derive(Clone, Copy, Default)]
struct NearBlock<R: Real> {
    lanes: u32,
    centre: Vec3<R>,
    extent: Vec3<R>,
    axes: Mat3<R>,
    half_size: Vec3<R>,
    first_key: R,
}

/// The blocks around one solid.
#[derive(Clone, Default)]
pub(super) struct NearBlocks<R: Real> {
    /// Those in which the solid can touch blocks.
    pub lanes: u32,
    /// The region's centre and half size.
    centre: Vec3<R>,
    extent: Vec3<R>,
    list: Vec<NearBlock<R>>,
}

impl<R: Real> BlockLanes<R> {
    pub(super) fn set(&mut self, lane: usize, blocks: Option<&Arc<Blocks>>) {
        self.all[lane] = blocks.cloned();
        if blocks.is_some() {
            self.found.reserve(4 * USUAL_MOST);
            self.last_contacts.reserve(USUAL_MOST);
        }
    }
}

impl<R: Real> NearBlocks<R> {
    pub(super) fn set(&mut self, lane: usize, touches: bool) {
        if touches || self.lanes >> lane & 1 == 1 {
            self.lanes = self.lanes & !(1 << lane) | u32::from(touches) << lane;
            self.list.reserve(USUAL_MOST.saturating_sub(self.list.len()));
            self.fill(lane, &[]);
            self.extent.set(lane, DVec3::ZERO);
        }
    }

    #[inline(never)]
    fn renew(&mut self, lane: usize, centre: DVec3, extent: DVec3, lanes: &mut BlockLanes<R>) {
        let (Some(blocks), extent) = (&lanes.all[lane], extent + PADDING) else { return };
        blocks.find_between(centre - extent, centre + extent, &mut lanes.found);
        self.fill(lane, &lanes.found);
        self.centre.set(lane, centre);
        self.extent.set(lane, extent - ROUNDING);
    }

    fn fill(&mut self, lane: usize, blocks: &[Block]) {
        self.list.resize(self.list.len().max(blocks.len()), NearBlock::default());
        self.list.iter_mut().for_each(|near| near.lanes &= !(1 << lane));
        for (near, block) in self.list.iter_mut().zip(blocks) {
            near.lanes |= 1 << lane;
            near.centre.set(lane, block.pose.position);
            near.extent.set(lane, block.extent);
            near.axes.x.set(lane, block.axes.x_axis);
            near.axes.y.set(lane, block.axes.y_axis);
            near.axes.z.set(lane, block.axes.z_axis);
            near.half_size.set(lane, block.half_size);
            near.first_key.set(lane, (FIRST_KEY + 27 * block.index) as f64);
        }
        self.list.truncate(self.list.partition_point(|near| near.lanes != 0));
    }
}

impl<R: Real> Slot<R> {
    /// `position` is the tree's.
    #[inline(never)]
    pub(super) fn prepare_block_contacts(
        &mut self,
        shared: &mut Shared<R>,
        lanes: &mut BlockLanes<R>,
        position: &Vec3<R>,
    ) {
        vectorized!({
            lanes.last_contacts.clear();
            for TerrainPatch { uses, key, contact, .. } in self.patches.on_blocks() {
                let (impulse, anchor) = (contact.impulse, contact.anchor);
                let loaded = *uses & impulse.z.gt(R::zero());
                lanes.last_contacts.push(LastContact { lanes: loaded, key: *key, impulse, anchor });
            }
            self.patches.all.truncate(self.patches.on_bumps);
            self.find_block_contacts(shared, lanes, *position + self.frame.anchor);

            let Self { constants, points, bias, patches, .. } = self;
            let swing_spin = bias.spin * bias.bias_time;
            for patch in patches.on_blocks() {
                let mut unmatched = patch.uses;
                for last in &mut lanes.last_contacts {
                    let same =
                        unmatched & last.lanes & (last.key - patch.key).abs().lt(R::splat(0.5));
                    patch.contact.impulse.update(same, last.impulse);
                    patch.contact.anchor[0].update(same, last.anchor[0]);
                    patch.contact.anchor[1].update(same, last.anchor[1]);
                    (unmatched, last.lanes) = (unmatched & !same, last.lanes & !same);
                }
                let (arm, normal) = (patch.contact.arm, patch.axes.z);
                patch.axes = surface_axes(normal);
                let end = arm.plus(normal, constants.radius);
                let velocity =
                    bias.mean_velocity.at(arm).plus_cross(swing_spin, bias.spin.cross(end));
                let velocity = patch.axes.transpose().apply(velocity);
                let kinematics =
                    ContactKinematics { lanes: patch.uses, arm, depth: patch.depth, velocity };
                let presses = patch.contact.prepare(kinematics, points, shared);
                (patch.near, patch.pressing) = (presses.is_some(), presses == Some(true));
            }
        });
    }

    #[inline(always)]
    fn find_block_contacts(
        &mut self,
        shared: &Shared<R>,
        lanes: &mut BlockLanes<R>,
        origin: Vec3<R>,
    ) {
        let Self { frame, constants, bias, patches, .. } = self;
        let (axes, core, radius) = (frame.axes, constants.core, constants.radius);
        let speed = bias.mean_velocity.at(frame.arm).length_squared().sqrt()
            + (bias.spin.length_squared() * core.length_squared()).sqrt();
        let margin = (speed + R::splat(SPECULATIVE_SPEED)) * shared.step;
        let spread = Mat3 { x: axes.x.abs(), y: axes.y.abs(), z: axes.z.abs() };
        let grown = radius + margin;
        let extent = spread.apply_onto(core, Vec3::new(grown, grown, grown));
        let centre = origin + frame.arm;

        let active = patches.blocks.lanes & shared.running.bits();
        let within =
            is_under((centre - patches.blocks.centre).abs() + extent, patches.blocks.extent);
        for lane in lanes_of(active & !within) {
            patches.blocks.renew(lane, centre.get(lane), extent.get(lane), lanes);
        }

        let solid = Solid { centre: frame.arm, axes, core, radius };
        for index in 0..patches.blocks.list.len() {
            let near = &patches.blocks.list[index];
            let reached =
                active & near.lanes & is_under((centre - near.centre).abs(), extent + near.extent);
            if reached == 0 {
                continue;
            }
            let (first_key, centre) = (near.first_key, near.centre - origin);
            let block = Solid { centre, axes: near.axes, core: near.half_size, radius: R::zero() };
            for point in lanes.manifold.find(&solid, &block, margin, reached) {
                // The point of the solid's surface, and then of its core.
                let arm = point.position.minus(point.normal, point.depth.times(0.5));
                let on_core = axes.transpose().apply(arm.plus(point.normal, radius) - frame.arm);
                let key = first_key
                    + third(on_core.x, core.x)
                    + third(on_core.y, core.y).times(3.0)
                    + third(on_core.z, core.z).times(9.0);
                patches.add_on_block(point, arm, key);
            }
        }
    }
}

impl<R: Real> TerrainPatches<R> {
    /// Each lane takes its own first free place, so the places in use are as few as the busiest
    /// lane needs.
    #[inline(always)]
    fn add_on_block(&mut self, point: &ManifoldPoint<R>, arm: Vec3<R>, key: R) {
        let (mut waiting, mut index) = (point.lanes, self.on_bumps);
        while waiting != 0 {
            if index == self.all.len() {
                self.all.push(TerrainPatch::default());
            }
            let patch = &mut self.all[index];
            let free = waiting & !patch.uses.bits();
            if free != 0 {
                let lanes = R::Mask::from_bits(free);
                patch.uses = patch.uses | lanes;
                patch.key.update(lanes, key);
                patch.depth.update(lanes, point.depth);
                patch.axes.z.update(lanes, point.normal);
                patch.contact.arm.update(lanes, arm);
            }
            (waiting, index) = (waiting & !free, index + 1);
        }
    }
}

/// The lanes in which every component is less.
#[inline(always)]
fn is_under<R: Real>(a: Vec3<R>, b: Vec3<R>) -> u32 {
    (a.x.lt(b.x) & a.y.lt(b.y) & a.z.lt(b.z)).bits()
}

/// 0 toward one end of a side, 2 toward the other, and 1 in its middle or if it has no length.
#[inline(always)]
fn third<R: Real>(at: R, half: R) -> R {
    let bound = half.times(0.5) + R::splat(1e-3);
    R::one() + R::one().only(at.gt(bound)) - R::one().only(at.lt(-bound))
}

/// The ground's axes, turned the shortest way until z is the normal. That is continuous but for
/// normals that point nearly down, and those start from the axes turned over.
#[inline(always)]
pub(in crate::kernel) fn surface_axes<R: Real>(normal: Vec3<R>) -> Mat3<R> {
    let Vec3 { x, y, z } = normal;
    let sign = R::select(z.lt(R::splat(-0.9)), -R::one(), R::one());
    let share = -R::one() / (sign + z);
    let skew = x * y * share;
    Mat3 {
        x: Vec3::new(R::one().plus(sign * x * x, share), sign * skew, -(sign * x)),
        y: Vec3::new(skew, sign.plus(y * y, share), -y),
        z: normal,
    }
}
