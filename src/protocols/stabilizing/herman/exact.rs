//! Exact statistics of Herman's ring: by formula where there is one, else from the Markov chain.

use super::formula::{Pairing, Spread};
use super::search;
use crate::error::{Error, Result};
use crate::markov::{MAX_SECONDS, Values};
use crate::model::{Cancel, Reach, Statistic};
use crate::numerics::Exact;
use crate::numerics::waiting::{self, Tails};
use crate::tokens::{Configuration, Motion, Start};

/// The most tokens in a Pfaffian.
const MAX_TOKENS: u32 = 701;

/// The chain's conditioning is about 1/r.
const LEAST_CHANCE: f64 = 1e-4;

/// A ring and a start. Answers that are times are for rate 1.
pub struct Question<'a> {
    pub n: u32,
    pub motion: Motion,
    /// The rate, by which the times in questions are multiplied; 1 if time passes in steps.
    pub rate: f64,
    pub start: &'a Start,
}

/// Why the chain cannot be solved, if it cannot.
pub fn chain_limit(motion: Motion, n: u32) -> Option<String> {
    if n > search::MAX_PROCESSES {
        return Some(format!("the Markov chain is solved up to n = {}", search::MAX_PROCESSES));
    }
    let extreme =
        matches!(motion, Motion::Pass(r) | Motion::Bit(r) if r.to_f64().min(1.0 - r.to_f64()) < 0.999 * LEAST_CHANCE);
    extreme.then(|| format!("the Markov chain is solved for r from {LEAST_CHANCE} to {}", 1.0 - LEAST_CHANCE))
}

fn pairing_seconds(tokens: u32) -> f64 {
    let m = f64::from(tokens);
    3e-7 * (m * m * m / 10.0 + 25.0 * m * m + 3000.0)
}

