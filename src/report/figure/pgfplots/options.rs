//! Colours, lines, markers and numbers, as the options of pgfplots write them.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::report::figure::style::{
    Colour, DARK_GREY, DASH_RADIUS, Glyph, INK, LineStyle, Marker, MarkerShape, OUTLINE_SHARE, POINTER_OFFSET,
    SeriesStyle, Stroke,
};

/// A number has this many significant digits, which is more than pgfplots computes with.
const DIGITS: usize = 8;

pub fn number(value: f64) -> String {
    let decimals = DIGITS - 1;
    let rounded: f64 = format!("{value:.decimals$e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// A length in points.
pub fn length(points: f64) -> String {
    format!("{}pt", (10.0 * points).round() / 10.0)
}

/// The colours of one picture. Each is defined once, so that an author can change it in one place.
#[derive(Default)]
pub struct Palette {
    colours: Vec<Colour>,
}

impl Palette {
    pub fn name(&mut self, colour: Colour) -> String {
        if colour == INK {
            return "black".to_owned();
        }
        let index = self.colours.iter().position(|&known| known == colour).unwrap_or_else(|| {
            self.colours.push(colour);
            self.colours.len() - 1
        });
        format!("colour{}", index + 1)
    }

    pub fn definitions(&self) -> impl Iterator<Item = String> {
        let definition = |(index, Colour(red, green, blue)): (usize, &Colour)| {
            format!(r"\definecolor{{colour{}}}{{RGB}}{{{red},{green},{blue}}}", index + 1)
        };
        self.colours.iter().enumerate().map(definition)
    }

    pub fn line_options(&mut self, stroke: Stroke) -> String {
        let LineStyle { colour, opacity, thickness, dashes } = stroke.style();
        let mut options = format!("{}, line width={}", self.name(colour), length(thickness));
        if opacity < 1.0 {
            options += &format!(", draw opacity={opacity}");
        }
        if !dashes.is_empty() {
            let phases =
                ["on", "off"].iter().cycle().zip(dashes).map(|(phase, &run)| format!("{phase} {}", length(run)));
            options += &format!(", dash pattern={}", Vec::from_iter(phases).join(" "));
        }
        options
    }

    /// The options for a glyph, among markers of this `radius`.
    pub fn glyph_options(&mut self, glyph: Glyph, radius: f64) -> String {
        let PlotMark { colour, name, size, mut options } = PlotMark::of(glyph.centred(), radius);
        if matches!(glyph, Glyph::Pointer { .. }) {
            options += &format!(", yshift={}", length(-POINTER_OFFSET));
        }
        format!("{}, mark={name}, mark size={}, mark options={{solid{options}}}", self.name(colour), length(size))
    }
}

/// A glyph in the terms of pgfplots.
struct PlotMark {
    colour: Colour,
    name: &'static str,
    size: f64,
    /// Any further options, each after a comma.
    options: String,
}

impl PlotMark {
    fn of(glyph: Glyph, radius: f64) -> Self {
        let plain = |colour, name, size| Self { colour, name, size, options: String::new() };
        match glyph {
            Glyph::Marker(series) => Self::of_marker(series, radius),
            Glyph::Dash(colour) => Self { options: ", line width=0.9pt".to_owned(), ..plain(colour, "-", DASH_RADIUS) },
            Glyph::Cross => plain(INK, "x", 1.4 * radius),
            Glyph::Dot | Glyph::Pointer { .. } => plain(DARK_GREY, "*", 0.5 * radius),
        }
    }

    fn of_marker(SeriesStyle { colour, marker: Marker { shape, is_filled } }: SeriesStyle, radius: f64) -> Self {
        let [hollow, filled] = match shape {
            MarkerShape::Circle => ["o", "*"],
            MarkerShape::Square | MarkerShape::Diamond => ["square", "square*"],
            MarkerShape::Triangle | MarkerShape::DownTriangle => ["triangle", "triangle*"],
        };
        let mut size = shape.enlargement() * radius;
        if hollow == "square" {
            // The size of a square is half its side, and not half its diagonal.
            size *= FRAC_1_SQRT_2;
        }
        let mut options = format!(", line width={}", length(if is_filled { 0.1 } else { OUTLINE_SHARE * radius }));
        match shape {
            MarkerShape::Diamond => options += ", rotate=45",
            MarkerShape::DownTriangle => options += ", rotate=180",
            _ => {}
        }
        Self { colour, name: if is_filled { filled } else { hollow }, size, options }
    }
}
