//! An axis: a range that covers some values, with round ticks whose labels do not collide.

use crate::report::digits::{round_up, significant};
use crate::report::figure::chart::{Dimension, Spacing, Tick};
use crate::report::figure::text::text_width;

/// The distance in points from the outermost value to the end of an axis, which is room for a marker or an arrow.
const PADDING: f64 = 12.0;

/// On a short axis, the padding at each end takes no more than this share.
const MAX_PADDING_SHARE: f64 = 0.12;

/// Where a category's name needs a margin of its own, it keeps this many characters at each end.
const KEPT_AT_EACH_END: usize = 11;

/// An axis aims for at most this many ticks, and for fewer until their labels fit.
const MAX_TICKS: usize = 9;

/// A tick counts as within the range if it misses by this share of a step, so that an end at 0.3 has its tick.
const ROUNDING: f64 = 1e-9;

/// A range of values, and the ticks along it.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub is_log: bool,
    /// The lower end, as a logarithm on a logarithmic axis.
    start: f64,
    /// The upper end, in the same form.
    end: f64,
    pub ticks: Vec<Tick>,
    /// Whether the labels of a horizontal axis must read upward to fit.
    pub has_rotated_labels: bool,
}

/// The room that an axis has on the page, in points.
#[derive(Clone, Copy)]
pub struct AxisRoom {
    length: f64,
    pub is_horizontal: bool,
    font_size: f64,
}

impl AxisRoom {
    pub fn horizontal(length: f64, font_size: f64) -> Self {
        Self { length, is_horizontal: true, font_size }
    }

    pub fn vertical(length: f64, font_size: f64) -> Self {
        Self { length, is_horizontal: false, font_size }
    }

    /// How far apart two ticks with these labels must be.
    fn min_distance(self, first: &str, second: &str) -> f64 {
        if self.is_horizontal {
            text_width(first, self.font_size).midpoint(text_width(second, self.font_size)) + self.font_size
        } else {
            1.9 * self.font_size
        }
    }
}

/// The smallest and the largest of some values. For a logarithmic axis they are logarithms.
#[derive(Clone, Copy)]
pub struct Extent {
    min: f64,
    max: f64,
}

