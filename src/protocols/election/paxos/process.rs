//! The rules of one process, as proposer, acceptor and learner.

use super::message::{Ballot, Message, Net, Proposal, Step};
use super::settings::Settings;
use crate::model::Role;
use crate::protocols::election::quorum::Quorum;

/// The only timer. It is for a leader's next announcement, and for an undecided process's next ballot.
const TIMER: usize = 0;

/// The variables of one process. It keeps `instance`, `promised` and `accepted` on stable storage.
#[derive(Default)]
pub struct Process {
    /// The latest instance that it knows of. It never goes back to an earlier one, so it keeps nothing of those.
    instance: u64,
    /// The highest ballot that it has promised in this instance.
    promised: Ballot,
    /// The proposal that it has last accepted in this instance.
    accepted: Option<Proposal>,
    phase: Phase,
    /// The acceptors that have agreed to its latest request.
    answers: Quorum,
    /// The number of its ballots over the whole trial, for the measure `ballots`.
    ballots_begun: u64,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    /// It has no ballot under way.
    #[default]
    Idle,
    /// It collects promises for its `ballot`, and keeps the highest proposal that they report.
    Preparing { ballot: Ballot, highest: Option<Proposal> },
    /// It collects acceptances of its proposal.
    Proposing(Proposal),
    /// It knows whom the instance has chosen.
    Learnt { leader: usize },
}

impl Process {
    /// Restores the initial state. The buffers are kept, so that a trial allocates nothing.
    pub(super) fn reset(&mut self) {
        *self = Self { answers: std::mem::take(&mut self.answers), ..Self::default() };
    }

    pub(super) fn ballots_begun(&self) -> u64 {
        self.ballots_begun
    }

    pub(super) fn on_timer(&mut self, settings: &Settings, net: &mut Net) {
        if net.role() == Role::Leader {
            self.announce(settings, net);
        } else {
            self.begin_ballot(settings, net);
        }
    }

    /// Gives up on the present leader, and proposes itself in the next instance.
    pub(super) fn open_next_instance(&mut self, settings: &Settings, net: &mut Net) {
        self.enter_instance(self.instance + 1, net);
        self.begin_ballot(settings, net);
    }

    #[inline]
    pub(super) fn receive(&mut self, from: usize, message: Message, settings: &Settings, net: &mut Net) {
        let Message { instance, step } = message;
        if instance > self.instance {
            self.enter_instance(instance, net);
            schedule_ballot(settings.patience, settings, net);
        }
        if instance < self.instance {
            self.on_step_of_earlier_instance(from, step, net);
        } else if let Phase::Learnt { leader } = self.phase {
            self.on_step_after_learning(from, step, leader, net);
        } else {
            match step {
                Step::Prepare(ballot) => self.on_prepare(from, ballot, settings, net),
                Step::Promise { ballot, accepted } => self.on_promise(from, ballot, accepted, settings, net),
                Step::Accept(proposal) => self.on_accept(from, proposal, settings, net),
                Step::Accepted(ballot) => self.on_accepted(from, ballot, settings, net),
                Step::Reject { promised } => self.on_reject(promised, settings, net),
                Step::Chosen { leader } => self.learn(leader, settings, net),
            }
        }
    }

    fn enter_instance(&mut self, instance: u64, net: &mut Net) {
        self.instance = instance;
        self.promised = Ballot::default();
        self.accepted = None;
        self.phase = Phase::Idle;
        net.assume(Role::Passive);
        net.enter_term(instance);
        net.watch(None);
    }

    fn on_step_of_earlier_instance(&self, from: usize, step: Step, net: &mut Net) {
        if matches!(step, Step::Prepare(_) | Step::Accept(_) | Step::Chosen { .. }) {
            self.refuse(from, net);
        }
    }

    /// Tells a process that is behind whom this instance has chosen, or else which ballot it must beat.
    fn refuse(&self, to: usize, net: &mut Net) {
        let step = match self.phase {
            Phase::Learnt { leader } => Step::Chosen { leader },
            _ => Step::Reject { promised: self.promised },
        };
        net.send(to, self.message(step));
    }

    /// A message with a step of its current instance.
    fn message(&self, step: Step) -> Message {
        Message { instance: self.instance, step }
    }
}

/// The proposer.
impl Process {
    /// Asks all acceptors to promise a ballot above any that it has promised itself.
    pub(super) fn begin_ballot(&mut self, settings: &Settings, net: &mut Net) {
        let ballot = Ballot { round: self.promised.round + 1, proposer_id: net.id() };
        self.promised = ballot;
        self.phase = Phase::Preparing { ballot, highest: self.accepted };
        self.ballots_begun += 1;
        net.assume(Role::Candidate);
        self.ask_all(Step::Prepare(ballot), settings, net);
    }

