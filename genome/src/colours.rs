//! Colours that follow a brain, after Ray's "Aesthetically Evolved Virtual Pets" (2000).

use glam::DVec3;
use sphyl_physics::Simulation;

use crate::Brain;
use crate::brain::{Circuit, Effector, Input};

/// What a full command adds to hue (in turns), saturation and brightness.
const SWING: [f32; 3] = [0.25, 0.5, 0.5];
/// A darker part could not be seen in deep water.
const LEAST_BRIGHTNESS: f32 = 0.3;

/// The running colours of a body's links. It holds its own state, so clone a fresh one to watch
/// each trial.
///
/// It runs its own copy of the creature's neurons, which sees the same sensors and so takes the
/// same values. A trial that nobody watches pays nothing for colour, and cannot be changed by it.
#[derive(Clone, Debug, PartialEq)]
pub struct Colours {
    /// Three effectors for each link.
    brain: Brain,
    /// Each link's hue, saturation and brightness under no command, if it has colour genes.
    rest: Vec<Option<[f32; 3]>>,
}

impl Colours {
    /// `links` has, for hue, saturation and brightness, a resting value and an input from
    /// `circuit`. Gives `None` if no link has a colour.
    pub(crate) fn new(circuit: &Circuit, links: &[Option<[(f32, Input); 3]>]) -> Option<Self> {
        links.iter().flatten().next()?;
        let effectors = links.iter().flat_map(|link| {
            let inputs = link.map_or([Input::SILENT; 3], |link| link.map(|(_, input)| input));
            inputs.into_iter().zip(SWING).map(|(input, gain)| Effector { input, gain })
        });
        Some(Self {
            brain: Brain::new(Circuit { effectors: effectors.collect(), ..circuit.clone() }),
            rest: links.iter().map(|link| link.map(|link| link.map(|(rest, _)| rest))).collect(),
        })
    }

    /// Each link's sRGB colour, if it has one. Call it once for each [`Brain::think`] of the trial.
    pub fn tick(&mut self, sim: &dyn Simulation, lights: &[DVec3]) -> Vec<Option<[u8; 3]>> {
        let commands = self.brain.think(sim, lights).as_chunks::<3>().0;
        let colour = |(rest, command): (&Option<[f32; 3]>, &[f32; 3])| {
            rest.map(|rest| srgb(std::array::from_fn(|i| rest[i] + command[i])))
        };
        self.rest.iter().zip(commands).map(colour).collect()
    }

    /// Each link's sRGB colour under no command, if it has one.
    pub fn at_rest(&self) -> Vec<Option<[u8; 3]>> {
        self.rest.iter().map(|rest| rest.map(srgb)).collect()
    }
}

/// Smith's hexcone: each of red, green and blue is a trapezoid wave in the hue.
fn srgb([hue, saturation, brightness]: [f32; 3]) -> [u8; 3] {
    let (saturation, brightness) =
        (saturation.clamp(0.0, 1.0), brightness.clamp(LEAST_BRIGHTNESS, 1.0));
    [5.0, 3.0, 1.0].map(|offset: f32| {
        let sector = (offset + 6.0 * hue).rem_euclid(6.0);
        let lack = sector.min(4.0 - sector).clamp(0.0, 1.0);
        (255.0 * brightness * (1.0 - saturation * lack)).round() as u8
    })
}
