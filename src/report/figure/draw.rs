//! Draws a chart where its layout says.

use plotters::prelude::{Color, DrawingAreaErrorKind, IntoDrawingArea, RGBColor, SVGBackend, ViridisRGB, WHITE};
use plotters::style::text_anchor::HPos;

use super::chart::{Chart, Glyph, Mark, Panel, Place, Shape, Stroke, Tile, Width};
use super::layout::{self, Frame, LEADING, Layout, MARGIN, Paragraph, SAMPLE};
use super::pen::{self, Drawn, FAINT, FINE, GRID, INK, Pen};

/// Tiles and the pieces of the colour bar overlap by this much, so that no seam shows between them.
const OVERLAP: f64 = 0.25;

/// The chart as SVG.
pub fn svg(chart: &Chart, width: Width) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    let layout = Layout::new(chart, width);
    let (mut svg, size) = (String::new(), ((layout.width * FINE) as u32, (layout.height.ceil() * FINE) as u32));
    {
        let pen = Pen(SVGBackend::with_string(&mut svg, size).into_drawing_area());
        pen.0.fill(&WHITE)?;
        Painter { pen: &pen, layout: &layout }.chart(chart)?;
        pen.0.present()?;
    }
    let fine = format!("width=\"{}\" height=\"{}\"", size.0, size.1);
    let points =
        format!("width=\"{}pt\" height=\"{}pt\" stroke-linejoin=\"round\"", layout.width, layout.height.ceil());
    Ok(svg.replacen(&fine, &points, 1))
}

struct Painter<'a, 'b> {
    pen: &'a Pen<'b>,
    layout: &'a Layout<'a>,
}

impl Painter<'_, '_> {
    fn chart(&self, chart: &Chart) -> Drawn {
        let Self { pen, layout } = *self;
        layout.centred.iter().try_for_each(|paragraph| self.paragraph(paragraph, INK, HPos::Center))?;
        let Paragraph { lines, at: (x, y), size } = &layout.y_label;
        for (index, line) in lines.iter().enumerate() {
            pen.upward_text(line, (x + index as f64 * size * LEADING, *y), *size, HPos::Center)?;
        }
        for (panel, frame) in chart.panels.iter().zip(&layout.frames) {
            if layout.shade.is_none() {
                self.grid(frame)?;
            }
            self.panel(panel, frame)?;
            pen.line(&[(frame.left, frame.top), (frame.left, frame.bottom), (frame.right, frame.bottom)], INK, 0.6)?;
            self.x_ticks(frame)?;
            self.y_ticks(frame, chart.has_separate_ranges || frame.left == layout.frames[0].left)?;
        }
        layout.shade.iter().try_for_each(|bar| self.colour_bar(bar))?;
        for (key, label) in &layout.legend {
            let (left, right, y) = (label.at.0 - SAMPLE, label.at.0 - 4.0, label.at.1);
            key.stroke.iter().try_for_each(|&stroke| pen.stroke(stroke, &[(left, y), (right, y)]))?;
            key.glyph.iter().try_for_each(|&glyph| pen.glyph(glyph, (left.midpoint(right), y), 2.2))?;
            self.paragraph(label, INK, HPos::Left)?;
        }
        self.paragraph(&layout.note, FAINT, HPos::Left)
    }

    fn paragraph(&self, Paragraph { lines, at: (x, y), size }: &Paragraph, colour: RGBColor, side: HPos) -> Drawn {
        let mut lines = lines.iter().enumerate();
        lines.try_for_each(|(index, line)| {
            self.pen.text(line, (*x, y + index as f64 * size * LEADING), *size, colour, side)
        })
    }

    fn grid(&self, frame: &Frame) -> Drawn {
        let upright =
            frame.x.ticks.iter().filter_map(|tick| frame.across(tick.0)).map(|x| [(x, frame.top), (x, frame.bottom)]);
        let level =
            frame.y.ticks.iter().filter_map(|tick| frame.up(tick.0)).map(|y| [(frame.left, y), (frame.right, y)]);
        upright.chain(level).try_for_each(|path| self.pen.line(&path, GRID, 0.4))
    }

