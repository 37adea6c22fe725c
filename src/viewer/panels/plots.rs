//! The parts of the bottom panel: a column of figures, and plots beside it.

use egui::{Align, Color32, Label, Layout, RichText, Ui, vec2};
use egui_plot::{AxisHints, FilledArea, GridInput, GridMark, Line, Plot, PlotUi};

use crate::env::Spec;
use crate::render::{palette, theme};
use crate::viewer::series::Point;

const FIGURES_WIDTH: f32 = 235.0;

/// Lists some figures, and leaves the rest of the room to some plots.
pub fn beside(
    ui: &mut Ui,
    figures: Vec<(String, String)>,
    count: usize,
    plots: impl FnOnce(&mut [Ui]),
) {
    ui.spacing_mut().interact_size.y = 16.0;
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(FIGURES_WIDTH, ui.available_height()),
            Layout::top_down(Align::Min),
            |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                figures.into_iter().for_each(|(name, figure)| row(ui, &name, figure));
            },
        );
        ui.add_space(12.0);
        ui.columns(count, plots);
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

pub fn results(ui: &mut Ui, points: &[Point], title: &str) {
    lines(
        ui,
        points,
        title,
        &[("best", theme::ACCENT, |point| point.best), ("mean", theme::MEAN, |point| point.mean)],
    );
}

pub fn species(ui: &mut Ui, points: &[Point]) {
    lines(ui, points, "By generation", &[("species", theme::ACCENT, |point| point.species)]);
}

/// A name, a colour, and the figure to plot.
type Series = (&'static str, Color32, fn(&Point) -> f64);

fn lines(ui: &mut Ui, points: &[Point], title: &str, lines: &[Series]) {
    ui.horizontal(|ui| {
        theme::caption(ui, title);
        lines.iter().for_each(|&(name, colour, _)| theme::key(ui, colour, name));
    });
    show(ui, plot(title, AxisHints::new_y()).include_y(5.0), points.len(), |plot| {
        for &(name, colour, figure) in lines {
            let line: Vec<_> = points.iter().map(|point| [point.at, figure(point)]).collect();
            plot.line(Line::new(name, line).color(colour).width(1.5));
        }
    });
}

/// How episodes ended, stacked.
pub fn endings(ui: &mut Ui, points: &[Point], spec: &Spec) {
    let colours = [
        palette::BLUE,
        palette::GOLD,
        palette::RED,
        theme::MEAN,
        theme::ACCENT,
        theme::MUTED,
        theme::TEXT,
    ];
    let named =
        spec.endings.iter().zip(colours).enumerate().filter(|(_, (ending, _))| ending.can_happen);
    let named = named.map(|(index, (ending, colour))| (ending.name, colour, Some(index)));
    let kinds: Vec<_> =
        named.chain(spec.can_win.then_some(("won", theme::POSITIVE, None))).collect();
    ui.horizontal(|ui| {
        theme::caption(ui, "Endings");
        kinds.iter().for_each(|&(name, colour, _)| theme::key(ui, colour, name));
    });
    let percent = AxisHints::new_y().formatter(|mark, _| format!("{}%", mark.value));
    show(ui, plot("endings", percent).include_y(100.0), points.len(), |plot| {
        let across: Vec<_> = points.iter().map(|point| point.at).collect();
        let mut below = vec![0.0; points.len()];
        for (name, colour, index) in kinds {
            let share = |point: &Point| index.map_or(point.wins, |index| point.endings[index]);
            let above: Vec<_> = below
                .iter()
                .zip(points)
                .map(|(below, point)| below + 100.0 * share(point))
                .collect();
            plot.add(
                FilledArea::new(name, &across, &below, &above)
                    .fill_color(colour.gamma_multiply(0.55)),
            );
            below = above;
        }
    });
}

/// A plot that always shows all of its data.
pub fn plot<'a>(name: &str, y_axis: AxisHints<'a>) -> Plot<'a> {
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

pub fn show<'a>(
    ui: &mut Ui,
    plot: Plot<'a>,
    points: usize,
    draw: impl FnOnce(&mut PlotUi<'a>) + 'a,
) {
    if points < 2 {
        ui.centered_and_justified(|ui| ui.weak("Plotted once two episodes have ended"));
    } else {
        ui.style_mut().text_styles.insert(egui::TextStyle::Body, egui::FontId::proportional(11.0));
        plot.height(ui.available_height()).show(ui, draw);
    }
}
