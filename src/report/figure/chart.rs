//! A figure as data, before any layout.

/// Everything that a figure shows.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub x_log: bool,
    pub y_log: bool,
    pub groups: Vec<Group>,
    pub references: Vec<Reference>,
    /// What the bars mean.
    pub note: String,
}

/// Estimates that share a colour and a marker.
#[derive(Clone, Debug)]
pub struct Group {
    pub label: String,
    /// By increasing x.
    pub marks: Vec<Mark>,
}

/// An estimate and its interval. Censoring can hide the estimate, and a heavy tail the upper limit.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub x: f64,
    pub y: Option<f64>,
    pub low: f64,
    pub high: Option<f64>,
}

/// A published value.
#[derive(Clone, Debug)]
pub struct Reference {
    pub label: String,
    pub course: Course,
}

/// The way that a published value runs.
#[derive(Clone, Debug)]
pub enum Course {
    Level(f64),
    /// Points by increasing x.
    Curve(Vec<(f64, f64)>),
}
