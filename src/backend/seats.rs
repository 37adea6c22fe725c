//! The episodes that are under way, on the host or on a device.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::resident::Lodging;
use super::{Backend, Engine};
use crate::arena::{Arena, Pen};
use crate::error::Result;
use crate::life::Outcome;

#[derive(Clone, Serialize, Deserialize)]
pub struct Seat {
    pub episode: usize,
    pub arena: Arena,
}

impl Pen for Seat {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }
}

/// They are saved as a list of the living, wherever they are.
pub enum Seats {
    /// The dead keep their places until newcomers take them, so that no living snake changes its own.
    Host(Vec<Seat>),
    Device(Lodging),
}

impl Seats {
    pub fn living(&self) -> usize {
        match self {
            Self::Host(seats) => seats.iter().filter(|seat| seat.arena.is_alive()).count(),
            Self::Device(lodging) => lodging.living(),
        }
    }

    /// The mean length of the living.
    pub fn mean_length(&self) -> f64 {
        let segments = match self {
            Self::Host(seats) => seats
                .iter()
                .map(|seat| &seat.arena.snakes[0])
                .filter(|snake| snake.is_alive())
                .map(|snake| snake.segments.len() as u64)
                .sum(),
            Self::Device(lodging) => lodging.segments(),
        };
        segments as f64 / self.living().max(1) as f64
    }

    /// A copy of the living.
    pub fn to_vec(&self) -> Result<Vec<Seat>> {
        match self {
            Self::Host(seats) => {
                Ok(seats.iter().filter(|seat| seat.arena.is_alive()).cloned().collect())
            }
            Self::Device(lodging) => lodging.download(),
        }
    }

    /// Plays for a fraction of a second, with no more than `most` at once, and returns the steps taken.
    ///
    /// `start` makes up to some number of new episodes, and `report` is told of each that ends.
    pub fn play(
        &mut self,
        backend: &mut Backend,
        most: usize,
        mut start: impl FnMut(&Backend, usize) -> Vec<Seat>,
        mut report: impl FnMut(usize, Outcome),
    ) -> Result<u64> {
        self.move_to(backend, most)?;
        let living = self.living();
        let seats = match self {
            Self::Device(lodging) => return lodging.play(|count| start(backend, count), report),
            Self::Host(seats) => seats,
        };
        let newcomers = start(backend, most.min(backend.capacity()).saturating_sub(living));
        let ticks = backend.stint(living + newcomers.len());
        let mut newcomers = newcomers.into_iter();
        for (seat, newcomer) in
            seats.iter_mut().filter(|seat| !seat.arena.is_alive()).zip(&mut newcomers)
        {
            *seat = newcomer;
        }
        seats.extend(newcomers);
        let steps = backend.advance(seats, ticks)?;
        for seat in seats {
            seat.arena.snakes[0]
                .outcome()
                .into_iter()
                .for_each(|outcome| report(seat.episode, outcome));
        }
        Ok(steps)
    }

    fn move_to(&mut self, backend: &Backend, most: usize) -> Result<()> {
        match (&*self, &backend.engine) {
            (Self::Device(lodging), Engine::Resident(resident))
                if Arc::ptr_eq(&lodging.resident, resident) => {}
            (_, Engine::Resident(resident)) => {
                let seats = self.to_vec()?;
                seats.iter().try_for_each(|seat| seat.arena.check(backend.physics()))?;
                *self = Self::Device(Lodging::new(resident, most, seats)?);
            }
            (Self::Device(_), _) => *self = Self::Host(self.to_vec()?),
            (Self::Host(_), _) => {}
        }
        Ok(())
    }
}

impl Serialize for Seats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_vec().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Seats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::Host)
    }
}
