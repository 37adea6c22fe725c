//! A NEAT genome, compiled for play.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::genome::NeatGenome;
use crate::error::{Error, Result};
use crate::policy::mlp::{MAX_WIDTH, logistic};

/// With more inputs than this, a dot product over all of them is faster than visiting each.
const MOST_SPARSE_INPUTS: usize = 10;
/// The running sums of that dot product. Only a multiple of this many inputs can have one.
pub(crate) const LANES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Neuron {
    /// Its place among the inputs followed by the nodes.
    pub slot: usize,
    pub bias: f32,
    /// A weight for every input, if it reads many.
    pub dense: Option<Box<[[f32; LANES]]>>,
    /// The slots and weights of its other sources.
    pub sparse: Vec<(usize, f32)>,
    /// Whether a later neuron needs its activation.
    pub is_read: bool,
}

/// A feed-forward network of logistic neurons.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "NeatGenome", into = "NeatGenome")]
pub struct NeatNetwork {
    genome: NeatGenome,
    /// Each comes after its sources. Those that reach no output are left out.
    neurons: Vec<Neuron>,
}

impl NeatNetwork {
    /// Fails if an output or a connection's node is missing, or if the enabled connections form a cycle.
    pub fn new(genome: NeatGenome) -> Result<Self> {
        let refuse = |problem: String| Err(Error::Invalid(problem));
        let ([inputs, outputs], ids) = (genome.widths(), genome.output_ids());
        if inputs.min(outputs) == 0 || inputs.max(outputs) > MAX_WIDTH {
            return refuse(format!(
                "expected a network's inputs and outputs, found {inputs} and {outputs}"
            ));
        }
        if let Some(pair) = genome.nodes.windows(2).find(|pair| pair[0].id >= pair[1].id) {
            return refuse(format!(
                "expected each node once and in order, found node {} after {}",
                pair[1].id, pair[0].id
            ));
        }
        if !genome.nodes.iter().map(|node| node.id).take(outputs).eq(ids.clone()) {
            let (first, last) = (ids.start, ids.end - 1);
            return refuse(format!(
                "expected the output nodes {first} to {last}, found some missing"
            ));
        }
        let mut neurons: Vec<_> = (genome.nodes.iter().zip(inputs..))
            .map(|(node, slot)| Neuron { slot, bias: node.bias, ..Neuron::default() })
            .collect();
        let mut readers = vec![0; neurons.len()];
        for link in &genome.links {
            let (Some(from), Some(to)) =
                (genome.slot(link.from), genome.slot(link.to).filter(|&to| to >= inputs))
            else {
                return refuse(format!(
                    "expected connections between listed nodes and into no input, found {} to {}",
                    link.from, link.to
                ));
            };
            if link.enabled {
                neurons[to - inputs].sparse.push((from, link.weight));
                if let Some(source) = from.checked_sub(inputs) {
                    readers[source] += 1;
                }
            }
        }

        // Kahn's sort, backward: a neuron is placed once all its readers have been.
        let mut ready: Vec<_> = (0..neurons.len()).filter(|&index| readers[index] == 0).collect();
        let mut placed = Vec::new();
        while let Some(index) = ready.pop() {
            let neuron = std::mem::take(&mut neurons[index]);
            let matters = neuron.is_read || index < outputs;
            for source in neuron.sparse.iter().filter_map(|(slot, _)| slot.checked_sub(inputs)) {
                neurons[source].is_read |= matters;
                readers[source] -= 1;
                ready.extend((readers[source] == 0).then_some(source));
            }
            placed.extend(matters.then(|| neuron.packed(inputs)));
        }
        if readers.iter().any(|&left| left > 0) {
            return refuse(
                "expected a feed-forward network, found a cycle of enabled connections".into(),
            );
        }
        placed.reverse();
        Ok(Self { genome, neurons: placed })
    }

    /// What it was compiled from.
    pub fn genome(&self) -> &NeatGenome {
        &self.genome
    }

    /// Each neuron that reaches an output, after its sources.
    pub(crate) fn neurons(&self) -> &[Neuron] {
        &self.neurons
    }

    /// The outputs' sums. They rank as their logistics do, but never round into a tie.
    ///
    /// They are added to `outputs`. `activations` is left with each input, and then each node that is read.
    pub(crate) fn forward(
        &self,
        simd: Level,
        inputs: &[f32],
        activations: &mut Vec<f32>,
        outputs: &mut Vec<f32>,
    ) {
        let start = outputs.len();
        outputs.resize(start + self.genome.outputs as usize, 0.0);
        activations.resize(inputs.len() + self.genome.nodes.len(), 0.0);
        let (activations, outputs) = (&mut activations[..], &mut outputs[start..]);
        dispatch!(simd, _simd => {
            activations[..inputs.len()].copy_from_slice(inputs);
            for neuron in &self.neurons {
                let mut sum = neuron.bias + match &neuron.dense {
                    Some(weights) => dot(weights, inputs.as_chunks().0),
                    None => 0.0,
                };
                for &(slot, weight) in &neuron.sparse {
                    sum += weight * activations[slot];
                }
                if let Some(output) = outputs.get_mut(neuron.slot - inputs.len()) {
                    *output = sum;
                }
                if neuron.is_read {
                    activations[neuron.slot] = logistic(sum);
                }
            }
        });
    }
}

impl Neuron {
    fn packed(mut self, inputs: usize) -> Self {
        let is_input = |&(slot, _): &(usize, f32)| slot < inputs;
        let read = self.sparse.iter().filter(|source| is_input(source)).count();
        if read > MOST_SPARSE_INPUTS && inputs.is_multiple_of(LANES) {
            let dense = self.dense.insert(vec![[0.0; LANES]; inputs / LANES].into());
            for (slot, weight) in self.sparse.extract_if(.., |source| is_input(source)) {
                dense.as_flattened_mut()[slot] += weight;
            }
            self.sparse.shrink_to_fit();
        }
        self
    }
}

/// Running sums let it vectorise, in one order on every CPU. An ONNX export keeps that order.
#[inline(always)]
fn dot(a: &[[f32; LANES]], b: &[[f32; LANES]]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    (0..LANES / 2).map(|lane| sums[lane] + sums[lane + LANES / 2]).sum()
}

/// Fitness is only a note.
impl PartialEq for NeatNetwork {
    fn eq(&self, other: &Self) -> bool {
        (&self.genome.nodes, &self.genome.links) == (&other.genome.nodes, &other.genome.links)
    }
}

impl TryFrom<NeatGenome> for NeatNetwork {
    type Error = Error;

    fn try_from(genome: NeatGenome) -> Result<Self> {
        Self::new(genome)
    }
}

impl From<NeatNetwork> for NeatGenome {
    fn from(network: NeatNetwork) -> Self {
        network.genome
    }
}
