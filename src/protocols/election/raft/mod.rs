//! Raft's election (Ongaro, Ousterhout 2014; Ongaro's dissertation, 2014), with equal logs and instant disks.
//!
//! A server that hears from no leader for a random timeout begins a new term, and asks for votes. Each server has one
//! vote in a term, and a majority makes a leader, whose heartbeats hold the others back. Whoever sees a later term
//! adopts it as a follower. With pre-vote, a server begins a term only once a majority says that it has no leader.
//! With CheckQuorum, a leader steps down if no majority answers its heartbeats, and a server that has a leader
//! ignores requests for its vote, which is called leader stickiness.

mod claims;
mod settings;

use self::Message::{Ack, Beat, PreVote, PreYes, Refuse, Request, Vote};
use super::quorum::Quorum;
use crate::error::InputError;
use crate::model::{Description, Exact, Measure, Point, Role, Statistic};
use crate::network::{Context, Election, Needs, Resilience, Safety, Setup, Shape};

/// A leader's next heartbeat, and any other server's timeout.
const TIMER: usize = 0;

/// With CheckQuorum, when a leader next looks at who has answered.
const CHECK: usize = 1;

const SPLIT: &str = "split";

/// Raft's election at one point.
pub struct Raft {
    settings: settings::Settings,
    split_chance: Option<Exact>,
}

#[derive(Default)]
pub struct Server {
    /// On stable storage, like the vote.
    term: u64,
    voted_for: Option<usize>,
    /// Whether a candidate is still asking for pre-votes.
    is_sounding: bool,
    /// Until this time on its clock, it takes the leader to be alive.
    loyal_until: u64,
    /// Who has voted for a candidate, or answered a leader since its last check.
    votes: Quorum,
}

/// Each has its sender's term, except that those of a pre-vote have the term that is proposed.
#[derive(Clone, Copy, Debug)]
pub enum Message {
    PreVote(u64),
    PreYes(u64),
    Request(u64),
    Vote(u64),
    Refuse(u64),
    Beat(u64),
    /// The answer to a heartbeat, with CheckQuorum.
    Ack(u64),
}

type Net = Context<Message>;

impl Server {
    /// Whether it leads, or has lately heard from a leader.
    fn has_leader(&self, net: &Net) -> bool {
        net.role() == Role::Leader || net.clock() < self.loyal_until
    }
}

impl Raft {
    fn reset_timeout(&self, net: &mut Net) {
        let [shortest, longest] = self.settings.timeout;
        let ticks = net.between(shortest, longest);
        net.set_timer(TIMER, ticks);
    }

    fn follow(&self, net: &mut Net) {
        net.assume(Role::Passive);
        self.reset_timeout(net);
    }

    fn adopt_term(&self, server: &mut Server, term: u64, net: &mut Net) {
        (server.term, server.voted_for) = (term, None);
        net.enter_term(term);
        // Any other server's timeout runs on.
        if net.role() == Role::Leader {
            self.reset_timeout(net);
        }
        net.assume(Role::Passive);
    }

    fn campaign(&self, server: &mut Server, is_sounding: bool, net: &mut Net) {
        net.assume(Role::Candidate);
        server.is_sounding = is_sounding;
        server.votes.open(net);
        self.reset_timeout(net);
        if is_sounding {
            net.broadcast(PreVote(server.term + 1));
        } else {
            (server.term, server.voted_for) = (server.term + 1, Some(net.me()));
            net.enter_term(server.term);
            net.broadcast(Request(server.term));
        }
    }

    /// Begins a leader's wait for a majority to answer its heartbeats.
    fn await_quorum(&self, server: &mut Server, net: &mut Net) {
        server.votes.open(net);
        net.set_timer(CHECK, self.settings.timeout[1]);
    }

    fn beat(&self, server: &Server, net: &mut Net) {
        net.broadcast(Beat(server.term));
        net.set_timer(TIMER, self.settings.heartbeat);
    }
}

