//! A chart as LaTeX code for the package pgfplots, with its data inline.
//!
//! The code is meant to be read and edited. It takes the fonts of its document, and has the ranges, the ticks and the
//! places of texts that the layout chose. This file writes what surrounds the data, `plots` writes the data, and
//! `options` the colours, lines and markers, and `texts` the words.

mod options;
mod plots;
mod texts;

use super::chart::{Chart, LegendKey, Panel, Position, Tick};
use super::layout::{Axis, ColourBar, FigureLayout, MARGIN, MAX_MARKER_RADIUS, PlacedLabel, PlacedLegend, PlacedPanel};
use super::plot::Drawing;
use super::style::{DARK_GREY, LIGHT_GREY};
use super::text::Paragraph;
use crate::report::Markup;
use options::{Palette, length, number};
use plots::PlotWriter;
use texts::Texts;

/// Text of at least this size is set as `\footnotesize`, and smaller text as `\scriptsize`.
const MIN_FOOTNOTE_SIZE: f64 = 8.25;

/// Text below this size is set as `\tiny`.
const MIN_SCRIPT_SIZE: f64 = 6.75;

/// The code of a `tikzpicture`, under comments that say how to use it and where it comes from.
pub fn write(Drawing { chart, caption, origin, .. }: &Drawing, layout: &FigureLayout) -> String {
    let mut writer = Writer { chart, layout, texts: Texts { chart }, palette: Palette::default(), lines: Vec::new() };
    writer.picture();

    let mut lines = vec![
        r"% Needs \usepackage{pgfplots} and \pgfplotsset{compat=1.18}. Put \input{this file} into a figure.".to_owned(),
        format!(r"% \caption{{{}}}", Markup::Terminal.escape(&writer.texts.mixed(caption))),
    ];
    lines.extend(origin.lines().map(|line| format!("% {}", Markup::Terminal.escape(line))));
    lines.push(format!(r"\begin{{tikzpicture}}[font={}]", font(layout.font_size)));
    lines.extend(writer.palette.definitions());
    lines.extend(writer.lines);
    lines.push("\\end{tikzpicture}%\n".to_owned());
    lines.join("\n")
}

struct Writer<'a> {
    chart: &'a Chart,
    layout: &'a FigureLayout,
    texts: Texts<'a>,
    palette: Palette,
    lines: Vec<String>,
}

/// The size of the document's font that is nearest to a size in points.
fn font(size: f64) -> &'static str {
    match size {
        MIN_FOOTNOTE_SIZE.. => r"\footnotesize",
        MIN_SCRIPT_SIZE.. => r"\scriptsize",
        _ => r"\tiny",
    }
}

/// A place on the page as TikZ writes it, whose y runs upward.
fn on_page((x, y): Position) -> String {
    format!("({},{})", length(x), length(-y))
}

impl<'a> Writer<'a> {
    fn picture(&mut self) {
        let Self { chart, layout, .. } = *self;
        for (index, (panel, placed)) in chart.panels.iter().zip(&layout.panels).enumerate() {
            self.axis(panel, placed, index == 0);
        }
        let text_width = length(layout.width - 2.0 * MARGIN);
        let title_options = format!(r"font=\small, align=flush center, text width={text_width}");
        self.node(&layout.title, &title_options, &self.texts.authors(&chart.title));
        if chart.panels.len() > 1 {
            self.node(&layout.x_label, "align=center", &self.texts.axis_label(&chart.x, &layout.x_label));
            let y_label = self.texts.axis_label(&chart.y, &layout.y_label);
            let middle =
                (layout.y_label.x + (layout.y_label.height() - layout.y_label.line_offset(1)) / 2.0, layout.y_label.y);
            if !y_label.is_empty() {
                self.lines.push(format!(
                    r"\node[rotate=90, align=center, inner sep=0] at {} {{{y_label}}};",
                    on_page(middle)
                ));
            }
        }
        if !chart.note.is_empty() {
            let grey = self.palette.name(DARK_GREY);
            self.lines.push(format!(
                "\\node[anchor=north west, inner sep=0, yshift=-2pt, font=\\scriptsize, {grey}, align=flush left, \
                 text width={text_width}]\n  at (current bounding box.south west) {{{}}};",
                self.texts.mixed(&chart.note)
            ));
        }
    }

