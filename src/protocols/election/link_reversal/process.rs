//! The message and the rules of one process.

use std::fmt::{self, Debug};

use super::height::{Height, ReferenceLevel};
use super::view::View;
use crate::model::Role;
use crate::network::Context;

/// The only message: the sender's height, and the time on its logical clock.
#[derive(Clone, Copy)]
pub struct Update {
    height: Height,
    clock: u64,
}

/// A trace shows only the height.
impl Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.height.fmt(f)
    }
}

pub(super) type Net = Context<Update>;

/// The variables of one process.
#[derive(Default)]
pub struct Process {
    view: View,
    /// Its Lamport clock, which is on stable storage.
    clock: u64,
}

impl Process {
    /// Restores the initial state. The buffers are kept, so that a trial allocates nothing.
    pub(super) fn reset(&mut self) {
        self.view.remove_all_links();
        self.clock = 0;
    }

    pub(super) fn height(&self) -> Height {
        self.view.own_height()
    }

    pub(super) fn start(&mut self, net: &mut Net) {
        for &peer in net.peers() {
            self.view.add_link(peer);
        }
        self.elect_self(net);
    }

    /// To the others a crash is the loss of its links, so it comes back as a process that has lost them all.
    pub(super) fn restart(&mut self, net: &mut Net) {
        self.clock += 1;
        self.view.remove_all_links();
        self.elect_self(net);
    }

    pub(super) fn on_link_up(&mut self, peer: usize, net: &mut Net) {
        self.clock += 1;
        self.view.add_link(peer);
        self.send_height(peer, net);
    }

    pub(super) fn on_link_down(&mut self, peer: usize, net: &mut Net) {
        self.clock += 1;
        self.view.remove_link(peer);
        if !self.view.has_neighbours() {
            self.elect_self(net);
        } else if self.view.is_sink() {
            self.start_search(net);
        }
    }

    #[inline]
    pub(super) fn on_update(&mut self, from: usize, update: Update, net: &mut Net) {
        self.clock = self.clock.max(update.clock) + 1;
        let heard = update.height;
        let is_linked = self.view.record_height(from, heard);
        if !is_linked {
            return;
        }
        let own_leader = self.height().leader;
        if heard.leader < own_leader {
            self.adopt_leader_of(heard, net);
        } else if heard.leader > own_leader {
            // Its own leader prevails, which the sender has yet to learn.
            self.send_height(from, net);
        } else if self.view.is_sink() {
            self.rise(heard.level, net);
        }
    }

    /// Moves just above a neighbour whose leader prevails over its own.
    fn adopt_leader_of(&mut self, neighbour: Height, net: &mut Net) {
        self.move_to(Height { offset: neighbour.offset + 1, id: self.height().id, ..neighbour }, net);
    }

    /// The rule for a sink that has had an update from a neighbour on the level `heard`.
    fn rise(&mut self, heard: ReferenceLevel, net: &mut Net) {
        let highest = self.view.neighbour_heights().map(|other| other.level).fold(heard, ReferenceLevel::max);
        let all_on_one_level = self.view.neighbour_heights().all(|other| other.level == highest);
        if !all_on_one_level {
            self.propagate_search(highest, net);
        } else if highest.is_search() && !highest.is_reflected {
            self.reflect_search(highest, net);
        } else if highest.is_reflected && highest.origin_id == net.id() {
            // Its own search has come back from every side.
            self.elect_self(net);
        } else {
            self.start_search(net);
        }
    }

    fn start_search(&mut self, net: &mut Net) {
        net.note(format_args!("starts a search"));
        let level = ReferenceLevel { began_at: self.clock, origin_id: net.id(), is_reflected: false };
        self.move_to(Height { level, offset: 0, ..self.height() }, net);
    }

    /// Joins a level just below all its neighbours on that level, which turns only the links to its other neighbours.
    fn propagate_search(&mut self, level: ReferenceLevel, net: &mut Net) {
        let on_level = self.view.neighbour_heights().filter(|other| other.level == level);
        let lowest_offset = on_level.map(|other| other.offset).fold(i64::MAX, i64::min);
        self.move_to(Height { level, offset: lowest_offset - 1, ..self.height() }, net);
    }

    /// Sends a search back from a dead end.
    fn reflect_search(&mut self, level: ReferenceLevel, net: &mut Net) {
        net.note(format_args!("reflects the search"));
        let level = ReferenceLevel { is_reflected: true, ..level };
        self.move_to(Height { level, offset: 0, ..self.height() }, net);
    }

    fn elect_self(&mut self, net: &mut Net) {
        self.move_to(Height::of_new_leader(net.id(), self.clock), net);
    }

    /// Takes a new height, and sends it to all its peers.
    fn move_to(&mut self, height: Height, net: &mut Net) {
        self.view.set_own_height(height);
        let leader = net.process_with_id(height.leader.id);
        net.assume(if height.leads() { Role::Leader } else { Role::Passive });
        net.follow(leader);
        for peer in self.view.peers() {
            self.send_height(peer, net);
        }
    }

    fn send_height(&self, peer: usize, net: &mut Net) {
        net.send(peer, Update { height: self.height(), clock: self.clock });
    }
}
