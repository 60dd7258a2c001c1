//! Tests through the public library and the command line.
//!
//! Every statistical test has a fixed seed and states its false-alarm rate.

mod answers;
mod bad_input;
mod claims;
mod command;
mod comparisons;
mod conformance;
mod counted_moves;
mod coverage;
mod determinism;
mod distributions;
mod exact;
mod exact_results;
mod expressions;
mod figures;
mod fits;
mod folders;
mod formats;
mod graphs;
mod home;
mod interrupts;
mod labels;
mod layers;
mod library;
mod manual;
mod printed_tables;
mod protocol_files;
mod ranges;
mod reference_values;
mod reports;
mod reruns;
mod rules;
mod searches;
mod starts;
mod submit;
mod support;
mod table;
mod token_courses;
mod trace_tables;
mod user_files;
mod whole_law;
