//! The short forms of the tables: the columns that vary, and the digits that the errors justify.

use std::collections::BTreeMap;

use super::markup::{Markup, render};
use crate::analysis::{FALSE_ALARMS, Judgement, Quality, SeriesFit, Test, Verdict};
use crate::model::{Assertion, Cell, Claim, Formula, Point, SIZE, Statistic};
pub use crate::report::claim_text::published;
use crate::report::claim_text::short_source;
use crate::report::digits::{exactly, percent, significant, to_error};
use crate::stats::{Interval, Law};
use crate::sweep::{ColumnType, Row, Search, Table};

/// A LaTeX table with longer lines than this is scaled to the width of the text.
const PAGE_CHARACTERS: usize = 68;

/// A table, with what all its rows share above it and remarks below.
pub struct DisplayTable {
    /// What all rows share.
    pub heading: String,
    /// What differs.
    pub table: Table,
    /// Remarks.
    pub notes: Vec<String>,
}

impl DisplayTable {
    /// The same under a title, unless that is empty. In LaTeX it is the caption of a float, with the notes.
    pub fn titled(&self, title: &str, markup: Markup) -> String {
        let (title, body) = (markup.escape(title), self.render(markup));
        match markup {
            _ if title.is_empty() => body,
            Markup::Terminal => format!("{title}\n{body}"),
            Markup::Markdown => format!("# {title}\n\n{body}"),
            Markup::Latex => {
                let notes = [&self.heading].into_iter().chain(&self.notes).filter(|note| !note.is_empty());
                let notes: String = notes
                    .map(|note| format!("\\par\\smallskip{{\\footnotesize {}\\par}}\n", markup.escape(note)))
                    .collect();
                let fitted = self.body(markup);
                format!("\\begin{{table}}\n\\centering\n\\caption{{{title}}}\n{fitted}{notes}\\end{{table}}\n")
            }
        }
    }

    /// The table alone. In LaTeX a wide one is scaled to the text.
    fn body(&self, markup: Markup) -> String {
        let width = || render(&self.table, Markup::Terminal).lines().map(|line| line.chars().count()).max();
        match render(&self.table, markup) {
            table if markup != Markup::Latex => table,
            table if width() <= Some(PAGE_CHARACTERS) => format!("% Needs \\usepackage{{booktabs}}\n{table}"),
            table => format!(
                "% Needs \\usepackage{{booktabs,graphicx}}\n\\noindent\\resizebox{{\\linewidth}}{{!}}{{%\n{}}}\n",
                table.trim_end()
            ),
        }
    }

    /// The heading, the table and the notes.
    pub fn render(&self, markup: Markup) -> String {
        let paragraph = |text: &String| match markup {
            Markup::Latex => format!("% {}\n", Markup::Terminal.escape(text)),
            Markup::Markdown => format!("{}\n\n", markup.escape(text)),
            Markup::Terminal => format!("{}\n", markup.escape(text)),
        };
        let notes: String = self.notes.iter().map(paragraph).collect();
        let gap = if notes.is_empty() { "" } else { "\n" };
        let table = if self.table.height() > 0 { self.body(markup) + gap } else { String::new() };
        let mut all = paragraph(&self.heading) + &table + &notes;
        all.truncate(all.trim_end().len());
        all + "\n"
    }
}

/// Moves the columns that have one value throughout, or in all the protocols that have them, into a line of text.
fn take_constant(table: &mut Table, except: Option<&str>) -> String {
    let (mut shared, protocols) = (Vec::new(), table.column("protocol").map(|column| column.cells.clone()));
    let kinds: Vec<String> = protocols.iter().flatten().map(Cell::to_string).collect();
    table.columns.retain(|column| {
        let given = || column.cells.iter().filter(|cell| **cell != Cell::Empty);
        let Some(first) = given().next() else { return false };
        let mut has = BTreeMap::new();
        let mut cells = column.cells.iter().map(|cell| *cell != Cell::Empty).enumerate();
        let is_patchy = cells.any(|(row, given)| *has.entry(kinds.get(row)).or_insert(given) != given);
        let varies = Some(column.name.as_str()) == except || is_patchy || given().any(|cell| cell != first);
        match column.name.as_str() {
            _ if varies => {}
            "protocol" => shared.push(first.to_string()),
            name => shared.push(format!("{name} = {first}")),
        }
        varies
    });
    shared.join(", ")
}

/// The scale of an interval's error, for choosing digits.
fn reach(interval: Interval, value: Option<f64>) -> f64 {
    interval.high.map_or_else(|| value.map_or(0.0, |value| value - interval.low), |high| (high - interval.low) / 2.0)
}

