//! Choosing a leader with Paxos (Lamport 1998). Each process is proposer, acceptor and learner.
//!
//! A proposer gets a majority to promise its ballot, and then to accept a value: that of the highest ballot which any
//! of them has accepted, or else itself. One that is outbid tries again after a random back-off. The chosen process
//! leads that instance and says so. The others watch its heartbeats, and one that suspects it opens the next instance.

mod claims;
mod message;

use self::message::Step::{self, Accept, Accepted, Chosen, Prepare, Promise, Reject};
use self::message::{Ballot, Message, Proposal};
use super::quorum::{Quorum, fewest_rivals, majority};
use crate::error::InputError;
use crate::model::{Description, Domain, Exact, Fallback, Measure, Parameter, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Safety, Setup, Shape};

/// The only timer: a leader's next announcement, and an undecided process's next ballot.
const TIMER: usize = 0;

/// Two round trips.
const DELAYS_PER_BALLOT: u64 = 4;

const BALLOTS: &str = "ballots";

/// Paxos at one point, with times in ticks.
pub struct Paxos {
    backoff: u64,
    patience: u64,
    announce_every: u64,
    rest: u64,
    resilience: Resilience,
    known: Option<claims::Unopposed>,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Idle,
    /// With the highest proposal that the promises have reported.
    Preparing(Ballot, Option<Proposal>),
    Proposing(Proposal),
    Learnt(usize),
}

#[derive(Default)]
pub struct Process {
    /// On stable storage, like the next two. A process never goes back to an earlier instance, so it keeps only one.
    instance: u64,
    promised: Ballot,
    accepted: Option<Proposal>,
    phase: Phase,
    answers: Quorum,
    ballots: u64,
}

type Net = Context<Message>;

impl Process {
    fn enter(&mut self, instance: u64, net: &mut Net) {
        (self.instance, self.promised, self.accepted, self.phase) = (instance, Ballot::default(), None, Phase::Idle);
        net.assume(Role::Passive);
        net.enter_term(instance);
        net.watch(None);
    }

    /// What it tells a process that is behind.
    fn refusal(&self) -> Message {
        Message(
            self.instance,
            if let Phase::Learnt(leader) = self.phase { Chosen(leader) } else { Reject(self.promised) },
        )
    }
}

impl Paxos {
    /// Plans the next ballot for a random back-off after `ticks`.
    fn retry_after(&self, ticks: u64, net: &mut Net) {
        let ticks = net.between(ticks, ticks + self.backoff);
        net.set_timer(TIMER, ticks);
    }

    fn ask(&self, process: &mut Process, step: Step, net: &mut Net) {
        process.answers.open(net);
        net.broadcast(Message(process.instance, step));
        self.retry_after(self.patience, net);
    }

    fn prepare(&self, process: &mut Process, net: &mut Net) {
        let ballot = Ballot(process.promised.0 + 1, net.id());
        (process.promised, process.phase) = (ballot, Phase::Preparing(ballot, process.accepted));
        process.ballots += 1;
        net.assume(Role::Candidate);
        self.ask(process, Prepare(ballot), net);
    }

    fn propose(&self, process: &mut Process, proposal @ (ballot, value): Proposal, net: &mut Net) {
        if ballot < process.promised {
            return self.back_off(process, net);
        }
        (process.accepted, process.phase) = (Some(proposal), Phase::Proposing(proposal));
        self.ask(process, Accept(ballot, value), net);
    }

    fn back_off(&self, process: &mut Process, net: &mut Net) {
        process.phase = Phase::Idle;
        net.assume(Role::Passive);
        self.retry_after(0, net);
    }

    /// Agrees to another's ballot, and unless it has one of its own, gives that the time to finish.
    fn agree(&self, process: &mut Process, from: usize, ballot: Ballot, answer: Step, net: &mut Net) {
        process.promised = ballot;
        net.send(from, Message(process.instance, answer));
        if let Phase::Idle = process.phase {
            self.retry_after(self.patience, net);
        }
    }

    fn learn(&self, process: &mut Process, leader: usize, net: &mut Net) {
        process.phase = Phase::Learnt(leader);
        if leader == net.me() {
            net.lead(process.instance);
            self.announce(process, net);
        } else {
            net.assume(Role::Passive);
            net.cancel_timer(TIMER);
            net.watch(Some(leader));
        }
    }

    /// It is repeated, so that a former leader that was cut off steps down.
    fn announce(&self, process: &Process, net: &mut Net) {
        net.broadcast(Message(process.instance, Chosen(net.me())));
        net.set_timer(TIMER, self.announce_every);
    }
}

impl Election for Paxos {
    const NAME: &str = "paxos";
    const SUMMARY: &str = "Paxos choosing a leader, with random back-off";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_detector().with_failover();

    type State = Process;
    type Message = Message;

