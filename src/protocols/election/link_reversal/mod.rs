//! Election by link reversal in a changing network (Ingram et al. 2013).
//!
//! Each process has a height, and the links lead downhill to the leader. One that loses its last way down starts a
//! search by rising to a new level, which spreads and is reflected at dead ends. If it comes back from every side, the
//! leader is out of reach and the searcher elects itself. Where two leaders' followers meet, the later election
//! prevails, and then the lesser id. Times are those of logical clocks.
//!
//! At first each process leads itself. Links must be FIFO and lose nothing while they are up. Once the changes stop,
//! each connected part ends with one leader.

mod height;

use std::fmt;

use self::height::{Height, Level, View};
use super::costs::{Count, KnownCosts, live};
use crate::error::InputError;
use crate::model::Relation::AtMost;
use crate::model::{Assertion, Claim, Description, Exact, Formula, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Safety, Setup, Shape, World};

/// The link-reversal election at one point.
pub struct LinkReversal(KnownCosts);

#[derive(Clone, Copy)]
pub struct Update {
    height: Height,
    clock: u64,
}

impl fmt::Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.height.fmt(f)
    }
}

#[derive(Default)]
pub struct Process {
    view: View,
    /// Lamport's clock, which is on stable storage.
    clock: u64,
}

impl Process {
    fn tell(&self, peer: usize, net: &mut Context<Update>) {
        net.send(peer, Update { height: self.view.own(), clock: self.clock });
    }

    fn move_to(&mut self, height: Height, net: &mut Context<Update>) {
        self.view.set_own(height);
        let leader = net.with_id(height.reign.leader);
        net.assume(if height.leads() { Role::Leader } else { Role::Passive });
        net.follow(leader);
        self.view.peers().for_each(|peer| self.tell(peer, net));
    }

    fn move_to_level(&mut self, level: Level, offset: i64, net: &mut Context<Update>) {
        self.move_to(Height { level, offset, ..self.view.own() }, net);
    }

    fn elect_self(&mut self, net: &mut Context<Update>) {
        self.move_to(Height::elected(net.id(), self.clock), net);
    }

    fn start_search(&mut self, net: &mut Context<Update>) {
        net.note(format_args!("starts a search"));
        self.move_to_level(Level { began: self.clock, origin: net.id(), reflected: false }, 0, net);
    }

    /// What a sink does when a neighbour on the level `heard` has told its height.
    fn rise(&mut self, heard: Level, net: &mut Context<Update>) {
        let level = self.view.neighbours().map(|other| other.level).fold(heard, Level::max);
        if self.view.neighbours().any(|other| other.level != level) {
            let on_level = self.view.neighbours().filter(|other| other.level == level);
            let lowest = on_level.map(|other| other.offset).fold(i64::MAX, i64::min);
            self.move_to_level(level, lowest - 1, net);
        } else if level.began > 0 && !level.reflected {
            net.note(format_args!("reflects the search"));
            self.move_to_level(Level { reflected: true, ..level }, 0, net);
        } else if level.reflected && level.origin == net.id() {
            self.elect_self(net);
        } else {
            self.start_search(net);
        }
    }
}

impl Election for LinkReversal {
    const NAME: &str = "link-reversal";
    const SUMMARY: &str = "Ingram et al.'s election by link reversal, for networks whose links come and go";
    const NEEDS: Needs = Needs::on(Shape::Changing).all_starting().with_failover();

    type State = Process;
    type Message = Update;

    fn declare(description: &mut Description) {
        let longest_path = Formula::new(1.0, "(N − 1)T", |point| (point.n() - 1) as f64 * network::mean_delay(point));
        description.claims = vec![
            Claim::new("link-reversal-still", "No changes: time", "derived", Assertion::Mean(AtMost, longest_path))
                .only_if(is_plain_flood),
        ];
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let farthest = match point.value("topology").name() {
            _ if !is_plain_flood(point) => None,
            "complete" => Some(u64::from(live(point) > 1)),
            "ring" if network::is_faultless(point) => Some(point.n() / 2),
            "line" if network::has_sorted_ids(point) => Some(live(point) - 1),
            _ => None,
        };
        Ok(Self(KnownCosts::new(point, farthest.map(|hops| Count::Always(hops as f64)), None)))
    }

    fn boot(&self, process: &mut Process, _: &mut Context<Update>) {
        process.view.unlink_all();
        process.clock = 0;
    }

    fn start(&self, process: &mut Process, net: &mut Context<Update>) {
        net.peers().iter().for_each(|&peer| process.view.link(peer));
        process.elect_self(net);
    }

    /// To the others a crash is the loss of its links, so it comes back as one that has lost them all.
    fn restart(&self, process: &mut Process, net: &mut Context<Update>) {
        process.clock += 1;
        process.view.unlink_all();
        process.elect_self(net);
    }

    fn relink(&self, process: &mut Process, peer: usize, up: bool, net: &mut Context<Update>) {
        process.clock += 1;
        if up {
            process.view.link(peer);
            return process.tell(peer, net);
        }
        process.view.unlink(peer);
        if process.view.neighbours().next().is_none() {
            process.elect_self(net);
        } else if process.view.is_sink() {
            process.start_search(net);
        }
    }

    fn receive(&self, process: &mut Process, from: usize, update: Update, net: &mut Context<Update>) {
        process.clock = process.clock.max(update.clock) + 1;
        let (own, heard) = (process.view.own(), update.height);
        if !process.view.record(from, heard) {
            return;
        }
        if heard.reign < own.reign {
            process.move_to(Height { offset: heard.offset + 1, id: own.id, ..heard }, net);
        } else if heard.reign > own.reign {
            process.tell(from, net);
        } else if process.view.is_sink() {
            process.rise(heard.level, net);
        }
    }

    fn safety(&self) -> Safety {
        Safety::Eventual
    }

    /// With no sink but the leader, every way downhill ends there.
    fn check(&self, processes: &[Process], world: &mut World) {
        let height = |process: usize| processes[process].view.own();
        let is_stranded = |process: usize| {
            let drains = world.graph().peers(process).iter().any(|&peer| height(process).drains_to(&height(peer)));
            world.is_up(process) && !height(process).leads() && !drains
        };
        if (0..world.n()).any(is_stranded) {
            world.violate("a process ends with no way down to its leader");
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.0.exact(measure, statistic)
    }

    fn resilience(&self) -> Resilience {
        Resilience { duplication: true, quorum: Some(1), ..Resilience::NONE }
    }
}

/// Whether all that happens is that the least id of each part spreads, by a hop in each delay.
fn is_plain_flood(point: &Point) -> bool {
    network::is_reliable(point) && point.is("delay", "const")
}
