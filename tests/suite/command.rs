//! The command as a process, and as the manual shows it.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{records_in, selfstab, study};

fn spawn(arguments: &str) -> std::process::Child {
    Command::new(env!("CARGO_BIN_EXE_selfstab"))
        .args(arguments.split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn the_list_comes_from_the_declarations() {
    let all = selfstab("list").stdout;
    assert!(all.contains("herman") && all.contains("rounds, messages, time"));
    let herman = selfstab("list Herman").stdout;
    assert!(
        ["--rate", "flip:M", "until one token is left", "0.148148 N²/4D"].iter().all(|part| herman.contains(part)),
        "{herman}"
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = spawn("run herman --n 9 --within 1..1000 --format csv");
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_even_endless_trials() {
    for point in [
        "herman --n 30001 --variant bit --r 1e-6",
        "herman --n 1000001 --start full",
        "itai-rodeh --n 1e6 --ids 2 --schedule async",
    ] {
        let mut child = spawn(&format!("run {point} --trials 1e12"));
        std::thread::sleep(Duration::from_secs(1));
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        let deadline = Instant::now() + Duration::from_secs(30);
        while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130), "{point}");
    }
}

#[test]
fn a_study_reads_the_same_however_it_was_saved() {
    let clean = study("trials = 1000\ncensor-at = 50\n[[sweep]]\nprotocol = \"herman\"\nn = [9, 11]\nr = 0.3\n").1;
    let typed = study(
        "\u{feff}Trials = \"1e3\"\r\nCensor_At = 50.0\r\n[Sweep]\r\nPROTOCOL = 'Herman '\r\nN = '9, 11'\r\nr = '3/10'",
    )
    .1;
    assert_eq!((typed.status, typed.stdout), (0, clean.stdout));
}

#[test]
fn a_user_s_text_stays_text() {
    let text = "=1+<b>50% & $x_1$</b>|";
    let (folder, run) = study(&format!(
        "title = '{text}'\ntrials = 1000\n[[sweep]]\nprotocol = 'herman'\nn = 9\n[[claim]]\nname = '{text}'\nat-most = 99\n[[figure]]\nout = 'a.svg'\ntitle = '{text}'"
    ));
    assert_eq!(run.status, 0, "{}", run.stderr);
    let results = folder.path().join("results/mine");
    let read = |name: &str| std::fs::read_to_string(results.join(name)).unwrap();
    assert_eq!(records_in(results.join("claims.csv")).last().unwrap()["claim"], format!("'{text}"));
    assert_eq!(read("claims.md").matches(r"=1+\<b\>50% \& \$x\_1\$\</b\>\|").count(), 2);
    assert!(read("a.svg").contains("=1+&lt;b&gt;50% &amp; $x_1$&lt;/b&gt;|"));
}
