//! Stopping within a second of Ctrl-C, or of the SIGTERM that a scheduler sends, with the finished work saved.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{Status, output};
use crate::error::Error;
use crate::model::Cancel;
use crate::threads::{WorkInProgress, watch};

const POLL: Duration = Duration::from_millis(20);

/// Work that has not stopped this long after it was asked to is abandoned. A single step of a huge trial or
/// chain can take many seconds, and none of them is worth waiting for.
const GRACE: Duration = Duration::from_millis(400);

/// Whether a signal ends the process at once. A signal sets it too, which is how the first one is noticed.
///
/// Handlers cannot be taken back, so they are installed once, and each piece of work lowers the flag anew.
static NEXT_SIGNAL_EXITS: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let exits = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Without handlers a signal still ends the process, and only the last moments' work is lost.
        let _ = flag::register_conditional_shutdown(signal, Status::Interrupted as i32, exits.clone());
        let _ = flag::register(signal, exits.clone());
    }
    exits
});

/// Does `work`, and raises `cancel` at the first signal. A second signal, or one after the work, ends the process.
///
/// If the work is slow to stop, the process ends as soon as `farewell` has a message, which it has once all is saved.
pub fn cancel_on_signal<T>(
    cancel: &Cancel,
    farewell: impl Fn() -> Option<String> + Send,
    work: impl FnOnce() -> T,
) -> T {
    NEXT_SIGNAL_EXITS.store(false, Ordering::Relaxed);
    let result = watch(move |work| await_signal(work, cancel, farewell), work).work;
    NEXT_SIGNAL_EXITS.store(true, Ordering::Relaxed);
    result
}

fn await_signal(work: &WorkInProgress, cancel: &Cancel, farewell: impl Fn() -> Option<String>) {
    while !NEXT_SIGNAL_EXITS.load(Ordering::Relaxed) {
        if !work.goes_on_for(POLL) {
            return;
        }
    }
    cancel.raise();
    let mut wait = GRACE;
    while work.goes_on_for(wait) {
        if let Some(message) = farewell() {
            output::message(&message);
            output::message(&format!("error: {}", Error::Interrupted));
            signal_hook::low_level::exit(Status::Interrupted as i32);
        }
        wait = POLL;
    }
}
