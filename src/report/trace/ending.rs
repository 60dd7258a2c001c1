//! The last line of a trace, which says how its trial ended.

use super::recording::{Recording, Rounded};
use super::variables::History;
use crate::error::InputError;
use crate::model::{Event, MeasureKind, Number, Outcome, StepCounts};
use crate::sweep::PreparedJob;

/// Why a trace goes no further.
pub enum Ending {
    /// It had no room for more.
    Truncated,
    /// The trial ended, with this outcome as a run would count it.
    Finished(Outcome),
    /// The trial met a fault of its protocol.
    Failed(InputError),
}

/// An ending that shows a flaw of the protocol.
pub enum FailedEnding {
    DeadEnd,
    /// A fault of the rules, with its message.
    Fault(String),
}

impl Ending {
    pub fn describe_recording(&self, job: &PreparedJob, recording: &Recording) -> String {
        match self {
            Self::Truncated => describe_truncation(recording.start, recording.end),
            Self::Finished(outcome) => describe_outcome(recording, job, *outcome),
            Self::Failed(_) => describe_failure(Some(recording.end)),
        }
    }

    pub fn describe_history(&self, job: &PreparedJob, history: &History) -> String {
        let last_time = history.steps.last().map(|last| last.time);
        match self {
            Self::Truncated => describe_truncation(history.start(), history.end()),
            Self::Finished(outcome) if outcome.is_long_run() => describe_long_run(outcome.step_counts()),
            // Its measures count until it is stable, which it never will be.
            Self::Finished(outcome) if outcome.is_stuck() => describe_fate(*outcome, last_time),
            Self::Finished(outcome) => {
                format!(
                    "{} Its measures are: {}.",
                    describe_fate(*outcome, last_time),
                    describe_measures(job, *outcome)
                )
            }
            Self::Failed(_) => describe_failure(last_time),
        }
    }

    /// How the trial failed at its end, if it did.
    pub fn failure(&self) -> Option<FailedEnding> {
        match self {
            Self::Finished(outcome) if outcome.is_stuck() => Some(FailedEnding::DeadEnd),
            Self::Failed(fault) => Some(FailedEnding::Fault(fault.to_string())),
            Self::Finished(_) | Self::Truncated => None,
        }
    }

    pub fn into_fault(self) -> Option<InputError> {
        if let Self::Failed(fault) = self { Some(fault) } else { None }
    }
}

/// The last line for a trial that did not fit, and is shown from `start` to `end`.
fn describe_truncation(start: f64, end: f64) -> String {
    if end > start {
        format!("There is no room for more; --from {} shows what follows.", Rounded(end))
    } else {
        "There is no room for more; use fewer processes.".to_owned()
    }
}

/// The last line for a trial that failed. The error itself is reported after the trace.
fn describe_failure(last_time: Option<f64>) -> String {
    match last_time {
        Some(time) => format!("It met a fault of the rules after reaching time {}.", Rounded(time)),
        None => "It met a fault of the rules before it could start.".to_owned(),
    }
}

/// The last line for a trial in which faults keep coming.
fn describe_long_run(counts: Option<StepCounts>) -> String {
    let StepCounts { steps, stable_steps, endings } = counts.unwrap_or_default();
    format!(
        "Of these {steps} steps, {stable_steps} ended stable, and {endings} ended a stable stretch. \
         The run has no end; --censor-at T shows it up to time T."
    )
}

/// What became of a trial with variables, given the time of its last step if it had a start.
fn describe_fate(outcome: Outcome, last_time: Option<f64>) -> String {
    match last_time.map(Rounded) {
        None => "It was censored before it could start: it never became stable, so nothing was corrupted.".to_owned(),
        Some(time) if outcome.is_stuck() => {
            format!("It met a dead end at time {time}: it is not stable, and no rule applies.")
        }
        Some(_) if outcome.is_censored() => {
            "It was cut short by --max-steps or --censor-at before it became stable.".to_owned()
        }
        Some(time) => format!("It became stable at time {time}."),
    }
}

/// The last line for a trial that was recorded to its end.
fn describe_outcome(recording: &Recording, job: &PreparedJob, outcome: Outcome) -> String {
    let mut text = if outcome.is_censored() {
        "It was censored.".to_owned()
    } else {
        format!("It ended at time {}.", Rounded(recording.end))
    };
    text += &format!(" Its measures are: {}.", describe_measures(job, outcome));
    if outcome.is_violated() {
        text += &match first_violation(recording) {
            Some(violation) => format!(" It broke the safety property: {violation}."),
            None => " It broke the safety property.".to_owned(),
        };
    }
    text
}

fn describe_measures(job: &PreparedJob, outcome: Outcome) -> String {
    let mut phrases = Vec::new();
    for (index, measure) in job.point.description().outcome_measures().iter().enumerate() {
        let Some(ticks) = outcome.value(index) else { continue };
        let name = &measure.name;
        let value = Number::units(ticks, job.model.ticks_per_unit(index));
        let is_censored = outcome.is_censored_at(index);
        phrases.push(if is_censored && ticks == 0 {
            format!("{name} unknown")
        } else if measure.kind == MeasureKind::Rate {
            format!("{name} {}", Rounded(value.recip()))
        } else if is_censored {
            format!("{name} at least {}", Rounded(value))
        } else {
            format!("{name} {}", Rounded(value))
        });
    }
    phrases.join(", ")
}

fn first_violation(recording: &Recording) -> Option<String> {
    let mut first = None;
    recording.for_each(|_, event| {
        if let Event::Violation(violation) = event {
            first.get_or_insert_with(|| violation.to_owned());
        }
    });
    first
}
