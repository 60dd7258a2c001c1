//! Flooding the greatest id through a connected graph (FloodMax and OptFloodMax in Lynch 1996).
//!
//! With `rounds`, all know the diameter D. In each round a process sends its neighbours the greatest id that it has
//! seen, and waits for theirs. After D rounds, the one that has seen none above its own has won.
//!
//! With `improving`, a process passes an id on only if it is the greatest so far, and leads while that is its own.
//! Nobody learns that the election is over, so it counts as decided when the last process changes its mind.
//!
//! In both, a process that is no starter joins in at its first message.

use super::costs::{Known, KnownCosts};
use crate::error::InputError;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Assertion, Choice, Claim, Description, Exact, Formula, Parameter, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Safety, Setup, Shape};
use crate::stats::{Growth, Law};

const SOURCE: &str = "Lynch 1996";

/// Flooding at one point.
pub struct FloodMax {
    in_rounds: bool,
    known: KnownCosts,
}

#[derive(Default)]
pub struct State {
    /// The greatest id that it has seen; none while it sleeps.
    max: Option<u32>,
    round: u32,
    /// The latest round of each neighbour. Its message says all that the earlier ones do, so order does not matter.
    heard: Vec<u32>,
    /// The neighbours that are not yet known to have reached this round.
    missing: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Max(u32),
    Round { number: u32, max: u32 },
}

impl State {
    fn next_round(&mut self, net: &mut Context<Message>) {
        let max = self.max.unwrap_or(net.id());
        self.round += 1;
        self.missing = self.heard.iter().filter(|&&round| round < self.round).count();
        if self.round as usize <= net.diameter() {
            net.broadcast(Message::Round { number: self.round, max });
        } else if max == net.id() {
            net.assume(Role::Leader);
        }
    }

    fn hear(&mut self, from: usize, number: u32, max: u32, net: &mut Context<Message>) {
        let Some(port) = net.graph().port(net.me(), from) else { return };
        if Some(max) > self.max {
            self.max = Some(max);
            net.assume(Role::Passive);
        }
        self.missing -= usize::from(self.heard[port] < self.round && number >= self.round);
        self.heard[port] = self.heard[port].max(number);
        // No neighbour passes round D, so this ends after it.
        while self.missing == 0 {
            self.next_round(net);
        }
    }

    fn improve(&mut self, from: usize, id: u32, net: &mut Context<Message>) {
        if Some(id) > self.max {
            self.max = Some(id);
            let leader = net.with_id(id);
            let role = if leader == net.me() { Role::Leader } else { Role::Passive };
            net.assume(role);
            net.follow(leader);
            net.broadcast_except(from, Message::Max(id));
        }
    }
}

