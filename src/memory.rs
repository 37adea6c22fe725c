//! Refusing a job that cannot fit in memory, before it allocates.

use indicatif::HumanBytes;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::error::{Error, Result};

/// Fails, with both sizes, if a job needs more bytes than are free.
pub fn require(job: impl std::fmt::Display, needed: u64) -> Result<()> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    // A system that will not say what it has is no reason to refuse a job.
    let Ok(system) = System::new_with_specifics(memory) else { return Ok(()) };
    let container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let available = system.available_memory().min(container);
    if needed <= available {
        return Ok(());
    }
    let (needed, available) = (HumanBytes(needed), HumanBytes(available));
    Err(Error::Invalid(format!(
        "{job} needs about {needed} of memory, and {available} is available"
    )))
}
