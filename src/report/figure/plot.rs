//! The request for a figure, and the steps that carry it out.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeBounds;

use super::caption::{CHOOSE_ROWS, ExplainedChart};
use super::chart::Chart;
use super::data::{Material, PlotData};
use super::font;
use super::image::Image;
use super::kinds::{self, PlotKind};
use super::options::{ClaimSelection, Options, Part};
use super::presentation::{LegendPlace, Presentation, apply_ranges};
use super::range::AxisRange;
use super::selection::Selection;
use super::size::{Length, Size, Width};
use crate::analysis::AttributedClaim;
use crate::error::{InputError, Result, suggestion};
use crate::model::protocols_of;
use crate::report::Scale;
use crate::report::comparison::ComparisonSpec;
use crate::report::factors::names::first_repeated;
use crate::report::latex::validate_code;
use crate::sweep::{AT_TIME, Distribution, Filter, Row, commands};

/// The most commands that a figure lists as its origin.
const MAX_COMMANDS: usize = 100;

/// What a figure is to show. Whatever is left open is chosen to suit the rows.
///
/// ```
/// use selfstab::report::figure::Plot;
/// use selfstab::sweep::Job;
///
/// let registry = selfstab::protocols::registry();
/// let mut rows = Vec::new();
/// for job in Job::parse(&registry, "herman --n 3..9 --trials 1e3")? {
///     rows.extend(job.run(&Default::default())?);
/// }
///
/// let image = Plot::new().x("n").by("r").render(&rows)?;
/// assert!(image.svg().starts_with("<svg"));
/// # let path = std::env::temp_dir().join(format!("herman-{}.pdf", std::process::id()));
/// image.save(&path)?; // The ending chooses SVG, PNG, PDF or pgfplots.
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Plot {
    /// The rows to show. Without a condition on the measure, they are those of any time course, or else of `time`.
    pub filter: Filter,
    presentation: Presentation,
    pub(in crate::report) size: Size,
    kind: Option<PlotKind>,
    pub(super) options: Options,
}

/// A figure that is ready to be drawn at any size.
#[derive(Clone, Debug, Default)]
pub(in crate::report) struct Drawing {
    pub chart: Chart,
    pub caption: String,
    /// Hints for whoever makes the figure.
    pub remarks: Vec<String>,
    /// The commands and the seeds that made it.
    pub origin: String,
}

/// A drawing, and the rows that it shows.
pub(in crate::report) struct Prepared<'a> {
    pub drawing: Drawing,
    #[cfg_attr(not(feature = "study"), expect(dead_code, reason = "only a report offers the rows of a figure"))]
    pub rows: Vec<&'a Row>,
}

impl Plot {
    /// A plot that leaves every choice open.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the kind of figure.
    #[must_use]
    pub fn kind(mut self, kind: PlotKind) -> Self {
        self.kind = Some(kind);
        self
    }

    /// Puts a parameter or a derived column along the horizontal axis.
    #[must_use]
    pub fn x(mut self, column: &str) -> Self {
        self.options.x = Some(column.to_owned());
        self
    }

    /// Puts a second column along the vertical axis, which makes the figure a heat map.
    #[must_use]
    pub fn y(mut self, column: &str) -> Self {
        self.options.y = Some(column.to_owned());
        self
    }

    /// Gives each value of a column its own colour. Call it again to add another column.
    #[must_use]
    pub fn by(mut self, column: &str) -> Self {
        self.options.by.push(column.to_owned());
        self
    }

    /// Gives each value of a column its own panel. Call it again to add another column.
    #[must_use]
    pub fn facet(mut self, column: &str) -> Self {
        self.options.facet.push(column.to_owned());
        self
    }

    /// Shows the rows that a filter admits, in place of those of `time`.
    #[must_use]
    pub fn filter(mut self, filter: Filter) -> Self {
        self.filter = filter;
        self
    }

    /// Shows the rows of one measure, such as `messages`. This replaces any filter.
    #[must_use]
    pub fn measure(self, measure: &str) -> Self {
        self.filter(Filter::of_measure(measure))
    }

    /// Divides the values by a [`Law`](crate::stats::Law) or a [`Scale`], in place of the protocol's own growth law.
    #[must_use]
    pub fn scale(mut self, scale: impl Into<Scale>) -> Self {
        self.options.scale = Some(scale.into());
        self
    }

