//! Choosing the rows of a figure, and with them whether it shows a time course, a search or neither.

use std::collections::BTreeSet;

use super::data::Material;
use super::kinds::PlotKind;
use super::options::{ClaimSelection, Options};
use crate::analysis::SearchCurves;
use crate::error::InputError;
use crate::model::{Statistic, TIME};
use crate::report::factors::Entry;
use crate::sweep::{AT_TIME, Filter, Row};

/// The rows that a figure is about, and what follows from them for the choices that were left open.
pub(super) struct Selection<'a> {
    pub entries: Vec<Entry<'a>>,
    pub kind: Option<PlotKind>,
    pub options: Options,
}

impl<'a> Selection<'a> {
    pub fn new(
        material: Material<'a>,
        filter: &Filter,
        kind: Option<PlotKind>,
        options: &Options,
    ) -> Result<Self, InputError> {
        let usual = Self { entries: usual_entries(material.rows, filter, options), kind, options: options.clone() };
        let admitted = || Entry::all(material.rows).filter(|entry| filter.admits_row(entry.row, true));
        let watched: Vec<Entry<'a>> = admitted().filter(|entry| entry.row.course_time().is_some()).collect();
        // A time such as `n` is one time, although its value varies.
        let time_of = |entry: &Entry<'_>| entry.row.written_statistic();
        let has_several_times = watched.iter().any(|entry| time_of(entry) != time_of(&watched[0]));

        let asks_for_time = kind == Some(PlotKind::Course)
            || options.named_columns().contains(&AT_TIME)
            || options.comparison.names_time();
        if asks_for_time && watched.is_empty() {
            return Err(InputError::new("none of these rows has a time; run with --at to follow a watch over time"));
        }
        let has_only_watches = usual.entries.iter().all(|entry| entry.row.course_time().is_some());
        let leaves_measure_open =
            filter.measures().is_empty() && usual.is_open() && !options.comparison.names("measure");
        let suits_course = has_several_times && (has_only_watches || leaves_measure_open);
        if asks_for_time || suits_course {
            return Ok(Self { entries: watched, ..usual }.along_time());
        }
        let may_be_search = usual.is_open() && !options.comparison.is_set();
        if kind == Some(PlotKind::Search) || may_be_search {
            return usual.along_search(material.optima, admitted().collect(), filter);
        }
        Ok(usual)
    }

    /// Whether nothing has been said that would not suit a course or a search.
    fn is_open(&self) -> bool {
        let Options { x, y, claims, .. } = &self.options;
        let names_claims = matches!(claims, ClaimSelection::Named(ids) if !ids.is_empty());
        self.kind.is_none() && x.is_none() && y.is_none() && !names_claims
    }

    /// Puts the time along x, unless that or the time has another use.
    fn along_time(mut self) -> Self {
        let suits_kind = matches!(self.kind, None | Some(PlotKind::Course | PlotKind::Means | PlotKind::Heat));
        if suits_kind && self.options.x.is_none() && !self.options.named_columns().contains(&AT_TIME) {
            self.options.x = Some(AT_TIME.to_owned());
        }
        if self.options.x.as_deref() == Some(AT_TIME) && self.options.y.is_none() {
            self.kind.get_or_insert(PlotKind::Course);
        }
        self
    }

    /// Shows the curves of the searches among the `admitted` rows, if that was asked for or there is nothing else.
    fn along_search(mut self, optima: &[Row], admitted: Vec<Entry<'a>>, filter: &Filter) -> Result<Self, InputError> {
        let is_asked_for = self.kind.is_some();
        let curves = SearchCurves::new(optima);
        let names_measure = !filter.measures().is_empty();
        let search_of = |entry: &Entry<'_>| {
            curves.search_through(entry.row).filter(|search| names_measure || entry.row.measure == search.measure)
        };
        let parameters: BTreeSet<&str> = admitted.iter().filter_map(search_of).map(|search| &*search.over).collect();
        let over = match Vec::from_iter(parameters)[..] {
            [] if is_asked_for => {
                return Err(InputError::new("no search tried these points; run `optimize` into the folder"));
            }
            [_, _, ..] if is_asked_for && self.options.x.is_none() => {
                return Err(InputError::new("these searches varied different parameters; choose one with x"));
            }
            [only] => self.options.x.clone().unwrap_or_else(|| only.to_owned()),
            _ => self.options.x.clone().unwrap_or_default(),
        };
        let has_other_rows = self.entries.iter().any(|entry| curves.search_through(entry.row).is_none());
        let has_other_use = self.options.named_columns().contains(&over.as_str());
        let suits_search = !over.is_empty() && !has_other_rows && !has_other_use;
        if !is_asked_for && !suits_search {
            return Ok(self);
        }
        self.entries = admitted;
        self.entries.retain(|entry| search_of(entry).is_some_and(|search| search.over == over));
        if self.entries.is_empty() {
            return Err(InputError::setting("x", over, "no search varied this; leave it out"));
        }
        self.options.x = Some(over);
        if self.options.claims == ClaimSelection::Tightest {
            // A search is about its minima, which claims would only crowd.
            self.options.claims = ClaimSelection::Named(Vec::new());
        }
        Ok(Self { kind: Some(PlotKind::Search), ..self })
    }
}

/// The rows that a filter admits.
///
/// If it names no measure, they are those of `time`, or else of each protocol's first measure. A figure that has an
/// axis, panels, series or a baseline for the measure gets all the means.
fn usual_entries<'a>(rows: &'a [Row], filter: &Filter, options: &Options) -> Vec<Entry<'a>> {
    let has_time = rows.iter().any(|row| row.measure == TIME && filter.admits(&row.point));
    let compares_measures = options.named_columns().contains(&"measure") || options.comparison.names("measure");
    let has_default_measure = |row: &Row| {
        if compares_measures && row.statistic == Statistic::Mean {
            true
        } else if has_time {
            row.measure == TIME
        } else {
            row.is_first_mean()
        }
    };
    Entry::all(rows).filter(|entry| filter.admits_row(entry.row, has_default_measure(entry.row))).collect()
}
