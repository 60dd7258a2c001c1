//! The states of a ring, up to rotation.

/// Every ring of `n` processes with `states` states each.
///
/// A ring is a *word*: its states as digits, that of process 0 first. A *necklace* is the least of a word's rotations.
pub struct Necklaces {
    pub n: usize,
    pub states: usize,
    /// The necklaces, in increasing order.
    pub words: Vec<u32>,
    /// For each word, the place of its necklace.
    pub places: Vec<u32>,
}

/// The most processes, since a word has 32 bits.
const LONGEST: usize = 31;

impl Necklaces {
    /// # Panics
    /// If there are more than 2³¹ words.
    pub fn new(n: usize, states: usize) -> Self {
        let count =
            states.checked_pow(n as u32).filter(|&count| count <= 1 << LONGEST).expect("the words fit in 32 bits");
        let mut all = Self { n, states, words: Vec::new(), places: vec![0; count] };
        all.extend(&mut [0; LONGEST + 1], 0, 1);
        all
    }

    /// Adds the necklaces that start with the first `length` digits, which repeat with `period` (Fredricksen, Kessler and Maiorana).
    fn extend(&mut self, digits: &mut [u8], length: usize, period: usize) {
        if length < self.n {
            let least = if length == 0 { 0 } else { digits[length - period] };
            for digit in least..self.states as u8 {
                digits[length] = digit;
                self.extend(digits, length + 1, if digit == least { period } else { length + 1 });
            }
        } else if self.n.is_multiple_of(period) {
            let (mut word, first_place) =
                (self.word(digits[..self.n].iter().copied()), self.places.len() / self.states);
            self.words.push(word as u32);
            for &digit in &digits[..period] {
                self.places[word] = self.words.len() as u32 - 1;
                word = (word - usize::from(digit) * first_place) * self.states + usize::from(digit);
            }
        }
    }

    /// The word with these digits.
    pub fn word(&self, digits: impl Iterator<Item = u8>) -> usize {
        digits.fold(0, |word, digit| word * self.states + usize::from(digit))
    }

    /// Each necklace's digits in turn.
    pub fn for_each(&self, mut visit: impl FnMut(usize, &[u8])) {
        let (mut digits, mut current) = (vec![0u8; self.n], 0);
        for (place, &word) in self.words.iter().enumerate() {
            // Neighbouring necklaces share most of their digits, so it is quickest to add the difference.
            let mut carry = word - std::mem::replace(&mut current, word);
            for digit in digits.iter_mut().rev() {
                if carry == 0 {
                    break;
                }
                carry += u32::from(*digit);
                (*digit, carry) = ((carry % self.states as u32) as u8, carry / self.states as u32);
            }
            visit(place, &digits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_belongs_to_its_least_rotation() {
        for (n, states) in [(1, 2), (6, 2), (9, 2), (4, 3)] {
            let all = Necklaces::new(n, states);
            let turn = |word: &usize| Some(word % states * states.pow(n as u32 - 1) + word / states);
            for (word, &place) in all.places.iter().enumerate() {
                assert_eq!(
                    all.words[place as usize] as usize,
                    std::iter::successors(Some(word), turn).take(n).min().unwrap()
                );
            }
            all.for_each(|place, digits| assert_eq!(all.word(digits.iter().copied()), all.words[place] as usize));
        }
    }
}
