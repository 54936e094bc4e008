//! A motion as pictures need it: solids, surroundings, and the engine's poses 60 times a second.

use std::path::Path;

use sphyl_evolve::{Control, Status, Trial, TrialPlan, run_trials};
use sphyl_genome::{BRAIN_RATE, Colours, Phenotype};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{
    Backend, Batch, Body, ContactPoint, Geometry, OpenLoop, Pose, Simulation, State, World,
};

use crate::input::model_file::ModelFile;
use crate::terminal::output;

/// Frames in each simulated second.
pub(crate) const FRAME_RATE: f64 = BRAIN_RATE;
/// The most seconds that anyone may ask for.
pub(crate) const LONGEST_RECORDING: f64 = 600.0;
/// The most links, summed over every subject and every recorded frame: about 600 MB.
pub(crate) const MAX_POSES: f64 = 1e7;
/// A link that moves farther in a frame, in metres, has wrapped round the world's edge.
const LEAP: f64 = 3.0;

/// In sRGB. Neighbours differ in lightness as well as hue, and all stand out on sand and in water.
const GENE_COLOURS: [[u8; 3]; 10] = [
    [242, 104, 66],
    [255, 190, 64],
    [44, 186, 168],
    [150, 112, 224],
    [240, 132, 176],
    [84, 152, 240],
    [156, 204, 84],
    [200, 62, 88],
    [244, 228, 200],
    [172, 120, 76],
];
/// A rival is dark and all of one colour, so that it is never taken for the creature on show.
const RIVAL_COLOUR: [u8; 3] = [66, 82, 116];
const CUBE_COLOUR: [u8; 3] = [236, 252, 240];
/// A light is drawn in this colour, and with this radius in body sizes.
pub(crate) const LIGHT_COLOUR: [u8; 3] = [255, 168, 0];
pub(crate) const LIGHT_RADIUS: f64 = 0.08;
const SCENERY_COLOUR: [u8; 3] = [158, 164, 174];

/// The sRGB colour of the parts that a gene makes.
pub(crate) fn gene_colour(gene: usize) -> [u8; 3] {
    GENE_COLOURS[gene % GENE_COLOURS.len()]
}

/// The sRGB colour of each link, where one colour must stand for it.
pub(crate) fn link_colours(phenotype: &Phenotype) -> Vec<[u8; 3]> {
    let own = phenotype.colours.as_ref().map(Colours::at_rest).unwrap_or_default();
    let colour = |(link, &gene): (usize, &usize)| {
        own.get(link).copied().flatten().unwrap_or(gene_colour(gene))
    };
    phenotype.genes.iter().enumerate().map(colour).collect()
}

/// The same for all that moves in a trial: the creature, then any rival and any cube.
fn scene_colours(phenotype: &Phenotype, plan: &TrialPlan) -> Vec<[u8; 3]> {
    let rival =
        plan.rival().iter().flat_map(|rival| &rival.body.links).map(|_| RIVAL_COLOUR).collect();
    [link_colours(phenotype), rival, plan.arena.iter().map(|_| CUBE_COLOUR).collect()].concat()
}

/// An sRGB colour in linear light.
pub(crate) fn linear(colour: [u8; 3]) -> [f32; 3] {
    colour.map(|level| match f32::from(level) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        level => libm::powf((level + 0.055) / 1.055, 2.4),
    })
}

/// One shape of one link.
pub(crate) struct Solid {
    pub(crate) geometry: Geometry,
    pub(crate) link: usize,
    /// In its link's frame.
    pub(crate) pose: Pose,
    /// In sRGB. [`Frame::colour_of`] gives the one to draw.
    pub(crate) colour: [u8; 3],
    /// False for scenery, which is fixed to the world.
    pub(crate) moves: bool,
}

/// One instant.
#[derive(Clone)]
pub(crate) struct Frame {
    /// Each link's frame in the world.
    pub(crate) links: Vec<Pose>,
    pub(crate) centre_of_mass: DVec3,
    pub(crate) contacts: Vec<ContactPoint>,
    /// The sRGB colour that the brain gives each link. Empty for a body with no colour genes.
    pub(crate) colours: Vec<Option<[u8; 3]>>,
    /// Where the light that it follows is.
    pub(crate) light: Option<DVec3>,
}

impl Frame {
    fn of(simulation: &dyn Simulation, links: usize) -> Self {
        Self {
            links: (0..links).map(|link| simulation.link_pose(link)).collect(),
            centre_of_mass: simulation.centre_of_mass(),
            contacts: simulation.contacts(),
            colours: Vec::new(),
            light: None,
        }
    }

    /// A body that could not be simulated.
    fn at_rest(body: &Body) -> Self {
        let links = body.rest_poses();
        Self {
            centre_of_mass: links[0].position,
            links,
            contacts: Vec::new(),
            colours: Vec::new(),
            light: None,
        }
    }

    /// A solid's sRGB colour at this instant.
    pub(crate) fn colour_of(&self, solid: &Solid) -> [u8; 3] {
        self.colours.get(solid.link).copied().flatten().unwrap_or(solid.colour)
    }

