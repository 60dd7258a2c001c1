//! An election as handlers, and running one on the network.

use std::fmt::Debug;

use super::monitor::{Brief, Monitor, Reading, Readings, Safety};
use crate::error::{InputError, Result};
use crate::model::{
    Cancel, Description, Domain, Exact, Fallback, Measure, MeasureKind, Number, Observer, Outcome, Parameter, Point,
    Protocol, Reach, Statistic, TIME, Trial,
};
use crate::network::config::resilience::Span;
use crate::network::sim::engine::{Halt, Input};
use crate::network::sim::log::{Show, watched};
use crate::network::{Context, Needs, Resilience, Setup, World, is_sound};

/// The measure of an election that says how soon a lost leader is replaced.
const FAILOVER: &str = "failover";

/// The parameter that keeps a trial going after its first election, and the two measures of that time.
const DURATION: &str = "duration";
const ELECTIONS: &str = "elections";
const LEADERLESS: &str = "leaderless";

/// The most measures that an election can add to the usual ones.
const MAX_OWN_MEASURES: usize = 3;

/// A setback sends about this many messages for each process: a call to all and their answers, by two rivals.
const MESSAGES_PER_SETBACK: f64 = 4.0;

/// A leader election, as the handlers of one process. Register it as [`Elect`].
///
/// The network may break its assumptions, so a handler must not panic on a message that is late, repeated or unexpected.
pub trait Election: Sized + Send + Sync + 'static {
    /// Its name on the command line.
    const NAME: &'static str;
    /// What it is, in a line.
    const SUMMARY: &'static str;
    /// What it asks of the network.
    const NEEDS: Needs;

    /// The variables of one process.
    type State: Default + Send;
    /// What processes send. A trace shows its `Debug` form.
    type Message: Clone + Debug + Send;

    /// Adds its own parameters, claims and [measures](Election::count) to the declaration.
    fn declare(_description: &mut Description) {}

    /// Reads and checks its own parameters.
    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError>;

    /// Gives a process its first state, at the start and by default after a crash. Keep buffers here to save allocations.
    fn boot(&self, state: &mut Self::State, _net: &mut Context<Self::Message>) {
        *state = Self::State::default();
    }

    /// Runs at time 0 in each starter, after all have booted.
    fn start(&self, state: &mut Self::State, net: &mut Context<Self::Message>);

    /// Runs when a message arrives.
    fn receive(&self, state: &mut Self::State, from: usize, message: Self::Message, net: &mut Context<Self::Message>);

    /// Runs when a [timer](Context::set_timer) rings.
    fn on_timer(&self, _state: &mut Self::State, _timer: usize, _net: &mut Context<Self::Message>) {}

    /// Runs when the [watched](Context::watch) process has been silent for too long.
    fn suspect(&self, _state: &mut Self::State, _peer: usize, _net: &mut Context<Self::Message>) {}

    /// Runs when a link comes `up` or fails, for [`Shape::Changing`](super::Shape).
    fn relink(&self, _state: &mut Self::State, _peer: usize, _up: bool, _net: &mut Context<Self::Message>) {}

    /// Runs after a crash, with the state as it was. Only what is on stable storage may be kept.
    fn restart(&self, state: &mut Self::State, net: &mut Context<Self::Message>) {
        self.boot(state, net);
        self.start(state, net);
    }

    /// What the monitor checks, and when the election counts as decided.
    fn safety(&self) -> Safety {
        Safety::Unique
    }

    /// If its timers never stop: the ticks for which a decided election is watched, and that a fault without a time waits.
    /// Any other trial goes on until nothing is left to happen.
    fn quiet_period(&self) -> Option<u64> {
        None
    }

    /// The troubles that cannot stall it. Under any other, a mean gets no upper limit, since a rare trial may never end.
    /// By default it survives only crashes, and those only if it has [failover](Needs::with_failover).
    fn resilience(&self) -> Resilience {
        Resilience {
            quorum: Self::NEEDS.failover.then_some(1),
            setback: self.quiet_period().unwrap_or(0),
            ..Resilience::NONE
        }
    }

    /// Any further check at the end of a trial that was decided and not cut short. It calls [`World::violate`].
    fn check(&self, _states: &[Self::State], _world: &mut World) {}

    /// The values of its own measures, when the first election is decided or else when the trial ends.
    fn count(&self, _states: &[Self::State]) -> [Option<u64>; 3] {
        [None; 3]
    }

    /// Whether the rules leave a measure only one possible value.
    fn is_certain(&self, _measure: &str) -> bool {
        false
    }

    /// A statistic of a measure, where a quick formula gives it. Times are in the unit of the delay.
    fn exact(&self, _measure: &str, _statistic: Statistic) -> Option<Exact> {
        None
    }
}

/// An [`Election`] as a protocol.
pub struct Elect<E> {
    election: E,
    setup: Setup,
    measures: Vec<String>,
    /// Whether the user has capped the events, which then holds for the whole `--duration`.
    has_own_cap: bool,
}

