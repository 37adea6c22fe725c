//! Plays the arena on show by the clock, whatever the window is doing.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::bulletin::Bulletin;
use super::link::{Controls, Link};
use super::pace::{Backlog, Meter, Speed};
use super::series::LifeLog;
use super::{Mode, Setting};
use crate::agent::Agent;
use crate::arena::Troupe;
use crate::arena::{Arena, Brain, Genome, Pen, Physics, Snake, Stepper};
use crate::error::Result;
use crate::run::Run;

/// However many ticks are due, a snapshot is published and the controls are read this often.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(8);
/// How many of a population share the arena.
const CAST: usize = 8;
/// Real time is too quick for most people to steer in.
const PLAY_SPEED: Speed = Speed(0.5);
/// Of the colour wheel, if there is no rival to differ from.
const PLAYER_HUE: f32 = 0.4;

/// All that a frame shows.
pub struct Snapshot {
    pub arena: Arena,
    pub bulletin: Arc<Bulletin>,
    /// In play, the player's lives alone.
    pub lives: LifeLog,
    pub ticks_per_second: f64,
    /// Whether the arena is one in which a run breeds.
    pub is_live: bool,
}

pub struct Stage<'a> {
    setting: &'a Setting<Physics>,
    link: &'a Link,
    stepper: Stepper,
    /// A `classic` run, which is trained at the stage's pace until it ends.
    live: Option<&'a mut Run>,
    main: Troupe,
    /// While there is one, the rest stands still.
    solo: Option<Troupe>,
    player: Option<Arc<Brain>>,
    lives: LifeLog,
    ticks: u64,
    tick_meter: Meter,
    step_meter: Meter,
}

impl<'a> Stage<'a> {
    pub fn new(setting: &'a Setting<Physics>, link: &'a Link, live: Option<&'a mut Run>) -> Self {
        let player = (setting.mode == Mode::Play).then(|| {
            link.control(|controls| (controls.paused, controls.speed) = (true, PLAY_SPEED));
            let mut genome = Genome::ZERO;
            let rival = brains(&link.bulletin().champion).first().map(|rival| rival.genome().hue());
            genome.set_hue((256.0 * rival.map_or(PLAYER_HUE, |hue| (hue + 0.5).fract())) as u8);
            Arc::new(Brain::new(genome))
        });
        let mut stage = Self {
            setting,
            link,
            stepper: Stepper::new(setting.rules.clone()),
            step_meter: Meter::new(live.as_ref().map_or(0, |run| run.steps())),
            live,
            main: exhibit(setting, Vec::new()),
            solo: None,
            player,
            lives: LifeLog::default(),
            ticks: 0,
            tick_meter: Meter::new(0),
        };
        stage.cast(&link.controls());
        stage.publish();
        stage
    }

    /// Plays until the window closes, and then saves any live run.
    pub fn run(mut self) -> Result<()> {
        let (mut backlog, mut before, mut woke) =
            (Backlog::default(), self.link.controls(), Instant::now());
        loop {
            let timeout = if before.paused && backlog.due() == 0 {
                Duration::MAX
            } else {
                backlog.wait(before.speed)
            };
            let mut controls = self.link.sleep_while(timeout, |controls| *controls == before);
            if controls.closing {
                return self.live.map_or(Ok(()), Run::save);
            }
            let elapsed = std::mem::replace(&mut woke, Instant::now()).elapsed();
            if (controls.paused, controls.speed) != (before.paused, before.speed) {
                backlog = Backlog::default();
                self.tick_meter.restart(self.ticks);
                self.step_meter.restart(self.live.as_ref().map_or(0, |run| run.steps()));
            } else if !controls.paused {
                backlog.accrue(elapsed, controls.speed);
            }
            backlog.add(controls.single_steps - before.single_steps);

            self.cast(&controls);
            while backlog.due() > 0 && woke.elapsed() < PUBLISH_INTERVAL {
                let lives = self.lives.count();
                backlog.spend(self.play(backlog.due(), &controls)?);
                if self.player.is_some() && self.lives.count() > lives {
                    self.link.control(|controls| controls.paused = true);
                    (controls.paused, backlog) = (true, Backlog::default());
                }
            }
            self.publish();
            before = controls;
        }
    }

