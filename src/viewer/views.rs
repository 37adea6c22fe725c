//! What is on show, and who plays in it.

use std::sync::Arc;

use super::pace::Speed;
use super::series::EpisodeLog;
use super::shared::Shared;
use super::status::Status;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;
use crate::world::{AnyWorld, Gallery, Mode, View};

/// One policy, shown in place of the rest.
struct Solo {
    view: Box<dyn View>,
    world: AnyWorld,
    /// If not, it is one that the user has picked or loaded.
    follows_champion: bool,
}

pub struct Views {
    pub mode: Mode,
    world: AnyWorld,
    /// It stands still while there is a solo.
    main: Box<dyn View>,
    solo: Option<Solo>,
    /// As the views were last told of it.
    pub status: Arc<Status>,
    /// The episodes that have ended on show.
    pub episodes: EpisodeLog,
    pub ticks: u64,
    pub ticks_per_second: f64,
    /// Whether the main view is of an environment in which a run breeds.
    pub is_live: bool,
}

impl Views {
    /// It also sets the pace to start at.
    pub fn new(world: AnyWorld, mode: Mode, shared: &Shared) -> Result<Self> {
        let main = Gallery::or_own_view(&world, mode);
        shared.control(|controls| {
            (controls.paused, controls.speed) = (mode == Mode::Play, Speed(main.first_speed()))
        });
        let (status, episodes) = Default::default();
        let mut views = Self {
            mode,
            world,
            main,
            solo: None,
            status,
            episodes,
            ticks: 0,
            ticks_per_second: 0.0,
            is_live: false,
        };
        views.update(shared.status()).map(|()| views)
    }

    /// Makes the main view play one episode, again and again.
    pub fn replay(&mut self, seed: u64) -> Result<()> {
        self.main.replay(seed)
    }

    /// The one on show.
    pub fn view(&mut self) -> &mut dyn View {
        self.solo.as_mut().map_or(&mut *self.main, |solo| &mut *solo.view)
    }

    /// Its world.
    pub fn world(&self) -> &AnyWorld {
        self.solo.as_ref().map_or(&self.world, |solo| &solo.world)
    }

    pub fn is_solo(&self) -> bool {
        self.solo.is_some()
    }

    /// Whether what is on show has nothing to do with any run.
    pub fn has_guest(&self) -> bool {
        self.solo.as_ref().is_some_and(|solo| !solo.follows_champion)
    }

    /// Brings who plays up to date.
    pub fn update(&mut self, status: Arc<Status>) -> Result<()> {
        if Arc::ptr_eq(&status, &self.status) {
            return Ok(());
        }
        let champion = status.champion.as_slice();
        if self.mode == Mode::Champion && status.champion != self.status.champion {
            self.episodes = EpisodeLog::default();
        }
        match self.mode {
            Mode::Population if self.is_live => {}
            Mode::Population => {
                self.main.set_species(&status.species);
                self.main.set_policies(&status.samples)?;
            }
            Mode::Champion | Mode::Play => self.main.set_policies(champion)?,
        }
        if let Some(solo) =
            self.solo.as_mut().filter(|solo| solo.follows_champion && !champion.is_empty())
        {
            solo.view.set_policies(champion)?;
        }
        self.status = status;
        Ok(())
    }

    /// Plays a tick, and returns whether to pause for a person.
    pub fn tick(&mut self) -> Result<bool> {
        let mut ended = Vec::new();
        let waits = self.view().tick(&mut ended)?;
        self.count(1, ended);
        Ok(waits)
    }

    /// Shows a run's own environment, and returns the ticks that it has played since the last call.
    pub fn mirror(&mut self, state: &dyn std::any::Any) -> u32 {
        let mut ended = Vec::new();
        let ticks = self.main.mirror(state, &mut ended);
        self.is_live = true;
        self.count(ticks, ended);
        ticks
    }

    /// Shows the champion alone, or goes back.
    pub fn toggle_solo(&mut self) -> Result<()> {
        if self.has_guest() {
            self.episodes = EpisodeLog::default();
        }
        let best = self.status.champion.clone().or_else(|| self.main.selected());
        if let (None, Some(best), false) = (self.solo.take(), best, self.mode == Mode::Champion) {
            self.solo = Some(Self::solo_of(self.world.clone(), Mode::Champion, best, true)?);
        }
        Ok(())
    }

    /// Shows a policy that the user has loaded.
    pub fn load(&mut self, policy: Policy, world: AnyWorld) -> Result<()> {
        let mode = if self.mode == Mode::Play { Mode::Play } else { Mode::Champion };
        (self.solo, self.episodes) =
            (Some(Self::solo_of(world, mode, policy, false)?), EpisodeLog::default());
        Ok(())
    }

    /// Shows alone any episode that the user has just picked, and says whether there was one.
    pub fn follow_pick(&mut self) -> bool {
        let Some(view) = self.main.take_picked() else { return false };
        self.solo = Some(Solo { view, world: self.world.clone(), follows_champion: false });
        self.episodes = EpisodeLog::default();
        true
    }

    fn solo_of(
        world: AnyWorld,
        mode: Mode,
        policy: Policy,
        follows_champion: bool,
    ) -> Result<Solo> {
        let mut view = Gallery::or_own_view(&world, mode);
        view.set_policies(&[policy])?;
        Ok(Solo { view, world, follows_champion })
    }

    fn count(&mut self, ticks: u32, ended: Vec<Outcome>) {
        self.ticks += u64::from(ticks);
        if !self.is_solo() || self.has_guest() {
            ended.into_iter().for_each(|outcome| self.episodes.add(outcome));
        }
    }
}
