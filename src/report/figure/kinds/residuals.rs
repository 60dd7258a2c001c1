//! Residuals: how far the means lie from the law that was fitted to them, in standard errors or as a share.

use crate::analysis::SeriesFit;
use crate::error::InputError;
use crate::model::SIZE;
use crate::report::figure::arrange::Arrangement;
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{Dimension, PanelShape, Spacing};
use crate::report::figure::data::PlotData;
use crate::report::figure::factor_axis::FactorAxis;
use crate::report::figure::presentation::LegendPlace;
use crate::report::figure::style::{Glyph, Stroke};
use crate::stats::Fit;
use crate::sweep::Row;

/// The residuals at which a line runs across each panel.
const GUIDE_LINES: [f64; 3] = [-2.0, 0.0, 2.0];

pub fn chart(data: &PlotData<'_>) -> Result<ExplainedChart, InputError> {
    let sizes = data.design.read_column(SIZE);
    // The residuals of samples and of exact values have different units.
    let is_sampled = data.design.rows().any(Row::is_sampled);
    let entries: Vec<usize> = data.entries().filter(|&entry| data.row(entry).is_sampled() == is_sampled).collect();
    let all = Arrangement::with_series(data, &entries, &[&sizes])?;
    let (fitted, unfitted): (Vec<&[usize]>, Vec<_>) = all.curves().partition(|entries| data.fit(entries).is_some());
    if fitted.is_empty() {
        return Err(InputError::new(SeriesFit::TOO_FEW));
    }
    let arrangement = Arrangement::with_series(data, &fitted.concat(), &[&sizes])?;
    let x_axis = FactorAxis::new(data, &sizes)?;
    let y_label = if is_sampled { "(mean − fit) / standard error" } else { "(exact value − fit) / exact value" };
    let y_axis = Dimension::new(y_label, Spacing::Linear);
    let guide_lines = if is_sampled { &GUIDE_LINES[..] } else { &[0.0] };

    let mut laws = Vec::new();
    let mut explained = arrangement.chart(x_axis.dimension, y_axis, |panel| {
        let mut shapes = Vec::from_iter(guide_lines.iter().map(|&y| PanelShape::Level(Stroke::Hairline, y)));
        for series in &panel.series {
            let Some(SeriesFit { fit, .. }) = data.fit(&series.entries) else { continue };
            let position = |&entry: &usize| Some((x_axis.coordinates[entry], residual(data.row(entry), &fit)?));
            let positions = series.entries.iter().filter_map(position).collect();
            shapes.push(PanelShape::Glyphs(Glyph::Marker(series.style), positions));
            laws.push(describe_fit(&fit, [&panel.label, &arrangement.series.series[series.index].label], is_sampled));
        }
        shapes
    });
    // Within the panel, a key would look like one more residual.
    explained.chart.legend_place = LegendPlace::Below;
    // A residual has a marker and no line.
    explained.chart.legend.iter_mut().flatten().filter(|key| key.glyph.is_some()).for_each(|key| key.stroke = None);
    let explanation = &mut explained.explanation;
    explanation.subject = format!("residuals of the fits to the {}", data.measure_title());
    explanation.details.push("Each series has the sizes that its fit used.".to_owned());
    if is_sampled {
        "If the law is right, about 95% lie within ±2.".clone_into(&mut explanation.brief);
        explanation.details.push(explanation.brief.clone());
    }
    explanation.details.push(format!("The fitted laws are: {}.", laws.join("; ")));
    if !unfitted.is_empty() {
        explanation.warn(format!("Left out: {} series that no law could be fitted to.", unfitted.len()), "");
    }
    Ok(explained)
}

/// The residual of a row, if the fit used its size.
fn residual(row: &Row, fit: &Fit) -> Option<f64> {
    if !row.is_sampled() {
        let n = row.point.n();
        return fit.sizes.binary_search(&n).ok().and(row.exact).map(|exact| 1.0 - fit.at(n) / exact.value);
    }
    let observed = row.observation().filter(|observed| fit.sizes.contains(&observed.n))?;
    Some((observed.mean - fit.at(observed.n)) / observed.std_error)
}

/// The law of a fit and how well it does, for the panel and the series that have these `labels`.
fn describe_fit(fit: &Fit, labels: [&str; 2], is_sampled: bool) -> String {
    let mut text = fit.law.to_string();
    if is_sampled {
        text += &format!(" with χ²/dof = {:.1}/{}", fit.chi_squared, fit.degrees_of_freedom);
    }
    let labels = Vec::from_iter(labels.into_iter().filter(|label| !label.is_empty())).join(", ");
    if labels.is_empty() { text } else { format!("{text} for {labels}") }
}