    /// Shows each value as a ratio to that of its baseline: the row that has this `value` in a `column`, and agrees with
    /// it in all else. Call it again to add another column.
    #[must_use]
    pub fn relative_to(mut self, column: &str, value: impl Display) -> Self {
        self.options.comparison.require(column, &value.to_string());
        self
    }

    /// Makes each row agree with its baseline in a derived column too.
    #[must_use]
    pub fn matching(mut self, column: &str) -> Self {
        self.options.comparison.match_on(column);
        self
    }

    /// Chooses the claims to draw.
    #[must_use]
    pub fn claims(mut self, claims: ClaimSelection) -> Self {
        self.options.claims = claims;
        self
    }

    /// Chooses between a logarithmic and a linear scale for the parameter or the time along x.
    #[must_use]
    pub fn log_x(mut self, is_logarithmic: bool) -> Self {
        self.options.log_x = Some(is_logarithmic);
        self
    }

    /// Chooses between a logarithmic and a linear scale for the values.
    #[must_use]
    pub fn log_y(mut self, is_logarithmic: bool) -> Self {
        self.options.log_y = Some(is_logarithmic);
        self
    }

    /// Chooses how wide the figure is.
    #[must_use]
    pub fn width(mut self, width: Width) -> Self {
        self.size.width = width;
        self
    }

    /// Chooses how high the whole figure is.
    #[must_use]
    pub fn height(mut self, height: Length) -> Self {
        self.size.height = Some(height);
        self
    }

    /// Chooses the ends of the horizontal axis, as in `0.0..0.5` or `10.0..`. What lies beyond them is cut off.
    #[must_use]
    pub fn x_range(mut self, range: impl RangeBounds<f64>) -> Self {
        self.options.x_range = AxisRange::new(range);
        self
    }

    /// Chooses the ends of the vertical axis.
    #[must_use]
    pub fn y_range(mut self, range: impl RangeBounds<f64>) -> Self {
        self.options.y_range = AxisRange::new(range);
        self
    }

    /// Replaces the label of the horizontal axis.
    #[must_use]
    pub fn x_label(mut self, label: &str) -> Self {
        self.presentation.x_label = Some(label.to_owned());
        self
    }

    /// Replaces the label of the vertical axis.
    #[must_use]
    pub fn y_label(mut self, label: &str) -> Self {
        self.presentation.y_label = Some(label.to_owned());
        self
    }

    /// Says whether the title, the labels and the names are LaTeX code. pgfplots then takes them as they are.
    #[must_use]
    pub fn latex_texts(mut self, are_latex: bool) -> Self {
        self.presentation.has_latex_texts = are_latex;
        self
    }

    /// Chooses where the legend stands.
    #[must_use]
    pub fn legend(mut self, place: LegendPlace) -> Self {
        self.presentation.legend = place;
        self
    }

    /// Gives a `name` to the series, panels or categories that have a `label`, such as `full` or `r = 0.3`.
    #[must_use]
    pub fn name(mut self, label: &str, name: &str) -> Self {
        self.options.names.push(format!("{label}={name}"));
        self
    }

    /// Leaves a part out. Call it again to hide another.
    #[must_use]
    pub fn hide(mut self, part: Part) -> Self {
        self.options.hidden.push(part);
        self
    }

    /// Puts a title above the figure.
    #[must_use]
    pub fn title(mut self, title: &str) -> Self {
        title.clone_into(&mut self.presentation.title);
        self
    }

    /// The columns without which a row cannot be shown.
    pub(crate) fn needed_columns(&self) -> impl Iterator<Item = &str> {
        self.options.needed_columns().chain((self.kind == Some(PlotKind::Course)).then_some(AT_TIME))
    }

    /// The comparison that it is to show, if any.
    pub(crate) fn comparison(&self) -> &ComparisonSpec {
        &self.options.comparison
    }

