//! The processes that `mpirun` or `srun` started together. All their traffic is one collective.

use std::fs::File;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Where Open MPI, MPICH and Slurm each put the number of ranks.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// This process's place among the ranks of a job. The default is a process that is alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster {
    rank: usize,
    ranks: usize,
    rank_on_host: usize,
    ranks_on_host: usize,
}

impl Default for Cluster {
    fn default() -> Self {
        Self { rank: 0, ranks: 1, rank_on_host: 0, ranks_on_host: 1 }
    }
}

impl Cluster {
    /// Runs `job` as one of the ranks that a launcher started, or alone if none did. Only one call
    /// in a process can have several ranks.
    ///
    /// If it fails on one of several, `complain` gets the error and the whole job is aborted, since
    /// the others may be waiting for this one. Without the cargo feature `mpi`, several are refused.
    pub fn launch<T, E: From<Error>>(
        job: impl FnOnce(Self) -> Result<T, E>,
        complain: impl FnOnce(&E),
    ) -> Result<T, E> {
        // The shell of `srun --pty` is told of the whole step, but what is typed into it runs alone.
        // The tasks of an `srun` that is typed there inherit its variable, but have no terminal.
        let is_typed =
            std::env::var_os("SLURM_PTY_PORT").is_some() && File::open("/dev/tty").is_ok();
        let names = &SIZE_VARIABLES[..if is_typed { 2 } else { 3 }];
        match names.iter().find_map(|name| std::env::var(name).ok()?.parse().ok()) {
            Some(ranks @ 2..) => transport::launch(ranks, job, complain),
            _ => job(Self::default()),
        }
    }

    /// This process's number. Rank 0 writes the run.
    pub fn rank(self) -> usize {
        self.rank
    }

    /// How many processes there are.
    pub fn ranks(self) -> usize {
        self.ranks
    }

    /// This process's number among those on its machine.
    pub fn rank_on_host(self) -> usize {
        self.rank_on_host
    }

    /// How many processes there are on its machine.
    pub fn ranks_on_host(self) -> usize {
        self.ranks_on_host
    }

    /// Waits for every rank to call, and returns what each gave, in their order.
    pub(crate) fn exchange<T: Serialize + DeserializeOwned>(self, ours: T) -> Result<Vec<T>> {
        if self.ranks == 1 {
            return Ok(vec![ours]);
        }
        fn garbled(cause: impl std::fmt::Display) -> Error {
            Error::Invalid(format!(
                "the ranks do not understand each other ({cause}); are all one version?"
            ))
        }
        let messages = transport::all_gather(&postcard::to_vec(&ours).map_err(garbled)?)?;
        messages.iter().map(|message| postcard::from_bytes(message).map_err(garbled)).collect()
    }
}

#[cfg(feature = "mpi")]
mod transport {
    use mpi::datatype::PartitionMut;
    use mpi::topology::SimpleCommunicator;
    use mpi::traits::{Communicator, CommunicatorCollectives};

    use super::{Cluster, Error, Result};

    pub fn launch<T, E: From<Error>>(
        expected: usize,
        job: impl FnOnce(Cluster) -> Result<T, E>,
        complain: impl FnOnce(&E),
    ) -> Result<T, E> {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Serialized)
            .ok_or_else(|| Error::Invalid("MPI has already been started in this process".into()))?;
        // Finalising waits for the other ranks, so a panic must not do it.
        let universe = std::mem::ManuallyDrop::new(universe);
        let world = universe.world();
        let (rank, ranks) = (world.rank() as usize, world.size() as usize);
        let result = if ranks == expected {
            let host = world.split_shared(world.rank());
            let (rank_on_host, ranks_on_host) = (host.rank() as usize, host.size() as usize);
            drop(host);
            job(Cluster { rank, ranks, rank_on_host, ranks_on_host })
        } else {
            let problem = format!(
                "the launcher started {expected} ranks, but MPI sees {ranks}; use the launcher of the MPI that snakepit was built with, or pass `--no-mpi` to run each task alone"
            );
            Err(Error::Invalid(problem).into())
        };
        if let Err(error) = &result {
            complain(error);
            world.abort(1);
        }
        drop(std::mem::ManuallyDrop::into_inner(universe));
        result
    }

    pub fn all_gather(ours: &[u8]) -> Result<Vec<Vec<u8>>> {
        let world = SimpleCommunicator::world();
        let mut sizes = vec![0u64; world.size() as usize];
        world.all_gather_into(&(ours.len() as u64), &mut sizes[..]);
        let total = i32::try_from(sizes.iter().sum::<u64>()).map_err(|_| {
            Error::Invalid(
                "the run is over 2 GiB, which is too large to send to other ranks".into(),
            )
        })?;
        let counts: Vec<_> = sizes.iter().map(|&size| size as i32).collect();
        let starts: Vec<_> = counts
            .iter()
            .scan(0, |next, count| Some(std::mem::replace(next, *next + count)))
            .collect();
        let mut all = vec![0; total as usize];
        world.all_gather_varcount_into(
            ours,
            &mut PartitionMut::new(&mut all[..], &counts[..], &starts[..]),
        );
        Ok(starts
            .iter()
            .zip(counts)
            .map(|(&start, count)| all[start as usize..][..count as usize].to_vec())
            .collect())
    }
}

#[cfg(not(feature = "mpi"))]
mod transport {
    use super::{Cluster, Error, Result};

    pub fn launch<T, E: From<Error>>(
        ranks: usize,
        _: impl FnOnce(Cluster) -> Result<T, E>,
        _: impl FnOnce(&E),
    ) -> Result<T, E> {
        let problem = format!(
            "this is one of {ranks} ranks, but snakepit was built without MPI; build it with `--features mpi`, or pass `--no-mpi` to run each task alone"
        );
        Err(Error::Invalid(problem).into())
    }

    pub fn all_gather(_: &[u8]) -> Result<Vec<Vec<u8>>> {
        unreachable!("without MPI, no cluster has several ranks")
    }
}