fn spell(interval: Interval, error: f64) -> String {
    match interval.high {
        Some(high) => format!("{} to {}", to_error(interval.low, error), to_error(high, error)),
        None => format!("at least {}", to_error(interval.low, error)),
    }
}

fn with_interval(value: Option<f64>, interval: Interval) -> String {
    if interval.high == Some(interval.low) {
        return significant(interval.low, 6);
    }
    let error = reach(interval, value);
    value.map_or_else(
        || spell(interval, error),
        |value| format!("{} ({})", to_error(value, error), spell(interval, error)),
    )
}

/// Adds a column `confidence` if the intervals have several levels, and else returns their one level.
fn shared_level<T>(table: &mut Table, items: &[T], level: impl Fn(&T) -> Option<f64>) -> Option<String> {
    let first = items.iter().find_map(&level)?;
    if items.iter().filter_map(&level).all(|other| other == first) {
        return Some(percent(first));
    }
    table.add("confidence", ColumnType::Real, items, |item| level(item).map(percent));
    None
}

/// The result table.
pub fn summary(rows: &[Row]) -> DisplayTable {
    let mut table = Table::of_parameters(rows.iter().map(|row| &*row.point), rows, Row::cell);
    let sampled: Vec<_> = rows.iter().map(|row| row.is_sampled().then_some(row)).collect();
    table.add("trials", ColumnType::Whole, &sampled, |row| row.map(|row| row.trials));
    table.add("seed", ColumnType::Whole, &sampled, |row| row.map(|row| row.sampling.seed));
    table.add("censor-at", ColumnType::Real, &sampled, |row| row.as_ref()?.sampling.censor_at.map(|cut| cut.to_f64()));
    let first_search = rows.iter().find_map(Row::search);
    let heading = take_constant(&mut table, first_search.map(|search| search.over.as_str()));

    let estimate = |row: &&Row| {
        row.interval().map(|interval| (row.mean(), row.mean_over_n2(), interval, reach(interval, row.mean())))
    };
    let estimates: Vec<_> = sampled.iter().map(|row| row.as_ref().and_then(estimate)).collect();
    let any_square = rows.iter().filter_map(Row::growth).any(|growth| growth.law == Law::Square);
    let digits = |row: &Row| if row.is_sampled() { 3 } else { 8 };
    table.add_unless_empty("measure", ColumnType::Text, rows, |row| row.measure.as_str());
    table.add_unless_empty("mean", ColumnType::Real, &estimates, |estimate| {
        estimate.and_then(|(mean, _, _, error)| Some(to_error(mean?, error)))
    });
    let level = shared_level(&mut table, &sampled, |row| row.map(|row| row.sampling.confidence));
    table.add_unless_empty(
        &level.map_or("interval".to_owned(), |level| format!("{level} interval")),
        ColumnType::Real,
        &estimates,
        |estimate| estimate.map(|(_, _, interval, error)| spell(interval, error)),
    );
    table.add_unless_empty("exact", ColumnType::Real, rows, |row| {
        let exact = row.exact?;
        if row.is_sampled() { exact.digits().map(|_| exactly(exact, 7)) } else { Some(exactly(exact, 12)) }
    });
    table.add_unless_empty(
        "mean/N²",
        ColumnType::Real,
        &rows.iter().zip(&estimates).collect::<Vec<_>>(),
        |(row, estimate)| match estimate {
            _ if row.statistic != Statistic::Mean || row.is_probability() || !any_square => None,
            Some((_, over, _, error)) => over.map(|over| to_error(over, error / (row.point.n() as f64).powi(2))),
            None => row.exact.map(|exact| exactly(exact.times((row.point.n() as f64).powi(-2)), 8)),
        },
    );
    table.add_unless_empty("std dev", ColumnType::Real, rows, |row| {
        row.std_dev().filter(|_| row.statistic == Statistic::Mean).map(|deviation| significant(deviation, digits(row)))
    });
    for (index, name) in [(0, "median"), (2, "p99"), (3, "max")] {
        table.add_unless_empty(name, ColumnType::Real, rows, |row| {
            row.quantiles.values()[index].map(|value| {
                match row.is_sampled() && value > 4096.0 && Some(value) != row.quantiles.max {
                    true => to_error(value, value / 10.0),
                    false => significant(value, digits(row)),
                }
            })
        });
    }
    let any = |count: fn(&Row) -> u64| rows.iter().any(|row| count(row) > 0);
    let (censored, violated) = (any(|row| row.censored), any(|row| row.violations.unwrap_or(0)));
    table.add_unless_empty("censored", ColumnType::Whole, rows, |row| censored.then_some(row.censored));
    table.add_unless_empty("violations", ColumnType::Whole, rows, |row| row.violations.filter(|_| violated));
    table.add_unless_empty("optimum", ColumnType::Text, rows, Row::optimum);
    if rows.iter().any(|row| row.search() != first_search) {
        table.add_unless_empty("searched", ColumnType::Text, rows, |row| row.search().map(searched));
    }
    let protocols = rows.chunk_by(|a, b| a.point.description().name == b.point.description().name);
    for column in protocols.flat_map(|rows| &rows[0].point.description().derived).filter(|column| !column.numeric) {
        if table.column(&column.name).is_none() {
            table.add_unless_empty(&column.name, ColumnType::Text, rows, |row| row.cell(&column.name));
        }
    }
    DisplayTable { heading, table, notes: Vec::new() }
}

