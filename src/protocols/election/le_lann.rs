//! Le Lann's election on a one-way ring (1977).
//!
//! Each starter sends its id round, and every process passes on every id but its own. A starter whose id returns
//! before it has seen a greater one has won. That takes FIFO links, on which its id pushes all others ahead of it.

use super::costs::{Count, KnownCosts, starters};
use crate::error::InputError;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Assertion, Claim, Description, Exact, Formula, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::{Growth, Law};

const SOURCE: &str = "Le Lann 1977";

/// Le Lann's election at one point.
pub struct LeLann(KnownCosts);

#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

impl Election for LeLann {
    const NAME: &str = "le-lann";
    const SUMMARY: &str = "Le Lann's election on a one-way ring, in which every id goes all the way round";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    /// The role says it all: a starter is a candidate until it sees a greater id.
    type State = ();
    type Message = Id;

    fn declare(description: &mut Description) {
        let messages = |id, statement, relation| {
            Claim::new(id, statement, SOURCE, Assertion::Mean(relation, Formula::new(1.0, "kN", laps)))
                .about("messages")
        };
        let lap = Formula::new(1.0, "NT", |point| point.n() as f64 * network::mean_delay(point));
        description.claims = vec![
            messages("le-lann-messages", "k starters in step: messages", Equals).only_if(is_in_step),
            messages("le-lann-bound", "k starters: messages", AtMost).only_if(network::is_faultless),
            Claim::new("le-lann-time", "Starters in step: time", "derived", Assertion::Mean(Equals, lap))
                .only_if(is_in_step),
        ];
        description.measures[0].growth = |point| {
            // Waiting behind other ids costs about the root of the way.
            let corrections = [Law::power(0.5), Law::Bounded, Law::power(-0.5)];
            network::is_faultless(point)
                .then(|| if is_in_step(point) { Law::Linear.into() } else { Growth::new(Law::Linear, &corrections) })
        };
        description.measures[1].growth =
            |point| (is_in_step(point) && network::has_every_starter(point)).then(|| Law::Square.into());
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let known = |count| is_in_step(point).then_some(Count::Always(count));
        Ok(Self(KnownCosts::without_chance(point, known(point.n() as f64), known(laps(point)))))
    }

    fn start(&self, (): &mut (), net: &mut Context<Id>) {
        net.assume(Role::Candidate);
        net.pass(Id(net.id()));
    }

    #[inline]
    fn receive(&self, (): &mut (), _: usize, Id(id): Id, net: &mut Context<Id>) {
        if net.role() == Role::Candidate && id >= net.id() {
            let role = if id == net.id() { Role::Leader } else { Role::Passive };
            net.assume(role);
        }
        if id != net.id() {
            net.pass(Id(id));
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.0.exact(measure, statistic)
    }

    fn resilience(&self) -> Resilience {
        // On reordering links two can win, and then never agree.
        Resilience { reordering: false, ..Resilience::ANY_DELIVERY }
    }
}

/// Whether all ids come home together. Otherwise some may have hops to go when the winner knows.
fn is_in_step(point: &Point) -> bool {
    network::is_faultless(point) && (point.is("delay", "const") || starters(point) == 1)
}

/// The messages in a lap for each starter.
fn laps(point: &Point) -> f64 {
    (starters(point) * point.n()) as f64
}