/// The working memory of an election at one point.
pub struct Arena<E: Election> {
    context: Option<Context<E::Message>>,
    states: Vec<E::State>,
    monitor: Monitor,
}

impl<E: Election> Default for Arena<E> {
    fn default() -> Self {
        Self { context: None, states: Vec::new(), monitor: Monitor::default() }
    }
}

impl<E: Election> Elect<E> {
    /// The declaration as the election itself leaves it.
    fn own_description() -> Description {
        let mut description = Description::new(E::NAME, E::SUMMARY, E::NEEDS.size());
        description.measures = vec![
            Measure::new(TIME, "the time until the first election is decided, in the unit of the delay"),
            Measure::new("messages", "messages sent until then, so without any announcement"),
        ];
        let failover = Measure::new(
            FAILOVER,
            "the time from a fault that leaves no working leader, such as crash:leader, until there is one",
        );
        description.measures.extend(E::NEEDS.failover.then_some(Measure { kind: MeasureKind::Duration, ..failover }));
        let usual = description.measures.len();
        E::declare(&mut description);
        let own = description.measures.len().saturating_sub(usual);
        assert!(own <= MAX_OWN_MEASURES, "{} adds {own} measures; `count` has room for {MAX_OWN_MEASURES}", E::NAME);
        description
    }

    /// Starts the processes.
    fn launch(&self, states: &mut Vec<E::State>, net: &mut Context<E::Message>) {
        states.resize_with(self.setup.n, E::State::default);
        for (process, state) in states.iter_mut().enumerate() {
            net.me = process;
            if net.is_up(process) { self.election.boot(state, net) } else { *state = E::State::default() }
        }
        for (process, state) in states.iter_mut().enumerate() {
            net.me = process;
            if net.is_starter(process) {
                self.election.start(state, net);
            }
        }
    }

    #[inline(never)]
    fn handle_signal(&self, state: &mut E::State, input: Input<E::Message>, net: &mut Context<E::Message>) {
        match input {
            Input::Timer(timer) => self.election.on_timer(state, timer, net),
            Input::Restart => self.election.restart(state, net),
            Input::Link(peer, up) => self.election.relink(state, peer, up, net),
            Input::Suspect(peer) => {
                net.note(format_args!("suspects {peer}"));
                self.election.suspect(state, peer, net);
            }
            Input::Message(..) | Input::Nothing => {}
        }
    }

    fn run(&self, arena: &mut Arena<E>, trial: &Trial<'_, ()>, mut show: Show<'_>) -> Outcome {
        let (Arena { context, states, monitor }, election) = (arena, &self.election);
        let safety = election.safety();
        let rest = election.quiet_period();
        let quorum = E::NEEDS.failover.then(|| election.resilience().quorum.unwrap_or(1));
        let (net, mut allowance) = Context::begin(context, &self.setup, rest, trial, show.is_some());
        monitor.reset(net, Brief { safety, is_restless: rest.is_some(), quorum });
        self.launch(states, net);
        let mut counts = None;
        let halt = loop {
            if !net.news.is_empty() {
                monitor.read(net, &mut allowance);
                net.flush();
                if counts.is_none() && monitor.is_decided() && safety != Safety::Eventual {
                    counts = Some(election.count(states));
                }
            }
            if let Some(show) = &mut show {
                show(net);
            }
            match net.next(&mut allowance, trial) {
                Ok(Input::Message(from, message)) => election.receive(&mut states[net.me], from, message, net),
                Ok(input) => self.handle_signal(&mut states[net.me], input, net),
                Err(Halt::Cap) if monitor.is_settled() && net.awaits_timed_fault() => allowance.renew(&self.setup),
                Err(Halt::Cap) if monitor.is_in_window(net.now) && !self.has_own_cap => allowance.renew(&self.setup),
                Err(halt) => break halt,
            }
        };
        let readings = monitor.conclude(net, halt);
        if halt == Halt::Quiet && monitor.is_decided() {
            election.check(states, net);
        }
        let outcome = self.outcome(&readings, counts.unwrap_or_else(|| election.count(states)));
        if outcome.is_censored() {
            halt.explain(net);
        }
        show.into_iter().for_each(|show| show(net));
        outcome.violated_if(net.violation.is_some())
    }

    /// The measures in the order of the declaration: the usual ones, the election's own `counts`, and those of the duration.
    fn outcome(&self, readings: &Readings, counts: [Option<u64>; MAX_OWN_MEASURES]) -> Outcome {
        let usual = [Some(readings.time), Some(readings.messages), readings.failover];
        let usual = &usual[..2 + usize::from(E::NEEDS.failover)];
        let of_duration = [readings.elections, readings.leaderless];
        let of_duration = if self.setup.duration.is_some() { &of_duration[..] } else { &[] };
        let own = counts.map(|count| count.map(|value| Reading { value, censored: readings.time.censored }));
        let own = &own
            [..if of_duration.is_empty() { own.len() } else { self.measures.len() - usual.len() - of_duration.len() }];
        let all = usual.iter().chain(own).chain(of_duration);
        Outcome::each(all.map(|reading| reading.map(|Reading { value, censored }| (value, censored))))
    }

