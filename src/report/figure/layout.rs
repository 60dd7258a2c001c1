//! Where everything goes: the title on top, then the panels, the legend where it covers nothing, and the note.

use super::axis::{Axis, Room};
use super::chart::{Chart, Key, Panel, Place, Shape, Spacing, Stroke, Width};
use super::pen;
use crate::report::digits::significant;

/// Sizes are in points.
pub const MARGIN: f64 = 6.0;
pub const LEADING: f64 = 1.4;
/// The room for a legend's sample line.
pub const SAMPLE: f64 = 24.0;
/// The height of the bar that explains the tiles' colours.
pub const BAR: f64 = 8.0;
const GAP: f64 = 10.0;

/// Lines of text, and the middle of the first.
pub struct Paragraph {
    pub lines: Vec<String>,
    pub at: Place,
    pub size: f64,
}

/// A panel's rectangle and axes.
pub struct Frame {
    pub x: Axis,
    pub y: Axis,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

pub struct Layout<'a> {
    pub width: f64,
    pub height: f64,
    /// The size of ordinary text.
    pub font: f64,
    pub frames: Vec<Frame>,
    /// Whether the claims' levels are written to the right of the frames.
    pub with_levels: bool,
    /// The title, and the labels of the panels and of the horizontal axes.
    pub centred: Vec<Paragraph>,
    pub y_label: Paragraph,
    pub shade: Option<Frame>,
    pub legend: Vec<(&'a Key, Paragraph)>,
    pub note: Paragraph,
}

impl Paragraph {
    fn new(text: &str, size: f64, room: f64, (x, top): Place) -> Self {
        Self { lines: pen::wrap(text, size, room), at: (x, top + size * LEADING / 2.0), size }
    }

    fn height(&self) -> f64 {
        self.lines.len() as f64 * self.size * LEADING
    }
}

impl Frame {
    pub fn across(&self, x: f64) -> Option<f64> {
        Some(self.left + self.x.share(x)? * (self.right - self.left))
    }

    pub fn up(&self, y: f64) -> Option<f64> {
        Some(self.bottom - self.y.share(y)? * (self.bottom - self.top))
    }

    pub fn place(&self, &(x, y): &Place) -> Option<Place> {
        self.across(x).zip(self.up(y))
    }
}

/// The levels of a panel's claims, as they are written beside it.
pub fn levels(panel: &Panel) -> impl Iterator<Item = (f64, String)> {
    panel.shapes.iter().filter_map(|shape| match *shape {
        Shape::Level(Stroke::Claim(_), level) => Some((level, significant(level, 3))),
        _ => None,
    })
}

impl<'a> Layout<'a> {
    pub fn new(chart: &'a Chart, size: Width) -> Self {
        let (width, font) = (size.points(), if size == Width::Page { 8.5 } else { 7.5 });
        let title = Paragraph::new(&chart.title, 1.25 * font, width - 2.0 * MARGIN, (width / 2.0, MARGIN / 2.0));
        let mut layout = Self {
            width,
            height: MARGIN + title.height(),
            font,
            frames: Vec::new(),
            with_levels: false,
            centred: vec![title],
            y_label: Paragraph::new("", font, width, (0.0, 0.0)),
            shade: None,
            legend: Vec::new(),
            note: Paragraph::new("", font, width, (0.0, 0.0)),
        };
        let columns = match (size, chart.panels.len()) {
            (_, 0 | 1) | (Width::Column, ..=4) => 1,
            (Width::Column | Width::Slide, _) | (_, 2 | 4) => 2,
            _ => 3,
        };
        layout.add_panels(chart, columns);
        layout.add_shade(chart);
        let left = if size == Width::Page {
            layout.frames.first().map_or(MARGIN, |frame| frame.left.min(60.0))
        } else {
            MARGIN
        };
        chart.legend.iter().for_each(|keys| layout.add_keys(keys, left));
        layout.note = Paragraph::new(&chart.note, font - 1.0, width - MARGIN - left, (left, layout.height + 2.0));
        layout.height += layout.note.height() + MARGIN;
        layout
    }

