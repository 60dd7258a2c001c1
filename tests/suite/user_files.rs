//! Nothing in a result folder is lost or replaced unasked, and no stray file gets in the way.

use crate::home::Home;

#[test]
fn runs_that_overlap_leave_the_union_in_the_tables() {
    let home = Home::new();
    let mut slow = home.spawn("run herman --n 2001 --start full --trials 3e4 --threads 1 --out d");
    let quick_runs = [5, 7, 9, 11].map(|n| home.spawn(&format!("run herman --n {n} --out d")));
    for mut quick in quick_runs {
        assert!(quick.wait().unwrap().success());
    }
    assert!(slow.wait().unwrap().success());
    let summary = home.table("d/summary.csv");
    let sizes: Vec<&str> = summary.iter().map(|row| row["n"].as_str()).collect();
    assert_eq!(sizes, ["5", "7", "9", "11", "2001"]);
    assert!(!home.path("d/kept").exists());
}

#[test]
fn an_edit_is_kept_however_often_it_is_made() {
    let home = Home::new();
    home.run("run herman --n 5,7 --out d");
    home.run("plot d");
    for (edit, suffix) in [("first", ""), ("second", "-2")] {
        home.write("d/summary.md", edit);
        home.write("d/figure.png", edit);
        assert!(home.run("run herman --n 9 --out d").stderr.contains(&format!("now has summary{suffix}.md")));
        home.run("plot d");
        assert_eq!(home.read(&format!("d/kept/summary{suffix}.md")), edit.as_bytes());
        assert_eq!(home.read(&format!("d/kept/figure{suffix}.png")), edit.as_bytes());
    }
    home.run("run herman --n 11 --out d");
    home.run("plot d");
    assert_eq!(home.path("d/kept").read_dir().unwrap().count(), 4, "what selfstab wrote is simply replaced");
}

#[test]
fn a_trace_spares_its_graph_and_the_manifest() {
    let home = Home::new();
    home.write("g.txt", "0 1\n1 2\n");
    home.run("run herman --n 5 --out d");
    let manifest = home.read("d/manifest.txt");
    for (out, cause) in [("./g.txt", "the run reads this file"), ("d/manifest.txt", "own list of its files")] {
        let run = home.try_run(&format!("trace ghs --topology g.txt --out {out}"));
        assert!(run.status == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
    assert_eq!(home.read("g.txt"), b"0 1\n1 2\n");
    assert_eq!(home.read("d/manifest.txt"), manifest);
}

#[test]
fn a_plain_run_goes_on_with_the_claims_of_the_folder_s_study() {
    let home = Home::new();
    home.write(
        "s.toml",
        "[[sweep]]\nprotocol = 'herman'\nn = [5, 7]\n[[claim]]\nname = 'Mine'\nlaw = 'n^2'\nat-most = 0.2\n",
    );
    home.run("run s.toml --out d");
    let tests_of_claim =
        || home.table("d/claims.csv").iter().find(|claim| claim["id"] == "Mine").unwrap()["tests"].clone();
    home.run("run herman --n 9 --out d");
    assert_eq!(tests_of_claim(), "3");
    home.write("d/last-study.toml", "broken");
    assert!(home.run("run herman --n 11 --out d").stderr.contains("the folder's study cannot be read"));
    assert_eq!(tests_of_claim(), "3");
}

#[test]
fn stray_files_are_ignored_and_temporary_ones_cleared_away() {
    let home = Home::new();
    home.run("run herman --n 5 --out d");
    let strays =
        ["d/parts/Thumbs.db", "d/parts/.DS_Store", "d/parts/desktop.ini", "d/parts/notes.parquet", "d/.tmpTheirs"];
    let leftovers = ["d/parts/.tmpAb12Cd", "d/parts/.tmp-selfstab-Ab12Cd", "d/.tmp-selfstab-Ab12Cd"];
    for name in strays.iter().chain(&leftovers) {
        home.write(name, "x");
    }
    home.run("table d");
    home.run("run herman --n 7 --out d");
    for stray in strays {
        assert!(home.path(stray).exists(), "{stray} was removed");
    }
    for leftover in leftovers {
        assert!(!home.path(leftover).exists(), "{leftover} is still there");
    }
}

#[test]
fn damaged_histograms_are_written_again() {
    let home = Home::new();
    home.run("run herman --n 5 --out d");
    let sound = home.read("d/histograms.parquet");
    std::fs::write(home.path("d/histograms.parquet"), &sound[..sound.len() / 2]).unwrap();
    home.run("run herman --n 5 --out d");
    assert_eq!(home.read("d/histograms.parquet"), sound);
}

#[test]
fn results_that_only_the_tables_have_are_never_dropped_in_silence() {
    let home = Home::new();
    home.run("optimize herman --n 5 --over r --r 0.4,0.5,0.6 --out d");
    let summary = home.read("d/summary.parquet");
    let optima = home.read("d/optima.parquet");
    std::fs::remove_dir_all(home.path("d/parts")).unwrap();
    assert_eq!(home.try_run("run herman --n 7 --out d").status, 1);
    let merged = home.try_run("merge d --out e");
    assert!(merged.status == 1 && merged.stderr.contains("which only the tables of d have"), "{}", merged.stderr);

    std::fs::remove_file(home.path("d/summary.csv")).unwrap();
    home.run("optimize herman --n 7 --over r --r 0.4,0.5,0.6 --out d");
    assert_eq!(home.read("d/kept/summary.parquet"), summary);
    assert_eq!(home.read("d/kept/optima.parquet"), optima);
}

#[test]
fn a_folder_without_its_manifest_goes_on_and_destroys_nothing() {
    let home = Home::new();
    home.run("run herman --n 5 --out d");
    home.write("d/manifest.txt", "my notes");
    home.run("run herman --n 7 --out d");
    assert_eq!(home.table("d/summary.csv").len(), 2);
    assert_eq!(home.table("d/kept/summary.csv").len(), 1);
    assert_eq!(home.read("d/kept/manifest.txt"), b"my notes");
}
