//! Telling a reader what the symbols in a text stand for.

use crate::model::{Description, Symbol};

/// The most letters of a word that is taken for a product of symbols.
const MAX_FACTORS: usize = 3;

/// A sentence for each symbol of some `protocols` that occurs in a `text`.
pub fn define_symbols(text: &str, protocols: &[&Description]) -> Vec<String> {
    let mut sentences = Vec::new();
    for Symbol { name, meaning } in protocols.iter().flat_map(|protocol| &protocol.symbols) {
        let sentence = format!("{name} is {meaning}.");
        if has_symbol(text, name) && !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
    sentences
}

/// Whether a text has a symbol, alone or in a product such as `4D`, `NT` or `2mN`.
pub fn has_symbol(text: &str, symbol: &str) -> bool {
    let is_product = |word: &str| word.chars().count() <= MAX_FACTORS && word.chars().skip(1).all(char::is_uppercase);
    let text = text.replace("(s)", "");
    let mut words =
        text.split(|character: char| character == 'Σ' || !(character.is_alphabetic() || "'_-".contains(character)));
    words.any(|word| is_product(word) && word.contains(symbol))
}