    fn declare(description: &mut Description) {
        let backoff = "the longest random wait before another ballot, by default 4 N mean delays";
        let patience = "the wait for answers before backing off, by default 4 mean delays";
        description.parameters.extend([
            Parameter::new("backoff", backoff, Domain::NotNegative).otherwise(Fallback::Absent),
            Parameter::new("patience", patience, Domain::Positive).otherwise(Fallback::Absent),
        ]);
        description.measures.push(Measure::new(BALLOTS, "the ballots begun until there is a leader"));
        claims::declare(description);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let backoff = setup.time(point, "backoff")?.unwrap_or(4 * point.n() * setup.delay.mean());
        let patience = setup.time(point, "patience")?.unwrap_or(4 * setup.delay.mean());
        // Whole heartbeats make the phase of a crash uniform.
        let rest = (setup.suspect_after + 2 * patience).next_multiple_of(setup.heartbeat);
        // While every message arrives in time, the highest ballot goes through and nobody waits for a back-off.
        let is_prompt = network::is_punctual(point) && patience >= 2 * setup.delay.longest();
        let retry = if is_prompt { 0 } else { patience + 2 * backoff / (fewest_rivals(point) + 1) };
        let resilience = Resilience::by_retrying(majority(point), retry + DELAYS_PER_BALLOT * setup.delay.mean());
        Ok(Self {
            backoff,
            patience,
            announce_every: setup.suspect_after,
            rest,
            resilience,
            known: claims::Unopposed::at(point),
        })
    }

    fn boot(&self, process: &mut Process, _: &mut Net) {
        *process = Process { answers: std::mem::take(&mut process.answers), ..Process::default() };
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        self.prepare(process, net);
    }

    /// Its ballot finds out who leads, which may still be itself.
    fn restart(&self, process: &mut Process, net: &mut Net) {
        self.prepare(process, net);
    }

    fn on_timer(&self, process: &mut Process, _: usize, net: &mut Net) {
        if net.role() == Role::Leader { self.announce(process, net) } else { self.prepare(process, net) }
    }

    fn suspect(&self, process: &mut Process, _: usize, net: &mut Net) {
        process.enter(process.instance + 1, net);
        self.prepare(process, net);
    }

    fn receive(&self, process: &mut Process, from: usize, Message(instance, step): Message, net: &mut Net) {
        if instance > process.instance {
            process.enter(instance, net);
            self.retry_after(self.patience, net);
        }
        match (step, process.phase) {
            (Prepare(_) | Accept(..) | Chosen(_), _) if instance < process.instance => {
                net.send(from, process.refusal())
            }
            _ if instance < process.instance => {}
            // The monitor sees only values that come to lead, and this sees those that are down too.
            (Chosen(value), Phase::Learnt(leader)) if value != leader => net.violate("an instance has two values"),
            (Prepare(_) | Accept(..), Phase::Learnt(_)) => net.send(from, process.refusal()),
            (_, Phase::Learnt(_)) => {}
            (Chosen(leader), _) => self.learn(process, leader, net),

            (Prepare(ballot) | Accept(ballot, _), _) if ballot < process.promised => net.send(from, process.refusal()),
            (Prepare(ballot), _) => self.agree(process, from, ballot, Promise(ballot, process.accepted), net),
            (Accept(ballot, value), _) => {
                process.accepted = Some((ballot, value));
                self.agree(process, from, ballot, Accepted(ballot), net);
            }

            (Promise(ballot, reported), Phase::Preparing(own, highest)) if ballot == own => {
                let highest = highest.max(reported);
                process.phase = Phase::Preparing(own, highest);
                if process.answers.add(from) {
                    self.propose(process, (own, highest.map_or(net.me(), |(_, value)| value)), net);
                }
            }
            (Accepted(ballot), Phase::Proposing((own, value))) if ballot == own => {
                if process.answers.add(from) {
                    self.learn(process, value, net);
                    if value != net.me() {
                        net.send(value, Message(instance, Chosen(value)));
                    }
                }
            }
            (Reject(ballot), Phase::Preparing(own, _) | Phase::Proposing((own, _))) if ballot > own => {
                // A higher promise is always safe, and lifts its next ballot above this one.
                process.promised = process.promised.max(ballot);
                self.back_off(process, net);
            }
            (Promise(..) | Accepted(_) | Reject(_), _) => {}
        }
    }

    fn safety(&self) -> Safety {
        Safety::PerTerm
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(self.rest)
    }

    fn count(&self, processes: &[Process]) -> [Option<u64>; 3] {
        [Some(processes.iter().map(|process| process.ballots).sum()), None, None]
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.exact(measure, Statistic::Mean).is_some()
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.as_ref().filter(|_| statistic == Statistic::Mean)?.value(measure)
    }

    fn resilience(&self) -> Resilience {
        self.resilience
    }
}
