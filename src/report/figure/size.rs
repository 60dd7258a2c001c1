//! How large a figure is.

const POINTS_PER_INCH: f64 = 72.0;
const MILLIMETRES_PER_INCH: f64 = 25.4;

/// The units of a length, each with the points that it has.
const UNITS: [(&str, f64); 4] = [
    ("mm", POINTS_PER_INCH / MILLIMETRES_PER_INCH),
    ("cm", 10.0 * POINTS_PER_INCH / MILLIMETRES_PER_INCH),
    ("in", POINTS_PER_INCH),
    ("pt", 1.0),
];

/// The limits of a figure's sides, in millimetres.
const MIN_WIDTH: f64 = 50.0;
const MIN_HEIGHT: f64 = 25.0;
const MAX_SIDE: f64 = 500.0;

/// A slide of the beamer class is 96 mm high. Its title and its margins leave this many millimetres.
const SLIDE_HEIGHT: f64 = 72.0;

/// A figure of at least this many points is wide, and has room for larger text and more columns.
const MIN_WIDE: f64 = 400.0;

/// A length on paper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    points: f64,
}

/// How wide a figure is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Width {
    /// One column of two: 240 points, or 85 mm.
    Column,
    /// A slide of the beamer class: 306 points, or 108 mm. The figure is also low enough to fit below the slide's title.
    Slide,
    /// The text of a page: 468 points, or 165 mm.
    #[default]
    Page,
    /// Any other width.
    Given(Length),
}

/// The width of a figure, and its height if the author has chosen that.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::report) struct Size {
    pub width: Width,
    pub height: Option<Length>,
}

impl Length {
    /// So many millimetres.
    pub fn millimetres(count: f64) -> Self {
        Self { points: count * POINTS_PER_INCH / MILLIMETRES_PER_INCH }
    }

    /// Reads a number and its unit, such as `60mm`. The error gives the remedy.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let in_unit = |&(unit, points): &(&str, f64)| {
            let count: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
            Some(Self { points: count * points })
        };
        let length = UNITS.iter().find_map(in_unit);
        length.ok_or_else(|| "a length is a number and a unit; write one like 60mm, 6.5cm, 2.4in or 170pt".to_owned())
    }

    pub(super) fn points(self) -> f64 {
        self.points
    }

    pub(super) fn in_millimetres(points: f64) -> f64 {
        points * MILLIMETRES_PER_INCH / POINTS_PER_INCH
    }

    /// Checks that it can be the side of a figure that is at least `min` millimetres long. The error gives the remedy.
    fn validate(self, side: &str, min: f64) -> Result<(), String> {
        if (Self::millimetres(min).points..=Self::millimetres(MAX_SIDE).points).contains(&self.points) {
            return Ok(());
        }
        Err(format!("the {side} of a figure is from {min}mm to {MAX_SIDE}mm; choose one of those"))
    }
}

impl Width {
    /// Reads `column`, `slide`, `page` or a length such as `120mm`. The error gives the remedy.
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "column" => Ok(Self::Column),
            "slide" => Ok(Self::Slide),
            "page" => Ok(Self::Page),
            _ => {
                let remedy = "there is no such width; use column, slide or page, or a length such as 120mm";
                let width = Self::Given(Length::parse(text).map_err(|_| remedy)?);
                Size::from(width).validate().map(|()| width)
            }
        }
    }

    pub(super) fn points(self) -> f64 {
        match self {
            Self::Column => 240.0,
            Self::Slide => 306.0,
            Self::Page => 468.0,
            Self::Given(length) => length.points,
        }
    }

    pub(super) fn is_wide(self) -> bool {
        self.points() >= MIN_WIDE
    }

    /// The size of ordinary text, in points.
    pub(super) fn font_size(self) -> f64 {
        match self {
            Self::Slide => 8.0,
            _ if self.is_wide() => 8.5,
            _ => 7.5,
        }
    }

    /// The points that a figure's height should stay within, unless the author chooses another.
    pub(super) fn max_height(self) -> Option<f64> {
        (self == Self::Slide).then(|| Length::millimetres(SLIDE_HEIGHT).points)
    }
}

impl Size {
    /// Checks that a figure can have this size. The error gives the remedy.
    pub(super) fn validate(self) -> Result<(), String> {
        Length { points: self.width.points() }.validate("width", MIN_WIDTH)?;
        self.height.map_or(Ok(()), |height| height.validate("height", MIN_HEIGHT))
    }
}

impl From<Width> for Size {
    fn from(width: Width) -> Self {
        Self { width, height: None }
    }
}
