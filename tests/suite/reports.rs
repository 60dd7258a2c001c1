//! Tables, figures, reports and traces, from stored results.

use std::path::Path;

use selfstab::model::Event;

use crate::figures::Figure;
use crate::support::{Run, job, number, records, replay, selfstab, selfstab_in, study};

#[track_caller]
pub fn succeed(folder: &Path, arguments: &str) -> String {
    let Run { status, stdout, stderr } = selfstab_in(folder, arguments);
    assert_eq!(status, 0, "{arguments}: {stderr}");
    stdout
}

/// A folder whose `r` holds the results of some commands.
pub fn results(commands: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    commands.iter().for_each(|command| drop(succeed(folder.path(), &format!("{command} --out r"))));
    folder
}

/// The texts of a figure, from the top of its file.
pub fn texts(folder: &Path, options: &str) -> Vec<String> {
    Figure::of(folder, options).texts
}

#[test]
fn the_summary_alone_gives_the_same_tables_fits_and_figures() {
    let folder = results(&[
        "run herman --n 3..41 --r 1/3 --start full,flip:1 --censor-at 900 --beyond 900 --within 5 --quantile 0.9 --trials 3000",
        "run itai-rodeh --n 2..64:x2 --ids 4,n --trials 3000 --seed 5",
        "run herman --n 5 --start tokens:0",
    ]);
    let all = || {
        let without_exact = |mut row: crate::support::Record| {
            row.retain(|name, _| !name.starts_with("exact"));
            row
        };
        let table = records(&succeed(folder.path(), "table r --format csv")).into_iter().map(without_exact);
        (table.collect::<Vec<_>>(), succeed(folder.path(), "fit r --format csv"), texts(folder.path(), "--where r=1/3"))
    };
    let from_parts = all();
    assert_eq!(
        succeed(folder.path(), "fit r --format csv"),
        std::fs::read_to_string(folder.path().join("r/fits.csv")).unwrap()
    );
    std::fs::remove_dir_all(folder.path().join("r/parts")).unwrap();
    assert!(all() == from_parts);
    assert_eq!(selfstab_in(folder.path(), "run herman --n 7 --trials 100 --out r").status, 1);
    assert_eq!(all().0.len(), from_parts.0.len() + 1, "a new part hides no row of the summary");
    assert!(
        selfstab_in(folder.path(), "plot r --kind survival --where r=1/3")
            .stderr
            .contains("run its command or study again")
    );
}

#[test]
fn a_pivot_moves_cells_and_averages_nothing() {
    let folder =
        results(&["run itai-rodeh --n 4,8 --variant max-id,volunteer --trials 1000", "run itai-rodeh --n 4 --seed 2"]);
    let table = |options: &str| {
        records(&succeed(folder.path(), &format!("table r --format csv --where measure=messages {options}")))
    };
    let (long, wide) = (table(""), table("--rows n --cols variant"));
    assert_eq!((long.len(), wide.len()), (5, 3));
    for row in &long {
        let line = wide.iter().find(|line| line["n"] == row["n"] && line["seed"] == row["seed"]).unwrap();
        assert_eq!(number(line, &row["variant"]), number(row, "mean"));
    }
    assert_eq!(table("--where seed=1,n=8 --cols variant --value trials")[0]["volunteer"], "1000");
}

#[test]
fn a_small_chart_labels_its_messages_or_steps() {
    let folder = tempfile::tempdir().unwrap();
    for (point, label) in [("le-lann --n 3", "Id(2)"), ("radio --n 3", "is heard")] {
        selfstab_in(folder.path(), &format!("trace {point} --out a.svg"));
        assert!(std::fs::read_to_string(folder.path().join("a.svg")).unwrap().contains(label), "{point}");
    }
}

#[test]
fn each_format_carries_its_command_and_seed_and_no_part_changes() {
    let folder = results(&["run herman --n 3..9 --seed 42 --trials 1000"]);
    let parts =
        || folder.path().join("r/parts").read_dir().unwrap().map(|part| part.unwrap().file_name()).collect::<Vec<_>>();
    let before = parts();
    for (name, magic) in [("a.svg", "<svg"), ("a.PNG", "PNG"), ("a.pdf", "%PDF")] {
        let command = format!("plot r --width column --out {name}");
        succeed(folder.path(), &command);
        let text = String::from_utf8_lossy(&std::fs::read(folder.path().join(name)).unwrap()).into_owned();
        let expected =
            [magic, &command, "Seed: 42", "run herman --n 3,5,7,9 --seed 42 --confidence 0.95 --trials 1000"];
        assert!(expected.iter().all(|part| text.contains(part)), "{name}");
    }
    assert_eq!(parts(), before);
}

