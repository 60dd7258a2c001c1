//! A local rule as a protocol: its starts, its trials and its exact values.

use super::Chain;
use super::rule::{MoveTable, RingProtocol, Schedule};
use super::stepper::{Stepper, TICKS_PER_WAIT};
use crate::error::{InputError, Result};
use crate::markov::MAX_SECONDS;
use crate::model::{
    Arguments, Block, Cancel, Cell, Choice, CustomValue, Derived, Description, Domain, Exact, Fallback, Kernel,
    Measure, Number, Observer, Outcome, Parameter, Point, Protocol, Reach, SIZE, Statistic, TIME, Tallies, Trial,
    Value, Worker,
};
use crate::random::{Stream, below};
use crate::stats::Tally;
use crate::tokens::{Configuration, Start};

/// The most states of a whole ring for which the chain is solved.
const MAX_WORDS: f64 = (1 << 24) as f64;

/// By default a trial does not wait for a move that comes once in more turns than this.
const HOPELESS: f64 = 1e6;

const RADIX: u32 = 32;

/// A [`RingProtocol`] as a protocol.
pub struct Local<R> {
    rule: R,
    n: usize,
    table: MoveTable,
    first: First,
    /// A power of two that no process's total rate exceeds.
    top_rate: f64,
    /// The turns that a process waits for its rarest move.
    rare: f64,
    most_steps: Option<u64>,
    searched: bool,
}

/// How the first states are chosen.
enum First {
    Random,
    /// Until [`Protocol::prepare`] has found it.
    Worst,
    Fixed(Vec<u8>),
    Bits(Start),
}

fn parse_states(text: &str) -> Result<Value, String> {
    let states: Option<Vec<u8>> = text.chars().map(|digit| digit.to_digit(RADIX).map(|state| state as u8)).collect();
    let states = states.ok_or("write one digit for each process, and a, b, c for the states from 10 on")?;
    Ok(CustomValue {
        content: Some(std::sync::Arc::new(states)),
        ..CustomValue::new(format!("states:{}", text.to_lowercase()))
    }
    .into())
}

impl<R: RingProtocol> Local<R> {
    fn draw(&self, ring: &mut Vec<u8>, bits: &mut Configuration, rng: &mut Stream) {
        ring.clear();
        match &self.first {
            First::Random | First::Worst => {
                ring.extend((0..self.n).map(|_| below(rng, self.rule.first_states().into()) as u8))
            }
            First::Fixed(states) => ring.extend(states),
            First::Bits(start) => {
                start.draw(self.n as u32, rng, bits);
                ring.extend(bits.bits(self.n as u32).map(u8::from));
            }
        }
    }

    /// The steps in which each process has about one turn.
    fn steps_per_turn(&self) -> f64 {
        if self.table.schedule == Schedule::Synchronous { 1.0 } else { self.n as f64 }
    }

    /// The steps after which a trial is censored. Where the user has given a `cut`, there is no other by default.
    fn cap(&self, cut: u64) -> u64 {
        let turns = (self.n as f64).powi(2).max(if self.rare <= HOPELESS { self.rare } else { 0.0 });
        self.most_steps.unwrap_or(if cut < Tally::MAX {
            u64::MAX
        } else {
            (1000.0 * turns * self.steps_per_turn()) as u64
        })
    }

    fn words(&self) -> f64 {
        (self.table.states as f64).powi(self.n as i32)
    }

    fn chain_limit(&self) -> Option<String> {
        let most = (MAX_WORDS.log(self.table.states as f64) + 1e-9) as u32;
        let most = if R::HAS_HERMAN_BITS { (most - 1) | 1 } else { most };
        (self.words() > MAX_WORDS).then(|| format!("the Markov chain is solved up to n = {most}"))
    }

    fn seconds_per_step(&self) -> f64 {
        2e-8 * self.words() + 1e-6
    }

