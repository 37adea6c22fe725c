//! Which hardware to use. None of it changes a result.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::simd::SimdLevel;
use super::tuning::ResidentTuning;
use crate::error::{Error, Result, check_range};

/// Where episodes are played.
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
    /// Where episodes are played.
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

    /// The same on the CPU, for work that no GPU can do, for a reason. It fails if a GPU was asked for.
    pub fn on_cpu(&self, reason: impl std::fmt::Display) -> Result<Self> {
        match (self.backend, &self.adapter) {
            (BackendKind::Auto, None) | (BackendKind::Cpu, _) => {
                Ok(Self { backend: BackendKind::Cpu, ..self.clone() })
            }
            _ => Err(Error::Invalid(format!(
                "{reason} runs only on the CPU's cores, and on no GPU backend or adapter; use `cpu` or `auto`"
            ))),
        }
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

/// What a backend is wanted for, which is what `auto` chooses by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// Playing about this many [episodes](super::Episodes) at a time.
    Episodes(usize),
    /// Playing a few ticks at a time, for about this many players that are each alone.
    SoloEnvs(usize),
    /// The same, for players that share environments. It rules out `gpu-resident`.
    SharedEnvs(usize),
}

impl Default for Demand {
    fn default() -> Self {
        Self::Episodes(1)
    }
}
