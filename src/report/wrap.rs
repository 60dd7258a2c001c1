//! Breaking text into lines that fit a terminal.

use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

/// How a command begins.
const PROGRAM: &str = "selfstab ";

/// What ends each line of a command but its last, so that a shell reads on.
const CONTINUATION: &str = " \\";

const BOUND_EQUALS: &str = "\u{a0}=\u{a0}";

/// The lines of a `text`, none wider than `width`. Each after the first starts with the `indent`.
pub fn wrapped_lines(text: &str, width: usize, indent: &str) -> Vec<String> {
    let options = Options::new(width).subsequent_indent(indent).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&bind_equations(text), options).iter().map(|line| unbind_equations(line)).collect()
}

/// A text with no-break spaces round each `=`, so that no line ends within `r = 0.5`.
pub fn bind_equations(text: &str) -> String {
    text.replace(" = ", BOUND_EQUALS)
}

/// The same text with its ordinary spaces again.
pub fn unbind_equations(text: &str) -> String {
    text.replace(BOUND_EQUALS, " = ")
}

/// A `text` in which each line that is wider than `width` has been broken. Without a width it stays as it is.
///
/// A command at the end of a line gets lines of its own, and can still be pasted into a shell.
pub fn fit_text(text: &str, width: Option<usize>) -> String {
    let Some(width) = width else { return text.to_owned() };
    Vec::from_iter(text.split('\n').flat_map(|line| fit_line(line, width))).join("\n")
}

fn fit_line(line: &str, width: usize) -> Vec<String> {
    if display_width(line) <= width {
        return vec![line.to_owned()];
    }
    let indent = &line[..line.len() - line.trim_start().len()];
    if line.trim_start().starts_with(PROGRAM) {
        return fit_command(line.trim_start(), width, indent);
    }
    match line.rfind(&format!(": {PROGRAM}")) {
        Some(colon) => {
            [wrapped_lines(&line[..=colon], width, indent), fit_command(&line[colon + 2..], width, "  ")].concat()
        }
        None => wrapped_lines(line, width, indent),
    }
}

/// The lines of a command, which is broken only before its options.
fn fit_command(command: &str, width: usize, indent: &str) -> Vec<String> {
    let mut parts = command.split(" --");
    let mut lines = vec![format!("{indent}{}", parts.next().unwrap_or_default())];
    for option in parts {
        let last = lines.last_mut().expect("a command has a first line");
        let is_within_quotes = last.matches('\'').count() % 2 == 1;
        if is_within_quotes || display_width(last) + display_width(option) + " --".len() + CONTINUATION.len() <= width {
            *last += &format!(" --{option}");
        } else {
            *last += CONTINUATION;
            lines.push(format!("{indent}  --{option}"));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_command_is_still_one_command() {
        let text =
            "3 trials broke the safety property; run: selfstab trace le-lann --n 5 --links reordering --trial 35";
        let expected = "3 trials broke the safety property;\nrun:\n  selfstab trace le-lann --n 5 \\\n    --links reordering --trial 35";
        assert_eq!(fit_text(text, Some(38)), expected);
        assert_eq!(fit_text(text, None), text);
    }
}
