//! What a series says about its own growth: the law that suits it best, and whether it outgrows a given one.
//!
//! The *candidates* are a fixed list of usual laws, and the one that the protocol declares. A candidate that fits the
//! series, with a leading term that makes up a *substantial* share of the mean, is a *contender*. Contenders are ranked
//! by their *cost*, which is their χ² plus a penalty for each lower-order term and each dropped size.
//!
//! No finite range of sizes proves a law. Each answer here is given only where the range is wide and reaches large
//! sizes, since over small ones log N is hard to tell from a constant less a multiple of 1/N.

use super::critical::normal_critical;
use super::exponent::Exponent;
use super::fit::{Coefficient, Fit, Observation, drop_until_good};
use super::growth::Growth;
use super::law::Law;

/// The laws among which the data choose, beside any that the protocol declares.
const USUAL_LAWS: [Law; 11] = [
    Law::Bounded,
    Law::Log,
    Law::Log.times_log(1.0),
    Law::power(0.5),
    Law::Linear,
    Law::NLog,
    Law::NLog.times_log(1.0),
    Law::power(1.5),
    Law::Square,
    Law::Square.times_log(1.0),
    Law::power(3.0),
];

/// Laws are compared only on a series with at least this many sizes.
const MIN_SIZES_TO_COMPARE: usize = 4;

/// The series must reach this size, since smaller ones say nothing of a law that the protocol does not declare.
const MIN_LARGEST_SIZE: u64 = 32;

/// The factor that the sizes must span to tell one law from another.
const MIN_SPAN_TO_COMPARE: u64 = 4;

/// The factor that the sizes must span to rule out every faster law.
const MIN_SPAN_TO_RULE_OUT: u64 = 8;

/// A term is substantial if it makes up this share of the mean at the largest size.
const MIN_SUBSTANTIAL_SHARE: f64 = 0.2;

/// A leading term above this many times the mean is only there to be cancelled by the others.
const MAX_LEADING_SHARE: f64 = 2.0;

/// A contender has at most this many lower-order terms.
const MAX_TERMS: usize = 3;

/// With three lower-order terms one law can pass for another, so an undeclared law that needs them is not the best.
const MAX_TERMS_OF_UNDECLARED_BEST: usize = 2;

/// Each lower-order term and each dropped size adds this to the cost of a contender.
const PENALTY: f64 = 8.0;

/// The best law must cost this much less than any other, which makes it exp(6/2) = 20 times as likely.
const MIN_LEAD: f64 = 6.0;

/// The interval of a contender's constant must lie above zero at this level, which is three standard errors.
const CONTENDER_ALPHA: f64 = 0.003;

/// The interval of the best law's constant, with its truncation, must lie above zero at this level.
const BEST_LAW_ALPHA: f64 = 0.05;

/// An exponent that stands in for a law is rounded to a multiple of one over this.
const EXPONENT_STEPS_PER_UNIT: f64 = 20.0;

/// The means of a series, and what its protocol says of their growth.
pub struct Trend {
    /// The means, in order of size.
    observations: Vec<Observation>,
    declared: Option<Growth>,
}

/// A law that could be the true one, with its cheapest fit.
struct Contender {
    fit: Fit,
    /// The number of lower-order terms in the fit.
    terms: usize,
    cost: f64,
}

/// Fitting one law.
impl Trend {
    /// The trend of `observations`, which are in order of size, for a protocol that has `declared` its growth or not.
    pub fn new(observations: Vec<Observation>, declared: Option<Growth>) -> Self {
        Self { observations, declared }
    }

    /// The law that the protocol declares.
    pub fn declared_law(&self) -> Option<Law> {
        self.declared.as_ref().map(|growth| growth.law)
    }

    /// The fit of `law`, if there are enough sizes.
    pub fn fit(&self, law: Law) -> Option<Fit> {
        Fit::new(&self.growth(law), &self.observations)
    }

    /// The constant of `law`, if it fits and the series can be taken to follow it.
    pub fn constant(&self, law: Law) -> Option<Coefficient> {
        let fit = self.fit(law)?;
        (fit.is_good() && self.follows(law)).then_some(fit.leading)
    }

    /// The exponent over the sampled sizes, of a series that is taken to follow `law`.
    pub fn exponent(&self, law: Law) -> Option<Exponent> {
        // Beside a power with the exponent 0, a constant would be the same term twice.
        let offset = if law == Law::Bounded { Law::power(-1.0) } else { Law::Bounded };
        Exponent::new(offset, self.period(), &self.observations)
    }

    /// `law` with the lower-order terms that the protocol declares for it, or else with the usual ones.
    fn growth(&self, law: Law) -> Growth {
        match &self.declared {
            Some(declared) if declared.law == law => declared.clone(),
            _ => Growth::from(law).with_period(self.period()),
        }
    }

    fn period(&self) -> u64 {
        self.declared.as_ref().map_or(1, |declared| declared.period)
    }

