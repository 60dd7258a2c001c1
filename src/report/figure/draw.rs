//! Lays a chart out: the title on top, the legend below the axes where it covers nothing, then the note.

use plotters::prelude::{DrawingAreaErrorKind, IntoDrawingArea, SVGBackend, WHITE};
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::chart::{Chart, Course};
use super::pen::{self, Drawn, FAINT, FINE, GRID, INK, Pen, Place};
use crate::report::digits::significant;

/// Sizes are in points. The width is that of a page's text.
const WIDTH: f64 = 468.0;
const PANEL_HEIGHT: f64 = 230.0;
const MARGIN: f64 = 8.0;
const TITLE: f64 = 11.0;
const TEXT: f64 = 8.5;
const SMALL: f64 = 7.5;
const LEADING: f64 = 1.45;
/// The room for a legend's sample line.
const SAMPLE: f64 = 26.0;

/// The chart as SVG.
pub fn svg(chart: &Chart) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    let layout = Layout::new(chart);
    let (mut svg, size) = (String::new(), ((WIDTH * FINE) as u32, (layout.height * FINE) as u32));
    {
        let pen = Pen(SVGBackend::with_string(&mut svg, size).into_drawing_area());
        pen.0.fill(&WHITE)?;
        layout.draw(chart, &pen)?;
        pen.0.present()?;
    }
    let fine = format!("width=\"{}\" height=\"{}\"", size.0, size.1);
    Ok(svg.replacen(&fine, &format!("width=\"{WIDTH}pt\" height=\"{}pt\"", f64::from(size.1) / FINE), 1))
}

enum Key {
    Group(usize),
    Reference(usize),
}

struct Layout {
    x: Axis,
    y: Axis,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    title: Vec<String>,
    legend: Vec<(Key, Place, Vec<String>)>,
    note: (f64, Vec<String>),
    height: f64,
}

/// The levels of the references that have one, as they are written beside the axes.
fn levels(chart: &Chart) -> impl Iterator<Item = (f64, String)> {
    chart.references.iter().filter_map(|reference| match reference.course {
        Course::Level(level) => Some((level, significant(level, 3))),
        Course::Curve(_) => None,
    })
}

impl Layout {
    fn new(chart: &Chart) -> Self {
        let marks = || chart.groups.iter().flat_map(|group| &group.marks);
        let published = chart.references.iter().flat_map(|reference| match &reference.course {
            Course::Level(level) => vec![*level],
            Course::Curve(curve) => curve.iter().map(|point| point.1).collect(),
        });
        let x = Axis::around(marks().map(|mark| mark.x), chart.x_log, 9);
        let y = Axis::around(
            marks().flat_map(|mark| [mark.y, Some(mark.low), mark.high]).flatten().chain(published),
            chart.y_log,
            8,
        );
        let widest = |labels: &mut dyn Iterator<Item = (f64, String)>| {
            labels.map(|(_, label)| pen::width(&label, TEXT)).fold(0.0, f64::max)
        };
        let left = MARGIN + 2.0 * TEXT + widest(&mut y.ticks.iter().cloned()) + 4.0;
        let right = WIDTH - MARGIN - (widest(&mut levels(chart)) + 4.0).max(widest(&mut x.ticks.iter().cloned()) / 2.0);

        let room = WIDTH - 2.0 * MARGIN;
        let title = pen::wrap(&chart.title, TITLE, room);
        let top = MARGIN + 4.0 + title.len() as f64 * TITLE * LEADING;
        let bottom = top + PANEL_HEIGHT;

        let (mut legend, mut below) = (Vec::new(), bottom + 4.6 * TEXT);
        let groups = chart.groups.iter().enumerate().map(|(index, group)| (Key::Group(index), &group.label));
        let references =
            chart.references.iter().enumerate().map(|(index, reference)| (Key::Reference(index), &reference.label));
        for entries in [groups.filter(|(_, label)| !label.is_empty()).collect::<Vec<_>>(), references.collect()] {
            let room = WIDTH - MARGIN - left;
            let pitch = entries.iter().map(|(_, label)| SAMPLE + pen::width(label, TEXT) + 12.0).fold(1.0, f64::max);
            let columns = ((room / pitch) as usize).max(1);
            let columns = entries.len().div_ceil(entries.len().div_ceil(columns).max(1)).max(1);
            let count = entries.len();
            for (index, (key, label)) in entries.into_iter().enumerate() {
                let lines = pen::wrap(label, TEXT, room - SAMPLE);
                let height = lines.len() as f64 * TEXT * LEADING;
                legend.push((key, (left + (index % columns) as f64 * pitch, below), lines));
                if (index + 1) % columns == 0 || index + 1 == count {
                    below += height;
                }
            }
        }
        let note = pen::wrap(&chart.note, SMALL, WIDTH - MARGIN - left);
        let height = below + note.len() as f64 * SMALL * LEADING + MARGIN / 2.0;
        Self { x, y, left, right, top, bottom, title, legend, note: (below + 2.0, note), height }
    }

    fn across(&self, x: f64) -> Option<f64> {
        Some(self.left + self.x.share(x)? * (self.right - self.left))
    }

    fn up(&self, y: f64) -> Option<f64> {
        Some(self.bottom - self.y.share(y)? * (self.bottom - self.top))
    }

