//! A recording, made small enough for a page.

use std::ops::Not;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sphyl_evolve::TrialPlan;
use sphyl_genome::Phenotype;
use sphyl_physics::{ContactPoint, Pose};
use sphyl_render::{FRAME_RATE, Frame, Recording};

use super::skins::Skins;
use super::surroundings::{Landscape, Light};
use crate::recording::record_trial;

/// Forces are drawn against the body's weight on Earth, in water too.
const EARTH_GRAVITY: f64 = 9.81;
/// At least one frame in this many is kept: 15 a second.
const LONGEST_STRIDE: usize = 4;
/// In seconds.
const LONGEST_BOUT: f64 = 60.0;

/// Numbers as little-endian 16-bit multiples of `scale`, in base64.
#[derive(Serialize)]
struct Packed {
    scale: f64,
    data: String,
}

impl Packed {
    fn new<const N: usize>(values: impl Iterator<Item = [f64; N]>) -> Self {
        let values: Vec<f64> = values.flatten().collect();
        let sizes = values.iter().map(|value| value.abs()).filter(|size| size.is_finite());
        let scale = sizes.fold(1e-9, f64::max) / f64::from(i16::MAX);
        let bytes = values.iter().flat_map(|value| ((value / scale).round() as i16).to_le_bytes());
        Self { scale, data: BASE64_STANDARD.encode(bytes.collect::<Vec<u8>>()) }
    }
}

#[derive(Serialize)]
struct Solid {
    link: usize,
    /// In its link's frame.
    position: [f64; 3],
    orientation: [f64; 4],
    core: [f64; 3],
    radius: f64,
    colour: [u8; 3],
    /// The number of the mesh that is drawn in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
    /// Whether the camera leaves it out of account.
    #[serde(skip_serializing_if = "Not::not")]
    scenery: bool,
    #[serde(skip_serializing_if = "Not::not")]
    terrain: bool,
}

/// Positions are taken from each frame's centre of mass, so that 16 bits place them to a tenth of
/// a millimetre however far the body goes.
#[derive(Serialize)]
pub(crate) struct Clip {
    rate: f64,
    is_model: bool,
    ground: bool,
    water: bool,
    landscape: Option<Landscape>,
    lights: Vec<Light>,
    weight: f64,
    unstable: bool,
    solids: Vec<Solid>,
    links: usize,
    own_links: usize,
    trial_duration: f64,
    centres: Vec<[f64; 3]>,
    positions: Packed,
    orientations: Packed,
    /// Each link's sRGB bytes in each frame, in base64, if the brain drives them.
    colours: Option<String>,
    contact_counts: Vec<usize>,
    contact_links: Vec<i32>,
    contact_positions: Packed,
    contact_forces: Packed,
}

impl Clip {
    /// Records a creature's trial: up to `longest` seconds, in up to `budget` poses and contacts at
    /// about 20 bytes each. A recording that costs more loses frames evenly, and then its end. A
    /// bout is decided at its end, so it keeps that.
    pub(crate) fn record(
        phenotype: &Phenotype,
        mut plan: TrialPlan,
        longest: f64,
        budget: usize,
    ) -> (Self, Recording) {
        let (trial_duration, is_bout) = (plan.duration, plan.arena.is_some());
        plan.duration = plan.duration.min(if is_bout { LONGEST_BOUT } else { longest });
        let (asked, recording) = (plan.duration, record_trial(phenotype, plan));
        // An episode may end early of itself.
        let has_ended = !recording.unstable && recording.duration() < asked - 0.1;
        let trial_duration = if has_ended { recording.duration() } else { trial_duration };
        let stride = stride_within(&recording, budget);
        let clip = Self::thinned(&recording, stride, if is_bout { usize::MAX } else { budget });
        let weight = phenotype.body.mass() * EARTH_GRAVITY;
        (Self { weight, trial_duration, ..clip }, recording)
    }

    /// A model's recording, within `budget` in the same way. Its meshes are sent apart, as [`Skins`].
    pub(super) fn of_model(recording: &Recording, mass: f64, budget: usize) -> Self {
        let clip = Self::thinned(recording, stride_within(recording, budget), budget);
        let water = !clip.ground && recording.world.water.is_some();
        Self { is_model: true, water, weight: mass.max(1e-9) * EARTH_GRAVITY, ..clip }
    }

