//! Weighted least-squares fits of a growth law to the means at several sizes.
//!
//! A fit has only the first few of a law's lower-order terms. Those that it lacks matter most at small sizes, and a
//! term that is too small to spoil the fit can still move the leading constant by several standard errors.
//! So [`Fit::new`] takes four steps:
//!
//! 1. It fits the law with one lower-order term, and drops the smallest sizes until the χ² test passes.
//!    If the test never does, it tries two terms.
//! 2. It drops a *margin* of further small sizes.
//! 3. It adds one more term, and this longer fit gives the constant.
//! 4. From the distance that this term moved the constant, it sets the *truncation*: the allowance for all the terms
//!    after it.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::critical::normal_critical;
use super::growth::Growth;
use super::interval::Interval;
use super::law::Law;
use super::moments::Moments;
use crate::numerics::least_squares;

/// A fit whose p-value is below this is poor.
const MIN_P_VALUE: f64 = 0.001;

/// Passing the χ² test counts only with at least this many degrees of freedom.
const MIN_FREEDOM_TO_TEST: usize = 2;

/// A law must pass the χ² test with at most this many lower-order terms.
const MAX_TERMS: usize = 2;

/// The truncation, in units of the distance that the last fitted term moved the constant.
/// If each further term moves it at most 2/3 as far as the one before, they all move it 2/3 + 4/9 + … = 2 at most.
const TRUNCATION_FACTOR: f64 = 2.0;

/// The margin has the sizes that are less than this many times the smallest.
const MARGIN_FACTOR: u64 = 2;

/// The margin is dropped only as far as it leaves sizes that span this factor.
const MIN_SPAN_AFTER_MARGIN: f64 = 2.5;

/// The mean at one size.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The size.
    pub n: u64,
    /// The mean.
    pub mean: f64,
    /// The standard error of the mean, which is above zero.
    pub std_error: f64,
}

impl Observation {
    /// The observation that a `sample` at the size `n` gives.
    ///
    /// A skewed sample that happens to be low also looks precise, and so gets more weight in a fit.
    /// The mean is shifted to undo that bias.
    pub fn new(n: u64, sample: &Moments) -> Self {
        let std_error = sample.std_error();
        let weighting_bias = sample.skewness_of_mean() * std_error;
        Self { n, mean: sample.mean + weighting_bias, std_error }
    }
}

/// A fitted number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficient {
    /// The estimate.
    pub value: f64,
    /// The standard error of the estimate.
    pub std_error: f64,
    /// The allowance for the terms that were not fitted.
    pub truncation: f64,
}

impl Coefficient {
    /// How far the interval that misses with probability `alpha` reaches on each side.
    pub fn half_width(&self, alpha: f64) -> f64 {
        normal_critical(alpha) * self.std_error + self.truncation
    }

    /// The interval that misses with probability `alpha`.
    pub fn interval(&self, alpha: f64) -> Interval {
        let half_width = self.half_width(alpha);
        Interval { low: self.value - half_width, high: Some(self.value + half_width) }
    }
}

/// A lower-order term with its fitted coefficient.
#[derive(Clone, Copy, Debug)]
pub struct FittedTerm {
    /// How the term depends on N.
    pub law: Law,
    /// What that is multiplied by.
    pub coefficient: f64,
    /// The sizes that have this coefficient, if not all do.
    pub class: Option<SizeClass>,
}

impl FittedTerm {
    /// What the term adds to the mean at the size `n`.
    fn at(&self, n: u64) -> f64 {
        let applies = self.class.is_none_or(|class| n % class.period == class.remainder);
        if applies { self.coefficient * self.law.at(n as f64) } else { 0.0 }
    }
}

/// The sizes N for which N mod `period` is `remainder`.
#[derive(Clone, Copy, Debug)]
pub struct SizeClass {
    /// The modulus.
    pub period: u64,
    /// The remainder.
    pub remainder: u64,
}

