//! How long a message takes, and so how long a tick is.
//!
//! The simulator's clock counts whole ticks. The mean delay is a fixed number of them, whatever its length in the
//! user's unit of time, so that the clock is equally fine at every scale.

use crate::error::InputError;
use crate::model::{Arguments, Choice, Domain, Number, Parameter, Value};
use crate::random::{Stream, exponential, normal, uniform};

/// The name of the parameter.
pub const DELAY: &str = "delay";

/// The ticks in the mean of a random delay.
const TICKS_PER_MEAN: u64 = 1 << 28;

/// The ticks in a constant delay, if there are timers. It has many divisors, so most times that people write are whole.
const FINE_TICKS: u64 = 720_720_000;

/// The most ticks in a time that the user gives. It leaves room to add and double such times.
const MAX_TICKS: u64 = 1 << 56;

/// The fewest ticks in a time above 0 that the user gives. Rounding to whole ticks then changes it by less than 1%.
const MIN_TICKS: u64 = 100;

/// Beyond this standard deviation of its logarithm, the longest lognormal delays overrun the clock.
const MAX_SIGMA: Number = Number::whole(3);

/// Where delays have no upper limit, "the longest" is that which one message in this many exceeds.
const RARITY_OF_LONGEST: f64 = 1e9;

/// A normal variate exceeds its mean by this many standard deviations about once in [`RARITY_OF_LONGEST`] draws.
const DEVIATIONS_OF_LONGEST: f64 = 6.0;

/// The law of a message's delay.
#[derive(Clone, Copy, Debug)]
pub struct Delay {
    distribution: Distribution,
    /// One over the mean delay, in the user's unit of time.
    means_per_unit: Number,
}

/// The distribution of a delay. A random one is scaled to have mean 1.
#[derive(Clone, Copy, Debug)]
enum Distribution {
    Constant { ticks: u64 },
    Uniform { min: f64, width: f64 },
    Exponential,
    Lognormal { sigma: f64 },
}

impl Delay {
    /// Every hop takes one step.
    pub(crate) const STEP: Self =
        Self { distribution: Distribution::Constant { ticks: 1 }, means_per_unit: Number::ONE };

    /// The `delay` parameter, which all message protocols share.
    pub(crate) fn parameter() -> Parameter {
        let choices = vec![
            Choice::new("const", "always T").with(Arguments::Numbers("T")),
            Choice::new("uniform", "uniform between A and B").with(Arguments::Numbers("A/B")),
            Choice::new("exp", "exponential with mean M").with(Arguments::Numbers("M")),
            Choice::new("lognormal", "mean M, and its logarithm has standard deviation S")
                .with(Arguments::Numbers("M/S")),
        ];
        Parameter::new(DELAY, "the time that a message takes", Domain::Choices(choices)).or("uniform:0.5/1.5")
    }

    /// Reads a value of [`Delay::parameter`].
    pub(crate) fn new(value: &Value) -> Result<Self, InputError> {
        let refuse = |problem: &str| InputError::setting(DELAY, value, problem);
        if value.arguments().iter().any(|&argument| argument < Number::ZERO) {
            return Err(refuse("a delay has no negative arguments; leave out the sign"));
        }
        let (distribution, mean) = match (value.name(), value.arguments()) {
            ("uniform", &[min, max]) if min >= max => {
                return Err(refuse("A must be less than B; swap them, or use const:T"));
            }
            ("uniform", &[min, max]) => {
                let mean = min.plus(max).and_then(|sum| sum.over(Number::whole(2)));
                (Distribution::uniform(min.to_f64(), max.to_f64()), mean)
            }
            ("lognormal", &[_, sigma]) if sigma > MAX_SIGMA => {
                return Err(refuse("beyond S = 3 the longest delays overrun the clock; use at most 3"));
            }
            ("lognormal", &[mean, sigma]) => (Distribution::Lognormal { sigma: sigma.to_f64() }, Some(mean)),
            ("exp", arguments) => (Distribution::Exponential, arguments.first().copied()),
            (_, arguments) => (Distribution::Constant { ticks: 1 }, arguments.first().copied()),
        };
        let mean = mean.ok_or_else(|| refuse("its mean has more than 19 digits; use shorter numbers"))?;
        let means_per_unit =
            Number::ONE.over(mean).ok_or_else(|| refuse("a message must take some time; use a mean above 0"))?;
        Ok(Self { distribution, means_per_unit })
    }

    /// The same law with its mean multiplied, unless that has too many digits.
    pub(crate) fn times(self, factor: Number) -> Option<Self> {
        Some(Self { means_per_unit: self.means_per_unit.over(factor)?, ..self })
    }

    /// The same law with ticks that are fine enough for timers.
    /// Otherwise a constant delay is a single tick, which keeps its times exact.
    pub(crate) fn with_fine_ticks(self) -> Self {
        if self.is_constant() {
            Self { distribution: Distribution::Constant { ticks: FINE_TICKS }, ..self }
        } else {
            self
        }
    }