    /// All of a recording, at half its rate or less and with no contacts: for a small picture.
    pub(crate) fn light(mut recording: Recording, budget: usize) -> Self {
        recording.frames.iter_mut().for_each(|frame| frame.contacts.clear());
        Self::thinned(&recording, stride_within(&recording, budget).max(2), usize::MAX)
    }

    fn thinned(recording: &Recording, stride: usize, budget: usize) -> Self {
        let mut spent = 0;
        let affordable = |frame: &&Frame| {
            let before = spent;
            spent += cost(frame);
            before < budget
        };
        let frames: Vec<&Frame> =
            recording.frames.iter().step_by(stride).take_while(affordable).collect();

        let poses: Vec<Pose> = frames.iter().flat_map(|frame| poses(frame)).collect();
        let is_a_footfall = |it: &ContactPoint| it.other.is_none() && it.link < recording.own_links;
        let contacts =
            || frames.iter().flat_map(|&frame| frame.contacts.iter().map(move |one| (frame, one)));
        let solid = |((solid, is_framed), skin): ((&sphyl_render::Solid, bool), _)| {
            let (core, radius) = solid.geometry.core_and_radius();
            let (position, orientation) = (solid.pose.position.to_array(), wxyz(&solid.pose));
            Solid {
                link: solid.link,
                position,
                orientation,
                core: core.to_array(),
                radius,
                colour: solid.toned_colour(),
                skin,
                scenery: !is_framed,
                terrain: solid.is_terrain(),
            }
        };
        let solids = recording.solids.iter().zip(sphyl_render::Solid::framed(&recording.solids));
        let centre = |frame: &&Frame| ((frame.centre_of_mass * 1e4).round() / 1e4).to_array();
        Self {
            rate: FRAME_RATE / stride as f64,
            is_model: false,
            ground: recording.world.ground.is_some(),
            water: recording.world.ground.is_none(),
            landscape: Landscape::of(&recording.world),
            lights: Light::places(&frames),
            weight: 0.0,
            unstable: recording.unstable,
            solids: solids.zip(Skins::of(&recording.solids).numbers).map(solid).collect(),
            links: frames[0].links.len(),
            own_links: recording.own_links,
            trial_duration: recording.duration(),
            centres: frames.iter().map(centre).collect(),
            positions: Packed::new(poses.iter().map(|pose| pose.position.to_array())),
            orientations: Packed::new(poses.iter().map(wxyz)),
            colours: colours(recording, &frames),
            contact_counts: frames.iter().map(|frame| frame.contacts.len()).collect(),
            contact_links: contacts()
                .map(|(_, contact)| if is_a_footfall(contact) { contact.link as i32 } else { -1 })
                .collect(),
            contact_positions: Packed::new(
                contacts().map(|(frame, one)| (one.position - frame.centre_of_mass).to_array()),
            ),
            contact_forces: Packed::new(contacts().map(|(_, contact)| contact.force.to_array())),
        }
    }
}

/// The least stride between the frames kept at which they fit the budget, or else the longest.
fn stride_within(recording: &Recording, budget: usize) -> usize {
    let total = |stride: usize| recording.frames.iter().step_by(stride).map(cost).sum::<usize>();
    (1..LONGEST_STRIDE).find(|&stride| total(stride) <= budget).unwrap_or(LONGEST_STRIDE)
}

fn cost(frame: &Frame) -> usize {
    frame.links.len() + frame.contacts.len()
}

fn wxyz(Pose { orientation: q, .. }: &Pose) -> [f64; 4] {
    [q.w, q.x, q.y, q.z]
}

/// Each link's pose, from the centre of mass.
fn poses(frame: &Frame) -> impl Iterator<Item = Pose> {
    frame.links.iter().map(|pose| Pose::new(pose.position - frame.centre_of_mass, pose.orientation))
}

fn colours(recording: &Recording, frames: &[&Frame]) -> Option<String> {
    frames[0].colours.first()?;
    let mut fixed = vec![[0; 3]; frames[0].links.len()];
    recording.solids.iter().for_each(|solid| fixed[solid.link] = solid.colour);
    let links = frames.iter().flat_map(|frame| frame.colours.iter().zip(&fixed));
    let bytes: Vec<u8> = links.flat_map(|(own, &fixed)| own.unwrap_or(fixed)).collect();
    Some(BASE64_STANDARD.encode(bytes))
}
