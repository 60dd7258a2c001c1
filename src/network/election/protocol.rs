//! Running an [`Election`]'s handlers on the simulator, as a [`Protocol`].

use super::handlers::Election;
use super::measures::{self, DURATION, MAX_OWN_MEASURES, Quantity};
use super::monitor::{Monitor, MonitorSettings, Safety};
use crate::error::{InputError, Result};
use crate::model::{
    Cancel, Description, Exact, Number, Observer, Outcome, Point, Protocol, Reach, Statistic, Trial, Visual,
};
use crate::network::config::assumptions::is_faultless_and_fifo;
use crate::network::config::options::Options;
use crate::network::config::rare_trials::{Span, max_extra_ticks};
use crate::network::config::setup::Setup;
use crate::network::sim::context::Context;
use crate::network::sim::engine::{Budget, Halt, Input};
use crate::network::sim::log::{LogReader, with_log_reader};
use crate::network::sim::world::World;

/// The mean delays that a fault without a time waits, unless the protocol has a quiet period of its own.
const DEFAULT_QUIET_DELAYS: u64 = 10;

/// A setback sends about this many messages for each process: a call to all and their answers, by two rivals.
const MESSAGES_PER_SETBACK: f64 = 4.0;

/// Within a `--duration`, one rare trouble costs up to this many failovers.
const FAILOVERS_PER_TROUBLE: u64 = 2;

/// Keeping a leader for this many mean delays takes about as many events as electing one.
const DELAYS_PER_ELECTION: f64 = 20.0;

/// A block takes about a millisecond if the links of all its elections add up to this.
const LINKS_PER_BLOCK: f64 = 8192.0;

/// An [`Election`] as a protocol. Add `Elect<MyElection>` to a [`Registry`](crate::model::Registry).
pub struct Elect<E> {
    election: E,
    setup: Setup,
    /// In the order of the point's declaration.
    measures: Vec<NamedQuantity>,
    /// How many of the election's own counts go into an outcome.
    own_measure_count: usize,
    /// Whether the user has capped the events. That cap then holds for the whole `--duration`.
    has_users_event_cap: bool,
}

/// A measure, with the name by which the election knows it.
struct NamedQuantity {
    name: String,
    quantity: Quantity,
}

/// The working memory of an election at one point.
pub struct ElectionScratch<E: Election> {
    /// It is built for the first trial.
    context: Option<Context<E::Message>>,
    states: Vec<E::State>,
    monitor: Monitor,
}

impl<E: Election> Default for ElectionScratch<E> {
    fn default() -> Self {
        Self { context: None, states: Vec::new(), monitor: Monitor::default() }
    }
}

impl<E: Election> Elect<E> {
    /// Only an election that keeps replacing its leader can run on for a `--duration`.
    const CAN_RUN_ON: bool = E::NEEDS.has_failover && E::NEEDS.has_timers;

    /// The declaration as the election itself leaves it.
    fn own_description() -> Description {
        let mut description = Description::new(E::NAME, E::SUMMARY, E::NEEDS.size_parameter());
        description.requirement = E::NEEDS.requirement();
        description.measures = measures::standard_measures(E::NEEDS.has_failover);
        let standard_count = description.measures.len();
        E::declare(&mut description);
        let own = description.measures.len().saturating_sub(standard_count);
        assert!(
            own <= MAX_OWN_MEASURES,
            "{} adds {own} measures; `own_measures` has room for {MAX_OWN_MEASURES}",
            E::NAME
        );
        description
    }

    /// The election's own revision of a point's samples, plus the simulator's.
    fn stream_revision(point: &Point) -> u32 {
        // A function pointer can capture nothing, so the election is asked for its own again.
        let own_revision = (Self::own_description().stream_revision)(point);
        // The simulator decides what a failover and a failed election are, so its own version of those counts too.
        let simulator_revision = u32::from(E::NEEDS.has_failover || !is_faultless_and_fifo(point));
        own_revision + simulator_revision
    }

    /// The ticks that the election takes to come to rest.
    fn quiet_period(&self) -> u64 {
        self.election.quiet_period().unwrap_or(DEFAULT_QUIET_DELAYS * self.setup.delay.mean()).max(1)
    }

    fn monitor_settings(&self) -> MonitorSettings {
        MonitorSettings {
            safety: self.election.safety(),
            quiet_period: self.election.quiet_period().map(|ticks| ticks.max(1)),
            failover_quorum: E::NEEDS.has_failover.then(|| self.election.resilience().quorum.unwrap_or(1)),
        }
    }

