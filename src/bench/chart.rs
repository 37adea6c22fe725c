//! A report as a chart of throughput against population.

use plotters::prelude::*;

use super::{Rate, Report, Row, Workload};
use crate::chart::{self, Area, COLOURS, Drawn, FONT};
use crate::error::Result;
use crate::run::Steps;

impl Report {
    /// An SVG with a panel for each workload's whole tick, and one for its inference.
    pub fn to_svg(&self) -> Result<String> {
        chart::svg((1000, 760), |page| self.draw(page))
    }

    fn draw(&self, page: &Area) -> Drawn {
        let paths = self.paths();
        // The CPU's paths go down one column, and the GPUs' down another.
        let on_cpu = paths.iter().filter(|path| path.adapter.is_none()).count();
        let (heading, panels) =
            page.split_vertically(56 + 20 * on_cpu.max(paths.len() - on_cpu) as u32);
        heading.draw_text(
            &format!("Steps a second, on {}", self.hardware.cpu),
            &(FONT, 24).into(),
            (24, 16),
        )?;
        for (index, (path, colour)) in paths.into_iter().zip(COLOURS.iter().cycle()).enumerate() {
            let (x, y) = if index < on_cpu { (24, index) } else { (300, index - on_cpu) };
            let y = 58 + 20 * y as i32;
            let adapter =
                path.adapter.and_then(|index| self.hardware.adapters[index].split(':').next());
            let label = adapter.map_or(path.to_string(), |adapter| format!("{path}: {adapter}"));
            chart::key(&heading, (x, y), *colour, &label)?;
        }
        for (row, workload) in panels.split_evenly((2, 2)).chunks(2).zip(Workload::ALL) {
            self.draw_panel(&row[0], workload, "whole tick", |row| Some(row.tick))?;
            self.draw_panel(&row[1], workload, "inference alone", |row| row.inference)?;
        }
        Ok(())
    }

    /// Both axes are logarithmic, and the same in every panel.
    fn draw_panel(
        &self,
        panel: &Area,
        workload: Workload,
        measure: &str,
        rate: fn(&Row) -> Option<Rate>,
    ) -> Drawn {
        let bounds = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let rates = self
            .rows
            .iter()
            .flat_map(|row| [Some(row.tick), row.inference])
            .flatten()
            .map(|rate| rate.median);
        let (slowest, fastest) = rates.fold((1e6, 1e6), bounds);
        let mut populations: Vec<_> = self
            .rows
            .iter()
            .filter(|row| row.workload == workload)
            .map(|row| row.snakes as f64)
            .collect();
        populations.dedup();
        let (fewest, most) =
            (populations.first().unwrap_or(&1.0) / 1.5, populations.last().unwrap_or(&1.0) * 1.5);

        let mut chart = ChartBuilder::on(panel)
            .caption(format!("{workload}: {measure}"), (FONT, 18))
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(54)
            .build_cartesian_2d(
                (fewest..most).log_scale().with_key_points(populations),
                (slowest / 1.5..fastest * 1.5).log_scale(),
            )?;
        chart
            .configure_mesh()
            .light_line_style(BLACK.mix(0.05))
            .bold_line_style(BLACK.mix(0.15))
            .label_style((FONT, 14))
            .x_desc("snakes")
            .x_label_formatter(&|snakes| format!("{snakes:.0}"))
            .y_label_formatter(&|rate| Steps(*rate as u64).to_string())
            .draw()?;
        for (path, colour) in self.paths().into_iter().zip(COLOURS.iter().cycle()) {
            let rows = self.rows.iter().filter(|row| row.workload == workload && row.path == *path);
            let points = rows.filter_map(|row| Some((row.snakes as f64, rate(row)?.median)));
            chart.draw_series(
                LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3),
            )?;
        }
        Ok(())
    }
}
