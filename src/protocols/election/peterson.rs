//! Peterson's election on a one-way ring (1982), which Dolev, Klawe and Rodeh also found.
//!
//! Each starter is active and holds an id, at first its own; the others relay. In a phase an active process learns
//! the ids held by the two nearest active ones behind it. If the nearer is the greatest of the three it takes that
//! over, and otherwise it relays from then on. So at most half survive a phase.
//!
//! One that gets back the id it holds is the last, and has won. That id is the greatest, but seldom its own.
//! Only their order tells the messages apart, so links must be FIFO.

use super::costs::{Count, KnownCosts, starters};
use crate::error::InputError;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Assertion, Claim, Description, Exact, Formula, Point, Role, Statistic};
use crate::network::{self, Context, Election, Needs, Setup, Shape};
use crate::stats::Law;

/// Peterson's election at one point.
pub struct Peterson(KnownCosts);

#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

#[derive(Clone, Copy, Default)]
pub enum Stage {
    #[default]
    Relaying,
    AwaitingNearer {
        held: u32,
    },
    AwaitingFarther {
        held: u32,
        nearer: u32,
    },
    Won,
}

fn begin_phase(held: u32, net: &mut Context<Id>) -> Stage {
    net.pass(Id(held));
    Stage::AwaitingNearer { held }
}

impl Election for Peterson {
    const NAME: &str = "peterson";
    const SUMMARY: &str = "Peterson's election on a one-way ring, which halves the candidates in each phase";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    type State = Stage;
    type Message = Id;

    fn declare(description: &mut Description) {
        // On a sound network the last lap comes after all other messages, so the delays change no count.
        let claim = |id, statement, source, relation, formula| {
            Claim::new(id, statement, source, Assertion::Mean(relation, formula))
                .about("messages")
                .only_if(network::is_sound)
        };
        let bound = Formula::new(1.0, "2N⌊log₂ N⌋ + N", |point| messages(point, point.n().ilog2()));
        let sorted = Formula::new(3.0, "N", |point| point.n() as f64);
        let small = |id, statement, n, mean| {
            claim(id, statement, "computed", Equals, Formula::new(mean, "", |_| 1.0))
                .only_if(move |point| point.n() == n && is_shuffled(point))
        };
        description.claims = vec![
            claim("peterson-bound", "Any ids: messages", "Peterson 1982", AtMost, bound),
            claim("peterson-sorted", "Sorted ids: messages", "derived", Equals, sorted)
                .only_if(|point| network::has_sorted_ids(point) && starters(point) > 1),
            small("peterson-mean-4", "Random ids, N = 4: messages", 4, 44.0 / 3.0),
            small("peterson-mean-8", "Random ids, N = 8: messages", 8, 12616.0 / 315.0),
        ];
        description.measures[1].growth =
            |point| (network::is_sound(point) && is_shuffled(point)).then(|| Law::NLog.into());
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        // Up to three ids, or sorted ones, have a single peak, so one phase leaves one.
        let phases = match starters(point) {
            _ if !network::is_sound(point) => None,
            1 => Some(0),
            2 | 3 => Some(1),
            _ => (network::has_sorted_ids(point)).then_some(1),
        };
        let delays = (phases == Some(0)).then_some(Count::Always(point.n() as f64));
        Ok(Self(KnownCosts::without_chance(point, delays, phases.map(|phases| Count::Always(messages(point, phases))))))
    }

    fn start(&self, stage: &mut Stage, net: &mut Context<Id>) {
        net.assume(Role::Candidate);
        *stage = begin_phase(net.id(), net);
    }

    #[inline]
    fn receive(&self, stage: &mut Stage, _: usize, Id(id): Id, net: &mut Context<Id>) {
        match *stage {
            Stage::Relaying => net.pass(Id(id)),
            Stage::AwaitingNearer { held } if id == held => {
                *stage = Stage::Won;
                net.assume(Role::Leader);
            }
            Stage::AwaitingNearer { held } => {
                *stage = Stage::AwaitingFarther { held, nearer: id };
                net.pass(Id(id));
            }
            Stage::AwaitingFarther { held, nearer } if nearer > held.max(id) => {
                net.note(format_args!("takes over id {nearer}"));
                *stage = begin_phase(nearer, net);
            }
            Stage::AwaitingFarther { .. } => {
                *stage = Stage::Relaying;
                net.assume(Role::Passive);
            }
            Stage::Won => {}
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.0.exact(measure, statistic)
    }
}

fn is_shuffled(point: &Point) -> bool {
    network::has_every_starter(point) && point.is("id-order", "random")
}

/// Each link carries two messages in each phase, and one in the winner's lap.
fn messages(point: &Point, phases: u32) -> f64 {
    point.n() as f64 * f64::from(2 * phases + 1)
}
