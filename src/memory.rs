//! Refusing a job that cannot fit in memory, before it allocates.

use std::fmt::Display;

use indicatif::HumanBytes;
use sysinfo::{
    CGroupLimits, MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System,
};

use crate::error::{Error, Result};

/// Fails, with both sizes, if a job needs more bytes than are free or allowed.
pub fn require(job: impl Display, needed: u64) -> Result<()> {
    require_free(&job, needed)?;
    // Reserving touches no page, and fails under a cap such as `ulimit -v`.
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(needed.try_into().unwrap_or(usize::MAX));
    std::hint::black_box(trial);
    reserved.map_err(|_| refusal(job, needed, "this process may not take that much"))
}

fn require_free(job: impl Display, needed: u64) -> Result<()> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    // A system that will not say what it has is no reason to refuse a job.
    let Ok(mut system) = System::new_with_specifics(memory) else { return Ok(()) };
    let container = own_cgroup(&mut system).or_else(|| system.cgroup_limits());
    let container =
        container.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let available = system.available_memory().min(container);
    if needed <= available {
        return Ok(());
    }
    Err(refusal(job, needed, format_args!("{} is available", HumanBytes(available))))
}

/// The limits that Slurm or systemd has put on this process. The system's are only those of a container.
fn own_cgroup(system: &mut System) -> Option<CGroupLimits> {
    let pid = sysinfo::get_current_pid().ok()?;
    let only_existence = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_existence);
    system.process(pid)?.cgroup_limits()
}

fn refusal(job: impl Display, needed: u64, shortfall: impl Display) -> Error {
    Error::Invalid(format!("{job} needs about {} of memory, and {shortfall}", HumanBytes(needed)))
}
