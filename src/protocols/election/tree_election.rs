//! Election on a tree, from the leaves inward (saturation, as in Santoro 2007).
//!
//! A process that has heard from all its neighbours but one sends its id to that one, so the leaves send at once.
//! Two messages cross on the last link, and of its ends the one with the greater id has won.

use super::costs::{Known, KnownCosts};
use crate::error::InputError;
use crate::model::Relation::Equals;
use crate::model::{Assertion, Claim, Description, Exact, Formula, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::Law;

/// The tree election at one point.
pub struct TreeElection {
    known: KnownCosts,
}

#[derive(Default)]
pub struct State {
    /// Whether it has heard from each neighbour, and from how many it has not.
    heard: Vec<bool>,
    missing: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

impl State {
    fn send_if_one_is_left(&self, net: &mut Context<Id>) {
        if self.missing == 1
            && let Some(port) = self.heard.iter().position(|&heard| !heard)
        {
            net.send(net.peers()[port], Id(net.id()));
        }
    }
}

impl Election for TreeElection {
    const NAME: &str = "tree-election";
    const SUMMARY: &str = "election on a tree, from the leaves inward";
    const NEEDS: Needs = Needs::on(Shape::Tree).all_starting();

    type State = State;
    type Message = Id;

    fn declare(description: &mut Description) {
        let messages = Assertion::Mean(Equals, Formula::of_law(1.0, Law::Linear));
        let time = Formula::new(1.0, "(D + 1)T/2", |point| mean_time(point).unwrap_or(f64::NAN));
        description.claims = vec![
            Claim::new("tree-election-messages", "Messages", "Santoro 2007", messages)
                .about("messages")
                .only_if(network::is_faultless),
            Claim::new("tree-election-time", "Constant delay: time", "derived", Assertion::Mean(Equals, time))
                .only_if(|point| mean_time(point).is_some()),
        ];
        description.measures[1].growth = |point| network::is_faultless(point).then(|| Law::Linear.into());
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let messages = network::is_faultless(point).then(|| Known::always(Exact::sure(point.n() as f64)));
        let time =
            mean_time(point).map(|time| Known { mean: Exact::sure(1.0).times(time), certain: has_two_centres(point) });
        Ok(Self { known: KnownCosts { time, messages, is_fixed: false } })
    }

    fn boot(&self, state: &mut State, net: &mut Context<Id>) {
        state.missing = net.peers().len();
        state.heard.clear();
        state.heard.resize(state.missing, false);
    }

    fn start(&self, state: &mut State, net: &mut Context<Id>) {
        net.assume(Role::Candidate);
        state.send_if_one_is_left(net);
    }

    fn receive(&self, state: &mut State, from: usize, Id(id): Id, net: &mut Context<Id>) {
        let heard = net.graph().port(net.me(), from).and_then(|port| state.heard.get_mut(port));
        let Some(heard @ false) = heard else { return };
        *heard = true;
        state.missing -= 1;
        state.send_if_one_is_left(net);
        if state.missing == 0 {
            let role = if net.id() > id { Role::Leader } else { Role::Passive };
            net.assume(role);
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

fn has_two_centres(point: &Point) -> bool {
    network::links_and_diameter(point).1.is_some_and(|diameter| diameter % 2.0 == 1.0)
}

/// Two centres both know after (D + 1)/2 delays. A lone one knows after D/2, and the neighbour that it has written
/// to one delay later; random ids give them even chances.
fn mean_time(point: &Point) -> Option<f64> {
    let delay = network::constant_delay(point).filter(|_| network::is_faultless(point))?;
    let diameter = network::links_and_diameter(point).1?;
    (point.is("id-order", "random") || has_two_centres(point)).then_some((diameter + 1.0) / 2.0 * delay)
}
