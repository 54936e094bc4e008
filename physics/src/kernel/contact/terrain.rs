//! Contact with rough ground. The law is that of level ground, in axes that follow the surface.
//!
//! A bump can press on any part of a solid, and not only on its corners. So a solid's core is cut
//! into patches (corners, pieces of edges, pieces of faces) that are small beside the bumps, and
//! each patch touches at its own deepest point. A contact with a block is a patch too, which is found
//! anew in each step. Lanes on level ground use none of this.

use glam::DVec3;

use super::blocks::{BlockLanes, FIRST_KEY, NearBlocks, USUAL_MOST};
use super::ground::{ContactKinematics, GroundContact};
use crate::kernel::modes::{ModeCheck, Violations};
use crate::kernel::slot::Slot;
use crate::kernel::{Kernel, Shared, vectorized};
use crate::math::{Force, Mask, Mat3, Real, SpatialInertia, Sym3, Vec3};
use crate::model::SolidSpec;
use crate::state::PatchState;
use crate::terrain::Terrain;

/// A patch spans at most this share of the shortest wavelength, and so has one deepest point...
const PATCH_SHARE: f64 = 0.35;
/// ...unless a capsule, or a side of a box, would then need more pieces than this.
const MOST_PIECES: [f64; 2] = [16.0, 4.0];
/// The pieces keep this share of a side's half length clear of its corners, which touch anyway.
const CORNER_MARGIN: f64 = 0.15;
/// The search for the deepest point takes the ground to be at least this share of its usual
/// curvature, so that the point moves smoothly.
const LEAST_CURVATURE: f64 = 0.1;
/// How far that search may go on each of its fits, as shares of the patch's half size. A paraboloid
/// holds only near where it was fitted: a long last stride would find bumps that are not there.
const TRUST_REGIONS: [f64; 2] = [0.75, 0.4];

/// A patch's middle and half size, in its solid's axes.
fn subdivide(solid: &SolidSpec, terrain: &Terrain) -> Vec<[DVec3; 2]> {
    let most = MOST_PIECES[usize::from(solid.radius == 0.0)];
    let [xs, ys, zs] = solid.core.to_array().map(|half| {
        if half == 0.0 {
            return vec![[0.0; 2]];
        }
        let inner = half * (1.0 - CORNER_MARGIN);
        let count = (2.0 * inner / (PATCH_SHARE * terrain.finest())).ceil().clamp(1.0, most);
        let piece = |i: u32| [inner * (f64::from(2 * i + 1) / count - 1.0), inner / count];
        [[half, 0.0], [-half, 0.0]].into_iter().chain((0..count as u32).map(piece)).collect()
    });
    let mut patches = Vec::new();
    for x in &xs {
        for y in &ys {
            patches.extend(zs.iter().map(|z| [0, 1].map(|i| DVec3::new(x[i], y[i], z[i]))));
        }
    }
    // What has room along all three axes is the inside of a box.
    patches.retain(|[_, half]| half.min_element() == 0.0);
    patches
}

/// One ripple of each lane's terrain, with the products that its derivatives need.
#[derive(Clone, Copy, Default)]
struct RippleLanes<R> {
    /// The wave number and the phase, halved.
    half_angle: [R; 3],
    /// a, a k, and a k kᵀ as xx, xy and yy
    height: R,
    slope: [R; 2],
    bend: [R; 3],
}

/// Each lane's terrain.
#[derive(Default)]
pub(in crate::kernel) struct TerrainLanes<R: Real> {
    ripples: [RippleLanes<R>; Terrain::RIPPLES],
    least_curvature: R,
    blocks: BlockLanes<R>,
}

/// The surface on which the centre of a ball lies when it touches the ground, at one place.
struct Surface<R> {
    height: R,
    slope: [R; 2],
    /// Minus the ground's second derivatives: xx, xy and yy.
    bend: [R; 3],
}

