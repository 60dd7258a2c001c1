//! A path in the place of a protocol's name, and the tie between results and the rules that made them.
//!
//! Commands go through a shell, so that those which selfstab prints are tried just as they are shown.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use selfstab::prelude::*;
use selfstab::study::{Stored, Study};
use selfstab::sweep::{Sampling, Sweep};

use crate::support::{Record, Run, records};

/// Every trial takes exactly `max_hops` steps.
const COUNTDOWN: &str = "\
param max_hops = 8
default start = top
var x: 0..max_hops
rule x > 0 -> x := x - 1
stable silent
start top: x := max_hops
claim \"No shortcut\": time >= 6
";

/// The time is random, and grows with N.
const COINS: &str = "\
param p = 1/2
var up: bool
rule up -> up := coin(p)
stable silent
";

/// [`COUNTDOWN`] in half the steps.
fn hasty_countdown() -> String {
    COUNTDOWN.replace("x - 1", "x - 2")
}

/// A temporary working directory.
struct Desk(tempfile::TempDir);

impl Desk {
    /// One with [`COUNTDOWN`] in `down.rules`, and [`COINS`] in `coins.rules`.
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("down.rules", COUNTDOWN);
        desk.write("coins.rules", COINS);
        desk
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs a shell's command line. Its path has selfstab and the folder `bin`.
    fn attempt(&self, line: &str) -> Run {
        let program_folder = Path::new(env!("CARGO_BIN_EXE_selfstab")).parent().unwrap().display();
        let path = format!("{program_folder}:{}/bin:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        let output = Command::new("sh").args(["-c", line]).env("PATH", path).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn run(&self, line: &str) -> Run {
        let output = self.attempt(line);
        assert_eq!(output.status, 0, "{line}: {}", output.stderr);
        output
    }

    /// The message with which a command is refused as bad input.
    #[track_caller]
    fn refusal(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert_eq!(output.status, 2, "{line}: {}", output.stderr);
        output.stderr
    }

    /// The rows about time that a command prints.
    #[track_caller]
    fn times(&self, line: &str) -> Vec<Record> {
        let mut rows = records(&self.run(&format!("{line} --format csv")).stdout);
        rows.retain(|row| row["measure"] == "time");
        rows
    }

    /// The mean of each such row.
    #[track_caller]
    fn means(&self, line: &str) -> Vec<f64> {
        self.times(line).iter().map(|row| row["mean"].parse().unwrap()).collect()
    }

    /// The digest of the rules that a file now has.
    fn digest(&self, file: &str) -> String {
        let text = self.run(&format!("selfstab list {file}")).stdout;
        text.split_once("The digest of its rules is ").unwrap().1[..12].to_owned()
    }
}

fn column<'a>(rows: &'a [Record], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn sorted(mut numbers: Vec<f64>) -> Vec<f64> {
    numbers.sort_by(f64::total_cmp);
    numbers
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// The command that ends a note.
fn command_in(notes: &str) -> &str {
    notes.lines().find_map(|line| Some(line.split_once("run: ")?.1)).unwrap_or_else(|| panic!("no command in {notes}"))
}

#[test]
fn a_files_parameters_are_options_in_either_spelling() {
    let desk = Desk::new();
    assert_eq!(desk.means("selfstab run down.rules --n 3 --trials 9 --max-hops 6,7"), [6.0, 7.0]);
    assert_eq!(desk.means("selfstab run --max_hops=9 --n 3 down.rules --trials 9"), [9.0]);
    assert_eq!(desk.means("selfstab exact --means-only down.rules --n 3 --max-hops 7"), [7.0]);
    assert_has(&desk.run("selfstab run down.rules --help").stdout, "--max-hops <VALUES>");
    assert_has(&desk.run("selfstab list down.rules").stdout, "No shortcut");
    assert_has(&desk.refusal("selfstab run down.rules --n 3 --max-hop 7"), "did you mean --max-hops?");
    assert_has(&desk.refusal("selfstab run down.rules --n 3 --r 0.5"), "down.rules has no such parameter");

    let best = desk.times("selfstab optimize down.rules --n 3 --over max_hops --max-hops 7,6,9 --out searched");
    assert_eq!(best[0]["max-hops"], "6.0");
    desk.run("rm down.rules");
    assert_eq!(desk.times("selfstab table searched --optima")[0]["max-hops"], "6.0");
    assert_eq!(desk.means("selfstab table searched --where max_hops=7"), [7.0]);
}

#[test]
fn a_parameter_cannot_be_called_like_an_option_or_a_column() {
    let desk = Desk::new();
    desk.write("s.toml", "[[sweep]]\nprotocol = 'clash.rules'\nn = 3\n");
    for name in ["seed", "out", "width", "censor_at", "std_dev", "digest", "law", "help", "max_steps", "schedule_1"] {
        desk.write("clash.rules", &COUNTDOWN.replace("max_hops", name));
        for command in ["run clash.rules --n 3", "run s.toml"] {
            let message = desk.refusal(&format!("selfstab {command}"));
            assert_has(&message.replace('-', "_"), name);
            assert_has(&message, "name");
        }
    }
}

#[test]
fn a_wrong_path_gets_its_remedy() {
    let desk = Desk::new();
    desk.write("saved.rules.txt", COUNTDOWN);
    desk.write("folder.rules/other", "");
    desk.write("s.toml", "[[sweep]]\nn = 3\nprotocol = 'gone.rules'\n");
    desk.run("ln -s down.rules link.txt");
    for (command, remedy) in [
        ("run gone.rules --n 3 --k 2", "gone.rules: cannot read this protocol file"),
        ("run s.toml", "s.toml:3: gone.rules: cannot read"),
        ("run herman.rules --n 3", "write herman for the protocol that is built in"),
        ("exact folder.rules --n 3", "this is a folder"),
        ("run saved.rules --n 3", "there is saved.rules.txt; rename that to saved.rules"),
        ("run saved.rules.txt --n 3", "must end in .rules"),
        ("run down.rule --n 3", "must end in .rules"),
        ("optimize herman,down.rules --n 3 --over r", "this takes one protocol"),
        ("trace down --n 3", "did you mean down.rules?"),
        ("run down.rules@0123456789ab --n 3", "no file here has this version"),
        ("submit down.rules --shards 2", "submit takes a study file"),
        ("trace down.rules --out link.txt", "the run reads this file"),
        ("list raft --source", "raft is not written as a protocol file"),
    ] {
        assert_has(&desk.refusal(&format!("selfstab {command}")), remedy);
    }
    assert_eq!(desk.run("selfstab list down.rules --source").stdout, COUNTDOWN);
}

#[test]
fn samples_depend_on_the_rules_and_not_on_the_path() {
    let desk = Desk::new();
    desk.write("a b/größe, zwei.RULES", &format!("# A copy.\ntitle \"Coins\"\n{COINS}"));
    for trials in ["--trials 200", "--precision 20%"] {
        let rows = desk.times(&format!("selfstab run 'coins.rules,herman,a b/größe, zwei.RULES' --n 5 {trials}"));
        assert_eq!(column(&rows, "protocol"), ["coins.rules", "herman", "größe, zwei.RULES"]);
        for name in ["digest", "trials", "mean", "std_dev"] {
            assert_eq!(rows[0][name], rows[2][name]);
        }
        assert_eq!(rows[1]["digest"], "");
    }
}

#[test]
fn an_edit_beside_the_rules_samples_nothing_and_brings_its_claims() {
    let desk = Desk::new();
    desk.run("selfstab run down.rules --n 3,4 --trials 50 --out out");
    let parts = desk.run("ls out/parts").stdout;

    let additions = "# Why not?\nrequire n > 3 else \"too small\"\n";
    let edited = COUNTDOWN.replace("No shortcut", "Slow enough") + additions;
    desk.write("down.rules", &edited);
    let notes = desk.run("selfstab run down.rules --n 4 --trials 50 --out out").stderr;
    assert_has(&notes, "has 1 of the 1 point(s) already");
    assert!(!notes.contains("moved") && !notes.contains("different rules"), "{notes}");
    assert_eq!(desk.run("ls out/parts").stdout, parts);
    assert_has(&desk.read("out/claims.md"), "Slow enough");
    assert_eq!(desk.run("cat out/rules/*/down.rules").stdout, edited);
    assert_eq!(desk.read("out/kept/down.rules"), COUNTDOWN);
    // The new requirement does not hide the point that fails it.
    assert_eq!(column(&desk.times("selfstab table out"), "n"), ["3", "4"]);
}

#[test]
fn an_edited_default_is_another_version() {
    let desk = Desk::new();
    let original = desk.digest("down.rules");
    for edited in [COUNTDOWN.replace("= 8", "= 9"), COUNTDOWN.replace("default start = top\n", "")] {
        desk.write("down.rules", &edited);
        assert_ne!(desk.digest("down.rules"), original);
    }
}

#[test]
fn an_edited_rule_is_sampled_afresh_and_told_apart() {
    let desk = Desk::new();
    let command = "selfstab run down.rules --n 3,4 --trials 50 --out out";
    let old = format!("down.rules@{}", desk.digest("down.rules"));
    assert!(!desk.run(command).stdout.contains('@'));
    assert!(!desk.read("out/summary.md").contains('@'));

    desk.write("down.rules", &hasty_countdown());
    let new = format!("down.rules@{}", desk.digest("down.rules"));
    let second = desk.attempt(command);
    assert_eq!(second.status, 3, "{}", second.stderr);
    assert_has(&second.stderr, &format!("{new} (now in down.rules)"));

    assert_eq!(sorted(desk.means("selfstab table out --where protocol=down.rules")), [4.0, 4.0, 8.0, 8.0]);
    assert_eq!(desk.means(&format!("selfstab table out --where protocol={old}")), [8.0, 8.0]);
    assert_eq!(desk.means("selfstab table out --where protocol=./down.rules"), [4.0, 4.0]);
    assert_eq!(desk.means(&format!("selfstab table out --where digest={}", desk.digest("down.rules"))), [4.0, 4.0]);

    desk.write("unrun/down.rules", &COUNTDOWN.replace("= 8", "= 9"));
    assert_has(&desk.attempt("selfstab table out --where protocol=unrun/down.rules").stderr, "no point here has");
    desk.write("lax/down.rules", &hasty_countdown().replace(">= 6", ">= 1"));
    assert_has(&desk.attempt("selfstab run lax/down.rules,down.rules --n 3").stderr, "the same name and rules");

    let mut verdicts = records(&desk.read("out/claims.csv"));
    verdicts.retain(|verdict| verdict["claim"] == "No shortcut");
    assert_eq!(verdicts.len(), 2);
    for verdict in verdicts {
        let is_new = format!("{}@{}", verdict["protocol"], verdict["digest"]) == new;
        assert_eq!(verdict["verdict"] == "violated", is_new);
    }

    let published = desk.run("selfstab table out --where measure=time --published no-shortcut").stdout;
    assert_eq!(published.lines().filter(|line| line.ends_with("  6")).count(), 4, "{published}");

    desk.run("selfstab plot out --out means.svg");
    let legend = desk.run("grep -v 'selfstab run' means.svg").stdout;
    let pivot = desk.run("selfstab table out --rows n --cols protocol --where measure=time").stdout;
    for text in [desk.read("out/summary.md"), desk.read("out/claims.md"), legend, pivot] {
        assert_has(&text, &old);
        assert_has(&text, &new);
    }

    desk.write("down.rules", COUNTDOWN);
    let notes = desk.run(command).stderr;
    assert_has(&notes, "has 2 of the 2 point(s) already");
    assert_has(&notes, &format!("is violated by {new}"));
}

#[test]
fn two_files_of_one_name_get_fits_of_their_own_in_a_command_and_in_a_merge() {
    let desk = Desk::new();
    desk.write("other/coins.rules", &COINS.replace("coin(p)", "coin(p * p)"));
    let points = "--n 4..64:x2 --trials 3000";
    let both = desk.run(&format!("selfstab run coins.rules,other/coins.rules {points} --out both"));
    assert_has(&both.stderr, "different rules");
    desk.run(&format!("selfstab run coins.rules {points} --out a"));
    desk.run(&format!("selfstab run other/coins.rules {points} --out b"));
    desk.run("rm -r coins.rules other");

    assert_has(&desk.run("selfstab merge b a --out merged").stderr, "different rules");
    for table in ["summary.csv", "fits.csv", "claims.csv"] {
        assert_eq!(desk.read(&format!("merged/{table}")), desk.read(&format!("both/{table}")));
    }
    let fits = desk.times("selfstab fit merged");
    assert_eq!(column(&fits, "protocol"), ["coins.rules"; 2]);
    assert_ne!(fits[0]["digest"], fits[1]["digest"]);
    assert_has(&desk.run("selfstab fit merged").stdout, &format!("coins.rules@{}", fits[0]["digest"]));
}

#[test]
fn shards_merge_across_an_edited_claim_and_the_later_text_counts() {
    let desk = Desk::new();
    let command = "selfstab run down.rules --n 3,4 --trials 600";
    desk.run(&format!("{command} --shard 0/2 --out early && touch -t 200001010000 early/rules/*/*"));
    desk.write("down.rules", &COUNTDOWN.replace("No shortcut", "Slow enough"));
    desk.run(&format!("{command} --shard 1/2 --out late && {command} --out whole && rm down.rules"));
    desk.run("selfstab merge early --out in-turn || true");
    let merges = [("early late", "one"), ("late early", "other"), ("late", "in-turn"), ("late", "early")];
    for (sources, target) in merges {
        desk.run(&format!("selfstab merge {sources} --out {target}"));
        for table in ["summary.csv", "claims.csv"] {
            assert_eq!(desk.read(&format!("{target}/{table}")), desk.read(&format!("whole/{table}")));
        }
    }
}

#[test]
fn a_moved_folder_needs_no_file_and_its_commands_work_as_shown() {
    let desk = Desk::new();
    let name = "-it's $(touch pwned) --n 3,<b>.rules";
    desk.write(&format!("my rules/{name}"), COINS);
    let first = desk.run("selfstab run my*/*.rules --topology star --n 4,8 --trials 100 --max-steps 2 --out out");
    let trace = desk.run(command_in(&first.stderr)).stdout;
    desk.run("rm -r 'my rules' && mv out 'new place'");

    let rows = desk.times("selfstab table 'new place'");
    assert_eq!(column(&rows, "protocol"), [format!("'{name}").as_str(); 2]);
    // A trace begins by naming its point, in the words of its command.
    let last_line = |text: &str| text.lines().last().map(str::to_owned);
    let replayed = desk.run(&format!("cd 'new place' && {}", rows[0]["replay"])).stdout;
    assert_eq!(last_line(&replayed), last_line(&trace));
    let notes = desk.run("selfstab report 'new place'").stderr;
    assert_has(&notes, "go to the result folder and run: ");
    let replayed = desk.run(&format!("cd 'new place' && {}", command_in(&notes))).stdout;
    assert_eq!(last_line(&replayed), last_line(&trace));

    let manifest = desk.read("new place/manifest.txt");
    let listed = manifest.lines().find_map(|line| line.strip_prefix("trials 100 ")).unwrap();
    assert_has(&desk.run(&format!("selfstab {listed} --trials 100 --out 'new place'")).stderr, "1 of the 1 point(s)");

    let page = desk.read("new place/report.html");
    let escaped = page.split("<pre>").last().unwrap().split("</pre>").next().unwrap();
    let element = format!("<pre>{escaped}</pre>");
    desk.write("empty/rerun.sh", roxmltree::Document::parse(&element).unwrap().root_element().text().unwrap());
    desk.run("cd empty && sh -e rerun.sh");
    assert_eq!(column(&desk.times("selfstab table empty/results"), "censored"), column(&rows, "censored"));
    assert_eq!(desk.run("find . -name pwned").stdout, "");
}

#[test]
fn a_users_text_stays_text() {
    let desk = Desk::new();
    let rules = format!("title \"<script>x</script>\"\n{}", COUNTDOWN.replace("No shortcut", "=50% & <i>more"));
    desk.write("<u>_$&.rules", &rules);
    desk.run("selfstab run '<u>_$&.rules' --n 3,4 --trials 50 --out out");
    desk.run("selfstab report out && selfstab plot out --out means.svg");

    let page = desk.read("out/report.html");
    assert_has(&page, "rule x &gt; 0 -&gt; x := x - 1");
    for markup in ["<script>x", "<i>more", "<u>"] {
        assert!(!page.contains(markup) && !desk.read("means.svg").contains(markup), "{markup}");
    }
    desk.run("selfstab run herman --n 3 --trials 50 --out out");
    assert_has(&desk.run("selfstab table out --format latex").stdout, r"\_\$\&.rules");
    assert_has(&desk.read("out/claims.csv"), "'=50% & <i>more");
}

#[test]
fn a_lost_text_costs_only_its_own_points_until_it_is_back() {
    for (damage, problem) in [("rm", "is missing"), ("sed -i.old 's/x - 1/x - 2/'", "has been altered")] {
        let desk = Desk::new();
        desk.run("selfstab run down.rules,coins.rules --n 3 --trials 50 --out out");
        let summary = desk.read("out/summary.csv");
        desk.run(&format!("{damage} out/rules/*/down.rules"));

        let table = desk.run("selfstab table out");
        assert_has(&table.stderr, &format!("down.rules {problem}"));
        assert!(table.stdout.contains("coins.rules") && !table.stdout.contains("down.rules"));

        assert_has(&desk.run("selfstab run herman --n 3 --trials 50 --out out").stderr, problem);
        assert_has(&desk.read("out/summary.csv"), "herman");
        assert_eq!(desk.read("out/kept/summary.csv"), summary);

        let rerun = desk.run("selfstab run down.rules --n 3 --trials 50 --out out");
        assert_has(&rerun.stderr, "1 of the 1 point(s) already");
        assert_eq!(column(&desk.times("selfstab table out"), "protocol"), ["coins.rules", "down.rules", "herman"]);
    }
}

#[test]
fn tables_without_their_parts_are_read_with_the_kept_text() {
    let desk = Desk::new();
    desk.run("selfstab run down.rules --n 3 --trials 50 --out out && rm -r down.rules out/parts");
    assert_eq!(desk.means("selfstab table out"), [8.0]);
    assert_has(&desk.refusal("rm -r out/rules && selfstab table out"), "down.rules is missing");
}

const STUDY: &str = "\
trials = 50

[[sweep]]
protocol = ['down.rules', 'old/down.rules']
n = [3, 4]
max_hops = 12

[[claim]]
name = 'Halved'
where = { protocol = 'down.rules', max-hops = 12 }
at-most = 7

[[table]]
out = 'old.csv'
where = { protocol = 'old/down.rules', measure = 'time' }

[[figure]]
out = 'both.svg'
";

/// A desk with [`STUDY`] and its two files in the folder `work`.
fn desk_with_study() -> Desk {
    let desk = Desk::new();
    desk.write("work/s.toml", STUDY);
    desk.write("work/down.rules", &hasty_countdown());
    desk.write("work/old/down.rules", COUNTDOWN);
    desk
}

#[test]
fn a_study_finds_its_files_beside_it_and_its_copy_runs_without_them() {
    let desk = desk_with_study();
    assert_eq!(desk.means("selfstab run work/s.toml --out out"), [6.0, 6.0, 12.0, 12.0]);
    let old = records(&desk.read("out/old.csv"));
    assert_eq!(column(&old, "digest"), [desk.digest("work/old/down.rules").as_str(); 2]);
    let claims = desk.read("out/claims.csv");
    assert_has(&claims, "Halved");

    desk.run("rm -r work && mv out moved && selfstab report moved --out page.html");
    assert_has(&desk.read("page.html"), "Halved");
    desk.run("selfstab run moved/last-study.toml --out again");
    assert_eq!(desk.read("again/summary.csv"), desk.read("moved/summary.csv"));
    assert_eq!(desk.read("again/claims.csv"), claims);
}

#[test]
fn submitted_jobs_run_the_rules_as_they_were() {
    let desk = desk_with_study();
    desk.write("bin/sbatch", "#!/bin/sh\necho >>calls\nid=$(($(wc -l <calls)))\ncat >script-$id\necho $id\n");
    desk.run("chmod +x bin/sbatch && selfstab run work/s.toml --out local");
    desk.run("selfstab submit work/s.toml --shards 2 --out cluster");
    desk.write("work/down.rules", COINS);
    desk.run("rm -r work/old && cd bin && for i in 0 1; do SLURM_ARRAY_TASK_ID=$i sh ../script-1 || exit; done");
    desk.run("cd bin && sh ../script-2");
    for file in ["summary.csv", "claims.csv", "old.csv", "both.svg"] {
        assert_eq!(desk.read(&format!("cluster/{file}")), desk.read(&format!("local/{file}")));
    }
}

#[test]
fn the_library_reads_a_path_as_it_now_is_and_takes_a_text() {
    let desk = Desk::new();
    let mut registry = selfstab::protocols::registry();
    let sampling = Sampling::with_trials(9);
    let sweep = Sweep::new(desk.0.path().join("down.rules").to_str().unwrap()).value("n", 3).value("max_hops", 10);
    let time = || sweep.run(&registry, &sampling).unwrap().only("time").unwrap().mean();
    assert_eq!(time(), Some(10.0));
    desk.write("down.rules", &hasty_countdown());
    assert_eq!(time(), Some(5.0));

    assert_has(&registry.add_rules("mine", COUNTDOWN).unwrap_err().to_string(), "add .rules");
    registry.add_rules("mine.rules", &hasty_countdown()).unwrap();
    registry.add_rules("mine.rules", COUNTDOWN).unwrap();
    let mut study = Study::default();
    study.add(&registry, &Sweep::new("mine.rules").value("n", 3), &sampling).unwrap();
    let folder = desk.0.path().join("out");
    study.run_into(&registry, &folder).unwrap();
    assert_eq!(Stored::open(&Registry::default(), folder).unwrap().rows[0].mean(), Some(8.0));
}

#[test]
fn a_registry_refuses_a_name_that_a_command_could_not_carry() {
    let file = selfstab::rules::ProtocolFile::parse("down.rules", COUNTDOWN).unwrap();
    let add = |name: &str| {
        let file = file.clone();
        Registry::default().add(file.description(name), move |point| file.protocol(point))
    };
    assert_eq!(add("count-down_2"), Ok(()));
    for name in ["", "a=b", "-x", "x.toml", "x.rules", "a/b", "a@1", "a,b", "a b", "$x"] {
        assert_has(&add(name).unwrap_err().to_string(), "cannot be typed as one word");
    }
}
