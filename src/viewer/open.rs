//! Opening a window, and the threads behind it.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use winit::event_loop::EventLoop;

use super::app::App;
use super::shared::Shared;
use super::status::Status;
use super::views::Views;
use super::{clock, training, window};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::run::{Model, Run, SavedRun};
use crate::world::{AnyWorld, Mode};

/// What to show.
pub enum ViewMode<'a> {
    /// A run, which trains while it is watched and is saved when the window closes.
    Train(&'a mut Run),
    /// The newest champion of a run, which another process may still be training.
    Follow(Box<SavedRun>),
    /// One model, and the name to give it.
    Watch(Model, String),
    /// The same, in the episode of one [seed](crate::run::episode_seed), again and again.
    Replay(Model, String, u64),
    /// A person plays. A policy is their rival or their stand-in, as the world has it.
    Play(AnyWorld, Option<Policy>),
}

impl ViewMode<'_> {
    /// The way to follow the run that a path names, if it names one: by its folder, or by its champion.
    pub fn follow(path: &Path) -> Result<Option<Self>> {
        let follow = |run: SavedRun| run.champion().map(|_| Self::Follow(run.into()));
        SavedRun::named_by(path)?.map(follow).transpose()
    }
}

/// A connection to the display. A process can make only one, on its main thread.
pub struct Viewer {
    event_loop: EventLoop<window::Wake>,
    shared: Arc<Shared>,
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
        let shared = Arc::new(Shared::new(move || _ = proxy.send_event(window::Wake)));
        Ok(Self { event_loop, shared })
    }

    /// A function that closes the window from any thread, as the user can.
    pub fn closer(&self) -> impl Fn() + Send + Sync + 'static {
        let shared = Arc::clone(&self.shared);
        move || shared.close()
    }

    /// Opens the window, and returns once it is closed and any run is saved.
    pub fn show(self, what: ViewMode) -> Result<()> {
        let (shared, here) = (&*self.shared, Path::new(""));
        let only = |champion| Status { champion, ..Status::default() };
        let (mode, world, folder, name, status) = match &what {
            ViewMode::Train(run) => (
                Mode::Population,
                run.world().clone(),
                run.folder(),
                None,
                Status::of_run(run, 0, 0.0),
            ),
            ViewMode::Follow(run) => {
                (Mode::Champion, run.world().clone(), run.folder(), None, Status::default())
            }
            ViewMode::Watch(model, name) | ViewMode::Replay(model, name, _) => {
                (Mode::Champion, model.world(), here, Some(&**name), only(Some(model.agent())))
            }
            ViewMode::Play(world, policy) => {
                (Mode::Play, world.clone(), here, Some("play"), only(policy.clone()))
            }
        };
        let (name, folder) =
            (name.map_or_else(|| folder.display().to_string(), String::from), folder.to_owned());
        shared.post(status);
        let views = Mutex::new(Views::new(world, mode, shared)?);
        let (mut live, mut background, mut followed) = (None, None, None);
        match what {
            ViewMode::Train(run) if run.live().is_some() => live = Some(run),
            ViewMode::Train(run) => background = Some(run),
            ViewMode::Follow(run) => followed = Some(run),
            ViewMode::Replay(.., seed) => views.lock().replay(seed)?,
            ViewMode::Watch(..) | ViewMode::Play(..) => {}
        }
        std::thread::scope(|scope| {
            let clock = scope.spawn(|| shared.work(|| clock::run(&views, shared, live)));
            let training = scope.spawn(|| {
                shared.work(|| {
                    background.map_or(Ok(()), |run| training::train(run, shared))?;
                    followed.inspect(|run| training::follow(run, shared));
                    shared.wait_for_close();
                    Ok(())
                })
            });
            let mut app = App::new(name, folder, &views, shared);
            let window = shared.close_after(|| window::run(self.event_loop, &mut app, shared));
            let joined = [clock, training].map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.into_iter().chain([window]).collect()
        })
    }
}
