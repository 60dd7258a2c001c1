//! The manual shows only what works.

use std::path::Path;

use selfstab::protocols::registry;
use selfstab::report::table::reference;

use crate::support::{selfstab_in, study};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The fenced blocks of one language, from every page.
fn blocks(language: &str) -> Vec<String> {
    let pages =
        root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root().join("README.md")]);
    let texts = pages
        .filter(|page| page.extension().is_some_and(|ending| ending == "md"))
        .map(|page| std::fs::read_to_string(page).unwrap());
    let blocks_of = |text: String| {
        text.split(&format!("```{language}\n"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    texts.flat_map(blocks_of).collect()
}

#[test]
fn every_command_runs() {
    let usage = selfstab_in(root(), "--help").stdout;
    let commands =
        usage.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let help =
        commands.filter(|&name| name != "help").map(|command| selfstab_in(root(), &format!("{command} --help")).stdout);
    let help: Vec<_> = help.inspect(|text| assert!(text.contains("\n  selfstab "), "no example in {text}")).collect();
    let mut count = 0;
    for block in blocks("sh").iter().chain(&help) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(root().join("experiments/starts.toml"), folder.path().join("study.toml")).unwrap();
        for arguments in block.lines().filter_map(|line| line.trim().strip_prefix("selfstab ")) {
            let run = selfstab_in(folder.path(), arguments.split(['#', '>']).next().unwrap());
            assert_eq!(run.status, 0, "{arguments}: {}", run.stderr);
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn every_study_runs() {
    let studies: Vec<_> = blocks("toml").into_iter().filter(|block| block.contains("[[sweep]]")).collect();
    assert!(!studies.is_empty());
    studies.iter().map(|text| study(text).1).for_each(|run| assert_eq!(run.status, 0, "{}", run.stderr));
}

/// To rewrite the page, run this test with `UPDATE_MANUAL=1`.
#[test]
fn the_protocol_reference_is_that_of_the_registry() {
    let (path, expected) = (root().join("docs/reference.md"), reference::manual(&registry()));
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == expected, "docs/reference.md is out of date");
}

#[test]
fn every_experiment_runs() {
    let folder = tempfile::tempdir().unwrap();
    let files = root().join("experiments").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| !path.ends_with("reproduce.toml")).collect();
    for path in &files {
        std::fs::copy(path, folder.path().join(path.file_name().unwrap())).unwrap();
    }
    for path in files.iter().filter(|path| path.extension().is_some_and(|ending| ending == "toml")) {
        let run = selfstab_in(folder.path(), &format!("run {} --trials 300", path.file_name().unwrap().display()));
        assert_eq!(run.status, 0, "{}", run.stderr);
    }
}
