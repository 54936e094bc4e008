//! A study's figures, as SVG files that a paper can use.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use sphyl_evolve::study::{CurvePoint, Group};

const WIDTH: u32 = 640;
const CHART_HEIGHT: u32 = 380;
const ROW_HEIGHT: u32 = 22;
const FONT: (&str, u32) = ("sans-serif", 17);
/// About the width of a letter of [`FONT`].
const LETTER: u32 = 8;
const LONGEST_LABEL: usize = 64;
/// Okabe and Ito's, which the colour-blind can tell apart.
pub(super) const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(140, 130, 30),
];
const GRID: RGBColor = RGBColor(228, 228, 228);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// One level of the key that is compared.
pub(super) struct Series<'a> {
    pub(super) group: &'a Group,
    /// With its key, such as `population = 80`.
    pub(super) name: String,
    pub(super) colour: RGBColor,
    pub(super) curve: Vec<CurvePoint>,
}

/// Users' text, cut in the middle to fit, and with no character that XML forbids. plotters escapes
/// the rest.
fn label(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    let mut letters: Vec<char> = text.chars().collect();
    if letters.len() > LONGEST_LABEL {
        letters.splice(LONGEST_LABEL / 2..=letters.len() - LONGEST_LABEL / 2, ['…']);
    }
    String::from_iter(letters).replace(is_forbidden, "\u{FFFD}")
}

/// An axis with room for all the values. It is never empty, nor too short for its ticks to differ.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values
        .map(|value| value.clamp(-1e100, 1e100))
        .fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
    let margin = 0.05 * (high - low).max(0.02 * high.abs());
    if low > high || margin < 1e-100 { 0.0..1.0 } else { low - margin..high + margin }
}

/// The same, with 0 on it: at its end, unless the values are on both sides.
fn span_from_zero(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((0.0_f64, 0.0_f64), |(low, high), x| (low.min(x), high.max(x)));
    let (low, high) = (low.max(-1e100), high.min(1e100));
    if high - low < 1e-100 { 0.0..1.0 } else { 1.05 * low..1.05 * high }
}

/// Writes the numbers along an axis, without their rounding errors.
fn ticks(axis: &Range<f64>) -> impl Fn(&f64) -> String + use<> {
    let noise = 1e-9 * (axis.end - axis.start);
    move |value: &f64| {
        let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(*value);
        match rounded.abs() {
            size if size < noise => "0".into(),
            size if (1e-4..1e12).contains(&size) => rounded.to_string(),
            _ => format!("{rounded:e}"),
        }
    }
}

