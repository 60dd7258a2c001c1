//! Choosing a leader with Paxos (Lamport 1998). Each process is proposer, acceptor and learner.
//!
//! An *instance* of Paxos chooses one value, which here is the process that is to lead. A proposer gets a majority to
//! promise its ballot, and then to accept a value: that of the highest ballot which any of them has accepted, or else
//! itself. A proposer that is outbid tries again after a random back-off. The chosen process leads that instance and
//! says so. The others watch its heartbeats, and one that suspects it opens the next instance.
//!
//! - [`message`] has what the processes send.
//! - [`process`] has the rules.
//! - [`settings`] reads the parameters.
//! - [`claims`] says what an election with a lone proposer costs.

mod claims;
mod message;
mod process;
mod settings;

use self::claims::BALLOTS;
use self::message::{Message, Net};
use self::process::Process;
use self::settings::Settings;
use super::claim::set_growth;
use super::costs::{KnownCosts, MESSAGES};
use crate::error::InputError;
use crate::model::{Description, Exact, Measure, Point, Statistic};
use crate::network::{Election, Needs, Resilience, Safety, Setup, Shape};

/// Paxos at one point.
pub struct Paxos {
    settings: Settings,
    known: KnownCosts,
}

impl Election for Paxos {
    const NAME: &str = "paxos";
    const SUMMARY: &str = "Paxos choosing a leader, with random back-off";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_detector().with_failover();

    type State = Process;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.parameters.extend(settings::parameters());
        description.measures.push(Measure::new(BALLOTS, "the ballots begun until there is a leader"));
        description.claims = claims::all();
        set_growth(description, MESSAGES, claims::growth_of_messages);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { settings: Settings::new(point, setup)?, known: claims::known_costs(point) })
    }

    fn boot(&self, process: &mut Process, _: &mut Net) {
        process.reset();
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        process.begin_ballot(&self.settings, net);
    }

    fn receive(&self, process: &mut Process, from: usize, message: Message, net: &mut Net) {
        process.receive(from, message, &self.settings, net);
    }

    fn on_timer(&self, process: &mut Process, _timer: usize, net: &mut Net) {
        process.on_timer(&self.settings, net);
    }

    fn on_suspicion(&self, process: &mut Process, _leader: usize, net: &mut Net) {
        process.open_next_instance(&self.settings, net);
    }

    /// A new ballot finds out who leads, which may still be this process.
    fn restart(&self, process: &mut Process, net: &mut Net) {
        process.begin_ballot(&self.settings, net);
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

    fn own_measures(&self, processes: &[Process]) -> [Option<u64>; 3] {
        let ballots = processes.iter().map(Process::ballots_begun).sum();
        [Some(ballots), None, None]
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}