impl Election for Raft {
    const NAME: &str = "raft";
    const SUMMARY: &str = "Raft's election by terms, votes and random timeouts";
    const NEEDS: Needs = Needs::on(Shape::Complete).anonymous().with_timers().with_failover();

    type State = Server;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.parameters.extend(settings::parameters());
        description.measures.extend([
            Measure::new("terms", "the terms begun until there is a leader"),
            Measure::indicator(SPLIT, "1 if the first term passes without a leader, as after a split vote, and else 0"),
        ]);
        description.claims = claims::all();
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { settings: settings::Settings::new(point, setup)?, split_chance: claims::split_chance(point) })
    }

    fn boot(&self, server: &mut Server, _: &mut Net) {
        *server = Server { votes: std::mem::take(&mut server.votes), ..Server::default() };
    }

    fn start(&self, _: &mut Server, net: &mut Net) {
        self.follow(net);
    }

    fn restart(&self, server: &mut Server, net: &mut Net) {
        server.loyal_until = 0;
        self.follow(net);
    }

    fn on_timer(&self, server: &mut Server, timer: usize, net: &mut Net) {
        match (timer, net.role()) {
            (CHECK, Role::Leader) if server.votes.is_majority() => self.await_quorum(server, net),
            (CHECK, Role::Leader) => {
                net.note(format_args!("has heard from no majority"));
                self.follow(net);
            }
            (CHECK, _) => {}
            (_, Role::Leader) => self.beat(server, net),
            _ => self.campaign(server, self.settings.pre_vote, net),
        }
    }

    fn receive(&self, server: &mut Server, from: usize, message: Message, net: &mut Net) {
        if let Request(term) | Vote(term) | Refuse(term) | Beat(term) = message
            && term > server.term
        {
            if self.settings.check_quorum && matches!(message, Request(_)) && server.has_leader(net) {
                return;
            }
            self.adopt_term(server, term, net);
        }
        let is_candidate = net.role() == Role::Candidate;
        match message {
            PreVote(term) if term > server.term && !server.has_leader(net) => {
                net.send(from, PreYes(term));
            }
            PreYes(term) if is_candidate && server.is_sounding && term == server.term + 1 => {
                if server.votes.add(from) {
                    self.campaign(server, false, net);
                }
            }
            Request(term) if term == server.term && server.voted_for.is_none_or(|chosen| chosen == from) => {
                server.voted_for = Some(from);
                self.follow(net);
                net.send(from, Vote(term));
            }
            Vote(term) if is_candidate && !server.is_sounding && term == server.term => {
                if server.votes.add(from) {
                    net.lead(term);
                    self.beat(server, net);
                    if self.settings.check_quorum {
                        self.await_quorum(server, net);
                    }
                }
            }
            Ack(term) if term == server.term && net.role() == Role::Leader => {
                server.votes.add(from);
            }
            // Without a log, a heartbeat needs an answer only if its sender is out of date or checks its quorum.
            Beat(term) if term == server.term => {
                server.loyal_until = net.clock().saturating_add(self.settings.timeout[0]);
                self.follow(net);
                if self.settings.check_quorum {
                    net.send(from, Ack(term));
                }
            }
            PreVote(_) | Request(_) | Beat(_) => net.send(from, Refuse(server.term)),
            PreYes(_) | Vote(_) | Refuse(_) | Ack(_) => {}
        }
    }

    fn safety(&self) -> Safety {
        Safety::PerTerm
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(self.settings.rest)
    }

    fn count(&self, servers: &[Server]) -> [Option<u64>; 3] {
        let terms = servers.iter().map(|server| server.term).max();
        [terms, terms.map(|terms| u64::from(terms > 1)), None]
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.split_chance.filter(|_| measure == SPLIT && statistic == Statistic::Mean)
    }

    fn resilience(&self) -> Resilience {
        self.settings.resilience
    }
}