    /// The fit with the given number of lower-order `terms`, to the sizes that pass its test. It has no truncation.
    fn fit_with_terms(&self, growth: &Growth, terms: usize) -> Option<Fit> {
        drop_until_good(&self.observations, |used| Fit::with_terms(growth, terms, used))
    }

    /// Whether `law` fits, with a constant whose interval lies above zero.
    fn has_positive_constant(&self, law: Law, alpha: f64) -> bool {
        self.fit(law).is_some_and(|fit| fit.is_good() && fit.leading.interval(alpha).low > 0.0)
    }

    /// The share of the mean at the largest size that `coefficient` times `law` makes up.
    fn share_of_mean(&self, law: Law, coefficient: f64) -> f64 {
        let Some(largest) = self.observations.last() else { return 0.0 };
        coefficient * law.at(largest.n as f64) / largest.mean
    }

    fn is_substantial(&self, law: Law, coefficient: f64) -> bool {
        self.share_of_mean(law, coefficient) >= MIN_SUBSTANTIAL_SHARE
    }
}

/// Choosing among laws.
impl Trend {
    /// Whether the sizes are enough to tell any two laws apart, given enough trials.
    pub fn can_compare_laws(&self) -> bool {
        let [smallest, .., largest] = &self.observations[..] else { return false };
        self.observations.len() >= MIN_SIZES_TO_COMPARE
            && largest.n >= MIN_LARGEST_SIZE
            && largest.n >= MIN_SPAN_TO_COMPARE * smallest.n
    }

    /// Whether the protocol declares `law`, or else declares none and no other law suits the data better.
    ///
    /// A good fit is not enough. A wrong law can fit well, and would then get a constant where the truth is zero or
    /// infinite.
    pub fn follows(&self, law: Law) -> bool {
        match self.declared_law() {
            Some(declared) => declared == law,
            None => self.contenders(Some(law)).first().is_some_and(|best| best.fit.law == law),
        }
    }

    /// The law that the data single out, if they do and the protocol declares no other.
    pub fn best_law(&self) -> Option<Law> {
        let contenders = self.contenders(None);
        let best = contenders.first()?;
        let law = best.fit.law;

        let is_admissible = match self.declared_law() {
            Some(declared) => declared == law,
            None => best.terms <= MAX_TERMS_OF_UNDECLARED_BEST,
        };
        let has_rival = contenders.get(1).is_some_and(|second| second.cost < best.cost + MIN_LEAD);
        if !is_admissible || has_rival {
            return None;
        }
        let agrees_with_exponent = self.exponent(law).is_none_or(|exponent| exponent.agrees_with(law));
        (agrees_with_exponent && self.has_positive_constant(law, BEST_LAW_ALPHA)).then_some(law)
    }

    /// The candidate that fits most nearly, whether or not it fits well. It agrees with the exponent, if there is one.
    /// If no candidate will do, the answer is N to the rounded exponent.
    pub fn nearest_law(&self) -> Option<Law> {
        let exponent = self.exponent(Law::Linear);
        let nearest = self
            .candidates(None)
            .filter(|&law| exponent.is_none_or(|exponent| exponent.agrees_with(law)))
            .filter_map(|law| Fit::with_terms(&self.growth(law), 1, &self.observations))
            .filter(|fit| fit.degrees_of_freedom > 0 && self.is_substantial(fit.law, fit.leading.value))
            .min_by(|a, b| a.chi_squared.total_cmp(&b.chi_squared));
        if let Some(fit) = nearest {
            return Some(fit.law);
        }
        let steps = (EXPONENT_STEPS_PER_UNIT * exponent?.power.value).round();
        Some(Law::power(steps / EXPONENT_STEPS_PER_UNIT))
    }

    /// The usual laws, the protocol's own, and any `extra` one, each once.
    fn candidates(&self, extra: Option<Law>) -> impl Iterator<Item = Law> {
        let mut laws = USUAL_LAWS.to_vec();
        for law in self.declared_law().into_iter().chain(extra) {
            if !laws.contains(&law) {
                laws.push(law);
            }
        }
        laws.into_iter()
    }

    /// The contenders among the candidates and any `extra` law, from the least cost to the greatest.
    fn contenders(&self, extra: Option<Law>) -> Vec<Contender> {
        if !self.can_compare_laws() {
            return Vec::new();
        }
        let by_cost = |a: &Contender, b: &Contender| a.cost.total_cmp(&b.cost);
        let mut contenders = Vec::new();
        for law in self.candidates(extra) {
            let cheapest = (1..=MAX_TERMS).filter_map(|terms| self.contender(law, terms)).min_by(by_cost);
            contenders.extend(cheapest);
        }
        contenders.sort_by(by_cost);
        contenders
    }

