//! One column with its level at each entry, and the grouping of entries by their levels.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::level::Level;
use super::names::symbol;
use crate::model::{Description, Domain, Value};

/// One column, with its level at each entry.
pub struct Factor {
    /// The name of the column.
    pub name: String,
    /// How labels write the column, such as `N`.
    pub symbol: String,
    /// The level of each entry.
    pub levels: Vec<Level>,
    /// Whether its levels would be ambiguous without the name of the column.
    is_ambiguous: bool,
    /// Whether its levels differ only in their one argument, as `flip:1` and `flip:2` do.
    pub differs_in_argument: bool,
}

/// Entries that have the same levels in some factors.
pub struct Group {
    /// Those levels, as in `r = 0.3, random`.
    pub label: String,
    /// The indices of the entries.
    pub entries: Vec<usize>,
}

impl Factor {
    /// The factor of a column that has these `levels` in rows of these `protocols`.
    pub(super) fn new(name: &str, levels: Vec<Level>, protocols: &[&Description]) -> Self {
        Self {
            name: name.to_owned(),
            symbol: symbol(name, protocols),
            is_ambiguous: is_ambiguous(name, &levels, protocols),
            differs_in_argument: differ_in_argument(name, &levels, protocols),
            levels,
        }
    }

    /// Whether every entry has a value.
    #[cfg(feature = "figures")]
    pub fn is_complete(&self) -> bool {
        self.levels.iter().all(Level::is_given)
    }

    /// Whether all its values are numbers, or differ only in one number.
    pub fn is_numeric(&self) -> bool {
        self.levels.iter().all(|level| *level == Level::Omitted || self.number(level).is_some())
    }

    /// The number at which one of its levels stands on an axis, if it has one.
    pub fn number(&self, level: &Level) -> Option<f64> {
        match level {
            Level::Value(value) if self.differs_in_argument => Some(value.arguments().first()?.to_f64()),
            _ => level.cell().number(),
        }
    }

    /// How an axis writes that number.
    #[cfg(feature = "figures")]
    pub fn number_label(&self, level: &Level) -> String {
        match level {
            Level::Value(value) if self.differs_in_argument => value.arguments()[0].to_string(),
            _ => level.to_string(),
        }
    }

    /// Whether `derived` is a derived column that says all that this numeric factor does. Each level of this one must go
    /// with one value of that, and no two with the same.
    pub fn is_implied_by(&self, derived: &Self) -> bool {
        let is_derived = |level: &Level| matches!(level, Level::DerivedNumber(_) | Level::DerivedText(_));
        let pairs = || self.levels.iter().zip(&derived.levels).filter(|(level, _)| **level != Level::Omitted);
        if !pairs().all(|(_, derived_level)| is_derived(derived_level)) || !self.is_numeric() {
            return false;
        }
        let pairs: BTreeSet<_> = pairs().collect();
        let derived_levels: BTreeSet<_> = pairs.iter().map(|(_, derived_level)| derived_level).collect();
        pairs.len() == self.distinct().len() && pairs.len() == derived_levels.len()
    }

    /// Whether any of its levels is the expression of a parameter.
    pub(super) fn has_expressions(&self) -> bool {
        self.levels.iter().any(|level| matches!(level, Level::Value(Value::Expression(_))))
    }

    /// Whether any two entries differ in it.
    pub(super) fn varies(&self) -> bool {
        self.levels.iter().any(|level| *level != self.levels[0])
    }

    /// Its levels, each once and in order, other than [`Level::Omitted`].
    pub fn distinct(&self) -> Vec<&Level> {
        let levels: BTreeSet<&Level> = self.levels.iter().filter(|&level| *level != Level::Omitted).collect();
        levels.into_iter().collect()
    }

    /// One of its levels as a legend writes it: `random`, or `r = 0.3`.
    pub fn label(&self, level: &Level) -> String {
        if level.is_name() && !self.is_ambiguous { level.to_string() } else { format!("{} = {level}", self.symbol) }
    }
}

/// Whether a column is a parameter without named choices, or shares the name of one of its levels with a measure or
/// with a choice of another parameter.
fn is_ambiguous(column: &str, levels: &[Level], protocols: &[&Description]) -> bool {
    let mut names_used = BTreeSet::new();
    for level in levels {
        if let Level::Value(value) = level {
            names_used.insert(value.name());
        }
    }
    let mut measures = protocols.iter().flat_map(|protocol| &protocol.measures);
    if measures.any(|measure| names_used.contains(measure.name.as_str())) {
        return true;
    }
    let mut parameters = protocols.iter().flat_map(|protocol| &protocol.parameters);
    parameters.any(|parameter| match &parameter.domain {
        Domain::Choices(choices) => {
            parameter.name != column && choices.iter().any(|choice| names_used.contains(choice.name.as_str()))
        }
        _ => parameter.name == column,
    })
}

/// Whether the `levels` of a column are one choice with different values of its one argument.
fn differ_in_argument(column: &str, levels: &[Level], protocols: &[&Description]) -> bool {
    let Some(Level::Value(first)) = levels.first() else { return false };
    let choice = first.name();
    let has_same_choice = |level: &Level| matches!(level, Level::Value(value) if value.name() == choice);
    if !levels.iter().all(has_same_choice) || levels.iter().all(|level| *level == levels[0]) {
        return false;
    }
    let mut domains = protocols.iter().filter_map(|protocol| Some(&protocol.parameter(column)?.domain));
    domains
        .find(|domain| domain.choice(choice).is_some())
        .is_some_and(|domain| domain.argument_names(choice).len() == 1)
}

impl Group {
    /// The index of the group that each entry is in.
    pub fn index_of_each_entry(groups: &[Self]) -> HashMap<usize, usize> {
        let mut indices = HashMap::new();
        for (index, group) in groups.iter().enumerate() {
            indices.extend(group.entries.iter().map(|&entry| (entry, index)));
        }
        indices
    }
}

/// Sorts entries into the groups that agree on all the `factors`. The groups are in the order of their levels.
pub fn group_by(entries: impl IntoIterator<Item = usize>, factors: &[&Factor]) -> Vec<Group> {
    let mut groups = BTreeMap::<Vec<&Level>, Vec<usize>>::new();
    for entry in entries {
        let levels = factors.iter().map(|factor| &factor.levels[entry]).collect();
        groups.entry(levels).or_default().push(entry);
    }
    groups.into_iter().map(|(levels, entries)| Group { label: group_label(factors, &levels), entries }).collect()
}

fn group_label(factors: &[&Factor], levels: &[&Level]) -> String {
    let mut labels = Vec::new();
    for (factor, &level) in factors.iter().zip(levels) {
        if *level != Level::Omitted {
            labels.push(factor.label(level));
        }
    }
    labels.join(", ")
}