    /// Draws some rows, with their fitted laws and the claims that their protocols declare.
    ///
    /// Rows do not hold the distributions of their trials, so a sampled histogram or survival curve needs [`Plot::draw`].
    pub fn render(&self, rows: &[Row]) -> Result<Image> {
        if rows.is_empty() {
            return Err(InputError::new("there are no rows to plot").into());
        }
        if self.kind.is_some_and(PlotKind::needs_distributions) && rows.iter().all(Row::is_sampled) {
            return Err(InputError::new("rows do not hold their distributions; pass those to Plot::draw").into());
        }
        let measures: BTreeSet<&str> = rows.iter().flat_map(|row| [&*row.measure, &row.base_measure().name]).collect();
        if let Some(unknown) = self.filter.measures().difference(&measures).next() {
            let problem = format!("no row has the measure {unknown}; {}", suggestion(unknown, &measures));
            return Err(InputError::new(problem).into());
        }
        let protocols = protocols_of(rows.iter().map(|row| &*row.point));
        let claims = AttributedClaim::published_as_claims(rows.iter().map(|row| &*row.point));
        let mut plot = self.clone();
        plot.options.resolve(&protocols, &claims).map_err(InputError::new)?;
        plot.draw(Material {
            rows,
            optima: &[],
            distribution: &|_| Distribution::default(),
            claims: &claims,
            command: "Plot::render",
        })
    }

    /// Draws some rows with distributions and claims that the caller supplies.
    ///
    /// Unlike [`Plot::render`], it does not check the names of columns and claims.
    pub fn draw(&self, material: Material<'_>) -> Result<Image> {
        Image::new(self.prepare(material)?.drawing, self.size)
    }

    /// Checks that the options do not contradict each other. The error gives the remedy.
    pub(super) fn validate(&self) -> Result<(), String> {
        self.size.validate()?;
        let Options { comparison, scale, claims, log_x, log_y, x_range, y_range, .. } = &self.options;
        x_range.validate(*log_x)?;
        // In a heat map it is the colours that are logarithmic.
        y_range.validate(log_y.filter(|_| self.options.y.is_none() && self.kind != Some(PlotKind::Heat)))?;
        if self.presentation.has_latex_texts {
            for text in self.presentation.texts().chain(&self.options.names) {
                validate_code(text).map_err(|problem| format!("in the LaTeX {text}, {problem}"))?;
            }
        }
        if first_repeated(&self.options.named_columns()).is_some() {
            return Err("x, y, by and facet share a column; name it once".to_owned());
        }
        let asks_for_claims = *claims != ClaimSelection::Tightest && *claims != ClaimSelection::Named(Vec::new());
        if comparison.is_set() && (scale.is_some() || asks_for_claims) {
            return Err("a ratio has no unit and no published value; leave out scale and claims".to_owned());
        }
        Ok(self.kind.map_or(Ok(()), |kind| kind.validate(&self.options))?)
    }

    /// Does all the work that does not depend on the size.
    pub(in crate::report) fn prepare<'a>(&self, material: Material<'a>) -> Result<Prepared<'a>, InputError> {
        self.validate().map_err(InputError::new)?;
        let Selection { entries, kind, options } = Selection::new(material, &self.filter, self.kind, &self.options)?;
        let data = PlotData::new(material, entries, &options)?;
        let ExplainedChart { mut chart, mut explanation } = kinds::chart(kind, &data)?;
        data.renamer.validate()?;
        chart.authors_names = data.renamer.given_names();
        let scaled_label = data.scaled_label("");
        let had_scale = |chart: &Chart| [&chart.x, &chart.y].iter().any(|axis| axis.label.ends_with(&scaled_label));
        let showed_scale = had_scale(&chart);
        self.presentation.apply(&mut chart);
        if data.has_default_scale() && showed_scale && !had_scale(&chart) {
            // The author's label may take the values for what they were before the division.
            let sentence = format!("The values are divided by {}.", data.scale.unit(&data.design.protocols));
            explanation.warn(sentence, "--scale none leaves them as they are.");
        }
        if let Some(sentence) = data.unsafe_trials() {
            explanation.warn(sentence, "`table` has the commands that replay them.");
        }

        if apply_ranges(&mut chart, options.x_range, options.y_range)? {
            explanation.details.push("What lies beyond the axes is cut off.".to_owned());
        }
        if let Some(caveat) = data.caveat() {
            explanation.warn(caveat, CHOOSE_ROWS);
        }
        if let Some(comparison) = &data.comparison {
            explanation.details.extend(comparison.notes());
            comparison.omissions().into_iter().for_each(|omission| explanation.warn(omission, ""));
        }
        if !options.hides(Part::Note) {
            chart.note = explanation.note(&data);
        }
        let missing =
            font::missing(&self.presentation.texts().chain(&chart.authors_names).cloned().collect::<String>());
        if !missing.is_empty() {
            explanation.remarks.push(format!("the font lacks {missing}, which PNG and PDF cannot show"));
        }
        let rows = data.source_rows();
        let origin = origin(material.command, &rows);
        let drawing = Drawing { chart, caption: explanation.caption(&data), remarks: explanation.remarks, origin };
        let index_of = |row: &&Row| material.rows.element_offset(row).expect("a figure shows rows of its material");
        Ok(Prepared { drawing, rows: rows.iter().map(|row| &material.rows[index_of(row)]).collect() })
    }
}

