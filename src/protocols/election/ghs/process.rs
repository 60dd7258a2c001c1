//! The rules of one process. It knows each of its links by a *port*, which is the link's index among its neighbours.
//!
//! Some messages cannot be answered yet when they arrive. They are deferred, and tried again whenever the process has
//! changed in a way that might let them through.
//!
//! Beyond the paper, a process ignores what cannot arrive on sound links, so that repeated messages do not multiply.

use std::cmp::Reverse;
use std::mem::take;

use super::message::{Edge, Message, Net, Phase};
use crate::model::Role;

/// The variables of one process.
#[derive(Default)]
pub struct Process {
    /// The level of its fragment.
    level: u32,
    /// The core of its fragment.
    core: Edge,
    phase: Phase,
    /// Its links, by port.
    links: Vec<Link>,
    /// The ports that may still be basic, with the lightest last.
    untried: Vec<usize>,
    /// The port of the branch that leads to the core.
    toward_core: Option<usize>,
    /// The port on which it awaits the answer to a test.
    testing: Option<usize>,
    /// The lightest outgoing link that it has found at this level.
    best: Edge,
    /// The port that leads to `best`.
    toward_best: Option<usize>,
    /// The number of branches from which it still expects a report.
    reports_due: usize,
    /// The messages that must wait, each with the port that it came from.
    deferred: Vec<(usize, Message)>,
    /// Whether its level, phase or branches have changed since it last tried the deferred messages.
    has_changed: bool,
}

struct Link {
    peer: usize,
    edge: Edge,
    status: LinkStatus,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LinkStatus {
    /// It is not yet known whether the link is in the tree.
    Basic,
    /// The link is in the tree.
    Branch,
    /// The link joins two processes of one fragment, and is not in the tree.
    Rejected,
}

/// Whether a message was dealt with, or must wait.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handling {
    Done,
    Deferred,
}

impl Process {
    /// Restores the initial state, asleep. The buffers are kept, so that a trial allocates nothing.
    pub(super) fn reset(&mut self) {
        self.links.clear();
        self.untried.clear();
        self.deferred.clear();
        *self = Self {
            links: take(&mut self.links),
            untried: take(&mut self.untried),
            deferred: take(&mut self.deferred),
            ..Self::default()
        };
    }

    pub(super) fn level(&self) -> u32 {
        self.level
    }

    pub(super) fn is_branch(&self, port: usize) -> bool {
        self.links.get(port).is_some_and(|link| link.status == LinkStatus::Branch)
    }

    /// If it is asleep, makes it a fragment of level 0, which connects over its lightest link.
    pub(super) fn wake_up(&mut self, net: &mut Net) {
        if self.phase != Phase::Sleeping {
            return;
        }
        let me = net.me();
        for port in 0..net.peers().len() {
            let peer = net.peers()[port];
            self.links.push(Link { peer, edge: Edge(net.weight(me, peer)), status: LinkStatus::Basic });
        }
        self.untried.extend(0..self.links.len());
        self.untried.sort_unstable_by_key(|&port| Reverse(self.links[port].edge));
        self.phase = Phase::Found;
        self.toward_best = self.lightest_basic_port();
        net.assume(Role::Candidate);
        self.change_root(net);
    }

    /// Handles a message or defers it, and then handles all deferred messages that no longer need to wait.
    pub(super) fn receive(&mut self, port: usize, message: Message, net: &mut Net) {
        if self.handle(port, message, net) == Handling::Deferred {
            self.deferred.push((port, message));
        }
        while self.has_changed {
            self.has_changed = false;
            let mut deferred = take(&mut self.deferred);
            deferred.retain(|&(port, message)| self.handle(port, message, net) == Handling::Deferred);
            self.deferred = deferred;
        }
    }

    fn handle(&mut self, port: usize, message: Message, net: &mut Net) -> Handling {
        if self.must_defer(port, message) {
            return Handling::Deferred;
        }
        match message {
            Message::Connect { level } => self.on_connect(port, level, net),
            Message::Initiate { level, core, phase } => self.on_initiate(port, level, core, phase, net),
            Message::Test { core, .. } => self.on_test(port, core, net),
            Message::Accept => self.on_accept(port, net),
            Message::Reject => self.on_reject(port, net),
            Message::Report { best } => self.on_report(port, best, net),
            Message::ChangeRoot => self.change_root(net),
        }
        Handling::Done
    }

    fn must_defer(&self, port: usize, message: Message) -> bool {
        match message {
            // Its fragment cannot absorb the other one, and has not chosen this link to merge over.
            Message::Connect { level } => level >= self.level && self.links[port].status == LinkStatus::Basic,
            // It may belong to the asker's fragment without knowing that yet.
            Message::Test { level, .. } => level > self.level,
            // The other end of the core has reported before this side has finished its search.
            Message::Report { .. } => self.toward_core == Some(port) && self.phase == Phase::Find,
            Message::Initiate { .. } | Message::Accept | Message::Reject | Message::ChangeRoot => false,
        }
    }

