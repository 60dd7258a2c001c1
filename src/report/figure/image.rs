//! A finished figure, and its encoding in each file format.
//!
//! A figure is drawn once, as SVG. The PNG and the PDF are rendered from that. The pgfplots code comes from the same
//! chart and the same layout.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use krilla::configure::{ConfigurationBuilder, PdfVersion};
use krilla_svg::SurfaceExt;
use resvg::{tiny_skia, usvg};

use super::layout::FigureLayout;
use super::plot::Drawing;
use super::sheet::{self, Sheet};
use super::size::{Length, Size, Width};
use super::{font, pgfplots, svg, text};
use crate::error::{Error, InputError, Result};

/// The resolution of PNG files.
const DOTS_PER_INCH: f32 = 300.0;

/// A PDF measures in points.
const POINTS_PER_INCH: f32 = 72.0;

const METRES_PER_INCH: f32 = 0.0254;

const CREATOR: &str = concat!("selfstab ", env!("CARGO_PKG_VERSION"));

/// The bytes of a file, or the error of the library that encodes it.
type Encoded = Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>>;

/// A drawn figure. [`Plot`](super::Plot) shows how to make and save one.
#[derive(Clone, Debug)]
pub struct Image {
    /// The SVG, without its font and its metadata.
    drawing: String,
    /// What the SVG was drawn from. A sheet has only the title and the origin of one.
    source: Drawing,
    size: Size,
    /// A paragraph that explains the figure, for the document that it goes into.
    pub caption: String,
    /// Hints for whoever made the figure, which it does not show. One may name the claims that were left out.
    pub remarks: Vec<String>,
}

impl Image {
    /// The file endings that choose a format. `tex` is for pgfplots.
    pub const ENDINGS: [&str; 4] = ["svg", "png", "pdf", "tex"];

    /// Draws a chart.
    pub(in crate::report) fn new(source: Drawing, size: impl Into<Size>) -> Result<Self> {
        let size = size.into();
        let layout = FigureLayout::new(&source.chart, size)?;
        let mut remarks = source.remarks.clone();
        if size.height.is_none() && size.width.max_height().is_some_and(|max| layout.height > max + 1.0) {
            let height = Length::in_millimetres(layout.height).ceil();
            remarks.push(format!("at {height} mm this is too high for a slide; show fewer panels or series"));
        }
        if layout.legend_covers_data {
            remarks.push("the legend covers some of the data; without --legend it finds a free spot".to_owned());
        }
        Ok(Self { drawing: svg::draw(&source.chart, &layout), caption: source.caption.clone(), remarks, source, size })
    }

    /// Draws a sheet. Its files record the `origin`.
    pub(in crate::report) fn of_sheet(sheet: &Sheet, width: Width, origin: String) -> Self {
        let mut source = Drawing { origin, ..Drawing::default() };
        source.chart.title.clone_from(&sheet.title);
        Self {
            drawing: sheet::svg(sheet, width),
            source,
            size: width.into(),
            caption: String::new(),
            remarks: Vec::new(),
        }
    }

    /// How wide it is, in points.
    #[cfg(feature = "study")]
    pub(in crate::report) fn width(&self) -> f64 {
        self.size.width.points()
    }

    fn title(&self) -> String {
        printable(&self.source.chart.title)
    }

    /// What a file records: the caption, and the commands and the seeds that made the figure.
    fn description(&self) -> String {
        printable(format!("{}\n{}", self.caption, self.source.origin).trim_start())
    }

