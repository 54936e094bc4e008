//! Swarms that fly without end. The page asks for a few frames at a time, so it sets the pace.

use std::sync::{Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::breeding::Candidates;
use sphyl_genome::Mechanism;
use sphyl_physics::swarm::{Edges, Recipe, STEP_RATE, Swarm};

use crate::terminal::failure::bad_input;

/// A fifth of a second.
const FRAMES_AT_ONCE: u64 = 6;
/// Enough for a few pages that are open at once.
const MOST_STREAMS: usize = 8;
/// Every swarm starts alike, so an unchanged parent flies as it did.
const SEED: u64 = 1;
const SNAPSHOT_STEPS: usize = 100;

/// A set's swarms, after some steps.
struct SwarmStream {
    set: usize,
    step: u64,
    swarms: Vec<Swarm>,
}

/// The streams that were last asked for, oldest first.
#[derive(Default)]
pub(super) struct SwarmStreams(Mutex<Vec<SwarmStream>>);

/// The next few frames of a set's swarms.
#[derive(Serialize)]
pub(super) struct SwarmFrames {
    rate: u32,
    frames: u64,
    /// The step to ask for next.
    next: u64,
    swarms: Vec<Positions>,
}

#[derive(Serialize)]
struct Positions {
    /// For each frame and agent, x and y in 65,536ths of the square: little-endian, in base64.
    places: String,
    /// At the last frame, and without its sign, as `swarm` and `eval` give it.
    rotation: f64,
    polarization: f64,
}

impl SwarmStreams {
    /// The frames after `step`. If no stream has been left there, they are those from the start.
    pub(super) fn next(
        &self,
        number: usize,
        step: u64,
        set: impl FnOnce() -> anyhow::Result<Candidates>,
    ) -> anyhow::Result<SwarmFrames> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept =
            all().extract_if(.., |stream| (stream.set, stream.step) == (number, step)).next();
        let mut stream = kept.map_or_else(|| SwarmStream::new(number, &set()?), Ok)?;
        let swarms = stream.swarms.par_iter_mut().map(Positions::next_of).collect();
        stream.step += FRAMES_AT_ONCE;
        let frames =
            SwarmFrames { rate: STEP_RATE, frames: FRAMES_AT_ONCE, next: stream.step, swarms };
        let mut all = all();
        all.push(stream);
        if all.len() > MOST_STREAMS {
            all.remove(0);
        }
        Ok(frames)
    }
}

impl SwarmStream {
    fn new(number: usize, set: &Candidates) -> anyhow::Result<Self> {
        let swarms = set.members.iter().map(|member| match &member.creature.grow()?.mechanism {
            Mechanism::Swarm(recipe) => Ok(Swarm::new(recipe, SEED)),
            _ => Err(bad_input("only swarms have frames")),
        });
        Ok(Self { set: number, step: 0, swarms: swarms.collect::<Result<_, _>>()? })
    }
}

impl Positions {
    fn next_of(swarm: &mut Swarm) -> Self {
        let mut bytes = Vec::with_capacity(FRAMES_AT_ONCE as usize * 4 * swarm.positions().len());
        for _ in 0..FRAMES_AT_ONCE {
            swarm.step();
            for [x, y] in places(swarm) {
                bytes.extend_from_slice(&(u32::from(x) | u32::from(y) << 16).to_le_bytes());
            }
        }
        let order = swarm.order();
        let places = BASE64_STANDARD.encode(bytes);
        Self { places, rotation: order.rotation.abs(), polarization: order.polarization }
    }
}

/// In 65,536ths of the square. Where there are no sides, the square follows the swarm's centre,
/// and an agent beyond it is shown on its edge.
fn places(swarm: &Swarm) -> impl Iterator<Item = [u16; 2]> {
    let space = &swarm.recipe().space;
    let corner = if space.edges == Edges::Open {
        swarm.centre() - space.side / 2.0
    } else {
        Default::default()
    };
    let scale = 65_536.0 / space.side;
    swarm
        .positions()
        .iter()
        .map(move |at| [((at.x - corner.x) * scale) as u16, ((at.y - corner.y) * scale) as u16])
}

/// An SVG picture of a swarm, once it has taken shape.
pub(super) fn snapshot(recipe: &Recipe) -> String {
    let mut swarm = Swarm::new(recipe, SEED);
    (0..SNAPSHOT_STEPS).for_each(|_| swarm.step());
    let dots: String =
        places(&swarm).map(|[x, y]| format!("M{} {}h0", x >> 8, 255 - (y >> 8))).collect();
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 256 256'>\
         <path d='{dots}' stroke='#8fd3ff' stroke-width='7' stroke-linecap='round'/></svg>"
    )
}