    /// The rings that a trial can start from, as numbers with the states for digits.
    fn first_words(&self) -> Vec<usize> {
        let (states, firsts) = (self.table.states, usize::from(self.rule.first_states()));
        let word = |digits: &mut dyn Iterator<Item = usize>| digits.fold(0, |word, digit| word * states + digit);
        let digit = |index: usize, process: usize| index / firsts.pow(process as u32) % firsts;
        let mut words = Vec::new();
        match &self.first {
            First::Random | First::Worst => {
                words.extend(
                    (0..firsts.pow(self.n as u32))
                        .map(|index| word(&mut (0..self.n).map(|process| digit(index, process)))),
                );
            }
            First::Fixed(ring) => words.push(word(&mut ring.iter().copied().map(usize::from))),
            First::Bits(start) => start
                .for_each(self.n as u32, &mut |ring| words.push(word(&mut ring.bits(self.n as u32).map(usize::from)))),
        }
        words
    }
}

impl<R: RingProtocol> Protocol for Local<R> {
    type Scratch = (Stepper, Configuration);

    fn describe() -> Description {
        let size = Domain::Whole { least: 2 + u64::from(R::HAS_HERMAN_BITS), most: 1_000_001, odd: R::HAS_HERMAN_BITS };
        let mut description = Description::new(R::NAME, R::SUMMARY, Parameter::new(SIZE, "number of processes", size));
        description.measures = vec![Measure::new(TIME, "steps, or continuous time, until one token is left")];
        description.derived = vec![Derived::text("resolved_start", "what worst turned out to be")];
        R::declare(&mut description);
        let mut starts = vec![
            Choice::new("random", "independent uniform states, drawn for each trial"),
            Choice::new("worst", "the start with the greatest mean time"),
            Choice::new("states", "these states, from process 0 on").with(Arguments::Other("01021", parse_states)),
        ];
        starts.extend(Start::choices().into_iter().filter(|choice| R::HAS_HERMAN_BITS && choice.name != "random"));
        let steps = Domain::Whole { least: 1, most: 1_000_000_000_000_000_000, odd: false };
        let cap =
            "steps after which a trial is censored, by default 1,000 N² turns of each process, or more for a rare move";
        description.parameters.extend([
            Parameter::new("start", "the first configuration", Domain::Choices(starts)).or("random"),
            Parameter::cap("max-steps", cap, steps).otherwise(Fallback::Absent),
        ]);
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let (rule, n, start) = (R::new(point)?, point.n() as usize, point.value("start"));
        let (table, refuse) = (MoveTable::new(&rule), |problem: String| InputError::setting("start", start, problem));
        let firsts = (!(1..=rule.states()).contains(&rule.first_states())).then(|| {
            format!("a start uses {} of its {} states; mend first_states", rule.first_states(), rule.states())
        });
        if let Some(fault) = table.fault().or(firsts) {
            return Err(InputError::new(format!("{point}: {fault}")));
        }
        let first = match (start.name(), start.content::<Vec<u8>>()) {
            ("random", _) => First::Random,
            ("worst", _) => First::Worst,
            (_, Some(states)) if states.len() == n && states.iter().all(|&state| state < rule.states()) => {
                First::Fixed(states.clone())
            }
            (_, Some(_)) => {
                return Err(refuse(format!("there are {n} processes; give each a state below {}", rule.states())));
            }
            (_, None) => First::Bits(Start::new(start, n as u32).map_err(refuse)?),
        };
        let rates = table.moves.iter().map(|moves| moves.iter().map(|step| step.1).sum::<f64>());
        let top_rate = rates.fold(1e-9, f64::max).log2().ceil().exp2();
        let least = table.moves.iter().flatten().fold(f64::INFINITY, |least, step| step.1.min(least));
        let rare = if table.schedule == Schedule::Continuous { top_rate } else { 1.0 } / least;
        let most_steps = point.get("max-steps").map(|_| point.whole("max-steps"));
        let local = Self { searched: matches!(first, First::Worst), rule, n, table, first, top_rate, rare, most_steps };
        match local.chain_limit().filter(|_| local.searched) {
            Some(limit) => Err(refuse(format!("this needs a search of all starts, and {limit}; name a start"))),
            None => Ok(local),
        }
    }

    fn prepare(&mut self, cancel: &Cancel) -> Result<()> {
        if let First::Worst = self.first {
            let mut chain = Chain::new(&self.rule, self.n, cancel);
            let means = chain.means()?;
            let is_first = |ring: &[u8]| ring.iter().all(|&state| state < self.rule.first_states());
            self.first = First::Fixed(chain.extreme(&means, true, is_first));
        }
        Ok(())
    }

