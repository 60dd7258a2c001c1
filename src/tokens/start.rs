//! The configurations from which a ring starts.

use rand::Rng;

use crate::model::{Arguments, Choice, Value};
use crate::random::{Stream, below};

/// A ring of bits, given by its tokens. A process holds one when its bit equals its predecessor's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Configuration {
    /// The holders, in increasing order.
    pub tokens: Vec<u32>,
    /// The bit of process 0.
    pub first_bit: bool,
}

impl Configuration {
    /// The ring with these bits.
    pub fn from_bits(bits: &[bool]) -> Self {
        let holds = |&i: &usize| bits[i] == bits[(i + bits.len() - 1) % bits.len()];
        Self { tokens: (0..bits.len()).filter(holds).map(|i| i as u32).collect(), first_bit: bits[0] }
    }

    /// The bits of processes 0, 1, 2 and so on.
    pub fn bits(&self, n: u32) -> impl Iterator<Item = bool> {
        let mut tokens = self.tokens.iter().peekable();
        let mut bit = self.first_bit;
        (0..n).map(move |process| {
            bit ^= tokens.next_if_eq(&&process).is_none() && process > 0;
            bit
        })
    }

    /// The bit of each holder.
    pub fn holder_bits(&self) -> impl Iterator<Item = bool> {
        // The bit changes at every process after the first that holds no token.
        let skipped = u32::from(self.tokens.first() == Some(&0));
        (1..).zip(&self.tokens).map(move |(count, process)| self.first_bit ^ ((process + skipped - count) % 2 == 1))
    }
}

/// A rule for the first configuration of each trial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// This many tokens, spread as evenly as the ring allows.
    Spaced(u32),
    /// Always this configuration.
    Fixed(Configuration),
    /// Independent fair bits. On a ring of any size, each odd set of holders is equally likely.
    Random,
    /// A stable ring with this many distinct random bits inverted.
    Flip(u32),
}

impl Start {
    /// The values of a `start` parameter.
    pub fn choices() -> Vec<Choice> {
        vec![
            Choice::new("equilateral", "three tokens, at 0, ⌊N/3⌋ and ⌊2N/3⌋"),
            Choice::new("spaced", "M tokens, at ⌊iN/M⌋").with(Arguments::Numbers("M")),
            Choice::new("full", "a token on every process"),
            Choice::new("random", "independent fair bits, drawn for each trial"),
            Choice::new("flip", "a stable ring with M distinct random bits inverted").with(Arguments::Numbers("M")),
            Choice::new("gaps", "three tokens, with gaps in these proportions").with(Arguments::Numbers("A/B/C")),
            Choice::new("tokens", "tokens at these positions, counted from 0").with(Arguments::Set("0/3/6")),
            Choice::new("bits", "these bits, that of process 0 first").with(Arguments::Bits("001011010")),
        ]
    }

    /// Reads one of the [`Start::choices`] for a ring of `n` processes, whose tokens vanish in pairs.
    /// The error gives the rule and the remedy.
    pub fn new(value: &Value, n: u32) -> Result<Self, String> {
        let start = Self::read(value, n)?;
        match start.token_count() {
            Some(count) if count % 2 == 0 => {
                Err(format!("{count} tokens never become one, since they vanish in pairs; use an odd number"))
            }
            _ => Ok(start),
        }
    }

    /// The same for tokens that merge, of which any number will do.
    pub fn merging(value: &Value, n: u32) -> Result<Self, String> {
        let start = Self::read(value, n)?;
        match start.token_count() {
            Some(0) => Err("a ring without a token never gets one; start with at least one".into()),
            _ => Ok(start),
        }
    }

