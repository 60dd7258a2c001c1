//! The moments and quantiles of a waiting time, from its tails.

use super::Exact;
use super::search::first_passing;

/// The chances that a wait is over by some time, and that it is not. Each has its own accuracy.
#[derive(Clone, Copy, Debug)]
pub struct Tails {
    pub within: Exact,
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
        let add = |sum: Exact, part: Exact| Exact { value: sum.value + part.value, error: sum.error + part.error };
        let (within, beyond) = all.fold((Exact::sure(0.0), Exact::sure(0.0)), |sums, tails| {
            (add(sums.0, tails.within), add(sums.1, tails.beyond))
        });
        let mean = |sum: Exact| Exact {
            value: sum.value / count,
            error: (sum.error + (count - 1.0) * f64::EPSILON * sum.value) / count,
        };
        Self { within: mean(within), beyond: mean(beyond) }
    }

    /// How far the chance of being within is above a `level`, given with its complement.
    fn excess(&self, (level, rest): (f64, f64)) -> Exact {
        if level <= 0.5 {
            Exact { value: self.within.value - level, ..self.within }
        } else {
            Exact { value: rest - self.beyond.value, ..self.beyond }
        }
    }
}

/// The step of the quadrature, in the logarithm of time. Twice this is still good to 10⁻¹⁶.
const STEP: f64 = 1.0 / 16.0;
/// Whole times are summed up to about here, and integrated beyond.
const HANDOVER: f64 = 16.0;
/// The width of the handover, in the logarithm of time. It is complete after six widths.
const TAPER: f64 = 0.25;

/// The mean and the standard deviation.
///
/// `tails` must be a smooth function of a real time, even if the wait is `whole`, and must end in
/// an exponential with time constant `slowest`. A sum over whole times is split smoothly into a
/// short sum and a rest, whose sum equals its integral by Poisson's formula. Integrals use the
/// trapezoid rule in the logarithm of time. Both errors fall exponentially.
pub fn moments(whole: bool, slowest: f64, tails: impl Fn(f64) -> Tails) -> (Exact, Exact) {
    let early_share = |t: f64| if whole { 0.5 * libm::erfc(libm::log(t / HANDOVER) / TAPER) } else { 0.0 };
    let last = 60.0 * slowest + 1.0;
    let mut sums = [Exact::sure(0.0); 2];
    // Times are visited downward, and once the wait is as good as never over it stays so.
    let mut visit = |settled: &mut Option<Exact>, t: f64, weight: f64| {
        let beyond = settled.unwrap_or_else(|| {
            let Tails { within, beyond } = tails(t);
            *settled = (within.value <= 1e-17).then_some(Exact { value: 1.0, error: within.value + within.error });
            beyond
        });
        let factors = [weight, weight * (2.0 * t + f64::from(whole))];
        for (sum, factor) in sums.iter_mut().zip(factors) {
            sum.value += factor * beyond.value;
            sum.error += factor * (beyond.error + 16.0 * f64::EPSILON * beyond.value);
        }
        factors.map(|factor| factor * beyond.value)
    };

    let first = if whole { HANDOVER * libm::exp(-6.0 * TAPER) } else { 1e-17 * slowest.min(1.0) };
    let (mut settled, mut alternating) = (None, [0.0; 2]);
    for (index, t) in
        (0..).map(|index| (index, last * libm::exp(-STEP * f64::from(index)))).take_while(|&(_, t)| t > first)
    {
        let terms = visit(&mut settled, t, STEP * t * (1.0 - early_share(t)));
        alternating.iter_mut().zip(terms).for_each(|(sum, term)| *sum += if index % 2 == 0 { term } else { -term });
    }
    let mut settled = None;
    for t in (0..=last.min(HANDOVER * libm::exp(6.0 * TAPER)) as u32).rev().filter(|_| whole).map(f64::from) {
        visit(&mut settled, t, early_share(t));
    }
    // The alternating sum is the difference from the rule with twice the step.
    let [mean, square] = [0, 1].map(|i| Exact { error: sums[i].error + alternating[i].abs(), ..sums[i] });
    (mean, Exact::deviation(mean, square))
}

/// The least time by which the wait is over with probability `level`, given with its complement.
///
/// The search starts from `guess`. There is no result if `tails` has none.
pub fn quantile(
    whole: bool,
    level: (f64, f64),
    guess: f64,
    mut tails: impl FnMut(f64) -> Option<Tails>,
) -> Option<Exact> {
    // Positive floats are ordered like their bits.
    let time = |code: u64| if whole { code as f64 } else { f64::from_bits(code) };
    let code = |time: f64| if whole { time as u64 } else { time.to_bits() };
    let mut failed = false;
    let mut excess = |code: u64| {
        let excess = tails(time(code)).map(|tails| tails.excess(level));
        failed |= excess.is_none();
        excess.unwrap_or(Exact::sure(1.0))
    };
    let mut late = guess.max(1.0);
    while Some(excess(code(late))).is_some_and(|excess| excess.value < excess.error) && late < 1e19 {
        late = late * 1.125 + 1.0;
    }
    let earliest =
        first_passing(0, code(late), |code| Some(excess(code)).is_some_and(|excess| excess.value >= -excess.error));
    let mut reach = 1;
    while earliest + reach < code(late)
        && Some(excess(earliest + reach)).is_some_and(|excess| excess.value < excess.error)
    {
        reach *= 2;
    }
    // A whole time, or 0, at which the chance equals the level, as far as can be told, has reached it.
    let error = if earliest == 0 || whole && reach == 1 {
        0.0
    } else {
        time((earliest + reach).min(code(late))) - time(earliest)
    };
    let rounding = if whole && earliest < 1 << 53 { 0.0 } else { f64::EPSILON * time(earliest) };
    (!failed).then_some(Exact { value: time(earliest), error: error + rounding })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exponential(rate: f64) -> impl Fn(f64) -> Tails {
        move |t| Tails {
            within: Exact::relative(-(-rate * t).exp_m1(), 1e-15),
            beyond: Exact::relative((-rate * t).exp(), 1e-14),
        }
    }

    #[track_caller]
    fn assert_holds(exact: Exact, truth: f64) {
        assert!(
            (exact.value - truth).abs() <= exact.error && exact.error <= 1e-11 * truth,
            "{exact:?} against {truth}"
        );
    }

    #[test]
    fn exponential_and_geometric_waits_of_any_length() {
        for rate in [3.0f64, 0.7, 0.05, 1e-3, 1e-12] {
            let (mean, deviation) = moments(false, 1.0 / rate, exponential(rate));
            assert_holds(mean, 1.0 / rate);
            assert_holds(deviation, 1.0 / rate);
            let (p, (mean, deviation)) = (-(-rate).exp_m1(), moments(true, 1.0 / rate, exponential(rate)));
            assert_holds(mean, 1.0 / p);
            assert_holds(deviation, (1.0 - p).sqrt() / p);

            let tails = |t| Some(exponential(rate)(t));
            assert_holds(quantile(false, (1.0, 1e-18), 1.0 / rate, tails).unwrap(), 1e18f64.ln() / rate);
            assert_holds(quantile(true, (0.5, 0.5), 1.0 / rate, tails).unwrap(), (2f64.ln() / rate).ceil());
        }
    }

    #[test]
    fn a_level_that_is_met_exactly_counts_as_reached() {
        assert_eq!(quantile(true, (0.75, 0.25), 1.0, |t| Some(exponential(2f64.ln())(t))), Some(Exact::sure(2.0)));
    }
}
