//! The moments and quantiles of a waiting time T, from its tails P(T ≤ t) and P(T > t).
//!
//! A waiting time is *discrete* if it is a whole number of steps, and otherwise continuous.

use super::Exact;
use super::search::first_passing;

/// The chances that a wait is over by some time, and that it is not.
///
/// Both are kept, since a tiny chance cannot be recovered from its complement.
#[derive(Clone, Copy, Debug)]
pub struct Tails {
    /// P(T ≤ t).
    pub within: Exact,
    /// P(T > t).
    pub beyond: Exact,
}

impl Tails {
    /// The wait cannot be over yet.
    pub const NOT_YET: Self = Self { within: Exact::sure(0.0), beyond: Exact::sure(1.0) };

    /// The wait is certainly over.
    pub const OVER: Self = Self { within: Exact::sure(1.0), beyond: Exact::sure(0.0) };

    /// The tails of a wait that is any of several with equal chance.
    pub fn average(all: impl ExactSizeIterator<Item = Self>) -> Self {
        let count = all.len() as f64;
        let mut within = Exact::sure(0.0);
        let mut beyond = Exact::sure(0.0);
        for tails in all {
            within.value += tails.within.value;
            within.error += tails.within.error;
            beyond.value += tails.beyond.value;
            beyond.error += tails.beyond.error;
        }
        let mean = |sum: Exact| {
            let rounding = (count - 1.0) * f64::EPSILON * sum.value;
            Exact { value: sum.value / count, error: (sum.error + rounding) / count }
        };
        Self { within: mean(within), beyond: mean(beyond) }
    }

    /// P(T ≤ t) − `level`, from the tail that is smaller near that level. The `complement` is 1 − `level`.
    fn excess_over(&self, level: f64, complement: f64) -> Exact {
        if level <= 0.5 {
            Exact { value: self.within.value - level, ..self.within }
        } else {
            Exact { value: complement - self.beyond.value, ..self.beyond }
        }
    }
}

/// The step of the quadrature, in the logarithm of time. Twice this is still good to 10⁻¹⁶.
const QUADRATURE_STEP: f64 = 1.0 / 16.0;

/// A discrete wait is summed up to about this time, and integrated beyond it.
const HANDOVER_TIME: f64 = 16.0;

/// The width of the handover, in the logarithm of time.
const HANDOVER_WIDTH: f64 = 0.25;

/// The handover is complete at this distance on either side of its middle, in the logarithm of time.
const HANDOVER_EXTENT: f64 = 6.0 * HANDOVER_WIDTH;

/// The upper tail is followed for this many time constants.
const HORIZON: f64 = 60.0;

/// A share that is lost in rounding when it is added to 1.
const IMPERCEPTIBLE: f64 = 1e-17;

/// The mean and the standard deviation of a waiting time.
#[derive(Clone, Copy, Debug)]
pub struct MeanAndStdDev {
    pub mean: Exact,
    pub std_dev: Exact,
}

/// The moments of a wait, as sums or integrals of its upper tail.
///
/// `tails` must be a smooth function of a real time, even if the wait is `discrete`, and must end in an exponential
/// decay with this `time_constant`. A sum over whole times is split smoothly into a short sum and a rest, whose sum
/// equals its integral by Poisson's formula. Integrals use the trapezoid rule in the logarithm of time. The errors of
/// both approximations fall exponentially.
pub fn moments(discrete: bool, time_constant: f64, tails: impl Fn(f64) -> Tails) -> MeanAndStdDev {
    let summed_share = |t: f64| {
        if discrete { 0.5 * libm::erfc(libm::log(t / HANDOVER_TIME) / HANDOVER_WIDTH) } else { 0.0 }
    };
    let earliest =
        if discrete { HANDOVER_TIME * libm::exp(-HANDOVER_EXTENT) } else { IMPERCEPTIBLE * time_constant.min(1.0) };
    let latest = HORIZON * time_constant + 1.0;
    // E[T] adds up P(T > t), and E[T²] adds it up with this weight.
    let square_weight = |t: f64| 2.0 * t + f64::from(discrete);
    let mut mean = TailSum::ZERO;
    let mut mean_square = TailSum::ZERO;

    let mut upper_tail = DescendingTail::new(&tails);
    let nodes = (0..).map(|index| latest * libm::exp(-QUADRATURE_STEP * f64::from(index)));
    for (index, t) in nodes.take_while(|&t| t > earliest).enumerate() {
        let weight = QUADRATURE_STEP * t * (1.0 - summed_share(t));
        let beyond = upper_tail.at(t);
        mean.add_node(index, weight, beyond);
        mean_square.add_node(index, weight * square_weight(t), beyond);
    }

    if discrete {
        let mut upper_tail = DescendingTail::new(&tails);
        let last_summed = latest.min(HANDOVER_TIME * libm::exp(HANDOVER_EXTENT)) as u32;
        for t in (0..=last_summed).rev().map(f64::from) {
            let weight = summed_share(t);
            let beyond = upper_tail.at(t);
            mean.add(weight, beyond);
            mean_square.add(weight * square_weight(t), beyond);
        }
    }
    MeanAndStdDev { mean: mean.total(), std_dev: Exact::std_dev(mean.total(), mean_square.total()) }
}

/// A weighted sum of values of the upper tail.
struct TailSum {
    sum: Exact,
    /// The quadrature's terms with alternating signs, which is its difference from the rule with twice the step.
    alternating: f64,
}

impl TailSum {
    const ZERO: Self = Self { sum: Exact::sure(0.0), alternating: 0.0 };

