//! The handlers of one process, which knows its links by their ports.
//!
//! Beyond the paper, it ignores what cannot come on sound links, so that repeated messages do not multiply.

use std::cmp::Reverse;
use std::fmt::{self, Debug};
use std::mem::take;

use crate::graph::Weight;
use crate::model::Role;
use crate::network::Context;

type Net = Context<Message>;

/// A link, known and ordered by its weight. A trace shows its ends.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge(Weight);

/// It is heavier than any link.
const NO_EDGE: Edge = Edge(Weight(u64::MAX, u32::MAX, u32::MAX));

impl Debug for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == NO_EDGE { f.write_str("none") } else { write!(f, "{}-{}", self.0.1, self.0.2) }
    }
}

/// The numbers are levels, and the edge of `Initiate` and `Test` is a fragment's core.
#[derive(Clone, Copy, Debug)]
pub enum Message {
    Connect(u32),
    Initiate(u32, Edge, Phase),
    Test(u32, Edge),
    Accept,
    Reject,
    Report(Edge),
    ChangeRoot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Sleeping,
    Find,
    Found,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Basic,
    Branch,
    Rejected,
}

struct Link {
    peer: usize,
    edge: Edge,
    status: Status,
}

#[derive(Default)]
pub struct Process {
    pub(super) level: u32,
    core: Edge,
    phase: Phase,
    links: Vec<Link>,
    /// The ports that may still be basic, with the lightest last.
    untried: Vec<usize>,
    toward_core: Option<usize>,
    testing: Option<usize>,
    /// The lightest outgoing link found at this level, and the port that leads to it.
    best: Edge,
    toward_best: Option<usize>,
    reports_due: usize,
    deferred: Vec<(usize, Message)>,
    /// Whether its level, phase or branches have changed since it last tried the deferred messages.
    changed: bool,
}

impl Process {
    pub(super) fn forget(&mut self) {
        self.links.clear();
        self.untried.clear();
        self.deferred.clear();
        let (links, untried, deferred) = (take(&mut self.links), take(&mut self.untried), take(&mut self.deferred));
        *self = Self { links, untried, deferred, ..Self::default() };
    }

    pub(super) fn is_branch(&self, port: usize) -> bool {
        self.links.get(port).is_some_and(|link| link.status == Status::Branch)
    }

    pub(super) fn wake(&mut self, net: &mut Net) {
        if self.phase != Phase::Sleeping {
            return;
        }
        for port in 0..net.peers().len() {
            let (me, peer) = (net.me(), net.peers()[port]);
            self.links.push(Link { peer, edge: Edge(net.weight(me, peer)), status: Status::Basic });
        }
        self.untried.extend(0..self.links.len());
        self.untried.sort_unstable_by_key(|&port| Reverse(self.links[port].edge));
        (self.phase, self.toward_best) = (Phase::Found, self.lightest_basic());
        net.assume(Role::Candidate);
        self.change_root(net);
    }

    pub(super) fn receive(&mut self, port: usize, message: Message, net: &mut Net) {
        if !self.handle(port, message, net) {
            self.deferred.push((port, message));
        }
        while take(&mut self.changed) {
            let mut deferred = take(&mut self.deferred);
            deferred.retain(|&(port, message)| !self.handle(port, message, net));
            self.deferred = deferred;
        }
    }

    /// Returns false if the message must wait.
    fn handle(&mut self, port: usize, message: Message, net: &mut Net) -> bool {
        let Link { peer, edge, status } = self.links[port];
        match message {
            Message::Connect(level) if level < self.level => {
                self.links[port].status = Status::Branch;
                self.invite(port, net);
            }
            Message::Connect(_) if status == Status::Basic => return false,
            Message::Connect(_) => net.send(peer, Message::Initiate(self.level.saturating_add(1), edge, Phase::Find)),

            Message::Initiate(level, core, phase) if level > self.level => {
                (self.level, self.core, self.phase, self.changed) = (level, core, phase, true);
                (self.toward_core, self.toward_best, self.best) = (Some(port), None, NO_EDGE);
                net.assume(if edge == core { Role::Candidate } else { Role::Passive });
                for other in 0..self.links.len() {
                    if other != port && self.is_branch(other) {
                        self.invite(other, net);
                    }
                }
                if phase == Phase::Find {
                    self.test(net);
                }
            }

            Message::Test(level, _) if level > self.level => return false,
            Message::Test(_, core) if core != self.core => net.send(peer, Message::Accept),
            // Two tests that cross answer each other.
            Message::Test(..) | Message::Reject if self.testing == Some(port) => {
                self.reject(port);
                self.test(net);
            }
            Message::Test(..) => {
                self.reject(port);
                net.send(peer, Message::Reject);
            }
            Message::Accept if self.testing == Some(port) => {
                self.testing = None;
                self.consider(port, edge, net);
            }

            Message::Report(best) if self.toward_core != Some(port) => {
                self.reports_due = self.reports_due.saturating_sub(1);
                self.consider(port, best, net);
            }
            Message::Report(_) if self.phase == Phase::Find => return false,
            Message::Report(best) if best > self.best => self.change_root(net),
            Message::Report(NO_EDGE) => {
                let role = if net.id() > net.id_of(peer) { Role::Leader } else { Role::Passive };
                net.assume(role);
            }
            Message::ChangeRoot => self.change_root(net),

            Message::Initiate(..) | Message::Accept | Message::Reject | Message::Report(_) => {}
        }
        true
    }

    /// Takes what lies beyond a branch into this fragment, and into its search if that is still on.
    fn invite(&mut self, port: usize, net: &mut Net) {
        net.send(self.links[port].peer, Message::Initiate(self.level, self.core, self.phase));
        self.reports_due += usize::from(self.phase == Phase::Find);
    }

    fn lightest_basic(&mut self) -> Option<usize> {
        while self.untried.pop_if(|port| self.links[*port].status != Status::Basic).is_some() {}
        self.untried.last().copied()
    }

    fn test(&mut self, net: &mut Net) {
        self.testing = self.lightest_basic();
        match self.testing {
            Some(port) => net.send(self.links[port].peer, Message::Test(self.level, self.core)),
            None => self.report(net),
        }
    }

    fn reject(&mut self, port: usize) {
        if !self.is_branch(port) {
            self.links[port].status = Status::Rejected;
        }
    }

    fn consider(&mut self, port: usize, outgoing: Edge, net: &mut Net) {
        if outgoing < self.best {
            (self.best, self.toward_best) = (outgoing, Some(port));
        }
        self.report(net);
    }

    fn report(&mut self, net: &mut Net) {
        if let (Phase::Find, 0, None, Some(port)) = (self.phase, self.reports_due, self.testing, self.toward_core) {
            (self.phase, self.changed) = (Phase::Found, true);
            net.send(self.links[port].peer, Message::Report(self.best));
        }
    }

    fn change_root(&mut self, net: &mut Net) {
        let Some(port) = self.toward_best.take() else { return };
        let message = if self.is_branch(port) { Message::ChangeRoot } else { Message::Connect(self.level) };
        (self.links[port].status, self.changed) = (Status::Branch, true);
        net.send(self.links[port].peer, message);
    }
}