    fn read(value: &Value, n: u32) -> Result<Self, String> {
        let size = u64::from(n);
        let wholes: Option<Vec<u64>> = value.arguments().iter().map(|x| x.as_whole()).collect();
        let wholes = wholes.ok_or("its arguments count processes; use whole numbers")?;
        let fixed = |tokens: Vec<u64>| {
            Self::Fixed(Configuration { tokens: tokens.into_iter().map(|t| t as u32).collect(), first_bit: false })
        };
        let distinct = |tokens: &[u64]| tokens.is_sorted_by(|a, b| a < b);
        Ok(match (value.name(), &wholes[..], value) {
            ("equilateral", ..) => Self::Spaced(n.min(3)),
            ("full", ..) => Self::Spaced(n),
            ("random", ..) => Self::Random,
            ("spaced" | "flip", &[m], _) if m > size => {
                return Err(format!("a ring of {n} has only {n} processes; use at most {n}, or raise n"));
            }
            ("spaced", &[m], _) => Self::Spaced(m as u32),
            ("flip", &[m], _) => Self::Flip(m as u32),
            ("gaps", &[a, b, c], _) => {
                let [a, b, c] = [a, b, c].map(u128::from);
                let tokens = [0, a, a + b, a + b + c].map(|part| (part * u128::from(n) / (a + b + c).max(1)) as u64);
                if !distinct(&tokens) {
                    return Err(format!(
                        "on a ring of {n} one of these gaps is empty; raise n, or use more even proportions"
                    ));
                }
                fixed(tokens[..3].to_vec())
            }
            ("tokens", [.., last], _) if *last >= size => {
                return Err(format!("a ring of {n} has positions 0 to {}; use those, or raise n", n - 1));
            }
            ("tokens", tokens, _) if !distinct(tokens) => {
                return Err("a process holds at most one token; name each position once".into());
            }
            ("tokens", ..) => fixed(wholes),
            (_, _, Value::Bits(_, bits)) if bits.len() == n as usize => Self::Fixed(Configuration::from_bits(bits)),
            (_, _, Value::Bits(_, bits)) => {
                return Err(format!("a ring of {n} has {n} bits, not {}; give one for each process", bits.len()));
            }
            _ => return Err("this is not a fixed or random start".into()),
        })
    }

    /// The number of tokens, if it is the same in every trial.
    pub fn token_count(&self) -> Option<u32> {
        match self {
            Self::Spaced(count) => Some(*count),
            Self::Fixed(ring) => Some(ring.tokens.len() as u32),
            Self::Random | Self::Flip(_) => None,
        }
    }

    /// The most tokens that a trial can start with.
    pub fn most_tokens(&self, n: u32) -> u32 {
        match self {
            Self::Flip(flips) => n.min(2 * flips.min(&(n - flips)) + 1),
            _ => self.token_count().unwrap_or(n),
        }
    }

    /// The configuration, if it is the same in every trial.
    pub fn fixed(&self, n: u32) -> Option<Configuration> {
        match self {
            Self::Spaced(count) => Some(Configuration { tokens: spaced(*count, n).collect(), first_bit: false }),
            Self::Fixed(ring) => Some(ring.clone()),
            Self::Random | Self::Flip(_) => None,
        }
    }

    /// How many configurations [`Start::for_each`] visits, or at least 10¹⁸ if there are that many.
    pub fn ways(&self, n: u32) -> f64 {
        let &Self::Flip(flips) = self else { return f64::from(*self != Self::Random) };
        (0..flips.min(n - flips).min(64)).map(|i| f64::from(n - i) / f64::from(i + 1)).product()
    }

    /// Visits each configuration that a trial can start from; all are equally likely. [`Start::Random`] has too many, and visits none.
    pub fn for_each(&self, n: u32, visit: &mut dyn FnMut(&Configuration)) {
        let &Self::Flip(flips) = self else { return self.fixed(n).iter().for_each(visit) };
        let (most, count) = fewer(n, flips);
        let (mut chosen, mut ring): (Vec<u32>, _) = ((0..count as u32).collect(), Configuration::default());
        loop {
            ring.tokens.clone_from(&chosen);
            invert(n, most, &mut ring);
            visit(&ring);
            let Some(last) = (0..count).rfind(|&i| chosen[i] < n - (count - i) as u32) else { return };
            (chosen[last] + 1..).zip(&mut chosen[last..]).for_each(|(process, slot)| *slot = process);
        }
    }

    /// Puts one trial's configuration into `ring`, whose memory it reuses.
    pub fn draw(&self, n: u32, rng: &mut Stream, ring: &mut Configuration) {
        ring.tokens.clear();
        ring.first_bit = false;
        match self {
            Self::Spaced(count) => ring.tokens.extend(spaced(*count, n)),
            Self::Fixed(fixed) => {
                ring.tokens.extend(&fixed.tokens);
                ring.first_bit = fixed.first_bit;
            }
            Self::Random => random(n, rng, ring),
            Self::Flip(flips) => flipped(n, *flips, rng, ring),
        }
    }
}

fn spaced(count: u32, n: u32) -> impl Iterator<Item = u32> {
    (0..count).map(move |i| if count == n { i } else { (u64::from(i) * u64::from(n) / u64::from(count)) as u32 })
}

