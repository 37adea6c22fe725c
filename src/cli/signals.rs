//! Stopping cleanly when asked to.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;

/// What shells report for a command that Ctrl-C stopped.
pub const EXIT_INTERRUPTED: u8 = 130;

/// A function that breaks once the process has been [asked to stop](on_stop).
pub fn watch() -> anyhow::Result<fn() -> ControlFlow<()>> {
    static STOP: AtomicBool = AtomicBool::new(false);
    on_stop(|| STOP.store(true, Ordering::Relaxed))?;
    Ok(|| {
        if STOP.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
}

/// Calls `stop` on Ctrl-C, on SIGTERM, and on a hang-up unless that was being ignored, as under `nohup`.
pub fn on_stop(stop: impl Fn() + Send + 'static) -> anyhow::Result<()> {
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    let ignore_hang_up = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    #[cfg(unix)]
    let was_ignored = ignore_hang_up() == libc::SIG_IGN;
    ctrlc::set_handler(stop).context("cannot catch Ctrl-C")?;
    #[cfg(unix)]
    was_ignored.then(ignore_hang_up);
    Ok(())
}
