//! Peterson's election on a one-way ring (1982), which Dolev, Klawe and Rodeh also found.
//!
//! Each starter is active and holds an id, at first its own. The other processes only relay. In each phase, an active
//! process learns the ids that the two nearest active processes behind it hold. If the nearer id is the greatest of the
//! three, the process takes it over, and otherwise it relays from then on. So at most half survive a phase.
//!
//! A process that gets back the id that it holds is the last active one, and has won. That id is the greatest, but
//! seldom its own. Only their order tells the messages apart, so links must be FIFO.

use super::claim::{DERIVED, MeanClaim, constant_formula, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use super::size::starters;
use crate::error::InputError;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Claim, Description, Exact, Formula, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Setup, Shape};
use crate::stats::{Growth, Law};

/// Peterson's election at one point.
pub struct Peterson {
    known: KnownCosts,
}

/// Where a process stands in the election.
#[derive(Clone, Copy, Default)]
pub enum Stage {
    /// It never started, or it has dropped out.
    #[default]
    Relaying,
    /// It has sent the id that it holds, and waits for that of the nearest active process behind it.
    AwaitingNearer {
        held: u32,
    },
    /// It has passed the nearer id on, and waits for that of the second nearest active process.
    AwaitingFarther {
        held: u32,
        nearer: u32,
    },
    Won,
}

/// An id that an active process holds.
#[derive(Clone, Copy, Debug)]
pub struct Id(u32);

type Net = Context<Id>;

impl Election for Peterson {
    const NAME: &str = "peterson";
    const SUMMARY: &str = "Peterson's election on a one-way ring, which halves the candidates in each phase";
    const NEEDS: Needs = Needs::on(Shape::Ring);
    const SHOWN_VALUE: Option<&str> = Some("held id");

    type State = Stage;
    type Message = Id;

    fn declare(description: &mut Description) {
        description.claims = claims();
        set_growth(description, MESSAGES, growth_of_messages);
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self { known: known_costs(point) })
    }

    fn start(&self, stage: &mut Stage, net: &mut Net) {
        net.assume(Role::Candidate);
        stage.begin_phase(net.id(), net);
    }

    #[inline]
    fn receive(&self, stage: &mut Stage, _from: usize, Id(id): Id, net: &mut Net) {
        match *stage {
            Stage::Relaying => net.send_to_successor(Id(id)),
            Stage::AwaitingNearer { held } => stage.on_nearer_id(held, id, net),
            Stage::AwaitingFarther { held, nearer } => stage.on_farther_id(held, nearer, id, net),
            Stage::Won => {}
        }
    }

    fn shown_value(&self, stage: &Stage) -> Option<u64> {
        match *stage {
            Stage::AwaitingNearer { held } | Stage::AwaitingFarther { held, .. } => Some(held.into()),
            Stage::Relaying | Stage::Won => None,
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}

impl Stage {
    fn begin_phase(&mut self, held: u32, net: &mut Net) {
        *self = Self::AwaitingNearer { held };
        net.send_to_successor(Id(held));
    }

    #[inline]
    fn on_nearer_id(&mut self, held: u32, nearer: u32, net: &mut Net) {
        if nearer == held {
            *self = Self::Won;
            net.assume(Role::Leader);
        } else {
            *self = Self::AwaitingFarther { held, nearer };
            net.send_to_successor(Id(nearer));
        }
    }

    #[inline]
    fn on_farther_id(&mut self, held: u32, nearer: u32, farther: u32, net: &mut Net) {
        if nearer > held.max(farther) {
            net.note(format_args!("takes over id {nearer}"));
            self.begin_phase(nearer, net);
        } else {
            *self = Self::Relaying;
            net.assume(Role::Passive);
        }
    }
}

/// On a sound network the winner's lap comes after all other messages, so these claims hold for any delays.
fn claims() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "peterson-bound",
            statement: "Any ids: messages",
            source: "Peterson 1982",
            measure: MESSAGES,
            relation: AtMost,
            formula: Formula::new(1.0, "2N⌊log₂ N⌋ + N", |point| messages(point, point.n().ilog2())),
        }
        .only_if(network::is_faultless_and_fifo),
        MeanClaim {
            id: "peterson-sorted",
            statement: "Sorted ids: messages",
            source: DERIVED,
            measure: MESSAGES,
            relation: Equals,
            formula: Formula::new(3.0, "N", |point| point.n() as f64),
        }
        .only_if(|point| {
            network::has_sorted_ids(point) && starters(point) > 1 && network::is_faultless_and_fifo(point)
        }),
        MeanClaim {
            id: "peterson-mean-4",
            statement: "Random ids, N = 4: messages",
            source: "computed",
            measure: MESSAGES,
            relation: Equals,
            formula: constant_formula(44.0 / 3.0),
        }
        .only_if(|point| point.n() == 4 && is_average_case(point)),
        MeanClaim {
            id: "peterson-mean-8",
            statement: "Random ids, N = 8: messages",
            source: "computed",
            measure: MESSAGES,
            relation: Equals,
            formula: constant_formula(12616.0 / 315.0),
        }
        .only_if(|point| point.n() == 8 && is_average_case(point)),
    ]
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    is_average_case(point).then(|| Law::NLog.into())
}

fn known_costs(point: &Point) -> KnownCosts {
    let mut known = KnownCosts::of_deterministic_protocol(point);
    if let Some(phases) = known_phases(point) {
        known.add(MESSAGES, Cost::count(messages(point, phases)));
        if phases == 0 {
            known.add(TIME, Cost::count(point.n() as f64).times_delay(point));
        }
    }
    known
}

/// Whether all processes start, with random ids, on a sound network.
fn is_average_case(point: &Point) -> bool {
    network::is_faultless_and_fifo(point) && network::all_live_processes_start(point) && point.is("id-order", "random")
}

/// The number of phases before the winner's lap, if it is the same in every trial.
fn known_phases(point: &Point) -> Option<u32> {
    if !network::is_faultless_and_fifo(point) {
        return None;
    }
    // An id survives a phase if it exceeds both its neighbours. Among two or three ids, or sorted ones, only one does.
    match starters(point) {
        1 => Some(0),
        2 | 3 => Some(1),
        _ if network::has_sorted_ids(point) => Some(1),
        _ => None,
    }
}

/// Each link carries two messages in each phase, and one in the winner's lap.
fn messages(point: &Point, phases: u32) -> f64 {
    point.n() as f64 * f64::from(2 * phases + 1)
}
