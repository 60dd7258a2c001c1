//! Future events, earliest first and on a tie in the order of their scheduling.
//!
//! The items stay in a slab, and a binary heap orders only their keys. A key is one `u128`, so that a single comparison
//! settles ties too. From its highest bits down it has the time (64 bits), a serial number, and the item's slot.
//!
//! Most events cause just one other. So `pop` leaves the root of the heap where it is, and the next `push` replaces it
//! in one pass down the heap, where removing and inserting would take two.

/// The lowest bits of a key, which hold the slot.
const SLOT_BITS: u32 = 27;

/// The longest that a trial may let the queue grow. It is half of the slots, since it is checked only now and then.
pub const MAX_QUEUE_LEN: usize = 1 << (SLOT_BITS - 1);

/// A priority queue of items by time. Once it has grown, it allocates nothing.
pub struct Queue<T> {
    heap: Vec<u128>,
    slots: Vec<Option<T>>,
    free_slots: Vec<u32>,
    /// The latest serial number, already shifted past the slot's bits.
    serial: u64,
    /// Whether the root's item has been popped, so that only its key is left.
    is_root_vacant: bool,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { heap: Vec::new(), slots: Vec::new(), free_slots: Vec::new(), serial: 0, is_root_vacant: false }
    }
}

impl<T> Queue<T> {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.slots.clear();
        self.free_slots.clear();
        self.serial = 0;
        self.is_root_vacant = false;
    }

    /// How many items wait, counting one that has just been popped.
    pub fn len(&self) -> usize {
        self.heap.len()
    }

    /// How many items wait for exactly this time.
    pub fn count_at(&self, time: u64) -> usize {
        let waiting_keys = self.heap.iter().skip(usize::from(self.is_root_vacant));
        waiting_keys.filter(|&&key| time_of(key) == time).count()
    }

    #[inline]
    pub fn push(&mut self, time: u64, item: T) {
        self.serial += 1 << SLOT_BITS;
        let key_without_slot = u128::from(time) << u64::BITS | u128::from(self.serial);
        if std::mem::take(&mut self.is_root_vacant) {
            let slot = slot_of(self.heap[0]);
            self.slots[slot] = Some(item);
            replace_root(&mut self.heap, key_without_slot | slot as u128);
        } else {
            self.insert(key_without_slot, item);
        }
    }

    fn insert(&mut self, key_without_slot: u128, item: T) {
        let slot = self.free_slots.pop().map_or(self.slots.len(), |slot| slot as usize);
        match self.slots.get_mut(slot) {
            Some(free_slot) => *free_slot = Some(item),
            None => self.slots.push(Some(item)),
        }
        sift_up(&mut self.heap, key_without_slot | slot as u128);
    }

    /// Takes the earliest item, and returns its time with it.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u64, T)> {
        if std::mem::take(&mut self.is_root_vacant) {
            remove_root(&mut self.heap, &mut self.free_slots);
        }
        let key = *self.heap.first()?;
        self.is_root_vacant = true;
        let item = self.slots[slot_of(key)].take()?;
        Some((time_of(key), item))
    }

    /// The waiting items, in no particular order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten()
    }
}

#[inline(always)]
fn time_of(key: u128) -> u64 {
    (key >> u64::BITS) as u64
}

#[inline(always)]
fn slot_of(key: u128) -> usize {
    key as usize & ((1 << SLOT_BITS) - 1)
}

/// Puts `key` in place of the root. This is out of line, since every protocol pushes in many places.
#[inline(never)]
fn replace_root(heap: &mut [u128], key: u128) {
    sift_down(heap, key);
}

/// Takes the root off the heap, and frees its slot.
fn remove_root(heap: &mut Vec<u128>, free_slots: &mut Vec<u32>) {
    free_slots.push(slot_of(heap[0]) as u32);
    if let Some(last) = heap.pop()
        && !heap.is_empty()
    {
        sift_down(heap, last);
    }
}

/// Moves a hole down from the root to where `key` belongs, and fills it.
#[inline(always)]
fn sift_down(heap: &mut [u128], key: u128) {
    let mut hole = 0;
    while let Some(&[left, right]) = heap.get(2 * hole + 1..2 * hole + 3) {
        let lesser_child = left.min(right);
        if key < lesser_child {
            heap[hole] = key;
            return;
        }
        heap[hole] = lesser_child;
        // Which child is the lesser cannot be predicted, so it is chosen without a branch.
        hole = 2 * hole + 1 + usize::from(right < left);
    }
    if let Some(&only_child) = heap.get(2 * hole + 1) {
        heap[hole] = key.min(only_child);
        heap[2 * hole + 1] = key.max(only_child);
    } else {
        heap[hole] = key;
    }
}

/// Moves a hole up from a new leaf to where `key` belongs, and fills it.
#[inline]
fn sift_up(heap: &mut Vec<u128>, key: u128) {
    let mut hole = heap.len();
    heap.push(key);
    while hole > 0 {
        let parent = (hole - 1) / 2;
        if key >= heap[parent] {
            break;
        }
        heap[hole] = heap[parent];
        hole = parent;
    }
    heap[hole] = key;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, below};

    #[test]
    fn items_leave_by_time_and_then_by_arrival() {
        let mut rng = Streams::new(1, "queue").block(0);
        let mut queue = Queue::default();
        // The same items, sorted so that the next to leave is the last.
        let mut expected = Vec::new();
        for serial in 0..20_000 {
            // The queue grows and shrinks by turns.
            let push_percent = if serial % 2000 < 1000 { 60 } else { 35 };
            if below(&mut rng, 100) < push_percent {
                let time = below(&mut rng, 20);
                queue.push(time, serial);
                expected.push((time, serial));
                expected.sort_by(|a, b| b.cmp(a));
            } else {
                assert_eq!(queue.pop(), expected.pop());
            }
        }
        assert!(queue.slots.len() < 1000, "slots are used again");
    }
}
