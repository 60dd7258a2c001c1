//! Ranges keep to the values that a protocol takes, and the argument of a start is a numeric column.

use crate::home::Home;
use crate::support::{column, records, rows};

/// The values that some sampled points have in a column.
fn values(points: &str, name: &str) -> String {
    let mut rows = rows(&format!("run {points} --trials 1 --censor-at 1"));
    rows.retain(|row| row["measure"] == "time");
    column(&rows, name).join(" ")
}

#[test]
fn a_geometric_range_takes_the_nearest_sizes_that_a_protocol_allows() {
    assert_eq!(values("herman --n 11..1001:x2", "n"), "11 23 45 89 177 353 705");
    assert_eq!(values("odd-coin --n 11..1001:x2", "n"), "11 23 45 89 177 353 705");
    assert_eq!(values("israeli-jalfon --n 11..1001:x2", "n"), "11 22 44 88 176 352 704");
    assert_eq!(values("mis --topology hypercube --n 10..100:x3", "n"), "16 32 64");
}

#[test]
fn a_range_of_tokens_skips_the_counts_that_a_ring_cannot_have() {
    assert_eq!(values("herman --n 9 --start spaced:2..7", "start"), "spaced:3 spaced:5 spaced:7");
    assert_eq!(values("israeli-jalfon --n 9 --start scattered:2..4", "start"), "scattered:2 scattered:3 scattered:4");
    assert_eq!(values("herman --n 3,5 --start spaced:3..7", "n"), "3 5 5");
    assert_eq!(values("mis --n 2,3 --topology complete --start corrupt:2..9", "n"), "2 3 3");
}

#[test]
fn an_expression_need_not_be_whole_at_a_size_that_is_skipped() {
    assert_eq!(values("odd-coin --n 3..7 --start corrupt:(n-1)/2", "start"), "corrupt:1 corrupt:2 corrupt:3");
}

#[test]
fn the_argument_of_a_start_is_a_numeric_axis() {
    let home = Home::new();
    home.run("run herman --n 21,31 --start spaced:21,spaced:3..11 --trials 100 --out d");
    let picked = records(&home.run("table d --where start_1=9..30,n=21 --format csv").stdout);
    assert_eq!(column(&picked, "start"), ["spaced:9", "spaced:11", "spaced:21"]);

    let table = home.run("table d --rows start_1 --cols n").stdout;
    let counts: Vec<u32> = table.lines().filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect();
    assert_eq!(counts, [3, 5, 7, 9, 11, 21]);

    home.run("plot d --x start --out start.svg");
    let figure = home.text("start.svg");
    assert!(figure.contains("initial tokens M") && !figure.contains(">spaced:11<"));
}