    /// The instant that lies `share` of the way to `next`, with the contacts and colours of the nearer.
    fn toward(&self, next: &Self, share: f64) -> Self {
        let between = |(a, b): (&Pose, &Pose)| {
            let share = if a.position.distance(b.position) > LEAP { share.round() } else { share };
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

/// All that is needed to show a motion.
pub(crate) struct Recording {
    pub(crate) world: World,
    pub(crate) solids: Vec<Solid>,
    /// How many of the first links are the subject's own, and not a rival's or a cube.
    pub(crate) own_links: usize,
    /// At [`FRAME_RATE`], from time 0. There is always at least one.
    pub(crate) frames: Vec<Frame>,
    /// Whether the motion blew up, so that the frames end early.
    pub(crate) unstable: bool,
}

impl Recording {
    /// The scored part of a trial.
    pub(crate) fn of_trial(phenotype: &Phenotype, plan: TrialPlan) -> Self {
        Self::of_trials(&[(phenotype, plan)]).remove(0)
    }

    /// The same for several, which share the lanes of a batch.
    pub(crate) fn of_trials(subjects: &[(&Phenotype, TrialPlan)]) -> Vec<Self> {
        let mut films = vec![Vec::new(); subjects.len()];
        let trials = subjects.iter().zip(&mut films).map(|((phenotype, plan), frames)| {
            let mut colours = phenotype.colours.clone();
            let links = scene_colours(phenotype, plan).len();
            Trial::new(phenotype, plan.clone()).observed_by(move |moment, simulation| {
                if !moment.settling {
                    let mut frame = Frame::of(simulation, links);
                    frame.light = moment.light;
                    if let Some(colours) = &mut colours {
                        frame.colours = colours.tick(simulation, moment.light.as_slice());
                        frame.colours.resize(links, None);
                    }
                    frames.push(frame);
                }
            })
        });
        let records = run_trials(trials.collect(), &Control::default());
        let records = records.expect("nothing can stop these trials");
        let recordings = subjects.iter().zip(films).zip(records);
        let recordings = recordings.map(|(((phenotype, plan), mut frames), record)| {
            let body = plan.place(&phenotype.body);
            if frames.is_empty() {
                frames.push(Frame::at_rest(&body));
            }
            let solids = solids(&body, &scene_colours(phenotype, plan));
            let unstable = record.status != Status::Ok;
            let own_links = phenotype.body.links.len();
            Self { world: plan.world.clone(), solids, own_links, frames, unstable }
        });
        recordings.collect()
    }

    /// A model under a schedule of controls. It has no genes, so links are coloured by their depth
    /// in the tree, which gives like limbs like colours.
    pub(crate) fn of_model(file: &ModelFile, start: &State, mut schedule: OpenLoop) -> Self {
        let (body, dt) = (&file.scene.body, schedule.dt());
        let mut batch = Batch::new(Backend::Widest);
        batch.load(0, &file.model, start, dt);
        let look = |batch: &mut Batch| Frame::of(&batch.lane(0), body.links.len());
        let mut frames = vec![look(&mut batch)];
        let (mut taken, mut unstable) = (0.0, false);
        while let Some(steps) = schedule.advance(&mut batch.lane(0)) {
            for _ in 0..steps {
                // How far through this step a frame falls.
                let share = |frame: usize| frame as f64 / (FRAME_RATE * dt) - taken;
                let is_due = |frame: usize| share(frame) <= 1.0 + 1e-6;
                let before = is_due(frames.len()).then(|| look(&mut batch));
                batch.step();
                unstable = batch.lane(0).diverged();
                if unstable {
                    break;
                }
                if let Some(before) = before {
                    let after = look(&mut batch);
                    while is_due(frames.len()) {
                        frames.push(before.toward(&after, share(frames.len())));
                    }
                }
                taken += 1.0;
            }
        }
        let mut depths: Vec<usize> = Vec::new();
        for link in &body.links {
            let jointed = usize::from(!link.joints.is_empty());
            depths.push(link.parent.map_or(0, |parent| depths[parent] + jointed));
        }
        let colours: Vec<_> = depths.into_iter().map(gene_colour).collect();
        Self {
            own_links: body.links.len(),
            world: file.scene.world.clone(),
            solids: solids(body, &colours),
            frames,
            unstable,
        }
    }

    /// In seconds.
    pub(crate) fn duration(&self) -> f64 {
        (self.frames.len() - 1) as f64 / FRAME_RATE
    }

    /// How far the centre of mass is from its start, in metres; along the ground, if there is any.
    pub(crate) fn distance(&self, time: f64) -> f64 {
        let travel = self.at(time).centre_of_mass - self.frames[0].centre_of_mass;
        let up = self.world.ground.as_ref().map(|ground| ground.pose.orientation * DVec3::Z);
        up.map_or(travel, |up| travel.reject_from_normalized(up)).length()
    }

    pub(crate) fn warn_if_unstable(&self, path: &Path) {
        if self.unstable {
            let (path, end) = (path.display(), self.duration());
            output::warn(format!(
                "{path}: its motion blew up at {end:.2} s, and is not shown further"
            ));
        }
    }

    /// The instant at any time. Past the end, it is the last.
    pub(crate) fn at(&self, time: f64) -> Frame {
        let last = self.frames.len() - 1;
        let place = (time * FRAME_RATE).clamp(0.0, last as f64);
        let before = place as usize;
        self.frames[before].toward(&self.frames[last.min(before + 1)], place - before as f64)
    }
}

fn solids(body: &Body, colours: &[[u8; 3]]) -> Vec<Solid> {
    let (mut solids, mut moving) = (Vec::new(), Vec::<bool>::new());
    for (index, link) in body.links.iter().enumerate() {
        let moves = !link.joints.is_empty() || link.parent.is_some_and(|parent| moving[parent]);
        moving.push(moves);
        let colour = if moves { colours[index] } else { SCENERY_COLOUR };
        solids.extend(link.shapes.iter().map(|shape| Solid {
            geometry: shape.geometry,
            link: index,
            pose: shape.pose,
            colour,
            moves,
        }));
    }
    solids
}
