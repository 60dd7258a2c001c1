//! Chang and Roberts' election: its message counts, and its safety on any links.

use crate::support::{many, sample};

#[test]
fn the_messages_have_their_known_mean_variance_and_extremes() {
    let cases = [(4, 25.0 / 3.0, 8.0 / 9.0), (5, 137.0 / 12.0, 287.0 / 144.0), (8, 761.0 / 35.0, 93736.0 / 11025.0)];
    for (n, mean, variance) in cases {
        let results = sample(&format!("chang-roberts --n {n} --delay exp:1 --trials 2e5"));
        results.assert_mean("messages", mean);
        let row = results.row("messages");
        let sample_variance = row.std_dev().unwrap().powi(2);
        // The kurtosis is below 4, so this is over five standard errors.
        assert!((sample_variance / variance - 1.0).abs() < 0.02);
        assert_eq!(row.quantiles.max, Some(f64::from(n * (n + 1) / 2)));
    }
    sample("chang-roberts --n 2,3,30 --id-order random,ascending,descending --delay const:2,exp:1 --trials 5000")
        .assert_claims(&["chang-roberts-mean", "chang-roberts-best", "chang-roberts-worst"]);
}

#[test]
fn a_lone_starter_wins_in_one_lap() {
    sample("chang-roberts --n 9 --starters 1 --delay exp:2 --links reordering --trials 5000").assert_mean("time", 18.0);
}

#[test]
fn it_is_safe_on_any_links() {
    sample(&format!("chang-roberts --n 7 --starters 1,3,n --links fifo,reordering --delay exp:1 --trials {}", many()))
        .assert_sound();
}

#[test]
fn a_large_ring_works() {
    sample("chang-roberts --n 100000 --trials 2").assert_sound();
}

#[test]
fn a_textbook_instance_takes_its_messages() {
    let messages = |options: &str| {
        let ring = "chang-roberts --id-order ids:3/17/24/1/28/15 --delay const:1 --trials 10";
        let results = sample(&format!("{ring} {options}"));
        results.assert_sound();
        assert_eq!(results.row("messages").std_dev(), Some(0.0), "nothing here is random");
        results.mean("messages")
    };
    // The ids go 1, 1, 2, 1, 6 and 2 hops.
    assert_eq!(messages("--n 6"), 13.0);
    assert_eq!(messages("--starter-ids ids:17"), 6.0);
    // The id 17 goes one hop, 24 two, and 28 all the way round.
    assert_eq!(messages("--starter-ids ids:17 --variant waking"), 9.0);
}
