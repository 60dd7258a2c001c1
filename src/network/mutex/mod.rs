//! Mutual exclusion on the network.
//!
//! A process that can ask for the critical section is called a *site*, and one visit to that section is an *entry*.
//!
//! - `handlers` has the trait [`Exclusion`](handlers::Exclusion), which an algorithm implements.
//! - `protocol` makes such an algorithm a [`Protocol`](crate::model::Protocol), and `driver` runs one trial of it.
//! - `workload` says when sites ask, and how many entries a trial has.
//! - `measures` declares what a trial measures, and `entry_stats` takes those measures.
//! - `textbook` turns the entries of the classical comparison table into claims.

mod driver;
mod entry_stats;
pub(super) mod handlers;
mod measures;
pub(super) mod protocol;
pub(super) mod textbook;
mod workload;
