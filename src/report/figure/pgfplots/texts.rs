//! The texts of a chart as LaTeX.
//!
//! In selfstab's own words, symbols are set as mathematics. What the author wrote stays text, unless it is said to be
//! LaTeX already.

use crate::report::figure::chart::{Chart, Dimension};
use crate::report::figure::text::Paragraph;
use crate::report::latex::{escape, with_math};

/// Writes the texts of one chart.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub chart: &'a Chart,
}

/// A part of a text that is not in selfstab's words.
struct Span {
    start: usize,
    end: usize,
    is_authors: bool,
}

impl Texts<'_> {
    /// LaTeX for a text that is all the author's.
    pub fn authors(self, text: &str) -> String {
        if self.chart.has_latex_texts { text.to_owned() } else { escape(text) }
    }

    /// LaTeX for one of selfstab's texts, which may have the author's names or quotations in it.
    pub fn mixed(self, mut text: &str) -> String {
        let mut latex = String::new();
        while let Some(Span { start, end, is_authors }) = self.first_span(text) {
            latex += &with_math(&text[..start]);
            latex += &if is_authors { self.authors(&text[start..end]) } else { escape(&text[start..end]) };
            text = &text[end..];
        }
        latex + &with_math(text)
    }

    /// The same with the line breaks of the text's `paragraph`, unless those could fall within a name.
    pub fn in_lines(self, text: &str, paragraph: &Paragraph) -> String {
        if self.first_span(text).is_some() { self.mixed(text) } else { join_lines(paragraph, with_math) }
    }

    /// LaTeX for the label of an axis, which the layout has made into a `paragraph`.
    pub fn axis_label(self, dimension: &Dimension, paragraph: &Paragraph) -> String {
        match (dimension.is_authors, self.chart.has_latex_texts) {
            (true, true) => dimension.label.clone(),
            (true, false) => join_lines(paragraph, escape),
            (false, _) => join_lines(paragraph, with_math),
        }
    }

    /// The first name or quotation that stands in a text as whole words. Of two that start together, it is the longer.
    fn first_span(self, text: &str) -> Option<Span> {
        let names = self.chart.authors_names.iter().map(|name| (name, true));
        let quotations = self.chart.quotations.iter().map(|quotation| (quotation, false));
        let find = |(part, is_authors): (&String, bool)| {
            let mut spans =
                text.match_indices(part).map(|(start, _)| Span { start, end: start + part.len(), is_authors });
            spans.find(|span| {
                !text[..span.start].ends_with(char::is_alphanumeric)
                    && !text[span.end..].starts_with(char::is_alphanumeric)
            })
        };
        let parts = names.chain(quotations).filter(|(part, _)| !part.is_empty());
        parts.filter_map(find).min_by_key(|span| (span.start, usize::MAX - span.end))
    }
}

fn join_lines(paragraph: &Paragraph, latex: fn(&str) -> String) -> String {
    Vec::from_iter(paragraph.lines.iter().map(|line| latex(line))).join(r"\\")
}
