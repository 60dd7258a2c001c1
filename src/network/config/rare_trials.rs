//! How much longer than usual a rare trial can last, which a confidence interval must allow for.
//!
//! The bound follows from the protocol's [`Resilience`] and the network's faults alone, without any sampling. It is one
//! setback, plus the longest *outage* that only some trials meet. An outage is a spell in which fewer processes than
//! the protocol's quorum can work together. To find the outages, the timeline is followed fault by fault, assuming the
//! worst wherever a trial has a choice.

use std::collections::BTreeMap;

use super::resilience::Resilience;
use super::setup::{Setup, TimedFault};
use super::timeline::{Action, Fault, Target};

/// An election is taken to be over after this many setbacks, so that a later fault cannot touch it.
const MAX_SETBACKS: f64 = 30.0;

/// Without setbacks it is over after this many longest delays for each process.
const MAX_DELAYS_PER_PROCESS: f64 = 10.0;

/// The part of a trial that a measure is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Span {
    FirstElection,
    Failover,
    WholeTrial,
}

/// The ticks that a rare trial can add to a `span`. They are infinite if a trial can stall for ever.
///
/// A fault without a time follows the one before it by one to two `quiet_period`s.
pub fn max_extra_ticks(setup: &Setup, resilience: Resilience, span: Span, quiet_period: u64) -> f64 {
    if can_stall_without_faults(setup, resilience) {
        return f64::INFINITY;
    }
    let outage = if setup.faults.is_empty() {
        0.0
    } else {
        OutageSearch::new(setup, resilience, span).longest_outage(quiet_period as f64)
    };
    resilience.setback as f64 + outage
}

/// Whether the links have a trouble that the protocol does not survive, or it can stall without any.
fn can_stall_without_faults(setup: &Setup, resilience: Resilience) -> bool {
    let reorders = !setup.is_fifo && !setup.delay.is_constant();
    // A process that has moved out of range misses its messages, unless the sender is told.
    let loses = setup.loss.is_some() || (setup.motion.is_some() && !setup.reports_link_changes);
    (loses && !resilience.loss)
        || (setup.duplication.is_some() && !resilience.duplication)
        || (reorders && !resilience.reordering)
        || resilience.stalls_by_chance
}

/// A spell in which too few processes can work together.
#[derive(Clone, Copy)]
enum Outage {
    /// Every trial has it alike, so it is in the mean already.
    InEveryTrial,
    /// Only some trials meet it. It begins at this time or later.
    InSomeTrials { since: f64 },
}

/// A pass over the timeline. All its times are in ticks.
struct OutageSearch<'a> {
    setup: &'a Setup,
    resilience: Resilience,
    span: Span,
    quorum: usize,
    /// The longest that an election takes while there is a quorum.
    max_election_time: f64,

    availability: Availability<'a>,
    /// The earliest time at which the current fault can strike.
    earliest: f64,
    /// The latest time at which the current fault can strike.
    latest: f64,
    /// How many of the faults so far, with the current one, are aimed at the leader.
    leaders_struck: usize,
    /// The time by which the first election is surely over, given the outages that have ended.
    election_over_by: f64,
    ongoing_outage: Option<Outage>,
    longest_ended_outage: f64,
}

impl<'a> OutageSearch<'a> {
    fn new(setup: &'a Setup, resilience: Resilience, span: Span) -> Self {
        // Where messages are lost, an election can take any number of tries. The square root keeps products finite.
        let max_tries = if setup.loss.is_some() { f64::MAX.sqrt() } else { MAX_SETBACKS };
        let time_without_setbacks = MAX_DELAYS_PER_PROCESS * setup.n as f64 * setup.delay.longest() as f64;
        let max_election_time = max_tries * resilience.setback as f64 + time_without_setbacks;
        let quorum = resilience.quorum.unwrap_or(setup.live_at_start());
        let availability = Availability::new(setup);
        let begins_with_outage = availability.largest_group() < quorum;
        Self {
            setup,
            resilience,
            span,
            quorum,
            max_election_time,
            availability,
            earliest: 0.0,
            latest: 0.0,
            leaders_struck: 0,
            election_over_by: max_election_time,
            ongoing_outage: begins_with_outage.then_some(Outage::InEveryTrial),
            longest_ended_outage: 0.0,
        }
    }

    /// The longest time for which faults may keep the protocol from going on, in only some of the trials.
    fn longest_outage(mut self, quiet_period: f64) -> f64 {
        for (index, timed) in self.setup.faults.iter().enumerate() {
            self.advance_to(timed, quiet_period);
            if self.comes_after_span(&timed.fault) {
                break;
            }
            if self.can_stall_for_ever(&timed.fault) {
                return f64::INFINITY;
            }
            self.availability.apply(index, &timed.fault);
            if self.availability.largest_group() < self.quorum {
                self.begin_outage(index);
            } else {
                self.end_outage();
            }
        }
        if self.ongoing_outage.is_some() { f64::INFINITY } else { self.longest_ended_outage }
    }

    /// Makes a fault the current one.
    fn advance_to(&mut self, timed: &TimedFault, quiet_period: f64) {
        if let Some(time) = timed.ticks {
            self.earliest = self.earliest.max(time.earliest as f64);
            self.latest = self.latest.max(time.latest as f64);
        } else {
            self.earliest += quiet_period;
            self.latest += 2.0 * quiet_period;
        }
        if timed.fault.strikes_leader() {
            self.leaders_struck += 1;
        }
    }

