//! Choosing the factors for the axes that a plot leaves open.

use std::cmp::Reverse;

use crate::model::SIZE;
use crate::report::factors::Factor;
use crate::report::factors::names::BOOKKEEPING_COLUMNS;
use crate::report::figure::data::PlotData;

/// A numeric factor with at least this many levels can make a curve.
const MIN_CURVE_LEVELS: usize = 3;

/// With at least this many sizes, the size is preferred even to a factor with more levels.
const MIN_PREFERRED_SIZES: usize = 6;

/// Two numeric factors with at least this many levels each would make too many curves.
const MIN_DENSE_LEVELS: usize = 13;

/// The factors for the axes: those that the plot names, or else the most suitable.
pub struct Axes<'a> {
    pub x: Option<&'a Factor>,
    /// Only a heat map uses a second factor.
    pub y: Option<&'a Factor>,
    /// Whether yet another factor could have had an axis.
    has_spare_factor: bool,
}

/// How well a factor suits an axis. An earlier field counts for more than all later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Suitability {
    can_make_curve: bool,
    is_preferred_size: bool,
    level_count: usize,
}

impl<'a> Axes<'a> {
    pub fn choose(data: &'a PlotData<'_>) -> Self {
        let mut excluded = data.options.named_columns();
        excluded.extend(BOOKKEEPING_COLUMNS);
        let mut candidates = data.design.varying_except(&excluded);
        candidates.retain(|factor| factor.is_complete());
        candidates.sort_by_cached_key(|factor| Reverse(Suitability::of(factor)));

        let mut candidates = candidates.into_iter();
        let mut named_or_best = |name: Option<&str>| match name {
            Some(name) => data.design.factor(name),
            None => candidates.next(),
        };
        let x = named_or_best(data.options.x.as_deref());
        let y = named_or_best(data.options.y.as_deref());
        Self { x, y, has_spare_factor: candidates.next().is_some() }
    }

    /// Whether both axes have many numbers, and no other factor is left over.
    pub fn form_dense_grid(&self) -> bool {
        let is_dense = |factor: &Factor| factor.is_numeric() && factor.distinct().len() >= MIN_DENSE_LEVELS;
        self.x.is_some_and(is_dense) && self.y.is_some_and(is_dense) && !self.has_spare_factor
    }
}

impl Suitability {
    fn of(factor: &Factor) -> Self {
        let level_count = factor.distinct().len();
        Self {
            can_make_curve: factor.is_numeric() && level_count >= MIN_CURVE_LEVELS,
            is_preferred_size: factor.name == SIZE && level_count >= MIN_PREFERRED_SIZES,
            level_count,
        }
    }
}
