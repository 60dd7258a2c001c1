//! What a protocol survives, and so how long its rare trials can last.
//!
//! A lost message or a split vote can be so rare that no trial meets one, and so costly that it still moves the mean.
//! An interval must allow for that, so its cost is worked out here from the protocol's timers and the network's faults.

use std::collections::BTreeMap;

use super::setup::Setup;
use super::timeline::{Fault, Target, Verb};

/// An election is taken to be over after this many setbacks, so that a later fault cannot touch it.
const MAX_SETBACKS: f64 = 30.0;

/// Without setbacks it is over after this many longest delays for each process.
const MAX_DELAYS_PER_PROCESS: f64 = 10.0;

/// The troubles that cannot stall a protocol for ever, and what it costs to get over one.
/// Surviving is about progress alone: a protocol may survive a trouble that breaks its safety property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resilience {
    /// Whether it survives lost messages.
    pub loss: bool,
    /// Whether it survives messages that arrive twice.
    pub duplication: bool,
    /// Whether it survives messages that overtake each other.
    pub reordering: bool,
    /// If it survives crashes: how many processes must be up and connected for it to go on, counting any server.
    pub quorum: Option<usize>,
    /// The ticks that one setback adds, such as the timeout after a split vote. It is 0 if none can happen.
    pub setback: u64,
    /// Whether unlucky delays can stall it although the network has no trouble at all.
    pub stalls_by_chance: bool,
}

impl Resilience {
    /// It survives no trouble, and has no setbacks.
    pub const NONE: Self =
        Self { loss: false, duplication: false, reordering: false, quorum: None, setback: 0, stalls_by_chance: false };

    /// It needs every message to arrive, but in any order and any number of times.
    pub const ANY_DELIVERY: Self = Self { duplication: true, reordering: true, ..Self::NONE };

    /// It tries again after a `setback` until a `quorum` of processes has answered, and so survives everything.
    pub const fn by_retrying(quorum: usize, setback: u64) -> Self {
        Self { loss: true, quorum: Some(quorum), setback, ..Self::ANY_DELIVERY }
    }
}

/// The part of a trial that a measure is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Span {
    FirstElection,
    Failover,
    WholeTrial,
}

/// A spell in which too few processes can work together.
#[derive(Clone, Copy)]
enum Outage {
    /// Every trial has it alike, so it is in the mean already.
    InEveryTrial,
    /// Only some trials meet it. It begins at this time or later.
    InSomeTrials { since: f64 },
}

/// Which processes the faults so far have taken away, at worst.
struct Availability<'a> {
    setup: &'a Setup,
    crashed: Vec<bool>,
    paused: Vec<bool>,
    sides: Vec<usize>,
    /// How many are out whose numbers only the trial knows, by the verb that brings them back.
    unnamed: BTreeMap<Verb, usize>,
}

impl<'a> Availability<'a> {
    fn new(setup: &'a Setup) -> Self {
        // Without ids, those that are down at the start have the highest numbers.
        let (named, unnamed) = if setup.ids.is_none() { (setup.crashed, 0) } else { (0, setup.crashed) };
        Self {
            setup,
            crashed: (0..setup.n).map(|process| process >= setup.n - named).collect(),
            paused: vec![false; setup.n],
            sides: vec![0; setup.n],
            unnamed: [(Verb::Restart, unnamed)].into(),
        }
    }

    /// Takes in the fault at this place in the timeline.
    fn apply(&mut self, place: usize, fault: &Fault) {
        if let Some(remedy) = fault.verb.remedy() {
            // At worst, a cut link costs one of its ends.
            let named = fault.named();
            let unknown = if fault.verb == Verb::Cut {
                named.len() / 2
            } else {
                named.iter().filter(|who| who.number().is_none()).count()
            };
            *self.unnamed.entry(remedy).or_default() += unknown;
        }
        let processes: Vec<usize> = match &fault.target {
            Target::Named(named) => named.iter().filter_map(|who| who.number()).collect(),
            Target::All => {
                self.unnamed.remove(&fault.verb);
                (0..self.setup.n).collect()
            }
        };
        for process in processes {
            match fault.verb {
                Verb::Crash | Verb::Restart => self.crashed[process] = fault.verb == Verb::Crash,
                Verb::Pause | Verb::Resume => self.paused[process] = fault.verb == Verb::Pause,
                Verb::Partition => self.sides[process] = place + 1,
                // It is on a side of its own.
                Verb::Mute | Verb::Deafen => self.sides[process] = usize::MAX - process,
                Verb::Repair => self.sides[process] = 0,
                Verb::Cut => {}
            }
        }
    }

