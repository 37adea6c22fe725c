//! Gaussian noise that is fast, and the same on every platform.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, i8x64, prelude::*, u8x64};
use rand::{Rng as _, RngExt};

use super::Rng;

/// The middles of 128 equally likely slices of the standard normal's upper half, found by bisection.
static HALF_NORMAL_QUANTILES: LazyLock<[f64; 128]> = LazyLock::new(|| {
    std::array::from_fn(|slice| {
        let below = 0.5 + (slice as f64 + 0.5) / 256.0;
        (0..32).fold(0.0, |guess: f64, step| {
            let is_low = libm::erfc(-guess / std::f64::consts::SQRT_2) / 2.0 < below;
            guess + if is_low { 2.0 } else { -2.0 } / f64::from(1u32 << step)
        })
    })
});

/// Gaussian noise in whole bytes. A random byte picks one of 256 equally likely samples: its top bit
/// is the sign, and the rest look up a size.
pub struct Noise([[i8; 64]; 2]);

impl Noise {
    /// About the widest noise that a byte holds whole.
    pub const STANDARD_SIGMA: f64 = 40.0;

    pub fn new(sigma: f64) -> Self {
        Self(bytemuck::cast(HALF_NORMAL_QUANTILES.map(|quantile| (quantile * sigma).round() as i8)))
    }

    /// Noise of [`Self::STANDARD_SIGMA`], for scaling to any other.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Noise> = LazyLock::new(|| Noise::new(Noise::STANDARD_SIGMA));
        &STANDARD
    }

    pub fn sample(&self, rng: &mut Rng) -> i8 {
        let random: i8 = rng.random();
        let size = self.0.as_flattened()[(random & 0x7f) as usize];
        if random < 0 { -size } else { size }
    }

    /// Lends `take` each 64 of some values, with 64 samples.
    #[inline(always)]
    fn for_each<T>(&self, rng: &mut Rng, values: &mut [T], take: impl Fn(&mut [T], &[i8; 64])) {
        dispatch!(Level::new(), simd => {
            let (low, high) = (i8x64::load_array(simd, self.0[0]), i8x64::load_array(simd, self.0[1]));
            for values in values.chunks_mut(64) {
                let mut bytes = [0; 64];
                rng.fill_bytes(&mut bytes);
                let random = u8x64::load_array(simd, bytes);
                let size = low.concat_swizzle_dyn(high, random & 0x7f);
                take(values, &random.cast_signed().simd_lt(0).select(-size, size).to_array());
            }
        });
    }

    /// This many samples.
    pub fn samples(&self, rng: &mut Rng, count: usize) -> Vec<i8> {
        let mut all = vec![0; count];
        self.for_each(rng, &mut all, |all, samples| all.copy_from_slice(&samples[..all.len()]));
        all
    }

    /// Adds noise to every byte, saturating.
    pub fn add_to(&self, rng: &mut Rng, genome: &mut [u8]) {
        self.for_each(rng, genome, |genes, samples| {
            for (gene, &sample) in genes.iter_mut().zip(samples) {
                *gene = (*gene as i8).saturating_add(sample) as u8;
            }
        });
    }
}

/// A sample with a σ of 1.
pub fn normal(rng: &mut Rng) -> f32 {
    f32::from(Noise::standard().sample(rng)) / Noise::STANDARD_SIGMA as f32
}

/// Endless [`normal`] samples.
pub fn normals(rng: &mut Rng) -> impl Iterator<Item = f32> {
    std::iter::repeat_with(|| normal(rng))
}
