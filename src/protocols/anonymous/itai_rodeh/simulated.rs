//! What the variants that run on the message simulator share: their safety checks, and how they report rounds.

use crate::model::Role;
use crate::network::World;

/// Checks, at the end of a trial that has a winner, that every other process has given up.
pub(super) fn check_no_candidate_is_left(world: &mut World) {
    if (0..world.n()).any(|process| world.role_of(process) == Role::Candidate) {
        world.report_violation("a process has won while another has not given up");
    }
}

/// Drops a message that has been all round the ring and has come to a passive process.
///
/// A sound network never allows this. On any other, the message could circle for ever.
#[cold]
pub(super) fn drop_circling_message(world: &mut World) {
    world.note(format_args!("drops a message that has been all round"));
    if (0..world.n()).all(|process| world.role_of(process) == Role::Passive) {
        world.report_violation("all processes have given up");
    }
}

/// An election's own measures, given each process's round. There is only one: the highest of those rounds.
pub(super) fn own_measures(rounds: impl Iterator<Item = u32>) -> [Option<u64>; 3] {
    [rounds.max().map(u64::from), None, None]
}
