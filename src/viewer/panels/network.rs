//! A snake's network, live.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, lerp, pos2, vec2};

use super::name_of;
use crate::arena::{Genome, Kind, Layer, SECTORS, Thought, Vision};
use crate::render::palette;
use crate::viewer::theme;

/// Room for the names beside the inputs and the outputs, in points.
const LABEL_WIDTH: f32 = 38.0;
/// A weight fainter than this is not drawn.
const FAINTEST: f32 = 0.03;

struct Neuron {
    at: Pos2,
    /// In 0..=1.
    activation: f32,
    colour: Color32,
}

pub fn network(ui: &mut Ui, genome: &Genome, vision: &Vision, thought: &Thought) {
    ui.horizontal(|ui| {
        theme::caption(ui, "Network");
        ui.add_space(8.0);
        theme::key(ui, theme::POSITIVE, "positive");
        theme::key(ui, theme::NEGATIVE, "negative weight");
    });
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
    painter.rect_filled(response.rect, 6.0, theme::WELL);
    let area = response.rect.shrink2(vec2(LABEL_WIDTH + 8.0, 8.0));
    let layers = lay_out(area, vision, thought);

    for (pair, layer) in layers.windows(2).zip([Layer::First, Layer::Second, Layer::Output]) {
        let strongest = genome
            .neurons(layer)
            .flat_map(|(weights, _)| weights)
            .map(|weight| weight.unsigned_abs())
            .max();
        for (to, (weights, _)) in pair[1].iter().zip(genome.neurons(layer)) {
            for (from, &weight) in pair[0].iter().zip(weights) {
                // A weight shows by its size, and lights up with the signal that it carries.
                let size =
                    f32::from(weight.unsigned_abs()) / f32::from(strongest.unwrap_or(1).max(1));
                let opacity = size * lerp(0.06..=0.85, from.activation) * size.sqrt();
                if opacity >= FAINTEST {
                    let colour = if weight > 0 { theme::POSITIVE } else { theme::NEGATIVE };
                    painter.line_segment([from.at, to.at], (1.0, colour.gamma_multiply(opacity)));
                }
            }
        }
    }
    for (neurons, radius) in layers.iter().zip([(area.height() / 130.0).min(4.0), 6.0, 6.0, 9.0]) {
        for Neuron { at, activation, colour } in neurons {
            let fill = theme::PANEL.lerp_to_gamma(*colour, *activation);
            painter.circle(*at, radius, fill, (1.0, colour.gamma_multiply(0.45)));
        }
    }

    let label = |at, align, text: &str, colour| {
        painter.text(at, align, text, FontId::proportional(11.5), colour)
    };
    for (kind, inputs) in Kind::ALL.into_iter().zip(layers[0].chunks(SECTORS)) {
        label(
            inputs[0].at - vec2(9.0, 4.0),
            Align2::RIGHT_CENTER,
            name_of(kind),
            palette::seen(kind),
        );
    }
    for (output, side) in layers[3].iter().zip(["right", "left"]) {
        label(output.at + vec2(14.0, 0.0), Align2::LEFT_CENTER, side, theme::MUTED);
    }
    let turn = format!("turn {:+.2}", thought.turn.share());
    label(response.rect.right_bottom() - vec2(8.0, 6.0), Align2::RIGHT_BOTTOM, &turn, theme::MUTED);
}

/// The inputs and the three layers, in the genome's order. The snake's left is at the top.
fn lay_out(area: Rect, vision: &Vision, thought: &Thought) -> [Vec<Neuron>; 4] {
    let place =
        |across: f32, down: f32| pos2(lerp(area.x_range(), across), lerp(area.y_range(), down));
    let level = |level: u8| f32::from(level) / 255.0;
    let input = |(index, activation): (usize, u8)| {
        // One empty row parts each kind from the next.
        let row = index / SECTORS * (SECTORS + 1) + (index + SECTORS / 2) % SECTORS;
        let at = place(0.0, (row as f32 + 0.5) / (3 * SECTORS + 2) as f32);
        Neuron {
            at,
            activation: level(activation),
            colour: palette::seen(Kind::ALL[index / SECTORS]),
        }
    };
    let hidden = |across, levels: [u8; 16]| {
        let neuron = |(index, activation)| Neuron {
            at: place(across, 0.1 + 0.8 * index as f32 / 15.0),
            activation: level(activation),
            colour: theme::TEXT,
        };
        levels.into_iter().enumerate().map(neuron).collect()
    };
    let output = |(activation, down): (f64, f32)| Neuron {
        at: place(1.0, down),
        activation: activation as f32,
        colour: theme::ACCENT,
    };
    [
        vision.inputs().into_iter().enumerate().map(input).collect(),
        hidden(0.38, thought.hidden[0]),
        hidden(0.72, thought.hidden[1]),
        thought.outputs.into_iter().zip([0.58, 0.42]).map(output).collect(),
    ]
}
