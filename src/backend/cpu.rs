//! The CPU's threads, and its instruction set.

use std::fmt;
use std::sync::Arc;

use fearless_simd::Level;
use rayon::ThreadPool;

use super::options::BackendOptions;
use super::simd::SimdLevel;
use crate::env::counted;
use crate::error::{Error, Result};

/// A pool of threads, which its clones share.
#[derive(Clone)]
pub struct Cpu {
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) level: Level,
    simd: SimdLevel,
}

impl Cpu {
    /// Starts the threads that the options ask for.
    pub fn new(options: &BackendOptions) -> Result<Self> {
        options.validate()?;
        let simd = options.simd.unwrap_or_else(SimdLevel::best);
        let pool = start_threads(options.threads.unwrap_or(0))?;
        Ok(Self { pool: Arc::new(pool), level: simd.token()?, simd })
    }

    /// How many threads it has.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Its instruction set.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// Runs `work` so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }
}

/// Zero means one for each core.
pub(super) fn start_threads(count: usize) -> Result<ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    pool.map_err(|cause| Error::Invalid(format!("cannot start the threads: {cause}")))
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", counted(self.threads(), "threads"), self.simd)
    }
}