/// A white page with the title, and the area under that.
fn draw(
    title: &str,
    height: u32,
    fill: impl FnOnce(&Area<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let mut svg = String::new();
    let top = if title.is_empty() { 6 } else { 36 };
    let page = SVGBackend::with_string(&mut svg, (WIDTH, top + height)).into_drawing_area();
    page.fill(&WHITE)?;
    page.draw_text(&label(title), &(FONT.0, 20).into(), (20, 12))?;
    fill(&page.split_vertically(top).1)?;
    page.present()?;
    drop(page);
    Ok(svg)
}

fn name_with_count(Series { name, group, .. }: &Series<'_>) -> String {
    format!("{} (n = {})", label(name), group.runs.len())
}

/// Each level's median against its `cost`, in a band from the lower quartile to the upper.
pub(super) fn curves(
    title: &str,
    [cost, column]: [&str; 2],
    series: &[Series<'_>],
) -> anyhow::Result<String> {
    let names: Vec<String> = series.iter().map(name_with_count).collect();
    let widest = names.iter().map(|name| name.chars().count() as u32).max().unwrap_or(0);
    let entry_width = 44 + LETTER * widest;
    let columns = ((WIDTH - 40) / entry_width).max(1);
    let legend_height = 8 + ROW_HEIGHT * (series.len() as u32).div_ceil(columns);
    draw(title, legend_height + CHART_HEIGHT, |area| {
        let (legend, area) = area.split_vertically(legend_height);
        for (place, (one, name)) in (0..).zip(series.iter().zip(&names)) {
            let x = (20 + place % columns * entry_width) as i32;
            let y = (14 + place / columns * ROW_HEIGHT) as i32;
            legend.draw(&PathElement::new([(x, y), (x + 22, y)], one.colour.stroke_width(3)))?;
            legend.draw_text(name, &FONT.into(), (x + 28, y - 6))?;
        }
        let points = || series.iter().flat_map(|one| &one.curve);
        let spent = span_from_zero(points().map(|point| point.evaluations));
        let values = span_from_zero(points().flat_map(|point| point.quartiles));
        let (x_ticks, y_ticks) = (ticks(&spent), ticks(&values));
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(28)
            .x_label_area_size(46)
            .y_label_area_size(68)
            .build_cartesian_2d(spent, values)?;
        (chart.configure_mesh().x_desc(cost).y_desc(label(column)))
            .x_labels(7)
            .y_labels(8)
            .x_label_formatter(&x_ticks)
            .y_label_formatter(&y_ticks)
            .label_style(FONT)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .draw()?;
        let edge = |one: &Series<'_>, quartile: usize| -> Vec<(f64, f64)> {
            one.curve.iter().map(|point| (point.evaluations, point.quartiles[quartile])).collect()
        };
        for one in series {
            let outline: Vec<_> =
                edge(one, 0).into_iter().chain(edge(one, 2).into_iter().rev()).collect();
            chart.draw_series([Polygon::new(outline, one.colour.mix(0.16))])?;
        }
        for one in series {
            let median = edge(one, 1);
            chart
                .draw_series(median.last().map(|&end| Circle::new(end, 3, one.colour.filled())))?;
            chart.draw_series(LineSeries::new(median, one.colour.stroke_width(2)))?;
        }
        Ok(())
    })
}

/// A dot for each run's final value, with each level's median and its interval.
pub(super) fn spread(title: &str, column: &str, series: &[Series<'_>]) -> anyhow::Result<String> {
    let rows = series.len() as f64;
    draw(title, (66 + 56 * series.len() as u32).max(CHART_HEIGHT + 30), |area| {
        let values = series.iter().flat_map(|one| &one.group.runs).map(|run| run.1);
        let values = span(values);
        let (left, x_ticks) = (values.start, ticks(&values));
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_left(24)
            .margin_right(28)
            .x_label_area_size(46)
            .build_cartesian_2d(values, 0.0..rows)?;
        (chart.configure_mesh().disable_y_mesh().x_desc(label(column)))
            .x_labels(7)
            .x_label_formatter(&x_ticks)
            .label_style(FONT)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .draw()?;
        for (row, one @ Series { group, colour, .. }) in series.iter().enumerate() {
            let top = rows - row as f64;
            let (y, [low, high]) = (top - 0.56, group.interval);
            let name = Text::new(name_with_count(one), (left, top - 0.08), FONT);
            chart.draw_series([name])?;
            let band = Rectangle::new([(low, y - 0.2), (high, y + 0.2)], colour.mix(0.18).filled());
            chart.draw_series([band])?;
            // The runs are in order, so neighbours are set at different heights.
            let dot = |(rank, run): (usize, &(_, f64))| {
                let lift = 0.07 * ((2 * rank % 5) as f64 - 2.0);
                Circle::new((run.1, y + lift), 3, colour.mix(0.75).filled())
            };
            chart.draw_series(group.runs.iter().enumerate().map(dot))?;
            let median = [(group.median, y - 0.26), (group.median, y + 0.26)];
            chart.draw_series([PathElement::new(median, colour.stroke_width(3))])?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_values_fill_their_axis_and_its_ticks_are_round() {
        let axis = span([0.97, 0.99].into_iter());
        assert!((0.96..0.97).contains(&axis.start) && (0.99..1.0).contains(&axis.end));
        assert!(span([7.0].into_iter()).contains(&7.0));
        assert_eq!(span([0.0].into_iter()), 0.0..1.0);
        let numbers = [0.1 + 0.2 - 0.3, 0.1 + 0.2, 0.9825, -2000.0, 2e-5];
        let written: Vec<String> = numbers.iter().map(ticks(&(-1.0..1.0))).collect();
        assert_eq!(written, ["0", "0.3", "0.9825", "-2000", "2e-5"]);
    }
}