    fn on_connect(&mut self, port: usize, level: u32, net: &mut Net) {
        if level < self.level {
            // Its fragment absorbs the other one.
            self.links[port].status = LinkStatus::Branch;
            self.initiate(port, net);
        } else {
            // Both fragments have chosen this link, so they merge with it as their core.
            let level = self.level.saturating_add(1);
            let core = self.links[port].edge;
            self.send(port, Message::Initiate { level, core, phase: Phase::Find }, net);
        }
    }

    fn on_initiate(&mut self, port: usize, level: u32, core: Edge, phase: Phase, net: &mut Net) {
        if level <= self.level {
            return;
        }
        self.level = level;
        self.core = core;
        self.phase = phase;
        self.has_changed = true;
        self.toward_core = Some(port);
        self.toward_best = None;
        self.best = Edge::NONE;

        let is_end_of_core = self.links[port].edge == core;
        net.assume(if is_end_of_core { Role::Candidate } else { Role::Passive });
        for other in 0..self.links.len() {
            if other != port && self.is_branch(other) {
                self.initiate(other, net);
            }
        }
        if phase == Phase::Find {
            self.test(net);
        }
    }

    fn on_test(&mut self, port: usize, core: Edge, net: &mut Net) {
        if core != self.core {
            self.send(port, Message::Accept, net);
            return;
        }
        self.mark_rejected(port);
        if self.testing == Some(port) {
            // Two tests that cross answer each other.
            self.test(net);
        } else {
            self.send(port, Message::Reject, net);
        }
    }

    fn on_accept(&mut self, port: usize, net: &mut Net) {
        if self.testing == Some(port) {
            self.testing = None;
            self.keep_if_lighter(port, self.links[port].edge);
            self.report(net);
        }
    }

    fn on_reject(&mut self, port: usize, net: &mut Net) {
        if self.testing == Some(port) {
            self.mark_rejected(port);
            self.test(net);
        }
    }

    fn on_report(&mut self, port: usize, reported: Edge, net: &mut Net) {
        if self.toward_core != Some(port) {
            self.reports_due = self.reports_due.saturating_sub(1);
            self.keep_if_lighter(port, reported);
            self.report(net);
        } else if reported > self.best {
            // The report has crossed the core, and the fragment's lightest outgoing link is on this side.
            self.change_root(net);
        } else if reported == Edge::NONE {
            // Neither side of the core has an outgoing link, so the tree is complete.
            let other_id = net.id_of(self.links[port].peer);
            let role = if net.id() > other_id { Role::Leader } else { Role::Passive };
            net.assume(role);
        }
    }

    /// Takes what lies beyond a branch into this fragment, and into its search if that is still on.
    fn initiate(&mut self, port: usize, net: &mut Net) {
        self.send(port, Message::Initiate { level: self.level, core: self.core, phase: self.phase }, net);
        if self.phase == Phase::Find {
            self.reports_due += 1;
        }
    }

    /// Tests its lightest basic link. If it has none, its own part of the search is over.
    fn test(&mut self, net: &mut Net) {
        self.testing = self.lightest_basic_port();
        match self.testing {
            Some(port) => self.send(port, Message::Test { level: self.level, core: self.core }, net),
            None => self.report(net),
        }
    }

    /// Reports towards the core, once its own test is answered and all reports have come in.
    fn report(&mut self, net: &mut Net) {
        let has_finished = self.phase == Phase::Find && self.reports_due == 0 && self.testing.is_none();
        if has_finished && let Some(port) = self.toward_core {
            self.phase = Phase::Found;
            self.has_changed = true;
            self.send(port, Message::Report { best: self.best }, net);
        }
    }

    /// Connects over the fragment's lightest outgoing link if that is its own, and otherwise passes the task on.
    fn change_root(&mut self, net: &mut Net) {
        let Some(port) = self.toward_best.take() else { return };
        let message = if self.is_branch(port) { Message::ChangeRoot } else { Message::Connect { level: self.level } };
        self.links[port].status = LinkStatus::Branch;
        self.has_changed = true;
        self.send(port, message, net);
    }

    fn lightest_basic_port(&mut self) -> Option<usize> {
        while let Some(&port) = self.untried.last() {
            if self.links[port].status == LinkStatus::Basic {
                return Some(port);
            }
            self.untried.pop();
        }
        None
    }

    fn mark_rejected(&mut self, port: usize) {
        if !self.is_branch(port) {
            self.links[port].status = LinkStatus::Rejected;
        }
    }

    /// Keeps an `outgoing` link that lies beyond `port`, if it is the lightest so far.
    fn keep_if_lighter(&mut self, port: usize, outgoing: Edge) {
        if outgoing < self.best {
            self.best = outgoing;
            self.toward_best = Some(port);
        }
    }

    #[inline]
    fn send(&self, port: usize, message: Message, net: &mut Net) {
        net.send(self.links[port].peer, message);
    }
}
