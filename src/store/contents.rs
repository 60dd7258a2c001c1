//! The results that follow from a folder's records.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::record::{self, Content, Label, Optima, Request, Subject, TRIALS};
use super::{Archive, Graphs, Results};
use crate::error::{Error, InputError, Result};
use crate::model::{Point, Registry, Statistic};
use crate::sweep::{Method, Row, Sampling, Search, SearchRank, Sweep};

/// So many records are worked on at once.
const RECORDS_AT_ONCE: usize = 1 << 14;

/// A request that is not finished.
pub struct Unfinished {
    /// The command that asks for it.
    pub command: String,
    /// Its trials; 0 for an exact point or a search.
    pub trials: u64,
    /// How many of those are missing.
    pub missing: u64,
}

/// The union of everything that was asked of a folder, in an order that does not depend on its history.
#[derive(Default)]
pub struct Contents {
    /// The rows of the finished requests. Of two for the same thing, the one with more trials stays.
    pub rows: Vec<Row>,
    /// The rows that the finished searches found.
    pub optima: Vec<Row>,
    /// The command and the trials of each finished request.
    pub finished: Results,
    /// The requests and searches that are not finished.
    pub unfinished: Vec<Unfinished>,
    /// How many finished requests have exact values that the protocol has since corrected.
    pub outdated: usize,
    /// Whether the records added no row to those that were known.
    pub has_only_known_rows: bool,
}

/// What follows from one request.
struct Answer {
    request: Unfinished,
    is_finished: bool,
    is_outdated: bool,
    rows: Vec<Row>,
}

/// What turns records into rows.
struct Reader<'a> {
    archive: &'a Archive,
    registry: &'a Registry,
    graphs: &'a Graphs,
    /// The settings of all requests, each read once.
    samplings: HashMap<&'a str, Arc<Sampling>>,
}

impl Archive {
    /// Works out its results, for points whose large graphs are among `graphs`.
    ///
    /// A run that has just ended has `known` rows, which spares working them out again and holding them twice.
    /// They are those of the keys and settings for which `is_known` holds.
    pub fn contents(
        &self,
        registry: &Registry,
        graphs: &Graphs,
        known: Vec<Row>,
        is_known: impl Fn(&str, &Sampling) -> bool + Sync,
    ) -> Result<Contents> {
        let mut reader = Reader { archive: self, registry, graphs, samplings: HashMap::new() };
        for label in self.records.keys() {
            if let Content::Request(settings) | Content::Awaited(settings) = &label.content
                && !reader.samplings.contains_key(&**settings)
            {
                reader.samplings.insert(settings, Arc::new(Sampling::parse(settings)?));
            }
        }

        let mut contents = Contents { rows: known, has_only_known_rows: true, ..Contents::default() };
        let mut finished = Vec::new();
        let mut records = self.records.iter().peekable();
        while records.peek().is_some() {
            let batch = Vec::from_iter(records.by_ref().take(RECORDS_AT_ONCE));
            let answers = batch.into_par_iter().filter_map(|(label, data)| match &label.content {
                Content::Request(settings) | Content::Awaited(settings) => {
                    Some(reader.answer(label, settings, data, &is_known))
                }
                Content::Search(_) | Content::Tallies(_) => None,
            });
            for Answer { request, is_finished, is_outdated, rows } in answers.collect::<Result<Vec<_>>>()? {
                if is_finished {
                    finished.push((request.command.into(), request.trials));
                } else {
                    contents.unfinished.push(request);
                }
                contents.outdated += usize::from(is_outdated);
                contents.has_only_known_rows &= rows.is_empty();
                contents.rows.extend(rows);
            }
        }
        contents.finished = Results::new(finished);
        contents.unfinished.retain(|request| !contents.finished.cover(&request.command, request.trials));
        Row::unite(&mut contents.rows);

        let mut searches = Vec::new();
        for (label, data) in &self.records {
            let Content::Search(options) = &label.content else { continue };
            match record::read(&label.subject, data)? {
                Some(optima) => searches.push(reader.optima(&label.subject, optima)?),
                None if self.has_ended(label, options) => {}
                None => {
                    let command = format!("optimize {options}");
                    contents.unfinished.push(Unfinished { command, trials: 0, missing: 0 });
                }
            }
        }
        searches.retain(|rows| !rows.is_empty());
        searches.sort_by(|a, b| a[0].compare_searches(&b[0]));
        contents.optima = searches.concat();
        Ok(contents)
    }

