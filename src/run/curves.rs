//! Runs as a chart of their champions, against steps and against seconds.

use std::collections::BTreeSet;

use plotters::prelude::*;

use super::budget::Steps;
use super::config::Config;
use super::metrics::Metrics;
use super::saved::SavedRun;
use crate::chart::{self, Area, COLOURS, Drawn, FONT};
use crate::error::Result;

/// An axis reaches back from the longest run to this share of the shortest.
const EARLIEST_SHARE: f64 = 0.01;
/// A line of a round's mean has at most this many points for each doubling of the rounds.
const POINTS_PER_DOUBLING: usize = 64;

/// Lines of one colour.
struct Family<'a> {
    label: String,
    /// What its results count.
    unit: &'static str,
    histories: Vec<&'a [Metrics]>,
    /// The rounds to draw, each with its result.
    points: fn(&[Metrics]) -> Vec<(&Metrics, f64)>,
}

/// An SVG of each run's champion. Runs that differ only in their seeds, budgets and hardware share a
/// colour, and each world has its own row of panels.
pub fn learning_curves(runs: &[SavedRun]) -> Result<String> {
    let histories: Vec<_> = runs.iter().map(SavedRun::history).collect::<Result<_>>()?;
    let mut kin: Vec<(&SavedRun, Vec<&[Metrics]>)> = Vec::new();
    for (run, history) in runs.iter().zip(&histories) {
        let is_like = |first: &SavedRun| {
            let (ours, theirs) = (run.config(), first.config());
            Config { seed: theirs.seed, ..ours.clone() }.breeds_as(theirs)
                && ours.from.is_some() == theirs.from.is_some()
        };
        match kin.iter_mut().find(|(first, _)| is_like(first)) {
            Some((_, histories)) => histories.push(history),
            None => kin.push((run, vec![history])),
        }
    }
    let families = kin.into_iter().map(|(first, histories)| {
        let others = match histories.len() - 1 {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        let label = format!("{}: {}{others}", name(first.config()), first.folder().display());
        Family { label, unit: first.world().spec().unit, histories, points: champions }
    });
    draw("The champion's mean result", &families.collect::<Vec<_>>())
}

/// An SVG of a run's champion, and of the policies that it trains on.
pub(super) fn of_one_run(config: &Config, history: &[Metrics]) -> Result<String> {
    let unit = config.world()?.spec().unit;
    let line = |label: &str, points| Family {
        label: label.into(),
        unit,
        histories: vec![history],
        points,
    };
    let title = format!("Mean {unit}: {}", name(config));
    draw(&title, &[line("The champion", champions), line("Lives in training", means)])
}

fn name(config: &Config) -> String {
    let origin = if config.from.is_some() { ", from a founder" } else { "" };
    format!("{}, population {}{origin}", config.algorithm, config.population())
}

/// A score changes only at a champion test.
fn champions(history: &[Metrics]) -> Vec<(&Metrics, f64)> {
    let tests = history.chunk_by(|a, b| a.champion == b.champion).map(|same| &same[0]);
    tests.chain(history.last()).map(|round| (round, round.champion)).collect()
}

fn means(mut history: &[Metrics]) -> Vec<(&Metrics, f64)> {
    let (mut points, all) = (Vec::new(), history.len());
    while !history.is_empty() {
        let count = (1 + (all - history.len()) / POINTS_PER_DOUBLING).min(history.len());
        let (rounds, rest) = history.split_at(count);
        let mean = rounds.iter().map(|round| round.mean).sum::<f64>() / count as f64;
        points.push((&rounds[count - 1], mean));
        history = rest;
    }
    points
}

fn draw(title: &str, families: &[Family]) -> Result<String> {
    let heading_height = 52 + 20 * families.len() as u32;
    let units: BTreeSet<_> = families.iter().map(|family| family.unit).collect();
    chart::svg((1000, heading_height + 420 * units.len().max(1) as u32), |page| {
        let (heading, panels) = page.split_vertically(heading_height);
        heading.draw_text(title, &(FONT, 24).into(), (24, 16))?;
        for ((family, row), &colour) in families.iter().zip(0..).zip(colours()) {
            chart::key(&heading, (24, 58 + 20 * row), colour, &family.label)?;
        }
        for (row, unit) in
            panels.split_evenly((units.len().max(1), 1)).iter().zip(units.iter().rev())
        {
            let (left, right) = row.split_horizontally(500);
            draw_panel(&left, families, ["steps", unit], |round| round.steps as f64)?;
            draw_panel(&right, families, ["seconds", unit], |round| round.seconds)?;
        }
        Ok(())
    })
}

/// The two blues come last, to be far apart.
fn colours() -> impl Iterator<Item = &'static RGBColor> {
    COLOURS.iter().cycle().skip(1)
}

fn draw_panel(
    panel: &Area,
    families: &[Family],
    [cost_unit, unit]: [&str; 2],
    cost: fn(&Metrics) -> f64,
) -> Drawn {
    let mut lines = Vec::new();
    for (family, colour) in families.iter().zip(colours()).filter(|(family, _)| family.unit == unit)
    {
        for history in &family.histories {
            let points =
                (family.points)(history).into_iter().map(|(round, result)| (cost(round), result));
            // These bounds keep out whatever a spreadsheet or damage has put in the metrics.
            let is_sane =
                |(cost, result): &_| (0.0..1e19).contains(cost) && (-1e10..1e10).contains(result);
            lines.push((points.filter(is_sane).collect::<Vec<_>>(), colour));
        }
    }
    let ends = || lines.iter().filter_map(|(points, _)| points.last()).map(|&(cost, _)| cost);
    let last = ends().fold(1e-3, f64::max);
    let first = EARLIEST_SHARE * ends().fold(last, f64::min).max(1e-3);
    let results = lines.iter().flat_map(|(points, _)| points).map(|&(_, result)| result);
    let (worst, best) =
        results.fold((0.0, 1.0), |(low, high), result| (result.min(low), result.max(high)));
    let mut chart = ChartBuilder::on(panel)
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(56)
        .build_cartesian_2d((first..1.2 * last).log_scale(), 1.05 * worst..1.05 * best)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.15))
        .label_style((FONT, 14))
        .x_desc(cost_unit)
        .y_desc(unit)
        .x_label_formatter(&|&cost| {
            if cost < 1.0 {
                format!("{}", cost as f32)
            } else {
                Steps(cost.round() as u64).to_string()
            }
        })
        .y_label_formatter(&|&result| format!("{}", result as f32))
        .draw()?;
    for (mut points, colour) in lines {
        points.retain(|&(cost, _)| cost >= first);
        let dot = if points.first() == points.last() { 3 } else { 0 };
        let style = colour.mix(0.75).filled().stroke_width(2);
        chart.draw_series(LineSeries::new(points, style).point_size(dot))?;
    }
    Ok(())
}
