//! A NEAT genome, compiled for play.

use serde::{Deserialize, Serialize};

use super::NeatGenome;
use crate::error::{Error, Result};
use crate::grid::Survey;

/// With more inputs than this, a dot product over all of them is faster than visiting each.
const MOST_SPARSE_INPUTS: usize = 10;
const OUTPUTS: usize = (NeatGenome::OUTPUTS.end - NeatGenome::OUTPUTS.start) as usize;

#[derive(Clone, Debug, Default)]
pub(crate) struct Neuron {
    /// Its place among the inputs followed by the nodes.
    pub slot: usize,
    pub bias: f32,
    /// A weight for every input, if it reads many.
    pub dense: Option<Box<[f32; Survey::LEN]>>,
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
        if let Some(pair) = genome.nodes.windows(2).find(|pair| pair[0].id >= pair[1].id) {
            return refuse(format!(
                "expected each node once and in order, found node {} after {}",
                pair[1].id, pair[0].id
            ));
        }
        if !genome.nodes.iter().map(|node| node.id).take(OUTPUTS).eq(NeatGenome::OUTPUTS) {
            return refuse("expected the output nodes 64 to 67, found some missing".into());
        }
        let mut neurons: Vec<_> = (genome.nodes.iter().zip(Survey::LEN..))
            .map(|(node, slot)| Neuron { slot, bias: node.bias, ..Neuron::default() })
            .collect();
        let mut readers = vec![0; neurons.len()];
        for link in &genome.links {
            let (Some(from), Some(to @ Survey::LEN..)) =
                (genome.slot(link.from), genome.slot(link.to))
            else {
                return refuse(format!(
                    "expected connections between listed nodes and into no input, found {} to {}",
                    link.from, link.to
                ));
            };
            if link.enabled {
                neurons[to - Survey::LEN].sparse.push((from, link.weight));
                from.checked_sub(Survey::LEN).into_iter().for_each(|source| readers[source] += 1);
            }
        }

        // Kahn's sort, backward: a neuron is placed once all its readers have been.
        let mut ready: Vec<_> = (0..neurons.len()).filter(|&index| readers[index] == 0).collect();
        let mut placed = Vec::new();
        while let Some(index) = ready.pop() {
            let neuron = std::mem::take(&mut neurons[index]);
            let matters = neuron.is_read || index < OUTPUTS;
            for source in neuron.sparse.iter().filter_map(|(slot, _)| slot.checked_sub(Survey::LEN))
            {
                neurons[source].is_read |= matters;
                readers[source] -= 1;
                ready.extend((readers[source] == 0).then_some(source));
            }
            placed.extend(matters.then(|| neuron.packed()));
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
    /// `levels` is left with the activation of each input, and then of each node that is read.
    pub fn think(&self, survey: &Survey, levels: &mut Vec<f32>) -> [f32; OUTPUTS] {
        levels.resize(Survey::LEN + self.genome.nodes.len(), 0.0);
        levels[..Survey::LEN].copy_from_slice(&survey.0);
        let mut outputs = [0.0; OUTPUTS];
        for neuron in &self.neurons {
            let start =
                neuron.bias + neuron.dense.as_ref().map_or(0.0, |weights| dot(weights, &survey.0));
            let sum = neuron
                .sparse
                .iter()
                .fold(start, |sum, &(slot, weight)| sum + weight * levels[slot]);
            if let Some(output) = outputs.get_mut(neuron.slot - Survey::LEN) {
                *output = sum;
            }
            if neuron.is_read {
                levels[neuron.slot] = 1.0 / (1.0 + libm::expf(-sum));
            }
        }
        outputs
    }
}

impl Neuron {
    fn packed(mut self) -> Self {
        let is_input = |&(slot, _): &(usize, f32)| slot < Survey::LEN;
        if self.sparse.iter().filter(|source| is_input(source)).count() > MOST_SPARSE_INPUTS {
            let dense = self.dense.insert(Box::new([0.0; Survey::LEN]));
            self.sparse
                .extract_if(.., |source| is_input(source))
                .for_each(|(slot, weight)| dense[slot] += weight);
            self.sparse.shrink_to_fit();
        }
        self
    }
}

/// Eight running sums let it vectorise, in one order on every CPU. An ONNX export keeps that order.
fn dot(a: &[f32; Survey::LEN], b: &[f32; Survey::LEN]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    (0..4).map(|lane| sums[lane] + sums[lane + 4]).sum()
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
