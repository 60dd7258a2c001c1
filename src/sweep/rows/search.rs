//! What a search for the least mean varied, and where a row stands in it.

use std::cmp::Ordering;
use std::sync::Arc;

use super::row::Row;
use crate::model::{Point, SIZE, Value};
use crate::sweep::{Method, Sampling};

/// What tells a search from others that begin at the same point.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Search {
    /// The parameter that it varies.
    pub over: String,
    /// The measure that it minimises.
    pub measure: String,
    /// The values that it was given to begin with, as a list. Without any, it covers the whole range.
    /// The list is empty for a search of format 1, which did not store them.
    pub values: Option<String>,
}

/// How a row came out of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchRank {
    /// The search.
    pub search: Arc<Search>,
    /// Whether no row has a lower mean. The other minima are local ones if the search was exact, and
    /// indistinguishable from the best if it was sampled.
    pub best: bool,
    /// Whether it is a minimum. If not, it is the default value, which is listed for comparison.
    pub is_minimum: bool,
    /// Whether it lies at an end of the values that were searched.
    pub edge: bool,
}

impl SearchRank {
    /// What the column `optimum` says of a default value that is no minimum.
    pub(crate) const DEFAULT: &str = "the default";
}

impl Search {
    /// What the column `searched` says of a search of a parameter's whole range.
    pub(crate) const WHOLE_RANGE: &str = "the whole range";

    /// Whether it covers the parameter's whole range.
    pub fn is_of_whole_range(&self) -> bool {
        self.values.is_none()
    }

    /// Whether it was given values that are no longer known, since it comes from a folder of format 1.
    pub(crate) fn has_unknown_values(&self) -> bool {
        self.values.as_ref().is_some_and(String::is_empty)
    }

    /// The arguments of `optimize` that ask for this search at one of its points, without the trial count.
    pub(crate) fn arguments(&self, point: &Point, sampling: &Sampling) -> String {
        point.key_without(&self.over) + &self.options(sampling)
    }

    /// The command that makes this search at one of its points, but at a list of `sizes`.
    pub(super) fn command(&self, point: &Point, sampling: &Sampling, sizes: &str) -> String {
        let command = format!("optimize {}{}", point.command_at_sizes(sizes, Some(&self.over)), self.options(sampling));
        match sampling.method {
            Method::Exact => command,
            Method::Sample => format!("{command} --trials {}", sampling.trials),
        }
    }

    /// The options that follow the point, each after a space.
    fn options(&self, sampling: &Sampling) -> String {
        let mut options = format!(" --over {} --measure {}", self.over, self.measure);
        if let Some(values) = &self.values {
            options += &format!(" --{} {values}", self.over);
        }
        if sampling.method == Method::Sample {
            options += &format!("{} --confidence {}", sampling.trial_options(), sampling.confidence);
        }
        options
    }
}

impl Row {
    /// How it came out of a search, in the words of the column `optimum`. Users' scripts and stored tables have these.
    pub fn optimum(&self) -> Option<String> {
        let rank = self.search_rank.as_ref()?;
        if !rank.is_minimum {
            return Some(SearchRank::DEFAULT.to_owned());
        }
        if self.is_infinite() {
            return Some("none: all that were tried are infinite".to_owned());
        }
        let words = if rank.best {
            "best"
        } else if self.violations > Some(0) {
            "unsafe"
        } else if self.is_sampled() {
            "not told from the best"
        } else {
            "local"
        };
        Some(if rank.edge { format!("{words}, at the edge") } else { words.to_owned() })
    }

    /// The search that it came out of, if it did.
    pub fn search(&self) -> Option<&Search> {
        self.search_rank.as_ref().map(|rank| &*rank.search)
    }

    /// Orders rows by the searches that they came out of, with the size varying fastest.
    pub(crate) fn compare_searches(&self, other: &Self) -> Ordering {
        (self.point.description().id().cmp(other.point.description().id()))
            .then_with(|| self.run().cmp(&other.run()))
            .then_with(|| self.search().cmp(&other.search()))
            .then_with(|| {
                let is_not_size = |(name, _): &(&str, &Value)| *name != SIZE;
                self.fixed_settings().filter(is_not_size).cmp(other.fixed_settings().filter(is_not_size))
            })
            .then_with(|| self.fixed_settings().cmp(other.fixed_settings()))
    }

    /// The name and value of each parameter that its search did not vary.
    fn fixed_settings(&self) -> impl Iterator<Item = (&str, &Value)> {
        let varied = self.search().map(|search| search.over.as_str());
        let settings = self.point.written_settings().map(|(parameter, value)| (parameter.name.as_str(), value));
        settings.filter(move |(name, _)| Some(*name) != varied)
    }
}
