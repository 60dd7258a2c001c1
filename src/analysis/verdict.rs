//! Judging claims by result rows.

use std::fmt::{self, Display};

use rayon::prelude::*;

use super::Series;
use crate::model::{Assertion, Claim, Relation, Scope};
use crate::stats::{Interval, Law, Trend};
use crate::sweep::{ColumnType, Evidence, Row, SearchRank, Table};

/// The chance that a whole run calls any true claim violated.
pub const FALSE_ALARMS: f64 = 0.001;

/// The chance that a growth law holds for a series that has a substantial faster term.
const FALSE_PASSES: f64 = 0.001;

/// What the samples say of a claim, from the least to the most pressing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// No point meets its conditions.
    #[default]
    NotApplicable,
    /// It needs a fit, and there is no good one over enough sizes.
    Undecided,
    /// Every interval lies inside it.
    Holds,
    /// No interval lies outside it.
    Consistent,
    /// An interval lies outside it.
    Violated,
}

/// A claim and what became of it.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The protocol that it belongs to; none for a user's own.
    pub protocol: Option<String>,
    /// The claim.
    pub claim: Claim,
    /// The verdict.
    pub verdict: Verdict,
    /// How many points or series it was tested on.
    pub tests: usize,
    /// How many of those have its verdict.
    pub agreeing: usize,
    /// The test to show. For a bound it is the one that comes closest to breaking it.
    /// For an equality it is the most precise of those that have its verdict.
    pub decisive: Option<Test>,
    /// A point at which a bound is undecided only because its interval lacks a limit.
    pub open_at: Option<String>,
    /// The points that it excepts.
    pub exceptions: Vec<String>,
}

/// One point or series held against a claim.
#[derive(Clone, Debug, Default)]
pub struct Test {
    /// The point or series.
    pub at: String,
    /// The estimate, in the claim's unit.
    pub value: Option<f64>,
    /// Its interval, widened for the whole run.
    pub interval: Option<Interval>,
    /// The exact value at that point, in the claim's unit.
    pub exact: Option<f64>,
    /// The value of the claim's unit there.
    pub unit: Option<f64>,
    /// What was found, for a claim that is not about a number.
    pub found: Option<String>,
    law: Option<Law>,
    verdict: Verdict,
}

/// Judges each claim, given with the protocol that it is limited to, by the rows that it covers.
/// A claim about an optimum is judged by the `optima` instead.
pub fn judge(claims: &[(Option<String>, Claim)], rows: &[Row], optima: &[Row]) -> Vec<Judgement> {
    let cases: Vec<_> = claims
        .par_iter()
        .map(|(protocol, claim)| {
            Case::new(
                protocol.as_deref(),
                claim,
                if let Assertion::Optimum { .. } = claim.assertion { optima } else { rows },
            )
        })
        .collect();
    // Claims about one row share its interval, so it can raise only one false alarm among them.
    let mut judged = vec![false; rows.len()];
    cases
        .iter()
        .filter(|case| !matches!(case.claim.assertion, Assertion::Optimum { .. }))
        .flat_map(|case| &case.rows)
        .for_each(|&(index, _)| judged[index] = true);
    let intervals =
        judged.iter().filter(|&&judged| judged).count() + cases.iter().map(|case| case.series.len()).sum::<usize>();
    let alpha = FALSE_ALARMS / intervals.max(1) as f64;
    let widened: Vec<_> =
        rows.par_iter().zip(judged).map(|(row, judged)| judged.then(|| row.interval_at(alpha)).flatten()).collect();
    cases.into_par_iter().map(|case| case.judge(&widened, alpha)).collect()
}

/// A claim and what it is to be tested on.
struct Case<'a> {
    protocol: Option<&'a str>,
    claim: &'a Claim,
    rows: Vec<(usize, &'a Row)>,
    series: Vec<Series<'a>>,
    exceptions: Vec<String>,
}

impl<'a> Case<'a> {
    fn new(protocol: Option<&'a str>, claim: &'a Claim, all: &'a [Row]) -> Self {
        let (mut rows, mut exceptions) = (Vec::new(), Vec::new());
        let concerned = |(_, row): &(usize, &Row)| {
            let fits = match &claim.assertion {
                Assertion::Exact => {
                    matches!(row.evidence, Evidence::Mean(_) | Evidence::Share(_))
                        && row.exact_digits().is_some_and(|exact| exact > 0.0)
                }
                Assertion::Optimum { over, .. } => {
                    let is_best = |s: &SearchRank| s.best && s.search.is_of_whole_range() && s.search.over == *over;
                    !row.is_sampled() && row.search_rank.as_ref().is_some_and(is_best)
                }
                _ => true,
            };
            fits && (claim.measure.is_empty() || row.measure == claim.measure)
                && protocol.is_none_or(|name| name == row.point.description().name)
        };
        for (index, row) in all.iter().enumerate().filter(concerned) {
            match claim.scope(&row.point) {
                Scope::Inside => rows.push((index, row)),
                Scope::Exception => exceptions.push(row.point.key()),
                Scope::Outside => {}
            }
        }
        let by_series = matches!(claim.assertion, Assertion::Limit(..) | Assertion::Growth(_));
        let series = if by_series { Series::group(rows.drain(..).map(|(_, row)| row)) } else { Vec::new() };
        Self { protocol, claim, rows, series, exceptions }
    }

