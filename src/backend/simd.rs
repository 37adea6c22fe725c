//! The instruction sets that the CPU's stages are compiled for.

use clap::ValueEnum;
use fearless_simd::{Level, Simd};
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::error::{Error, Result};

/// An instruction set. The same code is compiled for each, and gives the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SimdLevel {
    /// x86, 512 bits: Ice Lake, Zen 4 and later.
    Avx512,
    /// x86, 256 bits.
    Avx2,
    /// x86, 128 bits: SSE4.2.
    Sse4,
    /// x86, 128 bits.
    Sse2,
    /// Arm, 128 bits.
    Neon,
    /// Plain loops, for any CPU.
    Fallback,
}

impl SimdLevel {
    /// The levels that this CPU has, best first.
    pub fn available() -> Vec<Self> {
        Self::value_variants().iter().copied().filter(|level| level.detect().is_some()).collect()
    }

    /// The best level that this CPU has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// Plain loops stand in for a level that this CPU lacks.
    pub(crate) fn level(self) -> Level {
        self.detect().unwrap_or_else(Level::fallback)
    }

    pub(crate) fn token(self) -> Result<Level> {
        self.detect().ok_or_else(|| {
            Error::Invalid(format!("this CPU has no {self}; its best level is {}", Self::best()))
        })
    }

    fn detect(self) -> Option<Level> {
        let cpu = Level::new();
        match self {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx512 => cpu.as_avx512().map(Simd::level),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => cpu.as_avx2().map(Simd::level),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse4 => cpu.as_sse4_2().map(Simd::level),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse2 => cpu.as_sse2().map(Simd::level),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => cpu.as_neon().map(Simd::level),
            Self::Fallback => Some(Level::fallback()),
            _ => None,
        }
    }
}