/// What a figure's file records about its making: the `command` that drew it, and the seeds and commands of its rows.
fn origin(command: &str, rows: &[&Row]) -> String {
    let rows = || rows.iter().copied();
    let seeds: BTreeSet<_> = rows().filter(|row| row.is_sampled()).map(|row| row.sampling.seed.to_string()).collect();
    let seeds = if seeds.is_empty() { "none".to_owned() } else { Vec::from_iter(seeds).join(", ") };
    let mut results = commands(rows());
    if results.len() > MAX_COMMANDS {
        let unlisted = results.len() - MAX_COMMANDS;
        results.truncate(MAX_COMMANDS);
        results.push(format!("and {unlisted} more"));
    }
    format!("Command: {command}\nSeed: {seeds}\nResults:\n{}", results.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Number;
    use crate::stats::Law;
    use crate::sweep::Job;

    fn rows(command: &str) -> Vec<Row> {
        let jobs = Job::parse(&crate::protocols::registry(), command).unwrap();
        jobs.iter().flat_map(|job| job.run(&Default::default()).unwrap()).collect()
    }

    #[test]
    fn rows_alone_give_a_figure_with_fits_and_published_claims() {
        let rows = rows("herman --n 3..21 --r 0.3,0.5 --trials 1e3");
        let image = Plot::new().x("n").by("r").title("Herman's ring").render(&rows).unwrap();
        for text in ["Herman's ring", "r = 0.5", "bound 0.148 N²/4D"] {
            assert!(image.svg().contains(text), "{text}");
        }
        assert!(image.caption.contains("fitted mean") && image.caption.contains("et al."), "{}", image.caption);
    }

    #[test]
    fn a_series_column_with_one_value_is_stated_in_the_note() {
        let image = Plot::new().x("n").by("r").render(&rows("herman --n 3..7 --r 0.3 --trials 100")).unwrap();
        assert!(image.svg().contains("r = 0.3"));
    }

    #[test]
    fn a_scale_writes_its_column_as_the_protocol_does() {
        let scale = Scale::from(Law::Square).over(Number::whole(4), "d");
        let image = Plot::new().x("N").scale(scale).render(&rows("herman --n 3..7 --trials 100")).unwrap();
        assert!(image.svg().contains("mean stabilization time / (N²/4D)"));
    }

    #[test]
    fn mistakes_are_named() {
        let rows = rows("herman --n 3,5 --trials 100");
        let problem = |plot: Plot| plot.render(&rows).unwrap_err().to_string();
        assert!(problem(Plot::new().by("strt")).contains("did you mean start?"));
        assert!(problem(Plot::new().x("n").facet("N")).contains("name it once"));
        assert!(problem(Plot::new().kind(PlotKind::Means).y("r")).contains("only a heat map"));
        assert!(problem(Plot::new().kind(PlotKind::Survival)).contains("Plot::draw"));
        assert!(problem(Plot::new().measure("tiem")).contains("measure"));
        assert!(problem(Plot::new().claims(ClaimSelection::Named(vec!["nobody".to_owned()]))).contains("no claim"));
        assert!(Plot::new().render(&[]).is_err());
        assert!(Plot::new().render(&rows).unwrap().save("figure.gif").unwrap_err().to_string().contains(".svg"));
    }
}
