//! Any policy's network, live.

use egui::{Align2, Painter, Rect, Ui, lerp, pos2, vec2};
use fearless_simd::Level;

use super::wiring::{self, Neuron, Wiring};
use super::{palette, theme};
use crate::env::{Actions, Observations, Spec, counted};
use crate::error::Result;
use crate::policy::{Actor, ByteNetwork, NeatGenome, NeatNetwork, Policy, first_maximum};

/// With less height than this for each output, in points, only the one that wins is named.
const NAME_HEIGHT: f32 = 40.0;
/// Room for the names beside the inputs and the outputs, in points.
const LABEL_WIDTH: f32 = 58.0;

/// Fills the rest of a panel with what a policy makes of an observation.
pub fn diagram(ui: &mut Ui, spec: &Spec, actor: &mut Actor, observation: &[f32]) {
    if let Some(table) = actor.policy().as_table() {
        return super::values::bars(ui, spec, table, observation);
    }
    let (painter, whole) = wiring::well(ui, &size(spec, actor.policy()));
    let area = whole.shrink2(vec2(LABEL_WIDTH, 10.0));
    if let Err(error) = draw(&painter, area, spec, actor, observation) {
        wiring::label(
            &painter,
            area.center(),
            Align2::CENTER_CENTER,
            &error.to_string(),
            theme::NEGATIVE,
        );
    }
}

/// What a network is made of.
fn size(spec: &Spec, policy: &Policy) -> String {
    let [inputs, outputs] = spec.widths();
    match (policy.as_bytes(), policy.as_neat().map(NeatNetwork::genome)) {
        (Some(network), _) => size_of_bytes(network),
        (_, Some(NeatGenome { nodes, links, .. })) => {
            let on = links.iter().filter(|link| link.enabled).count();
            let hidden = counted(nodes.len() - outputs, "hidden nodes");
            format!("{hidden}, {}, {} more disabled", counted(on, "connections"), links.len() - on)
        }
        _ => format!(
            "{}, {}; lines show what each adds now",
            counted(inputs, "inputs"),
            counted(outputs, "outputs")
        ),
    }
}

pub(crate) fn size_of_bytes(network: &ByteNetwork) -> String {
    format!("{}, {}", network.shape(), counted(network.genome().len() - 1, "weights"))
}

fn draw(
    painter: &Painter,
    area: Rect,
    spec: &Spec,
    actor: &mut Actor,
    observation: &[f32],
) -> Result<()> {
    let mut neurons = inputs(painter, area, &spec.observations, observation);
    neurons.extend(outputs(painter, area, spec.actions, actor.outputs(observation)?));
    let ends = neurons.len();
    // NEAT's structure is what there is to see, so all of it shows, and what has grown stands out.
    let sets = match actor.policy().as_neat() {
        Some(network) => {
            let wires = neat_wires(area, network, observation, &mut neurons).into_iter();
            let (direct, grown) = wires.partition(|&(from, to, _)| from.max(to) < ends);
            vec![(direct, 0.1), (grown, 0.7)]
        }
        None => vec![(influences(spec, actor, observation)?, 0.0)],
    };
    let mut shapes = Wiring::default();
    for (wires, floor) in sets {
        let wires =
            wires.into_iter().map(|(from, to, weight)| (&neurons[from], &neurons[to], weight));
        shapes.wires(&Vec::from_iter(wires), floor);
    }
    shapes.paint(painter, &neurons);
    Ok(())
}

/// Two places among the neurons, and a weight.
type Wire = (usize, usize, f32);

/// Its connections, after laying out its hidden nodes.
fn neat_wires(
    area: Rect,
    network: &NeatNetwork,
    observation: &[f32],
    neurons: &mut Vec<Neuron>,
) -> Vec<Wire> {
    let (genome, mut activations) = (network.genome(), Vec::new());
    network.forward(Level::new(), observation, &mut activations, &mut Vec::new());
    let hidden = &activations[neurons.len()..];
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
    links
        .filter_map(|link| Some((genome.slot(link.from)?, genome.slot(link.to)?, link.weight)))
        .collect()
}

