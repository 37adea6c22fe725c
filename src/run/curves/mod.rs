//! Runs as a chart of one metric, against steps and against seconds.

mod groups;
mod line;

use std::collections::BTreeSet;

use plotters::prelude::*;

use super::budget::Steps;
use super::config::Config;
use super::metrics::Metrics;
use super::saved::SavedRun;
use crate::chart::{self, Area, COLOURS, Drawn, FONT};
use crate::error::{Error, Result};
use line::{CHAMPION, Cost, Line, Point, ROUGH_EPISODES, ROUGH_ERROR};

/// An axis reaches back from the longest run to this share of the shortest.
const EARLIEST_SHARE: f64 = 0.01;

/// The [curves](metric_curves) of some runs' champions.
pub fn learning_curves(runs: &[SavedRun]) -> Result<String> {
    metric_curves(runs, CHAMPION)
}

/// An SVG of one column of some runs' `metrics.csv`. Runs that differ only in their seeds, budgets and
/// hardware make one line, which is named by its settings. Each world has its own row of panels.
pub fn metric_curves(runs: &[SavedRun], metric: &str) -> Result<String> {
    for run in runs {
        let columns = Metrics::header(&run.world().spec(), run.config().algorithm.kind());
        if !columns.contains(&metric) {
            let problem = format!("it has no metric `{metric}`, but only {}", columns.join(", "));
            return Err(Error::content(run.folder(), problem));
        }
    }
    let histories: Vec<_> = runs.iter().map(SavedRun::history).collect::<Result<_>>()?;
    let line = |groups::Group { label, members }| Line {
        label,
        spec: runs[members[0]].world().spec(),
        metric,
        histories: members
            .iter()
            .map(|&run| &histories[run][..])
            .filter(|history| !history.is_empty())
            .collect(),
    };
    let title = match metric {
        CHAMPION => "The champion's mean result".into(),
        _ => format!("Training, round by round: {metric}"),
    };
    draw(&title, &Vec::from_iter(groups::of(runs)?.into_iter().map(line)))
}

/// An SVG of a run's champion, and of the policies that it trains on.
pub(super) fn of_one_run(config: &Config, history: &[Metrics]) -> Result<String> {
    let spec = config.world()?.spec();
    let line =
        |label: &str, metric| Line { label: label.into(), spec, metric, histories: vec![history] };
    let title =
        format!("Mean {}: {}, population {}", spec.unit, config.algorithm, config.population());
    draw(&title, &[line("The champion", CHAMPION), line("Episodes in training", "mean")])
}

/// How to read the lines.
fn caption(lines: &[Line]) -> String {
    let has = |test: fn(&Line) -> bool| lines.iter().any(test);
    let band = match (has(|line| line.histories.len() > 1), has(|line| line.histories.len() == 1)) {
        (true, true) => {
            "Medians, in bands from the worst run to the best, or of one run's standard error"
        }
        (true, false) => "Medians, in bands from the lowest run to the highest",
        (false, _) => "Bands are one standard error",
    };
    match has(|line| line.metric == CHAMPION) {
        true => format!(
            "{band}. Dashed where too few episodes leave an error over {}%.",
            100.0 * ROUGH_ERROR
        ),
        false => format!("{band}. Dashed where under {ROUGH_EPISODES} episodes ended."),
    }
}

