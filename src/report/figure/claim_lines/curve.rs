//! What one claim says along one series, on the figure's scale.

use crate::model::{Assertion, Claim, Domain, Number, Point, Relation};
use crate::report::figure::chart::Position;
use crate::report::figure::data::PlotData;
use crate::report::figure::style::{Colour, SeriesStyle};

/// Values that differ by less than this share are drawn as one.
const TOLERANCE: f64 = 1e-9;

/// A curve is worked out at about this many positions along x.
const SMOOTH_POSITIONS: usize = 100;

/// The entries of one series in one panel, from left to right.
pub struct PlacedSeries {
    /// The index of the series in the whole figure.
    pub index: usize,
    pub style: SeriesStyle,
    pub entries: Vec<PlacedEntry>,
}

/// An entry and its horizontal coordinate.
#[derive(Clone, Copy)]
pub struct PlacedEntry {
    pub entry: usize,
    pub x: f64,
}

/// The values of one claim, from left to right.
#[derive(Clone)]
pub(super) struct ClaimCurve<'a> {
    /// The index of the claim among those that can be drawn.
    pub claim_index: usize,
    pub claim: &'a Claim,
    /// The indices of the series that it is for.
    pub series: Vec<usize>,
    /// The colour of the series that it is for, unless those have several.
    pub colour: Option<Colour>,
    /// The value is NaN where the claim does not apply, which breaks the line.
    pub positions: Vec<Position>,
}

impl<'a> ClaimCurve<'a> {
    /// The curve of a claim with one position for each entry of a series, if it applies to any of them.
    pub fn new(data: &PlotData<'a>, claim_index: usize, series: &PlacedSeries) -> Option<Self> {
        let claim = &data.material.claims[claim_index];
        let position = |at: &PlacedEntry| (at.x, value_at_entry(data, claim, at.entry).unwrap_or(f64::NAN));
        let colour = Some(series.style.colour);
        let curve = Self {
            claim_index,
            claim,
            series: vec![series.index],
            colour,
            positions: series.entries.iter().map(position).collect(),
        };
        let applies = curve.known().next().is_some();
        applies.then_some(curve)
    }

    pub fn id(&self) -> &String {
        &self.claim.id
    }

    /// The positions at which the claim applies.
    pub fn known(&self) -> impl Iterator<Item = Position> {
        self.positions.iter().copied().filter(|(_, y)| y.is_finite())
    }

    /// The curve's value, if it has the same one everywhere.
    pub fn constant_value(&self) -> Option<f64> {
        let (_, first) = self.positions[0];
        self.positions.iter().all(|&(_, y)| nearly_equal(y, first)).then_some(first)
    }

    /// Whether the claim is an equality that only repeats the exact values of its `series`.
    pub fn repeats_exact_values(&self, data: &PlotData<'_>, series: &PlacedSeries) -> bool {
        let is_equality = matches!(self.claim.assertion, Assertion::Mean(Relation::Equals, _));
        let is_exact = |entry, y| data.scaled_exact(entry).is_some_and(|exact| nearly_equal(y, exact));
        let mut pairs = series.entries.iter().zip(&self.positions);
        is_equality && pairs.all(|(at, &(_, y))| y.is_nan() || is_exact(at.entry, y))
    }

    /// Whether this is a tighter bound than `other`, of the same series, wherever `other` applies.
    pub fn is_tighter_than(&self, other: &Self) -> bool {
        let is_tighter: fn(f64, f64) -> bool = match (&self.claim.assertion, &other.claim.assertion) {
            (Assertion::Mean(Relation::AtMost, _), Assertion::Mean(Relation::AtMost, _)) => {
                |ours, theirs| ours < theirs
            }
            (Assertion::Mean(Relation::AtLeast, _), Assertion::Mean(Relation::AtLeast, _)) => {
                |ours, theirs| ours > theirs
            }
            _ => return false,
        };
        let mut pairs = self.positions.iter().zip(&other.positions);
        pairs.all(|(&(_, ours), &(_, theirs))| theirs.is_nan() || is_tighter(ours, theirs))
    }

    /// Whether the two curves can be compared somewhere, and are equal wherever they can.
    pub fn coincides_with(&self, other: &Self) -> bool {
        let mut pairs = Vec::new();
        for (x, ours) in self.known() {
            if let Some(&(_, theirs)) = other.positions.iter().find(|&&(other_x, _)| other_x == x) {
                pairs.push((ours, theirs));
            }
        }
        // Level curves can be compared even if they have no x in common.
        pairs.extend(self.constant_value().zip(other.constant_value()));
        !pairs.is_empty() && pairs.into_iter().all(|(ours, theirs)| nearly_equal(ours, theirs))
    }

