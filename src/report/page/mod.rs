//! The report on a result folder: one HTML page with the answer, figures, tables and method.
//!
//! | file | what it holds |
//! | --- | --- |
//! | this file | The order of the sections. |
//! | `opening`, `figures`, `claims`, `rules`, `method`, `rerun` | One section each. |
//! | `tables`, `terms`, `download` | Tables, the explanations of terms, and links that save files. |
//! | `tables.js`, `figures.js`, `report.css` | What the browser adds. |

mod claims;
mod download;
mod figures;
mod method;
mod opening;
mod rerun;
mod rules;
mod tables;
mod terms;

use maud::{Markup, PreEscaped, html};

use super::figure::Material;
use super::html;
use super::table::Caption;
use super::table::pivot::ArrangedRows;
use crate::analysis::{Findings, SeriesFit};
use crate::error::InputError;
use crate::model::protocols_of;
use crate::sweep::Row;
pub use figures::PageFigure;
use terms::Terms;

const STYLE: &str = include_str!("report.css");
const SCRIPTS: [&str; 2] = [include_str!("tables.js"), include_str!("figures.js")];

/// What a report is made from.
pub struct ReportPage<'a> {
    /// The title, which may be empty.
    pub title: &'a str,
    pub findings: &'a Findings,
    /// What the figures need.
    pub material: Material<'a>,
    /// The figures. Without any, there is one for each measure.
    pub figures: Vec<PageFigure>,
    /// The study's own tables.
    pub tables: Vec<PageTable<'a>>,
    /// Whether those come before the figures.
    pub has_tables_first: bool,
    /// The shell script that makes it all again.
    pub rerun: &'a str,
}

/// A table that a study asks for.
pub struct PageTable<'a> {
    /// The name of its files, without an ending.
    pub name: &'a str,
    /// Its own caption, which may be empty.
    pub caption: &'a Caption,
    pub rows: Result<ArrangedRows<'a>, InputError>,
}

struct Section {
    heading: &'static str,
    content: Markup,
}

impl ReportPage<'_> {
    /// The page, which needs no other file.
    pub fn html(&self) -> String {
        let protocols = protocols_of(self.findings.points());
        let mut terms = Terms::new(&protocols, self.findings);
        let opening = opening::section(self.findings, &mut terms);
        let mut sections = self.sections(&mut terms);
        sections.extend(rules::section(&protocols).map(|content| Section { heading: "Rules", content }));
        sections.push(Section { heading: "Method", content: method::section(self.findings, &protocols) });
        sections.push(Section { heading: "Rerun", content: rerun::section(self.rerun) });

        let body = html! {
            style { (PreEscaped(STYLE)) }
            (opening)
            nav {
                @for section in &sections { a href={ "#" (section.id()) } { (section.heading) } " " }
            }
            @for section in &sections {
                section id=(section.id()) { h2 { (section.heading) } (section.content) }
                "\n"
            }
            script { (PreEscaped(SCRIPTS.concat())) }
        };
        let title = if self.title.is_empty() { "selfstab report" } else { self.title };
        html::document(title, &body)
    }

    /// The sections with results that have something to show. They are made in their order, since each explains the
    /// `terms` that are new.
    fn sections(&self, terms: &mut Terms<'_>) -> Vec<Section> {
        let Findings { rows, optima, fits, .. } = self.findings;
        let mut sections = Vec::new();
        let mut add =
            |heading, content: Option<Markup>| sections.extend(content.map(|content| Section { heading, content }));
        if self.has_tables_first {
            add("Tables", self.own_tables(terms));
        }
        add("Figures", (!rows.is_empty()).then(|| figures::section(&self.figures, self.material, terms)));
        if !self.has_tables_first {
            add("Tables", self.own_tables(terms));
        }
        add("Claims", claims::section(self.findings, terms));
        add("Fits", (!fits.is_empty()).then(|| fit_tables(fits, terms)));
        add("Optima", (!optima.is_empty()).then(|| row_tables(optima, "optima", terms)));
        add("Results", (!rows.is_empty()).then(|| row_tables(rows, "results", terms)));
        sections
    }

    fn own_tables(&self, terms: &mut Terms<'_>) -> Option<Markup> {
        let tables = html! {
            @for PageTable { name, caption, rows } in &self.tables {
                @if !caption.title.is_empty() { h3 { (caption.title) } }
                @match rows {
                    Ok(rows) => (tables::table(rows, name, caption, terms)),
                    Err(error) => p.note { "The table " (name) " is left out: " (error) },
                }
            }
        };
        (!self.tables.is_empty()).then_some(tables)
    }
}

impl Section {
    fn id(&self) -> String {
        self.heading.to_lowercase()
    }
}

/// Whether two rows belong in one table. Another protocol has other parameters, and would leave its columns half empty.
fn are_alike(row: &Row, other: &Row) -> bool {
    row.point.description().name == other.point.description().name
}

/// For each protocol, a table of its sampled rows and one of its exact ones, which fill other columns.
/// The names of their files start with `kind`.
fn row_tables(rows: &[Row], kind: &str, terms: &mut Terms<'_>) -> Markup {
    html! {
        @for rows in rows.chunk_by(are_alike) {
            @let protocol = &rows[0].point.description().name;
            @let (sampled, exact): (Vec<Row>, Vec<Row>) = rows.iter().cloned().partition(Row::is_sampled);
            @for (rows, method) in [(sampled, "sampled"), (exact, "exact")] {
                @if !rows.is_empty() {
                    h3 { (protocol) ", " (method) }
                    (tables::table(&ArrangedRows::plain(&rows), &format!("{kind}-{protocol}-{method}"), &Caption::default(), terms))
                }
            }
        }
    }
}

/// A table for each protocol's fits.
fn fit_tables(fits: &[SeriesFit], terms: &mut Terms<'_>) -> Markup {
    html! {
        @for fits in fits.chunk_by(|fit, next| are_alike(&fit.row, &next.row)) {
            @let protocol = &fits[0].row.point.description().name;
            h3 { (protocol) }
            (tables::table(&fits.to_vec(), &format!("fits-{protocol}"), &Caption::default(), terms))
        }
    }
}