    fn trial<O: Observer>(&self, (stepper, bits): &mut Self::Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        self.draw(&mut stepper.states, bits, &mut trial.rng);
        stepper.run(&self.table, self.top_rate, self.cap(trial.cut()), trial)
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        R::SHORTCUT.map(|_| Box::new(Shortened(self)) as _)
    }

    fn block_size(&self) -> usize {
        (1 << 20) / self.n.pow(3)
    }

    fn ticks_per_unit(&self, _: usize) -> [Number; 2] {
        let rate = Number::fraction(self.top_rate.max(1.0) as u64, self.top_rate.recip().max(1.0) as u64);
        if self.table.schedule == Schedule::Continuous {
            [rate, Number::whole(TICKS_PER_WAIT)]
        } else {
            [Number::ONE; 2]
        }
    }

    fn is_certain(&self, _: usize) -> bool {
        match &self.first {
            First::Fixed(ring) => self.table.holders(ring).count() == 1,
            First::Bits(start) => start.most_tokens(self.n as u32) == 1,
            First::Random | First::Worst => false,
        }
    }

    fn tail_scale(&self, _: usize) -> f64 {
        // A trial may be stuck until the rarest move, and Herman's tokens may have to cross the ring.
        let crossing = if R::HAS_HERMAN_BITS { (self.n as f64).powi(2) / 6.0 } else { 0.0 };
        let turns = self.rule.rare_turns(self.n).unwrap_or(self.rare.max(crossing));
        turns * if self.table.schedule == Schedule::Continuous { TICKS_PER_WAIT as f64 } else { self.steps_per_turn() }
    }

    fn reach(&self, _: usize, statistic: Statistic) -> Reach {
        self.chain_limit().map_or(Ok(()), Err)?;
        let steps = match statistic {
            Statistic::Mean | Statistic::StdDev => return Ok(200.0 * self.seconds_per_step()),
            _ if self.table.schedule == Schedule::Continuous => {
                return Err("in continuous time the Markov chain gives only moments".into());
            }
            Statistic::Within(time) | Statistic::Beyond(time) => time.to_f64().min(1e5),
            Statistic::Quantile(_) => 50.0 * (self.n as f64).powi(2),
        };
        let seconds = Some(steps * self.seconds_per_step()).filter(|&seconds| seconds <= MAX_SECONDS / 10.0);
        seconds.ok_or_else(|| "stepping the Markov chain so far would take too long".to_owned())
    }

    fn memory(&self, is_exact: bool) -> u64 {
        if self.searched || is_exact { Chain::bytes(self.rule.states(), self.n) } else { 0 }
    }

    fn exact(&self, _: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let mut chain = Chain::new(&self.rule, self.n, cancel);
        let start = chain.uniform(self.first_words().into_iter());
        chain.answer(&start, statistics, None, ((MAX_SECONDS / self.seconds_per_step()) as usize).min(10_000_000))
    }

    fn derived(&self) -> Vec<Cell> {
        let digits =
            |ring: &[u8]| ring.iter().filter_map(|&state| char::from_digit(state.into(), RADIX)).collect::<String>();
        vec![if let (First::Fixed(ring), true) = (&self.first, self.searched) {
            format!("states:{}", digits(ring)).into()
        } else {
            Cell::Empty
        }]
    }
}

struct Shortened<'a, R>(&'a Local<R>);

impl<R: RingProtocol> Kernel for Shortened<'_, R> {
    fn worker(&self) -> Worker<'_> {
        let (local, (mut ring, mut bits, mut memory)) = (self.0, Default::default());
        Box::new(move |block: &Block<'_>, tallies: &mut Tallies| {
            let Some(shortcut) = R::SHORTCUT else { return };
            for (_, mut trial) in block.trials(tallies.cut().min(local.cap(tallies.cut()) - 1)) {
                local.draw(&mut ring, &mut bits, &mut trial.rng);
                tallies.record(shortcut(&local.rule, &ring, &mut memory, &mut trial));
            }
        })
    }
}