    fn run_trial(&self, arena: &mut ElectionScratch<E>, trial: &Trial<'_, ()>, mut reader: LogReader<'_>) -> Outcome {
        let ElectionScratch { context, states, monitor } = arena;
        let net = Context::begin_trial(context, &self.setup, self.quiet_period(), trial, reader.is_some());
        let mut budget = Budget::new(&self.setup);
        let settings = self.monitor_settings();
        monitor.reset(settings);
        self.start_processes(states, net);
        if E::SHOWN_VALUE.is_some() && reader.is_some() {
            (0..states.len()).for_each(|process| self.log_shown_value(process, states, net));
        }

        let mut own_counts = None;
        let halt = loop {
            if !net.changes.is_empty() {
                monitor.read_changes(net, &mut budget);
                net.flush_signals();
                if own_counts.is_none() && monitor.is_decided() && settings.safety != Safety::Eventual {
                    own_counts = Some(self.election.own_measures(states));
                }
            }
            if E::SHOWN_VALUE.is_some() && reader.is_some() {
                self.log_shown_value(net.me(), states, net);
            }
            net.log.hand_over(&mut reader);
            match net.next_input(&mut budget, trial) {
                Ok(Input::Message { from, message }) => {
                    self.election.receive(&mut states[net.me()], from, message, net)
                }
                Ok(input) => self.handle_signal(input, &mut states[net.me()], monitor, net),
                Err(Halt::EventCap) if self.may_exceed_event_cap(monitor, net) => budget.renew(),
                Err(halt) => break halt,
            }
        };

        let outcome = self.conclude(halt, own_counts, states, monitor, net);
        net.log.hand_over(&mut reader);
        outcome
    }

    /// Boots the live processes, and then starts the starters.
    fn start_processes(&self, states: &mut Vec<E::State>, net: &mut Context<E::Message>) {
        states.resize_with(self.setup.n, E::State::default);
        for (process, state) in states.iter_mut().enumerate() {
            net.current = process;
            if net.is_up(process) {
                self.election.boot(state, net);
            } else {
                // If it is restarted, it must not find what it had stored in the trial before.
                *state = E::State::default();
            }
        }
        for (process, state) in states.iter_mut().enumerate() {
            net.current = process;
            if net.is_starter(process) {
                self.election.start(state, net);
            }
        }
    }

    /// Tells a trace the value that the election shows in a process.
    #[cold]
    fn log_shown_value(&self, process: usize, states: &[E::State], world: &mut World) {
        if let Some(name) = E::SHOWN_VALUE {
            world.log.record_value(world.now, process, name, self.election.shown_value(&states[process]));
        }
    }

    /// Handles any input but a message. This is out of line to keep the loop over messages tight.
    #[inline(never)]
    fn handle_signal(
        &self,
        input: Input<E::Message>,
        state: &mut E::State,
        monitor: &mut Monitor,
        net: &mut Context<E::Message>,
    ) {
        match input {
            Input::Timer(timer) => self.election.on_timer(state, timer, net),
            Input::Restart => self.election.restart(state, net),
            Input::Link { peer, up } => self.election.on_link_change(state, peer, up, net),
            Input::Suspect(peer) => {
                if net.log.is_watched() {
                    log_suspicion(net, peer);
                }
                self.election.on_suspicion(state, peer, net);
            }
            Input::Disturbance(disturbance) => {
                monitor.before_disturbance(net);
                net.disturb(disturbance);
            }
            Input::Message { .. } | Input::Nothing => {}
        }
    }

    /// Whether a trial that has met the cap is not stuck, but only waiting out a time that the user asked for.
    fn may_exceed_event_cap(&self, monitor: &Monitor, net: &Context<E::Message>) -> bool {
        let awaits_fault = monitor.is_settled() && net.schedule.awaits_timed_fault(net.now);
        let awaits_end_of_duration = monitor.is_in_window(net.now) && !self.has_users_event_cap;
        awaits_fault || awaits_end_of_duration
    }

    /// The outcome of a trial that has halted. `own_counts` are those at its decision, if they were taken then.
    fn conclude(
        &self,
        halt: Halt,
        own_counts: Option<[Option<u64>; MAX_OWN_MEASURES]>,
        states: &[E::State],
        monitor: &mut Monitor,
        net: &mut Context<E::Message>,
    ) -> Outcome {
        let end_time = net.end_time();
        let readings = monitor.conclude(net, halt, end_time);
        if halt == Halt::Quiet && monitor.is_decided() {
            self.election.check_final_state(states, net);
        }
        let own_counts = own_counts.unwrap_or_else(|| self.election.own_measures(states));
        let outcome = readings.to_outcome(E::NEEDS.has_failover, &own_counts[..self.own_measure_count]);
        if outcome.is_censored() {
            net.explain_censoring(halt);
        }
        outcome.violated_if(net.has_violation())
    }
}

/// Tells a trace that the current process suspects a peer, and whether it is mistaken.
#[cold]
fn log_suspicion(world: &mut World, peer: usize) {
    world.note(format_args!("suspects {peer}"));
    if world.is_up(peer) {
        world.log.record_visual(world.now, Visual::FalseSuspicion { process: world.me(), peer });
    }
}