#[test]
fn a_report_keeps_the_study_s_claims_and_a_user_s_file() {
    let text = "title = 'Mine'\ntrials = 1000\n[[sweep]]\nprotocol = 'herman'\nn = 9\n[[claim]]\nname = 'Too bold'\nat-most = 1";
    let (folder, run) = study(text);
    assert_eq!(run.status, 3);
    assert_eq!(selfstab_in(folder.path(), "report results/mine --out again.html").status, 3);
    for name in ["results/mine/report.html", "again.html"] {
        let page = std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(["<h1>Mine</h1>", "A claim is violated", "Too bold"].iter().all(|part| page.contains(part)));
    }
    let theirs = folder.path().join("results/mine/figure.png");
    std::fs::write(&theirs, "theirs").unwrap();
    assert_eq!(selfstab_in(folder.path(), "plot results/mine").status, 2);
    assert_eq!(std::fs::read(theirs).unwrap(), b"theirs");
}

#[test]
fn bad_requests_name_their_remedy() {
    let folder = results(&["run herman --n 3..7 --trials 500"]);
    for (arguments, remedy) in [
        ("plot nowhere", "name a folder that --out"),
        ("plot r/summary.csv", "name the result folder"),
        ("plot r --out a.jpg", "use one of .svg, .png, .pdf"),
        ("plot r --x stat", "did you mean start?"),
        ("plot r --x n --by n", "name it once"),
        ("plot r --y time", "where measure=time"),
        ("plot r --kind heat", "needs two parameters"),
        ("plot r --kind residuals", "run more values of n"),
        ("plot r --where measure=tiem", "--where measure=tiem: these points have no such measure; did you mean time?"),
        ("table r --where n>3", "a condition is COLUMN=VALUES"),
        ("table r --where n=9", "no point meets"),
        ("table r --value medain", "did you mean median?"),
        ("fit r --law cubic", "write one like 1, n, n^1.5"),
        ("trace herman --n 3,5", "give each parameter one value"),
        ("trace herman --n 9999 --out a.svg", "room for 2001"),
    ] {
        let run = selfstab_in(folder.path(), arguments);
        assert!(run.status == 2 && run.stderr.contains(remedy), "{arguments}: {}", run.stderr);
    }
}

#[test]
fn the_moves_of_a_trace_explain_its_tokens() {
    for options in ["--r 0.3", "--r 0.3 --variant bit", "--schedule async"] {
        let job = job(&format!("herman --n 11 --start random {options}"));
        for trial in 0..100 {
            let mut tokens: Option<Vec<bool>> = None;
            replay(&job, trial, |_, event| match (event, &mut tokens) {
                (Event::Moved { from, to }, Some(tokens)) => [from, to].into_iter().for_each(|at| tokens[at] ^= true),
                (Event::Tokens(holders), _) => {
                    let now: Vec<_> = (0..11).map(|at| holders.contains(&at)).collect();
                    assert_eq!(*tokens.get_or_insert(now.clone()), now, "{options}");
                }
                _ => {}
            });
        }
    }
}

#[test]
fn a_trace_is_the_trial_that_was_sampled() {
    let point = "itai-rodeh --n 6 --schedule async --seed 3";
    let sampled = crate::support::rows(&format!("run {point} --trials 1"));
    let trace = selfstab(&format!("trace {point}")).stdout;
    assert_eq!(trace.matches(" → ").count() as f64, number(&sampled[1], "mean"));
    let late = selfstab(&format!("trace {point} --from 4")).stdout;
    assert!(late.len() < trace.len() && late.lines().last() == trace.lines().last());
    assert!(selfstab("trace herman --n 1000001").stdout.ends_with("shows what follows.\n"));
}

#[test]
fn a_violation_comes_with_the_command_that_replays_it() {
    let run = selfstab("run le-lann --n 5 --links reordering --trials 1000 --format csv");
    let (row, command) =
        (records(&run.stdout).remove(0), run.stderr.split("run: selfstab ").nth(1).unwrap().lines().next().unwrap());
    assert!(run.status == 0 && number(&row, "violations") > 0.0 && row["replay"].ends_with(command));
    assert!(selfstab(command).stdout.contains("VIOLATION: there are two leaders at once"));
}

#[test]
fn completions_offer_the_commands_and_the_registry_s_names() {
    let script = selfstab("completions bash").stdout;
    assert!(["--facet", "itai-rodeh", "equilateral"].iter().all(|word| script.contains(word)));
}
