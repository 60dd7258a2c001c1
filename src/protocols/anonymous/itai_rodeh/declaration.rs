//! The parameters and measures of the Itai-Rodeh elections.

use super::{claims, growth};
use crate::model::{Choice, Description, Domain, Fallback, Measure, Parameter, TIME};
use crate::network::{self, Needs, Shape};

pub(super) const NAME: &str = "itai-rodeh";
pub(super) const SUMMARY: &str = "Itai and Rodeh's leader election on an anonymous ring";
pub(super) const NEEDS: Needs = Needs::on(Shape::Ring).anonymous().all_starting();

// The indices of the measures.
pub(super) const ROUNDS_INDEX: usize = 0;
pub(super) const MESSAGES_INDEX: usize = 1;
pub(super) const TIME_INDEX: usize = 2;

/// The largest ring for `volunteer`, whose cost does not grow with N. The other variants have the simulator's limit.
const MAX_SIZE: u64 = 1_000_000_000;

const MAX_IDS: u64 = 1_000_000_000_000_000_000;

pub(super) fn description() -> Description {
    let mut description = Description::new(NAME, SUMMARY, size().titled("ring size N"));
    // Points on an unsound network have a stream version of their own.
    description.stream_revision = |point| u32::from(!network::is_faultless_and_fifo(point));
    description.parameters.extend([schedule(), variant(), ids()]);
    for network_parameter in NEEDS.parameters() {
        description.parameters.push(network_parameter.only_with("schedule", &["async"]));
    }
    description.measures = measures();
    description.claims = claims::published();
    description
}

fn size() -> Parameter {
    Parameter {
        help: "number of processes, above a million only with variant volunteer".to_owned(),
        domain: Domain::Whole { least: 2, most: MAX_SIZE, odd: false },
        ..NEEDS.size_parameter()
    }
}

fn schedule() -> Parameter {
    let schedules =
        vec![Choice::new("sync", "every hop takes one step"), Choice::new("async", "every hop takes a random delay")];
    Parameter::new("schedule", "how long a hop takes", Domain::Choices(schedules)).or("sync")
}

fn variant() -> Parameter {
    let sync_only = |name, help| Choice::new(name, help).only_with("schedule", &["sync"]);
    let async_only = |name, help| Choice::new(name, help).only_with("schedule", &["async"]);
    let variants = vec![
        Choice::new("max-id", "candidates draw ids, and those with the greatest go on"),
        sync_only("volunteer", "each of k candidates volunteers with chance 1/k, and the volunteers go on"),
        sync_only(
            "unique-id",
            "all draw ids until one is unique; censor-at replaces an early cut where that is hopeless",
        ),
        async_only("coin", "candidates draw bits, and one with 0 gives up if the one before it has 1"),
        async_only("fokkink-pang-a", "max-id without round numbers"),
        async_only("fokkink-pang-b", "the same, but a candidate draws again as soon as it meets its id"),
    ];
    Parameter::variant("how candidates are thinned out", variants).or("max-id")
}

fn ids() -> Parameter {
    let domain = Domain::Whole { least: 2, most: MAX_IDS, odd: false };
    Parameter::new("ids", "how many ids there are to draw from", domain)
        .titled("number of ids")
        .otherwise(Fallback::Size)
        .only_with("variant", &["max-id", "unique-id", "fokkink-pang-a", "fokkink-pang-b"])
}

fn measures() -> Vec<Measure> {
    let rounds = Measure::new("rounds", "the most rounds that a process takes part in");
    let messages = Measure::new("messages", "hops of all messages");
    let time = Measure::new(TIME, "steps, or the unit of the delay, until the winner knows").titled("election time");
    vec![
        Measure { growth: growth::of_rounds, ..rounds },
        Measure { growth: growth::of_messages, ..messages },
        Measure { growth: growth::of_time, ..time },
    ]
}
