//! Watches an election: whether it is safe, when it is decided, and how soon a lost leader is replaced.

use super::window::Window;
use crate::model::Role;
use crate::network::World;
use crate::network::sim::engine::{Allowance, Halt};
use crate::network::sim::world::News;

/// What an election promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Safety {
    /// There are never two leaders at once. It is decided when one knows that it has won.
    #[default]
    Unique,
    /// No two processes [lead](World::lead) the same term. It is decided when one knows that it has won.
    PerTerm,
    /// In the end each connected part has one leader, whom all there follow. It is decided by the last change
    /// before that is found to hold, which is checked at the end and before each fault or move.
    Eventual,
}

/// What a monitor must know of the protocol that it watches.
#[derive(Clone, Copy, Default)]
pub struct Brief {
    pub safety: Safety,
    /// Whether its timers never stop, so that a trial must be ended for it.
    pub is_restless: bool,
    /// If it replaces a lost leader: how many processes a leader needs.
    pub quorum: Option<usize>,
}

/// A measure that is known, or that had reached some value when the trial ended.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub value: u64,
    pub censored: bool,
}

/// The measures of a trial that has ended.
pub struct Readings {
    pub time: Reading,
    pub messages: Reading,
    pub failover: Option<Reading>,
    pub elections: Option<Reading>,
    pub leaderless: Option<Reading>,
}

#[derive(Clone, Copy)]
struct Decision {
    time: u64,
    /// The messages sent until then.
    messages: u64,
}

/// The first spell without a working leader that a fault caused.
#[derive(Clone, Copy)]
struct Failover {
    start: u64,
    end: Option<u64>,
}

/// Which election of an eventual protocol a change of mind belongs to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    FirstElection,
    /// The first has been found in order, and any failover has not.
    Failover,
    Over,
}

#[derive(Default)]
pub struct Monitor {
    brief: Brief,
    first: Option<Decision>,
    failover: Option<Failover>,
    window: Option<Window>,
    stage: Stage,
    /// How many processes have taken up the first winner as their leader.
    followers: usize,
    /// How many faults had struck when it won.
    faults_before_win: usize,
    /// Whether a second leader arose before all had followed the first, with no fault in between to explain it.
    is_contested: bool,
    /// Who won each term, by increasing term.
    winners: Vec<(u64, usize)>,
    /// When the network last changed in a way that restarts the wait for calm.
    stirred: u64,
}

impl Monitor {
    pub fn reset(&mut self, world: &mut World, brief: Brief) {
        let mut winners = std::mem::take(&mut self.winners);
        winners.clear();
        *self = Self { brief, winners, ..Self::default() };
        world.seeks_order = self.is_eventual();
    }

    fn is_eventual(&self) -> bool {
        self.brief.safety == Safety::Eventual
    }

    pub fn is_decided(&self) -> bool {
        self.first.is_some()
    }

    /// Whether there has been a leader, and any that a fault took away is replaced or back.
    pub fn is_settled(&self) -> bool {
        self.is_decided() && self.failover.is_none_or(|failover| failover.end.is_some())
    }

    /// Whether the `--duration` is going on.
    pub fn is_in_window(&self, now: u64) -> bool {
        self.window.is_some_and(|window| now < window.end)
    }

    /// Takes in the news, and sets the deadline by which a protocol that never falls quiet has shown enough calm.
    pub fn read(&mut self, world: &mut World, allowance: &mut Allowance) {
        let mut has_fault = false;
        let mut has_move = false;
        let mut may_change_leader = false;
        for index in 0..world.news.len() {
            match world.news[index] {
                News::Order => self.close(),
                News::Upset { is_fault } => {
                    has_fault |= is_fault;
                    has_move |= !is_fault;
                    self.stirred = world.now;
                    allowance.renew(&world.setup);
                }
                News::Role { process, .. } if !world.is_up(process) => {}
                News::Role { messages, .. } if self.is_eventual() => self.revise(world.now, messages),
                News::Belief { .. } if self.is_eventual() => self.revise(world.now, world.sent),
                News::Role { process, role: Role::Leader, term, messages } => {
                    self.crown(world, process, term, messages)
                }
                News::Belief { process, leader } => {
                    self.followers +=
                        usize::from(self.is_decided() && process != leader && leader == world.latest_leader);
                }
                News::Role { .. } | News::Term => {}
            }
            may_change_leader |= !matches!(world.news[index], News::Belief { .. });
        }
        world.news.clear();
        // A move begins no failover, but can end one by bringing a part back to its leader.
        let may_end_failover = has_move && self.failover.is_some_and(|failover| failover.end.is_none());
        match self.brief.quorum {
            Some(_) if self.is_eventual() && (has_fault || may_end_failover) => self.follow_parts(world),
            Some(quorum) if !self.is_eventual() && may_change_leader => self.follow_leader(world, quorum, has_fault),
            _ => {}
        }
        let is_open = self.stage == Stage::FirstElection || self.stage == Stage::Failover && self.failover.is_some();
        world.seeks_order = self.is_eventual() && is_open;
        world.wake_timeline();
        allowance.deadline = self.deadline(world);
    }

    fn deadline(&self, world: &World) -> u64 {
        let is_settled = if self.is_eventual() { world.leaders > 0 } else { self.is_settled() };
        if !(self.brief.is_restless && is_settled && world.is_left_alone()) {
            return u64::MAX;
        }
        let calm = self.stirred.saturating_add(world.rest).max(world.now);
        calm.max(self.window.map_or(0, |window| window.end))
    }

