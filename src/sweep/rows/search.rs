//! What a search for the least mean varied, and where a row stands in it.

use std::cmp::Ordering;
use std::sync::Arc;

use super::row::Row;
use crate::model::{Point, SIZE};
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

/// A row's place in a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchRank {
    /// The search.
    pub search: Arc<Search>,
    /// Whether no row is lower. The others are local minima if exact, and else cannot be told from the best.
    pub best: bool,
    /// If not, it is only the default value, for comparison.
    pub is_minimum: bool,
    /// Whether it lies at an end of the values that were searched.
    pub edge: bool,
}

impl SearchRank {
    /// What the column `optimum` says of a default value that is no minimum.
    pub const DEFAULT: &str = "the default";
}

impl Search {
    /// What the column `searched` says of a search of a parameter's whole range.
    pub const WHOLE_RANGE: &str = "the whole range";

    /// Whether it covers the parameter's whole range.
    pub fn is_of_whole_range(&self) -> bool {
        self.values.is_none()
    }

    /// The arguments of `optimize` that ask for it at one of its points, less the trial count.
    pub fn arguments(&self, point: &Point, sampling: &Sampling) -> String {
        let values = self.values.as_ref().map_or(String::new(), |values| format!(" --{} {values}", self.over));
        let settings = match sampling.method {
            Method::Exact => String::new(),
            Method::Sample => format!("{} --confidence {}", sampling.trial_options(), sampling.confidence),
        };
        format!("{} --over {} --measure {}{values}{settings}", point.key_without(&self.over), self.over, self.measure)
    }
}

impl Row {
    /// Its standing in a search, in words.
    pub fn optimum(&self) -> Option<String> {
        let standing = self.search_rank.as_ref()?;
        if !standing.is_minimum {
            return Some(SearchRank::DEFAULT.to_owned());
        }
        let rank = if standing.best {
            "best"
        } else if self.violations > Some(0) {
            "unsafe"
        } else if self.is_sampled() {
            "not told from the best"
        } else {
            "local"
        };
        Some(format!("{rank}{}", if standing.edge { ", at the edge" } else { "" }))
    }

    /// The search that it came out of, if it did.
    pub fn search(&self) -> Option<&Search> {
        self.search_rank.as_ref().map(|standing| &*standing.search)
    }

    /// The command that makes that search again.
    pub fn search_command(&self) -> Option<String> {
        let arguments = self.search()?.arguments(&self.point, &self.sampling);
        let trials = if self.is_sampled() { format!(" --trials {}", self.sampling.trials) } else { String::new() };
        Some(format!("optimize {arguments}{trials}"))
    }

    /// Orders rows by the searches that they came out of, with the size varying fastest.
    pub fn compare_searches(&self, other: &Self) -> Ordering {
        let place = |row: &Self| {
            let over = row.search().map(|search| search.over.as_str());
            let fixed = row.point.settings().filter(|(parameter, _)| Some(parameter.name.as_str()) != over);
            let fixed = fixed.map(|(parameter, value)| (parameter.name.clone(), value.clone()));
            let (size, others): (Vec<_>, Vec<_>) = fixed.partition(|(name, _)| *name == SIZE);
            (row.point.description().name.clone(), row.run(), row.search().cloned(), others, size)
        };
        place(self).cmp(&place(other))
    }
}
