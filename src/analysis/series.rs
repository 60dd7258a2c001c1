//! Rows that differ only in their size, and the growth law that they follow.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::model::{Cell, Fallback, Point, SIZE, Statistic};
use crate::stats::{Exponent, Fit, FittedTerm, Interval, Law, Trend};
use crate::sweep::{ArgumentColumn, ColumnType, Row, Table};

/// One measure at several sizes, with everything else the same.
#[derive(Clone, Debug)]
pub struct Series<'a> {
    /// The rows, by increasing size.
    pub rows: Vec<&'a Row>,
    /// Whether the parameters that follow the size by default do so here.
    follows_size: bool,
}

/// A law fitted to a series.
#[derive(Clone, Debug)]
pub struct SeriesFit {
    /// The series' largest row, which stands for it.
    pub row: Row,
    follows_size: bool,
    /// The fit of the law that was asked for, else of the protocol's own, else of the best or the nearest.
    pub fit: Fit,
    /// Whether the fit's constant can be trusted.
    pub quality: Quality,
    /// The law that the data single out, if they do.
    pub best: Option<Law>,
    /// The exponent over the sampled sizes, if a power fits them.
    pub exponent: Option<Exponent>,
}

/// Whether a fit's constant can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// The law fits, and its constant has an interval.
    Good,
    /// The law fits, but it is not the protocol's own, and the data do not show that it is the right one.
    Unclear,
    /// The law does not fit.
    Poor,
}

impl Quality {
    /// How tables write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Unclear => "unclear",
            Self::Poor => "poor",
        }
    }
}

impl<'a> Series<'a> {
    /// Sorts the sampled means into series, in the order of their first rows.
    pub fn group(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Self> {
        let (mut all, mut places) = (Vec::<Self>::new(), HashMap::new());
        for row in rows.into_iter().filter(|row| row.statistic == Statistic::Mean && row.is_sampled()) {
            let point = &*row.point;
            let mut followers =
                point.settings().filter(|(parameter, _)| parameter.fallback == Fallback::Size).peekable();
            let follows = followers.peek().is_some() && followers.all(|(_, value)| value == point.value(SIZE));
            // With 8 ids, N = 8 belongs both to the series with 8 ids and to that with N ids.
            for follows_size in [false, true].into_iter().take(1 + usize::from(follows)) {
                let fixed =
                    point.settings().filter(|(p, _)| p.name != SIZE && !(follows_size && p.fallback == Fallback::Size));
                let key = (
                    point.description().name.as_str(),
                    &row.measure,
                    row.run(),
                    fixed.map(|(p, value)| (p.name.as_str(), value)).collect::<Vec<_>>(),
                );
                let place = *places.entry(key).or_insert(all.len());
                if place == all.len() {
                    all.push(Self { rows: Vec::new(), follows_size });
                }
                all[place].rows.push(row);
            }
        }
        all.iter_mut().for_each(|series| series.rows.sort_by_key(|row| row.point.n()));
        all
    }

    /// The point with the largest size.
    pub fn largest(&self) -> &'a Row {
        self.rows[self.rows.len() - 1]
    }

    /// The means that have an honest standard error, and what the protocol says of their growth.
    pub fn trend(&self) -> Trend {
        // A law for N ids is not that of 8 ids, although it is declared at N = 8.
        let declared =
            self.largest().growth().filter(|growth| self.rows.iter().all(|row| row.growth().as_ref() == Some(growth)));
        Trend::new(self.rows.iter().filter_map(|row| row.observation()).collect(), declared)
    }

    /// Fits `law`, or without one the protocol's own or the best. There is no fit to too few sizes.
    pub fn analyse(&self, law: Option<Law>) -> Option<SeriesFit> {
        let trend = self.trend();
        let best = trend.best_law();
        let named = law.or(trend.declared_law()).or(best);
        let fit = trend.fit(named.or_else(|| trend.nearest_law())?)?;
        let exponent = trend.exponent(best.unwrap_or(fit.law));
        let quality = match fit.is_good() {
            false => Quality::Poor,
            true if named.is_some_and(|law| trend.follows(law)) => Quality::Good,
            true => Quality::Unclear,
        };
        Some(SeriesFit { row: self.largest().clone(), follows_size: self.follows_size, fit, quality, best, exponent })
    }

    /// The series' parameters as a command would give them.
    pub fn label(&self) -> String {
        let (first, last) = (&self.rows[0].point, &self.largest().point);
        last.key().replacen(&format!("--n {}", last.n()), &format!("--n {}..{}", first.n(), last.n()), 1)
    }
}

/// The sizes to which a term applies, if not to all.
fn condition(term: &FittedTerm) -> String {
    term.class.map_or(String::new(), |class| format!(" if N mod {} = {}", class.period, class.remainder))
}

impl SeriesFit {
    /// What to say if there is no fit at all.
    pub const TOO_FEW: &str = "a fit needs sampled means at more sizes, each uncensored and with an upper limit; run more values of n, more trials, or no cut";

