//! A network's parameters at one point, checked and in ticks.

use std::ops::Range;
use std::sync::Arc;

use super::delay::Delay;
use super::ids::{IdOrder, Starters};
use super::link_delays::{LINK_DELAYS, LinkDelays};
use super::needs::Needs;
use super::options::{CRASHED, HEARTBEAT, MAX_EVENT_CAP, Mobility, Options, SUSPECT_AFTER};
use super::timeline::{Action, FAULTS, Fault, TimeRange, Victim};
use crate::error::InputError;
use crate::graph::{Graph, Shape, Topology};
use crate::model::{Number, Point};
use crate::random::Coin;

/// The network at one point. A protocol reads it to choose its timeouts, and to convert its own times to ticks.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The number of processes, counting any server.
    pub n: usize,
    /// The law of the delays. Where they differ by link, it is that of the slowest link.
    pub delay: Delay,
    /// The most by which a clock's rate differs from 1.
    pub drift: f64,
    /// The ticks between the failure detector's heartbeats, or 0 if there is no detector.
    pub heartbeat: u64,
    /// The ticks of silence after which the failure detector suspects a process, or 0 if there is no detector.
    pub suspect_after: u64,

    /// Whether process 0 is a server for the others.
    pub(crate) has_server: bool,
    /// Who has which id, unless the processes are anonymous.
    pub(crate) id_order: Option<IdOrder>,
    pub(crate) starters: Starters,
    /// How many processes are down at the start.
    pub(crate) crashed: usize,

    pub(crate) topology: Topology,
    /// Whether a process is told when one of its links comes up or fails.
    pub(crate) reports_link_changes: bool,
    pub(crate) motion: Option<Mobility>,
    pub(crate) link_delays: Option<Arc<LinkDelays>>,
    pub(crate) is_fifo: bool,
    pub(crate) loss: Option<Coin>,
    pub(crate) duplication: Option<Coin>,

    pub(crate) faults: Arc<[TimedFault]>,
    /// Whether the first fault waits for the end of a warm-up, as in mutual exclusion.
    pub(crate) defers_faults: bool,
    /// The events after which a trial that makes no progress is censored.
    pub(crate) max_events: u64,
    /// The ticks for which an election is watched after it is first decided, if the user asks for that.
    pub(crate) duration: Option<u64>,
}

/// A fault of the timeline, with its time in ticks if it has one.
#[derive(Clone, Debug)]
pub struct TimedFault {
    pub fault: Fault,
    pub ticks: Option<TimeRange<u64>>,
}

impl Setup {
    /// Reads the parameters that `needs` declares.
    /// Any that the point lacks is as on a synchronous network where nothing goes wrong.
    pub fn new(point: &Point, needs: Needs) -> Result<Self, InputError> {
        let options = Options::at(point);
        let n = point.n() as usize + usize::from(needs.has_server);
        let crashed = read_crashed(point)?;
        let topology = Topology::new(point, needs.shape)?;
        let link_delays = LinkDelays::new(point, needs.has_server, &topology)?;
        let mut setup = Self {
            n,
            delay: read_delay(point, needs, link_delays.as_ref())?,
            drift: options.drift().map_or(0.0, Number::to_f64),
            heartbeat: 0,
            suspect_after: 0,
            has_server: needs.has_server,
            id_order: IdOrder::validated(point)?,
            starters: Starters::validated(point, n - crashed)?,
            crashed,
            max_events: options.event_cap().unwrap_or_else(|| default_event_cap(n, &topology)),
            topology,
            reports_link_changes: needs.shape == Shape::Changing,
            motion: options.motion(),
            link_delays: link_delays.map(Arc::new),
            is_fifo: options.is_fifo(),
            loss: options.loss().map(Number::coin),
            duplication: options.duplication().map(Number::coin),
            faults: Arc::default(),
            defers_faults: false,
            duration: None,
        };
        if needs.has_detector {
            setup.read_detector(point)?;
        }
        setup.read_faults(options.faults())?;
        Ok(setup)
    }

    fn read_detector(&mut self, point: &Point) -> Result<(), InputError> {
        let default_heartbeat = (2 * self.delay.mean()).max(self.delay.longest() / 4);
        self.heartbeat = self.parameter_ticks(point, HEARTBEAT)?.unwrap_or(default_heartbeat);
        let default_silence = 2 * self.heartbeat + self.delay.longest();
        self.suspect_after = self.parameter_ticks(point, SUSPECT_AFTER)?.unwrap_or(default_silence);
        Ok(())
    }

