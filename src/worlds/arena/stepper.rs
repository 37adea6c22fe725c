//! One arena, one stage at a time: for watching, for steering by hand and for tests.

use std::borrow::Cow;

use fearless_simd::Level;

use super::batch::{Batch, Handler};
use super::lanes::LANES;
use super::physics::Physics;
use super::state::Arena;
use super::think::{self, Activity};
use super::units::Turn;
use super::vision::Vision;
use crate::error::Result;

/// Runs the stages of a tick on one arena, through the code that the backends use.
///
/// A tick is [`drift`](Self::drift), [`sense`](Self::sense), [`think`](Self::think) and
/// [`act`](Self::act). Lists are indexed by slot, and their entries for dead snakes mean nothing.
/// Each stage fails if the arena does not fit the rules.
pub struct Stepper {
    physics: Physics,
    batch: Batch,
}

impl Stepper {
    /// A stepper for arenas under these rules.
    pub fn new(physics: Physics) -> Self {
        Self { physics, batch: Batch::new(Level::new()) }
    }

    /// The rules that it plays by.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// Plays a whole tick. The snake in slot 0 takes `steering`, if there is any, and not its own turn.
    pub fn tick(&mut self, handler: &mut impl Handler, steering: Option<Turn>) -> Result<()> {
        self.load(handler.arena())?;
        self.batch.drift(&self.physics);
        self.batch.decide(&self.physics);
        if let (Some(turn), Some(block)) = (steering, self.batch.blocks_mut().first_mut()) {
            block.turn[0] = turn.0;
        }
        self.finish_tick(handler);
        Ok(())
    }

    /// Moves the nibbles.
    pub fn drift(&mut self, arena: &mut Arena) -> Result<()> {
        self.load(arena)?;
        self.batch.drift(&self.physics);
        self.batch.store(&mut [arena]);
        Ok(())
    }

    /// What each snake sees.
    pub fn sense(&mut self, arena: &Arena) -> Result<Vec<Vision>> {
        self.load(arena)?;
        let mut visions = self.batch.visions(&self.physics);
        visions.truncate(arena.snakes.len());
        Ok(visions)
    }

    /// What each snake makes of its vision. One with a memory must then [remember](super::Snake::remember) that.
    pub fn think(&mut self, arena: &Arena, visions: &[Vision]) -> Result<Vec<Activity>> {
        self.load(arena)?;
        let level = self.batch.level;
        let mut activations = think::Activations::default();
        let mut activities = Vec::new();
        for (block, visions) in self.batch.blocks_mut().iter_mut().zip(visions.chunks(LANES)) {
            let padded = std::array::from_fn(|lane| visions.get(lane).copied().unwrap_or_default());
            think::think(level, &self.physics, block, &padded, &mut activations);
            activities.extend(
                (0..visions.len()).map(|lane| activations.activity(&self.physics, block, lane)),
            );
        }
        Ok(activities)
    }

    /// What one snake sees and thinks. A dead one does so from where it fell.
    ///
    /// # Panics
    /// If there is no such slot.
    pub fn inspect(&mut self, arena: &Arena, slot: usize) -> Result<(Vision, Activity)> {
        let mut arena = Cow::Borrowed(arena);
        if !arena.snakes[slot].is_alive() {
            arena.to_mut().snakes[slot].death = None;
        }
        let visions = self.sense(&arena)?;
        Ok((visions[slot], self.think(&arena, &visions)?.swap_remove(slot)))
    }

    /// Steers each snake by its turn, or straight if it has none, and plays the rest of the tick.
    pub fn act(
        &mut self,
        handler: &mut impl Handler,
        turns: impl IntoIterator<Item = Turn>,
    ) -> Result<()> {
        self.load(handler.arena())?;
        let mut turns = turns.into_iter();
        for turn in self.batch.blocks_mut().iter_mut().flat_map(|block| block.turn.iter_mut()) {
            *turn = turns.next().unwrap_or_default().0;
        }
        self.finish_tick(handler);
        Ok(())
    }

    fn finish_tick(&mut self, handler: &mut impl Handler) {
        let handlers = &mut [handler];
        self.batch.act(&self.physics, handlers);
        self.batch.store(handlers);
    }

    fn load(&mut self, arena: &Arena) -> Result<()> {
        arena.check(&self.physics)?;
        self.batch.load(&self.physics, [arena].into_iter());
        Ok(())
    }
}