    fn add_panels(&mut self, chart: &Chart, columns: usize) {
        let (font, line) = (self.font, self.font * LEADING);
        let own: Vec<Vec<Place>> = chart.panels.iter().map(Panel::positions).collect();
        let places = |index: usize| {
            own[if chart.has_separate_ranges { index..index + 1 } else { 0..own.len() }].iter().flatten()
        };

        let names = if let Spacing::Names(names) = &chart.y.spacing { names.len() as f64 * 1.3 * font } else { 0.0 };
        let usual = if chart.panels.len() == 1 { 0.5 } else { 0.66 - 0.2 * f64::from(columns == 1) };
        let tall = (usual * self.width / columns as f64)
            .max(if chart.panels.len() == 1 { 145.0 } else { 90.0 })
            .max(names.min(600.0));
        let rows = chart.panels.len().div_ceil(columns);
        self.y_label = Paragraph::new(&chart.y.label, font + 1.0, tall * rows as f64, (MARGIN + font / 2.0, 0.0));
        let indent = MARGIN + self.y_label.height() + 2.0;

        let room = Room { length: tall, horizontal: false, font };
        let ys: Vec<_> = (0..own.len()).map(|i| Axis::around(places(i).map(|p| p.1), &chart.y.spacing, room)).collect();
        let labels = ys.iter().map(|axis| axis.widest(font)).fold(0.0, f64::max) + 5.0;
        // Panels that share an axis label it once in each row.
        let (indent, labels) = if chart.has_separate_ranges { (indent, labels) } else { (indent + labels, 0.0) };
        self.with_levels = columns == 1;
        let beside = chart.panels.iter().flat_map(levels).filter(|_| self.with_levels);
        let beside = beside.map(|(_, label)| pen::width(&label, font) + 4.0).fold(0.0, f64::max);
        let pitch = (self.width - MARGIN - indent - beside + GAP) / columns as f64;
        let room = Room { length: pitch - GAP - labels, horizontal: true, font };

        let (mut ys, first_top) = (ys.into_iter().enumerate(), self.height);
        for panels in chart.panels.chunks(columns) {
            let left = |column: usize| indent + labels + column as f64 * pitch;
            let heads = panels.iter().enumerate().map(|(column, panel)| {
                Paragraph::new(&panel.label, font, room.length, (left(column) + room.length / 2.0, self.height))
            });
            let heads: Vec<_> = heads.collect();
            let top = self.height + heads.iter().map(Paragraph::height).fold(0.0, f64::max) + 2.0;
            self.centred.extend(heads);
            let mut below = line;
            for (column, (index, y)) in ys.by_ref().take(columns).enumerate() {
                let x = Axis::around(places(index).map(|p| p.0), &chart.x.spacing, room);
                below = below.max(if x.turned { x.widest(font) + 3.0 } else { 0.0 });
                self.frames.push(Frame {
                    x,
                    y,
                    left: left(column),
                    right: left(column) + room.length,
                    top,
                    bottom: top + tall,
                });
            }
            self.height = top + tall + below + 6.0;
        }
        self.y_label.at.1 = first_top.midpoint(self.frames.last().map_or(0.0, |frame| frame.bottom));
        self.add_centred(&chart.x.label, (indent + labels).midpoint(self.width - MARGIN - beside));
    }

    fn add_centred(&mut self, label: &str, middle: f64) {
        let room = 2.0 * (self.width - MARGIN - middle);
        let label = Paragraph::new(label, self.font + 1.0, room, (middle, self.height - 3.0));
        self.height += label.height() + 2.0;
        self.centred.push(label);
    }

    fn add_shade(&mut self, chart: &Chart) {
        let (Some(shade), Some(first)) = (&chart.colour_scale, self.frames.first()) else { return };
        let tiles = chart.panels.iter().flat_map(|panel| &panel.shapes).flat_map(|shape| match shape {
            Shape::Tiles(tiles) => tiles.as_slice(),
            _ => &[],
        });
        let (left, right, top) = (first.left, self.width - MARGIN - GAP, self.height + 2.0);
        let room = Room { length: right - left, horizontal: true, font: self.font };
        let x = Axis::around(tiles.filter_map(|tile| tile.value), &shade.spacing, room);
        self.shade = Some(Frame { y: x.clone(), x, left, right, top, bottom: top + BAR });
        self.height = top + BAR + self.font * LEADING + 6.0;
        self.add_centred(&shade.label, left.midpoint(right));
    }

    fn add_keys(&mut self, keys: &'a [Key], left: f64) {
        let keys: Vec<_> = keys.iter().filter(|key| !key.label.is_empty()).collect();
        let room = self.width - MARGIN - left;
        let pitch = keys.iter().map(|key| SAMPLE + pen::width(&key.label, self.font) + GAP).fold(1.0, f64::max);
        let lines = keys.len().div_ceil((((room + GAP) / pitch) as usize).max(1));
        for line in keys.chunks(keys.len().div_ceil(lines.max(1)).max(1)) {
            let top = self.height;
            for (column, key) in line.iter().enumerate() {
                let label =
                    Paragraph::new(&key.label, self.font, room - SAMPLE, (left + column as f64 * pitch + SAMPLE, top));
                self.height = self.height.max(top + label.height());
                self.legend.push((key, label));
            }
        }
    }
}