    /// Adds the positions of a curve that coincides with this one, from the first that is known to the last.
    pub fn merge(&mut self, other: &Self) {
        let Some((first_x, _)) = other.known().next() else { return };
        let Some((last_x, _)) = other.known().last() else { return };
        self.positions.extend(other.positions.iter().filter(|(x, _)| (first_x..=last_x).contains(x)));
        self.positions.sort_by(|(left, _), (right, _)| left.total_cmp(right));
        self.positions.dedup_by_key(|(x, _)| *x);
        self.colour = self.colour.filter(|_| self.colour == other.colour);
    }

    /// The curve with positions between the entries of its `series`, which runs along the column `x`.
    ///
    /// A straight line from one entry to the next would state values that the claim does not have. Where those
    /// cannot be worked out, as along a derived column, the line is broken unless it is level.
    pub fn filled_in(&self, data: &PlotData<'_>, series: &PlacedSeries, x: &str) -> Self {
        let point = |index: usize| &*data.row(series.entries[index].entry).point;
        let is_parameter = |column: &str| point(0).get(column).is_some_and(|value| value.number().is_some());
        // Along the values of an expression such as 1/n, the size changes too.
        let varies_alone = (0..series.entries.len()).all(|index| point(index).expression(x).is_none());
        let can_compute = is_parameter(x) && varies_alone && data.scale.column().is_none_or(is_parameter);
        let steps = SMOOTH_POSITIONS.div_ceil(series.entries.len());
        if steps == 1 || (!can_compute && self.constant_value().is_some()) {
            return self.clone();
        }
        let mut positions = vec![self.positions[0]];
        for (index, &[(left_x, left_y), (right_x, right_y)]) in self.positions.array_windows().enumerate() {
            let applies_at_both_ends = left_y.is_finite() && right_y.is_finite();
            if applies_at_both_ends && can_compute {
                for between in points_between(point(index), point(index + 1), x, steps) {
                    let y = value_at_point(data, self.claim, &between).unwrap_or(f64::NAN);
                    positions.push((between.number(x).to_f64(), y));
                }
            } else if applies_at_both_ends {
                positions.push((left_x.midpoint(right_x), f64::NAN));
            }
            positions.push((right_x, right_y));
        }
        Self { positions, ..self.clone() }
    }
}

pub(super) fn nearly_equal(value: f64, other: f64) -> bool {
    (value - other).abs() <= TOLERANCE * value.abs()
}

/// What a claim says of an entry, on the figure's scale.
fn value_at_entry(data: &PlotData<'_>, claim: &Claim, entry: usize) -> Option<f64> {
    let row = data.row(entry);
    if row.measure != claim.measure {
        return None;
    }
    Some(unscaled_value(claim, &row.point)? / data.divisor(entry))
}

/// What a claim says at a point that was not run, on the figure's scale.
fn value_at_point(data: &PlotData<'_>, claim: &Claim, point: &Point) -> Option<f64> {
    let value = unscaled_value(claim, point)?;
    let divisor = data.scale.at_size(point.n(), |column| Some(point.get(column)?.number()?.to_f64()))?;
    Some(value / divisor)
}

/// The value of a claim's formula at a point that meets its conditions, even if the point is one of its exceptions.
fn unscaled_value(claim: &Claim, point: &Point) -> Option<f64> {
    let formula = claim.formula()?;
    if !claim.scope(point).has_value() {
        return None;
    }
    Some(formula.constant * formula.unit_at(point))
}

/// Up to `steps` − 1 valid points that lie strictly between two, along a parameter.
fn points_between(before: &Point, after: &Point, parameter: &str, steps: usize) -> Vec<Point> {
    let Some(declared) = before.description().parameter(parameter) else { return Vec::new() };
    let low = before.number(parameter).to_f64();
    let high = after.number(parameter).to_f64();
    let number_at = |step: usize| {
        let share = step as f64 / steps as f64;
        // Steps of one ratio suit a logarithmic axis, and are fine enough on a linear one.
        let value = if low > 0.0 { low * (high / low).powf(share) } else { high * share };
        nearby_number(value, &declared.domain)
    };
    let mut numbers: Vec<Number> = (1..steps).filter_map(number_at).collect();
    numbers.retain(|number| low < number.to_f64() && number.to_f64() < high);
    numbers.dedup();
    let values = numbers.into_iter().filter_map(|number| declared.domain.admit(number).ok());
    values.filter_map(|value| before.toward(after, parameter, &value)).collect()
}

/// A number near `value` that is whole or odd if the domain needs that, and otherwise has six digits.
fn nearby_number(value: f64, domain: &Domain) -> Option<Number> {
    match domain {
        Domain::Whole { odd: true, .. } => Some(Number::whole(value as u64 | 1)),
        Domain::Whole { odd: false, .. } => Some(Number::whole(value as u64)),
        _ => format!("{value:.5e}").parse().ok(),
    }
}
