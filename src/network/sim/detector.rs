//! Who watches whom for the failure detector.
//!
//! A process watches at most one peer at a time. Its watch has a *generation*, which goes up whenever it stops
//! watching. That tells the heartbeats of this watch from those of an earlier one that are still in the queue.

#[derive(Clone, Copy, Default)]
struct Watch {
    peer: Option<usize>,
    generation: u32,
}

/// The watch of each process.
pub struct Detector {
    process_count: usize,
    /// It is empty until some process watches another.
    watches: Vec<Watch>,
}

impl Detector {
    pub fn new(process_count: usize) -> Self {
        Self { process_count, watches: Vec::new() }
    }

    pub fn reset(&mut self) {
        self.watches.clear();
    }

    /// Begins a watch, and returns its generation.
    pub fn start(&mut self, watcher: usize, peer: usize) -> u32 {
        self.watches.resize(self.process_count, Watch::default());
        let watch = &mut self.watches[watcher];
        watch.peer = Some(peer);
        watch.generation
    }

    /// Ends a process's watch, if it has one, and returns whom it watched.
    pub fn stop(&mut self, watcher: usize) -> Option<usize> {
        let watch = self.watches.get_mut(watcher)?;
        watch.generation = watch.generation.wrapping_add(1);
        watch.peer.take()
    }

    /// Whether the watch of this generation is still going on.
    #[inline]
    pub fn is_current(&self, watcher: usize, generation: u32) -> bool {
        self.watches[watcher].generation == generation
    }
}
