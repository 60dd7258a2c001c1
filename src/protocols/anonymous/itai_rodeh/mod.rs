//! Itai and Rodeh's elections on an anonymous one-way ring whose size all know.
//!
//! All processes start together, links keep their order, and a trial ends when one process knows
//! that it has won. Every hop is a message, and no announcement follows.

mod claims;
mod coin;
mod exact;
mod geometric;
mod growth;
mod max_id;
mod rounds;
mod unique_id;
mod volunteer;

use self::coin::Coin;
use self::exact::Rounds;
use self::max_id::MaxId;
use self::unique_id::{Groups, UniqueId};
use crate::error::{Error, InputError, Result};
use crate::model::{
    Cancel, Choice, Description, Domain, Exact, Fallback, Kernel, Measure, Number, Observer, Outcome, Parameter, Point,
    Protocol, Reach, Role, SIZE, Statistic, TIME, Trial,
};
use crate::network::{self, Arena, Delay, Elect, Needs, Shape, World};

const NAME: &str = "itai-rodeh";
const SUMMARY: &str = "Itai and Rodeh's leader election on an anonymous ring";
const NEEDS: Needs = Needs::on(Shape::Ring).anonymous().all_starting();

/// The most processes for `volunteer`, whose cost does not grow with them.
const MAX_VOLUNTEERS: u64 = 1_000_000_000;

/// Where these stand among the measures.
const MESSAGES_INDEX: usize = 1;
const TIME_INDEX: usize = 2;

/// An Itai-Rodeh election at one point.
pub struct ItaiRodeh {
    n: u32,
    variant: Variant,
    /// None on the synchronous ring.
    delay: Option<Delay>,
    /// Whether the network is as the protocol assumes.
    sound: bool,
    plain: Plain,
}

#[derive(Clone, Copy, Debug)]
enum Variant {
    /// `max-id`, and `fokkink-pang-a`, which has its law on a sound network.
    MaxId {
        ids: u64,
    },
    Volunteer,
    UniqueId(UniqueId),
    Coin,
    /// `fokkink-pang-b`.
    Redrawing,
}

/// What runs a plain trial.
enum Plain {
    Bids(Elect<MaxId>),
    Bits(Elect<Coin>),
    Volunteer,
    UniqueId(UniqueId),
}

/// The working memory of any variant.
#[derive(Default)]
pub struct Scratch {
    bids: Arena<MaxId>,
    bits: Arena<Coin>,
    candidates: volunteer::Candidates,
    drawn: Vec<(u64, usize)>,
}

fn check_winner(world: &mut World) {
    if (0..world.n()).any(|process| world.role_of(process) == Role::Candidate) {
        world.violate("a process has won while another has not given up");
    }
}

/// Ends a message that has been all round the ring to a passive process, which a sound network never allows.
#[cold]
fn retire(world: &mut World) {
    world.note(format_args!("drops a message that has been all round"));
    if (0..world.n()).all(|process| world.role_of(process) == Role::Passive) {
        world.violate("all processes have given up");
    }
}

impl ItaiRodeh {
    /// How much each round adds to the measure at `index`, if that is always the same.
    fn per_round(&self, index: usize) -> Option<f64> {
        let n = f64::from(self.n);
        match (index, self.variant) {
            (TIME_INDEX, _) => self.delay.is_none().then_some(n),
            // Each link carries a bit and a counter, or every id.
            (MESSAGES_INDEX, Variant::Coin) => Some(2.0 * n),
            (MESSAGES_INDEX, Variant::UniqueId(_)) => Some(n * n),
            (MESSAGES_INDEX, _) => None,
            _ => Some(1.0),
        }
    }
}

impl Protocol for ItaiRodeh {
    type Scratch = Scratch;

