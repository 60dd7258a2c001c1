//! What the HTML pages share: their frame, their style sheet and their tables.
//!
//! A page needs no network. Whatever is put into it is escaped, and so stays text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::table::display::DisplayTable;
use crate::sweep::{Column, ColumnType};

const STYLE: &str = include_str!("style.css");

/// The most lines of a table on a page.
const MAX_LINES: usize = 1000;

/// How a table behaves on a narrow screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableStyle {
    /// It scrolls sideways.
    Plain,
    /// Each line becomes a card, with the name of the column before each cell.
    Cards,
}

impl TableStyle {
    /// Its class in the style sheet.
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Cards => "cards",
        }
    }
}

/// A whole page.
pub fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                // An empty icon keeps the browser from asking for one.
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main { h1 { (title) } (body) } }
        }
    };
    page.into_string() + "\n"
}

/// A table with its heading and its notes.
pub fn table(DisplayTable { heading, table, notes }: &DisplayTable, style: TableStyle) -> Markup {
    let height = table.height();
    html! {
        @if !heading.is_empty() { p.heading { (heading) } }
        div.scroll tabindex="0" {
            table class=(style.class()) {
                thead {
                    tr { @for column in &table.columns { th.number[is_numeric(column)] scope="col" { (column.name) } } }
                }
                tbody {
                    @for line in 0..height.min(MAX_LINES) {
                        tr { @for column in &table.columns { (cell(column, line, style)) } }
                        "\n"
                    }
                }
            }
        }
        @if height > MAX_LINES {
            p.note { "These are the first " (MAX_LINES) " of " (height) " rows. The folder's CSV files have them all." }
        }
        @for note in notes { p.note { (note) } }
    }
}

/// One cell. Its attributes let the style sheet name it on a card, and colour it if it is a verdict.
fn cell(column: &Column, line: usize, style: TableStyle) -> Markup {
    let text = column.cells[line].to_string();
    let name_on_card = (style == TableStyle::Cards).then_some(&column.name);
    let verdict = (column.name == "verdict").then_some(&text);
    html! { td.number[is_numeric(column)] data-name=[name_on_card] data-verdict=[verdict] { (text) } }
}

fn is_numeric(column: &Column) -> bool {
    column.kind != ColumnType::Text
}
