//! Notes on the rows that lack something, and on what to do about it.

use crate::error::shortened;
use crate::model::{Purpose, TIME};
use crate::sweep::Row;

/// The most points whose violations are named in notes. The column `replay` has them all.
const MAX_REPLAYS: usize = 5;

/// Whether so many trials agree, though the rules allow other values, that more would hardly help.
fn all_agree(row: &Row) -> bool {
    row.moments().is_some_and(|moments| moments.std_dev == 0.0 && moments.count >= 1000 && moments.mean > 0.0)
        && !row.can_stall()
}

/// What a reader must know about the rows that lack a mean or an upper limit.
pub fn warnings(rows: &[Row]) -> Vec<String> {
    let warn = |affected: fn(&&Row) -> bool, advice: &str, replays: fn(&Row) -> bool| {
        let mut rows = rows.iter().filter(affected);
        let first = rows.next()?;
        let others = match rows.count() {
            0 => String::new(),
            1 => " and 1 other row".to_owned(),
            count => format!(" and {count} other rows"),
        };
        let replay = first
            .replay()
            .filter(|_| replays(first))
            .map_or(String::new(), |command| format!("; to see the first, run: {command}"));
        Some(format!("{} of {}{others}: {advice}{replay}", first.measure, shortened(first.point.key())))
    };
    let is_censored = |row: &&Row| row.censored > 0 && row.mean().is_none();
    let censored = rows.iter().find(is_censored).and_then(|row| {
        let description = row.point.description();
        let caps = description
            .parameters
            .iter()
            .filter(|cap| cap.purpose == Purpose::Cap && row.point.meets(cap.condition.as_ref()));
        let caps: Vec<_> =
            caps.map(|cap| cap.name.as_str()).chain(description.measure(TIME).map(|_| "censor-at")).collect();
        let advice = format!(
            "some trials were censored, so only a lower limit is known; unless they stalled, --{} lets them run longer",
            caps.join(" or --")
        );
        warn(is_censored, &advice, |row| row.violations.unwrap_or(0) == 0)
    });
    let heavy = warn(
        |row| row.needs_more_trials() && !all_agree(row) && !row.is_rate(),
        "too few trials show the upper tail, so there is no upper limit; more trials are needed",
        |_| false,
    );
    let slow = warn(
        |row| row.needs_more_trials() && !all_agree(row) && row.is_rate(),
        "too few trials show how slow it can be, so there is no lower limit; more trials are needed",
        |_| false,
    );
    let constant = warn(
        |row| all_agree(row),
        "all trials agree, which does not rule out a rare other value, so one limit is unknown",
        |_| false,
    );
    let stalls = warn(
        |row| row.can_stall(),
        "a trial here may stall for ever, though none of these did, so one limit of the mean is unknown; --within and --quantile have both",
        |_| false,
    );
    let wide = warn(
        |row| row.misses_precision(),
        "the interval is wider than the precision asked for; give a trial count instead",
        |_| false,
    );
    let unsafe_rows = rows.iter().filter(|row| row.is_first_mean() && row.violations > Some(0));
    let broken = unsafe_rows.take(MAX_REPLAYS).map(|row| {
        let replay = row.replay().map_or(String::new(), |command| format!("; to see the first, run: {command}"));
        format!(
            "{} of {} trials of {} broke the safety property{replay}",
            row.violations.unwrap_or(0),
            row.trials,
            shortened(row.point.key())
        )
    });
    broken.chain(censored).chain(stalls).chain(heavy).chain(slow).chain(constant).chain(wide).collect()
}