    fn read_faults(&mut self, faults: &[Fault]) -> Result<(), InputError> {
        // Building the graph can take long, and only a cut needs it.
        let has_cut = faults.iter().any(|fault| fault.action == Action::Cut);
        let graph = if has_cut { self.topology.fixed_graph(self.n) } else { None };
        for fault in faults {
            validate_target(fault, self.n, graph.as_ref())?;
        }
        self.faults = faults.iter().map(|fault| self.in_ticks(fault)).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn in_ticks(&self, fault: &Fault) -> Result<TimedFault, InputError> {
        let mut ticks = None;
        if let Some(time) = fault.time {
            let earliest = self.to_ticks(FAULTS, time.earliest)?;
            let latest = self.to_ticks(FAULTS, time.latest)?;
            ticks = Some(TimeRange { earliest, latest });
        }
        Ok(TimedFault { fault: fault.clone(), ticks })
    }

    /// Converts a time that the user gave for the parameter `name` to ticks.
    ///
    /// # Errors
    /// If the time is too long or too short for the simulator's clock.
    pub fn to_ticks(&self, name: &str, time: Number) -> Result<u64, InputError> {
        self.delay.ticks_in(time).map_err(|problem| InputError::setting(name, time, problem))
    }

    /// The value of a parameter that is a time, in [ticks](Self::to_ticks), if the point has one.
    pub fn parameter_ticks(&self, point: &Point, name: &str) -> Result<Option<u64>, InputError> {
        if point.get(name).is_none() {
            return Ok(None);
        }
        self.to_ticks(name, point.number(name)).map(Some)
    }

    /// Converts ticks to the user's unit of time, which is that of `--delay`.
    pub fn to_units(&self, ticks: u64) -> f64 {
        Number::units(ticks, self.delay.ticks_per_unit())
    }

    /// The mean delay of the median link, in ticks.
    pub fn median_link_delay(&self) -> u64 {
        let share = self.link_delays.as_ref().map_or(1.0, |delays| delays.median_share());
        (self.delay.mean() as f64 * share) as u64
    }

    /// If the topology's graph file seems meant to have weights, but none were read: the reason and the remedy.
    pub fn why_unweighted(&self) -> Option<&str> {
        match &self.topology {
            Topology::Listed(list) => list.weight_doubt.as_deref(),
            _ => None,
        }
    }

    /// What a graph file calls each process, if the network comes from one.
    pub(crate) fn process_names(&self) -> Option<&[String]> {
        match &self.topology {
            Topology::Listed(list) => Some(&list.names),
            _ => self.link_delays.as_ref().map(|delays| delays.names.as_slice()),
        }
    }

    /// The numbers of all processes but any server.
    pub(crate) fn sites(&self) -> Range<usize> {
        usize::from(self.has_server)..self.n
    }

    /// How many processes are up at the start, counting any server.
    pub(crate) fn live_at_start(&self) -> usize {
        self.n - self.crashed
    }

    /// Whether the network does the same in every trial.
    pub(crate) fn is_deterministic(&self) -> bool {
        let is_fixed = |timed: &TimedFault| {
            let has_fixed_time = timed.ticks.is_some_and(|time| time.earliest == time.latest);
            has_fixed_time && !timed.fault.victims().contains(&Victim::Follower)
        };
        self.delay.is_constant()
            && self.drift == 0.0
            && !self.topology.is_random()
            && self.loss.is_none()
            && self.duplication.is_none()
            && self.faults.iter().all(is_fixed)
    }
}

fn read_crashed(point: &Point) -> Result<usize, InputError> {
    let crashed = Options::at(point).crashed();
    if crashed >= point.n() {
        let problem = format!("one of the processes must be up; use at most {}", point.n() - 1);
        return Err(InputError::setting(CRASHED, crashed, problem));
    }
    Ok(crashed as usize)
}

/// The law of the slowest link's delays, with ticks that are fine enough for every time in a trial.
fn read_delay(point: &Point, needs: Needs, link_delays: Option<&LinkDelays>) -> Result<Delay, InputError> {
    let options = Options::at(point);
    let mut delay = options.delay()?.unwrap_or(Delay::STEP);
    if let Some(link_delays) = link_delays {
        delay = delay.times(link_delays.max_weight).ok_or_else(|| {
            let problem = "times the delay, its greatest weight has more than 19 digits; use shorter numbers";
            InputError::setting(LINK_DELAYS, point.value(LINK_DELAYS).typed(), problem)
        })?;
    }
    let has_fractions_of_delay = needs.has_timers || !options.faults().is_empty() || link_delays.is_some();
    Ok(if has_fractions_of_delay { delay.with_fine_ticks() } else { delay })
}

/// The cap of 20,000 + 1,000 N + 10 N (N + links) events, which the help for `--max-events` states.
fn default_event_cap(n: usize, topology: &Topology) -> u64 {
    let n = n as f64;
    let per_process = 1000.0 + 10.0 * (n + topology.link_count(n));
    let events = 20_000.0 + n * per_process;
    (events as u64).min(MAX_EVENT_CAP)
}

/// Refuses a fault for a process that is not there, or for a link that a fixed `graph` lacks.
fn validate_target(fault: &Fault, n: usize, graph: Option<&Graph>) -> Result<(), InputError> {
    if fault.victims().iter().filter_map(|victim| victim.number()).any(|process| process >= n) {
        let problem = format!("the processes are numbered from 0; use at most {}", n - 1);
        return Err(InputError::setting(FAULTS, fault, problem));
    }
    if fault.action == Action::Cut
        && let Some(graph) = graph
    {
        for ends in fault.victims().chunks_exact(2) {
            if let &[Victim::Process(a), Victim::Process(b)] = ends
                && graph.port(a, b).is_none()
            {
                let problem = format!("there is no link between {a} and {b}; name two neighbours");
                return Err(InputError::setting(FAULTS, fault, problem));
            }
        }
    }
    Ok(())
}
