//! What a protocol is: its parameters, measures and claims, and how one trial of it runs.

mod block;
mod cell;
mod claim;
mod description;
mod number;
mod observer;
mod parameter;
mod point;
mod protocol;
mod registry;
mod statistic;
mod tallies;
mod trial;
mod value;

pub use block::{Block, Cancel, Kernel, Worker};
pub use cell::Cell;
pub use claim::{Assertion, Claim, Formula, Relation, Scope};
pub use description::{Derived, Description, Measure, MeasureKind, TIME};
pub use number::Number;
pub use observer::{Event, Observer, Role};
pub use parameter::{Arguments, Choice, Condition, Domain, Fallback, Parameter, Parser, Purpose, SIZE, switch};
pub use point::{Point, protocols_of, remarks_on};
pub use protocol::{Model, Protocol};
pub use registry::{RegisteredProtocol, Registry};
pub use statistic::{Reach, Statistic};
pub use tallies::Tallies;
pub use trial::{MAX_MEASURES, Outcome, Replay, Trial};
pub use value::{CustomValue, SourceFile, Value};

pub use crate::numerics::Exact;
