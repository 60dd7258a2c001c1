//! Judging claims by result rows.
//!
//! A claim is *tested* at each point or series that it covers, and gets the most pressing verdict of its tests.
//! `case` finds what a claim covers and sums up its tests, and `test` decides one test. `superseded` finds the bounds
//! that tighter ones make needless.

mod case;
mod superseded;
mod table;
mod test;

use std::fmt::{self, Display};

use rayon::prelude::*;

use crate::model::{Assertion, Claim, Point, RulesPath, protocols_of};
use crate::stats::Interval;
use crate::sweep::Row;
use case::Case;
pub use test::Test;

/// The chance that a whole run calls any true claim violated.
pub const FALSE_ALARMS: f64 = 0.001;

/// What the samples say of a claim, from the least to the most pressing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// No point meets its conditions.
    #[default]
    NotApplicable,
    /// It needs a fit, and there is no good one over enough sizes.
    Undecided,
    /// Every interval lies inside it.
    Holds,
    /// No interval lies outside it.
    Consistent,
    /// An interval lies outside it.
    Violated,
}

/// A claim and what became of it.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The [id](crate::model::Description::id) of the protocol that it belongs to; none for a user's own.
    pub protocol: Option<String>,
    /// The claim.
    pub claim: Claim,
    /// The verdict.
    pub verdict: Verdict,
    /// How many points or series it was tested on.
    pub tests: usize,
    /// How many of those have its verdict.
    pub agreeing: usize,
    /// The test to show. For a bound it is the one that comes closest to breaking it.
    /// For an equality it is the most precise of those that have its verdict.
    pub decisive: Option<Test>,
    /// A point at which a bound is undecided only because its interval lacks a limit.
    pub open_at: Option<String>,
    /// The points that it excepts.
    pub exceptions: Vec<String>,
    /// The number of points at which it has no value to be tested against.
    pub untestable: usize,
}

/// A claim, and the protocol that declares it.
#[derive(Clone, Debug)]
pub struct AttributedClaim {
    /// The id of the protocol, to whose points it is limited. A user's own claim has none.
    pub protocol: Option<String>,
    /// The claim.
    pub claim: Claim,
}

impl AttributedClaim {
    /// The claims that the protocols of some points declare.
    pub fn published<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Self> {
        let mut claims = Vec::new();
        for protocol in protocols_of(points) {
            let attribute = |claim: &Claim| {
                // What is published about growth is for fixed parameters, and says nothing of r = 1/N.
                let is_about_points = matches!(claim.assertion, Assertion::Mean(..) | Assertion::Exact);
                let claim = claim.clone().only_if(move |point| is_about_points || !point.has_expressions());
                Self { protocol: Some(protocol.id().to_owned()), claim }
            };
            claims.extend(protocol.claims.iter().map(attribute));
        }
        claims
    }

    /// The same claims, each with its protocol as one of its conditions. Figures and tables take them in this form.
    pub(crate) fn published_as_claims<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Claim> {
        let limit = |Self { protocol, claim }| {
            claim.only_if(move |point| Some(point.description().id()) == protocol.as_deref())
        };
        Self::published(points).into_iter().map(limit).collect()
    }
}

impl From<Claim> for AttributedClaim {
    fn from(claim: Claim) -> Self {
        Self { protocol: None, claim }
    }
}

/// Judges each claim by the rows that it covers. A claim about an optimum is judged by the `optima` instead.
///
/// All the intervals are widened together, so that the chance of any false alarm is at most [`FALSE_ALARMS`].
///
/// ```
/// use selfstab::analysis::{Verdict, judge};
/// use selfstab::prelude::*;
/// use selfstab::sweep::{Sampling, Sweep};
///
/// let rows = Sweep::new("herman").value("n", 9).run(&selfstab::protocols::registry(), &Sampling::default())?;
/// let bound = Assertion::Mean(Relation::AtMost, Formula::of_law(0.1, Law::Square));
/// let claim = Claim::new("mine", "At most 0.1 N²", "my conjecture", bound);
/// assert_eq!(judge(&[claim.into()], &rows, &[])[0].verdict, Verdict::Violated);
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn judge(claims: &[AttributedClaim], rows: &[Row], optima: &[Row]) -> Vec<Judgement> {
    let is_about_optima = |claim: &Claim| matches!(claim.assertion, Assertion::Optimum { .. });
    let cases: Vec<Case<'_>> = claims
        .par_iter()
        .map(|attributed| Case::new(attributed, if is_about_optima(&attributed.claim) { optima } else { rows }))
        .collect();

    // Claims about one row share its interval, so it can raise only one false alarm among them.
    let mut is_judged = vec![false; rows.len()];
    for case in cases.iter().filter(|case| !is_about_optima(case.claim)) {
        for covered in &case.rows {
            is_judged[covered.index] = true;
        }
    }
    let judged_rows = is_judged.iter().filter(|&&is_judged| is_judged).count();
    let judged_series: usize = cases.iter().map(|case| case.series.len()).sum();
    let alpha = FALSE_ALARMS / (judged_rows + judged_series).max(1) as f64;

    let widen = |(row, is_judged): (&Row, bool)| if is_judged { row.interval_at(alpha) } else { None };
    let intervals: Vec<Option<Interval>> = rows.par_iter().zip(is_judged).map(widen).collect();
    cases.into_par_iter().map(|case| case.judge(&intervals, alpha)).collect()
}

impl Judgement {
    /// Whether the user wrote the claim, in a study or in a protocol file.
    pub(crate) fn is_users_own(&self) -> bool {
        match &self.protocol {
            Some(id) => RulesPath::parse(id).is_some(),
            None => !matches!(self.claim.assertion, Assertion::Exact),
        }
    }

    /// Whether it applies, or else the user must learn that it does not.
    pub(crate) fn is_worth_showing(&self) -> bool {
        self.is_users_own() || self.verdict != Verdict::NotApplicable || self.untestable > 0
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotApplicable => "not applicable",
            Self::Undecided => "no verdict",
            Self::Holds => "holds",
            Self::Consistent => "consistent",
            Self::Violated => "violated",
        })
    }
}
