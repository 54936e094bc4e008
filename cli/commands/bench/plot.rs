//! Error against CPU time, with a panel for each group and a line for each engine.

use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;
use sphyl_engines::benchmark::{Benchmark, Engine, Metric, Summary};

use super::{Results, USUAL_STEP};
use crate::files;
use crate::input::args::step_name;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

const PANEL: (u32, u32) = (480, 360);
const LEGEND_HEIGHT: u32 = 106;
const FONT: &str = "sans-serif";
/// Smaller errors are drawn at this one, in per cent.
const LEAST_ERROR: f64 = 0.001;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

struct Point {
    dt: f64,
    /// CPU milliseconds per simulated second, and the error in per cent.
    place: (f64, f64),
}

/// Okabe and Ito's, and two of Tol's, which the colour-blind can tell apart.
fn colour(engine: Engine) -> RGBColor {
    match engine {
        Engine::Sphyl => RGBColor(0, 114, 178),
        Engine::SphylAlone => RGBColor(86, 180, 233),
        Engine::RapierImpulse => RGBColor(213, 94, 0),
        Engine::RapierMultibody => RGBColor(230, 159, 0),
        Engine::Mujoco => RGBColor(0, 158, 115),
        Engine::MujocoDiscrete => RGBColor(204, 121, 167),
        Engine::MujocoRk4 => RGBColor(0, 0, 0),
        Engine::MujocoStiff => RGBColor(153, 153, 51),
        Engine::SphylHard => RGBColor(51, 34, 136),
        _ => RGBColor(150, 150, 150),
    }
}

/// Refuses, before any work, a plot that could not be made.
pub(super) fn check(path: &Path, has_errors: bool) -> anyhow::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let cause = if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("svg")) {
        "the name must end in .svg"
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "there is no such folder"
    } else if !has_errors {
        "with --fine-dt none there are no errors to plot"
    } else {
        return Ok(());
    };
    Err(bad_input(format!("--plot {}: {cause}", path.display())))
}

pub(super) fn write(
    path: &Path,
    benchmark: &Benchmark,
    groups: &[Results<'_>],
) -> anyhow::Result<()> {
    let mut svg = String::new();
    let rows = groups.len().div_ceil(2);
    let size = (2 * PANEL.0, rows as u32 * PANEL.1 + LEGEND_HEIGHT);
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    page.fill(&WHITE)?;
    let (top, rest) = page.split_vertically(LEGEND_HEIGHT);
    legend(&top, benchmark)?;
    for (area, group) in rest.split_evenly((rows, groups.len().min(2))).iter().zip(groups) {
        panel(area, benchmark, group)?;
    }
    page.present()?;
    drop((top, rest, page));
    files::write(path, svg.as_bytes())
}

fn legend(area: &Area<'_>, benchmark: &Benchmark) -> anyhow::Result<()> {
    for (place, &engine) in (0..).zip(&benchmark.engines) {
        let (x, y) = (24 + 155 * (place % 6), 19 + 22 * (place / 6));
        area.draw(&Circle::new((x, y), 5, colour(engine).filled()))?;
        area.draw_text(&engine.to_string(), &(FONT, 16).into(), (x + 10, y - 5))?;
    }
    let [first, last] = [0, benchmark.steps.len() - 1].map(|step| step_name(benchmark.steps[step]));
    let fine = benchmark.fine_step.map(step_name).unwrap_or_default();
    let notes = [
        format!(
            "Lower and further left is better. Each line runs from a step of {first} s to {last} s; a ring marks {} s.",
            step_name(USUAL_STEP)
        ),
        format!(
            "Error is in the travel after {} s, against the same engine at {fine} s. A point is missing where half the runs blew up.",
            benchmark.duration
        ),
    ];
    for (y, note) in [64, 84].into_iter().zip(notes) {
        area.draw_text(&note, &(FONT, 16).into_font().color(&RGBColor(70, 70, 70)), (18, y))?;
    }
    Ok(())
}

fn points(benchmark: &Benchmark, group: &Results<'_>, engine: Engine) -> Vec<Point> {
    let point = |&dt: &f64| {
        let figure =
            |metric| Summary::of(group.inputs, engine, dt, metric).map(|summary| summary.value);
        let place =
            (1e3 * figure(Metric::Time)? / dt, (100.0 * figure(Metric::Error)?).max(LEAST_ERROR));
        (place.0 > 0.0 && place.1.is_finite()).then_some(Point { dt, place })
    };
    benchmark.steps.iter().filter_map(point).collect()
}

/// Holds all the values with a margin, and at least two powers of ten, which are labelled.
fn span(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (low, high) =
        (values.clone().reduce(f64::min).unwrap_or(1.0), values.reduce(f64::max).unwrap_or(1.0));
    let top_label = libm::exp10(libm::log10(1.4 * high).floor());
    low.min(top_label / 10.0) / 1.4..1.4 * high
}

fn panel(area: &Area<'_>, benchmark: &Benchmark, group: &Results<'_>) -> anyhow::Result<()> {
    let lines: Vec<_> = benchmark
        .engines
        .iter()
        .map(|&engine| (colour(engine), points(benchmark, group, engine)))
        .collect();
    let places = lines.iter().flat_map(|line| &line.1).map(|point| point.place);
    let (times, errors) =
        (span(places.clone().map(|place| place.0)), span(places.map(|place| place.1)));
    let mut chart = ChartBuilder::on(area)
        .caption(output::printable(group.name), (FONT, 19))
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d(times.log_scale(), errors.log_scale())?;
    let plain = |value: &f64| format!("{}", *value as f32);
    chart
        .configure_mesh()
        .x_desc("CPU milliseconds per simulated second")
        .y_desc("median error, %")
        .x_label_formatter(&plain)
        .y_label_formatter(&plain)
        .label_style((FONT, 15))
        .light_line_style(RGBColor(240, 240, 240))
        .bold_line_style(RGBColor(215, 215, 215))
        .draw()?;
    for (colour, points) in lines.iter().rev() {
        chart.draw_series(LineSeries::new(
            points.iter().map(|point| point.place),
            colour.stroke_width(2),
        ))?;
        chart
            .draw_series(points.iter().map(|point| Circle::new(point.place, 3, colour.filled())))?;
        let usual = points.iter().filter(|point| point.dt == USUAL_STEP);
        chart
            .draw_series(usual.map(|point| Circle::new(point.place, 7, colour.stroke_width(1))))?;
    }
    Ok(())
}