    /// Brings who is in the arena up to date with the bulletin and the controls.
    pub fn cast(&mut self, controls: &Controls) {
        let bulletin = self.link.bulletin();
        let champion = brains(&bulletin.champion);
        let cast = match self.setting.mode {
            Mode::Population => brains(&bulletin.specimens),
            Mode::Champion | Mode::Play => self.player.iter().chain(&champion).cloned().collect(),
        };
        if self.setting.mode == Mode::Population && !self.main.cast().is_empty() {
            self.main.recast(&cast);
        } else if self.main.cast() != cast {
            // A new champion comes on at once, since a good one lives for minutes.
            (self.main, self.lives) = (exhibit(self.setting, cast), LifeLog::default());
        }

        if !controls.solo || self.setting.mode == Mode::Champion {
            self.solo = None;
        } else if let Some(solo) = &mut self.solo {
            solo.recast(&champion);
        } else {
            let leader = self
                .arena()
                .snakes
                .iter()
                .max_by_key(|snake| snake.eaten)
                .map(|snake| &snake.brain);
            let best = champion.first().or(leader);
            self.solo = Some(exhibit(self.setting, best.cloned().into_iter().collect()));
        }
    }

    /// Plays for a moment, and returns how many of the ticks that are due it played.
    pub fn play(&mut self, due: u32, controls: &Controls) -> Result<u32> {
        let started = self.arena().tick;
        let mut played = 1;
        if let Some(solo) = &mut self.solo {
            self.stepper.tick(solo, None)?;
        } else {
            if let Some(run) = self.live.take_if(|run| run.ending().is_some()) {
                run.save()?;
                self.link.post(Bulletin::of_run(run, 0, 0.0));
                self.main = exhibit(self.setting, brains(&self.link.bulletin().specimens));
                return Ok(0);
            } else if let Some(run) = &mut self.live {
                run.play_stint(due)?;
                played = (self.arena().tick - started) as u32;
            } else {
                self.stepper
                    .tick(&mut self.main, self.player.is_some().then_some(controls.steering))?;
            }
            let is_logged =
                |brain| self.player.as_ref().is_none_or(|player| Arc::ptr_eq(player, brain));
            let ended =
                self.arena().replaced_since(started).filter(|snake| is_logged(&snake.brain));
            for outcome in ended.filter_map(Snake::outcome).collect::<Vec<_>>() {
                self.lives.add(outcome);
            }
        }
        self.ticks += u64::from(played);
        Ok(played)
    }

    pub fn publish(&mut self) {
        if let Some(run) = &self.live {
            self.link.post(Bulletin::of_run(run, 0, self.step_meter.rate(run.steps())));
        }
        self.link.publish(Snapshot {
            arena: self.arena().clone(),
            bulletin: self.link.bulletin(),
            lives: self.lives.clone(),
            ticks_per_second: self.tick_meter.rate(self.ticks),
            is_live: self.live.is_some() && self.solo.is_none(),
        });
    }

    fn arena(&self) -> &Arena {
        let live = || Some(self.live.as_ref()?.live_arena()?.arena);
        self.solo.as_ref().map(Pen::arena).or_else(live).unwrap_or(self.main.arena())
    }
}

fn brains<'a>(agents: impl IntoIterator<Item = &'a Agent>) -> Vec<Arc<Brain>> {
    agents.into_iter().filter_map(Agent::brain).take(CAST).cloned().collect()
}

/// Each showing is another, so its seed is random.
fn exhibit(setting: &Setting<Physics>, cast: Vec<Arc<Brain>>) -> Troupe {
    Troupe::new(&setting.rules, RandomState::new().hash_one(0), cast)
}