impl<R: Real> TerrainLanes<R> {
    pub(in crate::kernel) fn set(&mut self, lane: usize, terrain: Option<&Terrain>) {
        self.blocks.set(lane, terrain.and_then(|terrain| terrain.blocks.as_ref()));
        let mut curvature_squared = 0.0;
        let ripples = terrain.map(|terrain| terrain.ripples).unwrap_or_default();
        for (lanes, ripple) in self.ripples.iter_mut().zip(ripples) {
            let (k, a) = (ripple.number, ripple.amplitude);
            let set = |numbers: &mut [R], values: &[f64], factor: f64| {
                numbers.iter_mut().zip(values).for_each(|(it, value)| it.set(lane, value * factor));
            };
            set(&mut lanes.half_angle, &[k.x, k.y, ripple.phase], 0.5);
            lanes.height.set(lane, a);
            set(&mut lanes.slope, &[k.x, k.y], a);
            set(&mut lanes.bend, &[k.x * k.x, k.x * k.y, k.y * k.y], a);
            curvature_squared += a * a * k.length_squared() * k.length_squared() / 2.0;
        }
        self.least_curvature.set(lane, (LEAST_CURVATURE * f64::sqrt(curvature_squared)).max(1e-6));
    }

    /// H = h + r √(1 + |∇h|²). The normal is taken from ∇H and not from ∇h, so that the ground's
    /// push does no work on a ball that rolls along it.
    #[inline(always)]
    fn surface(&self, at: Vec3<R>, radius: R) -> Surface<R> {
        let [mut h, mut x, mut y, mut xx, mut xy, mut yy] = [R::zero(); 6];
        for ripple in &self.ripples {
            let [kx, ky, phase] = ripple.half_angle;
            let (s, c) = phase.plus(kx, at.x).plus(ky, at.y).sin_cos_up_to_sign();
            let (sin, cos) = ((s + s) * c, R::one().minus(s + s, s));
            h = h.plus(ripple.height, sin);
            (x, y) = (x.plus(ripple.slope[0], cos), y.plus(ripple.slope[1], cos));
            xx = xx.plus(ripple.bend[0], sin);
            (xy, yy) = (xy.plus(ripple.bend[1], sin), yy.plus(ripple.bend[2], sin));
        }
        let stretch = R::one().plus(x, x).plus(y, y).sqrt();
        let lever = radius / stretch;
        Surface {
            height: h.plus(radius, stretch),
            slope: [x.minus(lever, (xx * x).plus(xy, y)), y.minus(lever, (xy * x).plus(yy, y))],
            bend: [xx, xy, yy],
        }
    }
}

impl<R: Real> Surface<R> {
    /// Moves to the deepest point of a patch, taking the surface for a paraboloid: Newton's steps
    /// along each of the solid's axes in turn. `offset` is from the patch's middle, in those axes,
    /// and changes by at most `stride` × `half`.
    ///
    /// Short of that point, the contact would slide to where it is deeper, and so gain energy.
    #[inline(always)]
    fn find_deepest(
        &mut self,
        offset: &mut [R; 3],
        axes: &Mat3<R>,
        half: Vec3<R>,
        trust_region: f64,
        least_curvature: R,
    ) {
        let ([xx, xy, yy], axes, half) = (self.bend, [axes.x, axes.y, axes.z], half.to_array());
        let start = *offset;
        for axis in [0, 1, 2, 0, 1, 2] {
            let (u, half, offset) = (axes[axis], half[axis], &mut offset[axis]);
            if !half.gt(R::zero()).any() {
                continue;
            }
            let bent = [(xx * u.x).plus(xy, u.y), (xy * u.x).plus(yy, u.y)];
            let curvature = (bent[0] * u.x).plus(bent[1], u.y);
            let rise = (self.slope[0] * u.x).plus(self.slope[1], u.y);
            let (from, reach) = (start[axis], half.times(trust_region));
            let (low, high) = ((from - reach).max(-half), (from + reach).min(half));
            let moved = (*offset + (rise - u.z) / curvature.max(least_curvature)).clamp(low, high);
            let step = moved - std::mem::replace(offset, moved);
            self.height = self.height.plus(rise.minus(curvature, step.times(0.5)), step);
            self.slope = [self.slope[0].minus(bent[0], step), self.slope[1].minus(bent[1], step)];
        }
    }

    /// The ground's axes, turned the shortest way until z is the normal.
    #[inline(always)]
    fn axes(&self) -> Mat3<R> {
        let [x, y] = self.slope;
        let up = R::one() / R::one().plus(x, x).plus(y, y).sqrt();
        let (x, y, share) = (x * up, y * up, R::one() / (R::one() + up));
        let skew = -(x * y * share);
        Mat3 {
            x: Vec3::new(R::one().minus(x * x, share), skew, x),
            y: Vec3::new(skew, R::one().minus(y * y, share), y),
            z: Vec3::new(-x, -y, up),
        }
    }
}

