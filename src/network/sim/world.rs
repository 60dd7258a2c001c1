//! The state of a network that does not depend on what its messages say.

use super::detector::Watch;
use super::faults::Wait;
use super::fifo::LinkOrder;
use super::log::Log;
use crate::graph::{GeometricGraph, Graph, Survey};
use crate::model::Role;
use crate::network::Setup;
use crate::random::Stream;

/// A protocol's own timers are numbered below this. Those from here on belong to the simulator.
pub(crate) const OWN_TIMERS: usize = 4;

/// The timer with which the workload makes a site ask, and leave.
pub(crate) const WORKLOAD: usize = OWN_TIMERS;

/// The failure detector's timer, which fires after too long a silence.
pub(crate) const SILENCE: usize = OWN_TIMERS + 1;

/// All the timers of a process.
pub(crate) const TIMERS: usize = OWN_TIMERS + 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Health {
    #[default]
    Up,
    Paused,
    Crashed,
    /// It has been restarted, and is about to be told so.
    Booting,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Process {
    pub id: u32,
    /// Processes reach each other only if these are equal.
    pub side: u32,
    pub health: Health,
    pub role: Role,
    pub starts: bool,
    /// Whether what it sends is lost, and whether what is sent to it is.
    pub is_mute: bool,
    pub is_deaf: bool,
}

/// An event other than a message.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Signal {
    /// It rings only if the timer has not been set again since it got this stamp.
    Timer {
        timer: u8,
        stamp: u32,
    },
    Restart,
    Link {
        peer: u32,
        up: bool,
    },
    /// It is time to send a heartbeat to a watcher, or one arrives. Each has the stamp of the watch.
    Beat {
        watcher: u32,
        stamp: u32,
    },
    Pulse {
        from: u32,
        stamp: u32,
    },
    /// The next of the timeline's faults is due.
    Fault,
    /// The processes move.
    Travel,
}

/// What a monitor needs to know.
#[derive(Clone, Copy, Debug)]
pub(crate) enum News {
    /// A process has changed its role, when so many messages had been sent.
    Role { process: usize, role: Role, term: u64, messages: u64 },
    /// A process believes in another leader.
    Belief { process: usize, leader: usize },
    /// A process has moved on to a later term than the latest leader's.
    Term,
    /// Each part had its leader just before the next upset.
    Order,
    /// A fault has struck, or else the processes have moved.
    Upset { is_fault: bool },
}

/// The processes, their links and their clocks, as seen by the process that is handling an event.
pub struct World {
    pub(crate) setup: Setup,
    pub(crate) rng: Stream,
    pub(crate) now: u64,
    /// The time beyond which the trial is censored.
    pub(crate) cut: u64,
    pub(crate) me: usize,
    pub(crate) sent: u64,
    pub(crate) processes: Vec<Process>,
    /// The processes in the order of their ids.
    pub(crate) by_id: Vec<usize>,
    /// The links that the processes know of.
    pub(crate) graph: Graph,
    /// Where processes are told of changes: the links if all were well, and a spare.
    pub(crate) sound: [Graph; 2],
    pub(crate) field: GeometricGraph,
    pub(crate) watches: Vec<Watch>,
    pub(crate) stamps: Vec<[u32; TIMERS]>,
    /// The leader that each believes in; empty if none has said.
    pub(crate) beliefs: Vec<Option<usize>>,
    /// The term that each is in; empty if none has said.
    pub(crate) terms: Vec<u64>,
    pub(crate) highest_term: u64,
    /// The single links that have failed, each with its lesser end first.
    pub(crate) cut_links: Vec<(usize, usize)>,
    /// How many live processes are leaders or in the critical section, and who was the last to become one.
    pub(crate) leaders: usize,
    pub(crate) latest_leader: usize,
    /// Whether any process has been down, paused or cut off, or can move.
    pub(crate) troubled: bool,
    /// Whether a message can be lost or repeated, has a delay that depends on its link, or is traced.
    pub(crate) sends_need_care: bool,
    pub(crate) violation: Option<&'static str>,
    /// How many of the timeline's faults and of the moves have happened.
    pub(crate) faults_done: usize,
    pub(crate) moves_done: u64,
    /// Whether the next fault waits for a leader.
    pub(crate) awaits_leader: Option<Wait>,
    /// The ticks that the protocol takes to come to rest.
    pub(crate) rest: u64,
    /// Whether the monitor wants to hear of [`News::Order`], and the working memory for finding out.
    pub(crate) seeks_order: bool,
    pub(crate) search: [Vec<usize>; 2],
    pub(crate) news: Vec<News>,
    /// Signals on their way to the queue, each with its time and its process.
    pub(crate) outbox: Vec<(u64, usize, Signal)>,
    pub(crate) log: Log,
    pub(crate) rates: Vec<f64>,
    pub(crate) order: LinkOrder,
    pub(crate) salt: u64,
    pub(crate) diameter: Option<usize>,
    pub(crate) survey: Survey,
    pub(crate) spare: Vec<usize>,
}

