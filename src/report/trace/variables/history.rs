//! The steps of one trial, kept as changes, and the configurations that they lead to.

use std::collections::BTreeMap;

use crate::model::Event;
use crate::model::variables::{Declaration, Step, ValueSet, Variable, VariableKind, Wiring};
use crate::report::figure::chart::Position;
use crate::report::trace::ending::FailedEnding;

/// More links than this would only blacken a drawing.
const MAX_DRAWN_LINKS: usize = 10_000;

/// A step takes about as much memory as this many of its changes.
const ITEMS_PER_STEP: usize = 8;

/// The steps of a trial, or as many as there was room for. All its times are in the protocol's unit.
pub struct History {
    pub n: usize,
    pub declaration: Declaration,
    /// The links that the trial reported, unless they are too many to draw.
    pub links: Option<Vec<[usize; 2]>>,
    pub is_line: bool,
    /// The positions that the trial reported, by process.
    pub places: BTreeMap<usize, Position>,
    /// What the trial said of single processes, such as their names.
    pub notes: Vec<String>,
    /// The configuration after the first step.
    pub first: Configuration,
    /// The first is the start, or the last step up to the time that the user asked for. Its changes are left out.
    /// There are none if the trial failed or gave up before it started.
    pub steps: Vec<TimedStep>,
    /// The command that asks for this trial.
    pub command: String,
    /// How the trial ended, or why the recording did.
    pub ending: String,
    pub failure: Option<FailedEnding>,
}

pub struct TimedStep {
    pub time: f64,
    pub step: Step,
}

/// The value of each variable at each process.
#[derive(Clone)]
pub struct Configuration {
    values: Vec<Vec<i64>>,
}

impl Configuration {
    /// The values of the variable at this index, by process.
    pub fn of(&self, variable: usize) -> &[i64] {
        &self.values[variable]
    }

    pub fn apply(&mut self, step: &Step) {
        for change in &step.changes {
            self.values[change.variable][change.process] = change.value;
        }
    }
}

/// The processes at which a truth value holds, given its `values` by process.
pub fn holders(values: &[i64]) -> impl Iterator<Item = usize> {
    (0..values.len()).filter(|&process| values[process] == 1)
}

impl History {
    pub fn variables(&self) -> &[Variable] {
        &self.declaration.variables
    }

    /// The index of the variable that says who is enabled. Where processes meet, there is none.
    pub fn enabled_variable(&self) -> Option<usize> {
        self.variables().iter().position(|variable| variable.kind == VariableKind::Enabled)
    }

    pub fn is_ring(&self) -> bool {
        self.declaration.wiring == Wiring::Ring
    }

    /// Whether each process is linked to just those whose numbers are next to its own, as on a ring or a line.
    pub fn has_sides(&self) -> bool {
        self.is_ring() || self.is_line
    }

    /// A truth value that agrees with `enabled` at every process after every step, so that one can stand for both.
    pub fn twin_of_enabled(&self) -> Option<usize> {
        let enabled = self.enabled_variable()?;
        let is_candidate = |&index: &usize| index != enabled && self.variables()[index].values == ValueSet::Truth;
        let mut twins: Vec<usize> = (0..self.variables().len()).filter(is_candidate).collect();
        self.for_each(|_, configuration| twins.retain(|&twin| configuration.of(twin) == configuration.of(enabled)));
        twins.first().copied()
    }

    /// How many times a process is corrupted after the first step.
    pub fn later_corruptions(&self) -> usize {
        self.steps.iter().skip(1).map(|timed| timed.step.corrupted.len()).sum()
    }

    /// The time of the first step.
    pub fn start(&self) -> f64 {
        self.steps.first().map_or(0.0, |first| first.time)
    }

    /// The time of the last step.
    pub fn end(&self) -> f64 {
        self.steps.last().map_or(0.0, |last| last.time)
    }

    /// Calls `see` with each step and the configuration after it.
    pub fn for_each(&self, mut see: impl FnMut(&TimedStep, &Configuration)) {
        let mut configuration = self.first.clone();
        for timed in &self.steps {
            configuration.apply(&timed.step);
            see(timed, &configuration);
        }
    }
}

/// How much a form of trace has room for.
#[derive(Clone, Copy)]
pub struct HistoryCapacity {
    /// The changes and the firings, with a few more for each step.
    pub items: usize,
    /// The steps times the processes.
    pub process_steps: usize,
    /// Whether the form shows the firings and the watches.
    pub has_moves: bool,
}

/// The observer of a trial that has declared its variables.
pub struct HistoryRecorder {
    history: History,
    /// The time from which the user wants to see the trial.
    from: f64,
    capacity: HistoryCapacity,
    used_items: usize,
    /// Whether a step has come for which there was no room.
    pub has_overflowed: bool,
}

impl HistoryRecorder {
    pub fn new(declaration: &Declaration, n: usize, from: f64, capacity: HistoryCapacity) -> Self {
        let history = History {
            n,
            declaration: declaration.clone(),
            links: Some(Vec::new()),
            is_line: false,
            places: BTreeMap::new(),
            notes: Vec::new(),
            first: Configuration { values: vec![vec![0; n]; declaration.variables.len()] },
            steps: Vec::new(),
            command: String::new(),
            ending: String::new(),
            failure: None,
        };
        Self { history, from, capacity, used_items: 0, has_overflowed: false }
    }

    pub fn see(&mut self, time: f64, event: Event<'_>) {
        match event {
            Event::Link { ends, .. } => self.add_link(ends),
            Event::Place(process, position) => {
                self.history.places.insert(process, position);
            }
            Event::Note(process, note) => self.history.notes.push(format!("{process} {note}")),
            Event::Step(step) if time <= self.from || self.history.steps.is_empty() => self.start_with(time, step),
            Event::Step(step) => self.add_step(time, step),
            _ => {}
        }
    }

    fn add_link(&mut self, ends: [usize; 2]) {
        match &mut self.history.links {
            Some(links) if links.len() < MAX_DRAWN_LINKS => links.push(ends),
            links => *links = None,
        }
    }

    /// Makes a step the first, in place of any earlier one.
    fn start_with(&mut self, time: f64, step: &Step) {
        self.history.first.apply(step);
        self.history.steps = vec![TimedStep { time, step: Step { changes: Vec::new(), ..step.clone() } }];
    }

    fn add_step(&mut self, time: f64, step: &Step) {
        let process_steps = (self.history.steps.len() - 1) * self.history.n;
        if self.used_items >= self.capacity.items || process_steps >= self.capacity.process_steps {
            self.has_overflowed = true;
            return;
        }
        let step = if self.capacity.has_moves {
            step.clone()
        } else {
            Step { changes: step.changes.clone(), corrupted: step.corrupted.clone(), ..Step::default() }
        };
        self.used_items +=
            ITEMS_PER_STEP + step.changes.len() + step.corrupted.len() + step.firings.len() + step.watches.len();
        self.history.steps.push(TimedStep { time, step });
    }

    /// The history, which has no command and no ending yet.
    pub fn finish(self) -> History {
        let links = self.history.links.as_deref().unwrap_or_default();
        let is_line = links.len() + 1 == self.history.n && links.iter().all(|&[a, b]| a.abs_diff(b) == 1);
        History { is_line, ..self.history }
    }
}
