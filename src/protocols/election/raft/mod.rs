//! Raft's election (Ongaro, Ousterhout 2014; Ongaro's dissertation, 2014), with equal logs and instant disks.
//!
//! A server that hears from no leader for a random timeout begins a new term, and asks for votes. Each server has one
//! vote in a term, and a majority makes a leader, whose heartbeats hold the others back. Whoever sees a later term
//! adopts it as a follower.
//!
//! With pre-vote, a server begins a term only once a majority says that it has no leader. With CheckQuorum, a leader
//! steps down if no majority answers its heartbeats, and a server that has a leader ignores requests for its vote,
//! which is called leader stickiness.
//!
//! - [`server`] has the messages and the rules.
//! - [`settings`] reads the parameters.
//! - [`claims`] has what the dissertation says of the election.

mod claims;
mod server;
mod settings;

use self::claims::SPLIT;
use self::server::{Message, Net, Server};
use self::settings::Settings;
use super::costs::KnownCosts;
use crate::error::InputError;
use crate::model::{Description, Exact, Measure, Point, Statistic};
use crate::network::{Election, Needs, Resilience, Safety, Setup};

/// Raft's election at one point.
pub struct Raft {
    settings: Settings,
    known: KnownCosts,
}

impl Election for Raft {
    const NAME: &str = "raft";
    const SUMMARY: &str = "Raft's election by terms, votes and random timeouts";
    const NEEDS: Needs = settings::NEEDS;
    const SHOWN_VALUE: Option<&str> = Some("term");

    type State = Server;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.parameters.extend(settings::parameters());
        description.measures.extend([
            Measure::new("terms", "the terms begun until there is a leader"),
            Measure::indicator(SPLIT, "1 if the first term passes without a leader, as after a split vote, and else 0"),
        ]);
        description.claims = claims::all();
        description.define("s", "the number of live servers");
        description.define("ℓ", "the delay as a share of the range of the timeouts");
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { settings: Settings::new(point, setup)?, known: claims::known_costs(point) })
    }

    fn boot(&self, server: &mut Server, _: &mut Net) {
        server.reset();
    }

    fn start(&self, server: &mut Server, net: &mut Net) {
        server.start(&self.settings, net);
    }

    fn receive(&self, server: &mut Server, from: usize, message: Message, net: &mut Net) {
        server.receive(from, message, &self.settings, net);
    }

    fn on_timer(&self, server: &mut Server, timer: usize, net: &mut Net) {
        server.on_timer(timer, &self.settings, net);
    }

    /// A server keeps its term and its vote through a crash.
    fn restart(&self, server: &mut Server, net: &mut Net) {
        server.start(&self.settings, net);
    }

    fn shown_value(&self, server: &Server) -> Option<u64> {
        Some(server.term())
    }

    fn safety(&self) -> Safety {
        Safety::PerTerm
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(self.settings.quiet_period)
    }

    fn resilience(&self) -> Resilience {
        self.settings.resilience
    }

    fn own_measures(&self, servers: &[Server]) -> [Option<u64>; 3] {
        let terms = servers.iter().map(Server::term).max();
        let split = terms.map(|terms| u64::from(terms > 1));
        [terms, split, None]
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}
