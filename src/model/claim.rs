//! Claims as data: a statement, the points that it covers, and its source.

use std::fmt;
use std::sync::Arc;

use super::{Point, TIME};
use crate::stats::Law;

/// Something said about a measure's mean, which samples can bear out or refute.
#[derive(Clone)]
pub struct Claim {
    /// A short name, by which figures refer to it.
    pub id: String,
    /// The claim in a few words.
    pub statement: String,
    /// Who says so.
    pub source: String,
    /// The measure that it is about; all, if empty.
    pub measure: String,
    /// What it says.
    pub assertion: Assertion,
    /// If it is a bound that reports open with, the law that its formula is a multiple of.
    pub headline: Option<Law>,
    scope: Arc<dyn Fn(&Point) -> Scope + Send + Sync>,
}

/// Whether a claim covers a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The point does not meet its conditions.
    Outside,
    /// The point is one of the exceptions that it allows.
    Exception,
    /// It has no single value at the point, as when it depends on a graph that each trial draws anew.
    Untestable,
    /// It covers the point.
    Inside,
}

impl Scope {
    /// Whether the claim has a value at the point, which a figure can show even if the point is an exception.
    #[cfg(feature = "figures")]
    pub(crate) fn has_value(self) -> bool {
        matches!(self, Self::Exception | Self::Inside)
    }
}

/// What a claim says about the mean.
#[derive(Clone, Debug)]
pub enum Assertion {
    /// At each point, the mean has this relation to the formula.
    Mean(Relation, Formula),
    /// As N grows, the mean comes to have this relation to the formula, which follows this law.
    Limit(Relation, Formula, Law),
    /// The mean grows no faster than this law.
    Growth(Law),
    /// The sampled mean agrees with the exact one.
    Exact,
    /// The best values of the parameter `over`, at which the mean is least, pass a test.
    Optimum {
        /// The parameter.
        over: String,
        /// What the test says, in a few words.
        says: String,
        /// The test. It gets each size N, in increasing order, with the lowest of the best values there.
        /// It has no answer if the sizes are too few.
        test: fn(&[(u64, f64)]) -> Option<bool>,
    },
}

/// How a mean compares with a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// ≤
    AtMost,
    /// ≥
    AtLeast,
    /// =
    Equals,
}

/// A constant times a unit that depends on the point, such as 0.64 × N².
#[derive(Clone)]
pub struct Formula {
    /// The constant.
    pub constant: f64,
    /// How the unit is written; empty for 1.
    pub unit: String,
    /// The share by which a mean may differ from it and still count as equal.
    pub tolerance: f64,
    unit_at: Arc<dyn Fn(&Point) -> f64 + Send + Sync>,
}

impl Claim {
    /// A claim about `time` at every point.
    pub fn new(id: &str, statement: &str, source: &str, assertion: Assertion) -> Self {
        Self {
            id: id.to_owned(),
            statement: statement.to_owned(),
            source: source.to_owned(),
            measure: TIME.to_owned(),
            assertion,
            headline: None,
            scope: Arc::new(|_| Scope::Inside),
        }
    }

    /// Makes it a claim about another measure.
    #[must_use]
    pub fn about(self, measure: &str) -> Self {
        Self { measure: measure.to_owned(), ..self }
    }

    /// Makes it a bound that reports open with, and set the fitted constants of a `law` beside.
    /// A protocol's headlines must have one unit.
    #[must_use]
    pub fn as_headline(self, law: Law) -> Self {
        Self { headline: Some(law), ..self }
    }

    /// Adds a condition.
    #[must_use]
    pub fn only_if(self, condition: impl Fn(&Point) -> bool + Send + Sync + 'static) -> Self {
        let before = self.scope.clone();
        Self { scope: Arc::new(move |point| if condition(point) { before(point) } else { Scope::Outside }), ..self }
    }

    /// Adds exceptions among the points that meet the conditions so far.
    #[must_use]
    pub fn except(self, excepted: impl Fn(&Point) -> bool + Send + Sync + 'static) -> Self {
        self.set_aside(Scope::Exception, excepted)
    }

    /// Marks those of the points that meet the conditions so far at which it cannot be tested.
    #[must_use]
    pub(crate) fn untestable_if(self, lacks_value: impl Fn(&Point) -> bool + Send + Sync + 'static) -> Self {
        self.set_aside(Scope::Untestable, lacks_value)
    }

    fn set_aside(self, reason: Scope, is_meant: impl Fn(&Point) -> bool + Send + Sync + 'static) -> Self {
        let before = self.scope.clone();
        let scope = move |point: &Point| match before(point) {
            Scope::Inside if is_meant(point) => reason,
            scope => scope,
        };
        Self { scope: Arc::new(scope), ..self }
    }

    /// Whether it covers `point`.
    pub fn scope(&self, point: &Point) -> Scope {
        (self.scope)(point)
    }

    /// The formula that it names, if any.
    pub fn formula(&self) -> Option<&Formula> {
        match &self.assertion {
            Assertion::Mean(_, formula) | Assertion::Limit(_, formula, _) => Some(formula),
            _ => None,
        }
    }
}

impl Assertion {
    /// The sign between the mean and the published value: `≤`, `→`, `O` and so on.
    pub(crate) fn sign(&self) -> &'static str {
        match *self {
            Self::Mean(Relation::AtMost, _) => "≤",
            Self::Mean(Relation::AtLeast, _) => "≥",
            Self::Mean(Relation::Equals, _) => "equals",
            Self::Limit(Relation::AtMost, ..) => "→ ≤",
            Self::Limit(Relation::AtLeast, ..) => "→ ≥",
            Self::Limit(Relation::Equals, ..) => "→",
            Self::Growth(_) => "O",
            Self::Exact => "equals",
            Self::Optimum { .. } => "best",
        }
    }
}

impl Formula {
    /// `constant` times a unit, which is written `unit` and whose value at a point `unit_at` gives.
    pub fn new(constant: f64, unit: &str, unit_at: impl Fn(&Point) -> f64 + Send + Sync + 'static) -> Self {
        Self { constant, unit: unit.to_owned(), tolerance: 0.0, unit_at: Arc::new(unit_at) }
    }

    /// Makes it a value that was published as approximate, to within this share.
    #[must_use]
    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// `constant` times the leading term of a law.
    pub fn of_law(constant: f64, law: Law) -> Self {
        let unit = if law == Law::Bounded { String::new() } else { law.to_string() };
        Self::new(constant, &unit, move |point| law.at(point.n() as f64))
    }

    /// The value of the unit at `point`.
    pub fn unit_at(&self, point: &Point) -> f64 {
        (self.unit_at)(point)
    }
}

impl fmt::Debug for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.id, self.assertion)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.constant, self.unit)
    }
}
