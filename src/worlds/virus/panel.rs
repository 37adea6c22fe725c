//! The defenders' evolution, in a side panel.

use egui::{Align2, FontId, Rect, Sense, Shape, Ui, pos2, vec2};

use super::breeding::{BITS, Trait};
use super::game::Defender;
use super::scene::colour;
use crate::render::{theme, wiring};

/// Plots each trait's share in the generations up to the `present`.
pub fn evolution(ui: &mut Ui, shares: &[[f64; 4]], present: usize) {
    theme::caption(ui, "Defenders with each trait");
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 92.0), Sense::hover());
    let painter = ui.painter_at(whole);
    painter.rect_filled(whole, 6.0, theme::WELL);
    let area = Rect::from_min_max(whole.min + vec2(38.0, 10.0), whole.max - vec2(94.0, 20.0));
    let last = (shares.len() - 1).max(1);
    let at = |generation: usize, share: f64| {
        area.lerp_inside(vec2(generation as f32 / last as f32, 1.0 - share as f32))
    };
    let label = |at, align, text: &str| wiring::label(&painter, at, align, text, theme::MUTED);
    for (share, text) in [(0.0, "0%"), (1.0, "100%")] {
        painter.line_segment([at(0, share), at(last, share)], (1.0, theme::LINE));
        label(at(0, share) - vec2(6.0, 0.0), Align2::RIGHT_CENTER, text);
    }
    let axis = format!("generation {present} of {}", shares.len() - 1);
    label(area.center_bottom() + vec2(0.0, 4.0), Align2::CENTER_TOP, &axis);
    for (index, one) in Trait::ALL.into_iter().enumerate() {
        let points = shares[..=present]
            .iter()
            .enumerate()
            .map(|(generation, all)| at(generation, all[index]));
        let share = shares[present][index];
        painter.add(Shape::line(points.collect(), (1.5, colour(one))));
        painter.circle_filled(at(present, share), 2.5, colour(one));
        let key = pos2(area.right() + 10.0, whole.top() + 17.0 + 19.0 * index as f32);
        wiring::label(
            &painter,
            key,
            Align2::LEFT_CENTER,
            &format!("{one} {:.0}%", 100.0 * share),
            colour(one),
        );
    }
}

/// Writes a defender's bits, and under them a bar wherever a trait's pattern is.
pub fn genome(ui: &mut Ui, defender: Option<&Defender>) {
    theme::caption(ui, "The defender last pointed at");
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 60.0), Sense::hover());
    let (painter, area) = (ui.painter_at(whole), whole.shrink2(vec2(5.0, 4.0)));
    painter.rect_filled(whole, 6.0, theme::WELL);
    let Some(Defender { genome, traits, .. }) = defender else { return };
    // Bit 0 is the last.
    let right_of = |bit: usize| area.right() - area.width() * bit as f32 / BITS as f32;
    let mut lit = [None; BITS];
    for (row, one) in Trait::ALL.into_iter().enumerate() {
        let ((pattern, len), top) = (one.pattern(), area.top() + 16.0 + 5.0 * row as f32);
        for end in (0..BITS).filter(|end| genome.matches(one) >> end & 1 == 1) {
            lit[end..end + len].fill(Some(colour(one)));
            let bar = Rect::from_x_y_ranges(
                right_of(end + len) + 0.5..=right_of(end) - 0.5,
                top..=top + 3.0,
            );
            painter.rect_filled(bar, 1.0, colour(one));
        }
        let key = pos2(area.left() + area.width() * (row as f32 + 0.5) / 4.0, area.bottom());
        let shade = colour(one).gamma_multiply(if traits.has(one) { 1.0 } else { 0.3 });
        painter.text(
            key,
            Align2::CENTER_BOTTOM,
            format!("{pattern:b}"),
            FontId::monospace(11.0),
            shade,
        );
    }
    for (bit, lit) in lit.into_iter().enumerate() {
        let (at, digit) = (pos2(right_of(bit), area.top()), genome.0 >> bit & 1);
        painter.text(
            at,
            Align2::RIGHT_TOP,
            digit,
            FontId::monospace(11.5),
            lit.unwrap_or(theme::MUTED.gamma_multiply(0.6)),
        );
    }
}
