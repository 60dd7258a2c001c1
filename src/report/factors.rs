//! The columns that tell result rows apart. Figures group by them, and tables pivot on them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::{self, Display};

use crate::error::{shortened, suggestion};
use crate::input::plain_name;
use crate::model::{Cell, Description, Domain, Fallback, Number, SIZE, Statistic, Value, protocols_of};
use crate::sweep::Row;

/// The settings in which runs of one point can differ.
const OF_RUN: [&str; 3] = ["seed", "censor_at", "confidence"];

/// Defaults are named among the shared values only if that makes no more than this many.
const MAX_SHARED: usize = 7;

/// A row's value in one column, in the order in which readers expect the values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The column says nothing about this row.
    Silent,
    /// A parameter or setting that was not given.
    Unset,
    Value(Value),
    /// A parameter that has the value of the size.
    Size,
    Measure(String, Statistic),
    /// The bits of a derived number that is not negative, which sort as it does; or derived text.
    Derived(Result<u64, String>),
}

/// One column.
pub struct Factor {
    pub name: String,
    /// One for each entry.
    pub levels: Vec<Level>,
    /// Whether its values would be ambiguous without its name.
    needs_name: bool,
}

/// Rows and the columns that differ among them.
pub struct Factors<'a> {
    /// Each row and its place in the folder. With 8 ids at N = 8 a row stands both for 8 ids and for N ids.
    pub entries: Vec<(usize, &'a Row)>,
    /// The columns that were asked for, then the others that vary.
    pub factors: Vec<Factor>,
    /// The protocol and the values that all rows share.
    pub shared: Vec<String>,
}

impl Level {
    pub fn cell(&self) -> Cell {
        match self {
            Self::Silent | Self::Unset => Cell::Empty,
            Self::Value(value) => value.into(),
            Self::Size => "N".into(),
            Self::Measure(name, statistic) => statistic.label(name).into(),
            Self::Derived(value) => value.clone().map_or_else(Cell::Text, |bits| f64::from_bits(bits).into()),
        }
    }

    /// Whether there is a value.
    pub fn is_given(&self) -> bool {
        !matches!(self, Self::Silent | Self::Unset)
    }

    pub fn of(row: &Row, name: &str) -> Self {
        let (description, number) = (row.point.description(), |number| Self::Value(Value::Number(number)));
        match (name, description.parameter(name)) {
            ("protocol", _) => Self::Value(Value::Choice(description.name.clone(), Vec::new())),
            ("measure", _) => Self::Measure(description.measures[row.measure_index].name.clone(), row.statistic),
            _ if OF_RUN.contains(&name) && !row.is_sampled() => Self::Silent,
            ("seed", _) => number(Number::whole(row.sampling.seed)),
            ("censor_at", _) => row.sampling.censor_at.map_or(Self::Unset, number),
            ("confidence", _) => Self::Derived(Ok(row.sampling.confidence.to_bits())),
            (_, Some(parameter)) if row.point.meets(parameter.condition.as_ref()) => {
                row.point.get(name).cloned().map_or(Self::Unset, Self::Value)
            }
            _ => match row.cell(name) {
                Cell::Empty => Self::Silent,
                cell => Self::Derived(cell.number().map(f64::to_bits).ok_or_else(|| cell.to_string())),
            },
        }
    }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => shortened(value.to_string()).fmt(f),
            Self::Derived(Ok(bits)) => f.write_str(&super::digits::significant(f64::from_bits(*bits), 12)),
            Self::Unset => f.write_str("none"),
            _ => self.cell().fmt(f),
        }
    }
}

/// How the literature writes a column.
pub fn symbol(column: &str) -> String {
    if matches!(column, "n" | "d") { column.to_uppercase() } else { column.to_owned() }
}

