//! The parts of the bottom panel: a column of figures, and plots beside it.

use egui::{Align, Color32, Label, Layout, RichText, Ui, vec2};
use egui_plot::{AxisHints, FilledArea, GridInput, GridMark, Line, Plot, PlotUi};

use crate::arena::Kind;
use crate::render::palette;
use crate::render::theme;
use crate::viewer::series::Sample;

const FIGURES_WIDTH: f32 = 235.0;

/// Lists some figures, and leaves the rest of the room to two plots.
pub fn beside(ui: &mut Ui, figures: Vec<(&str, String)>, plots: impl FnOnce(&mut [Ui; 2])) {
    ui.spacing_mut().interact_size.y = 16.0;
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(FIGURES_WIDTH, ui.available_height()),
            Layout::top_down(Align::Min),
            |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                figures.into_iter().for_each(|(name, figure)| row(ui, name, figure));
            },
        );
        ui.add_space(12.0);
        ui.columns_const(plots);
    });
}

fn row(ui: &mut Ui, name: &str, figure: String) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).weak());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(figure).truncate())
        });
    });
}

pub fn results(ui: &mut Ui, samples: &[Sample], title: &str) {
    lines(
        ui,
        samples,
        title,
        &[
            ("best", theme::ACCENT, |sample| sample.best),
            ("mean", theme::MEAN, |sample| sample.mean),
        ],
    );
}

pub fn species(ui: &mut Ui, samples: &[Sample]) {
    lines(
        ui,
        samples,
        "Species and wins",
        &[
            ("species", theme::ACCENT, |sample| sample.species),
            ("wins, %", palette::GOLD, |sample| 100.0 * sample.wins),
        ],
    );
}

/// A name, a colour, and the figure to plot.
type Series = (&'static str, Color32, fn(&Sample) -> f64);

fn lines(ui: &mut Ui, samples: &[Sample], title: &str, lines: &[Series]) {
    ui.horizontal(|ui| {
        theme::caption(ui, title);
        lines.iter().for_each(|&(name, colour, _)| theme::key(ui, colour, name));
    });
    show(ui, plot(title, AxisHints::new_y()).include_y(5.0), samples, |plot| {
        for &(name, colour, figure) in lines {
            let points: Vec<_> = samples.iter().map(|sample| [sample.at, figure(sample)]).collect();
            plot.line(Line::new(name, points).color(colour).width(1.5));
        }
    });
}

/// How lives ended. `survival` names those that nothing killed: a timeout, or a win.
pub fn endings(ui: &mut Ui, samples: &[Sample], survival: &str) {
    let causes = [
        ("wall", palette::seen(Kind::Wall)),
        ("self", palette::seen(Kind::Body)),
        ("starved", palette::NIBBLE),
        (survival, theme::POSITIVE),
    ];
    ui.horizontal(|ui| {
        theme::caption(ui, "Endings");
        causes.iter().for_each(|&(name, colour)| theme::key(ui, colour, name));
    });
    let percent = AxisHints::new_y().formatter(|mark, _| format!("{}%", mark.value));
    let shares = plot("deaths", percent).include_y(100.0);
    show(ui, shares, samples, |plot| {
        let across: Vec<_> = samples.iter().map(|sample| sample.at).collect();
        let stacked = |causes: usize| {
            samples
                .iter()
                .map(|sample| {
                    100.0
                        * (sample.deaths[..causes].iter().sum::<f64>()
                            + if causes == sample.deaths.len() { sample.wins } else { 0.0 })
                })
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
