//! Where the time of a GPU's tick goes.

use std::time::Duration;

use serde::Serialize;

/// Totals over some ticks of one slice.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub steps: u64,
    pub packing: Duration,
    pub upload: Duration,
    /// From the end of an upload until the turns are in their blocks.
    pub waiting: Duration,
    pub kernel: Duration,
    pub physics: Duration,
    pub bytes_sent: usize,
    pub bytes_read: usize,
}

/// The parts of a GPU's tick, with nothing overlapped. Times are nanoseconds a step, on one thread.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Split {
    /// Turning positions into offsets from each head.
    pub packing: f64,
    /// Copying them for the device, and submitting.
    pub upload: f64,
    /// The shader, if the adapter has timestamp queries.
    pub kernel: Option<f64>,
    /// The rest of the wait: the copies over the bus, and their latency. Without timestamps, the shader too.
    pub readback: f64,
    /// Nibbles, segments, meals and births, on the CPU.
    pub physics: f64,
    /// Bytes a step, the weights of newborns included.
    pub bytes_sent: f64,
    /// Bytes a step.
    pub bytes_read: f64,
}

impl Split {
    pub(super) fn of(slices: &[Costs]) -> Self {
        let steps = slices.iter().map(|costs| costs.steps).sum::<u64>().max(1) as f64;
        let time = |part: fn(&Costs) -> Duration| {
            slices.iter().map(part).sum::<Duration>().as_nanos() as f64 / steps
        };
        let bytes =
            |part: fn(&Costs) -> usize| slices.iter().map(part).sum::<usize>() as f64 / steps;
        Self {
            packing: time(|costs| costs.packing),
            upload: time(|costs| costs.upload),
            kernel: Some(time(|costs| costs.kernel)).filter(|&kernel| kernel > 0.0),
            readback: time(|costs| costs.waiting.saturating_sub(costs.kernel)),
            physics: time(|costs| costs.physics),
            bytes_sent: bytes(|costs| costs.bytes_sent),
            bytes_read: bytes(|costs| costs.bytes_read),
        }
    }
}
