//! Notes on the rows that broke a safety property or lack a mean or a limit, and on what to do about it.

use crate::error::shortened;
use crate::model::{Point, Purpose, Statistic, TIME};
use crate::sweep::Row;

/// The most points whose violations are named in notes. The column `replay` has them all.
const MAX_VIOLATION_NOTES: usize = 5;

/// Once this many trials all have one value, more would hardly help.
const MIN_AGREEING_TRIALS: u64 = 1000;

/// Something that can be wrong with a row's interval.
struct Shortcoming {
    affects: fn(&Row) -> bool,
    /// The cause, and any remedy.
    advice: &'static str,
}

/// The shortcomings other than censoring, in the order of their notes.
const SHORTCOMINGS: [Shortcoming; 8] = [
    Shortcoming {
        affects: |row| row.is_of_long_run() && row.censored > 0 && row.is_first_mean(),
        advice: "trials were stopped before they had forgotten their start, so any estimate could be biased and none is given; \
                 give a large --max-steps, and no --censor-at",
    },
    Shortcoming {
        affects: |row| row.is_of_long_run() && row.is_sampled() && row.censored == 0 && row.mean().is_none(),
        advice: "too few stable stretches came to an end to show their mean length; more trials may see enough",
    },
    Shortcoming {
        affects: Row::can_stall,
        advice: "a trial here may stall for ever, though none of these did, so one limit of the mean is unknown; \
                 --within and --quantile have both",
    },
    Shortcoming {
        affects: |row| more_trials_would_help(row) && !row.is_rate(),
        advice: "too few trials show the upper tail, so there is no upper limit; more trials are needed",
    },
    Shortcoming {
        affects: |row| more_trials_would_help(row) && row.is_rate(),
        advice: "too few trials show how slow it can be, so there is no lower limit; more trials are needed",
    },
    Shortcoming {
        affects: all_trials_agree,
        advice: "all trials agree, which does not rule out a rare other value, so one limit is unknown",
    },
    Shortcoming {
        affects: Row::misses_precision,
        advice: "the interval is wider than the precision asked for; give a trial count instead",
    },
    Shortcoming {
        affects: |row| !row.is_sampled() && row.statistic == Statistic::Mean && row.exact.is_none(),
        advice: "the exact mean could not be found; to see why, ask for it without --within, --beyond and --quantile",
    },
];

/// What a reader must know about some rows: first their violations, then one note for each kind of missing limit.
pub fn warnings(rows: &[Row]) -> Vec<String> {
    let unsafe_rows = rows.iter().filter(|row| row.is_first_mean() && has_violations(row));
    let mut notes: Vec<String> = unsafe_rows.take(MAX_VIOLATION_NOTES).map(violation_note).collect();
    notes.extend(infinity_note(rows));
    notes.extend(dead_end_note(rows));
    notes.extend(censoring_note(rows));
    for Shortcoming { affects, advice } in SHORTCOMINGS {
        let affected: Vec<&Row> = rows.iter().filter(|row| affects(row) && !row.is_infinite()).collect();
        if !affected.is_empty() {
            notes.push(format!("{}: {advice}", name_rows(&affected)));
        }
    }
    notes
}

fn has_violations(row: &Row) -> bool {
    row.violations.is_some_and(|count| count > 0)
}

/// Whether many trials all had the same value, although the rules allow others.
///
/// A watch or an availability has bounds on its values, which still give it both limits.
fn all_trials_agree(row: &Row) -> bool {
    let Some(moments) = row.moments() else { return false };
    moments.std_dev == 0.0
        && moments.count >= MIN_AGREEING_TRIALS
        && moments.mean > 0.0
        && !row.can_stall()
        && !row.is_probability()
        && row.course_time().is_none()
        && !row.is_of_long_run()
}

fn more_trials_would_help(row: &Row) -> bool {
    row.needs_more_trials() && !all_trials_agree(row)
}

fn violation_note(row: &Row) -> String {
    let violations = row.violations.unwrap_or(0);
    let point = shortened(row.point.to_string());
    format!("{violations} of {} trials of {point} broke the safety property{}", row.trials, replay_hint(row))
}

/// The note on the rows whose exact values are infinite, if there are any.
fn infinity_note(rows: &[Row]) -> Option<String> {
    let infinite: Vec<&Row> = rows.iter().filter(|row| row.is_exactly_infinite() && !row.is_of_long_run()).collect();
    let first = infinite.first()?;
    Some(format!(
        "{}: the exact value is infinite, since a run may never stabilize; to see why, {}: {}",
        name_rows(&infinite),
        how_to_run(&first.point),
        check_command(&first.point)
    ))
}

/// The note on the rows whose means dead ends hide, if there are any.
fn dead_end_note(rows: &[Row]) -> Option<String> {
    let stuck: Vec<&Row> = rows.iter().filter(|row| row.has_endless_trial()).collect();
    let first = stuck.first()?;
    let mut note = format!(
        "{}: some trials met a dead end, which is neither stable nor able to move, so the mean is infinite",
        name_rows(&stuck)
    );
    if first.first_bad.is_some() && !has_violations(first) {
        note += &replay_hint(first);
    } else {
        note += "; selfstab check shows one, at a small n";
    }
    Some(note)
}

/// The note on the rows whose means are hidden by trials that met a cap or the cut, if there are any.
fn censoring_note(rows: &[Row]) -> Option<String> {
    // Where the value is infinite, longer trials would not help.
    let is_hidden = |row: &&Row| row.censored > row.dead_ends && row.mean().is_none() && !row.is_infinite();
    let censored: Vec<&Row> = rows.iter().filter(is_hidden).filter(|row| !row.is_of_long_run()).collect();
    let first = censored.first()?;
    let mut note = format!(
        "{}: some trials were censored, so only a lower limit is known; unless they stalled, --{} lets them run longer",
        name_rows(&censored),
        cap_options(&first.point).join(" or --")
    );
    // A row with violations or dead ends replays the first of those.
    if !has_violations(first) && first.dead_ends == 0 {
        note += &replay_hint(first);
    }
    Some(note)
}

/// The command that checks the protocol at a point. It leaves out what concerns only a run from one start.
fn check_command(point: &Point) -> String {
    format!("selfstab check {}", point.without_trial_settings().command())
}

/// The names of the options that can cut a trial short at a point.
fn cap_options(point: &Point) -> Vec<&str> {
    let description = point.description();
    let mut names = Vec::new();
    for parameter in &description.parameters {
        if parameter.purpose == Purpose::Cap && point.meets(parameter.condition.as_ref()) {
            names.push(parameter.name.as_str());
        }
    }
    if description.measure(TIME).is_some() {
        names.push("censor-at");
    }
    names
}

/// Names the first of some rows, and counts the others.
fn name_rows(rows: &[&Row]) -> String {
    let first = format!("{} of {}", rows[0].measure.replace('_', " "), shortened(rows[0].point.to_string()));
    match rows.len() - 1 {
        0 => first,
        1 => format!("{first} and 1 other row"),
        others => format!("{first} and {others} other rows"),
    }
}

/// The end of a note that tells how to replay a row's first bad trial. It is empty if that cannot be done.
fn replay_hint(row: &Row) -> String {
    match row.replay() {
        Some(command) => format!("; to see the first, {}: {command}", how_to_run(&row.point)),
        None => String::new(),
    }
}

/// The words before a command for a point. Rules that were read from a result folder are found only from within it.
fn how_to_run(point: &Point) -> &'static str {
    let description = point.description();
    if description.version.is_some() && description.path().is_none() {
        "go to the result folder and run"
    } else {
        "run"
    }
}
