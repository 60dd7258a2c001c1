//! The figures of a report, embedded in the page as SVG.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use rayon::prelude::*;

use super::download::{MAX_ROWS, csv_link, data_address, link};
use super::terms::Terms;
use crate::analysis::SearchCurves;
use crate::error::Result;
use crate::report::TableForms;
use crate::report::figure::{Image, Material, Plot, PlotKind, Width};
use crate::sweep::{Row, Search};

/// The most figures that a report chooses for itself.
const MAX_DEFAULT_FIGURES: usize = 12;

/// On a screen, a figure is this much larger than on paper, so that its text is about as large as the page's.
const PIXELS_PER_POINT: f64 = 1.7;

/// A figure that a study asks for.
pub struct PageFigure {
    /// The name of its files, without an ending.
    pub name: String,
    pub plot: Plot,
}

/// A figure that has been drawn.
struct DrawnFigure {
    markup: Markup,
    /// The words on it and in its caption, whose terms may need explaining.
    text: String,
}

/// Some `figures`, or without any, one of each measure. One that cannot be drawn gives way to a note.
pub fn section(figures: &[PageFigure], material: Material<'_>, terms: &mut Terms<'_>) -> Markup {
    let numbered = |(index, plot)| PageFigure { name: format!("figure-{}", index + 1), plot };
    let defaults = || default_plots(material).into_iter().enumerate().map(numbered).collect::<Vec<_>>();
    let figures = if figures.is_empty() { &defaults() } else { figures };
    let drawn: Vec<Result<DrawnFigure>> = figures.par_iter().map(|figure| draw(figure, material)).collect();
    html! {
        @for figure in drawn {
            @match figure {
                Ok(DrawnFigure { markup, text }) => figure { (markup) (terms.in_text(&text)) },
                Err(error) => p.note { "A figure is left out: " (error) },
            }
            "\n"
        }
    }
}

/// A plot for any searches, and one for each watch and each other measure. The means come before the probabilities and
/// the quantiles.
fn default_plots(material: Material<'_>) -> Vec<Plot> {
    let mut statistic_of_measure = BTreeMap::new();
    for row in material.rows {
        match row.course_time() {
            Some(_) => statistic_of_measure.insert(row.base_measure().name.as_str(), None),
            None => statistic_of_measure.insert(row.measure.as_str(), Some(row.written_statistic())),
        };
    }
    let searches: BTreeSet<&Search> = material.optima.iter().filter_map(Row::search).collect();
    let searched: BTreeSet<_> = searches.iter().map(|search| (&search.over, &search.measure)).collect();
    let mut plots: Vec<Plot> =
        searched.iter().map(|(over, measure)| Plot::new().kind(PlotKind::Search).x(over).measure(measure)).collect();
    let curves = SearchCurves::new(material.optima);
    if !searches.is_empty() && material.rows.iter().all(|row| curves.search_through(row).is_some()) {
        // Their own figures would be those of the searches again.
        statistic_of_measure.retain(|measure, _| searches.iter().all(|search| search.measure != *measure));
    }

    let mut measures = Vec::from_iter(statistic_of_measure);
    measures.sort_by(|(_, statistic), (_, other)| statistic.cmp(other));
    plots.extend(measures.into_iter().map(|(measure, _)| Plot::new().measure(measure)));
    plots.truncate(MAX_DEFAULT_FIGURES);
    plots
}

/// One figure at its own size and at the width of a phone, with its caption and its files.
///
/// The style sheet shows the narrow one on a phone, where its text is still legible. `figures.js` fills in two links.
fn draw(PageFigure { name, plot }: &PageFigure, material: Material<'_>) -> Result<DrawnFigure> {
    let prepared = plot.prepare(material)?;
    let chart = &prepared.drawing.chart;
    let wide = Image::new(prepared.drawing.clone(), plot.size)?;
    // A place for the legend that was chosen for a page may have no room on a phone.
    let narrow = Image::new(prepared.drawing.clone(), Width::Column).unwrap_or_else(|_| wide.clone());
    let address = |image: &Image| data_address("image/svg+xml", image.svg().as_bytes());
    let description = format!("{} {} against {}", chart.title, chart.y.label, chart.x.label);
    let rows: Vec<Row> = prepared.rows.iter().take(MAX_ROWS + 1).copied().cloned().collect();
    let markup = html! {
        img.wide style={ "max-width: " ((PIXELS_PER_POINT * wide.width()).round()) "px" } src=(address(&wide)) alt=(description.trim());
        img.narrow src=(address(&narrow)) alt=(description.trim());
        figcaption { (wide.caption) }
        p.save {
            "Save:"
            " " a download={ (name) ".svg" } href="#figures" { "SVG" }
            " " a download={ (name) ".png" } href="#figures" { "PNG" }
            (link("PDF", &format!("{name}.pdf"), &wide.encode("pdf")?))
            (link("pgfplots", &format!("{name}.tex"), &wide.encode("tex")?))
            (csv_link(name, rows.len(), || rows.full()))
        }
    };
    let labels = chart.series.iter().map(|series| &series.label).chain(chart.panels.iter().map(|panel| &panel.label));
    let text = Vec::from_iter(labels.chain([&wide.caption]).map(String::as_str)).join(", ");
    Ok(DrawnFigure { markup, text })
}