    fn on_promise(
        &mut self,
        acceptor: usize,
        promised: Ballot,
        reported: Option<Proposal>,
        settings: &Settings,
        net: &mut Net,
    ) {
        let Phase::Preparing { ballot, highest } = self.phase else { return };
        if promised != ballot {
            return;
        }
        let highest = highest.max(reported);
        self.phase = Phase::Preparing { ballot, highest };
        self.answers.add(acceptor);
        if self.answers.is_majority() {
            // A value that has been accepted may already be chosen, so it proposes itself only if there is none.
            let leader = highest.map_or(net.me(), |proposal| proposal.leader);
            self.propose(Proposal { ballot, leader }, settings, net);
        }
    }

    fn propose(&mut self, proposal: Proposal, settings: &Settings, net: &mut Net) {
        // It counts itself among the acceptors, and may have promised a higher ballot meanwhile.
        if proposal.ballot < self.promised {
            self.back_off(settings, net);
            return;
        }
        self.accepted = Some(proposal);
        self.phase = Phase::Proposing(proposal);
        self.ask_all(Step::Accept(proposal), settings, net);
    }

    fn on_accepted(&mut self, acceptor: usize, accepted: Ballot, settings: &Settings, net: &mut Net) {
        let Phase::Proposing(Proposal { ballot, leader }) = self.phase else { return };
        if accepted != ballot {
            return;
        }
        self.answers.add(acceptor);
        if self.answers.is_majority() {
            self.learn(leader, settings, net);
            if leader != net.me() {
                net.send(leader, self.message(Step::Chosen { leader }));
            }
        }
    }

    fn on_reject(&mut self, rival: Ballot, settings: &Settings, net: &mut Net) {
        let own = match self.phase {
            Phase::Preparing { ballot, .. } => ballot,
            Phase::Proposing(proposal) => proposal.ballot,
            Phase::Idle | Phase::Learnt { .. } => return,
        };
        if rival > own {
            // A higher promise is always safe, and it lifts the next ballot above the rival's.
            self.promised = self.promised.max(rival);
            self.back_off(settings, net);
        }
    }

    /// Sends a request to all acceptors, and plans another ballot in case no majority agrees.
    fn ask_all(&mut self, request: Step, settings: &Settings, net: &mut Net) {
        self.answers.open(net);
        net.broadcast(self.message(request));
        schedule_ballot(settings.patience, settings, net);
    }

    fn back_off(&mut self, settings: &Settings, net: &mut Net) {
        self.phase = Phase::Idle;
        net.assume(Role::Passive);
        schedule_ballot(0, settings, net);
    }
}

/// The acceptor.
impl Process {
    fn on_prepare(&mut self, proposer: usize, ballot: Ballot, settings: &Settings, net: &mut Net) {
        if ballot < self.promised {
            self.refuse(proposer, net);
            return;
        }
        self.promised = ballot;
        net.send(proposer, self.message(Step::Promise { ballot, accepted: self.accepted }));
        self.give_proposer_time(settings, net);
    }

    fn on_accept(&mut self, proposer: usize, proposal: Proposal, settings: &Settings, net: &mut Net) {
        if proposal.ballot < self.promised {
            self.refuse(proposer, net);
            return;
        }
        self.promised = proposal.ballot;
        self.accepted = Some(proposal);
        net.send(proposer, self.message(Step::Accepted(proposal.ballot)));
        self.give_proposer_time(settings, net);
    }

    /// Puts off its next ballot so that another's can finish, unless it has a ballot under way itself.
    fn give_proposer_time(&self, settings: &Settings, net: &mut Net) {
        if let Phase::Idle = self.phase {
            schedule_ballot(settings.patience, settings, net);
        }
    }
}

/// The learner.
impl Process {
    fn learn(&mut self, leader: usize, settings: &Settings, net: &mut Net) {
        self.phase = Phase::Learnt { leader };
        if leader == net.me() {
            net.lead_term(self.instance);
            self.announce(settings, net);
        } else {
            net.assume(Role::Passive);
            net.cancel_timer(TIMER);
            net.watch(Some(leader));
        }
    }

    /// Tells all that it leads. It does so again and again, so that a former leader that was cut off steps down.
    fn announce(&self, settings: &Settings, net: &mut Net) {
        net.broadcast(self.message(Step::Chosen { leader: net.me() }));
        net.set_timer(TIMER, settings.announce_every);
    }

    fn on_step_after_learning(&self, from: usize, step: Step, learnt: usize, net: &mut Net) {
        match step {
            Step::Prepare(_) | Step::Accept(_) => self.refuse(from, net),
            // The monitor sees only chosen processes that come to lead. This check also sees those that are down.
            Step::Chosen { leader } if leader != learnt => net.report_violation("an instance has two values"),
            Step::Chosen { .. } | Step::Promise { .. } | Step::Accepted(_) | Step::Reject { .. } => {}
        }
    }
}

/// Sets the timer for the next ballot to `min_wait` ticks plus a random back-off.
fn schedule_ballot(min_wait: u64, settings: &Settings, net: &mut Net) {
    let wait = net.random_between(min_wait, min_wait + settings.max_backoff);
    net.set_timer(TIMER, wait);
}