/// The name of a column of one of these protocols, however it was typed. The error gives the remedy.
pub fn column(name: &str, protocols: &[&Description]) -> Result<String, String> {
    let known: BTreeSet<&str> = protocols.iter().flat_map(|protocol| protocol.columns()).chain(OF_RUN).collect();

    let found = known.iter().find(|known| plain_name(known) == plain_name(name));
    found
        .map(|&name| name.to_owned())
        .ok_or_else(|| format!("these points have no such column; {}", suggestion(name, &known)))
}

impl Factor {
    /// The column `name` of some entries.
    pub fn of(entries: &[(usize, &Row)], name: &str) -> Self {
        let levels: Vec<_> = entries.iter().map(|(_, row)| Level::of(row, name)).collect();
        let used: BTreeSet<_> =
            levels.iter().map(|level| if let Level::Value(value) = level { value.name() } else { "" }).collect();
        let protocols = protocols_of(entries.iter().map(|entry| &*entry.1.point));
        let needs_name = protocols.iter().flat_map(|protocol| &protocol.parameters).any(|other| match &other.domain {
            Domain::Choices(choices) => {
                other.name != name && choices.iter().any(|choice| used.contains(choice.name.as_str()))
            }
            _ => other.name == name,
        });
        Self { name: name.to_owned(), levels, needs_name }
    }

    /// Whether every entry has a value.
    #[cfg(feature = "figures")]
    pub fn is_complete(&self) -> bool {
        self.levels.iter().all(Level::is_given)
    }

    /// Its values, each once and in order.
    pub fn distinct(&self) -> Vec<&Level> {
        Vec::from_iter(self.levels.iter().filter(|&level| *level != Level::Silent).collect::<BTreeSet<_>>())
    }

    /// Whether all its values are numbers.
    #[cfg(feature = "figures")]
    pub fn is_numeric(&self) -> bool {
        self.levels.iter().all(|level| *level == Level::Silent || level.cell().number().is_some())
    }

    /// One of its values, as a legend writes it.
    pub fn label(&self, level: &Level) -> String {
        let is_name =
            matches!(level, Level::Measure(..) | Level::Value(Value::Choice(..) | Value::Bits(..) | Value::Custom(_)));
        if is_name && !self.needs_name { level.to_string() } else { format!("{} = {level}", symbol(&self.name)) }
    }
}

