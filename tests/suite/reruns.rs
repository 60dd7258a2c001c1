//! The script at the end of a report gives the same results in an empty folder.

use std::path::Path;
use std::process::Command;

use crate::reports::succeed;
use crate::support::selfstab_with;

const RULES: &str =
    "# END\nvar black: bool\nrule black == any(q in neighbours: q.black) -> black := coin(1/2)\nstable silent\n";

/// The script as the page of the result folder `r` shows it.
fn shown_script(folder: &Path) -> String {
    let page = std::fs::read_to_string(folder.join("r/report.html")).unwrap();
    let (_, section) = page.split_once("id=\"rerun\"").unwrap();
    let block = &section[section.find("<pre>").unwrap()..section.find("</pre>").unwrap() + "</pre>".len()];
    roxmltree::Document::parse(block).unwrap().root_element().text().unwrap().to_owned()
}

/// Runs the script of the result folder `r` somewhere else, and checks that it gives the same results and verdicts.
fn assert_reruns(folder: &Path) -> String {
    let script = shown_script(folder);
    let empty = tempfile::tempdir().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_selfstab")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let run = Command::new("sh").args(["-ec", &script]).env("PATH", path).current_dir(&empty).output().unwrap();
    assert!(run.status.success(), "{script}\n{}", String::from_utf8_lossy(&run.stderr));

    assert_eq!(succeed(empty.path(), "table results"), succeed(folder, "table r"), "{script}");
    let opening = |page: &Path| {
        let page = std::fs::read_to_string(page).unwrap();
        page[page.find("<h1>").unwrap()..page.find("</nav>").unwrap()].to_owned()
    };
    assert_eq!(opening(&empty.path().join("results/report.html")), opening(&folder.join("r/report.html")));
    script
}

/// A folder with a protocol file, and a graph that is too large for a key. Both are saved as Windows does.
fn folder_with_inputs() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let links: String = (0..400).map(|node| format!("{node} {}\r\n", node / 2 + 400 * u32::from(node == 0))).collect();
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(links.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("tree.txt"), utf16).unwrap();
    std::fs::write(folder.path().join("my rules.rules"), RULES.replace('\n', "\r\n")).unwrap();
    folder
}

#[test]
fn the_results_of_commands_are_made_again() {
    let folder = folder_with_inputs();
    let run = ["run", "my rules.rules", "--topology", "file:tree.txt", "--trials", "50", "--out", "r"];
    assert_eq!(selfstab_with(folder.path(), &run, None).status, 0);
    succeed(folder.path(), "run herman --n 9,21 --start flip:ceil(n/10) --beyond n^2/4 --trials 100 --out r");
    succeed(folder.path(), "optimize herman --variant bit --n 5 --start worst --over r --out r");
    selfstab_with(folder.path(), &["report", "r", "--title", "It's $HOME; <b>"], None);
    assert_eq!(assert_reruns(folder.path()).matches("selfstab ").count(), 4);
}

#[test]
fn a_study_is_made_again_with_its_files_its_options_and_what_was_added() {
    let folder = folder_with_inputs();
    let study = "title = '''\nEND\n'''\ntrials = 60\n[[sweep]]\nprotocol = 'my rules.rules'\ntopology = 'file:tree.txt'\n\
                 [[claim]]\nname = 'Mine'\nat-most = 100\n[[table]]\nout = 'mine.md'\n";
    std::fs::write(folder.path().join("my study.toml"), study).unwrap();
    let run = ["run", "my study.toml", "--trials", "40", "--beyond", "ceil(n/50)", "--out", "r"];
    assert_eq!(selfstab_with(folder.path(), &run, None).status, 0);
    assert!(assert_reruns(folder.path()).contains("selfstab run 'my study.toml' "));

    succeed(folder.path(), "run herman --n 5 --trials 100 --out r");
    succeed(folder.path(), "report r");
    assert_reruns(folder.path());
}