    /// Writes a text where the layout has a `paragraph`, unless it is empty.
    fn node(&mut self, paragraph: &Paragraph, options: &str, latex: &str) {
        if !paragraph.lines.is_empty() {
            let top = on_page((paragraph.x, paragraph.y - paragraph.font_size / 2.0));
            self.lines.push(format!(r"\node[anchor=north, inner sep=0, {options}] at {top} {{{latex}}};"));
        }
    }

    fn axis(&mut self, panel: &Panel, placed: &PlacedPanel, is_first: bool) {
        let Self { chart, layout, .. } = *self;
        let area = placed.frame.area;
        let mut options = vec![
            format!("at={{{}}}, anchor=north west", on_page((area.left, area.top))),
            format!("scale only axis, width={}, height={}", length(area.width()), length(area.height())),
            "axis lines*=left, tick align=outside, major tick length=2.5pt, minor tick length=0pt".to_owned(),
            "tick style={black, thin}, scaled ticks=false, enlargelimits=false".to_owned(),
        ];
        options.extend(self.scale_options('x', &placed.frame.x_axis, true));
        options.extend(self.scale_options('y', &placed.frame.y_axis, placed.has_y_tick_labels));
        if !panel.label.is_empty() {
            let heading = self.texts.in_lines(&panel.label, &placed.heading);
            options.push(format!("title={{{heading}}}, title style={{align=center, inner sep=0, yshift=-4pt}}"));
        }
        if chart.panels.len() == 1 {
            let x_label = self.texts.axis_label(&chart.x, &layout.x_label);
            let y_label = self.texts.axis_label(&chart.y, &layout.y_label);
            options.push(format!("xlabel={{{x_label}}}, xlabel near ticks"));
            options.push(format!("ylabel={{{y_label}}}, ylabel near ticks"));
            options.push("label style={align=center, inner sep=1.5pt}".to_owned());
        }
        match &layout.colour_bar {
            Some(bar) => options.extend(self.colour_options(bar, is_first)),
            None => options.push(format!("grid=major, grid style={{{}, thin}}", self.palette.name(LIGHT_GREY))),
        }
        let legend = self.legend_of(placed);
        options.extend(legend.map(|legend| legend_options(legend, placed)));

        self.lines.push(r"\begin{axis}[".to_owned());
        self.lines.extend(options.iter().map(|option| format!("  {option},")));
        self.lines.push("]".to_owned());
        let colour_axis = layout.colour_bar.as_ref().map(|bar| &bar.frame.x_axis);
        let mut plots = PlotWriter { chart, placed, colour_axis, palette: &mut self.palette, lines: &mut self.lines };
        panel.shapes.iter().for_each(|shape| plots.shape(shape));
        placed.labels.iter().for_each(|label| self.label(label, placed));
        if let Some(legend) = legend {
            self.legend(legend);
        }
        self.lines.push(r"\end{axis}".to_owned());
    }

    /// The range and the ticks of the axis with this `letter`.
    fn scale_options(&self, letter: char, axis: &Axis, has_labels: bool) -> Vec<String> {
        let mode = if axis.is_log { format!("{letter}mode=log, ") } else { String::new() };
        let mut options = vec![
            format!("{mode}{letter}min={}, {letter}max={}", number(axis.value_at(0.0)), number(axis.value_at(1.0))),
            self.tick_options(letter, &axis.ticks, has_labels),
        ];
        if axis.has_rotated_labels {
            options.push(format!("{letter} tick label style={{rotate=90, anchor=east}}"));
        }
        options
    }

    fn tick_options(&self, letter: char, ticks: &[Tick], has_labels: bool) -> String {
        let values = Vec::from_iter(ticks.iter().map(|tick| number(tick.value))).join(",");
        let label =
            |tick: &Tick| format!("{{{}}}", if has_labels { self.texts.mixed(&tick.label) } else { String::new() });
        // An outer pair of braces round a single label would be stripped, so the list has a comma at its end.
        let labels: String = ticks.iter().map(|tick| label(tick) + ",").collect();
        format!("{letter}tick={{{values}}}, {letter}ticklabels={{{labels}}}")
    }

