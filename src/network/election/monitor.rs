//! Watches an election: whether it is safe, when it is decided, and how soon a lost leader is replaced.
//!
//! After each event the monitor reads the world's [`Change`]s. What it makes of them depends on the [`Safety`]
//! property:
//!
//! - Under `Unique` and `PerTerm`, a process that becomes leader has won. A *failover* lasts from a fault that leaves
//!   no [working leader](super::leadership) until there is one again.
//! - Under `Eventual`, several processes may claim the lead for a while. Each change of role or belief moves the time
//!   of the decision on, until the processes are found in [agreement](super::components). The monitor looks for that
//!   before each fault or move, and at the end.

use super::components::ComponentSearch;
use super::leadership::has_working_leader;
use super::measures::{Reading, Readings, WindowReadings};
use super::window::Window;
use crate::model::Role;
use crate::network::sim::engine::{Budget, Halt};
use crate::network::sim::world::{Change, World};

/// What an election promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Safety {
    /// There are never two leaders at once. It is decided when one knows that it has won.
    #[default]
    Unique,
    /// No two processes [lead](World::lead_term) the same term. It is decided when one knows that it has won.
    PerTerm,
    /// In the end each connected part has one leader, whom all there [follow](World::follow). It is decided by the last
    /// change before that is found to hold, which is checked at the end and before each fault or move.
    Eventual,
}

/// What a monitor must know of the protocol that it watches.
#[derive(Clone, Copy, Default)]
pub struct MonitorSettings {
    pub safety: Safety,
    /// If its timers never stop: the ticks without a change after which the trial ends.
    pub quiet_period: Option<u64>,
    /// If it replaces a lost leader: how many processes a leader needs.
    pub failover_quorum: Option<usize>,
}

/// When an election was decided.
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

/// Which election of an eventual protocol a change of role or belief belongs to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    FirstElection,
    /// The first election has come to agreement, and any failover has not.
    Failover,
    /// The failover has come to agreement too, so nothing is left to measure.
    Over,
}

/// The process that won a term.
struct Winner {
    term: u64,
    process: usize,
}

/// Which kinds of change one event has caused.
#[derive(Clone, Copy, Default)]
struct ChangeSummary {
    has_fault: bool,
    has_move: bool,
    /// Only a change of belief cannot make or unmake a working leader.
    may_change_leader: bool,
}

/// The observer of one trial at a time.
#[derive(Default)]
pub struct Monitor {
    settings: MonitorSettings,
    first_decision: Option<Decision>,
    failover: Option<Failover>,
    window: Option<Window>,
    stage: Stage,
    /// How many processes have taken up the first winner as their leader.
    followers: usize,
    /// How many faults had struck when the first winner won.
    faults_before_win: usize,
    /// Whether a second leader arose before all had followed the first, with no fault in between to explain it.
    is_contested: bool,
    /// When the network last changed in a way that restarts the quiet period.
    quiet_since: u64,
    /// The winners by increasing term.
    winners: Vec<Winner>,
    components: ComponentSearch,
}

impl Monitor {
    /// Begins a trial, and keeps only the memory of the one before.
    pub fn reset(&mut self, settings: MonitorSettings) {
        self.settings = settings;
        self.first_decision = None;
        self.failover = None;
        self.window = None;
        self.stage = Stage::FirstElection;
        self.followers = 0;
        self.faults_before_win = 0;
        self.is_contested = false;
        self.quiet_since = 0;
        self.winners.clear();
    }

    fn is_eventual(&self) -> bool {
        self.settings.safety == Safety::Eventual
    }

    /// Whether the first election has a decision. That of an eventual election can still move.
    #[inline]
    pub fn is_decided(&self) -> bool {
        self.first_decision.is_some()
    }

    /// Whether there has been a leader, and any that a fault took away is replaced or back.
    pub fn is_settled(&self) -> bool {
        self.is_decided() && !self.is_in_failover()
    }

    fn is_in_failover(&self) -> bool {
        self.failover.is_some_and(|failover| failover.end.is_none())
    }

    /// Whether the `--duration` is going on.
    pub fn is_in_window(&self, now: u64) -> bool {
        self.window.is_some_and(|window| now < window.end())
    }

