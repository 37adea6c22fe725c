//! The GPUs that this machine offers.

use std::fmt;
use std::sync::LazyLock;

use wgpu::DeviceType;

use super::visible;
use crate::error::{Error, Result};

/// One instance serves the whole process: making them on parallel threads can crash a driver.
pub static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let quiet = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    wgpu::Instance::new(quiet.with_env())
});

static ADAPTERS: LazyLock<Vec<Adapter>> = LazyLock::new(|| {
    let found = pollster::block_on(INSTANCE.enumerate_adapters(wgpu::Backends::all()));
    let mut adapters: Vec<_> =
        found.into_iter().map(|handle| Adapter { info: handle.get_info(), handle }).collect();
    adapters.sort_by_key(|adapter| adapter.class().0);
    adapters
});

/// A GPU, or a program that stands in for one, as reached through one graphics API.
#[derive(Debug)]
pub struct Adapter {
    pub(crate) handle: wgpu::Adapter,
    info: wgpu::AdapterInfo,
}

impl Adapter {
    /// What its driver calls it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether it runs shaders on the CPU, as lavapipe does.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether this job may use it: all but the NVIDIA GPUs that `CUDA_VISIBLE_DEVICES` leaves out.
    pub fn is_visible(&self) -> bool {
        let (Ok(list), visible::NVIDIA) = (std::env::var(visible::VARIABLE), self.info.vendor)
        else {
            return true;
        };
        let (backend, address) = (self.info.backend, &self.info.device_pci_bus_id);
        let mut peers: Vec<_> = adapters().iter().collect();
        peers.retain(|peer| (peer.info.vendor, peer.info.backend) == (visible::NVIDIA, backend));
        peers.sort_by_key(|peer| &peer.info.device_pci_bus_id);
        let place = peers.iter().take_while(|&&peer| !std::ptr::eq(peer, self)).count();
        visible::is_listed(&list, place, visible::uuid_at(address).as_deref())
    }

    /// Its rank among adapters, lowest first, and the word for it.
    fn class(&self) -> (u8, &'static str) {
        match self.info.device_type {
            DeviceType::DiscreteGpu => (0, "discrete"),
            DeviceType::IntegratedGpu => (1, "integrated"),
            DeviceType::VirtualGpu => (2, "virtual"),
            DeviceType::Other => (3, "unclassified"),
            DeviceType::Cpu => (4, "software"),
        }
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.info;
        write!(f, "{name}: {}, {backend}, {driver} {driver_info}", self.class().1)
    }
}

/// Every adapter on this machine, with the most powerful kind first and software last.
pub fn adapters() -> &'static [Adapter] {
    &ADAPTERS
}

/// The same, but an error if there are none.
pub fn any_adapters() -> Result<&'static [Adapter]> {
    Some(adapters()).filter(|all| !all.is_empty()).ok_or_else(|| {
        Error::Gpu(
            "no GPU adapter was found; install your GPU's Vulkan driver, or for a software one on \
             Debian or Ubuntu run `apt install mesa-vulkan-drivers`"
                .into(),
        )
    })
}

/// The best adapter that is [visible](Adapter::is_visible). Where several GPUs are equally good, each `turn` takes the next.
pub fn best_adapter(turn: usize) -> Result<&'static Adapter> {
    Ok(share_of_adapters(turn, 1)?[0])
}

/// The best adapters, dealt out to some processes in turn. Each gets one at least, even if it is shared.
pub fn share_of_adapters(process: usize, processes: usize) -> Result<Vec<&'static Adapter>> {
    let mut ours = any_adapters()?.iter().filter(|adapter| adapter.is_visible()).peekable();
    let best = *ours.peek().ok_or_else(|| {
        Error::Gpu(format!(
            "{} hides every GPU from this job; `--adapter` takes one anyway",
            visible::VARIABLE
        ))
    })?;
    // One GPU is listed once for each graphics API that reaches it.
    let is_equal =
        |other: &&Adapter| (other.class(), other.info.backend) == (best.class(), best.info.backend);
    let equals: Vec<_> = ours.filter(is_equal).collect();
    Ok(equals[process % equals.len()..].iter().copied().step_by(processes).collect())
}

/// The adapter with this index, or the first with this in its name.
pub fn find_adapter(wanted: &str) -> Result<&'static Adapter> {
    let all = any_adapters()?;
    let found = match wanted.parse::<usize>() {
        Ok(index) if index < all.len() => all.get(index),
        // A number of three digits or more is a model, as in "4090".
        Ok(..100) => None,
        _ => all
            .iter()
            .find(|adapter| adapter.name().to_lowercase().contains(&wanted.to_lowercase())),
    };
    found.ok_or_else(|| {
        let listed: Vec<_> = all
            .iter()
            .enumerate()
            .map(|(index, one)| format!("{index} ({})", one.name()))
            .collect();
        Error::Gpu(format!("no adapter matches `{wanted}`; this machine has {}", listed.join(", ")))
    })
}
