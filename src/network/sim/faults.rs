//! Carrying out the timeline and the processes' travel.

use super::log::Logged;
use super::world::{Health, News, Process, Signal, TIMERS, World};
use crate::model::Role;
use crate::network::config::timeline::{Target, Verb, Who};
use crate::random::below;

/// Why a fault waits for a leader: to be given its time, or because that has come.
#[derive(Clone, Copy)]
pub(crate) enum Wait {
    ToPlan,
    ToStrike,
}

impl World {
    /// Schedules the first fault and the first move.
    pub(crate) fn plan(&mut self) {
        if self.setup.defers_faults {
            self.awaits_leader = Some(Wait::ToPlan)
        } else {
            self.schedule_fault()
        }
        self.outbox.extend(self.setup.motion.map(|_| (self.setup.delay.mean(), 0, Signal::Travel)));
    }

    /// Whether no fault and no move is still to come.
    pub(crate) fn is_left_alone(&self) -> bool {
        self.faults_done == self.setup.faults.len()
            && self.setup.motion.is_none_or(|(_, moves)| self.moves_done == moves)
    }

    /// Whether the next fault has a time of its own, which is still to come.
    pub(crate) fn awaits_timed_fault(&self) -> bool {
        self.setup.faults.get(self.faults_done).is_some_and(|(_, time)| time.is_some_and(|[_, last]| self.now < last))
    }

    /// Whether a fault that is aimed at the leader has yet to happen.
    pub(crate) fn leader_is_doomed(&self) -> bool {
        self.setup.faults[self.faults_done..].iter().any(|(fault, _)| fault.strikes_leader())
    }

    /// Whether the latest fault took something away, rather than gave it back.
    pub(crate) fn last_fault_harms(&self) -> bool {
        self.setup.faults[..self.faults_done].last().is_some_and(|(fault, _)| fault.verb.harms())
    }

    /// The least time for which a fault without a time waits. Within a duration, all fit into its first half.
    fn calm_spell(&self) -> u64 {
        let fitting = self.setup.duration.map(|duration| duration / (4 * self.setup.faults.len() as u64));
        self.rest.min(fitting.unwrap_or(u64::MAX)).max(1)
    }

    fn schedule_fault(&mut self) {
        let Some((fault, time)) = self.setup.faults.get(self.faults_done) else { return };
        let due = match *time {
            Some([first, last]) => self.between(first, last).max(self.now),
            None if fault.needs_leader() && self.leaders != 1 => {
                return self.awaits_leader = Some(Wait::ToPlan);
            }
            // Its phase among the protocol's own timers is left to chance.
            None => self.now.saturating_add(self.between(self.calm_spell(), 2 * self.calm_spell() - 1)),
        };
        self.outbox.push((due, 0, Signal::Fault));
    }

    /// Lets a fault that waits for a leader go on, if there is one.
    pub(crate) fn wake_timeline(&mut self) {
        match self.awaits_leader.take_if(|_| self.leaders == 1) {
            Some(Wait::ToPlan) => self.schedule_fault(),
            Some(Wait::ToStrike) => self.outbox.push((self.now, 0, Signal::Fault)),
            None => {}
        }
    }

    fn leader(&self) -> Option<usize> {
        [self.latest_leader].into_iter().chain(0..self.setup.n).find(|&process| self.role_of(process).is_privileged())
    }

    /// Carries out the next fault.
    pub(crate) fn strike(&mut self) {
        let leader = self.leader();
        let (fault, _) = &self.setup.faults[self.faults_done];
        if fault.needs_leader() && leader.is_none() {
            return self.awaits_leader = Some(Wait::ToStrike);
        }
        let verb = fault.verb;
        let mut struck = std::mem::take(&mut self.spare);
        self.find_targets(leader, &mut struck);
        if verb == Verb::Cut {
            for ends in struck.chunks_exact(2) {
                self.cut_links.push((ends[0].min(ends[1]), ends[0].max(ends[1])));
                self.log.add(self.now, || Logged::Note(ends[0], format!("loses its link to {}", ends[1])));
            }
        } else {
            struck.iter().for_each(|&process| self.befall(process, verb));
        }
        self.spare = struck;
        if verb == Verb::Repair {
            self.cut_links.clear();
        }
        if verb == Verb::Repair || verb.harms_links() {
            self.log.add(self.now, || Logged::Remark(self.setup.faults[self.faults_done].0.to_string()));
        }
        self.troubled = true;
        self.faults_done += 1;
        self.relink(true);
        self.schedule_fault();
    }

