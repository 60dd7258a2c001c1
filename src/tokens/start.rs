//! The configurations from which a ring starts: reading a `start` parameter, and drawing or listing what it stands for.

use rand::Rng;

use super::configuration::{Configuration, cancel_pairs};
use super::subsets;
use crate::error::InputError;
use crate::model::{Arguments, Choice, Point, Value};
use crate::random::Stream;

/// A rule for the first configuration of each trial.
///
/// ```
/// use selfstab::random::Streams;
/// use selfstab::tokens::{Configuration, Start};
///
/// let mut rng = Streams::new(1, "example").trial(0);
/// let mut ring = Configuration::default();
/// Start::Spaced(3).draw(9, &mut rng, &mut ring);
/// assert_eq!(ring.tokens, [0, 3, 6]);
/// ```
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
    /// This many tokens, on any set of processes with equal chance.
    Scattered(u32),
}

impl Start {
    /// The values of a `start` parameter.
    pub fn choices() -> Vec<Choice> {
        vec![
            Choice::new("equilateral", "three tokens, at 0, ⌊N/3⌋ and ⌊2N/3⌋"),
            Choice::new("spaced", "M tokens, at ⌊iN/M⌋").titled("initial tokens M").with(Arguments::OddCount("M")),
            Choice::new("scattered", "M tokens, at random places")
                .titled("initial tokens M")
                .with(Arguments::OddCount("M")),
            Choice::new("full", "a token on every process"),
            Choice::new("random", "independent fair bits, drawn for each trial"),
            Choice::new("flip", "a stable ring with M distinct random bits inverted")
                .titled("corrupted processes M")
                .with(Arguments::Counts("M")),
            Choice::new("gaps", "three tokens, with gaps in these proportions").with(Arguments::Counts("A/B/C")),
            Choice::new("tokens", "tokens at these positions, counted from 0").with(Arguments::Set("0/3/6")),
            Choice::new("bits", "these bits, that of process 0 first").with(Arguments::Bits("001011010")),
        ]
    }

    /// Reads one of the [`Start::choices`] for a ring of `n` processes, whose tokens vanish in pairs.
    /// The error gives the rule and the remedy.
    pub fn new(value: &Value, n: u32) -> Result<Self, String> {
        let start = Self::from_value(value, n)?;
        match start.token_count() {
            Some(count) if count % 2 == 0 => {
                Err(format!("{count} tokens never become one, since they vanish in pairs; use an odd number"))
            }
            _ => Ok(start),
        }
    }

    /// Like [`Start::new`], but for tokens that merge, of which any positive number will do.
    pub fn merging(value: &Value, n: u32) -> Result<Self, String> {
        let start = Self::from_value(value, n)?;
        match start.token_count() {
            Some(0) => Err("a ring without a token never gets one; start with at least one".into()),
            _ => Ok(start),
        }
    }

    /// Checks that a point's start picks no more processes than there are. As a protocol's requirement, this lets
    /// `spaced:3..21` stop at the size of each ring. It serves the `corrupt:K` of protocol files too.
    pub(crate) fn check_room(point: &Point) -> Result<(), InputError> {
        let Some(value) = point.get("start") else { return Ok(()) };
        if let ("spaced" | "scattered" | "flip" | "corrupt", [count]) = (value.name(), value.arguments())
            && let Some(count) = count.as_whole()
        {
            check_process_count(count, point.n()).map_err(|problem| InputError::setting("start", value, problem))?;
        }
        Ok(())
    }

    fn from_value(value: &Value, n: u32) -> Result<Self, String> {
        let arguments: Option<Vec<u64>> = value.arguments().iter().map(|argument| argument.as_whole()).collect();
        let arguments = arguments.ok_or("its arguments count processes; use whole numbers")?;
        let process_count = |count: u64| check_process_count(count, n.into()).map(|()| count as u32);
        match (value.name(), &arguments[..]) {
            ("equilateral", _) => Ok(Self::Spaced(n.min(3))),
            ("full", _) => Ok(Self::Spaced(n)),
            ("random", _) => Ok(Self::Random),
            ("spaced", &[count]) => process_count(count).map(Self::Spaced),
            ("scattered", &[count]) => process_count(count).map(Self::Scattered),
            ("flip", &[count]) => process_count(count).map(Self::Flip),
            ("gaps", &[a, b, c]) => ring_from_gaps([a, b, c], n).map(Self::Fixed),
            ("tokens", positions) => ring_from_positions(positions, n).map(Self::Fixed),
            _ => match value {
                Value::Bits(_, bits) => ring_from_bits(bits, n).map(Self::Fixed),
                _ => Err("this is not a fixed or random start".into()),
            },
        }
    }

