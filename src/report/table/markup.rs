//! The markup languages that tables are written in, and how each is kept from interpreting a cell's text.

use crate::report::latex;

/// A way to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Aligned columns.
    Terminal,
    /// A GitHub-style pipe table.
    Markdown,
    /// A `tabular` with the rules of the booktabs package.
    Latex,
}

impl Markup {
    /// Markup that shows `text` as it is, on one line.
    #[doc(hidden)]
    pub fn escape(self, text: &str) -> String {
        if self == Self::Latex {
            return latex::escape(text);
        }
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            if self == Self::Markdown && MARKDOWN_SPECIALS.contains(character) {
                escaped.push('\\');
            }
            escaped.push(if character.is_control() { ' ' } else { character });
        }
        escaped
    }
}

/// The characters that need a backslash in Markdown.
const MARKDOWN_SPECIALS: &str = r"\`*_[]<>|&$~#";
