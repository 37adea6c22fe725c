//! The flags that choose what to run on.

use super::output;
use crate::backend::{Backend, BackendKind, SimdLevel};
use crate::run::Overrides;

#[derive(clap::Args)]
#[command(next_help_heading = "Hardware (it never changes a result)")]
pub struct HardwareArgs {
    /// Where episodes are played [default: auto]
    #[arg(long)]
    backend: Option<BackendKind>,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The GPU to use: its number in `snakepit devices`, or part of its name
    #[arg(long, value_name = "N|NAME")]
    adapter: Option<String>,
    /// The CPU's instruction set [default: its best]
    #[arg(long, value_name = "LEVEL")]
    simd: Option<SimdLevel>,
}

impl HardwareArgs {
    pub fn overrides(&self) -> Overrides {
        let Self { backend, threads, simd, .. } = *self;
        Overrides { backend, threads, simd, adapter: self.adapter.clone(), ..Overrides::default() }
    }
}

/// Tells the user what was chosen, and why.
pub fn announce(backend: &Backend) {
    let (rank, ranks) = (backend.cluster().rank(), backend.cluster().ranks());
    let whose = if ranks > 1 { format!(" of rank {rank} of {ranks}") } else { String::new() };
    output::note_once(format!("Backend{whose}: {backend}"));
    announce_note(backend);
}

/// Shows the backend's note, if it is new.
pub fn announce_note(backend: &Backend) {
    if let Some(note) = backend.note().filter(|_| backend.cluster().rank() == 0) {
        output::note_once(format!("Note: {note}"));
    }
}
