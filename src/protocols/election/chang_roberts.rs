//! Chang and Roberts' election on a one-way ring (1979).
//!
//! Each starter sends its id round. A starter swallows an id below its own, and one whose id returns has won.
//! The others only relay, or with `waking` one of them enters its own id in place of a lower one.

use std::cmp::Ordering;

use super::costs::{Count, KnownCosts};
use crate::error::InputError;
use crate::model::Relation::Equals;
use crate::model::{Assertion, Choice, Claim, Description, Exact, Formula, Parameter, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::numerics::harmonic;
use crate::stats::{Growth, Law};

const SOURCE: &str = "Chang, Roberts 1979";

/// Chang-Roberts at one point.
pub struct ChangRoberts {
    wakes: bool,
    known: KnownCosts,
}

#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

/// What becomes of an id at a process.
pub(crate) enum Fate {
    Passed,
    Returned,
    Swallowed,
}

impl Fate {
    /// The rule of the election, for a process that has `sent` an id or none.
    #[inline]
    pub(crate) fn of<T: Ord>(id: T, sent: Option<T>) -> Self {
        match Some(id).cmp(&sent) {
            Ordering::Greater => Self::Passed,
            Ordering::Equal => Self::Returned,
            Ordering::Less => Self::Swallowed,
        }
    }
}

impl Election for ChangRoberts {
    const NAME: &str = "chang-roberts";
    const SUMMARY: &str = "Chang and Roberts' election on a one-way ring";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    /// Whether the process takes part, and so swallows ids below its own.
    type State = bool;
    type Message = Id;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("relaying", "it passes every id on"),
            Choice::new("waking", "the first id wakes it, and it sends its own in place of a lower one"),
        ];
        let variant = Parameter::variant("what a process does that has not started", variants);
        description.parameters.push(variant.or("relaying"));
        let ordered = |id, order: &'static str, statement, unit, messages: fn(f64) -> f64| {
            let formula = Formula::new(1.0, unit, move |point| messages(point.n() as f64));
            Claim::new(id, statement, SOURCE, Assertion::Mean(Equals, formula))
                .about("messages")
                .only_if(move |point| is_counted(point) && point.is("id-order", order))
        };
        description.claims = vec![
            ordered("chang-roberts-mean", "random", "Random ids: messages", "N·H(N)", |n| n * harmonic(n)),
            ordered("chang-roberts-best", "ascending", "Ascending ids: messages", "2N − 1", |n| 2.0 * n - 1.0),
            ordered("chang-roberts-worst", "descending", "Descending ids: messages", "N(N + 1)/2", |n| {
                n * (n + 1.0) / 2.0
            }),
        ];
        description.measures[1].growth = |point| {
            (is_counted(point) && point.is("id-order", "random")).then(|| Growth::new(Law::NLog, &[Law::Linear]))
        };
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let n = point.n() as f64;
        let messages = is_counted(point).then(|| match (point.value("id-order").name(), network::listed_ids(point)) {
            (_, Some(ids)) => Count::Always(hops_of_all(ids) as f64),
            ("random", _) if n > 2.0 => Count::OnAverage(n * harmonic(n)),
            ("ascending", _) => Count::Always(2.0 * n - 1.0),
            _ => Count::Always(n * (n + 1.0) / 2.0),
        });
        let wakes = point.is("variant", "waking");
        // The winner's id is held up only if it must wait behind another, or for its process to wake.
        let is_free = point.is("links", "reordering") || point.is("delay", "const");
        let takes_one_lap = network::is_faultless(point) && is_free && (!wakes || network::has_every_starter(point));
        Ok(Self {
            wakes,
            known: KnownCosts::without_chance(point, takes_one_lap.then_some(Count::Always(n)), messages),
        })
    }

    fn start(&self, started: &mut bool, net: &mut Context<Id>) {
        *started = true;
        net.assume(Role::Candidate);
        net.pass(Id(net.id()));
    }

    #[inline]
    fn receive(&self, started: &mut bool, _: usize, Id(id): Id, net: &mut Context<Id>) {
        if self.wakes && !*started && id < net.id() {
            return self.start(started, net);
        }
        match Fate::of(id, started.then(|| net.id())) {
            Fate::Passed => {
                *started |= self.wakes && id > net.id();
                net.assume(Role::Passive);
                net.pass(Id(id));
            }
            Fate::Returned => net.assume(Role::Leader),
            Fate::Swallowed => {}
        }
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

/// Whether all the messages are sent before the winner knows. If ids can overtake, some are still on their way.
fn is_counted(point: &Point) -> bool {
    network::is_sound(point) && network::has_every_starter(point)
}

/// The hops that the ids of a ring make in all: each goes to the first that is not below it.
fn hops_of_all(ids: &[u32]) -> usize {
    let hops = |(from, id): (usize, &u32)| {
        (1..ids.len()).find(|hops| ids[(from + hops) % ids.len()] > *id).unwrap_or(ids.len())
    };
    ids.iter().enumerate().map(hops).sum()
}
