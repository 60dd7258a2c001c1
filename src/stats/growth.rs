//! A growth law together with the lower-order terms that a fit must allow for.

use super::law::Law;

/// How far the powers of N in the usual lower-order terms lie below the law's own, if the law has a logarithm.
const STEPS_BELOW_LOG_LAW: [f64; 4] = [0.5, 1.0, 1.5, 2.0];

/// The steps below a plain power of N. A whole step comes first, as it is by far the most common first correction.
const STEPS_BELOW_POWER_LAW: [f64; 4] = [1.0, 0.5, 1.5, 2.0];

/// How a mean depends on N: a constant times a law, plus a multiple of each lower-order term.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    /// The leading term.
    pub law: Law,
    /// The first lower-order terms, in the order in which a fit takes them up.
    /// Each further term is the one before it divided by N.
    pub corrections: Vec<Law>,
    /// The lower-order terms get a coefficient for each value of N modulo this.
    pub period: u64,
}

impl Growth {
    /// A law whose first lower-order terms are known. Where they are not, use `Growth::from(law)`.
    pub fn new(law: Law, corrections: &[Law]) -> Self {
        Self { law, corrections: corrections.to_vec(), period: 1 }
    }

    /// A power of N, whose lower-order terms are known to be the whole powers below it.
    pub fn in_whole_powers(law: Law) -> Self {
        Self::new(law, &[])
    }

    /// Lets the lower-order terms depend on N modulo `period`, as they do when positions on a ring are rounded.
    #[must_use]
    pub fn with_period(self, period: u64) -> Self {
        Self { period, ..self }
    }

    /// The first `count` lower-order terms.
    pub(super) fn lower_terms(&self, count: usize) -> Vec<Law> {
        let last_known = *self.corrections.last().unwrap_or(&self.law);
        let further = (1..).map(|steps| Law { power: last_known.power - f64::from(steps), ..last_known });
        self.corrections.iter().copied().chain(further).take(count).collect()
    }
}

/// A law of which nothing more is known gets the usual lower-order terms.
///
/// These are first the lower powers of the logarithm, and then the powers of N in steps of a half. Half steps are
/// needed since the greatest of several sums of N parts exceeds their mean by about √N.
impl From<Law> for Growth {
    fn from(law: Law) -> Self {
        let log_factors = law.log_power.ceil() as u32;
        let fewer_logs = (1..=log_factors).map(|removed| law.times_log(-f64::from(removed)));
        let steps = if law.log_power > 0.0 { STEPS_BELOW_LOG_LAW } else { STEPS_BELOW_POWER_LAW };
        let lower_powers = steps.map(|step| Law::power(law.power - step));
        Self { law, corrections: fewer_logs.chain(lower_powers).collect(), period: 1 }
    }
}
