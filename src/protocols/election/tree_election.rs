//! Election on a tree, from the leaves inward (saturation, as in Santoro 2007).
//!
//! A process that has heard from all its neighbours but one sends its id to that one, so the leaves send at once.
//! Two messages cross on the last link, and the end of that link with the greater id has won.

use super::claim::{DERIVED, MeanClaim, partial_formula, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use super::size::diameter;
use crate::error::InputError;
use crate::model::Relation::Equals;
use crate::model::{Claim, Description, Exact, Formula, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::{Growth, Law};

/// The tree election at one point.
pub struct TreeElection {
    known: KnownCosts,
}

/// The variables of one process.
#[derive(Default)]
pub struct Process {
    /// For each port, whether a message has come from that neighbour.
    has_heard: Vec<bool>,
    /// The number of neighbours that it has not heard from.
    missing: usize,
}

/// The sender's id.
#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

type Net = Context<Id>;

impl Election for TreeElection {
    const NAME: &str = "tree-election";
    const SUMMARY: &str = "election on a tree, from the leaves inward";
    const NEEDS: Needs = Needs::on(Shape::Tree).all_starting();

    type State = Process;
    type Message = Id;

    fn declare(description: &mut Description) {
        description.claims = claims();
        description.define("D", "the diameter of the tree");
        set_growth(description, MESSAGES, growth_of_messages);
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self { known: known_costs(point) })
    }

    fn boot(&self, process: &mut Process, net: &mut Net) {
        let neighbours = net.peers().len();
        process.has_heard.clear();
        process.has_heard.resize(neighbours, false);
        process.missing = neighbours;
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        net.assume(Role::Candidate);
        if process.missing == 1 {
            process.send_to_last_neighbour(net);
        }
    }

    fn receive(&self, process: &mut Process, from: usize, Id(id): Id, net: &mut Net) {
        let Some(port) = net.graph().port(net.me(), from) else { return };
        let is_first_from_port = process.has_heard.get(port) == Some(&false);
        if !is_first_from_port {
            return;
        }
        process.has_heard[port] = true;
        process.missing -= 1;
        if process.missing == 1 {
            process.send_to_last_neighbour(net);
        } else if process.missing == 0 {
            // This message has crossed the process's own.
            let role = if net.id() > id { Role::Leader } else { Role::Passive };
            net.assume(role);
        }
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}

impl Process {
    /// Sends its id to the one neighbour that it has not heard from.
    fn send_to_last_neighbour(&self, net: &mut Net) {
        if let Some(port) = self.has_heard.iter().position(|&has_heard| !has_heard) {
            net.send(net.peers()[port], Id(net.id()));
        }
    }
}

fn claims() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "tree-election-messages",
            statement: "Messages",
            source: "Santoro 2007",
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::of_law(1.0, Law::Linear),
        }
        .only_if(network::is_faultless),
        MeanClaim {
            id: "tree-election-time",
            statement: "Constant delay: time",
            source: DERIVED,
            measure: TIME,
            relation: Equals,
            formula: partial_formula("(D + 1)T/2", mean_time),
        }
        .only_if(|point| mean_time(point).is_some()),
    ]
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    network::is_faultless(point).then(|| Law::Linear.into())
}

fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::default();
    if network::is_faultless(point) {
        known.add(MESSAGES, Cost::count(point.n() as f64));
    }
    if let Some(mean) = mean_time(point) {
        let time = Exact::sure(1.0).times(mean);
        let cost = if has_two_centres(point) { Cost::Always(time) } else { Cost::OnAverage(time) };
        known.add(TIME, cost);
    }
    known
}

/// The mean time under a constant delay.
///
/// If the tree has two centres, both know after (D + 1)/2 delays. A lone centre knows after D/2 delays, and the
/// neighbour that it has written to knows one delay later. Random ids give those two even chances to win.
fn mean_time(point: &Point) -> Option<f64> {
    if !network::is_faultless(point) {
        return None;
    }
    let delay = network::constant_delay(point)?;
    let diameter = diameter(point)?;
    (point.is("id-order", "random") || has_two_centres(point)).then_some((diameter + 1.0) / 2.0 * delay)
}

/// A tree has two centres if its diameter is odd, and otherwise one.
fn has_two_centres(point: &Point) -> bool {
    diameter(point).is_some_and(|diameter| diameter % 2.0 == 1.0)
}
