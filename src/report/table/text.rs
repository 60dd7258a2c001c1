//! A table's cells as lines of text, with numbers aligned to the right and text to the left.

use rayon::prelude::*;
use textwrap::core::display_width;

use super::latex;
use super::markup::Markup;
use crate::report::digits::cell_text;
use crate::sweep::{Column, ColumnType, Table};

/// A Markdown column is at least this wide, so that its rule has room for dashes and a colon.
const MIN_MARKDOWN_WIDTH: usize = 3;

/// The spaces between the columns on a terminal.
const COLUMN_GAP: usize = 2;

/// Writes a table: the names of its columns, a rule, and a line for each row.
///
/// The first `key_columns` say what each line is about.
pub fn render(table: &Table, markup: Markup, key_columns: usize) -> String {
    let written = |(index, column)| WrittenColumn::new(column, markup, index < key_columns);
    let columns: Vec<WrittenColumn<'_>> = table.columns.par_iter().enumerate().map(written).collect();
    let line = |text_of: &dyn Fn(&WrittenColumn<'_>) -> String| line(&columns, markup, text_of);
    let names = line(&|column| column.name());
    let mut text = match markup {
        Markup::Terminal => names + &line(&|column| "─".repeat(column.width.max(1))),
        Markup::Markdown => names + &line(&markdown_rule),
        Markup::Latex => {
            let alignments: String = columns.iter().map(WrittenColumn::latex_alignment).collect();
            format!("\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{names}\\midrule\n")
        }
    };
    for row in 0..table.height() {
        text += &line(&|column| column.cell(row));
    }
    if markup == Markup::Latex {
        text += "\\bottomrule\n\\end{tabular}\n";
    }
    text
}

/// The width of each of a table's columns on a terminal, in characters.
pub fn terminal_widths(table: &Table) -> Vec<usize> {
    table.columns.par_iter().map(|column| WrittenColumn::new(column, Markup::Terminal, false).width).collect()
}

/// The width of a line that has columns of these `widths`.
pub fn line_width(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + COLUMN_GAP * widths.len().saturating_sub(1)
}

/// A column as one markup writes it.
struct WrittenColumn<'a> {
    column: &'a Column,
    markup: Markup,
    is_key: bool,
    /// Whether it is LaTeX with cells such as `1.3 ± 0.1`, which then take two columns and line up at the sign.
    has_errors: bool,
    /// In characters.
    width: usize,
}

impl<'a> WrittenColumn<'a> {
    fn new(column: &'a Column, markup: Markup, is_key: bool) -> Self {
        let min_width = if markup == Markup::Markdown { MIN_MARKDOWN_WIDTH } else { 0 };
        let has_errors = markup == Markup::Latex && latex::has_errors(column);
        let written = Self { column, markup, is_key, has_errors, width: 0 };
        let texts = (0..column.cells.len()).map(|row| written.cell(row)).chain([written.name()]);
        Self { width: texts.map(|text| display_width(&text)).fold(min_width, usize::max), ..written }
    }

    fn is_text(&self) -> bool {
        self.column.kind == ColumnType::Text
    }

    fn latex_alignment(&self) -> &'static str {
        match (self.has_errors, self.is_text()) {
            (true, _) => latex::ALIGNED_ERRORS,
            (false, true) => "l",
            (false, false) => "r",
        }
    }

    fn name(&self) -> String {
        match self.markup {
            Markup::Latex if self.has_errors => latex::spanning(&latex::label(&self.column.name)),
            Markup::Latex => latex::label(&self.column.name),
            markup => markup.escape(&self.column.name),
        }
    }

    fn cell(&self, row: usize) -> String {
        let text = cell_text(&self.column.cells[row]);
        match self.markup {
            Markup::Latex if self.has_errors => latex::value_and_error(&text),
            Markup::Latex => latex::cell(&text, self.column, self.is_key),
            markup => markup.escape(&text),
        }
    }
}

/// One line, in which `text_of` gives the text for each column.
fn line(columns: &[WrittenColumn<'_>], markup: Markup, text_of: &dyn Fn(&WrittenColumn<'_>) -> String) -> String {
    let padded = |column: &WrittenColumn<'_>| {
        let text = text_of(column);
        let padding = " ".repeat(column.width.saturating_sub(display_width(&text)));
        if column.is_text() { text + &padding } else { padding + &text }
    };
    let cells: Vec<String> = columns.iter().map(padded).collect();
    match markup {
        Markup::Terminal => format!("{}\n", cells.join(&" ".repeat(COLUMN_GAP)).trim_end()),
        Markup::Markdown => format!("| {} |\n", cells.join(" | ")),
        Markup::Latex => format!("{} \\\\\n", cells.join(" & ")),
    }
}

/// A column's part of the rule. A colon at its end aligns the column to the right.
fn markdown_rule(column: &WrittenColumn<'_>) -> String {
    "-".repeat(column.width - 1) + if column.is_text() { "-" } else { ":" }
}
