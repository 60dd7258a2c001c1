//! Fast sampling of the elections on the synchronous ring, a whole round at a time.
//!
//! `max_id`, `volunteer` and `unique_id` each sample one round of their variant, and `rounds` strings the rounds
//! together into a trial.

mod max_id;
mod rounds;
mod unique_id;
mod volunteer;

pub(super) use self::max_id::MaxIdKernel;
pub(super) use self::unique_id::UniqueIdKernel;
pub(super) use self::volunteer::VolunteerKernel;
