//! Finding the symbols and formulas in the labels that selfstab writes, and setting them as mathematics.
//!
//! Only letters, digits and known signs ever get into a formula. All else is escaped as text.

use super::escape;
use super::symbols::{Script, math_command};

/// Single letters that are words.
const ONE_LETTER_WORDS: [&str; 3] = ["a", "A", "I"];

/// The most capitals that are taken for a product, as in `NT`.
const MAX_FACTORS: usize = 2;

/// A piece of a label.
enum Token<'a> {
    /// Words and punctuation.
    Text(&'a str),
    Space,
    /// A number without a sign or an exponent, which looks the same in text and in mathematics.
    Number(&'a str),
    /// A symbol, a product or a function, as LaTeX.
    Operand(String),
    /// A sign, as LaTeX.
    Operator(String),
    Script(Script),
}

/// LaTeX for a label, such as `$\le 0.64\,N^{2}$` for `≤ 0.64 N²`.
pub fn with_math(label: &str) -> String {
    let tokens = tokens(label);
    let is_text = |token: &Token<'_>| matches!(token, Token::Text(_));
    let mut latex = String::new();
    for run in tokens.chunk_by(|token, next| is_text(token) == is_text(next)) {
        let is_formula = |token: &Token<'_>| matches!(token, Token::Operand(_) | Token::Operator(_) | Token::Script(_));
        if !run.iter().any(is_formula) {
            latex += &escape(&run.iter().map(Token::as_text).collect::<String>());
            continue;
        }
        // The spaces round a formula belong to the text.
        let is_space = |token: &&Token<'_>| matches!(token, Token::Space);
        let leading = run.iter().take_while(is_space).count();
        let trailing = run.iter().rev().take_while(is_space).count();
        let formula = formula(&run[leading..run.len() - trailing]);
        latex += &format!("{}${formula}${}", " ".repeat(leading), " ".repeat(trailing));
    }
    latex
}

impl Token<'_> {
    fn as_text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Number(text) => text,
            _ => " ",
        }
    }
}

fn formula(tokens: &[Token<'_>]) -> String {
    let mut latex = String::new();
    for (index, token) in tokens.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &tokens[index]);
        let is_operator = |token: Option<&Token<'_>>| matches!(token, Some(Token::Operator(_)));
        match token {
            Token::Space if is_operator(previous) || is_operator(tokens.get(index + 1)) => latex.push(' '),
            Token::Space => latex += r"\,",
            Token::Script(Script { sign, meaning }) if matches!(previous, Some(Token::Script(last)) if last.sign == *sign) =>
            {
                latex.insert(latex.len() - 1, *meaning);
            }
            Token::Script(Script { sign, meaning }) => {
                // What has a script already cannot take a second.
                let base = if latex.ends_with('}') { "{}" } else { "" };
                latex += &format!("{base}{sign}{{{meaning}}}");
            }
            Token::Number(text) | Token::Text(text) => latex += text,
            Token::Operand(text) | Token::Operator(text) => {
                // A letter would become part of the command before it.
                let ends_in_command =
                    latex.rsplit_once('\\').is_some_and(|(_, name)| name.chars().all(char::is_alphabetic));
                if ends_in_command && text.starts_with(char::is_alphabetic) {
                    latex.push(' ');
                }
                latex += text;
            }
        }
    }
    latex
}

fn tokens(label: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = label;
    while let Some(first) = rest.chars().next() {
        let before = &label[..label.len() - rest.len()];
        let length = if first.is_ascii_alphanumeric() { word_length(rest) } else { first.len_utf8() };
        let (piece, after) = rest.split_at(length);
        tokens.push(if first.is_ascii_alphanumeric() {
            word_token(piece, before, after)
        } else {
            sign_token(piece, before, after)
        });
        rest = after;
    }
    tokens
}

/// The length of the word or the number that a text starts with. A number has its point and its exponent.
fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_digit_at = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_digit);
    let belongs = |index: usize| match bytes[index] {
        b'.' => is_digit_at(index - 1) && is_digit_at(index + 1),
        b'-' => is_digit_at(0) && bytes[index - 1] == b'e' && is_digit_at(index + 1),
        byte => byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|&index| !belongs(index)).unwrap_or(bytes.len())
}

