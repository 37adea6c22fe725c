//! Finding and opening GPUs, for the backends and the renderer alike.

mod adapter;
mod device;
mod readback;
#[cfg(test)]
pub(crate) mod testing;
mod visible;

pub use adapter::{Adapter, adapters, best_adapter};
#[cfg(feature = "viewer")]
pub(crate) use adapter::{INSTANCE, any_adapters};
pub(crate) use adapter::{find_adapter, share_of_adapters};
pub(crate) use device::Device;
pub(crate) use readback::{Pending, Readback};

/// An environment variable that a program may set before it looks for adapters, and its value.
///
/// Mesa's device-select layer looks for a desktop, and prints an error on a machine without one.
/// All it does is reorder adapters, which snakepit sorts itself.
pub fn quiet_variable() -> Option<(&'static str, &'static str)> {
    let has_no_desktop = cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none();
    has_no_desktop.then_some(("NODEVICE_SELECT", "1"))
}
