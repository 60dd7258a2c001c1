//! When the latest message on each link arrives, which a later one on a FIFO link must not precede.
//!
//! This is looked up for every message, and a table of all pairs would be too large to clear for each trial. So a link
//! is kept in the first of these places that suits it:
//!
//! 1. Each sender has room for the first link that it uses. On a ring there is no other.
//! 2. On the complete graph, each sender has a row for all receivers, which is cleared only when it is first used.
//! 3. Any other link is in a hash map.

use std::collections::HashMap;

/// The receiver in a [`FirstLink`] whose sender has not sent yet.
const NO_RECEIVER: usize = usize::MAX;

#[derive(Clone, Copy)]
struct FirstLink {
    receiver: usize,
    arrival: u64,
}

#[derive(Clone, Default)]
struct Row {
    /// Whether the arrivals belong to this trial.
    is_in_use: bool,
    arrivals: Vec<u64>,
}

/// The latest arrival on each directed link.
#[derive(Default)]
pub struct LatestArrivals {
    first_links: Vec<FirstLink>,
    /// It is empty unless the graph is complete.
    rows: Vec<Row>,
    /// The key is the sender and the receiver. The map is never iterated over, so its order changes nothing.
    other_links: HashMap<(usize, usize), u64, foldhash::fast::FixedState>,
}

impl LatestArrivals {
    pub fn reset(&mut self, process_count: usize, is_complete_graph: bool) {
        self.first_links.clear();
        self.first_links.resize(process_count, FirstLink { receiver: NO_RECEIVER, arrival: 0 });
        let row_count = if is_complete_graph { process_count } else { 0 };
        self.rows.resize(row_count, Row::default());
        for row in &mut self.rows {
            row.is_in_use = false;
        }
        self.other_links.clear();
    }

    /// The latest arrival on a link, which is 0 before its first message.
    #[inline]
    pub fn on_link(&mut self, from: usize, to: usize) -> &mut u64 {
        let first_receiver = &mut self.first_links[from].receiver;
        if *first_receiver == to || *first_receiver == NO_RECEIVER {
            *first_receiver = to;
            return &mut self.first_links[from].arrival;
        }
        if self.rows.get(from).is_some_and(|row| row.is_in_use) {
            return &mut self.rows[from].arrivals[to];
        }
        self.in_new_row_or_map(from, to)
    }

    /// The slow cases of [`Self::on_link`], which are not worth inlining.
    fn in_new_row_or_map(&mut self, from: usize, to: usize) -> &mut u64 {
        let Some(row) = self.rows.get_mut(from) else {
            return self.other_links.entry((from, to)).or_default();
        };
        row.is_in_use = true;
        row.arrivals.clear();
        row.arrivals.resize(self.first_links.len(), 0);
        &mut row.arrivals[to]
    }
}
