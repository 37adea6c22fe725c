//! Discs that overlap.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{DVec2, dvec2};

pub const MAX_DISCS: usize = 128;
const LANES: usize = 16;
/// More than any error that single precision makes in a distance.
const SLACK: f32 = 1e-4;

pub fn are_touching(a: DVec2, b: DVec2, radii: f64) -> bool {
    a.distance_squared(b) < radii * radii
}

/// How far a disc at `a` must move to be clear of one at `b`. Coincident ones part along x.
pub fn push(a: DVec2, b: DVec2, radii: f64) -> DVec2 {
    match a.distance(b) {
        0.0 => dvec2(-radii, 0.0),
        distance => (a - b) * (radii / distance - 1.0).max(0.0),
    }
}

/// The indices of each two that overlap or very nearly do, in order. A disc is a centre and a radius.
pub fn near_pairs(discs: impl Iterator<Item = (DVec2, f64)>) -> Vec<[usize; 2]> {
    let ([mut x, mut y, mut radii], mut count) = ([[0.0; MAX_DISCS + LANES]; 3], 0);
    for (at, radius) in discs.take(MAX_DISCS) {
        (x[count], y[count], radii[count]) = (at.x as f32, at.y as f32, radius as f32 + SLACK);
        count += 1;
    }
    let mut pairs = Vec::with_capacity(2 * count);
    dispatch!(Level::new(), simd => {
        for one in 0..count {
            for first in (one + 1..count).step_by(LANES) {
                let others = |all: &[f32]| f32x16::from_slice(simd, &all[first..][..LANES]);
                let (dx, dy, reach) = (others(&x) - x[one], others(&y) - y[one], others(&radii) + radii[one]);
                let mut near = (dx * dx + dy * dy).simd_lt(reach * reach).to_bitmask();
                near &= (1 << (count - first).min(LANES)) - 1;
                while near != 0 {
                    pairs.push([one, first + near.trailing_zeros() as usize]);
                    near &= near - 1;
                }
            }
        }
    });
    pairs
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_near_pairs_are_those_that_touch_and_a_push_parts_them() {
        let mut rng = crate::genetics::Rng::seed_from_u64(1);
        for count in [0, 1, 16, 17, 50, MAX_DISCS] {
            let disc = |_| (2.0 * dvec2(rng.random(), rng.random()), rng.random_range(0.1..0.4));
            let discs: Vec<_> = (0..count).map(disc).collect();
            let pairs = near_pairs(discs.iter().copied());
            assert!(pairs.is_sorted_by(|a, b| a < b));
            for (b, &(other, other_radius)) in discs.iter().enumerate() {
                for (a, &(at, radius)) in discs[..b].iter().enumerate() {
                    let (radii, is_near) = (radius + other_radius, pairs.contains(&[a, b]));
                    assert!(
                        are_touching(at, other, radii + if is_near { 1e-3 } else { 0.0 })
                            == is_near
                    );
                    let parted = (at + push(at, other, radii)).distance(other);
                    assert!((parted - at.distance(other).max(radii)).abs() < 1e-9);
                }
            }
        }
    }
}
