//! Which NVIDIA GPUs are this job's to use.
//!
//! Schedulers such as Slurm say so in `CUDA_VISIBLE_DEVICES`, which Vulkan ignores.

use std::fs;

pub const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
pub const NVIDIA: u32 = 0x10de;

/// Whether the variable's value lists a GPU: by its place in the order of the PCI bus, or by the start
/// of its UUID. As in CUDA, the list ends at an entry that is neither.
pub fn is_listed(list: &str, place: usize, uuid: Option<&str>) -> bool {
    let entries = list.split(',').map(str::trim);
    let mut valid =
        entries.take_while(|entry| entry.starts_with("GPU-") || entry.parse::<usize>().is_ok());
    valid
        .any(|entry| entry.parse() == Ok(place) || uuid.is_some_and(|uuid| uuid.starts_with(entry)))
}

/// What NVIDIA's Linux driver says is the UUID of the GPU at a PCI address.
pub fn uuid_at(pci_bus_id: &str) -> Option<String> {
    let information =
        fs::read_to_string(format!("/proc/driver/nvidia/gpus/{pci_bus_id}/information"));
    information.ok()?.lines().find_map(|line| Some(line.strip_prefix("GPU UUID:")?.trim().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_listed_by_place_or_by_uuid() {
        let uuids = [Some("GPU-aa11"), Some("GPU-bb22"), None];
        let listed = |list| (0..3).filter(|&at| is_listed(list, at, uuids[at])).collect::<Vec<_>>();
        assert_eq!(listed("2, 0"), [0, 2]);
        assert_eq!(listed("GPU-bb"), [1]);
        assert_eq!(listed("1,-1,2"), [1]);
        assert!(["", "-1", "NoDevFiles", "7"].into_iter().all(|list| listed(list).is_empty()));
    }
}
