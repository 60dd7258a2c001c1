//! The state of a network, apart from the events in its queue.

use super::beliefs::Beliefs;
use super::channels::Channels;
use super::detector::Detector;
use super::links::Links;
use super::log::Log;
use super::processes::{Health, Processes};
use super::schedule::FaultSchedule;
use super::signal::{Outbox, Signal};
use super::timers::Timers;
use crate::graph::Topology;
use crate::model::variables::Wiring;
use crate::model::{Event, Role, Visual};
use crate::network::config::setup::Setup;
use crate::random::Stream;

/// A trace draws the links of a complete graph only up to this many processes.
const MAX_DRAWN_CLIQUE: usize = 24;

/// Something that a monitor needs to hear of. It reads these after each event.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// A process has changed its role. A new leader names its term.
    Role { process: usize, role: Role, term: u64, messages_sent: u64 },
    /// A process takes another for the leader.
    Belief { process: usize, leader: usize },
    /// A process has moved on to a term that may cost a leader its support.
    Term,
    /// A fault has struck.
    Fault,
    /// The processes have moved.
    Move,
}

/// The processes, their links and their clocks, as seen by the process that is handling an event.
///
/// It is the part of a [`Context`](crate::network::Context) that does not depend on the protocol's messages.
pub struct World {
    pub(crate) setup: Setup,
    pub(super) rng: Stream,
    /// The true time, in ticks.
    pub(crate) now: u64,
    /// The process that is handling an event.
    pub(crate) current: usize,
    pub(crate) messages_sent: u64,

    pub(crate) processes: Processes,
    pub(crate) beliefs: Beliefs,
    pub(crate) links: Links,
    pub(super) channels: Channels,
    pub(super) timers: Timers,
    pub(super) detector: Detector,
    pub(crate) schedule: FaultSchedule,

    /// Whether a fault has struck, a process was down at the start, or the processes move.
    /// Until then no message needs to be checked against the state of its link and of its receiver.
    pub(crate) is_disturbed: bool,
    pub(super) has_violation: bool,

    /// The changes that the monitor has yet to read.
    pub(crate) changes: Vec<Change>,
    pub(super) outbox: Outbox,
    pub(crate) log: Log,
}

impl World {
    /// A world that must be [reset](Self::reset) before each trial.
    pub(super) fn new(setup: &Setup, rng: Stream) -> Self {
        Self {
            setup: setup.clone(),
            rng,
            now: 0,
            current: 0,
            messages_sent: 0,
            processes: Processes::default(),
            beliefs: Beliefs::new(setup.n),
            links: Links::new(setup),
            channels: Channels::new(setup),
            timers: Timers::new(setup.n),
            detector: Detector::new(setup.n),
            schedule: FaultSchedule::new(setup),
            is_disturbed: false,
            has_violation: false,
            changes: Vec::new(),
            outbox: Outbox::default(),
            log: Log::default(),
        }
    }

    /// Begins a trial of a protocol that takes `quiet_period` ticks to come to rest.
    pub(super) fn reset(&mut self, rng: Stream, is_watched: bool, quiet_period: u64) {
        self.rng = rng;
        self.now = 0;
        self.messages_sent = 0;
        self.is_disturbed = self.setup.crashed > 0 || self.setup.motion.is_some();
        self.has_violation = false;
        self.changes.clear();
        self.outbox.clear();
        self.log.reset(is_watched);
        self.beliefs.reset();
        self.detector.reset();
        self.channels.reset(&self.setup);
        self.schedule.reset(&self.setup, quiet_period);

        // These steps draw random numbers, so their order is part of every sample.
        self.processes.reset(&self.setup, &mut self.rng);
        self.timers.reset(self.setup.drift, &mut self.rng);
        self.links.reset(&self.setup, &self.processes, &mut self.rng);
        if self.setup.defers_faults {
            self.schedule.postpone_scheduling();
        } else {
            self.schedule_next_fault();
        }
        self.schedule_next_move();

        if is_watched {
            self.log_positions();
            self.log_initial_links();
            self.log_initial_processes();
        }
    }

    /// Whether the safety property has been broken in this trial.
    pub(crate) fn has_violation(&self) -> bool {
        self.has_violation
    }