    /// The most processes that can work together. A server must be among them.
    fn largest_group(&self) -> usize {
        let works = |process: &usize| !self.crashed[*process] && !self.paused[*process];
        let mut groups = BTreeMap::<usize, usize>::new();
        for process in (0..self.setup.n).filter(works) {
            *groups.entry(self.sides[process]).or_default() += 1;
        }
        let largest = match self.setup.first_site {
            0 => groups.into_values().max().unwrap_or(0),
            _ if works(&0) => groups[&self.sides[0]],
            _ => 0,
        };
        largest.saturating_sub(self.unnamed.values().sum())
    }
}

impl Setup {
    /// The ticks that a rare trial can add to a `span`. They are infinite if a trial can stall for ever.
    pub(crate) fn rare_delay(&self, resilience: Resilience, span: Span, rest: u64) -> f64 {
        let reorders = !self.fifo && self.delay.longest() != self.delay.mean();
        // A process that has moved out of range misses its messages, unless the sender is told.
        let loses = self.loss.is_some() || self.motion.is_some() && !self.notices;
        let stalls = loses && !resilience.loss
            || self.duplication.is_some() && !resilience.duplication
            || reorders && !resilience.reordering
            || resilience.stalls_by_chance;
        if stalls {
            return f64::INFINITY;
        }
        resilience.setback as f64 + self.longest_outage(resilience, span, rest as f64)
    }

    /// The longest time for which faults may keep a protocol from going on, in only some of the trials.
    fn longest_outage(&self, resilience: Resilience, span: Span, rest: f64) -> f64 {
        if self.faults.is_empty() {
            return 0.0;
        }
        let quorum = resilience.quorum.unwrap_or(self.n - self.crashed);
        // Where messages are lost, an election can take any number of tries.
        let tries = if self.loss.is_some() { f64::MAX.sqrt() } else { MAX_SETBACKS };
        let longest_election =
            tries * resilience.setback as f64 + MAX_DELAYS_PER_PROCESS * self.n as f64 * self.delay.longest() as f64;
        let mut availability = Availability::new(self);
        let mut earliest: f64 = 0.0;
        let mut latest: f64 = 0.0;
        let mut leaders_struck = 0;
        let mut outage = (availability.largest_group() < quorum).then_some(Outage::InEveryTrial);
        let mut election_over_by = longest_election;
        let mut longest: f64 = 0.0;
        for (place, (fault, time)) in self.faults.iter().enumerate() {
            match *time {
                Some([first, last]) => (earliest, latest) = (earliest.max(first as f64), latest.max(last as f64)),
                None => (earliest, latest) = (earliest + rest, latest + 2.0 * rest),
            }
            // A fault for the leader or a follower waits until the election before it is over.
            leaders_struck += usize::from(fault.strikes_leader());
            let is_late = span == Span::FirstElection && outage.is_none() && earliest > election_over_by;
            let is_past_span = match span {
                // With setbacks there is always some chance to be late, which matters if an outage never ends.
                Span::FirstElection => fault.needs_leader() || is_late && resilience.setback == 0,
                Span::Failover => leaders_struck > 1,
                Span::WholeTrial => false,
            };
            if is_past_span {
                break;
            }
            let cuts_messages = fault.verb.harms_links() && !fault.needs_leader() && !self.notices;
            let loses_process = fault.verb == Verb::Crash || fault.verb.harms_links();
            if cuts_messages && !resilience.loss || loses_process && resilience.quorum.is_none() {
                return f64::INFINITY;
            }
            availability.apply(place, fault);
            if availability.largest_group() < quorum {
                let is_certain = span == Span::WholeTrial || span == Span::Failover && place == 0;
                outage.get_or_insert(if is_certain {
                    Outage::InEveryTrial
                } else {
                    Outage::InSomeTrials { since: earliest }
                });
                continue;
            }
            match outage.take() {
                Some(Outage::InSomeTrials { since }) if span == Span::FirstElection && since > election_over_by => {}
                Some(ended) => {
                    if let Outage::InSomeTrials { since } = ended {
                        longest = longest.max(latest - since);
                    }
                    election_over_by = latest + longest_election;
                }
                None => {}
            }
        }
        if outage.is_some() { f64::INFINITY } else { longest }
    }
}
