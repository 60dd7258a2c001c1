//! The font that is built in, so that a figure looks the same on every machine.

use std::collections::BTreeSet;

use allsorts::Font;
use allsorts::binary::read::ReadScope;
use allsorts::font::MatchingPresentation;
use allsorts::subset::{CmapTarget, SubsetProfile};
use allsorts::tables::{FontTableProvider, OpenTypeFont};

pub const NAME: &str = "DejaVu Sans";

/// The glyph that every font has for the characters that it lacks.
const MISSING_GLYPH: u16 = 0;

/// The font's file.
pub fn bytes() -> &'static [u8] {
    dejavu::sans::regular()
}

fn open() -> Font<impl FontTableProvider> {
    let file = ReadScope::new(bytes()).read::<OpenTypeFont<'_>>();
    let tables = file.and_then(|file| file.table_provider(0));
    tables.and_then(Font::new).expect("the built-in font is sound")
}

fn glyph(font: &mut Font<impl FontTableProvider>, character: char) -> u16 {
    let (glyph, _) = font.lookup_glyph_index(character, MatchingPresentation::NotRequired, None);
    glyph
}

/// The characters of a text that the font lacks, each once.
pub fn missing(text: &str) -> String {
    let mut font = open();
    let mut characters: BTreeSet<char> = text.chars().collect();
    characters.retain(|&character| !character.is_control() && glyph(&mut font, character) == MISSING_GLYPH);
    characters.into_iter().collect()
}

/// A font file with just these characters. Should the font resist being cut down, it is the whole file.
pub fn subset(characters: impl Iterator<Item = char>) -> Vec<u8> {
    let mut font = open();
    let mut glyphs = BTreeSet::from([MISSING_GLYPH]);
    glyphs.extend(characters.map(|character| glyph(&mut font, character)));
    let glyphs = Vec::from_iter(glyphs);
    allsorts::subset::subset(&font.font_table_provider, &glyphs, &SubsetProfile::Minimal, CmapTarget::Unicode)
        .unwrap_or_else(|_| bytes().to_vec())
}
