//! What a series says about its own growth: the law that suits it best, and whether it outgrows a given one.
//!
//! No finite range of sizes proves a law. Each answer here is given only where the range is wide and reaches large
//! sizes, since over small ones log N is hard to tell from a constant less a multiple of 1/N.

use super::fit::drop_until_good;
use super::{Coefficient, Exponent, Fit, Growth, Law, Observation, normal_critical};

/// The laws among which the data choose, beside any that the protocol declares.
const CANDIDATES: [Law; 11] = [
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

/// Smaller sizes than this say nothing of a law that the protocol does not declare.
const LARGE: u64 = 32;

/// The factor that sizes must span to tell one law from another.
const SPAN_TO_COMPARE: u64 = 4;

/// The factor that they must span to rule out every faster law.
const SPAN_TO_RULE_OUT: u64 = 8;

/// A term is substantial if it makes up this share of the mean at the largest size.
const SUBSTANTIAL: f64 = 0.2;

/// A leading term above this many times the mean is only there to be cancelled by the others.
const MAX_SHARE: f64 = 2.0;

/// With three lower-order terms one law can pass for another, so an undeclared law that needs them is not called the best.
const MAX_TERMS_OF_BEST: usize = 2;

/// When laws are compared, each lower-order term and each size that is dropped costs as much as this χ².
const PENALTY: f64 = 8.0;

/// The best law must cost this much less than any other, which makes it 20 times as likely.
const LEAD: f64 = 6.0;

/// The two-sided chance that a term which is absent stands three standard errors from zero.
const THREE_SIGMA: f64 = 0.003;

/// The means of a series, and what its protocol says of their growth.
pub struct Trend {
    observations: Vec<Observation>,
    declared: Option<Growth>,
}

/// A law that could be the true one, with the fewest terms and the most sizes that it fits.
struct Contender {
    fit: Fit,
    terms: usize,
    cost: f64,
}

impl Trend {
    /// The observations are in order of size.
    pub fn new(observations: Vec<Observation>, declared: Option<Growth>) -> Self {
        Self { observations, declared }
    }

    /// The law that the protocol declares.
    pub fn declared_law(&self) -> Option<Law> {
        self.declared.as_ref().map(|growth| growth.law)
    }

    /// The constant of a law, if it fits and the series can be taken to follow it.
    pub fn constant(&self, law: Law) -> Option<Coefficient> {
        self.fit(law).filter(|fit| fit.is_good() && self.follows(law)).map(|fit| fit.leading)
    }

    /// Whether the protocol declares a law, or else declares none and no other law suits the data better.
    /// A wrong law can fit well, and would then get a constant where the truth is zero or infinite.
    pub fn follows(&self, law: Law) -> bool {
        match self.declared_law() {
            Some(declared) => declared == law,
            None => self.contenders(Some(law)).first().is_some_and(|best| best.fit.law == law),
        }
    }

    fn reaches_large_sizes(&self) -> bool {
        self.observations.last().is_some_and(|largest| largest.n >= LARGE)
    }

    /// Whether the sizes are enough to tell any two laws apart, given enough trials.
    pub fn can_compare_laws(&self) -> bool {
        let sizes = &self.observations;
        self.reaches_large_sizes() && sizes.len() >= 4 && sizes[sizes.len() - 1].n >= SPAN_TO_COMPARE * sizes[0].n
    }

    /// The fit of one law, if there are enough sizes.
    pub fn fit(&self, law: Law) -> Option<Fit> {
        Fit::new(&self.growth(law), &self.observations)
    }

    /// The exponent over the sampled sizes, of a series that is taken to follow `law`.
    pub fn exponent(&self, law: Law) -> Option<Exponent> {
        // Beside a power with the exponent 0, a constant would be the same term twice.
        let offset = if law == Law::Bounded { Law::power(-1.0) } else { Law::Bounded };
        Exponent::new(offset, self.period(), &self.observations)
    }

    /// The law that fits most nearly, whether or not it fits well. It agrees with the exponent, if there is one.
    pub fn nearest_law(&self) -> Option<Law> {
        let exponent = self.exponent(Law::Linear);
        let laws = self.candidates(None).filter(|&law| exponent.is_none_or(|exponent| exponent.agrees_with(law)));
        let fits = laws.filter_map(|law| Fit::with_terms(&self.growth(law), 1, &self.observations));
        let plausible = fits.filter(|fit| fit.freedom > 0 && self.is_substantial(fit.law, fit.leading.value));
        let nearest = plausible.min_by(|a, b| a.chi_squared.total_cmp(&b.chi_squared)).map(|fit| fit.law);
        nearest.or_else(|| Some(Law::power((20.0 * exponent?.alpha.value).round() / 20.0)))
    }

    /// The law that the data single out, if they do and the protocol declares no other.
    pub fn best_law(&self) -> Option<Law> {
        let contenders = self.contenders(None);
        let best = contenders.first().filter(|best| best.terms <= MAX_TERMS_OF_BEST || self.declared.is_some())?;
        let law = best.fit.law;
        let has_rival = contenders.get(1).is_some_and(|second| second.cost < best.cost + LEAD);
        let is_contradicted = self.declared_law().is_some_and(|declared| declared != law)
            || self.exponent(law).is_some_and(|exponent| !exponent.agrees_with(law));
        (!has_rival && !is_contradicted && self.has_term(law, 0.05)).then_some(law)
    }

    /// Whether faster growth than `claimed` is ruled out. A series with a substantial faster term passes with a
    /// chance of `alpha`/2.
    ///
    /// The slowest of the faster laws, `claimed` times log N, is fitted on top of a law that is no faster than
    /// `claimed`. Its interval must contain zero, and nothing substantial. Nor may any faster law fit about as well.
    pub fn stays_within(&self, claimed: Law, alpha: f64) -> bool {
        let faster = claimed.times_log(1.0);
        let rules_out_faster = |fit: Fit| {
            let half_width = fit.leading.half_width(alpha);
            fit.is_good()
                && fit.spans(SPAN_TO_RULE_OUT)
                && fit.leading.value <= half_width
                && !self.is_substantial(faster, fit.leading.value + half_width)
        };
        let contenders = self.contenders(Some(claimed));
        let least_cost = |is_faster: bool| {
            let cheapest = contenders.iter().find(|contender| (contender.fit.law > claimed) == is_faster);
            cheapest.map_or(f64::INFINITY, |contender| contender.cost)
        };
        let has_faster_rival = least_cost(true) < least_cost(false) + LEAD || self.declared_law() > Some(claimed);
        self.can_compare_laws()
            && !has_faster_rival
            && self.laws_up_to(claimed).any(|law| {
                let corrections = [vec![law], self.growth(law).lower_terms(2)].concat();
                let growth = Growth::new(faster, &corrections).with_period(self.period());
                (2..=3).filter_map(|terms| self.fit_with(&growth, terms)).any(rules_out_faster)
            })
    }

    /// Whether the series grows faster than `claimed`. One that does not passes with a chance of `alpha`.
    ///
    /// A faster law must fit, with a constant above zero. On the same sizes, every law up to `claimed` must fail
    /// although it gets one more lower-order term, and the mean over `claimed` must still be rising.
    pub fn outgrows(&self, claimed: Law, alpha: f64) -> bool {
        let Some(faster) = self.contenders(None).into_iter().find(|contender| contender.fit.law > claimed) else {
            return false;
        };
        let used = faster.fit.used_of(&self.observations);
        let fails =
            |law| Fit::with_terms(&self.growth(law), faster.terms + 1, used).is_some_and(|fit| fit.p_value() < alpha);
        rises(claimed, used, alpha) && self.has_term(faster.fit.law, alpha) && self.laws_up_to(claimed).all(fails)
    }

    /// A law with the lower-order terms that the protocol declares for it, or else with all the usual ones.
    fn growth(&self, law: Law) -> Growth {
        match &self.declared {
            Some(declared) if declared.law == law => declared.clone(),
            _ => Growth::from(law).with_period(self.period()),
        }
    }

    fn period(&self) -> u64 {
        self.declared.as_ref().map_or(1, |declared| declared.period)
    }

    /// The usual laws, the protocol's own, and any `extra` one.
    fn candidates(&self, extra: Option<Law>) -> impl Iterator<Item = Law> {
        let extra = extra.filter(|&law| Some(law) != self.declared_law());
        let own = self.declared_law().into_iter().chain(extra);
        CANDIDATES.into_iter().chain(own.filter(|law| !CANDIDATES.contains(law)))
    }

    /// `fastest`, and the candidates that are slower.
    fn laws_up_to(&self, fastest: Law) -> impl Iterator<Item = Law> {
        [fastest].into_iter().chain(self.candidates(None).filter(move |&law| law < fastest))
    }

    fn fit_with(&self, growth: &Growth, terms: usize) -> Option<Fit> {
        drop_until_good(&self.observations, |used| Fit::with_terms(growth, terms, used))
    }

    /// The share of the mean at the largest size that a term makes up.
    fn share(&self, law: Law, coefficient: f64) -> f64 {
        self.observations.last().map_or(0.0, |largest| coefficient * law.at(largest.n as f64) / largest.mean)
    }

    fn is_substantial(&self, law: Law, coefficient: f64) -> bool {
        self.share(law, coefficient) >= SUBSTANTIAL
    }

    /// Whether a law fits, with a constant whose interval lies above zero.
    fn has_term(&self, law: Law, alpha: f64) -> bool {
        self.fit(law).is_some_and(|fit| fit.is_good() && fit.leading.interval(alpha).low > 0.0)
    }

    /// The candidates that fit with a substantial leading term, from the least cost to the greatest.
    fn contenders(&self, extra: Option<Law>) -> Vec<Contender> {
        let contender = |law: Law, terms: usize| {
            let fit = self.fit_with(&self.growth(law), terms)?;
            let is_plausible = fit.is_good()
                && fit.spans(SPAN_TO_COMPARE)
                && fit.leading.interval(THREE_SIGMA).low > 0.0
                && (SUBSTANTIAL..MAX_SHARE).contains(&self.share(law, fit.leading.value));
            let dropped = self.observations.len() - fit.sizes.len();
            let cost = fit.chi_squared + PENALTY * (terms + dropped) as f64;
            is_plausible.then_some(Contender { fit, terms, cost })
        };
        let by_cost = |a: &Contender, b: &Contender| a.cost.total_cmp(&b.cost);
        let cheapest = |law| (1..=3).filter_map(|terms| contender(law, terms)).min_by(by_cost);
        let mut contenders: Vec<_> =
            self.candidates(extra).filter(|_| self.can_compare_laws()).filter_map(cheapest).collect();
        contenders.sort_by(by_cost);
        contenders
    }
}

/// Whether the mean over a law is clearly greater at the largest size than at one a quarter as large.
fn rises(law: Law, observations: &[Observation], alpha: f64) -> bool {
    let Some(last) = observations.last() else { return false };
    let Some(earlier) = observations.iter().rfind(|seen| seen.n * SPAN_TO_COMPARE <= last.n) else { return false };
    let [last_law, earlier_law] = [last, earlier].map(|seen| law.at(seen.n as f64));
    let std_error = (last.std_error / last_law).hypot(earlier.std_error / earlier_law);
    last.mean / last_law - earlier.mean / earlier_law > normal_critical(alpha) * std_error
}
