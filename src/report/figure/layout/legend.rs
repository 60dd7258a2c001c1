//! The legend as a grid of keys.

use crate::report::figure::chart::{LegendKey, Position};
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::text::Paragraph;

/// The room before a key's label, for its sample of a line.
const SAMPLE_WIDTH: f64 = 21.0;

/// The room between the sample and the label.
const SAMPLE_GAP: f64 = 4.0;

const COLUMN_GAP: f64 = 9.0;

/// The empty border of a legend.
const PADDING: f64 = 2.0;

/// A legend on the page.
pub struct PlacedLegend {
    pub area: Rectangle,
    /// The rows from the top down, each with its keys from left to right.
    pub rows: Vec<Vec<PlacedKey>>,
    pub is_within_panel: bool,
}

pub struct PlacedKey {
    pub key: LegendKey,
    pub label: Paragraph,
}

impl PlacedKey {
    /// The ends of its sample of a line.
    pub fn sample_line(&self) -> [Position; 2] {
        [SAMPLE_WIDTH, SAMPLE_GAP].map(|distance| (self.label.x - distance, self.label.y))
    }
}

/// The keys of a legend that has yet to be placed.
pub struct Legend {
    /// None is empty.
    sections: Vec<Vec<LegendKey>>,
    font_size: f64,
}

impl Legend {
    /// The legend of those keys that have a label, if any has.
    pub fn new(mut sections: Vec<Vec<LegendKey>>, font_size: f64) -> Option<Self> {
        sections.iter_mut().for_each(|keys| keys.retain(|key| !key.label.is_empty()));
        sections.retain(|keys| !keys.is_empty());
        (!sections.is_empty()).then_some(Self { sections, font_size })
    }

    /// All keys below each other, wrapped to `max_width`.
    pub fn as_column(&self, max_width: f64) -> PlacedLegend {
        self.grid(self.sections.iter().flat_map(|keys| keys.chunks(1)), max_width)
    }

    /// The keys in as few rows as `max_width` allows. Each section starts a new row, unless that takes more rows.
    pub fn as_rows(&self, max_width: f64) -> PlacedLegend {
        let by_section = self.widest_grid(&self.sections, max_width);
        let run_together = self.widest_grid(&[self.sections.concat()], max_width);
        if run_together.rows.len() < by_section.rows.len() { run_together } else { by_section }
    }

    /// The grid with the most columns that fits `max_width`, in which each of the `sections` starts a row.
    fn widest_grid(&self, sections: &[Vec<LegendKey>], max_width: f64) -> PlacedLegend {
        let longest = sections.iter().map(Vec::len).max().unwrap_or(1);
        let with_rows = |count: usize| {
            self.grid(sections.iter().flat_map(|keys| keys.chunks(longest.div_ceil(count))), f64::INFINITY)
        };
        let fitting = (1..longest).map(with_rows).find(|grid| grid.area.width() <= max_width);
        fitting.unwrap_or_else(|| self.as_column(max_width))
    }

    /// Some `rows` of keys in aligned columns, with the top left corner at the origin. No key is wider than `max_width`.
    fn grid<'k>(&self, rows: impl IntoIterator<Item = &'k [LegendKey]>, max_width: f64) -> PlacedLegend {
        let max_label_width = max_width - SAMPLE_WIDTH - 2.0 * PADDING;
        let mut placed_rows = Vec::new();
        let mut column_widths = Vec::<f64>::new();
        let mut top = PADDING;
        for keys in rows {
            let mut row = Vec::new();
            column_widths.resize(column_widths.len().max(keys.len()), 0.0);
            for (key, column_width) in keys.iter().zip(&mut column_widths) {
                let label = Paragraph::new(&key.label, self.font_size, max_label_width, 0.0, top);
                *column_width = column_width.max(SAMPLE_WIDTH + label.width() + COLUMN_GAP);
                row.push(PlacedKey { key: key.clone(), label });
            }
            top += row.iter().map(|placed| placed.label.height()).fold(0.0, f64::max);
            placed_rows.push(row);
        }
        let left_of = |column: usize| PADDING + column_widths[..column].iter().sum::<f64>();
        for (column, placed) in placed_rows.iter_mut().flat_map(|row| row.iter_mut().enumerate()) {
            placed.label.x = left_of(column) + SAMPLE_WIDTH;
        }
        let right = left_of(column_widths.len()) - COLUMN_GAP + PADDING;
        let area = Rectangle::spanning((0.0, 0.0), (right, top + PADDING));
        PlacedLegend { area, rows: placed_rows, is_within_panel: false }
    }
}

impl PlacedLegend {
    /// The same legend with its top left corner at a position.
    pub fn moved_to(mut self, (left, top): Position) -> Self {
        for placed in self.rows.iter_mut().flatten() {
            placed.label.x += left - self.area.left;
            placed.label.y += top - self.area.top;
        }
        self.area = Rectangle::spanning((left, top), (left + self.area.width(), top + self.area.height()));
        self
    }
}
