//! The tables of a report. `tables.js` lets a reader sort and filter them.

use maud::{Markup, html};

use super::download::{MAX_ROWS, csv_link, link};
use super::terms::Terms;
use crate::model::Cell;
use crate::report::digits::cell_text;
use crate::report::table::Caption;
use crate::report::table::display::{Content, DisplayTable};
use crate::report::{self, TableForms};
use crate::sweep::{Column, ColumnType};

/// A column with a longer text than this wraps its cells.
const MAX_UNWRAPPED_LENGTH: usize = 24;

/// A table with its heading and its notes, and links that save it in files that have a `name`.
pub fn table(forms: &dyn TableForms, name: &str, caption: &Caption, terms: &mut Terms<'_>) -> Markup {
    let display = forms.short();
    let height = display.table.height();
    let latex =
        (height <= MAX_ROWS).then(|| display.captioned(&caption.clone().or_labelled(name), report::Markup::Latex));
    html! {
        (without_files(&display, terms))
        @if let Some(latex) = latex {
            p.save { "Save:" (link("LaTeX", &format!("{name}.tex"), latex.as_bytes())) (csv_link(name, height, || forms.full())) }
        }
    }
}

/// A table with its heading and its notes.
pub fn without_files(display: &DisplayTable, terms: &mut Terms<'_>) -> Markup {
    let DisplayTable { heading, table, notes, layout } = display;
    let height = table.height();
    let is_records = layout.content == Content::Records;
    let has_values = |column: &Column| column.cells.iter().take(MAX_ROWS).any(|cell| !cell_text(cell).is_empty());
    let shown = table.columns.iter().enumerate().filter(|(_, column)| has_values(column));
    let role = |index: usize, column: &Column| match column.name.as_str() {
        _ if index >= layout.key_columns => Role::Value,
        name if name == "trials" || name.ends_with(" value") => Role::Detail,
        _ => Role::Key,
    };
    let mut columns: Vec<_> = shown
        .map(|(index, column)| PageColumn {
            column,
            role: role(index, column),
            has_long_texts: has_long_texts(column),
            is_records,
        })
        .collect();
    columns.sort_by_key(|column| column.role);
    html! {
        @if !heading.is_empty() { p.heading { (heading) } }
        div.scroll tabindex="0" {
            table.records[is_records].numbers[!is_records] {
                thead { tr { @for column in &columns { (column.header()) } } }
                tbody {
                    @for line in 0..height.min(MAX_ROWS) {
                        tr { @for column in &columns { (column.cell(line)) } }
                        "\n"
                    }
                }
            }
        }
        @if height > MAX_ROWS {
            p.note { "These are the first " (MAX_ROWS) " of " (height) " rows. The result folder's CSV files have them all." }
        }
        (terms.in_table(display))
        @for note in notes { p.note { (note) } }
    }
}

fn has_long_texts(column: &Column) -> bool {
    column.cells.iter().any(|cell| matches!(cell, Cell::Text(text) if text.chars().count() > MAX_UNWRAPPED_LENGTH))
}

/// What a column is for. The columns stand in this order, so that a phone shows the values next to the keys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// It tells the rows apart.
    Key,
    Value,
    /// It describes a row, but follows from its keys.
    Detail,
}

struct PageColumn<'a> {
    column: &'a Column,
    role: Role,
    has_long_texts: bool,
    /// Whether the lines of its table become cards on a phone.
    is_records: bool,
}

impl PageColumn<'_> {
    /// The classes that tell the script and the style sheet what it holds.
    fn classes(&self) -> Option<&'static str> {
        match (self.role == Role::Key, self.column.kind != ColumnType::Text) {
            (false, true) if self.column.name == "constant" => Some("number constant"),
            (true, true) => Some("key number"),
            (true, false) => Some("key"),
            (false, true) => Some("number"),
            (false, false) => self.has_long_texts.then_some("long"),
        }
    }

    fn header(&self) -> Markup {
        html! { th class=[self.classes()] scope="col" { (self.column.name) } }
    }

    /// One cell. Its attributes let the style sheet name it on a card, and colour it if it is a verdict.
    fn cell(&self, line: usize) -> Markup {
        let text = cell_text(&self.column.cells[line]);
        let name_on_card = self.is_records.then_some(&self.column.name);
        let verdict = (self.is_records && self.column.name == "verdict").then_some(&text);
        html! { td class=[self.classes()] data-name=[name_on_card] data-verdict=[verdict] { (text) } }
    }
}
