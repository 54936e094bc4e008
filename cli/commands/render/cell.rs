//! One subject's cell of the picture: its shot and its captions.

use std::ops::RangeInclusive;

use sphyl_render::{Image, Recording, Shot};

use super::Args;
use super::grid::Grid;
use super::subject::Subject;

pub(super) struct Cell<'a> {
    shot: Shot<'a>,
    recording: &'a Recording,
    times: RangeInclusive<f64>,
    /// `None` for no captions.
    subject: Option<&'a Subject<'a>>,
}

pub(super) fn cells<'a>(
    subjects: &'a [Subject<'_>],
    recordings: &'a [Recording],
    times: Vec<RangeInclusive<f64>>,
    grid: &Grid,
    args: &Args,
) -> Vec<Cell<'a>> {
    let cell = |((subject, recording), times): ((&'a Subject<'_>, _), RangeInclusive<f64>)| {
        let mut shot = Shot::new(recording, times.clone(), grid.cell, args.viewpoint());
        shot.trail = !args.no_trail;
        Cell { shot, recording, times, subject: (!args.no_captions).then_some(subject) }
    };
    subjects.iter().zip(recordings).zip(times).map(cell).collect()
}

impl Cell<'_> {
    /// The time in the caption has this many decimals.
    pub(super) fn draw(&self, time: f64, decimals: usize) -> Image {
        let mut image = self.shot.draw(time);
        if let Some(Subject { name, headline, .. }) = self.subject {
            let figures = if self.recording.unstable && time > self.recording.duration() {
                "blew up".into()
            } else if let Some(headline) = headline {
                format!("{time:.decimals$} s  {headline}")
            } else {
                format!("{time:.decimals$} s {:4.1} m", self.recording.distance(time))
            };
            self.shot.caption(&mut image, name, &figures);
        }
        image
    }

    /// Evenly through its times, leaving out the end, which in a cycle is the start again.
    pub(super) fn spread(&self, moments: usize) -> impl Iterator<Item = Image> {
        let interval = (self.times.end() - self.times.start()) / moments as f64;
        let decimals = if moments > 1 { 2 } else { 1 };
        (0..moments).map(move |k| self.draw(self.times.start() + k as f64 * interval, decimals))
    }
}