    /// The range of a heat map's colours, and for its first panel the colour bar.
    fn colour_options(&self, ColourBar { frame, label }: &ColourBar, is_first: bool) -> Vec<String> {
        let axis = &frame.x_axis;
        let [min, max] = [0.0, 1.0].map(|share| number(plots::colour_coordinate(axis, axis.value_at(share))));
        let mut options = vec![format!("axis on top, colormap/viridis, point meta min={min}, point meta max={max}")];
        if is_first {
            let at_coordinate =
                |tick: &Tick| Tick { value: plots::colour_coordinate(axis, tick.value), ..tick.clone() };
            let ticks: Vec<Tick> = axis.ticks.iter().map(at_coordinate).collect();
            // pgfplots lowers the bar by 3 mm, which `yshift` undoes.
            let area = frame.area;
            let text = self.chart.colour_scale.as_ref().map_or("", |scale| &scale.label);
            options.push(format!(
                "colorbar horizontal, colorbar style={{at={{{}}}, anchor=north west, yshift=3mm, width={}, height={},\n    \
                 scaled ticks=false, {}, xlabel={{{}}}, xlabel near ticks, label style={{align=center}}}}",
                on_page((area.left, area.top)),
                length(area.width()),
                length(area.height()),
                self.tick_options('x', &ticks, true),
                self.texts.in_lines(text, label),
            ));
        }
        options
    }

    fn label(&mut self, label: &PlacedLabel, placed: &PlacedPanel) {
        let (x, y) = placed.frame.in_chart(label.area.centre());
        self.lines.push(format!(
            r"\node[font={}, text={}, inner sep=0] at (axis cs:{},{}) {{{}}};",
            font(label.font_size),
            self.palette.name(label.colour),
            number(x),
            number(y),
            self.texts.mixed(&label.text)
        ));
    }

    /// The legend, if this is the panel that it lies in, or else the last one.
    fn legend_of(&self, placed: &PlacedPanel) -> Option<&'a PlacedLegend> {
        let legend = self.layout.legend.as_ref()?;
        let panels = &self.layout.panels;
        let owner = panels.iter().find(|panel| panel.frame.area.encloses(legend.area)).or(panels.last())?;
        std::ptr::eq(owner, placed).then_some(legend)
    }

    /// Writes the keys. A short row is filled with empty ones, so that each section starts a row.
    fn legend(&mut self, legend: &PlacedLegend) {
        for (index, row) in legend.rows.iter().enumerate() {
            for placed in row {
                let image = self.legend_image(&placed.key);
                let label = self.texts.in_lines(&placed.key.label, &placed.label);
                self.lines.push(format!(r"\addlegendimage{{{image}}}\addlegendentry{{{label}}}"));
            }
            if index + 1 < legend.rows.len() {
                let gaps = row.len()..column_count(legend);
                self.lines.extend(gaps.map(|_| r"\addlegendimage{empty legend}\addlegendentry{}".to_owned()));
            }
        }
    }

    fn legend_image(&mut self, key: &LegendKey) -> String {
        let line = key.stroke.map_or("only marks".to_owned(), |stroke| self.palette.line_options(stroke));
        let Some(glyph) = key.glyph else { return line };
        format!("{line}, {}", self.palette.glyph_options(glyph.centred(), MAX_MARKER_RADIUS))
    }
}

fn column_count(legend: &PlacedLegend) -> usize {
    legend.rows.iter().map(Vec::len).max().unwrap_or(1)
}

/// The place and the look of a legend, which belongs to the `placed` panel.
///
/// It is fixed by its side that is nearest to an edge of the panel, since the document's font changes its size.
fn legend_options(legend: &PlacedLegend, placed: &PlacedPanel) -> String {
    let panel = placed.frame.area;
    let area = legend.area;
    let (middle, _) = area.centre();
    let is_on_right = panel.right - area.right < area.left - panel.left;
    let is_low = panel.bottom - area.bottom < area.top - panel.top;
    let (x, y, anchor) = match (legend.is_within_panel, is_on_right, is_low) {
        (true, true, true) => (area.right, area.bottom, "south east"),
        (true, true, false) => (area.right, area.top, "north east"),
        (true, false, true) => (area.left, area.bottom, "south west"),
        (false, ..) if area.top > panel.bottom => (middle, area.top, "north"),
        _ => (area.left, area.top, "north west"),
    };
    let across = (x - panel.left) / panel.width();
    let up = (panel.bottom - y) / panel.height();
    format!(
        "legend columns={}, legend cell align=left,\n  legend style={{at={{({across:.3},{up:.3})}}, anchor={anchor}, \
         draw=none, fill opacity=0.85, text opacity=1, inner sep=1pt,\n    \
         nodes={{inner ysep=1pt, align=left}}, /tikz/every even column/.append style={{column sep=6pt}}}}",
        column_count(legend)
    )
}
