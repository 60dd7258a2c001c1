//! A space-time picture: time runs to the right, the processes are stacked upward, and each variable has a panel.
//!
//! A long or large trial has more values than the picture has cells. A cell then shows one of its values, and the note
//! says which. But a truth value that is rarely true, such as a token, would get lost in that way. So its cell is
//! marked if it is true anywhere in the cell.

use std::collections::BTreeSet;

use super::history::{Configuration, History, holders};
use super::palette::{PALE, Palette, VERMILION};
use super::picture::{Picture, named_variables};
use crate::model::variables::ValueSet;
use crate::report::digits::significant;
use crate::report::figure::chart::{Dimension, Spacing};
use crate::report::figure::sheet::{Body, KeyEntry, Mosaic, MosaicAxis, Section, Tile};
use crate::report::trace::diagram::{MAX_LAPS, moving_axis_label};

const MAX_PANELS: usize = 6;

/// On a page, these make a cell about a quarter of a millimetre wide and high.
const MAX_COLUMNS: usize = 600;
const MAX_ROWS: usize = 260;

/// A truth value is rare if it is true in less than this share of the processes and the steps.
const RARE_SHARE: f64 = 0.15;

/// In continuous time the last configuration lasts no time, so it is drawn on for this share of the picture.
const FINAL_SHARE: f64 = 0.02;

pub fn picture(history: &History) -> Picture {
    let mut picture = Picture::default();
    let mut variables = named_variables(history);
    let twin_of_enabled = history.twin_of_enabled();
    if twin_of_enabled.is_none() {
        variables.extend(history.enabled_variable());
    }
    picture.limit(history, &mut variables, MAX_PANELS);

    let rare: Vec<usize> = variables.iter().copied().filter(|&variable| is_rare(history, variable)).collect();
    let grid = Grid::new(history, rare.first().copied());
    let marked = if grid.is_thinned() { &rare[..] } else { &[] };
    picture.caveats.extend(grid.caveats(history, marked));

    for variable in variables {
        let palette = Palette::new(history, variable);
        let is_marked = marked.contains(&variable);
        let columns = grid.columns(history, variable, &palette, is_marked);
        let mut heading = history.variables()[variable].name.clone();
        if twin_of_enabled == Some(variable) {
            heading += " = enabled";
        }
        // Bits that alternate along the ring look uniform in every second process, so this must not be overlooked.
        if grid.processes_per_row > 1 && !is_marked {
            heading += &format!(", at one process in {}", grid.processes_per_row);
        }
        let mosaic = Mosaic { x: grid.time_axis(), y: grid.process_axis(), columns };
        picture.sections.push(Section { heading, key: palette.key(), body: Body::Mosaic(Box::new(mosaic)) });
    }
    if history.later_corruptions() > 0 {
        let mosaic = Mosaic { x: grid.time_axis(), y: grid.process_axis(), columns: grid.corruptions(history) };
        let key = vec![KeyEntry::Swatch(VERMILION, "given a random state".to_owned())];
        picture.sections.push(Section { heading: "corrupted".to_owned(), key, body: Body::Mosaic(Box::new(mosaic)) });
    }
    picture
}

fn is_rare(history: &History, variable: usize) -> bool {
    if history.variables()[variable].values != ValueSet::Truth {
        return false;
    }
    let mut true_count = 0;
    history.for_each(|_, configuration| true_count += holders(configuration.of(variable)).count());
    (true_count as f64) < RARE_SHARE * (history.steps.len() * history.n) as f64
}

/// How fast the places where a truth value holds move round the ring, in processes for each unit of time.
///
/// A step that leaves their number as it was has moved them by the change in the sum of their positions.
fn drift(history: &History, variable: usize) -> f64 {
    let n = history.n as f64;
    let mut distance = 0.0;
    let mut duration = 0.0;
    let mut previous: Option<Holders> = None;
    history.for_each(|timed, configuration| {
        let holders = Holders::new(timed.time, configuration.of(variable));
        if let Some(previous) = previous.replace(holders)
            && previous.count == holders.count
        {
            distance += (holders.position_sum - previous.position_sum + n / 2.0).rem_euclid(n) - n / 2.0;
            duration += (holders.time - previous.time) * holders.count as f64;
        }
    });
    if duration > 0.0 { distance / duration } else { 0.0 }
}

/// The processes at which a truth value holds at some time.
#[derive(Clone, Copy)]
struct Holders {
    time: f64,
    count: usize,
    position_sum: f64,
}

impl Holders {
    fn new(time: f64, values: &[i64]) -> Self {
        Self { time, count: holders(values).count(), position_sum: holders(values).sum::<usize>() as f64 }
    }
}

/// How the times and the processes are shared among the cells.
///
/// A column is centred on the time whose configuration it shows. It stands for all steps since the column before.
struct Grid {
    n: usize,
    start: f64,
    /// The time from one column to the next.
    interval: f64,
    column_count: usize,
    has_whole_steps: bool,
    /// Whether some column stands for several steps.
    skips_steps: bool,
    processes_per_row: usize,
    /// How fast the picture moves round the ring, if it does.
    speed: Option<f64>,
}