/// The extent of no values.
impl Default for Extent {
    fn default() -> Self {
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

impl Extent {
    /// Widens it to cover a value, if an axis of this `spacing` has a place for that.
    pub fn include(&mut self, value: f64, spacing: &Spacing) {
        let coordinate = if *spacing == Spacing::Log { value.log10() } else { value };
        if coordinate.is_finite() {
            *self = self.union(Self { min: coordinate, max: coordinate });
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn spread(self) -> f64 {
        self.max - self.min
    }

    /// What to add at each end of an axis that is `length` points long, in the unit of the values.
    fn padding(self, length: f64, is_log: bool) -> f64 {
        let is_single_value = self.spread() <= 1e-9 * self.max.abs();
        if !is_single_value {
            let share = (PADDING / length).min(MAX_PADDING_SHARE);
            self.spread() * share / (1.0 - 2.0 * share)
        } else if is_log || self.min == 0.0 {
            0.5
        } else {
            0.1 * self.min.abs()
        }
    }
}

impl Axis {
    /// An axis with the range of a `dimension`, and as many ticks as read well. Its open ends cover the `extent`.
    pub fn new(extent: Extent, dimension: &Dimension, room: AxisRoom) -> Self {
        let tick = |index: usize, label: &str| Tick { value: index as f64, label: label.to_owned() };
        match &dimension.spacing {
            Spacing::Names(names) => {
                let ticks = names.iter().enumerate().map(|(index, name)| tick(index, name));
                Self::categorical(ticks.collect(), room.is_horizontal, room)
            }
            Spacing::Steps(steps) => {
                let admitted = steps.iter().enumerate().filter(|(_, step)| !dimension.range.excludes(step.value));
                Self::categorical(admitted.map(|(index, step)| tick(index, &step.label)).collect(), false, room)
            }
            Spacing::Linear | Spacing::Whole | Spacing::Log => Self::numeric(extent, dimension, room),
        }
    }

    fn numeric(
        mut extent: Extent,
        Dimension { spacing, range, natural_ticks, .. }: &Dimension,
        room: AxisRoom,
    ) -> Self {
        for end in range.low.into_iter().chain(range.high) {
            extent.include(end, spacing);
        }
        if extent.min > extent.max {
            extent = Extent { min: 0.0, max: 1.0 };
        }
        let is_log = *spacing == Spacing::Log;
        let padding = extent.padding(room.length, is_log);
        let start = if range.low.is_some() { extent.min } else { extent.min - padding };
        let end = if range.high.is_some() { extent.max } else { extent.max + padding };
        let mut axis = Self { is_log, start, end, ticks: Vec::new(), has_rotated_labels: false };
        if range.is_open() && natural_ticks.len() > 2 {
            axis.ticks =
                labelled(natural_ticks.iter().copied().filter(|&value| axis.covers(value)).collect(), extent, true);
            if axis.ticks.len() > 2 && axis.labels_fit(room) {
                return axis;
            }
            axis.ticks.clear();
        }
        for max_count in (1..=MAX_TICKS).rev() {
            let mut values = match spacing {
                Spacing::Log => log_ticks(start, end, max_count),
                Spacing::Whole if end - start >= 1.0 => linear_ticks(start, end, max_count, 1.0),
                _ => linear_ticks(start, end, max_count, 0.0),
            };
            if extent.min >= 0.0 {
                // The padding may reach below zero, where the quantity has no meaning.
                values.retain(|&value| value >= 0.0);
            }
            // A single tick would give no scale, which is worse than labels that stand close.
            if values.len() < 2 && !axis.ticks.is_empty() {
                break;
            }
            axis.ticks = labelled(values, extent, is_log);
            if axis.labels_fit(room) {
                break;
            }
        }
        axis
    }

    /// An axis with a category at each of some `ticks`, which stand at consecutive whole numbers.
    ///
    /// If the labels would collide, they are rotated where it `may_rotate` them. If they still would, some are skipped.
    fn categorical(mut ticks: Vec<Tick>, may_rotate: bool, room: AxisRoom) -> Self {
        let category_length = room.length / ticks.len() as f64;
        let widest = ticks.iter().map(|tick| room.min_distance(&tick.label, &tick.label)).fold(0.0, f64::max);
        let needed_side_by_side = widest - room.font_size / 2.0;
        let has_rotated_labels = may_rotate && needed_side_by_side > category_length;
        let are_stacked = has_rotated_labels || !room.is_horizontal;
        if are_stacked {
            ticks.iter_mut().for_each(|tick| tick.label = abbreviated(&tick.label));
        }
        let needed = if are_stacked { 1.2 * room.font_size } else { needed_side_by_side };
        let stride = (needed / category_length).ceil().max(1.0) as usize;
        let start = ticks.first().map_or(0.0, |first| first.value) - 0.5;
        let end = start + ticks.len() as f64;
        Self { is_log: false, start, end, ticks: ticks.into_iter().step_by(stride).collect(), has_rotated_labels }
    }

    fn labels_fit(&self, room: AxisRoom) -> bool {
        self.ticks.array_windows().all(|[lower, upper]| match (self.share(lower.value), self.share(upper.value)) {
            (Some(from), Some(to)) => (to - from) * room.length >= room.min_distance(&lower.label, &upper.label),
            _ => true,
        })
    }

    /// How far along the axis a value lies, if its scale has a place for that. Within its range this is from 0 to 1.
    pub fn share(&self, value: f64) -> Option<f64> {
        let coordinate = if self.is_log { value.log10() } else { value };
        let share = (coordinate - self.start) / (self.end - self.start);
        share.is_finite().then_some(share)
    }

    /// Whether a value lies within its range.
    pub fn covers(&self, value: f64) -> bool {
        self.share(value).is_some_and(|share| (0.0..=1.0).contains(&share))
    }

    /// The value that lies at a `share` of the way along it.
    pub fn value_at(&self, share: f64) -> f64 {
        let coordinate = self.start + share * (self.end - self.start);
        if self.is_log { 10f64.powf(coordinate) } else { coordinate }
    }

    /// The width of its widest label.
    pub fn label_width(&self, font_size: f64) -> f64 {
        self.ticks.iter().map(|tick| text_width(&tick.label, font_size)).fold(0.0, f64::max)
    }
}

/// A long name without its middle. The end stays, because similar names mostly differ there.
fn abbreviated(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= 2 * KEPT_AT_EACH_END + 1 {
        return name.to_owned();
    }
    let head = &characters[..KEPT_AT_EACH_END];
    let tail = &characters[characters.len() - KEPT_AT_EACH_END..];
    head.iter().chain(&['…']).chain(tail).collect()
}

/// The multiples of a round step between `start` and `end`. The step divides that range into at most `max_count` parts.
fn linear_ticks(start: f64, end: f64, max_count: usize, min_step: f64) -> Vec<f64> {
    let step = round_up(((end - start) / max_count as f64).max(min_step));
    let first = (start / step - ROUNDING).ceil() as i64;
    let last = (end / step + ROUNDING).floor() as i64;
    (first..=last).map(|multiple| multiple as f64 * step).collect()
}

/// The densest pattern of at most `max_count` round values whose logarithms lie between `start` and `end`.
fn log_ticks(start: f64, end: f64, max_count: usize) -> Vec<f64> {
    /// The ticks within one decade, from the densest pattern to the sparsest.
    const PATTERNS: [&[f64]; 3] = [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0]];
    /// A pattern is used in each decade whose exponent is a multiple of a stride. No `f64` needs a longer one.
    const STRIDES: [i32; 10] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];

    let ticks_of = |pattern: &[f64], stride: i32| {
        let mut ticks = Vec::new();
        for exponent in (start.floor() as i32..=end.ceil() as i32).filter(|exponent| exponent % stride == 0) {
            ticks.extend(pattern.iter().map(|mantissa| mantissa * 10f64.powi(exponent)));
        }
        ticks.retain(|tick| (start - ROUNDING..=end + ROUNDING).contains(&tick.log10()));
        ticks
    };
    if ticks_of(PATTERNS[0], 1).len() < 3 {
        // Over so short a range, the axis is nearly linear.
        return linear_ticks(10f64.powf(start), 10f64.powf(end), max_count, 0.0);
    }
    let within_decades = PATTERNS.into_iter().map(|pattern| ticks_of(pattern, 1));
    let whole_decades = STRIDES.into_iter().map(|stride| ticks_of(&[1.0], stride));
    within_decades.chain(whole_decades).find(|ticks| ticks.len() <= max_count).unwrap_or_default()
}

/// Ticks at some `values`. On a linear axis, their labels have the same number of decimals.
fn labelled(values: Vec<f64>, extent: Extent, is_log: bool) -> Vec<Tick> {
    let has_exponents = needs_exponents(&values, extent, is_log);
    let decimals_of = |&value: &f64| plain_label(value).split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let decimals = values.iter().map(decimals_of).max().unwrap_or(0);
    let label = |value: f64| {
        if has_exponents {
            scientific_label(value)
        } else if is_log || value == 0.0 {
            plain_label(value)
        } else {
            format!("{value:.decimals$}").replace('-', "−")
        }
    };
    values.into_iter().map(|value| Tick { value, label: label(value) }).collect()
}

/// Whether the labels of some ticks should have exponents.
fn needs_exponents(ticks: &[f64], extent: Extent, is_log: bool) -> bool {
    let has_long_label = ticks.iter().any(|&tick| tick != 0.0 && !(1e-4..1e6).contains(&tick.abs()));
    // Small differences between large values are easier to see without an exponent.
    let is_narrow = !is_log && extent.spread() <= 0.01 * extent.max.abs() && (1e-4..1e12).contains(&extent.max);
    has_long_label && !is_narrow
}

/// A number with a real minus sign.
fn plain_label(value: f64) -> String {
    significant(value, 12).replace('-', "−")
}

/// A number such as `2×10⁻⁵` or `10⁶`.
fn scientific_label(value: f64) -> String {
    let text = format!("{value:.11e}");
    let Some((mantissa, exponent)) = text.split_once('e') else { return plain_label(value) };
    let exponent: String = exponent.chars().map(superscript).collect();
    match mantissa.trim_end_matches('0').trim_end_matches('.') {
        _ if value == 0.0 => plain_label(value),
        "1" => format!("10{exponent}"),
        mantissa => format!("{}×10{exponent}", mantissa.replace('-', "−")),
    }
}

/// The raised form of a digit or a minus sign.
fn superscript(character: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    character.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], spacing: Spacing) -> String {
        let mut extent = Extent::default();
        values.iter().for_each(|&value| extent.include(value, &spacing));
        let axis = Axis::new(extent, &Dimension::new("", spacing), AxisRoom::vertical(130.0, 8.0));
        let labels: Vec<_> = axis.ticks.into_iter().map(|tick| tick.label).collect();
        labels.join(" ")
    }

    #[test]
    fn ticks_are_round_on_any_range() {
        assert_eq!(labels(&[0.1, 0.9], Spacing::Linear), "0.2 0.4 0.6 0.8");
        assert_eq!(labels(&[3.0, 999.0], Spacing::Log), "3 10 30 100 300 1000");
        assert_eq!(labels(&[1e-9, 0.0, 1.0], Spacing::Log), "10⁻¹⁰ 10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 10⁰");
        assert_eq!(labels(&[11.0, 14.0], Spacing::Log), "11 11.5 12 12.5 13 13.5 14");
        assert_eq!(labels(&[12.0], Spacing::Linear), "11.0 11.5 12.0 12.5 13.0");
    }
}
