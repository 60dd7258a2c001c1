//! Claims as lines in a figure.

use std::collections::BTreeSet;

use super::chart::{Key, Place, Shape, Stroke};
use super::plot::Subject;
use crate::model::{Assertion, Claim, Domain, Formula, Number, Point, Relation, Scope};
use crate::report::table::display::{published, short_source};
use crate::report::table::published::find_claim;

/// Values that differ by less than this share are drawn as one.
const SAME: f64 = 1e-9;

/// A claim that takes more lines than this in one panel is drawn only on request.
const MAX_LINES: usize = 2;

/// Nor is one drawn unasked that lies beyond the data by more than this factor.
const FARTHEST: f64 = 2.0;

/// A claim's line is worked out at about this many places along x.
const SMOOTH: usize = 100;

/// Which of the claims that apply are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Selection {
    /// All but the bounds that another improves on, and the lines that would repeat others or crowd the panel.
    #[default]
    Tightest,
    All,
    Named(Vec<String>),
}

impl Selection {
    /// Reads `all`, `none` or some ids. The error gives the remedy.
    pub fn parse(items: &[String], claims: &[Claim]) -> Result<Self, String> {
        let known = |item: &String| find_claim(item, claims, &["all", "none"]).map(|claim| claim.id.clone());
        match items {
            [word] if word.eq_ignore_ascii_case("all") => Ok(Self::All),
            [word] if word.eq_ignore_ascii_case("none") => Ok(Self::Named(Vec::new())),
            _ => items.iter().map(known).collect::<Result<_, _>>().map(Self::Named),
        }
    }
}

