//! Does jobs as soon as those that they wait for are done, and as slots allow.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::Runner;
use crate::error::Result;

/// How often a job that is ready asks again for a slot.
const PATIENCE: Duration = Duration::from_millis(25);

pub struct Job<'a> {
    /// Earlier jobs, by their places in the list.
    pub after: Vec<usize>,
    pub work: Box<dyn FnOnce() -> Result<()> + Send + 'a>,
}

impl Runner<'_> {
    /// Starts no more after a failure.
    pub fn all(&self, jobs: Vec<Job>) -> Result<()> {
        let mut is_done = vec![false; jobs.len()];
        let mut waiting: Vec<_> = jobs.into_iter().enumerate().collect();
        let (mut running, mut slots, mut outcome) = (0, Vec::new(), Ok(()));
        let mut own = None;
        let (sender, finished) = mpsc::channel();
        thread::scope(|scope| {
            while running > 0 || !waiting.is_empty() {
                own = own.take().or_else(|| self.slots.claim_own());
                let mut is_held_up = false;
                while let Some(next) =
                    waiting.iter().position(|(_, job)| job.after.iter().all(|&it| is_done[it]))
                {
                    if running > slots.len() {
                        let slot = (running < self.slots.most).then(|| self.slots.take()).flatten();
                        is_held_up = slot.is_none();
                        let Some(slot) = slot else { break };
                        slots.push(slot);
                    }
                    let ((number, job), sender) = (waiting.remove(next), sender.clone());
                    scope.spawn(move || sender.send((number, (job.work)())));
                    running += 1;
                }
                slots.truncate(running.saturating_sub(1));
                if let Ok((number, result)) =
                    finished.recv_timeout(if is_held_up { PATIENCE } else { Duration::MAX })
                {
                    (is_done[number], running) = (true, running - 1);
                    if result.is_err() && outcome.is_ok() {
                        outcome = result;
                        waiting.clear();
                    }
                }
            }
        });
        outcome
    }
}
