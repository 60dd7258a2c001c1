//! Flooding the greatest id through a connected graph (FloodMax and OptFloodMax in Lynch 1996).
//!
//! With the variant `rounds`, all processes know the diameter D. In each round a process sends its neighbours the
//! greatest id that it has seen, and waits for theirs. After D rounds, the one that has seen no greater id has won.
//!
//! With `improving`, a process passes an id on only if it is the greatest so far, and leads while that is its own.
//! Nobody learns that the election is over, so it counts as decided when the last process changes its mind.
//!
//! In both, a process that is no starter sleeps until its first message.

use super::claim::{DERIVED, MeanClaim, partial_formula, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use super::size::{diameter, link_count};
use crate::error::InputError;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Choice, Claim, Description, Exact, Parameter, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Resilience, Safety, Setup, Shape};
use crate::stats::{Growth, Law};

const SOURCE: &str = "Lynch 1996";

/// Flooding at one point.
pub struct FloodMax {
    variant: Variant,
    known: KnownCosts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variant {
    Rounds,
    Improving,
}

/// The variables of one process. The variant `improving` needs only `max`.
#[derive(Default)]
pub struct Process {
    /// The greatest id that it has seen. It has none while it sleeps.
    max: Option<u32>,
    round: u32,
    /// For each port, the latest round that the neighbour is known to have reached.
    /// A neighbour's message says all that its earlier ones do, so their order does not matter.
    neighbour_rounds: Vec<u32>,
    /// The number of neighbours that are not yet known to have reached `round`.
    missing: usize,
}

/// The greatest id that the sender has seen.
#[derive(Clone, Copy, Debug)]
pub enum Message {
    /// The message of the variant `improving`.
    Max(u32),
    /// The message of the variant `rounds`.
    Round { number: u32, max: u32 },
}

type Net = Context<Message>;

impl Election for FloodMax {
    const NAME: &str = "flood-max";
    const SUMMARY: &str = "flooding the greatest id through a connected graph";
    const NEEDS: Needs = Needs::on(Shape::Connected);

    type State = Process;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("rounds", "all send in each of D rounds, where D is the diameter"),
            Choice::new("improving", "an id is passed on only if it is the greatest so far"),
        ];
        let variant = Parameter::variant("when a process sends", variants);
        description.parameters.push(variant.or("rounds"));
        description.stream_version = 2;
        description.claims = claims_of_rounds();
        description.claims.extend(claims_of_improving());
        description.define("m", "the number of links");
        description.define("D", "the diameter of the graph");
        set_growth(description, TIME, growth_of_time);
        set_growth(description, MESSAGES, growth_of_messages);
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let variant = if is_in_rounds(point) { Variant::Rounds } else { Variant::Improving };
        Ok(Self { variant, known: known_costs(point) })
    }

    fn boot(&self, process: &mut Process, _: &mut Net) {
        process.max = None;
        process.round = 0;
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        match self.variant {
            Variant::Rounds => process.begin_rounds(net),
            Variant::Improving => process.improve(net.me(), net.id(), net),
        }
    }

    fn receive(&self, process: &mut Process, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Round { number, max } => process.on_round(from, number, max, net),
            Message::Max(id) => process.on_max(from, id, net),
        }
    }

    fn safety(&self) -> Safety {
        match self.variant {
            Variant::Rounds => Safety::Unique,
            Variant::Improving => Safety::Eventual,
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

/// The rules of the variant `rounds`.
impl Process {
    fn begin_rounds(&mut self, net: &mut Net) {
        self.max = Some(net.id());
        self.neighbour_rounds.clear();
        self.neighbour_rounds.resize(net.peers().len(), 0);
        net.assume(Role::Candidate);
        self.next_round(net);
    }

    /// Begins the next round, or decides if round D is over.
    fn next_round(&mut self, net: &mut Net) {
        let max = self.max.unwrap_or(net.id());
        self.round += 1;
        self.missing = self.neighbour_rounds.iter().filter(|&&round| round < self.round).count();
        if self.round as usize <= net.diameter() {
            net.broadcast(Message::Round { number: self.round, max });
        } else if max == net.id() {
            net.assume(Role::Leader);
        }
    }

    fn on_round(&mut self, from: usize, round: u32, max: u32, net: &mut Net) {
        if self.max.is_none() {
            self.begin_rounds(net);
        }
        let Some(port) = net.graph().port(net.me(), from) else { return };
        if Some(max) > self.max {
            self.max = Some(max);
            net.assume(Role::Passive);
        }
        let known_round = self.neighbour_rounds[port];
        let has_caught_up = known_round < self.round && round >= self.round;
        self.missing -= usize::from(has_caught_up);
        self.neighbour_rounds[port] = known_round.max(round);
        // No neighbour sends a round beyond D, so this loop stops after round D.
        while self.missing == 0 {
            self.next_round(net);
        }
    }
}

/// The rules of the variant `improving`.
impl Process {
    fn on_max(&mut self, from: usize, id: u32, net: &mut Net) {
        if self.max.is_none() && id < net.id() {
            // A sleeping process enters its own id in place of a lower one.
            self.improve(net.me(), net.id(), net);
        } else {
            self.improve(from, id, net);
        }
    }

    /// If `id` is the greatest so far, follows its owner and tells every neighbour except the one that it came `from`.
    fn improve(&mut self, from: usize, id: u32, net: &mut Net) {
        if Some(id) <= self.max {
            return;
        }
        self.max = Some(id);
        let leader = net.process_with_id(id);
        let role = if leader == net.me() { Role::Leader } else { Role::Passive };
        net.assume(role);
        net.follow(leader);
        net.broadcast_except(from, Message::Max(id));
    }
}

fn claims_of_rounds() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "flood-max-time",
            statement: "rounds: time in lock step",
            source: SOURCE,
            measure: TIME,
            relation: Equals,
            formula: partial_formula("D·T", crossing_time),
        }
        .only_if(|point| is_in_rounds(point) && is_lock_step(point) && crossing_time(point).is_some()),
        MeanClaim {
            id: "flood-max-messages",
            statement: "rounds: messages in lock step",
            source: SOURCE,
            measure: MESSAGES,
            relation: Equals,
            formula: partial_formula("2mD", messages_of_all_rounds),
        }
        .only_if(|point| is_in_rounds(point) && is_lock_step(point) && messages_of_all_rounds(point).is_some()),
        MeanClaim {
            id: "flood-max-bound",
            statement: "rounds: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: AtMost,
            formula: partial_formula("2mD", messages_of_all_rounds),
        }
        .only_if(|point| is_in_rounds(point) && network::is_reliable(point) && messages_of_all_rounds(point).is_some()),
    ]
}