/// One patch of a solid against the ground.
#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct TerrainPatch<R: Real> {
    pub(super) uses: R::Mask,
    /// On bumps.
    middle: Vec3<R>,
    half_size: Vec3<R>,
    /// On a block.
    pub(super) key: R,
    pub(super) depth: R,
    /// Its arm is in the ground's axes, and all else in `axes`.
    pub contact: GroundContact<R>,
    pub axes: Mat3<R>,
    /// Whether it is within reach in some lane, and whether it presses in some.
    pub(super) near: bool,
    pub(super) pressing: bool,
}

/// All of a segment's patches.
#[derive(Clone, Default)]
pub(in crate::kernel) struct TerrainPatches<R: Real> {
    /// Those on bumps, and then those on blocks; of each, up to the last that some lane uses.
    pub all: Vec<TerrainPatch<R>>,
    pub(super) on_bumps: usize,
    pub(super) blocks: NearBlocks<R>,
    /// What they add to the segment in this pass. After the last, `impulse` is what they gave.
    pub inertia: SpatialInertia<R>,
    pub impulse: Force<R>,
}

impl<R: Real> TerrainPatches<R> {
    /// Returns how many patches the solid has on bumps.
    pub(in crate::kernel) fn set(
        &mut self,
        lane: usize,
        solid: &SolidSpec,
        terrain: Option<&Terrain>,
    ) -> usize {
        let bumps = terrain.filter(|_| solid.on_bumps);
        let patches = bumps.map_or_else(Vec::new, |terrain| subdivide(solid, terrain));
        let on_blocks = terrain.is_some() && bumps.is_none();
        self.blocks.set(lane, on_blocks);
        while self.on_bumps < patches.len() {
            self.all.insert(self.on_bumps, TerrainPatch::default());
            self.on_bumps += 1;
        }
        for (index, patch) in self.all.iter_mut().enumerate() {
            let [middle, half_size] = patches.get(index).copied().unwrap_or_default();
            patch.uses.set(lane, index < patches.len());
            patch.middle.set(lane, middle);
            patch.half_size.set(lane, half_size);
            patch.contact.set_state(lane, &Default::default());
        }
        self.on_bumps -= self.all[..self.on_bumps].iter().filter(|it| !it.uses.any()).count();
        self.all.retain(|patch| patch.uses.any());
        if on_blocks {
            self.all.reserve(USUAL_MOST);
        }
        patches.len()
    }

    #[inline(always)]
    pub(super) fn on_blocks(&mut self) -> &mut [TerrainPatch<R>] {
        &mut self.all[self.on_bumps..]
    }

    #[inline(never)]
    pub(in crate::kernel) fn assemble(&mut self, any_explicit: bool) {
        vectorized!({
            let (mut inertia, mut impulse) = (SpatialInertia::default(), Force::default());
            for patch in &self.all {
                // An explicit contact has an impulse without pressing in the solve.
                if patch.pressing || patch.near && any_explicit {
                    patch.add_to(&mut inertia, &mut impulse);
                }
            }
            (self.inertia, self.impulse) = (inertia, impulse);
        });
    }

    /// Those that remember anything.
    pub(in crate::kernel) fn state(
        &self,
        lane: usize,
        segment: usize,
    ) -> impl Iterator<Item = PatchState> {
        let used = self.all.iter().enumerate().filter(move |(_, patch)| patch.uses.get(lane));
        let state = move |(index, it): (usize, &TerrainPatch<R>)| {
            let patch = if index < self.on_bumps { index } else { it.key.get(lane) as usize };
            PatchState { segment, patch, contact: it.contact.state(lane) }
        };
        used.map(state).filter(|state| state.contact != Default::default())
    }

    pub(in crate::kernel) fn restore(&mut self, lane: usize, state: &PatchState) {
        if state.patch >= FIRST_KEY && self.blocks.lanes >> lane & 1 == 1 {
            let taken = self.on_blocks().iter().filter(|patch| patch.uses.get(lane)).count();
            let index = self.on_bumps + taken;
            self.all.resize(self.all.len().max(index + 1), TerrainPatch::default());
            let patch = &mut self.all[index];
            patch.uses.set(lane, true);
            patch.key.set(lane, state.patch as f64);
            patch.contact.set_state(lane, &state.contact);
        } else if let Some(patch) =
            self.all[..self.on_bumps].get_mut(state.patch).filter(|patch| patch.uses.get(lane))
        {
            patch.contact.set_state(lane, &state.contact);
        }
    }
}