impl Grid {
    /// If the `leading` truth value laps the ring again and again, the picture moves with it, so that meetings show.
    fn new(history: &History, leading: Option<usize>) -> Self {
        let start = history.start();
        let duration = history.end() - start;
        let has_whole_steps = history.steps.iter().all(|timed| timed.time.fract() == 0.0);
        let shown_duration = if has_whole_steps || duration == 0.0 { duration } else { duration * (1.0 + FINAL_SHARE) };
        let least_interval = shown_duration / MAX_COLUMNS as f64;
        let interval = if has_whole_steps || duration == 0.0 { least_interval.ceil().max(1.0) } else { least_interval };

        let column_of = |time: f64| ((time - start) / interval).ceil();
        let skips_steps =
            history.steps.array_windows().any(|[step, next]| column_of(step.time) == column_of(next.time));
        let is_long = history.steps.len() > MAX_COLUMNS;
        let speed = leading.filter(|_| history.is_ring() && is_long).map(|variable| drift(history, variable));
        Self {
            n: history.n,
            start,
            interval,
            column_count: (shown_duration / interval).ceil() as usize + 1,
            has_whole_steps,
            skips_steps,
            processes_per_row: history.n.div_ceil(MAX_ROWS),
            speed: speed.filter(|speed| speed.abs() * duration > MAX_LAPS * history.n as f64),
        }
    }

    fn is_thinned(&self) -> bool {
        self.skips_steps || self.processes_per_row > 1
    }

    fn row_count(&self) -> usize {
        self.n.div_ceil(self.processes_per_row)
    }

    fn time_of(&self, column: usize) -> f64 {
        self.start + column as f64 * self.interval
    }

    /// The process at the bottom of the picture at some time.
    fn lowest_process(&self, time: f64) -> usize {
        // Moving by whole rows keeps a pattern that alternates along the ring from flickering.
        let row_height = self.processes_per_row as f64;
        let rows = (self.speed.unwrap_or(0.0) * time / row_height).round();
        (rows * row_height).rem_euclid(self.n as f64) as usize
    }

    /// The row of each process at which a truth value holds at some time.
    fn true_rows(&self, values: &[i64], time: f64) -> impl Iterator<Item = usize> {
        self.rows_of(holders(values), time)
    }

    /// The row of each of some `processes` at some time.
    fn rows_of(&self, processes: impl Iterator<Item = usize>, time: f64) -> impl Iterator<Item = usize> {
        let lowest = self.lowest_process(time);
        processes.map(move |process| (process + self.n - lowest) % self.n / self.processes_per_row)
    }

    /// Tiles that are marked if they cover any corruption.
    fn corruptions(&self, history: &History) -> Vec<Vec<Tile>> {
        let blank = Tile { colour: PALE, label: String::new() };
        let mut columns = vec![vec![blank; self.row_count()]; self.column_count];
        for timed in &history.steps {
            let column = (((timed.time - self.start) / self.interval).ceil() as usize).min(self.column_count - 1);
            for row in self.rows_of(timed.step.corrupted.iter().copied(), timed.time) {
                columns[column][row].colour = VERMILION;
            }
        }
        columns
    }

    /// The tiles of a variable. If it `is_marked`, a tile shows true wherever any of its values is.
    fn columns(&self, history: &History, variable: usize, palette: &Palette<'_>, is_marked: bool) -> Vec<Vec<Tile>> {
        let mut configuration = history.first.clone();
        let mut steps = history.steps.iter().peekable();
        let mut columns = Vec::new();
        for column in 0..self.column_count {
            let time = self.time_of(column);
            let mut true_rows = BTreeSet::new();
            while let Some(timed) = steps.next_if(|timed| timed.time <= time) {
                configuration.apply(&timed.step);
                if is_marked {
                    true_rows.extend(self.true_rows(configuration.of(variable), timed.time));
                }
            }
            if is_marked {
                true_rows.extend(self.true_rows(configuration.of(variable), time));
            }
            let mut tiles = self.sample(&configuration, variable, palette, time);
            for row in true_rows {
                tiles[row] = palette.tile(row, 1);
            }
            columns.push(tiles);
        }
        columns
    }

    /// The tile of the first process in each row.
    fn sample(&self, configuration: &Configuration, variable: usize, palette: &Palette<'_>, time: f64) -> Vec<Tile> {
        let lowest = self.lowest_process(time);
        let processes = (0..self.row_count()).map(|row| (lowest + row * self.processes_per_row) % self.n);
        processes.map(|process| palette.tile(process, configuration.of(variable)[process])).collect()
    }

    fn time_axis(&self) -> MosaicAxis {
        let spacing = if self.has_whole_steps { Spacing::Whole } else { Spacing::Linear };
        let start = self.start - self.interval / 2.0;
        let end = start + self.column_count as f64 * self.interval;
        MosaicAxis { dimension: Dimension::new("time", spacing), start, end }
    }

    fn process_axis(&self) -> MosaicAxis {
        let label = self.speed.map_or_else(|| "process".to_owned(), moving_axis_label);
        MosaicAxis { dimension: Dimension::new(label, Spacing::Whole), start: -0.5, end: self.n as f64 - 0.5 }
    }

    /// The sentences that say what was left out, given the variables that are `marked`.
    fn caveats(&self, history: &History, marked: &[usize]) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.skips_steps && self.has_whole_steps {
            caveats.push(format!("A column shows one step in {}.", self.interval));
        } else if self.skips_steps {
            caveats.push(format!("The columns show moments that are {} apart.", significant(self.interval, 2)));
        }
        if !marked.is_empty() {
            let names: Vec<&str> = marked.iter().map(|&variable| history.variables()[variable].name.as_str()).collect();
            caveats.push(format!(
                "A cell of {} is true if any of the processes and steps that it covers is.",
                names.join(" and ")
            ));
        }
        if !self.has_whole_steps {
            caveats.push("The last configuration is drawn on past its time.".to_owned());
        }
        caveats
    }
}