    /// Writes the figure to a file, and replaces any that is there. The file's ending chooses the format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let ending = find_ending(path, &Self::ENDINGS)
            .map_err(|problem| InputError::new(problem).at(path.display().to_string()))?;
        std::fs::write(path, self.encode(ending)?).map_err(|cause| Error::writing(path, cause))
    }

    /// Finds which of the `endings` the file of an `--out` option has.
    pub(crate) fn ending_of(path: &Path, endings: &[&'static str]) -> Result<&'static str, InputError> {
        find_ending(path, endings).map_err(|problem| InputError::setting("out", path.display(), problem))
    }

    /// The bytes of a file with one of the [`Image::ENDINGS`].
    pub fn encode(&self, ending: &str) -> Result<Vec<u8>> {
        let encoded = match ending {
            "png" => self.png(),
            "pdf" => self.pdf(),
            "tex" => Ok(self.pgfplots()?.into_bytes()),
            _ => Ok(self.svg().into_bytes()),
        };
        encoded.map_err(|cause| Error::caused_by(format_args!("cannot make the {ending} of a figure"), cause))
    }

    /// The figure as LaTeX code for the package pgfplots, with its data.
    pub fn pgfplots(&self) -> Result<String> {
        let layout = FigureLayout::new(&self.source.chart, self.size)?;
        Ok(pgfplots::write(&self.source, &layout))
    }

    /// The figure as an SVG document, which holds its own font.
    pub fn svg(&self) -> String {
        let printable_ascii = ' '..='~';
        let other_characters = self.drawing.chars().filter(|character| !character.is_ascii());
        let font_file = BASE64_STANDARD.encode(font::subset(other_characters.chain(printable_ascii)));
        let font_face =
            format!("@font-face {{ font-family: '{}'; src: url(data:font/ttf;base64,{font_file}) }}", font::NAME);
        let head = maud::html! {
            title { (self.title()) }
            desc { (CREATOR) "\n" (self.description()) }
            style { (font_face) }
        };
        // The first `>` ends the opening tag of the `svg` element.
        self.drawing.replacen('>', &format!(">\n{}", head.into_string()), 1)
    }

    /// Parses the drawing for a renderer that has `dpi` units to the inch.
    fn parse(&self, dpi: f32) -> Result<usvg::Tree, usvg::Error> {
        let mut options = usvg::Options { dpi, ..Default::default() };
        options.fontdb_mut().load_font_source(usvg::fontdb::Source::Binary(Arc::new(font::bytes())));
        usvg::Tree::from_str(&self.drawing, &options)
    }

    fn png(&self) -> Encoded {
        let tree = self.parse(DOTS_PER_INCH)?;
        let size = tree.size().to_int_size();
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height()).ok_or("it is too large")?;
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixels.as_mut());
        // The picture is opaque, and some publishers refuse an alpha channel.
        let (rgba, _) = pixels.data().as_chunks();
        let rgb: Vec<[u8; 3]> = rgba.iter().map(|&[red, green, blue, _alpha]| [red, green, blue]).collect();

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, size.width(), size.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::Up);
        let per_metre = (DOTS_PER_INCH / METRES_PER_INCH).round() as u32;
        encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
        encoder.add_itxt_chunk("Title".to_owned(), self.title())?;
        encoder.add_itxt_chunk("Description".to_owned(), self.description())?;
        encoder.add_itxt_chunk("Software".to_owned(), CREATOR.to_owned())?;
        encoder.write_header()?.write_image_data(rgb.as_flattened())?;
        Ok(bytes)
    }

    fn pdf(&self) -> Encoded {
        let tree = self.parse(POINTS_PER_INCH)?;
        let size = krilla::geom::Size::from_wh(tree.size().width(), tree.size().height()).ok_or("it is empty")?;
        let metadata = krilla::metadata::Metadata::new()
            .title(self.title())
            .description(self.description())
            .creator(CREATOR.to_owned());
        // pdfLaTeX warns of any later version.
        let configuration = ConfigurationBuilder::new().with_version(PdfVersion::Pdf15).finish();
        let configuration = configuration.map_err(|cause| format!("{cause:?}"))?;
        let mut document =
            krilla::Document::new_with(krilla::SerializeSettings { configuration, ..Default::default() });
        document.set_metadata(metadata);
        let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
        page.surface().draw_svg(&tree, size, krilla_svg::SvgSettings::default());
        page.finish();
        Ok(document.finish().map_err(|cause| format!("{cause:?}"))?)
    }
}

/// Finds which of the `endings` a file has, in upper or lower case. The error gives the remedy.
fn find_ending(path: &Path, endings: &[&'static str]) -> Result<&'static str, String> {
    let actual = path.extension().unwrap_or_default();
    let found = endings.iter().copied().find(|ending| actual.eq_ignore_ascii_case(ending));
    found.ok_or_else(|| format!("the ending chooses the format; use one of .{}", endings.join(", .")))
}

/// Replaces the characters that a file's metadata cannot hold with spaces.
fn printable(text: &str) -> String {
    text.replace(|character| !text::is_printable(character) && character != '\n', " ")
}
