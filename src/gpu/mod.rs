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
