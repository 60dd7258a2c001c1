//! What turns a point's tallies into rows, without the protocol.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::row::{Evidence, Quantiles, Row};
use crate::model::{Cell, Exact, MeasureKind, Model, Number, Point, Statistic, Tallies};
use crate::stats::{Interval, Moments, Tally, quantile_ranks};
use crate::sweep::Sampling;

/// What a protocol said about one point. Stored with the tallies, it keeps them readable when the protocol changes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct PointMetadata {
    /// The derived columns, by name.
    #[cfg_attr(feature = "store", serde(default, skip_serializing_if = "crate::is_default"))]
    pub derived: BTreeMap<String, Cell>,
    /// Whether trials check a safety property.
    #[cfg_attr(feature = "store", serde(default, skip_serializing_if = "crate::is_default"))]
    pub monitored: bool,
    /// The trials in a block.
    pub block_size: u64,
    /// One for each measure.
    pub measures: Vec<MeasureMetadata>,
    /// Exact values, by the label of their statistic.
    #[cfg_attr(feature = "store", serde(default, skip_serializing_if = "BTreeMap::is_empty"))]
    pub exact: BTreeMap<String, Exact>,
    /// The protocol's [`exact_version`](crate::model::Description::exact_version) when those were computed.
    #[cfg_attr(feature = "store", serde(default = "first_version"))]
    pub exact_version: u32,
}

#[cfg(feature = "store")]
fn first_version() -> u32 {
    1
}

#[cfg(feature = "store")]
fn one_tick() -> [f64; 2] {
    [1.0; 2]
}

#[cfg(feature = "store")]
fn is_one_tick(ticks_per_unit: &[f64; 2]) -> bool {
    *ticks_per_unit == one_tick()
}

/// What a protocol said about one measure at one point.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct MeasureMetadata {
    /// Two factors whose product is the ticks in a unit.
    #[cfg_attr(feature = "store", serde(default = "one_tick", skip_serializing_if = "is_one_tick"))]
    pub ticks_per_unit: [f64; 2],
    /// Whether the rules allow only one value.
    #[cfg_attr(feature = "store", serde(default, skip_serializing_if = "crate::is_default"))]
    pub certain: bool,
    /// How long rare trials last, in ticks. [`Tally::MAX`] stands for ever, since JSON has no infinity.
    pub tail_scale: f64,
}

impl MeasureMetadata {
    /// What a protocol says about its measure at `index`.
    pub fn of(model: &dyn Model, index: usize) -> Self {
        Self {
            ticks_per_unit: model.ticks_per_unit(index).map(Number::to_f64),
            certain: model.is_certain(index),
            tail_scale: model.tail_scale(index).min(Tally::MAX as f64),
        }
    }

    /// How long rare trials last, in the measure's unit.
    pub fn tail_in_units(&self) -> f64 {
        if self.tail_scale < Tally::MAX as f64 { self.units(self.tail_scale) } else { f64::INFINITY }
    }

    /// A number of ticks in the measure's unit.
    pub fn units(&self, ticks: f64) -> f64 {
        ticks / self.ticks_per_unit[0] / self.ticks_per_unit[1]
    }
}

/// The levels of the columns `median`, `p90` and `p99`.
pub(crate) fn usual_levels() -> [Number; 3] {
    [50, 90, 99].map(|percent| Number::fraction(percent, 100))
}

