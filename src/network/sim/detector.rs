//! The failure detector: a watched process sends heartbeats, and too long a silence makes it suspect.
//!
//! Heartbeats are delayed and lost like messages, but are not counted as such.

use super::world::{Health, SILENCE, Signal, World};

/// Whom a process watches. The stamp tells this watch's heartbeats from an earlier one's.
#[derive(Clone, Copy, Default)]
pub(crate) struct Watch {
    peer: Option<usize>,
    stamp: u32,
}

impl World {
    pub(crate) fn stop_watching(&mut self, watcher: usize) -> Option<usize> {
        self.restamp(watcher, SILENCE);
        let watch = self.watches.get_mut(watcher)?;
        watch.stamp = watch.stamp.wrapping_add(1);
        watch.peer.take()
    }

    pub(crate) fn start_watching(&mut self, peer: usize) {
        self.watches.resize(self.setup.n, Watch::default());
        let Watch { peer: watched, stamp } = &mut self.watches[self.me];
        *watched = Some(peer);
        self.outbox.push((self.now, peer, Signal::Beat { watcher: self.me as u32, stamp: *stamp }));
        self.expect_pulse(self.me);
    }

    fn expect_pulse(&mut self, watcher: usize) {
        let timer = Signal::Timer { timer: SILENCE as u8, stamp: self.restamp(watcher, SILENCE) };
        self.outbox.push((self.after(watcher, self.setup.suspect_after), watcher, timer));
    }

    pub(crate) fn beat(&mut self, process: usize, watcher: usize, stamp: u32) {
        if self.watches[watcher].stamp != stamp {
            return;
        }
        if self.processes[process].health == Health::Up && !self.loses(process, watcher) {
            let arrives = self.now.saturating_add(self.draw_delay(process, watcher));
            self.outbox.push((arrives, watcher, Signal::Pulse { from: process as u32, stamp }));
        }
        self.outbox.push((
            self.after(process, self.setup.heartbeat),
            process,
            Signal::Beat { watcher: watcher as u32, stamp },
        ));
    }

    pub(crate) fn pulse(&mut self, watcher: usize, from: usize, stamp: u32) {
        if self.watches[watcher].stamp == stamp && self.reaches(from, watcher) {
            self.expect_pulse(watcher);
        }
    }
}
