//! Lays equal pictures out in rows.

use sphyl_render::{Image, Rgb};

use crate::input::args::SIDES;
use crate::terminal::failure::bad_input;

/// Unless a size is asked for, cells shrink so that no side is longer than this.
const USUAL_LONGEST_SIDE: usize = 1944;
const GUTTER: usize = 4;
const GUTTER_COLOUR: Rgb = [255; 3];

pub(super) struct Grid {
    /// The width and height of the whole picture, and of each cell.
    pub(super) size: [usize; 2],
    pub(super) cell: [usize; 2],
    columns: usize,
}

impl Grid {
    /// About as many columns as rows, but up to three in a row.
    pub(super) fn columns_for(cells: usize) -> usize {
        let square = (cells as f64).sqrt().ceil() as usize;
        let fills = |columns: &usize| cells.is_multiple_of(*columns);
        (square..=square + 1).find(fills).unwrap_or(square)
    }

    /// The picture has the size asked for, or else that which gives the usual cell.
    pub(super) fn new(
        cells: usize,
        columns: usize,
        size: Option<[usize; 2]>,
        usual_cell: [usize; 2],
    ) -> anyhow::Result<Self> {
        let counts = [columns.min(cells), cells.div_ceil(columns)];
        let room =
            |whole: usize, axis: usize| ((whole + GUTTER) / counts[axis]).saturating_sub(GUTTER);
        let size = size.unwrap_or_else(|| {
            let fit = |axis: usize| room(USUAL_LONGEST_SIDE, axis) as f64 / usual_cell[axis] as f64;
            let cell = usual_cell.map(|side| (side as f64 * fit(0).min(fit(1)).min(1.0)) as usize);
            [0, 1].map(|axis| counts[axis] * (cell[axis] + GUTTER) - GUTTER)
        });
        let cell = [0, 1].map(|axis| room(size[axis], axis));
        if !cell.iter().all(|side| SIDES.contains(side)) {
            let ([width, height], [columns, rows]) = (size, counts);
            return Err(bad_input(format!(
                "--size: {width}x{height} is too small for {columns} by {rows} pictures"
            )));
        }
        Ok(Self { size, cell, columns: counts[0] })
    }

    pub(super) fn compose(&self, cells: impl Iterator<Item = Image>) -> Image {
        let mut whole = Image::filled(self.size, GUTTER_COLOUR);
        for (index, cell) in cells.enumerate() {
            let place = [index % self.columns, index / self.columns];
            whole.paste(&cell, [0, 1].map(|axis| place[axis] * (self.cell[axis] + GUTTER)));
        }
        whole
    }
}
