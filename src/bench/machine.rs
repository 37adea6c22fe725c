//! The hardware that a benchmark ran on.

use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::backend::SimdLevel;
use crate::gpu::adapters;

/// The hardware.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Machine {
    /// The CPU's name for itself.
    pub cpu: String,
    /// The threads that it can run at once.
    pub threads: usize,
    /// Its instruction sets, best first.
    pub simd: Vec<SimdLevel>,
    /// The operating system.
    pub os: String,
    /// Each GPU adapter, with its kind and its driver.
    pub adapters: Vec<String>,
}

impl Machine {
    pub(super) fn detect(with_gpus: bool) -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()))
                .ok();
        let cpu = system.as_ref().and_then(|system| system.cpus().first());
        Self {
            cpu: cpu.map_or("an unknown CPU", |cpu| cpu.brand().trim()).into(),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            simd: SimdLevel::available(),
            os: System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into()),
            adapters: with_gpus
                .then(adapters)
                .into_iter()
                .flatten()
                .map(ToString::to_string)
                .collect(),
        }
    }
}