    /// `law` with the given number of lower-order `terms`, if that could be the truth.
    fn contender(&self, law: Law, terms: usize) -> Option<Contender> {
        let fit = self.fit_with_terms(&self.growth(law), terms)?;
        let is_plausible = fit.is_good()
            && fit.spans(MIN_SPAN_TO_COMPARE)
            && fit.leading.interval(CONTENDER_ALPHA).low > 0.0
            && (MIN_SUBSTANTIAL_SHARE..MAX_LEADING_SHARE).contains(&self.share_of_mean(law, fit.leading.value));
        if !is_plausible {
            return None;
        }
        let dropped_sizes = self.observations.len() - fit.sizes.len();
        let cost = fit.chi_squared + PENALTY * (terms + dropped_sizes) as f64;
        Some(Contender { fit, terms, cost })
    }
}

/// Judging a claimed law.
impl Trend {
    /// Whether faster growth than `claimed` is ruled out. A series with a substantial faster term passes with a
    /// chance of `alpha`/2.
    ///
    /// The slowest of the faster laws, `claimed` times log N, is fitted on top of a law that is no faster than
    /// `claimed`. Its interval must contain zero, and nothing substantial. Nor may any faster law fit about as well.
    pub fn stays_within(&self, claimed: Law, alpha: f64) -> bool {
        if !self.can_compare_laws() || self.has_faster_rival(claimed) {
            return false;
        }
        let faster = claimed.times_log(1.0);
        self.laws_up_to(claimed).any(|base| self.rules_out_term(faster, base, alpha))
    }

    /// Whether the series grows faster than `claimed`. One that does not passes with a chance of `alpha`.
    ///
    /// A faster law must fit, with a constant above zero. On the same sizes, every law up to `claimed` must fail
    /// although it gets one more lower-order term, and the mean over `claimed` must still be rising.
    pub fn outgrows(&self, claimed: Law, alpha: f64) -> bool {
        let Some(faster) = self.contenders(None).into_iter().find(|contender| contender.fit.law > claimed) else {
            return false;
        };
        let used = faster.fit.used_observations(&self.observations);
        let fails_to_fit = |law: Law| {
            let fit = Fit::with_terms(&self.growth(law), faster.terms + 1, used);
            fit.is_some_and(|fit| fit.p_value() < alpha)
        };
        ratio_still_rises(claimed, used, alpha)
            && self.has_positive_constant(faster.fit.law, alpha)
            && self.laws_up_to(claimed).all(fails_to_fit)
    }

    /// `fastest`, and the candidates that are slower.
    fn laws_up_to(&self, fastest: Law) -> impl Iterator<Item = Law> {
        let slower = self.candidates(None).filter(move |&law| law < fastest);
        std::iter::once(fastest).chain(slower)
    }

    /// Whether a faster law than `claimed` is declared, or fits about as well as any that is not faster.
    fn has_faster_rival(&self, claimed: Law) -> bool {
        if self.declared_law().is_some_and(|declared| declared > claimed) {
            return true;
        }
        let (faster, others): (Vec<_>, Vec<_>) =
            self.contenders(Some(claimed)).into_iter().partition(|contender| contender.fit.law > claimed);
        let min_cost = |ranked: &[Contender]| ranked.first().map_or(f64::INFINITY, |cheapest| cheapest.cost);
        min_cost(&faster) < min_cost(&others) + MIN_LEAD
    }

    /// Whether a term of the law `faster`, fitted on top of `base`, could be zero and cannot be substantial.
    fn rules_out_term(&self, faster: Law, base: Law, alpha: f64) -> bool {
        // In this fit `faster` leads. Its lower-order terms are `base`, and at least one of those of `base`.
        let mut corrections = vec![base];
        corrections.extend(self.growth(base).lower_terms(MAX_TERMS - 1));
        let growth = Growth::new(faster, &corrections).with_period(self.period());

        let mut fits = (2..=MAX_TERMS).filter_map(|terms| self.fit_with_terms(&growth, terms));
        fits.any(|fit| {
            let half_width = fit.leading.half_width(alpha);
            let could_be_absent = fit.leading.value <= half_width;
            let could_be_substantial = self.is_substantial(faster, fit.leading.value + half_width);
            fit.is_good() && fit.spans(MIN_SPAN_TO_RULE_OUT) && could_be_absent && !could_be_substantial
        })
    }
}

/// Whether the mean divided by `law` is clearly greater at the largest size than at one a quarter as large.
fn ratio_still_rises(law: Law, observations: &[Observation], alpha: f64) -> bool {
    let Some(last) = observations.last() else { return false };
    let Some(earlier) = observations.iter().rfind(|seen| seen.n * MIN_SPAN_TO_COMPARE <= last.n) else { return false };
    let law_at_last = law.at(last.n as f64);
    let law_at_earlier = law.at(earlier.n as f64);
    let rise = last.mean / law_at_last - earlier.mean / law_at_earlier;
    // The two means are independent, so their variances add.
    let std_error = f64::hypot(last.std_error / law_at_last, earlier.std_error / law_at_earlier);
    rise > normal_critical(alpha) * std_error
}
