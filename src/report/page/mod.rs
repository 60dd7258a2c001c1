//! The report on a result folder: one HTML page with the verdicts, figures, tables and method.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use rayon::prelude::*;

use super::digits::{percent, significant};
use super::figure::{Image, Material, Plot, Width};
use super::html::{document, table};
use super::table::display::{self, DisplayTable};
use super::warnings;
use crate::analysis::{FALSE_ALARMS, Judgement, SeriesFit, Verdict};
use crate::error::Result;
use crate::sweep::{Row, commands};

/// The most figures that a report chooses for itself.
const MAX_FIGURES: usize = 12;

/// The most commands that are listed.
const MAX_COMMANDS: usize = 500;

/// What a report is made from.
pub struct Page<'a> {
    /// The title, which may be empty.
    pub title: &'a str,
    /// The results.
    pub material: Material<'a>,
    /// The figures. Without any, there is one for each measure.
    pub plots: Vec<Plot>,
    /// The minima that searches found.
    pub optima: &'a [Row],
    /// The fits.
    pub fits: &'a [SeriesFit],
    /// The verdicts.
    pub judgements: &'a [Judgement],
    /// The text of the study file, or nothing.
    pub study: &'a str,
}

impl Page<'_> {
    /// The page, which needs no other file.
    pub fn html(&self) -> String {
        let rows = self.material.rows;
        let with_notes = |rows| DisplayTable { notes: warnings(rows), ..display::summary(rows) };
        let sections = [
            ("Verdicts", true, self.verdicts()),
            ("Figures", !rows.is_empty(), self.figures()),
            ("Fits", !self.fits.is_empty(), table(&display::fits(self.fits), "plain")),
            ("Optima", !self.optima.is_empty(), table(&with_notes(self.optima), "plain")),
            ("Results", !rows.is_empty(), results(rows, with_notes)),
            ("Method", true, self.method()),
            ("Rerun", true, self.rerun()),
        ];
        let sections: Vec<_> = sections.into_iter().filter(|(_, needed, _)| *needed).collect();
        let body = html! {
            nav { @for (name, ..) in &sections { a href={ "#" (name.to_lowercase()) } { (name) } " " } }
            @for (name, _, content) in &sections { section id=(name.to_lowercase()) { h2 { (name) } (content) } "\n" }
        };
        document(if self.title.is_empty() { "selfstab report" } else { self.title }, &body)
    }

    fn verdicts(&self) -> Markup {
        let mut pressing = self.judgements.to_vec();
        pressing.retain(Judgement::is_worth_showing);
        pressing.sort_by_key(|judgement| judgement.verdict != Verdict::Violated);
        let count = |verdict| pressing.iter().filter(|judgement| judgement.verdict == verdict).count();
        let counts =
            [Verdict::Violated, Verdict::Holds, Verdict::Consistent, Verdict::Undecided, Verdict::NotApplicable]
                .into_iter();
        let counts: Vec<_> = counts
            .filter(|&verdict| count(verdict) > 0)
            .map(|verdict| format!("{verdict}: {}", count(verdict)))
            .collect();
        // Each point has one row for the mean of its first measure.
        let points = self.material.rows.iter().chain(self.optima).filter(|row| row.is_first_mean());
        let broken: Vec<u64> = points.filter_map(|row| row.violations).filter(|&count| count > 0).collect();
        let summary = match count(Verdict::Violated) {
            0 if count(Verdict::NotApplicable) > 0 => "A claim of the study matches no point. No other is violated.",
            0 if broken.is_empty() => "No claim is violated.",
            0 => "No claim about a mean is violated.",
            _ => "A claim is violated.",
        };
        html! {
            @if !broken.is_empty() {
                p.lead {
                    strong { "The safety property was broken" }
                    " in " (broken.iter().sum::<u64>()) " trial(s) at " (broken.len()) " point(s); see the column violations under Results."
                }
            }
            @if pressing.is_empty() {
                p.lead { "No claim applies to these points." }
            } @else {
                p.lead { strong { (summary) } " (" (counts.join(", ")) ")" }
                (table(&display::claims(&pressing), "cards"))
            }
        }
    }

    fn figures(&self) -> Markup {
        let mut measures = BTreeMap::new();
        for row in self.material.rows.iter().filter(|_| self.plots.is_empty()) {
            measures.entry(row.measure.as_str()).or_insert(row.statistic);
        }
        let mut measures = Vec::from_iter(measures);
        measures.sort_by_key(|(_, statistic)| *statistic);
        let own = measures.into_iter().take(MAX_FIGURES).map(|(measure, _)| Plot::new().measure(measure));
        let plots: Vec<_> = self.plots.iter().cloned().chain(own).collect();
        let figure =
            |plot| self.figure(plot).unwrap_or_else(|error| html! { p.note { "A figure is left out: " (error) } });
        html! { @for figure in plots.par_iter().map(figure).collect::<Vec<_>>() { (figure) "\n" } }
    }

    /// A phone gets the figure at column width, where its text is still legible.
    fn figure(&self, plot: &Plot) -> Result<Markup> {
        let drawing = plot.prepare(self.material)?;
        let chart = drawing.chart;
        let origin = drawing.origin;
        let source = |width| -> Result<String> {
            let svg = Image::new(&chart, width, &origin)?.encode("svg")?;
            Ok(format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(svg)))
        };
        let description = format!("{} {} against {}. {}", chart.title, chart.y.label, chart.x.label, chart.note);
        Ok(html! {
            figure {
                img.wide src=(source(Width::Page)?) alt=(description.trim());
                img.narrow src=(source(Width::Column)?) alt=(description.trim());
            }
        })
    }

    fn method(&self) -> Markup {
        let rows = self.material.rows;
        let sampled: BTreeMap<_, _> =
            rows.iter().filter(|row| row.is_sampled()).map(|row| ((row.point.key(), row.run()), row)).collect();
        let list = |items: BTreeSet<String>| Vec::from_iter(items).join(", ");
        let trials: u128 = sampled.values().map(|row| u128::from(row.trials)).sum();
        let trials = if trials >= 1_000_000 {
            format!("{} million", significant(trials as f64 / 1e6, 4))
        } else {
            trials.to_string()
        };
        let sources: BTreeSet<_> = self
            .judgements
            .iter()
            .filter(|j| j.verdict != Verdict::NotApplicable && j.protocol.is_some())
            .flat_map(|j| j.claim.source.split("; "))
            .filter(|work| !work.starts_with("computed") && !work.starts_with("derived"))
            .collect();
        html! {
            @for protocol in crate::model::protocols_of(rows.iter().chain(self.optima).map(|row| &*row.point)) {
                p {
                    strong { (protocol.name) } ": " (protocol.summary) "."
                    @for measure in &protocol.measures { " " em { (measure.name) } ": " (measure.help) "." }
                }
            }
            ul {
                @if !sampled.is_empty() {
                    li {
                        "There are " (trials) " independent trials at " (sampled.len()) " point(s), with seed "
                        (list(sampled.values().map(|row| row.sampling.seed.to_string()).collect()))
                        ". They follow the protocol's rules, and use none of the formulas that they are compared with."
                    }
                    li {
                        "Intervals have a coverage of "
                        (list(sampled.values().map(|row| percent(row.sampling.confidence)).collect()))
                        ". For a mean it is Student's interval, corrected for skew, and has no upper limit where a few trials "
                        "dominate the variance or a trial can stall. For a probability it is Clopper and Pearson's."
                    }
                    li { "A trial that is cut short is censored. It is never dropped or averaged in, so only a lower limit remains." }
                }
                li { "Exact values come from formulas or Markov chains, and show only the digits that their error bound supports." }
                li { "A fit is weighted, and drops the smallest sizes until the law fits. Its interval allows for the lower-order terms that it lacks." }
                li {
                    "A bound holds where every interval lies inside it, is violated where one lies outside, and is otherwise "
                    "consistent. These intervals are widened so that the whole report has a chance of "
                    (percent(FALSE_ALARMS)) " to call any true claim violated."
                }
            }
            @if !sources.is_empty() { p.note { "Sources: " (list(sources.iter().map(|work| format!("[{work}]")).collect())) "." } }
        }
    }

    fn rerun(&self) -> Markup {
        let all = commands(self.material.rows.iter().chain(
            self.optima.iter().filter(|row| row.search().is_some_and(|search| search.values.as_deref() != Some(""))),
        ));
        html! {
            p { "Made by selfstab " (env!("CARGO_PKG_VERSION")) ", with:" }
            pre { (self.material.command) }
            @if !self.study.is_empty() { details { summary { "The study file" } pre { (self.study) } } }
            @if !all.is_empty() {
                details open[all.len() <= 10] {
                    summary { "The commands that give these rows again, from the same samples" }
                    pre { @for command in all.iter().take(MAX_COMMANDS) { (command) "\n" } }
                    @if all.len() > MAX_COMMANDS { p.note { "For the others, see the columns point and settings of summary.csv." } }
                }
            }
        }
    }
}

/// A table for each protocol, since they have different parameters.
fn results<'a>(rows: &'a [Row], shorten: impl Fn(&'a [Row]) -> DisplayTable) -> Markup {
    let same_protocol = |a: &Row, b: &Row| a.point.description().name == b.point.description().name;
    html! { @for rows in rows.chunk_by(same_protocol) { (table(&shorten(rows), "plain")) } }
}