/// Fair bits are a fair first bit and a fair choice at each later process of whether it repeats the one before.
fn random(n: u32, rng: &mut Stream, ring: &mut Configuration) {
    ring.first_bit = rng.next_u64() & 1 == 1;
    for base in (1..n).step_by(64) {
        let mut repeats = rng.next_u64() >> 64u32.saturating_sub(n - base);
        while repeats != 0 {
            ring.tokens.push(base + repeats.trailing_zeros());
            repeats &= repeats - 1;
        }
    }
    if ring.tokens.len().is_multiple_of(2) {
        ring.tokens.insert(0, 0);
    }
}

/// Inverting every bit moves no token, so most of them is the same as all and then the rest.
/// Returns whether it is most, and how many are left to choose.
fn fewer(n: u32, flips: u32) -> (bool, usize) {
    (flips > n - flips, flips.min(n - flips) as usize)
}

fn flipped(n: u32, flips: u32, rng: &mut Stream, ring: &mut Configuration) {
    let (most, count) = fewer(n, flips);
    let tokens = &mut ring.tokens;
    while tokens.len() < count {
        (tokens.len()..count).for_each(|_| tokens.push(below(rng, n.into()) as u32));
        tokens.sort_unstable();
        tokens.dedup();
    }
    invert(n, most, ring);
}

/// Turns a list of processes into the stable ring with their bits inverted, or with `all` the others'.
///
/// The stable ring has its token at 0. Inverting a bit toggles the token there and the one after it.
fn invert(n: u32, all: bool, ring: &mut Configuration) {
    let (count, tokens) = (ring.tokens.len(), &mut ring.tokens);
    ring.first_bit = all ^ (tokens.first() == Some(&0));
    (0..count).for_each(|i| tokens.push(if tokens[i] + 1 == n { 0 } else { tokens[i] + 1 }));
    tokens.push(0);
    tokens.sort_unstable();
    let mut kept = 0;
    for i in 0..tokens.len() {
        if kept > 0 && tokens[kept - 1] == tokens[i] {
            kept -= 1;
        } else {
            tokens[kept] = tokens[i];
            kept += 1;
        }
    }
    tokens.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;
    use crate::testing::assert_frequencies;

    #[test]
    fn tokens_and_bits_describe_the_same_ring() {
        for word in 0..1 << 7 {
            let bits: Vec<bool> = (0..7).map(|i| word >> i & 1 == 1).collect();
            let ring = Configuration::from_bits(&bits);
            assert_eq!(ring.bits(7).collect::<Vec<_>>(), bits);
            assert!(ring.holder_bits().eq(ring.tokens.iter().map(|&holder| bits[holder as usize])));
        }
    }

    /// How often each ring of seven bits is drawn.
    fn counts(start: &Start) -> Vec<u64> {
        let (mut counts, mut ring, mut rng) =
            (vec![0; 128], Configuration::default(), Streams::new(1, "start").block(0));
        for _ in 0..100_000 {
            start.draw(7, &mut rng, &mut ring);
            assert_eq!(Configuration::from_bits(&ring.bits(7).collect::<Vec<_>>()), ring);
            counts[ring.bits(7).enumerate().map(|(i, bit)| usize::from(bit) << i).sum::<usize>()] += 1;
        }
        counts
    }

    #[test]
    fn a_random_start_is_any_ring_with_equal_chance() {
        assert_frequencies(&counts(&Start::Random), &[1.0 / 128.0; 128]);
    }

    #[test]
    fn a_flipped_start_is_any_ring_that_far_from_the_stable_one() {
        for (flips, ways) in (0..).zip([1.0, 7.0, 21.0, 35.0, 35.0, 21.0, 7.0, 1.0]) {
            let chance = |word: u32| if (word ^ 0b010_1010).count_ones() == flips { 1.0 / ways } else { 0.0 };
            assert_frequencies(&counts(&Start::Flip(flips)), &(0..128).map(chance).collect::<Vec<_>>());
            let mut seen = std::collections::HashSet::new();
            Start::Flip(flips).for_each(7, &mut |ring| {
                let word = (0..).zip(ring.bits(7)).map(|(i, bit)| u32::from(bit) << i).sum();
                assert!(chance(word) > 0.0 && seen.insert(word));
            });
            assert_eq!(seen.len() as f64, ways);
        }
    }
}
