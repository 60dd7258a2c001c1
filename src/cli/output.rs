//! Results go to standard output, and messages to standard error.

use std::io::{ErrorKind, Write};

use clap::{Arg, ValueEnum, value_parser};

use super::{Call, options};
use crate::error::{Error, Result};
use crate::model::{Point, remarks_on};
use crate::report::{Markup, TableForms};
use crate::store::{Encoding, encode};

/// The values of `--format`.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
    Markdown,
    Latex,
}

pub fn format_option() -> Arg {
    options::valued("format", "FORMAT", "How to print the table; csv and json keep every column at full precision")
        .value_parser(value_parser!(Format))
        .ignore_case(true)
        .default_value("table")
}

pub fn title_option() -> Arg {
    options::valued("title", "TEXT", "A heading, or in LaTeX a caption").allow_hyphen_values(true)
}

impl Call<'_> {
    /// The value of `--format`.
    pub fn format(&self) -> Format {
        self.matches.get_one("format").copied().unwrap_or(Format::Table)
    }

    /// A table in the format that was asked for: its full form for programs, or its short form for people.
    pub fn encode_table(&self, table: &dyn TableForms) -> Result<Vec<u8>> {
        let markup = match self.format() {
            Format::Csv => return encode(table.full(), Encoding::Csv),
            Format::Json => return encode(table.full(), Encoding::Json),
            Format::Table => Markup::Terminal,
            Format::Markdown => Markup::Markdown,
            Format::Latex => Markup::Latex,
        };
        let title = self.text("title").unwrap_or_default();
        Ok(table.short().titled(&title, markup).into_bytes())
    }

    /// Prints a table in the format that was asked for.
    pub fn print_table(&self, table: &dyn TableForms) -> Result<()> {
        print(&self.encode_table(table)?)
    }
}

/// Writes to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::caused_by("cannot write the output", cause)),
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn message(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Says how the values of some points were read, such as what a graph file held.
pub fn remarks<'a>(points: impl IntoIterator<Item = &'a Point>) {
    remarks_on(points).into_iter().for_each(message);
}
