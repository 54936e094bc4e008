//! Ground with sharp edges: boxes that stand in the plane z = 0, repeated without end.

use glam::{DMat3, DVec2, DVec3};

use crate::pose::Pose;

/// A tile is cut into this many cells each way, and each cell lists the blocks that reach into it.
const CELLS: i32 = 32;
/// No search goes further than this many cells.
const WIDEST_SEARCH: i32 = 64 * CELLS;

/// A column and a row.
type Cell = [i32; 2];

/// One box of the ground, in the ground's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// Which of a tile's blocks it is.
    pub index: usize,
    /// Of its centre.
    pub pose: Pose,
    /// Along its own axes.
    pub half_size: DVec3,
    pub(crate) axes: DMat3,
    /// The half size of the box around it, along the ground's axes.
    pub(crate) extent: DVec3,
}

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// In lengths of the ray's direction.
    pub distance: f64,
    /// Out of the ground.
    pub normal: DVec3,
    /// The block's index, or `None` for the plane.
    pub block: Option<usize>,
}

/// A square tile of blocks, which may overlap each other and the next tile's.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocks {
    period: f64,
    tile: Vec<Block>,
    /// Row by row: each block's index, and how many tiles away its copy is.
    cells: Vec<Vec<(usize, Cell)>>,
    highest: f64,
}

impl Blocks {
    /// From the side of a tile, and each box's pose and half size. `None` unless there are 1 to
    /// 65,536 boxes, each smaller than a tile and near the one at the origin.
    pub fn new(period: f64, boxes: impl IntoIterator<Item = (Pose, DVec3)>) -> Option<Self> {
        let cells = vec![Vec::new(); (CELLS * CELLS) as usize];
        let mut blocks = Self { period, tile: Vec::new(), cells, highest: 0.0 };
        for (index, (pose, half_size)) in boxes.into_iter().enumerate() {
            let axes = DMat3::from_quat(pose.orientation);
            let extent = axes.abs() * half_size;
            let is_usable = (1e-3..=1e6).contains(&period)
                && pose.orientation.is_normalized()
                && half_size.cmpgt(DVec3::ZERO).all()
                && (2.0 * extent).cmplt(DVec3::splat(period)).all()
                && pose.position.length() < 4.0 * period;
            if !is_usable || index >= 1 << 16 {
                return None;
            }
            for cell in blocks.cells_between(pose.position - extent, pose.position + extent) {
                blocks.cells[place(cell)].push((index, cell.map(|it| -it.div_euclid(CELLS))));
            }
            blocks.highest = blocks.highest.max(pose.position.z + extent.z);
            blocks.tile.push(Block { index, pose, half_size, axes, extent });
        }
        (!blocks.tile.is_empty()).then_some(blocks)
    }

    /// The side of a tile.
    pub fn period(&self) -> f64 {
        self.period
    }

    /// The blocks of one tile.
    pub fn tile(&self) -> &[Block] {
        &self.tile
    }

    pub(crate) fn highest(&self) -> f64 {
        self.highest
    }

    fn cell_of(&self, point: DVec3) -> Cell {
        let per_metre = f64::from(CELLS) / self.period;
        [point.x, point.y].map(|at| (at * per_metre).floor().clamp(-1e9, 1e9) as i32)
    }

    fn cells_between(&self, low: DVec3, high: DVec3) -> impl Iterator<Item = Cell> + use<> {
        let (low, high) = (self.cell_of(low), self.cell_of(high));
        let along = move |axis: usize| low[axis]..high[axis].min(low[axis] + WIDEST_SEARCH) + 1;
        along(1).flat_map(move |y| along(0).map(move |x| [x, y]))
    }

    /// Each block that reaches into a cell, and the centre of its copy there.
    fn in_cell(&self, cell: Cell) -> impl Iterator<Item = (&Block, DVec3)> {
        let tile = cell.map(|it| it.div_euclid(CELLS));
        self.cells[place(cell)].iter().map(move |&(index, away)| {
            let block = &self.tile[index];
            let [x, y] = [0, 1].map(|axis| f64::from(tile[axis] + away[axis]) * self.period);
            (block, block.pose.position + DVec3::new(x, y, 0.0))
        })
    }

    /// Lists the blocks that may reach between two corners, each once. Any two come in the same
    /// order, whatever the corners.
    pub fn find_between(&self, low: DVec3, high: DVec3, found: &mut Vec<Block>) {
        found.clear();
        for (block, position) in self.cells_between(low, high).flat_map(|cell| self.in_cell(cell)) {
            let reaches =
                (position + block.extent).cmpge(low) & (position - block.extent).cmple(high);
            let is_new = |it: &Block| it.index != block.index || it.pose.position != position;
            // A copy from the cells just before is among the last few, unless the search is wide.
            if reaches.all() && found.iter().rev().take(8).all(is_new) {
                found.push(Block { pose: Pose { position, ..block.pose }, ..*block });
            }
        }
        found.sort_unstable_by_key(Block::identity);
        found.dedup_by_key(|block| block.identity());
    }

    /// The blocks that reach into the area between two corners.
    pub fn over(&self, [low, high]: [DVec2; 2]) -> Vec<Block> {
        let mut found = Vec::new();
        self.find_between(low.extend(0.0), high.extend(self.highest), &mut found);
        found
    }

