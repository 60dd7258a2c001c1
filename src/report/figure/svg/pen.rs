//! Lines, markers and text as SVG. All lengths are in points.

use std::f64::consts::TAU;
use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};

use crate::report::figure::chart::Position;
use crate::report::figure::font;
use crate::report::figure::geometry::Rectangle;
use crate::report::figure::style::{
    Colour, DARK_GREY, DASH_RADIUS, Glyph, INK, LineStyle, Marker, MarkerShape, OUTLINE_SHARE, POINTER_OFFSET, WHITE,
};
use crate::report::figure::text::{Anchor, is_printable};

/// The baseline of a text lies this many font sizes below the middle of its digits.
const BASELINE_DROP: f64 = 0.36;

/// Draws on one page.
#[derive(Default)]
pub struct Pen {
    /// A line for each element so far, from the back to the front.
    elements: String,
}

/// A length to a hundredth of a point, which is finer than any printer.
fn rounded(length: f64) -> f64 {
    (100.0 * length).round() / 100.0
}

fn points(path: &[Position]) -> String {
    let mut text = String::new();
    for &(x, y) in path {
        write!(text, "{},{} ", rounded(x), rounded(y)).expect("a string takes any text");
    }
    text.pop();
    text
}

/// The value of an attribute for an opacity, which an opaque shape goes without.
fn translucent(opacity: f64) -> Option<f64> {
    (opacity < 1.0).then_some(opacity)
}

impl Pen {
    /// The SVG of a white page with all that has been drawn.
    pub fn into_page(self, width: f64, height: f64) -> String {
        let width = rounded(width);
        let height = rounded(height);
        let page = html! {
            svg xmlns="http://www.w3.org/2000/svg" width={ (width) "pt" } height={ (height) "pt" }
                viewBox={ "0 0 " (width) " " (height) } font-family=(font::FAMILIES) stroke-linejoin="round" {
                "\n"
                rect width=(width) height=(height) fill=(WHITE) {}
                "\n"
                (PreEscaped(self.elements))
            }
        };
        page.into_string() + "\n"
    }

    fn add(&mut self, element: &Markup) {
        self.elements += &element.0;
        self.elements.push('\n');
    }

    pub fn line(&mut self, path: &[Position], colour: Colour, thickness: f64) {
        self.styled_line(path, LineStyle::solid(colour, thickness));
    }

    pub fn styled_line(&mut self, path: &[Position], LineStyle { colour, opacity, thickness, dashes }: LineStyle) {
        let dashes = (!dashes.is_empty()).then(|| Vec::from_iter(dashes.iter().map(f64::to_string)).join(" "));
        self.add(&html! {
            polyline points=(points(path)) fill="none" stroke=(colour) stroke-width=(rounded(thickness))
                stroke-opacity=[translucent(opacity)] stroke-dasharray=[dashes] {}
        });
    }

    /// Fills a polygon.
    pub fn polygon(&mut self, outline: &[Position], colour: Colour, opacity: f64) {
        self.add(&html! { polygon points=(points(outline)) fill=(colour) fill-opacity=[translucent(opacity)] {} });
    }

    /// Fills a rectangle.
    pub fn rectangle(&mut self, area: Rectangle, colour: Colour, opacity: f64) {
        self.add(&html! {
            rect x=(rounded(area.left)) y=(rounded(area.top)) width=(rounded(area.width()))
                height=(rounded(area.height())) fill=(colour) fill-opacity=[translucent(opacity)] {}
        });
    }

    /// Fills a circle.
    pub fn disc(&mut self, centre: Position, radius: f64, colour: Colour) {
        self.marker(Marker { shape: MarkerShape::Circle, is_filled: true }, colour, centre, radius);
    }

    /// Stretches a PNG file over a rectangle, without blurring its pixels.
    pub fn bitmap(&mut self, area: Rectangle, png: &[u8]) {
        self.add(&html! {
            image x=(rounded(area.left)) y=(rounded(area.top)) width=(rounded(area.width()))
                height=(rounded(area.height())) preserveAspectRatio="none"
                image-rendering="optimizeSpeed" style="image-rendering: pixelated"
                href={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) } {}
        });
    }

    /// Draws a glyph, among markers of this `radius`.
    pub fn glyph(&mut self, glyph: Glyph, centre: Position, radius: f64) {
        let (x, y) = centre;
        match glyph {
            Glyph::Marker(series) => self.marker(series.marker, series.colour, centre, radius),
            Glyph::Dash(colour) => self.line(&[(x - DASH_RADIUS, y), (x + DASH_RADIUS, y)], colour, 0.9),
            Glyph::Pointer { .. } => self.glyph(glyph.centred(), (x, y + POINTER_OFFSET), radius),
            Glyph::Cross => {
                let thickness = 0.35 * radius;
                self.line(&[(x - radius, y - radius), (x + radius, y + radius)], INK, thickness);
                self.line(&[(x - radius, y + radius), (x + radius, y - radius)], INK, thickness);
            }
            Glyph::Dot => self.disc(centre, 0.5 * radius, DARK_GREY),
        }
    }

    /// Draws a marker. What lies behind a hollow one shows through.
    fn marker(&mut self, Marker { shape, is_filled }: Marker, colour: Colour, (x, y): Position, radius: f64) {
        let fill = if is_filled { colour.to_string() } else { "none".to_owned() };
        let stroke = (!is_filled).then_some(colour);
        let thickness = stroke.map(|_| rounded(OUTLINE_SHARE * radius));
        let radius = shape.enlargement() * radius;
        // The first corner lies so many turns clockwise from the top.
        let polygon = |corners: u8, rotation: f64| {
            let corner = |index: u8| {
                let (sin, cos) = libm::sincos((f64::from(index) / f64::from(corners) + rotation) * TAU);
                (x + radius * sin, y - radius * cos)
            };
            let outline: Vec<Position> = (0..corners).map(corner).collect();
            html! { polygon points=(points(&outline)) fill=(fill) stroke=[stroke] stroke-width=[thickness] {} }
        };
        self.add(&match shape {
            MarkerShape::Circle => html! {
                circle cx=(rounded(x)) cy=(rounded(y)) r=(rounded(radius)) fill=(fill) stroke=[stroke]
                    stroke-width=[thickness] {}
            },
            MarkerShape::Square => polygon(4, 0.125),
            MarkerShape::Triangle => polygon(3, 0.0),
            MarkerShape::Diamond => polygon(4, 0.0),
            MarkerShape::DownTriangle => polygon(3, 0.5),
        });
    }

    /// Writes a line of text, which has its `anchor` and half its height at `position`.
    pub fn text(&mut self, text: &str, position: Position, font_size: f64, colour: Colour, anchor: Anchor) {
        self.add(&text_element(text, position, font_size, colour, anchor));
    }

    /// Writes a line of text that reads upward, so that its end is at the top.
    pub fn upward_text(&mut self, text: &str, position: Position, font_size: f64, anchor: Anchor) {
        self.add(&html! {
            g transform={ "rotate(-90," (points(&[position])) ")" } {
                (text_element(text, position, font_size, INK, anchor))
            }
        });
    }
}

fn text_element(text: &str, (x, y): Position, font_size: f64, colour: Colour, anchor: Anchor) -> Markup {
    let anchor = match anchor {
        Anchor::Start => None,
        Anchor::Middle => Some("middle"),
        Anchor::End => Some("end"),
    };
    html! {
        text x=(rounded(x)) y=(rounded(y + BASELINE_DROP * font_size)) font-size=(rounded(font_size)) fill=(colour)
            text-anchor=[anchor] { (text.replace(|character| !is_printable(character), " ")) }
    }
}
