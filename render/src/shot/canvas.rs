//! Casts a scene's rays: one for each pixel, and more to antialias edges.

use std::sync::LazyLock;

use rayon::prelude::*;
use sphyl_physics::glam::{Vec2, Vec3};

use super::primitive::{Hit, Primitive};
use super::scene::{Area, Occluders, Row, Scene};
use crate::colour::encoded;
use crate::image::Image;

/// The side of the tiles, in pixels, that each keep a list of the solids that matter to them.
const TILE: usize = 16;
/// The rays of a pixel on an edge, in thirteenths of it from its centre, the nearest first. Each
/// has a row and a column to itself.
#[rustfmt::skip]
const EDGE_RAYS: [[f32; 2]; 13] = [
    [0., 0.], [2., -3.], [-2., 3.], [3., 2.], [-3., -2.], [1., 5.], [-1., -5.],
    [5., -1.], [-5., 1.], [4., -6.], [-4., 6.], [6., 4.], [-6., -4.],
];
/// The same for a scene with skins, in fifths, but for the ray through the centre. Skins have far
/// more edges, and each ray costs more.
const SKIN_RAYS: [[f32; 2]; 4] = [[1., 2.], [2., -1.], [-1., -2.], [-2., 1.]];
/// There, a pixel is on an edge if it differs from the next by this share of the range of levels.
const CONTRAST: f32 = 0.06;
/// The surface of the ground and the backdrop, which need no extra rays.
const BACKGROUND: u32 = u32::MAX;
const LEVELS: usize = 8192;

/// sRGB for each level of linear light.
static SRGB: LazyLock<[u8; LEVELS]> =
    LazyLock::new(|| std::array::from_fn(|level| encoded((level as f32 + 0.5) / LEVELS as f32)));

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

/// A colour buffer in linear light, with a depth buffer.
pub(super) struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Pixel>,
}

#[derive(Clone, Default)]
struct Tile {
    seen: Vec<usize>,
    /// Of the ground.
    occluders: Occluders,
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
    let mut solids: Vec<_> = scene.solids.iter().enumerate().collect();
    if scene.has_skins {
        // The nearest first, so that rays at the others can stop early.
        let range =
            |solid: &Primitive| if solid.is_terrain() { f32::MAX } else { solid.centre.length() };
        solids.sort_by(|a, b| range(a.1).total_cmp(&range(b.1)));
    }
    for (index, solid) in solids {
        enter(scene.area_of(solid), &|tile| tile.seen.push(index));
        if let Some(floor) = scene.floor.as_ref().filter(|_| !solid.is_terrain()) {
            enter(scene.area_shadowed_by(solid, floor), &|tile| {
                tile.occluders.from_sun.push(index)
            });
            // The box around a table or a frame says little about where it is.
            let occludes = solid.tracer.is_none() || scene.framed[index];
            if let Some(area) = scene.area_occluded_by(solid, floor).filter(|_| occludes) {
                enter(area, &|tile| tile.occluders.from_sky.push(index));
            }
        }
    }
    tiles
}

/// What the ray through a point of the picture meets, before it is lit.
struct RaySample {
    /// A unit vector.
    ray: Vec3,
    /// How much of it is forward.
    forward: f32,
    solid: Option<(usize, Hit)>,
}

impl RaySample {
    fn through(at: Vec2, scene: &Scene<'_>, tile: &Tile) -> Self {
        let ray = scene.ray(at);
        let forward = ray.length_recip();
        Self { ray: ray * forward, forward, solid: scene.first_hit(ray * forward, &tile.seen) }
    }

    /// A number for each face of each solid.
    fn surface(&self) -> u32 {
        self.solid.map_or(BACKGROUND, |(index, hit)| (3 * index + hit.face) as u32)
    }

    fn shade(&self, scene: &Scene<'_>, behind: impl FnOnce() -> Vec3) -> Pixel {
        let Some(solid) = self.solid else { return Pixel { colour: behind(), ..Pixel::EMPTY } };
        let colour = scene.colour_of_solid(self.ray, solid).min(Vec3::ONE);
        Pixel { colour, depth: solid.1.distance * self.forward, cover: 1.0 }
    }
}

/// Many rays find each surface's share of a pixel, but each surface is lit only once.
fn supersample(centre: Vec2, scene: &Scene<'_>, row: &Row<'_>, tile: &Tile) -> Pixel {
    let share = 1.0 / EDGE_RAYS.len() as f32;
    let (mut met, mut count, mut sum) =
        ([(BACKGROUND, Pixel::EMPTY); EDGE_RAYS.len()], 0, Pixel::EMPTY);
    for offset in EDGE_RAYS {
        let sample = RaySample::through(centre + Vec2::from_array(offset) * share, scene, tile);
        let known = met[..count].iter().position(|&(surface, _)| surface == sample.surface());
        if known.is_none() {
            met[count] =
                (sample.surface(), sample.shade(scene, || row.colour(centre.x, &tile.occluders)));
            count += 1;
        }
        let (_, one) = met[known.unwrap_or(count - 1)];
        sum.colour += one.colour * share;
        sum.depth = sum.depth.min(one.depth);
        sum.cover += one.cover * share;
    }
    sum
}

