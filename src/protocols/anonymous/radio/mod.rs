//! Election on a slotted radio channel without collision detection (after Nakano and Olariu 2000).
//!
//! Every station hears every other. In each slot all send with the same chance, and a message is heard only if it is
//! alone: a collision sounds like silence. The first station to be heard is the leader. If N is known, the chance is
//! 1/N. If not, the slots come in *sweeps*, and sweep i = 1, 2, … tries the chances 1/2, 1/4, …, 1/2^i.
//!
//! A *deaf* sender cannot listen while it sends, and so does not know that it was heard. Then all carry on, and the
//! others' messages name the slot in which they heard it. The leader knows once one of those is alone.
//!
//! `rules` has the plain trial, `kernel` samples a slot in one draw, and `exact` has the recurrence.

mod exact;
mod kernel;
mod rules;

use std::f64::consts::E;

use self::kernel::SlotKernel;
pub use self::rules::Radio;
use crate::error::{InputError, Result};
use crate::model::Relation::AtMost;
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Exact, Formula, Kernel, Measure, Observer, Outcome,
    Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Trial,
};
use crate::stats::{Growth, Law};

/// The index of `time` among the measures.
const TIME_INDEX: usize = 0;

/// The trials in a block if N is known.
const MAX_BLOCK_SIZE: usize = 1 << 14;

impl Protocol for Radio {
    type Scratch = ();

    fn describe() -> Description {
        let summary = "Leader election on a slotted radio channel without collision detection";
        let sizes = Domain::Whole { least: 2, most: 1_000_000_000_000, odd: false };
        let mut description = Description::new(
            "radio",
            summary,
            Parameter::new(SIZE, "the number of stations", sizes).titled("number of stations N"),
        );

        let variants = vec![
            Choice::new("known", "each sends with chance 1/N"),
            Choice::new("unknown", "ever longer sweeps through the chances 1/2, 1/4, 1/8, …"),
        ];
        let senders = vec![
            Choice::new("listens", "it hears whether it was alone"),
            Choice::new("deaf", "it must wait until another station is heard, and tells it"),
        ];
        description.parameters.extend([
            Parameter::variant("whether the stations know N", variants).or("known"),
            Parameter::new("sender", "what a station hears as it sends", Domain::Choices(senders)).or("listens"),
        ]);

        description.measures = vec![
            Measure { growth: growth_of_time, ..Measure::new(TIME, "slots until the winner knows") },
            Measure::new("messages", "transmissions of all stations, heard or not"),
        ];
        description.claims = claims();
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        Ok(Self { n: point.n(), knows_n: point.is("variant", "known"), is_sender_deaf: point.is("sender", "deaf") })
    }

    fn trial<O: Observer>(&self, (): &mut (), trial: &mut Trial<'_, O>) -> Outcome {
        self.plain_trial(trial)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(SlotKernel::new(self)))
    }

    fn block_size(&self) -> usize {
        if self.knows_n { MAX_BLOCK_SIZE } else { MAX_BLOCK_SIZE / self.n.ilog2() as usize }
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        if index != TIME_INDEX && statistic != Statistic::Mean {
            return Err("only the mean of the messages is known".to_owned());
        }
        Ok(1e-3)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], _: &Cancel) -> Result<Vec<Exact>> {
        let slots = exact::slots(self);
        if index == TIME_INDEX {
            Ok(slots.statistics(statistics))
        } else {
            Ok(vec![exact::mean_messages(self, &slots); statistics.len()])
        }
    }
}

fn claims() -> Vec<Claim> {
    let with_n_known = Formula::of_law(E, Law::Bounded);
    let with_n_unknown = Formula::new(0.5, "(log₂ N + 2)²", |point| (libm::log2(point.n() as f64) + 2.0).powi(2));
    vec![
        Claim::new("radio-known", "N known: slots", "derived", Assertion::Mean(AtMost, with_n_known))
            .only_if(|point| point.is("variant", "known") && point.is("sender", "listens")),
        Claim::new("radio-unknown", "N unknown: slots", "computed", Assertion::Mean(AtMost, with_n_unknown))
            .only_if(|point| point.is("variant", "unknown") && point.is("sender", "listens")),
    ]
}

fn growth_of_time(point: &Point) -> Option<Growth> {
    if point.is("variant", "known") {
        Some(Growth::in_whole_powers(Law::Bounded))
    } else {
        // The stations need about log₂ N sweeps, each longer than the last.
        Some(Law::Log.times_log(1.0).into())
    }
}
