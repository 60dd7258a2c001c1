//! Making a table fit a narrow terminal.
//!
//! A table of numbers first gives up its least important columns, and if that is not enough, it goes on in further blocks.
//! A table of prose wraps its cells. Where neither will do, each row becomes a card of a few lines.

use textwrap::core::display_width;

use super::display::{Content, DisplayTable};
use super::markup::Markup;
use super::text::{self, line_width, terminal_widths};
use crate::model::Cell;
use crate::report::digits::cell_text;
use crate::report::wrap::wrapped_lines;
use crate::sweep::{Column, ColumnType, Table};

/// A column of prose is never wrapped to fewer characters than this.
const MIN_PROSE_WIDTH: usize = 20;

const CARD_INDENT: &str = "  ";

/// The space between two fields of a card.
const FIELD_GAP: &str = "   ";

/// The lines of a table, none of which is wider than `width`.
pub struct Fitted {
    pub text: String,
    /// A sentence on the columns that it lacks, if it lacks any.
    pub note: Option<String>,
}

pub fn fit(display: &DisplayTable, width: usize) -> Fitted {
    let table = &display.table;
    let widths = terminal_widths(table);
    let whole = |text| Fitted { text, note: None };
    if line_width(&widths) <= width {
        return whole(plain(table));
    }
    let fitted = match display.layout.content {
        Content::Numbers => {
            without_optional_columns(display, &widths, width).or_else(|| in_blocks(display, &widths, width).map(whole))
        }
        Content::Prose => with_wrapped_cells(table, widths, width).map(whole),
        Content::Records => None,
    };
    fitted.unwrap_or_else(|| whole(as_cards(display, width)))
}

fn plain(table: &Table) -> String {
    text::render(table, Markup::Terminal, 0)
}

/// The table of the columns that have these `indices`.
fn select(table: &Table, indices: &[usize]) -> Table {
    Table { columns: indices.iter().map(|&index| table.columns[index].clone()).collect() }
}

fn fits(indices: &[usize], widths: &[usize], width: usize) -> bool {
    line_width(&Vec::from_iter(indices.iter().map(|&index| widths[index]))) <= width
}

/// The table without as few of its optional columns as it takes to fit, if it can fit in that way.
fn without_optional_columns(display: &DisplayTable, widths: &[usize], width: usize) -> Option<Fitted> {
    let columns = &display.table.columns;
    let mut kept: Vec<usize> = (0..columns.len()).collect();
    let mut dropped = Vec::new();
    for &name in display.layout.optional_columns {
        let is_meant = |&index: &usize| index >= display.layout.key_columns && columns[index].name == name;
        let Some(place) = kept.iter().position(is_meant) else { continue };
        kept.remove(place);
        dropped.insert(0, name);
        if fits(&kept, widths, width) {
            let note = format!("No room for: {}. --format markdown or csv shows all.", dropped.join(", "));
            return Some(Fitted { text: plain(&select(&display.table, &kept)), note: Some(note) });
        }
    }
    None
}

/// The table as several, each with the key columns and as many others as fit, if every column fits beside the keys.
fn in_blocks(display: &DisplayTable, widths: &[usize], width: usize) -> Option<String> {
    let keys: Vec<usize> = (0..display.layout.key_columns).collect();
    let mut blocks = vec![keys.clone()];
    // A column such as `r = 0.5, published` stays beside the one that it is about.
    let name = |index: usize| &display.table.columns[index].name;
    let others: Vec<usize> = (keys.len()..widths.len()).collect();
    for group in others.chunk_by(|&column, &next| name(next).starts_with(&format!("{}, ", name(column)))) {
        let longer = [&blocks.last()?[..], group].concat();
        if fits(&longer, widths, width) {
            *blocks.last_mut()? = longer;
        } else {
            blocks.push([&keys[..], group].concat());
        }
    }
    let all_fit = blocks.iter().all(|block| fits(block, widths, width));
    all_fit.then(|| Vec::from_iter(blocks.iter().map(|block| plain(&select(&display.table, block)))).join("\n"))
}

/// The table with its widest columns narrowed and their cells wrapped, if that leaves them wide enough to read.
fn with_wrapped_cells(table: &Table, mut widths: Vec<usize>, width: usize) -> Option<String> {
    while line_width(&widths) > width {
        let widest = widths.iter_mut().max().filter(|widest| **widest > MIN_PROSE_WIDTH)?;
        *widest -= 1;
    }
    let mut wrapped =
        Table { columns: table.columns.iter().map(|column| Column { cells: Vec::new(), ..column.clone() }).collect() };
    for row in 0..table.height() {
        for ((column, lines), &width) in table.columns.iter().zip(&mut wrapped.columns).zip(&widths) {
            let text = Markup::Terminal.escape(&cell_text(&column.cells[row]));
            lines.cells.extend(wrapped_lines(&text, width, CARD_INDENT).into_iter().map(Cell::Text));
        }
        let height = wrapped.columns.iter().map(|column| column.cells.len()).max().unwrap_or(0);
        wrapped.columns.iter_mut().for_each(|column| column.cells.resize(height, Cell::Empty));
    }
    Some(plain(&wrapped))
}

/// For each row, a line with its keys, and below that its other cells, each after the name of its column.
fn as_cards(DisplayTable { table, layout, .. }: &DisplayTable, width: usize) -> String {
    let (keys, others) = table.columns.split_at(layout.key_columns);
    let mut lines = Vec::new();
    for row in 0..table.height() {
        let text_in = |column: &Column| {
            Some(Markup::Terminal.escape(&cell_text(&column.cells[row]))).filter(|text| !text.is_empty())
        };
        let key = |column: &Column| {
            let text = text_in(column)?;
            Some(if column.kind == ColumnType::Text { text } else { format!("{} = {text}", column.name) })
        };
        let title = Vec::from_iter(keys.iter().filter_map(key)).join(", ");
        lines.extend(wrapped_lines(&title, width, ""));
        let fields = others.iter().filter_map(|column| Some(format!("{}: {}", column.name, text_in(column)?)));
        lines.extend(flow(fields, width));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// Indented lines of some `fields`. A field is broken only if it is too long for a line of its own.
fn flow(fields: impl Iterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for field in fields {
        match lines.last_mut() {
            Some(line) if display_width(line) + FIELD_GAP.len() + display_width(&field) <= width => {
                *line += &format!("{FIELD_GAP}{field}");
            }
            _ => lines.extend(wrapped_lines(&format!("{CARD_INDENT}{field}"), width, &CARD_INDENT.repeat(2))),
        }
    }
    lines
}
