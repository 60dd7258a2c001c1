//! A network's parameters at one point, checked and in ticks.

use std::sync::Arc;

use super::delay::Delay;
use super::ids::{IdOrder, Starters};
use super::link_delays::{LINK_DELAYS, LinkDelays};
use super::needs::{MAX_EVENTS, Needs};
use super::timeline::{Fault, Verb, Who};
use crate::error::InputError;
use crate::graph::Shape;
use crate::graph::Topology;
use crate::model::{Number, Point};
use crate::random::Coin;

/// The most ticks in a time that is given. It leaves room to add and double such times.
const MAX_TICKS: u64 = 1 << 56;

/// Keeping a leader for this many delays takes about as many events as electing one.
const DELAYS_PER_ELECTION: f64 = 20.0;

/// The network at one point.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The number of processes, counting any server.
    pub n: usize,
    /// The law of the delays; where they differ by link, that of the slowest link.
    pub delay: Delay,
    /// The most by which a clock's rate differs from 1.
    pub drift: f64,
    /// The ticks between the failure detector's heartbeats.
    pub heartbeat: u64,
    /// The ticks of silence after which it suspects.
    pub suspect_after: u64,
    /// 1 if process 0 is a server, and else 0.
    pub(crate) first_site: usize,
    pub(crate) topology: Topology,
    /// Whether processes are told of their links' changes.
    pub(crate) notices: bool,
    /// The radio ranges travelled in a mean delay, and for how many.
    pub(crate) motion: Option<(f64, u64)>,
    pub(crate) link_delays: Option<Arc<LinkDelays>>,
    pub(crate) ids: Option<IdOrder>,
    pub(crate) starters: Starters,
    pub(crate) fifo: bool,
    pub(crate) loss: Option<Coin>,
    pub(crate) duplication: Option<Coin>,
    pub(crate) crashed: usize,
    /// Each with its earliest and latest time in ticks.
    pub(crate) faults: Vec<(Fault, Option<[u64; 2]>)>,
    /// Whether the first of them waits for the end of a warm-up.
    pub(crate) defers_faults: bool,
    pub(crate) most_events: u64,
    /// The ticks for which an election is watched after it is first decided.
    pub(crate) duration: Option<u64>,
}

impl Setup {
    /// Reads the parameters that `needs` declares. Any that the point lacks is as on a sound synchronous network.
    pub fn new(point: &Point, needs: Needs) -> Result<Self, InputError> {
        let n = point.n() as usize + usize::from(needs.server);
        let number = |name| point.get(name).and_then(|value| value.number());
        let whole = |name| number(name).and_then(Number::as_whole);
        let coin = |name| number(name).filter(|&chance| chance > Number::ZERO).map(Number::coin);
        let crashed = whole("crashed").unwrap_or(0);
        if crashed >= point.n() {
            let problem = format!("one of the processes must be up; use at most {}", point.n() - 1);
            return Err(InputError::setting("crashed", crashed, problem));
        }
        let faults: &[Fault] =
            point.get("faults").and_then(|value| value.content::<Vec<Fault>>()).map_or(&[], Vec::as_slice);
        let topology = Topology::new(point, needs.shape)?;
        let link_delays = LinkDelays::new(point, needs, &topology)?;
        let mut delay = point.get("delay").map_or(Ok(Delay::STEP), Delay::new)?;
        if let Some(LinkDelays { slowest, .. }) = link_delays {
            let problem = "times the delay, its greatest weight has more than 19 digits; use shorter numbers";
            delay = delay
                .times(slowest)
                .ok_or_else(|| InputError::setting(LINK_DELAYS, point.value(LINK_DELAYS).typed(), problem))?;
        }
        if needs.timers || !faults.is_empty() || link_delays.is_some() {
            delay = delay.with_fine_ticks();
        }
        let usual_events = 20_000.0 + n as f64 * (1000.0 + 10.0 * (n as f64 + topology.link_count(n as f64)));
        let mut setup = Self {
            n,
            delay,
            drift: number("drift").map_or(0.0, Number::to_f64),
            first_site: needs.server.into(),
            heartbeat: 0,
            suspect_after: 0,
            notices: needs.shape == Shape::Changing,
            motion: number("speed")
                .map(Number::to_f64)
                .zip(whole("travel"))
                .filter(|&(speed, steps)| speed > 0.0 && steps > 0),
            link_delays: link_delays.map(Arc::new),
            ids: IdOrder::new(point)?,
            starters: Starters::new(point, n, crashed as usize)?,
            fifo: !point.is("links", "reordering"),
            loss: coin("loss"),
            duplication: coin("duplication"),
            crashed: crashed as usize,
            faults: Vec::new(),
            defers_faults: false,
            most_events: whole("max-events").unwrap_or((usual_events as u64).min(MAX_EVENTS)),
            duration: None,
            topology,
        };
        if needs.detector {
            setup.heartbeat =
                setup.time(point, "heartbeat")?.unwrap_or((2 * setup.delay.mean()).max(setup.delay.longest() / 4));
            setup.suspect_after =
                setup.time(point, "suspect-after")?.unwrap_or(2 * setup.heartbeat + setup.delay.longest());
        }
        setup.check_targets(faults)?;
        for fault in faults {
            let ticks = |[first, last]: [Number; 2]| {
                Ok::<_, InputError>([setup.ticks("faults", first)?, setup.ticks("faults", last)?])
            };
            setup.faults.push((fault.clone(), fault.time.map(ticks).transpose()?));
        }
        Ok(setup)
    }