impl Election for FloodMax {
    const NAME: &str = "flood-max";
    const SUMMARY: &str = "flooding the greatest id through a connected graph";
    const NEEDS: Needs = Needs::on(Shape::Connected);

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("rounds", "all send in each of D rounds, where D is the diameter"),
            Choice::new("improving", "an id is passed on only if it is the greatest so far"),
        ];
        let variant = Parameter::variant("when a process sends", variants);
        description.parameters.push(variant.or("rounds"));
        description.stream_version = 2;
        description.claims = claims();
        description.measures[0].growth = |point| {
            // The slowest of many paths through random delays falls short of its limit by about the cube root of its length.
            let corrections = [Law::power(1.0 / 3.0), Law::Bounded, Law::power(-1.0 / 3.0)];
            let is_long = point.is("topology", "ring") || point.is("topology", "line");
            (is_long && point.is("variant", "rounds")).then(|| Growth::new(Law::Linear, &corrections))
        };
        description.measures[1].growth = |point| {
            let is_square = ["line", "complete"].iter().any(|name| point.is("topology", name));
            (is_square && point.is("variant", "rounds") && is_lock_step(point))
                .then(|| Growth::in_whole_powers(Law::Square))
        };
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let in_rounds = point.is("variant", "rounds");
        let known = || Some([crossing_time(point)?, messages_of_all_rounds(point)?]);
        let certain = (in_rounds && is_lock_step(point)).then(known).flatten();
        let time = certain.map(|[time, _]| Known::always(Exact::sure(1.0).times(time)));
        let messages =
            certain.map(|[_, messages]| messages).or_else(|| messages_of_one_round(point).filter(|_| in_rounds));
        let messages = messages.map(|messages| Known::always(Exact::sure(messages)));
        Ok(Self { in_rounds, known: KnownCosts { time, messages, is_fixed: false } })
    }

    fn boot(&self, state: &mut State, _: &mut Context<Message>) {
        (state.max, state.round) = (None, 0);
    }

    fn start(&self, state: &mut State, net: &mut Context<Message>) {
        if self.in_rounds {
            state.max = Some(net.id());
            state.heard.clear();
            state.heard.resize(net.peers().len(), 0);
            net.assume(Role::Candidate);
            state.next_round(net);
        } else {
            state.improve(net.me(), net.id(), net);
        }
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Context<Message>) {
        match message {
            Message::Max(id) if state.max.is_none() && id < net.id() => self.start(state, net),
            Message::Max(id) => state.improve(from, id, net),
            Message::Round { number, max } => {
                if state.max.is_none() {
                    self.start(state, net);
                }
                state.hear(from, number, max, net);
            }
        }
    }

    fn safety(&self) -> Safety {
        if self.in_rounds { Safety::Unique } else { Safety::Eventual }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }
}

/// Whether all go through each round together. If not, the winner can finish while others lag behind.
fn is_lock_step(point: &Point) -> bool {
    network::is_faultless(point) && network::has_every_starter(point) && point.is("delay", "const")
}

fn crossing_time(point: &Point) -> Option<f64> {
    Some(network::constant_delay(point)? * network::links_and_diameter(point).1?)
}

fn messages_of_all_rounds(point: &Point) -> Option<f64> {
    let (links, diameter) = network::links_and_diameter(point);
    Some(2.0 * links? * diameter?)
}

fn messages_of_all_ids(point: &Point) -> Option<f64> {
    Some(2.0 * network::links_and_diameter(point).0? * point.n() as f64)
}

fn claims() -> Vec<Claim> {
    let claim = |id, variant: &'static str, what, source, relation, unit, size: fn(&Point) -> Option<f64>| {
        let formula = Formula::new(1.0, unit, move |point| size(point).unwrap_or(f64::NAN));
        Claim::new(id, &format!("{variant}: {what}"), source, Assertion::Mean(relation, formula))
            .only_if(move |point| point.is("variant", variant) && network::is_reliable(point) && size(point).is_some())
    };
    vec![
        claim("flood-max-time", "rounds", "time in lock step", SOURCE, Equals, "D·T", crossing_time)
            .only_if(is_lock_step),
        claim("flood-max-messages", "rounds", "messages in lock step", SOURCE, Equals, "2mD", messages_of_all_rounds)
            .about("messages")
            .only_if(is_lock_step),
        claim("flood-max-bound", "rounds", "messages", "derived", AtMost, "2mD", messages_of_all_rounds)
            .about("messages"),
        claim("flood-max-improving-time", "improving", "time in lock step", "derived", AtMost, "D·T", crossing_time)
            .only_if(is_lock_step),
        claim("flood-max-improving-bound", "improving", "messages", "derived", AtMost, "2mN", messages_of_all_ids)
            .about("messages"),
    ]
}

/// If all are linked and all start, the only round's messages are all sent at the start, whatever the delays.
fn messages_of_one_round(point: &Point) -> Option<f64> {
    let n = point.n() as f64;
    // This keeps a large sparse graph from being built only to count its links.
    let may_be_complete = point.is("topology", "complete")
        || point.get("degree").is_some_and(|_| point.number("degree").to_f64() >= n - 1.0);
    let all_send = may_be_complete && network::is_faultless(point) && network::has_every_starter(point);
    let links = all_send.then(|| network::links_and_diameter(point).0)??;
    (links == n * (n - 1.0) / 2.0).then_some(2.0 * links)
}