    /// Takes in the world's changes, lets a fault that waits for a leader go on, and updates the trial's budget.
    pub fn read_changes(&mut self, world: &mut World, budget: &mut Budget) {
        let mut summary = ChangeSummary::default();
        for index in 0..world.changes.len() {
            let change = world.changes[index];
            summary.has_fault |= matches!(change, Change::Fault);
            summary.has_move |= matches!(change, Change::Move);
            summary.may_change_leader |= !matches!(change, Change::Belief { .. });
            self.read_change(change, world);
        }
        world.changes.clear();

        if summary.has_fault || summary.has_move {
            budget.renew();
        }
        if let Some(quorum) = self.settings.failover_quorum {
            if self.is_eventual() {
                self.track_component_leaders(world, summary);
            } else if summary.may_change_leader {
                self.track_working_leader(world, quorum, summary.has_fault);
            }
        }
        world.resume_faults();
        budget.deadline = self.deadline(world);
    }

    #[inline]
    fn read_change(&mut self, change: Change, world: &mut World) {
        match change {
            Change::Fault | Change::Move => self.quiet_since = world.now,
            // A process that crashes loses its role, but that is no step of the election.
            Change::Role { process, .. } if !world.is_up(process) => {}
            Change::Role { messages_sent, .. } if self.is_eventual() => self.move_decision(world.now, messages_sent),
            Change::Belief { .. } if self.is_eventual() => self.move_decision(world.now, world.messages_sent),
            Change::Role { process, role: Role::Leader, term, messages_sent } => {
                self.record_win(world, messages_sent);
                self.check_win(world, Winner { term, process });
            }
            Change::Belief { process, leader } => {
                let follows_winner = process != leader && leader == world.processes.latest_privileged();
                if self.is_decided() && follows_winner {
                    self.followers += 1;
                }
            }
            Change::Role { .. } | Change::Term => {}
        }
    }

    /// The time by which a protocol whose timers never stop has been quiet for long enough to end the trial.
    fn deadline(&self, world: &World) -> u64 {
        let Some(quiet_period) = self.settings.quiet_period else { return u64::MAX };
        let is_settled = if self.is_eventual() { world.processes.privileged_count() > 0 } else { self.is_settled() };
        if !is_settled || !world.schedule.is_finished() {
            return u64::MAX;
        }
        let quiet_until = self.quiet_since.saturating_add(quiet_period).max(world.now);
        let window_end = self.window.map_or(0, |window| window.end());
        quiet_until.max(window_end)
    }

    /// Notes that a process has won an election.
    fn record_win(&mut self, world: &World, messages: u64) {
        if self.first_decision.is_none() {
            self.first_decision = Some(Decision { time: world.now, messages });
            self.window = world.setup.duration.map(|duration| Window::new(world.now, duration));
            self.faults_before_win = world.schedule.faults_done();
            self.quiet_since = world.now;
        } else if let Some(window) = &mut self.window {
            window.count_election(world.now);
        }
    }

    /// Reports a violation if a win breaks the safety property.
    fn check_win(&mut self, world: &mut World, winner: Winner) {
        if self.settings.safety == Safety::Unique {
            if world.processes.privileged_count() > 1 {
                self.is_contested |= !world.has_violation() && self.is_in_first_election(world);
                world.report_violation("there are two leaders at once");
            }
            return;
        }
        match self.winners.binary_search_by_key(&winner.term, |earlier| earlier.term) {
            Ok(index) if self.winners[index].process != winner.process => {
                world.report_violation("two processes lead the same term");
            }
            Ok(_) => {}
            Err(index) => self.winners.insert(index, winner),
        }
    }

    /// Whether some process has yet to follow the first winner, and no fault has struck since it won.
    fn is_in_first_election(&self, world: &World) -> bool {
        let live_sites = world.setup.sites().len() - world.setup.crashed;
        world.schedule.faults_done() == self.faults_before_win && self.followers < live_sites - 1
    }

    /// Times the spells without a working leader.
    fn track_working_leader(&mut self, world: &World, quorum: usize, has_fault: bool) {
        let now = world.now;
        let has_leader = has_working_leader(world, quorum);
        if let Some(window) = &mut self.window {
            window.note_leader(now, has_leader);
        }
        let Some(failover) = &mut self.failover else {
            if !has_leader && has_fault && self.is_decided() && world.schedule.latest_fault_harms() {
                self.failover = Some(Failover { start: now, end: None });
            }
            return;
        };
        if has_leader && failover.end.is_none() {
            failover.end = Some(now);
            self.quiet_since = now;
        } else if !has_leader && failover.end == Some(now) {
            // A leader that resumes only to find its time over has not ended the failover.
            failover.end = None;
        }
    }

