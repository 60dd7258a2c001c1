//! The series of a figure: their labels, their colours and markers, and the keys that explain those.
//!
//! Where two factors are crossed, one picks the colour and the other the marker. Twelve series then need only seven keys.

use std::collections::{BTreeSet, HashMap};

use super::chart::{LegendKey, NamedSeries};
use super::data::PlotData;
use super::style::{Colour, Glyph, MARKERS, PALETTE, SeriesStyle, Stroke};
use crate::report::factors::{Factor, Group, Level, group_by};

/// Colours from a scale stay below this share of it, since its yellow end is hard to see on white.
const MAX_SCALE_SHARE: f64 = 0.88;

/// All the series of a figure, by their indices.
pub struct SeriesSet {
    pub series: Vec<NamedSeries>,
    /// For each series, the labels of its levels.
    parts: Vec<Vec<String>>,
    pub keys: Vec<Vec<LegendKey>>,
    /// Whether some series share a colour, so that only their markers tell them apart.
    pub is_crossed: bool,
}

impl SeriesSet {
    /// The series of some `groups` of entries, which differ in these `factors`.
    pub fn new(data: &PlotData<'_>, groups: &[Group], factors: &[&Factor]) -> Self {
        let examples: Vec<usize> = groups.iter().map(|group| group.entries[0]).collect();
        let parts: Vec<_> = examples.iter().map(|&entry| data.level_labels(factors, entry)).collect();
        let crossing = Crossing::find(data, &examples, factors);
        let is_scale = matches!(factors, [only] if only.is_numeric());

        let mut series = Vec::new();
        for (index, &entry) in examples.iter().enumerate() {
            series.push(match &crossing {
                Some(crossing) => NamedSeries { style: crossing.style_of(entry), label: parts[index].join(", ") },
                None => {
                    let style =
                        SeriesStyle { colour: colour(index, groups.len(), is_scale), ..SeriesStyle::nth(index) };
                    NamedSeries { style, label: data.group_label(factors, entry) }
                }
            });
        }
        let keys = match &crossing {
            Some(crossing) => crossing.keys(data),
            None => vec![series.iter().map(|one| LegendKey::series(one.style, &one.label)).collect()],
        };
        Self { series, parts, keys, is_crossed: crossing.is_some() }
    }

    pub fn count(&self) -> usize {
        self.series.len()
    }

    /// The shortest label that fits the series with these `indices` and no others, if there is one.
    pub fn common_label(&self, indices: &BTreeSet<usize>) -> Option<String> {
        let first = *indices.first()?;
        let picks_just_these = |wanted: &[&String]| {
            let has_all = |index: usize| wanted.iter().all(|part| self.parts[index].contains(part));
            (0..self.count()).all(|index| has_all(index) == indices.contains(&index))
        };
        let is_common = |part: &&String| indices.iter().all(|&index| self.parts[index].contains(part));
        let common: Vec<&String> = self.parts[first].iter().filter(is_common).collect();
        if indices.len() == 1 && self.series[first].label != self.parts[first].join(", ") {
            // The author has named this series as a whole.
            return Some(self.series[first].label.clone());
        }
        if let Some(part) = common.iter().find(|&&part| picks_just_these(&[part])) {
            return Some((*part).clone());
        }
        picks_just_these(&common).then(|| Vec::from_iter(common.into_iter().cloned()).join(", "))
    }
}

/// The colour with this `index` among `count`. Too many for the palette run along a scale, if they are ordered like one.
fn colour(index: usize, count: usize, is_scale: bool) -> Colour {
    if is_scale && count > PALETTE.len() {
        Colour::on_scale(MAX_SCALE_SHARE * index as f64 / (count - 1) as f64)
    } else {
        SeriesStyle::nth(index).colour
    }
}

