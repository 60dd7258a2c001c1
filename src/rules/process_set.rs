//! The set of enabled processes, from which a random scheduler picks one.

use crate::random::{Stream, below};

/// The position of a process that is not in the set.
const ABSENT: usize = usize::MAX;

/// A set of processes, in which adding, removing and picking at random all take constant time.
///
/// The members are kept in a list. A new one goes to its end, and a removed one is replaced by the last. A random pick
/// is an index into that list, so the samples of a seed depend on this order.
#[derive(Default)]
pub(crate) struct ProcessSet {
    members: Vec<usize>,
    /// For each process, its index in `members`, or [`ABSENT`].
    positions: Vec<usize>,
}

impl ProcessSet {
    /// Makes this the set of these distinct `members`, out of `n` processes. The memory is reused.
    pub fn reset(&mut self, n: usize, members: impl Iterator<Item = usize>) {
        self.positions.clear();
        self.positions.resize(n, ABSENT);
        self.members.clear();
        self.members.extend(members);
        for (position, &member) in self.members.iter().enumerate() {
            self.positions[member] = position;
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    #[inline]
    pub fn contains(&self, process: usize) -> bool {
        self.positions[process] != ABSENT
    }

    /// The members in the order of the list, which after [`ProcessSet::reset`] is the order that they were given in.
    #[inline]
    pub fn members(&self) -> &[usize] {
        &self.members
    }

    /// The members in increasing order.
    pub fn sorted(&self) -> Vec<usize> {
        let mut members = self.members.clone();
        members.sort_unstable();
        members
    }

    /// A uniformly random member. The set must not be empty.
    #[inline]
    pub fn pick(&self, rng: &mut Stream) -> usize {
        self.members[below(rng, self.members.len() as u64) as usize]
    }

    /// Adds or removes a process, unless it is on the right side already.
    #[inline]
    pub fn set(&mut self, process: usize, is_member: bool) {
        if is_member == self.contains(process) {
            return;
        }
        if is_member {
            self.insert(process);
        } else {
            self.remove(process);
        }
    }

    /// Adds a process that is not a member.
    #[inline]
    pub fn insert(&mut self, process: usize) {
        self.positions[process] = self.members.len();
        self.members.push(process);
    }

    /// Removes a process that is a member.
    #[inline]
    pub fn remove(&mut self, member: usize) {
        let position = self.positions[member];
        let last = self.members[self.members.len() - 1];
        self.positions[last] = position;
        self.members.swap_remove(position);
        self.positions[member] = ABSENT;
    }

    /// Replaces a member by a process that is not one, which takes over its position in the list.
    #[inline]
    pub fn replace(&mut self, member: usize, newcomer: usize) {
        let position = std::mem::replace(&mut self.positions[member], ABSENT);
        self.members[position] = newcomer;
        self.positions[newcomer] = position;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_the_list_is_fixed() {
        let mut set = ProcessSet::default();
        set.reset(6, [0, 2, 3].into_iter());
        set.set(5, true);
        set.set(2, true);
        assert_eq!(set.members(), [0, 2, 3, 5]);
        set.remove(0);
        assert_eq!(set.members(), [5, 2, 3]);
        set.replace(2, 4);
        assert_eq!(set.members(), [5, 4, 3]);
        set.set(3, false);
        set.set(1, false);
        assert_eq!(set.sorted(), [4, 5]);
        assert!((0..6).filter(|&process| set.contains(process)).eq([4, 5]));
    }
}
