//! A table for people, with its heading and its notes.

use crate::report::table::latex::{self, Caption};
use crate::report::table::markup::Markup;
use crate::report::table::{terminal, text};
use crate::report::wrap::fit_text;
use crate::sweep::Table;

/// A table, with what all its rows share above it and remarks below.
pub struct DisplayTable {
    /// The text above the table, which says what all its rows share.
    pub heading: String,
    /// The columns in which the rows differ.
    pub table: Table,
    /// The paragraphs below the table.
    pub notes: Vec<String>,
    pub(in crate::report) layout: Layout,
}

/// What the columns of a table are for, which decides what becomes of them where there is little room.
#[derive(Clone, Copy)]
pub(in crate::report) struct Layout {
    /// So many columns, on the left, say what each line is about.
    pub key_columns: usize,
    /// The columns that may be left out, from the least important to the most.
    pub optional_columns: &'static [&'static str],
    pub content: Content,
}

/// What the cells of a table hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::report) enum Content {
    /// Numbers, which are compared down the columns.
    Numbers,
    /// Sentences.
    Prose,
    /// Phrases and numbers that are read line by line.
    Records,
}

impl DisplayTable {
    /// A table without notes. The columns that it has so far are its keys, which say what each line is about.
    pub fn new(heading: impl Into<String>, keys: Table) -> Self {
        let layout = Layout { key_columns: keys.columns.len(), optional_columns: &[], content: Content::Numbers };
        Self { heading: heading.into(), table: keys, notes: Vec::new(), layout }
    }

    /// A table of sentences, each line of which is about its first cell.
    pub(in crate::report) fn of_prose(heading: impl Into<String>, table: Table) -> Self {
        Self {
            layout: Layout { key_columns: 1, optional_columns: &[], content: Content::Prose },
            ..Self::new(heading, table)
        }
    }

    /// Makes the columns that it has so far its keys.
    pub(in crate::report) fn end_keys(&mut self) {
        self.layout.key_columns = self.table.columns.len();
    }

    /// Writes the heading, the table and the notes. In LaTeX, the heading and the notes are comments.
    pub fn render(&self, markup: Markup) -> String {
        self.captioned(&Caption::default(), markup)
    }

    /// Writes it under a caption, unless that is empty. In LaTeX it then becomes a float.
    pub fn captioned(&self, caption: &Caption, markup: Markup) -> String {
        match markup {
            Markup::Latex => latex::write(self, caption),
            Markup::Terminal => self.for_terminal(&caption.title, None),
            Markup::Markdown => {
                let mut blocks = Vec::new();
                if !caption.title.is_empty() {
                    blocks.push(format!("# {}", markup.escape(&caption.title)));
                }
                blocks.push(markup.escape(&self.heading));
                if self.table.height() > 0 {
                    blocks.push(text::render(&self.table, markup, 0).trim_end().to_owned());
                }
                blocks.extend(self.notes.iter().map(|note| markup.escape(note)));
                blocks.join("\n\n") + "\n"
            }
        }
    }

    /// Writes it under any `title`, for a terminal that may have only `width` columns.
    pub fn for_terminal(&self, title: &str, width: Option<usize>) -> String {
        let paragraph = |text: &str| fit_text(&Markup::Terminal.escape(text), width) + "\n";
        let mut output = if title.is_empty() { String::new() } else { paragraph(title) };
        output += &paragraph(&self.heading);
        let mut notes: Vec<String> = self.notes.clone();
        if self.table.height() > 0 {
            let fitted = terminal::fit(self, width.unwrap_or(usize::MAX));
            output += &fitted.text;
            output += "\n";
            notes.splice(0..0, fitted.note);
        }
        output.extend(notes.iter().map(|note| paragraph(note)));
        output.truncate(output.trim_end().len());
        output + "\n"
    }
}
