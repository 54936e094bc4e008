//! Casts a scene's rays: one for each pixel, and more where two surfaces meet.

use std::sync::LazyLock;

use rayon::prelude::*;
use sphyl_physics::glam::{Vec2, Vec3};

use super::Image;
use super::scene::{Area, Scene};

/// The side of the tiles, in pixels, that each keep a list of the solids that matter to them.
const TILE: usize = 16;
/// Rays for a pixel on an edge. Each has a row and a column of the pixel to itself.
const EDGE_RAYS: usize = 13;
/// The surface of the ground and the backdrop, which need no extra rays.
const BEHIND: u32 = u32::MAX;
const LEVELS: usize = 8192;

/// sRGB for each level of linear light.
static ENCODED: LazyLock<[u8; LEVELS]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let light = (level as f32 + 0.5) / LEVELS as f32;
        let curved = 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055;
        (255.0 * if light < 0.003_130_8 { 12.92 * light } else { curved }).round() as u8
    })
});

#[derive(Clone, Copy)]
struct Pixel {
    /// In linear light.
    colour: Vec3,
    /// Of the nearest solid.
    depth: f32,
    /// The share of the pixel that solids fill.
    cover: f32,
}

impl Pixel {
    const EMPTY: Self = Self { colour: Vec3::ZERO, depth: f32::INFINITY, cover: 0.0 };
}

/// A picture in linear light that still knows where its solids are.
pub(super) struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Pixel>,
}

#[derive(Clone, Default)]
struct Tile {
    seen: Vec<usize>,
    shading_ground: Vec<usize>,
}

/// The tiles, a row at a time.
fn tiles(scene: &Scene<'_>) -> Vec<Vec<Tile>> {
    let [columns, rows] = scene.camera.size.map(|side| side.div_ceil(TILE));
    let mut tiles = vec![vec![Tile::default(); columns]; rows];
    let mut enter = |(low, high): Area, add: &dyn Fn(&mut Tile)| {
        let (low, high) = ((low - 1.0) / TILE as f32, ((high + 1.0) / TILE as f32).ceil());
        for row in tiles.iter_mut().take(high.y as usize).skip(low.y as usize) {
            row.iter_mut().take(high.x as usize).skip(low.x as usize).for_each(add);
        }
    };
    for (index, solid) in scene.solids.iter().enumerate() {
        enter(scene.area_of(solid), &|tile| tile.seen.push(index));
        if let Some(floor) = &scene.floor {
            enter(scene.area_shaded_by(solid, floor), &|tile| tile.shading_ground.push(index));
        }
    }
    tiles
}

/// What one ray sees, and a number for the surface.
fn cast(scene: &Scene<'_>, tile: &Tile, at: Vec2) -> (Pixel, u32) {
    if !tile.seen.is_empty() {
        let ray = scene.ray(at);
        let forward = ray.length_recip();
        if let Some((index, hit)) = scene.first_hit(ray * forward, &tile.seen) {
            let colour = scene.colour_of_solid(ray * forward, (index, hit)).min(Vec3::ONE);
            let pixel = Pixel { colour, depth: hit.distance * forward, cover: 1.0 };
            return (pixel, (3 * index + hit.face) as u32);
        }
    }
    (Pixel { colour: scene.colour_behind(at, &tile.shading_ground), ..Pixel::EMPTY }, BEHIND)
}

fn cast_many(scene: &Scene<'_>, tile: &Tile, corner: Vec2) -> Pixel {
    let share = 1.0 / EDGE_RAYS as f32;
    (0..EDGE_RAYS).fold(Pixel::EMPTY, |sum, ray| {
        let offset = (Vec2::new(ray as f32, (5 * ray % EDGE_RAYS) as f32) + 0.5) * share;
        let (one, _) = cast(scene, tile, corner + offset);
        Pixel {
            colour: sum.colour + one.colour * share,
            depth: sum.depth.min(one.depth),
            cover: sum.cover + one.cover * share,
        }
    })
}

impl Canvas {
    pub(super) fn of(scene: &Scene<'_>) -> Self {
        let ([width, height], tiles) = (scene.camera.size, tiles(scene));
        let mut pixels = vec![Pixel::EMPTY; width * height];
        let mut surfaces = vec![BEHIND; width * height];
        let rows = pixels.par_chunks_mut(width).zip(surfaces.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, (row, surfaces))| {
            for (x, (pixel, surface)) in row.iter_mut().zip(surfaces).enumerate() {
                let centre = Vec2::new(x as f32, y as f32) + 0.5;
                (*pixel, *surface) = cast(scene, &tiles[y / TILE][x / TILE], centre);
            }
        });
        pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let [above, here, below] = [y.saturating_sub(1), y, (y + 1).min(height - 1)]
                .map(|y| &surfaces[y * width..][..width]);
            let occupied = tiles[y / TILE].iter().enumerate().filter(|(_, t)| !t.seen.is_empty());
            for (column, tile) in occupied {
                for x in column * TILE..width.min((column + 1) * TILE) {
                    let beside = [here[x.saturating_sub(1)], here[(x + 1).min(width - 1)]];
                    if [above[x], below[x], beside[0], beside[1]] != [here[x]; 4] {
                        row[x] = cast_many(scene, tile, Vec2::new(x as f32, y as f32));
                    }
                }
            }
        });
        Self { width, height, pixels }
    }

    /// The number and the centre of each pixel in an area.
    pub(super) fn within(&self, (low, high): Area) -> impl Iterator<Item = (usize, Vec2)> + use<> {
        let (width, high) = (self.width, high.ceil());
        let columns = low.x as usize..width.min(high.x as usize);
        (low.y as usize..self.height.min(high.y as usize)).flat_map(move |y| {
            columns.clone().map(move |x| (y * width + x, Vec2::new(x as f32, y as f32) + 0.5))
        })
    }

    /// Lays colour on a pixel, as far as no solid is in front of it.
    pub(super) fn paint(&mut self, pixel: usize, colour: Vec3, opacity: f32, depth: f32) {
        let pixel = &mut self.pixels[pixel];
        let hidden = if depth > pixel.depth { pixel.cover } else { 0.0 };
        pixel.colour = pixel.colour.lerp(colour, opacity * (1.0 - hidden));
    }

    pub(super) fn image(&self) -> Image {
        let encoded = &*ENCODED;
        let encode =
            |light: f32| encoded[((light * LEVELS as f32) as u32 as usize).min(LEVELS - 1)];
        let pixels = self.pixels.iter().map(|pixel| pixel.colour.to_array().map(encode));
        Image { width: self.width, height: self.height, pixels: pixels.collect() }
    }
}
