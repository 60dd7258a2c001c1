//! Results go to standard output, and messages to standard error.

use std::io::{ErrorKind, Write};

use clap::{Arg, ArgMatches, ValueEnum, value_parser};

use crate::error::{Error, Result};
use crate::model::{Point, remarks_on};
use crate::report::{Forms, Markup};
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

impl Format {
    pub fn option() -> Arg {
        Arg::new("format")
            .long("format")
            .value_name("FORMAT")
            .value_parser(value_parser!(Self))
            .ignore_case(true)
            .default_value("table")
            .help("How to print the table; csv and json keep every column at full precision")
    }

    pub fn of(matches: &ArgMatches) -> Self {
        matches.get_one("format").copied().unwrap_or(Self::Table)
    }

    pub fn title_option() -> Arg {
        Arg::new("title")
            .long("title")
            .value_name("TEXT")
            .allow_hyphen_values(true)
            .help("A heading, or in LaTeX a caption")
    }

    /// The full or the short form of a table, whichever the format that was asked for takes.
    pub fn encode(matches: &ArgMatches, table: &dyn Forms) -> Result<Vec<u8>> {
        let title = super::request::given(matches, "title").unwrap_or_default();
        let text = |markup| Ok(table.short().titled(&title, markup).into_bytes());
        match Self::of(matches) {
            Self::Csv => encode(table.full(), Encoding::Csv),
            Self::Json => encode(table.full(), Encoding::Json),
            Self::Table => text(Markup::Terminal),
            Self::Markdown => text(Markup::Markdown),
            Self::Latex => text(Markup::Latex),
        }
    }

    /// Prints that.
    pub fn print(matches: &ArgMatches, table: &dyn Forms) -> Result<()> {
        print(&Self::encode(matches, table)?)
    }
}

/// Writes to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot write the output: {cause}")))
        }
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
