//! A measure against a parameter, with its intervals and the claims about it.

use super::chart::{Chart, Course, Group, Mark, Reference};
use super::scale::symbol;
use super::{Image, Scale, draw};
use crate::error::{Error, Result};
use crate::model::{Cell, Claim, SIZE, Scope, TIME};
use crate::report::digits::significant;
use crate::report::short::short_source;
use crate::sweep::{Filter, Row, Table};

/// An axis is logarithmic if its values span this factor.
const WIDE: f64 = 25.0;

/// What a figure is to show.
#[derive(Clone, Debug)]
pub struct Plot {
    /// The title, which may be empty.
    pub title: String,
    /// The rows to show. Without a condition on the measure, they are those of `time`.
    pub filter: Filter,
    /// The numeric column along the horizontal axis.
    pub x: String,
    /// The columns that come first in a group's label. Any others that vary follow, so that no line mixes points.
    pub by: Vec<String>,
    /// What to divide the values by.
    pub scale: Scale,
    /// The claims to draw as lines.
    pub claims: Vec<Claim>,
    /// Whether the vertical axis is logarithmic; by default, if the values span a wide range.
    pub log_y: Option<bool>,
}

impl Default for Plot {
    fn default() -> Self {
        let (title, filter, by, scale, claims) = Default::default();
        Self { title, filter, x: SIZE.to_owned(), by, scale, claims, log_y: None }
    }
}

impl Plot {
    /// Draws it from result rows.
    pub fn draw(&self, rows: &[Row]) -> Result<Image> {
        Ok(Image::new(
            draw::svg(&self.chart(rows)).map_err(|cause| Error::Failed(format!("cannot draw a figure: {cause}")))?,
        ))
    }

    fn chart(&self, rows: &[Row]) -> Chart {
        let wanted = |row: &&Row| self.filter.admits_row(row, row.measure == TIME);
        let placed =
            rows.iter().filter(wanted).filter_map(|row| Some((row, row.cell(&self.x).number()?, self.scale.at(row)?)));
        let mut placed: Vec<_> = placed.collect();
        let labels = self.group_labels(&placed.iter().map(|(row, ..)| *row).collect::<Vec<_>>());

        let mut groups: Vec<Group> = Vec::new();
        for (&(row, x, scale), label) in placed.iter().zip(labels).rev() {
            let Some(interval) = row.interval().map(|interval| interval.map(|limit| limit / scale)) else { continue };
            let mark = Mark { x, y: row.mean().map(|mean| mean / scale), low: interval.low, high: interval.high };
            match groups.iter_mut().find(|group| group.label == label) {
                Some(group) => group.marks.push(mark),
                None => groups.push(Group { label, marks: vec![mark] }),
            }
        }
        // Groups are in the order of their last rows, since a first row can belong to two series.
        groups.reverse();
        groups.iter_mut().for_each(|group| group.marks.sort_by(|a, b| a.x.total_cmp(&b.x)));
        placed.sort_by(|a, b| a.1.total_cmp(&b.1));

        let marks = || groups.iter().flat_map(|group| &group.marks);
        let first = placed.first().map(|(row, ..)| row);
        let one_measure = first.filter(|first| placed.iter().all(|(row, ..)| row.measure == first.measure));
        let quantity =
            match one_measure.map(|row| (row.measure.as_str(), row.point.description().measure(&row.measure))) {
                Some((TIME, _)) => "E[T]".to_owned(),
                Some((measure, Some(_))) => format!("E[{measure}]"),
                Some((measure, None)) if measure.contains(['<', '>']) => {
                    format!("P({})", measure.replace("<=", " ≤ ").replace('>', " > "))
                }
                Some((measure, None)) => measure.to_owned(),
                None => "mean".to_owned(),
            };
        let confidence = first.map_or(0.0, |row| 100.0 * row.sampling.confidence);
        Chart {
            title: self.title.clone(),
            x_label: symbol(&self.x),
            y_label: self.scale.label(&quantity),
            x_log: is_wide(marks().map(|mark| mark.x)) && is_sparse_at_the_top(marks().map(|mark| mark.x).collect()),
            y_log: self.log_y.unwrap_or_else(|| is_wide(marks().map(|mark| mark.y.unwrap_or(mark.low)))),
            references: self.claims.iter().filter_map(|claim| reference(claim, &placed)).collect(),
            note: match placed.iter().any(|(row, ..)| row.is_sampled()) {
                true => format!(
                    "Bars are {}% confidence intervals; a marker may hide a short one.",
                    significant(confidence, 12)
                ),
                false => "The values are exact.".to_owned(),
            },
            groups,
        }
    }

    /// For each row, the values that tell its group from the others.
    fn group_labels(&self, rows: &[&Row]) -> Vec<String> {
        let mut table = Table::of_parameters(rows.iter().map(|row| &*row.point), rows, |row, name| row.cell(name));
        table.add("measure", crate::sweep::Kind::Text, rows, |row| row.measure.as_str());
        table.add("seed", crate::sweep::Kind::Whole, rows, |row| row.run().map(|(seed, ..)| seed));
        let along: Vec<Cell> = rows.iter().map(|row| row.cell(&self.x)).collect();
        // A column that repeats x, or has one value wherever it applies, tells no groups apart.
        table.columns.retain(|column| {
            let mut present = column.cells.iter().zip(&along).filter(|(cell, _)| **cell != Cell::Empty);
            let first = present.clone().next().map(|(cell, _)| cell);
            present.clone().any(|(cell, _)| Some(cell) != first) && present.any(|(cell, x)| cell != x)
        });
        table.columns.sort_by_key(|column| self.by.iter().position(|name| *name == column.name).unwrap_or(usize::MAX));
        let label = |index: usize| {
            let parts = table.columns.iter().filter_map(|column| match &column.cells[index] {
                Cell::Empty => None,
                Cell::Text(text) => Some(text.clone()),
                number => Some(format!("{} = {number}", symbol(&column.name))),
            });
            parts.collect::<Vec<_>>().join(", ")
        };
        (0..rows.len()).map(label).collect()
    }
}

fn is_wide(values: impl Iterator<Item = f64>) -> bool {
    let (least, most) =
        values.fold((f64::INFINITY, 0.0f64), |(least, most), value| (least.min(value), most.max(value)));
    least > 0.0 && most >= WIDE * least
}

/// Evenly spaced values belong on a linear axis, however wide their range.
fn is_sparse_at_the_top(mut values: Vec<f64>) -> bool {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2] < values[values.len() - 1] / 4.0
}

/// A claim's line through the rows that it covers, given with their x and their scale.
fn reference(claim: &Claim, placed: &[(&Row, f64, f64)]) -> Option<Reference> {
    let formula = claim.formula()?;
    let covered =
        placed.iter().filter(|(row, ..)| row.measure == claim.measure && claim.scope(&row.point) != Scope::Outside);
    let mut curve: Vec<_> =
        covered.map(|&(row, x, scale)| (x, formula.constant * formula.unit_at(&row.point) / scale)).collect();
    curve.dedup_by(|later, earlier| later.0 == earlier.0);
    let level = curve.first()?.1;
    let course = if curve.iter().all(|(_, y)| (y - level).abs() <= 1e-9 * level.abs()) {
        Course::Level(level)
    } else {
        Course::Curve(curve)
    };
    Some(Reference { label: format!("{} [{}]", claim.statement, short_source(&claim.source)), course })
}
