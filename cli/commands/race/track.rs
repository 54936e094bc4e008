//! Lays separate runs side by side, as one recording. The track runs along x from x = 0.

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{Geometry, Pose, Shape};
use sphyl_render::{Recording, Solid};

use super::Racer;

/// The colours of the lanes' lines and of the start.
const ON_LAND: [[u8; 3]; 2] = [[130, 136, 148], [40, 46, 60]];
const IN_WATER: [[u8; 3]; 2] = [[150, 190, 210], [255; 3]];
/// Half the width of a painted line, and the room beside a racer, as shares of the track's size.
const LINE: f64 = 0.0012;
const ROOM: f64 = 0.012;

pub(super) struct Track {
    /// Every racer, and the painted lines.
    pub(super) scene: Recording,
    /// Distances from the start, and where to write each.
    pub(super) marks: Vec<(f64, DVec3)>,
    /// Where to write each lane's number.
    pub(super) lane_starts: Vec<DVec3>,
    /// Whether it is wider than it is long.
    pub(super) is_wide: bool,
}

impl Track {
    /// Moves each racer into its lane, and takes its solids, leaving only its centre of mass. A
    /// lane is as wide as its racer's whole run, so no two ever overlap.
    pub(super) fn new(racers: &mut [Racer]) -> Self {
        let swept: Vec<_> = racers.iter_mut().map(|racer| align(&mut racer.run)).collect();
        let (back, front) = swept
            .iter()
            .fold((0.0_f64, 0.0_f64), |(a, b), (low, high)| (a.min(low.x), b.max(high.x)));
        let width: f64 = swept.iter().map(|(low, high)| high.y - low.y).sum();
        let size = width.max(front - back);
        let (room, back, front) = (ROOM * size, back - ROOM * size, front + ROOM * size);

        // The first lane is on the racers' left.
        let mut edges = vec![0.0];
        for (racer, (low, high)) in racers.iter_mut().zip(&swept) {
            let edge = edges[edges.len() - 1];
            transform(&mut racer.run, Pose::at(DVec3::Y * (edge - room - high.y)));
            edges.push(edge - 2.0 * room - (high.y - low.y));
        }
        let near = edges[racers.len()];
        let step = round_step(f64::max(front / 5.0, size / 20.0));
        let distances = (0..=(front / step) as u32).map(|mark| f64::from(mark) * step);

        let mut scene = merge(racers);
        let [line, start] = if scene.world.water.is_some() { IN_WATER } else { ON_LAND };
        let link = scene.frames[0].links.len();
        scene.frames.iter_mut().for_each(|frame| frame.links.push(Pose::IDENTITY));
        let mut paint = |from: [f64; 2], to: [f64; 2], colour| {
            let [from, to] = [from, to].map(|[x, y]| DVec3::new(x, y, 0.0));
            let half_size = (to - from).abs() / 2.0 + LINE * size * DVec3::new(1.0, 1.0, 0.05);
            let (geometry, pose) = (Geometry::Box { half_size }, Pose::at(from.midpoint(to)));
            // The camera frames what moves, and should take in the whole track.
            scene.solids.push(Solid::new(geometry, link, pose, colour));
        };
        edges.iter().for_each(|&y| paint([back, y], [front, y], line));
        for x in distances.clone() {
            let (colour, end) = if x == 0.0 { (start, 0.0) } else { (line, near) };
            paint([x, near - room], [x, end], colour);
        }
        let lane_start =
            |pair: &[f64]| DVec3::new(back - 2.0 * room, pair[0].midpoint(pair[1]), 0.0);
        Self {
            scene,
            is_wide: width > front - back,
            marks: distances.map(|x| (x, DVec3::new(x, near - 4.0 * room, 0.0))).collect(),
            lane_starts: edges.windows(2).map(lane_start).collect(),
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = libm::exp10(libm::log10(least).floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least).unwrap_or(10.0)
}

/// Moves a run so that it starts at the origin and ends on the x axis. Gives the box that it sweeps.
fn align(run: &mut Recording) -> (DVec3, DVec3) {
    let [mut start, end] = [0, run.frames.len() - 1].map(|at| run.frames[at].centre_of_mass);
    let travel = end - start;
    let turn = if run.world.ground.is_some() {
        start.z = 0.0;
        DQuat::from_rotation_z(-libm::atan2(travel.y, travel.x))
    } else {
        DQuat::from_rotation_arc(travel.normalize_or(DVec3::X), DVec3::X)
    };
    transform(run, Pose::new(DVec3::ZERO, turn) * Pose::at(-start));
    let boxes = run.frames.iter().flat_map(|frame| {
        run.solids.iter().map(|it| Shape::new(it.geometry, it.pose).bounds(frame.links[it.link]))
    });
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((DVec3::ZERO, DVec3::ONE))
}

fn transform(run: &mut Recording, by: Pose) {
    for frame in &mut run.frames {
        frame.links.iter_mut().for_each(|link| *link = by * *link);
        frame.centre_of_mass = by * frame.centre_of_mass;
    }
}

/// All the racers' solids, each in its racer's colour. One that blew up stays as it last was.
fn merge(racers: &mut [Racer]) -> Recording {
    let count = racers.iter().map(|racer| racer.run.frames.len()).max().unwrap_or(1);
    let mut empty = racers[0].run.frames[0].clone();
    (empty.links, empty.contacts, empty.colours) = Default::default();
    let mut scene = Recording::new(racers[0].run.world.clone(), Vec::new(), vec![empty; count]);
    for Racer { run, colour, .. } in racers {
        let first = scene.frames[0].links.len();
        for mut solid in run.solids.drain(..) {
            (solid.link, solid.colour) = (first + solid.link, *colour);
            scene.solids.push(solid);
        }
        for (index, frame) in scene.frames.iter_mut().enumerate() {
            frame.links.extend(&run.frames[index.min(run.frames.len() - 1)].links);
        }
        run.frames.iter_mut().for_each(|frame| frame.links = Vec::new());
    }
    scene
}

#[cfg(test)]
mod tests {
    use sphyl_evolve::Task;

    use super::*;
    use crate::recording::record_trial;

    #[test]
    fn racers_start_level_end_down_their_lanes_and_never_overlap() {
        let racer = |(name, shade): (&str, u8)| {
            let creature = crate::input::creatures::open(name.as_ref()).unwrap();
            let mut plan = creature.settings.trial_plan();
            (plan.duration, plan.world) = (3.0, Task::Walk.world());
            let run = record_trial(&creature.grow().unwrap(), plan);
            Racer { file: name.into(), name: name.into(), colour: [shade; 3], run }
        };
        let mut racers = [("hopper", 0), ("scuttler", 1)].map(racer);
        let distances = racers.each_ref().map(|racer| racer.run.distance(3.0));
        let Track { scene, .. } = Track::new(&mut racers);
        for (racer, distance) in racers.iter().zip(distances) {
            let [start, end] = [0.0, 3.0].map(|time| racer.run.at(time).centre_of_mass);
            assert!(start.x.abs() + (end.x - distance).abs() + (end.y - start.y).abs() < 1e-6);
        }
        let across = |shade: u8| {
            let solids = scene.solids.iter().filter(move |solid| solid.colour == [shade; 3]);
            solids
                .flat_map(|it| scene.frames.iter().map(|f| (f.links[it.link] * it.pose).position.y))
        };
        assert!(across(0).fold(f64::MAX, f64::min) > across(1).fold(f64::MIN, f64::max));
    }
}