    /// Draws whether a message that is sent now is lost, by a fault or by chance.
    #[inline]
    pub(super) fn loses_message(&mut self, from: usize, to: usize) -> bool {
        let is_blocked = self.is_disturbed && !self.links.reaches(from, to);
        is_blocked || self.channels.draw_loss(&mut self.rng)
    }

    /// Whether two processes are live, and reach each other in both directions.
    pub(crate) fn link_works(&self, a: usize, b: usize) -> bool {
        self.links.works(a, b, &self.processes)
    }

    /// Changes a process's role, and tells the monitor if that is of concern to it.
    #[inline]
    pub(super) fn change_role(&mut self, process: usize, role: Role, term: u64) {
        let concerns_monitor = self.processes.set_role(process, role);
        if concerns_monitor {
            self.changes.push(Change::Role { process, role, term, messages_sent: self.messages_sent });
        }
    }

    pub(super) fn schedule_next_fault(&mut self) {
        let leader_count = self.processes.privileged_count();
        if let Some(time) = self.schedule.draw_next_time(self.now, leader_count, &mut self.rng) {
            self.outbox.schedule_global(time, Signal::Fault);
        }
    }

    /// Lets a fault that waits for a leader go on, if there is just one leader now.
    pub(crate) fn resume_faults(&mut self) {
        let leader_count = self.processes.privileged_count();
        if let Some(time) = self.schedule.resume(self.now, leader_count, &mut self.rng) {
            self.outbox.schedule_global(time, Signal::Fault);
        }
    }

    /// The processes move once in each mean delay.
    pub(super) fn schedule_next_move(&mut self) {
        if self.schedule.has_moves_left() {
            self.outbox.schedule_global(self.now + self.setup.delay.mean(), Signal::Move);
        }
    }

    /// Tells a trace where the processes stand.
    pub(super) fn log_positions(&mut self) {
        if !self.log.is_watched() {
            return;
        }
        for process in 0..self.setup.n {
            if let Some(position) = self.links.position(process, &self.setup.topology) {
                self.log.record(self.now, Event::Place(process, position));
            }
        }
    }

    /// Tells a trace on which links a fault stops messages. A link that is reported to have failed is gone instead.
    pub(super) fn log_blocked_links(&mut self) {
        if !self.has_drawn_links() || self.setup.reports_link_changes {
            return;
        }
        let links = &self.links;
        let is_blocked = |&[a, b]: &[usize; 2]| !links.reaches(a, b) || !links.reaches(b, a);
        let blocked: Vec<[usize; 2]> = links.graph().links().map(|(a, b)| [a, b]).filter(is_blocked).collect();
        self.log.record_visual(self.now, Visual::Blocked(&blocked));
    }

    fn has_drawn_links(&self) -> bool {
        !matches!(self.setup.topology, Topology::Complete) || self.setup.n <= MAX_DRAWN_CLIQUE
    }

    fn log_initial_links(&mut self) {
        let wiring = match self.setup.topology {
            Topology::Ring => Wiring::Ring,
            Topology::Complete => Wiring::Complete,
            _ => Wiring::Links,
        };
        self.log.record_visual(0, Visual::Wiring(wiring));
        // The links of a ring go without saying.
        if wiring != Wiring::Ring && self.has_drawn_links() {
            for (a, b) in self.links.graph().links() {
                self.log.record(0, Event::Link { ends: [a, b], up: true });
            }
        }
    }

    fn log_initial_processes(&mut self) {
        for process in 0..self.setup.n {
            if let Some(names) = self.setup.process_names()
                && names[process] != process.to_string()
            {
                self.log.record(0, Event::Note(process, format_args!("is {} in the graph file", names[process])));
            }
            if self.setup.id_order.is_some() {
                let id = self.processes.id(process);
                self.log.record(0, Event::Note(process, format_args!("has id {id}")));
                self.log.record_visual(0, Visual::Value { process, name: "id", value: Some(id.into()) });
            }
            if self.processes.health(process) == Health::Crashed {
                self.log.record(0, Event::Role(process, Role::Crashed));
            }
        }
    }
}
