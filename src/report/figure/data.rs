//! The rows that a figure shows, with their factors and their scale. Every kind of figure starts from these.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::names::Renamer;
use super::options::{Options, Part};
use crate::analysis::{Estimate, ExactTail, Series, SeriesFit};
use crate::error::InputError;
use crate::model::{Claim, MeasureKind, Number, SIZE, Statistic};
use crate::report::Scale;
use crate::report::comparison::Comparison;
use crate::report::digits::{count, shared_confidence};
use crate::report::factors::titles::{axis_title, measure_title};
use crate::report::factors::{Design, Entry, Factor, Level, with_size_symbol};
use crate::stats::Law;
use crate::sweep::{AT_TIME, Distribution, Row};

/// What figures are drawn from.
#[derive(Clone, Copy)]
pub struct Material<'a> {
    /// The result rows.
    pub rows: &'a [Row],
    /// The minima that searches among them found.
    pub optima: &'a [Row],
    /// Reads the distribution of a row, which is empty if it has none. They are too large to be held for all rows.
    pub distribution: &'a (dyn Fn(&Row) -> Distribution + Sync),
    /// The claims that can be drawn.
    pub claims: &'a [Claim],
    /// The command that draws the figure, which its file records.
    pub command: &'a str,
}

/// The rows of one figure. Its methods take an entry by its index in the design.
pub(super) struct PlotData<'a> {
    pub options: &'a Options,
    pub material: Material<'a>,
    /// The rows that the filter admits and that can be shown.
    pub picked: Vec<Entry<'a>>,
    pub design: Design<'a>,
    pub scale: Scale,
    /// With this, the figure shows ratios.
    pub comparison: Option<Comparison<'a>>,
    pub renamer: Renamer<'a>,
    exact_rows: ExactRows<'a>,
    /// What the figure shows of each entry.
    estimates: Vec<Option<Estimate>>,
    /// How many admitted rows lack a column that an axis or the scale needs.
    left_out: usize,
}

/// The exact rows of a figure, by the key of their point and by their measure. A design drops those that were sampled too.
struct ExactRows<'a>(HashMap<(String, String), &'a Row>);

impl<'a> ExactRows<'a> {
    fn among(entries: &[Entry<'a>]) -> Self {
        let exact = entries.iter().map(|entry| entry.row).filter(|row| !row.is_sampled());
        Self(exact.map(|row| ((row.point.key(), row.measure.clone()), row)).collect())
    }

    /// The exact row with the point and the measure of a `row`.
    fn of(&self, row: &Row) -> Option<&'a Row> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(&(row.point.key(), row.measure.clone())).copied()
    }
}

