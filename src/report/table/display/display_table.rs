//! A table for people, with its heading and its notes.

use crate::report::table::markup::Markup;
use crate::report::table::text;
use crate::sweep::Table;

/// A LaTeX table whose lines have more characters than this is scaled to the width of the text.
const MAX_LATEX_CHARACTERS: usize = 68;

/// A table, with what all its rows share above it and remarks below.
pub struct DisplayTable {
    /// The text above the table, which says what all its rows share.
    pub heading: String,
    /// The columns in which the rows differ.
    pub table: Table,
    /// The paragraphs below the table.
    pub notes: Vec<String>,
}

impl DisplayTable {
    /// A table without notes.
    pub fn new(heading: impl Into<String>, table: Table) -> Self {
        Self { heading: heading.into(), table, notes: Vec::new() }
    }

    /// Writes the heading, the table and the notes. In LaTeX, the heading and the notes are comments.
    pub fn render(&self, markup: Markup) -> String {
        let mut output = paragraph(&self.heading, markup);
        if self.table.height() > 0 {
            output += &self.body(markup);
            output += "\n";
        }
        for note in &self.notes {
            output += &paragraph(note, markup);
        }
        output.truncate(output.trim_end().len());
        output + "\n"
    }

    /// Writes it under a title, unless that is empty. In LaTeX it becomes a float, with the title as its caption.
    pub fn titled(&self, title: &str, markup: Markup) -> String {
        if title.is_empty() {
            return self.render(markup);
        }
        let title = markup.escape(title);
        match markup {
            Markup::Terminal => format!("{title}\n{}", self.render(markup)),
            Markup::Markdown => format!("# {title}\n\n{}", self.render(markup)),
            Markup::Latex => self.latex_float(&title),
        }
    }

    /// A `table` environment, with the heading and the notes in small print below the table.
    fn latex_float(&self, caption: &str) -> String {
        let mut output = format!("\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n");
        output += &self.body(Markup::Latex);
        for note in std::iter::once(&self.heading).chain(&self.notes) {
            if !note.is_empty() {
                output += &format!("\\par\\smallskip{{\\footnotesize {}\\par}}\n", Markup::Latex.escape(note));
            }
        }
        output + "\\end{table}\n"
    }

    /// The table alone. In LaTeX a wide one is scaled to the text.
    fn body(&self, markup: Markup) -> String {
        let body = text::render(&self.table, markup);
        if markup != Markup::Latex {
            return body;
        }
        let plain = text::render(&self.table, Markup::Terminal);
        if plain.lines().all(|line| line.chars().count() <= MAX_LATEX_CHARACTERS) {
            return format!("% Needs \\usepackage{{booktabs}}\n{body}");
        }
        format!(
            "% Needs \\usepackage{{booktabs,graphicx}}\n\\noindent\\resizebox{{\\linewidth}}{{!}}{{%\n{}}}\n",
            body.trim_end()
        )
    }
}

fn paragraph(text: &str, markup: Markup) -> String {
    match markup {
        Markup::Terminal => format!("{}\n", markup.escape(text)),
        Markup::Markdown => format!("{}\n\n", markup.escape(text)),
        // A comment needs only to stay on one line.
        Markup::Latex => format!("% {}\n", Markup::Terminal.escape(text)),
    }
}
