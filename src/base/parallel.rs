//! Blocking work on a fixed number of threads.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use itertools::Itertools;

use crate::base::error::Result;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// The largest item takes longest, so it must not start last. The results are in the order given.
pub fn try_map_largest_first<T: Sync, R: Send + Sync>(
    items: &[T],
    threads: usize,
    size: impl Fn(&T) -> u64,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let order = (0..items.len()).sorted_by_cached_key(|index| Reverse(size(&items[*index]))).collect_vec();
    let results = order.iter().zip(try_map(&order, threads, |index| work(&items[*index]))?);
    Ok(results.sorted_by_key(|(index, _)| **index).map(|(_, result)| result).collect())
}

/// Starts the items in the order given, which a work-stealing pool would not, and starts no more
/// once one has failed.
pub fn try_map<T: Sync, R: Send + Sync>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            if results[index].get_or_init(|| work(item)).is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(items.len()) {
            scope.spawn(worker);
        }
        worker();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
