//! What a protocol declares about itself. Help, validation, columns and verdicts all come from here.

use std::fmt;
use std::sync::Arc;

use super::{Claim, Parameter, Point, RulesVersion};
use crate::error::InputError;
use crate::input::is_same_name;
use crate::stats::Growth;

/// The measure to which `--censor-at` refers.
pub const TIME: &str = "time";

/// The watch that counts the holders in each [`Event::Tokens`](super::Event::Tokens).
pub const TOKENS: &str = "tokens";

/// Checks a condition on the values of a point. The error gives the rule and the remedy.
pub type Requirement = Arc<dyn Fn(&Point) -> Result<(), InputError> + Send + Sync>;

/// The declaration of a protocol.
#[derive(Clone)]
pub struct Description {
    /// Its name on the command line.
    pub name: String,
    /// What it is, in a line.
    pub summary: String,
    /// Raised whenever a seed gives other samples than before.
    pub stream_version: u32,
    /// Added to `stream_version` at a point. It serves for a change that touches only some points, so that result
    /// folders can go on with the others.
    pub stream_revision: fn(&Point) -> u32,
    /// Raised whenever an exact value is corrected, so that result folders compute theirs again.
    pub exact_version: u32,
    /// Its parameters. The first is the size `n`, and a condition refers only to earlier ones.
    pub parameters: Vec<Parameter>,
    /// A condition that its points must meet. A sweep skips the others, as long as each value that it names, and some
    /// value of each range without a step, is left in some point.
    pub requirement: Option<Requirement>,
    /// Whether its `tail_scale` covers every cause of a long trial. If not, it cannot limit a mean whose trials are
    /// nearly all 0.
    pub knows_its_rare_trials: bool,
    /// What a trial measures. Any watches come last, after any measures of the long run.
    pub measures: Vec<Measure>,
    /// Further columns that describe a point.
    pub derived: Vec<Derived>,
    /// What has been published about it.
    pub claims: Vec<Claim>,
    /// What the letters in the formulas of its claims stand for, other than N.
    pub symbols: Vec<Symbol>,
    /// The text of a protocol file that states it, if there is one. `list --source` prints it.
    pub source: Option<Arc<str>>,
    /// Which version it is, if it was read from a user's protocol file. The registry sets this.
    pub version: Option<RulesVersion>,
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Description").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A letter in a formula, and what it stands for.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// The letter.
    pub name: String,
    /// The words that follow "is" in its definition.
    pub meaning: String,
}

impl Symbol {
    /// The symbol `name`, which is `meaning`.
    pub fn new(name: &str, meaning: &str) -> Self {
        Self { name: name.to_owned(), meaning: meaning.to_owned() }
    }
}

/// Something that a trial counts or times.
#[derive(Clone, Debug)]
pub struct Measure {
    /// Its name in the `measure` column.
    pub name: String,
    /// What it is and its unit, in a line.
    pub help: String,
    /// What an axis calls it, such as `stabilization time`.
    pub title: String,
    /// The law to fit to the series that a point belongs to; without one, the data choose.
    pub growth: fn(&Point) -> Option<Growth>,
    /// What its values are.
    pub kind: MeasureKind,
}

/// How a measure's values are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeasureKind {
    /// By their mean and quantiles.
    Plain,
    /// Also by the chances that `--within` and `--beyond` ask for. It is counted in the same ticks as `time`.
    Duration,
    /// As a rate. Each value is the time that one event takes, and the rate is one over their mean.
    /// The mean of the trials' own rates would be too high.
    Rate,
    /// As the chance of a 1, since each is 0 or 1.
    Indicator,
    /// As the share of steps that end stable in the long run. Only a point at which faults keep coming has it.
    StableShare,
    /// As the mean length of a stable stretch in the long run. Only such a point has it.
    StableStretch,
    /// By their mean at each time that `--at` asks for. They are in a trial's [`Course`](super::Course), and not in its
    /// outcome.
    Watch,
}

impl MeasureKind {
    /// Whether its values have quantiles and a histogram that are worth showing.
    pub(crate) fn has_distribution(self) -> bool {
        matches!(self, Self::Plain | Self::Duration)
    }

    /// Whether it is a mean of the long run, and so has no value in any single trial.
    pub(crate) fn is_of_long_run(self) -> bool {
        matches!(self, Self::StableShare | Self::StableStretch)
    }
}

/// A column whose value follows from a point's parameters.
#[derive(Clone, Debug)]
pub struct Derived {
    /// The column.
    pub name: String,
    /// What it is, in a line.
    pub help: String,
    /// Whether it holds numbers rather than text.
    pub numeric: bool,
    /// How figures and tables for people write it, such as `D`.
    pub symbol: String,
    /// What an axis calls it.
    pub title: String,
    /// Whether only points at which faults keep coming have it, so that other tables go without.
    pub is_of_long_run: bool,
}

impl Derived {
    /// A column of numbers.
    pub fn number(name: &str, help: &str) -> Self {
        Self {
            name: name.to_owned(),
            help: help.to_owned(),
            numeric: true,
            symbol: name.to_owned(),
            title: name.replace('_', " "),
            is_of_long_run: false,
        }
    }

