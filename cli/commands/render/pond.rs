//! A picture or a film of a whole pond.

use std::path::Path;

use anyhow::ensure;
use sphyl_evolve::pond::{Footage, TURN};
use sphyl_evolve::{Execution, RunFolder};
use sphyl_render::FRAME_RATE;

use super::layout::Layout;
use super::{Args, Pace};
use crate::files::film::Format;
use crate::input::names::short_name;
use crate::recording::MAX_POSES;
use crate::recording::pond::{Scene, open};
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::terminal::progress::meanwhile;

/// The seconds of a film or a strip, unless it is told otherwise.
const DURATION: f64 = 6.0;

pub(super) fn draw(path: &Path, layout: Layout, args: &Args) -> anyhow::Result<super::Written> {
    ensure!(args.dt.is_none(), bad_input("--dt: a pond is shown at its own step"));
    ensure!(!args.against.open()?.is_given(), bad_input("--against: a pond has no rival"));
    let folder = RunFolder::open(path)?;
    let end = folder.config()?.pond.duration;
    ensure!(
        args.start.is_none_or(|start| start <= end),
        bad_input(format!(
            "--start: the pond lasts {end} s; `sphyl resume --duration` takes it further"
        ))
    );
    if folder.champion().is_ok_and(|it| it.physics_warning().is_some()) {
        let cause =
            "another version of the physics ran it, so this is not what its stats.csv records";
        output::warn(format!("{}: {cause}", path.display()));
    }
    let mut pond = meanwhile("simulating the pond up to --start", || open(&folder, args.start))?;
    ensure!(
        !pond.is_extinct(),
        bad_input(format!(
            "{}: it died out at {} s; give an earlier --start",
            path.display(),
            pond.time()
        ))
    );
    let (start, duration) = (args.start.unwrap_or(pond.time()), args.duration.unwrap_or(DURATION));
    let (pace, cell) = match layout {
        Layout::Film(Format::Gif) => (Pace::of_film(Format::Gif, duration, args)?, [720, 540]),
        Layout::Film(format) => (Pace::of_film(format, duration, args)?, [1280, 960]),
        Layout::Strip(count) => (Pace::of_strip(count, duration / count as f64), [640, 480]),
        Layout::Still => (Pace::of_strip(1, 0.0), [1280, 960]),
    };
    let grid = layout.grid_of(cell, args)?;

    // Each frame is the nearest tick of some turn.
    let ticks = Footage::FRAMES - 1;
    let tick_of =
        |frame: usize| ((start + frame as f64 * pace.interval) * FRAME_RATE).round() as usize;
    let ticks_shown: Vec<usize> = (0..pace.frames).map(tick_of).collect();
    let (mut scenes, mut places, mut size) = (Vec::new(), Vec::new(), 0);
    for of_turn in ticks_shown.chunk_by(|a, b| a / ticks == b / ticks) {
        while pond.time() < (of_turn[0] / ticks) as f64 * TURN {
            pond.advance(&Execution::default());
        }
        let footage = pond.watch(&Execution::default());
        let scene = Scene::new(&footage, &pond.config().pond, of_turn.iter().map(|it| it % ticks));
        size += scene.size();
        let reached = of_turn[0] as f64 / FRAME_RATE - start;
        ensure!(
            size as f64 <= MAX_POSES,
            bad_input(format!(
                "--duration: at this --fps and --speed, {reached:.0} s of this pond fit in memory"
            ))
        );
        places.extend((0..of_turn.len()).map(|place| (scenes.len(), place)));
        scenes.push(scene);
    }

    let (name, settings) = (short_name(path), &pond.config().pond);
    super::write(layout, &grid, pace, args, &|frame| {
        let (scene, place) = places[frame];
        let caption = (name.as_str(), ticks_shown[frame] as f64 / FRAME_RATE);
        let caption = Some(caption).filter(|_| !args.no_captions);
        scenes[scene].draw(place, settings, (grid.cell, args.viewpoint()), caption)
    })
}
