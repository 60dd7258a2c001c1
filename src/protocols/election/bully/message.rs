//! What the processes of the bully election send. Each message belongs to one variant.

use std::fmt::{self, Debug};

use crate::network::Context;

pub(super) type Net = Context<Message>;

#[derive(Clone, Copy)]
pub enum Message {
    /// With `textbook`: asks a greater process whether it is alive.
    Election,
    /// With `textbook`: the sender is alive, and takes the election over.
    Answer,
    /// With `textbook`: the sender has won.
    Coordinator,
    /// With `broadcast`: the sender claims the lead.
    Claim,
    /// With `broadcast`: a claim by a process that may have missed or forgotten a greater one.
    Reclaim,
    /// Any message of `garcia-molina`.
    Call(Call),
}

/// The calls of `garcia-molina`, and their answers.
///
/// A call carries a [`Serial`], which its answer repeats so that a late answer can be ignored.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    /// Asks a greater process whether it is alive.
    AreYouThere(Serial),
    /// Tells a lesser process to forget its coordinator.
    Halt(Serial),
    /// Tells a halted process that the caller is its coordinator.
    NewCoordinator(Serial),
    /// Tells a process that the election is over.
    Ready(Serial),
    /// The answer to any of the four calls above.
    Ok(Serial),
    /// A coordinator's regular check on the others.
    AreYouNormal,
    /// The answer to that check from a process that is not in the normal state. The others stay silent.
    NotNormal,
}

/// The number of the caller's phase, counted over all its elections.
pub(super) type Serial = u32;

impl From<Call> for Message {
    fn from(call: Call) -> Self {
        Self::Call(call)
    }
}

/// A trace shows a call without the `Call` around it.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Election => f.write_str("Election"),
            Self::Answer => f.write_str("Answer"),
            Self::Coordinator => f.write_str("Coordinator"),
            Self::Claim => f.write_str("Claim"),
            Self::Reclaim => f.write_str("Reclaim"),
            Self::Call(call) => call.fmt(f),
        }
    }
}
