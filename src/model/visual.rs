//! What a trial reports only so that an animation can draw it.

use super::variables::Wiring;

/// The content of an [`Event::Visual`](super::Event::Visual). The text and the table of a trace have no line for it.
#[derive(Clone, Copy, Debug)]
pub enum Visual<'a> {
    /// The processes are linked in this way. A ring of [`Event::Tokens`](super::Event::Tokens) need not say so.
    Wiring(Wiring),
    /// A number that is written in a process has changed.
    Value {
        /// The process.
        process: usize,
        /// What the number is, such as "id".
        name: &'static str,
        /// The number, or `None` if the process has none now.
        value: Option<u64>,
    },
    /// The messages whose `Debug` form begins with this word carry a token.
    TokenMessage(&'static str),
    /// These processes now hold such a token. Any other token is in a message.
    TokenHolders(&'a [usize]),
    /// A message has come to a paused process, and waits until that process has another role.
    Waiting {
        /// The sender.
        from: usize,
        /// The paused process.
        to: usize,
        /// The message in its `Debug` form.
        message: &'a str,
    },
    /// These are now the links on which a fault stops the messages, in one direction or both.
    Blocked(&'a [[usize; 2]]),
    /// A failure detector suspects a process that has not crashed.
    FalseSuspicion {
        /// The process that suspects.
        process: usize,
        /// The process that is suspected.
        peer: usize,
    },
}
