//! How many episodes the CPU and each GPU should hold.

/// How fast a GPU plays. A tick takes the longer of its latency, and its snakes over its throughput.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// The seconds that a tick takes, however few snakes there are.
    pub latency: f64,
    /// Steps a second, when it is full.
    pub throughput: f64,
}

impl Speed {
    /// For a GPU that shares its work with nothing, so that any speed would do.
    pub const ALONE: Self = Self { latency: 0.0, throughput: 1.0 };
}

/// Divides episodes so that a tick takes as long everywhere, since then all tend to end together.
/// Returns the CPU's share, and each GPU's.
///
/// So the CPU, whose latency is far lower, takes all that it can play within a GPU's: small stages,
/// and the last survivors of large ones. Past that, shares follow throughput.
pub fn divide(
    episodes: usize,
    cpu_throughput: f64,
    cpu_capacity: usize,
    gpus: &[Speed],
) -> (usize, Vec<usize>) {
    let Some(latency) = gpus.iter().map(|gpu| gpu.latency).reduce(f64::min) else {
        return (episodes, Vec::new());
    };
    let gpu_throughput: f64 = gpus.iter().map(|gpu| gpu.throughput).sum();
    let tick = latency.max(episodes as f64 / (cpu_throughput + gpu_throughput));
    let on_cpu = ((cpu_throughput * tick) as usize).min(cpu_capacity).min(episodes);
    let share = |gpu: &Speed| (episodes - on_cpu) as f64 * (gpu.throughput / gpu_throughput);
    (on_cpu, gpus.iter().map(|gpu| share(gpu).ceil() as usize).collect())
}