    /// A column of text.
    pub fn text(name: &str, help: &str) -> Self {
        Self { numeric: false, ..Self::number(name, help) }
    }

    /// Gives it the symbol that the literature uses.
    #[must_use]
    pub fn written_as(self, symbol: &str) -> Self {
        Self { symbol: symbol.to_owned(), title: symbol.to_owned(), ..self }
    }

    /// Gives it a title for axes.
    #[must_use]
    pub fn titled(self, title: &str) -> Self {
        Self { title: title.to_owned(), ..self }
    }
}

impl Measure {
    /// A measure whose growth law is left to the data.
    pub fn new(name: &str, help: &str) -> Self {
        Self {
            name: name.to_owned(),
            help: help.to_owned(),
            title: name.replace('_', " "),
            growth: |_| None,
            kind: if name == TIME { MeasureKind::Duration } else { MeasureKind::Plain },
        }
    }

    /// Gives it a title for axes that says more than its name.
    #[must_use]
    pub fn titled(self, title: &str) -> Self {
        Self { title: title.to_owned(), ..self }
    }

    /// The `time` until a configuration is stable, which the `help` defines.
    pub(crate) fn stabilization_time(help: &str) -> Self {
        Self::new(TIME, help).titled("stabilization time")
    }

    /// A measure that is 1 if something happens in a trial and else 0, so that its mean is a probability.
    pub fn indicator(name: &str, help: &str) -> Self {
        Self { kind: MeasureKind::Indicator, ..Self::new(name, help) }
    }

    /// A quantity of the whole configuration, which `--at` follows over time.
    pub fn watch(name: &str, help: &str) -> Self {
        Self { kind: MeasureKind::Watch, ..Self::new(name, help) }
    }

    /// The watch [`TOKENS`], for a protocol whose trials report their tokens.
    pub fn tokens() -> Self {
        Self::watch(TOKENS, "the number of tokens at the time T, with --at T")
    }

    /// Its name in a list of measures, where a watch is written `NAME@T`.
    pub(crate) fn listed_name(&self) -> String {
        if self.kind == MeasureKind::Watch { format!("{}@T", self.name) } else { self.name.clone() }
    }
}

impl Description {
    /// A declaration with nothing yet but its `size` parameter.
    pub fn new(name: &str, summary: &str, size: Parameter) -> Self {
        Self {
            name: name.to_owned(),
            summary: summary.to_owned(),
            stream_version: 1,
            stream_revision: |_| 0,
            exact_version: 1,
            parameters: vec![size],
            requirement: None,
            knows_its_rare_trials: true,
            measures: Vec::new(),
            derived: Vec::new(),
            claims: Vec::new(),
            symbols: Vec::new(),
            source: None,
            version: None,
        }
    }

    /// Says what a letter in its claims stands for.
    pub fn define(&mut self, symbol: &str, meaning: &str) {
        self.symbols.push(Symbol::new(symbol, meaning));
    }

    /// What tells it from all other protocols, and begins the keys of its points.
    /// That is its name, and for a user's file also the digest of the rules, as in `mis.rules@3f2a91c07b5d`.
    pub fn id(&self) -> &str {
        self.version.as_ref().map_or(&self.name, RulesVersion::id)
    }

    /// The digest of its rules, if it was read from a user's file.
    pub fn digest(&self) -> Option<&str> {
        self.version.as_ref().map(RulesVersion::digest)
    }

    /// The word that asks for it in a command.
    pub(crate) fn typed(&self) -> String {
        self.version.as_ref().map_or_else(|| self.name.clone(), RulesVersion::typed)
    }

    /// The path of its file, if the user gave one.
    pub(crate) fn path(&self) -> Option<&str> {
        self.version.as_ref()?.path()
    }

    /// The declaration of the parameter that a user calls `name`, in either case and with `-` or `_`.
    pub(crate) fn parameter_called(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| is_same_name(&parameter.name, name))
    }

    /// The declaration of the named parameter.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The columns that identify a row: the parameters, the derived columns, the protocol and the measure.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        let parameters = self.parameters.iter().map(|parameter| parameter.name.as_str());
        parameters.chain(self.derived.iter().map(|column| column.name.as_str())).chain(["protocol", "measure"])
    }

    /// The measures that are in a trial's outcome, which are all but the watches.
    pub(crate) fn outcome_measures(&self) -> &[Measure] {
        let count = self.measures.iter().take_while(|measure| measure.kind != MeasureKind::Watch).count();
        &self.measures[..count]
    }

    /// The measures that have a value in each trial, which are all before those of the long run and the watches.
    pub(crate) fn tallied_measures(&self) -> &[Measure] {
        let measures = self.outcome_measures();
        &measures[..measures.iter().take_while(|measure| !measure.kind.is_of_long_run()).count()]
    }

    /// The watches, which follow the other measures.
    pub(crate) fn watches(&self) -> &[Measure] {
        &self.measures[self.first_watch()..]
    }

    /// The index of the first watch among the measures, which is also the number of the others.
    pub(crate) fn first_watch(&self) -> usize {
        self.outcome_measures().len()
    }

    /// The index of the named measure.
    pub fn measure(&self, name: &str) -> Option<usize> {
        self.measures.iter().position(|measure| measure.name == name)
    }
}
