//! The choices that decide how fast `gpu-resident` is.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// The choices that decide how fast `gpu-resident` is. None changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResidentTuning {
    /// Episodes in a workgroup, which has 16 invocations for each.
    pub lanes: usize,
    /// The most ticks in a dispatch while episodes are waiting for slots.
    pub ticks: u32,
    /// The most episodes on a device at once.
    pub slots: usize,
}

impl Default for ResidentTuning {
    fn default() -> Self {
        Self { lanes: 16, ticks: 256, slots: 131_072 }
    }
}

impl ResidentTuning {
    /// This tuning, and others that each differ from it in one choice.
    pub fn neighbours(self) -> Vec<Self> {
        let lanes = [4, 8, 16, 32].map(|lanes| Self { lanes, ..self });
        let ticks = [64, 256, 1024].map(|ticks| Self { ticks, ..self });
        let slots = [32_768, 65_536, 131_072].map(|slots| Self { slots, ..self });
        let others = lanes.into_iter().chain(ticks).chain(slots).filter(|&other| other != self);
        std::iter::once(self).chain(others).collect()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_range("resident.lanes", self.lanes, 1..=64)?;
        check_range("resident.ticks", self.ticks, 1..=65_536)?;
        check_range("resident.slots", self.slots, 1..=1 << 20)
    }
}