impl World {
    pub(crate) fn new(setup: &Setup, mut rng: Stream) -> Self {
        let (mut graph, mut field) = <(Graph, GeometricGraph)>::default();
        if !setup.topology.is_random() {
            setup.topology.build(setup.n, &mut graph, &mut field, &mut Survey::default(), &mut rng);
        }
        Self {
            setup: setup.clone(),
            rng,
            now: 0,
            cut: 0,
            me: 0,
            sent: 0,
            processes: Vec::new(),
            by_id: Vec::new(),
            sound: [if setup.notices { graph.clone() } else { Graph::default() }, Graph::default()],
            graph,
            field,
            watches: Vec::new(),
            stamps: Vec::new(),
            beliefs: Vec::new(),
            terms: Vec::new(),
            highest_term: 0,
            cut_links: Vec::new(),
            leaders: 0,
            latest_leader: 0,
            troubled: false,
            sends_need_care: false,
            violation: None,
            faults_done: 0,
            moves_done: 0,
            awaits_leader: None,
            rest: 0,
            seeks_order: false,
            search: Default::default(),
            news: Vec::new(),
            outbox: Vec::new(),
            log: Log::default(),
            rates: Vec::new(),
            order: LinkOrder::default(),
            salt: 0,
            diameter: None,
            survey: Survey::default(),
            spare: Vec::new(),
        }
    }

    /// The ticks that one message takes between two processes.
    pub(crate) fn draw_delay(&mut self, from: usize, to: usize) -> u64 {
        let ticks = self.setup.delay.draw(&mut self.rng);
        self.setup.link_delays.as_ref().map_or(ticks, |delays| delays.scale(from, to, ticks))
    }

    /// When a message that is sent now arrives.
    pub(crate) fn arrival(&mut self, from: usize, to: usize) -> u64 {
        let ticks = self.draw_delay(from, to);
        self.arrival_after(from, to, ticks)
    }

    /// The same for one that takes so many `ticks`, unless it must wait for another.
    #[inline(always)]
    pub(crate) fn arrival_after(&mut self, from: usize, to: usize, ticks: u64) -> u64 {
        let arrives = self.now.saturating_add(ticks);
        if !self.setup.fifo {
            return arrives;
        }
        let latest = self.order.latest(from, to);
        *latest = arrives.max(*latest);
        *latest
    }

    /// Whether a message that is sent now is lost.
    #[inline]
    pub(crate) fn loses(&mut self, from: usize, to: usize) -> bool {
        self.troubled && !self.reaches(from, to) || self.setup.loss.is_some_and(|coin| coin.toss(&mut self.rng))
    }

    /// Whether neither a fault nor distance keeps the messages of one process from another.
    pub(crate) fn reaches(&self, from: usize, to: usize) -> bool {
        let [sender, receiver] = [&self.processes[from], &self.processes[to]];
        sender.side == receiver.side
            && !sender.is_mute
            && !receiver.is_deaf
            && !self.cut_links.contains(&(from.min(to), from.max(to)))
            && (self.setup.motion.is_none() || self.field.in_range(from, to))
    }

    /// When a process's clock will have gone on by so many ticks.
    #[inline]
    pub(crate) fn after(&self, process: usize, ticks: u64) -> u64 {
        self.now.saturating_add(self.rates.get(process).map_or(ticks, |rate| (ticks as f64 / rate) as u64))
    }

    /// Stops a timer, and returns its new stamp.
    #[inline]
    pub(crate) fn restamp(&mut self, process: usize, timer: usize) -> u32 {
        if self.stamps.is_empty() {
            self.stamps.resize(self.setup.n, [0; TIMERS]);
        }
        let stamp = &mut self.stamps[process][timer];
        *stamp = stamp.wrapping_add(1);
        *stamp
    }

    #[inline]
    pub(crate) fn change_role(&mut self, process: usize, role: Role, term: u64) {
        let was = std::mem::replace(&mut self.processes[process].role, role);
        // Passing between these is of no concern to a monitor, and is what most processes do.
        let is_minor = |role| matches!(role, Role::Passive | Role::Candidate | Role::Waiting);
        if !is_minor(was) || !is_minor(role) {
            self.leaders = self.leaders + usize::from(role.is_privileged()) - usize::from(was.is_privileged());
            self.latest_leader = if role.is_privileged() { process } else { self.latest_leader };
            self.news.push(News::Role { process, role, term, messages: self.sent });
        }
    }
}
