//! The sentences with which a report opens.

use crate::reports::{results, succeed};

/// The report on the results of some commands.
fn report(commands: &[&str]) -> String {
    let folder = results(commands);
    succeed(folder.path(), "report r");
    std::fs::read_to_string(folder.path().join("r/report.html")).unwrap()
}

fn answer(commands: &[&str]) -> String {
    let page = report(commands);
    page.split("id=\"answer\">").nth(1).unwrap().split('<').next().unwrap().to_owned()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

#[test]
fn a_fitted_constant_names_its_series_and_hides_no_higher_point() {
    let said = answer(&["run herman --n 9..49:4 --start full --trials 2000", "run herman --n 27 --trials 2000"]);
    assert_says(&said, &["(full). Some points without such a fit lie higher", "(N = 27, equilateral)"]);
}

/// Three equidistant tokens take 4N²/27 on average.
#[test]
fn exact_values_have_no_error() {
    let said = answer(&["exact herman --n 9"]);
    assert_says(&said, &["where c is 0.148148"]);
    assert!(!said.contains('±') && !said.contains("fitted"), "{said}");
}

#[test]
fn a_censored_mean_is_only_a_lower_limit() {
    let said = answer(&["run herman --n 49 --censor-at 300 --trials 500"]);
    assert_says(&said, &["where c is ≥ 0.", "c ≤ 0.64 [Kiefer et al. 2011] is consistent with the data"]);
}

#[test]
fn a_search_is_answered_by_its_best_value() {
    let said = answer(&["optimize herman --variant bit --n 9 --start worst --over r"]);
    assert!(said.ends_with("the mean stabilization time was least where r is 0.5."), "{said}");
}

#[test]
fn the_bounds_of_one_protocol_are_not_set_beside_another() {
    let said = answer(&["run herman,israeli-jalfon --n 9 --trials 500"]);
    let (herman, other) = said.split_once("For israeli-jalfon").unwrap();
    assert!(herman.contains("0.148148") && !other.contains("bounds"), "{said}");
}

#[test]
fn the_rerun_has_both_the_samples_and_a_later_search() {
    let page = report(&["run herman --n 9 --trials 200", "optimize herman --n 7 --over r"]);
    assert_says(page.split("<pre>").last().unwrap(), &["selfstab run herman --n 9", "selfstab optimize herman --n 7"]);
}

#[test]
fn a_value_that_only_some_points_have_is_not_said_of_all() {
    let said = answer(&["exact herman --n 9 --schedule sync,async"]);
    assert_says(&said, &["r = 0.5 where it applies", "rate = 1 where it applies"]);
}

#[test]
fn a_word_with_two_meanings_is_explained_for_each_protocol() {
    let page = report(&["run herman,itai-rodeh --n 9 --schedule sync,async --trials 200"]);
    assert_says(&page, &["<b>sync</b> (schedule of herman): ", "<b>sync</b> (schedule of itai-rodeh): "]);
}
