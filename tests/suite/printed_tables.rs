//! Tables on a terminal and in LaTeX.

use std::collections::BTreeSet;

use selfstab::protocols::registry;
use selfstab::report::table::display::published;

use crate::reports::{results, succeed};
use crate::support::{selfstab, selfstab_in, selfstab_with};

fn words(text: &str) -> BTreeSet<&str> {
    text.split([' ', '\n', ',', ':']).filter(|word| !word.contains('─')).collect()
}

#[test]
fn output_fits_a_terminal_and_says_what_it_leaves_out() {
    let folder = results(&["run herman --n 11..21 --r 0.04..0.48:0.04 --trials 200"]);
    for arguments in [
        "run herman --n 3..41 --start full,random --schedule sync,async --trials 500",
        "run raft,paxos --n 3,5 --loss 0,0.1 --delay const:1,exp:1 --faults crash:leader --trials 50",
        "run le-lann --n 5 --links reordering --trials 100",
        "exact herman --n 9,11 --start worst --quantile 0.9999",
        "optimize herman --variant bit --n 9 --start worst --over r",
        "check colouring --n 4 --topology ring --schedule sync,worst-distributed",
        "run herman --n 3..9 --dry-run",
        "table r --rows n --cols r --published",
        "table r --relative-to r=0.48",
        "fit r",
        "plot r",
        "list",
        "list raft",
        "run --help",
        "plot --help",
        "--help",
    ] {
        let arguments = Vec::from_iter(arguments.split(' '));
        for columns in [80, 110] {
            let run = selfstab_with(folder.path(), &arguments, Some(columns));
            let too_long = run.stdout.lines().chain(run.stderr.lines()).find(|line| line.chars().count() > columns);
            assert_eq!(too_long, None, "{arguments:?} at {columns}");
        }
        let narrow = selfstab_with(folder.path(), &arguments, Some(80)).stdout;
        if !narrow.contains("No room for") && !arguments.contains(&"--dry-run") {
            let whole = selfstab_with(folder.path(), &arguments, None).stdout;
            let narrow_words = words(&narrow);
            let is_lost = |word: &&str| word.len() < 20 && !narrow_words.contains(word);
            assert_eq!(words(&whole).into_iter().find(is_lost), None, "{arguments:?}");
        }
    }
}

#[test]
fn a_sweep_shows_the_claims_that_matter_and_then_its_answer() {
    let folder = tempfile::tempdir().unwrap();
    let shown = succeed(folder.path(), "run herman --n 9..99:6 --trials 2e4 --out r");
    assert!(!shown.contains("Any start, fair coin") && shown.contains("Left out: 5 looser"), "{shown}");
    assert!(shown.contains("≤ 0.64 N²/4D") && shown.contains("≤ 0.148148 N²/4D"));
    let answer: Vec<&str> = shown.lines().rev().take(2).collect();
    assert!(answer[1].contains("grows as c N²/4D, where the fitted c is 0.14"), "{answer:?}");
    assert!(answer[0].contains("c ≤ 0.148148 [") && answer[0].contains("c ≤ 0.64 [Kiefer et al. 2011] holds"));
    let kept = std::fs::read_to_string(folder.path().join("r/claims.md")).unwrap();
    assert_eq!(kept.matches("Any start, fair coin").count(), 5);
}

#[test]
fn the_answer_has_the_constant_in_the_unit_of_the_bounds() {
    let shown = selfstab("run herman --n 9..99:6 --schedule async --rate 3 --start full --trials 2e4").stdout;
    let fitted = shown.split("grows as c N²/4D, where the fitted c is ").nth(1).unwrap().lines().next().unwrap();
    let (constant, error) = fitted.trim_end_matches('.').split_once(" ± ").unwrap();
    // Per N² the constant is 12 times smaller. Two half-widths are 3.9 standard errors, a false alarm once in 10,000.
    let limit = 0.107072;
    assert!((constant.parse::<f64>().unwrap() - limit).abs() < 2.0 * error.parse::<f64>().unwrap(), "{fitted}");
}

#[test]
fn a_fraction_is_shown_as_it_was_given() {
    let shown = selfstab("exact herman --n 5 --r 1/9,0.25").stdout + &selfstab("exact herman --n 5 --r 1/9").stdout;
    assert!(shown.contains(" 1/9 ") && shown.contains("r = 1/9") && !shown.contains("0.1111111"), "{shown}");
}

#[test]
fn latex_has_mathematical_headers_and_no_names_of_columns() {
    let folder = results(&["run herman --n 9..57:6 --r 0.3,0.5 --trials 1000", "run lamport --n 3,4 --trials 50"]);
    let latex = |options: &str| {
        let code = succeed(folder.path(), &format!("{options} --format latex --title Times"));
        assert!(!code.contains(r"\_") && code.contains("\\caption{Times}\n\\label{tab:times}"), "{code}");
        code
    };
    let pivot = latex("table r --where protocol=herman --rows n --cols r --value mean_over_n2");
    assert!(pivot.contains("$N$ &") && pivot.contains("{$r = 0.3$} &") && pivot.contains(r"\pm{}"), "{pivot}");
    assert!(latex("table r --where protocol=herman,r=0.5 --rows n --value ci_low").contains("& lower limit"));
    assert!(latex("table r --where protocol=lamport --rows n --cols measure").contains("response time"));
    assert!(latex("table r").contains("mean/$N^{2}$"));
    assert!(latex("fit r").contains(r"$\chi^{2}/$dof"));
}

#[test]
fn a_caption_is_latex_and_a_title_is_text() {
    let folder = results(&["exact herman --n 9"]);
    let latex =
        |option: &str| succeed(folder.path(), &format!(r"table r --format latex --label t:1 {option} $x_1$\,y"));
    assert!(latex("--caption").contains("\\caption{$x_1$\\,y}\n\\label{t:1}"));
    assert!(latex("--title").contains(r"\caption{\$x\_1\$\textbackslash{},y}"));
    for (options, remedy) in [
        ("--format latex --caption 95%", r"write \%"),
        ("--format latex --caption {a", "never closed"),
        ("--format latex --caption $N", "never closed"),
        ("--format latex --label a}b", "write one like tab:times"),
        ("--caption a", "add --format latex"),
    ] {
        let run = selfstab_in(folder.path(), &format!("table r {options}"));
        assert!(run.status == 2 && run.stderr.contains(remedy), "{options}: {}", run.stderr);
    }
}

#[test]
fn each_letter_in_a_published_formula_is_defined() {
    // These are the size and the probability P[…].
    let known = ["N", "n", "P"];
    for protocol in registry().entries().iter().map(|entry| &entry.description) {
        for claim in protocol.claims.iter().filter(|claim| claim.formula().is_some()) {
            let formula = published(claim).replace("'s", "");
            let products =
                formula.split(|c: char| !c.is_alphabetic() || c == 'Σ').filter(|word| word.chars().count() <= 2);
            for letter in products.filter(|&word| word != "ln").flat_map(str::chars).map(String::from) {
                let is_defined =
                    known.contains(&&*letter) || protocol.symbols.iter().any(|symbol| symbol.name == letter);
                assert!(is_defined, "{letter} in {formula} of {}", protocol.name);
            }
        }
    }
}
