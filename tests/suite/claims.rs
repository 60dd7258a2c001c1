//! Fits and verdicts, from the command line to the files.

use std::path::Path;

use crate::home::Home;
use crate::support::{Record, number, records_in, selfstab_in, study};

fn find<'a>(table: &'a [Record], conditions: &[(&str, &str)]) -> &'a Record {
    table
        .iter()
        .find(|row| conditions.iter().all(|(column, value)| row[*column] == *value))
        .unwrap_or_else(|| panic!("no row has {conditions:?}"))
}

/// Each of the two 99.9% intervals misses once in a thousand.
fn assert_constants(results: &Path) {
    let fits = records_in(results.join("fits.csv"));
    for (start, truth) in [("equilateral", 4.0 / 27.0), ("full", 0.107_072_3)] {
        let fit = find(&fits, &[("start", start), ("schedule", "sync"), ("r", "0.5")]);
        assert_eq!(
            [&fit["law"], &fit["best_law"], &fit["quality"], &fit["confidence"]],
            ["n^2", "n^2", "good", "0.999"]
        );
        assert!((number(fit, "ci_low")..number(fit, "ci_high")).contains(&truth), "{fit:?}");
        assert!(
            (number(fit, "constant") - truth).abs() < 0.0005 && (number(fit, "exponent") - 2.0).abs() < 0.01,
            "{fit:?}"
        );
    }
}

#[test]
fn a_plain_sweep_finds_the_published_constants() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        selfstab_in(folder.path(), "run herman --n 3..99 --start equilateral,full --confidence 0.999 --out sweep");
    assert!(run.status == 0 && run.stdout.contains("Fits") && run.stdout.contains("holds"), "{}", run.stderr);
    assert_constants(&folder.path().join("sweep"));
    let claims = records_in(folder.path().join("sweep/claims.csv"));
    for (id, verdict) in [
        ("kiefer-2011", "holds"),
        ("worst-case", "consistent"),
        ("equilateral-limit", "consistent"),
        ("recovery", "not applicable"),
    ] {
        assert_eq!(find(&claims, &[("id", id)])["verdict"], verdict, "{id}");
    }
    assert_eq!(
        find(&claims, &[("id", "full-bound")])["exceptions"],
        "herman --n 3 --start full; herman --n 5 --start full"
    );
}

#[test]
fn the_elections_have_their_growth_laws() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        selfstab_in(folder.path(), "run itai-rodeh --n 4..256:x2,6..192:x2 --variant max-id,volunteer --out all")
            .status,
        0
    );
    let fits = records_in(folder.path().join("all/fits.csv"));
    let laws: Vec<_> =
        fits.iter().map(|fit| format!("{} {}: {}", fit["variant"], fit["measure"], fit["best_law"])).collect();
    let expected = [
        "max-id rounds: 1",
        "max-id messages: n log n",
        "max-id time: n",
        "volunteer rounds: 1",
        "volunteer messages: n",
        "volunteer time: n",
    ];
    assert_eq!(laws, expected);
}

#[test]
fn the_quick_reproduction_violates_nothing_and_writes_everything() {
    let folder = tempfile::tempdir().unwrap();
    let run = selfstab_in(folder.path(), "reproduce --quick");
    assert_eq!(run.status, 0, "{}", run.stderr);
    let results = folder.path().join("results/reproduce-quick");
    assert_constants(&results);
    assert!(records_in(results.join("claims.csv")).iter().any(|claim| claim["verdict"] == "holds"));
    for (file, start) in [
        ("summary.parquet", &b"PAR1"[..]),
        ("fits.parquet", b"PAR1"),
        ("claims.md", b"# The"),
        ("herman.png", b"\x89PNG"),
        ("herman.svg", b"<svg"),
    ] {
        assert!(std::fs::read(results.join(file)).unwrap().starts_with(start), "{file}");
    }
    let figure = std::fs::read_to_string(results.join("herman.svg")).unwrap();
    assert!(["0.148", "0.114", "0.64", "mean stabilization time / N²"].iter().all(|label| figure.contains(label)));

    // The sweeps of this study have different times, which reading it back must not mix.
    let again = selfstab_in(folder.path(), "report results/reproduce-quick --out again.html");
    assert!(again.status == 0 && !again.stderr.contains("left out"), "{}", again.stderr);
    let figures = |page: std::path::PathBuf| std::fs::read_to_string(page).unwrap().matches("<figure").count();
    assert_eq!(figures(folder.path().join("again.html")), figures(results.join("report.html")));
}

/// The row of claims.csv for a `claim` about an exact sweep of full rings, which has these further `settings`.
fn claim_about_full_rings(settings: &str, claim: &str) -> Result<Record, String> {
    let sweep = "[[sweep]]\nprotocol = 'herman'\nn = [9, 15]\nstart = 'full'\nexact = true";
    let (folder, run) = study(&format!("{sweep}\n{settings}\n[[claim]]\nname = 'Mine'\n{claim}"));
    if run.status == 2 {
        return Err(run.stderr);
    }
    let mut claims = records_in(folder.path().join("results/mine/claims.csv")).into_iter();
    Ok(claims.find(|claim| claim["claim"] == "Mine").unwrap())
}

