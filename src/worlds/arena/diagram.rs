//! A snake's network, live.

use egui::{Align2, Color32, Painter, Rect, Ui, lerp, pos2, vec2};

use super::genome::SECTORS;
use super::physics::Physics;
use super::state::Snake;
use super::think::Activity;
use super::vision::{Kind, Vision};
use crate::render::wiring::{self, Neuron, Wiring};
use crate::render::{network, theme};

/// Room for the names beside the inputs and the outputs, in points.
const LABEL_WIDTH: f32 = 46.0;

/// The rows between two groups of inputs, which leave a lone one room for its name.
const GAP: usize = 2;

/// Some inputs that have one name.
struct Group {
    name: &'static str,
    colour: Color32,
    levels: Vec<u8>,
    /// How far round they are turned, so that the snake's left is at the top.
    rotation: usize,
}

pub fn diagram(
    ui: &mut Ui,
    physics: &Physics,
    snake: &Snake,
    vision: &Vision,
    activity: &Activity,
) {
    let (painter, whole) = wiring::well(ui, &network::size_of_bytes(snake.network.source()));
    let area = whole.shrink2(vec2(LABEL_WIDTH + 8.0, 8.0));
    let mut layers = vec![inputs(&painter, area, &groups(physics, snake, vision))];
    let across =
        |layer: usize| ((layer + 1) as f32 / (activity.hidden.len() + 1) as f32).powf(0.85);
    layers.extend(activity.hidden.iter().enumerate().map(|(at, it)| hidden(area, across(at), it)));
    layers.push(outputs(&painter, area, activity));
    let mut shapes = Wiring::default();
    for (pair, neurons) in layers.windows(2).zip(snake.network.source().layers()) {
        let wires = pair[1].iter().zip(neurons).flat_map(|(to, (weights, _))| {
            pair[0].iter().zip(weights).map(move |(from, &weight)| (from, to, weight.into()))
        });
        shapes.wires(&wires.collect::<Vec<_>>(), 0.0);
    }
    shapes.paint(&painter, layers.iter().flatten());
    let (corner, turn) = (whole.right_bottom() - vec2(8.0, 6.0), activity.turn.share());
    wiring::label(
        &painter,
        corner,
        Align2::RIGHT_BOTTOM,
        &format!("turn {turn:+.2}"),
        theme::MUTED,
    );
}

/// In the genome's order.
fn groups(physics: &Physics, snake: &Snake, vision: &Vision) -> Vec<Group> {
    let inputs = vision.inputs();
    let seen = Kind::ALL.into_iter().zip(inputs.chunks(SECTORS)).map(|(kind, levels)| Group {
        name: kind.into(),
        colour: kind.colour(),
        levels: levels.into(),
        rotation: SECTORS / 2,
    });
    let own = |name, levels| Group { name, colour: theme::TEXT, levels, rotation: 0 };
    let extras = physics.topology().extra_inputs().iter().zip(snake.extra_levels(physics).0);
    let memory = (!snake.memory.is_empty()).then(|| own("memory", snake.memory.clone()));
    seen.chain(extras.map(|(input, level)| own(input.into(), vec![level]))).chain(memory).collect()
}

/// Lays out and names the inputs. Empty rows part each group from the next.
fn inputs(painter: &Painter, area: Rect, groups: &[Group]) -> Vec<Neuron> {
    let rows = groups.iter().map(|group| group.levels.len() + GAP).sum::<usize>() - GAP;
    let (height, mut first, mut neurons) = (area.height() / rows as f32, 0, Vec::new());
    let at = |row: f32| pos2(area.left(), area.top() + height * (row + 0.5));
    for &Group { name, colour, ref levels, rotation } in groups {
        let middle = at(first as f32 + (levels.len() - 1) as f32 / 2.0);
        wiring::label(painter, middle - vec2(9.0, 0.0), Align2::RIGHT_CENTER, name, colour);
        neurons.extend(levels.iter().enumerate().map(|(index, &level)| Neuron {
            at: at((first + (index + rotation) % levels.len()) as f32),
            activation: f32::from(level) / 255.0,
            colour,
            radius: (0.38 * height).min(4.0),
        }));
        first += levels.len() + GAP;
    }
    neurons
}

fn hidden(area: Rect, across: f32, levels: &[u8]) -> Vec<Neuron> {
    let height = 0.86 * area.height() / levels.len() as f32;
    let top = area.center().y - height * (levels.len() - 1) as f32 / 2.0;
    let neuron = |(index, &level): (usize, &u8)| Neuron {
        at: pos2(lerp(area.x_range(), across), top + height * index as f32),
        activation: f32::from(level) / 255.0,
        colour: theme::TEXT,
        radius: (0.42 * height).min(6.0),
    };
    levels.iter().enumerate().map(neuron).collect()
}

/// Lays out and names the outputs.
fn outputs(painter: &Painter, area: Rect, activity: &Activity) -> Vec<Neuron> {
    let neuron = |(activation, (side, down)): (f64, _)| {
        let at = pos2(area.right(), lerp(area.y_range(), down));
        wiring::label(painter, at + vec2(14.0, 0.0), Align2::LEFT_CENTER, side, theme::MUTED);
        Neuron { at, activation: activation as f32, colour: theme::ACCENT, radius: 9.0 }
    };
    activity.outputs.into_iter().zip([("right", 0.58), ("left", 0.42)]).map(neuron).collect()
}
