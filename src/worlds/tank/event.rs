//! What a tank is told after a turn.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// What a radar sees of the enemy.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scan {
    pub bearing: f64,
    pub distance: f64,
    /// Where those two lead.
    pub at: DVec2,
    pub energy: f64,
    pub heading: f64,
    pub speed: f64,
}

/// A bearing is measured from the tank's own body.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Event {
    /// Its bullet reached a wall.
    Miss {
        power: f64,
    },
    /// Its bullet met one of the enemy's.
    Collide {
        power: f64,
        other_power: f64,
    },
    /// Its bullet hit, and left the enemy with this energy.
    Hit {
        power: f64,
        energy: f64,
    },
    /// The tanks ran together, which left the enemy with this energy.
    Ram {
        bearing: f64,
        energy: f64,
        is_at_fault: bool,
    },
    Wall {
        bearing: f64,
    },
    /// It was hit by a bullet of this heading.
    Shot {
        heading: f64,
        power: f64,
    },
    Scan(Scan),
}

impl Event {
    /// A handler is interrupted only by a higher one.
    pub fn priority(&self) -> u8 {
        match self {
            Self::Miss { .. } => 60,
            Self::Collide { .. } => 55,
            Self::Hit { .. } => 50,
            Self::Ram { .. } => 40,
            Self::Wall { .. } => 30,
            Self::Shot { .. } => 20,
            Self::Scan(_) => 10,
        }
    }

    /// Sorts one turn's into the order in which they are delivered.
    pub fn sort(events: &mut [Self]) {
        let is_own_ram = |event: &Self| matches!(event, Self::Ram { is_at_fault: true, .. });
        events.sort_by_key(|event| std::cmp::Reverse((event.priority(), is_own_ram(event))));
    }
}
