//! The bully election as textbooks give it.
//!
//! A process holds an election by asking all those above it. Each of them answers, and holds an election of its own
//! unless it is doing so already. A process that gets no answer in time has won, and tells those below it. One that
//! gets an answer but then hears of no winner begins again. Even the greatest id waits for answers, so that all
//! elections count alike.
//!
//! The others watch the winner. The process just below the winner succeeds it as soon as it suspects it, and any other
//! that suspects it holds an election.

use super::common::{WAIT_TIMER, ranks_above, ranks_below, recognize};
use super::message::{Message, Net};
use super::settings::Settings;
use crate::model::Role;

/// The variables of one process.
#[derive(Default)]
pub(super) struct Process {
    /// What it waits for, while it holds an election.
    awaits: Option<Awaited>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaited {
    /// An answer from any greater process.
    Answer,
    /// The winner's announcement.
    Coordinator,
}

impl Process {
    pub fn hold_election(&mut self, settings: &Settings, net: &mut Net) {
        // Beginning again whenever a lesser process asks would take exponentially many messages.
        if self.awaits.is_some() {
            return;
        }
        if net.role() != Role::Leader {
            net.assume(Role::Candidate);
        }
        for rank in ranks_above(net) {
            net.send(net.process_with_rank(rank), Message::Election);
        }
        self.awaits = Some(Awaited::Answer);
        net.set_timer(WAIT_TIMER, settings.patience);
    }

    pub fn on_election(&mut self, from: usize, settings: &Settings, net: &mut Net) {
        net.send(from, Message::Answer);
        self.hold_election(settings, net);
    }

    pub fn on_answer(&mut self, settings: &Settings, net: &mut Net) {
        if self.awaits == Some(Awaited::Answer) {
            self.awaits = Some(Awaited::Coordinator);
            net.assume(Role::Passive);
            // This allows for the winner's own wait, and as much again for the messages to it and from it.
            net.set_timer(WAIT_TIMER, 2 * settings.patience);
        }
    }

    pub fn on_coordinator(&mut self, coordinator: usize, net: &mut Net) {
        self.awaits = None;
        recognize(coordinator, net);
    }

    pub fn on_timeout(&mut self, settings: &Settings, net: &mut Net) {
        match self.awaits.take() {
            Some(Awaited::Answer) => self.win(net),
            Some(Awaited::Coordinator) | None => self.hold_election(settings, net),
        }
    }

    pub fn on_suspicion(&mut self, leader: usize, settings: &Settings, net: &mut Net) {
        let is_next_in_line = net.rank_of(leader) == net.rank_of(net.me()) + 1;
        if is_next_in_line {
            self.win(net);
        } else {
            self.hold_election(settings, net);
        }
    }

    pub fn restart(&mut self, settings: &Settings, net: &mut Net) {
        self.awaits = None;
        self.hold_election(settings, net);
    }

    fn win(&mut self, net: &mut Net) {
        self.awaits = None;
        recognize(net.me(), net);
        for rank in ranks_below(net) {
            net.send(net.process_with_rank(rank), Message::Coordinator);
        }
    }
}