/// The parameter that a search varied, and from where to where.
fn searched(search: &Search) -> String {
    let values: Vec<&str> = search.values.iter().flat_map(|values| values.split(',')).collect();
    match values[..] {
        [] => search.over.to_owned(),
        [first, .., last] => format!("{} from {} values, {first} to {last}", search.over, values.len()),
        [_] => format!("{} from given values", search.over),
    }
}

/// The points of a run, each with its trials and a guess at its time.
pub fn plan(points: &[(&Point, Option<u64>, String)]) -> DisplayTable {
    let mut table =
        Table::of_parameters(points.iter().map(|point| point.0), points, |point, name| point.0.cell(&[], name));
    let heading = take_constant(&mut table, Some(SIZE));
    table.add("trials", ColumnType::Whole, points, |point| point.1);
    table.add("time", ColumnType::Real, points, |point| point.2.as_str());
    DisplayTable { heading, table, notes: Vec::new() }
}

/// A length of time, to two digits.
pub fn duration(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "min"), (1.0, "s")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "s"));
    format!("{} {unit}", significant(seconds / size, 2))
}

/// The table of fits.
pub fn fits(fits: &[SeriesFit]) -> DisplayTable {
    let mut table = SeriesFit::identify(fits);
    let shared = take_constant(&mut table, None);
    let level = shared_level(&mut table, fits, |fit| Some(fit.row.sampling.confidence));
    let law = |law: Law| if law == Law::Bounded { "bounded".to_owned() } else { law.to_string() };
    table.add("law", ColumnType::Text, fits, |f| law(f.fit.law));
    table.add("constant", ColumnType::Real, fits, |f| match f.interval() {
        Some(interval) => with_interval(Some(f.fit.leading.value), interval),
        None if f.quality == Quality::Poor => "poor fit".to_owned(),
        None => "unclear".to_owned(),
    });
    table.add("N used", ColumnType::Real, fits, |f| format!("{}..{}", f.fit.smallest_size(), f.fit.largest_size()));
    table.add("χ²/dof", ColumnType::Real, fits, |f| format!("{:.1}/{}", f.fit.chi_squared, f.fit.freedom));
    table.add("exponent of the sampled range", ColumnType::Real, fits, |f| {
        let exponent = f.exponent?;
        let value = with_interval(Some(exponent.alpha.value), f.exponent_interval()?);
        Some(format!("{value} over {}..{}", exponent.smallest_size, exponent.largest_size))
    });
    table.add("best law", ColumnType::Text, fits, |f| f.best.map(law));
    table.add("lower-order terms", ColumnType::Text, fits, |f| {
        f.interval().map(|_| f.lower_order(|value| significant(value, 2)))
    });

    let mut heading = level.map_or("Fits".to_owned(), |level| format!("Fits, with {level} intervals"));
    if !shared.is_empty() {
        heading += &format!(": {shared}");
    }
    let mut notes = Vec::new();
    if fits.iter().any(|f| f.quality == Quality::Unclear) {
        notes.push(
            "Where the constant is unclear, the law fits, but neither the protocol nor the data say that it is the right one."
                .to_owned(),
        );
    }
    if fits.iter().any(|f| [Some(f.fit.law), f.best].iter().flatten().any(|law| law.log_power != 0.0)) {
        notes.push("log is the natural logarithm.".to_owned());
    }
    DisplayTable { heading, table, notes }
}