fn draw(title: &str, lines: &[Line]) -> Result<String> {
    let heading_height = 76 + 20 * lines.len() as u32;
    let units = BTreeSet::from_iter(lines.iter().map(|line| line.spec.unit));
    let coloured = Vec::from_iter(lines.iter().zip((0..).map(|index| colour(index, lines.len()))));
    let longest = lines.iter().map(|line| line.label.chars().count()).fold(0, usize::max) as u32;
    let width = (80 + 7 * longest).clamp(1000, 4000);
    chart::svg((width, heading_height + 420 * units.len().max(1) as u32), |page| {
        let (heading, panels) = page.split_vertically(heading_height);
        heading.draw_text(title, &(FONT, 24).into(), (24, 16))?;
        heading.draw_text(
            &caption(lines),
            &(FONT, 15).into_font().color(&BLACK.mix(0.7)),
            (24, 44),
        )?;
        for (&(line, colour), row) in coloured.iter().zip(0..) {
            chart::key(&heading, (24, 80 + 20 * row), colour, &line.label)?;
        }
        for (row, &unit) in
            panels.split_evenly((units.len().max(1), 1)).iter().zip(units.iter().rev())
        {
            let lines =
                Vec::from_iter(coloured.iter().copied().filter(|(line, _)| line.spec.unit == unit));
            let name = match lines[0].0.metric {
                CHAMPION | "champion_sem" | "best" | "mean" => unit,
                other => other,
            };
            let (left, right) = row.split_horizontally(width / 2);
            draw_panel(&left, &lines, ["steps", name], |round| round.steps as f64)?;
            draw_panel(&right, &lines, ["seconds", name], |round| round.seconds)?;
        }
        Ok(())
    })
}

/// The two blues come far apart. If there are more lines than colours, they go round the wheel instead.
fn colour(index: usize, lines: usize) -> RGBColor {
    if lines <= COLOURS.len() {
        return COLOURS[(index + 1) % COLOURS.len()];
    }
    let (red, green, blue) =
        HSLColor(0.9 * index as f64 / lines as f64, 0.75, [0.35, 0.55][index % 2]).rgb();
    RGBColor(red, green, blue)
}

fn draw_panel(
    panel: &Area,
    lines: &[(&Line, RGBColor)],
    [across, up]: [&str; 2],
    cost: Cost,
) -> Drawn {
    let ends = || lines.iter().flat_map(|(line, _)| line.ends(cost));
    let last = ends().fold(1e-3, f64::max);
    let first = EARLIEST_SHARE * ends().fold(last, f64::min).max(1e-3);
    let lines =
        Vec::from_iter(lines.iter().map(|(line, colour)| (line.points(cost, first), colour)));
    let edges = || lines.iter().flat_map(|(points, _)| points);
    let lowest = edges().map(|point| point.value).fold(0.0, f64::min);
    let highest = edges().map(|point| point.band[1]).fold(lowest + 1e-3, f64::max).max(0.0);
    let (bottom, top) = (1.05 * lowest, 1.05 * highest);
    let mut chart = ChartBuilder::on(panel)
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(56)
        .build_cartesian_2d((first..1.2 * last).log_scale(), bottom..top)?;
    let short = |&figure: &f64| match figure {
        ..1000.0 => format!("{}", figure as f32),
        _ => Steps(figure.round() as u64).to_string(),
    };
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.15))
        .label_style((FONT, 14))
        .x_desc(across)
        .y_desc(up)
        .x_label_formatter(&short)
        .y_label_formatter(&short)
        .draw()?;
    for (points, colour) in &lines {
        let edge = |side: usize| {
            points.iter().map(move |point| (point.cost, point.band[side].max(bottom)))
        };
        chart.draw_series([Polygon::new(
            Vec::from_iter(edge(0).chain(edge(1).rev())),
            colour.mix(0.14),
        )])?;
    }
    for (points, colour) in &lines {
        let (place, mut start) = (|point: &Point| (point.cost, point.value), 0);
        for stretch in points.chunk_by(|a, b| a.is_rough == b.is_rough) {
            let joined =
                Vec::from_iter(points[start.max(1) - 1..start + stretch.len()].iter().map(place));
            match stretch[0].is_rough {
                true => chart.draw_series(DashedLineSeries::new(
                    joined,
                    4,
                    3,
                    colour.stroke_width(1),
                ))?,
                false => chart.draw_series(LineSeries::new(joined, colour.stroke_width(2)))?,
            };
            start += stretch.len();
        }
        chart.draw_series(points.last().map(|end| Circle::new(place(end), 3, colour.filled())))?;
    }
    Ok(())
}
