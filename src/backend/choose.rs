//! Whether to use a GPU, and whether the one chosen can be trusted.

use std::time::{Duration, Instant};

use super::gpu::Gpu;
use super::options::{BackendKind, BackendOptions};
use super::{Backend, Work, cpu, sample};
use crate::error::{Error, Result};
use crate::gpu::{self, Adapter};

/// Below this, a round trip to a GPU takes longer than the CPU takes to think for every snake.
const FEWEST_FOR_GPU: usize = 2048;
/// `auto` times no more snakes than this, so that it chooses quickly.
const MOST_IN_RACE: usize = 65_536;

/// Gives a new backend the GPU that the options call for, if any, and a note on the choice.
pub fn equip(backend: &mut Backend, options: &BackendOptions, snakes: usize) -> Result<()> {
    match (options.backend, &options.adapter) {
        (BackendKind::Cpu, _) => {}
        (BackendKind::Auto, None) => {
            let reason = choose(backend, gpu::adapters().first(), snakes).unwrap_or_else(|error| {
                backend.gpu = None;
                error.to_string()
            });
            backend.note = Some(format!("auto chose the {}: {reason}", backend.kind()));
        }
        (_, wanted) => {
            let adapter = gpu::find_adapter(wanted.as_deref())?;
            attach(backend, adapter)?;
            backend.note = adapter.is_software().then(|| {
                format!(
                    "{} is a software adapter: it runs the shaders on the CPU, and slowly",
                    adapter.name()
                )
            });
        }
    }
    Ok(())
}

/// Attaches the adapter if it pays, and says why it does or does not.
fn choose(backend: &mut Backend, best: Option<&Adapter>, snakes: usize) -> Result<String> {
    match best {
        None => Ok("no GPU adapter was found".into()),
        Some(adapter) if adapter.is_software() => {
            Ok(format!("the only adapter, {}, is software", adapter.name()))
        }
        Some(_) if snakes < FEWEST_FOR_GPU => {
            Ok(format!("a GPU does not pay for fewer than {FEWEST_FOR_GPU} snakes"))
        }
        Some(adapter) => race(backend, adapter, snakes.min(MOST_IN_RACE)),
    }
}

/// Times the CPU and then the adapter on the same arenas, and keeps the faster.
fn race(backend: &mut Backend, adapter: &Adapter, snakes: usize) -> Result<String> {
    let arenas = sample::arenas(&backend.physics, snakes);
    let time = |backend: &mut Backend| -> Result<Duration> {
        let mut arenas = arenas.clone();
        backend.advance(&mut arenas, 1)?;
        let started = Instant::now();
        backend.advance(&mut arenas, 16)?;
        Ok(started.elapsed())
    };
    let on_cpu = time(backend)?;
    attach(backend, adapter)?;
    let speedup = on_cpu.div_duration_f64(time(backend)?);
    if speedup <= 1.0 {
        backend.gpu = None;
    }
    Ok(format!("{} ran {snakes} snakes at {speedup:.2} times the CPU's speed", adapter.name()))
}

/// Opens an adapter, and holds it to the CPU on a small batch: drivers have bugs of their own.
fn attach(backend: &mut Backend, adapter: &Adapter) -> Result<()> {
    const TICKS: u32 = 4;
    let threads = backend.threads();
    backend.gpu = Some(Gpu::open(adapter, &backend.physics, backend.level, threads)?);
    let mut on_gpu = sample::arenas(&backend.physics, 100);
    let mut on_cpu = on_gpu.clone();
    backend.advance(&mut on_gpu, TICKS)?;
    cpu::advance(
        &backend.threads,
        backend.level,
        &backend.physics,
        &mut on_cpu,
        TICKS,
        Work::Ticks,
    );
    if on_gpu != on_cpu {
        return Err(Error::Gpu(format!(
            "{} disagrees with the CPU on a test batch; update its driver, or use the `cpu` backend",
            adapter.name()
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Physics, Rules};

    #[test]
    fn a_race_keeps_the_side_that_it_reports_as_faster() {
        let Some(adapter) = gpu::testing::adapter() else { return };
        let physics = Physics::new(&Rules::default()).unwrap();
        let mut backend = Backend::open(physics, &BackendOptions::of(BackendKind::Cpu), 0).unwrap();
        let report = race(&mut backend, adapter, 200).unwrap();
        let speedup: f64 =
            report.split(" times").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
        assert!(
            if backend.kind() == BackendKind::Gpu { speedup >= 1.0 } else { speedup <= 1.0 },
            "{report}"
        );
    }
}
