//! A picture of a race at one moment: the track, and the standings below it.

use sphyl_evolve::Status;
use sphyl_render::{Image, Label, Rgb, Shot, Viewpoint, shortened};

use super::track::Track;
use super::{Racer, Standing, standings};

const BACKGROUND: Rgb = [250, 249, 246];
const TEXT_COLOUR: Rgb = [44, 50, 62];
/// The letters in a row of the table, besides the name.
const ROW_LETTERS: usize = 36;

pub(super) struct Scoreboard<'a> {
    shot: Shot<'a>,
    racers: &'a [Racer],
    labels: Vec<Label>,
    /// The width and height of the view of the track.
    view: [usize; 2],
    /// The height of a letter, in pixels.
    letter: usize,
}

impl<'a> Scoreboard<'a> {
    pub(super) fn new(track: &'a Track, racers: &'a [Racer], view: [usize; 2]) -> Self {
        let mark = |&(metres, at): &(f64, _)| Label::new(format!("{} m", metres as f32), at);
        let lane = |(&at, lane): (_, usize)| Label::new(lane.to_string(), at);
        let lanes = track.lane_starts.iter().zip(1..).map(lane);
        // The track's longer side lies across the picture: racers run to the right, or away.
        let mut viewpoint = Viewpoint::default();
        viewpoint.azimuth = if track.is_wide { 180.0 } else { 90.0 };
        (viewpoint.elevation, viewpoint.zoom, viewpoint.with_light) = (Some(42.0), 1.1, false);
        Self {
            // The track is what is framed, and it does not move.
            shot: Shot::new(&track.scene, 0.0..=0.0, view, viewpoint),
            racers,
            labels: track.marks.iter().map(mark).chain(lanes).collect(),
            view,
            letter: (view[0] / 56).clamp(14, 64),
        }
    }

    /// Of the whole picture.
    pub(super) fn size(&self) -> [usize; 2] {
        [self.view[0], self.view[1] + (self.racers.len() + 2) * self.letter]
    }

    pub(super) fn draw(&self, time: f64) -> Image {
        let mut image = Image::filled(self.size(), BACKGROUND);
        let trails: Vec<_> = self.racers.iter().map(|racer| &racer.run).collect();
        image.paste(&self.shot.draw_labelled(time, &trails, &self.labels, self.letter), [0, 0]);

        let (letter, advance) = (self.letter, Image::letter_width(self.letter));
        let room = (self.view[0] / advance).saturating_sub(ROW_LETTERS + 5).max(1);
        let names = fitted(&Vec::from_iter(self.racers.iter().map(|it| it.name.as_str())), room);
        let width = names.iter().map(|name| name.chars().count()).fold(8, usize::max).min(room);
        let top = |row: usize| self.view[1] + letter / 2 + row * letter;
        let clock = format!("{time:.1} s");
        let heading = format!("place  lane  {clock:width$.width$}  distance m     m/s");
        image.write(&heading, [2 * letter, top(0)], letter, TEXT_COLOUR);

        let mut standings = standings(self.racers, time);
        standings.sort_by_key(|standing| standing.place);
        for (Standing { place, lane, status, distance, speed, .. }, row) in
            standings.into_iter().zip(1..)
        {
            let figures = match status {
                Status::Ok => format!("{distance:10.2}  {speed:6.2}"),
                _ => "   blew up".into(),
            };
            let name = &names[lane - 1];
            let text = format!("{place:5}  {lane:4}  {name:width$}  {figures}");
            image.write(&text, [2 * letter, top(row)], letter, TEXT_COLOUR);
            let swatch = Image::filled([letter / 2; 2], self.racers[lane - 1].colour);
            image.paste(&swatch, [letter / 2, top(row) + letter / 4]);
        }
        image
    }
}

/// Each in `room` letters. Long ones first lose what all share, such as a study's `task=walk`.
fn fitted(names: &[&str], room: usize) -> Vec<String> {
    let is_shared = |part: &&str| names.iter().all(|name| name.split(", ").any(|it| it == *part));
    let all_fit = names.iter().all(|name| name.chars().count() <= room);
    let fit = |name: &&str| {
        let own: Vec<&str> = name.split(", ").filter(|part| all_fit || !is_shared(part)).collect();
        shortened(&if own.is_empty() { name.to_string() } else { own.join(", ") }, room)
    };
    names.iter().map(fit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_do_not_fit_keep_what_differs() {
        let names = ["dt=1/120, task=walk, seed 1", "dt=1/240, task=walk, seed 1"];
        assert_eq!(fitted(&names, 27), names);
        assert_eq!(fitted(&names, 12), ["dt=1/120", "dt=1/240"]);
        assert_eq!(fitted(&names[..1], 14), ["dt=1/1..seed 1"]);
    }
}
