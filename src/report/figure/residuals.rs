//! How far the means lie from the law that was fitted to them.

use super::arrange::along;
use super::chart::{Chart, Dimension, Glyph, Key, Shape, Spacing, Stroke};
use super::plot::Subject;
use crate::analysis::SeriesFit;
use crate::error::InputError;
use crate::model::SIZE;
use crate::report::factors::Factor;

impl Subject<'_> {
    pub fn residuals(&self) -> Result<Chart, InputError> {
        let sizes = Factor::of(&self.factors.entries, SIZE);
        let entries: Vec<usize> = (0..sizes.levels.len()).collect();
        let (arrangement, (x_axis, places)) = (self.arrange(&entries, &[&sizes], true)?, along(&sizes, false));
        let y_axis = Dimension::new("(mean − fit) / standard error", Spacing::Linear);
        let note =
            "Each series has the sizes that its fit used. If the law is right, about 95% lie between the lines at ±2.";
        let mut fits = Vec::new();
        let mut chart = arrangement.chart([x_axis, y_axis], note, |panel| {
            let mut shapes: Vec<_> = [-2.0, 0.0, 2.0].map(|y| Shape::Level(Stroke::Thread, y)).into();
            for (series, entries) in panel {
                let Some(fit) = self.fit(entries) else { continue };
                let residual = |&entry: &usize| {
                    let seen = self.row(entry).observation().filter(|seen| fit.fit.sizes.contains(&seen.n))?;
                    Some((places[entry], (seen.mean - fit.fit.at(seen.n)) / seen.std_error))
                };
                shapes.push(Shape::Glyphs(Glyph::Series(*series), entries.iter().filter_map(residual).collect()));
                fits.push((
                    *series,
                    format!("{}, χ²/dof = {:.1}/{}", fit.fit.law, fit.fit.chi_squared, fit.fit.freedom),
                ));
            }
            shapes
        });
        if fits.is_empty() {
            return Err(InputError::new(SeriesFit::TOO_FEW));
        }
        let key = |(series, label): (usize, &String)| {
            let (_, fit) = fits.iter().find(|(fitted, _)| *fitted == series)?;
            let label = match (arrangement.panels.len(), label.is_empty()) {
                (1, true) => format!("fit: {fit}"),
                (1, false) => format!("{label} (fit: {fit})"),
                _ => label.clone(),
            };
            Some(Key::glyph(Glyph::Series(series), &label))
        };
        chart.legend = vec![arrangement.labels.iter().enumerate().filter_map(key).collect()];
        Ok(chart)
    }
}
