//! A calm dark look for the panels.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, RichText, Stroke, TextStyle, Ui, vec2};

use super::palette;

/// In points.
pub const SIDE_PANEL_WIDTH: f32 = 300.0;

pub const PANEL: Color32 = Color32::from_rgb(0x11, 0x15, 0x1d);
pub const WELL: Color32 = palette::BACKDROP;
pub const LINE: Color32 = Color32::from_rgb(0x24, 0x2b, 0x39);
pub const TEXT: Color32 = Color32::from_rgb(0xe4, 0xe9, 0xf2);
pub const MUTED: Color32 = Color32::from_rgb(0x96, 0xa1, 0xb5);
pub const ACCENT: Color32 = Color32::from_rgb(0x5e, 0xd6, 0xc0);
pub const MEAN: Color32 = Color32::from_rgb(0xb3, 0x9d, 0xf5);
pub const POSITIVE: Color32 = Color32::from_rgb(0x4c, 0xd9, 0x7b);
pub const NEGATIVE: Color32 = Color32::from_rgb(0xf2, 0x5c, 0x5c);

pub fn install(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(13.5)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Small, FontId::proportional(11.5)),
        ]);
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.weak_text_color = Some(MUTED);
        visuals.selection.bg_fill = ACCENT.gamma_multiply(0.22);
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        (widgets.inactive.weak_bg_fill, widgets.hovered.weak_bg_fill) = (LINE, palette::WALL);
        for widget in [
            &mut widgets.noninteractive,
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
        ] {
            widget.fg_stroke.color = TEXT;
            widget.corner_radius = CornerRadius::same(5);
        }
    });
}

pub fn panel_frame() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 8))
}

/// The title of a part of a panel.
pub fn caption(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).small().weak().extra_letter_spacing(1.0));
}

/// A row of large figures, each under its name.
pub fn figures(ui: &mut Ui, figures: &[(&str, String)]) {
    ui.columns(figures.len(), |columns| {
        for (ui, (name, figure)) in columns.iter_mut().zip(figures) {
            ui.label(RichText::new(*name).small().weak());
            ui.label(RichText::new(figure).size(18.0));
        }
    });
}

/// A coloured dot, and what it stands for.
pub fn key(ui: &mut Ui, colour: Color32, meaning: &str) {
    let (dot, _) = ui.allocate_exact_size(vec2(9.0, 12.0), egui::Sense::hover());
    ui.painter().circle_filled(dot.center() + vec2(2.0, 0.0), 4.0, colour);
    ui.label(RichText::new(meaning).small().weak());
}