/// A model may have any layers, so each wire is what an input adds to an output's lead just now. For
/// an input of zero, it is what a 1 would add.
fn influences(spec: &Spec, actor: &mut Actor, observation: &[f32]) -> Result<Vec<Wire>> {
    let [inputs, outputs] = spec.widths();
    let mut variants = observation.repeat(inputs + 1);
    for (input, &level) in observation.iter().enumerate() {
        variants[input * inputs + input] = f32::from(level == 0.0);
    }
    let scores: Vec<_> = actor.outputs(&variants)?.chunks(outputs).collect();
    let lead = |scores: &[f32], output: usize| match spec.actions {
        Actions::Discrete(_) => scores[output] - scores.iter().sum::<f32>() / outputs as f32,
        Actions::Continuous(_) => scores[output],
    };
    let mut wires = Vec::new();
    for (input, &level) in observation.iter().enumerate() {
        for output in 0..outputs {
            let change = lead(scores[inputs], output) - lead(scores[input], output);
            wires.push((input, inputs + output, if level == 0.0 { -change } else { change }));
        }
    }
    Ok(wires)
}

/// Lays out the inputs and names their groups, with an empty row between each two.
fn inputs(painter: &Painter, area: Rect, kind: &Observations, levels: &[f32]) -> Vec<Neuron> {
    let row = area.height() / (levels.len() + kind.groups.len().saturating_sub(1)) as f32;
    let at = |rows: f32| pos2(area.left(), area.top() + row * (rows + 0.5));
    let colour = |group: usize| [theme::ACCENT, theme::MEAN][group % 2];
    for (group, (name, inputs)) in kind.groups.iter().enumerate() {
        let middle = at((inputs.start + inputs.end) as f32 / 2.0 - 0.5 + group as f32);
        wiring::label(painter, middle - vec2(11.0, 0.0), Align2::RIGHT_CENTER, name, colour(group));
    }
    let neuron = |(input, level): (usize, &f32)| {
        let group = kind.groups.partition_point(|(_, inputs)| inputs.end <= input);
        Neuron {
            at: at((input + group) as f32),
            activation: level.abs().min(1.0),
            colour: colour(group),
            radius: (0.42 * row).min(6.0),
        }
    };
    levels.iter().enumerate().map(neuron).collect()
}

/// Lays out and names the outputs. Of discrete actions, the one that wins is lit.
fn outputs(painter: &Painter, area: Rect, actions: Actions, values: &[f32]) -> Vec<Neuron> {
    let neuron = |(index, (name, &value)): (usize, (&&str, &f32))| {
        let (are_many, down) = (
            area.height() < NAME_HEIGHT * values.len() as f32,
            (index as f32 + 0.5) / values.len() as f32,
        );
        let down = if are_many { 0.05 + 0.9 * down } else { 0.15 + 0.7 * down };
        let at = pos2(area.right(), lerp(area.y_range(), down));
        let (activation, text) = match actions {
            Actions::Discrete(_) => {
                (f32::from(index == first_maximum(values)), format!("{name}\n{value:.1}"))
            }
            Actions::Continuous(_) => {
                (value.abs().min(1.0), format!("{name}\n{:+.2}", value.clamp(-1.0, 1.0)))
            }
        };
        if !are_many || activation > 0.0 {
            // A long name takes several lines.
            let at = area.shrink2(vec2(0.0, if are_many { 30.0 } else { 0.0 })).clamp(at);
            wiring::label(
                painter,
                at + vec2(13.0, 0.0),
                Align2::LEFT_CENTER,
                &text.replace(' ', "\n"),
                theme::MUTED,
            );
        }
        Neuron {
            at,
            activation,
            colour: palette::GOLD,
            radius: (0.36 * area.height() / values.len() as f32).min(9.0),
        }
    };
    actions.names().iter().zip(values).enumerate().map(neuron).collect()
}
