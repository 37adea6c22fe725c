//! A NEAT network, as it is bred and saved.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::grid::{Direction, Survey};

/// A neuron that is not an input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// One of [`NeatGenome::OUTPUTS`], or above them if it is hidden.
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
    /// What it scored in training. It has no effect on play.
    pub fitness: f64,
    /// The outputs and then the hidden nodes, in the order of their ids.
    pub nodes: Vec<Node>,
    /// A run keeps them in the order of their innovations.
    pub links: Vec<Link>,
}

impl NeatGenome {
    /// The ids of the inputs.
    pub const INPUTS: Range<u32> = 0..Survey::LEN as u32;
    /// The ids of the outputs, one for each [`Direction`].
    pub const OUTPUTS: Range<u32> =
        Self::INPUTS.end..Self::INPUTS.end + Direction::ALL.len() as u32;

    /// Where an id is among the inputs followed by the nodes.
    pub(crate) fn slot(&self, id: u32) -> Option<usize> {
        match Self::INPUTS.contains(&id) {
            true => Some(id as usize),
            false => self
                .nodes
                .binary_search_by_key(&id, |node| node.id)
                .ok()
                .map(|index| Survey::LEN + index),
        }
    }
}
