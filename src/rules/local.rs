//! A rule that is written in Rust, as a protocol: its declaration, its trials and its exact values.

use super::chain::{Quantity, StartLaw, WeightedState};
use super::check::Checker;
use super::ring_table::RingTable;
use super::rule::RingProtocol;
use super::scenario::{MAX_PROCESSES, Scenario, TrialMemory};
use super::start::{START, Start, StartDraws};
use super::stepper::Marks;
use super::system::State;
use super::tabulation::{RuleWeights, validate_rule};
use crate::error::{InputError, Result};
use crate::model::{
    Block, Cancel, Cell, CheckReport, Description, Effort, Exact, Kernel, Measure, Number, Observer, Outcome, Point,
    Protocol, Reach, Statistic, Tallies, Trial, WatchValues, Worker,
};
use crate::random::{Stream, below};
use crate::tokens::BlockCourse;

/// A [`RingProtocol`] as a [`Protocol`], which is the form in which it is registered.
pub struct Local<R> {
    rule: R,
    table: RingTable,
    scenario: Scenario,
    random_start: RandomRing,
    /// The mean number of turns that a process waits for its rarest move.
    rarest_move_turns: f64,
}

/// The working memory of a plain trial.
#[derive(Default)]
pub struct LocalScratch(TrialMemory<Marks>);

/// A ring of `n` processes, each with a uniform one of its first few `states`.
struct RandomRing {
    n: usize,
    states: u64,
}

impl StartDraws for RandomRing {
    fn draw(&self, rng: &mut Stream, configuration: &mut Vec<State>) -> Result<(), InputError> {
        configuration.extend((0..self.n).map(|_| below(rng, self.states)));
        Ok(())
    }

    fn law(&self) -> Result<StartLaw, InputError> {
        let probability = 1.0 / self.states as f64;
        let of_one_process = (0..self.states).map(|state| WeightedState { state, probability }).collect();
        Ok(StartLaw::Independent(vec![of_one_process; self.n]))
    }
}

impl<R: RingProtocol> Protocol for Local<R> {
    type Scratch = LocalScratch;

    fn describe() -> Description {
        let mut description = Description::new(R::NAME, R::SUMMARY, Scenario::size_parameter(MAX_PROCESSES));
        description.measures = vec![Measure::stabilization_time("steps, or continuous time, until one token is left")];
        description.derived = vec![Scenario::resolved_start_column()];
        R::declare(&mut description);
        description.measures.push(Measure::tokens());

        let states = Start::states_choice("01021", "these states, from process 0 on");
        let start = Start::parameter(vec![Start::random_choice(), Start::worst_choice(), states]);
        description.parameters.extend([start.or("random"), Scenario::cap_parameter()]);
        if R::HAS_HERMAN_BITS {
            Start::add_herman_starts(&mut description);
        }
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let rule = R::new(point)?;
        validate(&rule).map_err(|problem| InputError::new(format!("{point}: {problem}")))?;
        let n = point.n() as usize;
        let table = RingTable::of_rule(&rule, n);

        let read_state = |_, text: &str| {
            let state = text.parse().ok().filter(|&state| state < State::from(rule.states()));
            state.ok_or_else(|| format!("{text:?} is not a state; give each process a state below {}", rule.states()))
        };
        let value = point.value(START);
        let start =
            Start::new(value, &table, n, read_state).map_err(|problem| InputError::setting(START, value, problem))?;

        let RuleWeights { clock_rate, rarest_move_turns } = RuleWeights::of(&rule);
        let mut scenario = Scenario::new(point, rule.schedule().daemon(), start, rarest_move_turns);
        // The rate is a power of two, so either it or its reciprocal is whole.
        scenario.steps_per_unit = Number::fraction(clock_rate.max(1.0) as u64, clock_rate.recip().max(1.0) as u64);
        scenario.validate(point, || scenario.reach(&table, Quantity::Time, Statistic::Mean))?;

        let random_start = RandomRing { n, states: rule.initial_state_count().into() };
        Ok(Self { rule, table, scenario, random_start, rarest_move_turns })
    }

    fn prepare(&mut self, cancel: &Cancel) -> Result<()> {
        self.scenario.prepare(&self.table, &self.random_start, cancel)
    }