impl Question<'_> {
    fn whole(&self) -> bool {
        !matches!(self.motion, Motion::Continuous(_))
    }

    /// The cost by formula, if one applies; else the limit that rules it out.
    fn formula_seconds(&self) -> Reach {
        let tokens = self.start.most_tokens(self.n);
        match (self.motion, self.start) {
            _ if tokens == 1 => Ok(0.0),
            (Motion::Bit(_), _) => Err("variant bit with a biased coin has no formula".to_owned()),
            (_, Start::Random) => Ok(3e-4),
            (_, Start::Flip(_)) => {
                let seconds = self.start.ways(self.n) * pairing_seconds(tokens);
                // The chain has all these starts at once.
                let chain = self.whole() && self.n <= 19 && chain_limit(self.motion, self.n).is_none();
                let most = if chain { 0.0 } else { MAX_SECONDS / 10.0 };
                if seconds <= most {
                    Ok(seconds)
                } else {
                    Err("there are too many ways to flip these bits, of which at most about 20,000 are averaged"
                        .to_owned())
                }
            }
            _ if tokens == self.n => Ok(3e-4),
            _ if tokens <= MAX_TOKENS => Ok(pairing_seconds(tokens)),
            _ => Err(format!("the formula takes at most {MAX_TOKENS} tokens")),
        }
    }

    /// Whether its answers come from the Markov chain.
    pub fn needs_chain(&self) -> bool {
        self.formula_seconds().is_err()
    }

    /// The steps after which the chain's upper tail is one exponential, with room to spare.
    fn steps_to_settle(&self) -> f64 {
        let (Motion::Pass(r) | Motion::Bit(r)) = self.motion else { return f64::INFINITY };
        f64::from(self.n).powi(2) / Motion::Pass(r).diffusion() + 100.0
    }

    pub fn reach(&self, statistic: Statistic) -> Reach {
        let no_formula = match self.formula_seconds() {
            Ok(_) if statistic == Statistic::Mean && self.start.token_count() == Some(3) => return Ok(1e-6),
            Ok(seconds) => return Ok(seconds),
            Err(limit) => limit,
        };
        if let Some(limit) = chain_limit(self.motion, self.n) {
            return Err(format!("{no_formula}, and {limit}"));
        }
        let steps = match statistic {
            Statistic::Mean => return Ok(100.0 * search::seconds_per_step(self.n)),
            Statistic::StdDev => return Ok(200.0 * search::seconds_per_step(self.n)),
            _ if !self.whole() => {
                return Err(format!("{no_formula}, and in continuous time the Markov chain gives only moments"));
            }
            Statistic::Within(t) | Statistic::Beyond(t) => t.to_f64(),
            Statistic::Quantile(level) => self.steps_to_settle() / 30.0 * (1.0 - (1.0 - level.to_f64()).ln()),
        };
        match steps.min(self.steps_to_settle()) * (search::seconds_per_step(self.n) + 1e-6) {
            seconds if seconds <= MAX_SECONDS => Ok(seconds),
            _ => Err(format!("{no_formula}, and its Markov chain is stepped for about {MAX_SECONDS} seconds at most")),
        }
    }

    /// The statistics, which are all within reach. `means` are the chain's, if a search has found them already.
    pub fn answer(&self, statistics: &[Statistic], means: Option<&Values>, cancel: &Cancel) -> Result<Vec<Exact>> {
        if self.start.most_tokens(self.n) == 1 {
            return Ok(statistics
                .iter()
                .map(|statistic| Exact::sure(f64::from(matches!(statistic, Statistic::Within(_)))))
                .collect());
        }
        if self.needs_chain() { self.by_chain(statistics, means, cancel) } else { self.by_formula(statistics, cancel) }
    }

    fn by_formula(&self, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let spread = Spread { n: self.n.into(), d: self.motion.diffusion(), whole: self.whole() };
        let product = *self.start == Start::Random || self.start.token_count() == Some(self.n);
        // A stable ring among the starts has no pairing.
        let mut pairings: Vec<Option<Pairing>> = Vec::new();
        if !product {
            self.start.for_each(self.n, &mut |ring| {
                pairings.push((ring.tokens.len() > 1).then(|| Pairing::new(spread, &ring.tokens)))
            });
        }
        let tails = |t: f64, of: fn(&Pairing, f64) -> Tails| match () {
            () if cancel.is_raised() => Tails::NOT_YET,
            () if product => spread.product(*self.start == Start::Random, t),
            () => Tails::average(
                pairings.iter().map(|pairing| pairing.as_ref().map_or(Tails::OVER, |pairing| of(pairing, t))),
            ),
        };
        let moments = std::cell::LazyCell::new(|| {
            waiting::moments(spread.whole, spread.slowest(), |t| tails(t, Pairing::smooth_tails))
        });
        let three = if let [Some(only)] = &pairings[..] { only.mean_of_three() } else { None };
        let answer = |&statistic| match statistic {
            Statistic::Mean => Some(three.unwrap_or_else(|| moments.0)),
            Statistic::StdDev => Some(moments.1),
            statistic => {
                let rate = if statistic.is_probability() { self.rate } else { 1.0 };
                statistic.of_tails(spread.whole, spread.slowest(), |t| Some(tails(t * rate, Pairing::tails)))
            }
        };
        statistics.iter().map(answer).collect::<Option<_>>().filter(|_| !cancel.is_raised()).ok_or(Error::Interrupted)
    }

    fn by_chain(&self, statistics: &[Statistic], means: Option<&Values>, cancel: &Cancel) -> Result<Vec<Exact>> {
        let mut chain = search::chain(self.motion, self.n, cancel);
        let word = |ring: &Configuration| ring.bits(self.n).fold(0, |word, bit| 2 * word + usize::from(bit));
        let start = match self.start {
            Start::Random => chain.uniform(0..1 << self.n),
            start => {
                let mut words = Vec::new();
                start.for_each(self.n, &mut |ring| words.push(word(ring) as u32));
                chain.uniform(words.into_iter().map(|word| word as usize))
            }
        };
        chain.answer(
            &start,
            statistics,
            means,
            (2.0 * MAX_SECONDS / (search::seconds_per_step(self.n) + 1e-6)) as usize,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Number;
    use crate::random::{Streams, below};

    /// The two methods share nothing but the rules, so they also check each other's error bounds.
    #[test]
    fn the_formulas_agree_with_the_chain_on_random_questions() {
        let (mut rng, cancel) = (Streams::new(1, "exact").block(0), Cancel::new());
        for case in 0..400 {
            let n = 3 + 2 * below(&mut rng, 5) as u32;
            let r = Number::fraction(1 + below(&mut rng, 49), 50);
            let motion = if case % 4 == 0 { Motion::Continuous(1) } else { Motion::Pass(r) };
            let start = match case % 13 {
                0 => Start::Random,
                1 => Start::Spaced(n),
                2 => Start::Flip(1 + below(&mut rng, 2) as u32),
                _ => {
                    Start::Fixed(Configuration::from_bits(&(0..n).map(|_| below(&mut rng, 2) == 1).collect::<Vec<_>>()))
                }
            };
            let question = Question { n, motion, rate: 1.0, start: &start };
            let mut statistics = vec![Statistic::Mean, Statistic::StdDev];
            if question.whole() {
                let times = [0, 1, 2, below(&mut rng, 40), 100 + below(&mut rng, 2000)].map(Number::whole);
                statistics.extend(times.into_iter().flat_map(|t| [Statistic::Within(t), Statistic::Beyond(t)]));
                statistics
                    .extend([Number::fraction(37, 101), Number::fraction(99_999, 100_000)].map(Statistic::Quantile));
            }
            if start.most_tokens(n) == 1 {
                continue;
            }
            let (formula, chain) = (
                question.by_formula(&statistics, &cancel).unwrap(),
                question.by_chain(&statistics, None, &cancel).unwrap(),
            );
            for ((statistic, a), b) in statistics.iter().zip(formula).zip(chain) {
                let context = format!("{statistic:?} of {start:?} on {n} with {motion:?}: {a:?} and {b:?}");
                assert!((a.value - b.value).abs() <= a.error + b.error, "{context}");
                let floor = if let Statistic::Within(_) = statistic { 1e-11 } else { 1e-270 };
                assert!(a.error.max(b.error) <= 1e-8 * b.value + floor, "{context}");
                assert_eq!(a == Exact::sure(0.0), b == Exact::sure(0.0), "{context}");
            }
        }
    }

    /// Large rings take other paths: a smaller stand-in ring early on, and no linear terms for a cluster.
    #[test]
    fn the_pfaffian_has_the_known_means_on_large_rings() {
        let mut rng = Streams::new(1, "large").block(0);
        for case in 0..60 {
            let n = [101, 10_001, 2_000_001][case % 3];
            let mut gap = || 1 + (below(&mut rng, n / 3) >> below(&mut rng, 20)) as u32;
            let (a, b) = (gap(), gap());
            let spread = Spread { n, d: [0.25, 0.21, 1e-4, 1.0][case % 4], whole: case % 4 < 3 };
            let pairing = Pairing::new(spread, &[0, a, a + b]);
            let (summed, known) = (
                waiting::moments(spread.whole, spread.slowest(), |t| pairing.smooth_tails(t)).0,
                pairing.mean_of_three().unwrap(),
            );
            assert!(
                (summed.value - known.value).abs() <= summed.error && summed.error < 1e-7 * known.value,
                "{a}, {b} on {spread:?}: {summed:?}"
            );
        }
        let spread = Spread { n: 151, d: 0.21, whole: true };
        let pairing = Pairing::new(spread, &(0..151).collect::<Vec<_>>());
        for t in [100.0, 2000.0, 100_000.0] {
            let (a, b) = (pairing.tails(t).beyond, spread.product(false, t).beyond);
            assert!((a.value - b.value).abs() <= a.error + b.error && a.error < 1e-7 * b.value, "{t}: {a:?} and {b:?}");
        }
    }
}
