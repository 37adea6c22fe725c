//! The CPU's threads, and its instruction set.

use std::sync::Arc;
use std::{fmt, mem, process, thread};

use fearless_simd::Level;
use parking_lot::Mutex;
use rayon::ThreadPool;

use super::options::BackendOptions;
use super::simd::SimdLevel;
use crate::error::{Error, Result};

/// A pool of threads, which its clones share.
#[derive(Clone)]
pub struct Cpu {
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) level: Level,
    simd: SimdLevel,
    /// The process that the threads are in.
    process: u32,
}

impl Cpu {
    /// Starts the threads that the options ask for.
    pub fn new(options: &BackendOptions) -> Result<Self> {
        options.validate()?;
        let simd = options.simd.unwrap_or_else(SimdLevel::best);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(options.threads.unwrap_or(0))
            .build()
            .map_err(|cause| Error::Invalid(format!("cannot start the threads: {cause}")))?;
        Ok(Self { pool: Arc::new(pool), level: simd.token()?, simd, process: process::id() })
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

    /// Works on each item, for items that take about as long as waking a thread does.
    ///
    /// The caller is one of the threads, and never sleeps. Each starts at a place of its own, so from call
    /// to call it mostly gets the items that are in its cache.
    pub(super) fn for_each<T: Send>(
        &mut self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) + Sync,
    ) -> Result<()> {
        if self.process != process::id() {
            // A fork has none of its parent's threads, so it could neither use them nor stop them.
            let options = BackendOptions {
                threads: Some(self.threads()),
                simd: Some(self.simd),
                ..Default::default()
            };
            mem::forget(mem::replace(self, Self::new(&options)?));
        }
        let items = Vec::from_iter(items.map(|item| Mutex::new(Some(item))));
        let threads = self.threads().min(items.len());
        let take_all = &|thread: usize| {
            let (before, own) = items.split_at(thread * items.len() / threads);
            for mut held in own.iter().chain(before.iter().rev()).filter_map(Mutex::try_lock) {
                if let Some(item) = held.take() {
                    work(item);
                }
            }
        };
        self.pool.in_place_scope(|scope| {
            (1..threads).for_each(|thread| scope.spawn(move |_| take_all(thread)));
            take_all(0);
            while items.iter().any(Mutex::is_locked) {
                thread::yield_now();
            }
        });
        Ok(())
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.threads();
        write!(f, "{threads} thread{}, {}", if threads == 1 { "" } else { "s" }, self.simd)
    }
}
