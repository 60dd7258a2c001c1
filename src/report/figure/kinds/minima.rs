//! Marking the minima that searches found, in a figure that has their parameter along x.

use std::collections::{BTreeMap, HashMap};

use crate::report::factors::Factor;
use crate::report::figure::caption::ExplainedChart;
use crate::report::figure::chart::{Label, LegendKey, PanelShape};
use crate::report::figure::claim_lines::PlacedSeries;
use crate::report::figure::data::PlotData;
use crate::report::figure::style::{Colour, DARK_GREY, Glyph};
use crate::sweep::Row;

/// The pointer at the best value of a series.
fn best_pointer(colour: Colour) -> Glyph {
    Glyph::Pointer { colour, is_filled: true }
}

/// The pointer at any other minimum.
fn rival_pointer(colour: Colour) -> Glyph {
    Glyph::Pointer { colour, is_filled: false }
}

/// The marks of the minima in one figure.
pub struct Minima<'a> {
    data: &'a PlotData<'a>,
    x: &'a Factor,
    /// The minima along x, by the key of their point and by their measure.
    optima: HashMap<(String, &'a str), &'a Row>,
    /// The best values of each series that has any, by its index.
    best_values: BTreeMap<usize, Vec<String>>,
    has_local: bool,
    has_contender: bool,
}

impl<'a> Minima<'a> {
    pub fn new(data: &'a PlotData<'a>, x: &'a Factor) -> Self {
        let is_minimum_along_x = |row: &&Row| {
            let rank = row.search_rank.as_ref().filter(|rank| rank.is_minimum && rank.search.over == x.name);
            // A value that broke the safety property is listed with the minima, but is none.
            rank.is_some() && row.violations.unwrap_or(0) == 0
        };
        let minima = data.material.optima.iter().filter(is_minimum_along_x);
        let optima = minima.map(|row| ((row.point.key(), row.measure.as_str()), row)).collect();
        Self { data, x, optima, best_values: BTreeMap::new(), has_local: false, has_contender: false }
    }

    /// The row of the minimum that a search found at an entry, if it found one.
    pub fn at(&self, entry: usize) -> Option<&'a Row> {
        if self.optima.is_empty() {
            return None;
        }
        let row = self.data.row(entry);
        let optimum = self.optima.get(&(row.point.key(), row.measure.as_str())).copied();
        optimum.filter(|optimum| !optimum.is_sampled() || optimum.run() == row.run())
    }

    /// The pointers and the labels in one panel.
    pub fn shapes(&mut self, panel: &[PlacedSeries]) -> Vec<PanelShape> {
        let mut shapes = Vec::new();
        let mut labels = Vec::new();
        for series in panel {
            let mut best = Vec::new();
            let mut rivals = Vec::new();
            for placed in &series.entries {
                let Some(optimum) = self.at(placed.entry) else { continue };
                let Some(y) = self.data.scaled_mean(placed.entry) else { continue };
                let position = (placed.x, y);
                let text = self.x.levels[placed.entry].to_string();
                let label = Label { ends: [position; 2], text, colour: series.style.colour };
                if optimum.search_rank.as_ref().is_some_and(|rank| rank.best) {
                    self.best_values.entry(series.index).or_default().push(label.text.clone());
                    best.push(position);
                    // Where labels compete for room, the earlier ones win.
                    labels.insert(0, label);
                } else if optimum.is_sampled() {
                    self.has_contender = true;
                    rivals.push(position);
                } else {
                    self.has_local = true;
                    rivals.push(position);
                    labels.push(label);
                }
            }
            shapes.insert(0, PanelShape::Glyphs(rival_pointer(series.style.colour), rivals));
            shapes.push(PanelShape::Glyphs(best_pointer(series.style.colour), best));
        }
        shapes.push(PanelShape::Labels(labels));
        shapes
    }

    /// Adds the keys that explain the pointers that were drawn.
    pub fn explain(&self, explained: &mut ExplainedChart) {
        let rival_label = match (self.has_local, self.has_contender) {
            (true, true) => Some("local minimum, or value that is indistinguishable from the best"),
            (true, false) => Some("local minimum"),
            (false, true) => Some("value that is indistinguishable from the best"),
            (false, false) => None,
        };
        let has_best = !self.best_values.is_empty();
        let best = has_best.then(|| LegendKey::glyph(best_pointer(DARK_GREY), &format!("best {}", self.x.symbol)));
        let rival = rival_label.map(|label| LegendKey::glyph(rival_pointer(DARK_GREY), label));
        explained.chart.legend.push(best.into_iter().chain(rival).collect());
        let series = &explained.chart.series;
        let describe = |(&index, values): (&usize, &Vec<String>)| match series[index].label.as_str() {
            "" => values.join(" and "),
            label => format!("{} for {label}", values.join(" and ")),
        };
        let mut sentence = format!("A filled pointer marks the best {}", self.x.symbol);
        // With several panels, a series has other values in each.
        if explained.chart.panels.len() == 1 {
            sentence += &format!(": {}", Vec::from_iter(self.best_values.iter().map(describe)).join("; "));
        }
        let details = &mut explained.explanation.details;
        details.extend(has_best.then(|| sentence + "."));
        details.extend(rival_label.map(|label| format!("A hollow one marks a {label}.")));
    }
}
