//! The bully election by broadcast.
//!
//! Each starter claims the lead before all, and yields to any greater claim. A process that suspects its leader or
//! restarts claims the lead anew. Nobody learns that the election is over, so the last change of mind decides it.

use super::common::recognize;
use super::message::{Message, Net};
use crate::model::Role;

/// The variables of one process.
#[derive(Default)]
pub(super) struct Process {
    /// The id of the process that it takes for the leader. It has none until it starts or hears a claim.
    leader_id: Option<u32>,
}

impl Process {
    pub fn start(&mut self, net: &mut Net) {
        self.take_for_leader(net.me(), net);
        net.broadcast(Message::Claim);
    }

    /// Claims the lead after it has suspected its leader or restarted.
    pub fn reclaim(&mut self, net: &mut Net) {
        self.take_for_leader(net.me(), net);
        net.broadcast(Message::Reclaim);
    }

    pub fn on_claim(&mut self, claimant: usize, net: &mut Net) {
        if self.yields_to(claimant, net) {
            self.take_for_leader(claimant, net);
        } else if self.leader_id.is_none() {
            self.start(net);
        }
    }

    /// The claimant may have missed or forgotten a greater claim, so a leader that does not yield repeats its own.
    pub fn on_reclaim(&mut self, claimant: usize, net: &mut Net) {
        if net.role() == Role::Leader && !self.yields_to(claimant, net) {
            net.send(claimant, Message::Claim);
        } else {
            self.on_claim(claimant, net);
        }
    }

    /// Whether the claimant's id exceeds that of its leader, or its own if it has no leader.
    fn yields_to(&self, claimant: usize, net: &Net) -> bool {
        net.id_of(claimant) > self.leader_id.unwrap_or(net.id())
    }

    fn take_for_leader(&mut self, leader: usize, net: &mut Net) {
        self.leader_id = Some(net.id_of(leader));
        recognize(leader, net);
    }
}
