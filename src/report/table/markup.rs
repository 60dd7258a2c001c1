//! Tables as text for people. Whatever a cell holds stays text in the markup.

use rayon::prelude::*;

use crate::sweep::{Column, ColumnType, Table};

/// A way to lay out a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Aligned columns.
    Terminal,
    /// A GitHub-style pipe table.
    Markdown,
    /// A `tabular` with the rules of the booktabs package.
    Latex,
}

/// The lines of a table, numbers to the right and text to the left.
pub fn render(table: &Table, markup: Markup) -> String {
    let text = |column: &Column, line: usize| markup.escape(&column.cells[line].to_string());
    let least_width = if markup == Markup::Markdown { 3 } else { 0 };
    let width_of = |column: &Column| {
        let texts = (0..table.height()).map(|line| text(column, line)).chain([markup.escape(&column.name)]);
        texts.map(|text| text.chars().count()).fold(least_width, usize::max)
    };
    let widths: Vec<usize> = table.columns.par_iter().map(width_of).collect();
    let [opening, separator, ending] = match markup {
        Markup::Terminal => ["", "  ", "\n"],
        Markup::Markdown => ["| ", " | ", " |\n"],
        Markup::Latex => ["", " & ", " \\\\\n"],
    };
    let line_of = |cell: &dyn Fn(&Column, usize) -> String| {
        let mut line = opening.to_owned();
        for (place, (column, &width)) in table.columns.iter().zip(&widths).enumerate() {
            let text = cell(column, width);
            let padding = std::iter::repeat_n(' ', width.saturating_sub(text.chars().count()));
            line += if place > 0 { separator } else { "" };
            if column.kind == ColumnType::Text {
                line += &text;
                line.extend(padding);
            } else {
                line.extend(padding);
                line += &text;
            }
        }
        if markup == Markup::Terminal {
            line.truncate(line.trim_end().len());
        }
        line + ending
    };
    let rule = |dash: &str, right_end: &str| {
        line_of(&|column, width| {
            dash.repeat(width.max(1) - 1) + if column.kind == ColumnType::Text { dash } else { right_end }
        })
    };

    let heading = line_of(&|column, _| markup.escape(&column.name));
    let mut all = match markup {
        Markup::Terminal => heading + &rule("─", "─"),
        Markup::Markdown => heading + &rule("-", ":"),
        Markup::Latex => {
            let alignment = table.columns.iter().map(|column| if column.kind == ColumnType::Text { 'l' } else { 'r' });
            format!("\\begin{{tabular}}{{{}}}\n\\toprule\n{heading}\\midrule\n", String::from_iter(alignment))
        }
    };
    all.extend((0..table.height()).map(|line| line_of(&|column, _| text(column, line))));
    if markup == Markup::Latex {
        all += "\\bottomrule\n\\end{tabular}\n";
    }
    all
}

impl Markup {
    /// Markup that shows `text` as it is, on one line.
    pub fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for c in text.chars() {
            match (self, c) {
                (_, c) if c.is_control() => escaped.push(' '),
                (Self::Markdown, '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '$' | '~' | '#')
                | (Self::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => escaped.extend(['\\', c]),
                (Self::Latex, c) if let Some((_, command)) = LATEX.iter().find(|pair| pair.0 == c) => {
                    escaped.push_str(command)
                }
                (Self::Latex, c)
                    if let Some(name) =
                        GREEK.split(' ').find_map(|entry| entry.strip_prefix(c).filter(|_| !c.is_ascii())) =>
                {
                    escaped.extend(["$\\", name, "$"])
                }
                _ => escaped.push(c),
            }
        }
        escaped
    }
}

/// What plain pdfLaTeX would misread or reject. A bracket or star could be taken for an argument of the line break before it.
const LATEX: [(char, &str); 25] = [
    ('\\', r"\textbackslash{}"),
    ('~', r"\textasciitilde{}"),
    ('^', r"\textasciicircum{}"),
    ('<', r"\textless{}"),
    ('>', r"\textgreater{}"),
    ('|', r"\textbar{}"),
    ('[', "{[}"),
    ('*', "{*}"),
    ('≤', r"$\le$"),
    ('≥', r"$\ge$"),
    ('→', r"$\to$"),
    ('±', r"$\pm$"),
    ('·', r"$\cdot$"),
    ('−', "$-$"),
    ('²', "$^2$"),
    ('"', r"\texttt{\char34}"),
    ('×', r"$\times$"),
    ('³', "$^3$"),
    ('₂', "$_2$"),
    ('√', r"$\surd$"),
    ('≈', r"$\approx$"),
    ('⌊', r"$\lfloor$"),
    ('⌋', r"$\rfloor$"),
    ('⌈', r"$\lceil$"),
    ('⌉', r"$\rceil$"),
];

/// Each Greek letter that has a command, followed by that.
const GREEK: &str = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi πpi ρrho σsigma \
                     τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ℓell ∞infty";
