//! Running any ONNX model with one input and one output.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use rten::{Dimension, RunOptions, ThreadPool, ValueView};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use crate::error::{Error, Result};

thread_local! {
    /// The runtime works only on threads of its own. Each of ours gets one, so that a job keeps to its cores.
    static POOL: RefCell<Option<Arc<ThreadPool>>> = const { RefCell::new(None) };
}

fn pool() -> Arc<ThreadPool> {
    let new = || Arc::new(ThreadPool::with_num_threads(1));
    POOL.with_borrow_mut(|pool| Arc::clone(pool.get_or_insert_with(new)))
}

/// Does some work on the runtime's thread. Each run of a model in it is then spared waking that thread.
pub fn on_runtime_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = pool();
    pool.run(|| {
        let before = POOL.replace(Some(Arc::clone(&pool)));
        let result = work();
        POOL.set(before);
        result
    })
}

/// A model that [RTen](https://github.com/robertknight/rten) runs. Its sums follow the CPU's kernels, so
/// their last bits may differ between machines.
pub struct OnnxModel {
    bytes: Vec<u8>,
    model: Box<rten::Model>,
    /// As it is declared.
    input: Vec<Dimension>,
}

impl OnnxModel {
    /// Loads the contents of an `.onnx` file, with its weights inside it.
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let refuse = |found: String| {
            Error::Invalid(format!(
                "expected an ONNX model with one input and one output, found {found}"
            ))
        };
        let model = rten::Model::load(bytes.clone())
            .map_err(|cause| refuse(format!("one that cannot be loaded ({cause})")))?;
        match [model.input_ids().len(), model.output_ids().len()] {
            [1, 1] => Ok(Self {
                bytes,
                input: model.input_shape(0).unwrap_or_default(),
                model: model.into(),
            }),
            [inputs, outputs] => Err(refuse(crate::policy::widths_in_words([inputs, outputs]))),
        }
    }

    /// The file that it came from.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What it is, if it does not have these inputs and outputs.
    pub(in crate::policy) fn misfit(&self, widths: [usize; 2]) -> Option<String> {
        self.run(&vec![0.0; widths[0]], widths, &mut Vec::new()).err()
    }

    /// Adds its outputs for some observations to a list. An error says what was found.
    pub(in crate::policy) fn run(
        &self,
        observations: &[f32],
        [inputs, outputs]: [usize; 2],
        all: &mut Vec<f32>,
    ) -> Result<(), String> {
        let fits = |side: &Dimension| !matches!(side, Dimension::Fixed(side) if *side != inputs);
        let shape = match &self.input[..] {
            [side] if fits(side) => vec![inputs],
            [Dimension::Fixed(1), side] if fits(side) => vec![1, inputs],
            [Dimension::Symbolic(_), side] if fits(side) => {
                vec![observations.len() / inputs, inputs]
            }
            declared => return Err(format!("an input of shape {declared:?}")),
        };
        let options = RunOptions::default().with_thread_pool(Some(pool()));
        for rows in observations.chunks(shape.iter().product::<usize>().max(1)) {
            let input = ValueView::from_shape(&shape, rows).map_err(|cause| cause.to_string())?;
            let output = (self.model.run_one(input.into(), Some(options.clone())))
                .map_err(|cause| format!("one that fails on {shape:?} ({cause})"))?;
            let output =
                output.into_tensor::<f32>().ok_or("an output of another type")?.into_data();
            let rows = rows.len() / inputs;
            if output.len() != rows * outputs {
                return Err(crate::policy::widths_in_words([inputs, output.len() / rows]));
            }
            if !output.iter().all(|value| value.is_finite()) {
                return Err("outputs that are not finite".into());
            }
            all.extend(output);
        }
        Ok(())
    }
}

impl PartialEq for OnnxModel {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl fmt::Debug for OnnxModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OnnxModel(crc32 {:08x})", crc32fast::hash(&self.bytes))
    }
}

impl Serialize for OnnxModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.bytes)
    }
}

impl<'de> Deserialize<'de> for OnnxModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(ByteBuf::deserialize(deserializer)?.into_vec()).map_err(serde::de::Error::custom)
    }
}