/// The table of the claims that apply, and of all of the user's own.
pub fn claims(all: &[Judgement]) -> DisplayTable {
    let shown: Vec<_> = all.iter().filter(|judgement| judgement.is_worth_showing()).collect();
    let mut table = Table::default();
    table.add("protocol", ColumnType::Text, &shown, |j| j.protocol.as_deref());
    table.columns.retain(|column| column.cells.iter().any(|cell| *cell != column.cells[0]));
    table.add("claim", ColumnType::Text, &shown, |j| j.claim.statement.as_str());
    table.add("source", ColumnType::Text, &shown, |j| short_source(&j.claim.source));
    table.add("published", ColumnType::Text, &shown, |j| published_at(&j.claim, j.decisive.as_ref()));
    table.add("measured", ColumnType::Text, &shown, |j| {
        let test = j.decisive.as_ref()?;
        let unit = shown_unit(&j.claim, test);
        let interval = test.interval.map(|interval| interval.map(|limit| limit * unit));
        test.found.clone().or(interval.map(|interval| with_interval(test.value.map(|value| value * unit), interval)))
    });
    table.add("exact", ColumnType::Real, &shown, |j| {
        let test = j.decisive.as_ref()?;
        Some(significant(test.exact? * shown_unit(&j.claim, test), 6))
    });
    table.columns.retain(|column| column.cells.iter().any(|cell| *cell != Cell::Empty));
    table.add("verdict", ColumnType::Text, &shown, |j| j.verdict.to_string());
    table.add("tested at", ColumnType::Text, &shown, |j| extent(j));
    table.add("shown at", ColumnType::Text, &shown, |j| {
        let at = j.decisive.as_ref()?.at.as_str();
        Some(j.protocol.as_ref().and_then(|protocol| at.strip_prefix(protocol)).unwrap_or(at).trim())
    });

    let mut notes: Vec<String> = shown.iter().flat_map(|judgement| remarks(judgement)).collect();
    let mut consistent = shown.iter().filter(|judgement| judgement.verdict == Verdict::Consistent);
    if let Some(at) = consistent.find_map(|judgement| judgement.open_at.as_ref()) {
        notes.push(format!("A bound cannot hold where the mean has no upper limit, as at {at}."));
    }
    if shown.iter().any(|judgement| judgement.verdict == Verdict::Undecided) {
        notes.push(
            "A limit gets no verdict without a good fit, and a growth law none unless the sizes reach 32 and span a factor of 4."
                .to_owned(),
        );
    }
    let heading = format!(
        "Claims. A bound is shown where it comes closest to being broken, and an equality where it is measured best. \
         Intervals are widened to {} false alarms for the whole run.",
        percent(FALSE_ALARMS)
    );
    DisplayTable { heading, table, notes }
}

/// At how many points or series a claim was tested.
fn extent(judgement: &Judgement) -> Option<String> {
    let what = match (&judgement.claim.assertion, judgement.tests) {
        (_, 0) => return None,
        (Assertion::Limit(..) | Assertion::Growth(_) | Assertion::Optimum { .. }, _) => "series",
        (Assertion::Exact, 1) => "value",
        (Assertion::Exact, _) => "values",
        (_, 1) => "point",
        _ => "points",
    };
    let holding = if judgement.verdict == Verdict::Consistent { judgement.tests - judgement.agreeing } else { 0 };
    let partly = if holding > 0 { format!(", holds at {holding}") } else { String::new() };
    Some(format!("{} {what}{partly}", judgement.tests))
}

/// What a reader must know beyond a claim's line in the table.
fn remarks(judgement: &Judgement) -> Vec<String> {
    let Judgement { claim, verdict, tests, agreeing, exceptions, .. } = judgement;
    let name = format!("\"{}\" ({})", claim.statement, short_source(&claim.source));
    let mut remarks = Vec::new();
    match (verdict, &judgement.decisive) {
        (Verdict::Violated, Some(test)) if *agreeing > 1 => {
            remarks.push(format!(
                "{name} is violated at {}, and in {} more of its {tests} tests.",
                test.at,
                agreeing - 1
            ));
        }
        (Verdict::Violated, Some(test)) => remarks.push(format!("{name} is violated at {}.", test.at)),
        _ => {}
    }
    if !exceptions.is_empty() {
        let (listed, rest) = exceptions.split_at(exceptions.len().min(6));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        remarks.push(format!("{name} has exceptions: {}{more}.", listed.join("; ")));
    }
    remarks
}

/// The formula of a claim that has no constant to measure, such as "= 3(N − 1)".
fn whole_formula(claim: &Claim) -> Option<&Formula> {
    let Assertion::Mean(_, formula) = &claim.assertion else { return None };
    (formula.constant == 1.0).then_some(formula)
}

/// What a test's values are multiplied by to be shown. Beside a whole formula they are the means themselves.
fn shown_unit(claim: &Claim, test: &Test) -> f64 {
    whole_formula(claim).and(test.unit).unwrap_or(1.0)
}

/// What a claim says, with the value of a whole formula at the point that is shown.
fn published_at(claim: &Claim, test: Option<&Test>) -> String {
    let said = published(claim);
    let has_symbols = whole_formula(claim).is_some_and(|formula| formula.unit.contains(char::is_alphabetic));
    match test.and_then(|test| test.unit).filter(|_| has_symbols) {
        Some(value) => format!("{said}, here {}", significant(value, 6)),
        None => said,
    }
}