    /// Fills `struck` with the processes that the next fault names; for a cut, with the ends of each link.
    /// A follower that cannot be found is left out, and its link with it.
    fn find_targets(&mut self, leader: Option<usize>, struck: &mut Vec<usize>) {
        struck.clear();
        let fault = &self.setup.faults[self.faults_done].0;
        if fault.target == Target::All {
            return struck.extend(0..self.setup.n);
        }
        let group_size = if fault.verb == Verb::Cut { 2 } else { 1 };
        for group in fault.named().chunks(group_size) {
            let first = struck.len();
            // Followers come last, so that one at the end of a link can be a neighbour of the other end.
            struck.extend(group.iter().filter_map(|who| if *who == Who::Leader { leader } else { who.number() }));
            for _ in group.iter().filter(|who| **who == Who::Follower) {
                let can_be_picked = |process: &usize| {
                    let state = self.processes[*process];
                    let is_free = !struck.contains(process) && !fault.named().contains(&Who::Process(*process));
                    let is_neighbour = struck.get(first).is_none_or(|&end| self.graph.port(end, *process).is_some());
                    state.health == Health::Up && !state.role.is_privileged() && is_free && is_neighbour
                };
                let mut followers = (self.setup.first_site..self.setup.n).filter(can_be_picked);
                let count = followers.clone().count() as u64;
                let picked = (count > 0).then(|| followers.nth(below(&mut self.rng, count) as usize)).flatten();
                struck.extend(picked);
            }
            if struck.len() < first + group_size {
                struck.truncate(first);
            }
        }
    }

    fn befall(&mut self, process: usize, verb: Verb) {
        let now = self.now;
        let state = &mut self.processes[process];
        let mut note = |what: &str| self.log.add(now, || Logged::Note(process, what.to_owned()));
        let (health, shown) = match (verb, state.health) {
            (Verb::Crash, Health::Up | Health::Paused | Health::Booting) => (Health::Crashed, Role::Crashed),
            (Verb::Restart, Health::Crashed) => (Health::Booting, Role::Passive),
            (Verb::Pause, Health::Up) => (Health::Paused, Role::Paused),
            (Verb::Resume, Health::Paused) => (Health::Up, state.role),
            (Verb::Partition, _) => {
                state.side = self.faults_done as u32 + 1;
                return note("is cut off");
            }
            (Verb::Mute, _) => {
                state.is_mute = true;
                return note("can no longer send");
            }
            (Verb::Deafen, _) => {
                state.is_deaf = true;
                return note("can no longer receive");
            }
            (Verb::Repair, _) if state.side > 0 || state.is_mute || state.is_deaf => {
                *state = Process { side: 0, is_mute: false, is_deaf: false, ..*state };
                return note("is joined to the others again");
            }
            _ => return,
        };
        state.health = health;
        self.log.add(now, || Logged::Role(process, shown));
        if verb == Verb::Crash {
            self.change_role(process, Role::Passive, 0);
            self.stop_watching(process);
            (0..TIMERS).for_each(|timer| _ = self.restamp(process, timer));
        }
        self.outbox.extend((verb == Verb::Restart).then_some((now, process, Signal::Restart)));
    }

    /// Moves the processes on by one step.
    pub(crate) fn travel(&mut self) {
        let Some((speed, moves)) = self.setup.motion else { return };
        self.field.travel(speed, &mut self.rng);
        self.describe_places();
        self.moves_done += 1;
        self.outbox.extend((self.moves_done < moves).then_some((
            self.now + self.setup.delay.mean(),
            0,
            Signal::Travel,
        )));
        if self.setup.notices {
            self.field.connect(&mut self.sound[0]);
        }
        self.relink(false);
    }

    /// Makes the graph that of the links that work, and leaves the former one as the spare.
    pub(crate) fn find_working_links(&mut self) {
        let mut working = std::mem::take(&mut self.sound[1]);
        working.rebuild(self.setup.n, self.sound[0].links().filter(|&(a, b)| self.works(a, b)));
        self.sound[1] = std::mem::replace(&mut self.graph, working);
    }

    /// Whether two processes are up, and can reach each other both ways.
    pub(crate) fn works(&self, a: usize, b: usize) -> bool {
        self.is_up(a) && self.is_up(b) && self.reaches(a, b) && self.reaches(b, a)
    }

    /// Tells the monitor of a change, and if they ask for it both ends of each link that it affects.
    fn relink(&mut self, is_fault: bool) {
        self.news.push(News::Upset { is_fault });
        if !self.setup.notices {
            return;
        }
        self.find_working_links();
        for (graph, other, up) in [(&self.sound[1], &self.graph, false), (&self.graph, &self.sound[1], true)] {
            for (a, b) in graph.links().filter(|&(a, b)| other.port(a, b).is_none()) {
                self.log.add(self.now, || Logged::Link(a, b, up));
                self.outbox.extend(
                    [(a, b), (b, a)].map(|(end, peer)| (self.now, end, Signal::Link { peer: peer as u32, up })),
                );
            }
        }
    }
}