#[test]
fn a_bound_that_is_zero_or_negative_is_judged_like_any_other() {
    for (claim, verdict, decided_at) in [
        ("at-most = '(n-12)*100'", "violated", "herman --n 9 --start full"),
        ("at-most = '(n-9)*100'", "violated", "herman --n 9 --start full"),
        ("at-least = 'n-12'", "holds", "herman --n 15 --start full"),
        ("at-least = '-n'", "holds", "herman --n 15 --start full"),
    ] {
        let found = claim_about_full_rings("", claim).unwrap();
        assert_eq!([&found["verdict"], &found["decided_at"], &found["tests"]], [verdict, decided_at, "2"], "{claim}");
        assert!(found["exact"].parse::<f64>().unwrap().is_finite(), "{claim}");
    }
}

#[test]
fn a_claim_about_a_watch_is_about_one_time() {
    // After 4 steps both rings have under 5 tokens left on average, and both take longer than that to stabilize.
    for (conditions, measure) in [
        ("at_time = 4", "tokens@4"),
        ("measure = 'tokens', at_time = 4", "tokens@4"),
        ("measure = 'tokens@4'", "tokens@4"),
        ("at_time = 'n'", "tokens@n"),
    ] {
        let found =
            claim_about_full_rings("at = '1,4,n'", &format!("at-most = 5\nwhere = {{ {conditions} }}")).unwrap();
        assert_eq!([&found["measure"], &found["verdict"]], [measure, "holds"], "{conditions}");
    }
    for conditions in ["measure = 'tokens'", "at_time = [1, 4]"] {
        let error =
            claim_about_full_rings("at = '1,4'", &format!("at-most = 5\nwhere = {{ {conditions} }}")).unwrap_err();
        assert!(error.contains("one watch at one time"), "{error}");
    }
}

#[test]
fn a_study_is_read_back_with_the_rows_that_its_command_added() {
    let home = Home::new();
    let claim = "[[claim]]\nname = 'Few are left'\nat-most = 5\nwhere = { at_time = 4 }";
    home.write(
        "s.toml",
        &format!("[[sweep]]\nprotocol = 'herman'\nn = 9\n{claim}\n[[figure]]\nout = 'f.svg'\nkind = 'course'"),
    );
    home.run("run s.toml --at 1,4 --trials 1000 --out d");
    assert!(!home.run("report d --out again.html").stderr.contains("left out"));
    assert!(home.text("again.html").contains("Few are left"));
}

fn verdict(claim: &str) -> (i32, String) {
    let (folder, run) = study(&format!(
        "trials = 2e4\n[[sweep]]\nprotocol = 'herman'\nn = '3..45,63..1701:x3'\n[[claim]]\nname = 'Mine'\n{claim}"
    ));
    let verdict =
        find(&records_in(folder.path().join("results/mine/claims.csv")), &[("id", "Mine")])["verdict"].clone();
    assert_eq!(run.stderr.contains("violated: \"Mine\""), verdict == "violated");
    (run.status, verdict)
}

#[test]
fn a_false_claim_is_violated_and_fails_the_run() {
    for claim in [
        "law = 'n^2'\nat-most = 0.14",
        "at-least = 2",
        "where = { n = 9 }\nequals = 12.5",
        "law = 'n^2'\ntends-to = 0.15",
        "law = 'n log n'",
    ] {
        assert_eq!(verdict(claim), (3, "violated".to_owned()), "{claim}");
    }
}

#[test]
fn a_true_claim_holds_or_is_consistent() {
    for (claim, expected) in [
        ("law = 'n^2'\nat-most = 0.16", "holds"),
        ("law = 'n^2'\nat-most = '4/27'", "consistent"),
        ("where = { n = 9 }\nequals = 12", "consistent"),
        ("law = 'n^2'", "holds"),
        ("where = { n = '3..7' }\nlaw = 'n^2'\ntends-to = 0.2", "no verdict"),
    ] {
        assert_eq!(verdict(claim), (0, expected.to_owned()), "{claim}");
    }
}

/// Small rings are far from their limits. These 60 runs raise a false alarm at most 6 times in 100.
#[test]
fn short_sweeps_do_not_refute_true_limits_and_laws() {
    let sweeps = [
        "itai-rodeh --n 2..6",
        "itai-rodeh --n 2..8 --trials 1e6",
        "herman --n 3..15 --start full --schedule async --trials 2e6",
        "herman --n 11..91:10 --start flip:10 --trials 2e4",
    ];
    for (sweep, seed) in sweeps.into_iter().flat_map(|sweep| (1..=15).map(move |seed| (sweep, seed))) {
        let run = crate::support::selfstab(&format!("run {sweep} --seed {seed}"));
        assert_eq!(run.status, 0, "{sweep} --seed {seed}: {}", run.stderr);
    }
}
