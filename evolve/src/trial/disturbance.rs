//! What makes one trial of a task unlike the next: pushes, and a body that is not quite as stated.

use std::f64::consts::TAU;

use glam::DVec3;
use rand::RngExt;
use sphyl_genome::{BRAIN_RATE, stream};
use sphyl_physics::{Body, Softness, World};

/// The purposes of the random streams.
const PUSH: u64 = 0;
const SURFACES: u64 = 1;
const MASSES: u64 = 2;

/// The default disturbs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Disturbance {
    pub(crate) seed: u64,
    /// The velocity that a push adds, in m/s, and the seconds between two.
    pub(crate) push: f64,
    pub(crate) push_interval: f64,
    /// The greatest shares by which friction, each link's mass and the contacts' time constants differ.
    pub(crate) friction: f64,
    pub(crate) mass: f64,
    pub(crate) compliance: f64,
}

impl Disturbance {
    /// A level push from any side, if one is due at this tick.
    pub(super) fn push_at(&self, tick: u32) -> Option<DVec3> {
        let interval = ((self.push_interval * BRAIN_RATE).round() as u32).max(1);
        (self.push > 0.0 && tick > 0 && tick.is_multiple_of(interval)).then(|| {
            let (sin, cos) =
                libm::sincos(TAU * stream(self.seed, &[PUSH, tick.into()]).random::<f64>());
            DVec3::new(cos, sin, 0.0) * self.push
        })
    }

    /// Every surface changes alike, so that every contact does.
    fn vary_surface(&self) -> impl Fn(&mut f64, &mut Softness) {
        let mut rng = stream(self.seed, &[SURFACES]);
        let [by, slower] =
            [self.friction, self.compliance].map(|it| 1.0 + it * (2.0 * rng.random::<f64>() - 1.0));
        move |friction, softness| {
            *friction *= by;
            // Where it is negative, it is a stiffness.
            softness.reference[0] *=
                if softness.reference[0] > 0.0 { slower } else { 1.0 / (slower * slower) };
        }
    }

    pub(crate) fn vary_world(&self, world: &mut World) {
        let ground = world.ground.iter_mut().filter(|_| self.friction + self.compliance > 0.0);
        ground.for_each(|it| self.vary_surface()(&mut it.friction, &mut it.surface.softness));
    }

    pub(super) fn vary_body(&self, body: &mut Body) {
        if self.friction + self.compliance + self.mass == 0.0 {
            return;
        }
        let (vary, mut rng) = (self.vary_surface(), stream(self.seed, &[MASSES]));
        body.contact_pairs
            .iter_mut()
            .for_each(|it| vary(&mut it.law.friction, &mut it.law.softness));
        for link in &mut body.links {
            let heavier = 1.0 + self.mass * (2.0 * rng.random::<f64>() - 1.0);
            if let Some(inertia) = &mut link.inertia {
                (inertia.mass, inertia.moments) =
                    (inertia.mass * heavier, inertia.moments * heavier);
            }
            for shape in &mut link.shapes {
                shape.density *= heavier;
                vary(&mut shape.friction, &mut shape.surface.softness);
            }
        }
    }
}
