//! Israeli and Jalfon's self-stabilizing token ring (1990).
//!
//! In each step one token, picked with equal chance, moves to either neighbour on the toss of a fair
//! coin. Two that meet merge, until one is left. The ring may have any size.
//!
//! This file has the plain trial and the claims, `exact` and `few_tokens` have the exact values, and `starts` the
//! first configurations. The fast sampler is [`MergingKernel`].

mod exact;
mod few_tokens;
mod starts;

use std::sync::Arc;

use crate::error::{InputError, Result};
use crate::model::Relation::{AtMost, Equals};
use crate::model::{
    Assertion, Cancel, Cell, Claim, Derived, Description, Domain, Event, Exact, Formula, Kernel, Measure, Observer,
    Outcome, Parameter, Point, Protocol, Reach, SIZE, Statistic, Symbol, Trial, WatchValues,
};
use crate::random::below;
use crate::rules::{ProcessSet, successor};
use crate::stats::{Growth, Law};
use crate::tokens::{Configuration, MergingKernel, Start};

const MAX_PROCESSES: u64 = 2_000_001;

/// The index of the watch `tokens`.
const TOKENS: usize = 1;

/// Israeli and Jalfon's ring at one point.
pub struct IsraeliJalfon {
    n: u32,
    start: Start,
    /// Whether `start` is what `worst` or `best` stands for.
    is_extreme: bool,
}

/// The working memory of a plain trial.
#[derive(Default)]
pub struct Ring {
    start: Configuration,
    holders: ProcessSet,
}

impl Protocol for IsraeliJalfon {
    type Scratch = Ring;

    fn describe() -> Description {
        let sizes = Domain::Whole { least: 2, most: MAX_PROCESSES, odd: false };
        let time = Measure::stabilization_time("steps, each one move, until one token is left");
        Description {
            name: "israeli-jalfon".to_owned(),
            summary: "Israeli and Jalfon's self-stabilizing ring, whose tokens wander and merge".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            requirement: Some(Arc::new(Start::check_room)),
            knows_its_rare_trials: true,
            exact_version: 1,
            source: None,
            version: None,
            parameters: [
                vec![Parameter::new(SIZE, "processes on the ring", sizes).titled("ring size N")],
                starts::parameters(),
            ]
            .concat(),
            measures: vec![Measure { growth: time_growth, ..time }, Measure::tokens()],
            derived: vec![Derived::text("resolved_start", "what worst or best turned out to be")],
            claims: claims(),
            symbols: vec![Symbol::new("g", "each gap between neighbouring tokens")],
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let n = point.n() as u32;
        if let Some(start) = starts::extreme(point)? {
            return Ok(Self { n, start, is_extreme: true });
        }
        let value = point.value("start");
        let start = Start::merging(value, n).map_err(|problem| InputError::setting("start", value, problem))?;
        Ok(Self { n, start, is_extreme: false })
    }

    fn trial<O: Observer>(&self, ring: &mut Ring, trial: &mut Trial<'_, O>) -> Outcome {
        let Ring { start, holders } = ring;
        let n = self.n as usize;
        self.start.draw(self.n, &mut trial.rng, start);
        holders.reset(n, start.tokens.iter().map(|&holder| holder as usize));
        let mut time = 0;
        loop {
            if O::WATCHING {
                trial.observer.see(time, Event::Tokens(&holders.sorted()));
            }
            if holders.len() == 1 || trial.must_stop(time) {
                return Outcome::settled([time]).censored_if(holders.len() > 1);
            }
            time += 1;
            let from = holders.pick(&mut trial.rng);
            let to = neighbours(from, n)[below(&mut trial.rng, 2) as usize];
            trial.observer.see(time, Event::Moved { from, to });
            if holders.contains(to) {
                holders.remove(from);
            } else {
                holders.replace(from, to);
            }
        }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(MergingKernel::new(self.n, &self.start)))
    }

    fn block_size(&self) -> usize {
        // The rough cost of a trial, in nanoseconds, if its tokens move step by step and if they leap.
        let by_steps = u64::from(self.n).pow(2);
        let by_leaps = 3000 + 300 * u64::from(self.start.max_tokens(self.n));
        let nanoseconds = by_steps.min(by_leaps) + 50;
        (1_000_000 / nanoseconds) as usize
    }

    fn is_certain(&self, _: usize) -> bool {
        self.n == 2 || self.start.max_tokens(self.n) == 1
    }

    fn tail_scale(&self, _: usize) -> f64 {
        self.time_constant()
    }

    fn watch_values(&self, _: usize) -> WatchValues {
        WatchValues::whole(1, self.start.max_tokens(self.n).into())
    }

    fn reach(&self, _: usize, statistic: Statistic) -> Reach {
        exact::reach(self, statistic)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        if index == TOKENS { exact::course(self, statistics, cancel) } else { exact::compute(self, statistics, cancel) }
    }

    fn memory(&self, is_exact: bool) -> u64 {
        if is_exact { exact::chain_cost(self).bytes() } else { 0 }
    }

    fn derived(&self) -> Vec<Cell> {
        vec![self.is_extreme.then(|| starts::name_of_extreme(&self.start, self.n)).into()]
    }
}

impl IsraeliJalfon {
    /// The most steps in which the upper tail falls by a factor of e. The last two tokens need about 2N²/π².
    fn time_constant(&self) -> f64 {
        f64::from(self.n).powi(2) / 4.0
    }
}

/// The processes before and after `process` on a ring of `n`.
fn neighbours(process: usize, n: usize) -> [usize; 2] {
    let predecessor = if process == 0 { n - 1 } else { process - 1 };
    [predecessor, successor(process, n)]
}

fn claims() -> Vec<Claim> {
    let from_gaps =
        Formula::new(0.5, "(N² − Σg²)", |point| 2.0 * mean_from_fixed_start(point).unwrap_or(f64::NAN));
    let pairs = Formula::new(0.5, "N(N − 1)", |point| (point.n() * (point.n() - 1)) as f64);
    vec![
        Claim::new("israeli-jalfon-gaps", "Tokens with gaps g", "derived", Assertion::Mean(Equals, from_gaps))
            .only_if(|point| mean_from_fixed_start(point).is_some()),
        Claim::new("israeli-jalfon-worst", "Any start", "derived", Assertion::Mean(AtMost, pairs)),
    ]
}

/// The mean time, if every trial starts from the same configuration and that is not stable.
fn mean_from_fixed_start(point: &Point) -> Option<f64> {
    let IsraeliJalfon { n, start, .. } = IsraeliJalfon::new(point).ok()?;
    let mean = exact::mean_from(&start.fixed(n)?, n);
    (mean > 0).then_some(mean as f64)
}

/// The time grows as N². Rounding the positions of evenly spaced tokens adds a bounded term that is periodic in N.
fn time_growth(point: &Point) -> Option<Growth> {
    let square = |correction: f64, period| Growth::new(Law::Square, &[Law::power(correction)]).with_period(period);
    let start = point.value("start");
    match start.name() {
        "equilateral" => Some(square(0.0, 3)),
        "spaced" => Some(square(0.0, start.arguments()[0].as_whole()?)),
        "worst" if point.get("tokens").is_some() => Some(square(0.0, point.whole("tokens"))),
        "full" | "random" | "scattered" | "worst" => Some(square(1.0, 1)),
        _ => None,
    }
}