    fn describe() -> Description {
        let schedules = vec![
            Choice::new("sync", "every hop takes one step"),
            Choice::new("async", "every hop takes a random delay"),
        ];
        let variants = vec![
            Choice::new("max-id", "candidates draw ids, and those with the greatest go on"),
            Choice::new("volunteer", "each of k candidates volunteers with chance 1/k, and the volunteers go on")
                .only_with("schedule", &["sync"]),
            Choice::new(
                "unique-id",
                "all draw ids until one is unique; censor-at replaces an early cut where that is hopeless",
            )
            .only_with("schedule", &["sync"]),
            Choice::new("coin", "candidates draw bits, and one with 0 gives up if the one before it has 1")
                .only_with("schedule", &["async"]),
            Choice::new("fokkink-pang-a", "max-id without round numbers").only_with("schedule", &["async"]),
            Choice::new("fokkink-pang-b", "the same, but a candidate draws again as soon as it meets its id")
                .only_with("schedule", &["async"]),
        ];
        let size = Parameter {
            help: "number of processes, above a million only with variant volunteer".to_owned(),
            domain: Domain::Whole { least: 2, most: MAX_VOLUNTEERS, odd: false },
            ..NEEDS.size()
        };
        let ids = Domain::Whole { least: 2, most: 1_000_000_000_000_000_000, odd: false };
        Description {
            name: NAME.to_owned(),
            summary: SUMMARY.to_owned(),
            stream_version: 1,
            stream_revision: |point| u32::from(!network::is_sound(point)),
            exact_version: 1,
            parameters: [
                size,
                Parameter::new("schedule", "how long a hop takes", Domain::Choices(schedules)).or("sync"),
                Parameter::variant("how candidates are thinned out", variants).or("max-id"),
                Parameter::new("ids", "how many ids there are to draw from", ids)
                    .otherwise(Fallback::Size)
                    .only_with("variant", &["max-id", "unique-id", "fokkink-pang-a", "fokkink-pang-b"]),
            ]
            .into_iter()
            .chain(NEEDS.parameters().into_iter().map(|one| one.only_with("schedule", &["async"])))
            .collect(),
            measures: vec![
                Measure {
                    growth: growth::of_rounds,
                    ..Measure::new("rounds", "the most rounds that a process takes part in")
                },
                Measure { growth: growth::of_messages, ..Measure::new("messages", "hops of all messages") },
                Measure {
                    growth: growth::of_time,
                    ..Measure::new(TIME, "steps, or the unit of the delay, until the winner knows")
                },
            ],
            derived: Vec::new(),
            claims: claims::published(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let (n, name) = (point.n(), point.value("variant").name());
        if name != "volunteer"
            && let Err(problem) = NEEDS.size().domain.admit(Number::whole(n))
        {
            return Err(InputError::setting(SIZE, n, format!("with variant {name} {problem}, or variant volunteer")));
        }
        let (variant, plain) = match name {
            "volunteer" => (Variant::Volunteer, Plain::Volunteer),
            "unique-id" => {
                let unique = UniqueId { n, ids: point.whole("ids") };
                (Variant::UniqueId(unique), Plain::UniqueId(unique))
            }
            "coin" => (Variant::Coin, Plain::Bits(Elect::new(point)?)),
            "fokkink-pang-b" => (Variant::Redrawing, Plain::Bids(Elect::new(point)?)),
            _ => (Variant::MaxId { ids: point.whole("ids") }, Plain::Bids(Elect::new(point)?)),
        };
        let delay = point.get("delay").map(Delay::new).transpose()?;
        Ok(Self { n: n as u32, variant, delay, sound: network::is_sound(point), plain })
    }

    fn trial<O: Observer>(&self, scratch: &mut Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        match &self.plain {
            Plain::Bids(election) => election.trial(&mut scratch.bids, trial).reordered([2, 1, 0]),
            Plain::Bits(election) => election.trial(&mut scratch.bits, trial).reordered([2, 1, 0]),
            Plain::Volunteer => scratch.candidates.elect(self.n, trial),
            Plain::UniqueId(unique) => unique.elect(&mut scratch.drawn, trial),
        }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        match (self.variant, self.delay) {
            (Variant::MaxId { ids }, None) => Some(Box::new(rounds::MaxId { n: self.n.into(), ids })),
            (Variant::Volunteer, _) => Some(Box::new(rounds::Volunteer::new(self.n.into()))),
            (Variant::UniqueId(unique), _) => Some(Box::new(Groups::new(unique))),
            _ => None,
        }
    }

    fn block_size(&self) -> usize {
        match (self.variant, self.delay) {
            (Variant::MaxId { .. }, None) => (1 << 17) / self.n as usize,
            (Variant::Volunteer, _) => 1 << 14,
            (Variant::UniqueId(unique), _) => unique.block_size(),
            (Variant::Coin, _) => 2048 / self.n as usize,
            _ => 8192 / self.n as usize,
        }
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        match &self.plain {
            Plain::Bids(election) => election.ticks_per_unit(index),
            Plain::Bits(election) => election.ticks_per_unit(index),
            Plain::Volunteer | Plain::UniqueId(_) => [Number::ONE; 2],
        }
    }

    fn tail_scale(&self, index: usize) -> f64 {
        match &self.plain {
            Plain::Bids(election) => election.tail_scale(index),
            Plain::Bits(election) => election.tail_scale(index),
            Plain::Volunteer | Plain::UniqueId(_) => 0.0,
        }
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        match index {
            _ if !self.sound => {
                Err("nothing is known of a ring that loses, repeats or reorders messages, or has faults".to_owned())
            }
            MESSAGES_INDEX if statistic != Statistic::Mean && self.per_round(index).is_none() => {
                Err("only the mean of the messages is known".to_owned())
            }
            TIME_INDEX if self.delay.is_some() => Err("time is known only on the synchronous ring".to_owned()),
            _ => Rounds::reach(self.variant, self.n.into(), statistic),
        }
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let rounds = Rounds::new(self.variant, self.n.into(), cancel).ok_or(Error::Interrupted)?;
        let Some(per_round) = self.per_round(index) else { return Ok(rounds.messages.into_iter().collect()) };
        let answer = |&statistic: &Statistic| match statistic {
            Statistic::Mean => Some(rounds.mean.times(per_round)),
            Statistic::StdDev => Some(rounds.deviation.times(per_round)),
            Statistic::Quantile(_) => {
                Some(statistic.of_tails(true, 1.0, |count| Some(rounds.tails(count)))?.times(per_round))
            }
            _ => statistic.of_tails(true, per_round, |t| Some(rounds.tails(t / per_round))),
        };
        Ok(statistics.iter().filter_map(answer).collect())
    }

    fn is_monitored(&self) -> bool {
        self.delay.is_some()
    }
}
