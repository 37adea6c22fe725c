//! Runs as a chart of their champions, against steps and against seconds.

use plotters::prelude::*;

use super::{Config, Metrics, SavedRun, Steps};
use crate::chart::{self, Area, COLOURS, Drawn, FONT};
use crate::error::{Error, Result};

/// An axis reaches back from the longest run to this share of the shortest.
const EARLIEST_SHARE: f64 = 0.01;

/// Runs that differ only in their seeds, budgets and hardware. They share a colour.
struct Family<'a> {
    first: &'a SavedRun,
    histories: Vec<Vec<Metrics>>,
}

impl Family<'_> {
    fn label(&self) -> String {
        let (config, folder) = (self.first.config(), self.first.folder().display());
        let others = match self.histories.len() - 1 {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        format!("{}, population {}: {folder}{others}", config.algorithm, config.population())
    }
}

/// An SVG of each run's learning curve.
pub fn learning_curves(runs: &[SavedRun]) -> Result<String> {
    let mut families: Vec<Family> = Vec::new();
    for run in runs {
        let history = run.history()?;
        if history.is_empty() {
            return Err(Error::content(
                run.folder(),
                "there is nothing to plot until its first generation ends",
            ));
        }
        let is_kin = |family: &&mut Family| {
            let theirs = family.first.config();
            Config { seed: theirs.seed, ..run.config().clone() }.breeds_as(theirs)
        };
        match families.iter_mut().find(is_kin) {
            Some(family) => family.histories.push(history),
            None => families.push(Family { first: run, histories: vec![history] }),
        }
    }
    let heading_height = 52 + 20 * families.len() as u32;
    chart::svg((1000, heading_height + 420), |page| {
        let (heading, panels) = page.split_vertically(heading_height);
        heading.draw_text("The champion's mean result", &(FONT, 24).into(), (24, 16))?;
        for ((family, row), &colour) in families.iter().zip(0..).zip(colours()) {
            chart::key(&heading, (24, 58 + 20 * row), colour, &family.label())?;
        }
        let (left, right) = panels.split_horizontally(500);
        draw_panel(&left, &families, "steps", |round| round.steps as f64)?;
        draw_panel(&right, &families, "seconds", |round| round.seconds)
    })
}

/// The two blues come last, to be far apart.
fn colours() -> impl Iterator<Item = &'static RGBColor> {
    COLOURS.iter().cycle().skip(1)
}

fn draw_panel(panel: &Area, families: &[Family], unit: &str, cost: fn(&Metrics) -> f64) -> Drawn {
    let histories = || families.iter().flat_map(|family| &family.histories);
    let ends = || {
        histories().filter_map(|history| history.last()).map(|last| cost(last).clamp(1e-3, 1e18))
    };
    let (first, last) =
        (EARLIEST_SHARE * ends().fold(f64::MAX, f64::min), ends().fold(1e-3, f64::max));
    let best = histories().flatten().map(|round| round.champion).fold(1.0, f64::max).min(1e9);
    let mut chart = ChartBuilder::on(panel)
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(40)
        .build_cartesian_2d((first..1.2 * last).log_scale(), 0.0..1.05 * best)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.15))
        .label_style((FONT, 14))
        .x_desc(unit)
        .x_label_formatter(&|&cost| {
            if cost < 1.0 {
                format!("{}", cost as f32)
            } else {
                Steps(cost.round() as u64).to_string()
            }
        })
        .y_label_formatter(&|&result| format!("{}", result as f32))
        .draw()?;
    for (family, colour) in families.iter().zip(colours()) {
        for history in &family.histories {
            // A score changes only at a champion test.
            let tests = history.chunk_by(|a, b| a.champion == b.champion).map(|same| &same[0]);
            let points = tests.chain(history.last()).map(|round| (cost(round), round.champion));
            let points: Vec<_> = points.filter(|&(cost, _)| cost >= first).collect();
            let dot = if points.first() == points.last() { 3 } else { 0 };
            chart.draw_series(
                LineSeries::new(points, colour.mix(0.75).filled().stroke_width(2)).point_size(dot),
            )?;
        }
    }
    Ok(())
}
