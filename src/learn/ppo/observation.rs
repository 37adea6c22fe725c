//! What the critic knows of an arena: all that the snake sees, and some of what it cannot.

use bytemuck::{Pod, Zeroable};

use crate::arena::units::Point;
use crate::arena::{Arena, INPUTS, Rules, Vision};
use crate::env::ExtraInput;
use crate::policy::mlp::Column;

/// The nearest nibbles that are observed, and the places along the body.
const LANDMARKS: usize = 4;
/// The network's inputs, five figures, and three for the arena's centre and for each landmark.
pub const FEATURES: usize = INPUTS + 5 + 3 * (1 + 2 * LANDMARKS);

/// The first two figures are the length's share and the health's, times a gain, less a centre.
const LENGTH: [f64; 2] = [4.0, 1.7];
const HEALTH: [f64; 2] = [3.0, 2.0];

/// An arena's features. A round keeps one for each decision, so what the snake sees stays in bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Observation {
    seen: [u8; INPUTS],
    unseen: [f32; FEATURES - INPUTS],
}

impl Observation {
    /// Each is about as large as 1.
    pub fn features(&self) -> [f32; FEATURES] {
        let mut features = [0.0; FEATURES];
        for (feature, &level) in features.iter_mut().zip(&self.seen) {
            *feature = f32::from(level) / f32::from(u8::MAX);
        }
        features[INPUTS..].copy_from_slice(&self.unseen);
        features
    }
}

/// One of a snake's extra inputs, from the features of some observations.
pub fn extra_input(input: ExtraInput, features: &[Column]) -> Column {
    let (figure, [gain, centre]) = match input {
        ExtraInput::Length => (0, LENGTH),
        ExtraInput::Health => (1, HEALTH),
    };
    features[INPUTS + figure].map(|feature| (feature + centre as f32) / gain as f32)
}

/// Observes an arena of one snake.
pub fn observe(rules: &Rules, arena: &Arena, vision: &Vision) -> Observation {
    let snake = &arena.snakes[0];
    let (head, length) = (snake.segments[0].pixels(), snake.segments.len());
    let (sin, cos) = libm::sincos(snake.heading.radians());
    let scale = 5.0 / f64::from(rules.width + rules.height);
    // How far away a point is, how far ahead, and how far to the side.
    let place = |point: Point| {
        let [x, y] = [0, 1].map(|axis| (point.pixels()[axis] - head[axis]) * scale);
        [(x * x + y * y).sqrt(), x * cos + y * sin, y * cos - x * sin]
    };

    let mut nibbles = [[8.0, 0.0, 0.0]; LANDMARKS];
    for nibble in &arena.nibbles {
        let mut found = place(nibble.position);
        for nearer in &mut nibbles {
            if found[0] < nearer[0] {
                std::mem::swap(nearer, &mut found);
            }
        }
    }
    let body: [_; LANDMARKS] =
        std::array::from_fn(|part| place(snake.segments[(length - 1) * (part + 1) / LANDMARKS]));
    let centre =
        place(Point::from_pixels([rules.width, rules.height].map(|side| f64::from(side) / 2.0)));
    let figures = [
        LENGTH[0] * length as f64 / f64::from(rules.max_length) - LENGTH[1],
        HEALTH[0] * snake.health.points() / rules.max_health - HEALTH[1],
        // Twice the heading, since the arena looks the same after a half turn.
        cos * cos - sin * sin,
        2.0 * cos * sin,
        // It rises steeply just before a meal, as the value does.
        0.2 / (0.1 + nibbles[0][0]),
    ];

    let mut unseen = [0.0; FEATURES - INPUTS];
    let known =
        [&figures[..], &centre, nibbles.as_flattened(), body.as_flattened()].into_iter().flatten();
    unseen.iter_mut().zip(known).for_each(|(feature, &figure)| *feature = figure as f32);
    Observation { seen: vision.inputs(), unseen }
}
