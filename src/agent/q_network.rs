//! Any ONNX model from 14 inputs to 3 outputs.
//!
//! The inputs are bits. So the runtime is asked once about each pattern, and play is a table lookup.

use std::fmt;

use rten::{Dimension, RunOptions, ThreadPool, ValueView};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::perceptron::Perceptron;
use crate::error::{Error, Result};
use crate::grid::Glance;

const EXPECTED: &str =
    "expected an ONNX model from float32 [14] or [batch, 14] to [3] or [batch, 3]";
/// Patterns in one run of a model that takes batches of any size.
const BATCH: usize = 256;

/// The worth of going straight, right and left, for every glance.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ByteBuf", into = "ByteBuf")]
pub struct QNetwork {
    onnx: Vec<u8>,
    values: Vec<[f32; Self::OUTPUTS]>,
}

impl QNetwork {
    /// Straight, right and left.
    pub const OUTPUTS: usize = 3;

    /// Runs the contents of an `.onnx` file.
    pub fn from_onnx(onnx: Vec<u8>) -> Result<Self> {
        // The runtime's sums follow the CPU's kernels, which must not decide how a run goes.
        let own = Perceptron::from_onnx(&onnx);
        let own = own.map(|network| network.layers().values(&Glance::all().collect::<Vec<_>>()));
        let values = (own.map_or_else(|| tabulate(&onnx), Ok))
            .and_then(|values| match values.as_flattened().iter().all(|value| value.is_finite()) {
                true => Ok(values),
                false => Err("outputs that are not finite".into()),
            })
            .map_err(|found| Error::Invalid(format!("{EXPECTED}, found {found}")))?;
        Ok(Self { onnx, values })
    }

    /// The file that it came from.
    pub fn onnx(&self) -> &[u8] {
        &self.onnx
    }

    /// Its outputs.
    pub fn values(&self, glance: Glance) -> [f32; Self::OUTPUTS] {
        self.values[glance.index()]
    }
}

/// An error says what was found.
pub(crate) fn tabulate(onnx: &[u8]) -> Result<Vec<[f32; QNetwork::OUTPUTS]>, String> {
    let model = rten::Model::load(onnx.into())
        .map_err(|cause| format!("one that cannot be loaded ({cause})"))?;
    if let counts @ ([0 | 2.., _] | [_, 0 | 2..]) =
        [model.input_ids().len(), model.output_ids().len()]
    {
        return Err(format!("{} inputs and {} outputs", counts[0], counts[1]));
    }
    let declared = model.input_shape(0).unwrap_or_default();
    let shape = match declared[..] {
        [Dimension::Fixed(Glance::LEN) | Dimension::Symbolic(_)] => vec![Glance::LEN],
        [
            ref rows @ (Dimension::Fixed(1) | Dimension::Symbolic(_)),
            Dimension::Fixed(Glance::LEN) | Dimension::Symbolic(_),
        ] => {
            vec![if *rows == Dimension::Fixed(1) { 1 } else { BATCH }, Glance::LEN]
        }
        _ => return Err(format!("an input of shape {declared:?}")),
    };
    let rows = shape.iter().product::<usize>() / Glance::LEN;
    let inputs: Vec<_> = Glance::all().map(Glance::inputs).collect();
    // These runs are small, and a run may have been told to keep to one thread.
    let options =
        RunOptions::default().with_thread_pool(Some(ThreadPool::with_num_threads(1).into()));
    let mut values = Vec::with_capacity(Glance::COUNT);
    for inputs in inputs.chunks(rows) {
        let input = ValueView::from_shape(&shape, inputs.as_flattened())
            .map_err(|cause| cause.to_string())?;
        let output = model
            .run_one(input.into(), Some(options.clone()))
            .map_err(|cause| format!("one that fails on {shape:?} ({cause})"))?;
        let output = output.into_tensor::<f32>().ok_or("an output of another type")?.into_data();
        if output.len() != rows * QNetwork::OUTPUTS {
            return Err(format!("{} outputs", output.len() / rows));
        }
        values.extend_from_slice(output.as_chunks().0);
    }
    Ok(values)
}

impl fmt::Debug for QNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "QNetwork(crc32 {:08x})", crc32fast::hash(&self.onnx))
    }
}

impl TryFrom<ByteBuf> for QNetwork {
    type Error = Error;

    fn try_from(onnx: ByteBuf) -> Result<Self> {
        Self::from_onnx(onnx.into_vec())
    }
}

impl From<QNetwork> for ByteBuf {
    fn from(network: QNetwork) -> Self {
        network.onnx.into()
    }
}
