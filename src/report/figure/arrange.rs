//! Sorting a figure's rows into panels and series.

use std::collections::{BTreeSet, HashMap};

use super::chart::{Chart, Dimension, Key, Panel, Shape, Spacing, spans};
use super::plot::Subject;
use crate::error::InputError;
use crate::report::factors::{Factor, Level, partition, symbol};

const MAX_PANELS: usize = 24;

/// More series than there are colours are split into panels, if some parameter has few values.
const COLOURS: usize = 7;

/// The most series that are shown unasked, and at all. The second is where colours and markers repeat.
const MAX_SERIES: [usize; 2] = [12, 70];

/// A series' number, and its entries in one panel.
pub type Part = (usize, Vec<usize>);

/// Entries by panel and series.
pub struct Arrangement {
    /// Each panel's label and series.
    pub panels: Vec<(String, Vec<Part>)>,
    /// The label of each series.
    pub labels: Vec<String>,
    /// Whether the panels are of different measures.
    unlike: bool,
    /// What to say if series were left out.
    caveat: Option<String>,
}

impl Subject<'_> {
    /// Gives a panel or a series to each value of every factor but those on the `axes`.
    ///
    /// Without `colours` there is one series, and all else makes panels.
    pub fn arrange(&self, entries: &[usize], axes: &[&Factor], colours: bool) -> Result<Arrangement, InputError> {
        let plot = self.plot;
        let mut rest = self.factors.others(&axes.iter().map(|axis| axis.name.as_str()).collect::<Vec<_>>());
        // A parameter that a derived axis follows from would leave one point in each series.
        for axis in axes.iter().filter(|axis| matches!(axis.levels[0], Level::Derived(_))) {
            rest.retain(|factor| !determines(factor, axis));
        }
        let split = |facets: &[&Factor]| partition(entries.iter().copied(), facets);
        let units = |level: &&Level| {
            if let Level::Measure(name, statistic) = level {
                Some((name.clone(), statistic.is_probability()))
            } else {
                None
            }
        };
        let is_unlike = |factor: &Factor| factor.distinct().iter().map(units).collect::<BTreeSet<_>>().len() > 1;
        let is_free = |factor: &Factor| !plot.by.contains(&factor.name);
        let (mut facets, mut rest): (Vec<&Factor>, Vec<_>) = rest
            .into_iter()
            .partition(|factor| !colours || plot.facet.contains(&factor.name) || is_free(factor) && is_unlike(factor));
        while rest.len() > 1 && split(&rest).len() > if facets.is_empty() { COLOURS } else { MAX_SERIES[0] } {
            let room = 6 / split(&facets).len();
            let few = (0..rest.len())
                .filter(|&i| is_free(rest[i]) && rest[i].is_complete() && rest[i].distinct().len() <= room);
            let Some(fewest) = few.min_by_key(|&i| rest[i].distinct().len()) else { break };
            facets.push(rest.remove(fewest));
        }

        let mut series = split(&rest);
        let (count, most) = (series.len(), MAX_SERIES[usize::from(!plot.by.is_empty())]);
        if count > most {
            let mut order: Vec<usize> = (0..count).collect();
            order.sort_by_key(|&i| std::cmp::Reverse(series[i].1.len()));
            let kept: BTreeSet<_> = order[..most].iter().collect();
            series = series.into_iter().enumerate().filter(|(i, _)| kept.contains(i)).map(|(_, one)| one).collect();
        }
        let number: HashMap<usize, usize> = series
            .iter()
            .enumerate()
            .flat_map(|(number, (_, entries))| entries.iter().map(move |&entry| (entry, number)))
            .collect();
        let panel = |(label, mut entries): (String, Vec<usize>)| {
            entries.sort_by_key(|entry| (number[entry], axes.first().map(|axis| &axis.levels[*entry])));
            (
                label,
                entries.chunk_by(|a, b| number[a] == number[b]).map(|run| (number[&run[0]], run.to_vec())).collect(),
            )
        };
        let panels = partition(entries.iter().copied().filter(|entry| number.contains_key(entry)), &facets);
        if panels.len() > MAX_PANELS {
            let names = facets.iter().map(|factor| factor.name.as_str()).collect::<Vec<_>>().join(", ");
            return Err(InputError::new(format!(
                "the values of {names} make {} panels, and a figure has at most {MAX_PANELS}; pick some with where",
                panels.len()
            )));
        }
        Ok(Arrangement {
            panels: panels.into_iter().map(panel).collect(),
            labels: series.into_iter().map(|(label, _)| label).collect(),
            unlike: facets.iter().any(|factor| is_unlike(factor)),
            caveat: (count > most).then(|| format!("Only {most} of the {count} series are shown.")),
        })
    }
}

/// Whether the values of a factor and of an axis match one to one.
fn determines(factor: &Factor, axis: &Factor) -> bool {
    let said = factor.levels.iter().zip(&axis.levels).filter(|(level, _)| **level != Level::Silent);
    let pairs: BTreeSet<_> = said.collect();
    let images: BTreeSet<_> = pairs.iter().map(|pair| pair.1).collect();
    factor.is_numeric() && pairs.len() == factor.distinct().len() && pairs.len() == images.len()
}

impl Arrangement {
    /// A chart with the `shapes` of each panel's series, and a legend of the series.
    pub fn chart(&self, [x, y]: [Dimension; 2], note: &str, mut shapes: impl FnMut(&[Part]) -> Vec<Shape>) -> Chart {
        let panels = self.panels.iter().map(|(label, series)| Panel { label: label.clone(), shapes: shapes(series) });
        Chart {
            x,
            y,
            panels: panels.collect(),
            unlike: self.unlike,
            legend: vec![self.labels.iter().enumerate().map(|(index, label)| Key::series(index, label)).collect()],
            note: note.to_owned(),
            caveats: self.caveat.iter().cloned().collect(),
            ..Chart::default()
        }
    }
}

/// An axis for a factor, and each entry's place on it. With `steps`, numbers too stand at even distances.
pub fn along(factor: &Factor, steps: bool) -> (Dimension, Vec<f64>) {
    let levels = factor.distinct();
    let names = levels.iter().map(ToString::to_string).collect();
    let numbers: Vec<f64> = levels.iter().filter_map(|level| level.cell().number()).collect();
    let spacing = match factor.is_numeric() {
        false => Spacing::Names(names),
        true if steps || numbers.len() == 1 => Spacing::Steps(names),
        // Evenly spaced values belong on a linear axis, however wide their range.
        true if numbers[(numbers.len() - 1) / 2] < numbers[numbers.len() - 1] / 3.0
            && spans(numbers.iter().copied(), 12.0) =>
        {
            Spacing::Log
        }
        true if numbers.iter().all(|number| number.fract() == 0.0) => Spacing::Whole,
        true => Spacing::Linear,
    };
    let place = |level: &Level| match spacing {
        Spacing::Names(_) | Spacing::Steps(_) => levels.binary_search(&level).map_or(f64::NAN, |index| index as f64),
        _ => level.cell().number().unwrap_or(f64::NAN),
    };
    let places = factor.levels.iter().map(place).collect();
    (Dimension::new(symbol(&factor.name), spacing), places)
}
