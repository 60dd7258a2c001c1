//! Future events, earliest first and on a tie in the order of their scheduling.

/// A key has the time in its upper half, then the serial number, then the place of the item.
const PLACE_BITS: u32 = 27;

/// The most items that can wait at once.
pub const MAX_WAITING: usize = 1 << (PLACE_BITS - 1);

/// A binary heap of keys beside a slab of items. Once it has grown, it allocates nothing.
pub struct Queue<T> {
    heap: Vec<u128>,
    items: Vec<Option<T>>,
    free: Vec<u32>,
    serial: u64,
    /// Whether the root has been taken. Most events cause just one other, which then takes its place in one pass.
    taken: bool,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { heap: Vec::new(), items: Vec::new(), free: Vec::new(), serial: 0, taken: false }
    }
}

fn place(key: u128) -> usize {
    key as usize & ((1 << PLACE_BITS) - 1)
}

/// Puts `key` where it belongs, given a hole at the root.
#[inline(always)]
fn sift_down(heap: &mut [u128], key: u128) {
    let mut hole = 0;
    while let Some(&[left, right]) = heap.get(2 * hole + 1..2 * hole + 3) {
        let least = left.min(right);
        if key < least {
            heap[hole] = key;
            return;
        }
        heap[hole] = least;
        hole = 2 * hole + 1 + usize::from(right < left);
    }
    if let Some(&only) = heap.get(2 * hole + 1) {
        [heap[hole], heap[2 * hole + 1]] = [key.min(only), key.max(only)];
    } else {
        heap[hole] = key;
    }
}

/// The same out of line, since every protocol pushes in many places.
#[inline(never)]
fn replace_root(heap: &mut [u128], key: u128) {
    sift_down(heap, key);
}

/// Takes the least key off the heap, and adds the place of its item to the `free` ones.
fn remove_root(heap: &mut Vec<u128>, free: &mut Vec<u32>) {
    free.push(place(heap[0]) as u32);
    if let Some(last) = heap.pop().filter(|_| !heap.is_empty()) {
        sift_down(heap, last);
    }
}

#[inline]
fn sift_up(heap: &mut Vec<u128>, key: u128) {
    let mut hole = heap.len();
    heap.push(key);
    while hole > 0 && key < heap[(hole - 1) / 2] {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = key;
}

impl<T> Queue<T> {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.items.clear();
        self.free.clear();
        (self.serial, self.taken) = (0, false);
    }

    pub fn len(&self) -> usize {
        self.heap.len()
    }

    /// How many items wait for this time.
    pub fn count_at(&self, time: u64) -> usize {
        self.heap.iter().skip(usize::from(self.taken)).filter(|&&key| (key >> 64) as u64 == time).count()
    }

    #[inline]
    pub fn push(&mut self, time: u64, item: T) {
        self.serial += 1 << PLACE_BITS;
        let key = u128::from(time) << 64 | u128::from(self.serial);
        if std::mem::take(&mut self.taken) {
            let place = place(self.heap[0]);
            self.items[place] = Some(item);
            replace_root(&mut self.heap, key | place as u128);
        } else {
            self.insert(key, item);
        }
    }

    fn insert(&mut self, key: u128, item: T) {
        let place = self.free.pop().map_or(self.items.len(), |place| place as usize);
        match self.items.get_mut(place) {
            Some(vacant) => *vacant = Some(item),
            None => self.items.push(Some(item)),
        }
        sift_up(&mut self.heap, key | place as u128);
    }

    /// The earliest item and its time.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u64, T)> {
        if std::mem::take(&mut self.taken) {
            remove_root(&mut self.heap, &mut self.free);
        }
        let key = *self.heap.first()?;
        self.taken = true;
        Some(((key >> 64) as u64, self.items[place(key)].take()?))
    }

    /// Shows each waiting item to `change`, in no particular order.
    pub fn for_each(&mut self, change: impl FnMut(&mut T)) {
        self.items.iter_mut().flatten().for_each(change);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, below};

    #[test]
    fn items_leave_by_time_and_then_by_arrival() {
        let (mut queue, mut model, mut rng) = (Queue::default(), Vec::new(), Streams::new(1, "queue").block(0));
        for serial in 0..20_000 {
            if below(&mut rng, 100) < if serial % 2000 < 1000 { 60 } else { 35 } {
                let time = below(&mut rng, 20);
                queue.push(time, serial);
                model.push((time, serial));
                model.sort_by(|a, b| b.cmp(a));
            } else {
                assert_eq!(queue.pop(), model.pop());
            }
        }
        assert!(queue.items.len() < 1000, "places are used again");
    }
}
