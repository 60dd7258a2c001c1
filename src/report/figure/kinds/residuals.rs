//! Residuals: how far the means lie from the law that was fitted to them, in standard errors.

use std::collections::BTreeMap;

use crate::analysis::SeriesFit;
use crate::error::InputError;
use crate::model::SIZE;
use crate::report::figure::arrange::{Arrangement, FactorAxis};
use crate::report::figure::chart::{Chart, Dimension, Glyph, LegendKey, PanelShape, Spacing, Stroke};
use crate::report::figure::data::PlotData;
use crate::stats::Fit;
use crate::sweep::Row;

/// The residuals at which a line runs across each panel.
const GUIDE_LINES: [f64; 3] = [-2.0, 0.0, 2.0];

const NOTE: &str =
    "Each series has the sizes that its fit used. If the law is right, about 95% lie between the lines at ±2.";

pub fn chart(data: &PlotData<'_>) -> Result<Chart, InputError> {
    let sizes = data.design.read_column(SIZE);
    let entries: Vec<usize> = data.entries().collect();
    let arrangement = Arrangement::with_series(data, &entries, &[&sizes])?;
    let x_axis = FactorAxis::new(&sizes);
    let y_axis = Dimension::new("(mean − fit) / standard error", Spacing::Linear);

    let mut fit_of_series = BTreeMap::new();
    let mut chart = arrangement.chart(x_axis.dimension, y_axis, |panel| {
        let mut shapes = Vec::from(GUIDE_LINES.map(|y| PanelShape::Level(Stroke::Hairline, y)));
        for series in panel {
            let Some(SeriesFit { fit, .. }) = data.fit(&series.entries) else { continue };
            let position = |&entry: &usize| Some((x_axis.coordinates[entry], residual(data.row(entry), &fit)?));
            let positions = series.entries.iter().filter_map(position).collect();
            shapes.push(PanelShape::Glyphs(Glyph::Series(series.index), positions));
            fit_of_series.insert(series.index, fit);
        }
        shapes
    });
    if fit_of_series.is_empty() {
        return Err(InputError::new(SeriesFit::TOO_FEW));
    }
    let keys = fit_of_series.iter().map(|(&series, fit)| legend_key(&arrangement, series, fit));
    chart.legend = vec![keys.collect()];
    chart.note = NOTE.to_owned();
    Ok(chart)
}

/// The residual of a row, if the fit used its size.
fn residual(row: &Row, fit: &Fit) -> Option<f64> {
    let observed = row.observation().filter(|observed| fit.sizes.contains(&observed.n))?;
    Some((observed.mean - fit.at(observed.n)) / observed.std_error)
}

fn legend_key(arrangement: &Arrangement, series: usize, fit: &Fit) -> LegendKey {
    let series_label = &arrangement.labels[series];
    let fit_label = format!("fit: {}, χ²/dof = {:.1}/{}", fit.law, fit.chi_squared, fit.degrees_of_freedom);
    let label = if arrangement.panels.len() > 1 {
        // The series has another fit in each panel.
        series_label.clone()
    } else if series_label.is_empty() {
        fit_label
    } else {
        format!("{series_label} ({fit_label})")
    };
    LegendKey::glyph(Glyph::Series(series), &label)
}
