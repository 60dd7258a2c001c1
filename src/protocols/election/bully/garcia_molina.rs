//! The bully election as Garcia-Molina gave it, with a phase in which the winner first halts all below it.
//!
//! A process probes those above it, and gives up if any answers. If none does, it halts those below it, which makes
//! them forget their coordinator. Only then does it lead, so two never lead at once while messages arrive in time.
//! It then names itself the new coordinator, and declares the group ready. From time to time it checks whether all
//! are in the normal state, and holds another election if not, which is how a returning process is taken in.
//!
//! The paper calls one process after another. Here the calls of each phase go out together.

use super::common::{WAIT_TIMER, ranks_above, ranks_below};
use super::message::{Call, Net, Serial};
use super::settings::Settings;
use crate::model::Role;

/// The variables of one process.
#[derive(Default)]
pub(super) struct Process {
    phase: Phase,
    /// The number of its latest phase with calls. It survives a crash.
    serial: Serial,
    /// The processes that it has called in this phase.
    called: Vec<usize>,
    /// The processes that have answered in this phase, in increasing order.
    answered: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// It is no starter, and nobody has called it yet.
    #[default]
    Asleep,

    // A winner goes through these phases in turn.
    /// It has sent [`Call::AreYouThere`] to those above it.
    Probing,
    /// It has sent [`Call::Halt`] to those below it.
    Halting,
    /// It has sent [`Call::NewCoordinator`] to those that it halted.
    Announcing,
    /// It has sent them [`Call::Ready`].
    Readying,
    /// Its election is over, and it checks on the others from time to time.
    Coordinating,

    // Any other process goes through these.
    /// A greater process has answered its probe, and is expected to halt it.
    Waiting,
    /// It has been halted by the given process.
    HaltedBy(usize),
    /// It has been told that the given process is its new coordinator.
    ReorganizedBy(usize),
    /// It follows a coordinator, and watches its heartbeats.
    Normal,
}

/// The rules by which a process holds an election.
impl Process {
    /// Restores the initial state. The buffers are kept, so that a trial allocates nothing.
    pub fn reset(&mut self) {
        self.phase = Phase::Asleep;
        self.serial = 0;
    }

    pub fn hold_election(&mut self, settings: &Settings, net: &mut Net) {
        net.watch(None);
        net.assume(Role::Candidate);
        self.called.clear();
        self.called.extend(ranks_above(net).map(|rank| net.process_with_rank(rank)));
        self.begin_phase(Phase::Probing, Call::AreYouThere, settings, net);
    }

    /// Goes on when all that were called have answered, or when the timer fires.
    pub fn end_phase(&mut self, settings: &Settings, net: &mut Net) {
        match self.phase {
            Phase::Probing => self.halt_those_below(settings, net),
            Phase::Halting => self.take_the_lead(settings, net),
            Phase::Announcing if self.all_have_answered() => {
                self.begin_phase(Phase::Readying, Call::Ready, settings, net);
            }
            Phase::Readying if self.all_have_answered() => {
                self.phase = Phase::Coordinating;
                net.set_timer(WAIT_TIMER, settings.check_every);
            }
            Phase::Coordinating => {
                net.broadcast(Call::AreYouNormal.into());
                net.set_timer(WAIT_TIMER, settings.check_every);
            }
            // A member of its group has not answered in time.
            Phase::Announcing | Phase::Readying => self.hold_election(settings, net),
            // The greater process that it waited for has fallen silent.
            Phase::Waiting | Phase::HaltedBy(_) | Phase::ReorganizedBy(_) => self.hold_election(settings, net),
            Phase::Asleep | Phase::Normal => {}
        }
    }

    fn halt_those_below(&mut self, settings: &Settings, net: &mut Net) {
        self.called.clear();
        self.called.extend(ranks_below(net).map(|rank| net.process_with_rank(rank)));
        self.begin_phase(Phase::Halting, Call::Halt, settings, net);
    }

