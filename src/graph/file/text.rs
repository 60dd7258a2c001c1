//! Lines and numbers, as the readers of several formats need them.

/// This many characters at the start of a file are searched for the words that tell its format.
const BEGINNING_LENGTH: usize = 2000;

/// A line of a file.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Its number in the file, counted from 1.
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn words(&self) -> Vec<&'a str> {
        self.text.split_whitespace().collect()
    }
}

/// The lines of `text` that are not blank.
pub fn nonblank_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = (1..).zip(text.lines()).map(|(number, text)| Line { number, text });
    lines.filter(|line| !line.text.trim().is_empty())
}

/// The first words of `text`, in lower case.
pub fn lowercase_beginning(text: &str) -> String {
    let beginning: String = text.trim_start().chars().take(BEGINNING_LENGTH).collect();
    beginning.to_lowercase()
}

/// The number that `text` is, unless that is infinite or NaN.
pub fn finite_number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    // Adding 0 makes −0 into 0.
    number.is_finite().then_some(number + 0.0)
}

/// Reads the `text` of a weight. The number of its `line` is for the message.
pub fn parse_weight(line: usize, text: &str) -> Result<f64, String> {
    finite_number(text).ok_or_else(|| {
        format!("line {line} has the weight {text:?}, which is not a number; write one like 2.5, or leave it out")
    })
}
