//! Result rows from a Parquet table of them, for folders that were copied without their parts.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Graphs;
use super::frame::decode;
use crate::error::{InputError, Result};
use crate::model::{Cell, Exact, MeasureKind, Point, Registry, Statistic};
use crate::stats::{Interval, Moments, Proportion};
use crate::sweep::{Evidence, Method, Quantiles, Row, Sampling, Search, SearchRank, Sweep, Table};

/// Reads `summary.parquet` or `optima.parquet`.
pub fn read_rows(registry: &Registry, path: &Path) -> Result<Vec<Row>, InputError> {
    let refuse = |cause: String| {
        InputError::new(format!("this is not a result table as selfstab wrote it ({cause}); copy or write it again"))
            .at(path.display().to_string())
    };
    let table = std::fs::read(path).map_err(|cause| cause.to_string()).and_then(decode).map_err(refuse)?;
    let graphs = Graphs::of(&path.with_file_name(""));
    let mut points: HashMap<String, Arc<Point>> = HashMap::new();
    let mut rows = Vec::new();
    for line in (0..table.height()).map(|index| Line { table: &table, index }) {
        let key = line.cell("point").to_string();
        let point = match points.get(&key) {
            Some(point) => point.clone(),
            None if key.is_empty() => return Err(refuse("it lacks the column point".to_owned())),
            None => {
                let found =
                    Sweep::from_key(&key).points(registry).map_err(|error| error.at(path.display().to_string()));
                points.entry(key).or_insert(Arc::new(graphs.restore(found?.remove(0)))).clone()
            }
        };
        rows.push(line.row(point).ok_or_else(|| refuse(format!("row {} is incomplete", line.index + 1)))?);
    }
    for same_point in rows.chunk_by_mut(|a, b| Arc::ptr_eq(&a.point, &b.point)) {
        Row::refresh_all(same_point, registry.find(&same_point[0].point.description().name)?);
    }
    Ok(rows)
}

#[derive(Clone, Copy)]
struct Line<'a> {
    table: &'a Table,
    index: usize,
}

impl Line<'_> {
    fn cell(&self, name: &str) -> Cell {
        self.table.column(name).map(|column| column.cells[self.index].clone()).unwrap_or_default()
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.cell(name).number()
    }

    fn whole(&self, name: &str) -> Option<u64> {
        if let Cell::Whole(value) = self.cell(name) { Some(value) } else { None }
    }

    fn row(&self, point: Arc<Point>) -> Option<Row> {
        let (description, measure) = (point.description(), self.cell("measure").to_string());
        let (name, statistic) = Statistic::parse(&measure)?;
        let index = description.measure(name)?;
        let is_probability = statistic.is_probability() || description.measures[index].kind == MeasureKind::Indicator;
        let over = description.parameter(&self.cell("over").to_string());
        let rank = self.cell("optimum").to_string();
        let sampling = Arc::new(Sampling::parse(&self.cell("settings").to_string()).ok()?);
        Some(Row {
            derived: description.derived.iter().map(|column| self.cell(&column.name)).collect(),
            measure_index: index,
            statistic,
            sampling: sampling.clone(),
            trials: self.whole("trials").unwrap_or(0),
            censored: self.whole("censored").unwrap_or(0),
            violations: self.whole("violations"),
            first_bad: self.cell("replay").to_string().rsplit(' ').next().and_then(|trial| trial.parse().ok()),
            evidence: self.evidence(statistic, is_probability, sampling.method)?,
            quantiles: Quantiles {
                median: self.number("median"),
                p90: self.number("p90"),
                p99: self.number("p99"),
                max: self.number("max"),
            },
            exact: self.number("exact_error").map(|error| Exact { value: self.number("exact").unwrap_or(0.0), error }),
            search_rank: over.map(|over| SearchRank {
                search: Arc::new(Search {
                    over: over.name.clone(),
                    measure: description.measures[index].name.clone(),
                    values: (self.cell("searched") != Search::WHOLE_RANGE.into())
                        .then(|| self.cell("searched_values").to_string()),
                }),
                best: rank.starts_with("best"),
                is_minimum: rank != SearchRank::DEFAULT,
                edge: rank.ends_with("edge"),
            }),
            measure: measure.clone(),
            point: point.clone(),
        })
    }

    fn evidence(&self, statistic: Statistic, is_probability: bool, method: Method) -> Option<Evidence> {
        if method == Method::Exact {
            return Some(Evidence::Exact(self.number("std_dev")));
        }
        let (trials, mean, std_dev) = (self.whole("trials")?, self.number("mean"), self.number("std_dev"));
        let Some(low) = self.number("ci_low") else { return Some(Evidence::None) };
        let interval = Interval { low, high: self.number("ci_high") };
        Some(match (statistic, mean) {
            (Statistic::Quantile(_), _) => Evidence::Quantile(mean, interval),
            (_, None) => Evidence::Limits(interval),
            (_, Some(value)) if std_dev == Some(0.0) => Evidence::Certain(value),
            (_, Some(share)) if is_probability => {
                Evidence::Share(Proportion { hits: (share * trials as f64).round() as u64, undecided: 0, trials })
            }
            (_, Some(mean)) => Evidence::Mean(Moments {
                count: trials,
                mean,
                std_dev: std_dev.unwrap_or(0.0),
                skewness: self.number("skewness").unwrap_or(0.0),
                tail_scale: self.number("tail_scale").unwrap_or(0.0),
            }),
        })
    }
}