    /// Times the failover of an eventual election, where every connected component needs a leader of its own.
    fn track_component_leaders(&mut self, world: &World, summary: ChangeSummary) {
        // Before the first election has come to agreement, one of several that claim the lead is no leader yet.
        if self.stage != Stage::Failover {
            return;
        }
        // A move begins no failover, but can end one by bringing a component back to its leader.
        let may_end_failover = summary.has_move && self.is_in_failover();
        if !summary.has_fault && !may_end_failover {
            return;
        }
        let lacks_leader = self.components.has_leaderless_component(world);
        match &mut self.failover {
            None if lacks_leader => self.failover = Some(Failover { start: world.now, end: None }),
            Some(failover) if !lacks_leader && failover.end.is_none() => failover.end = Some(world.now),
            _ => {}
        }
    }

    /// Moves the decision of an eventual election on to a change of role or belief.
    fn move_decision(&mut self, now: u64, messages: u64) {
        match (self.stage, &mut self.failover) {
            (Stage::FirstElection, _) => self.first_decision = Some(Decision { time: now, messages }),
            (Stage::Failover, Some(failover)) => failover.end = Some(now),
            _ => {}
        }
        self.quiet_since = now;
    }

    /// Looks at the network just before a fault or a move, which is the last chance to find it in agreement.
    pub fn before_disturbance(&mut self, world: &World) {
        let is_electing = match self.stage {
            Stage::FirstElection => true,
            Stage::Failover => self.failover.is_some(),
            Stage::Over => false,
        };
        if self.is_eventual() && is_electing && self.components.has_agreement(world) {
            self.finish_stage();
        }
    }

    /// Ends the eventual election that is going on, since it has been found in agreement.
    fn finish_stage(&mut self) {
        self.first_decision.get_or_insert(Decision { time: 0, messages: 0 });
        self.stage = if self.failover.is_some() { Stage::Over } else { Stage::Failover };
    }

    /// The measures of a trial that has been simulated up to `end_time`.
    /// An election that never came to agreement is censored.
    pub fn conclude(&mut self, world: &mut World, halt: Halt, end_time: u64) -> Readings {
        if self.is_eventual() {
            if self.components.has_agreement(world) {
                self.finish_stage();
            } else if halt == Halt::Quiet
                && let Some(disagreement) = self.components.find_disagreement(world)
            {
                world.report_violation(disagreement);
            }
        }
        let mut decision = self.first_decision;
        if self.never_agreed(world) {
            decision = None;
            self.window = None;
        }
        let is_censored = decision.is_none();
        let decision = decision.unwrap_or(Decision { time: world.now, messages: world.messages_sent });
        Readings {
            time: Reading { value: decision.time, is_censored },
            messages: Reading { value: decision.messages, is_censored },
            failover: self.failover_reading(world, halt, end_time),
            window: world.setup.duration.is_some().then(|| self.window_readings(halt, end_time)),
        }
    }

    /// Whether the live processes of a trial that has ended never agreed on a leader.
    fn never_agreed(&mut self, world: &World) -> bool {
        if self.is_eventual() {
            return self.stage == Stage::FirstElection;
        }
        if self.is_contested && world.processes.privileged_count() > 1 {
            return true;
        }
        // Only a protocol that says whom its processes follow can be seen to leave one out.
        let may_be_unheard = self.is_decided() && world.beliefs.has_any_leader() && self.is_in_first_election(world);
        may_be_unheard && !self.components.has_agreement(world)
    }

    fn failover_reading(&self, world: &World, halt: Halt, end_time: u64) -> Option<Reading> {
        let Some(failover) = self.failover else {
            let was_still_to_come = halt != Halt::Quiet && world.schedule.will_strike_leader();
            return was_still_to_come.then_some(Reading::UNKNOWN);
        };
        // The end of an eventual failover is not final until it has been found in agreement.
        let is_final = !self.is_eventual() || self.stage == Stage::Over;
        Some(match failover.end {
            Some(end) if is_final => Reading { value: end - failover.start, is_censored: false },
            _ => Reading { value: end_time - failover.start, is_censored: true },
        })
    }

    fn window_readings(&self, halt: Halt, end_time: u64) -> WindowReadings {
        let Some(window) = self.window else {
            return WindowReadings { elections: Reading::UNKNOWN, leaderless: Reading::UNKNOWN };
        };
        // If nothing more happens, things stay as they are until the window's end.
        let known_until = if halt == Halt::Quiet { window.end() } else { end_time };
        let is_censored = known_until < window.end();
        WindowReadings {
            elections: Reading { value: window.elections(), is_censored },
            leaderless: Reading { value: window.leaderless_until(known_until), is_censored },
        }
    }
}