    /// The number of tokens, if it is the same in every trial.
    pub fn token_count(&self) -> Option<u32> {
        match self {
            Self::Spaced(count) | Self::Scattered(count) => Some(*count),
            Self::Fixed(ring) => Some(ring.tokens.len() as u32),
            Self::Random | Self::Flip(_) => None,
        }
    }

    /// The greatest number of tokens that a trial can start with.
    pub fn max_tokens(&self, n: u32) -> u32 {
        match *self {
            // Each inverted bit adds at most two tokens to the stable ring's one.
            Self::Flip(flips) => n.min(2 * Flips::new(flips, n).chosen + 1),
            _ => self.token_count().unwrap_or(n),
        }
    }

    /// The configuration, if it is the same in every trial.
    pub fn fixed(&self, n: u32) -> Option<Configuration> {
        match self {
            Self::Spaced(count) => Some(Configuration { tokens: spaced(*count, n).collect(), first_bit: false }),
            Self::Fixed(ring) => Some(ring.clone()),
            Self::Random | Self::Flip(_) | Self::Scattered(_) => None,
        }
    }

    /// How many configurations this start can list, or at least 10¹⁸ if there are that many.
    /// [`Start::Random`] lists none.
    pub fn configuration_count(&self, n: u32) -> f64 {
        match *self {
            Self::Spaced(_) | Self::Fixed(_) => 1.0,
            Self::Random => 0.0,
            Self::Flip(count) | Self::Scattered(count) => subsets::count(count, n),
        }
    }

    /// Visits each configuration that a trial can start from. All are equally likely.
    /// [`Start::Random`] has too many, and visits none.
    pub fn for_each_configuration(&self, n: u32, visit: &mut dyn FnMut(&Configuration)) {
        match *self {
            Self::Flip(flips) => Flips::new(flips, n).for_each_ring(visit),
            Self::Scattered(count) => subsets::for_each(count, n, |holders| {
                visit(&Configuration { tokens: holders.to_vec(), first_bit: false });
            }),
            _ => self.fixed(n).iter().for_each(visit),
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
            Self::Random => draw_fair_bits(n, rng, ring),
            Self::Flip(flips) => Flips::new(*flips, n).draw(rng, ring),
            Self::Scattered(count) => subsets::draw(*count, n, rng, &mut ring.tokens),
        }
    }
}

fn check_process_count(count: u64, n: u64) -> Result<(), String> {
    if count > n {
        return Err(format!("there are only {n} processes; use at most {n}, or raise n"));
    }
    Ok(())
}

/// Three tokens, the first at 0, with gaps in the given proportions.
fn ring_from_gaps(proportions: [u64; 3], n: u32) -> Result<Configuration, String> {
    let total: u128 = proportions.into_iter().map(u128::from).sum();
    let mut tokens = Vec::new();
    let mut position = 0;
    let mut proportion_so_far = 0;
    for proportion in proportions {
        tokens.push(position);
        proportion_so_far += u128::from(proportion);
        let next_position = (proportion_so_far * u128::from(n) / total.max(1)) as u32;
        if next_position == position {
            return Err(format!("on a ring of {n} one of these gaps is empty; raise n, or use more even proportions"));
        }
        position = next_position;
    }
    Ok(Configuration { tokens, first_bit: false })
}

/// Tokens at `positions`, which come sorted.
fn ring_from_positions(positions: &[u64], n: u32) -> Result<Configuration, String> {
    if positions.last().is_some_and(|&last| last >= u64::from(n)) {
        return Err(format!("a ring of {n} has positions 0 to {}; use those, or raise n", n - 1));
    }
    if !positions.is_sorted_by(|earlier, later| earlier < later) {
        return Err("a process holds at most one token; name each position once".into());
    }
    Ok(Configuration { tokens: positions.iter().map(|&position| position as u32).collect(), first_bit: false })
}

fn ring_from_bits(bits: &[bool], n: u32) -> Result<Configuration, String> {
    if bits.len() != n as usize {
        return Err(format!("a ring of {n} has {n} bits, not {}; give one for each process", bits.len()));
    }
    Ok(Configuration::from_bits(bits))
}

/// The positions ⌊i·n / count⌋. A full ring needs no division.
fn spaced(count: u32, n: u32) -> impl Iterator<Item = u32> {
    (0..count).map(move |i| if count == n { i } else { (u64::from(i) * u64::from(n) / u64::from(count)) as u32 })
}

/// Fills an empty `ring` with independent fair bits.
///
/// Those are a fair first bit, and for each later process a fair choice of whether it repeats the bit before, which is
/// whether it holds a token.
fn draw_fair_bits(n: u32, rng: &mut Stream, ring: &mut Configuration) {
    ring.first_bit = rng.next_u64() & 1 == 1;
    for first_process in (1..n).step_by(64) {
        let unused_bits = 64u32.saturating_sub(n - first_process);
        let mut holders = rng.next_u64() >> unused_bits;
        while holders != 0 {
            ring.tokens.push(first_process + holders.trailing_zeros());
            holders &= holders - 1;
        }
    }
    ring.make_token_count_odd();
}