impl<'a> Factors<'a> {
    /// The factors of some rows. The `named` columns are among them even if they do not vary.
    ///
    /// An exact row gives way to a sampled one for the same thing.
    pub fn new(rows: &[(usize, &'a Row)], named: &[&str]) -> Self {
        let identity = |row: &'a Row| (row.point.key(), row.measure.as_str());
        let any_exact = rows.iter().any(|(_, row)| !row.is_sampled());
        let sampled: HashSet<_> =
            rows.iter().filter(|(_, row)| any_exact && row.is_sampled()).map(|(_, row)| identity(row)).collect();
        let mut entries = rows.to_vec();
        entries.retain(|(_, row)| row.is_sampled() || !sampled.contains(&identity(row)));

        let protocols = protocols_of(entries.iter().map(|entry| &*entry.1.point));
        let parameters = || protocols.iter().flat_map(|description| &description.parameters);
        let mut all = Self { entries, factors: Vec::new(), shared: Vec::new() };
        let usual =
            ["protocol"].into_iter().chain(parameters().map(|p| p.name.as_str())).chain(["measure"]).chain(OF_RUN);
        for name in named.iter().copied().chain(usual) {
            if all.get(name).is_none() {
                all.factors.push(Factor::of(&all.entries, name));
            }
        }
        for parameter in parameters().filter(|parameter| parameter.fallback == Fallback::Size) {
            all.follow_size(&parameter.name);
        }
        let mut in_full = Vec::new();
        for mut factor in std::mem::take(&mut all.factors) {
            if !named.contains(&factor.name.as_str()) {
                let stated = !["measure", "seed", "confidence"].contains(&factor.name.as_str());
                let only = |factor: &Factor| match factor.distinct()[..] {
                    [level] if stated && level.is_given() => Some(factor.label(level)),
                    _ => None,
                };
                let varies = factor.distinct().len() > 1;
                in_full.extend(only(&factor));
                all.silence_defaults(&mut factor);
                if !varies || factor.distinct().is_empty() {
                    all.shared.extend(only(&factor));
                    continue;
                }
            }
            all.factors.push(factor);
        }
        if protocols.len() == 1 && in_full.len() <= MAX_SHARED {
            all.shared = in_full;
        }
        all
    }

    /// Marks the entries of a protocol whose parameter `name` equals the size at several sizes.
    fn follow_size(&mut self, name: &str) {
        let Some(place) = self.factors.iter().position(|factor| factor.name == name) else { return };
        let follows = |row: &Row| row.point.get(name) == row.point.get(SIZE);
        let (following, others): (Vec<_>, Vec<_>) =
            self.entries.iter().map(|entry| entry.1).partition(|row| follows(row));
        let [sizes, fixed] =
            [following, others].map(|rows| rows.iter().filter_map(|row| row.point.get(name)).collect::<BTreeSet<_>>());
        if sizes.len() < 2 && !fixed.is_empty()
            || sizes.is_subset(&fixed)
            || self.factors[place].levels.contains(&Level::Size)
        {
            return;
        }
        for index in 0..self.entries.len() {
            let row = self.entries[index].1;
            if follows(row) {
                if fixed.contains(row.point.value(name)) {
                    self.entries.push(self.entries[index]);
                    self.factors.iter_mut().for_each(|factor| factor.levels.push(factor.levels[index].clone()));
                }
                self.factors[place].levels[index] = Level::Size;
            }
        }
    }

    /// A value goes without saying if it is the default, and the protocol has no other here.
    fn silence_defaults(&self, factor: &mut Factor) {
        let is_usual = |row: &Row, level: &Level| match row.point.description().parameter(&factor.name) {
            _ if matches!(level, Level::Silent | Level::Unset | Level::Size) => true,
            parameter => parameter
                .is_some_and(|p| p.fallback != Fallback::Size && row.point.fallback(p) == row.point.get(&p.name)),
        };
        let protocol = |row: &'a Row| row.point.description().name.as_str();
        let pairs = self.entries.iter().zip(&factor.levels);
        let unusual: BTreeSet<_> =
            pairs.filter(|((_, row), level)| !is_usual(row, level)).map(|((_, row), _)| protocol(row)).collect();
        for ((_, row), level) in self.entries.iter().zip(&mut factor.levels) {
            if !unusual.contains(protocol(row)) {
                *level = Level::Silent;
            }
        }
    }

    /// The factor of that name.
    pub fn get(&self, name: &str) -> Option<&Factor> {
        self.factors.iter().find(|factor| factor.name == name)
    }

    /// The factors other than the `taken` ones that vary.
    pub fn others(&self, taken: &[&str]) -> Vec<&Factor> {
        let varies = |factor: &&Factor| factor.levels.iter().any(|level| *level != factor.levels[0]);
        self.factors.iter().filter(|factor| !taken.contains(&factor.name.as_str())).filter(varies).collect()
    }
}

/// Sorts entries into the sets that agree on some factors, each with its label.
pub fn partition(entries: impl IntoIterator<Item = usize>, factors: &[&Factor]) -> Vec<(String, Vec<usize>)> {
    let mut sets = BTreeMap::<Vec<&Level>, Vec<usize>>::new();
    for entry in entries {
        sets.entry(factors.iter().map(|factor| &factor.levels[entry]).collect()).or_default().push(entry);
    }
    let label = |levels: Vec<&Level>| {
        let said = factors.iter().zip(levels).filter(|(_, level)| **level != Level::Silent);
        said.map(|(factor, level)| factor.label(level)).collect::<Vec<_>>().join(", ")
    };
    sets.into_iter().map(|(levels, entries)| (label(levels), entries)).collect()
}
