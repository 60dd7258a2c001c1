//! Results go to standard output, and messages to standard error.

use std::io::{ErrorKind, Write};

use clap::{Arg, ValueEnum, value_parser};
use terminal_size::{Width, terminal_size_of};

use super::{Call, options};
use crate::error::{Error, InputError, Result};
use crate::model::{Point, remarks_on};
use crate::report::table::Caption;
use crate::report::{Markup, TableForms, fit_text};
use crate::store::{Encoding, encode};
use crate::sweep::SettingHelp;

/// A narrower terminal is taken to have this many columns, and wraps what is left over.
const MIN_COLUMNS: usize = 40;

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

/// The options for what stands above a table.
pub fn caption_options() -> [Arg; 3] {
    let option =
        |SettingHelp { name, placeholder, help }| options::valued(name, placeholder, help).allow_hyphen_values(true);
    Caption::SETTINGS.map(option)
}

/// The columns that standard output has, if it is a terminal or the variable COLUMNS says so.
pub fn width() -> Option<usize> {
    let of_terminal = || terminal_size_of(std::io::stdout()).map(|(Width(columns), _)| columns.into());
    columns_or(of_terminal)
}

fn columns_or(of_terminal: impl FnOnce() -> Option<usize>) -> Option<usize> {
    let given = std::env::var("COLUMNS").ok().and_then(|text| text.parse().ok()).filter(|&columns| columns > 0);
    given.or_else(of_terminal).map(|columns| columns.max(MIN_COLUMNS))
}

impl Call<'_> {
    /// The value of `--format`.
    pub fn format(&self) -> Format {
        self.matches.get_one("format").copied().unwrap_or(Format::Table)
    }

    /// A table in the format that was asked for: its full form for programs, or its short form for people.
    pub fn encode_table(&self, table: &dyn TableForms) -> Result<Vec<u8>> {
        let caption = self.caption()?;
        let text = match self.format() {
            Format::Csv => return encode(table.full(), Encoding::Csv),
            Format::Json => return encode(table.full(), Encoding::Json),
            Format::Table => table.short().for_terminal(&caption.title, width()),
            Format::Markdown => table.short().captioned(&caption, Markup::Markdown),
            Format::Latex => table.short().captioned(&caption, Markup::Latex),
        };
        Ok(text.into_bytes())
    }

    /// What the [`caption_options`] ask for.
    fn caption(&self) -> Result<Caption, InputError> {
        let mut caption = Caption::default();
        for SettingHelp { name, .. } in Caption::SETTINGS {
            let Some(text) = self.text(name) else { continue };
            caption.set(name, &text).map_err(|problem| InputError::setting(name, &text, problem))?;
            if caption.is_for_latex() && self.format() != Format::Latex {
                return Err(InputError::setting(name, text, "this is for LaTeX; add --format latex, or use --title"));
            }
        }
        Ok(caption)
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

/// Prints some lines of text, and breaks those that are wider than the terminal.
pub fn print_text(text: &str) -> Result<()> {
    print(format!("{}\n", fit_text(text, width())).as_bytes())
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn message(line: &str) {
    let width = columns_or(|| terminal_size_of(std::io::stderr()).map(|(Width(columns), _)| columns.into()));
    let _ = writeln!(std::io::stderr(), "{}", fit_text(line, width));
}

/// Says how the values of some points were read, such as what a graph file held.
pub fn remarks<'a>(points: impl IntoIterator<Item = &'a Point>) {
    remarks_on(points).into_iter().for_each(message);
}
