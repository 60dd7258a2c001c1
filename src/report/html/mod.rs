//! What the HTML pages share. They need no network, and whatever is put into them stays text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::table::display::DisplayTable;
use crate::sweep::ColumnType;

const STYLE: &str = include_str!("style.css");

/// The most lines of a table on a page.
const MAX_LINES: usize = 1000;

/// A whole page.
pub fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main { h1 { (title) } (body) } }
        }
    };
    page.0 + "\n"
}

/// A table with its heading and its notes. A cell that is a verdict is marked as such.
pub fn table(short: &DisplayTable, class: &str) -> Markup {
    let (columns, height) = (&short.table.columns, short.table.height());
    html! {
        @if !short.heading.is_empty() { p.heading { (short.heading) } }
        div.scroll tabindex="0" {
            table class=(class) {
                thead { tr { @for column in columns { th.number[column.kind != ColumnType::Text] scope="col" { (column.name) } } } }
                tbody {
                    @for line in 0..height.min(MAX_LINES) {
                        tr {
                            @for column in columns {
                                @let cell = column.cells[line].to_string();
                                td.number[column.kind != ColumnType::Text]
                                    data-name=[(class == "cards").then_some(&column.name)]
                                    data-verdict=[(column.name == "verdict").then_some(&cell)] { (cell) }
                            }
                        }
                        "\n"
                    }
                }
            }
        }
        @if height > MAX_LINES { p.note { "These are the first " (MAX_LINES) " of " (height) " rows. The folder's CSV files have them all." } }
        @for note in &short.notes { p.note { (note) } }
    }
}
