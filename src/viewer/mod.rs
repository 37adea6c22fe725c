//! A window that shows one arena live.
//!
//! Up to three threads share a `Link`, so that none ever waits for another's work:
//!
//! | Thread | Job |
//! |---|---|
//! | The window | Draws the latest snapshot, and sets the controls |
//! | The stage | Plays the arena by the clock, and publishes snapshots |
//! | The reporter | Trains `ga`, or reads another process's run, and publishes bulletins |

mod app;
mod bulletin;
mod keys;
mod link;
mod pace;
mod panels;
mod reporter;
mod screen;
mod series;
mod stage;
mod theme;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use winit::event_loop::EventLoop;

use crate::arena::{Brain, Genome, Physics, Rules};
use crate::error::{Error, Result};
use crate::run::{Model, Run, SavedRun};
use app::App;
use bulletin::Bulletin;
use link::Link;
use stage::Stage;

/// What to show.
pub enum Programme<'a> {
    /// A run, which trains while it is watched and is saved when the window closes.
    Train(&'a mut Run),
    /// The newest champion of a run, which another process may still be training.
    Follow(Box<SavedRun>),
    /// One snake, and the name to give it.
    Watch(Box<Model>, String),
    /// The user's snake, against a rival if there is one.
    Play(Rules, Option<Box<Genome>>),
}

impl Programme<'_> {
    /// The way to watch a `.dna` file or a run folder.
    pub fn watch(path: &Path) -> Result<Self> {
        Ok(match SavedRun::named_by(path)? {
            Some(run) => run.champion().map(|_| Self::Follow(run.into()))?,
            None => Self::Watch(Model::load(path)?.into(), path.display().to_string()),
        })
    }

    fn setting(&self) -> Result<Setting> {
        let (mode, name, rules, folder) = match self {
            Self::Train(run) => (Mode::Population, None, &run.config().rules, run.folder()),
            Self::Follow(run) => (Mode::Champion, None, &run.config().rules, run.folder()),
            Self::Watch(model, name) => {
                (Mode::Champion, Some(name.as_str()), &model.rules, Path::new(""))
            }
            Self::Play(rules, _) => (Mode::Play, Some("play"), rules, Path::new("")),
        };
        let name = name.map_or_else(|| folder.display().to_string(), String::from);
        Ok(Setting { mode, name, physics: Physics::new(rules)?, folder: folder.into() })
    }

    fn first_bulletin(&self) -> Bulletin {
        let brain = |genome: &Genome| Arc::new(Brain::new(genome.clone()));
        match self {
            Self::Train(run) => Bulletin::of_run(run, 0, 0.0),
            Self::Follow(_) => Bulletin::default(),
            Self::Watch(model, _) => {
                Bulletin { champion: Some(brain(&model.genome)), ..Bulletin::default() }
            }
            Self::Play(_, rival) => {
                Bulletin { champion: rival.as_deref().map(brain), ..Bulletin::default() }
            }
        }
    }
}

/// Who is in the arena.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Population,
    Champion,
    /// The user, in slot 0, and any champion.
    Play,
}

/// What stays the same while a window is open.
struct Setting {
    mode: Mode,
    name: String,
    physics: Physics,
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
        crate::gpu::best_adapter(0)?;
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
        let (setting, link) = (&programme.setting()?, &*self.link);
        link.post(programme.first_bulletin());
        let (mut live, mut background, mut followed) = (None, None, None);
        match programme {
            Programme::Train(run) if run.live_arena().is_some() => live = Some(run),
            Programme::Train(run) => background = Some(run),
            Programme::Follow(run) => followed = Some(run),
            Programme::Watch(..) | Programme::Play(..) => {}
        }
        let stage = Stage::new(setting, link, live);
        std::thread::scope(|scope| {
            let stage = scope.spawn(|| link.close_after(|| stage.run()));
            let reporter = scope.spawn(|| {
                link.close_after(|| {
                    background.map_or(Ok(()), |run| reporter::train(run, link))?;
                    followed.inspect(|run| reporter::follow(run, link));
                    link.wait_for_close();
                    Ok(())
                })
            });
            let window =
                link.close_after(|| window::run(self.event_loop, App::new(setting, link), link));
            let joined = [stage, reporter].map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.into_iter().chain([window]).collect()
        })
    }
}
