//! What `--corruption` adds to the declaration of every protocol file.

use crate::model::{CORRUPTION, Derived, Domain, Fallback, Measure, MeasureKind, Parameter, Purpose};

pub fn parameter() -> Parameter {
    let help = "the chance, up to 1, that each process gets uniform random states after each step";
    let parameter =
        Parameter::new(CORRUPTION, help, Domain::Positive).titled("corruption rate").otherwise(Fallback::Absent);
    Parameter { purpose: Purpose::LongRun, ..parameter }
}

pub fn measures() -> [Measure; 2] {
    let availability = Measure::new("availability", "with --corruption, the long-run share of steps that end stable");
    let holding = Measure::new("holding", "with --corruption, the mean length of a stable stretch, in steps")
        .titled("holding time");
    [
        Measure { kind: MeasureKind::StableShare, ..availability },
        Measure { kind: MeasureKind::StableStretch, ..holding },
    ]
}

pub fn columns() -> [Derived; 2] {
    let window =
        Derived::number("window_steps", "with --corruption, the steps that a trial counts, after as many to warm up");
    let start_bias = Derived::text("start_bias", "with --corruption: removed, undetectable or unknown");
    [window, start_bias].map(|column| Derived { is_of_long_run: true, ..column })
}