/// A law fitted to the larger sizes of a series.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The law.
    pub law: Law,
    /// The constant that the law is multiplied by.
    pub leading: Coefficient,
    /// The other terms.
    pub lower_order: Vec<FittedTerm>,
    /// The sizes used, in increasing order.
    pub sizes: Vec<u64>,
    /// The sum of the squared residuals, each in units of its standard error.
    pub chi_squared: f64,
    /// The degrees of freedom: how many sizes were used, less how many numbers were fitted.
    pub degrees_of_freedom: usize,
}

impl Fit {
    /// Fits `growth` to observations in order of size. The fit may be poor, which [`Fit::is_good`] tells.
    /// There is none if the sizes are too few to test it.
    pub(crate) fn new(growth: &Growth, observations: &[Observation]) -> Option<Self> {
        let mut first_poor_fit = None;
        for terms in 1..=MAX_TERMS {
            let Some(fit) = drop_until_good(observations, |used| Self::with_terms(growth, terms, used)) else { break };
            if fit.is_good() {
                return fit.allow_for_truncation(growth, terms, observations);
            }
            first_poor_fit.get_or_insert(fit);
        }
        first_poor_fit
    }

    /// Takes steps 2 to 4, from a good fit with the given number of lower-order `terms`.
    fn allow_for_truncation(self, growth: &Growth, terms: usize, observations: &[Observation]) -> Option<Self> {
        let used = self.used_observations(observations);
        let testable_longer_fit = |used: &[Observation]| {
            Self::with_one_more_term(growth, terms, used).filter(|fit| fit.degrees_of_freedom > 0)
        };
        if let Some(longer) = drop_margin(used, testable_longer_fit) {
            return Some(longer);
        }

        // No size is left to test the longer fit. So this one is shown, with an interval that covers the longer one's.
        let longer = Self::with_one_more_term(growth, terms, used)?.leading;
        let distance = (longer.value - self.leading.value).abs();
        let leading = Coefficient {
            value: self.leading.value,
            std_error: longer.std_error,
            truncation: longer.truncation + distance,
        };
        Some(Self { leading, ..self })
    }

    /// The fit with `terms` + 1 lower-order terms, whose truncation comes from how far the last one moved the constant.
    fn with_one_more_term(growth: &Growth, terms: usize, observations: &[Observation]) -> Option<Self> {
        let shorter = Self::with_terms(growth, terms, observations)?;
        let mut longer = Self::with_terms(growth, terms + 1, observations)?;
        let distance = (longer.leading.value - shorter.leading.value).abs();
        longer.leading.truncation = TRUNCATION_FACTOR * distance;
        Some(longer)
    }

    /// The plain least-squares fit to all the observations, with the given number of lower-order `terms`.
    pub(super) fn with_terms(growth: &Growth, terms: usize, observations: &[Observation]) -> Option<Self> {
        let mut lower_order = unit_terms(growth, terms, observations);
        let freedom = observations.len().checked_sub(1 + lower_order.len())?;

        let mut columns = vec![weighted_column(observations, |seen| growth.law.at(seen.n as f64))];
        for term in &lower_order {
            columns.push(weighted_column(observations, |seen| term.at(seen.n)));
        }
        let means = weighted_column(observations, |seen| seen.mean);
        let solution = least_squares::solve(columns, means)?;

        let leading =
            Coefficient { value: solution.coefficients[0], std_error: solution.std_errors[0], truncation: 0.0 };
        for (term, &coefficient) in lower_order.iter_mut().zip(&solution.coefficients[1..]) {
            term.coefficient = coefficient;
        }
        let sizes = observations.iter().map(|seen| seen.n).collect();
        Some(Self {
            law: growth.law,
            leading,
            lower_order,
            sizes,
            chi_squared: solution.residual_sum_of_squares,
            degrees_of_freedom: freedom,
        })
    }

    /// The fitted mean at the size `n`.
    pub fn at(&self, n: u64) -> f64 {
        let leading = self.leading.value * self.law.at(n as f64);
        let lower_order: f64 = self.lower_order.iter().map(|term| term.at(n)).sum();
        leading + lower_order
    }

