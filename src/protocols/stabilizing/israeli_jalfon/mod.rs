//! Israeli and Jalfon's self-stabilizing token ring (1990).
//!
//! In each step one token, picked with equal chance, moves to either neighbour on the toss of a fair
//! coin. Two that meet merge, until one is left. The ring may have any size.

mod exact;

use crate::error::{InputError, Result};
use crate::model::Relation::{AtMost, Equals};
use crate::model::{
    Assertion, Cancel, Choice, Claim, Description, Domain, Event, Exact, Formula, Kernel, Measure, Observer, Outcome,
    Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Trial,
};
use crate::random::below;
use crate::stats::{Growth, Law};
use crate::tokens::{Configuration, MergingKernel, Start};

const MAX_PROCESSES: u64 = 2_000_001;

/// Israeli and Jalfon's ring at one point.
pub struct IsraeliJalfon {
    n: u32,
    start: Start,
}

/// Who holds a token.
#[derive(Default)]
pub struct Ring {
    start: Configuration,
    holds: Vec<bool>,
    /// In no order.
    holders: Vec<usize>,
}

impl IsraeliJalfon {
    /// The most steps in which the upper tail falls by a factor of e. The last two tokens need about 2N²/π².
    fn slowest(&self) -> f64 {
        f64::from(self.n).powi(2) / 4.0
    }
}

/// Herman's starts, told in tokens, since a process has no bit here.
fn starts() -> Vec<Choice> {
    let retell = |choice: Choice| {
        let help = match choice.name.as_str() {
            "random" => "any odd set of holders with equal chance, as in Herman's ring",
            "flip" => "one token; then at M distinct random processes, and after each, a token comes or goes",
            "bits" => "a token wherever a bit equals the one before, as in Herman's ring",
            _ => &choice.help,
        };
        Choice { help: help.to_owned(), ..choice }
    };
    Start::choices().into_iter().map(retell).collect()
}

fn claims() -> Vec<Claim> {
    let from_gaps = |point: &Point| {
        let IsraeliJalfon { n, start } = IsraeliJalfon::new(point).ok()?;
        Some(exact::mean_from(&start.fixed(n)?, n) as f64).filter(|&mean| mean > 0.0)
    };
    let gaps = Formula::new(0.5, "(N² − Σg²)", move |point| 2.0 * from_gaps(point).unwrap_or(f64::NAN));
    let pairs = Formula::new(0.5, "N(N − 1)", |point| (point.n() * (point.n() - 1)) as f64);
    vec![
        Claim::new("israeli-jalfon-gaps", "Tokens with gaps g", "derived", Assertion::Mean(Equals, gaps))
            .only_if(move |point| from_gaps(point).is_some()),
        Claim::new("israeli-jalfon-worst", "Any start", "derived", Assertion::Mean(AtMost, pairs)),
    ]
}

fn growth(point: &Point) -> Option<Growth> {
    let square = |power, period| Some(Growth::new(Law::Square, &[Law::power(power)]).with_period(period));
    let start = point.value("start");
    match start.name() {
        "equilateral" => square(0.0, 3),
        "spaced" => square(0.0, start.arguments()[0].as_whole()?),
        "full" | "random" => square(1.0, 1),
        _ => None,
    }
}

impl Protocol for IsraeliJalfon {
    type Scratch = Ring;

    fn describe() -> Description {
        let sizes = Domain::Whole { least: 2, most: MAX_PROCESSES, odd: false };
        Description {
            name: "israeli-jalfon".to_owned(),
            summary: "Israeli and Jalfon's self-stabilizing ring, whose tokens wander and merge".to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![
                Parameter::new(SIZE, "processes on the ring", sizes),
                Parameter::new("start", "the first configuration", Domain::Choices(starts())).or("equilateral"),
            ],
            measures: vec![Measure { growth, ..Measure::new(TIME, "steps, each one move, until one token is left") }],
            derived: Vec::new(),
            claims: claims(),
        }
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let (n, value) = (point.n() as u32, point.value("start"));
        let start = Start::merging(value, n).map_err(|problem| InputError::setting("start", value, problem))?;
        Ok(Self { n, start })
    }

    fn trial<O: Observer>(&self, Ring { start, holds, holders }: &mut Ring, trial: &mut Trial<'_, O>) -> Outcome {
        let n = self.n as usize;
        self.start.draw(self.n, &mut trial.rng, start);
        holders.clear();
        holders.extend(start.tokens.iter().map(|&holder| holder as usize));
        holds.clear();
        holds.resize(n, false);
        holders.iter().for_each(|&holder| holds[holder] = true);
        let mut time = 0;
        loop {
            if O::WATCHING {
                let mut sorted = holders.clone();
                sorted.sort_unstable();
                trial.observer.see(time, Event::Tokens(&sorted));
            }
            if holders.len() == 1 || trial.must_stop(time) {
                return Outcome::settled([time]).censored_if(holders.len() > 1);
            }
            time += 1;
            let token = below(&mut trial.rng, holders.len() as u64) as usize;
            let from = holders[token];
            let to = neighbours(from, n)[below(&mut trial.rng, 2) as usize];
            trial.observer.see(time, Event::Moved { from, to });
            if holds[to] {
                holders.swap_remove(token);
            } else {
                holders[token] = to;
            }
            (holds[from], holds[to]) = (false, true);
        }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        Some(Box::new(MergingKernel::new(self.n, &self.start)))
    }

    fn block_size(&self) -> usize {
        let (n, tokens) = (u64::from(self.n), u64::from(self.start.most_tokens(self.n)));
        let nanoseconds = (n * n).min(3000 + 300 * tokens) + 50;
        (1_000_000 / nanoseconds) as usize
    }

    fn is_certain(&self, _: usize) -> bool {
        self.n == 2 || self.start.most_tokens(self.n) == 1
    }

    fn tail_scale(&self, _: usize) -> f64 {
        self.slowest()
    }

    fn memory(&self, is_exact: bool) -> u64 {
        if is_exact { exact::memory(self) } else { 0 }
    }

    fn reach(&self, _: usize, statistic: Statistic) -> Reach {
        exact::reach(self, statistic)
    }

    fn exact(&self, _: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        exact::answer(self, statistics, cancel)
    }
}

fn neighbours(process: usize, n: usize) -> [usize; 2] {
    [if process == 0 { n - 1 } else { process - 1 }, if process + 1 == n { 0 } else { process + 1 }]
}
