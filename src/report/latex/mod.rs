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