    /// The part of the series that this fit used. Only small sizes are ever dropped, so that is its end.
    pub(super) fn used_observations<'a>(&self, series: &'a [Observation]) -> &'a [Observation] {
        &series[series.len() - self.sizes.len()..]
    }

    /// The least size used.
    pub fn smallest_size(&self) -> u64 {
        self.sizes[0]
    }

    /// The greatest size used.
    pub fn largest_size(&self) -> u64 {
        self.sizes[self.sizes.len() - 1]
    }

    /// Whether the greatest size used is at least `factor` times the least.
    pub(super) fn spans(&self, factor: u64) -> bool {
        self.largest_size() >= factor * self.smallest_size()
    }

    /// How often the right law would have a χ² as large as this. It is 1 for a fit with no degree of freedom.
    pub fn p_value(&self) -> f64 {
        ChiSquared::new(self.degrees_of_freedom as f64).map_or(1.0, |distribution| distribution.sf(self.chi_squared))
    }

    /// Whether the law passes the χ² test on the sizes used.
    pub fn is_good(&self) -> bool {
        self.p_value() >= MIN_P_VALUE
    }

    /// Whether the fit has enough degrees of freedom for the χ² test to count.
    pub(super) fn is_testable(&self) -> bool {
        self.degrees_of_freedom >= MIN_FREEDOM_TO_TEST
    }
}

/// The first `count` lower-order terms of `growth`, with the coefficient 1.
/// Each comes once for each class of sizes that occurs among the observations.
fn unit_terms(growth: &Growth, count: usize, observations: &[Observation]) -> Vec<FittedTerm> {
    let mut remainders: Vec<u64> = observations.iter().map(|seen| seen.n % growth.period).collect();
    remainders.sort_unstable();
    remainders.dedup();
    let has_several_classes = remainders.len() > 1;

    let mut terms = Vec::new();
    for law in growth.lower_terms(count) {
        for &remainder in &remainders {
            let class = has_several_classes.then_some(SizeClass { period: growth.period, remainder });
            terms.push(FittedTerm { law, coefficient: 1.0, class });
        }
    }
    terms
}

/// The `value` of each observation over its standard error. Plain least squares on such columns minimizes χ².
fn weighted_column(observations: &[Observation], value: impl Fn(&Observation) -> f64) -> Vec<f64> {
    observations.iter().map(|seen| value(seen) / seen.std_error).collect()
}

/// Drops the smallest sizes, half of them at most, until `fit_to` gives a good fit to the rest.
///
/// If it never does, the last poor fit is returned. A fit that is not testable ends the search and does not count.
pub(super) fn drop_until_good(
    observations: &[Observation],
    fit_to: impl Fn(&[Observation]) -> Option<Fit>,
) -> Option<Fit> {
    let max_dropped = observations.len() / 2;
    let mut dropped = 0;
    let mut last_poor_fit = None;
    while let Some(fit) = fit_to(&observations[dropped..]).filter(Fit::is_testable) {
        if fit.is_good() || dropped == max_dropped {
            return Some(fit);
        }
        last_poor_fit = Some(fit);
        // Growing strides keep a long series from being fitted once for each of its sizes.
        let stride = 1 + dropped / 4;
        dropped = (dropped + stride).min(max_dropped);
    }
    last_poor_fit
}

/// Drops as much of the margin of small sizes as leaves enough for `fit_to`, and returns its fit to the rest.
pub(super) fn drop_margin(observations: &[Observation], fit_to: impl Fn(&[Observation]) -> Option<Fit>) -> Option<Fit> {
    let smallest = observations.first()?.n;
    let largest = observations.last()?.n;
    let in_margin = observations.partition_point(|seen| seen.n < MARGIN_FACTOR * smallest);
    // The sizes that remain span enough if they begin with one of these.
    let possible_starts = observations.partition_point(|seen| seen.n as f64 * MIN_SPAN_AFTER_MARGIN <= largest as f64);
    let max_dropped = in_margin.min(possible_starts.saturating_sub(1));
    (0..=max_dropped).rev().find_map(|dropped| fit_to(&observations[dropped..]))
}
