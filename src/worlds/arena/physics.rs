//! The rules, checked and turned into the integers that a tick uses.

use bytemuck::{Pod, Zeroable};

use super::extra::{ExtraLevels, Gauge};
use super::network::{Layout, PackedNetwork};
use super::rules::Rules;
use super::spec::spec;
use super::state::{Arena, Nibble, Snake};
use super::units::{Heading, Health, PIXEL, Point};
use super::vision::Optics;
use crate::env::{ExtraInput, Spec, Topology};
use crate::error::{Error, Result};
use crate::policy::Shape;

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

/// Valid [`Rules`] in fixed point, and the shape of every snake's network.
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
    pub(crate) health_gauge: Gauge,
    pub(crate) length_gauge: Gauge,
    pub(crate) layout: Layout,
    shape: Shape,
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
            health_gauge: Gauge::up_to(Health::from_points(rules.max_health).0),
            length_gauge: Gauge::up_to(rules.max_length as i32),
            layout: Layout::DEFAULT,
            shape: Shape::dna(),
        })
    }

    /// The same, for networks other than the default. They need a hidden layer.
    pub fn with_topology(self, topology: Topology) -> Result<Self> {
        if topology.hidden().is_empty() {
            return Err(Error::Invalid("a snake needs a layer in `network.hidden`".into()));
        }
        Ok(Self { layout: Layout(topology), shape: Shape::of(&spec(topology)), ..self })
    }

    /// That of its snakes' networks.
    pub fn topology(&self) -> &Topology {
        &self.layout.0
    }

    /// The same, with their inputs and outputs.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The arena's spaces.
    pub fn spec(&self) -> Spec {
        spec(self.layout.0)
    }

    /// What a snake is told of itself.
    #[inline(always)]
    pub(crate) fn extra_levels(&self, health: Health, length: i32) -> ExtraLevels {
        let (health, length) = (self.health_gauge.level(health.0), self.length_gauge.level(length));
        let has = |input| self.topology().extra_inputs().contains(input);
        let length = if has(ExtraInput::Length) { length } else { 0 };
        ExtraLevels(if has(ExtraInput::Health) {
            [health, length, 0, 0]
        } else {
            [length, 0, 0, 0]
        })
    }

    /// The most bytes that a snake takes, with the copy of its genome in a checkpoint; and that an arena does, without its snakes.
    pub(crate) fn footprints(&self) -> [u64; 2] {
        let network =
            size_of::<PackedNetwork>() + self.layout.bytes() + 2 * self.shape.genome_len();
        let body = self.rules.max_length as usize * size_of::<Point>();
        let arena = size_of::<Arena>() + 2 * self.rules.nibbles as usize * size_of::<Nibble>();
        [size_of::<Snake>() + network + body, arena].map(|bytes| bytes as u64)
    }

    /// The rules that this was made from.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }
}
