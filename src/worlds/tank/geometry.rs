//! Angles, boxes and segments. Angles are in radians, and run clockwise from +y.
//!
//! Rounding decides how many turns a move takes, so each formula keeps Robocode's order of operations.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// Half the side of a tank.
pub const HALF_SIDE: f64 = 18.0;

pub const fn radians(degrees: f64) -> f64 {
    degrees * (PI / 180.0)
}

pub fn degrees(radians: f64) -> f64 {
    radians * 180.0 / PI
}

/// `angle % full`, which is seldom worth its division.
fn remainder(angle: f64, full: f64) -> f64 {
    match angle.abs() {
        size if size < full => angle,
        size if size < 2.0 * full => angle - full.copysign(angle),
        _ => angle % full,
    }
}

/// Wraps to 0..2π.
pub fn absolute(angle: f64) -> f64 {
    let angle = remainder(angle, TAU);
    if angle < 0.0 { angle + TAU } else { angle }
}

/// Wraps to −π..π.
pub fn relative(angle: f64) -> f64 {
    centred(angle, TAU)
}

/// Wraps to half of a full turn on either side of zero.
pub fn centred(angle: f64, full: f64) -> f64 {
    match remainder(angle, full) {
        angle if angle >= full / 2.0 => angle - full,
        angle if angle < -full / 2.0 => angle + full,
        angle => angle,
    }
}

/// The unit vector of a heading.
pub fn along(heading: f64) -> DVec2 {
    libm::sincos(heading).into()
}

/// The heading of an offset, in −π..=π.
pub fn direction(offset: DVec2) -> f64 {
    libm::atan2(offset.x, offset.y)
}

/// The upright square that a tank fills, whatever its heading. It is held by its centre.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HitBox(DVec2);

impl HitBox {
    /// Robocode keeps its lower corner in 32 bits.
    pub fn around(centre: DVec2) -> Self {
        Self((centre - HALF_SIDE).as_vec2().as_dvec2() + HALF_SIDE)
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.0 - other.0).abs().max_element() < 2.0 * HALF_SIDE
    }

    /// Whether a segment touches it: no axis of either lies between them.
    pub fn touches(self, from: DVec2, step: DVec2) -> bool {
        let half = step / 2.0;
        let middle = from + half - self.0;
        middle.abs().cmple(half.abs() + HALF_SIDE).all()
            && middle.perp_dot(half).abs() <= HALF_SIDE * half.abs().element_sum()
    }

    /// Whether it reaches into the slice of a disc that lies the short way between two unit vectors.
    pub fn meets_sector(self, tip: DVec2, [first, last]: [DVec2; 2], radius: f64) -> bool {
        // If neither edge touches it, what the disc holds of it is all on one side of each.
        let nearest = tip.max(self.0 - HALF_SIDE).min(self.0 + HALF_SIDE) - tip;
        let sweep = first.perp_dot(last);
        sweep * first.perp_dot(nearest) > 0.0
            && sweep * nearest.perp_dot(last) > 0.0
            && nearest.length_squared() <= radius * radius
            || self.touches(tip, first * radius)
            || self.touches(tip, last * radius)
    }
}

/// Whether two segments meet, each given by its start and its step. Parallels never do.
pub fn segments_cross([a, a_step]: [DVec2; 2], [b, b_step]: [DVec2; 2]) -> bool {
    let (gap, area) = (b - a, a_step.perp_dot(b_step));
    let is_on = |other: DVec2| (0.0..=1.0).contains(&(gap.perp_dot(other) / area));
    gap.abs().cmple(a_step.abs() + b_step.abs()).all() && is_on(b_step) && is_on(a_step)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_sector_meets_a_box_when_one_of_its_rays_does() {
        let (rng, mut seen) = (&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1), 0);
        for _ in 0..2000 {
            let hit_box =
                HitBox::around(along(rng.random_range(0.0..TAU)) * rng.random_range(0.0..260.0));
            let (first, sweep) = (rng.random_range(0.0..TAU), rng.random_range(-1.3..1.3));
            let ray = |ray: u32| along(first + sweep * f64::from(ray) / 500.0);
            let is_met = hit_box.meets_sector(DVec2::ZERO, [ray(0), ray(500)], 200.0);
            assert_eq!(
                is_met,
                (0..=500).any(|index| hit_box.touches(DVec2::ZERO, 200.0 * ray(index)))
            );
            seen += u32::from(is_met);
        }
        assert!((300..1000).contains(&seen), "{seen}");
    }
}
