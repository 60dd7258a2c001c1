//! A heat map: the estimates as colours, over two parameters.

use super::axes::Axes;
use crate::analysis::Estimate;
use crate::error::InputError;
use crate::report::digits::significant;
use crate::report::figure::arrange::Arrangement;
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{Dimension, LOG_AXIS_RATIO, PanelShape, Spacing, Tile, spans_ratio};
use crate::report::figure::data::PlotData;
use crate::report::figure::factor_axis::FactorAxis;

pub fn chart(data: &PlotData<'_>, axes: &Axes<'_>) -> Result<ExplainedChart, InputError> {
    let Axes { x: Some(x), y: Some(y), .. } = *axes else {
        return Err(InputError::new(
            "a heat map needs two parameters that vary; name them as x and y, or use another kind",
        ));
    };
    if data.has_several_measures() {
        return Err(InputError::new("a heat map has one scale of colours; name one measure in where"));
    }
    let entries: Vec<usize> = data.entries().collect();
    let values: Vec<Option<f64>> = data.entries().map(|entry| data.scaled_mean(entry)).collect();
    let nonzero_values = values.iter().flatten().copied().filter(|&value| value != 0.0);
    let is_log = data.options.log_y.unwrap_or_else(|| spans_ratio(nonzero_values, LOG_AXIS_RATIO));

    let arrangement = Arrangement::with_panels_only(data, &entries, &[x, y])?;
    let x_axis = FactorAxis::evenly_spaced(data, x);
    let y_axis = FactorAxis::evenly_spaced(data, y);
    let tile =
        |&entry: &usize| Tile { centre: (x_axis.coordinates[entry], y_axis.coordinates[entry]), value: values[entry] };
    let ExplainedChart { mut chart, mut explanation } =
        arrangement.chart(x_axis.dimension, y_axis.dimension, |panel| {
            let entries = panel.series.iter().flat_map(|series| &series.entries);
            vec![PanelShape::Tiles(entries.map(tile).collect())]
        });
    chart.colour_scale = Some(Dimension::new(data.estimate_label(), Spacing::log_or_linear(is_log)));

    explanation.subject = format!("{} over {} and {}", data.estimate_label(), chart.x.label, chart.y.label);
    explanation.brief = describe_precision(data);
    explanation.details.push(explanation.brief.clone());

    let mut reasons = Vec::new();
    if data.entries().any(|entry| data.estimate(entry).is_none_or(|estimate| estimate.value.is_none())) {
        reasons.push("censored");
    }
    if data.estimates().any(|estimate| estimate.is_infinite()) {
        reasons.push("infinite");
    }
    if is_log && values.iter().flatten().any(|&value| value <= 0.0) {
        reasons.push("not above 0");
    }
    if !reasons.is_empty() {
        explanation.caveats.push(format!("Grey tiles are {}.", reasons.join(" or ")));
    }
    Ok(ExplainedChart { chart, explanation })
}

/// A sentence on how precise the values are, since a tile cannot show its interval.
fn describe_precision(data: &PlotData<'_>) -> String {
    if !data.estimates().any(|estimate| estimate.is_sampled()) {
        return "The values are exact.".to_owned();
    }
    let sampled = data.estimates().filter(Estimate::is_sampled);
    match sampled.filter_map(relative_error).reduce(f64::max) {
        Some(widest) if widest.is_finite() => {
            format!("The widest {} is ±{}%.", data.interval_name(), significant(100.0 * widest, 2))
        }
        _ => "Some estimates have no upper limit.".to_owned(),
    }
}

/// The longer side of an estimate's interval, as a share of its value. It is infinite if there is no upper limit.
fn relative_error(Estimate { value, interval, .. }: Estimate) -> Option<f64> {
    let mean = value.filter(|&mean| mean != 0.0)?;
    match interval.high {
        Some(high) => Some((high - mean).max(mean - interval.low) / mean.abs()),
        None => Some(f64::INFINITY),
    }
}