/// Refuses a `--duration` that could not measure what the user asks for.
fn validate_duration(point: &Point, setup: &Setup, safety: Safety) -> Result<(), InputError> {
    let Some(duration) = setup.duration else { return Ok(()) };
    let refuse = |problem: &str| InputError::setting(DURATION, point.value(DURATION), problem);
    if safety == Safety::Eventual {
        return Err(refuse("here several claim the lead at once, so there are no elections to count; leave this out"));
    }
    if let Some(late) = setup.faults.iter().find(|timed| timed.ticks.is_some_and(|time| time.latest > duration)) {
        let fault = &late.fault;
        return Err(refuse(&format!(
            "it could be over before {fault}, which would then go unmeasured; use a longer one"
        )));
    }
    Ok(())
}

impl<E: Election> Protocol for Elect<E> {
    type Scratch = ElectionScratch<E>;

    fn describe() -> Description {
        let mut description = Self::own_description();
        description.parameters.extend(E::NEEDS.parameters());
        description.define("T", "the mean delay of a message");
        description.stream_revision = Self::stream_revision;
        if Self::CAN_RUN_ON {
            measures::declare_duration(&mut description);
        }
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let description = point.description();
        let mut setup = Setup::new(point, E::NEEDS)?;
        if Self::CAN_RUN_ON && measures::has_duration(description) {
            setup.duration = setup.parameter_ticks(point, DURATION)?;
        }
        let election = E::new(point, &setup)?;
        validate_duration(point, &setup, election.safety())?;

        let mut measures = Vec::new();
        for measure in &description.measures {
            measures
                .push(NamedQuantity { name: measure.name.clone(), quantity: Quantity::of(measure, setup.duration) });
        }
        // The measures of a duration follow the election's own directly. Without a duration, nothing follows those.
        let own_measure_count = match setup.duration {
            Some(_) => measures::count_own_before_duration(description, E::NEEDS.has_failover),
            None => MAX_OWN_MEASURES,
        };
        let has_users_event_cap = Options::at(point).event_cap().is_some();
        Ok(Self { election, setup, measures, own_measure_count, has_users_event_cap })
    }

    fn trial<O: Observer>(&self, arena: &mut ElectionScratch<E>, trial: &mut Trial<'_, O>) -> Outcome {
        with_log_reader(trial, |trial, reader| self.run_trial(arena, trial, reader))
    }

    fn block_size(&self) -> usize {
        let n = self.setup.n as f64;
        let links = self.setup.topology.link_count(n).max(n);
        let duration = self.setup.duration.unwrap_or(0) as f64;
        let elections = 1.0 + duration / (DELAYS_PER_ELECTION * self.setup.delay.mean() as f64);
        (LINKS_PER_BLOCK / links / elections) as usize
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        match self.measures[index].quantity {
            Quantity::Time | Quantity::Failover => self.setup.delay.ticks_per_unit(),
            Quantity::Leaderless { duration } => [Number::whole(duration), Number::ONE],
            Quantity::Messages | Quantity::Elections | Quantity::Own => [Number::ONE; 2],
        }
    }

    fn is_certain(&self, index: usize) -> bool {
        self.election.is_certain(&self.measures[index].name)
    }

    fn tail_scale(&self, index: usize) -> f64 {
        let resilience = self.election.resilience();
        let extra_ticks = |span| max_extra_ticks(&self.setup, resilience, span, self.quiet_period());
        let extra_setbacks = || {
            let ticks = extra_ticks(Span::FirstElection);
            match resilience.setback {
                0 if ticks.is_finite() => 0.0,
                0 => f64::INFINITY,
                setback => ticks / setback as f64,
            }
        };
        match self.measures[index].quantity {
            Quantity::Time => extra_ticks(Span::FirstElection) + self.setup.delay.tail_scale(),
            Quantity::Failover => extra_ticks(Span::Failover) + self.setup.delay.tail_scale(),
            Quantity::Messages => extra_setbacks() * MESSAGES_PER_SETBACK * self.setup.n as f64,
            Quantity::Own => extra_setbacks(),
            // These two are bounded by the duration, so they have a mean whatever stalls.
            Quantity::Elections => FAILOVERS_PER_TROUBLE as f64,
            Quantity::Leaderless { duration } => {
                let failover_ticks = resilience.setback.max(self.quiet_period());
                (FAILOVERS_PER_TROUBLE * failover_ticks).min(duration) as f64
            }
        }
    }

    fn is_monitored(&self) -> bool {
        true
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        match self.election.exact(&self.measures[index].name, statistic) {
            // A formula takes no time.
            Some(_) => Ok(0.0),
            None => Err(format!("{} has no formula for this here", E::NAME)),
        }
    }

    fn exact(&self, index: usize, statistics: &[Statistic], _: &Cancel) -> Result<Vec<Exact>> {
        let measure = &self.measures[index].name;
        Ok(statistics.iter().filter_map(|&statistic| self.election.exact(measure, statistic)).collect())
    }
}