    fn add(&mut self, weight: f64, beyond: Exact) {
        self.sum.value += weight * beyond.value;
        self.sum.error += weight * (beyond.error + 16.0 * f64::EPSILON * beyond.value);
    }

    /// Adds the term for the quadrature's node with this `index`.
    fn add_node(&mut self, index: usize, weight: f64, beyond: Exact) {
        self.add(weight, beyond);
        let term = weight * beyond.value;
        self.alternating += if index.is_multiple_of(2) { term } else { -term };
    }

    /// The sum, with the quadrature's error in its bound.
    fn total(&self) -> Exact {
        Exact { value: self.sum.value, error: self.sum.error + self.alternating.abs() }
    }
}

/// The upper tail at ever earlier times. Once it cannot be told from 1 it stays so, and is not computed again.
struct DescendingTail<F> {
    tails: F,
    plateau: Option<Exact>,
}

impl<F: Fn(f64) -> Tails> DescendingTail<F> {
    fn new(tails: F) -> Self {
        Self { tails, plateau: None }
    }

    fn at(&mut self, t: f64) -> Exact {
        if let Some(plateau) = self.plateau {
            return plateau;
        }
        let Tails { within, beyond } = (self.tails)(t);
        if within.value <= IMPERCEPTIBLE {
            self.plateau = Some(Exact { value: 1.0, error: within.value + within.error });
        }
        beyond
    }
}

/// The search for a quantile looks no further than this time, which still fits in a `u64`.
const MAX_QUANTILE: f64 = 1e19;

/// The least time by which the wait is over with probability `level`.
///
/// The `complement` is 1 − `level`, which the caller can give more accurately than a subtraction could. The search
/// starts from `guess`. There is no result if `tails` has none at a time that the search needs.
pub fn quantile(
    discrete: bool,
    (level, complement): (f64, f64),
    guess: f64,
    mut tails: impl FnMut(f64) -> Option<Tails>,
) -> Option<Exact> {
    // The search runs over the ranks of the possible times. Positive floats are ordered like their bits.
    let time_of = |rank: u64| if discrete { rank as f64 } else { f64::from_bits(rank) };
    let rank_of = |time: f64| if discrete { time as u64 } else { time.to_bits() };
    let mut failed = false;
    let mut excess_at = |rank: u64| match tails(time_of(rank)) {
        Some(tails) => tails.excess_over(level, complement),
        None => {
            // An answer that is surely above the level brings each of the searches below to an end.
            failed = true;
            Exact::sure(1.0)
        }
    };
    let may_be_below = |excess: Exact| excess.value < excess.error;
    let may_have_reached = |excess: Exact| excess.value >= -excess.error;

    let mut upper_bound = guess.max(1.0);
    while may_be_below(excess_at(rank_of(upper_bound))) && upper_bound < MAX_QUANTILE {
        upper_bound = upper_bound * 1.125 + 1.0;
    }
    let latest = rank_of(upper_bound);
    let earliest = first_passing(0, latest, |rank| may_have_reached(excess_at(rank)));

    // The error is the span from there to a time at which the level has surely been reached.
    let mut span = 1;
    while earliest + span < latest && may_be_below(excess_at(earliest + span)) {
        span *= 2;
    }
    if failed {
        return None;
    }
    let value = time_of(earliest);
    // A whole time, or 0, at which the chance equals the level as far as can be told, counts as having reached it.
    let is_sharp = earliest == 0 || (discrete && span == 1);
    let error = if is_sharp { 0.0 } else { time_of((earliest + span).min(latest)) - value };
    let rounding = if discrete && earliest < 1 << f64::MANTISSA_DIGITS { 0.0 } else { f64::EPSILON * value };
    Some(Exact { value, error: error + rounding })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tails of an exponential wait, which at whole times are those of a geometric one.
    fn exponential(rate: f64) -> impl Fn(f64) -> Tails {
        move |t| Tails {
            within: Exact::relative(-(-rate * t).exp_m1(), 1e-15),
            beyond: Exact::relative((-rate * t).exp(), 1e-14),
        }
    }

    #[track_caller]
    fn assert_tightly_bounds(exact: Exact, truth: f64) {
        assert!((exact.value - truth).abs() <= exact.error, "{exact:?} against {truth}");
        assert!(exact.error <= 1e-11 * truth, "{exact:?} against {truth}");
    }

    #[test]
    fn exponential_and_geometric_waits_of_any_length() {
        for rate in [3.0f64, 0.7, 0.05, 1e-3, 1e-12] {
            let continuous = moments(false, 1.0 / rate, exponential(rate));
            assert_tightly_bounds(continuous.mean, 1.0 / rate);
            assert_tightly_bounds(continuous.std_dev, 1.0 / rate);

            let p = -(-rate).exp_m1();
            let discrete = moments(true, 1.0 / rate, exponential(rate));
            assert_tightly_bounds(discrete.mean, 1.0 / p);
            assert_tightly_bounds(discrete.std_dev, (1.0 - p).sqrt() / p);

            let tails = |t| Some(exponential(rate)(t));
            let far_out = quantile(false, (1.0, 1e-18), 1.0 / rate, tails).unwrap();
            assert_tightly_bounds(far_out, 1e18f64.ln() / rate);
            let median = quantile(true, (0.5, 0.5), 1.0 / rate, tails).unwrap();
            assert_tightly_bounds(median, (2f64.ln() / rate).ceil());
        }
    }

    #[test]
    fn a_level_that_is_met_exactly_counts_as_reached() {
        let fair_coin = exponential(2f64.ln());
        assert_eq!(quantile(true, (0.75, 0.25), 1.0, |t| Some(fair_coin(t))), Some(Exact::sure(2.0)));
    }
}
