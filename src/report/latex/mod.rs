//! Writing text for LaTeX, so that nothing in it is taken for a command.
//!
//! [`escape`] leaves all of it as text, and [`with_math`] sets its symbols and formulas as mathematics.

mod math;
mod symbols;

pub use math::with_math;
use symbols::{Script, math_command, text_command};

/// LaTeX that shows `text` as it is, on one line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.push(' ');
        } else if "&%$#_{}".contains(character) {
            escaped.extend(['\\', character]);
        } else if let Some(command) = text_command(character) {
            escaped += command;
        } else if character.is_ascii() {
            // Two hyphens would become a dash, and these pairs other signs.
            if ["--", "''", "``", "!`", "?`"]
                .iter()
                .any(|pair| pair.ends_with(character) && escaped.ends_with(&pair[..1]))
            {
                escaped += "{}";
            }
            escaped.push(character);
        } else if let Some(Script { sign, meaning }) = Script::of(character) {
            escaped += &format!("${sign}{meaning}$");
        } else if let Some(command) = math_command(character) {
            escaped += &format!("${command}$");
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Checks that some LaTeX code cannot swallow what follows it. The error gives the remedy.
pub fn validate_code(code: &str) -> Result<(), &'static str> {
    let mut depth = 0_i32;
    let mut dollars = 0;
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.next().is_none() => return Err("it ends in a backslash; remove that"),
            '\t' | '\u{8}' | '\u{c}' | '\r' | '\n' | '\u{1b}' => {
                return Err(
                    "a backslash has become a tab or a line break; in a study file, put LaTeX in single quotes",
                );
            }
            '%' => return Err("a % starts a comment in LaTeX; write \\%"),
            '$' => dollars += 1,
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            '}' => return Err("a } closes no {; add that, or write \\}"),
            _ => {}
        }
    }
    if depth > 0 {
        return Err("a { is never closed; add its }, or write \\{");
    }
    if dollars % 2 == 1 { Err("a $ is never closed; add the other, and in a shell use single quotes") } else { Ok(()) }
}
