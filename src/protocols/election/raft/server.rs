//! The messages and the rules of one Raft server. A follower has the role [`Role::Passive`].

use super::settings::Settings;
use crate::model::Role;
use crate::network::Context;
use crate::protocols::election::quorum::Quorum;

/// The timer for a leader's next heartbeat, and for any other server's election timeout.
const MAIN_TIMER: usize = 0;

/// With CheckQuorum, the timer at which a leader next looks at who has answered.
const QUORUM_TIMER: usize = 1;

type Term = u64;

/// Each message has its sender's term, except that those of a pre-vote have the term that is proposed.
#[derive(Clone, Copy, Debug)]
pub enum Message {
    /// Asks whether the receiver has no leader, and would vote in the proposed term.
    PreVote(Term),
    /// Agrees to a pre-vote.
    PreYes(Term),
    /// Asks for the receiver's vote. The paper calls it RequestVote.
    Request(Term),
    /// Grants that vote.
    Vote(Term),
    /// Turns down a pre-vote, a request or a heartbeat.
    Refuse(Term),
    /// A leader's heartbeat. In the paper it is an AppendEntries without entries.
    Beat(Term),
    /// With CheckQuorum, the answer to a heartbeat.
    Ack(Term),
}

pub(super) type Net = Context<Message>;

/// The variables of one server.
#[derive(Default)]
pub struct Server {
    /// Its current term, which is on stable storage.
    term: Term,
    /// The server that it has voted for in this term, which is on stable storage too.
    voted_for: Option<usize>,
    /// Whether, as a candidate, it is still asking for pre-votes.
    is_pre_candidate: bool,
    /// Until this time on its clock, it takes the leader to be alive.
    trusts_leader_until: u64,
    /// For a candidate, those that have voted for it. For a leader, those that have answered since its last check.
    supporters: Quorum,
}

impl Server {
    /// Restores the initial state. The buffers are kept, so that a trial allocates nothing.
    pub(super) fn reset(&mut self) {
        *self = Self { supporters: std::mem::take(&mut self.supporters), ..Self::default() };
    }

    pub(super) fn term(&self) -> Term {
        self.term
    }

    /// Starts as a follower that knows of no leader.
    pub(super) fn start(&mut self, settings: &Settings, net: &mut Net) {
        self.trusts_leader_until = 0;
        become_follower(settings, net);
    }

    pub(super) fn on_timer(&mut self, timer: usize, settings: &Settings, net: &mut Net) {
        if timer == QUORUM_TIMER {
            self.check_quorum(settings, net);
        } else if net.role() == Role::Leader {
            self.send_heartbeat(settings, net);
        } else if settings.pre_vote {
            self.ask_for_pre_votes(settings, net);
        } else {
            self.ask_for_votes(settings, net);
        }
    }

    #[inline]
    pub(super) fn receive(&mut self, from: usize, message: Message, settings: &Settings, net: &mut Net) {
        if let Message::Request(term) | Message::Vote(term) | Message::Refuse(term) | Message::Beat(term) = message
            && term > self.term
        {
            let is_request = matches!(message, Message::Request(_));
            let sticks_to_leader = settings.check_quorum && is_request && self.has_leader(net);
            if sticks_to_leader {
                return;
            }
            self.adopt_term(term, settings, net);
        }
        match message {
            Message::PreVote(proposed) => self.on_pre_vote(from, proposed, net),
            Message::PreYes(proposed) => self.on_pre_yes(from, proposed, settings, net),
            Message::Request(term) => self.on_request(from, term, settings, net),
            Message::Vote(term) => self.on_vote(from, term, settings, net),
            Message::Beat(term) => self.on_heartbeat(from, term, settings, net),
            Message::Ack(term) => self.on_ack(from, term, net),
            // A refusal matters only for its term.
            Message::Refuse(_) => {}
        }
    }
}

/// The rules for all servers.
impl Server {
    fn adopt_term(&mut self, term: Term, settings: &Settings, net: &mut Net) {
        self.term = term;
        self.voted_for = None;
        net.enter_term(term);
        // A leader has no election timeout running. Any other server's timeout runs on.
        if net.role() == Role::Leader {
            reset_election_timeout(settings, net);
        }
        net.assume(Role::Passive);
    }

    fn on_pre_vote(&self, candidate: usize, proposed: Term, net: &mut Net) {
        if proposed > self.term && !self.has_leader(net) {
            net.send(candidate, Message::PreYes(proposed));
        } else {
            net.send(candidate, Message::Refuse(self.term));
        }
    }

