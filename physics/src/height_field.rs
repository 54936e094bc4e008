//! Ground given as heights on a grid, as MJCF's `hfield`.

use glam::{DVec2, DVec3};

/// Heights over a rectangle that is centred on its frame's origin. Each cell is two triangles, cut
/// from its least corner to its greatest.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightField {
    /// Along x and y.
    pub half_size: DVec2,
    /// How many samples there are along x and along y; at least two.
    pub counts: [usize; 2],
    /// In metres, from 0 up. Row by row, with x changing fastest.
    pub heights: Vec<f32>,
    /// How deep the solid under z = 0 is.
    pub base: f64,
}

/// The most samples in one height field.
const MAX_SAMPLES: usize = 4096 * 4096;

/// Heights in any unit, in the order of [`HeightField::heights`].
pub(crate) struct Samples {
    counts: [usize; 2],
    values: Vec<f32>,
}

impl Samples {
    /// From rows that start at the greatest y, as a picture's do.
    pub(crate) fn from_top(counts: [usize; 2], values: &[f32]) -> Result<Self, String> {
        if values.len() != Self::count(counts)? {
            let [columns, rows] = counts;
            return Err(format!("it has {} heights for {rows} rows of {columns}", values.len()));
        }
        Ok(Self { counts, values: values.rchunks(counts[0]).flatten().copied().collect() })
    }

    pub(crate) fn flat(counts: [usize; 2]) -> Result<Self, String> {
        Ok(Self { counts, values: vec![0.0; Self::count(counts)?] })
    }

    /// As in MuJoCo, a pixel's height is the top eight bits of its grey, or of its red.
    pub(crate) fn from_png(bytes: &[u8]) -> Result<Self, String> {
        let damaged = |error| format!("it is not a valid PNG: {error}");
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(damaged)?;
        let counts = [reader.info().width, reader.info().height].map(|count| count as usize);
        let channels = reader.output_color_type().0.samples();
        let mut pixels = vec![0; Self::count(counts)? * channels];
        reader.next_frame(&mut pixels).map_err(damaged)?;
        let values: Vec<f32> = pixels.into_iter().step_by(channels).map(f32::from).collect();
        Self::from_top(counts, &values)
    }

    /// MuJoCo's own format: the numbers of rows and columns, then the heights, in 32-bit words.
    pub(crate) fn from_binary(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "it is not a PNG, and its length does not match its header".to_owned();
        let words = bytes.as_chunks::<4>().0;
        let (&[rows, columns], words) = words.split_first_chunk().ok_or_else(damaged)?;
        let counts = [columns, rows].map(|count| u32::from_le_bytes(count) as usize);
        if counts[0].checked_mul(counts[1]) != Some(words.len()) {
            return Err(damaged());
        }
        Self::count(counts)?;
        let values: Vec<f32> = words.iter().copied().map(f32::from_le_bytes).collect();
        if !values.iter().all(|value| value.abs() <= 1e30) {
            return Err("a height is not finite, or is over 1e30".into());
        }
        Ok(Self { counts, values })
    }

    fn count([columns, rows]: [usize; 2]) -> Result<usize, String> {
        match columns.saturating_mul(rows) {
            _ if columns < 2 || rows < 2 => Err("it needs two rows and two columns".into()),
            count @ ..=MAX_SAMPLES => Ok(count),
            _ => Err(format!("it has over {MAX_SAMPLES} heights")),
        }
    }

    /// Stretched to rise from 0 to `top`.
    pub(crate) fn into_field(self, half_size: DVec2, top: f64, base: f64) -> HeightField {
        let Self { counts, values: mut heights } = self;
        let least = heights.iter().copied().fold(f32::INFINITY, f32::min);
        let span = heights.iter().map(|it| it - least).fold(0.0, f32::max);
        let span = if span > 1e-14 { span } else { 1.0 };
        heights.iter_mut().for_each(|it| *it = (f64::from((*it - least) / span) * top) as f32);
        HeightField { half_size, counts, heights, base }
    }
}

impl HeightField {
    /// The size of a cell.
    pub fn cell(&self) -> DVec2 {
        2.0 * self.half_size / (DVec2::new(self.counts[0] as f64, self.counts[1] as f64) - 1.0)
    }

    /// The height and the unit normal at a place, if that is within the rectangle.
    pub fn surface(&self, at: DVec2) -> Option<(f64, DVec3)> {
        if !at.abs().cmple(self.half_size).all() {
            return None;
        }
        let (cell, [columns, rows]) = (self.cell(), self.counts);
        let at = (at + self.half_size) / cell;
        let (column, row) = ((at.x as usize).min(columns - 2), (at.y as usize).min(rows - 2));
        let within = at - DVec2::new(column as f64, row as f64);
        let corner = |x: usize, y: usize| f64::from(self.heights[(row + y) * columns + column + x]);
        let rise = if within.x > within.y {
            DVec2::new(corner(1, 0) - corner(0, 0), corner(1, 1) - corner(1, 0))
        } else {
            DVec2::new(corner(1, 1) - corner(0, 1), corner(0, 1) - corner(0, 0))
        };
        Some((corner(0, 0) + rise.dot(within), (-rise / cell).extend(1.0).normalize()))
    }

    /// The greatest height.
    pub fn highest(&self) -> f64 {
        self.heights.iter().copied().fold(0.0, f32::max).into()
    }

    /// No slope is steeper than this.
    pub(crate) fn steepest(&self) -> f64 {
        let rise = |a: &[f32], b: &[f32]| {
            f64::from(a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max))
        };
        let rows = self.heights.chunks(self.counts[0]);
        let along_x = rows.map(|row| rise(row, &row[1..])).fold(0.0, f64::max);
        let along_y = rise(&self.heights, &self.heights[self.counts[0]..]);
        (DVec2::new(along_x, along_y) / self.cell()).length()
    }
}