    fn trial<O: Observer>(&self, scratch: &mut LocalScratch, trial: &mut Trial<'_, O>) -> Outcome {
        match self.scenario.run(&self.table, &self.random_start, &[], &mut scratch.0, trial) {
            Ok(run) => run.outcome([Some(run.time)]),
            Err(fault) => trial.fail(fault),
        }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        if R::SHORTCUT.is_some() { Some(Box::new(ShortcutKernel(self))) } else { None }
    }

    fn block_size(&self) -> usize {
        // A trial takes about N² turns of N processes.
        (1 << 20) / self.scenario.n.saturating_pow(3)
    }

    fn ticks_per_unit(&self, _: usize) -> [Number; 2] {
        self.scenario.ticks_per_unit()
    }

    fn is_certain(&self, _: usize) -> bool {
        self.scenario.start.is_stable(&self.table, self.scenario.n)
    }

    fn tail_scale(&self, _: usize) -> f64 {
        let n = self.scenario.n;
        // A trial may be stuck until the rarest move is made, and Herman's tokens may have to cross the ring.
        let crossing_turns = if R::HAS_HERMAN_BITS { (n as f64).powi(2) / 6.0 } else { 0.0 };
        let turns = self.rule.rare_turns(n).unwrap_or(self.rarest_move_turns.max(crossing_turns));
        turns * self.scenario.ticks_per_turn()
    }

    fn watch_values(&self, _: usize) -> WatchValues {
        WatchValues::whole(0, self.scenario.n as u64)
    }

    fn reach(&self, _: usize, statistic: Statistic) -> Reach {
        self.scenario.reach(&self.table, Quantity::Time, statistic)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        self.exact_with(index, statistics, Effort::Full, cancel)
    }

    fn exact_with(
        &self,
        index: usize,
        statistics: &[Statistic],
        effort: Effort,
        cancel: &Cancel,
    ) -> Result<Vec<Exact>> {
        if index > 0 {
            let tokens = |configuration: &[State]| Ok(self.table.holders(configuration).count() as f64);
            return self.scenario.exact_course(&self.table, &self.random_start, &tokens, statistics, effort, cancel);
        }
        self.scenario.exact(&self.table, &self.random_start, Quantity::Time, statistics, effort, cancel)
    }

    fn memory(&self, is_exact: bool) -> u64 {
        self.scenario.memory(&self.table, is_exact)
    }

    fn validate_check(&self) -> Result<(), InputError> {
        Checker::new(&self.table, self.scenario.daemon).map(drop)
    }

    fn check(&self, cancel: &Cancel) -> Result<CheckReport> {
        Checker::new(&self.table, self.scenario.daemon)?.run(cancel)
    }

    fn derived(&self) -> Vec<Cell> {
        vec![self.scenario.resolved_start()]
    }
}

/// Checks a rule that a user has written. The error is a message for its author.
fn validate(rule: &impl RingProtocol) -> Result<(), String> {
    validate_rule(rule)?;
    if !(1..=rule.states()).contains(&rule.initial_state_count()) {
        return Err(format!(
            "a start uses {} of its {} states; mend initial_state_count",
            rule.initial_state_count(),
            rule.states()
        ));
    }
    Ok(())
}

/// Samples with the rule's [`RingProtocol::SHORTCUT`].
struct ShortcutKernel<'a, R>(&'a Local<R>);

impl<R: RingProtocol> Kernel for ShortcutKernel<'_, R> {
    fn worker(&self) -> Worker<'_> {
        let Local { rule, scenario, random_start, .. } = self.0;
        let mut start_memory = TrialMemory::<()>::default();
        let mut ring = Vec::new();
        let mut memory = Vec::new();
        let mut course = BlockCourse::default();
        Box::new(move |block: &Block<'_>, tallies: &mut Tallies| {
            // Reading the constant here, instead of keeping it in a field, lets the shortcut be inlined.
            let Some(shortcut) = R::SHORTCUT else { return };
            // A shortcut knows only the cut, and stops at the first step beyond it.
            let cut = tallies.cut().min(scenario.max_steps(tallies.cut()) - 1);
            course.begin(block, tallies, scenario.n as u32);
            for (_, mut trial) in block.trials(cut) {
                ring.clear();
                match scenario.draw_start(random_start, &mut start_memory, &mut trial) {
                    Ok(start) => ring.extend(start.iter().map(|&state| state as u8)),
                    Err(fault) => return tallies.fail(fault),
                }
                tallies.record(shortcut(rule, &ring, &mut memory, &mut trial, &mut course.trial()));
            }
            course.end(tallies.course_mut());
        })
    }

    fn follows_watches(&self) -> bool {
        true
    }
}
