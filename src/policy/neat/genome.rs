//! A NEAT network, as it is bred and saved.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A neuron that is not an input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// One of [`NeatGenome::output_ids`], or above them if it is hidden.
    pub id: u32,
    /// Added to its sum.
    pub bias: f32,
}

/// A connection.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// The id of an input or a node.
    pub from: u32,
    /// The id of a node.
    pub to: u32,
    /// Multiplies what it carries.
    pub weight: f32,
    /// If not, it carries nothing, but is still inherited.
    pub enabled: bool,
    /// The same in every genome of a run that has this connection.
    pub innovation: u32,
}

/// Nodes and connections. Its [`Display`](std::fmt::Display) is the text of a `.genome` file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NeatGenome {
    /// How many inputs it has.
    pub inputs: u32,
    /// How many outputs.
    pub outputs: u32,
    /// What it scored in training. It has no effect on play.
    pub fitness: f64,
    /// The outputs and then the hidden nodes, in the order of their ids.
    pub nodes: Vec<Node>,
    /// A run keeps them in the order of their innovations.
    pub links: Vec<Link>,
}

impl NeatGenome {
    /// The inputs and outputs of any genome in a `.genome` file.
    pub const FILE_WIDTHS: [usize; 2] = [64, 4];

    /// One with no nodes yet, for this many inputs and outputs.
    pub fn empty([inputs, outputs]: [usize; 2]) -> Self {
        Self { inputs: inputs as u32, outputs: outputs as u32, ..Self::default() }
    }

    /// Its inputs and its outputs.
    pub fn widths(&self) -> [usize; 2] {
        [self.inputs as usize, self.outputs as usize]
    }

    /// The ids of the outputs. Those below are the inputs'.
    pub fn output_ids(&self) -> Range<u32> {
        self.inputs..self.inputs.saturating_add(self.outputs)
    }

    /// Where an id is among the inputs followed by the nodes.
    pub(crate) fn slot(&self, id: u32) -> Option<usize> {
        if id < self.inputs {
            return Some(id as usize);
        }
        let index = self.nodes.binary_search_by_key(&id, |node| node.id).ok()?;
        Some(self.inputs as usize + index)
    }
}