/// Casts more rays at the pixels that stand out from a neighbour, since a skin has no faces whose
/// edges could be told by number.
fn smooth_by_contrast(rough: &[Pixel], scene: &Scene<'_>, tiles: &[Vec<Tile>]) -> Vec<Pixel> {
    let ([width, height], mut pixels) = (scene.camera.size, rough.to_vec());
    // The eye's levels go about as the square root of light.
    let differ = |a: &Pixel, b: &Pixel| {
        let change = a.colour - b.colour;
        a.cover + b.cover > 0.0
            && (change * change).cmpgt(2.0 * CONTRAST * CONTRAST * (a.colour + b.colour)).any()
    };
    pixels.par_chunks_mut(width).enumerate().for_each(|(y, pixels)| {
        let row = scene.row(y as f32 + 0.5);
        let [above, here, below] =
            [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| &rough[y * width..][..width]);
        for (x, pixel) in pixels.iter_mut().enumerate() {
            let tile = &tiles[y / TILE][x / TILE];
            let around =
                [&above[x], &below[x], &here[x.saturating_sub(1)], &here[(x + 1).min(width - 1)]];
            if !around.iter().any(|other| differ(pixel, other)) {
                continue;
            }
            let centre = Vec2::new(x as f32, y as f32) + 0.5;
            let mut behind = (pixel.cover == 0.0).then_some(pixel.colour);
            for offset in SKIN_RAYS {
                let one = RaySample::through(centre + Vec2::from_array(offset) / 5.0, scene, tile)
                    .shade(scene, || {
                        *behind.get_or_insert_with(|| row.colour(centre.x, &tile.occluders))
                    });
                pixel.colour += one.colour;
                pixel.depth = pixel.depth.min(one.depth);
                pixel.cover += one.cover;
            }
            (pixel.colour, pixel.cover) = (pixel.colour / 5.0, pixel.cover / 5.0);
        }
    });
    pixels
}

impl Canvas {
    pub(super) fn of(scene: &Scene<'_>) -> Self {
        let ([width, height], tiles) = (scene.camera.size, tiles(scene));
        let mut pixels = vec![Pixel::EMPTY; width * height];
        let mut surfaces = vec![BACKGROUND; width * height];
        let rows = pixels.par_chunks_mut(width).zip(surfaces.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, (pixels, surfaces))| {
            let row = scene.row(y as f32 + 0.5);
            for (x, (pixel, surface)) in pixels.iter_mut().zip(surfaces).enumerate() {
                let centre = Vec2::new(x as f32, y as f32) + 0.5;
                let tile = &tiles[y / TILE][x / TILE];
                let behind = || row.colour(centre.x, &tile.occluders);
                if tile.seen.is_empty() {
                    pixel.colour = behind();
                } else {
                    let sample = RaySample::through(centre, scene, tile);
                    (*pixel, *surface) = (sample.shade(scene, behind), sample.surface());
                }
            }
        });
        if scene.has_skins {
            return Self { width, height, pixels: smooth_by_contrast(&pixels, scene, &tiles) };
        }
        pixels.par_chunks_mut(width).enumerate().for_each(|(y, pixels)| {
            let row = scene.row(y as f32 + 0.5);
            let [above, here, below] = [y.saturating_sub(1), y, (y + 1).min(height - 1)]
                .map(|y| &surfaces[y * width..][..width]);
            let occupied = tiles[y / TILE].iter().enumerate().filter(|(_, t)| !t.seen.is_empty());
            for (column, tile) in occupied {
                for x in column * TILE..width.min((column + 1) * TILE) {
                    let beside = [here[x.saturating_sub(1)], here[(x + 1).min(width - 1)]];
                    if [above[x], below[x], beside[0], beside[1]] != [here[x]; 4] {
                        pixels[x] =
                            supersample(Vec2::new(x as f32, y as f32) + 0.5, scene, &row, tile);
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
        let encoded = &*SRGB;
        let encode =
            |light: f32| encoded[((light * LEVELS as f32) as u32 as usize).min(LEVELS - 1)];
        let pixels = self.pixels.iter().map(|pixel| pixel.colour.to_array().map(encode));
        Image { width: self.width, height: self.height, pixels: pixels.collect() }
    }
}