fn claims_of_improving() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "flood-max-improving-time",
            statement: "improving: time in lock step",
            source: DERIVED,
            measure: TIME,
            relation: AtMost,
            formula: partial_formula("D·T", crossing_time),
        }
        .only_if(|point| is_improving(point) && is_lock_step(point) && crossing_time(point).is_some()),
        MeanClaim {
            id: "flood-max-improving-bound",
            statement: "improving: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: AtMost,
            formula: partial_formula("2mN", messages_of_all_ids),
        }
        .only_if(|point| is_improving(point) && network::is_reliable(point) && messages_of_all_ids(point).is_some()),
    ]
}

fn growth_of_time(point: &Point) -> Option<Growth> {
    let has_linear_diameter = point.is("topology", "ring") || point.is("topology", "line");
    // The slowest of many paths through random delays falls short of its limit by about the cube root of its length.
    let corrections = [Law::power(1.0 / 3.0), Law::Bounded, Law::power(-1.0 / 3.0)];
    (has_linear_diameter && is_in_rounds(point)).then(|| Growth::new(Law::Linear, &corrections))
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    let is_quadratic = point.is("topology", "line") || point.is("topology", "complete");
    (is_quadratic && is_in_rounds(point) && is_lock_step(point)).then(|| Growth::in_whole_powers(Law::Square))
}

fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::default();
    if !is_in_rounds(point) {
        return known;
    }
    if is_lock_step(point)
        && let Some(time) = crossing_time(point)
        && let Some(messages) = messages_of_all_rounds(point)
    {
        known.add(TIME, Cost::Always(Exact::sure(1.0).times(time)));
        known.add(MESSAGES, Cost::count(messages));
    } else if let Some(messages) = messages_of_only_round(point) {
        known.add(MESSAGES, Cost::count(messages));
    }
    known
}

fn is_in_rounds(point: &Point) -> bool {
    point.is("variant", "rounds")
}

fn is_improving(point: &Point) -> bool {
    point.is("variant", "improving")
}

/// Whether all processes go through each round together. If not, the winner can finish while others lag behind.
fn is_lock_step(point: &Point) -> bool {
    network::is_faultless(point) && network::all_live_processes_start(point) && point.is("delay", "const")
}

/// The time that an id takes to cross the graph under a constant delay.
fn crossing_time(point: &Point) -> Option<f64> {
    Some(network::constant_delay(point)? * diameter(point)?)
}

/// Each round sends one message each way over each link.
fn messages_of_all_rounds(point: &Point) -> Option<f64> {
    Some(2.0 * link_count(point)? * diameter(point)?)
}

/// With `improving`, each id goes at most once each way over each link.
fn messages_of_all_ids(point: &Point) -> Option<f64> {
    Some(2.0 * link_count(point)? * point.n() as f64)
}

/// A complete graph needs one round. If all processes start, its messages are sent at once, whatever the delays.
fn messages_of_only_round(point: &Point) -> Option<f64> {
    let n = point.n() as f64;
    let has_full_degree = point.get("degree").is_some() && point.number("degree").to_f64() >= n - 1.0;
    // This test comes first, so that a large sparse graph is not built only to count its links.
    let may_be_complete = point.is("topology", "complete") || has_full_degree;
    if !(may_be_complete && network::is_faultless(point) && network::all_live_processes_start(point)) {
        return None;
    }
    let links = link_count(point)?;
    let is_complete = links == n * (n - 1.0) / 2.0;
    is_complete.then_some(2.0 * links)
}
