//! What a protocol is: its parameters, measures and claims, and how one trial of it runs.
//!
//! - A [`Description`] declares a protocol's [`Parameter`]s, [`Measure`]s and [`Claim`]s.
//! - A [`Point`] gives each parameter a [`Value`].
//! - A [`Protocol`] is set up at one point. It runs a [`Trial`], reports [`Event`]s to an [`Observer`], and returns
//!   an [`Outcome`]. Outcomes are counted in [`Tallies`].
//! - A [`Course`] counts the values of its watches at chosen times.
//! - `long_run` has what trials count where faults keep coming.
//! - [`variables`] has what a trial reports if its processes have named variables.
//! - A [`Kernel`] is an optional faster way to sample a whole [`Block`] of trials.
//! - A [`Registry`] lists the protocols that a program knows. It also reads the protocol files that a user names, and
//!   a [`RulesVersion`] ties such a protocol to its rules.
//!
//! Trials count in whole *ticks*, so that their results add exactly. [`Protocol::ticks_per_unit`] converts them to
//! the unit that tables show.

mod argument;
mod block;
mod cap;
mod cell;
mod check;
mod claim;
mod condition;
mod course;
mod description;
mod domain;
mod long_run;
mod number;
mod observer;
mod owned_event;
mod parameter;
mod plain_course;
mod point;
mod protocol;
mod registry;
mod rules_path;
mod statistic;
mod tallies;
mod trial;
mod value;
mod value_expression;
pub mod variables;
mod visual;

pub(crate) use argument::ArgumentColumn;
pub use block::{Block, Cancel, Kernel, Worker};
pub(crate) use cap::{Cap, is_users_cut};
pub use cell::Cell;
pub use check::{CheckReport, Counterexample, CounterexampleStep, Flaw};
pub use claim::{Assertion, Claim, Formula, Relation, Scope};
pub use condition::Condition;
pub use course::{Course, WatchValues};
pub use description::{Derived, Description, Measure, MeasureKind, Requirement, Symbol, TIME, TOKENS};
pub(crate) use domain::switch;
pub use domain::{Arguments, Choice, Domain, Parser};
pub(crate) use long_run::{CORRUPTION, LongRunTally, StepCounts};
pub use number::Number;
pub(crate) use observer::DUPLICATE_SUFFIX;
pub use observer::{Event, Observer, Role};
pub(crate) use owned_event::OwnedEvent;
pub use parameter::{Fallback, Parameter, Purpose, SIZE, Title};
pub use point::Point;
pub(crate) use point::{protocols_of, remarks_on};
pub use protocol::Protocol;
pub(crate) use protocol::needs_rules;
pub use registry::{RegisteredProtocol, Registry};
pub(crate) use registry::{RulesText, read_rules, split_protocols};
pub use rules_path::RulesVersion;
pub(crate) use rules_path::{DIGEST, ProtocolLabels, RULES_ENDING, RULES_FOLDER, RulesPath};
pub use statistic::{Effort, Reach, Statistic};
pub(crate) use tallies::Failure;
pub use tallies::Tallies;
pub use trial::{MAX_MEASURES, Outcome, Trial};
pub use value::{CustomValue, SourceFile, Value};
pub use value_expression::ValueExpression;
pub use visual::Visual;

pub use crate::numerics::Exact;

// The integration tests run single trials and kernels through these.
#[doc(hidden)]
pub use {protocol::Model, trial::Replay};
