//! An axis with round ticks.

use crate::report::digits::significant;

/// A range of values, and the ticks along it.
#[derive(Clone, Debug)]
pub struct Axis {
    log: bool,
    /// The ends, as logarithms on a logarithmic axis.
    from: f64,
    to: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis with a margin around the `values` that it can show, and at most `most` ticks.
    pub fn around(values: impl Iterator<Item = f64>, log: bool, most: usize) -> Self {
        let shown = values.map(|value| if log { value.log10() } else { value }).filter(|value| value.is_finite());
        let (least, greatest) = shown
            .fold(None, |range: Option<(f64, f64)>, v| Some(range.map_or((v, v), |(a, b)| (a.min(v), b.max(v)))))
            .unwrap_or((0.0, 1.0));
        let spread = greatest - least;
        let margin = if spread > 1e-9 * greatest.abs() {
            0.05 * spread
        } else if log || least == 0.0 {
            0.5
        } else {
            0.1 * least.abs()
        };
        let (from, to) = (least - margin, greatest + margin);
        let ticks = if log { log_ticks(from, to, most) } else { even_ticks(from, to, most) };
        let scientific = ticks.iter().any(|tick| *tick != 0.0 && !(1e-4..1e6).contains(&tick.abs()));
        Self { log, from, to, ticks: ticks.into_iter().map(|tick| (tick, label(tick, scientific))).collect() }
    }

    /// How far along the axis a value lies, from 0 to 1; `None` if the axis cannot show it.
    pub fn share(&self, value: f64) -> Option<f64> {
        let share = (if self.log { value.log10() } else { value } - self.from) / (self.to - self.from);
        (0.0..=1.0).contains(&share).then_some(share)
    }
}

fn even_ticks(from: f64, to: f64, most: usize) -> Vec<f64> {
    let finest = (to - from) / most as f64;
    let power = 10f64.powf(finest.log10().floor());
    let step =
        [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power).into_iter().find(|&step| step >= finest).unwrap_or(finest);
    ((from / step).ceil() as i64..=(to / step).floor() as i64).map(|multiple| multiple as f64 * step).collect()
}

fn log_ticks(from: f64, to: f64, most: usize) -> Vec<f64> {
    let within = |digits: &[f64], stride: i32| {
        let decades = (from.floor() as i32..=to.ceil() as i32).filter(|decade| decade % stride == 0);
        let ticks = decades.flat_map(|decade| digits.iter().map(move |digit| digit * 10f64.powi(decade)));
        ticks.filter(|tick| (from..=to).contains(&tick.log10())).collect::<Vec<_>>()
    };
    let dense = [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0][..], &[1.0, 2.0, 5.0], &[1.0, 3.0]].map(|digits| within(digits, 1));
    if dense[0].len() < 3 {
        return even_ticks(10f64.powf(from), 10f64.powf(to), most);
    }
    dense
        .into_iter()
        .chain((1..).map(|stride| within(&[1.0], stride)))
        .find(|ticks| ticks.len() <= most)
        .unwrap_or_default()
}

fn label(tick: f64, scientific: bool) -> String {
    let text = format!("{tick:.11e}");
    let plain = match text.split_once('e') {
        Some((mantissa, exponent)) if scientific && tick != 0.0 => {
            let raised = exponent
                .chars()
                .map(|c| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻'));
            let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
            format!(
                "{}10{}",
                if mantissa == "1" { String::new() } else { format!("{mantissa}×") },
                raised.collect::<String>()
            )
        }
        _ => significant(tick, 12),
    };
    plain.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], log: bool) -> String {
        Axis::around(values.iter().copied(), log, 7)
            .ticks
            .into_iter()
            .map(|(_, label)| label)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn ticks_are_round_on_any_range() {
        assert_eq!(labels(&[0.1, 0.9], false), "0.2 0.4 0.6 0.8");
        assert_eq!(labels(&[3.0, 999.0], true), "3 10 30 100 300 1000");
        assert_eq!(labels(&[1e-9, 0.0, 1.0], true), "10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 10⁰");
        assert_eq!(labels(&[11.0, 14.0], true), "11 11.5 12 12.5 13 13.5 14");
        assert_eq!(labels(&[12.0], false), "11 11.5 12 12.5 13");
    }
}
