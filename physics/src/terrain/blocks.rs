//! Ground with sharp edges: boxes that stand in the plane z = 0, repeated without end.

use glam::{DMat3, DVec2, DVec3};

use crate::pose::Pose;

/// A tile is cut into this many cells each way, and each cell lists the blocks that reach into it.
const CELLS: i32 = 32;
/// No search goes further than this many cells.
const WIDEST_SEARCH: i32 = 64 * CELLS;

/// A column and a row.
type Cell = [i32; 2];

/// A block that reaches into a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Entry {
    index: usize,
    /// How many tiles away its copy is.
    away: Cell,
    /// Whether this is the first column that it reaches, and the first row.
    first: [bool; 2],
}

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
    /// Row by row.
    cells: Vec<Vec<Entry>>,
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
            let corner = blocks.cell_of(pose.position - extent);
            for cell in blocks.cells_between(pose.position - extent, pose.position + extent) {
                let away = cell.map(|it| -it.div_euclid(CELLS));
                let first = [0, 1].map(|axis| cell[axis] == corner[axis]);
                blocks.cells[place(cell)].push(Entry { index, away, first });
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

    /// The entry's block, and the centre of its copy in that cell.
    fn copy(&self, entry: &Entry, cell: Cell) -> (&Block, DVec3) {
        let tiles = |axis: usize| f64::from(cell[axis].div_euclid(CELLS) + entry.away[axis]);
        let block = &self.tile[entry.index];
        (block, block.pose.position + DVec3::new(tiles(0), tiles(1), 0.0) * self.period)
    }

    fn in_cell(&self, cell: Cell) -> impl Iterator<Item = (&Block, DVec3)> {
        self.cells[place(cell)].iter().map(move |entry| self.copy(entry, cell))
    }

    /// Visits each block that may reach between two corners, once, with the centre of its copy.
    fn each_between(&self, low: DVec3, high: DVec3, mut visit: impl FnMut(&Block, DVec3)) {
        let corner = self.cell_of(low);
        self.cells_between(low, high).for_each(|cell| {
            for entry in &self.cells[place(cell)] {
                if (0..2).all(|axis| entry.first[axis] || cell[axis] == corner[axis]) {
                    let (block, centre) = self.copy(entry, cell);
                    if ((centre + block.extent).cmpge(low) & (centre - block.extent).cmple(high))
                        .all()
                    {
                        visit(block, centre);
                    }
                }
            }
        });
    }

    /// Lists the blocks that may reach between two corners. Any two come in the same order,
    /// whatever the corners.
    pub fn find_between(&self, low: DVec3, high: DVec3, found: &mut Vec<Block>) {
        found.clear();
        self.each_between(low, high, |block, position| {
            found.push(Block { pose: Pose { position, ..block.pose }, ..*block });
        });
        found.sort_unstable_by_key(Block::identity);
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
        self.each_between(low.with_z(f64::MIN), high.with_z(f64::MAX), |block, centre| {
            if low.z - centre.z - block.extent.z < gap {
                let to_block = block.axes.transpose();
                let solid = Sinking {
                    centre: to_block * (pose.position - centre),
                    axes: to_block * axes,
                    up: to_block.z_axis,
                    core,
                    radius,
                };
                gap = gap.min(solid.gap_over(block.half_size, gap));
            }
        });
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
}

/// A solid in a block's frame.
struct Sinking {
    centre: DVec3,
    axes: DMat3,
    up: DVec3,
    core: DVec3,
    radius: f64,
}

impl Sinking {
    /// It can sink between these distances and not be apart from the block along an axis.
    fn overlap(&self, axis: DVec3, half: DVec3) -> [f64; 2] {
        let reach = (self.axes.transpose() * axis).abs().dot(self.core)
            + axis.abs().dot(half)
            + self.radius * f64::sqrt(axis.length_squared())
            + 1e-12;
        let rise = axis.dot(self.up);
        let (along, slowness) =
            (axis.dot(self.centre) * rise.signum(), rise.abs().max(1e-18).recip());
        [(along - reach) * slowness, (along + reach) * slowness]
    }

    /// How far it can sink before it touches the block; at least `enough` if that is more.
    ///
    /// Boxes touch once they overlap along every axis of the separating axis test. A round solid
    /// then goes on, by the axis between the nearest points.
    fn gap_over(&self, half: DVec3, enough: f64) -> f64 {
        let [mut least, mut most] = self.overlap(DVec3::Z, half);
        let lowest = self.axes * -self.core.copysign(self.axes.row(2));
        let landing = self.centre + lowest - self.up * least;
        if least >= enough
            || self.up.z > 0.5 && landing.x.abs() < half.x && landing.y.abs() < half.y
        {
            return least;
        }
        let mut narrow = |axis: DVec3| {
            let [from, to] = self.overlap(axis, half);
            (least, most) = (least.max(from), most.min(to));
            (least <= most && least < enough).then_some(least)
        };
        let mut search = || {
            let mut gap = narrow(DVec3::X).and(narrow(DVec3::Y))?;
            for edge in (0..if self.radius > 0.0 { 1 } else { 3 }).map(|axis| self.axes.col(axis)) {
                for axis in [edge.cross(DVec3::X), edge.cross(DVec3::Y), edge.cross(DVec3::Z), edge]
                {
                    gap = narrow(axis)?;
                }
            }
            let (edge, mut along) = (self.axes.x_axis, 0.0);
            for _ in 0..if self.radius > 0.0 { 4 } else { 0 } {
                let (centre, mut on_block) = (self.centre - self.up * gap, DVec3::ZERO);
                for _ in 0..4 {
                    on_block = (centre + edge * along).min(half).max(-half);
                    along = edge.dot(on_block - centre).min(self.core.x).max(-self.core.x);
                }
                let before = std::mem::replace(&mut gap, narrow(centre + edge * along - on_block)?);
                if gap - before < 1e-5 {
                    break;
                }
            }
            Some(gap)
        };
        search().unwrap_or(f64::INFINITY)
    }
}
