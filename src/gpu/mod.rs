//! Finding and opening GPUs, for the backends and the renderer alike.

mod adapter;
mod device;
mod readback;
#[cfg(test)]
pub(crate) mod testing;

#[cfg(feature = "viewer")]
pub(crate) use adapter::INSTANCE;
pub use adapter::{Adapter, adapters, best_adapter};
pub(crate) use adapter::{find_adapter, share_of_adapters};
pub(crate) use device::Device;
pub(crate) use readback::{Pending, Readback};
