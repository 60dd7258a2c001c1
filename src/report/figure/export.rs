//! A finished figure, in each file format.

use resvg::{tiny_skia, usvg};

use crate::error::{Error, Result};

/// The resolution of PNG files, in dots per inch.
const DOTS_PER_INCH: f32 = 300.0;

/// A drawn figure.
#[derive(Clone, Debug)]
pub struct Image {
    svg: String,
}

impl Image {
    /// The file endings that choose a format.
    pub const ENDINGS: [&str; 2] = ["svg", "png"];

    pub(super) fn new(svg: String) -> Self {
        Self { svg }
    }

    /// The bytes of a file with one of the [`Image::ENDINGS`].
    pub fn encode(&self, ending: &str) -> Result<Vec<u8>> {
        match ending {
            "png" => self.png().map_err(|cause| Error::Failed(format!("cannot render a figure: {cause}"))),
            _ => Ok(self.svg.clone().into_bytes()),
        }
    }

    fn png(&self) -> std::result::Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut options = usvg::Options { dpi: DOTS_PER_INCH, ..Default::default() };
        options
            .fontdb_mut()
            .load_font_source(usvg::fontdb::Source::Binary(std::sync::Arc::new(dejavu::sans::regular())));
        let tree = usvg::Tree::from_str(&self.svg, &options)?;
        let size = tree.size().to_int_size();
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height()).ok_or("it is too large")?;
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixels.as_mut());
        Ok(pixels.encode_png()?)
    }
}
