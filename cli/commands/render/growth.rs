//! A body's development from its egg, as a film or as a picture of each round.

use std::path::Path;

use sphyl_evolve::{AnyEncoding, Genome};
use sphyl_genome::cells::GrownCell;
use sphyl_physics::glam::DVec3;
use sphyl_physics::{Geometry, Pose, Shape, World};
use sphyl_render::{Frame, Recording, Shot, Solid, distinct_colour};

use super::layout::Layout;
use super::{Args, Pace};
use crate::files::film::Format;
use crate::input::creatures;
use crate::input::names::short_name;
use crate::terminal::failure::bad_input;
use crate::terminal::output::count;

/// The seconds of a film that a round takes, and the share of those in which the cells change.
const ROUND: f64 = 1.2;
const CHANGING: f64 = 0.7;
/// In degrees: from above, where both sides show.
const ELEVATION: f64 = 58.0;
/// The corners of the box around a body are empty.
const ZOOM: f64 = 1.25;

pub(super) fn draw(path: &Path, layout: Layout, args: &Args) -> anyhow::Result<super::Written> {
    let creature = creatures::open(path)?;
    let (AnyEncoding::Cells(encoding), Genome::Cells(genome)) =
        (AnyEncoding::new(&creature.settings)?, &creature.genome)
    else {
        let cause =
            "--growth needs a creature that develops from an egg, as under `--preset cells`";
        return Err(bad_input(format!("{}: {cause}", path.display())));
    };
    let stages = encoding.stages(genome);
    let last = stages.len() - 1;
    // A picture has each round, unless it is asked for another number of moments.
    let layout = if layout == Layout::Still { Layout::Strip(stages.len()) } else { layout };
    let (pace, cell) = match layout {
        Layout::Film(format) => {
            let pace = Pace::of_film(format, ROUND * (last + 1) as f64, args)?;
            (pace, if format == Format::Gif { [480, 360] } else { [960, 720] })
        }
        Layout::Strip(count) => {
            (Pace::of_strip(count, ROUND * last as f64 / (count - 1) as f64), [480, 360])
        }
        Layout::Still => unreachable!("it has become a strip"),
    };
    let grid = layout.grid_of(cell, args)?;

    let stages: Vec<Vec<GrownCell>> = stages.into_iter().map(centred).collect();
    let corner = stages.iter().map(|cells| bounds(cells)[1]).fold(DVec3::ZERO, DVec3::max);
    let (name, mut viewpoint) =
        (creature.name.unwrap_or_else(|| short_name(path)), args.viewpoint());
    viewpoint.elevation.get_or_insert(ELEVATION);
    viewpoint.zoom *= ZOOM;
    super::write(layout, &grid, pace, args, &|frame| {
        // Each stage is held, and then changes into the next.
        let rounds = (frame as f64 * pace.interval / ROUND + 1e-9).min(last as f64);
        let (round, share) = (rounds as usize, (1.0 - (1.0 - rounds.fract()) / CHANGING).max(0.0));
        let shown = if share > 0.0 { round + 1 } else { round };
        let recording =
            between(&stages[round], &stages[shown], share * share * (3.0 - 2.0 * share));
        let shot =
            Shot::fixed(&recording, [-corner, corner], 2.0 * corner.length(), grid.cell, viewpoint);
        let mut image = shot.draw(0.0);
        if !args.no_captions {
            let cells = count(stages[shown].len(), "cell");
            shot.caption(&mut image, &name, &format!("round {shown}: {cells}"));
        }
        image
    })
}

fn bounds(cells: &[GrownCell]) -> [DVec3; 2] {
    let boxes =
        cells.iter().map(|cell| Shape::new(cell.geometry, Pose::IDENTITY).bounds(cell.pose));
    boxes.fold([DVec3::MAX, DVec3::MIN], |[low, high], it| [low.min(it.0), high.max(it.1)])
}

fn centred(mut cells: Vec<GrownCell>) -> Vec<GrownCell> {
    let [low, high] = bounds(&cells);
    cells.iter_mut().for_each(|cell| cell.pose.position -= low.midpoint(high));
    cells
}

/// The cells part of the way from one stage to the next. A daughter starts as her mother.
fn between(before: &[GrownCell], after: &[GrownCell], share: f64) -> Recording {
    let solid = |(index, to): (usize, &GrownCell)| {
        let from = before.get(index).unwrap_or_else(|| &before[to.mother]);
        let half_size = |cell: &GrownCell| {
            let (core, radius) = cell.geometry.core_and_radius();
            core + radius
        };
        let half_size = half_size(from).lerp(half_size(to), share);
        let geometry = match if share < 0.5 { from.geometry } else { to.geometry } {
            Geometry::Box { .. } => Geometry::Box { half_size },
            _ => {
                let radius = half_size.y.midpoint(half_size.z).min(half_size.x);
                Geometry::Capsule { radius, half_length: half_size.x - radius }
            }
        };
        let pose = Pose::new(
            from.pose.position.lerp(to.pose.position, share),
            from.pose.orientation.lerp(to.pose.orientation, share),
        );
        let [was, is] = [from, to].map(|cell| distinct_colour(cell.cell_type).map(f64::from));
        let colour = [0, 1, 2].map(|i| (was[i] + share * (is[i] - was[i])).round() as u8);
        Solid::new(geometry, 0, pose, colour)
    };
    let frames = vec![Frame::new(vec![Pose::IDENTITY], DVec3::ZERO)];
    Recording::new(World::sea(), after.iter().enumerate().map(solid).collect(), frames)
}
