//! Chang and Roberts' election on a one-way ring (1979).
//!
//! Each starter sends its id round the ring. A starter swallows any id below its own, so only the greatest id returns,
//! and its starter has won. With the variant `relaying`, the other processes pass every id on. With `waking`, the first
//! id that reaches such a process makes it take part: if that id is below its own, it sends its own instead.

use std::cmp::Ordering;

use super::claim::{MeanClaim, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use crate::error::InputError;
use crate::model::Relation::Equals;
use crate::model::{Choice, Claim, Description, Exact, Formula, Parameter, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::numerics::harmonic;
use crate::stats::{Growth, Law};

const SOURCE: &str = "Chang, Roberts 1979";

/// Chang-Roberts at one point.
pub struct ChangRoberts {
    /// Whether the variant is `waking`.
    is_waking: bool,
    known: KnownCosts,
}

/// The variables of one process.
#[derive(Default)]
pub struct Process {
    /// Whether it has started or been woken, and so swallows ids below its own.
    takes_part: bool,
}

/// A candidate's id on its way round the ring.
#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

/// What becomes of an id that arrives at a process.
pub(crate) enum Fate {
    /// It is passed on, since the process has no greater one.
    Passed,
    /// It is the process's own, and has been all the way round.
    Returned,
    /// It is dropped, since the process has a greater one.
    Swallowed,
}

type Net = Context<Id>;

impl Election for ChangRoberts {
    const NAME: &str = "chang-roberts";
    const SUMMARY: &str = "Chang and Roberts' election on a one-way ring";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    type State = Process;
    type Message = Id;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("relaying", "it passes every id on"),
            Choice::new("waking", "the first id wakes it, and it sends its own in place of a lower one"),
        ];
        let variant = Parameter::variant("what a process does that has not started", variants);
        description.parameters.push(variant.or("relaying"));
        description.claims = claims();
        description.define("H", "the harmonic number: H(N) = 1 + 1/2 + … + 1/N");
        set_growth(description, MESSAGES, growth_of_messages);
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self { is_waking: point.is("variant", "waking"), known: known_costs(point) })
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        process.takes_part = true;
        net.assume(Role::Candidate);
        net.send_to_successor(Id(net.id()));
    }

    #[inline]
    fn receive(&self, process: &mut Process, _from: usize, Id(id): Id, net: &mut Net) {
        if self.is_waking && !process.takes_part && id < net.id() {
            self.start(process, net);
            return;
        }
        let own_id = process.takes_part.then(|| net.id());
        match Fate::of(id, own_id) {
            Fate::Passed => {
                if self.is_waking && id > net.id() {
                    process.takes_part = true;
                }
                net.assume(Role::Passive);
                net.send_to_successor(Id(id));
            }
            Fate::Returned => net.assume(Role::Leader),
            Fate::Swallowed => {}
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

impl Fate {
    /// The rule of the election. A process that takes no part has no `own_id`, and passes every id on.
    #[inline]
    pub(crate) fn of<T: Ord>(id: T, own_id: Option<T>) -> Self {
        match Some(id).cmp(&own_id) {
            Ordering::Greater => Self::Passed,
            Ordering::Equal => Self::Returned,
            Ordering::Less => Self::Swallowed,
        }
    }
}

fn claims() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "chang-roberts-mean",
            statement: "Random ids: messages",
            source: SOURCE,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "N·H(N)", mean_messages),
        }
        .only_if(|point| counts_every_message(point) && point.is("id-order", "random")),
        MeanClaim {
            id: "chang-roberts-best",
            statement: "Ascending ids: messages",
            source: SOURCE,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "2N − 1", min_messages),
        }
        .only_if(|point| counts_every_message(point) && point.is("id-order", "ascending")),
        MeanClaim {
            id: "chang-roberts-worst",
            statement: "Descending ids: messages",
            source: SOURCE,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(1.0, "N(N + 1)/2", max_messages),
        }
        .only_if(|point| counts_every_message(point) && point.is("id-order", "descending")),
    ]
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    (counts_every_message(point) && point.is("id-order", "random")).then(|| Growth::new(Law::NLog, &[Law::Linear]))
}

fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::of_deterministic_protocol(point);
    if takes_one_lap(point) {
        known.add(TIME, Cost::count(point.n() as f64).times_delay(point));
    }
    if counts_every_message(point) {
        known.add(MESSAGES, messages_of_all_ids(point));
    }
    known
}

/// Whether nothing holds up the winner's id: it waits neither behind another id nor for its process to wake.
fn takes_one_lap(point: &Point) -> bool {
    let never_queues = point.is("links", "reordering") || point.is("delay", "const");
    let leaves_at_once = !point.is("variant", "waking") || network::all_live_processes_start(point);
    network::is_faultless(point) && never_queues && leaves_at_once
}

/// Whether all processes start, and all messages are sent before the winner knows.
/// If ids can overtake each other, some are still on their way by then.
fn counts_every_message(point: &Point) -> bool {
    network::is_faultless_and_fifo(point) && network::all_live_processes_start(point)
}

/// The messages that are sent if all processes start.
fn messages_of_all_ids(point: &Point) -> Cost {
    if let Some(ids) = network::listed_ids(point) {
        Cost::count(hops_of_all(ids) as f64)
    } else if point.is("id-order", "random") && point.n() > 2 {
        Cost::mean_count(mean_messages(point), point)
    } else if point.is("id-order", "ascending") {
        Cost::count(min_messages(point))
    } else {
        // The ids descend. On a ring of two they do so in any order.
        Cost::count(max_messages(point))
    }
}

/// With random ids, the i-th greatest id makes N/i hops on average.
fn mean_messages(point: &Point) -> f64 {
    let n = point.n() as f64;
    n * harmonic(n)
}

/// With ascending ids, the greatest id makes N hops and each other id makes one.
fn min_messages(point: &Point) -> f64 {
    2.0 * point.n() as f64 - 1.0
}

/// With descending ids, the i-th least id makes i hops.
fn max_messages(point: &Point) -> f64 {
    let n = point.n() as f64;
    n * (n + 1.0) / 2.0
}

/// The hops that the distinct `ids` of a ring make in all. Each goes as far as the first id that is not below it.
fn hops_of_all(ids: &[u32]) -> usize {
    let mut hops = 0;
    // The positions of the ids that are still travelling. Those ids descend, so the last is the first to be stopped.
    let mut travelling: Vec<usize> = Vec::new();
    // Every id sets out in the first lap, and has stopped by the end of the second.
    for (position, &id) in ids.iter().chain(ids).enumerate() {
        while let Some(origin) = travelling.pop_if(|origin| ids[*origin] <= id) {
            hops += position - origin;
        }
        if position < ids.len() {
            travelling.push(position);
        }
    }
    hops
}

#[cfg(test)]
mod tests {
    use super::hops_of_all;

    #[test]
    fn each_id_hops_to_the_next_that_is_not_below_it() {
        assert_eq!(hops_of_all(&[3, 17, 24, 1, 28, 15]), 1 + 1 + 2 + 1 + 6 + 2);
        assert_eq!(hops_of_all(&[2, 9, 7, 5]), 1 + 4 + 3 + 2);
        assert_eq!(hops_of_all(&[4, 8]), 1 + 2);
    }

    /// Following each id hop by hop would take 5 × 10¹¹ steps for the descending ring.
    #[test]
    fn a_million_sorted_ids_give_the_best_and_the_worst_case() {
        let n = 1_000_000;
        let mut ids: Vec<u32> = (0..n as u32).collect();
        assert_eq!(hops_of_all(&ids), 2 * n - 1);
        ids.reverse();
        assert_eq!(hops_of_all(&ids), n * (n + 1) / 2);
    }
}
