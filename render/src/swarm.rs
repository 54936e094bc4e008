//! Pictures of swarms.

use sphyl_physics::glam::Vec2;
use sphyl_physics::swarm::{Edges, Recipe, Swarm};

use crate::colour::Rgb;
use crate::image::Image;

const BACKGROUND: Rgb = [250, 248, 243];
/// In the swarm's units.
const DOT_RADIUS: f32 = 3.0;
const TAIL_RADIUS: f32 = 1.0;
const TAIL_OPACITY: f32 = 0.35;
/// In pixels, so that a dot shows however large the space.
const LEAST_RADIUS: f32 = 0.6;

/// One step of a swarm, kept for drawing from above: a dot for each agent, with a tail that shows
/// its velocity.
pub struct SwarmFrame {
    /// Positions are taken from the corner of the view.
    agents: Vec<(Vec2, Vec2)>,
}

impl SwarmFrame {
    /// With open edges, the view follows the swarm.
    pub fn of(swarm: &Swarm) -> Self {
        let space = swarm.recipe().space;
        let is_open = space.edges == Edges::Open;
        let corner = if is_open { swarm.centre() - space.side / 2.0 } else { Vec2::ZERO };
        let places = swarm.positions().iter().map(|&at| at - corner);
        Self { agents: places.zip(swarm.velocities().iter().copied()).collect() }
    }

    /// A square of `side` pixels, with y up.
    pub fn draw(&self, recipe: &Recipe, side: usize) -> Image {
        let (mut image, scale) =
            (Image::filled([side; 2], BACKGROUND), side as f32 / recipe.space.side);
        let pixel = |at: Vec2| Vec2::new(at.x, recipe.space.side - at.y) * scale;
        for (&(at, velocity), species) in self.agents.iter().zip(recipe.species_of_agents()) {
            let (colour, head) = (recipe.species[species].colour(), pixel(at));
            stroke(
                &mut image,
                [pixel(at - velocity), head],
                TAIL_RADIUS * scale,
                colour,
                TAIL_OPACITY,
            );
            stroke(&mut image, [head; 2], (DOT_RADIUS * scale).max(LEAST_RADIUS), colour, 0.9);
        }
        image
    }
}

/// Paints all that is within `radius` of a line.
fn stroke(image: &mut Image, [from, to]: [Vec2; 2], radius: f32, colour: Rgb, opacity: f32) {
    let size = Vec2::new(image.width as f32, image.height as f32);
    let low = (from.min(to) - radius - 1.0).clamp(Vec2::ZERO, size);
    let high = (from.max(to) + radius + 2.0).clamp(Vec2::ZERO, size);
    let (line, inverse) = (to - from, 1.0 / from.distance_squared(to).max(1e-9));
    for y in low.y as usize..high.y as usize {
        for x in low.x as usize..high.x as usize {
            let offset = Vec2::new(x as f32, y as f32) + 0.5 - from;
            let distance = offset.distance(line * (offset.dot(line) * inverse).clamp(0.0, 1.0));
            let cover = opacity * (radius + 0.5 - distance).clamp(0.0, 1.0);
            for (channel, level) in image.pixels[y * image.width + x].iter_mut().zip(colour) {
                *channel = (f32::from(*channel)
                    + cover * (f32::from(level) - f32::from(*channel))
                    + 0.5) as u8;
            }
        }
    }
}