    /// Takes note of a process that has won an election.
    fn crown(&mut self, world: &mut World, process: usize, term: u64, messages: u64) {
        match (self.first, &mut self.window) {
            (None, _) => {
                self.first = Some(Decision { time: world.now, messages });
                self.window = world.setup.duration.map(|duration| Window::new(world.now, duration));
                self.faults_before_win = world.faults_done;
                self.stirred = world.now;
            }
            (_, Some(window)) => window.count_election(world.now),
            (_, None) => {}
        }
        if self.brief.safety == Safety::Unique {
            if world.leaders > 1 {
                self.is_contested |= world.violation.is_none() && self.is_in_first_election(world);
                world.violate("there are two leaders at once");
            }
            return;
        }
        match self.winners.binary_search_by_key(&term, |&(term, _)| term) {
            Ok(index) if self.winners[index].1 != process => world.violate("two processes lead the same term"),
            Ok(_) => {}
            Err(index) => self.winners.insert(index, (term, process)),
        }
    }

    /// Whether some process has yet to follow the first winner, and no fault has struck since it won.
    fn is_in_first_election(&self, world: &World) -> bool {
        let others = world.n() - world.setup.crashed - world.setup.first_site - 1;
        world.faults_done == self.faults_before_win && self.followers < others
    }

    /// Whether the live processes of a trial that has ended never agreed on a leader.
    fn has_failed(&self, world: &mut World) -> bool {
        if self.is_eventual() {
            return self.stage == Stage::FirstElection;
        }
        // Only a protocol that says whom its processes follow can be seen to leave one out.
        let may_be_unheard = self.is_decided() && !world.beliefs.is_empty() && self.is_in_first_election(world);
        self.is_contested && world.leaders > 1 || may_be_unheard && !world.is_in_order()
    }

    /// Times the spells without a working leader.
    fn follow_leader(&mut self, world: &World, quorum: usize, has_fault: bool) {
        let now = world.now;
        let has_leader = world.has_working_leader(quorum);
        if let Some(window) = &mut self.window {
            window.note_leader(now, has_leader);
        }
        let is_harmed = has_fault && self.is_decided() && world.last_fault_harms();
        match (&mut self.failover, has_leader) {
            (None, false) if is_harmed => self.failover = Some(Failover { start: now, end: None }),
            (Some(Failover { end: end @ None, .. }), true) => {
                *end = Some(now);
                self.stirred = now;
            }
            // A leader that resumes only to find its time over has not ended the spell.
            (Some(failover), false) if failover.end == Some(now) => failover.end = None,
            _ => {}
        }
    }

    /// The same for an eventual election after a fault, where every connected part needs a leader of its own.
    fn follow_parts(&mut self, world: &mut World) {
        // Before the first election is found in order, one of several that claim the lead is no leader yet.
        if self.stage != Stage::Failover {
            return;
        }
        match (&mut self.failover, world.has_leaderless_part()) {
            (None, true) => self.failover = Some(Failover { start: world.now, end: None }),
            (Some(failover), false) => failover.end = failover.end.or(Some(world.now)),
            _ => {}
        }
    }

    /// Takes note of a change of mind in an eventual election.
    fn revise(&mut self, now: u64, messages: u64) {
        match (self.stage, &mut self.failover) {
            (Stage::FirstElection, _) => self.first = Some(Decision { time: now, messages }),
            (Stage::Failover, Some(failover)) => failover.end = Some(now),
            _ => {}
        }
        self.stirred = now;
    }

    /// Ends the eventual election that is going on, since it has been found in order.
    fn close(&mut self) {
        self.first.get_or_insert(Decision { time: 0, messages: 0 });
        self.stage = if self.failover.is_some() { Stage::Over } else { Stage::Failover };
    }

    /// The measures of a trial that has ended. An election that never came to agreement is censored.
    pub fn conclude(&mut self, world: &mut World, halt: Halt) -> Readings {
        if self.is_eventual() {
            if world.is_in_order() {
                self.close();
            } else if let Some(disorder) = world.disorder().filter(|_| halt == Halt::Quiet) {
                world.violate(disorder);
            }
        }
        let has_failed = self.has_failed(world);
        if has_failed {
            self.window = None;
        }
        let decision = self.first.filter(|_| !has_failed);
        let Decision { time, messages } = decision.unwrap_or(Decision { time: world.now, messages: world.sent });
        let window = world.setup.duration.map(|_| self.window_readings(world, halt));
        Readings {
            time: Reading { value: time, censored: decision.is_none() },
            messages: Reading { value: messages, censored: decision.is_none() },
            failover: self.failover_reading(world, halt),
            elections: window.map(|[elections, _]| elections),
            leaderless: window.map(|[_, leaderless]| leaderless),
        }
    }

    fn failover_reading(&self, world: &World, halt: Halt) -> Option<Reading> {
        let Some(Failover { start, end }) = self.failover else {
            let was_still_to_come = halt != Halt::Quiet && world.leader_is_doomed();
            return was_still_to_come.then_some(Reading { value: 0, censored: true });
        };
        let end = end.filter(|_| !self.is_eventual() || self.stage == Stage::Over);
        Some(Reading { value: end.unwrap_or(world.now.min(world.cut)) - start, censored: end.is_none() })
    }

    /// The elections and the leaderless ticks.
    fn window_readings(&self, world: &World, halt: Halt) -> [Reading; 2] {
        let Some(window) = self.window else { return [Reading { value: 0, censored: true }; 2] };
        // If nothing more happens, things stay as they are until its end.
        let known_until = if halt == Halt::Quiet { window.end } else { world.now.min(world.cut) };
        [window.elections, window.leaderless_until(known_until)]
            .map(|value| Reading { value, censored: known_until < window.end })
    }
}