impl PointMetadata {
    /// The result rows: of the `tallies`, or without any of the exact values.
    pub fn rows(&self, point: &Arc<Point>, sampling: &Arc<Sampling>, tallies: Option<&Tallies>) -> Vec<Row> {
        let description = point.description();
        let mut derived: Vec<Cell> = description
            .derived
            .iter()
            .map(|column| self.derived.get(&column.name).cloned().unwrap_or_default())
            .collect();
        while derived.pop_if(|cell| *cell == Cell::Empty).is_some() {}
        let mut rows = Vec::with_capacity(1);
        for (index, (measure, facts)) in description.measures.iter().zip(&self.measures).enumerate() {
            let exact = |statistic: Statistic| self.exact.get(&statistic.label(&measure.name)).copied();
            let sample = tallies.and_then(|tallies| Some(Sample::new(tallies.measures().get(index)?, facts, sampling)));
            if sample.as_ref().is_some_and(|sample| sample.trials == 0) {
                continue;
            }
            for statistic in
                sampling.statistics(measure).filter(|&statistic| sample.is_some() || exact(statistic).is_some())
            {
                let digits = |other| exact(other)?.digits().filter(|_| statistic == Statistic::Mean);
                let has_spread = statistic == Statistic::Mean && measure.kind.has_distribution();
                let [median, p90, p99] = usual_levels().map(|level| match &sample {
                    Some(sample) => has_spread.then(|| sample.quantile(level))?,
                    None => digits(Statistic::Quantile(level)),
                });
                let max = sample.as_ref().filter(|_| has_spread).and_then(|sample| sample.tally.max());
                rows.push(Row {
                    point: point.clone(),
                    derived: derived.clone(),
                    measure: statistic.label(&measure.name),
                    measure_index: index,
                    statistic,
                    sampling: sampling.clone(),
                    trials: sample.as_ref().map_or(0, |sample| sample.trials),
                    censored: sample.as_ref().map_or(0, |sample| sample.tally.censored()),
                    violations: tallies.filter(|_| self.monitored).map(Tallies::violations),
                    first_bad: tallies.and_then(Tallies::first_bad),
                    evidence: match (&sample, measure.kind) {
                        (None, _) => Evidence::Exact(digits(Statistic::StdDev)),
                        (Some(sample), MeasureKind::Rate) => sample.rate(),
                        (Some(sample), MeasureKind::Indicator) if statistic == Statistic::Mean => sample.probability(),
                        (Some(sample), _) => sample.evidence(statistic),
                    },
                    quantiles: Quantiles { median, p90, p99, max: max.map(|ticks| facts.units(ticks as f64)) },
                    exact: exact(statistic),
                    search_rank: None,
                });
            }
        }
        rows
    }
}

/// One measure's trials.
struct Sample<'a> {
    tally: &'a Tally,
    trials: u64,
    facts: &'a MeasureMetadata,
    alpha: f64,
    within: BTreeMap<Number, crate::stats::Proportion>,
}

impl<'a> Sample<'a> {
    fn new(tally: &'a Tally, facts: &'a MeasureMetadata, sampling: &Sampling) -> Self {
        let within = sampling.limits().into_iter().zip(tally.within()).collect();
        Self { tally, trials: tally.count(), facts, alpha: 1.0 - sampling.confidence, within }
    }

    fn quantile(&self, level: Number) -> Option<f64> {
        let above = Number::whole_part_of_product([Number::ONE.minus(level)?, Number::whole(self.trials), Number::ONE]);
        self.tally.ranked(self.trials - above).map(|(low, high)| self.facts.units(low.midpoint(high) as f64))
    }

    /// The interval between two order statistics, in ticks.
    fn quantile_interval(&self, level: f64) -> Interval {
        let (low, high) = quantile_ranks(self.trials, level, self.alpha);
        let least =
            if low == 0 { 0 } else { self.tally.ranked(low).map_or_else(|| self.tally.hidden_from(), |cell| cell.0) };
        Interval { low: least as f64, high: self.tally.ranked(high).map(|cell| cell.1 as f64) }
    }

    /// What it says of one over its mean.
    fn rate(&self) -> Evidence {
        match self.evidence(Statistic::Mean) {
            _ if self.tally.censored() > 0 => Evidence::Limits(Interval { low: 0.0, high: None }),
            Evidence::Certain(time) => Evidence::Certain(time.recip()),
            Evidence::Mean(moments) => Evidence::Mean(moments.reciprocal()),
            other => other,
        }
    }

    /// What it says of the chance of a 1.
    fn probability(&self) -> Evidence {
        match self.evidence(Statistic::Mean) {
            certain @ Evidence::Certain(_) => certain,
            _ => Evidence::Share(self.tally.ones()),
        }
    }

    fn evidence(&self, statistic: Statistic) -> Evidence {
        let units = |ticks| self.facts.units(ticks);
        let evidence = match statistic {
            Statistic::Within(limit) => self.within.get(&limit).copied().map(Evidence::Share),
            Statistic::Beyond(limit) => self.within.get(&limit).map(|share| Evidence::Share(share.complement())),
            Statistic::Quantile(level) => {
                Some(Evidence::Quantile(self.quantile(level), self.quantile_interval(level.to_f64()).map(units)))
            }
            Statistic::Mean | Statistic::StdDev => self.tally.moments().map(|moments| {
                match self.facts.certain && self.tally.censored() == 0 && moments.std_dev == 0.0 {
                    true => Evidence::Certain(units(moments.mean)),
                    false => Evidence::Mean(Moments { tail_scale: self.facts.tail_in_units(), ..moments.map(units) }),
                }
            }),
        };
        evidence.unwrap_or(Evidence::None)
    }
}
