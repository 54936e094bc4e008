//! A turn of a pond as a recording, and as a picture.

use sphyl_evolve::pond::{Footage, Pond, Track};
use sphyl_evolve::{Execution, PondSettings, RunFolder};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{Geometry, Pose, World};
use sphyl_render::{Frame, Image, Recording, Rgb, Shot, Solid, Viewpoint};

use super::link_colours;

const FOOD_COLOUR: Rgb = [250, 255, 225];
const EDGE_COLOUR: Rgb = [70, 130, 165];
/// As a share of the pond's size.
const EDGE_WIDTH: f64 = 0.001;
/// In metres.
const FOOD_RADIUS: f64 = 0.11;
const SWIMMER_SIZE: f64 = 2.0;
/// In degrees. From lower down, the near swimmers hide the far ones.
const ELEVATION: f64 = 52.0;
/// A pond needs less margin than a body that moves.
const ZOOM: f64 = 1.15;

/// A folder's pond as of its last checkpoint, or simulated to the turn in which `time` falls.
pub(crate) fn open(folder: &RunFolder, time: Option<f64>) -> anyhow::Result<Pond> {
    let mut pond = folder.pond(time.unwrap_or(f64::INFINITY))?;
    let is_early =
        |pond: &Pond| time.is_some_and(|it| pond.time() + sphyl_evolve::pond::TURN <= it);
    while !pond.has_begun() || is_early(&pond) && !pond.is_extinct() {
        pond.advance(&Execution::default());
    }
    Ok(pond)
}

/// The swimmers alone, in some of the turn's frames. Link 0 is the pond, and theirs follow in order.
pub(crate) fn of_swimmers(footage: &Footage, frames: impl Iterator<Item = usize>) -> Recording {
    let (mut solids, mut first_link) = (Vec::new(), 1);
    for (group, Track { phenotype, .. }) in footage.swimmers.iter().enumerate() {
        for mut solid in Solid::of_body(&phenotype.body, &link_colours(phenotype)) {
            (solid.link, solid.group) = (first_link + solid.link, group);
            solids.push(solid);
        }
        first_link += phenotype.body.links.len();
    }
    let frame = |frame: usize| {
        let poses = footage.swimmers.iter().flat_map(|track| track.poses_at(frame));
        Frame::new([&Pose::IDENTITY].into_iter().chain(poses).copied().collect(), DVec3::ZERO)
    };
    Recording::new(World::sea(), solids, frames.map(frame).collect())
}

/// The twelve edges of its box, without which a swimmer that leaves by a side seems to vanish.
fn edges(half_size: DVec3) -> impl Iterator<Item = Solid> {
    (0..12).map(move |edge| {
        let mut middle = DVec3::ZERO;
        middle[(edge + 1) % 3] = [-1.0, 1.0][edge / 3 % 2];
        middle[(edge + 2) % 3] = [-1.0, 1.0][edge / 6];
        let half = half_size * DVec3::AXES[edge % 3] + EDGE_WIDTH * half_size.max_element();
        Solid::new(Geometry::Box { half_size: half }, 0, Pose::at(middle * half_size), EDGE_COLOUR)
    })
}

/// Some frames of one turn, ready to be drawn.
pub(crate) struct Scene {
    recording: Recording,
    population: usize,
}

impl Scene {
    pub(crate) fn new(
        footage: &Footage,
        pond: &PondSettings,
        frames: impl Iterator<Item = usize>,
    ) -> Self {
        let (mut recording, population) = (of_swimmers(footage, frames), footage.swimmers.len());
        let ball = Geometry::Sphere { radius: FOOD_RADIUS };
        let food = footage.food.iter().map(|&at| Solid::new(ball, 0, Pose::at(at), FOOD_COLOUR));
        for (group, mut solid) in (population..).zip(food.chain(edges(pond.half_size()))) {
            solid.group = group;
            recording.solids.push(solid);
        }
        Self { recording, population }
    }

    /// The poses and solids that it holds.
    pub(crate) fn size(&self) -> usize {
        let Recording { frames, solids, .. } = &self.recording;
        frames.len() * frames[0].links.len() + 3 * solids.len()
    }

    /// One of those frames, by its place among them. A caption has a name and a time.
    pub(crate) fn draw(
        &self,
        place: usize,
        pond: &PondSettings,
        (size, mut viewpoint): ([usize; 2], Viewpoint),
        caption: Option<(&str, f64)>,
    ) -> Image {
        viewpoint.elevation.get_or_insert(ELEVATION);
        viewpoint.zoom *= ZOOM;
        // The usual view is square to a side.
        viewpoint.azimuth += 90.0 - Viewpoint::default().azimuth;
        let bounds = [-pond.half_size(), pond.half_size()];
        let shot = Shot::fixed(&self.recording, bounds, SWIMMER_SIZE, size, viewpoint);
        let mut image = shot.draw(place as f64 / sphyl_render::FRAME_RATE);
        if let Some((name, time)) = caption {
            shot.caption(&mut image, name, &format!("{time:.1} s  {} alive", self.population));
        }
        image
    }
}