    fn take_the_lead(&mut self, settings: &Settings, net: &mut Net) {
        let me = net.me();
        net.assume(Role::Leader);
        net.follow(me);
        // Those that did not answer the halt are taken for dead, and left out of the group.
        self.called.clone_from(&self.answered);
        self.begin_phase(Phase::Announcing, Call::NewCoordinator, settings, net);
    }

    /// Begins a phase by sending its call to the processes in `self.called`.
    fn begin_phase(&mut self, phase: Phase, call: fn(Serial) -> Call, settings: &Settings, net: &mut Net) {
        self.phase = phase;
        self.serial = self.serial.wrapping_add(1);
        self.answered.clear();
        for &callee in &self.called {
            net.send(callee, call(self.serial).into());
        }
        net.set_timer(WAIT_TIMER, settings.patience);
        if self.called.is_empty() {
            self.end_phase(settings, net);
        }
    }

    fn all_have_answered(&self) -> bool {
        self.answered.len() == self.called.len()
    }
}

/// The rules by which a process responds to calls and answers.
impl Process {
    pub fn receive(&mut self, from: usize, call: Call, settings: &Settings, net: &mut Net) {
        match call {
            Call::AreYouThere(serial) => self.on_are_you_there(from, serial, settings, net),
            Call::Halt(serial) => self.on_halt(from, serial, settings, net),
            Call::NewCoordinator(serial) => self.on_new_coordinator(from, serial, settings, net),
            Call::Ready(serial) => self.on_ready(from, serial, net),
            Call::Ok(serial) => self.on_ok(from, serial, settings, net),
            Call::AreYouNormal => self.on_are_you_normal(from, net),
            Call::NotNormal => self.on_not_normal(settings, net),
        }
    }

    fn on_are_you_there(&mut self, caller: usize, serial: Serial, settings: &Settings, net: &mut Net) {
        net.send(caller, Call::Ok(serial).into());
        if self.phase == Phase::Asleep {
            self.hold_election(settings, net);
        }
    }

    fn on_halt(&mut self, caller: usize, serial: Serial, settings: &Settings, net: &mut Net) {
        net.watch(None);
        self.wait_in(Phase::HaltedBy(caller), settings, net);
        net.send(caller, Call::Ok(serial).into());
    }

    fn on_new_coordinator(&mut self, caller: usize, serial: Serial, settings: &Settings, net: &mut Net) {
        if self.phase == Phase::HaltedBy(caller) {
            self.wait_in(Phase::ReorganizedBy(caller), settings, net);
            net.follow(caller);
            net.send(caller, Call::Ok(serial).into());
        }
    }

    fn on_ready(&mut self, caller: usize, serial: Serial, net: &mut Net) {
        if self.phase == Phase::ReorganizedBy(caller) {
            self.phase = Phase::Normal;
            net.cancel_timer(WAIT_TIMER);
            net.watch(Some(caller));
            net.send(caller, Call::Ok(serial).into());
        }
    }

    fn on_ok(&mut self, from: usize, serial: Serial, settings: &Settings, net: &mut Net) {
        if serial != self.serial {
            return;
        }
        match self.phase {
            Phase::Probing => self.wait_in(Phase::Waiting, settings, net),
            Phase::Halting | Phase::Announcing | Phase::Readying => {
                // A repeated answer counts once.
                if let Err(index) = self.answered.binary_search(&from) {
                    self.answered.insert(index, from);
                }
                if self.all_have_answered() {
                    self.end_phase(settings, net);
                }
            }
            _ => {}
        }
    }

    fn on_are_you_normal(&self, caller: usize, net: &mut Net) {
        if !matches!(self.phase, Phase::Normal | Phase::Coordinating) {
            net.send(caller, Call::NotNormal.into());
        }
    }

    fn on_not_normal(&mut self, settings: &Settings, net: &mut Net) {
        if self.phase == Phase::Coordinating {
            self.hold_election(settings, net);
        }
    }

    /// Leaves the next move to a greater process, which may first have to suspect its leader and wait out two phases.
    fn wait_in(&mut self, phase: Phase, settings: &Settings, net: &mut Net) {
        self.phase = phase;
        net.assume(Role::Passive);
        net.set_timer(WAIT_TIMER, settings.check_every + 2 * settings.patience);
    }
}