    fn judge(self, widened: &[Option<Interval>], alpha: f64) -> Judgement {
        let at_points = |relation, constant: (f64, f64), unit: &dyn Fn(&Row) -> f64| {
            let test = |&(index, row): &(usize, &Row)| {
                let test = Test::of(row.point.key(), [row.mean(), row.exact_digits()], widened[index]?, unit(row))
                    .against(relation, constant);
                Some(if row.is_sampled() { test } else { Test { value: None, interval: None, ..test } })
            };
            (self.rows.iter().filter_map(test).collect(), relation)
        };
        let (tests, relation): (Vec<Test>, _) = match &self.claim.assertion {
            Assertion::Mean(relation, formula) => {
                at_points(*relation, (formula.constant, formula.tolerance), &|row| formula.unit_at(&row.point))
            }
            Assertion::Exact => {
                at_points(Relation::Equals, (1.0, 0.0), &|row| row.exact.map_or(1.0, |exact| exact.value))
            }
            Assertion::Limit(relation, formula, law) => {
                let test = |series: &Series<'_>| {
                    let trend = series.trend();
                    // A limit of 0 does not say that this is the law, so only a law that is known can refute it.
                    let can_judge =
                        formula.constant != 0.0 || trend.declared_law().or_else(|| trend.best_law()) == Some(*law);
                    let leading = trend.constant(*law).filter(|_| can_judge)?;
                    let point = &series.largest().point;
                    let unit = formula.unit_at(point) / law.at(point.n() as f64);
                    Some(
                        Test::of(series.label(), [Some(leading.value), None], leading.interval(alpha), unit)
                            .against(*relation, (formula.constant, formula.tolerance)),
                    )
                };
                (self.series.iter().filter_map(test).collect(), *relation)
            }
            Assertion::Growth(law) => {
                (self.series.iter().filter_map(|series| growth(series, *law, alpha)).collect(), Relation::AtMost)
            }
            Assertion::Optimum { over, test, .. } => {
                (optimum(&self.rows, over, *test).into_iter().collect(), Relation::Equals)
            }
        };
        let nearness = |test: &Test| match (relation, test.interval) {
            // A sampled test comes before an exact one, since its point may have both values.
            (_, None) => test.law.map(|law| law.power + 1e-3 * law.log_power).or(test.exact).unwrap_or(0.0) - 1e9,
            (Relation::AtMost, Some(interval)) => interval.low,
            (Relation::AtLeast, Some(interval)) => -interval.high.unwrap_or(f64::INFINITY),
            (Relation::Equals, Some(interval)) => interval.low - interval.high.unwrap_or(f64::INFINITY),
        };
        let verdict = tests.iter().map(|test| test.verdict).max();
        // A point with too few trials keeps a bound from holding, but says little of how near the bound is.
        let is_open = |test: &&Test| {
            relation == Relation::AtMost
                && test.verdict == Verdict::Consistent
                && test.interval.is_some_and(|interval| interval.high.is_none())
        };
        let is_bound = relation != Relation::Equals && self.claim.formula().is_some();
        let can_be_shown = |test: &&Test| match verdict {
            Some(Verdict::Violated) => test.verdict == Verdict::Violated,
            _ => is_bound || Some(test.verdict) == verdict,
        };
        let decisive = tests.iter().filter(can_be_shown).max_by(|a, b| nearness(a).total_cmp(&nearness(b))).cloned();
        let untested =
            if self.rows.is_empty() && self.series.is_empty() { Verdict::NotApplicable } else { Verdict::Undecided };
        Judgement {
            protocol: self.protocol.map(str::to_owned),
            claim: self.claim.clone(),
            verdict: verdict.unwrap_or(untested),
            tests: tests.len(),
            agreeing: tests.iter().filter(|test| Some(test.verdict) == verdict).count(),
            open_at: tests.iter().find(is_open).map(|test| test.at.clone()),
            decisive,
            exceptions: self.exceptions,
        }
    }
}

impl Test {
    /// An estimate, its exact value and its interval, in a claim's `unit`.
    fn of(at: String, values: [Option<f64>; 2], interval: Interval, unit: f64) -> Self {
        let [value, exact] = values.map(|value| value.map(|value| value / unit));
        Self {
            at,
            value,
            exact,
            interval: Some(interval.map(|limit| limit / unit)),
            unit: Some(unit),
            ..Self::default()
        }
    }

    fn against(self, relation: Relation, (constant, tolerance): (f64, f64)) -> Self {
        // An exact value and a formula for it can differ by their rounding.
        let slack = tolerance.max(1e-11) * constant.abs();
        let is_near = |limit: f64| (limit - constant).abs() <= slack;
        let inside = self.interval.is_some_and(|interval| is_near(interval.low) && interval.high.is_some_and(is_near));
        let above = self.interval.is_some_and(|interval| interval.low > constant + slack);
        let below = self.interval.and_then(|interval| interval.high).is_some_and(|high| high < constant - slack);
        let verdict = match (relation, above, below) {
            (Relation::Equals, ..) if inside => Verdict::Holds,
            (_, false, false) => Verdict::Consistent,
            (Relation::AtMost, false, true) | (Relation::AtLeast, true, false) => Verdict::Holds,
            _ => Verdict::Violated,
        };
        Self { verdict, ..self }
    }
}