/// The claims' lines of one figure.
pub struct Lines<'a> {
    subject: &'a Subject<'a>,
    /// The column along the horizontal axis.
    x: &'a str,
    /// Whether the horizontal axis has names, between which no line can run.
    by_name: bool,
    /// The places among the claims of those that have a line, in the order of their patterns.
    drawn: Vec<usize>,
    applying: BTreeSet<usize>,
    /// The series that each claim has a line for, and the claims that have several lines in one panel.
    series: BTreeSet<(usize, usize)>,
    several: BTreeSet<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(subject: &'a Subject<'a>, x: &'a str, by_name: bool) -> Self {
        Self {
            subject,
            x,
            by_name,
            drawn: Vec::new(),
            applying: BTreeSet::new(),
            series: BTreeSet::new(),
            several: BTreeSet::new(),
        }
    }

    /// What a claim says of an entry, on the figure's scale.
    fn value(&self, claim: &Claim, entry: usize) -> Option<f64> {
        let (row, formula) = (self.subject.row(entry), claim.formula()?);
        let applies = row.measure == claim.measure && claim.scope(&row.point) != Scope::Outside;
        applies.then(|| formula.constant * formula.unit_at(&row.point) / self.subject.divisor(entry))
    }

    /// What a claim says at a point that was not run, on the figure's scale.
    fn value_between(&self, claim: &Claim, point: &Point) -> Option<f64> {
        let formula = claim.formula().filter(|_| claim.scope(point) != Scope::Outside)?;
        let divisor = self.subject.scale.at_size(point.n(), |column| Some(point.get(column)?.number()?.to_f64()))?;
        Some(formula.constant * formula.unit_at(point) / divisor)
    }

    /// A claim's `curve` through the entries of a `series`, with the places between them filled in.
    ///
    /// A straight line from one entry to the next would state values that the claim does not have. Where those
    /// cannot be worked out, as along a derived column, the line is broken unless it is level.
    fn filled_in(&self, claim: &Claim, series: &[(usize, f64)], curve: &[Place]) -> Vec<Place> {
        let description = self.subject.row(series[0].0).point.description();
        let is_parameter = |column: &str| description.parameter(column).is_some();
        let can_compute = is_parameter(self.x) && self.subject.scale.column().is_none_or(is_parameter);
        if self.by_name || !can_compute && level(curve).is_some() {
            return curve.to_vec();
        }
        let steps = SMOOTH.div_ceil(series.len());
        let mut filled = vec![curve[0]];
        for (pair, places) in series.windows(2).zip(curve.windows(2)) {
            let [before, after] = [pair[0].0, pair[1].0].map(|entry| &*self.subject.row(entry).point);
            if places.iter().all(|place| place.1.is_finite()) && steps > 1 {
                if can_compute {
                    let between = points_between(before, after, self.x, steps);
                    let place = |point: &Point| {
                        (point.number(self.x).to_f64(), self.value_between(claim, point).unwrap_or(f64::NAN))
                    };
                    filled.extend(between.iter().map(place));
                } else {
                    filled.push((places[0].0.midpoint(places[1].0), f64::NAN));
                }
            }
            filled.push(places[1]);
        }
        filled
    }

    /// The lines of a panel, whose series are given by number, and as entries with their places along x.
    pub fn through(&mut self, panel: &[(usize, Vec<(usize, f64)>)]) -> Vec<Shape> {
        let claims = self.subject.material.claims;
        let mut curves = Vec::<(usize, Vec<Place>)>::new();
        let tightest = self.subject.plot.claims == Selection::Tightest;
        let value = |&(entry, _): &(usize, f64)| {
            let row = self.subject.row(entry);
            Some(row.mean().or(row.interval().map(|interval| interval.low))? / self.subject.divisor(entry))
        };
        let placed = || panel.iter().flat_map(|(_, series)| series);
        let (least, most) = placed().filter_map(value).fold((f64::INFINITY, 0.0f64), |(a, b), y| (a.min(y), b.max(y)));
        for (number, series) in panel {
            let curve =
                |claim| series.iter().map(|&(entry, x)| (x, self.value(claim, entry).unwrap_or(f64::NAN))).collect();
            let mut own: Vec<(usize, Vec<Place>)> = claims.iter().map(curve).enumerate().collect();
            own.retain(|(_, curve)| curve.iter().any(|place| place.1.is_finite()));
            self.applying.extend(own.iter().map(|(index, _)| index));
            self.series.extend(own.iter().map(|(index, _)| (*index, *number)));
            let wanted = |(index, curve): &&(usize, Vec<Place>)| match &self.subject.plot.claims {
                Selection::All => true,
                Selection::Named(ids) => ids.contains(&claims[*index].id),
                Selection::Tightest => {
                    let is_ringed = |(&(entry, _), &(_, y)): (&(usize, f64), &Place)| {
                        let exact = self.subject.row(entry).exact_digits();
                        y.is_nan() || exact.is_some_and(|exact| same(y, exact / self.subject.divisor(entry)))
                    };
                    let is_equality = matches!(claims[*index].assertion, Assertion::Mean(Relation::Equals, _));
                    !(is_equality && series.iter().zip(curve).all(is_ringed)
                        || own.iter().any(|(other, theirs)| improves(&claims[*other], theirs, &claims[*index], curve)))
                }
            };
            for (index, curve) in own.iter().filter(wanted) {
                let known: Vec<Place> = curve.iter().copied().filter(|place| place.1.is_finite()).collect();
                // A claim far from the data would squeeze it flat, and one about a single point says little.
                let is_near = known.iter().all(|(_, y)| (least / FARTHEST..=most * FARTHEST).contains(y));
                if tightest && (!is_near || known.len() == 1 && !self.by_name) {
                    continue;
                }
                let agrees = |theirs: &[Place]| {
                    let both =
                        known.iter().filter_map(|(x, y)| Some((*y, theirs.iter().find(|place| place.0 == *x)?.1)));
                    let mut both = both.chain(level(curve).zip(level(theirs))).peekable();
                    both.peek().is_some() && both.all(|(ours, theirs)| same(ours, theirs))
                };
                match curves.iter_mut().find(|(other, theirs)| (other == index || tightest) && agrees(theirs)) {
                    Some((other, theirs)) if other == index => {
                        let filled = self.filled_in(&claims[*index], series, curve);
                        let own_range = known[0].0..=known[known.len() - 1].0;
                        theirs.extend(filled.iter().filter(|place| own_range.contains(&place.0)));
                        theirs.sort_by(|a, b| a.0.total_cmp(&b.0));
                        theirs.dedup_by_key(|place| place.0);
                    }
                    Some(_) => {}
                    None => curves.push((*index, self.filled_in(&claims[*index], series, curve))),
                }
            }
        }
        let (first, last) = placed().fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), &(_, x)| (a.min(x), b.max(x)));
        let mut shapes = Vec::new();
        for (index, curve) in &curves {
            let lines = curves.iter().filter(|(other, _)| other == index).count();
            if !tightest || lines <= MAX_LINES {
                self.several.extend((lines > 1).then_some(*index));
                let reaches = |place: Option<&Place>, end: f64| {
                    place
                        .is_some_and(|place| (place.0 - end).abs() < if self.by_name { 0.7 } else { f64::MIN_POSITIVE })
                };
                let spans = reaches(curve.first(), first) && reaches(curve.last(), last);
                shapes.extend(self.line(*index, curve, spans));
            }
        }
        shapes
    }

    /// Only a curve that `spans` the panel's points may run from edge to edge.
    fn line(&mut self, claim: usize, curve: &[Place], spans: bool) -> Vec<Shape> {
        if !self.drawn.contains(&claim) {
            self.drawn.push(claim);
        }
        let stroke = Stroke::Claim(self.drawn.iter().take_while(|&&other| other != claim).count());
        let dash = |&(x, y): &Place| Shape::Line(stroke, vec![(x.round() - 0.4, y), (x.round() + 0.4, y)]);
        match level(curve).filter(|_| spans) {
            Some(level) => vec![Shape::Level(stroke, level)],
            // On an axis of names the series stand a fraction apart, and the claim is for the whole name.
            None if self.by_name => curve.iter().map(dash).collect(),
            None => {
                let piece = |places: &[Place]| match *places {
                    [(x, y)] => Shape::Line(stroke, vec![(0.97 * x, y), (1.03 * x, y)]),
                    _ => Shape::Line(stroke, places.to_vec()),
                };
                curve.split(|place| !place.1.is_finite()).filter(|places| !places.is_empty()).map(piece).collect()
            }
        }
    }

    /// The legend's entries, which say so if a claim is about only some of the series with these `labels`.
    pub fn keys(&self, labels: &[String]) -> Vec<Key> {
        let key = |(pattern, &index): (usize, &usize)| {
            let claim = &self.subject.material.claims[index];
            let own: Vec<_> =
                self.series.range((index, 0)..(index + 1, 0)).map(|&(_, series)| labels[series].as_str()).collect();
            let whose = match own.len() {
                count if count == labels.len() => String::new(),
                ..=3 => format!(", for {}", own.join("; ")),
                count => format!(", for {count} of the series"),
            };
            let each = if self.several.contains(&index) { ", at each one's value" } else { "" };
            let label =
                format!("{}: {} [{}]{whose}{each}", self.formula(claim), claim.statement, short_source(&claim.source));
            Key::stroke(Stroke::Claim(pattern), &label)
        };
        self.drawn.iter().enumerate().map(key).collect()
    }

    /// What a claim says. A unit that comes to N² in all the rows is called that.
    fn formula(&self, claim: &Claim) -> String {
        let is_square = |formula: &&Formula| {
            let mut points = self.subject.factors.entries.iter().map(|(_, row)| &row.point);
            points.all(|point| {
                claim.scope(point) == Scope::Outside || same(formula.unit_at(point), (point.n() as f64).powi(2))
            })
        };
        let unit = claim.formula().filter(|formula| formula.unit.starts_with("N²")).filter(is_square);
        unit.map_or(published(claim), |formula| published(claim).replace(&formula.unit, "N²"))
    }

    /// Names the claims that apply and were left out unasked.
    pub fn remark(&self) -> Option<String> {
        let left_out = self.applying.iter().filter(|index| !self.drawn.contains(index));
        let ids: Vec<_> = left_out.map(|&index| self.subject.material.claims[index].id.as_str()).collect();
        let unasked = self.subject.plot.claims == Selection::Tightest && !ids.is_empty();
        unasked
            .then(|| format!("--claims can add these, which are looser or would crowd the figure: {}", ids.join(", ")))
    }
}

