//! The steps that several variants of the bully election take.

use std::ops::Range;

use super::message::Net;
use crate::model::Role;

/// The only timer, which ends whatever wait a process is in.
pub(super) const WAIT_TIMER: usize = 0;

/// The ranks of the processes with a greater id than this one. A rank is the position of an id in increasing order.
pub(super) fn ranks_above(net: &Net) -> Range<usize> {
    net.rank_of(net.me()) + 1..net.n()
}

/// The ranks of the processes with a lesser id than this one.
pub(super) fn ranks_below(net: &Net) -> Range<usize> {
    0..net.rank_of(net.me())
}

/// Ends any wait, and takes `leader` for the leader. If that is another process, this one watches its heartbeats.
pub(super) fn recognize(leader: usize, net: &mut Net) {
    let leads = leader == net.me();
    net.cancel_timer(WAIT_TIMER);
    net.assume(if leads { Role::Leader } else { Role::Passive });
    net.follow(leader);
    net.watch(if leads { None } else { Some(leader) });
}
