//! A motion as pictures need it: solids, a world, and poses 60 times a second.

use sphyl_physics::glam::DVec3;
use sphyl_physics::mjcf::Scene;
use sphyl_physics::{
    Backend, Batch, Body, ContactPoint, Model, OpenLoop, Pose, Simulation, State, World,
};

use crate::colour::{Rgb, distinct_colour};
use crate::solid::Solid;

/// Frames in each simulated second.
pub const FRAME_RATE: f64 = 60.0;
/// A link that moves farther in a frame, in metres, has wrapped round the world's edge.
const WRAP_DISTANCE: f64 = 3.0;

/// One instant.
#[derive(Clone)]
#[non_exhaustive]
pub struct Frame {
    /// Each link's frame in the world.
    pub links: Vec<Pose>,
    /// What the trail and the distance follow.
    pub centre_of_mass: DVec3,
    /// Pictures do not show these.
    pub contacts: Vec<ContactPoint>,
    /// For each link, any colour that replaces that of its solids. It may be empty.
    pub colours: Vec<Option<Rgb>>,
    /// Where the light that the body follows is.
    pub light: Option<DVec3>,
}

impl Frame {
    /// With no contacts, colours or light.
    pub fn new(links: Vec<Pose>, centre_of_mass: DVec3) -> Self {
        Self { links, centre_of_mass, contacts: Vec::new(), colours: Vec::new(), light: None }
    }

    /// The present instant of a simulation with this many links.
    pub fn of(simulation: &dyn Simulation, links: usize) -> Self {
        let poses = (0..links).map(|link| simulation.link_pose(link)).collect();
        Self { contacts: simulation.contacts(), ..Self::new(poses, simulation.centre_of_mass()) }
    }

    pub(crate) fn colour_of(&self, solid: &Solid) -> Rgb {
        self.colours.get(solid.link).copied().flatten().unwrap_or_else(|| solid.toned_colour())
    }

    /// The instant that lies `share` of the way to `next`, with the contacts and colours of the nearer.
    fn interpolate(&self, next: &Self, share: f64) -> Self {
        let between = |(a, b): (&Pose, &Pose)| {
            let share =
                if a.position.distance(b.position) > WRAP_DISTANCE { share.round() } else { share };
            Pose::new(a.position.lerp(b.position, share), a.orientation.lerp(b.orientation, share))
        };
        let nearer = if share < 0.5 { self } else { next };
        Self {
            links: self.links.iter().zip(&next.links).map(between).collect(),
            centre_of_mass: self.centre_of_mass.lerp(next.centre_of_mass, share),
            contacts: nearer.contacts.clone(),
            colours: nearer.colours.clone(),
            light: nearer.light,
        }
    }
}

/// A colour for each link, by its depth in the tree, which gives like limbs like colours.
pub fn colours_by_depth(body: &Body) -> Vec<Rgb> {
    let mut depths: Vec<usize> = Vec::new();
    for link in &body.links {
        let jointed = usize::from(!link.joints.is_empty());
        depths.push(link.parent.map_or(0, |parent| depths[parent] + jointed));
    }
    depths.into_iter().map(distinct_colour).collect()
}

/// All that is needed to show a motion.
#[non_exhaustive]
pub struct Recording {
    /// The ground, the water and which way is up.
    pub world: World,
    /// All that is drawn, besides the world.
    pub solids: Vec<Solid>,
    /// How many of the first links are the subject's own, and not a rival's or a cube.
    pub own_links: usize,
    /// At [`FRAME_RATE`], from time 0. There must be at least one.
    pub frames: Vec<Frame>,
    /// Whether the motion blew up, so that the frames end early.
    pub unstable: bool,
}

impl Recording {
    /// A stable motion, all of whose links are its own.
    ///
    /// # Panics
    /// If there is no frame.
    pub fn new(world: World, solids: Vec<Solid>, frames: Vec<Frame>) -> Self {
        Self { world, solids, own_links: frames[0].links.len(), frames, unstable: false }
    }

    /// Simulates a scene's model under a schedule of controls.
    pub fn of_model(scene: &Scene, model: &Model, start: &State, mut schedule: OpenLoop) -> Self {
        let (body, dt) = (&scene.body, schedule.dt());
        let mut batch = Batch::new(Backend::Widest);
        batch.load(0, model, start, dt);
        let capture = |batch: &mut Batch| Frame::of(&batch.lane(0), body.links.len());
        let mut frames = vec![capture(&mut batch)];
        let (mut taken, mut unstable) = (0.0, false);
        while let Some(steps) = schedule.advance(&mut batch.lane(0)) {
            for _ in 0..steps {
                // How far through this step a frame falls.
                let share = |frame: usize| frame as f64 / (FRAME_RATE * dt) - taken;
                let is_due = |frame: usize| share(frame) <= 1.0 + 1e-6;
                let before = is_due(frames.len()).then(|| capture(&mut batch));
                batch.step();
                unstable = batch.lane(0).diverged();
                if unstable {
                    break;
                }
                if let Some(before) = before {
                    let after = capture(&mut batch);
                    while is_due(frames.len()) {
                        frames.push(before.interpolate(&after, share(frames.len())));
                    }
                }
                taken += 1.0;
            }
        }
        let solids = Solid::of_body(body, &colours_by_depth(body));
        Self { unstable, ..Self::new(scene.world.clone(), solids, frames) }
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        (self.frames.len() - 1) as f64 / FRAME_RATE
    }

    /// How far the centre of mass is from its start, in metres; along the ground, if there is any.
    pub fn distance(&self, time: f64) -> f64 {
        let travel = self.at(time).centre_of_mass - self.frames[0].centre_of_mass;
        let up = self.world.ground.as_ref().map(|ground| ground.pose.orientation * DVec3::Z);
        up.map_or(travel, |up| travel.reject_from_normalized(up)).length()
    }

    /// The instant at any time. Past the end, it is the last.
    pub fn at(&self, time: f64) -> Frame {
        let last = self.frames.len() - 1;
        let place = (time * FRAME_RATE).clamp(0.0, last as f64);
        let before = place as usize;
        self.frames[before].interpolate(&self.frames[last.min(before + 1)], place - before as f64)
    }
}