    fn on_request(&mut self, candidate: usize, term: Term, settings: &Settings, net: &mut Net) {
        if term == self.term && self.voted_for.is_none_or(|chosen| chosen == candidate) {
            self.voted_for = Some(candidate);
            become_follower(settings, net);
            net.send(candidate, Message::Vote(term));
        } else {
            net.send(candidate, Message::Refuse(self.term));
        }
    }

    /// Without a log, a heartbeat needs an answer only if its sender is out of date or checks its quorum.
    fn on_heartbeat(&mut self, leader: usize, term: Term, settings: &Settings, net: &mut Net) {
        if term != self.term {
            net.send(leader, Message::Refuse(self.term));
            return;
        }
        self.trusts_leader_until = net.local_time().saturating_add(settings.min_timeout);
        become_follower(settings, net);
        if settings.check_quorum {
            net.send(leader, Message::Ack(term));
        }
    }

    /// Whether it leads, or has lately heard from a leader.
    fn has_leader(&self, net: &Net) -> bool {
        net.role() == Role::Leader || net.local_time() < self.trusts_leader_until
    }
}

/// The rules for candidates.
impl Server {
    fn ask_for_pre_votes(&mut self, settings: &Settings, net: &mut Net) {
        self.become_candidate(settings, net);
        self.is_pre_candidate = true;
        net.broadcast(Message::PreVote(self.term + 1));
    }

    fn on_pre_yes(&mut self, voter: usize, proposed: Term, settings: &Settings, net: &mut Net) {
        if net.role() == Role::Candidate && self.is_pre_candidate && proposed == self.term + 1 {
            self.supporters.add(voter);
            if self.supporters.is_majority() {
                self.ask_for_votes(settings, net);
            }
        }
    }

    /// Begins a new term, in which it votes for itself.
    fn ask_for_votes(&mut self, settings: &Settings, net: &mut Net) {
        self.become_candidate(settings, net);
        self.is_pre_candidate = false;
        self.term += 1;
        self.voted_for = Some(net.me());
        net.enter_term(self.term);
        net.broadcast(Message::Request(self.term));
    }

    fn on_vote(&mut self, voter: usize, term: Term, settings: &Settings, net: &mut Net) {
        if net.role() == Role::Candidate && !self.is_pre_candidate && term == self.term {
            self.supporters.add(voter);
            if self.supporters.is_majority() {
                self.become_leader(settings, net);
            }
        }
    }

    fn become_candidate(&mut self, settings: &Settings, net: &mut Net) {
        net.assume(Role::Candidate);
        self.supporters.open(net);
        reset_election_timeout(settings, net);
    }
}

/// The rules for leaders.
impl Server {
    fn become_leader(&mut self, settings: &Settings, net: &mut Net) {
        net.lead_term(self.term);
        self.send_heartbeat(settings, net);
        if settings.check_quorum {
            self.await_quorum(settings, net);
        }
    }

    fn send_heartbeat(&self, settings: &Settings, net: &mut Net) {
        net.broadcast(Message::Beat(self.term));
        net.set_timer(MAIN_TIMER, settings.heartbeat);
    }

    /// Begins to wait for a majority to answer its heartbeats.
    fn await_quorum(&mut self, settings: &Settings, net: &mut Net) {
        self.supporters.open(net);
        net.set_timer(QUORUM_TIMER, settings.max_timeout);
    }

    fn on_ack(&mut self, follower: usize, term: Term, net: &Net) {
        if term == self.term && net.role() == Role::Leader {
            self.supporters.add(follower);
        }
    }

    /// Steps down unless a majority has answered since the last check.
    fn check_quorum(&mut self, settings: &Settings, net: &mut Net) {
        if net.role() != Role::Leader {
            return;
        }
        if self.supporters.is_majority() {
            self.await_quorum(settings, net);
        } else {
            net.note(format_args!("has heard from no majority"));
            become_follower(settings, net);
        }
    }
}

fn become_follower(settings: &Settings, net: &mut Net) {
    net.assume(Role::Passive);
    reset_election_timeout(settings, net);
}

fn reset_election_timeout(settings: &Settings, net: &mut Net) {
    let timeout = net.random_between(settings.min_timeout, settings.max_timeout);
    net.set_timer(MAIN_TIMER, timeout);
}
