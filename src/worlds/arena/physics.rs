//! The rules, checked and turned into the integers that a tick uses.

use bytemuck::{Pod, Zeroable};

use super::rules::Rules;
use super::sense::Optics;
use super::units::{Heading, Health, PIXEL, Point};
use crate::error::Result;

/// A [`Gait::stride`] has this many bits below the subpixel.
pub(crate) const STRIDE_BITS: u32 = 4;

/// How a snake of some length moves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gait {
    /// The head's advance in a tick.
    pub stride: i32,
    /// The heading gained in a tick at full turn.
    pub agility: i32,
}

/// Valid [`Rules`] in fixed point.
#[derive(Clone, Debug)]
pub struct Physics {
    rules: Rules,
    pub(crate) size: Point,
    pub(crate) optics: Optics,
    pub(crate) health_at_birth: Health,
    pub(crate) health_per_nibble: Health,
    pub(crate) max_health: Health,
    pub(crate) hunger: Health,
    /// Indexed by length.
    pub(crate) gaits: Vec<Gait>,
}

impl Physics {
    /// Fails if a rule is out of range.
    pub fn new(rules: &Rules) -> Result<Self> {
        rules.validate()?;
        let gait = |length: u32| {
            let slowdown = 49.0 / f64::from(48 + length);
            Gait {
                stride: (slowdown * rules.speed * f64::from(PIXEL << STRIDE_BITS)).round() as i32,
                agility: Heading::from_radians(slowdown * rules.turn_degrees.to_radians()).0,
            }
        };
        Ok(Self {
            rules: rules.clone(),
            size: Point::from_pixels([rules.width.into(), rules.height.into()]),
            optics: Optics::new(rules.sight),
            health_at_birth: Health::from_points(rules.health_at_birth),
            health_per_nibble: Health::from_points(rules.health_per_nibble),
            max_health: Health::from_points(rules.max_health),
            hunger: Health::from_points(rules.hunger),
            gaits: (0..=rules.max_length).map(gait).collect(),
        })
    }

    /// The rules that this was made from.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }
}
