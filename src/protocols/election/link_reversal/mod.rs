//! Election by link reversal in a changing network (Ingram et al. 2013).
//!
//! Each process has a *height*, and each link points from its higher end to its lower, so that the links lead downhill
//! to the leader. A process other than the leader that has no way down is a *sink*. One that loses its last way down
//! starts a search by rising to a new *reference level*, which spreads and is reflected at dead ends. If the search
//! comes back from every side, the leader is out of reach and the searcher elects itself. Where the followers of two
//! leaders meet, the later election prevails, and then the lesser id. Times are those of logical clocks.
//!
//! At first each process leads itself. Links must be FIFO and lose nothing while they are up. Once the changes stop,
//! each connected part ends with one leader.
//!
//! - [`height`] defines heights and their order.
//! - [`view`] keeps what a process knows of its own height and its neighbours'.
//! - [`process`] has the message and the rules.
//! - [`claims`] says how long the election takes if nothing changes.

mod claims;
mod height;
mod process;
mod view;

use self::process::{Net, Process, Update};
use super::costs::KnownCosts;
use crate::error::InputError;
use crate::model::{Description, Exact, Point, Statistic};
use crate::network::{Election, Needs, Resilience, Safety, Setup, Shape, World};

/// The link-reversal election at one point.
pub struct LinkReversal {
    known: KnownCosts,
}

impl Election for LinkReversal {
    const NAME: &str = "link-reversal";
    const SUMMARY: &str = "Ingram et al.'s election by link reversal, for networks whose links come and go";
    const NEEDS: Needs = Needs::on(Shape::Changing).all_starting().with_failover();

    type State = Process;
    type Message = Update;

    fn declare(description: &mut Description) {
        description.claims = claims::all();
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self { known: claims::known_costs(point) })
    }

    fn boot(&self, process: &mut Process, _: &mut Net) {
        process.reset();
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        process.start(net);
    }

    fn receive(&self, process: &mut Process, from: usize, update: Update, net: &mut Net) {
        process.on_update(from, update, net);
    }

    fn on_link_change(&self, process: &mut Process, peer: usize, up: bool, net: &mut Net) {
        if up {
            process.on_link_up(peer, net);
        } else {
            process.on_link_down(peer, net);
        }
    }

    fn restart(&self, process: &mut Process, net: &mut Net) {
        process.restart(net);
    }

    fn safety(&self) -> Safety {
        Safety::Eventual
    }

    fn resilience(&self) -> Resilience {
        Resilience { duplication: true, quorum: Some(1), ..Resilience::NONE }
    }

    /// If no process is a sink, every way downhill ends at a leader.
    fn check_final_state(&self, processes: &[Process], world: &mut World) {
        if (0..world.n()).any(|process| world.is_up(process) && is_sink(process, processes, world)) {
            world.report_violation("a process ends with no way down to its leader");
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}

/// Whether a process is a sink by the true links and heights, whatever it believes of them.
fn is_sink(process: usize, processes: &[Process], world: &World) -> bool {
    let height = processes[process].height();
    let has_way_down = world.graph().peers(process).iter().any(|&peer| height.drains_to(&processes[peer].height()));
    !height.leads() && !has_way_down
}
