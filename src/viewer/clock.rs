//! Ticks what is on show in real time, whatever the window is doing.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::pace::{Backlog, Meter};
use super::shared::Shared;
use super::status::Status;
use super::views::Views;
use crate::error::Result;
use crate::run::Run;

/// However many ticks are due, the window gets its turn and the controls are read this often.
const LONGEST_TURN: Duration = Duration::from_millis(4);
/// However few are due, it wakes this often, so that animations move.
const LONGEST_SLEEP: Duration = Duration::from_millis(16);

/// Plays until the window closes. A `live` run trains at this pace until it ends, and is then saved.
pub fn run(views: &Mutex<Views>, shared: &Shared, live: Option<&mut Run>) -> Result<()> {
    let steps = Meter::new(live.as_ref().map_or(0, |run| run.steps()));
    let mut clock =
        Clock { views, shared, live, steps, ticks: Meter::new(0), backlog: Backlog::default() };
    if let Some(live) = clock.live.as_ref().and_then(|run| run.live()) {
        views.lock().mirror(live.state);
    }
    let result = clock.run();
    result.and(clock.live.map_or(Ok(()), Run::save))
}

struct Clock<'a> {
    views: &'a Mutex<Views>,
    shared: &'a Shared,
    live: Option<&'a mut Run>,
    steps: Meter,
    ticks: Meter,
    backlog: Backlog,
}

impl Clock<'_> {
    fn run(&mut self) -> Result<()> {
        let (mut before, mut woke) = (self.shared.controls(), Instant::now());
        let real_time = self.views.lock().world().spec().ticks_per_second;
        loop {
            let timeout = match before.paused && self.backlog.due() == 0 {
                true => Duration::MAX,
                false => self.backlog.wait(before.speed.rate(real_time)).min(LONGEST_SLEEP),
            };
            let mut controls = self.shared.sleep_while(timeout, |controls| *controls == before);
            if controls.closing {
                return Ok(());
            }
            let (elapsed, mut views) =
                (std::mem::replace(&mut woke, Instant::now()).elapsed(), self.views.lock());
            views.update(self.shared.status())?;
            if (controls.paused, controls.speed) != (before.paused, before.speed) {
                self.backlog = Backlog::default();
                self.ticks.restart(views.ticks);
                self.steps.restart(self.live.as_ref().map_or(0, |run| run.steps()));
            } else if !controls.paused {
                self.backlog.accrue(elapsed, controls.speed.rate(real_time));
                views.view().pass_time(elapsed.as_secs_f32())?;
            }
            self.backlog.add(controls.single_steps - before.single_steps);
            if self.play(&mut views)? {
                self.shared.control(|controls| controls.paused = true);
                (controls.paused, self.backlog) = (true, Backlog::default());
            }
            views.ticks_per_second = self.ticks.rate(views.ticks);
            MutexGuard::unlock_fair(views);
            self.shared.redraw();
            before = controls;
        }
    }

    /// Plays some of the ticks that are due, and returns whether to pause for a person.
    fn play(&mut self, views: &mut MutexGuard<Views>) -> Result<bool> {
        let started = Instant::now();
        while self.backlog.due() > 0 && started.elapsed() < LONGEST_TURN {
            if let Some(run) = self.live.take_if(|run| run.ending().is_some()) {
                MutexGuard::unlocked(views, || run.save())?;
                self.shared.post(Status::of_run(run, 0, 0.0));
                views.is_live = false;
                views.update(self.shared.status())?;
            } else if let Some(run) = self.live.as_mut().filter(|_| !views.is_solo()) {
                MutexGuard::unlocked(views, || run.advance(self.backlog.due()))?;
                self.backlog.spend(run.live().map_or(0, |live| views.mirror(live.state)));
            } else {
                self.backlog.spend(1);
                if views.tick()? {
                    return Ok(true);
                }
            }
        }
        if let Some(run) = &self.live {
            self.shared.post(Status::of_run(run, 0, self.steps.rate(run.steps())));
            views.update(self.shared.status())?;
        }
        Ok(false)
    }
}
