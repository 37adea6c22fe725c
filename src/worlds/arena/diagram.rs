//! The 48-16-16-2 network, live.

use egui::{Align2, Rect, Ui, lerp, pos2, vec2};

use super::genome::{Genome, Layer, SECTORS};
use super::sense::{Kind, Vision};
use super::think::Activity;
use crate::render::theme;
use crate::render::wiring::{self, Neuron};

/// Room for the names beside the inputs and the outputs, in points.
const LABEL_WIDTH: f32 = 38.0;

pub fn diagram(ui: &mut Ui, genome: &Genome, vision: &Vision, activity: &Activity) {
    let (painter, whole) = wiring::well(ui);
    let layers = lay_out(whole.shrink2(vec2(LABEL_WIDTH + 8.0, 8.0)), vision, activity);
    for (pair, layer) in layers.windows(2).zip(Layer::ALL) {
        let wires = pair[1].iter().zip(genome.neurons(layer)).flat_map(|(to, (weights, _))| {
            pair[0].iter().zip(weights).map(move |(from, &weight)| (from, to, weight.into()))
        });
        wiring::wires(&painter, &wires.collect::<Vec<_>>());
    }
    layers.iter().flatten().for_each(|neuron| neuron.draw(&painter));

    let label = |at, align, text: &str, colour| wiring::label(&painter, at, align, text, colour);
    for (kind, inputs) in Kind::ALL.into_iter().zip(layers[0].chunks(SECTORS)) {
        label(inputs[0].at - vec2(9.0, 4.0), Align2::RIGHT_CENTER, kind.into(), kind.colour());
    }
    for (output, side) in layers[3].iter().zip(["right", "left"]) {
        label(output.at + vec2(14.0, 0.0), Align2::LEFT_CENTER, side, theme::MUTED);
    }
    let turn = format!("turn {:+.2}", activity.turn.share());
    label(whole.right_bottom() - vec2(8.0, 6.0), Align2::RIGHT_BOTTOM, &turn, theme::MUTED);
}

/// The inputs and the three layers, in the genome's order. The snake's left is at the top.
fn lay_out(area: Rect, vision: &Vision, activity: &Activity) -> [Vec<Neuron>; 4] {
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
            colour: Kind::ALL[index / SECTORS].colour(),
            radius: (area.height() / 130.0).min(4.0),
        }
    };
    let hidden = |across, levels: [u8; 16]| {
        let neuron = |(index, activation)| Neuron {
            at: place(across, 0.1 + 0.8 * index as f32 / 15.0),
            activation: level(activation),
            colour: theme::TEXT,
            radius: 6.0,
        };
        levels.into_iter().enumerate().map(neuron).collect()
    };
    let output = |(activation, down): (f64, f32)| Neuron {
        at: place(1.0, down),
        activation: activation as f32,
        colour: theme::ACCENT,
        radius: 9.0,
    };
    [
        vision.inputs().into_iter().enumerate().map(input).collect(),
        hidden(0.38, activity.hidden[0]),
        hidden(0.72, activity.hidden[1]),
        activity.outputs.into_iter().zip([0.58, 0.42]).map(output).collect(),
    ]
}
