//! The font that is built in, so that a figure looks the same on every machine.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use allsorts::binary::read::ReadScope;
use allsorts::subset::{CmapTarget, SubsetProfile};
use allsorts::tables::OpenTypeFont;
use ttf_parser::Face;

pub const NAME: &str = "DejaVu Sans";

/// The fonts of an SVG file. Many editors ignore an embedded font, and take the first of these that they have.
pub const FAMILIES: &str = "'DejaVu Sans', Verdana, sans-serif";

/// The glyph that every font has for the characters that it lacks.
const MISSING_GLYPH: u16 = 0;

static FACE: LazyLock<Face<'static>> = LazyLock::new(|| Face::parse(bytes(), 0).expect("the built-in font is sound"));

/// The font's file.
pub fn bytes() -> &'static [u8] {
    dejavu::sans::regular()
}

/// The width of a character, in font sizes. One that the font lacks is taken to be square, as a Chinese one is.
pub fn width(character: char) -> f64 {
    let advance = FACE.glyph_index(character).and_then(|glyph| FACE.glyph_hor_advance(glyph));
    advance.map_or(1.0, |units| f64::from(units) / f64::from(FACE.units_per_em()))
}

/// The characters of a text that the font lacks, each once.
pub fn missing(text: &str) -> String {
    let mut characters: BTreeSet<char> = text.chars().collect();
    characters.retain(|&character| !character.is_control() && FACE.glyph_index(character).is_none());
    characters.into_iter().collect()
}

/// A font file with just these characters. Should the font resist being cut down, it is the whole file.
pub fn subset(characters: impl Iterator<Item = char>) -> Vec<u8> {
    let mut glyphs = BTreeSet::from([MISSING_GLYPH]);
    glyphs.extend(
        BTreeSet::from_iter(characters).into_iter().filter_map(|character| Some(FACE.glyph_index(character)?.0)),
    );
    let glyphs = Vec::from_iter(glyphs);
    let file = ReadScope::new(bytes()).read::<OpenTypeFont<'_>>();
    let tables = file.and_then(|file| file.table_provider(0)).expect("the built-in font is sound");
    allsorts::subset::subset(&tables, &glyphs, &SubsetProfile::Minimal, CmapTarget::Unicode)
        .unwrap_or_else(|_| bytes().to_vec())
}
