//! What the viewer's threads share. Each lock is held only to copy or swap a value.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, RwLock};

use super::keys::Action;
use super::pace::Speed;
use super::status::Status;

/// What the user has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub paused: bool,
    pub speed: Speed,
    /// Single steps asked for, since the window opened.
    pub single_steps: u32,
    pub closing: bool,
}

pub struct Shared {
    controls: Mutex<Controls>,
    changed: Condvar,
    /// Each thread that may have a run to save holds it for reading.
    working: RwLock<()>,
    status: Mutex<Arc<Status>>,
    wake_window: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    pub fn new(wake_window: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            controls: Mutex::default(),
            changed: Condvar::new(),
            working: RwLock::default(),
            status: Mutex::default(),
            wake_window: Box::new(wake_window),
        }
    }

    pub fn controls(&self) -> Controls {
        *self.controls.lock()
    }

    pub fn control(&self, change: impl FnOnce(&mut Controls)) {
        change(&mut self.controls.lock());
        self.changed.notify_all();
    }

    /// Does what an action asks of the controls, if anything.
    pub fn obey(&self, action: Action) {
        self.control(|controls| match action {
            Action::Pause => controls.paused = true,
            Action::Resume => controls.paused = false,
            Action::TogglePause => controls.paused ^= true,
            Action::SingleStep => {
                (controls.paused, controls.single_steps) = (true, controls.single_steps + 1)
            }
            Action::Slower => controls.speed = controls.speed.slower(),
            Action::Faster => controls.speed = controls.speed.faster(),
            Action::SetSpeed(speed) => controls.speed = speed,
            Action::Quit => controls.closing = true,
            _ => {}
        });
    }

    /// Sleeps while `asleep` holds and the window is open, for no longer than `timeout`.
    pub fn sleep_while(&self, timeout: Duration, asleep: impl Fn(&Controls) -> bool) -> Controls {
        let mut controls = self.controls.lock();
        self.changed.wait_while_for(
            &mut controls,
            |controls| asleep(controls) && !controls.closing,
            timeout,
        );
        *controls
    }

    pub fn wait_for_close(&self) {
        self.sleep_while(Duration::MAX, |_| true);
    }

    pub fn close(&self) {
        self.control(|controls| controls.closing = true);
        (self.wake_window)();
    }

    /// Runs one thread's work. However that ends, even by a panic, the others then save and stop.
    pub fn close_after<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Closer<'a>(&'a Shared);
        impl Drop for Closer<'_> {
            fn drop(&mut self) {
                self.0.close();
            }
        }
        let _closer = Closer(self);
        work()
    }

    /// Like [`Self::close_after`], for work that [`Self::close_and_wait`] waits for.
    pub fn work<T>(&self, work: impl FnOnce() -> T) -> T {
        let _working = self.working.read();
        self.close_after(work)
    }

    /// Closes, and waits until every run is saved.
    pub fn close_and_wait(&self) {
        self.close();
        drop(self.working.write());
    }

    pub fn status(&self) -> Arc<Status> {
        Arc::clone(&self.status.lock())
    }

    pub fn post(&self, status: Status) {
        *self.status.lock() = Arc::new(status);
    }

    /// Asks the window for a frame.
    pub fn redraw(&self) {
        (self.wake_window)();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn closing_waits_for_the_last_save() {
        let (shared, is_saved) = (Shared::new(|| ()), AtomicBool::new(false));
        let (started, has_started) = mpsc::channel();
        let train = || {
            started.send(()).unwrap();
            shared.wait_for_close();
            std::thread::sleep(Duration::from_millis(50));
            is_saved.store(true, Ordering::Relaxed);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| shared.work(train));
            has_started.recv().unwrap();
            shared.close_and_wait();
            assert!(is_saved.load(Ordering::Relaxed));
        });
    }
}