    fn x_ticks(&self, frame: &Frame) -> Drawn {
        let (font, bottom) = (self.layout.font, frame.bottom);
        for (x, label) in frame.x.ticks.iter().filter_map(|(tick, label)| Some((frame.across(*tick)?, label))) {
            self.pen.line(&[(x, bottom), (x, bottom + 2.5)], INK, 0.6)?;
            let half = pen::width(label, font) / 2.0;
            if frame.x.turned {
                self.pen.upward_text(label, (x, bottom + 4.5), font, HPos::Right)?;
            } else if x + half <= frame.right + MARGIN - 1.0 {
                // Any further, and it would run off the page or into the next panel's labels.
                self.pen.text(label, (x, bottom + 1.1 * font), font, INK, HPos::Center)?;
            }
        }
        Ok(())
    }

    fn y_ticks(&self, frame: &Frame, labelled: bool) -> Drawn {
        for (y, label) in frame.y.ticks.iter().filter_map(|(tick, label)| Some((frame.up(*tick)?, label))) {
            self.pen.line(&[(frame.left - 2.5, y), (frame.left, y)], INK, 0.6)?;
            if labelled {
                self.pen.text(label, (frame.left - 4.5, y), self.layout.font, INK, HPos::Right)?;
            }
        }
        Ok(())
    }

    fn colour_bar(&self, bar: &Frame) -> Drawn {
        const PIECES: u8 = 100;
        let x = |piece: u8| bar.left + (bar.right - bar.left) * f64::from(piece) / f64::from(PIECES);
        for piece in 0..PIECES {
            let colour = ViridisRGB::get_color((f64::from(piece) + 0.5) / f64::from(PIECES));
            self.pen.block((x(piece), bar.top), (x(piece + 1) + OVERLAP, bar.bottom), colour)?;
        }
        self.x_ticks(bar)
    }

    fn panel(&self, panel: &Panel, frame: &Frame) -> Drawn {
        let pen = self.pen;
        // Markers shrink as they crowd: those of estimates all alike, so that a ring still fits.
        let radius_among = |count: usize| ((frame.right - frame.left) / (4.5 * count as f64)).clamp(0.7, 2.2);
        let marks = panel.shapes.iter().map(|shape| if let Shape::Marks(_, marks) = shape { marks.len() } else { 0 });
        let radius = radius_among(marks.max().unwrap_or(0));
        for shape in &panel.shapes {
            match shape {
                Shape::Line(stroke, path) => {
                    let path: Vec<_> = path.iter().map(|place| frame.place(place)).collect();
                    for run in path.split(Option::is_none).filter(|run| run.len() > 1) {
                        pen.stroke(*stroke, &run.iter().flatten().copied().collect::<Vec<_>>())?;
                    }
                }
                Shape::Level(stroke, y) => {
                    frame
                        .up(*y)
                        .into_iter()
                        .try_for_each(|y| pen.stroke(*stroke, &[(frame.left, y), (frame.right, y)]))?;
                }
                Shape::Area(index, outline) => {
                    let outline: Vec<_> = outline.iter().filter_map(|place| frame.place(place)).collect();
                    pen.fill(&outline, pen::colour(*index).mix(0.2))?;
                }
                Shape::Glyphs(glyph, places) => {
                    let radius =
                        radius.min(radius_among(places.len())).max(if *glyph == Glyph::Cross { 1.6 } else { 0.0 });
                    places
                        .iter()
                        .filter_map(|place| frame.place(place))
                        .try_for_each(|at| pen.glyph(*glyph, at, radius))?;
                }
                Shape::Marks(index, marks) => {
                    marks.iter().try_for_each(|mark| self.mark(frame, *index, mark, radius))?
                }
                Shape::Labels(labels) => self.labels(panel, frame, labels)?,
                Shape::Tiles(tiles) => tiles.iter().try_for_each(|tile| self.tile(frame, tile))?,
            }
        }
        if self.layout.with_levels { self.levels(panel, frame) } else { Ok(()) }
    }

