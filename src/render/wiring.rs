//! Drawing neurons and the wires between them.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, RichText, Sense, Ui, lerp};

use super::{Scene, compositor, theme};

/// A wire fainter than this is not drawn.
const FAINTEST: f32 = 0.03;

/// More wires than this are fainter, or they would merge.
const MOST_AT_FULL_STRENGTH: f32 = 800.0;

pub struct Neuron {
    pub at: Pos2,
    /// In 0..=1.
    pub activation: f32,
    pub colour: Color32,
    pub radius: f32,
}

/// A network's shapes, until they are [painted](Self::paint).
#[derive(Default)]
pub struct Wiring(Scene);

impl Wiring {
    /// A weight shows by its size among these, and lights up with the signal that it carries. None is fainter than `floor`.
    pub fn wires(&mut self, wires: &[(&Neuron, &Neuron, f32)], floor: f32) {
        let strongest =
            wires.iter().map(|(.., weight)| weight.abs()).fold(f32::MIN_POSITIVE, f32::max);
        let thinning = (MOST_AT_FULL_STRENGTH / wires.len() as f32).min(1.0);
        for &(from, to, weight) in wires {
            let size = weight.abs() / strongest;
            let opacity =
                (size * lerp(0.06..=0.85, from.activation) * size.sqrt() * thinning).max(floor);
            if opacity >= FAINTEST {
                let colour = if weight > 0.0 { theme::POSITIVE } else { theme::NEGATIVE };
                self.0.stroke([from.at, to.at], 0.5, colour, opacity);
            }
        }
    }

    /// Paints the wires, with the neurons over them.
    pub fn paint<'a>(mut self, painter: &Painter, neurons: impl IntoIterator<Item = &'a Neuron>) {
        for &Neuron { at, activation, colour, radius } in neurons {
            self.0.disc(at, radius + 1.0, colour, 0.45);
            self.0.disc(at, radius, theme::PANEL.lerp_to_gamma(colour, activation), 1.0);
        }
        compositor::paint(painter, self.0);
    }
}

/// Takes the rest of a panel for a network, under a heading and a line that says how large it is.
pub fn well(ui: &mut Ui, size: &str) -> (Painter, Rect) {
    ui.horizontal(|ui| {
        theme::caption(ui, "Network");
        ui.add_space(8.0);
        theme::key(ui, theme::POSITIVE, "positive");
        theme::key(ui, theme::NEGATIVE, "negative weight");
    });
    ui.label(RichText::new(size).small().weak());
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
    painter.rect_filled(response.rect, 6.0, theme::WELL);
    (painter, response.rect)
}

pub fn label(painter: &Painter, at: Pos2, align: Align2, text: &str, colour: Color32) {
    painter.text(at, align, text, FontId::proportional(11.5), colour);
}