    /// Whether a search that was begun with some `options` has ended with at least the trials that those name.
    fn has_ended(&self, label: &Label, options: &str) -> bool {
        let Some((search, trials)) = options.rsplit_once(TRIALS) else { return false };
        let ended = self.records.get(&Label { content: Content::Search(search.into()), ..label.clone() });
        let optima = ended.and_then(|data| record::read::<Optima>(&label.subject, data).ok());
        optima.is_some_and(|optima| trials.parse().is_ok_and(|trials: u64| optima.trials >= trials))
    }
}

impl Reader<'_> {
    fn answer(
        &self,
        label: &Label,
        settings: &str,
        data: &str,
        is_known: impl Fn(&str, &Sampling) -> bool,
    ) -> Result<Answer> {
        let subject = &label.subject;
        let sampling = &self.samplings[settings];
        let request = Unfinished { command: sampling.command(&subject.key).as_str().into(), trials: 0, missing: 0 };
        let mut answer = Answer { request, is_finished: false, is_outdated: false, rows: Vec::new() };
        let Some(request): Option<Request> = record::read(subject, data)? else { return Ok(answer) };
        answer.request.trials = request.trials;
        answer.request.missing = self.archive.cover(subject, request.extent()).missing_trials;
        answer.is_finished = answer.request.missing == 0;
        if answer.is_finished && !is_known(&subject.key, sampling) {
            let point = self.point(&subject.key)?;
            answer.is_outdated = self.archive.is_outdated(&point, &request.facts);
            answer.rows = self.rows(subject, point, sampling, &request)?;
        }
        Ok(answer)
    }

    fn point(&self, key: &str) -> Result<Point> {
        let point = Sweep::from_key(key).points(self.registry)?.pop();
        Ok(self.graphs.restore(point.ok_or_else(|| InputError::new(format!("the stored point {key} is not known")))?))
    }

    /// The rows of a finished request.
    fn rows(
        &self,
        subject: &Arc<Subject>,
        point: Point,
        sampling: &Arc<Sampling>,
        request: &Request,
    ) -> Result<Vec<Row>> {
        let tallies = match sampling.method {
            Method::Exact => None,
            Method::Sample => self.archive.cover(subject, request.extent()).tallies(subject)?,
        };
        let protocol = self.registry.find(&point.description().name)?;
        let mut rows = request.facts.rows(&Arc::new(point), sampling, tallies.as_ref());
        Row::refresh_all(&mut rows, protocol);
        Ok(rows)
    }

    /// The rows of a search that began at the subject `first`. A point whose part has been lost is left out.
    fn optima(&self, first: &Subject, optima: Optima) -> Result<Vec<Row>> {
        let description = &self.registry.find(Sweep::from_key(&first.key).protocols())?.description;
        let known = description.parameter(&optima.over).zip(description.measure(&optima.measure));
        let (over, measure) =
            known.ok_or_else(|| Error::failed(format!("a stored search of {} is not known", first.key)))?;
        let search = Search {
            over: over.name.clone(),
            measure: description.measures[measure].name.clone(),
            values: optima.values,
        };
        let search = Arc::new(search);
        let mut found = Vec::new();
        for optimum in optima.points {
            let subject = Arc::new(Subject { key: optimum.key.into(), ..first.clone() });
            let request = self.archive.request(&subject, &optima.settings);
            let is_finished = |request: &Request| self.archive.cover(&subject, request.extent()).missing_trials == 0;
            let Some(request) = request.filter(is_finished) else { continue };
            let rows = self.rows(&subject, self.point(&subject.key)?, &self.samplings[&*optima.settings], &request)?;
            let standing = SearchRank {
                search: search.clone(),
                best: optimum.best,
                is_minimum: optimum.is_minimum,
                edge: optimum.edge,
            };
            let row = rows.into_iter().find(|row| row.measure_index == measure && row.statistic == Statistic::Mean);
            found.extend(row.map(|row| Row { search_rank: Some(standing), ..row }));
        }
        Ok(found)
    }
}