    /// A fit to each series among the rows that has enough sizes; see [`Series::analyse`].
    pub fn all<'a>(rows: impl IntoIterator<Item = &'a Row>, law: Option<Law>) -> Vec<Self> {
        Series::group(rows).par_iter().filter_map(|series| series.analyse(law)).collect()
    }

    /// The point with the largest size.
    pub fn point(&self) -> &Point {
        &self.row.point
    }

    /// The chance that each of its intervals misses.
    fn alpha(&self) -> f64 {
        1.0 - self.row.sampling.confidence
    }

    /// The interval of the law's constant, if it has one.
    pub fn interval(&self) -> Option<Interval> {
        (self.quality == Quality::Good).then(|| self.fit.leading.interval(self.alpha()))
    }

    /// The interval of the exponent, if there is one.
    pub fn exponent_interval(&self) -> Option<Interval> {
        self.exponent.map(|exponent| exponent.alpha.interval(self.alpha()))
    }

    /// The fitted lower-order terms, with their coefficients as `format` writes them.
    pub fn lower_order(&self, format: impl Fn(f64) -> String) -> String {
        let describe = |term: &FittedTerm| {
            let sign = if term.coefficient < 0.0 { "−" } else { "" };
            let law = term.law.to_string();
            // 3 times 1/N is written 3/N.
            let factor = law.strip_prefix('1').map_or_else(|| format!(" {law}"), str::to_owned);
            format!("{sign}{}{factor}{}", format(term.coefficient.abs()), condition(term))
        };
        self.fit.lower_order.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// The columns that tell the series apart.
    pub fn identify(fits: &[Self]) -> Table {
        let mut table = Table::of_parameters(fits.iter().map(Self::point), fits, |fit, name| {
            let follows = fit.follows_size
                && fit.point().description().parameter(name).is_some_and(|p| p.fallback == Fallback::Size);
            if follows { Cell::from(SIZE) } else { fit.row.cell(name) }
        });
        table.columns.retain(|column| column.name != SIZE);
        let follows = |name: &str| {
            fits.iter()
                .any(|fit| fit.point().description().parameter(name).is_some_and(|p| p.fallback == Fallback::Size))
        };
        table
            .columns
            .iter_mut()
            .filter(|column| follows(&column.name))
            .for_each(|column| column.kind = ColumnType::Text);
        table.add("seed", ColumnType::Whole, fits, |fit| fit.row.sampling.seed);
        table.add("measure", ColumnType::Text, fits, |fit| fit.row.measure.as_str());
        table
    }

    /// The table of fits, with every column at full precision.
    pub fn table(fits: &[Self]) -> Table {
        let mut table = Self::identify(fits);
        table.add("law", ColumnType::Text, fits, |f| f.fit.law.name());
        table.add("constant", ColumnType::Real, fits, |f| f.fit.leading.value);
        table.add("std_error", ColumnType::Real, fits, |f| f.fit.leading.std_error);
        table.add("ci_low", ColumnType::Real, fits, |f| Some(f.interval()?.low));
        table.add("ci_high", ColumnType::Real, fits, |f| f.interval()?.high);
        table.add("confidence", ColumnType::Real, fits, |f| f.row.sampling.confidence);
        table.add("lower_order", ColumnType::Text, fits, |f| f.lower_order(|value| value.to_string()));
        table.add("sizes", ColumnType::Whole, fits, |f| f.fit.sizes.len() as u64);
        table.add("n_min", ColumnType::Whole, fits, |f| f.fit.smallest_size());
        table.add("n_max", ColumnType::Whole, fits, |f| f.fit.largest_size());
        table.add("chi_squared", ColumnType::Real, fits, |f| f.fit.chi_squared);
        table.add("freedom", ColumnType::Whole, fits, |f| f.fit.freedom as u64);
        table.add("p_value", ColumnType::Real, fits, |f| f.fit.p_value());
        table.add("quality", ColumnType::Text, fits, |f| f.quality.name());
        table.add("best_law", ColumnType::Text, fits, |f| f.best.map(Law::name));
        table.add("exponent", ColumnType::Real, fits, |f| Some(f.exponent?.alpha.value));
        table.add("exponent_low", ColumnType::Real, fits, |f| Some(f.exponent_interval()?.low));
        table.add("exponent_high", ColumnType::Real, fits, |f| f.exponent_interval()?.high);
        table.add("exponent_n_min", ColumnType::Whole, fits, |f| Some(f.exponent?.smallest_size));
        table.add("exponent_n_max", ColumnType::Whole, fits, |f| Some(f.exponent?.largest_size));
        table.add("truncation", ColumnType::Real, fits, |f| f.interval().map(|_| f.fit.leading.truncation));
        table.add("law_power", ColumnType::Real, fits, |f| f.fit.law.power);
        table.add("law_log_power", ColumnType::Real, fits, |f| f.fit.law.log_power);
        for place in 0..fits.iter().map(|f| f.fit.lower_order.len()).max().unwrap_or(0) {
            let number = place + 1;
            table.add(&format!("term_{number}"), ColumnType::Text, fits, |f| {
                f.fit.lower_order.get(place).map(|term| term.law.name() + &condition(term))
            });
            table.add(&format!("coefficient_{number}"), ColumnType::Real, fits, |f| {
                f.fit.lower_order.get(place).map(|term| term.coefficient)
            });
        }
        for column in ArgumentColumn::all(fits.iter().map(Self::point)) {
            table.add(&column.name(), ColumnType::Real, fits, |f| column.value(f.point()));
        }
        table
    }
}
