//! Keeping the messages on each link in order.

use std::collections::HashMap;

/// When the latest message on each link arrives.
#[derive(Default)]
pub struct LinkOrder {
    /// For each process, the receiver of its first message, and the arrival. On a ring there is no other.
    first: Vec<(usize, u64)>,
    /// In a complete graph, a row for each process that has sent to several. It is cleared when it is first used.
    rows: Vec<(bool, Vec<u64>)>,
    /// Any others. Only looked up, so its order changes nothing.
    others: HashMap<(usize, usize), u64, foldhash::fast::FixedState>,
}

impl LinkOrder {
    pub fn reset(&mut self, n: usize, complete: bool) {
        self.first.clear();
        self.first.resize(n, (usize::MAX, 0));
        self.rows.resize(if complete { n } else { 0 }, (false, Vec::new()));
        self.rows.iter_mut().for_each(|row| row.0 = false);
        self.others.clear();
    }

    #[inline]
    pub fn latest(&mut self, from: usize, to: usize) -> &mut u64 {
        let first = &mut self.first[from].0;
        if *first == to || *first == usize::MAX {
            *first = to;
            return &mut self.first[from].1;
        }
        if self.rows.get(from).is_some_and(|(used, _)| *used) {
            return &mut self.rows[from].1[to];
        }
        self.latest_elsewhere(from, to)
    }

    fn latest_elsewhere(&mut self, from: usize, to: usize) -> &mut u64 {
        let Some((used, row)) = self.rows.get_mut(from) else { return self.others.entry((from, to)).or_default() };
        if !std::mem::replace(used, true) {
            row.clear();
            row.resize(self.first.len(), 0);
        }
        &mut row[to]
    }
}
