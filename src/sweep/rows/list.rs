//! The rows of a run, looked up by the name of their measure.

use std::collections::BTreeSet;
use std::ops::Deref;

use super::row::Row;
use crate::error::{InputError, suggestion};

/// Result rows in the order of their points. They can be used as a slice.
#[derive(Clone, Debug, Default)]
pub struct Rows(Vec<Row>);

impl Rows {
    /// The rows of one measure, such as `time`, `messages` or `time<=20`, with one for each point that has it.
    pub fn measure(&self, name: &str) -> Result<Vec<&Row>, InputError> {
        let rows: Vec<&Row> = self.iter().filter(|row| row.measure == name).collect();
        if rows.is_empty() {
            return Err(no_such_measure(name, self.iter().map(|row| row.measure.as_str()).collect()));
        }
        Ok(rows)
    }

    /// The row of one measure, where only one point has it.
    pub fn only(&self, name: &str) -> Result<&Row, InputError> {
        match self.measure(name)?[..] {
            [row] => Ok(row),
            ref rows => {
                let problem = format!("{} points have this measure; take all their rows with `measure`", rows.len());
                Err(InputError::setting("measure", name, problem))
            }
        }
    }
}

/// The error for a measure that is not among the `known` ones of some points.
pub(super) fn no_such_measure(name: &str, known: BTreeSet<&str>) -> InputError {
    InputError::setting("measure", name, format!("these points have no such measure; {}", suggestion(name, known)))
}

impl Deref for Rows {
    type Target = [Row];

    fn deref(&self) -> &[Row] {
        &self.0
    }
}

impl From<Vec<Row>> for Rows {
    fn from(rows: Vec<Row>) -> Self {
        Self(rows)
    }
}

impl IntoIterator for Rows {
    type Item = Row;
    type IntoIter = std::vec::IntoIter<Row>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Rows {
    type Item = &'a Row;
    type IntoIter = std::slice::Iter<'a, Row>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