/// One factor that picks the colours, and others that pick the markers.
struct Crossing<'a> {
    colour_factor: &'a Factor,
    marker_factors: Vec<&'a Factor>,
    /// The series of each colour, each given by one of its entries.
    colours: Vec<Group>,
    /// The same for each marker.
    markers: Vec<Group>,
    /// The index of the colour and that of the marker, by those entries.
    colour_of: HashMap<usize, usize>,
    marker_of: HashMap<usize, usize>,
}

impl<'a> Crossing<'a> {
    /// The crossing of the series that have these `examples` of entries, if the author asks for it or it saves keys.
    fn find(data: &PlotData<'_>, examples: &[usize], factors: &[&'a Factor]) -> Option<Self> {
        let by = &data.options.by;
        let named = by.iter().find_map(|name| factors.iter().find(|factor| factor.name == *name));
        // Colours are easier to tell apart than markers. Of equals, `max_by_key` takes the last.
        let colour_factor = *named.or_else(|| factors.iter().rev().max_by_key(|factor| factor.distinct().len()))?;
        let marker_factors: Vec<_> = factors.iter().copied().filter(|other| other.name != colour_factor.name).collect();
        let colours = group_by(examples.iter().copied(), &[colour_factor]);
        let markers = group_by(examples.iter().copied(), &marker_factors);

        let has_all_labels = colours.iter().chain(&markers).all(|group| !group.label.is_empty());
        let can_differ =
            markers.len() <= MARKERS.len() && (colours.len() <= PALETTE.len() || colour_factor.is_numeric());
        let is_wanted = by.len() > 1 || colours.len() + markers.len() <= examples.len();
        (has_all_labels && can_differ && is_wanted && markers.len() > 1).then(|| Self {
            colour_of: Group::index_of_each_entry(&colours),
            marker_of: Group::index_of_each_entry(&markers),
            colour_factor,
            marker_factors,
            colours,
            markers,
        })
    }

    fn style_of(&self, example: usize) -> SeriesStyle {
        let colour = colour(self.colour_of[&example], self.colours.len(), true);
        SeriesStyle { colour, marker: MARKERS[self.marker_of[&example]] }
    }

    /// A section of coloured lines, and one of grey markers.
    fn keys(&self, data: &PlotData<'_>) -> Vec<Vec<LegendKey>> {
        let colour_key = |group: &Group| {
            let example = group.entries[0];
            LegendKey::stroke(Stroke::Swatch(self.style_of(example)), &data.group_label(&[self.colour_factor], example))
        };
        let marker_key = |group: &Group| {
            let example = group.entries[0];
            let style = SeriesStyle { marker: self.style_of(example).marker, ..SeriesStyle::NEUTRAL };
            LegendKey::glyph(Glyph::Marker(style), &data.group_label(&self.marker_factors, example))
        };
        vec![self.colours.iter().map(colour_key).collect(), self.markers.iter().map(marker_key).collect()]
    }
}

/// The label of an entry's level. The name of a measure has spaces for its underscores.
fn in_words(factor: &Factor, entry: usize) -> String {
    let label = factor.label(&factor.levels[entry]);
    if matches!(factor.levels[entry], Level::Measure(..)) { label.replace('_', " ") } else { label }
}

impl PlotData<'_> {
    /// The label of an entry's level in each of some factors, under any name that the author has given it.
    fn level_labels(&self, factors: &[&Factor], entry: usize) -> Vec<String> {
        let applying = factors.iter().filter(|factor| factor.levels[entry] != Level::Omitted);
        let labels = applying.map(|factor| self.renamer.name(&in_words(factor, entry)));
        labels.filter(|label| !label.is_empty()).collect()
    }

    /// The label of the entries that agree with `entry` in some factors. The author can name it as a whole, or in parts.
    pub fn group_label(&self, factors: &[&Factor], entry: usize) -> String {
        let whole = group_by([entry], factors).remove(0).label;
        let name = self.renamer.name(&whole);
        if name == whole { self.level_labels(factors, entry).join(", ") } else { name }
    }
}
