//! `snakepit devices`

use super::output;
use crate::backend::SimdLevel;
use crate::env::counted;
use crate::gpu::{adapters, best_adapter};

pub fn run() -> anyhow::Result<()> {
    let levels: Vec<_> = SimdLevel::available().iter().map(ToString::to_string).collect();
    output::result(format_args!(
        "cpu    {}; SIMD levels: {}",
        counted(rayon::current_num_threads(), "threads"),
        levels.join(", ")
    ))?;
    for (index, adapter) in adapters().iter().enumerate() {
        let hidden = if adapter.is_visible() { "" } else { " (not in CUDA_VISIBLE_DEVICES)" };
        output::result(format_args!("gpu {index}  {adapter}{hidden}"))?;
    }
    match best_adapter(0) {
        Ok(best) if best.is_software() => output::note(
            "`auto` never uses a software adapter; `--backend gpu` and `gpu-resident` do.",
        ),
        Ok(_) => output::note("Pick one with `--adapter N`."),
        Err(none) => output::note(format_args!("Note: {none}")),
    }
    Ok(())
}