    fn mark(&self, frame: &Frame, index: usize, mark: &Mark, radius: f64) -> Drawn {
        let [middle, low, high] = [mark.y, Some(mark.low), mark.high].map(|y| frame.up(y?));
        let (Some(x), Some(known)) = (frame.across(mark.x), middle.or(low).or(high)) else { return Ok(()) };
        for (limit, direction) in [(low, 1.0), (high, -1.0)] {
            // An arrow stands for a limit that is unknown, or is zero on a logarithmic axis.
            let (end, barb) = limit.map_or((known + 9.0 * direction, 2.5 * direction), |limit| (limit, 0.0));
            if middle.is_none() || (end - known).abs() > 0.5 * radius {
                let thickness = (0.35 * radius).min(0.7);
                self.pen.line(&[(x, known), (x, end)], pen::colour(index), thickness)?;
                self.pen.line(
                    &[(x - radius, end - barb), (x, end), (x + radius, end - barb)],
                    pen::colour(index),
                    thickness,
                )?;
            }
        }
        middle.map_or(Ok(()), |y| self.pen.glyph(Glyph::Series(index), (x, y), radius))
    }

    /// Each label takes the first free spot along its line, or above or below its point.
    fn labels(&self, panel: &Panel, frame: &Frame, labels: &[([Place; 2], String)]) -> Drawn {
        let (size, mut taken) = (self.layout.font - 2.5, Vec::<[f64; 4]>::new());
        // No label may hide a marker or a bar.
        let around = |from, to| {
            frame.place(from).zip(frame.place(to)).map(|(a, b)| [a.0 - 2.5, a.1 - 2.5, b.0 + 2.5, b.1 + 2.5])
        };
        for shape in &panel.shapes {
            match shape {
                Shape::Glyphs(_, places) => taken.extend(places.iter().filter_map(|place| around(place, place))),
                Shape::Line(Stroke::Fit(_), path) => {
                    taken.extend(path.windows(2).filter_map(|ends| around(&ends[0], &ends[1])))
                }
                _ => {}
            }
        }
        for (ends, text) in labels {
            let [Some(from), Some(to)] = ends.map(|end| frame.place(&end)) else { continue };
            let (across, up) = (pen::width(text, size) / 2.0 + 1.0, 0.6 * size);
            let spot = |(share, lift): (f64, f64)| {
                let x = (from.0 + share * (to.0 - from.0)).max(frame.left + across + 1.0).min(frame.right - across);
                let y = from.1 + share * (to.1 - from.1) - if from == to { lift * (up + 3.0) } else { 0.0 };
                [x - across, y - up, x + across, y + up]
            };
            let is_free = |ours: &[f64; 4]| {
                let apart = |theirs: &[f64; 4]| {
                    (0..2).any(|axis| ours[axis] > theirs[axis + 2] || theirs[axis] > ours[axis + 2])
                };
                ours[0] > frame.left && ours[1] >= frame.top && ours[3] < frame.bottom && taken.iter().all(apart)
            };
            let spots = [(0.5, 1.0), (0.35, -1.0), (0.65, 1.0), (0.2, 1.0), (0.8, 1.0)].map(spot);
            if let Some([left, top, right, bottom]) = spots.into_iter().find(is_free) {
                self.pen.block((left, top), (right, bottom), WHITE.mix(0.85))?;
                self.pen.text(text, (left.midpoint(right), top.midpoint(bottom)), size, INK, HPos::Center)?;
                taken.push([left, top, right, bottom]);
            }
        }
        Ok(())
    }

    fn tile(&self, frame: &Frame, &Tile { centre: (x, y), value }: &Tile) -> Drawn {
        let corners = frame.place(&(x - 0.5, y + 0.5)).zip(frame.place(&(x + 0.5, y - 0.5)));
        let Some((from, to)) = corners else { return Ok(()) };
        let share = self.layout.shade.as_ref().and_then(|bar| bar.x.share(value?));
        self.pen.block(from, (to.0 + OVERLAP, to.1 + OVERLAP), share.map_or(GRID, ViridisRGB::get_color))
    }

    fn levels(&self, panel: &Panel, frame: &Frame) -> Drawn {
        let mut labels: Vec<_> =
            layout::levels(panel).filter_map(|(level, label)| Some((frame.up(level)?, label))).collect();
        labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        labels.dedup_by(|a, b| a.1 == b.1);
        let mut free = f64::NEG_INFINITY;
        for (y, label) in labels {
            // A label that had to stand far from its line would seem to belong to another.
            if free <= y + self.layout.font / 2.0 {
                self.pen.text(&label, (frame.right + 4.0, y.max(free)), self.layout.font, FAINT, HPos::Left)?;
                free = y.max(free) + 1.2 * self.layout.font;
            }
        }
        Ok(())
    }
}
