//! The way that a creature took: its length, its slices of time, and the travel of its parts.

use glam::DVec3;
use sphyl_physics::{Body, Simulation};

use crate::trial::{Measures, TrialPlan};

/// The planned time is cut into this many equal slices.
const SLICES: usize = 5;

pub(super) struct PathMeter {
    /// A unit vector, or zero if no travel is possible along the heading.
    heading: DVec3,
    /// The tick on which each slice ends.
    slice_ends: [u32; SLICES],
    /// The travel at the end of each slice, or so far.
    marks: [DVec3; SLICES],
    here: DVec3,
    path_length: f64,
    max_distance: f64,
    parts: Vec<Part>,
}

struct Part {
    link: usize,
    /// Its centre of mass, in its own frame.
    centre: DVec3,
    start: DVec3,
}

impl PathMeter {
    /// Whether it is this that takes the measure of that name.
    pub(super) fn takes(name: &str) -> bool {
        let names = ["max_distance", "least_part_distance", "heading_distance", "path_length"];
        names.contains(&name) || name == "path_efficiency" || name.contains("slice_")
    }

    /// At the start of `ticks` scored ticks.
    pub(super) fn new(
        body: &Body,
        plan: &TrialPlan,
        ticks: u32,
        simulation: &(impl Simulation + ?Sized),
    ) -> Self {
        let part = |(link, part): (usize, &sphyl_physics::Link)| {
            let moment: DVec3 = part.inertias().map(|piece| piece.pose.position * piece.mass).sum();
            let centre = Some(moment / part.mass()).filter(|centre| centre.is_finite())?;
            Some(Part { link, centre, start: simulation.link_pose(link) * centre })
        };
        // A start that turns the creature turns the heading with it.
        let facing = |body: &Body| body.links.first().map(|root| root.pose).unwrap_or_default();
        let turn = facing(&plan.place(body)) * facing(body).inverse();
        let slice_end =
            |slice: usize| (f64::from(ticks) * (slice + 1) as f64 / SLICES as f64).round();
        Self {
            heading: plan.travel(turn.orientation * plan.heading).normalize_or_zero(),
            slice_ends: std::array::from_fn(|slice| slice_end(slice) as u32),
            marks: [DVec3::ZERO; SLICES],
            here: DVec3::ZERO,
            path_length: 0.0,
            max_distance: 0.0,
            parts: body.links.iter().enumerate().filter_map(part).collect(),
        }
    }

    /// `here` is the travel of the centre of mass since the start.
    pub(super) fn read(&mut self, tick: u32, here: DVec3) {
        self.path_length += here.distance(self.here);
        self.max_distance = self.max_distance.max(here.length());
        self.here = here;
        for (mark, &end) in self.marks.iter_mut().zip(&self.slice_ends) {
            if tick <= end {
                *mark = here;
            }
        }
    }

    pub(super) fn fill(
        &self,
        measures: &mut Measures,
        plan: &TrialPlan,
        simulation: &(impl Simulation + ?Sized),
    ) {
        let moved = |part: &Part| {
            plan.travel(simulation.link_pose(part.link) * part.centre - part.start).length()
        };
        let m = measures;
        m.least_part_distance = self.parts.iter().map(moved).reduce(f64::min).unwrap_or(0.0);
        m.max_distance = self.max_distance;
        m.path_length = self.path_length;
        if self.path_length > 0.0 {
            m.path_efficiency = (self.here.length() / self.path_length).min(1.0);
        }

        // Adding zero turns −0 into 0.
        let along = |step: DVec3| step.dot(self.heading) + 0.0;
        let mut last = DVec3::ZERO;
        let steps = self.marks.map(|mark| mark - std::mem::replace(&mut last, mark));
        m.heading_distance = along(self.here);
        [m.slice_1, m.slice_2, m.slice_3, m.slice_4, m.slice_5] = steps.map(DVec3::length);
        [
            m.heading_slice_1,
            m.heading_slice_2,
            m.heading_slice_3,
            m.heading_slice_4,
            m.heading_slice_5,
        ] = steps.map(along);
    }
}
