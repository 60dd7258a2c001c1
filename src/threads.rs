//! Threads that watch over a piece of work, and end when it does.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// A watching thread's view of the work.
pub struct WorkInProgress {
    /// Nothing is ever sent. The channel closes when the work ends, even if it ends in a panic.
    ended: Receiver<()>,
}

impl WorkInProgress {
    /// Waits for at most `time`, and says whether the work is still going on after it.
    pub fn goes_on_for(&self, time: Duration) -> bool {
        self.ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
    }
}

/// What some work and its watcher returned.
pub struct Watched<T, W> {
    /// The result of the work.
    pub work: T,
    /// The result of the watcher.
    pub watcher: W,
}

/// Does `work` on this thread while `watcher` runs on another, and waits for both.
pub fn watch<T, W: Send>(watcher: impl FnOnce(&WorkInProgress) -> W + Send, work: impl FnOnce() -> T) -> Watched<T, W> {
    std::thread::scope(|scope| {
        let (running, ended) = channel();
        let watching = scope.spawn(move || watcher(&WorkInProgress { ended }));
        let result = work();
        drop(running);
        let watcher = watching.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Watched { work: result, watcher }
    })
}
