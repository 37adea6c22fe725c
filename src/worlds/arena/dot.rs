//! Dot products of bytes, for 16 neurons at once.

use fearless_simd::{i8x64, i16x32, i32x16, prelude::*, u16x32};

/// Each neuron's running sum. Without an instruction for the job, it is kept at 256 times its size.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd>(i32x16<S>);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(i32x16::splat(simd, 0))
    }

    /// Adds the dot product of each neuron's four signed weights and a word of four unsigned levels.
    #[inline(always)]
    pub fn add(&mut self, weights: i8x64<S>, levels: i32) {
        let simd = weights.token();
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            let sums = vnni(avx512, self.0.to_array(), weights.to_array(), levels);
            return self.0 = i32x16::load_array(simd, sums);
        }
        // A weight left in the high byte of a 16-bit lane needs no sign extension, and cannot saturate.
        let weights: i16x32<S> = weights.bitcast();
        let levels: u16x32<S> = i32x16::splat(simd, levels).bitcast();
        self.0 += (weights << 8).pairwise_dot_product((levels & 0xff).cast_signed())
            + (weights & !0xff).pairwise_dot_product((levels >> 8).cast_signed());
    }

    #[inline(always)]
    pub fn total(self) -> i32x16<S> {
        #[cfg(target_arch = "x86_64")]
        if self.0.token().level().as_avx512().is_some() {
            return self.0;
        }
        self.0 >> 8
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn vnni(avx512: Avx512, sums: [i32; 16], weights: [i8; 64], levels: i32) -> [i32; 16] {
        use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_set1_epi32};

        use fearless_simd::SimdInto;
        let sums: i32x16<_> = sums.simd_into(avx512);
        let weights: i8x64<_> = weights.simd_into(avx512);
        let sums: i32x16<_> =
            _mm512_dpbusd_epi32(sums.into(), _mm512_set1_epi32(levels), weights.into())
                .simd_into(avx512);
        sums.into()
    }
);

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use rand::RngExt;

    use super::*;
    use crate::backend::SimdLevel;

    #[test]
    fn every_instruction_set_gives_the_plain_sums() {
        let rng = &mut crate::learn::streams::breeder(&[1]);
        let extremes = [([i8::MIN; 64], [u8::MAX; 4]), ([i8::MAX; 64], [u8::MAX; 4])];
        let random = (0..30).map(|_| (std::array::from_fn(|_| rng.random()), rng.random()));
        let words: Vec<([i8; 64], [u8; 4])> = random.chain(extremes).collect();
        let expected: [i32; 16] = std::array::from_fn(|neuron| {
            let pairs =
                words.iter().flat_map(|(weights, levels)| weights[4 * neuron..].iter().zip(levels));
            pairs.map(|(&weight, &level)| i32::from(weight) * i32::from(level)).sum()
        });
        for level in SimdLevel::available() {
            dispatch!(level.level(), simd => {
                let mut sums = Sums::zero(simd);
                for (weights, levels) in &words {
                    sums.add(i8x64::load_array_ref(simd, weights), i32::from_ne_bytes(*levels));
                }
                assert_eq!(sums.total().to_array(), expected, "{level}");
            });
        }
    }
}
