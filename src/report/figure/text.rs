//! Measuring text, and breaking it into lines. Lengths are in points.

use super::font;
use crate::report::wrap::{bind_equations, unbind_equations};

/// The distance between lines of text, in font sizes.
pub const LINE_SPACING: f64 = 1.35;

/// The part of a line of text that stands at its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// Text that has been broken into lines.
#[derive(Default)]
pub struct Paragraph {
    pub lines: Vec<String>,
    pub font_size: f64,
    /// The point that the first line is aligned on. It is at half the height of that line.
    pub x: f64,
    pub y: f64,
}

impl Paragraph {
    /// Wraps a text to `max_width`, with its upper edge at `top`.
    pub fn new(text: &str, font_size: f64, max_width: f64, x: f64, top: f64) -> Self {
        Self { lines: wrap(text, font_size, max_width), font_size, x, y: top + font_size * LINE_SPACING / 2.0 }
    }

    /// The distance from the first line to the one with this index.
    pub fn line_offset(&self, index: usize) -> f64 {
        index as f64 * self.font_size * LINE_SPACING
    }

    pub fn height(&self) -> f64 {
        self.line_offset(self.lines.len())
    }

    /// The width of its longest line.
    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| text_width(line, self.font_size)).fold(0.0, f64::max)
    }
}

pub fn text_width(text: &str, font_size: f64) -> f64 {
    font_size * text.chars().map(font::width).sum::<f64>()
}

/// Whether XML can hold a character, and a line can show it.
pub fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// Breaks a text into lines no wider than `max_width`, between words where it can.
fn wrap(text: &str, font_size: f64, max_width: f64) -> Vec<String> {
    const NO_BREAK_SPACE: char = '\u{a0}';
    let separates_words = |c: char| (c.is_whitespace() && c != NO_BREAK_SPACE) || !is_printable(c);
    let fits = |line: &str| text_width(line, font_size) <= max_width;
    let mut lines: Vec<String> = Vec::new();
    for word in bind_equations(text).split(separates_words).filter(|word| !word.is_empty()) {
        match lines.last_mut() {
            Some(line) if fits(&format!("{line} {word}")) => *line = format!("{line} {word}"),
            _ if fits(word) => lines.push(word.to_owned()),
            _ => lines.extend(break_word(word, fits)),
        }
    }
    lines.iter().map(|line| unbind_equations(line)).collect()
}

/// Breaks a word that is too long for one line into pieces that each fit.
fn break_word(word: &str, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    for character in word.chars() {
        if !fits(&format!("{piece}{character}")) {
            pieces.push(std::mem::take(&mut piece));
        }
        piece.push(character);
    }
    pieces.push(piece);
    pieces
}