    /// Where a ray from above the plane first meets the ground, short of `limit`. A block that it
    /// starts in does not stop it.
    pub fn cast(&self, from: DVec3, way: DVec3, limit: f64) -> Option<RayHit> {
        let to_height = |height: f64| (height - from.z) / way.z;
        let plane = RayHit { distance: to_height(0.0), normal: DVec3::Z, block: None };
        let mut first = Some(plane).filter(|it| way.z < 0.0 && it.distance < limit);
        let mut limit = first.map_or(limit, |hit| hit.distance);
        if way.z >= 0.0 {
            limit = limit.min(to_height(self.highest).max(0.0));
        }
        let mut gone = if way.z < 0.0 { to_height(self.highest).max(0.0) } else { 0.0 };

        // Amanatides and Woo's walk through the cells.
        let (mut cell, side) = (self.cell_of(from + way * gone), self.period / f64::from(CELLS));
        let (sign, slowness) =
            (way.truncate().signum(), way.truncate().abs().max(DVec2::splat(1e-30)).recip());
        let mut exits = ((DVec2::from(cell.map(f64::from)) + 0.5 + 0.5 * sign) * side
            - from.truncate())
            * sign
            * slowness;
        for _ in 0..WIDEST_SEARCH {
            if gone >= limit {
                break;
            }
            for (block, centre) in self.in_cell(cell) {
                if let Some(hit) = block.cast(from - centre, way).filter(|it| it.distance < limit) {
                    (first, limit) = (Some(hit), hit.distance);
                }
            }
            let axis = exits.min_position();
            gone = exits[axis];
            exits[axis] += side * slowness[axis];
            cell[axis] += sign[axis] as i32;
        }
        first
    }

    /// The top of the ground at a place, and its normal.
    pub fn top(&self, at: DVec2) -> (f64, DVec3) {
        let from = at.extend(self.highest + 1.0);
        let hits = self.in_cell(self.cell_of(from));
        let hits = hits.filter_map(|(block, centre)| block.cast(from - centre, DVec3::NEG_Z));
        let higher = |top: (f64, DVec3), hit: RayHit| {
            if from.z - hit.distance > top.0 { (from.z - hit.distance, hit.normal) } else { top }
        };
        hits.fold((0.0, DVec3::Z), higher)
    }

    /// How far a box of half size `core`, grown by `radius`, could sink before it touched.
    pub(crate) fn gap_under(&self, pose: Pose, core: DVec3, radius: f64) -> f64 {
        let axes = DMat3::from_quat(pose.orientation);
        let extent = axes.abs() * core + radius;
        let (low, high) = (pose.position - extent, pose.position + extent);
        let mut gap = low.z;
        for (block, centre) in self.cells_between(low, high).flat_map(|cell| self.in_cell(cell)) {
            let offset = pose.position - centre;
            let apart = offset.abs() - extent - block.extent;
            if apart.x < 0.0 && apart.y < 0.0 && low.z - centre.z - block.extent.z < gap {
                gap = gap.min(block.gap_under(offset, axes, core, radius));
            }
        }
        gap
    }
}

fn place(cell: Cell) -> usize {
    (cell[1].rem_euclid(CELLS) * CELLS + cell[0].rem_euclid(CELLS)) as usize
}

impl Block {
    /// Tells it from every other block, of any tile.
    pub fn identity(&self) -> (usize, u64, u64) {
        (self.index, self.pose.position.x.to_bits(), self.pose.position.y.to_bits())
    }

    /// `from` is from its centre.
    fn cast(&self, from: DVec3, way: DVec3) -> Option<RayHit> {
        let (from, way) = (self.axes.transpose() * from, self.axes.transpose() * way);
        let (sign, slowness) = (way.signum(), way.abs().max(DVec3::splat(1e-30)).recip());
        let [enters, leaves] =
            [-1.0, 1.0].map(|end| (end * self.half_size - from * sign) * slowness);
        let axis = enters.max_position();
        (0.0 <= enters[axis] && enters[axis] <= leaves.min_element()).then(|| RayHit {
            distance: enters[axis],
            normal: self.axes.col(axis) * -sign[axis],
            block: Some(self.index),
        })
    }

    /// Infinite if the solid, which is `offset` from its centre, would pass it by.
    ///
    /// If the two are s apart along any upward unit vector n, the solid can sink s / n.z at least.
    /// For boxes, one of the axes of the separating axis test gives the most. A round solid then
    /// advances along the line between the nearest points.
    fn gap_under(&self, offset: DVec3, axes: DMat3, core: DVec3, radius: f64) -> f64 {
        let (to_solid, to_block) = (axes.transpose(), self.axes.transpose());
        let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut bound = |axis: DVec3| {
            let Some(axis) = axis.try_normalize() else { return least };
            let reach =
                (to_solid * axis).abs().dot(core) + (to_block * axis).abs().dot(self.half_size);
            let up = axis * axis.z.signum();
            let (along, rise) = (offset.dot(up), up.z.max(1e-12));
            least = least.max((along - reach - radius) / rise);
            most = most.min((along + reach + radius) / rise);
            if least > most { f64::INFINITY } else { least }
        };
        let mut gap = bound(DVec3::Z);
        for own in [self.axes.x_axis, self.axes.y_axis, self.axes.z_axis] {
            gap = gap.max(bound(own));
            for other in (0..if radius > 0.0 { 1 } else { 3 }).map(|axis| axes.col(axis)) {
                gap = gap.max(bound(other)).max(bound(own.cross(other)));
            }
        }
        let mut on_core = DVec3::ZERO;
        for _ in 0..if radius > 0.0 { 4 } else { 0 } {
            if !gap.is_finite() {
                break;
            }
            let (centre, mut on_block) = (offset - DVec3::Z * gap, DVec3::ZERO);
            for _ in 0..4 {
                let half = self.half_size;
                on_block = self.axes * (to_block * (centre + on_core)).min(half).max(-half);
                on_core = axes * (to_solid * (on_block - centre)).min(core).max(-core);
            }
            gap = bound(centre + on_core - on_block);
        }
        gap
    }
}
