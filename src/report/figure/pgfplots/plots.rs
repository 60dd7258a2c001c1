//! The shapes of one panel as plots, each with its data.

use super::options::{Palette, length, number};
use crate::report::Markup;
use crate::report::figure::chart::{Chart, Mark, PanelShape, Position, Tile};
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::layout::{Axis, Bar, BarEnd, PlacedPanel};
use crate::report::figure::style::{AREA_OPACITY, Glyph, LIGHT_GREY, SeriesStyle, Stroke};

/// The data are kept up to this many times the smaller side of the panel beyond its frame, and pgfplots clips them.
/// Values much farther out would overflow the arithmetic of TeX.
const KEPT_MARGIN: f64 = 3.0;

const COORDINATES_IN_LINE: usize = 4;

pub struct PlotWriter<'a> {
    pub chart: &'a Chart,
    pub placed: &'a PlacedPanel,
    /// The axis of the colour bar, in a heat map.
    pub colour_axis: Option<&'a Axis>,
    pub palette: &'a mut Palette,
    pub lines: &'a mut Vec<String>,
}

/// The number that pgfplots maps to a colour, for a value on the colour bar.
pub fn colour_coordinate(axis: &Axis, value: f64) -> f64 {
    if axis.is_log { value.log10() } else { value }
}

