//! Threads that help their caller with work that takes about as long as waking one does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{mem, process, thread};

use parking_lot::Mutex;
use rayon::ThreadPool;

use super::cpu::start_threads;
use crate::error::Result;

/// They stay awake this long for the next call, since waking one takes tens of microseconds.
const WAKEFUL: Duration = Duration::from_millis(1);

/// They are a pool of their own: in a larger one, an idle thread would spin on the caller's core.
pub struct Helpers {
    pool: ThreadPool,
    /// How many calls have begun.
    calls: Arc<AtomicU64>,
    /// The process that the threads are in.
    process: u32,
}

impl Helpers {
    /// There must be one.
    pub fn new(count: usize) -> Result<Self> {
        Ok(Self { pool: start_threads(count)?, calls: Arc::default(), process: process::id() })
    }

    /// Works on each item. The caller takes part, and never sleeps. Each thread starts at a place of
    /// its own, so from call to call it mostly gets the items that are in its cache.
    pub fn for_each<T: Send>(
        &mut self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) + Sync,
    ) -> Result<()> {
        let helpers = self.pool.current_num_threads();
        if self.process != process::id() {
            // A fork has none of its parent's threads, so it could neither use them nor stop them.
            mem::forget(mem::replace(self, Self::new(helpers)?));
        }
        let items = Vec::from_iter(items.map(|item| Mutex::new(Some(item))));
        let threads = helpers + 1;
        let take_all = &|thread: usize| {
            let (before, own) = items.split_at(thread * items.len() / threads);
            for mut held in own.iter().chain(before.iter().rev()).filter_map(Mutex::try_lock) {
                if let Some(item) = held.take() {
                    work(item);
                }
            }
        };
        let call = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
        self.pool.in_place_scope(|scope| {
            (1..threads).for_each(|thread| scope.spawn(move |_| take_all(thread)));
            take_all(0);
            while items.iter().any(Mutex::is_locked) {
                thread::yield_now();
            }
        });
        let (calls, ended) = (Arc::clone(&self.calls), Instant::now());
        self.pool.spawn_broadcast(move |_| {
            while calls.load(Ordering::Relaxed) == call && ended.elapsed() < WAKEFUL {
                thread::yield_now();
            }
        });
        Ok(())
    }
}