    /// Whether it takes a `--duration`. Its measures then come last.
    fn can_run_on(description: &Description) -> bool {
        E::NEEDS.failover && E::NEEDS.timers && description.measures.last().is_some_and(|last| last.name == LEADERLESS)
    }
}

/// Adds `--duration` and its measures, unless the election uses one of those names for something of its own.
fn declare_duration(description: &mut Description) {
    if description.parameter(DURATION).is_some()
        || [ELECTIONS, LEADERLESS].iter().any(|name| description.measure(name).is_some())
    {
        return;
    }
    let help = "the time to run on after the first election, which adds the measures elections and leaderless";
    description.parameters.push(Parameter::new(DURATION, help, Domain::Positive).otherwise(Fallback::Absent));
    description.measures.extend([
        Measure::new(ELECTIONS, "with --duration, the elections won after the first"),
        Measure::new(LEADERLESS, "with --duration, the share of that time without a working leader"),
    ]);
}

impl<E: Election> Protocol for Elect<E> {
    type Scratch = Arena<E>;

    fn describe() -> Description {
        let mut description = Self::own_description();
        description.parameters.extend(E::NEEDS.parameters());
        // The simulator decides what a failover and a failed election are, so its own version of those counts too.
        description.stream_revision =
            |point| (Self::own_description().stream_revision)(point) + u32::from(E::NEEDS.failover || !is_sound(point));
        if E::NEEDS.failover && E::NEEDS.timers {
            declare_duration(&mut description);
        }
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let mut setup = Setup::new(point, E::NEEDS)?;
        if Self::can_run_on(point.description()) {
            setup.duration = setup.time(point, DURATION)?;
        }
        let election = E::new(point, &setup)?;
        if setup.duration.is_some() && election.safety() == Safety::Eventual {
            let problem = "here several claim the lead at once, so there are no elections to count; leave this out";
            return Err(InputError::setting(DURATION, point.value(DURATION), problem));
        }
        let is_too_late = |time: &Option<[u64; 2]>| time.zip(setup.duration).is_some_and(|([_, last], end)| last > end);
        if let Some((fault, _)) = setup.faults.iter().find(|(_, time)| is_too_late(time)) {
            let problem = format!("it could be over before {fault}, which would then go unmeasured; use a longer one");
            return Err(InputError::setting(DURATION, point.value(DURATION), problem));
        }
        let measures = point.description().measures.iter().map(|measure| measure.name.clone()).collect();
        Ok(Self { election, setup, measures, has_own_cap: point.get("max-events").is_some() })
    }

    fn trial<O: Observer>(&self, arena: &mut Arena<E>, trial: &mut Trial<'_, O>) -> Outcome {
        watched(trial, |trial, show| self.run(arena, trial, show))
    }

    fn block_size(&self) -> usize {
        self.setup.block_size()
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        match (self.measures[index].as_str(), self.setup.duration) {
            (TIME | FAILOVER, _) => self.setup.delay.ticks_per_unit(),
            (LEADERLESS, Some(duration)) => [Number::whole(duration), Number::ONE],
            _ => [Number::ONE; 2],
        }
    }

    fn is_certain(&self, index: usize) -> bool {
        self.election.is_certain(self.measures[index].as_str())
    }

    fn tail_scale(&self, index: usize) -> f64 {
        let resilience = self.election.resilience();
        let rest = self.setup.rest(self.election.quiet_period());
        // These are bounded by the duration, so they have a mean whatever stalls. One upset costs a failover or two.
        match (self.measures[index].as_str(), self.setup.duration) {
            (ELECTIONS, Some(_)) => return 2.0,
            (LEADERLESS, Some(duration)) => return (2 * resilience.setback.max(rest)).min(duration) as f64,
            _ => {}
        }
        let span = if self.measures[index].as_str() == FAILOVER { Span::Failover } else { Span::FirstElection };
        let ticks = self.setup.rare_delay(resilience, span, rest);
        let setbacks = if resilience.setback > 0 { ticks / resilience.setback as f64 } else { 0.0 };
        match self.measures[index].as_str() {
            _ if ticks.is_infinite() => ticks,
            TIME | FAILOVER => ticks + self.setup.delay.tail_scale(),
            "messages" => setbacks * MESSAGES_PER_SETBACK * self.setup.n as f64,
            _ => setbacks,
        }
    }

    fn is_monitored(&self) -> bool {
        true
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        let known = self.election.exact(self.measures[index].as_str(), statistic);
        known.map(|_| 0.0).ok_or_else(|| format!("{} has no formula for this here", E::NAME))
    }

    fn exact(&self, index: usize, statistics: &[Statistic], _: &Cancel) -> Result<Vec<Exact>> {
        Ok(statistics
            .iter()
            .filter_map(|&statistic| self.election.exact(self.measures[index].as_str(), statistic))
            .collect())
    }
}
