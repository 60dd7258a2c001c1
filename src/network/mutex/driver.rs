//! One trial of mutual exclusion: it makes the sites ask and leave, calls their handlers, and checks their safety.
//!
//! Each site has a workload timer. When that fires, a site that is in the critical section leaves, and any other asks.

use super::entry_stats::EntryStats;
use super::handlers::Exclusion;
use super::measures::Readings;
use super::workload::{Load, Workload};
use crate::model::{Event, Outcome, Role, Trial, Visual};
use crate::network::sim::context::Context;
use crate::network::sim::engine::{Budget, Halt, Input};
use crate::network::sim::log::LogReader;
use crate::network::sim::processes::Health;
use crate::network::sim::timers::WORKLOAD_TIMER;
use crate::network::sim::world::{Change, World};
use crate::random::below;

/// One trial under way.
pub struct Driver<'a, E: Exclusion> {
    pub exclusion: &'a E,
    pub workload: &'a Workload,
    /// At low load, the pause from an exit to the next request is uniform between this many ticks and twice as many.
    pub quiet_period: u64,
    pub net: &'a mut Context<E::Message>,
    /// The state of each process, which may be left over from an earlier trial.
    pub states: &'a mut [E::State],
    pub stats: &'a mut EntryStats,
    pub budget: Budget,
    /// At low load, the site whose turn it is. There is none at first.
    pub turn: Option<usize>,
}