impl<'a> PlotData<'a> {
    pub fn new(
        mut material: Material<'a>,
        mut picked: Vec<Entry<'a>>,
        options: &'a Options,
    ) -> Result<Self, InputError> {
        let admitted_count = picked.len();
        picked.retain(|entry| can_be_shown(entry.row, options));
        if picked.is_empty() {
            return Err(InputError::new("no row has the columns that x, y and scale need; change those, or where"));
        }
        let left_out = admitted_count - picked.len();

        let mut named_columns = options.named_columns();
        let rows: Vec<&Row> = picked.iter().map(|entry| entry.row).collect();
        let comparison = options.comparison.compare(&rows, material.rows, &named_columns)?;
        let mut ratio_of_row = BTreeMap::new();
        if let Some(Comparison { pairs, matched_columns, .. }) = &comparison {
            ratio_of_row
                .extend(picked.iter().zip(pairs).filter_map(|(entry, pair)| Some((entry.row_index, pair.ratio?))));
            picked.retain(|entry| ratio_of_row.contains_key(&entry.row_index));
            named_columns.extend(matched_columns.iter().map(String::as_str));
        }
        // Claims are about the values themselves, and not about their ratios.
        if comparison.is_some() || options.hides(Part::Claims) {
            material.claims = &[];
        }

        let mut design = Design::new(picked.clone(), &named_columns);
        for axis in options.x.iter().chain(&options.y) {
            design.use_values_of_expressions(axis);
        }
        let scale = match &options.scale {
            Some(scale) => scale.clone(),
            None if comparison.is_some() => Scale::default(),
            None => default_scale(&design),
        };
        let exact_rows = ExactRows::among(&picked);
        let estimate = |entry: &Entry<'_>| match ratio_of_row.get(&entry.row_index) {
            Some(&ratio) => Some(ratio),
            None => {
                let mut estimate = Estimate::of(entry.row)?;
                estimate.exact = estimate.exact.or_else(|| exact_rows.of(entry.row)?.exact);
                Some(estimate.over(scale.at(entry.row).unwrap_or(1.0)))
            }
        };
        let estimates = design.entries.iter().map(estimate).collect();
        let renamer = Renamer::new(&options.names);
        Ok(Self { options, material, picked, design, scale, comparison, renamer, exact_rows, estimates, left_out })
    }

    /// The rows that were picked, and then any others that are their baselines.
    pub fn source_rows(&self) -> Vec<&'a Row> {
        let baselines =
            self.comparison.iter().flat_map(|comparison| &comparison.pairs).filter_map(|pair| pair.baseline);
        let mut seen = HashSet::new();
        let rows = self.picked.iter().map(|entry| entry.row).chain(baselines);
        rows.filter(|&row| seen.insert(std::ptr::from_ref(row))).collect()
    }

    /// The indices of all entries.
    pub fn entries(&self) -> Range<usize> {
        0..self.design.entries.len()
    }

    pub fn row(&self, entry: usize) -> &'a Row {
        self.design.entries[entry].row
    }

    /// The value of the scale at an entry, by which its values are divided.
    pub fn divisor(&self, entry: usize) -> f64 {
        self.scale.at(self.row(entry)).unwrap_or(1.0)
    }

    /// What the figure shows of an entry: its ratio to its baseline, or else its value divided by the scale.
    pub fn estimate(&self, entry: usize) -> Option<Estimate> {
        self.estimates[entry]
    }

    /// The estimates of all the entries that have one.
    pub fn estimates(&self) -> impl Iterator<Item = Estimate> {
        self.estimates.iter().flatten().copied()
    }

    /// The value of an entry's estimate, unless that is infinite.
    pub fn scaled_mean(&self, entry: usize) -> Option<f64> {
        self.estimate(entry)?.value.filter(|value| value.is_finite())
    }

    /// The exact value of an entry's estimate.
    pub fn scaled_exact(&self, entry: usize) -> Option<f64> {
        self.estimate(entry)?.exact?.digits()
    }

    /// Whether an entry is its own baseline, so that its ratio is 1 by definition.
    pub fn is_baseline(&self, entry: usize) -> bool {
        let is_one = |estimate: Estimate| estimate.interval.low == 1.0 && estimate.interval.high == Some(1.0);
        self.comparison.is_some() && self.estimate(entry).is_some_and(is_one)
    }

    /// Reads an entry's distribution, if it has one to draw. This is slow, as it adds up the stored tallies.
    pub fn read_distribution(&self, entry: usize) -> Option<Distribution> {
        let distribution = (self.material.distribution)(self.row(entry));
        if distribution.known_cells().is_empty() { None } else { Some(distribution) }
    }

    /// Roughly how many seconds an entry's exact tail takes, if its point was computed exactly and that is within reach.
    pub fn exact_tail_seconds(&self, entry: usize) -> Option<f64> {
        ExactTail::seconds(self.exact_rows.of(self.row(entry))?)
    }

    /// Fits a growth law to the entries of one series.
    pub fn fit(&self, entries: &[usize]) -> Option<SeriesFit> {
        let candidates = Series::group(entries.iter().map(|&entry| self.row(entry)));
        let longest = candidates.iter().max_by_key(|series| series.rows.len())?;
        longest.fit(None)
    }

    pub fn has_several_measures(&self) -> bool {
        self.design.factor("measure").is_some_and(|measures| measures.distinct().len() > 1)
    }

    /// Whether the values are divided by a law that the author did not ask for.
    pub fn has_default_scale(&self) -> bool {
        self.options.scale.is_none() && self.scale != Scale::default()
    }

    /// The label of a `quantity` that is divided by the scale or by its baseline.
    pub fn scaled_label(&self, quantity: &str) -> String {
        match &self.comparison {
            Some(comparison) => comparison.label(quantity),
            None => self.scale.label(quantity, &self.design.protocols),
        }
    }

    /// What an axis calls a factor, in words.
    pub fn axis_title(&self, factor: &Factor) -> String {
        axis_title(factor, &Vec::from_iter(self.design.rows()))
    }

    /// What an axis calls the measure of the first entry, in words.
    pub fn measure_title(&self) -> String {
        measure_title(&Vec::from_iter(self.design.rows()))
    }

    /// The label of an axis for the scaled estimates, such as `mean stabilization time / N²`.
    pub fn estimate_label(&self) -> String {
        let watch_of = |row: &'a Row| row.course_time().map(|_| &row.base_measure().name);
        let times_vary = self.has_several_measures() || self.design.factor(AT_TIME).is_some();
        if let Some(watch) = watch_of(self.row(0))
            && times_vary
            && self.design.rows().all(|row| watch_of(row) == Some(watch))
        {
            self.scaled_label(&format!("mean {}", self.measure_title()))
        } else if !self.has_several_measures() {
            self.scaled_label(&statistic_label(self.row(0), &self.measure_title()))
        } else if self.design.rows().all(Row::is_probability) {
            self.scaled_label("probability")
        } else if self.design.rows().all(|row| matches!(row.statistic, Statistic::Mean | Statistic::At(_))) {
            self.scaled_label("mean")
        } else {
            self.scaled_label("value")
        }
    }

    /// The words `confidence interval`, after the coverage if all entries share one.
    pub fn interval_name(&self) -> String {
        match shared_confidence(self.estimates()) {
            Some(confidence) => format!("{confidence} confidence interval"),
            None => "confidence interval".to_owned(),
        }
    }

    /// The labels of the values that all entries share.
    pub fn shared_values(&self) -> Vec<String> {
        // A column that was to get panels or series, but has just one value, would be stated nowhere else.
        let matched = self.comparison.iter().flat_map(|comparison| &comparison.matched_columns);
        let unnamed = matched.filter(|column| !self.options.named_columns().contains(&column.as_str()));
        let columns = self.options.facet.iter().chain(&self.options.by).chain(unnamed);
        let mut labels = self.design.shared.clone();
        labels.extend(columns.filter_map(|column| self.design.constant_label(column)));
        labels
    }

    /// A sentence about the trials that broke the safety property, if any did.
    pub fn unsafe_trials(&self) -> Option<String> {
        // The rows of one run at one point share their trials.
        let of_run = |row: &Row| Some(((row.point.key(), row.run()), row.violations.filter(|&count| count > 0)?));
        let runs: BTreeMap<_, u64> = self.design.rows().filter_map(of_run).collect();
        let trials: u128 = runs.values().copied().map(u128::from).sum();
        (trials > 0).then(|| format!("{} trial(s) broke the safety property.", count(trials)))
    }

    /// A sentence about the rows that could not be shown, if there are any.
    pub fn caveat(&self) -> Option<String> {
        if self.left_out == 0 {
            return None;
        }
        let columns: Vec<_> = self.options.needed_columns().collect();
        Some(format!("Left out: {} point(s) with no {}.", self.left_out, columns.join(" or ")))
    }
}

