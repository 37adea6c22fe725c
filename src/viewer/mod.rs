//! A window that shows either world live.
//!
//! Up to three threads share a `Link`, so that none ever waits for another's work:
//!
//! | Thread | Job |
//! |---|---|
//! | The window | Draws the latest snapshot, sets the controls, and plays the grid's games |
//! | The stage | Plays the arena by the clock, and publishes snapshots |
//! | The reporter | Trains, or reads another process's run, and publishes bulletins |

mod arena;
mod bulletin;
mod grid;
mod keys;
mod layout;
mod link;
mod notice;
mod pace;
mod panels;
mod reporter;
mod screen;
mod series;
mod stage;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use winit::event_loop::EventLoop;

use crate::agent::Agent;
use crate::arena::Physics;
use crate::error::{Error, Result};
use crate::run::{Model, Run, SavedRun};
use crate::world::World;
use arena::ArenaApp;
use bulletin::Bulletin;
use grid::GridApp;
use link::Link;
use stage::Stage;
use window::Show;

/// What to show.
pub enum Programme<'a> {
    /// A run, which trains while it is watched and is saved when the window closes.
    Train(&'a mut Run),
    /// The newest champion of a run, which another process may still be training.
    Follow(Box<SavedRun>),
    /// One snake, and the name to give it.
    Watch(Model, String),
    /// The user's snake. In the arena, any agent is its rival. The grid needs one, as its stand-in.
    Play(World, Option<Agent>),
}

impl Programme<'_> {
    /// The way to watch a model or a run folder.
    pub fn watch(path: &Path) -> Result<Self> {
        Ok(match SavedRun::named_by(path)? {
            Some(run) => run.champion().map(|_| Self::Follow(run.into()))?,
            None => Self::Watch(Model::load(path)?, path.display().to_string()),
        })
    }

    fn setting(&self) -> Result<Setting<World>> {
        let (mode, name, rules, folder) = match self {
            Self::Train(run) => (Mode::Population, None, run.config().world()?, run.folder()),
            Self::Follow(run) => (Mode::Champion, None, run.config().world()?, run.folder()),
            Self::Watch(model, name) => {
                (Mode::Champion, Some(name.as_str()), model.world(), Path::new(""))
            }
            Self::Play(world, _) => (Mode::Play, Some("play"), world.clone(), Path::new("")),
        };
        let name = name.map_or_else(|| folder.display().to_string(), String::from);
        Ok(Setting { mode, name, rules, folder: folder.into() })
    }

    fn first_bulletin(&self) -> Bulletin {
        match self {
            Self::Train(run) => Bulletin::of_run(run, 0, 0.0),
            Self::Follow(_) => Bulletin::default(),
            Self::Watch(model, _) => {
                Bulletin { champion: Some(model.agent()), ..Bulletin::default() }
            }
            Self::Play(_, agent) => Bulletin { champion: agent.clone(), ..Bulletin::default() },
        }
    }
}

/// Who is on show.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Population,
    Champion,
    /// The user, in slot 0, and any champion.
    Play,
}

/// What stays the same while a window is open.
struct Setting<Rules> {
    mode: Mode,
    name: String,
    rules: Rules,
    /// Where snakes are saved.
    folder: PathBuf,
}

/// A connection to the display. A process can make only one, on its main thread.
pub struct Viewer {
    event_loop: EventLoop<window::Wake>,
    link: Arc<Link>,
}

impl Viewer {
    /// Fails if there is no display, or no adapter to draw with.
    pub fn connect() -> Result<Self> {
        let event_loop = EventLoop::with_user_event().build().map_err(|_| {
            Error::Display(
                "a window needs a display, and none could be opened (see DISPLAY and WAYLAND_DISPLAY); \
                 `snakepit render` draws a picture without one"
                    .into(),
            )
        })?;
        crate::gpu::any_adapters()?;
        let proxy = event_loop.create_proxy();
        let link = Arc::new(Link::new(move || _ = proxy.send_event(window::Wake)));
        Ok(Self { event_loop, link })
    }

    /// A function that closes the window from any thread, as the user can.
    pub fn closer(&self) -> impl Fn() + Send + Sync + 'static {
        let link = Arc::clone(&self.link);
        move || link.close()
    }

    /// Opens the window, and returns once it is closed and any run is saved.
    pub fn show(self, programme: Programme) -> Result<()> {
        let (Setting { mode, name, rules, folder }, link) = (programme.setting()?, &*self.link);
        link.post(programme.first_bulletin());
        let (mut live, mut background, mut followed) = (None, None, None);
        match programme {
            Programme::Train(run) if run.live_arena().is_some() => live = Some(run),
            Programme::Train(run) => background = Some(run),
            Programme::Follow(run) => followed = Some(run),
            Programme::Watch(..) | Programme::Play(..) => {}
        }
        let (in_arena, on_grid);
        let (mut app, stage): (Box<dyn Show>, _) = match rules {
            World::Arena(rules) => {
                in_arena = Setting { mode, name, rules: Physics::new(&rules)?, folder };
                (Box::new(ArenaApp::new(&in_arena, link)), Some(Stage::new(&in_arena, link, live)))
            }
            World::Grid(rules) => {
                on_grid = Setting { mode, name, rules, folder };
                (Box::new(GridApp::new(&on_grid, link)), None)
            }
        };
        std::thread::scope(|scope| {
            let stage = stage.map(|stage| scope.spawn(|| link.work(|| stage.run())));
            let reporter = scope.spawn(|| {
                link.work(|| {
                    background.map_or(Ok(()), |run| reporter::train(run, link))?;
                    followed.inspect(|run| reporter::follow(run, link));
                    link.wait_for_close();
                    Ok(())
                })
            });
            let window = link.close_after(|| window::run(self.event_loop, &mut *app, link));
            let threads = stage.into_iter().chain([reporter]);
            let joined: Vec<_> = threads
                .map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect();
            joined.into_iter().chain([window]).collect()
        })
    }
}
