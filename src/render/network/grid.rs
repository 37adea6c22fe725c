//! A grid snake's network, live.

use std::ops::Range;

use egui::{Align2, Color32, Painter, Rect, Ui, lerp, pos2, vec2};

use super::wiring::{self, Neuron};
use crate::agent::{NeatNetwork, Pilot, QNetwork, first_maximum};
use crate::grid::{Direction, Game, Glance, Survey, Surveyor};
use crate::render::palette;
use crate::render::theme;

/// Room for the names beside the inputs and the outputs, in points.
const LABEL_WIDTH: f32 = 58.0;

pub fn on_grid(ui: &mut Ui, pilot: &Pilot, game: &Game) {
    let (painter, whole) = wiring::well(ui);
    let area = whole.shrink2(vec2(LABEL_WIDTH, 10.0));
    match pilot {
        Pilot::Neat(network) => neat(&painter, area, network, &Surveyor::new().survey(game)),
        Pilot::Dqn(network) => dqn(&painter, area, network, Glance::of(game)),
    }
}

fn neat(painter: &Painter, area: Rect, network: &NeatNetwork, survey: &Survey) {
    let (genome, mut levels) = (network.genome(), Vec::new());
    let sums = network.think(survey, &mut levels);
    let mut neurons = inputs(painter, area, &Survey::GROUPS, &survey.0);
    neurons.extend(outputs(
        painter,
        area,
        sums,
        Direction::ALL.map(|direction| direction.to_string()),
    ));
    let hidden = &levels[neurons.len()..];
    neurons.extend(hidden.iter().enumerate().map(|(index, &activation)| Neuron {
        // Staggered, so that connections between them show.
        at: area.lerp_inside(vec2(
            0.4 + 0.15 * (index % 3) as f32,
            (index + 1) as f32 / (hidden.len() + 1) as f32,
        )),
        activation,
        colour: theme::TEXT,
        radius: (area.height() / hidden.len() as f32).min(5.0),
    }));
    let links = genome.links.iter().filter(|link| link.enabled);
    let wires = links.filter_map(|link| {
        Some((&neurons[genome.slot(link.from)?], &neurons[genome.slot(link.to)?], link.weight))
    });
    wiring::wires(painter, &wires.collect::<Vec<_>>());
    neurons.iter().for_each(|neuron| neuron.draw(painter));
}

/// A model may have any layers, so each wire is what an input adds to an output's lead just now.
fn dqn(painter: &Painter, area: Rect, network: &QNetwork, glance: Glance) {
    let leads = |glance| {
        let values = network.values(glance);
        values.map(|value| value - values.iter().sum::<f32>() / values.len() as f32)
    };
    let inputs = inputs(painter, area, &Glance::GROUPS, &glance.inputs());
    let values = network.values(glance);
    let outputs = outputs(
        painter,
        area,
        values,
        std::array::from_fn(|way| {
            format!("{}\n{:.1}", ["straight", "right", "left"][way], values[way])
        }),
    );
    let mut wires = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let (now, otherwise) = (leads(glance), leads(glance.flipped(index)));
        let sign = 2.0 * input.activation - 1.0;
        wires.extend(
            outputs
                .iter()
                .enumerate()
                .map(|(way, output)| (input, output, sign * (now[way] - otherwise[way]))),
        );
    }
    wiring::wires(painter, &wires);
    inputs.iter().chain(&outputs).for_each(|neuron| neuron.draw(painter));
}

/// Lays out the inputs and names their groups, with an empty row between each two.
fn inputs(
    painter: &Painter,
    area: Rect,
    groups: &[(&str, Range<usize>)],
    levels: &[f32],
) -> Vec<Neuron> {
    let row = area.height() / (levels.len() + groups.len() - 1) as f32;
    let at = |rows: f32| pos2(area.left(), area.top() + row * (rows + 0.5));
    let mut neurons = Vec::new();
    for (gaps, (name, inputs)) in groups.iter().enumerate() {
        let colour: Color32 = if gaps % 2 == 0 { theme::ACCENT } else { theme::MEAN };
        let middle = at((inputs.start + inputs.end - 1) as f32 / 2.0 + gaps as f32);
        wiring::label(painter, middle - vec2(11.0, 0.0), Align2::RIGHT_CENTER, name, colour);
        let neuron = |input: usize| Neuron {
            at: at((input + gaps) as f32),
            activation: levels[input].abs(),
            colour,
            radius: (0.42 * row).min(6.0),
        };
        neurons.extend(inputs.clone().map(neuron));
    }
    neurons
}

/// Lays out and names the outputs. The one that wins is lit.
fn outputs<const N: usize>(
    painter: &Painter,
    area: Rect,
    values: [f32; N],
    names: [String; N],
) -> [Neuron; N] {
    std::array::from_fn(|index| {
        let at =
            pos2(area.right(), lerp(area.y_range(), 0.25 + 0.5 * index as f32 / (N - 1) as f32));
        wiring::label(
            painter,
            at + vec2(13.0, 0.0),
            Align2::LEFT_CENTER,
            &names[index],
            theme::MUTED,
        );
        Neuron {
            at,
            activation: f32::from(index == first_maximum(values)),
            colour: palette::GOLD,
            radius: 9.0,
        }
    })
}