    /// Whether every message takes the same time.
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.distribution, Distribution::Constant { .. })
    }

    /// Whether there is a time that no message exceeds.
    pub(crate) fn is_bounded(&self) -> bool {
        matches!(self.distribution, Distribution::Constant { .. } | Distribution::Uniform { .. })
    }

    /// How many ticks make a unit of time, as two factors: the mean delays in a unit, and the ticks in a mean delay.
    pub(crate) fn ticks_per_unit(&self) -> [Number; 2] {
        [self.means_per_unit, Number::whole(self.mean())]
    }

    /// Converts a time from the user's unit to ticks. The error gives the rule and the remedy.
    pub(crate) fn ticks_in(&self, time: Number) -> Result<u64, &'static str> {
        let ticks = Number::whole_part_of_product([time, self.means_per_unit, Number::whole(self.mean())]);
        if ticks > MAX_TICKS {
            return Err("this is too many delays for the clock; use a shorter time, or a longer delay");
        }
        if ticks < MIN_TICKS && time > Number::ZERO {
            return Err("this is too small a part of a delay for the clock; use a longer time");
        }
        Ok(ticks)
    }

    /// The mean delay, in ticks.
    pub fn mean(&self) -> u64 {
        match self.distribution {
            Distribution::Constant { ticks } => ticks,
            _ => TICKS_PER_MEAN,
        }
    }

    /// The mean delay, in the user's unit of time.
    pub(crate) fn mean_in_units(&self) -> f64 {
        1.0 / self.means_per_unit.to_f64()
    }

    /// The longest delay, in ticks. If there is no upper limit, it is the delay that one message in 10⁹ exceeds.
    pub fn longest(&self) -> u64 {
        let means = match self.distribution {
            Distribution::Constant { ticks } => return ticks,
            Distribution::Uniform { min, width } => min + width,
            Distribution::Exponential => libm::log(RARITY_OF_LONGEST),
            Distribution::Lognormal { sigma } => lognormal_at(DEVIATIONS_OF_LONGEST, sigma),
        };
        (means * TICKS_PER_MEAN as f64) as u64 + 1
    }

    /// The length in ticks of the rare delays that carry the variance, if the tail is heavy, and else 0.
    pub(crate) fn tail_scale(&self) -> f64 {
        match self.distribution {
            // Most of the mean square comes from draws 2σ deviations out, where the delay is exp(1.5 σ²) means.
            Distribution::Lognormal { sigma } => libm::exp(1.5 * sigma * sigma) * TICKS_PER_MEAN as f64,
            _ => 0.0,
        }
    }

    /// Draws one delay, in ticks.
    #[inline(always)]
    pub(crate) fn draw(&self, rng: &mut Stream) -> u64 {
        let means = match self.distribution {
            Distribution::Constant { ticks } => return ticks,
            Distribution::Uniform { min, width } => min + width * uniform(rng),
            Distribution::Exponential => exponential(rng),
            Distribution::Lognormal { sigma } => lognormal_at(normal(rng), sigma),
        };
        // This rounds to the nearest tick. On x86 a conversion to a signed integer is the cheaper one.
        (means * TICKS_PER_MEAN as f64 + 0.5) as i64 as u64
    }
}

impl Distribution {
    fn uniform(min: f64, max: f64) -> Self {
        let width = max - min;
        let mean = min + width / 2.0;
        Self::Uniform { min: min / mean, width: width / mean }
    }
}

/// The value of a lognormal variate with mean 1 whose logarithm lies this number of standard `deviations` above its own mean.
#[inline(always)]
fn lognormal_at(deviations: f64, sigma: f64) -> f64 {
    libm::exp(sigma * (deviations - sigma / 2.0))
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, LogNormal};

    use super::*;
    use crate::testing::assert_law;

    fn assert_delay_has_cdf(text: &str, cdf: impl Fn(f64) -> f64) {
        let value = Delay::parameter().domain.parse(text).unwrap();
        let delay = Delay::new(&value).unwrap();
        let ticks_per_unit: f64 = delay.ticks_per_unit().iter().map(|factor| factor.to_f64()).product();
        assert_law(200_000, 0.0..10.0, |rng| delay.draw(rng) as f64 / ticks_per_unit, cdf);
    }

    #[test]
    fn delays_have_the_laws_that_they_name() {
        assert_delay_has_cdf("const:2.51", |x| f64::from(x >= 2.51));
        assert_delay_has_cdf("uniform:1/4", |x| ((x - 1.0) / 3.0).clamp(0.0, 1.0));
        assert_delay_has_cdf("exp:2", |x| 1.0 - (-x / 2.0).exp());
        assert_delay_has_cdf("lognormal:3/0.5", |x| LogNormal::new(3f64.ln() - 0.125, 0.5).unwrap().cdf(x));
    }
}
