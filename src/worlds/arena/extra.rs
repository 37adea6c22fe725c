//! What a snake can be told of itself. The twin of `extra_inputs` in `shaders/play.wgsl`.

use super::tables::FULL_LEVEL;

/// Fraction bits of a [`Gauge::scale`].
pub const GAUGE_BITS: u32 = 16;

/// Turns a quantity into a level, which is full at the most that it can be.
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    /// Leaves 15 bits of the quantity.
    pub shift: u32,
    pub scale: i32,
}

impl Gauge {
    pub fn up_to(most: i32) -> Self {
        let shift = most.ilog2().saturating_sub(14);
        Self { shift, scale: (FULL_LEVEL << GAUGE_BITS) / (most >> shift) }
    }

    /// It may be anything in a lane that is empty.
    #[inline(always)]
    pub fn level(self, quantity: i32) -> u8 {
        let scaled = (quantity.max(0) >> self.shift).wrapping_mul(self.scale);
        (scaled.wrapping_add(1 << GAUGE_BITS >> 1) >> GAUGE_BITS) as u8
    }
}

/// The level of each extra input that a network has, in order, and then zeros.
#[derive(Clone, Copy, Default)]
pub struct ExtraLevels(pub [u8; 4]);

impl ExtraLevels {
    /// The reverse of [`Self::write_observation`].
    #[inline(always)]
    pub fn of_observation(inputs: &[f32]) -> Self {
        let mut levels = Self::default();
        for (level, input) in levels.0.iter_mut().zip(inputs) {
            *level = (input * FULL_LEVEL as f32 + 0.5) as u8;
        }
        levels
    }

    /// The inputs, in 0..=1.
    #[inline(always)]
    pub fn write_observation(self, inputs: &mut [f32]) {
        for (input, level) in inputs.iter_mut().zip(self.0) {
            *input = f32::from(level) / FULL_LEVEL as f32;
        }
    }

    #[inline(always)]
    pub fn word(self) -> i32 {
        i32::from_ne_bytes(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gauge_is_within_a_level_of_the_share_at_any_scale() {
        for most in [1, 7, 128, 1000, 32_767, 32_768, 3_000_000, 1_000_000_000] {
            let gauge = Gauge::up_to(most);
            for part in 0..=1000 {
                let quantity = (i64::from(most) * part / 1000) as i32;
                let exact = 255.0 * f64::from(quantity) / f64::from(most);
                assert!(
                    (f64::from(gauge.level(quantity)) - exact).abs() <= 1.0,
                    "{quantity}/{most}"
                );
            }
            assert_eq!([gauge.level(-5), gauge.level(most)], [0, 255]);
        }
    }
}