impl<E: Exclusion> Driver<'_, E> {
    /// Runs the trial, on a network that is ready for it.
    pub fn run(mut self, trial: &Trial<'_, ()>, mut reader: LogReader<'_>) -> Outcome {
        self.stats.reset(self.net);
        self.boot_all();
        if let Some(word) = E::TOKEN_MESSAGE
            && reader.is_some()
        {
            self.net.log.record_visual(0, Visual::TokenMessage(word));
            self.log_token_holders(0..self.states.len());
        }
        let halt = self.handle_events(trial, &mut reader);
        self.follow_token(&reader);
        let outcome = self.conclude(halt);
        self.net.log.hand_over(&mut reader);
        outcome
    }

    fn boot_all(&mut self) {
        for process in 0..self.states.len() {
            self.net.current = process;
            if self.net.is_up(process) {
                self.boot(false);
            } else {
                // If it is restarted, it must not find what it had stored in the trial before.
                self.states[process] = E::State::default();
            }
        }
    }

    /// Boots the current process, and plans its first request unless it is the server.
    fn boot(&mut self, restarted: bool) {
        let process = self.net.me();
        self.exclusion.boot(&mut self.states[process], restarted, self.net);
        if self.net.setup.sites().contains(&process) {
            self.plan_request();
        }
    }

    #[inline(always)]
    fn handle_events(&mut self, trial: &Trial<'_, ()>, reader: &mut LogReader<'_>) -> Halt {
        loop {
            if !self.net.changes.is_empty() {
                self.read_changes();
                if self.stats.is_over() && !self.stats.has_pending_request() {
                    return Halt::Quiet;
                }
            }
            self.follow_token(reader);
            self.net.log.hand_over(reader);
            match self.net.next_input(&mut self.budget, trial) {
                Ok(Input::Message { from, message }) => {
                    self.exclusion.receive(&mut self.states[self.net.me()], from, message, self.net);
                }
                Ok(Input::Timer(WORKLOAD_TIMER)) if self.net.role() == Role::Inside => self.leave(),
                Ok(Input::Timer(WORKLOAD_TIMER)) => self.request(),
                Ok(Input::Timer(timer)) => self.exclusion.on_timer(&mut self.states[self.net.me()], timer, self.net),
                Ok(Input::Restart) => self.boot(true),
                Ok(Input::Disturbance(disturbance)) => self.net.disturb(disturbance),
                Ok(Input::Link { .. } | Input::Suspect(_) | Input::Nothing) => {}
                // Some site may be starving behind the others' entries, which shows once they stop asking.
                Err(Halt::EventCap) if !self.stats.is_over() => {
                    self.stats.abandon();
                    self.budget.renew();
                }
                Err(halt) => return halt,
            }
        }
    }

    /// Tells any trace where the latest event has left the token. Only the current site can have gained it.
    #[inline(always)]
    fn follow_token(&mut self, reader: &LogReader<'_>) {
        if E::TOKEN_MESSAGE.is_some() && reader.is_some() {
            self.log_token_holders([self.net.me()]);
        }
    }

    /// Tells a trace which sites have a token, among those that had one and some `others`.
    #[cold]
    #[inline(never)]
    fn log_token_holders(&mut self, others: impl IntoIterator<Item = usize>) {
        let candidates = self.net.log.token_holders().iter().copied().chain(others);
        let mut holders: Vec<usize> = candidates.filter(|&site| self.has_token(site)).collect();
        holders.sort_unstable();
        holders.dedup();
        let now = self.net.end_time();
        self.net.log.record_token_holders(now, holders);
    }

    fn has_token(&self, site: usize) -> bool {
        // The state of a site that has crashed is stale until the site has booted again.
        let has_state = matches!(self.net.processes.health(site), Health::Up | Health::Paused);
        has_state && (self.net.role_of(site) == Role::Inside || self.exclusion.keeps_token(&self.states[site], site))
    }

    /// Makes the current site ask for the critical section, unless the measurement is over.
    fn request(&mut self) {
        if self.stats.is_over() {
            return;
        }
        let site = self.net.me();
        self.stats.record_request(site, self.net.now);
        self.net.assume(Role::Waiting);
        self.exclusion.request(&mut self.states[site], self.net);
    }

    /// Makes the current site leave the critical section.
    fn leave(&mut self) {
        let site = self.net.me();
        self.stats.record_exit(site, self.workload, self.net);
        if !self.stats.is_starving(self.workload) {
            // The cap on events starts again at each exit, unless a site is starving.
            self.budget.renew();
        }
        self.net.assume(Role::Passive);
        self.exclusion.release(&mut self.states[site], self.net);
        self.turn = None;
        self.plan_request();
    }

    /// Plans the next request, now that the current site is idle. At low load it may be another site's.
    fn plan_request(&mut self) {
        if let Some(think_time) = self.workload.load.draw_think_time(self.net.rng()) {
            self.net.set_timer_of(self.net.me(), WORKLOAD_TIMER, think_time);
        } else if self.turn.is_none() {
            self.give_turn_to_any_site();
        }
    }

    fn give_turn_to_any_site(&mut self) {
        self.turn = draw_live_site(self.net);
        if let Some(site) = self.turn {
            let pause = self.net.random_between(self.quiet_period, 2 * self.quiet_period - 1);
            self.net.set_timer_of(site, WORKLOAD_TIMER, pause);
        }
    }

    fn read_changes(&mut self) {
        for index in 0..self.net.changes.len() {
            match self.net.changes[index] {
                Change::Role { role: Role::Inside, .. } => self.on_entry(),
                Change::Fault | Change::Move => self.on_disturbance(),
                _ => {}
            }
        }
        self.net.changes.clear();
        if self.stats.is_warmed_up() || !self.net.setup.defers_faults {
            self.net.resume_faults();
        }
        self.net.flush_signals();
    }

    /// Notes that the current site has entered the critical section, and plans its exit.
    fn on_entry(&mut self) {
        if self.net.processes.privileged_count() > 1 {
            self.net.report_violation("two sites are in the critical section at once");
        }
        self.stats.record_entry(self.net.now);
        self.net.set_timer_of(self.net.me(), WORKLOAD_TIMER, self.workload.cs_time);
    }

    /// Takes the request and the turn away from any site that has crashed.
    fn on_disturbance(&mut self) {
        self.stats.record_disturbance();
        for site in 0..self.net.n() {
            if !self.net.is_up(site) {
                self.stats.close_request(site);
            }
        }
        if self.turn.is_some_and(|site| !self.net.is_up(site)) {
            self.give_turn_to_any_site();
        }
    }

    /// The outcome of a trial that has halted. It is censored unless every entry was measured and every request served.
    fn conclude(&mut self, halt: Halt) -> Outcome {
        let is_stalled = halt == Halt::Quiet && self.stats.has_pending_request();
        let readings = if halt == Halt::Quiet && !is_stalled { self.stats.readings(self.workload) } else { None };
        let outcome = match readings {
            Some(readings) => readings.to_outcome(),
            None => {
                self.explain_censoring(halt, is_stalled);
                Readings::lower_bounds(self.workload.load == Load::Low).to_outcome().censored_if(true)
            }
        };
        outcome.violated_if(self.net.has_violation())
    }

    fn explain_censoring(&mut self, halt: Halt, is_stalled: bool) {
        if is_stalled {
            let now = self.net.now;
            self.net.log.record(now, Event::Remark("a request is never served"));
        } else if self.stats.is_over() {
            // An abandoned trial goes on for a while, but it was the cap that ended its measurement.
            self.net.explain_censoring(Halt::EventCap);
        } else {
            self.net.explain_censoring(halt);
        }
    }
}

/// Draws a live site, if there is one.
fn draw_live_site(world: &mut World) -> Option<usize> {
    let sites = world.setup.sites();
    if !sites.clone().any(|site| world.is_up(site)) {
        return None;
    }
    loop {
        let site = sites.start + below(world.rng(), sites.len() as u64) as usize;
        if world.is_up(site) {
            return Some(site);
        }
    }
}