    fn place(&self, x: f64, y: f64) -> Option<Place> {
        self.across(x).zip(self.up(y))
    }

    fn draw(&self, chart: &Chart, pen: &Pen<'_>) -> Drawn {
        let paragraph = |lines: &[String], (x, y): Place, size: f64, colour, side| {
            (0..)
                .zip(lines)
                .try_for_each(|(i, line)| pen.text(line, (x, y + f64::from(i) * size * LEADING), size, colour, side))
        };
        paragraph(&self.title, (WIDTH / 2.0, MARGIN + TITLE / 2.0), TITLE, INK, HPos::Center)?;
        self.draw_axes(chart, pen)?;
        self.draw_references(chart, pen)?;
        self.draw_groups(chart, pen)?;
        for (key, (x, y), lines) in &self.legend {
            let sample = [(*x, *y), (x + SAMPLE - 5.0, *y)];
            match *key {
                Key::Group(index) => {
                    pen.line(&sample, pen::colour(index), 0.8)?;
                    pen.marker((x + (SAMPLE - 5.0) / 2.0, *y), index, 2.4)?;
                }
                Key::Reference(index) => pen.dashed(&sample, index)?,
            }
            paragraph(lines, (x + SAMPLE, *y), TEXT, INK, HPos::Left)?;
        }
        paragraph(&self.note.1, (self.left, self.note.0), SMALL, FAINT, HPos::Left)
    }

    fn draw_axes(&self, chart: &Chart, pen: &Pen<'_>) -> Drawn {
        let Self { left, right, top, bottom, .. } = *self;
        for (x, label) in self.x.ticks.iter().filter_map(|(tick, label)| Some((self.across(*tick)?, label))) {
            pen.line(&[(x, top), (x, bottom)], GRID, 0.4)?;
            pen.line(&[(x, bottom), (x, bottom + 2.5)], INK, 0.6)?;
            pen.text(label, (x, bottom + 1.1 * TEXT), TEXT, INK, HPos::Center)?;
        }
        for (y, label) in self.y.ticks.iter().filter_map(|(tick, label)| Some((self.up(*tick)?, label))) {
            pen.line(&[(left, y), (right, y)], GRID, 0.4)?;
            pen.line(&[(left - 2.5, y), (left, y)], INK, 0.6)?;
            pen.text(label, (left - 4.5, y), TEXT, INK, HPos::Right)?;
        }
        pen.line(&[(left, top), (left, bottom), (right, bottom)], INK, 0.6)?;
        pen.text(&chart.x_label, ((left + right) / 2.0, bottom + 2.7 * TEXT), TEXT + 1.0, INK, HPos::Center)?;
        pen.upward_text(&chart.y_label, (MARGIN + TEXT / 2.0, (top + bottom) / 2.0), TEXT + 1.0)
    }

    fn draw_references(&self, chart: &Chart, pen: &Pen<'_>) -> Drawn {
        for (index, reference) in chart.references.iter().enumerate() {
            let path: Vec<Place> = match &reference.course {
                Course::Level(level) => {
                    self.up(*level).into_iter().flat_map(|y| [(self.left, y), (self.right, y)]).collect()
                }
                Course::Curve(curve) => curve.iter().filter_map(|&(x, y)| self.place(x, y)).collect(),
            };
            pen.dashed(&path, index)?;
        }
        let mut labels: Vec<_> = levels(chart).filter_map(|(level, label)| Some((self.up(level)?, label))).collect();
        labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        labels.dedup_by(|a, b| a.1 == b.1);
        let mut free = f64::NEG_INFINITY;
        for (y, label) in labels {
            free = y.max(free + TEXT);
            pen.text(&label, (self.right + 4.0, free), TEXT, FAINT, HPos::Left)?;
        }
        Ok(())
    }

    fn draw_groups(&self, chart: &Chart, pen: &Pen<'_>) -> Drawn {
        for (index, group) in chart.groups.iter().enumerate() {
            let (colour, radius) = (pen::colour(index), (120.0 / group.marks.len() as f64).clamp(0.8, 2.2));
            let places: Vec<_> = group.marks.iter().map(|mark| self.place(mark.x, mark.y?)).collect();
            for run in places.split(Option::is_none).filter(|run| run.len() > 1) {
                pen.line(&run.iter().flatten().copied().collect::<Vec<_>>(), colour, 0.7)?;
            }
            for (mark, place) in group.marks.iter().zip(places) {
                let Some(x) = self.across(mark.x) else { continue };
                let (low, high) = (self.up(mark.low), mark.high.and_then(|high| self.up(high)));
                // An arrow stands for a limit that is unknown, or is zero on a logarithmic axis.
                let anchor = place.map(|(_, y)| y);
                let Some(known) = anchor.or(low).or(high) else { continue };
                for (limit, direction) in [(low, 1.0), (high, -1.0)] {
                    let end = limit.unwrap_or(known + 9.0 * direction);
                    let barb = if limit.is_some() { 0.0 } else { 2.5 * direction };
                    pen.line(&[(x, known), (x, end)], colour, 0.7)?;
                    pen.line(&[(x - radius, end - barb), (x, end), (x + radius, end - barb)], colour, 0.7)?;
                }
                place.map_or(Ok(()), |place| pen.marker(place, index, radius))?;
            }
        }
        Ok(())
    }
}