    /// Refuses a fault for a process or a link that is not there.
    fn check_targets(&self, faults: &[Fault]) -> Result<(), InputError> {
        let has_cut = faults.iter().any(|fault| fault.verb == Verb::Cut);
        let graph = has_cut.then(|| self.topology.fixed_graph(self.n)).flatten();
        for fault in faults {
            if fault.named().iter().any(|who| who.number() >= Some(self.n)) {
                let problem = format!("the processes are numbered from 0; use at most {}", self.n - 1);
                return Err(InputError::setting("faults", fault, problem));
            }
            let mut links = fault.named().chunks_exact(2).filter_map(|ends| ends[0].number().zip(ends[1].number()));
            if let Some(graph) = graph.as_ref().filter(|_| fault.verb == Verb::Cut)
                && let Some((a, b)) = links.find(|&(a, b)| graph.port(a, b).is_none())
            {
                let problem = format!("there is no link between {a} and {b}; name two neighbours");
                return Err(InputError::setting("faults", fault, problem));
            }
        }
        Ok(())
    }

    /// The mean delay of the median link, in ticks.
    pub fn typical_delay(&self) -> u64 {
        (self.delay.mean() as f64 * self.link_delays.as_ref().map_or(1.0, |delays| delays.median_share())) as u64
    }

    /// What a graph file calls each process, if the network comes from one.
    pub(crate) fn names(&self) -> Option<&[String]> {
        match &self.topology {
            Topology::Listed(list) => Some(&list.names),
            _ => self.link_delays.as_ref().map(|delays| &delays.names[..]),
        }
    }

    /// Why the links of a graph file have no weights although it may mean them to, with the remedy.
    pub fn weight_doubt(&self) -> Option<&str> {
        if let Topology::Listed(list) = &self.topology { list.weight_doubt.as_deref() } else { None }
    }

    /// A time that was given for the parameter `name`, in ticks.
    pub fn ticks(&self, name: &str, time: Number) -> Result<u64, InputError> {
        let [a, b] = self.delay.ticks_per_unit();
        let problem = match Number::whole_part_of_product([time, a, b]) {
            ticks if ticks > MAX_TICKS => {
                "this is too many delays for the clock; use a shorter time, or a longer delay"
            }
            ticks if ticks < 100 && time > Number::ZERO => {
                "this is too small a part of a delay for the clock; use a longer time"
            }
            ticks => return Ok(ticks),
        };
        Err(InputError::setting(name, time, problem))
    }

    /// The value of a parameter that is a time, in ticks, if the point has one.
    pub fn time(&self, point: &Point, name: &str) -> Result<Option<u64>, InputError> {
        point.get(name).map(|_| self.ticks(name, point.number(name))).transpose()
    }

    /// A number of ticks in the unit of the delay.
    pub fn units(&self, ticks: u64) -> f64 {
        Number::units(ticks, self.delay.ticks_per_unit())
    }

    /// Whether the network does the same in every trial.
    pub(crate) fn leaves_nothing_to_chance(&self) -> bool {
        let is_fixed = |(fault, time): &(Fault, Option<[u64; 2]>)| {
            time.is_some_and(|[first, last]| first == last) && !fault.named().contains(&Who::Follower)
        };
        let is_steady = self.delay.longest() == self.delay.mean() && self.drift == 0.0 && !self.topology.is_random();
        is_steady && self.loss.is_none() && self.duplication.is_none() && self.faults.iter().all(is_fixed)
    }

    /// The trials that take about a millisecond.
    pub(crate) fn block_size(&self) -> usize {
        let elections = 1.0 + self.duration.unwrap_or(0) as f64 / (DELAYS_PER_ELECTION * self.delay.mean() as f64);
        (8192.0 / self.topology.link_count(self.n as f64).max(self.n as f64) / elections) as usize
    }
}
