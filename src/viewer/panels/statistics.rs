//! The bottom panel: figures, and plots of results and of deaths.

use std::time::Duration;

use egui::{Align, Color32, Label, Layout, RichText, Ui, vec2};
use egui_plot::{AxisHints, FilledArea, GridInput, GridMark, Line, Plot, PlotUi};
use indicatif::FormattedDuration;

use crate::arena::Kind;
use crate::arena::units::TICKS_PER_SECOND;
use crate::render::palette;
use crate::run::Steps;
use crate::viewer::series::Sample;
use crate::viewer::stage::Snapshot;
use crate::viewer::theme;

const FIGURES_WIDTH: f32 = 235.0;
const MEAN: Color32 = Color32::from_rgb(0xb3, 0x9d, 0xf5);

pub fn statistics(ui: &mut Ui, snapshot: &Snapshot, paused: bool) {
    // Until a run has rounds to plot, the lives on show stand in.
    let watched = snapshot.lives.samples();
    let (samples, axis) = match &snapshot.bulletin.training {
        Some(training) if training.samples.len() > 1 => (&training.samples, "generation"),
        _ => (&watched, "life"),
    };
    ui.spacing_mut().interact_size.y = 16.0;
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(FIGURES_WIDTH, ui.available_height()),
            Layout::top_down(Align::Min),
            |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                figures(snapshot, paused)
                    .into_iter()
                    .for_each(|(name, figure)| row(ui, name, figure));
            },
        );
        ui.add_space(12.0);
        ui.columns_const(|[left, right]| {
            results(left, samples, axis);
            deaths(right, samples);
        });
    });
}

fn figures(snapshot: &Snapshot, paused: bool) -> Vec<(&'static str, String)> {
    let rate = |rate: f64| Steps(if paused { 0 } else { rate.round() as u64 }).to_string();
    let arena_time =
        FormattedDuration(Duration::from_secs(snapshot.arena.tick / u64::from(TICKS_PER_SECOND)))
            .to_string();
    let ticks = ("Ticks a second", rate(snapshot.ticks_per_second));
    let Some(training) = &snapshot.bulletin.training else {
        let lives = snapshot.lives.total().summary();
        return vec![
            ("Time", arena_time),
            ("Lives", lives.episodes.to_string()),
            ("Best result", lives.max.to_string()),
            ("Mean result", format!("{:.1}", lives.mean)),
            ticks,
        ];
    };
    vec![
        (
            "Time",
            if snapshot.is_live {
                arena_time
            } else {
                FormattedDuration(training.time).to_string()
            },
        ),
        ("Generation", training.generation.to_string()),
        ("Mutation rate", ((training.mutation_rate * 1e4).round() / 1e4).to_string()),
        ("Best fitness", format!("{:.0}", training.best_fitness)),
        (
            "Champion",
            training.champion.map_or("none yet".into(), |mean| format!("{mean:.1} nibbles")),
        ),
        ("Steps a second", rate(training.steps_per_second)),
        ticks,
        ("Backend", training.backend.clone()),
    ]
}

fn row(ui: &mut Ui, name: &str, figure: String) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).weak());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(figure).truncate())
        });
    });
}

fn results(ui: &mut Ui, samples: &[Sample], axis: &str) {
    let lines = [("best", theme::ACCENT), ("mean", MEAN)];
    ui.horizontal(|ui| {
        theme::caption(ui, &format!("Nibbles by {axis}"));
        lines.iter().for_each(|&(name, colour)| theme::key(ui, colour, name));
    });
    show(ui, plot("results", AxisHints::new_y()).include_y(5.0), samples, |plot| {
        for (line, (name, colour)) in lines.into_iter().enumerate() {
            let points: Vec<_> = samples
                .iter()
                .map(|sample| [sample.at, [sample.best, sample.mean][line]])
                .collect();
            plot.line(Line::new(name, points).color(colour).width(1.5));
        }
    });
}

fn deaths(ui: &mut Ui, samples: &[Sample]) {
    let causes = [
        ("wall", palette::seen(Kind::Wall)),
        ("self", palette::seen(Kind::Body)),
        ("starved", palette::NIBBLE),
        ("timeout", theme::MUTED),
    ];
    ui.horizontal(|ui| {
        theme::caption(ui, "Deaths");
        causes.iter().for_each(|&(name, colour)| theme::key(ui, colour, name));
    });
    let percent = AxisHints::new_y().formatter(|mark, _| format!("{}%", mark.value));
    let shares = plot("deaths", percent).include_y(100.0);
    show(ui, shares, samples, |plot| {
        let across: Vec<_> = samples.iter().map(|sample| sample.at).collect();
        let stacked = |causes: usize| {
            samples
                .iter()
                .map(|sample| 100.0 * sample.deaths[..causes].iter().sum::<f64>())
                .collect::<Vec<_>>()
        };
        for (below, (name, colour)) in causes.into_iter().enumerate() {
            plot.add(
                FilledArea::new(name, &across, &stacked(below), &stacked(below + 1))
                    .fill_color(colour.gamma_multiply(0.55)),
            );
        }
    });
}

/// A plot that always shows all of its data.
fn plot<'a>(name: &str, y_axis: AxisHints<'a>) -> Plot<'a> {
    Plot::new(name)
        .include_y(0.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .x_grid_spacer(round_marks)
        .y_grid_spacer(round_marks)
        .grid_spacing(0.0..=1.0)
        .grid_color(theme::LINE)
        .custom_x_axes(vec![AxisHints::new_x().label_spacing(20.0..=21.0)])
        .custom_y_axes(vec![y_axis.label_spacing(10.0..=11.0).min_thickness(34.0)])
}

/// Up to five marks, at whole and round numbers.
fn round_marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let rough = ((high - low) / 5.0).max(1.0);
    let power = 10f64.powf(rough.log10().floor());
    let step_size = [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    let marks = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    marks.map(|mark| GridMark { value: mark as f64 * step_size, step_size }).collect()
}

fn show<'a>(
    ui: &mut Ui,
    plot: Plot<'a>,
    samples: &[Sample],
    draw: impl FnOnce(&mut PlotUi<'a>) + 'a,
) {
    if samples.len() < 2 {
        ui.centered_and_justified(|ui| ui.weak("Plotted once two lives have ended"));
    } else {
        ui.style_mut().text_styles.insert(egui::TextStyle::Body, egui::FontId::proportional(11.0));
        plot.height(ui.available_height()).show(ui, draw);
    }
}
