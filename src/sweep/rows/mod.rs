//! Result rows, and the tables that are made of them.

pub(crate) mod columns;
pub(crate) mod distribution;
pub(crate) mod filter;
pub(crate) mod metadata;
pub(crate) mod rerun;
pub(crate) mod row;
pub(crate) mod search;
pub(crate) mod table;
