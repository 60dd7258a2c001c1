//! A measure against a parameter, with its intervals, fitted laws, exact values and claims.

use std::collections::BTreeSet;

use super::arrange::{Part, along};
use super::chart::{Chart, Dimension, Glyph, Key, Mark, Place, Shape, Spacing, Stroke, WIDE, spans};
use super::claims::Lines;
use super::plot::Subject;
use crate::analysis::{Series, SeriesFit};
use crate::error::InputError;
use crate::model::SIZE;
use crate::report::digits::to_error;
use crate::report::factors::Factor;

/// The share of a name's room that its series are spread over.
const SPREAD: f64 = 0.6;

/// Between more estimates than this, a line would show only their noise.
const MAX_JOINED: usize = 150;

/// A fitted curve has about this many pieces.
const CURVE_STEPS: u32 = 50;

impl Subject<'_> {
    pub fn means(&self, x: &Factor, remarks: &mut Vec<String>) -> Result<Chart, InputError> {
        let entries: Vec<usize> = (0..x.levels.len()).filter(|&entry| self.row(entry).interval().is_some()).collect();
        if entries.is_empty() {
            return Err(InputError::new("no trial of these points has this measure; choose another with where"));
        }
        let arrangement = self.arrange(&entries, &[x], true)?;
        let (x_axis, places) = along(x, false);
        let (by_name, count) =
            (matches!(x_axis.spacing, Spacing::Names(_) | Spacing::Steps(_)), arrangement.labels.len());
        let place = |series: usize, entry: usize| {
            places[entry] + if by_name { SPREAD * ((series as f64 + 0.5) / count as f64 - 0.5) } else { 0.0 }
        };
        let mark = |series: usize, entry: usize| {
            let (row, divisor) = (self.row(entry), self.divisor(entry));
            let interval = row.interval()?.map(|limit| limit / divisor);
            Some(Mark {
                x: place(series, entry),
                y: row.mean().map(|y| y / divisor),
                low: interval.low,
                high: interval.high,
            })
        };
        let marks: Vec<Mark> = entries.iter().filter_map(|&entry| mark(0, entry)).collect();
        // What never happened is known by its upper limit.
        let size = |mark: &Mark| mark.y.filter(|&y| y > 0.0).or(mark.high).unwrap_or(mark.low);
        // Against a logarithmic x, a linear y would make steady growth look explosive.
        let span = if x_axis.spacing == Spacing::Log { 6.0 } else { WIDE };
        let log = self.plot.log_y.unwrap_or_else(|| spans(marks.iter().map(size), span))
            && marks.iter().any(|mark| size(mark) > 0.0);
        let any_sampled = entries.iter().any(|&entry| self.row(entry).is_sampled());

        let (mut lines, mut fitted, mut any_exact) = (Lines::new(self, &x.name, by_name), Vec::new(), false);
        let y_axis = Dimension::new(self.quantity(), if log { Spacing::Log } else { Spacing::Linear });
        let mut chart = arrangement.chart([x_axis, y_axis], &self.meaning_of_bars(&marks, log), |panel| {
            let (mut back, mut front) = (Vec::new(), Vec::new());
            for (series, entries) in panel {
                let at = |entry: usize, value: f64| (place(*series, entry), value / self.divisor(entry));
                if x.name == SIZE
                    && let Some(fit) =
                        self.fit(entries).filter(|fit| fit.interval().is_some_and(|interval| interval.low > 0.0))
                {
                    back.push(Shape::Line(Stroke::Fit(*series), self.fitted_curve(&fit)));
                    fitted.push((*series, self.fitted_limit(&fit)));
                }
                let marks: Vec<_> = entries.iter().filter_map(|&entry| mark(*series, entry)).collect();
                if !by_name && marks.len() <= MAX_JOINED {
                    let path = marks.iter().map(|mark| (mark.x, mark.y.unwrap_or(f64::NAN)));
                    back.push(Shape::Line(Stroke::Series(*series), path.collect()));
                }
                let sampled = entries.iter().filter(|&&entry| {
                    // What never happened may be so rare that its exact value would stretch the axis beyond use.
                    any_sampled && !(log && self.row(entry).mean() == Some(0.0))
                });
                let exact: Vec<_> =
                    sampled.filter_map(|&entry| Some(at(entry, self.row(entry).exact_digits()?))).collect();
                any_exact |= !exact.is_empty();
                front.extend([Shape::Glyphs(Glyph::Ring(Some(*series)), exact), Shape::Marks(*series, marks)]);
            }
            let placed =
                |(series, entries): &Part| (*series, entries.iter().map(|&e| (e, place(*series, e))).collect());
            back.extend(lines.through(&panel.iter().map(placed).collect::<Vec<_>>()));
            back.into_iter().chain(front).collect()
        });

        // A series has one fitted constant only if it has one panel.
        let mut label = "fit, over the sizes used".to_owned();
        for (series, law) in fitted.iter().filter(|_| arrangement.panels.len() == 1) {
            match &mut chart.legend[0][*series].label {
                own if own.is_empty() => label = format!("fit: {law}"),
                own => *own += &format!(" (fit: {law})"),
            }
        }
        let fit = fitted.first().map(|(series, _)| Key::stroke(Stroke::Fit(*series), &label));
        chart
            .legend
            .push(fit.into_iter().chain(any_exact.then(|| Key::glyph(Glyph::Ring(None), "exact value"))).collect());
        remarks.extend(lines.remark());
        chart.legend.push(lines.keys(&arrangement.labels));
        Ok(chart)
    }

    /// The fit to the entries of one series against the size.
    pub fn fit(&self, entries: &[usize]) -> Option<SeriesFit> {
        let all = Series::group(entries.iter().map(|&entry| self.row(entry)));
        all.iter().max_by_key(|series| series.rows.len())?.analyse(None)
    }

    fn meaning_of_bars(&self, marks: &[Mark], log: bool) -> String {
        let sampled = self.factors.entries.iter().filter(|(_, row)| row.is_sampled()).count();
        if sampled == 0 {
            return "The values are exact.".to_owned();
        }
        let remarks = [
            (sampled < self.factors.entries.len(), " Exact values have none."),
            (marks.iter().any(|mark| mark.high.is_none()), " An upward arrow means that no upper limit is known."),
            (marks.iter().any(|mark| mark.y.is_none()), " A bar without a marker is for censored trials."),
            (log && marks.iter().any(|mark| mark.low <= 0.0), " A downward arrow reaches zero."),
        ];
        let remarks: String = remarks.into_iter().filter(|(needed, _)| *needed).map(|(_, text)| text).collect();
        format!("Bars are {}confidence intervals; a marker may hide a short one.{remarks}", self.confidence())
    }

    /// The fitted means on the figure's scale, from the first size used to the last.
    fn fitted_curve(&self, fit: &SeriesFit) -> Vec<Place> {
        // Terms that depend on N modulo a period are known only for the remainders that were sampled.
        let is_smooth = fit.fit.lower_order.iter().all(|term| term.class.is_none());
        let [first, last] = [fit.fit.smallest_size(), fit.fit.largest_size()].map(|n| n as f64);
        let between =
            (1..CURVE_STEPS).map(|step| (first * (last / first).powf(step as f64 / CURVE_STEPS as f64)) as u64);
        let sizes: BTreeSet<u64> = fit.fit.sizes.iter().copied().chain(between.filter(|_| is_smooth)).collect();
        let place =
            |n| Some((n as f64, fit.fit.at(n) / self.scale.at_size(n, |column| fit.row.cell(column).number())?));
        sizes.into_iter().filter_map(place).collect()
    }

    /// The limit that a fit gives, in the unit of the axis and with its interval.
    fn fitted_limit(&self, fit: &SeriesFit) -> String {
        let scale = self.scale.with_law(fit.fit.law);
        // A column that the scale divides by has one value throughout the series.
        let factor = fit.fit.law.at(fit.point().n() as f64) / scale.at(&fit.row).unwrap_or(f64::NAN);
        let half_width = factor * fit.fit.leading.half_width(1.0 - fit.row.sampling.confidence);
        let [value, error] =
            [factor * fit.fit.leading.value, half_width].map(|number| to_error(number, 3.0 * half_width));
        format!("{} → {value} ± {error}", scale.label("mean"))
    }
}