/// Whether a row has a value for each axis and for the scale.
fn can_be_shown(row: &Row, options: &Options) -> bool {
    let has_columns = options.needed_columns().all(|column| Level::of(row, column).is_given());
    has_columns && options.scale.as_ref().is_none_or(|scale| scale.at(row).is_some())
}

/// The growth law that the protocols declare, if the size varies and all rows have the same law. Otherwise 1.
fn default_scale(design: &Design<'_>) -> Scale {
    let size_varies = design.factor(SIZE).is_some_and(|sizes| sizes.distinct().len() > 1);
    match declared_law(design.entries[0].row) {
        Some(law) if size_varies && design.rows().all(|row| declared_law(row) == Some(law)) => law.into(),
        _ => Scale::default(),
    }
}

fn declared_law(row: &Row) -> Option<Law> {
    if row.is_probability() {
        return None;
    }
    row.growth().map(|growth| growth.law)
}

/// What a row estimates of the measure with this `title`, such as `mean time` or `probability that time ≤ 20`.
fn statistic_label(row: &Row, title: &str) -> String {
    let written = |time: Number| match &row.time_expression {
        Some(expression) => with_size_symbol(&expression.to_string()),
        None => time.to_string(),
    };
    match row.statistic {
        Statistic::Within(time) => format!("probability that {title} ≤ {}", written(time)),
        Statistic::Beyond(time) => format!("probability that {title} > {}", written(time)),
        Statistic::Quantile(level) => format!("{level} quantile of {title}"),
        Statistic::At(time) => format!("mean {title} at t = {}", written(time)),
        Statistic::Mean if row.measure_kind() == MeasureKind::StableShare => title.to_owned(),
        Statistic::Mean if row.is_of_long_run() => format!("mean {title} (steps)"),
        Statistic::Mean if row.is_probability() => format!("probability of \"{title}\""),
        Statistic::Mean if row.is_rate() => title.to_owned(),
        Statistic::Mean | Statistic::StdDev => format!("mean {title}"),
    }
}