type OptimumTest = fn(&[(u64, f64)]) -> Option<bool>;

fn optimum(rows: &[(usize, &Row)], over: &str, test: OptimumTest) -> Option<Test> {
    let mut best: Vec<_> = rows.iter().map(|(_, row)| (row.point.n(), row.point.number(over).to_f64())).collect();
    best.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    best.dedup_by_key(|(n, _)| *n);
    let verdict = if test(&best)? { Verdict::Holds } else { Verdict::Violated };
    let mut shown = best.clone();
    // Of a run of sizes with one best value, the last says it all.
    shown.reverse();
    shown.dedup_by_key(|(_, value)| *value);
    let found = shown.iter().rev().map(|(n, value)| format!("{n}: {value:.3}")).collect::<Vec<_>>().join(", ");
    Some(Test {
        at: format!("N = {}..{}", best.first()?.0, best.last()?.0),
        found: Some(found),
        verdict,
        ..Test::default()
    })
}

/// Judges that a series grows no faster than the `claimed` law, if its sizes can tell laws apart.
fn growth(series: &Series<'_>, claimed: Law, alpha: f64) -> Option<Test> {
    let trend = Some(series.trend()).filter(Trend::can_compare_laws)?;
    let verdict = if trend.outgrows(claimed, alpha) {
        Verdict::Violated
    } else if trend.stays_within(claimed, 2.0 * FALSE_PASSES) {
        Verdict::Holds
    } else {
        Verdict::Consistent
    };
    let best = trend.best_law().filter(|&best| match verdict {
        Verdict::Violated => best > claimed,
        Verdict::Holds => best <= claimed,
        _ => true,
    });
    let found = match (best, verdict) {
        (Some(Law::Bounded), _) => "best law: bounded".to_owned(),
        (Some(law), _) => format!("best law: {law}"),
        (None, Verdict::Violated) => "faster growth".to_owned(),
        (None, Verdict::Holds) => "no faster growth".to_owned(),
        (None, _) => "law unclear".to_owned(),
    };
    Some(Test { at: series.label(), law: best, found: Some(found), verdict, ..Test::default() })
}

impl Judgement {
    /// Whether it applies, or else is the user's own, who must learn that it does not.
    pub fn is_worth_showing(&self) -> bool {
        let is_own = self.protocol.is_none() && !matches!(self.claim.assertion, Assertion::Exact);
        is_own || self.verdict != Verdict::NotApplicable
    }

    /// The table of verdicts, with every column at full precision.
    pub fn table<'a>(all: &'a [Self]) -> Table {
        let test = |judgement: &'a Self| judgement.decisive.as_ref();
        let mut table = Table::default();
        table.add("protocol", ColumnType::Text, all, |j| j.protocol.as_deref());
        table.add("id", ColumnType::Text, all, |j| j.claim.id.as_str());
        table.add("claim", ColumnType::Text, all, |j| j.claim.statement.as_str());
        table.add("measure", ColumnType::Text, all, |j| j.claim.measure.as_str());
        table.add("relation", ColumnType::Text, all, |j| j.claim.assertion.sign());
        table.add("published", ColumnType::Real, all, |j| j.claim.formula().map(|formula| formula.constant));
        table.add("unit", ColumnType::Text, all, |j| match &j.claim.assertion {
            Assertion::Growth(law) => law.to_string(),
            Assertion::Exact => "exact value".to_owned(),
            Assertion::Optimum { says, .. } => (*says).to_owned(),
            Assertion::Mean(_, formula) | Assertion::Limit(_, formula, _) => formula.unit.clone(),
        });
        table.add("measured", ColumnType::Real, all, |j| test(j)?.value);
        table.add("ci_low", ColumnType::Real, all, |j| test(j)?.interval.map(|interval| interval.low));
        table.add("ci_high", ColumnType::Real, all, |j| test(j)?.interval?.high);
        table.add("exact", ColumnType::Real, all, |j| test(j)?.exact);
        table.add("found", ColumnType::Text, all, |j| test(j)?.found.as_deref());
        table.add("verdict", ColumnType::Text, all, |j| j.verdict.to_string());
        table.add("decided_at", ColumnType::Text, all, |j| test(j).map(|test| test.at.as_str()));
        table.add("tests", ColumnType::Whole, all, |j| j.tests as u64);
        table.add("exceptions", ColumnType::Text, all, |j| (!j.exceptions.is_empty()).then(|| j.exceptions.join("; ")));
        table.add("source", ColumnType::Text, all, |j| j.claim.source.as_str());
        table.add("unit_value", ColumnType::Real, all, |j| test(j)?.unit);
        table
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["not applicable", "no verdict", "holds", "consistent", "violated"][*self as usize])
    }
}
