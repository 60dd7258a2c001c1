//! Headings, legends, verdicts and traces say what is so.

use crate::reports::{results, succeed};
use crate::support::{number, records, records_in, rows, selfstab, study};

fn read(folder: &tempfile::TempDir, file: &str) -> String {
    std::fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
fn an_interval_is_headed_by_its_own_level() {
    let folder = results(&["exact herman --n 3", "run herman --n 3..15 --trials 1e4 --confidence 0.999"]);
    let summary = read(&folder, "r/summary.md");
    assert!(summary.contains("99.9% interval") && !summary.contains("95%"), "{summary}");

    succeed(folder.path(), "run herman --n 3..21 --start full --trials 1e4 --confidence 0.9 --out r");
    succeed(folder.path(), "run herman --n 3..21 --start random --trials 1e4 --out r");
    for file in ["r/summary.md", "r/fits.md"] {
        let text = read(&folder, file);
        assert!(!text.contains("% interval") && text.contains(" 90% |") && text.contains(" 95% |"), "{text}");
    }
}

#[test]
fn a_bound_is_shown_where_it_is_nearest_and_not_where_trials_are_few() {
    let sweeps = "[[sweep]]\nprotocol = 'herman'\nn = '3..9'\n[[sweep]]\nprotocol = 'herman'\nn = 11\ntrials = 20\n";
    let (folder, run) = study(sweeps);
    let claims = records_in(folder.path().join("results/mine/claims.csv"));
    let bound = claims.iter().find(|claim| claim["id"] == "kiefer-2011").unwrap();
    assert!((number(bound, "measured") - 4.0 / 27.0).abs() < 0.002, "{bound:?}");
    assert_eq!([&bound["verdict"], &bound["tests"]], ["consistent", "5"]);
    let line = run.stdout.lines().find(|line| line.contains("0.64")).unwrap();
    assert!(line.contains("5 points") && line.ends_with(bound["decided_at"].trim_start_matches("herman")), "{line}");
    assert!(line.contains("5 points, holds at 4") && run.stdout.contains("as at herman --n 11"));
}

#[test]
fn a_formula_without_a_constant_stands_beside_the_mean_itself() {
    let folder = results(&["run central-mutex,lamport --n 4 --delay const:1 --trials 100"]);
    let claims = read(&folder, "r/claims.md");
    let cells = |protocol: &str| {
        let line = claims.lines().find(|line| line.contains(protocol) && line.contains("load: messages")).unwrap();
        line.split('|').skip(4).take(2).map(str::trim).collect::<Vec<_>>()
    };
    assert_eq!(cells("central-mutex"), ["= 3", "3"]);
    assert_eq!(cells("lamport"), ["= 3(N − 1), here 9", "9"]);
}

#[test]
fn a_report_leads_with_unsafe_trials() {
    let folder = results(&["run le-lann --n 5 --links fifo,reordering --trials 1000"]);
    succeed(folder.path(), "report r");
    let page = read(&folder, "r/report.html");
    let lead = page.split("class=\"lead").nth(1).unwrap();
    assert!(
        lead.starts_with(" unsafe\"><strong>The safety property was broken") && !page.contains("No claim is violated")
    );
}

#[test]
fn a_published_value_is_the_tightest_in_the_unit_of_its_cell() {
    let folder = results(&["run herman --n 9,99 --start random,full --trials 1e4"]);
    let table = |options: &str| succeed(folder.path(), &format!("table r --rows n --cols start {options}"));
    let published = |options: &str| {
        let mut last = Vec::from_iter(records(&table(&format!("{options} --format csv"))).pop().unwrap());
        last.retain(|(column, _)| column.contains("published"));
        last.sort();
        let short = |value: String| value.parse().map_or(value, |number: f64| format!("{:.5}", number));
        Vec::from_iter(last.into_iter().map(|(_, value)| short(value)))
    };
    assert_eq!(published("--published"), ["1117.31400", "1452.00000"]);
    assert_eq!(published("--value mean_over_n2 --published"), ["0.11400", "0.14815"]);
    assert_eq!(published("--scale n^2/4d --published"), ["0.11400", "0.14815"]);
    assert_eq!(published("--scale n^2 --published kiefer-2011"), ["0.64000", "≤ 0.64 N²/4D", "0.64000"]);

    let scaled = table("--scale n^2");
    assert!(scaled.contains("mean of time / N²") && scaled.matches(" ± 0.00").count() == 4, "{scaled}");
    for (options, problem) in [("--published kiefer", "kiefer-2011"), ("--scale n --value trials", "unit")] {
        let run = crate::support::selfstab_in(folder.path(), &format!("table r {options}"));
        assert!(run.status == 2 && run.stderr.contains(problem), "{}", run.stderr);
    }
}

#[test]
fn numbers_are_rounded_once() {
    assert_eq!(rows("run herman --n 3 --r 0.1 --trials 10")[0]["d"], "0.09");
    assert!(selfstab("exact herman --n 3 --r 0.25 --schedule sync").stdout.contains("1.77777777778"));
    let printed = selfstab("exact herman --n 3 --schedule async --rate 9/32").stdout;
    assert!(printed.contains("1.18518518519"), "{printed}");
}

#[test]
fn a_trace_says_how_and_when_its_trial_ended() {
    let ending = |options: &str| selfstab(&format!("trace {options}")).stdout.lines().last().unwrap().to_owned();
    assert_eq!(
        ending("herman --n 3 --schedule async --censor-at 0.001"),
        "It was censored. Its measures are: time at least 0.001."
    );
    let text = selfstab("trace raft --n 3 --faults crash:leader").stdout;
    let last_event = text.lines().rev().nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(text.contains(&format!("It ended at time {last_event}. Its measures are: time ")), "{text}");
}

#[test]
fn a_trace_from_a_later_time_keeps_the_times_of_earlier_events() {
    let whole = selfstab("trace raft --n 3 --faults crash:leader").stdout;
    let later = selfstab("trace raft --n 3 --faults crash:leader --from 20").stdout;
    let events = later.lines().skip(2).filter(|line| !line.contains("still in effect"));
    events.for_each(|line| assert!(whole.contains(line.trim_start()), "{line} is not in the whole trace"));
    assert!(later.contains("is leader") && later.contains("still in effect"), "{later}");
}

#[test]
fn the_worst_start_is_called_proved_only_where_it_is() {
    let known: Vec<_> =
        rows("exact herman --n 15,25,27 --start worst").into_iter().map(|row| row["resolved_by"].clone()).collect();
    assert_eq!(known, ["search of all starts", "assumed; known by search up to N = 21", "theorem, not search"]);
}