    /// Whether the span is over in every trial when the current fault strikes.
    /// A fault for the leader or a follower waits until the election before it is over.
    fn comes_after_span(&self, fault: &Fault) -> bool {
        match self.span {
            Span::FirstElection => {
                let is_late = self.ongoing_outage.is_none() && self.earliest > self.election_over_by;
                // With setbacks an election always has some chance to last longer, which matters if an outage never
                // ends.
                fault.needs_leader() || (is_late && self.resilience.setback == 0)
            }
            Span::Failover => self.leaders_struck > 1,
            Span::WholeTrial => false,
        }
    }

    /// Whether a fault causes a trouble that the protocol does not survive, however soon it is mended.
    fn can_stall_for_ever(&self, fault: &Fault) -> bool {
        let harms_links = fault.action.harms_links();
        let loses_messages = harms_links && !fault.needs_leader() && !self.setup.reports_link_changes;
        let loses_process = harms_links || fault.action == Action::Crash;
        (loses_messages && !self.resilience.loss) || (loses_process && self.resilience.quorum.is_none())
    }

    /// Notes that there is no quorum after the fault at `index` in the timeline.
    fn begin_outage(&mut self, index: usize) {
        let is_in_every_trial = match self.span {
            Span::FirstElection => false,
            Span::Failover => index == 0,
            Span::WholeTrial => true,
        };
        let outage =
            if is_in_every_trial { Outage::InEveryTrial } else { Outage::InSomeTrials { since: self.earliest } };
        self.ongoing_outage.get_or_insert(outage);
    }

    /// Notes that there is a quorum after the current fault.
    fn end_outage(&mut self) {
        let Some(outage) = self.ongoing_outage.take() else { return };
        if let Outage::InSomeTrials { since } = outage {
            if self.span == Span::FirstElection && since > self.election_over_by {
                return;
            }
            self.longest_ended_outage = self.longest_ended_outage.max(self.latest - since);
        }
        self.election_over_by = self.latest + self.max_election_time;
    }
}

/// The processes that can reach each other share one of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Main,
    /// Cut off by the partition at this index in the timeline.
    Partitioned(usize),
    /// This process is mute or deaf, and so on a side of its own.
    Alone(usize),
}

#[derive(Clone, Copy)]
struct ProcessState {
    is_crashed: bool,
    is_paused: bool,
    side: Side,
}

impl ProcessState {
    fn is_running(self) -> bool {
        !self.is_crashed && !self.is_paused
    }
}

/// Which processes the faults so far have taken away, at worst.
struct Availability<'a> {
    setup: &'a Setup,
    processes: Vec<ProcessState>,
    /// How many processes are out whose numbers only the trial knows, by the action that brings them back.
    unknown_victims: BTreeMap<Action, usize>,
}

impl<'a> Availability<'a> {
    fn new(setup: &'a Setup) -> Self {
        let mut processes = vec![ProcessState { is_crashed: false, is_paused: false, side: Side::Main }; setup.n];
        let mut unknown_victims = BTreeMap::new();
        if setup.id_order.is_some() {
            unknown_victims.insert(Action::Restart, setup.crashed);
        } else {
            // Without ids, those that are down at the start have the highest numbers.
            for state in &mut processes[setup.live_at_start()..] {
                state.is_crashed = true;
            }
        }
        Self { setup, processes, unknown_victims }
    }

    /// Takes in the fault at `index` in the timeline.
    fn apply(&mut self, index: usize, fault: &Fault) {
        if let Some(remedy) = fault.action.remedy() {
            *self.unknown_victims.entry(remedy).or_default() += count_unknown_victims(fault);
        }
        let known_victims: Vec<usize> = match &fault.target {
            Target::Named(victims) => victims.iter().filter_map(|victim| victim.number()).collect(),
            Target::All => {
                // A remedy for all brings back the unknown victims too.
                self.unknown_victims.remove(&fault.action);
                (0..self.setup.n).collect()
            }
        };
        for process in known_victims {
            let state = &mut self.processes[process];
            match fault.action {
                Action::Crash => state.is_crashed = true,
                Action::Restart => state.is_crashed = false,
                Action::Pause => state.is_paused = true,
                Action::Resume => state.is_paused = false,
                Action::Partition => state.side = Side::Partitioned(index),
                Action::Mute | Action::Deafen => state.side = Side::Alone(process),
                Action::Repair => state.side = Side::Main,
                Action::Cut => {}
            }
        }
    }

    /// The most processes that can work together. Any server must be among them.
    fn largest_group(&self) -> usize {
        let mut group_sizes = BTreeMap::<Side, usize>::new();
        for state in self.processes.iter().filter(|state| state.is_running()) {
            *group_sizes.entry(state.side).or_default() += 1;
        }
        let largest = if self.setup.has_server {
            let server = self.processes[0];
            if server.is_running() { group_sizes[&server.side] } else { 0 }
        } else {
            group_sizes.into_values().max().unwrap_or(0)
        };
        largest.saturating_sub(self.unknown_victims.values().sum())
    }
}

/// How many processes a harmful fault can take away without saying which.
fn count_unknown_victims(fault: &Fault) -> usize {
    if fault.action == Action::Cut {
        // At worst, a cut link costs one of its ends.
        return fault.victims().len() / 2;
    }
    fault.victims().iter().filter(|victim| victim.number().is_none()).count()
}
