//! A table as a paper has it: with mathematical headers, a caption and a label.

use super::display::DisplayTable;
use super::markup::Markup;
use super::text;
use crate::model::Cell;
use crate::report::latex::{escape, validate_code, with_math};
use crate::sweep::{Column, ColumnType, SettingHelp};

/// A table whose lines have more characters than this is scaled to the width of the text.
const MAX_CHARACTERS: usize = 68;

/// A label that is made from a title has at most this many of its words.
const MAX_LABEL_WORDS: usize = 5;

/// The names of columns that are abbreviations for programs, each with its words.
const COLUMNS_IN_WORDS: [(&str, &str); 9] = [
    ("ci_low", "lower limit"),
    ("ci_high", "upper limit"),
    ("std_dev", "standard deviation"),
    ("std_error", "standard error"),
    ("p90", "90th percentile"),
    ("p99", "99th percentile"),
    ("censor_at", "cut"),
    ("censor-at", "cut"),
    ("at_time", "t"),
];

const PLUS_MINUS: &str = " ± ";

/// The two columns of a `tabular` for a value and its error, with the sign between them.
pub const ALIGNED_ERRORS: &str = r"r@{${}\pm{}$}l";

/// What stands above a table.
#[derive(Clone, Debug, Default)]
pub struct Caption {
    /// Plain text, in any markup.
    pub title: String,
    /// LaTeX code, which takes the place of the title in LaTeX.
    latex: Option<String>,
    /// The key by which LaTeX refers to the table.
    label: Option<String>,
}

impl Caption {
    /// The settings that a command line or a study file can give.
    pub(crate) const SETTINGS: [SettingHelp; 3] = [
        SettingHelp { name: "title", placeholder: "TEXT", help: "A heading, or in LaTeX a caption, as plain text" },
        SettingHelp {
            name: "caption",
            placeholder: "LATEX",
            help: "A caption in LaTeX, such as 'Times for $N \\le 99$'",
        },
        SettingHelp {
            name: "label",
            placeholder: "KEY",
            help: "The key for \\ref in LaTeX [default: tab: and a name]",
        },
    ];

    /// A caption of plain text.
    pub fn titled(title: &str) -> Self {
        Self { title: title.to_owned(), ..Self::default() }
    }

    /// Reads one of the [`Caption::SETTINGS`]. The error gives the remedy.
    pub(crate) fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        match name {
            "caption" => self.latex = Some(validate_code(text).map(|()| text.to_owned())?),
            "label" if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphanumeric() || ":-_.+/".contains(c)) => {
                return Err("a label has only letters, digits and : - _ . + /; write one like tab:times".to_owned());
            }
            "label" => self.label = Some(text.to_owned()),
            _ => text.clone_into(&mut self.title),
        }
        Ok(())
    }

    /// Whether it has a setting that only LaTeX has a use for.
    pub(crate) fn is_for_latex(&self) -> bool {
        self.latex.is_some() || self.label.is_some()
    }

    /// The same caption with a label that is made from a `name`, if it is a float and has no label of its own.
    pub(crate) fn or_labelled(mut self, name: &str) -> Self {
        if self.is_float() {
            self.label.get_or_insert_with(|| label_for(name));
        }
        self
    }

    fn is_float(&self) -> bool {
        !self.title.is_empty() || self.is_for_latex()
    }
}

/// A label such as `tab:mean-times`.
fn label_for(name: &str) -> String {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words = Vec::from_iter(words.take(MAX_LABEL_WORDS)).join("-").to_lowercase();
    format!("tab:{}", if words.is_empty() { "results" } else { &words })
}

/// LaTeX for a header or a heading. The names of columns and measures become words, and symbols become mathematics.
pub fn label(text: &str) -> String {
    let in_words = |piece: &str| {
        let name = piece.trim_end_matches([' ', ',', ':']);
        let words = match COLUMNS_IN_WORDS.iter().find(|&&(column, _)| column == name) {
            Some(&(_, words)) => words.to_owned(),
            // The name of a file stays as it is.
            None if name.contains(".rules") => name.to_owned(),
            None => name.replace('_', " "),
        };
        words + &piece[name.len()..]
    };
    with_math(&text.split_inclusive(' ').map(in_words).collect::<String>())
}

/// LaTeX for a cell of a `column`. The text in a key column may be a user's own, such as a claim, and stays text.
pub fn cell(text: &str, column: &Column, is_key: bool) -> String {
    match column.name.as_str() {
        "measure" => label(text),
        _ if is_key && column.kind == ColumnType::Text => escape(text),
        _ => with_math(text),
    }
}

/// Whether a column of numbers has any with an error.
pub fn has_errors(column: &Column) -> bool {
    let has_error = |cell: &Cell| matches!(cell, Cell::Text(text) if text.contains(PLUS_MINUS));
    column.kind != ColumnType::Text && column.cells.iter().any(has_error)
}

/// LaTeX for a cell of such a column.
pub fn value_and_error(text: &str) -> String {
    match text.split_once(PLUS_MINUS) {
        Some((value, error)) => format!("{} & {}", with_math(value), with_math(error)),
        None => spanning(&with_math(text)),
    }
}

/// Some LaTeX in the middle of both parts of such a column.
pub fn spanning(latex: &str) -> String {
    format!(r"\multicolumn{{2}}{{c}}{{{latex}}}")
}

/// A bare `tabular`, with the heading and the notes as comments. With a caption it is a `table`, which has them below.
pub fn write(display: &DisplayTable, caption: &Caption) -> String {
    let DisplayTable { heading, notes, table, .. } = display;
    let body = if table.height() > 0 { tabular(display) } else { String::new() };
    if !caption.is_float() {
        // A comment needs only to stay on one line.
        let comment = |text: &String| format!("% {}\n", Markup::Terminal.escape(text));
        return comment(heading) + &body + &notes.iter().map(comment).collect::<String>();
    }
    let mut small_print = vec![label(heading)];
    small_print.extend(notes.iter().map(|note| escape(note)));
    let text = match &caption.latex {
        Some(code) => code.clone(),
        None if caption.title.is_empty() => small_print.remove(0),
        None => escape(&caption.title),
    };
    let key = caption.label.clone().unwrap_or_else(|| label_for(caption.latex.as_ref().unwrap_or(&caption.title)));
    let mut output =
        format!("\\begin{{table}}\n\\centering\n\\caption{{{text}}}\n\\label{{{key}}}\n\\smallskip\n{body}");
    for paragraph in small_print.iter().filter(|paragraph| !paragraph.is_empty()) {
        output += &format!("\\par\\smallskip{{\\footnotesize {paragraph}\\par}}\n");
    }
    output + "\\end{table}\n"
}

/// The table alone. A wide one is scaled to the text.
fn tabular(DisplayTable { table, layout, .. }: &DisplayTable) -> String {
    let body = text::render(table, Markup::Latex, layout.key_columns);
    if text::line_width(&text::terminal_widths(table)) <= MAX_CHARACTERS {
        return format!("% Needs \\usepackage{{booktabs}}\n{body}");
    }
    format!(
        "% Needs \\usepackage{{booktabs,graphicx}}\n\\noindent\\resizebox{{\\linewidth}}{{!}}{{%\n{}}}\n",
        body.trim_end()
    )
}