/// The ways to invert a given number of bits of the stable ring, whose token is at 0.
///
/// Inverting every bit moves no token. So to invert most of the bits, we invert all of them and then the few others
/// again, and at most half of the processes are ever chosen.
struct Flips {
    n: u32,
    /// How many processes are chosen.
    chosen: u32,
    /// Whether the chosen processes are those that keep their bits.
    inverts_the_others: bool,
}

impl Flips {
    fn new(flips: u32, n: u32) -> Self {
        let unflipped = n - flips;
        Self { n, chosen: flips.min(unflipped), inverts_the_others: flips > unflipped }
    }

    /// Fills an empty `ring` from a random choice of processes.
    fn draw(&self, rng: &mut Stream, ring: &mut Configuration) {
        subsets::draw(self.chosen, self.n, rng, &mut ring.tokens);
        self.apply(ring);
    }

    /// Visits the ring for each choice of processes, in lexicographic order of the choices.
    fn for_each_ring(&self, visit: &mut dyn FnMut(&Configuration)) {
        let mut ring = Configuration::default();
        subsets::for_each(self.chosen, self.n, |processes| {
            processes.clone_into(&mut ring.tokens);
            self.apply(&mut ring);
            visit(&ring);
        });
    }

    /// On entry `ring.tokens` lists the chosen processes in increasing order. On return `ring` is the flipped ring.
    fn apply(&self, ring: &mut Configuration) {
        let tokens = &mut ring.tokens;
        ring.first_bit = self.inverts_the_others ^ (tokens.first() == Some(&0));
        // Inverting a bit toggles the token at its process and the one at the next.
        for index in 0..tokens.len() {
            let next = tokens[index] + 1;
            tokens.push(if next == self.n { 0 } else { next });
        }
        // The stable ring's own token is one more toggle, and two toggles of a process cancel.
        tokens.push(0);
        tokens.sort_unstable();
        let kept = cancel_pairs(tokens);
        tokens.truncate(kept);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::random::Streams;
    use crate::testing::assert_frequencies;

    const N: u32 = 7;
    const RINGS: usize = 1 << N;
    const STABLE_RING: usize = 0b010_1010;

    /// The ring's bits as a number, with that of process 0 lowest.
    fn as_number(ring: &Configuration) -> usize {
        ring.bits(N).enumerate().map(|(process, bit)| usize::from(bit) << process).sum()
    }

    /// How often each ring is drawn.
    fn counts(start: &Start) -> Vec<u64> {
        let mut counts = vec![0; RINGS];
        let mut ring = Configuration::default();
        let mut rng = Streams::new(1, "start").block(0);
        for _ in 0..100_000 {
            start.draw(N, &mut rng, &mut ring);
            assert_eq!(Configuration::from_bits(&ring.bits(N).collect::<Vec<_>>()), ring);
            counts[as_number(&ring)] += 1;
        }
        counts
    }

    #[test]
    fn a_random_start_is_any_ring_with_equal_chance() {
        assert_frequencies(&counts(&Start::Random), &[1.0 / RINGS as f64; RINGS]);
    }

    #[test]
    fn a_scattered_start_is_any_set_of_that_many_holders() {
        for (tokens, ways) in [(1, 7.0), (3, 35.0), (5, 21.0), (7, 1.0)] {
            let start = Start::Scattered(tokens);
            let mut chances = [0.0; RINGS];
            start.for_each_configuration(N, &mut |ring| {
                assert_eq!(ring.tokens.len(), tokens as usize);
                chances[as_number(ring)] = 1.0 / ways;
            });
            assert_eq!(chances.iter().filter(|&&chance| chance > 0.0).count() as f64, ways);
            assert_frequencies(&counts(&start), &chances);
        }
    }

    #[test]
    fn a_flipped_start_is_any_ring_that_far_from_the_stable_one() {
        for (flips, ways) in (0..).zip([1.0, 7.0, 21.0, 35.0, 35.0, 21.0, 7.0, 1.0]) {
            let start = Start::Flip(flips);
            let chance = |ring: usize| if (ring ^ STABLE_RING).count_ones() == flips { 1.0 / ways } else { 0.0 };
            assert_frequencies(&counts(&start), &(0..RINGS).map(chance).collect::<Vec<_>>());

            let mut seen = HashSet::new();
            start.for_each_configuration(N, &mut |ring| {
                assert!(chance(as_number(ring)) > 0.0);
                assert!(seen.insert(as_number(ring)));
            });
            assert_eq!(seen.len() as f64, ways);
        }
    }
}
