//! How the shapes of a chart look. Every file format takes its colours, markers and dashes from here.

use std::fmt::{self, Display};

/// A colour, by its red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u8, pub u8, pub u8);

/// The colour of axes and ordinary text.
pub const INK: Colour = Colour(34, 34, 34);
pub const DARK_GREY: Colour = Colour(96, 96, 96);
pub const LIGHT_GREY: Colour = Colour(232, 232, 232);
pub const WHITE: Colour = Colour(255, 255, 255);

/// Okabe and Ito's colours for colour-blind readers, less the yellow.
pub const PALETTE: [Colour; 7] = [
    Colour(0, 114, 178),
    Colour(213, 94, 0),
    Colour(0, 158, 115),
    Colour(204, 121, 167),
    Colour(230, 159, 0),
    Colour(86, 180, 233),
    Colour(0, 0, 0),
];

/// Neighbours differ in both shape and filling, so that two series that coincide can both be seen.
pub const MARKERS: [Marker; 10] = [
    Marker::filled(MarkerShape::Circle),
    Marker::hollow(MarkerShape::Square),
    Marker::filled(MarkerShape::Triangle),
    Marker::hollow(MarkerShape::Diamond),
    Marker::filled(MarkerShape::DownTriangle),
    Marker::hollow(MarkerShape::Circle),
    Marker::filled(MarkerShape::Square),
    Marker::hollow(MarkerShape::Triangle),
    Marker::filled(MarkerShape::Diamond),
    Marker::hollow(MarkerShape::DownTriangle),
];

/// The dash patterns of broken lines. Each gives the lengths of a dash, a gap, a dash and so on.
const DASH_PATTERNS: [&[f64]; 5] =
    [&[6.0, 2.5], &[1.0, 1.8], &[5.0, 1.8, 1.0, 1.8], &[2.6, 2.2], &[8.0, 1.6, 1.0, 1.6, 1.0, 1.6]];

/// Once the patterns have all been used, they are used again in the next of these colours.
const DASH_COLOURS: [Colour; 3] = [INK, Colour(150, 150, 150), Colour(136, 34, 85)];

const FIT_DASHES: &[f64] = &[3.5, 1.8];

pub const AREA_OPACITY: f64 = 0.18;

/// The distance from a position to the centre of its pointer, which clears a marker.
pub const POINTER_OFFSET: f64 = 6.5;

/// The dash for an exact value reaches this far to each side, which is beyond any marker.
pub const DASH_RADIUS: f64 = 6.0;

/// The colour and the marker of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeriesStyle {
    pub colour: Colour,
    pub marker: Marker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    pub shape: MarkerShape,
    pub is_filled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerShape {
    Circle,
    Square,
    Triangle,
    Diamond,
    DownTriangle,
}

/// What a line stands for, which decides how it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// The solid line of a series.
    Series(SeriesStyle),
    /// A thin, pale line that only leads the eye from one estimate to the next.
    Guide(SeriesStyle),
    /// The dashed line of a fitted law.
    Fit(SeriesStyle),
    /// A short, wide line that shows a colour in the legend, and says nothing of the lines that have it.
    Swatch(SeriesStyle),
    /// A wide, pale bar.
    Bar(SeriesStyle),
    /// A line of the claim with this index among those that are drawn. It may have the colour of its series.
    Claim { index: usize, colour: Option<Colour> },
    /// A dark line in the dash pattern with this index.
    Broken(usize),
    /// Thin and grey.
    Hairline,
}

/// A symbol for a single position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glyph {
    Marker(SeriesStyle),
    /// A level dash, for an exact value that no line can join to another.
    Dash(Colour),
    /// An arrowhead that points at a position from below.
    Pointer {
        colour: Colour,
        is_filled: bool,
    },
    Cross,
    Dot,
}

/// How a line is drawn. Its lengths are in points.
#[derive(Clone, Copy)]
pub struct LineStyle {
    pub colour: Colour,
    pub opacity: f64,
    pub thickness: f64,
    /// The lengths of a dash, a gap and so on. A solid line has none.
    pub dashes: &'static [f64],
}

impl Colour {
    /// The colour at a `share` of the viridis scale, from 0 to 1.
    pub fn on_scale(share: f64) -> Self {
        let colorous::Color { r, g, b } = colorous::VIRIDIS.eval_continuous(share);
        Self(r, g, b)
    }
}

/// As SVG and CSS write it.
impl Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(red, green, blue) = self;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl SeriesStyle {
    /// The style of a key that is about all series.
    pub const NEUTRAL: Self = Self { colour: DARK_GREY, marker: MARKERS[0] };

    /// The style of the series with this index. Colours and markers repeat with different periods, so that 70 differ.
    pub fn nth(index: usize) -> Self {
        Self { colour: PALETTE[index % PALETTE.len()], marker: MARKERS[index % MARKERS.len()] }
    }
}

impl Marker {
    const fn filled(shape: MarkerShape) -> Self {
        Self { shape, is_filled: true }
    }

    const fn hollow(shape: MarkerShape) -> Self {
        Self { shape, is_filled: false }
    }
}

/// The outline of a hollow marker is this many times as thick as its radius is long.
pub const OUTLINE_SHARE: f64 = 0.33;

impl MarkerShape {
    /// The distance from its centre to a corner at which it looks as large as a circle of radius 1.
    pub fn enlargement(self) -> f64 {
        match self {
            Self::Circle => 1.0,
            Self::Square | Self::Diamond => 1.35,
            Self::Triangle | Self::DownTriangle => 1.3,
        }
    }
}

impl Glyph {
    /// The glyph as it stands at its position and not beside it, as in a legend. Only a pointer changes.
    pub fn centred(self) -> Self {
        match self {
            Self::Pointer { colour, is_filled } => {
                Self::Marker(SeriesStyle { colour, marker: Marker { shape: MarkerShape::Triangle, is_filled } })
            }
            _ => self,
        }
    }
}

impl LineStyle {
    pub fn solid(colour: Colour, thickness: f64) -> Self {
        Self { colour, opacity: 1.0, thickness, dashes: &[] }
    }
}

impl Stroke {
    pub fn style(self) -> LineStyle {
        match self {
            Self::Series(series) => LineStyle::solid(series.colour, 0.9),
            Self::Guide(series) => LineStyle { opacity: 0.35, ..LineStyle::solid(series.colour, 0.6) },
            Self::Fit(series) => LineStyle { dashes: FIT_DASHES, ..LineStyle::solid(series.colour, 0.9) },
            Self::Swatch(series) => LineStyle::solid(series.colour, 4.0),
            Self::Bar(series) => LineStyle { opacity: 0.3, ..LineStyle::solid(series.colour, 3.0) },
            Self::Claim { index, colour } => {
                let style = Self::Broken(index).style();
                LineStyle { colour: colour.unwrap_or(style.colour), ..style }
            }
            Self::Broken(index) => {
                let colour = DASH_COLOURS[index / DASH_PATTERNS.len() % DASH_COLOURS.len()];
                LineStyle { dashes: DASH_PATTERNS[index % DASH_PATTERNS.len()], ..LineStyle::solid(colour, 0.7) }
            }
            Self::Hairline => LineStyle::solid(DARK_GREY, 0.4),
        }
    }

    /// The index of its claim, if it is the line of one.
    pub fn claim(self) -> Option<usize> {
        if let Self::Claim { index, .. } = self { Some(index) } else { None }
    }
}