impl PlotWriter<'_> {
    /// The part of the page whose data are kept.
    fn window(&self) -> Rectangle {
        let area = self.placed.frame.area;
        area.grown(KEPT_MARGIN * area.width().min(area.height()))
    }

    fn is_kept(&self, position: Position) -> bool {
        self.placed.frame.on_page(position).is_some_and(|on_page| self.window().contains(on_page))
    }

    pub fn shape(&mut self, shape: &PanelShape) {
        let frame = &self.placed.frame;
        match shape {
            PanelShape::Line(stroke, _) | PanelShape::Level(stroke, _) => {
                for piece in frame.pieces_of_line(shape, self.window()) {
                    self.comment(&self.describe(*stroke));
                    let options = self.palette.line_options(*stroke);
                    self.plot(&options, &self.in_chart(&piece));
                }
            }
            PanelShape::Area(series, outline) => {
                let options =
                    format!("draw=none, fill={}, fill opacity={AREA_OPACITY}", self.palette.name(series.colour));
                self.plot(&options, &self.in_chart(&frame.outline(outline, self.window())));
            }
            PanelShape::Glyphs(glyph, positions) => {
                let mark = self.palette.glyph_options(*glyph, self.placed.glyph_radius(*glyph, positions.len()));
                let kept: Vec<Position> =
                    positions.iter().copied().filter(|&position| self.is_kept(position)).collect();
                self.plot(&format!("only marks, {mark}"), &kept);
            }
            PanelShape::Marks(series, marks) => self.marks(*series, marks),
            PanelShape::Tiles(tiles) => self.tiles(tiles),
            // The layout has found places for these.
            PanelShape::Labels(_) => {}
        }
    }

    /// The positions of the chart at some places on the page.
    fn in_chart(&self, places: &[Position]) -> Vec<Position> {
        let frame = &self.placed.frame;
        // The way to the page and back must not turn a zero into a tiny number.
        let tidy = |value: f64, axis: &Axis| {
            let is_noise = !axis.is_log && value.abs() < 1e-12 * (axis.value_at(1.0) - axis.value_at(0.0));
            if is_noise { 0.0 } else { value }
        };
        let positions = places.iter().map(|&place| frame.in_chart(place));
        positions.map(|(x, y)| (tidy(x, &frame.x_axis), tidy(y, &frame.y_axis))).collect()
    }

    fn comment(&mut self, text: &str) {
        self.lines.push(format!("% {}", Markup::Terminal.escape(text)));
    }

    /// What a line stands for, to help an author find it.
    fn describe(&self, stroke: Stroke) -> String {
        match stroke {
            Stroke::Series(series) | Stroke::Swatch(series) | Stroke::Guide(series) | Stroke::Bar(series) => {
                self.of_series("Line", series)
            }
            Stroke::Fit(series) => self.of_series("Fit", series),
            Stroke::Claim { index, .. } => format!("Claim: {}", self.chart.claim_labels[index]),
            Stroke::Broken(_) | Stroke::Hairline => "Reference line".to_owned(),
        }
    }

    fn of_series(&self, what: &str, style: SeriesStyle) -> String {
        match self.chart.series.iter().find(|series| series.style == style && !series.label.is_empty()) {
            Some(series) => format!("{what}: {}", series.label),
            None => what.to_owned(),
        }
    }

    /// Writes a plot through some positions, if there are any.
    fn plot(&mut self, options: &str, positions: &[Position]) {
        if positions.is_empty() {
            return;
        }
        self.lines.push(format!(r"\addplot[forget plot, {options}] coordinates {{"));
        for line in positions.chunks(COORDINATES_IN_LINE) {
            let pairs = line.iter().map(|&(x, y)| format!("({},{})", number(x), number(y)));
            self.lines.push(format!("  {}", Vec::from_iter(pairs).join(" ")));
        }
        self.lines.push("};".to_owned());
    }

    /// Writes the estimates of a series as a table with error bars. A bar that pgfplots cannot draw is a path of its own.
    fn marks(&mut self, series: SeriesStyle, marks: &[Mark]) {
        let mut rows = Vec::new();
        let mut other_bars = Vec::new();
        for mark in marks {
            let is_shown = |y: f64| self.placed.frame.visible((mark.x, y)).is_some();
            let limits = mark.high.filter(|&high| self.is_kept((mark.x, mark.low)) && self.is_kept((mark.x, high)));
            // pgfplots leaves out the bars of a marker that it clips.
            let limits = limits.filter(|_| mark.y.is_some_and(is_shown));
            if limits.is_none() {
                other_bars.extend(self.placed.frame.bars(mark));
            }
            if let Some(y) = mark.y.filter(|&y| self.is_kept((mark.x, y))) {
                let errors = limits.map_or([0.0; 2], |high| [y - mark.low, high - y]);
                let [below, above] = errors.map(number);
                rows.push(format!(r"  {} {} {below} {above} \\", number(mark.x), number(y)));
            }
        }
        self.comment(&self.of_series("Estimates, and how far their intervals reach below and above", series));
        other_bars.iter().for_each(|bar| self.bar(series, bar));
        if rows.is_empty() {
            return;
        }
        let mark = self.palette.glyph_options(Glyph::Marker(series), self.placed.marker_radius);
        let thickness = length(self.placed.bar_thickness());
        self.lines.push(format!(r"\addplot[forget plot, only marks, {mark},"));
        self.lines.push(format!(
            "  error bars/.cd, y dir=both, y explicit, error mark=none, error bar style={{line width={thickness}}}]"
        ));
        self.lines.push(r"  table[row sep=\\, y error minus=below, y error plus=above] {".to_owned());
        self.lines.push(r"  x y below above \\".to_owned());
        self.lines.extend(rows);
        self.lines.push("};".to_owned());
    }

    fn bar(&mut self, series: SeriesStyle, bar: &Bar) {
        let area = self.placed.frame.area;
        let Some(mut visible) = area.clip_segment([bar.start, bar.end]) else { return };
        if bar.start == bar.end {
            // A cap needs a direction.
            visible[0].1 -= 0.1;
        }
        let tip = match bar.tip {
            BarEnd::Cap if area.contains(bar.end) => ", -|",
            BarEnd::Arrow if area.contains(bar.end) => ", ->",
            _ => "",
        };
        let ends = self.in_chart(&visible).into_iter().map(|(x, y)| format!("(axis cs:{},{})", number(x), number(y)));
        let path = Vec::from_iter(ends).join(" -- ");
        let thickness = length(self.placed.bar_thickness());
        self.lines.push(format!(r"\draw[{}, line width={thickness}{tip}] {path};", self.palette.name(series.colour)));
    }

    /// Writes the tiles that can be seen as square markers in the colours of their values.
    fn tiles(&mut self, tiles: &[Tile]) {
        let Some(colour_axis) = self.colour_axis else { return };
        let mut size = None;
        let mut rows = Vec::new();
        let mut grey = Vec::new();
        for tile in tiles {
            let Some(area) = self.placed.frame.tile_area(tile) else { continue };
            size = Some(area);
            let (x, y) = tile.centre;
            match tile.value.filter(|&value| colour_axis.share(value).is_some()) {
                Some(value) => rows.push(format!(r"  {x} {y} {} \\", number(colour_coordinate(colour_axis, value)))),
                None => grey.push(tile.centre),
            }
        }
        let Some(size) = size else { return };
        // A square of side 2pt is stretched to the size of a tile, and a little more so that no seam shows.
        let [x_scale, y_scale] = [size.width(), size.height()].map(|side| format!("{:.3}", side / 2.0 + 0.1));
        let mark =
            format!("only marks, mark=square*, mark size=1pt, mark options={{xscale={x_scale}, yscale={y_scale}");
        let grey_name = self.palette.name(LIGHT_GREY);
        self.plot(&format!("{mark}, draw opacity=0, fill={grey_name}}}"), &grey);
        if rows.is_empty() {
            return;
        }
        let meaning = if colour_axis.is_log { "the logarithm to base 10 of its value" } else { "its value" };
        self.comment(&format!("Each tile by its column, its row and {meaning}"));
        self.lines.push(format!(r"\addplot[forget plot, {mark}}},"));
        self.lines.push(
            "  scatter, scatter src=explicit, scatter/use mapped color={draw opacity=0, fill=mapped color}]".to_owned(),
        );
        self.lines.push(r"  table[row sep=\\, meta=value] {".to_owned());
        self.lines.push(r"  x y value \\".to_owned());
        self.lines.extend(rows);
        self.lines.push("};".to_owned());
    }
}
