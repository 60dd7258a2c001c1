//! How long a message takes.

use crate::error::InputError;
use crate::model::{Arguments, Choice, Domain, Number, Parameter, Value};
use crate::random::{Stream, exponential, normal, uniform};

/// Random delays are kept to this many ticks to their mean.
const TICKS_PER_MEAN: u64 = 1 << 28;

/// A constant delay has this many ticks if there are timers. Most times that people write are then whole.
const FINE_TICKS: u64 = 720_720_000;

/// The law of a message's delay.
#[derive(Clone, Copy, Debug)]
pub struct Delay {
    shape: Shape,
    per_mean: Number,
}

/// A law with mean 1.
#[derive(Clone, Copy, Debug)]
enum Shape {
    /// So many ticks.
    Constant(u64),
    Uniform {
        least: f64,
        width: f64,
    },
    Exponential,
    Lognormal {
        sigma: f64,
    },
}

impl Delay {
    /// Every hop takes one step.
    pub const STEP: Self = Self { shape: Shape::Constant(1), per_mean: Number::ONE };

    /// The `delay` parameter, which all message protocols share.
    pub fn parameter() -> Parameter {
        let choices = vec![
            Choice::new("const", "always T").with(Arguments::Numbers("T")),
            Choice::new("uniform", "uniform between A and B").with(Arguments::Numbers("A/B")),
            Choice::new("exp", "exponential with mean M").with(Arguments::Numbers("M")),
            Choice::new("lognormal", "mean M, and its logarithm has standard deviation S")
                .with(Arguments::Numbers("M/S")),
        ];
        Parameter::new("delay", "the time that a message takes", Domain::Choices(choices)).or("uniform:0.5/1.5")
    }

    /// Reads a value of [`Delay::parameter`].
    pub fn new(value: &Value) -> Result<Self, InputError> {
        let refuse = |problem: &str| InputError::setting("delay", value, problem);
        let (shape, mean) = match (value.name(), value.arguments()) {
            (_, arguments) if arguments.iter().any(|&x| x < Number::ZERO) => {
                return Err(refuse("a delay has no negative arguments; leave out the sign"));
            }
            ("uniform", &[a, b]) if a >= b => return Err(refuse("A must be less than B; swap them, or use const:T")),
            ("uniform", &[a, b]) => {
                let (least, width) = (a.to_f64(), b.to_f64() - a.to_f64());
                let mean = least + width / 2.0;
                let shape = Shape::Uniform { least: least / mean, width: width / mean };
                (shape, a.plus(b).and_then(|sum| sum.over(Number::whole(2))))
            }
            ("lognormal", &[_, sigma]) if sigma > Number::whole(3) => {
                return Err(refuse("beyond S = 3 the longest delays overrun the clock; use at most 3"));
            }
            ("lognormal", &[mean, sigma]) => (Shape::Lognormal { sigma: sigma.to_f64() }, Some(mean)),
            ("exp", arguments) => (Shape::Exponential, arguments.first().copied()),
            (_, arguments) => (Shape::Constant(1), arguments.first().copied()),
        };
        let mean = mean.ok_or_else(|| refuse("its mean has more than 19 digits; use shorter numbers"))?;
        let per_mean =
            Number::ONE.over(mean).ok_or_else(|| refuse("a message must take some time; use a mean above 0"))?;
        Ok(Self { shape, per_mean })
    }

    /// How many ticks make a unit of time. Without timers a constant delay is one tick, which keeps its times exact.
    pub fn ticks_per_unit(&self) -> [Number; 2] {
        [self.per_mean, Number::whole(self.mean())]
    }

    /// The same law with its mean multiplied, unless that has too many digits.
    pub(crate) fn times(self, factor: Number) -> Option<Self> {
        Some(Self { per_mean: self.per_mean.over(factor)?, ..self })
    }

    /// The same with ticks that are fine enough for timers.
    pub(crate) fn with_fine_ticks(self) -> Self {
        Self {
            shape: if let Shape::Constant(_) = self.shape { Shape::Constant(FINE_TICKS) } else { self.shape },
            ..self
        }
    }

    /// The mean delay, in ticks.
    pub fn mean(&self) -> u64 {
        if let Shape::Constant(ticks) = self.shape { ticks } else { TICKS_PER_MEAN }
    }

    /// The longest delay, in ticks. If there is none, that which one message in 10⁹ exceeds.
    pub fn longest(&self) -> u64 {
        let means = match self.shape {
            Shape::Constant(ticks) => return ticks,
            Shape::Uniform { least, width } => least + width,
            Shape::Exponential => libm::log(1e9),
            Shape::Lognormal { sigma } => libm::exp(sigma * (6.0 - sigma / 2.0)),
        };
        (means * TICKS_PER_MEAN as f64) as u64 + 1
    }

    /// The rare long delays that carry the variance, in ticks, if the tail is heavy.
    pub fn tail_scale(&self) -> f64 {
        if let Shape::Lognormal { sigma } = self.shape {
            libm::exp(1.5 * sigma * sigma) * TICKS_PER_MEAN as f64
        } else {
            0.0
        }
    }

    /// One delay, in ticks.
    #[inline(always)]
    pub fn draw(&self, rng: &mut Stream) -> u64 {
        let means = match self.shape {
            Shape::Constant(ticks) => return ticks,
            Shape::Uniform { least, width } => least + width * uniform(rng),
            Shape::Exponential => exponential(rng),
            Shape::Lognormal { sigma } => libm::exp(sigma * (normal(rng) - sigma / 2.0)),
        };
        (means * TICKS_PER_MEAN as f64 + 0.5) as i64 as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_law;
    use statrs::distribution::{ContinuousCDF, LogNormal};

    fn check(text: &str, cdf: impl Fn(f64) -> f64) {
        let delay = Delay::new(&Delay::parameter().domain.parse(text).unwrap()).unwrap();
        let ticks_per_unit: f64 = delay.ticks_per_unit().iter().map(|x| x.to_f64()).product();
        assert_law(200_000, 0.0..10.0, |rng| delay.draw(rng) as f64 / ticks_per_unit, cdf);
    }

    #[test]
    fn delays_have_the_laws_that_they_name() {
        check("const:2.51", |x| f64::from(x >= 2.51));
        check("uniform:1/4", |x| ((x - 1.0) / 3.0).clamp(0.0, 1.0));
        check("exp:2", |x| 1.0 - (-x / 2.0).exp());
        check("lognormal:3/0.5", |x| LogNormal::new(3f64.ln() - 0.125, 0.5).unwrap().cdf(x));
    }
}