/// Up to `steps` − 1 points that lie between two, along a parameter.
fn points_between(before: &Point, after: &Point, parameter: &str, steps: usize) -> Vec<Point> {
    let [low, high] = [before, after].map(|point| point.number(parameter).to_f64());
    let domain = before.description().parameter(parameter).map(|declared| &declared.domain);
    let number = |step: usize| {
        let share = step as f64 / steps as f64;
        // Steps of one ratio suit a logarithmic axis, and are fine enough on a linear one.
        let value = if low > 0.0 { low * (high / low).powf(share) } else { high * share };
        match domain {
            Some(&Domain::Whole { odd, .. }) => Some(Number::whole(value as u64 | u64::from(odd))),
            _ => format!("{value:.5e}").parse().ok(),
        }
    };
    let mut numbers: Vec<Number> = (1..steps).filter_map(number).collect();
    numbers.retain(|number| low < number.to_f64() && number.to_f64() < high);
    numbers.dedup();
    let values = numbers.into_iter().filter_map(|number| domain?.admit(number).ok());
    values.map(|value| before.toward(after, parameter, &value)).collect()
}

fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= SAME * a.abs()
}

/// The one value of a curve that has it everywhere.
fn level(curve: &[Place]) -> Option<f64> {
    curve.iter().all(|place| same(place.1, curve[0].1)).then_some(curve[0].1)
}

/// Whether one bound is tighter than another wherever that applies.
fn improves(one: &Claim, ours: &[Place], other: &Claim, theirs: &[Place]) -> bool {
    let sign = match (&one.assertion, &other.assertion) {
        (Assertion::Mean(Relation::AtMost, _), Assertion::Mean(Relation::AtMost, _)) => 1.0,
        (Assertion::Mean(Relation::AtLeast, _), Assertion::Mean(Relation::AtLeast, _)) => -1.0,
        _ => return false,
    };
    ours.iter().zip(theirs).all(|(ours, theirs)| theirs.1.is_nan() || sign * ours.1 < sign * theirs.1)
}
