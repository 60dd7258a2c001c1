//! The exponent that describes a series over the sizes that were sampled, whatever its law at large N.
//!
//! The model is c·Nᵅ plus one lower-order term, the *offset*. For a fixed α that is a linear fit, with some χ².
//! The α with the least χ² is located on a grid, and then refined by a one-dimensional search.

use super::fit::{Coefficient, Fit, Observation, drop_margin, drop_until_good};
use super::growth::Growth;
use super::law::Law;
use crate::numerics::search;

/// The distance between the exponents on the grid.
const GRID_STEP: f64 = 0.25;

/// The grid has this many exponents on each side of its centre.
const GRID_POINTS_PER_SIDE: i32 = 8;

/// The search finds the exponent to within this.
const SEARCH_TOLERANCE: f64 = 1e-7;

/// The step over which the curvature of χ² gives the standard error.
const CURVATURE_STEP: f64 = 0.01;

/// A law is compared with the exponent's interval that misses with this probability.
const AGREEMENT_ALPHA: f64 = 0.05;

/// A law still agrees if it is this far from that interval.
/// Lower-order terms move the exponent of a range about that far.
const AGREEMENT_SLACK: f64 = 0.2;

/// The α for which c·Nᵅ and one lower-order term fit a range of sizes.
#[derive(Clone, Copy, Debug)]
pub struct Exponent {
    /// The estimate of α.
    pub power: Coefficient,
    /// The least size of the range.
    pub smallest_size: u64,
    /// The greatest size of the range.
    pub largest_size: u64,
}

impl Exponent {
    /// Fits c·Nᵅ + b·`offset`, with a b for each value of N modulo `period`. There is none if that fits poorly.
    pub(super) fn new(offset: Law, period: u64, observations: &[Observation]) -> Option<Self> {
        let model = PowerModel { offset, period };
        let good_fit = drop_until_good(observations, |used| model.best_fit(used)).filter(Fit::is_good)?;
        let fit = drop_margin(good_fit.used_observations(observations), |used| model.best_fit(used))?;
        let std_error = model.std_error_of_power(&fit, observations)?;
        Some(Self {
            power: Coefficient { value: fit.law.power, std_error, truncation: 0.0 },
            smallest_size: fit.smallest_size(),
            largest_size: fit.largest_size(),
        })
    }

    /// Whether a series that follows `law` could have this exponent over the range.
    pub(crate) fn agrees_with(&self, law: Law) -> bool {
        // On logarithmic axes, the slope of N^a·log^b N is a + b/log N. The second part is largest at the least size.
        let slope_of_logs = law.log_power / libm::log(self.smallest_size.max(2) as f64);
        let tolerance = self.power.half_width(AGREEMENT_ALPHA) + AGREEMENT_SLACK;
        let min = law.power - tolerance;
        let max = law.power + slope_of_logs + tolerance;
        (min..=max).contains(&self.power.value)
    }
}

/// The model c·N^power + b·`offset`, with a b for each value of N modulo `period`.
struct PowerModel {
    offset: Law,
    period: u64,
}

impl PowerModel {
    /// Fits c and b for a fixed `power`.
    fn fit(&self, power: f64, observations: &[Observation]) -> Option<Fit> {
        let growth = Growth::new(Law::power(power), &[self.offset]).with_period(self.period);
        Fit::with_terms(&growth, 1, observations)
    }

    /// The χ² of that fit, which is infinite if there is none.
    fn chi_squared(&self, power: f64, observations: &[Observation]) -> f64 {
        self.fit(power, observations).map_or(f64::INFINITY, |fit| fit.chi_squared)
    }

    /// Fits the power too.
    fn best_fit(&self, observations: &[Observation]) -> Option<Fit> {
        let chi_squared = |power: f64| self.chi_squared(power, observations);
        let nearest = grid(observations).min_by(|&a, &b| chi_squared(a).total_cmp(&chi_squared(b)))?;
        let power =
            search::golden_section_minimum(nearest - GRID_STEP, nearest + GRID_STEP, SEARCH_TOLERANCE, chi_squared);
        let mut fit = self.fit(power, observations).filter(Fit::is_testable)?;
        // The power is one more fitted number.
        fit.degrees_of_freedom -= 1;
        Some(fit)
    }

    /// The standard error σ of the power in `best`, which is the best fit to the end of `series`.
    ///
    /// At a distance d from its minimum, χ² is higher by (d/σ)².
    fn std_error_of_power(&self, best: &Fit, series: &[Observation]) -> Option<f64> {
        let used = best.used_observations(series);
        let below = self.chi_squared(best.law.power - CURVATURE_STEP, used);
        let above = self.chi_squared(best.law.power + CURVATURE_STEP, used);
        let rise = below.midpoint(above) - best.chi_squared;
        let std_error = CURVATURE_STEP / rise.sqrt();
        (std_error.is_finite() && std_error > 0.0).then_some(std_error)
    }
}

/// The exponents that are tried first, around the slope of the whole series.
///
/// They lie half a step off the whole numbers, at which the power could coincide with the offset.
fn grid(observations: &[Observation]) -> impl Iterator<Item = f64> {
    let centre = log_log_slope(observations).unwrap_or(0.0).round();
    (-GRID_POINTS_PER_SIDE..GRID_POINTS_PER_SIDE).map(move |step| centre + GRID_STEP * (f64::from(step) + 0.5))
}

/// The slope from the first observation to the last, on logarithmic axes.
fn log_log_slope(observations: &[Observation]) -> Option<f64> {
    let first = observations.first()?;
    let last = observations.last()?;
    Some(libm::log(last.mean / first.mean) / libm::log(last.n as f64 / first.n as f64))
}