/// Each stage is a function of its own, to stay out of the way of level ground's.
impl<R: Real> Slot<R> {
    #[inline(never)]
    pub(in crate::kernel) fn check_patches(
        &mut self,
        shared: &Shared<R>,
        check: ModeCheck<R>,
    ) -> Violations<R> {
        vectorized!({
            let (mut violations, law) = (Violations::default(), (&self.points, shared));
            for TerrainPatch { contact, axes, near, pressing, .. } in &mut self.patches.all {
                if *near {
                    let change = axes.transpose().apply(self.solve.change.at(contact.arm));
                    *pressing = contact.check(change, law, check, &mut violations);
                }
            }
            violations
        })
    }

    #[inline(never)]
    pub(in crate::kernel) fn prepare_patches(
        &mut self,
        shared: &mut Shared<R>,
        terrain: &mut TerrainLanes<R>,
        position: &Vec3<R>,
    ) {
        if self.patches.on_bumps > 0 {
            vectorized!(self.prepare_each_patch(shared, terrain, *position));
        }
        if self.patches.blocks.lanes != 0 {
            self.prepare_block_contacts(shared, &mut terrain.blocks, position);
        }
    }

    #[inline(always)]
    fn prepare_each_patch(
        &mut self,
        shared: &mut Shared<R>,
        terrain: &TerrainLanes<R>,
        position: Vec3<R>,
    ) {
        let Self { frame, constants, points, bias, patches, .. } = self;
        let origin = position + frame.anchor;
        let swing_spin = bias.spin * bias.bias_time;
        for patch in &mut patches.all[..patches.on_bumps] {
            let middle = frame.arm + frame.axes.apply(patch.middle);
            let (half, mut offset, mut end) = (patch.half_size, [R::zero(); 3], middle);
            let mut surface = terrain.surface(origin + end, constants.radius);
            if (half.x + half.y + half.z).gt(R::zero()).any() {
                // The paraboloid is fitted twice: at the middle, and near the deepest point.
                for (trust_region, refit) in [(TRUST_REGIONS[0], true), (TRUST_REGIONS[1], false)] {
                    surface.find_deepest(
                        &mut offset,
                        &frame.axes,
                        half,
                        trust_region,
                        terrain.least_curvature,
                    );
                    end = middle + frame.axes.apply(Vec3::new(offset[0], offset[1], offset[2]));
                    if refit {
                        surface = terrain.surface(origin + end, constants.radius);
                    }
                }
            }
            patch.axes = surface.axes();
            let normal = patch.axes.z;
            let depth = (surface.height - (origin.z + end.z)) * normal.z;
            let arm = end.minus(normal, constants.radius);
            let velocity = bias.mean_velocity.at(arm).plus_cross(swing_spin, bias.spin.cross(end));
            let velocity = patch.axes.transpose().apply(velocity);
            let kinematics = ContactKinematics { lanes: patch.uses, arm, depth, velocity };
            let presses = patch.contact.prepare(kinematics, points, shared);
            (patch.near, patch.pressing) = (presses.is_some(), presses == Some(true));
        }
    }
}

impl<R: Real> TerrainPatch<R> {
    #[inline(always)]
    fn add_to(&self, inertia: &mut SpatialInertia<R>, impulse: &mut Force<R>) {
        let (Mat3 { x, y, z }, GroundContact { arm, base, xx, xy, yy, zz, .. }) =
            (self.axes, self.contact);
        let gain = Sym3::outer(z * zz, z)
            .plus_outer((x * xx).plus(y, xy), x)
            .plus_outer((x * xy).plus(y, yy), y);
        let mut own = SpatialInertia { linear: gain, ..SpatialInertia::default() };
        own.shift(arm);
        *inertia += own;
        *impulse = impulse.plus_at(arm, self.axes.apply(base));
    }
}

impl<R: Real> Kernel<R> {
    #[inline(never)]
    pub(in crate::kernel) fn commit_patches(&mut self) {
        vectorized!(for Slot { patches, .. } in &mut self.slots {
            let mut total = Force::default();
            for TerrainPatch { contact, axes, near, .. } in &mut patches.all {
                if *near {
                    total = total.plus_at(contact.arm, axes.apply(contact.impulse));
                    contact.move_anchor(self.shared.recovery_rate * self.shared.step);
                }
            }
            patches.impulse = total;
        });
    }
}
