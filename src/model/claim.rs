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
    scope: Arc<dyn Fn(&Point) -> Scope + Send + Sync>,
}

/// How a claim stands to a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The point does not meet its conditions.
    Outside,
    /// The point is one of the exceptions that it allows.
    Exception,
    /// It covers the point.
    Inside,
}

/// What a claim says about the mean.
#[derive(Clone, Debug)]
pub enum Assertion {
    /// At each point, it stands in this relation to the formula.
    Mean(Relation, Formula),
    /// As N grows, it stands in this relation to the formula, which follows this law.
    Limit(Relation, Formula, Law),
    /// It grows no faster than this law.
    Growth(Law),
    /// Its sampled value is its exact one.
    Exact,
    /// The least values of the parameter `over` at which it is least, each with its size N, pass a test.
    Optimum {
        /// The parameter.
        over: String,
        /// What the test says, in a few words.
        says: String,
        /// The test, which gets the sizes in increasing order. It has no answer if they are too few.
        test: fn(&[(u64, f64)]) -> Option<bool>,
    },
}

/// How a mean stands to a formula.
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
    size: Arc<dyn Fn(&Point) -> f64 + Send + Sync>,
}

impl Claim {
    /// A claim about `time` at every point.
    pub fn new(id: &str, statement: &str, source: &str, assertion: Assertion) -> Self {
        let [id, statement, source, measure] = [id, statement, source, TIME].map(str::to_owned);
        Self { id, statement, source, measure, assertion, scope: Arc::new(|_| Scope::Inside) }
    }

    /// Makes it a claim about another measure.
    #[must_use]
    pub fn about(self, measure: &str) -> Self {
        Self { measure: measure.to_owned(), ..self }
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
        let before = self.scope.clone();
        let scope = move |point: &Point| match before(point) {
            Scope::Inside if excepted(point) => Scope::Exception,
            scope => scope,
        };
        Self { scope: Arc::new(scope), ..self }
    }

    /// How it stands to `point`.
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
    pub fn sign(&self) -> &'static str {
        match *self {
            Self::Mean(relation, _) => ["≤", "≥", "equals"][relation as usize],
            Self::Limit(relation, ..) => ["→ ≤", "→ ≥", "→"][relation as usize],
            Self::Growth(_) => "O",
            Self::Exact => "equals",
            Self::Optimum { .. } => "best",
        }
    }
}

impl Formula {
    /// `constant` times a unit, which is written `unit` and has the size `size`.
    pub fn new(constant: f64, unit: &str, size: impl Fn(&Point) -> f64 + Send + Sync + 'static) -> Self {
        Self { constant, unit: unit.to_owned(), tolerance: 0.0, size: Arc::new(size) }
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

    /// The size of the unit at `point`.
    pub fn unit_at(&self, point: &Point) -> f64 {
        (self.size)(point)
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