/// The token for a run of letters and digits, which stands between two texts.
fn word_token<'a>(word: &'a str, before: &str, after: &str) -> Token<'a> {
    // Such a neighbour makes it part of a longer word or of a name, as in `Herman's`, `--n` or `point(s)`.
    let is_letter = |character: char| character.is_alphabetic() && math_command(character).is_none();
    let joins = |character: char| is_letter(character) || "_'@^$\\".contains(character);
    let is_plural = word == "s" && before.ends_with('(');
    let has_hyphen = before.ends_with('-') || after.starts_with('-');
    let is_in_name = before.ends_with('.') || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_letter));
    if before.ends_with(joins) || after.starts_with(joins) || is_plural {
        return Token::Text(word);
    }
    let letters = word.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let number = &word[..word.len() - letters.len()];
    let exponent = letters.strip_prefix('e').and_then(|digits| digits.parse::<i16>().ok());
    let is_symbol = letters.len() == 1 && !ONE_LETTER_WORDS.contains(&word);
    let is_product = letters.len() <= MAX_FACTORS && letters.bytes().skip(1).all(|letter| letter.is_ascii_uppercase());
    match exponent {
        _ if letters.is_empty() => Token::Number(word),
        Some(exponent) if number == "1" => Token::Operand(format!("10^{{{exponent}}}")),
        Some(exponent) if !number.is_empty() => Token::Operand(format!(r"{number}\times10^{{{exponent}}}")),
        _ if has_hyphen || is_in_name => Token::Text(word),
        _ if word == "log" || word == "ln" => Token::Operator(format!(r"\{word}")),
        // The size is `n` on the command line, and N in formulas.
        _ if word == "n" => Token::Operand("N".to_owned()),
        _ if is_symbol || (is_product && letters.len() > 1) => Token::Operand(word.to_owned()),
        _ => Token::Text(word),
    }
}

/// The token for any other character, which stands between two texts.
fn sign_token<'a>(sign: &'a str, before: &str, after: &str) -> Token<'a> {
    let character = sign.chars().next().unwrap_or(' ');
    let starts_word = before.is_empty() || before.ends_with([' ', '(']);
    let is_minus = character == '-' && starts_word && after.starts_with(|next: char| next.is_ascii_digit());
    // A slash between spaces divides words, and one in a name has no formula beside it.
    let is_fraction_bar = character == '/' && !starts_word && !before.ends_with(|last: char| last.is_ascii_lowercase());
    if character == ' ' {
        Token::Space
    } else if is_minus || is_fraction_bar || "=<>+".contains(character) {
        Token::Operator(sign.to_owned())
    } else if let Some(script) = Script::of(character) {
        Token::Script(script)
    } else if let Some(command) = math_command(character) {
        if character.is_alphabetic() { Token::Operand(command.to_owned()) } else { Token::Operator(command.to_owned()) }
    } else {
        Token::Text(sign)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_mathematics() {
        for (label, latex) in [
            ("ring size N", "ring size $N$"),
            ("≤ 0.64 N²/4D", r"$\le 0.64\,N^{2}/4D$"),
            ("mean time / N²", "mean time / $N^{2}$"),
            ("n = 9, r = 0.5", "$N = 9$, $r = 0.5$"),
            ("1507.1 ± 6.6", r"$1507.1 \pm 6.6$"),
            ("-0.008 (2.5e-7 to 3)", r"$-0.008$ ($2.5\times10^{-7}$ to 3)"),
            ("2×10⁻⁵", r"$2\times10^{-5}$"),
            ("N log N", r"$N \log N$"),
            ("√N", r"$\surd N$"),
            ("χ²/dof", r"$\chi^{2}/$dof"),
        ] {
            assert_eq!(with_math(label), latex);
        }
    }

    #[test]
    fn words_and_names_stay_text() {
        for label in ["95% interval", "a token's 3 point(s)", "max-id", "p99", "x.rules", "--n 3", r"$x_1$ \a {&}"] {
            assert_eq!(with_math(label), escape(label));
        }
    }
}
