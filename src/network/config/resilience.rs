//! What a protocol survives.

/// The troubles that cannot stall a protocol for ever, and what it costs to get over one.
///
/// A lost message or a split vote can be so rare that no trial meets one, and so costly that it still moves the mean.
/// Confidence intervals use this declaration to allow for such trials. Under a trouble that the protocol does not
/// survive, a trial may never end, so its means get no upper limit.
///
/// Surviving is about progress alone: a protocol may survive a trouble that breaks its safety property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resilience {
    /// Whether it survives lost messages.
    pub loss: bool,
    /// Whether it survives messages that arrive twice.
    pub duplication: bool,
    /// Whether it survives messages that overtake each other.
    pub reordering: bool,
    /// If it survives crashes: how many processes must be up and connected for it to go on, counting any server.
    pub quorum: Option<usize>,
    /// The ticks that one setback adds, such as the timeout after a split vote. It is 0 if none can happen.
    pub setback: u64,
    /// Whether unlucky delays can stall it although the network has no trouble at all.
    pub stalls_by_chance: bool,
}

impl Resilience {
    /// It survives no trouble, and has no setbacks.
    pub const NONE: Self =
        Self { loss: false, duplication: false, reordering: false, quorum: None, setback: 0, stalls_by_chance: false };

    /// It needs every message to arrive, but in any order and any number of times.
    pub const ANY_DELIVERY: Self = Self { duplication: true, reordering: true, ..Self::NONE };

    /// It tries again after a `setback` until a `quorum` of processes has answered, and so survives everything.
    pub const fn by_retrying(quorum: usize, setback: u64) -> Self {
        Self { loss: true, quorum: Some(quorum), setback, ..Self::ANY_DELIVERY }
    }
}
