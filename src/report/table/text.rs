//! A table's cells as lines of text, with numbers aligned to the right and text to the left.

use rayon::prelude::*;

use super::markup::Markup;
use crate::sweep::{Column, ColumnType, Table};

/// A Markdown column is at least this wide, so that its rule has room for dashes and a colon.
const MIN_MARKDOWN_WIDTH: usize = 3;

/// Writes a table: the names of its columns, a rule, and a line for each row.
pub fn render(table: &Table, markup: Markup) -> String {
    let widths = table.columns.par_iter().map(|column| column_width(column, markup)).collect();
    let writer = LineWriter { table, markup, widths };
    let names = writer.line(|column, _| markup.escape(&column.name));
    let mut text = match markup {
        Markup::Terminal => names + &writer.line(|_, width| "─".repeat(width.max(1))),
        Markup::Markdown => names + &writer.line(markdown_rule),
        Markup::Latex => {
            let alignments: String =
                table.columns.iter().map(|column| if is_text(column) { 'l' } else { 'r' }).collect();
            format!("\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{names}\\midrule\n")
        }
    };
    for row in 0..table.height() {
        text += &writer.line(|column, _| markup.escape(&column.cells[row].to_string()));
    }
    if markup == Markup::Latex {
        text += "\\bottomrule\n\\end{tabular}\n";
    }
    text
}

struct LineWriter<'a> {
    table: &'a Table,
    markup: Markup,
    /// The width of each column, in characters.
    widths: Vec<usize>,
}

impl LineWriter<'_> {
    /// One line, in which `text_of` gives the text for each column and its width.
    fn line(&self, text_of: impl Fn(&Column, usize) -> String) -> String {
        let separator = match self.markup {
            Markup::Terminal => "  ",
            Markup::Markdown => " | ",
            Markup::Latex => " & ",
        };
        let mut cells = String::new();
        for (index, (column, &width)) in self.table.columns.iter().zip(&self.widths).enumerate() {
            if index > 0 {
                cells += separator;
            }
            let text = text_of(column, width);
            let padding = std::iter::repeat_n(' ', width.saturating_sub(text.chars().count()));
            if is_text(column) {
                cells += &text;
                cells.extend(padding);
            } else {
                cells.extend(padding);
                cells += &text;
            }
        }
        match self.markup {
            Markup::Terminal => format!("{}\n", cells.trim_end()),
            Markup::Markdown => format!("| {cells} |\n"),
            Markup::Latex => format!("{cells} \\\\\n"),
        }
    }
}

fn is_text(column: &Column) -> bool {
    column.kind == ColumnType::Text
}

fn column_width(column: &Column, markup: Markup) -> usize {
    let width_of = |text: &str| markup.escape(text).chars().count();
    let cell_widths = column.cells.iter().map(|cell| width_of(&cell.to_string()));
    let width = cell_widths.fold(width_of(&column.name), usize::max);
    if markup == Markup::Markdown { width.max(MIN_MARKDOWN_WIDTH) } else { width }
}

/// A column's part of the rule. A colon at its end aligns the column to the right.
fn markdown_rule(column: &Column, width: usize) -> String {
    "-".repeat(width - 1) + if is_text(column) { "-" } else { ":" }
}
