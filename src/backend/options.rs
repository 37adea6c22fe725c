//! Which hardware to use. None of it changes a result.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::resident::ResidentTuning;
use super::simd::SimdLevel;
use crate::error::{Error, Result, check_range};

/// Where snakes sense and think.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BackendKind {
    /// The CPU, with every GPU that pays for the job, but never a software adapter.
    #[default]
    Auto,
    /// SIMD on the CPU's cores.
    Cpu,
    /// Compute shaders, with physics on the CPU.
    Gpu,
    /// Whole episodes in compute shaders. It cannot run `classic`.
    GpuResident,
}

/// How to open a [`Backend`](super::Backend).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BackendOptions {
    /// Where snakes sense and think.
    pub backend: BackendKind,
    /// CPU threads. The default is one for each core.
    pub threads: Option<usize>,
    /// An index into [`adapters`](crate::gpu::adapters), or part of a name. It makes `auto` mean `gpu`.
    pub adapter: Option<String>,
    /// The instruction set. The default is the best that the CPU has.
    pub simd: Option<SimdLevel>,
    /// With no `adapter`, [which of several equal GPUs](crate::gpu::best_adapter) to take.
    pub gpu_turn: usize,
    /// Used by `gpu-resident`.
    pub resident: ResidentTuning,
}

impl BackendOptions {
    /// The default options for one kind of backend.
    pub fn of(backend: BackendKind) -> Self {
        Self { backend, ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.backend == BackendKind::Cpu && self.adapter.is_some() {
            return Err(Error::Invalid(
                "an `adapter` was chosen, but the `cpu` backend uses none".into(),
            ));
        }
        self.resident.validate()?;
        check_range("threads", self.threads.unwrap_or(1), 1..=1024)
    }
}
