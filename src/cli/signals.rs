//! Stopping cleanly when asked to.

use anyhow::Context;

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
