//! The bully election as Garcia-Molina gave it, with a phase in which the winner first halts all below it.
//!
//! A process probes those above it, and gives up if any answers. If none does, it halts those below it, which makes
//! them forget their coordinator. Only then does it lead, so two never lead at once while messages arrive in time.
//! It then names itself the new coordinator, and declares the group ready. From time to time it checks whether all
//! are in the normal state, and holds another election if not, which is how a returning process is taken in.
//!
//! The paper calls one process after another. Here the calls of each phase go out together.

use super::{Message, WAIT};
use crate::model::Role;
use crate::network::Context;

/// A call has the number of its caller's phase, which the answer repeats so that a late one is ignored.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    AreYouThere(u32),
    Halt(u32),
    NewCoordinator(u32),
    Ready(u32),
    AreYouNormal,
    Ok(u32),
    NotNormal,
}

impl From<Call> for Message {
    fn from(call: Call) -> Self {
        Self::Call(call)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// It is no starter, and nobody has called it yet.
    #[default]
    Asleep,
    Probing,
    /// A greater process is there, and is expected to halt it.
    Waiting,
    Halting,
    Announcing,
    Readying,
    Coordinating,
    HaltedBy(usize),
    ReorganizedBy(usize),
    Normal,
}

#[derive(Default)]
pub struct Process {
    phase: Phase,
    /// How many phases with calls it has begun. It survives a crash.
    calls: u32,
    /// The processes that have answered this phase's call, and those that were called.
    answered: Vec<usize>,
    called: Vec<usize>,
}

/// The waits of one point, in ticks.
pub struct Rules {
    /// For an answer.
    pub patience: u64,
    /// Between a coordinator's checks.
    pub check_every: u64,
}

type Net = Context<Message>;

impl Process {
    /// Makes it as at the start of a trial, and keeps its memory.
    pub fn reset(&mut self) {
        self.phase = Phase::Asleep;
        self.calls = 0;
    }
}

impl Rules {
    pub fn hold_election(&self, process: &mut Process, net: &mut Net) {
        net.watch(None);
        net.assume(Role::Candidate);
        process.called.clear();
        process.called.extend((net.rank_of(net.me()) + 1..net.n()).map(|rank| net.with_rank(rank)));
        self.call(process, Phase::Probing, Call::AreYouThere, net);
    }

    /// Begins a phase by calling the processes in `process.called`.
    fn call(&self, process: &mut Process, phase: Phase, call: fn(u32) -> Call, net: &mut Net) {
        process.phase = phase;
        process.calls = process.calls.wrapping_add(1);
        process.answered.clear();
        for &other in &process.called {
            net.send(other, call(process.calls).into());
        }
        net.set_timer(WAIT, self.patience);
        if process.called.is_empty() {
            self.end_phase(process, net);
        }
    }

    /// Goes on when all have answered, or when the timer fires.
    pub fn end_phase(&self, process: &mut Process, net: &mut Net) {
        let all_answered = process.answered.len() == process.called.len();
        match process.phase {
            Phase::Probing => {
                process.called.clear();
                process.called.extend((0..net.rank_of(net.me())).map(|rank| net.with_rank(rank)));
                self.call(process, Phase::Halting, Call::Halt, net);
            }
            // Those that did not answer are taken for dead, and left out of the group.
            Phase::Halting => {
                net.assume(Role::Leader);
                let me = net.me();
                net.follow(me);
                process.called.clone_from(&process.answered);
                self.call(process, Phase::Announcing, Call::NewCoordinator, net);
            }
            Phase::Announcing if all_answered => self.call(process, Phase::Readying, Call::Ready, net),
            Phase::Readying if all_answered => {
                process.phase = Phase::Coordinating;
                net.set_timer(WAIT, self.check_every);
            }
            Phase::Coordinating => {
                net.broadcast(Call::AreYouNormal.into());
                net.set_timer(WAIT, self.check_every);
            }
            Phase::Asleep | Phase::Normal => {}
            _ => self.hold_election(process, net),
        }
    }

    pub fn receive(&self, process: &mut Process, from: usize, call: Call, net: &mut Net) {
        match (call, process.phase) {
            (Call::AreYouThere(number), phase) => {
                net.send(from, Call::Ok(number).into());
                if phase == Phase::Asleep {
                    self.hold_election(process, net);
                }
            }
            (Call::Halt(number), _) => {
                net.watch(None);
                self.wait_in(process, Phase::HaltedBy(from), net);
                net.send(from, Call::Ok(number).into());
            }
            (Call::NewCoordinator(number), Phase::HaltedBy(halter)) if halter == from => {
                self.wait_in(process, Phase::ReorganizedBy(from), net);
                net.follow(from);
                net.send(from, Call::Ok(number).into());
            }
            (Call::Ready(number), Phase::ReorganizedBy(coordinator)) if coordinator == from => {
                process.phase = Phase::Normal;
                net.cancel_timer(WAIT);
                net.watch(Some(from));
                net.send(from, Call::Ok(number).into());
            }
            (Call::AreYouNormal, Phase::Normal | Phase::Coordinating) => {}
            (Call::AreYouNormal, _) => net.send(from, Call::NotNormal.into()),
            (Call::NotNormal, Phase::Coordinating) => self.hold_election(process, net),
            (Call::Ok(number), Phase::Probing) if number == process.calls => self.wait_in(process, Phase::Waiting, net),
            (Call::Ok(number), Phase::Halting | Phase::Announcing | Phase::Readying) if number == process.calls => {
                if let Err(place) = process.answered.binary_search(&from) {
                    process.answered.insert(place, from);
                }
                if process.answered.len() == process.called.len() {
                    self.end_phase(process, net);
                }
            }
            (Call::NewCoordinator(_) | Call::Ready(_) | Call::NotNormal | Call::Ok(_), _) => {}
        }
    }

    /// Leaves the next move to a greater process. That may first have to suspect its leader and wait out two phases.
    fn wait_in(&self, process: &mut Process, phase: Phase, net: &mut Net) {
        process.phase = phase;
        net.assume(Role::Passive);
        net.set_timer(WAIT, self.check_every + 2 * self.patience);
    }
}
