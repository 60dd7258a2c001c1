//! A table of typed columns, ready for any format.

use rayon::prelude::*;

use crate::model::{Cell, DIGEST, Domain, Point};

/// Columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The columns, from left to right.
    pub columns: Vec<Column>,
}

/// One column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// Its type, which does not depend on the values that it happens to hold.
    pub kind: ColumnType,
    /// Its entries, from top to bottom.
    pub cells: Vec<Cell>,
}

/// The type of a column. Each can hold the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnType {
    /// Counts.
    Whole,
    /// Numbers.
    Real,
    /// Text.
    Text,
}

impl Table {
    /// Appends a column with the `cell` of each of the `items`.
    pub fn add<'a, T, C: Into<Cell>>(
        &mut self,
        name: &str,
        kind: ColumnType,
        items: &'a [T],
        cell: impl Fn(&'a T) -> C,
    ) {
        self.columns.push(Column {
            name: name.to_owned(),
            kind,
            cells: items.iter().map(|item| cell(item).into()).collect(),
        });
    }

    /// Appends such a column, unless all its cells would be empty. The cells are made on all threads.
    pub(crate) fn add_unless_empty<'a, T: Sync, C: Into<Cell>>(
        &mut self,
        name: &str,
        kind: ColumnType,
        items: &'a [T],
        cell: impl Fn(&'a T) -> C + Sync,
    ) {
        let cells = || items.par_iter().map(|item| cell(item).into());
        if cells().any(|cell| cell != Cell::Empty) {
            self.columns.push(Column { name: name.to_owned(), kind, cells: cells().collect() });
        }
    }

    /// The column of that name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// A table with the column `protocol`, and one for each parameter of the points' protocols.
    pub(crate) fn of_parameters<'a, T>(
        points: impl Iterator<Item = &'a Point>,
        items: &[T],
        cell: impl Fn(&T, &str) -> Cell,
    ) -> Self {
        let mut table = Self::default();
        for ParameterColumn { name, kind } in ParameterColumn::all(points) {
            table.add(&name, kind, items, |item| cell(item, &name));
        }
        table
    }

    /// The same for the `point` of each item, with the expressions in place of their values.
    pub(crate) fn of_written_parameters<'a, T>(items: &'a [T], point: impl Fn(&'a T) -> &'a Point) -> Self {
        let mut table = Self::default();
        for ParameterColumn { name, kind } in ParameterColumn::all(items.iter().map(&point)) {
            let has_expressions = items.iter().any(|item| point(item).expression(&name).is_some());
            let kind = if has_expressions { ColumnType::Text } else { kind };
            table.add(&name, kind, items, |item| point(item).written_cell(&name));
        }
        table
    }

    /// Such a table for people. Each column with expressions is followed by one with their values.
    pub(crate) fn of_parameters_and_values<'a, T>(items: &'a [T], point: impl Fn(&'a T) -> &'a Point) -> Self {
        let mut table = Self::default();
        for column in Self::of_written_parameters(items, &point).columns {
            let name = column.name.clone();
            table.columns.push(column);
            if items.iter().any(|item| point(item).expression(&name).is_some()) {
                let value = |item| point(item).expression(&name).and(point(item).get(&name)).map(ToString::to_string);
                table.add(&format!("{name} value"), ColumnType::Real, items, value);
            }
        }
        table
    }
}

/// A column that describes points.
pub(crate) struct ParameterColumn {
    pub name: String,
    pub kind: ColumnType,
}

impl ParameterColumn {
    /// The column `protocol`, `digest` if any is a user's file, and one for each parameter of the points' protocols.
    pub fn all<'a>(points: impl Iterator<Item = &'a Point>) -> Vec<Self> {
        let mut columns = vec![Self { name: "protocol".to_owned(), kind: ColumnType::Text }];
        let mut protocols = Vec::new();
        for description in points.map(Point::description) {
            if protocols.contains(&description.id()) {
                continue;
            }
            protocols.push(description.id());
            if description.digest().is_some() && columns.iter().all(|column| column.name != DIGEST) {
                columns.insert(1, Self { name: DIGEST.to_owned(), kind: ColumnType::Text });
            }
            for parameter in &description.parameters {
                let kind = match parameter.domain {
                    Domain::Whole { .. } => ColumnType::Whole,
                    Domain::Choices(_) | Domain::Other(..) => ColumnType::Text,
                    _ => ColumnType::Real,
                };
                match columns.iter_mut().find(|column| column.name == parameter.name) {
                    Some(known) => known.kind = kind.max(known.kind),
                    None => columns.push(Self { name: parameter.name.clone(), kind }),
                }
            }
        }
        columns
    }
}
