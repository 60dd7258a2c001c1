//! A finished figure, in each file format.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use krilla_svg::SurfaceExt;
use resvg::{tiny_skia, usvg};

use super::chart::{Chart, Width};
use super::{draw, font, pen};
use crate::error::{Error, InputError, Result};

/// The resolution of PNG files, in dots per inch.
const DOTS_PER_INCH: f32 = 300.0;

const CREATOR: &str = concat!("selfstab ", env!("CARGO_PKG_VERSION"));

type Encoded = std::result::Result<Vec<u8>, Box<dyn std::error::Error>>;

/// A drawn figure.
#[derive(Clone, Debug)]
pub struct Image {
    /// SVG without its font.
    drawing: String,
    title: String,
    /// The command and the seeds that made it.
    origin: String,
    /// What its maker may want to know, and the figure does not say.
    pub remarks: Vec<String>,
}

impl Image {
    /// The file endings that choose a format.
    pub const ENDINGS: [&str; 3] = ["svg", "png", "pdf"];

    pub(in crate::report) fn new(chart: &Chart, width: Width, origin: &str) -> Result<Self> {
        let drawing =
            draw::svg(chart, width).map_err(|cause| Error::failed(format!("cannot draw a figure: {cause}")))?;
        let printable = |text: &str| text.replace(|c| !pen::is_printable(c) && c != '\n', " ");
        Ok(Self { drawing, title: printable(&chart.title), origin: printable(origin), remarks: Vec::new() })
    }

    /// The one of the `endings` that a file for `--out` has.
    pub fn ending_of(path: &Path, endings: &[&'static str]) -> Result<&'static str, InputError> {
        let known =
            endings.iter().find(|known| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(known)));
        let problem = || format!("the ending chooses the format; use one of .{}", endings.join(", ."));
        known.copied().ok_or_else(|| InputError::setting("out", path.display(), problem()))
    }

    /// The bytes of a file with one of the [`Image::ENDINGS`].
    pub fn encode(&self, ending: &str) -> Result<Vec<u8>> {
        match ending {
            "png" => self.png(),
            "pdf" => self.pdf(),
            _ => self.svg(),
        }
        .map_err(|cause| Error::failed(format!("cannot make the {ending} of a figure: {cause}")))
    }

    fn svg(&self) -> Encoded {
        let subset = font::subset(self.drawing.chars().filter(|c| !c.is_ascii()).chain(' '..='~'))?;
        let face = format!(
            "@font-face {{ font-family: '{}'; src: url(data:font/ttf;base64,{}) }}",
            font::NAME,
            BASE64_STANDARD.encode(subset)
        );
        let head = maud::html! { title { (self.title) } desc { (CREATOR) "\n" (self.origin) } style { (face) } };
        Ok(self.drawing.replacen('>', &format!(">\n{}", head.0), 1).into_bytes())
    }

    fn tree(&self, dpi: f32) -> std::result::Result<usvg::Tree, usvg::Error> {
        let mut options = usvg::Options { dpi, ..Default::default() };
        options.fontdb_mut().load_font_source(usvg::fontdb::Source::Binary(std::sync::Arc::new(font::bytes())));
        usvg::Tree::from_str(&self.drawing, &options)
    }

    fn png(&self) -> Encoded {
        let tree = self.tree(DOTS_PER_INCH)?;
        let size = tree.size().to_int_size();
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height()).ok_or("it is too large")?;
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixels.as_mut());
        // The picture is opaque, and some publishers refuse an alpha channel.
        let rgb: Vec<[u8; 3]> = pixels.data().as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, size.width(), size.height());
        let per_metre = (DOTS_PER_INCH / 0.0254).round() as u32;
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::Up);
        encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
        for (keyword, text) in [("Title", self.title.as_str()), ("Description", &self.origin), ("Software", CREATOR)] {
            encoder.add_itxt_chunk(keyword.to_owned(), text.to_owned())?;
        }
        encoder.write_header()?.write_image_data(rgb.as_flattened())?;
        Ok(bytes)
    }

    fn pdf(&self) -> Encoded {
        let tree = self.tree(72.0)?;
        let size = krilla::geom::Size::from_wh(tree.size().width(), tree.size().height()).ok_or("it is empty")?;
        let mut document = krilla::Document::new();
        let metadata = krilla::metadata::Metadata::new().title(self.title.clone()).description(self.origin.clone());
        document.set_metadata(metadata.creator(CREATOR.to_owned()));
        let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
        page.surface().draw_svg(&tree, size, krilla_svg::SvgSettings::default());
        page.finish();
        Ok(document.finish().map_err(|cause| format!("{cause:?}"))?)
    }
}
