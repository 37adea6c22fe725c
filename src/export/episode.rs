//! One snake's life in either world, played to any tick and laid out as the viewer would.

use egui::{Pos2, Ui, Vec2};

use crate::agent::Driver;
use crate::arena::units::TICKS_PER_SECOND;
use crate::arena::{Arena, Physics, Stepper, Thought, Vision};
use crate::error::Result;
use crate::grid::{Game, MOVES_PER_SECOND};
use crate::life::Death;
use crate::render::{Look, Scene, network, vitals};
use crate::run::{Model, episode_seed};

#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Episode {
    Arena { stepper: Stepper, arena: Arena, vision: Vision, thought: Thought },
    Grid { game: Game, driver: Driver },
}

impl Episode {
    /// The first episode that `eval` plays with this seed.
    pub fn new(model: &Model, seed: u64) -> Result<Self> {
        let seed = episode_seed(seed, 0);
        Ok(match model {
            Model::Arena(brain, rules) => {
                let stepper = Stepper::new(Physics::new(rules)?);
                let arena = Arena::new(stepper.physics(), seed, [brain.clone()]);
                let (vision, thought) = Default::default();
                Self::Arena { stepper, arena, vision, thought }
            }
            Model::Grid(pilot, board) => Self::Grid {
                game: Game::new(*board, pilot.variant(), seed),
                driver: pilot.driver(),
            },
        })
    }

    /// Plays on to a tick, or to its end if that comes first.
    pub fn play_to(&mut self, tick: u32) -> Result<()> {
        match self {
            Self::Arena { stepper, arena, vision, thought } => {
                while arena.is_alive() && arena.tick < tick.into() {
                    stepper.tick(arena, None)?;
                }
                (*vision, *thought) = stepper.inspect(arena, 0)?;
            }
            Self::Grid { game, driver } => {
                while !game.is_over() && game.steps() < tick {
                    game.step(driver.choose(game));
                }
            }
        }
        Ok(())
    }

    pub fn tick(&self) -> u32 {
        match self {
            Self::Arena { arena, .. } => arena.snakes[0].age,
            Self::Grid { game, .. } => game.steps(),
        }
    }

    pub fn is_over(&self) -> bool {
        match self {
            Self::Arena { arena, .. } => !arena.is_alive(),
            Self::Grid { game, .. } => game.is_over(),
        }
    }

    /// Real time, and the frames a second that divide it evenly.
    pub fn ticks_and_frames_per_second(&self) -> (u32, u16) {
        match self {
            Self::Arena { .. } => (TICKS_PER_SECOND, 25),
            Self::Grid { .. } => (MOVES_PER_SECOND, 20),
        }
    }

    /// How it has gone so far.
    pub fn caption(&self) -> String {
        let (eaten, food, outcome) = match self {
            Self::Arena { arena, .. } => {
                (arena.snakes[0].eaten, "nibbles", arena.snakes[0].outcome())
            }
            Self::Grid { game, .. } => (game.eaten(), "apples", game.outcome()),
        };
        let fate = outcome.map(|life| life.death.map_or("won", Death::cause));
        let fate = fate.map_or(String::new(), |fate| format!(", in which it {fate}"));
        format!("{eaten} {food} by tick {}{fate}", self.tick())
    }

    /// The world's size in a scene.
    pub fn extent(&self) -> Vec2 {
        match self {
            Self::Arena { stepper, .. } => {
                let rules = stepper.physics().rules();
                Vec2::new(rules.width as f32, rules.height as f32)
            }
            Self::Grid { game, .. } => Scene::extent(game.board()),
        }
    }

    /// `since_end` is in seconds.
    pub fn scene(&self, with_vision: bool, since_end: f32) -> Scene {
        let with_vision = with_vision && !self.is_over();
        match self {
            Self::Arena { stepper, arena, vision, .. } => {
                Scene::new(stepper.physics().rules(), arena, with_vision.then_some((0, vision)))
            }
            Self::Grid { game, driver } => {
                let (mut scene, senses) =
                    (Scene::default(), with_vision.then(|| driver.pilot().variant()));
                scene.add_game(Pos2::ZERO, game, Look { senses, since_end, is_marked: false });
                scene
            }
        }
    }

    /// The snake's figures, over its network.
    pub fn panel(&self, ui: &mut Ui) {
        match self {
            Self::Arena { stepper, arena, vision, thought } => {
                vitals::in_arena(ui, stepper.physics().rules(), &arena.snakes[0]);
                network::in_arena(ui, arena.snakes[0].brain.genome(), vision, thought);
            }
            Self::Grid { game, driver } => {
                vitals::on_grid(ui, game);
                network::on_grid(ui, driver.pilot(), game);
            }
        }
    }
}
